"""Find the conflicts that git leaves in a log."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from learnings.base.git import run_git
from learnings.logs.fences import find_quoted_ranges
from learnings.logs.scanner import Log

# A line such as `<<<<<<< HEAD`, `||||||| base`, `=======` or `>>>>>>> theirs`.
_MARKER = re.compile(r"(?m)^(?:([<|>])\1{6}(?: .*)?|={7}[ \t]*)(?:\n|\Z)")


class Conflict(NamedTuple):
    start: int
    end: int
    sides: tuple[str, str]  # ours and theirs
    label: str  # its last line


def find_conflicts(log: Log, root: Path | None = None) -> list[Conflict]:
    """Find the log's unresolved conflicts.

    One inside a code fence is an entry's quoted output, unless git or the conflict before it says otherwise.
    """
    text = log.source.text
    found = _find_complete_conflicts(text)
    if not found:
        return []
    fenced = _find_fenced_conflicts(text, found, side=0) & _find_fenced_conflicts(text, found, side=1)
    versions = read_unmerged_versions(root, log.name) if root and fenced else []
    real: list[Conflict] = []
    for conflict in found:
        if conflict not in fenced:
            is_real = True
        elif versions:  # a quoted conflict was already in one side's version
            is_real = all(text[conflict.start : conflict.end] not in version for version in versions)
        else:
            is_real = bool(real) and _is_same_merge_and_entry(text, real[-1], conflict)
        if is_real:
            real.append(conflict)
    return real


def _is_same_merge_and_entry(text: str, earlier: Conflict, later: Conflict) -> bool:
    return earlier.label == later.label and not re.search(r"(?m)^## ", text[earlier.end : later.start])


def read_unmerged_versions(root: Path, name: str) -> list[str]:
    """The file as each side had it, while git still waits for its conflict to be resolved."""
    versions = (run_git(root, "cat-file", "blob", f":{stage}:./{name}") for stage in (2, 3))
    return [version.replace("\r\n", "\n") for version in versions if version is not None]


def keep_one_side(text: str, found: Sequence[Conflict], side: int) -> str:
    """The text with every conflict resolved to one side: 0 for ours, 1 for theirs."""
    parts = []
    position = 0
    for conflict in found:
        parts += [text[position : conflict.start], conflict.sides[side]]
        position = conflict.end
    return "".join([*parts, text[position:]])


def find_stray_markers(log: Log) -> list[int]:
    """The positions of the opening and closing markers that belong to no complete conflict."""
    if "<<<<<<<" not in log.prose and ">>>>>>>" not in log.prose:
        return []
    complete = _find_complete_conflicts(log.source.text)
    return [
        match.start()
        for match in _MARKER.finditer(log.prose)
        if match[1] in ("<", ">") and not any(conflict.start <= match.start() < conflict.end for conflict in complete)
    ]


def _find_complete_conflicts(text: str) -> list[Conflict]:
    """Only the outermost conflicts count: a side may quote one, or hold an earlier one that was committed."""
    if "<<<<<<<" not in text:
        return []
    found: list[Conflict] = []
    opened: list[list[re.Match[str]]] = []
    for marker in _MARKER.finditer(text):
        if marker[1] == "<":
            opened.append([])
        if not opened:
            continue
        opened[-1].append(marker)
        if marker[1] != ">":
            continue
        if conflict := _read_conflict(text, opened.pop()):
            while found and found[-1].start > conflict.start:
                found.pop()
            found.append(conflict)
    return found


def _read_conflict(text: str, markers: list[re.Match[str]]) -> Conflict | None:
    """None unless the markers come in git's order. Extra lines of equal signs underline headings."""
    signs = "".join(text[marker.start()] for marker in markers)
    shape = re.fullmatch(r"<(?:=*(?P<base>\|))?(?P<divider>=)=*>", signs)
    if not shape:
        return None
    opener, closer = markers[0], markers[-1]
    divider = markers[shape.start("divider")]
    after_ours = markers[shape.start("base")] if shape["base"] else divider
    ours = text[opener.end() : after_ours.start()]
    theirs = text[divider.end() : closer.start()]
    return Conflict(opener.start(), closer.end(), (ours, theirs), closer[0])


def _find_fenced_conflicts(text: str, found: list[Conflict], side: int) -> set[Conflict]:
    """The conflicts inside a code fence. Fences are paired in one side's text, as both may share a closing line."""
    fences = [fence for fence in find_quoted_ranges(keep_one_side(text, found, side)) if fence.closed]
    inside = set()
    dropped = 0
    for conflict in found:
        start = conflict.start - dropped
        length = len(conflict.sides[side])
        if any(fence.start < start and start + length < fence.end for fence in fences):
            inside.add(conflict)
        dropped += conflict.end - conflict.start - length
    return inside
