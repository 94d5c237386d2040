"""Find the notes of a log that have no ID, among the titles, legends and templates around them."""

import re
from collections.abc import Iterator

from learnings.base.text import measure_width
from learnings.logs.bullets import find_item_spans, is_dated_item, is_list_of_advice
from learnings.logs.dates import When, find_when
from learnings.logs.guides import is_divider, is_guide, is_guide_heading
from learnings.logs.headings import MARK, PLACEHOLDER, Branch, Span, find_text_lines, has_text
from learnings.logs.labels import STORY_PARTS, find_labelled_parts, read_label_part
from learnings.logs.tables import find_row_spans
from learnings.logs.vocabulary import read_heading_part

# Headings over the entries.
_CONTAINER = (
    r"(?:(?:active|open|recent|latest|resolved|archived|pending|current|all) )?"
    r"(?:entries|log|history|records|learnings|lessons|errors|corrections|(?:feature )?requests)(?: log)?"
    r"|archived?|resolved|pending|open|active|.{0,6}(?:记录|日志|条目|列表)(?: .*)?"
)
# "1. …" or "Lesson #3: …".
_NUMBERED = r"\W{0,4}(?:\d{1,3}[.、)）:：]|[^\W\d]{1,10} ?#?\d{1,3} ?[:：.、])"


def find_note_spans(prose: str, start: int, end: int, branches: list[Branch]) -> Iterator[Span]:
    """Find the notes in a stretch of a log that holds no entry with an ID."""
    is_whole_file = start == 0 and end == len(prose)
    own_end = branches[0].heading.start if branches else end
    yield from _find_loose_notes(prose, start, own_end, None, is_whole_file and not branches)
    for branch in branches:
        yield from _find_notes_under(prose, branch, None, is_whole_file)


def _find_notes_under(prose: str, branch: Branch, group_date: When | None, is_whole_file: bool) -> Iterator[Span]:
    """Find the notes under a heading, which may be one note itself, a group of notes or a guide to the log."""
    heading = branch.heading
    body = prose[heading.end : branch.end]
    if re.search(PLACEHOLDER, heading.text):
        return
    if is_guide_heading(heading) and not _is_title(branch):
        if not re.search("example|示例|template|模板", heading.name):
            for child in branch.children:
                if child.heading.when:
                    yield from _find_notes_under(prose, child, None, is_whole_file)
    elif _has_notes_under(prose, branch):
        when = heading.when or group_date
        yield from _find_loose_notes(prose, heading.end, branch.own_end, when, is_whole_file and not branch.children)
        for child in branch.children:
            yield from _find_notes_under(prose, child, when, is_whole_file)
    elif _is_note(branch, body, is_whole_file):
        yield Span(heading.start, branch.end, group_date)


def _is_note(branch: Branch, body: str, is_whole_file: bool) -> bool:
    if has_text(body):
        return not is_guide(branch.heading, body)
    return bool(branch.heading.when and branch.heading.name and is_whole_file)


def _find_loose_notes(prose: str, start: int, end: int, group_date: When | None, is_whole_log: bool) -> list[Span]:
    """The bullets, paragraphs and table rows that have no heading of their own."""
    items = find_item_spans(prose, start, end, group_date, is_whole_log)
    spans = list(find_row_spans(prose, start, items[0].start if items else end, group_date))
    for item in items:
        spans += _split_at_table(prose, item)
    return spans


def _split_at_table(prose: str, item: Span) -> list[Span]:
    """A table that is not indented ends the bullet above it, whose stored ref still covers both."""
    rows = [row for row in find_row_spans(prose, item.start, item.end, item.group_date) if row.header[0] not in " \t"]
    table_start = prose.find(rows[0].header, item.start) if rows else item.start
    if table_start == item.start or not prose.startswith(("- ", "* ", "+ "), item.start):
        return [item]
    if MARK.search(prose, table_start, item.end):
        return [item]
    return [item._replace(end=table_start, ref_end=item.ref_end or item.end), *rows]


def _is_title(branch: Branch) -> bool:
    """Whether it is a file's title. A top heading such as `# 2026-03-04 Missed the ferry` is a note instead."""
    found = find_when(branch.heading.text)
    is_dated_note = found and found.start < 4 and branch.heading.name
    return branch.heading.level == 1 and not is_dated_note


def _has_notes_under(prose: str, branch: Branch) -> bool:
    """Whether what stands under the heading is several notes, rather than the text of one."""
    heading = branch.heading
    own_text = branch.own_text(prose)
    is_container = bool(re.fullmatch(_CONTAINER, heading.name))
    if _is_title(branch):
        return is_container or not _is_one_lesson(branch)
    if (is_container and not heading.when) or _is_group(branch, own_text):
        return True
    if any(read_label_part(child.heading.text) for child in branch.children):
        return False
    if is_divider(heading, own_text):
        return True
    if heading.when and heading.name and not is_container:
        return False
    return _is_over_table(prose, branch) or _is_topic(branch, own_text)


def _is_one_lesson(branch: Branch) -> bool:
    """Whether the headings under a title are the parts of one lesson, as in errors/2026-03-04.md."""
    parts = [read_label_part(child.heading.text) for child in branch.children]
    if any(child.heading.when or child.children for child in branch.children) or not all(parts):
        return False
    if re.search(r"\b(?:learnings|lessons|errors|mistakes|corrections)\b", branch.heading.name):
        return False
    return len(set(parts) & set(STORY_PARTS)) >= 2 and parts.count("problem") == 1


def _is_group(branch: Branch, own_text: str) -> bool:
    """Whether a heading only gathers notes, by day or by topic."""
    is_dated = bool(branch.heading.when)
    is_titled = bool(branch.heading.name)
    titles = [child.heading.text for child in branch.children]
    if not titles:
        return is_dated_item(own_text) and not (is_dated and is_titled)
    if any(map(read_heading_part, titles)):
        return False
    if not is_titled:
        has_bold_label = re.search(r"\*\*[:：]|[:：]\*\*", own_text)
        return not has_text(own_text) or not has_bold_label
    if all(find_when(title) or re.match(_NUMBERED, title) for title in titles):
        return not is_dated or not has_text(own_text)
    return not is_dated and not has_text(own_text)


def _is_over_table(prose: str, branch: Branch) -> bool:
    """A table with a line to introduce it is a list of notes. With more text, it supports one note."""
    rows = list(find_row_spans(prose, branch.heading.end, branch.own_end, None))
    if not rows:
        return False
    others = [line for line in find_text_lines(branch.own_text(prose)) if "|" not in line]
    if any(MARK.match(line) or any(find_labelled_parts(line)) for line in others):
        return False
    is_dated = any(find_when(prose[row.start : row.end]) for row in rows)
    most_other_lines = 2 if is_dated else 0
    return len(others) <= most_other_lines or (len(others) == 1 and _is_short_name(branch))


def _is_topic(branch: Branch, own_text: str) -> bool:
    """A word or two, such as "Travel", over bullets of advice."""
    if branch.children or not branch.heading.name or is_guide(branch.heading, own_text):
        return False
    return _is_short_name(branch) and is_list_of_advice(own_text)


def _is_short_name(branch: Branch) -> bool:
    name = branch.heading.name
    return len(name.split()) <= 2 and measure_width(name) - len(name) <= 4  # four Chinese characters
