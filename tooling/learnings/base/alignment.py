"""Align two long texts quickly. difflib alone takes quadratic time on a log, whose entries share most lines."""

from bisect import bisect_left
from collections import Counter
from difflib import Match, SequenceMatcher


class Alignment(SequenceMatcher[str]):
    """Leaves to difflib only what lies between the lines that each text has once."""

    def __init__(self, a: list[str], b: list[str]) -> None:
        super().__init__(None, a, b)
        self._texts = a, b

    def get_matching_blocks(self) -> list[Match]:
        a, b = self._texts
        blocks: list[Match] = []
        i = j = 0
        for x, y in [*_anchors(a, b), (len(a), len(b))]:
            old, new = a[i:x], b[j:y]
            between = [Match(0, 0, len(old))] if old == new else SequenceMatcher(None, old, new).get_matching_blocks()
            for block in [*(Match(i + p, j + q, size) for p, q, size in between), Match(x, y, int(x < len(a)))]:
                if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == block[:2]:
                    blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + block.size)
                elif block.size:
                    blocks.append(block)
            i, j = x + 1, y + 1
        return [*blocks, Match(len(a), len(b), 0)]


def _anchors(a: list[str], b: list[str]) -> list[tuple[int, int]]:
    """The longest run of such lines that is in the same order in both."""
    in_a, in_b = Counter(a), Counter(b)
    places = {line: y for y, line in enumerate(b) if in_a[line] == in_b[line] == 1}
    pairs = [(x, places[line]) for x, line in enumerate(a) if line in places]
    ends: list[int] = []
    lengths = []
    for _, y in pairs:
        lengths.append(length := bisect_left(ends, y))
        ends[length : length + 1] = [y]
    chosen: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]
