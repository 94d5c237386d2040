"""The built-in gates. Each yields the tasks at fault, and what is wrong."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from learnings.extras.prd.job import Job
from learnings.extras.prd.plan import Task
from learnings.extras.prd.results import read_task_handoff
from learnings.extras.prd.waves import Document, drop_refuted, extract_findings, read_handoff_documents

Faults = Iterator[tuple[Task, str]]
_EVASIONS = ("", "n/a", "na", "none", "tbd", "todo", "unknown")


def _is_real_answer(text: object) -> bool:
    return str(text or "").strip(" .-?\n").lower() not in _EVASIONS


def _read_documents(job: Job, tasks: list[Task], contract: str) -> Iterator[tuple[Task, Document]]:
    """Each document of this contract in the tasks' hand-offs, with its task."""
    for task in tasks:
        documents = read_handoff_documents(job, task)
        chosen = extract_findings(documents) if contract == "finding.v1" else documents
        yield from ((task, document) for document in chosen if document["schema"] == contract)


def _check_artifacts(job: Job, tasks: list[Task]) -> Faults:
    for task in (task for task in tasks if task.contract):
        if problems := read_task_handoff(job, task).problems:
            yield task, f"{task.handoff}: {problems[0]}"
            continue
        for _, document in _read_documents(job, [task], "handoff.v1"):
            missing = [document["path"] for document in document["artifacts"] if not _is_present(job, document["path"])]
            yield from ((task, f"the artifact {path} does not exist") for path in missing)


def _is_present(job: Job, path: str) -> bool:
    try:
        return (job.root / path).exists()
    except OSError:
        return False


def _check_acceptance_criteria(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, tasks, "requirement.v1"):
        steps = [step for criterion in document["acceptanceCriteria"] for step in criterion.values()]
        if not (steps and all(map(_is_real_answer, steps))):
            yield task, f"requirement {document['id']} has no real acceptance criteria"


def _check_mitigations(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, tasks, "risk.v1"):
        if not _is_real_answer(document["mitigation"]):
            yield task, f"risk {document['id']} has no real mitigation"


def _check_failure_scenarios(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, tasks, "finding.v1"):
        if not _is_real_answer(document["failureScenario"]):
            yield task, f"finding {document['id']} has no real failure scenario"


def _check_verdicts(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, tasks, "finding.v1"):
        if not document.get("verdict"):
            yield task, f"finding {document['id']} has no verdict"


def _check_severities(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, drop_refuted(job, tasks), "finding.v1"):
        if document["severity"] in ("critical", "high") and document.get("verdict") != "refuted":
            yield task, f"finding {document['id']} is {document['severity']}: {document['title']}"


def _check_evidence(job: Job, tasks: list[Task]) -> Faults:
    for task, document in _read_documents(job, tasks, "compliance-check.v1"):
        if document["status"] in ("compliant", "partial") and not document.get("evidence"):
            yield task, f"control {document['controlId']} is called {document['status']} without evidence"


class BuiltInGate(NamedTuple):
    find_faults: Callable[[Job, list[Task]], Faults]
    contracts: tuple[str, ...] = ()  # those that it reads; empty if it reads any

    def can_judge(self, contracts: set[str]) -> bool:
        """In a wave with none of the contracts that it reads, the gate could never fail."""
        return bool(contracts.intersection(self.contracts) if self.contracts else contracts)


_FINDINGS = ("finding.v1", "review.v1")
BUILT_IN = {
    "all_artifacts_valid": BuiltInGate(_check_artifacts),
    "requirements_have_acceptance_criteria": BuiltInGate(_check_acceptance_criteria, ("requirement.v1",)),
    "every_risk_has_a_mitigation": BuiltInGate(_check_mitigations, ("risk.v1",)),
    "every_finding_has_a_failure_scenario": BuiltInGate(_check_failure_scenarios, _FINDINGS),
    "only_unrefuted_findings_advance": BuiltInGate(_check_verdicts, _FINDINGS),
    "no_critical_or_high_findings_open": BuiltInGate(_check_severities, _FINDINGS),
    "every_compliant_control_has_evidence": BuiltInGate(_check_evidence, ("compliance-check.v1",)),
}
