"""Remember where text was taken out of a file, and find that place again after other edits."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from learnings.base.files import hash_content
from learnings.promote.bullets import find_quoted

_NEIGHBOURS = 3


class Gap(NamedTuple):
    """Its neighbours are kept as hashes, nearest first, since they may be private."""

    line: int
    blanks: int  # the blank lines right above it
    above: list[str]
    below: list[str]


def hash_lines(text: str) -> list[str]:
    """A short hash for each line that is not blank."""
    return [hash_content(line.strip())[:6] for line in text.split("\n") if line.strip()]


def _list_gaps(text: str) -> Iterator[tuple[int, Gap]]:
    """Each place between two lines, after its position."""
    edge = ["edge"] * _NEIGHBOURS
    hashes = [*edge, *hash_lines(text), *edge]
    position, blanks, passed = 0, 0, _NEIGHBOURS
    for number, line in enumerate([*re.findall(r".*\n|.+", text), ""], 1):
        above, below = hashes[passed - _NEIGHBOURS : passed], hashes[passed : passed + _NEIGHBOURS]
        yield position, Gap(number, blanks, above[::-1], below)
        position += len(line)
        if line.strip():
            blanks, passed = 0, passed + 1
        else:
            blanks += 1


def describe_gap(text: str, position: int) -> Gap:
    return dict(_list_gaps(text))[position]


def read_gap(noted: Any) -> Gap:
    """From an Undo field, which anyone may have edited. A damaged one matches no place."""
    match noted:
        case [int(line), int(blanks), list(above), list(below)]:
            return Gap(line, blanks, above, below)
    return Gap(0, 0, [], [])


def find_gap(text: str, wanted: Gap, predecessors: set[str]) -> int | None:
    """The position with the most of its old neighbours, or None if none is left.

    `predecessors` are the hashes of lines that stood above it, were taken out before it, and are back.
    """
    quoted = find_quoted(text)
    gaps = {place: gap for place, gap in _list_gaps(text) if not any(each.start < place < each.end for each in quoted)}

    def rank_place(position: int) -> tuple[int, bool, int]:
        gap = gaps[position]
        agreeing = _count_agreeing(gap.above, wanted.above) + _count_agreeing(gap.below, wanted.below)
        return agreeing, gap.blanks == wanted.blanks, -abs(gap.line - wanted.line)

    best = max(gaps, key=rank_place)
    if not rank_place(best)[0]:
        return None
    skipped = predecessors.difference(map(str, wanted.below))
    if gaps[best].below[0] not in skipped:
        return best
    after = [position for position, gap in gaps.items() if position > best and gap.below[0] not in skipped]
    beside = [position for position in after if gaps[position].above == gaps[after[0]].above]
    return max(beside, key=rank_place, default=best)


def _count_agreeing(found: list[str], wanted: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(found, wanted, strict=False))))
