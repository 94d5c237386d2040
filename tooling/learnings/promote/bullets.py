"""Find, add and take out the bullets of a boot file. Everything here works on its text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.base.text import one_line
from learnings.logs.fences import Quoted, quoted_ranges
from learnings.logs.vocabulary import plain_name

MARKER = re.compile(r"<!--\s*(PROMO-[\w-]{1,60})\s*-->")
_BULLET = r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+"
_ENDS_BLOCK = rf"{_BULLET}|[ \t]*(?:#|```|~~~|---|\||$)"


class Block(NamedTuple):
    """A bullet or a paragraph, with the lines that continue it."""

    start: int
    end: int
    line: int
    raw: str

    @property
    def words(self) -> str:
        return one_line(MARKER.sub("", re.sub(rf"^{_BULLET}", "", self.raw)))

    @property
    def lead(self) -> str:
        """Its indentation and list mark, which a rule that takes its place keeps."""
        return found[0] if (found := re.match(_BULLET, self.raw)) else "- "

    @property
    def markers(self) -> list[str]:
        return MARKER.findall(self.raw)


class Insertion(NamedTuple):
    position: int
    before: str
    after: str


def loosely(words: str) -> str:
    """As a rule may be retyped."""
    return words.casefold().rstrip(".。")


def _quoted(text: str) -> list[Quoted]:
    """An unclosed fence runs to the end, as the model would read it."""
    found = [each for each in quoted_ranges(text) if not MARKER.fullmatch(text[each.start : each.end].strip())]
    return [each if each.closed else each._replace(end=len(text) + 1) for each in found]


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, position and text of each line outside fences and comments."""
    quoted, position = _quoted(text), 0
    for number, line in enumerate(text.split("\n"), 1):
        if not any(each.start <= position < each.end for each in quoted):
            yield number, position, line
        position += len(line) + 1


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    for number, position, line in _lines(text):
        last = found[-1] if found and found[-1].end == position - 1 else None
        # A marker ends its rule: what someone adds on the next line is theirs.
        if last and not last.markers and not re.match(_ENDS_BLOCK, line):
            found[-1] = last._replace(end=position + len(line), raw=f"{last.raw}\n{line}")
        elif line.strip() and not re.match(r"[ \t]*(?:#{1,6}\s|---)", line):
            found.append(Block(position, position + len(line), number, line))
    return found


def insertion(text: str, section: str) -> Insertion:
    """At the end of the section's own text. A missing section is added to the end of the file."""
    headings = [(position, line) for _, position, line in _lines(text) if re.match(r" {0,3}#{1,6}\s", line)]
    named = [position for position, line in headings if plain_name(line) == plain_name(section)]
    end = next((position for position, _ in headings if named and position > named[0]), len(text))
    body = text[:end].rstrip()
    body = re.sub(r"\s*\n\n-{3,}\Z", "", body) if named else body
    position = len(text) if text.find("\n", len(body)) < 0 else text.find("\n", len(body))
    after = "\n" * (position == len(text))
    if not named:
        return Insertion(position, "\n\n" * bool(body) + f"## {section}\n\n", after)
    follows_bullet = any(each.end == position and re.match(_BULLET, each.raw) for each in blocks(text))
    return Insertion(position, "\n" if follows_bullet else "\n\n", after)


def removal(text: str, block: Block, surroundings: Sequence[tuple[str, str]]) -> Edit:
    """Take out a block, and the heading or spacing that came with some rule if nothing else needs it now."""
    rest = text[block.end :]
    is_last = not rest.strip() or bool(re.match(r"\s*\n(?: {0,3}#|---)", rest))
    for before, after in sorted(surroundings, key=lambda pair: -len(pair[0])):
        if before and text.endswith(before, 0, block.start) and (is_last or before == "\n"):
            return Edit(block.start - len(before), block.end + len(after) * (rest == after), "")
    return Edit(block.start, min(block.end + 1, len(text)), "")
