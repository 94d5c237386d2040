"""The gate: apply, reject and revert. Callers refuse an agent's shell and ask the maintainer."""

from dataclasses import dataclass, replace
from typing import Any

from learnings.base.errors import LearningsError
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PROMOTED, read_status
from learnings.promote.baseline import drop_receipts, keep_receipt
from learnings.promote.evidence import Evidence, recount
from learnings.promote.plan import Installer, Installers, Plan
from learnings.promote.proposal import Proposal, find_proposal, proposals_of, undo_field
from learnings.promote.rules import RULE_INSTALLER
from learnings.recall.patterns import Patterns, find_patterns
from learnings.record.draft import Draft
from learnings.record.escaping import as_value
from learnings.record.session import change
from learnings.record.steps import Amend, amend


@dataclass(frozen=True)
class Preview:
    book: Logbook
    proposal: Proposal
    evidence: Evidence
    plan: Plan
    reverts: bool = False
    elsewhere: str = ""

    @property
    def warnings(self) -> list[str]:
        found = list(self.plan.warnings)
        if not self.reverts and self.proposal.kind == "rule":
            found += [f"It cites {name}, which names no single entry." for name in self.evidence.unknown]
            if self.evidence.shortfall and not self.proposal.basis:
                found.append(f"The evidence is not ready: {self.evidence.shortfall}.")
        return found

    def as_json(self) -> dict[str, Any]:
        return {
            **self.proposal.as_json(),
            "recount": self.evidence.as_json(),
            "diff": self.plan.diff,
            "cost": self.plan.cost and self.plan.cost.as_json(),
            "warnings": self.warnings,
        }


def preview(
    book: Logbook,
    name: str,
    installers: Installers,
    reverts: bool = False,
    elsewhere: str = "",
    patterns: Patterns | None = None,
) -> Preview:
    proposal = find_proposal(book, name)
    _require_status(proposal, "applied" if reverts else "pending")
    if len(book.named(proposal.id)) > 1:
        raise LearningsError("refused", f"{proposal.id} names several proposals; run `learnings lint --fix` first")
    plan = _planned(book, proposal, installers, reverts, as_value(elsewhere))
    evidence = recount(book, patterns or find_patterns(book), proposal.entry.evidence, bool(proposal.replaces))
    return Preview(book, proposal, evidence, plan, reverts, as_value(elsewhere))


def _require_status(proposal: Proposal, status: str) -> None:
    if not proposal.status:
        remedy = f"to decide it, write `**Status**: pending` at {proposal.entry.file}:{proposal.entry.line}"
        raise LearningsError("wrong-status", f"{proposal.id} is of unknown status; {remedy}")
    if proposal.status != status:
        remedy = (
            f"`learnings revert {proposal.id}` undoes it" if proposal.status == "applied" else "nothing was changed"
        )
        raise LearningsError("wrong-status", f"{proposal.id} is {proposal.status}; {remedy}")


def _planned(book: Logbook, proposal: Proposal, installers: Installers, reverts: bool, elsewhere: str) -> Plan:
    if place := elsewhere or (reverts and proposal.head("elsewhere")):
        return Plan("elsewhere", warnings=(f"No file changes: the fix {'was' if reverts else 'is'} in {place}.",))
    installer: Installer | None = RULE_INSTALLER if proposal.kind == "rule" else installers.get(proposal.kind)
    if not installer:
        raise LearningsError("refused", f"nothing here can install a {proposal.kind}; reject {proposal.id}")
    return (installer.uninstall if reverts else installer.install)(book, proposal)


