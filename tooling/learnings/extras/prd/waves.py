"""What flows between a playbook's waves: hand-offs, findings and verdicts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from learnings.base.files import hash_content
from learnings.extras.contracts.handoffs import name_handoff_file
from learnings.extras.prd.job import Halt, Job
from learnings.extras.prd.plan import Phase, Task
from learnings.extras.prd.results import read_task_handoff

MOST_VERIFICATIONS = 200
Document = dict[str, Any]


def list_tasks(job: Job, phase: Phase) -> list[Task]:
    """The phase's own tasks or, if it fans out, one task for each unrefuted finding and lens."""
    if not phase.fan_out:
        return list(phase.tasks)
    found = {
        hash_content(json.dumps(finding, sort_keys=True))[:6]: finding
        for task in list_input_tasks(job, phase)
        for finding in extract_findings(read_handoff_documents(job, task))
        if finding.get("verdict") != "refuted"
    }
    if len(found) * len(phase.fan_out.lenses) > MOST_VERIFICATIONS:
        problem = f"wave {phase.id} would verify {len(found)} findings, in over {MOST_VERIFICATIONS} tasks"
        raise Halt(f"{problem}; remove the lesser ones from the hand-offs")
    model, lenses = phase.fan_out.model, phase.fan_out.lenses
    return [
        _make_verification_task(phase, model, key, finding, lens) for key, finding in found.items() for lens in lenses
    ]


def _make_verification_task(phase: Phase, model: Task, key: str, finding: Document, lens: str) -> Task:
    slug = re.sub(r"[^a-z0-9]+", "-", lens.lower()).strip("-")[:30]
    name = f"{key}-{slug or hash_content(lens)[:6]}"
    order = f"Examine this one finding through the lens of {lens}. Hand it back with a `verdict` and your evidence."
    text = f"{model.text}\n\n{order}\n\n{json.dumps(finding, ensure_ascii=False)}"
    return model._replace(id=f"{phase.id}-{name}", text=text, handoff=name_handoff_file(phase.id, name), finding=key)


def list_input_tasks(job: Job, phase: Phase) -> list[Task]:
    """The finished tasks of the waves that feed this one."""
    sources = [each for each in job.plan.phases if each.id in phase.inputs_from]
    return [task for source in sources for task in drop_refuted(job, list_tasks(job, source))]


def drop_refuted(job: Job, tasks: list[Task]) -> list[Task]:
    """The tasks, without those whose finding was refuted. One lens that refutes it is enough."""
    refuted = {
        task.finding
        for task in tasks
        if task.finding and any(each.get("verdict") == "refuted" for each in read_handoff_documents(job, task))
    }
    return [task for task in tasks if task.finding not in refuted]


def read_handoff_documents(job: Job, task: Task) -> list[Document]:
    """The documents in a task's hand-off, read afresh since the maintainer may mend it during a halt."""
    if not task.contract:
        return []
    handoff = read_task_handoff(job, task)
    if handoff.problems:
        raise Halt(f"{task.handoff} does not meet {task.contract}: {handoff.problems[0]}; mend it, or run its wave")
    return handoff.documents


def extract_findings(documents: list[Document]) -> Iterator[Document]:
    for document in documents:
        if document["schema"] == "finding.v1":
            yield document
        else:
            yield from document.get("findings", [])
