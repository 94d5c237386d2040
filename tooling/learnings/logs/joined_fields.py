"""Give each field its line again, where a formatter has joined or wrapped the lines of an entry."""

import re
from collections.abc import Iterator

from learnings.logs.labels import read_label_part
from learnings.logs.vocabulary import BOOKKEEPING, read_field_key, read_heading_part, read_tag

BOLD_LABEL = r"(?<!\S)(?:\*\*|__)([^\W\d_][\w -]{0,29}?)(?:(?:\*\*|__) ?[:：]|[:：](?:\*\*|__))"

_BULLET = r"[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+"
# The start of a line that no paragraph runs into: a blank, heading, table, quotation, rule, marker or hidden text.
_BREAK = r"(?:\|.*\|$|[ \t]*(?:$|#{1,6}[ \[]|[>\x01]|[-_=*<]{3,}(?: |$)))"
_PARAGRAPH = rf"(?m)^(?!{_BREAK})(?P<bullet>{_BULLET})?.+(?:\n(?!{_BREAK}|{_BULLET}).+)*"
_PLAIN_LABEL = r"(?<!\S)(?=([^\W\d_][\w-]{0,20}(?: \w{1,12})?)(?::(?!\S)|：))"
_LEADING_LABEL = r"[ \t]*(?:\*\*|__)?([^\W\d_][\w -]{0,29}?)(?:\*\*|__)? ?[:：](?:\*\*)?"
# Words after which a label or a date is part of the sentence.
_LEADS_ON = (
    r"(?i)(?:\b(?:on|of|in|at|to|by|as|for|from|with|since|until|before|after|than|like|and|or|see|the|an?|its|was|is"
    r"|had|has|due|dated|still|said|says|read|reads|set|got|(?:show|return|print|report|mark|display|logg?)(?:s|ed)?)"
    r"|[在于到至从自为是,，]|成了|写着|显示|返回|提示)\s*\Z"
)
# A status or priority that ends its paragraph, or a field that no sentence would hold.
_SURE_FIELD = (
    r"(?:Status: |Priority: |状态：|优先级：) *(?P<tag>[\w' ]{1,16}?) *(?=$| [A-Z][\w -]{1,20}: )"
    r"|Source: +untrusted|Seen: +\d{4}-\S+ \|"
    r"|(?:Recurrence-Count|Pattern-Key|First-Seen|Last-Seen|See Also|Duplicate-Of|Distinct-From|Superseded-By): "
)
_LOGGED_BY_COMMAND = r"(?s)\*\*Logged\*\*:\s+(\S+)\s.*\n- Seen:\s+\1\s+\|"
# After a field's label: its value, if a sentence follows that.
_VALUE_BEFORE_PROSE = {
    "status": r" [a-z_]+ (?=[A-Z][a-z ]|[\u4e00-\u9fff])",
    "priority": r" [a-z_]+ (?=[A-Z][a-z ]|[\u4e00-\u9fff])",
    "logged": r" \d{4}\S+(?: \d\d:\d\d\S*)? (?=[A-Z][a-z]* [a-z]+ \w|[\u4e00-\u9fff]{6})",
}
_DATE_AND_WRAPPED_PROSE = r" \d{4}\S+ [A-Z][a-z]*(?: .*)?\n[a-z]+\s"
_HEAD_KEYS = BOOKKEEPING | {"target", "section", "basis", "decided", "counted", "hash", "elsewhere", "undo"}
# Bullets that end in someone's own words, where "Status: …" may start a line by chance, and other long ones.
_NOTE_KEYS = ("seen", "settled", "resolved", "resolution")
_LIST_KEYS = ("promoted", "see_also", "duplicate_of", "distinct_from", "superseded_by", "source", "unlisted")
_OPEN_LABEL = re.compile(r":(?:\*\*)?\n")
_WORD_AFTER_DATE = re.compile(r"Logged\*\*: \S+ [A-Z]")
_BREAK_BEFORE_TIME = r"(?<=\d{4}-\d\d-\d\d)\n(?=\d\d?:\d\d)"
_SEPARATORS = ("| ", "｜ ", "· ")


def unwrap_fields(prose: str) -> str:
    """An entry's prose with each field on a line of its own. Only spaces and line ends swap, so positions hold."""
    if not _may_be_wrapped(prose):
        return prose
    first_section = re.search(r"\n#{2,6} ", prose)
    head_end = first_section.start() if first_section else len(prose)
    is_by_hand = not was_logged_by_command(prose)  # what `log` was told holds no field

    def unwrap(paragraph: re.Match[str]) -> str:
        bullet = paragraph["bullet"] or ""
        if ":" not in paragraph[0] and "：" not in paragraph[0]:
            return paragraph[0]
        text = paragraph[0].removeprefix(bullet).replace("\\\n", " \n")  # mdformat's hard line break
        is_in_head = paragraph.start() < head_end
        if bullet and paragraph.start() > 0 and not (is_in_head and _has_joined_field(text)):
            return bullet + _join_bullet(text)
        return bullet + _split_paragraph(text, is_in_head, is_by_hand)

    return re.sub(_PARAGRAPH, unwrap, prose)


def was_logged_by_command(prose: str) -> bool:
    """Whether `log` wrote the entry: it gives the first sighting a task, and the time of the Logged field."""
    return bool(re.search(_LOGGED_BY_COMMAND, prose))


