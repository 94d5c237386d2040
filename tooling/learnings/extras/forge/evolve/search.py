"""The search: score the original, write and score variants, and compare the best on the kept-back cases."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import hash_content
from learnings.base.lock import Busy, lock_folders
from learnings.base.progress import show_progress
from learnings.base.text import collapse_whitespace, format_count
from learnings.extras.forge.evolve.archive import (
    ENDED,
    Options,
    Result,
    Search,
    Variant,
    count_passes,
    load_search,
    locate_search_file,
    save_search,
)
from learnings.extras.forge.evolve.cases import Case, check_answer, read_cases
from learnings.extras.forge.evolve.comparison import FEWEST_CASES, SIGNIFICANCE, compare_results
from learnings.extras.forge.evolve.subject import (
    Subject,
    find_wording_problem,
    prepare_case,
    propose_wording,
    read_subject,
    require_free_draft,
)
from learnings.extras.forge.evolve.writing import build_writer_prompt, read_variant
from learnings.extras.forge.trial import stage_files
from learnings.extras.prd.dispatch import Reply, dispatch_prompt
from learnings.extras.prd.routing import Executor, choose_tier, find_alias, make_executor
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.hosts.skills import SKILLS_FOLDER
from learnings.logs.workspace import DRAFTS_FOLDER, Workspace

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

    def select_cases(self, is_kept_back: bool) -> list[Case]:
        return [case for case in self.cases if case.is_kept_back == is_kept_back]


def prepare_search(workspace: Workspace, name: str, given: Mapping[str, Any], restarts: bool = False) -> Setup:
    """Everything that can be refused is refused here, before a call is paid for. `given` changes the Options."""
    earlier = _load_unless_damaged(workspace, name) if restarts else load_search(workspace, name)
    options = replace(earlier.options if earlier else Options(), **given)
    subject = read_subject(workspace, name)
    cases = _load_cases(workspace, subject, options)
    writer = _make_executor(workspace, options.writer)
    runner = _make_executor(workspace, options.executor)
    if earlier and not restarts and _is_winner_in_draft(earlier, subject):
        subject = subject._replace(text=earlier.variants[0].text)
    basis = hash_content(
        json.dumps([subject, cases, runner.agent, runner.shown_command, options.repeats], sort_keys=True)
    )
    if earlier and not restarts and earlier.basis == basis:
        search = replace(earlier, options=options)
        if search.status in ENDED and _should_write_another(search):  # a limit was raised
            search.status = "running"
    elif earlier and not restarts and earlier.status not in ENDED:
        problem = f"the {subject.kind}, its cases, the executor or --repeats changed since the search began"
        raise LearningsError("changed", f"{problem}, so its scores no longer compare; undo that, or add --restart")
    else:
        kept_back = [case for case in cases if case.is_kept_back]
        working_runs = options.repeats * (len(cases) - len(kept_back))
        final_runs = options.repeats * len(kept_back)
        search = Search(subject.kind, name, options, basis, working_runs, final_runs, [Variant(subject.text)])
    setup = Setup(workspace, subject, cases, writer, runner, search, None if restarts else load_search(workspace, name))
    if search.status not in ENDED:
        _require_feasible(setup)
    return setup


def _load_unless_damaged(workspace: Workspace, name: str) -> Search | None:
    try:
        return load_search(workspace, name)
    except LearningsError:
        return None


def _is_winner_in_draft(earlier: Search, subject: Subject) -> bool:
    """Repeating the command must not start a search from the winner that waits in the draft."""
    return subject.is_draft and any(each.final and each.text == subject.text for each in earlier.variants[1:])


def _load_cases(workspace: Workspace, subject: Subject, options: Options) -> list[Case]:
    if not options.cases:
        raise BadInput("usage", "name the cases with --cases FILE; `learnings forge evolve --help` shows one")
    homes = [(workspace.root / folder / subject.name).resolve() for folder in (SKILLS_FOLDER, DRAFTS_FOLDER)]
    path = Path(options.cases).resolve()
    if any(path.is_relative_to(home) for home in homes):
        raise BadInput("usage", "the cases are inside the skill, where the agent would read the answers; move them out")
    return read_cases(Path(options.cases))


def _make_executor(workspace: Workspace, name: str) -> Executor:
    alias = find_alias(workspace, name)
    return make_executor(workspace, alias.agent, choose_tier(name, alias), alias.context)


def _require_feasible(setup: Setup) -> None:
    search = setup.search
    least = search.calls_for(1)
    if least > search.options.most_calls:
        raise BadInput("usage", f"trying one variant takes {least} calls; raise --max-calls, or give fewer cases")
    size = len(setup.subject.text) + 1_500
    if size > setup.writer.budget:
        problem = f"the writer needs about {size:,} characters, and {setup.writer.agent} takes {setup.writer.budget:,}"
        raise LearningsError("over-budget", f"{problem}; give its alias a larger `tier:` or `context:`")
    winner = next((variant.text for variant in search.variants[1:] if variant.final), None)
    require_free_draft(setup.workspace, setup.subject, winner)


def load_current_search(workspace: Workspace, name: str) -> Search:
    """Load a search. One that is saved as running while nobody holds its lock was killed, so it is interrupted."""
    try:
        with lock_folders([locate_search_file(workspace, name).parent], 0):
            search = load_search(workspace, name)
            if search and search.status == "running":
                search.status = "interrupted"
    except Busy:
        search = load_search(workspace, name)
    if not search:
        raise BadInput("not-found", f"{name} has had no search; start one with --cases FILE")
    return search


def run_search(setup: Setup, tell: Callable[[str], None]) -> Search:
    """The caller has shown the commands and asked. A halt is the search's `status`; only a refusal is raised."""
    refuse_agent_shell("learnings forge evolve")
    search = setup.search
    with _lock_search(setup):
        search.status, search.reason = "running", ""
        try:
            _try_variants(setup, tell)
            _conclude_search(setup, tell)
        except LearningsError as error:
            search.status, search.reason = "halted", error.message
        except KeyboardInterrupt:
            search.status = "interrupted"
        save_search(setup.workspace, search)
    return search


