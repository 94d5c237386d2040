"""Find the conflicts that git leaves in a log."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from learnings.base.git import git
from learnings.logs.fences import quoted_ranges
from learnings.logs.scanner import Log

_MARKER = re.compile(r"(?m)^(?:([<|>])\1{6}(?: .*)?|={7}[ \t]*)(?:\n|\Z)")


class Conflict(NamedTuple):
    start: int
    end: int
    sides: tuple[str, str]  # ours and theirs
    label: str  # its last line


def conflicts(log: Log, root: Path | None = None) -> list[Conflict]:
    """One inside a code fence is an entry's quoted output, unless git or the conflict before it says otherwise."""
    text, real = log.source.text, list[Conflict]()
    found = _complete(text)
    fenced = _fenced(text, found, 0) & _fenced(text, found, 1) if found else set()
    versions = unmerged_versions(root, log.name) if root and fenced else []
    for each in found:
        if each not in fenced:
            real.append(each)
        elif versions:
            real += [each] * all(text[each.start : each.end] not in version for version in versions)
        elif real and real[-1].label == each.label and not re.search(r"(?m)^## ", text[real[-1].end : each.start]):
            real.append(each)
    return real


def unmerged_versions(root: Path, name: str) -> list[str]:
    """The file as each side had it, while git still waits for its conflict to be resolved."""
    versions = (git(root, "cat-file", "blob", f":{stage}:./{name}") for stage in (2, 3))
    return [version.replace("\r\n", "\n") for version in versions if version is not None]


def one_side(text: str, found: Sequence[Conflict], side: int) -> str:
    starts = [0, *(each.end for each in found)]
    parts = [text[start : each.start] + each.sides[side] for start, each in zip(starts, found, strict=False)]
    return "".join([*parts, text[starts[-1] :]])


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
    """The outermost ones: a side may quote a conflict, or hold an earlier one that was committed."""
    found: list[Conflict] = []
    opened: list[list[re.Match[str]]] = []
    for marker in _MARKER.finditer(text) if "<<<<<<<" in text else ():
        if marker[1] == "<":
            opened.append([])
        if opened:
            opened[-1].append(marker)
        if opened and marker[1] == ">":
            markers = opened.pop()
            # Other lines of equal signs underline headings.
            if shape := re.fullmatch(r"<(?:=*(\|))?(=)=*>", "".join(each[0][0] for each in markers)):
                first, middle = markers[0], markers[shape.start(2)]
                second = markers[shape.start(1)] if shape[1] else middle
                while found and found[-1].start > first.start():
                    found.pop()
                sides = text[first.end() : second.start()], text[middle.end() : marker.start()]
                found.append(Conflict(first.start(), marker.end(), sides, marker[0]))
    return found


def _fenced(text: str, found: list[Conflict], side: int) -> set[Conflict]:
    """Fences pair up only in one side's text, since the two may share a closing line."""
    fences = [each for each in quoted_ranges(one_side(text, found, side)) if each.closed]
    inside, dropped = set(), 0
    for each in found:
        start, length = each.start - dropped, len(each.sides[side])
        if any(fence.start < start and start + length < fence.end for fence in fences):
            inside.add(each)
        dropped += each.end - each.start - length
    return inside
