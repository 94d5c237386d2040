"""Tell notes that have no ID from the titles, legends and templates around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.logs.dates import When, find_when
from learnings.logs.fences import HIDDEN
from learnings.logs.vocabulary import ID, field_key, part_of, plain_name

PLACEHOLDER = r"YYYY|\{\{|<(?:date|title)>|\[(?:[Dd]ate|DATE|[Tt]itle|日期|标题)\]|\[[A-Z]{2,8}-X{3,}"
# Headings over the entries, and headings over text about the log.
_CONTAINER = (
    r"(?:(?:active|open|recent|latest|resolved|archived|pending|current|all) )?"
    r"(?:entries|log|history|records|learnings|lessons|errors|corrections|(?:feature )?requests)(?: log)?"
    r"|archived?|resolved|pending|open|active|.{0,6}(?:记录|日志|条目|列表)(?: .*)?"
)
_ABOUT = (
    r"(?:\w+ ){0,2}(?:formats?|templates?|definitions?|legend|index|statistics|stats|guide|guidelines|instructions)"
    r"|(?:how|when|what) to (?:use|log|add|record|write|promote)\b.*|usage|purpose|about|overview|examples?|categories"
    r"|areas|statuses|status values|priorities|priority levels|(?:table of )?contents|skill extraction fields"
    r"|.{0,8}(?:统计|格式|模板|说明|索引|目录|指南|示例|规范|图例)"
)
_NUMBERED = r"\W{0,4}(?:\d{1,3}[.、)）:：]|[^\W\d]{1,10} ?#?\d{1,3} ?[:：.、])"
_ITEM = r"(?m)^(?:[-*+] |\d{1,3}\. |(?=\[\d{4})|(?=\*\*\d{4})|(?<=\n\n)(?=\d{4})).{1,300}"
_LEGEND = r"\|.*\||^\W*(?i:categories|areas|statuses|priorities)\b|^\W*`?\w+`?\W*(?:[:：]|[—–-] )"


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str


class Span(NamedTuple):
    start: int
    end: int
    group_date: When | None = None  # from a heading above the entry


class _Section(NamedTuple):
    heading: Heading
    end: int
    children: list["_Section"]

    @property
    def own_end(self) -> int:
        return self.children[0].heading.start if self.children else self.end


def free_form_spans(prose: str, start: int, end: int, headings: list[Heading], is_log: bool) -> Iterator[Span]:
    """Find the notes in a stretch of a file that holds no entry with an ID."""
    if start == end:
        return
    sections = _nested(headings, end)
    is_whole_file = start == 0 and end == len(prose)
    if is_log:
        own_end = sections[0].heading.start if sections else end
        yield from _items(prose, start, own_end, None, undated_too=is_whole_file and not sections)
        for section in sections:
            yield from _notes(prose, section, None, is_whole_file)
    else:
        yield from _dated_records(prose, sections)


def is_dated_item(line: str) -> bool:
    """Whether a bullet or paragraph leads with a date or an identifier."""
    body = re.sub(r"^(?:[-*+] |\d{1,3}\. )", "", line)
    found = find_when(body[:60])
    return bool(found and not plain_name(body[: found[1]])) or bool(re.match(rf"id: |[`*\[]+{ID}", body))


def _nested(headings: list[Heading], end: int) -> list[_Section]:
    sections, index = [], 0
    while index < len(headings):
        stop = index + 1
        while stop < len(headings) and _belongs_under(headings[index], headings[stop]):
            stop += 1
        section_end = headings[stop].start if stop < len(headings) else end
        children = [
            child._replace(level=max(child.level, headings[index].level + 1)) for child in headings[index + 1 : stop]
        ]
        sections.append(_Section(headings[index], section_end, _nested(children, section_end)))
        index = stop
    return sections


def _belongs_under(parent: Heading, heading: Heading) -> bool:
    if heading.level == parent.level > 1:
        return part_of(heading.text) is not None and part_of(parent.text) is None and bool(find_when(parent.text))
    return heading.level > parent.level


def _notes(prose: str, section: _Section, group_date: When | None, is_whole_file: bool) -> Iterator[Span]:
    heading = section.heading
    found = find_when(heading.text)
    name = plain_name(heading.text[: found[1]] + " " + heading.text[found[2] :] if found else heading.text)
    if re.search(PLACEHOLDER, heading.text):
        return
    when = found[0] if found else group_date
    is_about = not found and bool(re.fullmatch(_ABOUT, name))
    is_title = heading.level == 1 and not (found and found[1] < 4 and name)
    is_container = is_title or (not found and bool(re.fullmatch(_CONTAINER, name)))
    if is_about and not is_title:
        dated = (child for child in section.children if find_when(child.heading.text))
        for child in dated if not re.search("example|示例|template|模板", name) else ():
            yield from _notes(prose, child, None, is_whole_file)
    elif is_container or _is_group(prose, section, dated=bool(found), titled=bool(name)):
        undated_too = is_whole_file and not section.children
        yield from _items(prose, heading.end, section.own_end, when, undated_too)
        for child in section.children:
            yield from _notes(prose, child, when, is_whole_file)
    elif _has_text(prose[heading.end : section.end]) or (found and name and is_whole_file):
        yield Span(heading.start, section.end, group_date)


def _is_group(prose: str, section: _Section, dated: bool, titled: bool) -> bool:
    """Whether a heading only gathers notes, by day or by topic."""
    own_text = prose[section.heading.end : section.own_end].strip()
    titles = [child.heading.text for child in section.children]
    if not titles:
        return is_dated_item(own_text) and not (dated and titled)
    if any(map(part_of, titles)):
        return False
    if not titled:
        return not _has_text(own_text) or not re.search(r"\*\*[:：]|[:：]\*\*", own_text)
    if all(find_when(title) or re.match(_NUMBERED, title) for title in titles):
        return not dated or not _has_text(own_text)
    return not dated and not _has_text(own_text)


def _has_text(body: str) -> bool:
    """False for rules, hidden examples and a line such as "_Nothing yet._"."""
    words = plain_name(body.replace(HIDDEN, "").strip())
    return bool(words) and not re.fullmatch(r"(?:none|nothing|no \w+|empty|tbd|n a)(?: \w+){0,3}|暂无.{0,6}|无", words)


def _items(prose: str, start: int, end: int, group_date: When | None, undated_too: bool) -> Iterator[Span]:
    """Find notes written as bullets or paragraphs."""
    items = [(match.start(), match[0]) for match in re.compile(_ITEM).finditer(prose, start, end)]
    dated = [(position, line) for position, line in items if is_dated_item(line)]
    if dated and dated[0][1][0] in "-*+" and not dated[0][1].startswith("**"):
        starts = [position for position, line in items if position >= dated[0][0] and not _is_field(line)]
    elif dated:
        starts = [position for position, _ in dated]
    else:
        starts = [position for position, line in items if undated_too and _is_lesson(line)]
    for position, following in zip(starts, [*starts[1:], end], strict=False):
        yield Span(position, following, group_date)


def _is_field(line: str) -> bool:
    return not is_dated_item(line) and bool(re.match(r"[-*+] \**[\w -]{1,24}\**[:：]", line))


def _is_lesson(line: str) -> bool:
    return len(line.encode()) > 30 and _has_text(line) and not re.search(f"{PLACEHOLDER}|{_LEGEND}", line)


def _dated_records(prose: str, sections: list[_Section]) -> Iterator[Span]:
    """Guides, reports and heartbeat logs have dated headings too, but no priorities or summaries under them."""
    for section in sections:
        names = re.findall(r"(?m)^(?:- )?\*\*([^*\n:：]{1,20})", prose[section.heading.end : section.own_end])
        keys = set(map(field_key, names))
        if (
            section.heading.level > 1
            and len(keys & {"priority", "summary", "status"}) > 1
            and find_when(section.heading.text)
        ):
            yield Span(section.heading.start, section.end)
        else:
            yield from _dated_records(prose, section.children)
