"""Nothing tells who changed a file while a task ran. So a maintainer who is there is asked before it is undone."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from learnings.base.git import git
from learnings.runner import recovery
from learnings.runner.committing import branch, head, staged
from learnings.runner.job import Job
from learnings.runner.paths import leads_to, scrubbed, some_of
from learnings.runner.plan import Task
from learnings.runner.recovery import Before
from learnings.runner.scope import changes_of, diff_of, forbidden, without_parents
from learnings.runner.snapshot import Change


def without_users_changes(
    job: Job, task: Task, before: Before, changes: Sequence[Change], during: str
) -> tuple[Before, Sequence[Change]]:
    """What the maintainer calls their own becomes part of how things were before."""
    if not (doubtful := forbidden(job, task, before.dirty, changes)):
        return before, changes
    questions = {each.name: each for each in without_parents(doubtful)}
    owned = set(_owned(job, questions, during, lambda change: diff_of(before.files, [change])))
    owned |= {each.name for each in changes if each.is_folder and leads_to(owned, each.name)}
    others = {each.name for each in changes} - owned
    before = recovery.ceded(job, task, before, owned) if owned else before
    return before, [each for each in changes_of(job, task, before.files) if each.name in others]  # time has passed


def _owned(job: Job, changes: Mapping[str, Change], during: str, diff: Callable[[Change], str]) -> Iterator[str]:
    answer = ""
    for index, (name, change) in enumerate(changes.items()):
        if answer != "all":
            answer = job.maintainer.owns(f"{change}, while {during} ran", scrubbed(diff(change)), len(changes) - index)
        if answer == "none":
            return
        if answer != "no":
            yield name


def without_users_git_work(job: Job, task: Task, before: Before) -> Before:
    """A commit, or staging other than of the task's own files."""
    if branch(job.root) != before.branch:
        return before
    if (now := head(job.root)) != before.head:
        last = scrubbed(git(job.root, "log", "-1", "--no-show-signature", "--stat", "--format=%h %s") or "")
        if job.maintainer.owns(f"git's HEAD moved, while task {task.id} ran", last, 1) in ("yes", "all"):
            return before._replace(head=now, staged=staged(job.root))
    elif names := recovery.foreign_staging(job, task, before):
        question = f"{some_of(names)} (staged or unstaged), while task {task.id} ran"
        if job.maintainer.owns(question, "", 1) in ("yes", "all"):
            return recovery.with_foreign_staging(job, task, before)
    return before
