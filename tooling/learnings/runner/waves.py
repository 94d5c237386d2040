"""What flows between a playbook's waves: hand-offs, findings and verdicts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from learnings.base.files import digest
from learnings.contracts.handoffs import handoff_file
from learnings.runner.job import Halt, Job
from learnings.runner.plan import Phase, Task
from learnings.runner.results import handoff_of

MOST_VERIFICATIONS = 200
Document = dict[str, Any]


def tasks_of(job: Job, phase: Phase) -> list[Task]:
    if not phase.fan_out:
        return list(phase.tasks)
    found = {
        digest(json.dumps(finding, sort_keys=True))[:6]: finding
        for task in inputs_of(job, phase)
        for finding in findings_in(documents_of(job, task))
        if finding.get("verdict") != "refuted"
    }
    if len(found) * len(phase.fan_out.lenses) > MOST_VERIFICATIONS:
        problem = f"wave {phase.id} would verify {len(found)} findings, in over {MOST_VERIFICATIONS} tasks"
        raise Halt(f"{problem}; remove the lesser ones from the hand-offs")
    model = phase.fan_out.model
    return [_verifying(phase, model, key, each, lens) for key, each in found.items() for lens in phase.fan_out.lenses]


def _verifying(phase: Phase, model: Task, key: str, finding: Document, lens: str) -> Task:
    name = f"{key}-{re.sub(r'[^a-z0-9]+', '-', lens.lower()).strip('-')[:30] or digest(lens)[:6]}"
    order = f"Examine this one finding through the lens of {lens}. Hand it back with a `verdict` and your evidence."
    text = f"{model.text}\n\n{order}\n\n{json.dumps(finding, ensure_ascii=False)}"
    return model._replace(id=f"{phase.id}-{name}", text=text, handoff=handoff_file(phase.id, name), finding=key)


def inputs_of(job: Job, phase: Phase) -> list[Task]:
    """The finished tasks of the waves that feed this one."""
    sources = [each for each in job.plan.phases if each.id in phase.inputs_from]
    return [task for source in sources for task in unrefuted(job, tasks_of(job, source))]


def unrefuted(job: Job, tasks: list[Task]) -> list[Task]:
    """One lens that refutes a finding is enough to drop it."""
    refuted = {
        task.finding
        for task in tasks
        if task.finding and any(each.get("verdict") == "refuted" for each in documents_of(job, task))
    }
    return [task for task in tasks if task.finding not in refuted]


def documents_of(job: Job, task: Task) -> list[Document]:
    """Read afresh, since the maintainer may mend a hand-off while the run is halted."""
    if not task.contract:
        return []
    if (handoff := handoff_of(job, task)).problems:
        raise Halt(f"{task.handoff} does not meet {task.contract}: {handoff.problems[0]}; mend it, or run its wave")
    return handoff.documents


def findings_in(documents: list[Document]) -> Iterator[Document]:
    for document in documents:
        yield from [document] if document["schema"] == "finding.v1" else document.get("findings", [])
