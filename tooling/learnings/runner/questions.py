"""Nothing tells who changed a file while a task ran. So a maintainer who is there is asked before it is undone."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from learnings.base.git import git
from learnings.runner import moves, recovery
from learnings.runner.committing import has_moved, head, staged
from learnings.runner.job import Job
from learnings.runner.paths import scrubbed, some_of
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
    others = {each.name for each in changes} - owned
    before = recovery.ceded(job, task, before, owned) if owned else before
    return before, [each for each in changes_of(job, task, before.files) if each.name in others]  # time has passed


def _owned(job: Job, changes: Mapping[str, Change], during: str, diff: Callable[[Change], str]) -> Iterator[str]:
    answer = ""
    for index, (name, change) in enumerate(changes.items()):
        if answer != "all":
            answer = job.ask_whose(f"{change}, while {during} ran", scrubbed(diff(change)), len(changes) - index)
        if answer == "none":
            return
        if answer != "no":
            yield name


def without_users_git_work(job: Job, task: Task, before: Before) -> Before:
    """A commit or a pull, or staging other than of the task's own files."""
    if moves.switched(job, before):
        return before
    if has_moved(job.root, before.head):
        last = scrubbed(git(job.root, "log", "-1", "--no-show-signature", "--stat", "--format=%h %s") or "")
        if job.ask_whose(f"git's HEAD moved, while task {task.id} ran", last) in ("yes", "all"):
            return moves.as_git_has_it(job, task, before)._replace(head=head(job.root), staged=staged(job.root))
    elif names := recovery.foreign_staging(job, task, before):
        question = f"{some_of(names)} (staged or unstaged), while task {task.id} ran"
        if job.ask_whose(question, "") in ("yes", "all"):
            return recovery.with_foreign_staging(job, task, before)
    return before
