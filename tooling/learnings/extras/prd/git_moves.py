"""What git did in the folder during an attempt: a commit, a checkout, a pull or a merge."""

from itertools import takewhile

from learnings.base.git import run_git
from learnings.extras.prd import recovery
from learnings.extras.prd.committing import find_unfinished_operation, has_moved, read_branch, select_matching_index
from learnings.extras.prd.job import Failure, Job
from learnings.extras.prd.plan import Task
from learnings.extras.prd.recovery import Before


def describe_switch(job: Job, before: Before) -> str:
    """Describe a change of branch or an unfinished merge or rebase, which forbids a commit; else return ""."""
    if action := find_unfinished_operation(job.root):
        return f"a git {action} began while it ran; finish or abort it, as `git status` describes"
    if read_branch(job.root) != before.branch:
        back = before.branch or before.head[:12]
        remedy = f"; `git checkout {back}` goes back" if back else ""
        return f"git's branch changed while it ran{remedy}"
    return ""


def find_git_move(job: Job, before: Before) -> Failure | None:
    """A failure if git's branch or HEAD changed during the attempt."""
    if problem := describe_switch(job, before):
        return Failure("scope", problem)
    if not has_moved(job.root, before.head):
        return None
    remedy = "see `git reflog`"
    if before.head and _has_only_committed(job, before):
        remedy = f"`git reset {before.head[:12]}` takes that back and keeps the files"
    return Failure("scope", f"git's HEAD moved while it ran; unless that was you, {remedy}")


def _has_only_committed(job: Job, before: Before) -> bool:
    log = run_git(job.root, "log", "--walk-reflogs", "-100", "--no-show-signature", "--format=%H %gs") or ""
    since = takewhile(lambda line: line.partition(" ")[0] != before.head, log.splitlines())
    return all(line.partition(" ")[2].startswith("commit") for line in since)


def accept_checkout(job: Job, task: Task, before: Before) -> Before:
    """Add to `before` what a checkout, pull or merge wrote: undoing it would put the folder at odds with git."""
    if describe_switch(job, before) or (has_moved(job.root, before.head) and not _has_only_committed(job, before)):
        return accept_git_changes(job, task, before)
    return before


def accept_git_changes(job: Job, task: Task, before: Before) -> Before:
    """Add to `before` the files that git itself changed, except boot files and the user's uncommitted edits."""
    names = recovery.list_restaged(job, before) - before.dirty
    names = {name for name in select_matching_index(job.root, names) if not job.is_protected(name)}
    return recovery.cede_to_user(job, task, before, names)._replace(dirty=before.dirty) if names else before
