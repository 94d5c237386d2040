"""See through what Markdown formatters, such as prettier and mdformat, do to a log without changing its meaning."""

import re

from learnings.base.text import collapse_whitespace
from learnings.logs.vocabulary import BOOKKEEPING, read_field_key, read_heading_part, read_tag

LONG_RULE = "_" * 70  # how mdformat writes `---`
BOLD_LABEL = r"(?<!\S)(?:\*\*|__)([^\W\d_][\w -]{0,29}?)(?:(?:\*\*|__) ?[:：]|[:：](?:\*\*|__))"

_BULLET = r"[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+"
# The start of a line that no paragraph runs into: a blank, heading, table, quotation, rule, marker or hidden text.
_BREAK = r"(?:\|.*\|$|[ \t]*(?:$|#{1,6}[ \[]|[>\x01]|[-_=*<]{3,}(?: |$)))"
_PARAGRAPH = rf"(?m)^(?!{_BREAK})(?P<bullet>{_BULLET})?.+(?:\n(?!{_BREAK}|{_BULLET}).+)*"
_PLAIN_LABEL = r"(?<!\S)(?=([^\W\d_][\w-]{0,20}(?: \w{1,12})?)(?::(?!\S)|：))"
_LEADING_LABEL = r"[ \t]*(?:\*\*|__)?([^\W\d_][\w -]{0,29}?)(?:\*\*|__)? ?[:：](?:\*\*)?"
_SURE_FIELD = (
    r"(?:Status|Priority): +(?P<tag>\w+) *(?=$| [A-Z][\w -]{1,20}: )|Source: +untrusted"
    r"|(?:Recurrence-Count|Pattern-Key|First-Seen|Last-Seen|See Also|Duplicate-Of|Distinct-From|Superseded-By): "
)
_HEAD_KEYS = BOOKKEEPING | {"target", "section", "basis", "decided", "counted", "hash", "elsewhere", "undo"}
# Bullets that end in someone's own words, where "Status: …" may start a line by chance, and other long ones.
_NOTE_KEYS = ("seen", "settled", "resolved", "resolution")
_LIST_KEYS = ("promoted", "see_also", "duplicate_of", "distinct_from", "superseded_by", "source", "unlisted")
_OPEN_LABEL = re.compile(r":(?:\*\*)?\n")
_BREAK_BEFORE_TIME = r"(?<=\d{4}-\d\d-\d\d)\n(?=\d\d?:\d\d)"
_SEPARATORS = ("| ", "｜ ", "· ")
_CODE = r"(?P<code>(?P<ticks>`+)[^`].*?(?P=ticks))"
_WIDE = r"[\u2e80-\u9fff\uff00-\uffef]"


def unwrap_fields(prose: str) -> str:
    """An entry's prose with each field on a line of its own. Only spaces and line ends swap, so positions hold."""
    if not _may_be_wrapped(prose):
        return prose
    first_section = re.search(r"\n#{2,6} ", prose)
    head_end = first_section.start() if first_section else len(prose)

    def unwrap(paragraph: re.Match[str]) -> str:
        bullet = paragraph["bullet"] or ""
        if ":" not in paragraph[0] and "：" not in paragraph[0]:
            return paragraph[0]
        text = paragraph[0].removeprefix(bullet).replace("\\\n", " \n")  # mdformat's hard line break
        is_in_head = paragraph.start() < head_end
        if bullet and paragraph.start() > 0 and not (is_in_head and _has_joined_field(text)):
            return bullet + _join_bullet(text)
        return bullet + _split_paragraph(text, is_in_head)

    return re.sub(_PARAGRAPH, unwrap, prose)


def _may_be_wrapped(prose: str) -> bool:
    """A quick test, which the usual entry fails: its bold fields start their lines, and its bullets have one line."""
    return "\n**" not in prose or " **" in prose or "\n  " in prose or "\\" in prose or bool(_OPEN_LABEL.search(prose))


def _read_leading_key(line: str) -> str:
    label = re.match(_LEADING_LABEL, line)
    return read_field_key(label[1]) if label else ""


def _has_joined_field(bullet: str) -> bool:
    """A line such as `**Status**: …` right under a list is filled into its last bullet."""
    keys = {read_field_key(label[1]) for label in re.compile(BOLD_LABEL).finditer(bullet, 1)}
    return _read_leading_key(bullet) not in _NOTE_KEYS and not BOOKKEEPING.isdisjoint(keys)


def _join_bullet(text: str) -> str:
    """Join the indented lines that continue a bullet's value."""
    joined, *lines = text.split("\n")
    key = _read_leading_key(joined) if lines else ""
    for index, line in enumerate(lines):
        is_empty = key in BOOKKEEPING and bool(re.fullmatch(_LEADING_LABEL, joined))
        goes_on = key in _NOTE_KEYS or ((key in _LIST_KEYS or is_empty) and _read_leading_key(line) not in BOOKKEEPING)
        if not (goes_on and line.startswith("  ")):
            return "\n".join([joined, *lines[index:]])
        joined += f" {line}"
    return joined


