"""A file as clean text that still knows its bytes, so that an edit changes only its own."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from learnings.base.encodings import GBK, UTF8, WIDE, Stretch, byte_length, stretches

BOM = "\ufeff"
WHOLE = -1  # as an edit's start and end: every byte, byte-order marks too


class Edit(NamedTuple):
    """Replace `Source.text[start:end]`. Bytes go in as they are; text takes the encoding and line ends of its place."""

    start: int
    end: int
    new: str | bytes


class Source:
    """`text` has LF line ends and no byte-order marks, whatever `data` has."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.stretches = list(stretches(data)) or [Stretch(0, 0, UTF8, "")]
        self._cr_only = b"\n" not in data and b"\r" in data
        parts = [self._cleaned(stretch.text) for stretch in self.stretches]
        self._starts = [0, *accumulate(map(len, parts))][:-1]
        self.text = "".join(parts)

    def _cleaned(self, raw: str) -> str:
        text = raw.replace("\r\n", "\n").replace(BOM, "")
        return text.replace("\r", "\n") if self._cr_only else text

    def _index_at(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def byte_at(self, position: int) -> int:
        index = self._index_at(position)
        stretch, column = self.stretches[index], position - self._starts[index]
        if "\r" in stretch.text or BOM in stretch.text:
            for dropped in re.finditer(f"\r(?=\n)|{BOM}", stretch.text):
                # A position lies after a byte-order mark, but before the CR of its line end.
                if dropped.start() > column or (dropped.start() == column and dropped[0] == "\r"):
                    break
                column += 1
        return stretch.start + byte_length(self.data, stretch, column)

    def encoding_at(self, position: int) -> str:
        return self.stretches[self._index_at(position)].encoding

    def foreign(self) -> Iterator[tuple[int, str]]:
        """Yield the position and encoding of each stretch that is not UTF-8."""
        for start, stretch in zip(self._starts, self.stretches, strict=True):
            if stretch.encoding != UTF8:
                yield start, stretch.encoding

    @cached_property
    def is_wide(self) -> bool:
        return any(encoding in WIDE for _, encoding in self.foreign())

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line_at(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + 1

    def spliced(self, edits: Iterable[Edit]) -> bytes:
        """Apply edits that do not overlap. Insertions at one place keep their order."""
        parts: list[bytes] = []
        done = 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start == WHOLE and isinstance(edit.new, bytes):
                return edit.new
            new = edit.new if isinstance(edit.new, bytes) else self._encoded(edit.new, edit.start)
            parts += [self.data[done : self.byte_at(edit.start)], new]
            done = self.byte_at(edit.end)
        return b"".join([*parts, self.data[done:]])

    def _encoded(self, text: str, position: int) -> bytes:
        encoding = self.encoding_at(position)
        newline = self._newline_at(position)
        if encoding in WIDE:
            return text.replace("\n", newline).encode(encoding)
        # Only what joins a GBK line must be GBK; whole new lines are UTF-8.
        joined = text.partition("\n")[0] if encoding == GBK and self.text[position - 1 : position] not in "\n" else ""
        return joined.encode(GBK) + text[len(joined) :].replace("\n", newline).encode()

    def _newline_at(self, position: int) -> str:
        """The line end before this place, else the one after it."""
        if self._cr_only:
            return "\r"
        nearest = self.text.rfind("\n", 0, position)
        nearest = nearest if nearest >= 0 else self.text.find("\n")
        crlf = nearest >= 0 and self.data.startswith((b"\r", b"\0\r"), self.byte_at(nearest))
        return "\r\n" if crlf else "\n"
