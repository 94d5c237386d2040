"""The gate: apply, reject and revert. actions/decide.py refuses an agent's shell, and asks the maintainer."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from learnings.base.errors import LearningsError
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PROMOTED, read_status
from learnings.promote.baseline import diff_boot_files, drop_receipts, keep_receipt
from learnings.promote.checks import Backtest
from learnings.promote.evidence import Evidence, recount_evidence
from learnings.promote.plan import FindInstaller, Plan
from learnings.promote.proposal import Proposal, find_proposal, format_undo_field, list_proposals
from learnings.promote.removals import REMOVAL_INSTALLER
from learnings.promote.rewordings import REWORDING_INSTALLER
from learnings.promote.rules import RULE_INSTALLER
from learnings.promote.shared_logs import find_other_proposer
from learnings.recall.patterns import Patterns, find_patterns
from learnings.record.draft import Draft
from learnings.record.escaping import as_value
from learnings.record.joint_change import change_together
from learnings.record.session import change_logs
from learnings.record.steps import Add, Amend, make_amend

_OWN_INSTALLERS = {
    "rule": RULE_INSTALLER,
    "removal": REMOVAL_INSTALLER,
    "move": REMOVAL_INSTALLER,
    "rewording": REWORDING_INSTALLER,
}


@dataclass(frozen=True)
class Preview:
    book: Logbook
    proposal: Proposal
    evidence: Evidence
    plan: Plan
    find_installer: FindInstaller
    reverts: bool = False
    elsewhere: str = ""
    backtest: Backtest | None = None  # of its check
    # The rest is for a rule of all agents.
    agent: str = ""
    shared_as: str = ""
    others: tuple["Preview", ...] = ()
    passed_over: tuple[str, ...] = ()  # why, for each agent that does not change
    copy: Add | None = None  # adds the proposal to this agent's logs; `book` has it already
    only_marks: bool = False  # it is applied here already

    @property
    def for_each_agent(self) -> tuple["Preview", ...]:
        return (self, *self.others)

    @property
    def stands_in(self) -> str:
        """The file that has the rule already, if only its check is added or removed."""
        return self.proposal.stands_in if self.reverts else str(self.plan.undo.get("stands", ""))

    @property
    def warnings(self) -> list[str]:
        found = list(self.plan.warnings)
        if self.proposal.kind == "rule" and not (self.reverts or self.copy or self.only_marks):
            found += [f"It cites {name}, which names no single entry." for name in self.evidence.unknown]
            if self.evidence.shortfall and not (self.proposal.basis or self.stands_in):
                found.append(f"The evidence is not ready: {self.evidence.shortfall}.")
        return [*found, *self.backtest.warnings] if self.backtest else found

    def as_json(self) -> dict[str, Any]:
        return {
            **self.proposal.as_json(),
            "recount": self.evidence.as_json(),
            "backtest": self.backtest and self.backtest.as_json(),
            "diff": self.plan.diff,
            "cost": self.plan.cost and self.plan.cost.as_json(),
            "warnings": self.warnings,
            "agents": [each._agent_as_json() for each in self.for_each_agent] if self.agent else None,
            "passed_over": self.passed_over,
        }

    def _agent_as_json(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "workspace": str(self.book.workspace.root),
            "id": self.proposal.id,
            "diff": self.plan.diff,
            "cost": self.plan.cost and self.plan.cost.as_json(),
            "warnings": self.warnings,
        }


def preview_decision(
    book: Logbook,
    name: str,
    find_installer: FindInstaller,
    reverts: bool = False,
    elsewhere: str = "",
    patterns: Patterns | None = None,
) -> Preview:
    """Work out what applying or reverting the named proposal would do, and change nothing."""
    proposal = find_proposal(book, name)
    _require_status(proposal, "applied" if reverts else "pending")
    if len(book.named(proposal.id)) > 1:
        raise LearningsError("refused", f"{proposal.id} names several proposals; run `learnings lint --fix` first")
    if not reverts:
        _require_known_encoding(book, proposal.entry)
        if other := find_other_proposer(book, proposal):
            problem = f"{proposal.id} was proposed for {other}, whose agent shares these logs"
            raise LearningsError("refused", f"{problem}; apply it with -w {other}")
    plan = _make_plan(book, proposal, find_installer, reverts, as_value(elsewhere))
    evidence = recount_evidence(book, patterns or find_patterns(book), proposal.entry.evidence, bool(proposal.replaces))
    return Preview(book, proposal, evidence, plan, find_installer, reverts, as_value(elsewhere))


def try_installing(book: Logbook, proposal: Proposal) -> None:
    """Raise what `apply` would, for a proposal that changes a boot file."""
    _OWN_INSTALLERS[proposal.kind].install(book, proposal)


def can_apply(book: Logbook, proposal: Proposal) -> bool:
    try:
        try_installing(book, proposal)
    except LearningsError:
        return False
    return proposal.status == "pending"


def _require_status(proposal: Proposal, status: str) -> None:
    if not proposal.status:
        remedy = f"to decide it, write `**Status**: pending` at {proposal.entry.file}:{proposal.entry.line}"
        raise LearningsError("wrong-status", f"{proposal.id} is of unknown status; {remedy}")
    if proposal.status != status:
        remedy = (
            f"`learnings revert {proposal.id}` undoes it" if proposal.status == "applied" else "nothing was changed"
        )
        raise LearningsError("wrong-status", f"{proposal.id} is {proposal.status}; {remedy}")


def _require_known_encoding(book: Logbook, entry: Entry) -> None:
    log = book.log(entry.file)
    if log and any(each.is_guessed and entry.start <= start < entry.end for start, each in log.source.foreign()):
        problem = f"{entry.id} is not in UTF-8, so it could be installed garbled"
        raise LearningsError("encoding", f"{problem}; convert {entry.file} first, as `learnings lint` says")


def _make_plan(book: Logbook, proposal: Proposal, find_installer: FindInstaller, reverts: bool, elsewhere: str) -> Plan:
    place = elsewhere or (proposal.head("elsewhere") if reverts else "")
    if place and proposal.check and not reverts:
        raise LearningsError("refused", f"{proposal.id} has a check, so it does not go with --elsewhere")
    if place:
        return Plan("elsewhere", warnings=(f"No file changes: the fix {'was' if reverts else 'is'} in {place}.",))
    installer = _OWN_INSTALLERS.get(proposal.kind) or find_installer(proposal.kind)
    if not installer:
        raise LearningsError("refused", f"nothing here can install a {proposal.kind}; reject {proposal.id}")
    return installer.uninstall(book, proposal) if reverts else installer.install(book, proposal)


def carry_out_decision(shown: Preview, reason: str = "") -> str:
    """Do exactly what was shown, or stop. Returns the installer's note, if it has one."""
    workspace = shown.book.workspace
    note = ""
    if shown.plan.action:
        _require_unchanged(Logbook.read(workspace), shown)
        note = shown.plan.action()
    for each in shown.for_each_agent:
        if not (each.reverts or each.only_marks):  # first, so that a crash cannot lose it
            keep_receipt(each.book, each.proposal.id, _hash_approval(each))
    if shown.others or shown.proposal.removes:
        change_together(
            [(each.book.workspace, partial(_draft_decision, each, reason)) for each in shown.for_each_agent]
        )
    else:
        change_logs(workspace, partial(_draft_decision, shown, reason))
    if shown.proposal.removes:
        diff_boot_files(Logbook.read(workspace))  # at once, so that any later edit of the text shows
    if shown.plan.afterwards:
        shown.plan.afterwards()
    if shown.reverts:  # otherwise, putting the rule back by hand would pass for approved
        for each in shown.for_each_agent:
            drop_receipts(each.book, each.proposal.id)
    return note


