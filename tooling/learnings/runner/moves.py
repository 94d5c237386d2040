"""What git did in the folder during an attempt: a commit, a checkout, a pull or a merge."""

from itertools import takewhile

from learnings.base.git import git
from learnings.runner import recovery
from learnings.runner.committing import as_staged, branch, has_moved, staged, under_way
from learnings.runner.job import Failure, Job
from learnings.runner.plan import Task
from learnings.runner.recovery import Before


def switched(job: Job, before: Before) -> str:
    """Why nothing may be committed now."""
    if action := under_way(job.root):
        return f"a git {action} began while it ran; finish or abort it, as `git status` describes"
    if branch(job.root) != before.branch:
        back = before.branch or before.head[:12]
        return "git's branch changed while it ran" + f"; `git checkout {back}` goes back" * bool(back)
    return ""


def moved(job: Job, before: Before) -> Failure | None:
    if problem := switched(job, before):
        return Failure("scope", problem)
    if not has_moved(job.root, before.head):
        return None
    remedy = "see `git reflog`"
    if before.head and _has_only_committed(job, before):
        remedy = f"`git reset {before.head[:12]}` takes that back and keeps the files"
    return Failure("scope", f"git's HEAD moved while it ran; unless that was you, {remedy}")


def _has_only_committed(job: Job, before: Before) -> bool:
    log = git(job.root, "log", "--walk-reflogs", "-100", "--no-show-signature", "--format=%H %gs") or ""
    since = takewhile(lambda line: line.partition(" ")[0] != before.head, log.splitlines())
    return all(line.partition(" ")[2].startswith("commit") for line in since)


def without_checked_out(job: Job, task: Task, before: Before) -> Before:
    """To undo what a checkout, pull or merge wrote would leave the folder at odds with git."""
    if switched(job, before) or (has_moved(job.root, before.head) and not _has_only_committed(job, before)):
        return as_git_has_it(job, task, before)
    return before


def as_git_has_it(job: Job, task: Task, before: Before) -> Before:
    """Boot files and the user's uncommitted edits are still watched."""
    names = {name for name, _ in staged(job.root).items() ^ before.staged.items()} - before.dirty
    names = {name for name in as_staged(job.root, names) if not job.is_protected(name)}
    return recovery.ceded(job, task, before, names)._replace(dirty=before.dirty) if names else before
