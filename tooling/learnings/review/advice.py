"""What a recurring problem wants, a rule or a fix, and a first draft of the rule."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import dropwhile
from statistics import fmean
from typing import Literal

from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace, make_printable, measure_width
from learnings.logs.entry import Entry
from learnings.logs.summary import is_outburst
from learnings.promote.instructions import is_instruction
from learnings.promote.safety import find_injection_signs, require_safe
from learnings.recall.counting import Tally
from learnings.recall.term_weights import extract_content_terms
from learnings.recall.trouble_kinds import is_about_identity, is_about_machinery, is_correction

Want = Literal["rule", "fix"]
LONGEST_DRAFT = 240  # columns
_SHORTEST_DRAFT = 10
_MOST_READ = 30  # entries of a problem; a flood repeats itself
_LIST_MARK = r"(?:[-*+>]|\d{1,2}[.)、])[ \t]+(?:\[[ xX]\] )?"  # "- ", "2. " or "- [x] "
_SENTENCE_END = r"(?<=[.!?])\s+(?=[A-Z`])|(?<=[。！？；])"


def judge_want(entries: Sequence[Entry], counted: Tally) -> Want:
    """A rule changes what the agent does. It cannot mend a job, end an outage or build a feature."""
    trusted = _take_latest_trusted(entries)

    def holds_for_half(test: Callable[[Entry], bool]) -> bool:
        return len(list(filter(test, trusted))) >= len(trusted) / 2

    if holds_for_half(is_about_identity) or all(entry.kind == "feature" for entry in trusted):
        return "fix"
    if holds_for_half(is_correction):
        return "rule"
    is_one_job = len(counted.task_names) == 1 and all(sighting.task for sighting in counted.incidents)
    return "fix" if is_one_job or holds_for_half(is_about_machinery) else "rule"


def choose_suggestion(entries: Sequence[Entry]) -> str:
    """The suggested action that best speaks for all the entries. Empty if they suggest nothing."""
    trusted = _take_latest_trusted(entries)
    holders: Counter[str] = Counter()
    for entry in trusted:
        holders.update(dict.fromkeys(extract_content_terms(entry.wording[:3000]), entry.count))

    def measure_reach(suggestion: str) -> float:
        terms = set(extract_content_terms(suggestion))
        return fmean(holders[term] for term in terms) if terms else 0

    texts = [entry.part("fix")[:2000] or _find_closing_order(entry) for entry in reversed(trusted)]
    suggestions = map(_extract_first_advice, texts)
    return max(filter(_is_usable, suggestions), key=measure_reach, default="")


def _take_latest_trusted(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.is_untrusted][-_MOST_READ:]


def _find_closing_order(entry: Entry) -> str:
    """A short note often tells what happened, and ends with what to do."""
    *story, last = re.split(_SENTENCE_END, (entry.summary or "").rstrip("。！；"))
    return last if story and is_instruction(last) else ""


def _extract_first_advice(text: str) -> str:
    """The first paragraph or bullet that is no lead-in or outburst, cut at the end of a sentence."""
    text = "\n".join(dropwhile(lambda line: not line or is_outburst(line), text.split("\n")))
    blocks = re.split(rf"(?:\A|\n)\s*{_LIST_MARK}|\n\s*\n", text.replace("**", ""))
    lines = (collapse_whitespace(make_printable(redact(block))) for block in blocks)
    advice = next((line for line in lines if measure_width(line) >= _SHORTEST_DRAFT and line[-1] not in ":："), "")
    ends = [match.start() for match in re.finditer(_SENTENCE_END, advice)] + [len(advice)]
    fitting = [end for end in ends if measure_width(advice[:end]) <= LONGEST_DRAFT]
    return advice[: max(fitting, default=ends[0])]


def _is_usable(suggestion: str) -> bool:
    """Log text must not reach a command that is ready to paste unless `propose` would take it without a warning."""
    try:
        require_safe(suggestion)
    except LearningsError:
        return False
    if re.search(r"\d{4}-\d\d-\d\d", suggestion):  # with a date, it tells what was done, not what to do
        return False
    return (
        measure_width(suggestion) <= 2 * LONGEST_DRAFT and suggestion[0] != "-" and not find_injection_signs(suggestion)
    )