def _require_unchanged(book: Logbook, shown: Preview) -> None:
    proposal = find_proposal(book, shown.proposal.id)
    plan = shown.plan
    if not shown.only_marks:
        plan = _make_plan(book, proposal, shown.find_installer, shown.reverts, shown.elsewhere)
    is_same = proposal.entry.text.rstrip() == shown.proposal.entry.text.rstrip()
    if not is_same or (plan.rewrites, plan.diff) != (shown.plan.rewrites, shown.plan.diff):
        raise LearningsError("changed", "the proposal or its target changed since it was shown; run this again")


def _draft_decision(shown: Preview, reason: str, draft: Draft) -> None:
    if shown.copy:
        draft.do(shown.copy)
    if not shown.plan.action:
        _require_unchanged(draft.book, shown)
    proposal = find_proposal(draft.book, shown.proposal.id)
    if shown.only_marks:
        draft.do(make_amend(draft.book, proposal.entry, {"All Agents": shown.shared_as}))
        return
    draft.others += [rewrite for rewrite in shown.plan.rewrites if rewrite.old != rewrite.new]
    draft.condition = shown.plan.condition
    make_steps = _make_revert_steps if shown.reverts else _make_apply_steps
    draft.do(*make_steps(draft.book, replace(shown, proposal=proposal), reason))


