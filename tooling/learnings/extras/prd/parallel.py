"""Run a wave's tasks at once. Threads only wait for executors; the main thread does everything else."""

import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.extras.prd import isolated_attempt, recovery, run_logs
from learnings.extras.prd.attempt import INTERRUPTED, record_failure, record_start, send_prompt
from learnings.extras.prd.dispatch import Reply, require_no_secret
from learnings.extras.prd.escalation import is_out_of_attempts, prepare_attempt, report_attempt
from learnings.extras.prd.job import Failure, Halt, Job
from learnings.extras.prd.placing import Place
from learnings.extras.prd.plan import Phase, Task
from learnings.extras.prd.results import clear_result
from learnings.extras.prd.routing import Executor
from learnings.extras.prd.shared_folder import SharedFolder, make_stand_in


class _Turn(NamedTuple):
    """An attempt that has begun, and is not judged yet."""

    task: Task
    agent: str
    start: float
    worktree: isolated_attempt.Worktree | None
    reply: Future[Reply | None]  # None if it was stopped


def run_at_once(job: Job, phase: Phase, tasks: list[Task], places: Mapping[str, Place]) -> None:
    """Returns once every task awaits its merge, or one is out of attempts and those under way have ended."""
    if queued := [task for task in tasks if job.run.tasks[task.id].state == "queued"]:
        _Wave(job, phase, queued, places).run()


def undo_interrupted(job: Job, tasks: list[Task], is_forced: bool) -> None:
    """Undo the attempts that were under way together when the run was killed."""
    folder = SharedFolder(job, tasks, recovery.recover_before(job, make_stand_in(job, tasks), is_forced))
    folder.undo_all()
    for task in tasks:
        isolated_attempt.discard_interrupted(job, task)
        record_failure(job, task, INTERRUPTED)
    folder.close()


class _Wave:
    def __init__(self, job: Job, phase: Phase, tasks: list[Task], places: Mapping[str, Place]) -> None:
        self.job, self.phase, self.tasks, self.places = job, phase, tasks, places
        handoffs = Task(phase.id, "", "", produces=tuple(task.handoff for task in tasks))
        self.folder = SharedFolder(job, tasks, recovery.begin_attempt(job, handoffs))
        self.turns: list[_Turn] = []
        self.put_off: set[str] = set()  # tasks that have ended, and whose verdict waits for the others
        self.stop = Event()

    def run(self) -> None:
        try:
            with ThreadPoolExecutor(self.job.run.options.jobs) as pool:
                self._work_through(pool)
        except (KeyboardInterrupt, Halt, LearningsError):
            self._judge_ended()  # all have ended by now, and what they wrote must not stay unjudged
            raise
        finally:
            self.folder.close()

    def _work_through(self, pool: ThreadPoolExecutor) -> None:
        try:
            self._start_queued(pool)
            while self.turns:
                self._wait_for_one()
                self._judge_ended()
                self._start_queued(pool)
        finally:
            self.stop.set()

    def _start_queued(self, pool: ThreadPoolExecutor) -> None:
        """Nothing starts while a verdict is put off, or once a task has failed for good."""
        job = self.job
        if self.put_off or any(is_out_of_attempts(job, task) for task in self.tasks):
            return
        queued = [task for task in self.tasks if job.run.tasks[task.id].state == "queued"]
        for task in queued[: job.run.options.jobs - len(self.turns)]:
            executor, prompt = prepare_attempt(job, self.phase, task, self.folder.before.dirty)
            require_no_secret(prompt)
            place = self.places[task.id]
            worktree = isolated_attempt.open_worktree(job, task, self.folder.before) if place == "worktree" else None
            own_job = worktree.job if worktree else job
            clear_result(own_job, task, keeps_folders=True)
            record_start(job, task, executor, place)
            job.orphan_note.unlink(missing_ok=True)
            reply = pool.submit(self._ask_executor, own_job, task, executor, prompt)
            self.turns.append(_Turn(task, executor.agent, time.monotonic(), worktree, reply))

    def _ask_executor(self, job: Job, task: Task, executor: Executor, prompt: str) -> Reply | None:
        reply = send_prompt(job, task, executor, prompt, self.stop)
        return None if self.stop.is_set() else reply

    def _wait_for_one(self) -> None:
        """Wait until there is something new to judge, and show the tasks meanwhile."""
        waiting = [turn.reply for turn in self.turns if turn.task.id not in self.put_off]
        try:
            while not wait(waiting, 0.5, FIRST_COMPLETED).done:
                self.job.maintainer.show_live(self._describe_turns())
        finally:
            self.job.maintainer.show_live([])

    def _describe_turns(self) -> list[str]:
        running = [turn for turn in self.turns if not turn.reply.done()]
        lines = [f"{turn.task.id}: {time.monotonic() - turn.start:.0f} s with {turn.agent}" for turn in running]
        queued = sum(self.job.run.tasks[task.id].state == "queued" for task in self.tasks)
        return [*lines, f"{queued} more to start"] if queued else lines

    def _judge_ended(self) -> None:
        ended = [turn for turn in self.turns if turn.reply.done()]
        if not ended:
            return
        violation = None
        if len(ended) == len(self.turns):
            violation = self.folder.settle()
        elif self.folder.is_disturbed():
            # It may be only the scratch file of a task that is still at work, so the verdict waits for them all.
            self.put_off = {turn.task.id for turn in ended}
            return
        self.put_off = set()
        if violation:
            self._blame_all(violation)
        failures = []
        for turn in ended:
            self.turns.remove(turn)
            failures.append(self._judge_turn(turn))
        for turn, failure in zip(ended, failures, strict=True):
            report_attempt(self.job, self.phase, turn.task, failure)

    def _judge_turn(self, turn: _Turn) -> Failure | None:
        reply = turn.reply.result()
        if turn.worktree:
            return isolated_attempt.finish_attempt(self.job, turn.task, turn.worktree, reply, self.folder.before.dirty)
        return self.folder.finish_attempt(turn.task, reply)

    def _blame_all(self, violation: Failure) -> None:
        """Nothing tells which task changed the folder, so all that were under way are rolled back."""
        job, turns, suspects = self.job, self.turns, make_stand_in(self.job, self.tasks)
        self.turns = []
        left = self.folder.undo_all()
        for turn in turns:
            if turn.worktree:
                isolated_attempt.discard_work(job, turn.task, turn.worktree)
            record_failure(job, turn.task, violation, left)
            job.run.tasks[turn.task.id].state = "failed"
        run_logs.log_failure(job, f"Wave {self.phase.id}", violation)
        raise Halt(f"{suspects.label} was stopped: {job.run.tasks[suspects.id].last_failure}", "security")
