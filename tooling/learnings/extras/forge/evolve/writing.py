"""Ask the writing model for the next variant. Nothing here is given a kept-back case."""

import re
from collections.abc import Iterator, Sequence

from learnings.base.errors import LearningsError
from learnings.base.text import shorten_text
from learnings.extras.forge.evolve.archive import Search, Variant, count_passes
from learnings.extras.forge.evolve.cases import Case
from learnings.extras.prd.paths import scrub_secrets

_MOST_SHOWN = 5
_ORDERS = """\
# Write variant {number} of the {kind} {name}

Below are wordings of it, the best first, with the cases that each failed when an agent followed it. Find the cause
of the failures, and write one new wording that removes it. State general rules: it will be compared on cases that
you never see, so copied answers gain nothing. Keep what works, and every {{{{placeholder}}}}. Write no YAML header.

Use no tools. Reply with <idea>one sentence on what you changed</idea> and then <variant>the whole new text</variant>.
"""


def build_writer_prompt(search: Search, working: Sequence[Case], budget: int) -> str:
    """The best wording comes whole; its failures, the ideas tried and other wordings follow as there is room."""
    best, *others = search.ranked()[:_MOST_SHOWN]
    prompt = _ORDERS.format(number=len(search.variants), kind=search.kind, name=search.name) + _format_wording(
        search, best
    )
    if len(prompt) > budget:
        problem = f"the writer needs over {len(prompt):,} characters, and takes {budget:,}"
        raise LearningsError("over-budget", f"{problem}; give its alias a larger `tier:` or `context:`")
    blocks = [*_format_failures(best, working), _format_ideas(search)]
    blocks += [_format_wording(search, each) + "".join(_format_failures(each, working)) for each in others]
    for block in map(scrub_secrets, blocks):
        if len(prompt) + len(block) <= budget:
            prompt += block
    return prompt


def _format_wording(search: Search, variant: Variant) -> str:
    score = f"passed {count_passes(variant.results)} of {search.working_runs}"
    return f"\n## {search.label(variant).capitalize()}: {score}\n\n<text>\n{variant.text.strip()}\n</text>\n"


def _format_failures(variant: Variant, working: Sequence[Case]) -> Iterator[str]:
    failed = {result.case: result for result in variant.results if result.failures}
    for case in (case for case in working if case.name in failed):
        lines = [f"Request: {shorten_text(case.input, 1000)}"]
        lines += [f"File {name}: {shorten_text(text, 300)}" for name, text in case.files.items()]
        result = failed[case.name]
        lines.append(f"Answer: {result.answer[:600]}")
        lines += [f"Fault: {fault}" for fault in result.failures]
        yield f"\n### Failed: {case.name}\n\n" + "".join(f"{line}\n" for line in lines)


def _format_ideas(search: Search) -> str:
    lines = []
    for variant in search.variants[1:]:
        outcome = f"not run, as {variant.problem}" if variant.problem else f"passed {count_passes(variant.results)}"
        lines.append(f"- {variant.idea or search.label(variant)}: {outcome}\n")
    return "\n## Tried already\n\n" + "".join(lines[-20:]) if lines else ""


def read_variant(reply: str) -> Variant:
    """The last variant in the reply, since a model may first repeat its orders."""
    before, opened, rest = reply.replace("\r\n", "\n").rpartition("<variant>")
    text, closed, _ = rest.partition("</variant>")
    if not (opened and closed):
        return Variant("", problem="the reply held no <variant>…</variant>")
    ideas = re.findall(r"(?s)<idea>(.*?)</idea>", before)
    return Variant(text, shorten_text(ideas[-1], 200) if ideas else "")
