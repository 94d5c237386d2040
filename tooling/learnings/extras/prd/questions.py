"""Ask the maintainer whether a change was theirs before undoing it, since nothing records who changed a file."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from learnings.base.git import run_git
from learnings.extras.prd import git_moves, recovery
from learnings.extras.prd.committing import has_moved, read_head, read_index
from learnings.extras.prd.job import Job
from learnings.extras.prd.paths import format_names, scrub_secrets
from learnings.extras.prd.plan import Task
from learnings.extras.prd.recovery import Before
from learnings.extras.prd.scope import drop_parent_folders, find_forbidden, find_task_changes, format_diff
from learnings.extras.prd.snapshot import Change


def ask_about_changes(
    job: Job, task: Task, before: Before, changes: Sequence[Change], during: str
) -> tuple[Before, Sequence[Change]]:
    """Ask about forbidden changes. Those that the maintainer claims move from `changes` into `before`."""
    if not (doubtful := find_forbidden(job, task, before.dirty, changes)):
        return before, changes
    questions = {change.name: change for change in drop_parent_folders(doubtful)}
    owned = set(_ask_which_are_theirs(job, questions, during, lambda change: format_diff(before.files, [change])))
    others = {change.name for change in changes} - owned
    if owned:
        before = recovery.cede_to_user(job, task, before, owned)
    # Look again, since files may have changed while the question waited.
    return before, [change for change in find_task_changes(job, task, before.files) if change.name in others]


def _ask_which_are_theirs(
    job: Job, changes: Mapping[str, Change], during: str, diff: Callable[[Change], str]
) -> Iterator[str]:
    """Yield the names of the changes that the maintainer says are theirs."""
    answer = ""
    for index, (name, change) in enumerate(changes.items()):
        if answer != "all":
            answer = job.ask_whose(f"{change}, while {during} ran", scrub_secrets(diff(change)), len(changes) - index)
        if answer == "none":
            return
        if answer != "no":
            yield name


def ask_about_git(job: Job, task: Task, before: Before) -> Before:
    """Ask about a commit, a pull or unexpected staging. If it was the maintainer's, add it to `before`."""
    if git_moves.describe_switch(job, before):
        return before
    if has_moved(job.root, before.head):
        last = scrub_secrets(run_git(job.root, "log", "-1", "--no-show-signature", "--stat", "--format=%h %s") or "")
        if job.ask_whose(f"git's HEAD moved, while {task.label} ran", last) in ("yes", "all"):
            return git_moves.accept_git_changes(job, task, before)._replace(
                head=read_head(job.root), staged=read_index(job.root)
            )
    elif names := recovery.find_foreign_staging(job, task, before):
        question = f"{format_names(names)} (staged or unstaged), while {task.label} ran"
        if job.ask_whose(question, "") in ("yes", "all"):
            return recovery.accept_foreign_staging(job, task, before)
    return before
