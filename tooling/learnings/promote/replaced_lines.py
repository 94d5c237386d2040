"""Find the line of a boot file that a new rule is to replace."""

import re

from learnings.base.errors import LearningsError
from learnings.base.text import collapse_whitespace, shorten_text
from learnings.logs.formatters import normalise_markup
from learnings.logs.vocabulary import simplify_name
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.excerpts import find_excerpts


def read_replaced_words(replaces: str) -> str:
    return collapse_whitespace(re.sub(r"^[-*+] |<!--.*?-->", "", replaces))


def find_blocks_holding(text: str, replaces: str) -> list[Block]:
    """The blocks that have exactly these words or this marker; failing that, those that contain the words."""
    words = read_replaced_words(replaces)
    found = find_blocks(text)
    matching = [block for block in found if words in (block.words, *block.markers)]
    part = normalise_markup(words)
    matching = matching or [block for block in found if part == normalise_markup(block.words)]
    return matching or [block for block in found if part and part in normalise_markup(block.words)]


def find_replaced_block(text: str, replaces: str, name: str, section: str) -> Block:
    """The one bullet or paragraph that has these words, or this marker. `section` chooses between several."""
    matching = find_blocks_holding(text, replaces)
    if len(matching) > 1:
        headings = {each.block.start: simplify_name(each.heading) for each in find_excerpts(text)}
        under = [block for block in matching if headings[block.start] == simplify_name(section)]
        matching = under[:1] if len({block.words for block in under}) == 1 else matching
    if len(matching) != 1:
        problem = f"{len(matching)} lines of {name} hold" if matching else f"no line of {name} holds"
        words = shorten_text(read_replaced_words(replaces), 60)
        remedy = "quote one exactly, and name its heading with --section" if matching else "quote one exactly"
        raise LearningsError("no-such-rule", f"{problem} the text to replace, {words!r}; {remedy}")
    if matching[0].is_row:
        problem = f"{name}:{matching[0].line} is a row of a table, which a bullet would break in two"
        raise LearningsError("refused", f"{problem}; propose the rule without --replaces, and --remove the row")
    return matching[0]
