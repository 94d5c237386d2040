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
    merged = merge_logs(_drop_outdated(ours, old, theirs), _drop_outdated(theirs, old, ours), {})
    return ours.source.spliced(make_line_edits(ours.source.text, merged))


def _drop_outdated(log: Log, old: Log, other: Log) -> Log:
    """The log without the entries that are still as in `old`, although `other` has changed or removed them."""
    outdated = {entry.text.rstrip() for entry in old.entries} - {entry.text.rstrip() for entry in other.entries}
    cuts = [Edit(entry.start, entry.end, "") for entry in log.entries if entry.text.rstrip() in outdated]
    return scan_log(log.name, log.source.spliced(cuts))