def carry_out(shown: Preview, installers: Installers, reason: str = "") -> str:
    """Do exactly what was shown, or stop. Returns the installer's note, if it has one."""

    def current(book: Logbook) -> Proposal:
        proposal = find_proposal(book, shown.proposal.id)
        plan = _planned(book, proposal, installers, shown.reverts, shown.elsewhere)
        is_same = proposal.entry.text.rstrip() == shown.proposal.entry.text.rstrip()
        if not is_same or (plan.rewrites, plan.diff) != (shown.plan.rewrites, shown.plan.diff):
            raise LearningsError("changed", "the proposal or its target changed since it was shown; run this again")
        return proposal

    note = ""
    if shown.plan.action:
        current(Logbook.read(shown.book.workspace))
        note = shown.plan.action()

    def write(draft: Draft) -> None:
        proposal = find_proposal(draft.book, shown.proposal.id) if shown.plan.action else current(draft.book)
        draft.others += [each for each in shown.plan.rewrites if each.old != each.new]
        draft.condition = shown.plan.condition
        steps = _reverting if shown.reverts else _applying
        draft.do(*steps(draft.book, replace(shown, proposal=proposal), reason))

    if not shown.reverts:
        keep_receipt(shown.book, shown.proposal.id, _hash(shown))  # first, so that a crash cannot lose it
    change(shown.book.workspace, write)
    if shown.plan.afterwards:
        shown.plan.afterwards()
    if shown.reverts:  # or putting it back by hand would pass for approved
        drop_receipts(shown.book, shown.proposal.id)
    return note


def _hash(shown: Preview) -> str:
    return shown.proposal.hash_with(shown.plan.undo, shown.elsewhere)


def _decision(status: str, evidence: Evidence, reason: str) -> dict[str, str | None]:
    values = {"Status": status, "Decided": str(now()), "Counted": str(evidence.tally.occurrences)}
    return {**values, **({"Reason": as_value(reason)} if as_value(reason) else {})}


def _cited(book: Logbook, shown: Preview) -> list[Entry]:
    names = [name for name in shown.proposal.entry.evidence if name not in shown.evidence.unknown]
    return [entry for entry in dict.fromkeys(e for name in names for e in book.named(name)) if not entry.is_untrusted]


def _applying(book: Logbook, shown: Preview, reason: str) -> list[Amend]:
    proposal, steps = shown.proposal, []
    # An entry that supports two rules returns, in the end, to what it was before the first.
    inherited = {name: was for each in proposals_of(book, "applied") for name, was in _statuses(each).items()}
    statuses = {}
    for entry in _cited(book, shown):
        name, field = book.name_of(entry), entry.field("status")
        statuses[name] = inherited.get(name, field.value if field else "")
        promoted = "promoted_to_skill" if proposal.kind == "skill" else "promoted"
        line = ("Promoted", f"{shown.plan.destination} ({proposal.id}, {now().day})")
        steps.append(amend(book, entry, {"Status": promoted}, [line]))
    values = _decision("applied", shown.evidence, reason) | {"Hash": _hash(shown)}
    values |= {"Elsewhere": shown.elsewhere or None, "Undo": undo_field(shown.plan.undo | {"statuses": statuses})}
    return [amend(book, proposal.entry, values), *steps]


def _statuses(proposal: Proposal) -> dict[str, str]:
    noted = proposal.undo.get("statuses")
    return {name: str(was) for name, was in noted.items()} if isinstance(noted, dict) else {}


def _reverting(book: Logbook, shown: Preview, reason: str) -> list[Amend]:
    proposal, statuses = shown.proposal, _statuses(shown.proposal)
    others = [each for each in proposals_of(book, "applied") if each.id != proposal.id]
    still_promoted = {entry for each in others for name in each.entry.evidence for entry in book.named(name)}
    steps = [amend(book, proposal.entry, _decision("reverted", shown.evidence, reason))]
    for entry in _cited(book, shown):
        was = as_value(statuses.get(book.name_of(entry), "pending"))
        restores = entry.status in PROMOTED and entry not in still_promoted and read_status(was) != entry.status
        lines = [("Promoted", value) for value in entry.values("promoted") if proposal.id in value]
        steps.append(amend(book, entry, {"Status": was or None} if restores else {}, unlinks=lines))
    return steps


def reject(draft: Draft, name: str, reason: str) -> Proposal:
    book = draft.book
    proposal = find_proposal(book, name)
    _require_status(proposal, "pending")
    evidence = recount(book, find_patterns(book), proposal.entry.evidence)
    draft.do(amend(book, proposal.entry, _decision("rejected", evidence, reason)))
    return find_proposal(draft.book, name)
