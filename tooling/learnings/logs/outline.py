"""Find where each entry of a log starts and ends."""

import re
from typing import NamedTuple

from learnings.logs.dates import find_when
from learnings.logs.freeform import PLACEHOLDER, Heading, Span, free_form_spans, is_dated_item
from learnings.logs.vocabulary import ID, part_of

_HEADING = re.compile(r"\n {0,3}(#{1,6})(?:[ \t\u3000\xa0]+|(?=\[))([^\n]*)")
_ID_FIRST = re.compile(rf"[^\w\n]{{0,8}}?(?:\[(?P<bracketed>(?i:{ID}))\]|(?P<bare>{ID})(?![\w-]))")
_PLAIN_ENTRY = re.compile(r"\n## \[[A-Z]{3,5}-\d{8}-\w{1,12}\]", re.ASCII)
_OTHER_HEADING = re.compile(r"\n {0,3}#(?!# \[[A-Z]{3,5}-\d{8}-|## [^\d\n]+\n)")
# A heading appended to a file that had no final newline.
_GLUED = re.compile(
    rf"## \[(?<=[^\s#\\'\"(>]## \[){ID}\](?=[^\n`]{{0,500}}\n\s*(?:[-*]+ ?\**[^\W\d][\w -]{{0,20}}\**[:：]|###))"
)


class IdHeading(NamedTuple):
    id: str
    start: int  # of the ID, within the heading's text
    rest: str


def read_id(heading: str) -> IdHeading | None:
    match = _ID_FIRST.match(heading)
    if not match:
        return None
    group = "bracketed" if match["bracketed"] else "bare"
    identifier = match[group].upper() if match[group][0].islower() else match[group]
    return IdHeading(identifier, match.start(group), heading[match.end() :])


def headings(prose: str) -> list[Heading]:
    found = [
        Heading(match.start(), match.end() - 1, len(match[1]), match[2].rstrip())
        for match in _HEADING.finditer("\n" + prose)
    ]
    glued = [
        Heading(match.start(), end := prose.find("\n", match.end()), 2, prose[match.start() + 3 : end].rstrip())
        for match in _GLUED.finditer(prose)
    ]
    return sorted(found + glued) if glued else found


def entry_spans(prose: str, is_log: bool) -> list[Span]:
    """`prose` is a file with its quoted text hidden. Outside a log, a note without an ID needs fields to count."""
    return _plain_spans(prose, is_log) or _any_spans(prose, is_log)


def _plain_spans(prose: str, is_log: bool) -> list[Span] | None:
    """The usual case, at a fraction of the cost: after the first entry, only standard headings and sections."""
    starts = [match.start() for match in _PLAIN_ENTRY.finditer("\n" + prose)]
    if not starts or _OTHER_HEADING.search(prose, starts[0]) or prose.count("## [", starts[0]) != len(starts):
        return None
    ends = [*starts[1:], len(prose)]
    if any(_before_appended_note(prose, start, end) != end for start, end in zip(starts, ends, strict=True)):
        return None
    first_line_end = prose.find("\n", starts[0]) + 1 or len(prose)
    return _any_spans(prose[:first_line_end], is_log)[:-1] + list(map(Span, starts, ends))


def _any_spans(prose: str, is_log: bool) -> list[Span]:
    spans: list[Span] = []
    marks, position, loose = headings(prose), 0, []
    index = 0
    while index < len(marks):
        heading = marks[index]
        index += 1
        if not read_id(heading.text):
            loose.append(heading)
            continue
        spans += free_form_spans(prose, position, heading.start, loose, is_log)
        while index < len(marks) and _continues(prose, heading, marks[index]):
            index += 1
        end = marks[index].start if index < len(marks) else len(prose)
        position, loose = _before_appended_note(prose, heading.start, end), []
        spans.append(Span(heading.start, position))
    return spans + list(free_form_spans(prose, position, len(prose), loose, is_log))


def _continues(prose: str, entry: Heading, heading: Heading) -> bool:
    """Whether a later heading is still part of the entry."""
    deeper = heading.level > entry.level
    if deeper and part_of(heading.text):
        return True
    if named := read_id(heading.text):
        return deeper and f"[{named.id}]" not in heading.text and not _follows_rule(prose, heading.start)
    if deeper:
        return not (_follows_rule(prose, heading.start) and find_when(heading.text))
    if _follows_rule(prose, heading.start) or find_when(heading.text) or re.search(PLACEHOLDER, heading.text):
        return False
    is_shell_comment = heading.level == 1 and not prose.endswith("\n\n", 0, heading.start)
    return is_shell_comment or part_of(heading.text) is not None


def _follows_rule(prose: str, position: int) -> bool:
    return prose[max(position - 40, 0) : position].rstrip().endswith("\n---")


def _before_appended_note(prose: str, start: int, end: int) -> int:
    """A dated bullet or paragraph after an entry's closing rule is a note of its own."""
    rule = prose.find("\n---\n", start, end)
    if rule < 0 or end - rule < 16:
        return end
    following = end - len(prose[rule + 5 : end].lstrip("\n"))
    return following if is_dated_item(prose[following : min(following + 80, end)]) else end
