"""The decisions about proposals, and about the rules that were applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.base.text import format_count
from learnings.logs.logbook import Logbook
from learnings.promote.decide import try_installing
from learnings.promote.drift import PROBLEMS, Placed, find_unapproved_markers, find_without_receipt
from learnings.promote.effect import RECURRING, Effect
from learnings.promote.evidence import recount_evidence
from learnings.promote.proposal import DEFAULT_TARGET, Proposal, list_proposals
from learnings.promote.propose import Request
from learnings.promote.rules import find_standing_rule
from learnings.promote.safety import find_injection_signs
from learnings.promote.shared_logs import find_other_proposer
from learnings.promote.targets import validate_target
from learnings.recall.counting import Tally, find_settled_date
from learnings.recall.patterns import Patterns
from learnings.review.decisions import Choice, Decision, write_propose_command


@dataclass(frozen=True, eq=False, kw_only=True)
class WaitingProposal(Decision):
    section = "proposal"
    heading = "Waiting for your approval"
    count_name = "waiting"
    digest_label = "Waiting for you"
    position = 10
    keeps_a_place = True
    has_timeline = True

    proposal: Proposal
    tally: Tally

    @property
    def choices(self) -> tuple[Choice, ...]:
        if self.proposal.kind == "rule":
            return (Choice.APPLY, Choice.EDIT, Choice.REJECT)
        return (Choice.APPLY, Choice.REJECT)

    def as_json(self) -> dict[str, Any]:
        own = {"id": self.proposal.id, "age_days": count_days_waiting(self.proposal)}
        return {**super().as_json(), **own, "basis": self.proposal.basis or None, **self.tally.as_json()}


@dataclass(frozen=True, eq=False, kw_only=True)
class ChangedRule(Decision):
    section = "drift"
    heading = "Rules that changed"
    count_name = "changed"
    digest_label = "Rule changed"
    position = 20
    keeps_a_place = True

    remedy: Choice | None = None

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (self.remedy,) if self.remedy else ()


@dataclass(frozen=True, eq=False, kw_only=True)
class FailingRule(Decision):
    section = "recurring"
    heading = "Still recurring under a rule: reword it, or add a check"
    count_name = "still recurring"
    digest_label = "Rule not working"
    position = 30
    keeps_a_place = True

    effect: Effect

    @property
    def broken_rule(self) -> str:
        return self.effect.rule if self.effect.line else ""

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.DRAFT, Choice.FIXED, Choice.WONT_FIX, Choice.SNOOZE)

    def as_json(self) -> dict[str, Any]:
        occurrences = self.effect.before.occurrences + self.effect.after.occurrences
        return {**super().as_json(), "wants": "rule", "occurrences": occurrences}


class AppliedElsewhere(Decision):
    section = "elsewhere"
    heading = "Applied elsewhere"
    count_name = "applied elsewhere"
    position = 80

    @classmethod
    def about(cls, book: Logbook, summary: str, proposal: Proposal) -> "AppliedElsewhere":
        facts = "applied elsewhere: this machine has no receipt. A git pull, or a forgery?"
        return cls(book, summary, facts, ("baseline",), subject=proposal.id, check=proposal.check)

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.CONFIRM_RULE,)


@dataclass(frozen=True, eq=False, kw_only=True)
class QuietRule(Decision):
    section = "quiet"
    heading = "Long quiet: could go"
    count_name = "could go"
    position = 160

    effect: Effect

    @property
    def choices(self) -> tuple[Choice, ...]:
        return (Choice.REVERT,) if self.effect.placed else ()


def decide_on_proposals(book: Logbook, patterns: Patterns) -> list[WaitingProposal]:
    """The oldest first."""
    waiting = sorted(list_proposals(book, "pending"), key=lambda proposal: -(count_days_waiting(proposal) or 0))
    return [_decide_on_proposal(book, patterns, proposal) for proposal in waiting]


def _decide_on_proposal(book: Logbook, patterns: Patterns, proposal: Proposal) -> WaitingProposal:
    evidence = recount_evidence(book, patterns, proposal.entry.evidence, bool(proposal.replaces))
    facts = [
        proposal.kind if proposal.kind != "rule" and not proposal.removes else "",
        _describe_wait(proposal),
        str(evidence.tally) if evidence.tally.occurrences else "",
        proposal.basis,
    ]
    signs = find_injection_signs(proposal.rule) if proposal.kind not in ("removal", "rewording") else []
    notes = [f"It reads like an injected order: it {sign}." for sign in signs]
    stands = proposal.check and find_standing_rule(book, proposal.rule)
    if evidence.shortfall and not (proposal.basis or stands) and proposal.kind == "rule":
        notes.append(f"The evidence is not ready: {evidence.shortfall}.")
    name = book.name_of(proposal.entry)
    command: tuple[str, ...] = ("apply", name)
    if other := find_other_proposer(book, proposal):
        notes.insert(0, f"It is for the agent in {other}, which shares these logs.")
        command += ("-w", str(other))
    elif refusal := _find_refusal(book, proposal):
        notes.insert(0, f"It cannot be applied: {refusal}.")
        command = ("reject", name, "--reason", "cannot be applied" if proposal.removes else "wrong target")
    return WaitingProposal(
        book,
        redact(proposal.rule) or proposal.entry.headline,
        "; ".join(filter(None, facts)),
        command,
        evidence.entries,
        notes=tuple(notes),
        subject=name,
        check=proposal.check,
        proposal=proposal,
        tally=evidence.tally,
    )


def count_days_waiting(proposal: Proposal) -> int | None:
    return max((date.today() - proposal.entry.logged.day).days, 0) if proposal.entry.logged else None


def _describe_wait(proposal: Proposal) -> str:
    days = count_days_waiting(proposal)
    if days is None:
        return ""
    return f"waiting {format_count(days, 'day')}" if days else "drafted today"


def _find_refusal(book: Logbook, proposal: Proposal) -> str | None:
    try:
        if proposal.kind == "rule":
            validate_target(book.workspace, proposal.target)
        elif proposal.removes:
            try_installing(book, proposal)
    except LearningsError as error:
        return redact(error.message)
    return None


def decide_on_effects(book: Logbook, effects: Sequence[Effect]) -> Iterator[Decision]:
    """A decision for each rule that is not working, or no longer needed."""
    cited = (name for proposal in list_proposals(book, "pending") for name in proposal.entry.evidence)
    waiting = {entry for name in cited for entry in book.named(name)}
    for effect in effects:
        if waiting.intersection(effect.entries) or _was_put_away(effect):
            continue
        facts = f"{effect.before} before {effect.since.day}, {effect.after} since"
        if effect.verdict == RECURRING:
            request = _request_rewording(book, effect)
            yield FailingRule(
                book,
                effect.rule,
                facts,
                write_propose_command(request),
                effect.entries,
                notes=_note_obstacles(book, effect.file),
                subject=effect.name,
                rule_request=request._replace(rule=effect.rule),
                effect=effect,
            )
        elif effect.could_go and effect.line:
            facts += f"; about {effect.tokens} tokens in every prompt"
            removal = ("revert" if effect.placed else "show", effect.name)
            yield QuietRule(book, effect.rule, facts, removal, effect.entries, subject=effect.name, effect=effect)


def _note_obstacles(book: Logbook, file: str) -> tuple[str, ...]:
    """Other words will not help a rule that the agent never sees."""
    obstacles = book.workspace.host.list_obstacles(file) if file else []
    return tuple(f"It is in {file}, {cause}. Mend that first: {fix}" for cause, fix, _ in obstacles if fix)


def _request_rewording(book: Logbook, effect: Effect) -> Request:
    """A rule outside the allowed targets cannot be replaced, so a new one is forced."""
    latest = max(effect.entries, key=lambda entry: entry.times[-1].day if entry.times else date.min)
    evidence = (book.name_of(latest),)
    if effect.file not in (DEFAULT_TARGET, book.workspace.host.rule_file, *book.workspace.settings.targets):
        return Request("", evidence, basis="forced")
    is_marked = effect.placed and not effect.placed.proposal.stands_in
    return Request("", evidence, effect.file or "", replaces=effect.name if is_marked else effect.rule[:60])


def _was_put_away(effect: Effect) -> bool:
    """Marked fixed or snoozed since the rule came, and not seen after that."""
    settled = find_settled_date(effect.entries)
    times = [effect.since, *(when for entry in effect.entries for when in entry.times)]
    return settled is not None and not any(when.follows(settled) for when in times)


def decide_on_drift(book: Logbook, placed: Sequence[Placed]) -> Iterator[Decision]:
    """A decision for each rule that is not as it was approved on this machine."""
    for rule in placed:
        if rule.drift:
            yield _decide_on_changed_rule(book, rule)
        elif not rule.has_receipt:
            yield AppliedElsewhere.about(book, redact(rule.proposal.rule), rule.proposal)
    for proposal in find_without_receipt(book):
        if proposal.removes:
            yield AppliedElsewhere.about(book, redact(proposal.rule), proposal)
    waiting = {proposal.id for proposal in list_proposals(book, "pending")}
    for file, block, marker in find_unapproved_markers(book):
        facts = f"unapproved-rule at {file}:{block.line}: no applied proposal matches it"
        command = ("apply", marker) if marker in waiting else ("lint", "--select", "unapproved-rule")
        yield ChangedRule(book, redact(block.words), facts, command, subject=f"{file} {marker}")


def _decide_on_changed_rule(book: Logbook, placed: Placed) -> ChangedRule:
    proposal, file, block, drift, _ = placed
    assert drift
    where = f"{file}:{block.line}" if block else file or proposal.entry.file
    is_cut_off = drift == "truncated"
    return ChangedRule(
        book,
        redact(proposal.rule),
        f"rule-drift at {where}: it {PROBLEMS[drift]}",
        ("revert", proposal.id) if is_cut_off else ("baseline",),
        quote=f"Now: {redact(block.words)}" if block and drift == "edited" else "",
        subject=proposal.id,
        check=proposal.check,
        remedy=Choice.REVERT if is_cut_off else Choice.CONFIRM_RULE,
    )
