"""The built-in gates. Each yields the tasks at fault, and what is wrong."""

from collections.abc import Callable, Iterator

from learnings.runner.job import Job
from learnings.runner.plan import Task
from learnings.runner.results import handoff_of
from learnings.runner.waves import Document, documents_of, findings_in, unrefuted

Faults = Iterator[tuple[Task, str]]
_EVASIONS = ("", "n/a", "na", "none", "tbd", "todo", "unknown")


def _is_said(text: object) -> bool:
    return str(text or "").strip(" .-?\n").lower() not in _EVASIONS


def _each(job: Job, tasks: list[Task], contract: str) -> Iterator[tuple[Task, Document]]:
    for task in tasks:
        documents = documents_of(job, task)
        chosen = findings_in(documents) if contract == "finding.v1" else documents
        yield from ((task, each) for each in chosen if each["schema"] == contract)


def _artifacts_valid(job: Job, tasks: list[Task]) -> Faults:
    for task in (task for task in tasks if task.contract):
        if problems := handoff_of(job, task).problems:
            yield task, f"{task.handoff}: {problems[0]}"
            continue
        for _, document in _each(job, [task], "handoff.v1"):
            missing = [each["path"] for each in document["artifacts"] if not _exists(job, each["path"])]
            yield from ((task, f"the artifact {path} does not exist") for path in missing)


def _exists(job: Job, path: str) -> bool:
    try:
        return (job.root / path).exists()
    except OSError:
        return False


def _acceptance_criteria(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, tasks, "requirement.v1"):
        steps = [step for criterion in each["acceptanceCriteria"] for step in criterion.values()]
        if not (steps and all(map(_is_said, steps))):
            yield task, f"requirement {each['id']} has no real acceptance criteria"


def _mitigations(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, tasks, "risk.v1"):
        if not _is_said(each["mitigation"]):
            yield task, f"risk {each['id']} has no real mitigation"


def _failure_scenarios(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, tasks, "finding.v1"):
        if not _is_said(each["failureScenario"]):
            yield task, f"finding {each['id']} has no real failure scenario"


def _verdicts(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, tasks, "finding.v1"):
        if not each.get("verdict"):
            yield task, f"finding {each['id']} has no verdict"


def _nothing_serious(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, unrefuted(job, tasks), "finding.v1"):
        if each["severity"] in ("critical", "high") and each.get("verdict") != "refuted":
            yield task, f"finding {each['id']} is {each['severity']}: {each['title']}"


def _evidence(job: Job, tasks: list[Task]) -> Faults:
    for task, each in _each(job, tasks, "compliance-check.v1"):
        if each["status"] in ("compliant", "partial") and not each.get("evidence"):
            yield task, f"control {each['controlId']} is called {each['status']} without evidence"


_FINDINGS = ("finding.v1", "review.v1")
# With the contracts that each reads: in a wave that has none of them, it could not fail.
BUILT_IN: dict[str, tuple[Callable[[Job, list[Task]], Faults], tuple[str, ...]]] = {
    "all_artifacts_valid": (_artifacts_valid, ()),
    "requirements_have_acceptance_criteria": (_acceptance_criteria, ("requirement.v1",)),
    "every_risk_has_a_mitigation": (_mitigations, ("risk.v1",)),
    "every_finding_has_a_failure_scenario": (_failure_scenarios, _FINDINGS),
    "only_unrefuted_findings_advance": (_verdicts, _FINDINGS),
    "no_critical_or_high_findings_open": (_nothing_serious, _FINDINGS),
    "every_compliant_control_has_evidence": (_evidence, ("compliance-check.v1",)),
}
