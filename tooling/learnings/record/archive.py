"""`archive`: move what is finished out of the logs that the agent reads."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.settings import ENDLESS, Limits
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import CLOSED, LOG_FILES, PREFIXES, infer_file_kind
from learnings.logs.workspace import Workspace
from learnings.record.draft import Draft
from learnings.record.session import change_logs
from learnings.record.steps import Move


class Archived(NamedTuple):
    entry: Entry
    target: str


def archive_workspace(workspace: Workspace, idle_days: int | None, dry_run: bool) -> tuple[Logbook, list[Archived]]:
    """The size limits are lifted: archiving is the remedy for a log that is over them."""
    limits = workspace.settings.limits
    roomy = replace(workspace, settings=workspace.settings._replace(limits=Limits(ENDLESS, ENDLESS, ENDLESS)))
    return change_logs(roomy, lambda draft: (draft.book, _archive_logs(draft, limits, idle_days)), dry_run)


def _archive_logs(draft: Draft, limits: Limits, idle_days: int | None) -> list[Archived]:
    draft.book.require_readable()
    return [moved for log in list(draft.book.logs) for moved in archive_log(draft, log, limits, idle_days)]


def archive_log(draft: Draft, log: Log, limits: Limits, idle_days: int | None) -> list[Archived]:
    if infer_file_kind(log.name) in (None, "proposal"):
        return []
    due = [entry for entry in log.entries if _is_due(draft.book, entry, idle_days)]
    staying = {entry.ref for entry in set(log.entries) - set(due)} if due else set()
    due = [entry for entry in due if entry.ref not in staying]  # copies move together, or not at all
    # A note without an ID may owe its date or its bounds to the text around it, so a second try leaves those.
    with_ids = [entry for entry in due if entry.id]
    return _move_entries(draft, log, due, limits) or _move_entries(draft, log, with_ids, limits)


def _move_entries(draft: Draft, log: Log, entries: list[Entry], limits: Limits) -> list[Archived]:
    """Move all the entries to their archives, or none if any entry would then read differently."""
    archived = _choose_targets(draft.book, log, entries, limits)
    refs_by_target = defaultdict(list)
    for entry, target in archived:
        refs_by_target[target].append(entry.ref)
    steps = [Move(log.name, target, refs) for target, refs in refs_by_target.items()]
    if not steps or not _is_lossless(draft.book, steps):
        return []
    draft.do(*steps)
    return archived


def _is_due(book: Logbook, entry: Entry, idle_days: int | None) -> bool:
    last = entry.last_activity
    if entry.is_archived or entry.kind == "proposal" or not last or entry.status == "active":
        return False
    if not entry.id and (entry.group_date or not entry.first_line.startswith("## ")):
        return False
    days = book.workspace.settings.thresholds.archive_days if entry.status in CLOSED else idle_days
    return days is not None and (date.today() - last).days >= days


def _choose_targets(book: Logbook, log: Log, entries: list[Entry], limits: Limits) -> list[Archived]:
    """An archive file for each entry, by the quarter of its last activity. One half way to a limit gets a successor."""
    folder = book.workspace.folder_of(log.name)
    sizes = {name: len(data) for name, data in book.data.items()}
    counts = {other.name: len(other.entries) for other in book.logs}
    already = {entry.text.strip(): entry.file for entry in book.everything if entry.is_archived}
    found = []
    filled: Counter[str] = Counter()  # how many files of each stem are full
    for entry in entries:
        stem = _make_archive_stem(folder, entry)
        while True:
            name = f"{stem}-{filled[stem] + 1}.md" if filled[stem] else f"{stem}.md"
            if sizes.get(name, 0) <= limits.file_bytes // 2 and counts.get(name, 0) <= limits.entries // 2:
                break
            filled[stem] += 1
        sizes[name] = sizes.get(name, 0) + len(entry.text.encode())
        counts[name] = counts.get(name, 0) + 1
        found.append(Archived(entry, already.get(entry.text.strip(), name)))
    return found


def _make_archive_stem(folder: str, entry: Entry) -> str:
    """Such as ".learnings/archive/2026-Q1"."""
    day = entry.last_activity or date.today()
    # Without one of our prefixes, only the file's name tells an entry's kind.
    is_marked = entry.kind == "learning" or (entry.id and entry.prefix in PREFIXES.values())
    kind = "" if is_marked else LOG_FILES[entry.kind].replace(".md", "-")
    quarter = (day.month + 2) // 3
    return f"{folder}/archive/{kind}{day.year}-Q{quarter}".removeprefix("./")


def _is_lossless(book: Logbook, steps: list[Move]) -> bool:
    trial = Draft(book)
    try:
        trial.do(*steps)
    except LearningsError as error:
        if error.code == "damaged":
            return False  # `lint` reports it
        raise
    before = {(entry.ref, entry.kind, entry.logged) for entry in book.everything}
    after = {(entry.ref, entry.kind, entry.logged) for entry in trial.book.everything}
    return before == after