def continues_a_sentence(text: str, position: int) -> bool:
    """Whether a word such as "with" or "showed" comes just before the position."""
    return bool(re.compile(_LEADS_ON).search(text, max(position - 20, 0), position))


def _may_be_wrapped(prose: str) -> bool:
    """A quick test, which the usual entry fails: its bold fields start their lines, and its bullets have one line."""
    if "\n**" not in prose or " **" in prose or "\n  " in prose or "\\" in prose:
        return True
    has_joined_sighting = prose.count(" Seen: ") != prose.count("- Seen: ")
    return has_joined_sighting or bool(_OPEN_LABEL.search(prose) or _WORD_AFTER_DATE.search(prose))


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


def _split_paragraph(text: str, is_in_head: bool, is_by_hand: bool) -> str:
    """Give each field its line again, if the paragraph shows that it was filled."""
    flat = text.replace("\n", " ")
    labels = _find_labels(text, flat, is_in_head)
    if is_by_hand and not re.search(BOLD_LABEL, flat):  # among bold labels, a plain one is part of a value
        labels = sorted([*labels, *_find_sure_labels(flat, labels)], key=lambda label: label.start())
    if not _is_filled(text, labels, is_in_head):
        return re.sub(_BREAK_BEFORE_TIME, " ", text)
    characters = list(flat)
    for label in labels:
        # A bar or a dot separates fields that were written on one line.
        if label.start() > 0 and not flat.endswith(_SEPARATORS, 0, label.start()):
            characters[label.start() - 1] = "\n"
        # Prose that stood on the line under a field must not pass for its remark, which a command replaces.
        pattern = _VALUE_BEFORE_PROSE.get(read_field_key(label[1]))
        if pattern and (value := re.compile(pattern).match(flat, label.end())):
            characters[value.end() - 1] = "\n"
    return "".join(characters)


def _find_labels(text: str, flat: str, is_in_head: bool) -> list[re.Match[str]]:
    """The labels that may have started a line. One without bold is known by its name, and only among its like."""
    starts_with_field = _read_leading_key(flat) in BOOKKEEPING
    if not (is_in_head or starts_with_field or re.match(BOLD_LABEL, flat)):
        return []
    labels = [label for label in re.finditer(BOLD_LABEL, flat) if not _is_quoted_label(text, label)]
    starts_with_part = is_in_head and (first := re.match(_LEADING_LABEL, flat)) and read_heading_part(first[1])
    is_plain = starts_with_field and not labels
    is_story = starts_with_part and not labels
    if "**Reason**:" in flat:  # someone's own words
        return labels
    end = 0
    for label in re.finditer(_PLAIN_LABEL, flat):
        is_bookkeeping = read_field_key(label[1]) in BOOKKEEPING
        is_known = is_bookkeeping or (is_in_head and read_heading_part(label[1]))
        is_among_its_like = (is_plain and is_known) or (is_story and _is_story_label(flat, label))
        if label.start() >= end and (is_among_its_like or (is_bookkeeping and _is_line_start(text, label))):
            labels.append(label)
            end = label.end(1)
    return sorted(labels, key=lambda label: label.start())


def _is_quoted_label(text: str, label: re.Match[str]) -> bool:
    """As in "start alerts with **Warning:**"."""
    is_known = read_field_key(label[1]) in _HEAD_KEYS or read_label_part(label[1])
    return not (is_known or _is_line_start(text, label)) and continues_a_sentence(text, label.start())


def _is_story_label(flat: str, label: re.Match[str]) -> bool:
    """Such as "Fix:". Pasted output is full of "Error:"."""
    is_part = read_heading_part(label[1]) not in (None, "error")
    return is_part and not label[1][0].islower() and not continues_a_sentence(flat, label.start())


def _find_sure_labels(flat: str, known: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The further labels that start a field even in the middle of a line of prose."""
    taken = {position for label in known for position in range(label.start(), label.end(1))}
    for label in re.finditer(_PLAIN_LABEL, flat):
        field = re.compile(_SURE_FIELD).match(flat, label.start())
        if not field or label.start() in taken:
            continue
        if not field["tag"] or (read_tag(field["tag"]) and not continues_a_sentence(flat, label.start())):
            yield label


def _is_line_start(text: str, label: re.Match[str]) -> bool:
    return not text[text.rfind("\n", 0, label.start()) + 1 : label.start()].strip()


def _is_filled(text: str, labels: list[re.Match[str]], is_in_head: bool) -> bool:
    """Whether two fields share a line, or a line ends after a label, in prose after a date or beside a separator."""
    keys = [read_field_key(label[1]) for label in labels]
    starts = {label.start() for label in labels}
    for index, label in enumerate(labels):
        neighbours = keys[max(index - 1, 0) : index + 1]
        is_story = is_in_head and index > 0 and read_heading_part(label[1])
        is_joined = not _is_line_start(text, label) and not text.endswith(_SEPARATORS, 0, label.start())
        if is_joined and (is_story or not _HEAD_KEYS.isdisjoint(neighbours)):
            return True
        if keys[index] == "logged" and re.compile(_DATE_AND_WRAPPED_PROSE).match(text, label.end()):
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
        return head + re.sub(
            rf" (?={BOLD_LABEL})", lambda gap: " " if continues_a_sentence(rest, gap.end()) else "\n", rest
        )

    return re.sub(_PARAGRAPH, split, text) if " **" in text else text