@contextmanager
def _lock_search(setup: Setup) -> Iterator[None]:
    name = setup.subject.name
    folder = locate_search_file(setup.workspace, name).parent
    folder.mkdir(parents=True, exist_ok=True)
    busy = LearningsError("busy", f"another search of {name} is going on, or has just ended; see --status")
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_folders([folder], 0))
        except Busy as error:
            raise busy from error
        if setup.stored and load_search(setup.workspace, name) != setup.stored:
            raise busy
        yield


def _try_variants(setup: Setup, tell: Callable[[str], None]) -> None:
    search = setup.search
    while True:
        latest = search.variants[-1]
        if not latest.problem and len(latest.results) < search.working_runs:
            _score_variant(setup, latest, is_kept_back=False)
            tell(f"  {search.label(latest)}: passed {count_passes(latest.results)} of {search.working_runs}")
        if not _should_write_another(search):
            return
        latest = _write_variant(setup)
        search.variants.append(latest)
        save_search(setup.workspace, search)
        if latest.problem:
            tell(f"  {search.label(latest)}: not run, as {latest.problem}")


def _should_write_another(search: Search) -> bool:
    """Once a kept-back case has been run, nothing more is written. Calls are set aside for that comparison."""
    if search.variants[0].final or len(search.variants) > search.options.generations:
        return False
    if count_passes(search.ranked()[0].results) == search.working_runs:
        return False
    calls_needed = 1 + search.working_runs + 2 * search.final_runs  # to write it, score it, and compare it
    return search.calls + calls_needed <= search.options.most_calls


