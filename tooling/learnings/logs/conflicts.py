"""Find the conflicts that git leaves in a log."""

import re
from typing import NamedTuple

from learnings.logs.fences import hide, quoted_ranges
from learnings.logs.scanner import Log

_MARKER = re.compile(r"(?m)^(?:([<|>])\1{6}(?: .*)?|={7}[ \t]*)(?:\n|\Z)")


class Conflict(NamedTuple):
    start: int
    end: int
    ours: str
    theirs: str
    base: str | None  # only diff3's style has it


def conflicts(log: Log) -> list[Conflict]:
    return [conflict for conflict in _complete(log.source.text) if not _is_pasted(log, conflict)]


def stray_markers(log: Log) -> list[int]:
    if "<<<<<<<" not in log.prose and ">>>>>>>" not in log.prose:
        return []
    complete = _complete(log.source.text)
    return [
        match.start()
        for match in _MARKER.finditer(log.prose)
        if match[1] in ("<", ">") and not any(each.start <= match.start() < each.end for each in complete)
    ]


def _complete(text: str) -> list[Conflict]:
    markers = list(_MARKER.finditer(text)) if "<<<<<<<" in text else []
    found = []
    # A further line of equal signs, after the first, underlines a heading.
    for shape in re.finditer(r"<(\|?)=+>", "".join(marker[0][0] for marker in markers)):
        first, second, last = markers[shape.start()], markers[shape.start() + 1], markers[shape.end() - 1]
        middle = markers[shape.end(1)]
        ours, theirs = text[first.end() : second.start()], text[middle.end() : last.start()]
        base = text[second.end() : middle.start()] if shape[1] else None
        found.append(Conflict(first.start(), last.end(), ours, theirs, base))
    return found


def _is_pasted(log: Log, conflict: Conflict) -> bool:
    """A conflict within one code fence is an entry's quoted output."""
    fence = next((each for each in log.quoted if each.start < conflict.start and conflict.end <= each.end + 1), None)
    sides = conflict.ours + conflict.theirs
    return fence is not None and fence.closed and hide(sides, quoted_ranges(sides)) == sides
