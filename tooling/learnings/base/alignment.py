"""Align two long texts quickly. difflib alone takes quadratic time on a log, whose entries share most lines."""

from bisect import bisect_left
from collections import Counter
from difflib import Match, SequenceMatcher


class Alignment(SequenceMatcher[str]):
    """Pairs the lines that each text has exactly once, and leaves only the gaps between them to difflib."""

    def __init__(self, a: list[str], b: list[str]) -> None:
        super().__init__(None, a, b)
        self._texts = a, b

    def get_matching_blocks(self) -> list[Match]:
        a, b = self._texts
        blocks: list[Match] = []
        a_start = b_start = 0
        for a_anchor, b_anchor in [*_find_anchors(a, b), (len(a), len(b))]:
            for block in _match_gap(a[a_start:a_anchor], b[b_start:b_anchor]):
                _add_block(blocks, Match(a_start + block.a, b_start + block.b, block.size))
            if a_anchor < len(a):
                _add_block(blocks, Match(a_anchor, b_anchor, 1))
            a_start, b_start = a_anchor + 1, b_anchor + 1
        return [*blocks, Match(len(a), len(b), 0)]


def _match_gap(old: list[str], new: list[str]) -> list[Match]:
    return [Match(0, 0, len(old))] if old == new else SequenceMatcher(None, old, new).get_matching_blocks()


def _add_block(blocks: list[Match], block: Match) -> None:
    """Append the block, or extend the last one if the two touch."""
    last = blocks[-1] if blocks else None
    if last and last.a + last.size == block.a and last.b + last.size == block.b:
        blocks[-1] = last._replace(size=last.size + block.size)
    elif block.size:
        blocks.append(block)


def _find_anchors(a: list[str], b: list[str]) -> list[tuple[int, int]]:
    """The indexes in `a` and `b` of the longest series of unique lines that is in the same order in both."""
    in_a, in_b = Counter(a), Counter(b)
    b_indexes = {line: index for index, line in enumerate(b) if in_a[line] == in_b[line] == 1}
    pairs = [(index, b_indexes[line]) for index, line in enumerate(a) if line in b_indexes]
    # Patience sorting: ends[n] is the lowest index in `b` at which a series of n + 1 lines can end.
    ends: list[int] = []
    lengths = []
    for _, b_index in pairs:
        length = bisect_left(ends, b_index)
        lengths.append(length)
        ends[length : length + 1] = [b_index]
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]
