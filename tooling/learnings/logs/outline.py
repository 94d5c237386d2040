"""Find where each entry of a log starts and ends."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from learnings.logs.bullets import is_dated_item
from learnings.logs.dates import find_when
from learnings.logs.formatters import LONG_RULE
from learnings.logs.headings import PLACEHOLDER, Branch, Heading, Span, nest_headings
from learnings.logs.vocabulary import ID, read_heading_part

_HEADING = re.compile(r"\n {0,3}(#{1,6})(?:[ \t\u3000\xa0]+|(?=\[))([^\n]*)")
# An ID at the start of a heading's text, perhaps after an emoji. In brackets it may be in lower case.
_ID_FIRST = re.compile(rf"[^\w\n]{{0,8}}?(?:\[(?P<bracketed>(?i:{ID}))\\?\]|(?P<bare>{ID})(?![\w-]))")
_PLAIN_ENTRY = re.compile(r"\n## \[[A-Z]{3,5}-\d{8}-\w{1,12}\]", re.ASCII)
# Any heading but `## [ERR-20260304-…` and a `###` section without digits.
_OTHER_HEADING = re.compile(r"\n {0,3}#(?!# \[[A-Z]{3,5}-\d{8}-|## [^\d\n]+\n)")
# A heading appended to a file that had no final newline.
_GLUED = re.compile(
    rf"## \[(?<=[^\s#\\'\"(>]## \[){ID}\](?=[^\n`]{{0,500}}\n\s*(?:[-*]+ ?\**[^\W\d][\w -]{{0,20}}\**[:：]|###))"
)

# Finds the notes without an ID in a file's prose, between two positions, given the headings there.
NoteFinder = Callable[[int, int, list[Branch]], Iterable[Span]]


class IdHeading(NamedTuple):
    id: str
    start: int  # of the ID, within the heading's text
    rest: str


def read_id(heading: str) -> IdHeading | None:
    match = _ID_FIRST.match(heading)
    if not match:
        return None
    group = "bracketed" if match["bracketed"] else "bare"
    written = match[group]
    identifier = written.upper() if written[0].islower() else written
    return IdHeading(identifier, match.start(group), heading[match.end() :])


def find_headings(prose: str) -> list[Heading]:
    found = [
        Heading(match.start(), match.end() - 1, len(match[1]), match[2].rstrip())
        for match in _HEADING.finditer("\n" + prose)
    ]
    glued = []
    for match in _GLUED.finditer(prose):
        end = prose.find("\n", match.end())
        text = prose[match.start() + len("## ") : end].rstrip()
        glued.append(Heading(match.start(), end, 2, text))
    return sorted(found + glued) if glued else found


def find_entry_spans(prose: str, find_notes: NoteFinder) -> list[Span]:
    """Find every entry, with an ID or without. `prose` is a file with its quoted text hidden."""
    return _find_plain_spans(prose, find_notes) or _find_any_spans(prose, find_notes)


def _find_plain_spans(prose: str, find_notes: NoteFinder) -> list[Span] | None:
    """A quick path for the usual case. None unless, from the first entry on, all headings are standard."""
    starts = [match.start() for match in _PLAIN_ENTRY.finditer("\n" + prose)]
    if not starts or _OTHER_HEADING.search(prose, starts[0]) or prose.count("## [", starts[0]) != len(starts):
        return None
    ends = [*starts[1:], len(prose)]
    if any(_find_entry_end(prose, start, end) != end for start, end in zip(starts, ends, strict=True)):
        return None
    first_line_end = prose.find("\n", starts[0]) + 1 or len(prose)
    before_first_entry = _find_any_spans(prose[:first_line_end], find_notes)[:-1]
    return before_first_entry + list(map(Span, starts, ends))


def _find_any_spans(prose: str, find_notes: NoteFinder) -> list[Span]:
    spans: list[Span] = []
    all_headings = find_headings(prose)
    position = 0  # where the last entry with an ID ended
    loose: list[Heading] = []  # the headings since then
    index = 0
    while index < len(all_headings):
        heading = all_headings[index]
        index += 1
        if not read_id(heading.text):
            loose.append(heading)
            continue
        spans += _find_notes_between(position, heading.start, loose, find_notes)
        while index < len(all_headings) and _is_within_entry(prose, heading, all_headings[index]):
            index += 1
        end = all_headings[index].start if index < len(all_headings) else len(prose)
        position = _find_entry_end(prose, heading.start, end)
        loose = []
        spans.append(Span(heading.start, position))
    return spans + _find_notes_between(position, len(prose), loose, find_notes)


def _find_notes_between(start: int, end: int, loose: list[Heading], find_notes: NoteFinder) -> list[Span]:
    return list(find_notes(start, end, nest_headings(loose, end))) if start < end else []


def _is_within_entry(prose: str, entry: Heading, heading: Heading) -> bool:
    """Whether a later heading is still part of the entry."""
    is_deeper = heading.level > entry.level
    if is_deeper and read_heading_part(heading.text):
        return True
    if named := read_id(heading.text):
        return (
            is_deeper
            and f"[{named.id}]" not in heading.text.replace("\\", "")
            and not _is_after_divider(prose, heading.start)
        )
    if is_deeper:
        return not (_is_after_divider(prose, heading.start) and find_when(heading.text))
    if _is_after_divider(prose, heading.start) or find_when(heading.text) or re.search(PLACEHOLDER, heading.text):
        return False
    is_shell_comment = heading.level == 1 and not prose.endswith("\n\n", 0, heading.start)
    return is_shell_comment or read_heading_part(heading.text) is not None


def _is_after_divider(prose: str, position: int) -> bool:
    """Whether a `---` line comes just before the position."""
    return prose[max(position - 110, 0) : position].rstrip().endswith(("\n---", f"\n{LONG_RULE}"))


def _find_entry_end(prose: str, start: int, end: int) -> int:
    """Where the entry ends: at `end`, or at a dated note that follows its closing `---`."""
    rule = prose.find("\n---\n", start, end)
    if rule < 0:
        rule = prose.find(f"\n{LONG_RULE}\n", start, end)
    if rule < 0 or end - rule < 16:
        return end
    following = end - len(prose[prose.index("\n", rule + 1) : end].lstrip("\n"))
    return following if is_dated_item(prose[following : min(following + 80, end)]) else end