def _hash_approval(shown: Preview) -> str:
    return shown.proposal.hash_with(shown.plan.undo, shown.elsewhere)


def _make_decision_fields(status: str, evidence: Evidence, reason: str) -> dict[str, str | None]:
    values: dict[str, str | None] = {
        "Status": status,
        "Decided": str(now()),
        "Counted": str(evidence.tally.occurrences),
    }
    if as_value(reason):
        values["Reason"] = as_value(reason)
    return values


def _list_cited_entries(book: Logbook, shown: Preview) -> list[Entry]:
    """The trusted entries that the proposal cites, and so promotes."""
    if shown.proposal.kind == "removal":
        return []
    names = [name for name in shown.proposal.entry.evidence if name not in shown.evidence.unknown]
    entries = dict.fromkeys(entry for name in names for entry in book.named(name))
    return [entry for entry in entries if not entry.is_untrusted]


def _make_apply_steps(book: Logbook, shown: Preview, reason: str) -> list[Amend]:
    """The steps that mark the proposal as applied, and its evidence as promoted."""
    proposal = shown.proposal
    # An entry that supports two rules returns, in the end, to what it was before the first.
    inherited: dict[str, str] = {}
    for other in list_proposals(book, "applied"):
        inherited |= _read_earlier_statuses(book, other)
    statuses = {}
    steps = []
    for entry in _list_cited_entries(book, shown):
        name = book.name_of(entry)
        field = entry.field("status")
        statuses[name] = inherited.get(name, field.value if field else "")
        promoted = "promoted_to_skill" if proposal.kind == "skill" else "promoted"
        line = ("Promoted", f"{shown.plan.destination} ({proposal.id}, {now().day})")
        steps.append(make_amend(book, entry, {"Status": promoted}, [line]))
    values = _make_decision_fields("applied", shown.evidence, reason) | {"Hash": _hash_approval(shown)}
    values |= {
        "All Agents": shown.shared_as or None,
        "Elsewhere": shown.elsewhere or None,
        "Undo": format_undo_field(shown.plan.undo | {"statuses": statuses, "rule": proposal.fragile_rule}),
    }
    return [make_amend(book, proposal.entry, values), *steps]


def _read_earlier_statuses(book: Logbook, proposal: Proposal) -> dict[str, str]:
    """The Status that each cited entry had before the proposal was applied, by the entry's name."""
    noted = proposal.undo.get("statuses")
    return {book.update_name(name): str(was) for name, was in noted.items()} if isinstance(noted, dict) else {}


def _make_revert_steps(book: Logbook, shown: Preview, reason: str) -> list[Amend]:
    """The steps that mark the proposal as reverted, and give its evidence back the statuses that it had."""
    proposal = shown.proposal
    statuses = _read_earlier_statuses(book, proposal)
    others = [other for other in list_proposals(book, "applied") if other.id != proposal.id]
    still_cited = [name for other in others for name in other.entry.evidence]
    still_promoted = {entry for name in still_cited for entry in book.named(name)}
    steps = [make_amend(book, proposal.entry, _make_decision_fields("reverted", shown.evidence, reason))]
    for entry in _list_cited_entries(book, shown):
        was = as_value(statuses.get(book.name_of(entry), "pending"))
        restores = entry.status in PROMOTED and entry not in still_promoted and read_status(was) != entry.status
        lines = [("Promoted", value) for value in entry.values("promoted") if proposal.id in value]
        steps.append(make_amend(book, entry, {"Status": was or None} if restores else {}, unlinks=lines))
    return steps


def record_rejection(draft: Draft, name: str, reason: str) -> Proposal:
    book = draft.book
    proposal = find_proposal(book, name)
    _require_status(proposal, "pending")
    evidence = recount_evidence(book, find_patterns(book), proposal.entry.evidence)
    draft.do(make_amend(book, proposal.entry, _make_decision_fields("rejected", evidence, reason)))
    return find_proposal(draft.book, name)
