"""Find the notes that are written as bullets or paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from learnings.base.text import measure_width
from learnings.logs.dated_lines import find_later_stamps, read_stamp
from learnings.logs.dates import When, find_when
from learnings.logs.guides import count_guide_signs
from learnings.logs.headings import MARK, PLACEHOLDER, Span, find_text_lines, has_text
from learnings.logs.labels import read_label_part
from learnings.logs.vocabulary import BOOKKEEPING, CATEGORIES, ID, read_field_key, read_tag, simplify_name

_BULLET = r"(?:[-*+] |\d{1,3}\. )"
# The first line of a bullet, or of a paragraph that starts with a year: `[2026…`, `**2026…` or `2026…`.
_ITEM = rf"(?m)^(?:{_BULLET}|(?=\\?\[\d{{4}})|(?=\*\*\d{{4}})|(?<=\n\n)(?=\d{{4}})).{{1,300}}"
# A break before an indented line that is neither a bullet nor a field, and so only goes on with the one above.
_WRAP = r"\n {2,4}(?![-*+] |\d+\. |\**[\w -]{1,24}\**[:：]|[|\s\x01])"
# A line that explains the log's words: a table's row, "Categories: …" or "`pending` — not yet looked at".
_LEGEND = r"\|.*\||^\W*(?i:categories|areas|statuses|priorities)\b|^\W*`?\w+`?\W*(?:[:：]|[—–-] )"
_LABELLED = r"[-*+] \**(?P<label>[\w -]{1,24})\**[:：]\** ?(?P<text>.+)"
_ADVICE = (
    r"(?i)^\W*(?:\d+\. )?(?:always|never|do not|don['’]t|avoid|use|check|ask|keep|confirm|prefer)\b"
    r"|不要|必须|务必|记得|禁止|别|先|要"
)


class _Item(NamedTuple):
    start: int
    line: str


def is_dated_item(line: str) -> bool:
    """Whether a bullet or paragraph leads with a date or an identifier."""
    body = re.sub(rf"^{_BULLET}", "", line)
    found = find_when(body[:60])
    if found and not simplify_name(body[: found.start]):
        return True
    return bool(re.match(rf"id:(?: |$)|[`*\\\[]+{ID}", body))


def is_short(line: str) -> bool:
    return len(line.encode()) <= 30


def may_end_a_run(line: str) -> bool:
    """Whether earlier releases may have read it as part of the note above. A plain field under it marks that note."""
    if not re.match(_BULLET, line):
        return is_dated_item(line)
    return not is_dated_item(line) and _was_passed_over(line)


def _was_passed_over(line: str) -> bool:
    return is_short(line) or bool(re.search(_LEGEND, line))


def find_item_spans(prose: str, start: int, end: int, group_date: When | None, is_whole_log: bool) -> list[Span]:
    """Find the bullets and dated paragraphs that are notes.

    Unless they are the whole log, an undated one may belong to an introduction, so it is judged more strictly.
    """
    items = _find_items(prose, start, end)
    lines = re.compile(r"(?m)^\d{4}.{1,300}").finditer(prose, start, items[0].start if items else end)
    stamped = [line for line in lines if read_stamp(line[0])]  # the first has no blank line above it
    # One dated line above a list is a remark about that list.
    has_list = any(re.match(_BULLET, item.line) and not _is_field(item.line) for item in items)
    if len(stamped) > (1 if has_list else 0):
        items.insert(0, _Item(stamped[0].start(), stamped[0][0]))
    dated = [item for item in items if is_dated_item(item.line)]
    if not dated:
        return _find_undated_spans(prose, items, end, group_date, is_whole_log)
    first = dated[0]
    is_bullet = first.line[0] in "-*+" and not first.line.startswith("**")
    if not is_bullet:  # the bullets under a dated paragraph are its details
        wholes = _make_spans([first, *_drop_later_lines(prose, dated)], end, group_date)
        return [span for whole in wholes for span in _split_dated_lines(prose, whole)]
    index = items.index(first)
    earlier = _find_undated_spans(prose, items[:index], first.start, group_date, is_whole_log=False)
    later = [item for item in items[index:] if not _is_field(item.line)]
    return earlier + _make_spans(later, end, group_date)


def _drop_later_lines(prose: str, dated: list[_Item]) -> Iterator[_Item]:
    """The items after the first, without those within a paragraph, where wrapping may have put a date first."""
    for above, item in pairwise(dated):
        if not (read_stamp(above.line) and read_stamp(item.line)) or prose.endswith("\n\n", 0, item.start):
            yield item


def _split_dated_lines(prose: str, whole: Span) -> list[Span]:
    """Each dated line is a note, unless an earlier release read them as one and marked it."""
    stamps = find_later_stamps(prose, whole.start, whole.end).sure
    marks = MARK.findall(prose, stamps[-1].start, whole.end) if stamps and stamps[-1].is_bare else []
    if any("Status" not in mark for mark in marks):  # a Status alone is more likely written by hand
        stamps = [stamp for stamp in stamps if not stamp.is_bare]
    starts = [whole.start, *(stamp.start for stamp in stamps)]
    return _make_spans([_Item(start, "") for start in starts], whole.end, whole.group_date)


def find_bullet_spans(prose: str, start: int, end: int, group_date: When | None) -> list[Span]:
    """Take every bullet for a note. This is for a heading that says that they are mistakes or lessons."""
    return _make_spans([item for item in _find_items(prose, start, end) if has_text(item.line)], end, group_date)


def is_list_of_advice(text: str) -> bool:
    """Whether it is nothing but bullets that each stand alone, and not the steps or details of one note."""
    lines = [line for line in find_text_lines(re.sub(_WRAP, " ", text)) if not line.startswith((" ", "\t"))]
    if _is_advice_by_subject(lines):
        return True
    if len(lines) < 2 or not all(line[:2] in ("- ", "* ", "+ ") and _is_lesson(line) for line in lines):
        return False
    if any(map(_is_field, lines)):
        return False
    advice = [line for line in lines if re.search(_ADVICE, line)]
    return bool(advice) and all(line in advice or line.rstrip().endswith((".", "。")) for line in lines)


def _is_advice_by_subject(lines: list[str]) -> bool:
    """Bullets such as "**Prices**: always quote with tax". A legend or a note's fields have labels that we know."""
    found = [re.match(_LABELLED, line) for line in lines]
    labelled = [match for match in found if match and not _is_known_label(match["label"])]
    advice = [match for match in labelled if re.search(_ADVICE, match["text"])]
    return len(labelled) == len(lines) > 1 and 2 * len(advice) >= len(lines)


