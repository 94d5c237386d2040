"""The search: score the original, write and score variants, and compare the best on the kept-back cases."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import digest
from learnings.base.gate import refuse_agent_shell
from learnings.base.lock import Busy, locked
from learnings.base.progress import progress
from learnings.base.text import one_line, plural
from learnings.forge.evolve.archive import ENDED, Options, Result, Search, Variant, file_of, load, passes, save
from learnings.forge.evolve.cases import Case, failures, read_cases
from learnings.forge.evolve.subject import Subject, problem_with, propose, read_subject, require_room, scene
from learnings.forge.evolve.writing import read_variant, writing_prompt
from learnings.forge.trial import staged
from learnings.hosts.skills import SKILLS_FOLDER
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import DRAFTS_FOLDER
from learnings.runner.dispatch import Reply, dispatch
from learnings.runner.routing import Executor, alias_named, executor, tier_of

_KEPT_OF_AN_ANSWER = 2_000
_NOTHING_BETTER = "no variant did better on the working cases; raise --generations and --max-calls to try more"


class Setup(NamedTuple):
    workspace: Workspace
    subject: Subject
    cases: list[Case]
    writer: Executor
    executor: Executor
    search: Search
    stored: Search | None  # as it was read, unless it is to be replaced unseen

    def chosen(self, is_kept_back: bool) -> list[Case]:
        return [case for case in self.cases if case.is_kept_back == is_kept_back]


def prepare(workspace: Workspace, name: str, given: Mapping[str, Any], restarts: bool = False) -> Setup:
    """Everything that can be refused is refused here, before a call is paid for. `given` changes the Options."""
    earlier = _unless_damaged(workspace, name) if restarts else load(workspace, name)
    options, subject = replace(earlier.options if earlier else Options(), **given), read_subject(workspace, name)
    cases, writer, runner = _cases(workspace, subject, options), *_executors(workspace, options)
    if earlier and not restarts and _is_winner_in_draft(earlier, subject):
        subject = subject._replace(text=earlier.variants[0].text)
    basis = digest(json.dumps([subject, cases, runner.agent, runner.shown_command, options.repeats], sort_keys=True))
    if earlier and not restarts and earlier.basis == basis:
        search = replace(earlier, options=options)
        if search.status in ENDED and _wants_another(search):  # a limit was raised
            search.status = "running"
    elif earlier and not restarts and earlier.status not in ENDED:
        problem = f"the {subject.kind}, its cases, the executor or --repeats changed since the search began"
        raise LearningsError("changed", f"{problem}, so its scores no longer compare; undo that, or add --restart")
    else:
        runs = [options.repeats * sum(case.is_kept_back == kept for case in cases) for kept in (False, True)]
        search = Search(subject.kind, name, options, basis, runs[0], runs[1], [Variant(subject.text)])
    setup = Setup(workspace, subject, cases, writer, runner, search, None if restarts else load(workspace, name))
    if search.status not in ENDED:
        _require_feasible(setup)
    return setup


def _unless_damaged(workspace: Workspace, name: str) -> Search | None:
    try:
        return load(workspace, name)
    except LearningsError:
        return None


def _is_winner_in_draft(earlier: Search, subject: Subject) -> bool:
    """Repeating the command must not start a search from the winner that waits in the draft."""
    return subject.is_draft and any(each.final and each.text == subject.text for each in earlier.variants[1:])


def _cases(workspace: Workspace, subject: Subject, options: Options) -> list[Case]:
    if not options.cases:
        raise BadInput("usage", "name the cases with --cases FILE; `learnings forge evolve --help` shows one")
    homes = [(workspace.root / folder / subject.name).resolve() for folder in (SKILLS_FOLDER, DRAFTS_FOLDER)]
    if any(map(Path(options.cases).resolve().is_relative_to, homes)):
        raise BadInput("usage", "the cases are inside the skill, where the agent would read the answers; move them out")
    return read_cases(Path(options.cases))


def _executors(workspace: Workspace, options: Options) -> Iterator[Executor]:
    for name in (options.writer, options.executor):
        alias = alias_named(workspace, name)
        yield executor(workspace, alias.agent, tier_of(name, alias), alias.context)


def _require_feasible(setup: Setup) -> None:
    search = setup.search
    if (least := search.calls_for(1)) > search.options.most_calls:
        raise BadInput("usage", f"trying one variant takes {least} calls; raise --max-calls, or give fewer cases")
    if (size := len(setup.subject.text) + 1_500) > setup.writer.budget:
        problem = f"the writer needs about {size:,} characters, and {setup.writer.agent} takes {setup.writer.budget:,}"
        raise LearningsError("over-budget", f"{problem}; give its alias a larger `tier:` or `context:`")
    require_room(setup.workspace, setup.subject, next((each.text for each in search.variants[1:] if each.final), None))


def as_it_stands(workspace: Workspace, name: str) -> Search:
    """A search that calls itself running, while nobody holds its lock, was killed."""
    try:
        with locked([file_of(workspace, name).parent], 0):
            if (search := load(workspace, name)) and search.status == "running":
                search.status = "interrupted"
    except Busy:
        search = load(workspace, name)
    if not search:
        raise BadInput("not-found", f"{name} has had no search; start one with --cases FILE")
    return search


def evolve(setup: Setup, tell: Callable[[str], None]) -> Search:
    """The caller has shown the commands and asked. A halt is the search's `status`; only a refusal is raised."""
    refuse_agent_shell("learnings forge evolve")
    search = setup.search
    with _alone(setup):
        search.status, search.reason = "running", ""
        try:
            _explore(setup, tell)
            _conclude(setup, tell)
        except LearningsError as error:
            search.status, search.reason = "halted", error.message
        except KeyboardInterrupt:
            search.status = "interrupted"
        save(setup.workspace, search)
    return search


