"""Where each task of a wave works, which decides whether it can run beside others."""

from typing import Literal

from learnings.extras.prd.plan import Phase, Task

Place = Literal["alone", "shared", "worktree"]  # the first two are in the run's folder


def choose_place(phase: Phase, task: Task, has_git: bool, jobs: int) -> Place:
    """`has_git` means a repository with a commit, since a worktree starts from one."""
    if task.isolation == "worktree" and has_git:
        return "worktree"
    if not _could_overlap(phase, jobs):
        return "alone"
    if not task.produces:
        return "shared"
    return "worktree" if has_git and task.isolation != "none" else "alone"


def _could_overlap(phase: Phase, jobs: int) -> bool:
    return phase.is_parallel and jobs > 1 and len(phase.tasks) != 1


def describe_places(phase: Phase, has_git: bool, jobs: int) -> str:
    """What the plan says beside the wave's name."""
    tasks = phase.known_tasks
    if not _could_overlap(phase, jobs):
        if not has_git and any(task.isolation == "worktree" for task in tasks):
            return "one task at a time, and without a git commit there are no worktrees"
        return "one task at a time" if phase.is_parallel else ""
    alone = [task.id for task in tasks if choose_place(phase, task, has_git, jobs) == "alone"]
    if not alone:
        return f"up to {jobs} tasks at once"
    how = "one task at a time"
    if len(tasks) - len(alone) > 1:
        how = f"up to {jobs} tasks at once, and then {', '.join(alone)} alone"
    if not has_git:
        return f"{how}: without a git commit, only tasks that write nothing but their hand-off run together"
    return f"{how}, because of `isolation: none`"
