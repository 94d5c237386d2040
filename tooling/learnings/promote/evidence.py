"""Count what a proposal cites, together with the rest of those entries' patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from learnings.base.settings import Thresholds
from learnings.base.text import plural
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import Proposal
from learnings.recall.counting import Tally, tally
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


def recount(book: Logbook, patterns: Patterns, names: Sequence[str], rewords: bool = False) -> Evidence:
    """`rewords` is for a rule that replaces another, whose evidence is settled already."""
    found = {name: [entry for entry in book.named(name) if entry in patterns.of] for name in names}
    clear = {name: entries for name, entries in found.items() if len({entry.ref for entry in entries}) == 1}
    cited = tuple(dict.fromkeys(entry for entries in clear.values() for entry in entries))
    entries = tuple(dict.fromkeys(member for entry in cited for member in patterns.of[entry].entries))
    thresholds = book.workspace.settings.thresholds
    counted = tally(entries, patterns.newest, thresholds, may_settle=not rewords)
    unknown = tuple(name for name in names if name not in clear)
    return Evidence(cited, entries, unknown, counted, _shortfall(entries, counted, thresholds))


def has_grown_since(decided: Proposal, evidence: Evidence) -> bool:
    counted, when = evidence.tally, decided.decided or decided.entry.logged
    has_more = decided.counted is not None and counted.occurrences > decided.counted
    return has_more or bool(when and any(each.when.follows(when) for each in counted.incidents))


def _shortfall(entries: Sequence[Entry], counted: Tally, thresholds: Thresholds) -> str | None:
    trusted = [entry for entry in entries if not entry.is_untrusted]
    if not trusted:
        return "its entries are untrusted, and do not count" if entries else "it cites no entry"
    if counted.state == "ready":
        return None
    if counted.state == "settled":
        return "its pattern is settled: promoted, won't-fix or snoozed (to reword a rule, use --replaces)"
    if counted.state == "stale":
        return f"it was last seen on {counted.last}, over {thresholds.stale_days} days before the newest entry"
    if all(entry.kind == "feature" for entry in trusted):
        return "a feature request wants building, not a rule"
    needs = []
    if (times := thresholds.occurrences - counted.occurrences) > 0:
        needs.append(plural(times, "more occurrence"))
    if (tasks := thresholds.tasks - len(counted.task_names)) > 0:
        needs.append(plural(tasks, "more task" if counted.task_names else "named task"))
    has = f"{plural(counted.occurrences, 'occurrence')} in {plural(len(counted.task_names), 'task')}"
    return f"it has {has}, and needs {' and '.join(needs)}"