@contextmanager
def _alone(setup: Setup) -> Iterator[None]:
    folder, name = file_of(setup.workspace, setup.subject.name).parent, setup.subject.name
    folder.mkdir(parents=True, exist_ok=True)
    busy = LearningsError("busy", f"another search of {name} is going on, or has just ended; see --status")
    with ExitStack() as stack:
        try:
            stack.enter_context(locked([folder], 0))
        except Busy as error:
            raise busy from error
        if setup.stored and load(setup.workspace, name) != setup.stored:
            raise busy
        yield


def _explore(setup: Setup, tell: Callable[[str], None]) -> None:
    search = setup.search
    while True:
        if not (latest := search.variants[-1]).problem and len(latest.results) < search.working_runs:
            _score(setup, latest, is_kept_back=False)
            tell(f"  {search.label(latest)}: passed {passes(latest.results)} of {search.working_runs}")
        if not _wants_another(search):
            return
        search.variants.append(latest := _written(setup))
        save(setup.workspace, search)
        if latest.problem:
            tell(f"  {search.label(latest)}: not run, as {latest.problem}")


def _wants_another(search: Search) -> bool:
    """Once a kept-back case has been run, nothing more is written. Calls are set aside for that comparison."""
    if search.variants[0].final or len(search.variants) > search.options.generations:
        return False
    if passes(search.ranked()[0].results) == search.working_runs:
        return False
    return search.calls + 1 + search.working_runs + 2 * search.final_runs <= search.options.most_calls


def _written(setup: Setup) -> Variant:
    search, subject = setup.search, setup.subject
    prompt = writing_prompt(search, setup.chosen(is_kept_back=False), setup.writer.budget)
    with staged("writer", {}) as folder:
        reply = _call(setup, setup.writer, prompt, folder, "write")
    if reply.error:
        raise LearningsError("executor", f"the writer gave {reply.error}; raise --task-timeout")
    if not (variant := read_variant(reply.text)).problem:
        variant.text = subject.worded(variant.text)
        twin = next((each for each in search.variants if one_line(each.text) == one_line(variant.text)), None)
        variant.problem = problem_with(setup.workspace, subject, variant.text)
        variant.problem = variant.problem or (f"it is the same as {search.label(twin)}" if twin else "")
    return variant


def _score(setup: Setup, variant: Variant, is_kept_back: bool) -> None:
    results = variant.final if is_kept_back else variant.results
    for case in (setup.chosen(is_kept_back) * setup.search.options.repeats)[len(results) :]:
        prompt, files = scene(setup.subject, variant.text, case)
        with staged("case", files) as folder:
            reply = _call(setup, setup.executor, prompt, folder, "case")
            if reply.error and is_kept_back and variant is setup.search.variants[0]:
                problem = f"the original gave {reply.error}, and a win by default proves nothing"
                raise LearningsError("executor", f"{problem}; raise --task-timeout")
            faults = [reply.error] if reply.error else list(failures(setup.workspace, case, reply.text, folder))
        results.append(Result(case.name, reply.text.strip()[:_KEPT_OF_AN_ANSWER], faults))
        save(setup.workspace, setup.search)


def _call(setup: Setup, chosen: Executor, prompt: str, folder: Path, task: str) -> Reply:
    """Counted before it is made, so that a crash cannot exceed the cap. The only error it returns is a timeout."""
    search = setup.search
    if search.calls >= search.options.most_calls:
        raise LearningsError("over-limit", f"all {plural(search.calls, 'call')} are used; raise --max-calls")
    search.calls += 1
    save(setup.workspace, search)
    folder.mkdir(exist_ok=True)
    with progress(f"Waiting for {chosen.agent}, call {search.calls}"):
        reply = dispatch(chosen, prompt, folder, search.options.task_seconds, {"LEARNINGS_TASK": task})
    search.tokens = search.tokens if reply.tokens is None else (search.tokens or 0) + reply.tokens
    search.cost = search.cost if reply.cost is None else (search.cost or 0) + reply.cost
    if reply.error and not reply.timed_out:  # an outage says nothing about a wording
        raise LearningsError("executor", f"{chosen.agent} gave no answer: {reply.error[:1000]}")
    return reply


def _conclude(setup: Setup, tell: Callable[[str], None]) -> None:
    search = setup.search
    original, best, label = search.variants[0], search.ranked()[0], search.label(search.ranked()[0])
    if best is original:
        is_perfect = passes(original.results) == search.working_runs
        reason = "the original passes every working case; add cases that it fails"
        search.status, search.reason = "no-winner", reason if is_perfect else _NOTHING_BETTER
        return
    tell(f"  comparing {label} with the original on the kept-back cases")
    for variant in (original, best):
        _score(setup, variant, is_kept_back=True)
    new, old = passes(best.final), passes(original.final)
    scores = f"passed {new} of {search.final_runs} on the kept-back cases, and the original {old}"
    try:
        proposal = propose(setup.workspace, setup.subject, best.text, scores) if new > old else None
    except LearningsError as error:
        if error.code != "already-rejected":
            raise
        proposal, scores = None, f"{scores}; but you have rejected this very wording before"
    search.status, search.reason = "proposed" if proposal else "no-winner", f"{label} {scores}"
    search.proposal = proposal.id if proposal else ""
