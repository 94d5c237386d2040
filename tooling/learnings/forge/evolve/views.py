"""A search's plan and its state, as data and for a terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from learnings.base.screen import Line, Styled, columns
from learnings.base.text import plural, shorten
from learnings.forge.evolve.archive import ENDED, Search, Variant, passes
from learnings.forge.evolve.search import Setup
from learnings.runner.views import commands_shown

Data = dict[str, Any]


def plan_data(setup: Setup) -> Data:
    search, options = setup.search, setup.search.options
    commands = [("writing variants", setup.writer.shown_command), ("running cases", setup.executor.shown_command)]
    commands += [(f"check of {case.name}", text) for case in setup.cases for kind, text in case.checks if kind == "run"]
    return {
        "kind": search.kind,
        "name": search.name,
        "is_draft": setup.subject.is_draft,
        "working": [case.name for case in setup.chosen(is_kept_back=False)],
        "kept_back": [case.name for case in setup.chosen(is_kept_back=True)],
        "generations": options.generations,
        "repeats": options.repeats,
        "calls": search.calls,
        "calls_needed": search.calls_for(options.generations),
        "max_calls": options.most_calls,
        "commands": [{"for": purpose, "run": command, "in": "."} for purpose, command in commands],
    }


def plan_lines(data: Data) -> Iterator[Line | str]:
    yield [
        Styled(f"Evolve the {data['kind']} {data['name']}", "bold"),
        f": up to {plural(data['generations'], 'variant')}",
    ]
    yield f"  Working cases: {', '.join(data['working'])}"
    yield f"  Kept back: {', '.join(data['kept_back'])}"
    made = f", of which {data['calls']} made" * bool(data["calls"])
    yield f"  Model calls: up to {data['calls_needed']}, capped at {data['max_calls']}{made}"
    if data["is_draft"]:
        yield "  It is a draft, which nobody has approved. The agent will follow it, and a winner will replace it."
    yield from commands_shown(data["commands"])


def search_data(search: Search, file: Path) -> Data:
    """Of the kept-back cases it gives counts alone: an agent may ask for this."""
    return {
        **{key: getattr(search, key) for key in ("kind", "name", "status", "calls", "tokens", "cost")},
        "reason": search.reason or None,
        "proposal": search.proposal or None,
        "max_calls": search.options.most_calls,
        "working_runs": search.working_runs,
        "kept_back_runs": search.final_runs,
        "variants": [_variant_data(search, each) for each in search.variants],
        "file": str(file),
    }


def _variant_data(search: Search, variant: Variant) -> Data:
    return {
        "label": search.label(variant),
        "text": variant.text,
        "idea": variant.idea or None,
        "problem": variant.problem or None,
        "passed": passes(variant.results) if len(variant.results) == search.working_runs else None,
        "passed_kept_back": passes(variant.final) if len(variant.final) == search.final_runs else None,
        "results": list(map(asdict, variant.results)),
    }


def search_lines(data: Data, again: str, applying: str) -> Iterator[Line | str]:
    yield [Styled(f"Search of the {data['kind']} {data['name']}", "bold"), f": {data['status'].replace('-', ' ')}"]
    yield [Styled(f"  {'':<11}{'working':<9}kept back", "dim")]
    for each in data["variants"]:
        scores = [(each["passed"], data["working_runs"]), (each["passed_kept_back"], data["kept_back_runs"])]
        working, final = ("-" if passed is None else f"{passed}/{runs}" for passed, runs in scores)
        remark = f"not run, as {each['problem']}" if each["problem"] else each["idea"] or ""
        yield f"  {each['label']:<11}{working:<9}{final:<11}{shorten(remark, max(columns() - 33, 20))}".rstrip()
    price = "price not reported" if data["cost"] is None else f"${data['cost']:.4f}"
    tokens = f", {plural(data['tokens'], 'token')}" if data["tokens"] else ""
    yield f"Calls: {data['calls']} of at most {data['max_calls']}{tokens}, {price}"
    if data["reason"]:
        yield f"{'Result' if data['status'] in ENDED else 'Why'}: {data['reason']}"
    yield [Styled(f"Every wording and answer: {data['file']}", "dim")]
    if data["proposal"]:
        yield f"To read it, and decide: {applying}"
    elif data["status"] not in (*ENDED, "running"):
        yield f"Carry on: {again}"
