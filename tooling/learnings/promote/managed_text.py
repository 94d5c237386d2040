"""Find the parts of a boot file that another tool rewrites, and with them any rule that was put there."""

import re
from typing import NamedTuple

from learnings.logs.fences import Quoted, find_quoted_ranges, hide_ranges

# A line that is one comment, one tag, or a mark such as "# BEGIN NAME".
_MARK = re.compile(r"(?m)^[ \t]*(?:<!--.*?-->|</?[A-Za-z]+(?:[-_]\w+)+>|# *(?:BEGIN|START|END|>>>|<<<).*)[ \t]*$")
_OPENING_WORDS = {"begin", "start"}
_HEAD_LINES = 15
_GENERATED = (
    r"(?im)<!--(?:(?!-->)[\s\S]){0,300}?(?:generated\b|overwritten|自动生成|(?-i:DO NOT EDIT))"
    r"|\bthis (?:file|document) (?:is|was|has been) (?:auto\w*[- ]?|machine[- ])?generated"
    r"|^[^\w\n-]*(?:(?:auto\w*[- ]?|code |@)generated\b(?! [a-z]+s\b)|generated (?:by|from|file\b))"
    r"|本文件.{0,30}自动生成"
)


class ManagedBlock(NamedTuple):
    start: int
    end: int


def find_managed_blocks(text: str) -> list[ManagedBlock]:
    """Each stretch from a mark such as `<!-- BEGIN NAME -->` to the closing mark of that name."""
    fences = [span for span in find_quoted_ranges(text) if not text[span.start : span.end].lstrip().startswith("<!--")]
    blocks = []
    opened: list[tuple[int, set[str]]] = []
    for mark in _MARK.finditer(text):
        words = set(re.findall(r"[^\W_]+", mark[0].lower()))
        # Tools mark a "manual" block in order to keep it.
        if "manual" in words or any(span.start <= mark.start() < span.end for span in fences):
            continue
        if "end" not in words and not re.match(r"\s*(?:</|<!--\s*/|(?:#|<!--) *<<<)", mark[0]):
            opened.append((mark.start(), words))
            continue
        starts = [start for start, opening in opened if _is_pair(opening, words - {"end"})]
        if starts:
            blocks.append(ManagedBlock(starts[0], mark.end()))
            opened = [(start, opening) for start, opening in opened if start < starts[0]]
    return blocks


def _is_pair(opening: set[str], closing_name: set[str]) -> bool:
    """Either mark may say more than the name, such as a version or a warning."""
    name = opening - _OPENING_WORDS
    if name and closing_name:
        return closing_name <= name or name <= closing_name
    return bool(opening & _OPENING_WORDS)


def is_managed(blocks: list[ManagedBlock], position: int) -> bool:
    return any(block.start <= position < block.end for block in blocks)


def find_generated_notice(text: str) -> int | None:
    """The line near the top that says that the whole file is generated. A managed block speaks only for itself."""
    own_text = hide_ranges(text, [Quoted(*block) for block in find_managed_blocks(text)])
    head = "\n".join(own_text.split("\n")[:_HEAD_LINES])
    found = re.search(_GENERATED, head)
    return text.count("\n", 0, found.start()) + 1 if found else None
