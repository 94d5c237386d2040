"""An entry that is a row of a table. What has no column is written in its last cell, as `<br>Status: resolved`."""

import re
from dataclasses import dataclass

from learnings.base.files import hash_content
from learnings.base.lazy import lazy
from learnings.logs.dates import parse_when
from learnings.logs.entry import Entry
from learnings.logs.fields import Field
from learnings.logs.sections import Passage
from learnings.logs.tables import HEADER, ROW_MARK, Cell, is_mark, read_cells, read_columns
from learnings.logs.vocabulary import BOOKKEEPING, read_field_key

_SEEN_DATES = ("first_seen", "last_seen")
# A value must not end its cell or start another mark, so these are swapped for look-alikes, which keeps positions.
_INTO_CELL = str.maketrans("|<`", "｜＜｀")
_OUT_OF_CELL = str.maketrans("｜＜｀", "|<`")


@dataclass(frozen=True, eq=False)
class Row(Entry):
    header: str = ""  # the first two lines of its table

    @property
    def standalone_text(self) -> str:
        return self.header + self.text

    @lazy
    def first_line(self) -> str:
        """The row without its marks, so that a sighting's date cannot become the date of an undated row."""
        line = self.text.partition("\n")[0]
        return line[: self._marks[0].line_start] + line[self.marks_end :] if self._marks else line

    @lazy
    def ref(self) -> str:
        """Unlike an entry's ref, it does not hash the first line, which in a row holds the bookkeeping too."""
        return hash_content(f"{self.written_date}\n{self.wording}")[:8]

    @lazy
    def written_title(self) -> str | None:
        return None

    @property
    def title(self) -> str | None:
        return None

    @lazy
    def marks_end(self) -> int:
        return read_cells(self.text)[-1].end

    @lazy
    def _marks(self) -> list[Field]:
        """The `<br>Name: value` fields that commands added to its last cell."""
        last = read_cells(self.text)[-1]
        return [
            Field(
                read_field_key(match[1]), match[2].translate(_OUT_OF_CELL), match.start(2), match.start(), match.end()
            )
            for match in re.compile(ROW_MARK).finditer(self.text, last.start, last.end)
            if is_mark(match[1])
        ]

    @lazy
    def _cells(self) -> list[tuple[str, Cell]]:
        """Each with its column's key, and without the marks."""
        cells = read_cells(self.text)
        if self._marks:
            start = cells[-1].start
            cells[-1] = Cell(self.text[start : self._marks[0].line_start], start)
        keys = read_columns(self.header)
        return [(keys[index] if index < len(keys) else "other", cell) for index, cell in enumerate(cells)]

    @lazy
    def fields(self) -> list[Field]:
        """A field's `line_start` and `line_end` bound its cell's text, or its mark."""
        in_columns = [
            Field(key, cell.text.translate(_OUT_OF_CELL), cell.start, cell.start, cell.end)
            for key, cell in self._cells
            if key in BOOKKEEPING
        ]
        overriding = [mark for mark in self._marks if mark.key in _SEEN_DATES]
        return overriding + in_columns + [mark for mark in self._marks if mark not in overriding]

    def is_dated_by(self, field: Field) -> bool:
        """Whether the cell may be the row's only date. The ref then hashes it, so an update must go in a mark."""
        return field.key in _SEEN_DATES and field not in self._marks and not self.when("logged")

    @lazy
    def passages(self) -> list[Passage]:
        told = [(key, cell.text) for key, cell in self._cells if key not in BOOKKEEPING and cell.text]
        return [Passage(key, re.sub(r"<br ?/?>", "\n", text).replace("\\|", "|")) for key, text in told]

    @property
    def text_without_bookkeeping(self) -> str:
        return self.own_words

    @lazy
    def own_words(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    def _read_labelled_part(self, name: str) -> str:
        return ""  # its columns are its labels


def escape_for_cell(value: str) -> str:
    return value.translate(_INTO_CELL)


def restore_entry(file: str, line: int, standalone_text: str, group_date: str | None, rank: int = 0) -> Entry:
    """An entry as the history or the index stored it."""
    day = parse_when(group_date or "")
    if not standalone_text.startswith(("#", "- ")) and (header := re.match(HEADER, standalone_text)):
        return Row(file, line, standalone_text[header.end() :], group_date=day, rank=rank, header=header[0])
    return Entry(file, line, standalone_text, group_date=day, rank=rank)