def _write_variant(setup: Setup) -> Variant:
    search, subject = setup.search, setup.subject
    prompt = build_writer_prompt(search, setup.select_cases(is_kept_back=False), setup.writer.budget)
    with stage_files("writer", {}) as folder:
        reply = _call_model(setup, setup.writer, prompt, folder, "write")
    if reply.error:
        raise LearningsError("executor", f"the writer gave {reply.error}; raise --task-timeout")
    variant = read_variant(reply.text)
    if not variant.problem:
        variant.text = subject.pad_wording(variant.text)
        twin = next(
            (
                other
                for other in search.variants
                if collapse_whitespace(other.text) == collapse_whitespace(variant.text)
            ),
            None,
        )
        variant.problem = find_wording_problem(setup.workspace, subject, variant.text)
        if twin and not variant.problem:
            variant.problem = f"it is the same as {search.label(twin)}"
    return variant


def _score_variant(setup: Setup, variant: Variant, is_kept_back: bool) -> None:
    """Run the wording on the working or the kept-back cases that it has not run yet, saving each result."""
    results = variant.final if is_kept_back else variant.results
    runs = setup.select_cases(is_kept_back) * setup.search.options.repeats
    for case in runs[len(results) :]:
        prompt, files = prepare_case(setup.subject, variant.text, case)
        with stage_files("case", files) as folder:
            reply = _call_model(setup, setup.executor, prompt, folder, "case")
            if reply.error and is_kept_back and variant is setup.search.variants[0]:
                problem = f"the original gave {reply.error}, and a win by default proves nothing"
                raise LearningsError("executor", f"{problem}; raise --task-timeout")
            faults = [reply.error] if reply.error else list(check_answer(setup.workspace, case, reply.text, folder))
        results.append(Result(case.name, reply.text.strip()[:_KEPT_OF_AN_ANSWER], faults))
        save_search(setup.workspace, setup.search)


def _call_model(setup: Setup, chosen: Executor, prompt: str, folder: Path, task: str) -> Reply:
    """Counted before it is made, so that a crash cannot exceed the cap. The only error it returns is a timeout."""
    search = setup.search
    if search.calls >= search.options.most_calls:
        raise LearningsError("over-limit", f"all {format_count(search.calls, 'call')} are used; raise --max-calls")
    search.calls += 1
    save_search(setup.workspace, search)
    folder.mkdir(exist_ok=True)
    with show_progress(f"Waiting for {chosen.agent}, call {search.calls}"):
        reply = dispatch_prompt(chosen, prompt, folder, search.options.task_seconds, {"LEARNINGS_TASK": task})
    if reply.tokens is not None:
        search.tokens = (search.tokens or 0) + reply.tokens
    if reply.cost is not None:
        search.cost = (search.cost or 0) + reply.cost
    if reply.error and not reply.timed_out:  # an outage says nothing about a wording
        raise LearningsError("executor", f"{chosen.agent} gave no answer: {reply.error[:1000]}")
    return reply


def _conclude_search(setup: Setup, tell: Callable[[str], None]) -> None:
    """Compare the best variant with the original on the kept-back cases, and propose it if the test supports it."""
    search = setup.search
    original = search.variants[0]
    best = search.ranked()[0]
    label = search.label(best)
    if best is original:
        is_perfect = count_passes(original.results) == search.working_runs
        reason = "the original passes every working case; add cases that it fails"
        search.status = "no-winner"
        search.reason = reason if is_perfect else _NOTHING_BETTER
        return
    tell(f"  comparing {label} with the original on the kept-back cases")
    for variant in (original, best):
        _score_variant(setup, variant, is_kept_back=True)
    comparison = compare_results(original.final, best.final)
    scores = str(comparison)
    if not comparison.is_win:
        needed = f"A winner needs p of {SIGNIFICANCE} or less, which takes at least {FEWEST_CASES} cases won"
        search.status = "no-winner"
        search.reason = f"cannot tell whether {label} is better: it {scores}. {needed}"
        return
    try:
        proposal = propose_wording(setup.workspace, setup.subject, best.text, scores)
    except LearningsError as error:
        if error.code != "already-rejected":
            raise
        proposal, scores = None, f"{scores}; but you have rejected this very wording before"
    search.status = "proposed" if proposal else "no-winner"
    search.reason = f"{label} {scores}"
    search.proposal = proposal.id if proposal else ""