def _is_known_label(label: str) -> bool:
    is_category = simplify_name(label).replace(" ", "_") in CATEGORIES
    return bool(is_category or read_field_key(label) in BOOKKEEPING or read_label_part(label) or read_tag(label))


def _find_items(prose: str, start: int, end: int) -> list[_Item]:
    items = re.compile(rf"{_ITEM}(?:{_WRAP}.{{1,300}}){{0,20}}").finditer(prose, start, end)
    return [_Item(match.start(), re.sub(_WRAP, " ", match[0])) for match in items]


def _make_spans(items: list[_Item], end: int, group_date: When | None) -> list[Span]:
    """Each item runs up to the next, and the last up to `end`."""
    ends = [*(item.start for item in items[1:]), end]
    return [Span(item.start, stop, group_date) for item, stop in zip(items, ends, strict=False)]


def _find_undated_spans(
    prose: str, items: list[_Item], end: int, group_date: When | None, is_whole_log: bool
) -> list[Span]:
    if not is_whole_log and items and _has_lead_in(prose, items[0]):
        return []
    if _is_advice_by_subject([item.line for item in items]):
        lessons = [item for item in items if is_whole_log or not count_guide_signs(item.line)]
    else:
        lessons = [item for item in items if _is_lesson(item.line)]
        lessons = [item for item in lessons if (is_whole_log and not is_short(item.line)) or _is_standalone(item)]
    runs = _group_runs(lessons)
    wholes = _make_spans([run[0] for run in runs], end, group_date)
    return [span for run, whole in zip(runs, wholes, strict=True) for span in _split_run(prose, run, whole)]


def _group_runs(items: list[_Item]) -> list[list[_Item]]:
    """Group each bullet that earlier releases took for a note with those after it that they passed over."""
    runs: list[list[_Item]] = []
    is_in_a_note = False
    for item in items:
        if is_in_a_note and _was_passed_over(item.line):
            runs[-1].append(item)
        else:
            runs.append([item])
            is_in_a_note = not _was_passed_over(item.line)
    return runs


def _split_run(prose: str, run: list[_Item], whole: Span) -> list[Span]:
    """Make each bullet of a run an entry, unless a command has marked the run as a whole.

    Earlier releases read a run as one entry and stored its ref, so the first bullet's ref still covers it all.
    """
    if len(run) == 1 or MARK.search(prose, run[-1].start, whole.end):
        return [whole]
    first, *others = _make_spans(run, whole.end, whole.group_date)
    return [first._replace(ref_end=whole.end), *others]


def _has_lead_in(prose: str, item: _Item) -> bool:
    """Whether the line above the item ends in a colon, as "Write here when:" does."""
    before = prose[max(item.start - 200, 0) : item.start].rstrip("\n *").rpartition("\n")[2]
    return before.endswith((":", "：")) and not before.startswith("#")


def _is_standalone(item: _Item) -> bool:
    """Whether the item is more than a link, a field or a remark about the log."""
    is_link = re.fullmatch(rf"{_BULLET}\W*(?:\[.*\]\(.*\)|\S+\.md)\W*", item.line)
    return not (is_link or _is_field(item.line) or count_guide_signs(item.line))


def _is_field(line: str) -> bool:
    return not is_dated_item(line) and bool(re.match(r"[-*+] \**[\w -]{1,24}\**[:：]", line))


def _is_lesson(line: str) -> bool:
    if not has_text(line) or re.search(f"{PLACEHOLDER}|{_LEGEND}", line):
        return False
    words = simplify_name(re.sub(rf"^{_BULLET}", "", line))
    return not is_short(line) or " " in words or measure_width(words) - len(words) >= 4  # four Chinese characters
