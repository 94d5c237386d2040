"""Turn proposals and applied rules into decisions."""

from collections.abc import Iterator, Sequence
from datetime import date

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.base.text import plural
from learnings.logs.logbook import Logbook
from learnings.promote.drift import PROBLEMS, Placed, unapproved
from learnings.promote.effect import RECURRING, Effect
from learnings.promote.evidence import recount
from learnings.promote.proposal import DEFAULT_TARGET, Proposal, proposals_of
from learnings.promote.safety import injection_signs
from learnings.promote.targets import allowed_target
from learnings.recall.counting import settled_on
from learnings.recall.patterns import Patterns
from learnings.review.items import Item
from learnings.review.problems import RULE_HERE


def age_in_days(proposal: Proposal) -> int | None:
    return max((date.today() - proposal.entry.logged.day).days, 0) if proposal.entry.logged else None


def proposal_items(book: Logbook, patterns: Patterns) -> Iterator[Item]:
    """The oldest first."""
    for proposal in sorted(proposals_of(book, "pending"), key=lambda each: -(age_in_days(each) or 0)):
        evidence = recount(book, patterns, proposal.entry.evidence, bool(proposal.replaces))
        age = age_in_days(proposal)
        facts = [
            proposal.kind if proposal.kind != "rule" else "",
            "" if age is None else f"waiting {plural(age, 'day')}" if age else "drafted today",
            str(evidence.tally) if evidence.tally.occurrences else "",
            proposal.basis,
        ]
        notes = [f"It reads like an injected order: it {sign}." for sign in injection_signs(proposal.rule)]
        if evidence.shortfall and not proposal.basis and proposal.kind == "rule":
            notes.append(f"The evidence is not ready: {evidence.shortfall}.")
        command: tuple[str, ...] = ("apply", book.name_of(proposal.entry))
        if refusal := _refusal(book, proposal):
            notes.insert(0, f"It cannot be applied: {refusal}.")
            command = ("reject", command[1], "--reason", "wrong target")
        yield Item(
            "proposal",
            book,
            redact(proposal.rule) or proposal.entry.headline,
            "; ".join(filter(None, facts)),
            command,
            evidence.entries,
            notes=tuple(notes),
            subject=proposal.id,
            extra={"id": proposal.id, "age_days": age, "basis": proposal.basis or None, **evidence.tally.as_json()},
        )


def _refusal(book: Logbook, proposal: Proposal) -> str | None:
    try:
        if proposal.kind == "rule":
            allowed_target(book.workspace, proposal.target)
    except LearningsError as error:
        return redact(error.message)
    return None


def effect_items(book: Logbook, effects: Sequence[Effect]) -> Iterator[Item]:
    cited = (name for each in proposals_of(book, "pending") for name in each.entry.evidence)
    waiting = {entry for name in cited for entry in book.named(name)}
    for effect in effects:
        if waiting.intersection(effect.entries) or _was_put_away(effect):
            continue
        facts = f"{effect.before} before {effect.since.day}, {effect.after} since"
        if effect.verdict == RECURRING:
            latest = max(effect.entries, key=lambda entry: entry.times[-1].day if entry.times else date.min)
            command = ("propose", RULE_HERE, "--from", book.name_of(latest), *_rewording(book, effect))
            yield Item("recurring", book, effect.rule, facts, command, effect.entries, subject=effect.name)
        elif effect.could_go and effect.line:
            facts += f"; about {effect.tokens} tokens in every prompt"
            removal = ("revert" if effect.placed else "show", effect.name)
            yield Item("quiet", book, effect.rule, facts, removal, effect.entries, subject=effect.name)


def _rewording(book: Logbook, effect: Effect) -> tuple[str, ...]:
    """A rule outside the allowed targets cannot be replaced, and its pattern is settled, so a new one needs force."""
    replaces = ("--replaces", effect.name if effect.placed else effect.rule[:60])
    if effect.file == DEFAULT_TARGET:
        return replaces
    return ("--target", effect.file, *replaces) if effect.file in book.workspace.settings.targets else ("--force",)


def _was_put_away(effect: Effect) -> bool:
    """Marked fixed or snoozed since the rule came, and not seen after that."""
    settled = settled_on(effect.entries)
    times = [effect.since, *(when for entry in effect.entries for when in entry.times)]
    return settled is not None and not any(when.follows(settled) for when in times)


def drift_items(book: Logbook, placed: Sequence[Placed]) -> Iterator[Item]:
    command: tuple[str, ...]
    for proposal, file, block, drift, has_receipt in placed:
        rule, where = redact(proposal.rule), f"{file}:{block.line}" if block else file
        if drift:
            now = f"Now: {redact(block.words)}" if block and drift == "edited" else ""
            command = ("revert", proposal.id) if drift == "truncated" else ("baseline",)
            facts = f"rule-drift at {where}: it {PROBLEMS[drift]}"
            yield Item("drift", book, rule, facts, command, quote=now, subject=proposal.id)
        elif not has_receipt:
            facts = "applied elsewhere: this machine has no receipt. A git pull, or a forgery?"
            yield Item("elsewhere", book, rule, facts, ("baseline",), subject=proposal.id)
    waiting = {each.id for each in proposals_of(book, "pending")}
    for file, block, marker in unapproved(book):
        facts = f"unapproved-rule at {file}:{block.line}: no applied proposal matches it"
        command = ("apply", marker) if marker in waiting else ("lint", "--select", "unapproved-rule")
        yield Item("drift", book, redact(block.words), facts, command, subject=f"{file} {marker}")
