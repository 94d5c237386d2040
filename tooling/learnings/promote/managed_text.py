"""Find the parts of a boot file that another tool rewrites, and with them any rule that was put there."""

import re
from typing import NamedTuple

from learnings.logs.fences import Quoted, find_quoted_ranges, hide_ranges

# A line that is one comment, one tag, or a mark such as "# BEGIN NAME". A comment may go on for a few lines.
_MARK = re.compile(
    r"(?m)^[ \t]*(?:<!--(?:(?!-->).)*(?:\n(?:(?!-->).)*){0,5}-->|\[(?://|comment)\]: (?:#|<>) .*"
    r"|</?[A-Za-z]+(?:[-_]\w+)+(?: [^<>\n]*)?>|(?:#|={3,}|-{3,}) *(?:BEGIN|START|END|>>>|<<<).*)[ \t]*$"
)
_OPENING_WORDS = {"begin", "start"}
_CLOSING_WORDS = {"end", "stop"}
_FILLER_WORDS = {"of", "section", "block", "generated"}  # a closing mark may add one to the name
_HEAD_LINES = 15
_LINE_START = r"^(?:[^\w\n-]|_)*(?:(?:note|warning|important|caution)\W+)?"  # but no bullet, which would be a rule
_IN_COMMENT = r"<!--(?!\s*(?:originally|initially|first)\b)(?:(?!-->)[\s\S]){0,300}?"
_NO_PLURAL = r"(?! (?!as\b|contents\b|instructions\b|rules\b)[a-z]+s\b)"  # "generated files" are other files
_NOTICES = (
    rf"{_IN_COMMENT}(?:(?<!the )generated\b{_NO_PLURAL}|overwritten|will be lost|自动生成|(?-i:DO NOT EDIT))",
    rf"{_IN_COMMENT}do not edit(?: this file|:)",
    r"\bthis (?:file|document|\w+\.md) (?:is|was|has been) (?:auto\w*[- ]?|machine[- ])?generated",
    rf"{_LINE_START}(?:(?:auto\w*[- ]?|code |@)generated\b{_NO_PLURAL}|generated (?:by|from|file\b|auto))",
    rf"{_LINE_START}do not edit(?:[^\w ]| [—–-]| this file| manually| by hand)"
    r".{0,60}\b(?:generated|built from|overwritten|be lost|edit \S+ (?:instead|and run))",
    r"^#* ?\W*\w+\.md\W* (?:is (?:auto\w*[- ]?)?generated|\((?:auto\w*[- ]?)?generated)\b",
    r"本文件.{0,30}自动生成",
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
        words = re.findall(r"[^\W_]+", mark[0].partition("\n")[0].lower())
        # Tools mark a "manual" block in order to keep it.
        is_kept = "manual" in words and not {"no", "not", "edits", "overwritten", "lost"} & set(words)
        if is_kept or any(span.start <= mark.start() < span.end for span in fences):
            continue
        if not _is_closing(mark[0], words):
            opened.append((mark.start(), set(words)))
            continue
        starts = [start for start, opening in opened if _is_pair(opening, set(words) - _CLOSING_WORDS - _FILLER_WORDS)]
        if starts:
            blocks.append(ManagedBlock(starts[0], mark.end()))
            opened = [(start, opening) for start, opening in opened if start < starts[0]]
    return blocks


def _is_closing(mark: str, words: list[str]) -> bool:
    """The word "end" may also be part of a name, as in "BEGIN FRONT-END RULES"."""
    if re.match(r"\s*(?:</|<!--\s*/|(?:#|<!--) *<<<)", mark):
        return True
    return not _CLOSING_WORDS.isdisjoint(words) and (words[0] == "end" or _OPENING_WORDS.isdisjoint(words))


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
    found = re.search("|".join(_NOTICES), head, re.IGNORECASE | re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else None
