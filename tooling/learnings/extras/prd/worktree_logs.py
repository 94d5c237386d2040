"""An agent that logs in its worktree writes to a copy of the logs. Bring that home before the worktree is removed."""

import os

from learnings.base.lock import lock_folders
from learnings.base.source import Edit
from learnings.extras.prd.job import Job, list_log_files
from learnings.extras.prd.plan import Task
from learnings.extras.prd.scope import keep_copy
from learnings.extras.prd.snapshot import Snapshot, read_content
from learnings.gate.writer import Rewrite, write_files
from learnings.lint.merge_logs import make_line_edits, merge_logs
from learnings.logs.scanner import Log, scan_log


def carry_logs_over(job: Job, task: Task, before: Snapshot) -> None:
    for name in sorted(name for name in list_log_files(job.workspace, job.root) if not os.path.isabs(name)):
        old, theirs = before.copies.get(name, b""), read_content(before.root, name)
        if not theirs or theirs == old:
            continue
        with lock_folders([(job.root / name).parent]):
            ours = read_content(job.root, name)
            merged = theirs
            if (ours or b"") != old:
                keep_copy(job.run.attempt_folder(task.id) / "logs", name, theirs)
                merged = _merge_changes(*(scan_log(name, data) for data in (old, ours or b"", theirs)))
            write_files([Rewrite(job.root / name, ours, merged)])


def _merge_changes(old: Log, ours: Log, theirs: Log) -> bytes:
    """An entry that only one side changed is taken from that side. One that both changed gets the lines of both."""
    merged = merge_logs(_catch_up(ours, old, theirs), _catch_up(theirs, old, ours), {})
    return ours.source.spliced(make_line_edits(ours.source.text, merged))


def _catch_up(log: Log, old: Log, other: Log) -> Log:
    """The log with what `other` has changed or removed since `old`, in the entries that this one left alone."""
    before = {entry.text.rstrip() for entry in old.entries}
    outdated = before - {entry.text.rstrip() for entry in other.entries}
    changed = {entry.id or entry.first_line: entry.text for entry in other.entries if entry.text.rstrip() not in before}
    edits = []
    for entry in log.entries:
        if entry.text.rstrip() in outdated:
            new = changed.pop(entry.id or entry.first_line, "").rstrip()
            end = entry.start + len(entry.text.rstrip()) if new else entry.end
            edits.append(Edit(entry.start, end, new))
    return scan_log(log.name, log.source.spliced(edits))
