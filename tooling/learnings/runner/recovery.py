"""Keep enough on disk to undo an attempt after `kill -9`, and tell its changes from those made since."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnings.base.files import digest
from learnings.base.git import git_folder
from learnings.runner.committing import branch, has_moved, head, staged
from learnings.runner.job import Halt, Job
from learnings.runner.ownership import users_edits
from learnings.runner.paths import covers, some_of
from learnings.runner.plan import Task
from learnings.runner.scope import changes_of, escapes, holds_secret, keep_copy, listed, matters, watch
from learnings.runner.snapshot import Change, Mark, Snapshot
from learnings.runner.store import put

Item = TypeVar("Item")


class Before(NamedTuple):
    files: Snapshot
    dirty: frozenset[str]  # the user's own uncommitted edits
    head: str
    branch: str
    staged: Mapping[str, str]


def begin(job: Job, task: Task) -> Before:
    before = present(job, task)
    forget(job)
    keep(job, task, before)
    return before


def present(job: Job, task: Task) -> Before:
    return Before(watch(job, task), users_edits(job), head(job.root), branch(job.root), staged(job.root))


def ceded(job: Job, task: Task, before: Before, names: set[str]) -> Before:
    """As if the user had left these as they are now before the attempt began."""
    then, now = before.files, watch(job, task)
    folders = {parent.as_posix() for name in names for parent in Path(name).parents}
    marks = _mixed(then.marks, now.marks, names | {name for name in folders if _is_made_or_removed(name, then, now)})
    files = then._replace(marks=marks, copies=_mixed(then.copies, now.copies, names))
    return before._replace(files=files, dirty=before.dirty | names)


def _is_made_or_removed(name: str, then: Snapshot, now: Snapshot) -> bool:
    return (name in then.marks) != (name in now.marks)


def keep_yours(job: Job, folder: Path, before: Before, changes: Sequence[Change], when: str) -> None:
    """These changes stay, though they may be the run's. So what git cannot give back is kept as it was."""
    copies = before.files.copies
    names = [name for name, *_ in changes if name in copies and (name in before.dirty or name not in before.staged)]
    if kept := [name for name in names if keep_copy(folder / "yours", name, copies[name])]:
        job.note(f"{some_of(kept)} changed {when}. If that was not you, the earlier text is in {folder / 'yours'}")


def foreign_staging(job: Job, task: Task, before: Before) -> list[str]:
    """What was staged or unstaged since, other than the task's own files."""
    names = {name for name, _ in staged(job.root).items() ^ before.staged.items()}
    return sorted(name for name in names if name in before.dirty or not covers(task.claims, name))


def with_foreign_staging(job: Job, task: Task, before: Before) -> Before:
    names = set(foreign_staging(job, task, before))
    return before._replace(staged=_mixed(before.staged, staged(job.root), names)) if names else before


def forget(job: Job) -> None:
    shutil.rmtree(job.orphan_note.parent, ignore_errors=True)


def keep(job: Job, task: Task, before: Before) -> None:
    folder, copies = job.orphan_note.parent, {}
    folder.mkdir(exist_ok=True)
    for name, data in before.files.copies.items():
        if (name in before.dirty or matters(job, task, name)) and not holds_secret(data):
            copies[name] = digest(data)
            if not (path := folder / copies[name]).exists() or path.stat().st_size != len(data):
                path.write_bytes(data)
    manifest: dict[str, object] = {"marks": before.files.marks, "copies": copies, "dirty": sorted(before.dirty)}
    manifest |= {"taken": before.files.taken, "head": before.head, "branch": before.branch, "staged": before.staged}
    put(folder / "manifest.json", json.dumps(manifest).encode())