def _split_paragraph(text: str, is_in_head: bool) -> str:
    """Give each field its line again, if the paragraph shows that it was filled."""
    flat = text.replace("\n", " ")
    labels = _find_labels(text, flat, is_in_head)
    if not _is_filled(text, labels, is_in_head):
        return re.sub(_BREAK_BEFORE_TIME, " ", text)
    characters = list(flat)
    for label in labels:
        # A bar or a dot separates fields that were written on one line.
        if label.start() > 0 and not flat.endswith(_SEPARATORS, 0, label.start()):
            characters[label.start() - 1] = "\n"
        # Prose that stood on the line under a status must not pass for its note, which a command replaces.
        word = re.compile(r" [a-z_]+ (?=[A-Z][a-z ]|[\u4e00-\u9fff])").match(flat, label.end())
        if word and read_field_key(label[1]) in ("status", "priority"):
            characters[word.end() - 1] = "\n"
    return "".join(characters)


def _find_labels(text: str, flat: str, is_in_head: bool) -> list[re.Match[str]]:
    """The labels that may have started a line. One without bold is known by its name, and only among its like."""
    starts_with_field = _read_leading_key(flat) in BOOKKEEPING
    if not (is_in_head or starts_with_field or re.match(BOLD_LABEL, flat)):
        return []
    labels = list(re.finditer(BOLD_LABEL, flat))
    starts_with_part = is_in_head and (first := re.match(_LEADING_LABEL, flat)) and read_heading_part(first[1])
    is_plain = (starts_with_field or starts_with_part) and not labels
    if "**Reason**:" in flat:  # someone's own words
        return labels
    may_hide_fields = is_in_head and not labels  # among bold labels, a plain one is part of a value
    end = 0
    for label in re.finditer(_PLAIN_LABEL, flat):
        is_bookkeeping = read_field_key(label[1]) in BOOKKEEPING
        is_known = is_bookkeeping or (is_in_head and read_heading_part(label[1]))
        stands_out = _is_line_start(text, label) or (may_hide_fields and _is_unmistakable(flat, label))
        if label.start() >= end and ((is_bookkeeping and stands_out) or (is_plain and is_known)):
            labels.append(label)
            end = label.end(1)
    return sorted(labels, key=lambda label: label.start())


def _is_unmistakable(flat: str, label: re.Match[str]) -> bool:
    """Whether it is a field even in the middle of a line of prose."""
    field = re.compile(_SURE_FIELD).match(flat, label.start())
    return bool(field and (not field["tag"] or read_tag(field["tag"])))


def _is_line_start(text: str, label: re.Match[str]) -> bool:
    return not text[text.rfind("\n", 0, label.start()) + 1 : label.start()].strip()


def _is_filled(text: str, labels: list[re.Match[str]], is_in_head: bool) -> bool:
    """Whether two fields share a line, or a line ends after a label or beside a separator."""
    keys = [read_field_key(label[1]) for label in labels]
    starts = {label.start() for label in labels}
    for index, label in enumerate(labels):
        neighbours = keys[max(index - 1, 0) : index + 1]
        is_story = is_in_head and index > 0 and read_heading_part(label[1])
        is_joined = not _is_line_start(text, label) and not text.endswith(_SEPARATORS, 0, label.start())
        if is_joined and (is_story or not _HEAD_KEYS.isdisjoint(neighbours)):
            return True
        if keys[index] in _HEAD_KEYS and text.startswith("\n", label.end()) and label.end() + 1 not in starts:
            return True
    return not _HEAD_KEYS.isdisjoint(keys) and bool(re.search(r"[|｜·]\n|\n[|｜·]", text))


def restore_labels(text: str) -> str:
    """Start a line at each bold label that follows another's value. Only spaces and line ends swap."""

    def split(paragraph: re.Match[str]) -> str:
        first = re.search(BOLD_LABEL, paragraph[0])
        if not first:
            return paragraph[0]
        head, rest = paragraph[0][: first.end()], paragraph[0][first.end() :]
        return head + re.sub(rf" (?={BOLD_LABEL})", "\n", rest)

    return re.sub(_PARAGRAPH, split, text) if " **" in text else text


def join_lines(text: str) -> str:
    return re.sub(r"[ \t]*\\?\n[ \t]*", " ", text)


def unescape_marks(text: str) -> str:
    """Drop the backslashes that keep `*`, `_` and brackets from being markup. Code keeps its own."""
    if "\\" not in text:
        return text
    # mdformat doubles every backslash, so beside a single one, as in `\\\\nas\\share`, a pair is meant.
    has_single = re.search(r"(?<!\\)\\[^\W_]", re.sub(_CODE, "", text))
    marks = r"*_\[\]<>#`&" if has_single else r"*_\[\]<>#`&\\"
    return re.sub(rf"\\(?P<mark>[{marks}])|{_CODE}", lambda found: found["mark"] or found["code"], text)


def normalise_markup(text: str) -> str:
    """A form of the text that is the same before and after a formatter."""
    text = re.sub(rf"{_CODE}|\\+(?=[^\w\s]|_)", lambda found: found["code"] or "", collapse_whitespace(text))
    emphasis = r"(?<![\w*])(?P<marks>__?)(?P<words>[^\s_].*?)(?P=marks)(?!\w)"

    def use_stars(found: re.Match[str]) -> str:
        return found["code"] or found["words"].join(["*" * len(found["marks"])] * 2)

    return re.sub(rf"(?<={_WIDE}) | (?={_WIDE})", "", re.sub(f"{_CODE}|{emphasis}", use_stars, text))


def is_same_text(a: str, b: str) -> bool:
    """Whether the two differ at most as a formatter makes them."""
    return a == b or normalise_markup(a) == normalise_markup(b)
