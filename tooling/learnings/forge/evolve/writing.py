"""Ask the writing model for the next variant. Nothing here is given a kept-back case."""

import re
from collections.abc import Iterator, Sequence

from learnings.base.errors import LearningsError
from learnings.base.text import shorten
from learnings.forge.evolve.archive import Search, Variant, passes
from learnings.forge.evolve.cases import Case
from learnings.runner.paths import scrubbed

_MOST_SHOWN = 5
_ORDERS = """\
# Write variant {number} of the {kind} {name}

Below are wordings of it, the best first, with the cases that each failed when an agent followed it. Find the cause
of the failures, and write one new wording that removes it. State general rules: it will be compared on cases that
you never see, so copied answers gain nothing. Keep what works, and every {{{{placeholder}}}}. Write no YAML header.

Use no tools. Reply with <idea>one sentence on what you changed</idea> and then <variant>the whole new text</variant>.
"""


def writing_prompt(search: Search, working: Sequence[Case], budget: int) -> str:
    """The best wording comes whole; its failures, the ideas tried and other wordings follow as there is room."""
    best, *others = search.ranked()[:_MOST_SHOWN]
    prompt = _ORDERS.format(number=len(search.variants), kind=search.kind, name=search.name) + _wording(search, best)
    if len(prompt) > budget:
        problem = f"the writer needs over {len(prompt):,} characters, and takes {budget:,}"
        raise LearningsError("over-budget", f"{problem}; give its alias a larger `tier:` or `context:`")
    blocks = [*_failures(best, working), _ideas(search)]
    blocks += [_wording(search, each) + "".join(_failures(each, working)) for each in others]
    for block in map(scrubbed, blocks):
        prompt += block if len(prompt) + len(block) <= budget else ""
    return prompt


def _wording(search: Search, variant: Variant) -> str:
    score = f"passed {passes(variant.results)} of {search.working_runs}"
    return f"\n## {search.label(variant).capitalize()}: {score}\n\n<text>\n{variant.text.strip()}\n</text>\n"


def _failures(variant: Variant, working: Sequence[Case]) -> Iterator[str]:
    failed = {each.case: each for each in variant.results if each.failures}
    for case in (case for case in working if case.name in failed):
        lines = [f"Request: {shorten(case.input, 1000)}"]
        lines += [f"File {name}: {shorten(text, 300)}" for name, text in case.files.items()]
        lines += [f"Answer: {failed[case.name].answer[:600]}", *(f"Fault: {f}" for f in failed[case.name].failures)]
        yield f"\n### Failed: {case.name}\n\n" + "".join(f"{line}\n" for line in lines)


def _ideas(search: Search) -> str:
    lines = [
        f"- {each.idea or search.label(each)}: "
        + (f"not run, as {each.problem}" if each.problem else f"passed {passes(each.results)}")
        for each in search.variants[1:]
    ]
    return "\n## Tried already\n\n" + "".join(f"{line}\n" for line in lines[-20:]) if lines else ""


def read_variant(reply: str) -> Variant:
    """The last one, since a model may first repeat its orders."""
    before, opened, rest = reply.replace("\r\n", "\n").rpartition("<variant>")
    text, closed, _ = rest.partition("</variant>")
    if not (opened and closed):
        return Variant("", problem="the reply held no <variant>…</variant>")
    ideas = re.findall(r"(?s)<idea>(.*?)</idea>", before)
    return Variant(text, shorten(ideas[-1], 200) if ideas else "")
