"""`archive`: move what is finished out of the logs that the agent reads."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.settings import Limits
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import CLOSED, LOG_FILES, PREFIXES, kind_of_file
from learnings.logs.workspace import Workspace
from learnings.record.draft import Draft
from learnings.record.session import change
from learnings.record.steps import Move

_ROOMY = 10**12


class Archived(NamedTuple):
    entry: Entry
    target: str


def archive_workspace(workspace: Workspace, idle_days: int | None, dry_run: bool) -> tuple[Logbook, list[Archived]]:
    """The size limits are lifted: archiving is the remedy for a log that is over them."""
    limits = workspace.settings.limits
    roomy = replace(workspace, settings=workspace.settings._replace(limits=Limits(_ROOMY, _ROOMY, _ROOMY)))
    return change(roomy, lambda draft: (draft.book, _archive(draft, limits, idle_days)), dry_run)


def _archive(draft: Draft, limits: Limits, idle_days: int | None) -> list[Archived]:
    draft.book.require_readable()
    moved = []
    for log in [log for log in draft.book.logs if kind_of_file(log.name) not in (None, "proposal")]:
        due = [entry for entry in log.entries if _is_due(draft.book, entry, idle_days)]
        staying = {entry.ref for entry in set(log.entries) - set(due)} if due else set()
        due = [entry for entry in due if entry.ref not in staying]  # copies move together, or not at all
        # A note without an ID may owe its date or its bounds to the text around it.
        for chosen in (due, [entry for entry in due if entry.id]):
            found = _targets(draft.book, log, chosen, limits)
            refs = defaultdict(list)
            for entry, target in found:
                refs[target].append(entry.ref)
            steps = [Move(log.name, target, names) for target, names in refs.items()]
            if steps and _loses_nothing(draft.book, steps):
                draft.do(*steps)
                moved += found
                break
    return moved


def _is_due(book: Logbook, entry: Entry, idle_days: int | None) -> bool:
    last = entry.last_activity
    if entry.is_archived or entry.kind == "proposal" or not last or entry.status == "active":
        return False
    if not entry.id and (entry.group_date or not entry.first_line.startswith("## ")):
        return False
    days = book.workspace.settings.thresholds.archive_days if entry.status in CLOSED else idle_days
    return days is not None and last <= date.today() - timedelta(days=days)


def _targets(book: Logbook, log: Log, entries: list[Entry], limits: Limits) -> list[Archived]:
    """By the quarter of each entry's last activity. A file that is half way to a limit gets a successor."""
    folder = book.workspace.folder_of(log.name)
    sizes = {name: len(data) for name, data in book.data.items()}
    counts = {each.name: len(each.entries) for each in book.logs}
    already = {entry.text.strip(): entry.file for entry in book.everything if entry.is_archived}
    found, numbers = [], Counter[str]()
    for entry in entries:
        day = entry.last_activity or date.today()
        # Without one of our prefixes, only the file's name tells an entry's kind.
        is_marked = entry.kind == "learning" or (entry.id and entry.prefix in PREFIXES.values())
        kind = "" if is_marked else LOG_FILES[entry.kind].replace(".md", "-")
        stem = f"{folder}/archive/{kind}{day.year}-Q{(day.month + 2) // 3}".removeprefix("./")
        while True:
            name = stem + f"-{numbers[stem] + 1}" * bool(numbers[stem]) + ".md"
            if sizes.get(name, 0) <= limits.file_bytes // 2 and counts.get(name, 0) <= limits.entries // 2:
                break
            numbers[stem] += 1
        sizes[name], counts[name] = sizes.get(name, 0) + len(entry.text.encode()), counts.get(name, 0) + 1
        found.append(Archived(entry, already.get(entry.text.strip(), name)))
    return found


def _loses_nothing(book: Logbook, steps: list[Move]) -> bool:
    trial = Draft(book)
    try:
        trial.do(*steps)
    except LearningsError as error:
        if error.code == "damaged":
            return False  # `lint` reports it
        raise
    before, after = ({(entry.ref, entry.kind) for entry in each.everything} for each in (book, trial.book))
    return before == after
