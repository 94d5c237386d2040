"""Tables whose rows are entries, as opposed to legends, indexes, statistics and price lists."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from learnings.logs.dates import When, find_when
from learnings.logs.headings import PLACEHOLDER, Span, has_text
from learnings.logs.labels import read_label_part
from learnings.logs.vocabulary import BOOKKEEPING, ID_IN_TEXT, read_field_key, simplify_name

# A table's first two lines: the names of its columns, then `|---|---|`.
HEADER = r"[^\n|]*\|.*\n[ \t]*\|?[ \t]*:?-+:?[ \t]*\|[ \t|:-]*\n"
_TABLE = rf"(?m)^({HEADER})((?:(?![-*+#>] |##)[^\n|]*\|.*(?:\n|\Z))+)"
_BARRED_PARAGRAPH = r"(?m)^\|.*(?:\n.+)*"
_RULE_ROW = r"\|(?: ?:?-{2,}:? ?\|)+"
# What a command adds to a row that has no column for it.
ROW_MARK = r"<br>([A-Z][A-Za-z -]{1,20}): ((?:\\\||`[^`<\n]*`|[^<|\n])*)"
_COLUMNS = {
    "logged": r"when|day|date \w+|发现时间|发生日期|记录日期",
    "recurrence_count": r"count|times|times seen|recurrences?|repeats|次数",
    "status": r"state|处理状态",
    "problem": r"errors?|错误|错误信息|出错内容",
    "fix": r"resolution|处理|处理方式|做法|办法",
    "summary": r"what|note|内容|事项",
}


class Cell(NamedTuple):
    text: str
    start: int  # within its row

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_cells(row: str) -> list[Cell]:
    line = row.partition("\n")[0].rstrip()
    # A pipe that is escaped or in `code` does not separate cells.
    masked = re.sub(r"\\\||`[^`]*`", lambda match: "x" * len(match[0]), line)
    cells = []
    position = 0
    for piece in masked.split("|"):
        raw = line[position : position + len(piece)]
        padding = len(raw) - len(raw.lstrip()) if raw.strip() else min(len(raw), 1)
        cells.append(Cell(raw.strip(), position + padding))
        position += len(piece) + 1
    if masked.endswith("|"):
        cells.pop()
    return cells[1:] if masked.lstrip().startswith("|") else cells


@lru_cache(maxsize=256)
def read_columns(header: str) -> tuple[str, ...]:
    """For each column, the key of a field, the name of a part, or "other"."""
    return tuple(_read_column_key(cell.text) for cell in read_cells(header))


def _read_column_key(label: str) -> str:
    name = simplify_name(re.split(r"[(（]", label)[0])
    for key, spellings in _COLUMNS.items():
        if re.fullmatch(spellings, name):
            return key
    if read_field_key(name) in BOOKKEEPING:
        return read_field_key(name)
    return read_label_part(label) or "other"


def find_row_spans(
    prose: str, start: int, end: int, group_date: When | None, dated_only: bool = False
) -> Iterator[Span]:
    """The rows of each table of mistakes or lessons in a stretch of a file."""
    if prose.find("|", start, end) < 0:
        return
    for table in re.compile(_TABLE).finditer(prose, start, end):
        header, rows = table.groups()
        columns = read_columns(header)
        if not _is_lesson_table(columns, _strip_marks(rows), dated_only):
            continue
        for row in re.compile(r".+\n?").finditer(prose, table.start(2), table.end(2)):
            if _has_content(columns, _strip_marks(row[0])):
                yield Span(row.start(), row.end(), group_date, header)


def restore_rows(prose: str) -> str:
    """Give each row its line again, where a formatter that knows no tables filled them like a paragraph.

    Only spaces and line ends swap, so positions hold.
    """
    return re.sub(_BARRED_PARAGRAPH, _split_into_rows, prose) if "\n|" in prose or prose[:1] == "|" else prose


def _split_into_rows(paragraph: re.Match[str]) -> str:
    flat = paragraph[0].replace("\n", " ")
    rule = re.search(_RULE_ROW, flat)
    if not rule:
        return paragraph[0]
    row = rf"\|(?:[^|]*\|){{{rule[0].count('|') - 1}}}"
    rows = re.findall(row, flat)
    if " ".join(rows) == flat:
        return "\n".join(rows)
    is_filled = rule[0] not in paragraph[0].split("\n") and flat.endswith("|")
    if not is_filled:
        return paragraph[0]
    # Some row has a cell too few or too many, so each ends at the first two bars that could end it.
    shortest_row = rf"(\|(?:[^|]*\|){{{max(rule[0].count('|') - 2, 1)},}}?) (?=\|)"
    return re.sub(shortest_row, r"\1\n", flat)


def is_mark(label: str) -> bool:
    """Whether `<br>Label: …` in a cell is bookkeeping, rather than the writer's own text."""
    return read_field_key(label) in (*BOOKKEEPING, "unlisted")


def _strip_marks(rows: str) -> str:
    """Remove the marks, so that an ID in one cannot make the table look like an index, nor YYYY an example."""
    return re.sub(ROW_MARK, lambda match: "" if is_mark(match[1]) else match[0], rows)


def _is_lesson_table(columns: tuple[str, ...], rows: str, dated_only: bool) -> bool:
    is_dated = "logged" in columns and any(map(find_when, rows.split("\n")))
    explains = "fix" in columns or "cause" in columns
    if dated_only:  # outside a log, an undated table of errors and fixes is a reference
        return is_dated and explains and "problem" in columns
    if explains:
        return not {"problem", "summary", "details", "logged"}.isdisjoint(columns) or _has_only_lessons(columns)
    is_index = bool(ID_IN_TEXT.search(rows) or re.search(r"\]\(#|\.md\b", rows))
    has_a_date = not {"logged", "first_seen", "last_seen"}.isdisjoint(columns)
    return has_a_date and not is_index and ("problem" in columns or "summary" in columns)


def _has_only_lessons(columns: tuple[str, ...]) -> bool:
    """Whether the columns are like `| Topic | Lesson |`. With a status or a priority, it is a legend."""
    return "fix" in columns and "status" not in columns and "priority" not in columns


def _has_content(columns: tuple[str, ...], row: str) -> bool:
    """False for a blank row, an example, and a row of figures."""
    cells = zip(columns, read_cells(row), strict=False)
    told = " ".join(cell.text for key, cell in cells if key in ("problem", "summary", "cause", "fix"))
    return has_text(re.sub(r"\d", "", told)) and not re.search(PLACEHOLDER, row)
