"""An agent that logs in its worktree writes to a copy of the logs. Bring that home before the worktree is removed."""

import os

from learnings.base.lock import lock_folders
from learnings.base.source import Edit
from learnings.extras.prd.job import Job, list_log_files
from learnings.extras.prd.plan import Task
from learnings.extras.prd.scope import keep_copy
from learnings.extras.prd.snapshot import Snapshot, read_content
from learnings.gate.writer import Rewrite, write_files
from learnings.lint.merge_entries import merge_entry
from learnings.lint.merge_logs import pair_entries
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
                merged = _merge_changed_entries(*(scan_log(name, data) for data in (old, ours or b"", theirs)))
            write_files([Rewrite(job.root / name, ours, merged)])


def _merge_changed_entries(old: Log, ours: Log, theirs: Log) -> bytes:
    """Our log, with the entries that they added or changed since `old`."""
    unchanged = {entry.text.rstrip() for entry in old.entries}
    changed = [entry for entry in theirs.entries if entry.text.rstrip() not in unchanged]
    partners = pair_entries(ours.entries, changed)
    edits = [Edit(own.start, own.end, merge_entry(own, other)) for other, own in partners.items()]
    end = len(ours.source.text)
    edits += [Edit(end, end, f"\n{entry.standalone_text.rstrip()}\n") for entry in changed if entry not in partners]
    return ours.source.spliced(edits)
