"""Watch the run's folder while several tasks run. Each may write only its hand-off there, or nothing at all."""

from collections.abc import Sequence

from learnings.extras.prd import git_moves, recovery
from learnings.extras.prd.attempt import (
    INTERRUPTED,
    judge_work,
    record_failure,
    record_pass,
    record_work,
    restore_staging,
    separate_agents_work,
)
from learnings.extras.prd.dispatch import Reply
from learnings.extras.prd.job import Failure, Job
from learnings.extras.prd.ownership import GONE, add_leftovers, note_leftovers, stamp_file
from learnings.extras.prd.paths import has_path_under
from learnings.extras.prd.plan import Task
from learnings.extras.prd.recovery import Before
from learnings.extras.prd.results import clear_result
from learnings.extras.prd.scope import find_forbidden, find_task_changes, find_violation, undo_changes
from learnings.extras.prd.worktrees import remove_worktrees


def make_stand_in(job: Job, tasks: Sequence[Task]) -> Task:
    """One task that stands for all those under way, and claims the hand-offs of those that work in the folder."""
    running = [task for task in tasks if job.run.tasks[task.id].state == "running"]
    handoffs = tuple(task.handoff for task in running if job.run.tasks[task.id].place == "shared")
    return Task(running[0].id, "", "", produces=handoffs, beside=tuple(task.id for task in running[1:]))


class SharedFolder:
    def __init__(self, job: Job, tasks: Sequence[Task], before: Before) -> None:
        self.job, self.tasks, self.before = job, tasks, before

    def is_disturbed(self) -> bool:
        """Whether anything has changed that no task may change."""
        job, stand_in = self.job, make_stand_in(self.job, self.tasks)
        changes = find_task_changes(job, stand_in, self.before.files)
        return bool(find_forbidden(job, stand_in, (), changes) or git_moves.find_git_move(job, self.before))

    def settle(self) -> Failure | None:
        """Once no executor is left, ask the maintainer about doubtful changes. Returns what none of them owns."""
        job, stand_in = self.job, make_stand_in(self.job, self.tasks)
        self.before, changes = separate_agents_work(job, stand_in, self.before)
        restore_staging(job, stand_in, self.before)
        forbidden = find_forbidden(job, stand_in, (), changes)
        return find_violation(job, stand_in, self.before.files, forbidden) or git_moves.find_git_move(job, self.before)

    def finish_attempt(self, task: Task, reply: Reply | None) -> Failure | None:
        """Judge a task that worked in the folder. Its hand-off is committed later, when git is free."""
        job, before = self.job, self.before
        everything = find_task_changes(job, task, before.files)
        own = [change for change in everything if change.name == task.handoff]
        failure = find_violation(job, task, before.files, own)
        failure = failure or (judge_work(job, task, before, own, reply) if reply else INTERRUPTED)
        clear_result(job, task, keeps_folders=True)
        # From now on the folders around its hand-off are no news. They stay, since others may be about to use them.
        folders = [change for change in everything if change.is_folder and has_path_under(task.claims, change.name)]
        if failure:
            left = undo_changes(job, task, before.files, own, job.run.attempt_folder(task.id), before.dirty)
            self.before = recovery.accept_files(job, task, before, folders)
            record_failure(job, task, failure, left)
            return failure
        record_work(job, task, before, own)
        add_leftovers(job, [task.handoff])
        self.before = recovery.accept_files(job, task, before, [*folders, *own])
        job.run.tasks[task.id].loose = {task.handoff: [GONE, stamp_file(job.root, task.handoff)]}
        record_pass(job, task, "unmerged")
        return None

    def undo_all(self) -> list[str]:
        """Undo what the tasks under way did to the folder. Returns the names that could not be put back."""
        job, stand_in, before = self.job, make_stand_in(self.job, self.tasks), self.before
        changes = find_task_changes(job, stand_in, before.files)
        left = undo_changes(job, stand_in, before.files, changes, job.run.attempt_folder(stand_in.id), before.dirty)
        restore_staging(job, stand_in, before)
        note_leftovers(job, stand_in, before.files.marks, before.dirty)
        return left

    def close(self) -> None:
        """Tidy up, or leave what `resume` needs if an attempt is still unjudged."""
        if any(self.job.run.tasks[task.id].state == "running" for task in self.tasks):
            self.job.orphan_note.touch()
            return
        for task in self.tasks:
            clear_result(self.job, task)
        remove_worktrees(self.job)
        recovery.delete_before(self.job)
