"""A search's plan and its state, as data and for a terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, shorten_text
from learnings.extras.forge.evolve.archive import ENDED, Search, Variant, count_passes
from learnings.extras.forge.evolve.comparison import FEWEST_CASES, compare_results
from learnings.extras.forge.evolve.search import Setup
from learnings.extras.prd.views import format_commands, format_price

Data = dict[str, Any]


def setup_as_json(setup: Setup) -> Data:
    search, options = setup.search, setup.search.options
    commands = [("writing variants", setup.writer.shown_command), ("running cases", setup.executor.shown_command)]
    commands += [(f"check of {case.name}", text) for case in setup.cases for kind, text in case.checks if kind == "run"]
    return {
        "kind": search.kind,
        "name": search.name,
        "is_draft": setup.subject.is_draft,
        "working": [case.name for case in setup.select_cases(is_kept_back=False)],
        "kept_back": [case.name for case in setup.select_cases(is_kept_back=True)],
        "can_win": len(setup.select_cases(is_kept_back=True)) >= FEWEST_CASES,
        "generations": options.generations,
        "repeats": options.repeats,
        "calls": search.calls,
        "calls_needed": search.calls_for(options.generations),
        "max_calls": options.most_calls,
        "commands": [{"for": purpose, "run": command, "in": "."} for purpose, command in commands],
    }


def format_setup(data: Data) -> Iterator[Line | str]:
    yield [
        Styled(f"Evolve the {data['kind']} {data['name']}", "bold"),
        f": up to {format_count(data['generations'], 'variant')}",
    ]
    yield f"  Working cases: {', '.join(data['working'])}"
    yield f"  Kept back: {', '.join(data['kept_back'])}"
    if not data["can_win"]:
        remedy = f"Keep back at least {FEWEST_CASES}, with `kept_back: true`."
        yield [
            Styled(f"  Too few cases are kept back to tell a winner, so nothing will be proposed. {remedy}", "yellow")
        ]
    made = f", of which {data['calls']} made" if data["calls"] else ""
    yield f"  Model calls: up to {data['calls_needed']}, capped at {data['max_calls']}{made}"
    if data["is_draft"]:
        yield "  It is a draft, which nobody has approved. The agent will follow it, and a winner will replace it."
    yield from format_commands(data["commands"])


def search_as_json(search: Search, file: Path) -> Data:
    """Of the kept-back cases it gives counts alone: an agent may ask for this."""
    return {
        **{key: getattr(search, key) for key in ("kind", "name", "status", "calls", "tokens", "cost")},
        "reason": search.reason or None,
        "proposal": search.proposal or None,
        "max_calls": search.options.most_calls,
        "working_runs": search.working_runs,
        "kept_back_runs": search.final_runs,
        "comparison": _comparison_as_json(search),
        "variants": [_variant_as_json(search, each) for each in search.variants],
        "file": str(file),
    }


def _comparison_as_json(search: Search) -> Data | None:
    original, *others = search.variants
    finalist = next((each for each in others if len(each.final) == search.final_runs), None)
    if not finalist:
        return None
    comparison = compare_results(original.final, finalist.final)
    return comparison._asdict() | {"p_value": comparison.p_value}


def _variant_as_json(search: Search, variant: Variant) -> Data:
    return {
        "label": search.label(variant),
        "text": variant.text,
        "idea": variant.idea or None,
        "problem": variant.problem or None,
        "passed": count_passes(variant.results) if len(variant.results) == search.working_runs else None,
        "passed_kept_back": count_passes(variant.final) if len(variant.final) == search.final_runs else None,
        "results": list(map(asdict, variant.results)),
    }


def _format_score(passed: int | None, runs: int) -> str:
    return "-" if passed is None else f"{passed}/{runs}"


def format_search(data: Data, again: str, applying: str) -> Iterator[Line | str]:
    yield [Styled(f"Search of the {data['kind']} {data['name']}", "bold"), f": {data['status'].replace('-', ' ')}"]
    yield [Styled(f"  {'':<11}{'working':<9}kept back", "dim")]
    for variant in data["variants"]:
        working = _format_score(variant["passed"], data["working_runs"])
        final = _format_score(variant["passed_kept_back"], data["kept_back_runs"])
        remark = f"not run, as {variant['problem']}" if variant["problem"] else (variant["idea"] or "")
        remark = shorten_text(remark, max(measure_terminal() - 33, 20))
        yield f"  {variant['label']:<11}{working:<9}{final:<11}{remark}".rstrip()
    price = format_price(data["cost"])
    tokens = f", {format_count(data['tokens'], 'token')}" if data["tokens"] else ""
    yield f"Calls: {data['calls']} of at most {data['max_calls']}{tokens}, {price}"
    if data["reason"]:
        yield f"{'Result' if data['status'] in ENDED else 'Why'}: {data['reason']}"
    yield [Styled(f"Every wording and answer: {data['file']}", "dim")]
    if data["proposal"]:
        yield f"To read it, and decide: {applying}"
    elif data["status"] not in (*ENDED, "running"):
        yield f"Carry on: {again}"