def recall(job: Job, task: Task, is_forced: bool) -> Before:
    """The folder before the interrupted attempt, but with the user's edits since then, which are thus left alone."""
    now, then = present(job, task), _stored(job)
    changes = [each for each in changes_of(job, task, then.files._replace(also=now.files.also)) if not each.is_same]
    later = _made_since(job, task, changes, then, now)
    earlier = [change for change in changes if change.name not in later]
    unjudged = _unjudged(job, task, earlier)
    attempts = {change.name for change in earlier} - {change.name for change in unjudged}
    staying = [change for change in changes if change.name not in attempts]
    keep_yours(job, job.run.attempt_folder(task.id), then, staying, f"since task {task.id} began")
    if not is_forced:
        _require_unmoved(job, task, then, now)
    if unjudged and not is_forced:
        problem = f"task {task.id} was cut off, and either it or you changed {listed(unjudged)}"
        remedy = "undo what is not yours, and resume with --force to keep the rest"
        raise Halt(
            f"{problem}. Nothing was touched: {remedy}", "security" if escapes(job, task, unjudged) else "halted"
        )
    files = now.files._replace(
        marks=_mixed(now.files.marks, then.files.marks, attempts),
        copies=_mixed(now.files.copies, then.files.copies, attempts),
        taken=then.files.taken,
    )
    users = {change.name for change in staying}
    before = now._replace(files=files, dirty=then.dirty | users, staged=_mixed(now.staged, then.staged, attempts))
    keep(job, task, before)
    job.orphan_note.touch()
    return before


def _unjudged(job: Job, task: Task, earlier: Sequence[Change]) -> list[Change]:
    """What may be the user's, or what would have stopped the run."""
    if not job.orphan_note.exists():  # after a power cut nothing says when the attempt ended
        return list(earlier)
    outside = set(escapes(job, task, earlier))
    if job.run.tasks[task.id].state == "checking":  # the agent has been judged already
        return [each for each in earlier if each in outside and job.is_protected(each.name)]
    return [each for each in earlier if each in outside or _may_have_gone_since(job, each)]


def _require_unmoved(job: Job, task: Task, then: Before, now: Before) -> None:
    problem = f"task {task.id} was cut off, and either it or you"
    if then.branch != now.branch:
        remedy = f"`git checkout {then.branch or then.head[:12]}` goes back, or resume with --force to carry on here"
        raise Halt(f"{problem} changed git's branch; {remedy}")
    moves = (git_folder(job.root) or job.root) / "logs/HEAD"
    is_agents_time = job.run.tasks[task.id].state == "running" and moves.exists() and not _is_later(job, moves)
    if is_agents_time and has_moved(job.root, then.head):
        raise Halt(f"{problem} moved git's HEAD; see `git reflog`, and resume with --force to keep it", "security")


def _stored(job: Job) -> Before:
    folder = job.orphan_note.parent
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        marks = {name: Mark(*mark) for name, mark in manifest["marks"].items()}
        files = Snapshot(job.root, (), marks, {}, manifest["taken"])
        on_branch = manifest.get("branch", branch(job.root))
        before = Before(files, frozenset(manifest["dirty"]), manifest["head"], on_branch, manifest["staged"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Halt(f"the record in {folder} is damaged ({error}); look at the folder, and start anew") from error
    copies = {}
    for name, known in manifest["copies"].items():
        with suppress(OSError):
            if digest(data := (folder / known).read_bytes()) == known:  # a power cut may have left half of it
                copies[name] = data
    return before._replace(files=files._replace(copies=copies))


def _made_since(job: Job, task: Task, changes: Sequence[Change], then: Before, now: Before) -> set[str]:
    """What was written, moved or committed after the attempt ended."""
    later = {change.name for change in changes if _is_later(job, job.root / change.name)}
    if (record := job.run.tasks[task.id]).state == "checking":  # what the agent deleted is on record
        later |= {each.name for each in changes if _may_have_gone_since(job, each)}.difference(record.files)
    new_folders = tuple(f"{each.name}/" for each in changes if each.is_folder and not each.old and each.name in later)
    for name, _, new, _ in changes:
        came_in_a_folder = new and new.is_file and new.touched < then.files.taken and name.startswith(new_folders)
        is_committed = now.head != then.head and name not in now.dirty and (name in now.staged or name in then.staged)
        if came_in_a_folder or is_committed:
            later.add(name)
    return later


def _may_have_gone_since(job: Job, change: Change) -> bool:
    """A file that is gone has no time of its own; only its folder has."""
    return not change.new and _is_later(job, next(filter(os.path.isdir, (job.root / change.name).parents)))


def _is_later(job: Job, path: Path) -> bool:
    with suppress(OSError):
        return os.lstat(path).st_ctime_ns > job.orphan_note.stat().st_mtime_ns
    return False


def _mixed(most: Mapping[str, Item], other: Mapping[str, Item], names: set[str]) -> dict[str, Item]:
    """`most`, but for these names as `other` has them."""
    return {name: most[name] for name in most.keys() - names} | {name: other[name] for name in other.keys() & names}
