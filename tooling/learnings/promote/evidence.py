"""Count what a proposal cites, together with the rest of those entries' patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from learnings.base.settings import Thresholds
from learnings.base.text import format_count
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import Proposal
from learnings.recall.counting import Tally, has_spread, tally_entries
from learnings.recall.patterns import Patterns


@dataclass(frozen=True)
class Evidence:
    cited: tuple[Entry, ...]
    entries: tuple[Entry, ...]  # with their patterns
    unknown: tuple[str, ...]
    tally: Tally
    shortfall: str | None  # what keeps it from being ready

    def as_json(self) -> dict[str, Any]:
        entries = [entry.pointer() for entry in self.entries]
        return {**self.tally.as_json(), "entries": entries, "unknown": self.unknown, "shortfall": self.shortfall}


def recount_evidence(book: Logbook, patterns: Patterns, names: Sequence[str], rewords: bool = False) -> Evidence:
    """Count the named entries with their patterns. With `rewords`, for a rule that replaces one, none is settled."""
    found = {name: [entry for entry in book.named(name) if entry in patterns.of] for name in names}
    clear = {name: entries for name, entries in found.items() if len({entry.ref for entry in entries}) == 1}
    cited = tuple(dict.fromkeys(entry for entries in clear.values() for entry in entries))
    entries = tuple(dict.fromkeys(member for entry in cited for member in patterns.of[entry].entries))
    thresholds = book.workspace.settings.thresholds
    counted = tally_entries(entries, patterns.newest, thresholds, may_settle=not rewords)
    unknown = tuple(name for name in names if name not in clear)
    return Evidence(cited, entries, unknown, counted, find_shortfall(entries, counted, thresholds))


def has_grown_since(decided: Proposal, evidence: Evidence) -> bool:
    counted = evidence.tally
    when = decided.decided or decided.entry.logged
    has_more = decided.counted is not None and counted.occurrences > decided.counted
    return has_more or bool(when and any(incident.when.follows(when) for incident in counted.incidents))


def find_shortfall(entries: Sequence[Entry], counted: Tally, thresholds: Thresholds) -> str | None:
    """What the evidence lacks for a rule, in words, or None. Only the counts matter: age, kind and status do not."""
    if all(entry.is_untrusted for entry in entries):
        return "its entries are untrusted, and do not count" if entries else "it cites no entry"
    needs = []
    if counted.occurrences < thresholds.occurrences:
        needs.append(format_count(thresholds.occurrences - counted.occurrences, "more occurrence"))
    if not has_spread(counted, thresholds):
        if counted.task_names:
            needs.append(format_count(thresholds.tasks - len(counted.task_names), "more task"))
        else:
            needs.append(f"{format_count(thresholds.tasks, 'day')} or named tasks")
    return f"it has {_describe_count(entries, counted)}, and needs {' and '.join(needs)}" if needs else None


def _describe_count(entries: Sequence[Entry], counted: Tally) -> str:
    occurrences = format_count(counted.occurrences, "occurrence")
    if counted.occurrences < sum(entry.count for entry in entries):
        occurrences += " (entries about one incident count once)"
    if counted.task_names:
        return f"{occurrences} in {format_count(len(counted.task_names), 'task')}"
    return (
        f"{occurrences} on {format_count(len(counted.dates), 'day')}"
        if counted.dates
        else f"{occurrences} with no date"
    )
