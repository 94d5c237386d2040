"""Find, add and take out the bullets of a boot file. Everything here works on its text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.base.text import collapse_whitespace
from learnings.logs.fences import Quoted, find_quoted_ranges
from learnings.logs.vocabulary import simplify_name
from learnings.promote.managed_text import find_managed_blocks, is_managed

MARKER = re.compile(r"<!--\s*(PROMO-[\w-]{1,60})\s*-->")
BULLET = r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+|\d\d?、[ \t]*(?!\d+、))"
_BOLD_TITLE = r"[^\w*+-]*\*\*[^*.!。！]{1,30}\*\*"
_ENDS_BLOCK = rf"{BULLET}|[ \t]*(?:#|```|~~~|---|___|\||$)"


class Block(NamedTuple):
    """A bullet or a paragraph, with the lines that continue it."""

    start: int
    end: int
    line: int
    raw: str

    @property
    def words(self) -> str:
        """Its text on one line, without its list mark and markers."""
        return collapse_whitespace(MARKER.sub("", re.sub(rf"^{BULLET}", "", self.raw)))

    @property
    def lead(self) -> str:
        """Its indentation and list mark, which a rule that takes its place keeps."""
        found = re.match(BULLET, self.raw)
        return found[0] if found else "- "

    @property
    def is_row(self) -> bool:
        return self.raw.lstrip().startswith("|")

    @property
    def is_step(self) -> bool:
        return self.lead.strip()[0].isdigit()

    @property
    def announces(self) -> bool:
        """Whether it leads into what follows: it ends in a colon, or is a short bold line that serves as a heading."""
        return self.words.rstrip("*_ ").endswith((":", "：")) or bool(re.fullmatch(_BOLD_TITLE, self.raw.strip()))

    @property
    def markers(self) -> list[str]:
        return MARKER.findall(self.raw)


class Insertion(NamedTuple):
    position: int
    before: str
    after: str


def normalise_rule(words: str) -> str:
    """The words without case or a final full stop, so that a retyped rule still matches."""
    return words.casefold().rstrip(".。")


def find_quoted(text: str) -> list[Quoted]:
    """The fences and comments, apart from our markers. An unclosed fence runs to the end, as the model reads it."""
    found = [span for span in find_quoted_ranges(text) if not MARKER.fullmatch(text[span.start : span.end].strip())]
    return [span if span.closed else span._replace(end=len(text) + 1) for span in found]


def _list_unquoted_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, position and text of each line outside fences and comments."""
    quoted = find_quoted(text)
    position = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not any(span.start <= position < span.end for span in quoted):
            yield number, position, line
        position += len(line) + 1


def find_blocks(text: str) -> list[Block]:
    found: list[Block] = []
    for number, position, line in _list_unquoted_lines(text):
        last = found[-1] if found and found[-1].end == position - 1 else None
        # A marker ends its rule: what someone adds on the next line is theirs.
        if last and not last.markers and not re.match(_ENDS_BLOCK, line):
            found[-1] = last._replace(end=position + len(line), raw=f"{last.raw}\n{line}")
        elif line.strip() and not re.match(r"[ \t]*(?:#{1,6}\s|---|___)", line):
            found.append(Block(position, position + len(line), number, line))
    return found


def list_headings(text: str) -> list[tuple[int, str]]:
    """The position and line of each."""
    return [(position, line) for _, position, line in _list_unquoted_lines(text) if re.match(r" {0,3}#{1,6}\s", line)]


def find_heading_path(headings: list[tuple[int, str]], position: int) -> tuple[tuple[int, str], ...]:
    """The level and words of each heading that the position is under, the outermost first."""
    path: list[tuple[int, str]] = []
    for _, line in reversed(headings[: bisect_left(headings, (position, ""))]):
        level = len(line.lstrip()) - len(line.lstrip().lstrip("#"))
        if not path or level < path[0][0]:
            path.insert(0, (level, line.strip("# \t")))
    return tuple(path)


def plan_insertion(text: str, section: str) -> Insertion:
    """Where a new rule goes: at the end of the section's own text. A missing section is added to the file's end.

    A block that another tool rewrites ends the section before it, and its headings are not ours to use.
    """
    managed = find_managed_blocks(text)
    headings = [(position, line) for position, line in list_headings(text) if not is_managed(managed, position)]
    named = [position for position, line in headings if simplify_name(line) == simplify_name(section)]
    bounds = [*(position for position, _ in headings), *(block.start for block in managed)]
    end = min((position for position in bounds if named and position > named[0]), default=len(text))
    body = text[:end].rstrip()
    if named:
        body = re.sub(r"\s*\n\n[-_]{3,}\Z", "", body)  # stay above a closing rule
    line_end = text.find("\n", len(body))
    position = len(text) if line_end < 0 else line_end
    after = "\n" if position == len(text) else ""
    if not named:
        gap = "\n\n" if body else ""
        return Insertion(position, f"{gap}## {section}\n\n", after)
    follows_bullet = any(block.end == position and re.match(BULLET, block.raw) for block in find_blocks(text))
    return Insertion(position, "\n" if follows_bullet else "\n\n", after)


def plan_removal(text: str, block: Block, surroundings: Sequence[tuple[str, str]]) -> Edit:
    """Take out a block, and the heading or spacing that came with some rule if nothing else needs it now."""
    rest = text[block.end :]
    is_last = not rest.strip() or bool(re.match(r"\s*\n(?: {0,3}#|---|___)", rest))
    is_last = is_last or is_managed(find_managed_blocks(text), len(text) - len(rest.lstrip()))
    for before, after in sorted(surroundings, key=lambda pair: -len(pair[0])):
        if before and text.endswith(before, 0, block.start) and (is_last or before == "\n"):
            end = len(text) if rest == after else block.end
            return Edit(block.start - len(before), end, "")
    return Edit(block.start, min(block.end + 1, len(text)), "")
