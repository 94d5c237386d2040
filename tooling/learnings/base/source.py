"""A file as clean text that still knows its bytes, so that an edit changes only its own."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from learnings.base.encodings import STRAY_BYTES, UTF8, WIDE, Stretch, count_bytes, split_stretches
from learnings.base.errors import LearningsError

BOM = "\ufeff"
WHOLE = -1  # as an edit's start and end: every byte, byte-order marks too


class Edit(NamedTuple):
    """Replace `Source.text[start:end]`. Bytes go in as they are; text takes the encoding and line ends of its place."""

    start: int
    end: int
    new: str | bytes


def count_common_start(a: str, b: str) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


class Source:
    """`text` has LF line ends and no byte-order marks, whatever `data` has. `named` is a user's legacy encoding."""

    def __init__(self, data: bytes, named: str = "") -> None:
        self.data = data
        self.named = named
        self.stretches = list(split_stretches(data, named)) or [Stretch(0, 0, UTF8, "")]
        self._is_cr_only = b"\n" not in data and b"\r" in data
        parts = [self._clean_text(stretch.text) for stretch in self.stretches]
        self._starts = [0, *accumulate(map(len, parts))][:-1]
        self.text = "".join(parts)

    def _clean_text(self, raw: str) -> str:
        text = raw.replace("\r\n", "\n").replace(BOM, "")
        return text.replace("\r", "\n") if self._is_cr_only else text

    def _find_stretch_index(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def byte_at(self, position: int) -> int:
        """The offset in `data` of a position in `text`."""
        index = self._find_stretch_index(position)
        stretch = self.stretches[index]
        column = position - self._starts[index]
        if "\r" in stretch.text or BOM in stretch.text:
            for dropped in re.finditer(f"\r(?=\n)|{BOM}", stretch.text):
                # A position lies after a byte-order mark, but before the CR of its line end.
                if dropped.start() > column or (dropped.start() == column and dropped[0] == "\r"):
                    break
                column += 1
        return stretch.start + count_bytes(self.data, stretch, column)

    def foreign(self) -> Iterator[tuple[int, Stretch]]:
        """Yield each stretch that is not UTF-8, after its position."""
        for start, stretch in zip(self._starts, self.stretches, strict=True):
            if stretch.encoding != UTF8:
                yield start, stretch

    @cached_property
    def guessed(self) -> set[str]:
        """The characters that were read on a guess. Writing one would put the guess in place of the real text."""
        texts = (stretch.text for stretch in self.stretches if stretch.is_guessed)
        return {char for text in texts for char in text if not char.isascii()}

    @cached_property
    def is_wide(self) -> bool:
        return any(stretch.encoding in WIDE for _, stretch in self.foreign())

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line_at(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + 1

    def spliced(self, edits: Iterable[Edit]) -> bytes:
        """Return the file's bytes with the edits applied. They must not overlap; insertions keep their order."""
        parts: list[bytes] = []
        done = 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start == WHOLE and isinstance(edit.new, bytes):
                return edit.new
            start, end, new = self._narrow_edit(edit) if self.guessed else edit
            encoded = new if isinstance(new, bytes) else self._encode_text(new, start)
            parts += [self.data[done : self.byte_at(start)], encoded]
            done = self.byte_at(end)
        return b"".join([*parts, self.data[done:]])

    def _narrow_edit(self, edit: Edit) -> Edit:
        """Leave out what the edit repeats at either end, so that guessed text there keeps its bytes."""
        old, new = self.text[edit.start : edit.end], edit.new
        if isinstance(new, bytes) or self.guessed.isdisjoint(old):
            return edit
        head = count_common_start(old, new)
        tail = count_common_start(old[head:][::-1], new[head:][::-1])
        changed = new[head : len(new) - tail]
        if not self.guessed.isdisjoint(changed):
            raise self._explain_refusal(edit.start)
        return Edit(edit.start + head, edit.end - tail, changed)

    def _encode_text(self, text: str, position: int) -> bytes:
        stretch = self.stretches[self._find_stretch_index(position)]
        newline = self._choose_newline(position)
        if stretch.encoding in (UTF8, *WIDE):
            return text.replace("\n", newline).encode(stretch.encoding)
        # Only what joins a line must be in that line's encoding; whole new lines are UTF-8.
        is_line_start = self.text[position - 1 : position] in ("", "\n")
        joined = "" if is_line_start else text.partition("\n")[0]
        is_unsure = stretch.is_guessed or stretch.encoding == STRAY_BYTES
        try:
            encoded = joined.encode("ascii" if is_unsure else stretch.encoding)
        except UnicodeEncodeError as error:
            raise self._explain_refusal(position) from error
        return encoded + text[len(joined) :].replace("\n", newline).encode()

    def _explain_refusal(self, position: int) -> LearningsError:
        problem = f"line {self.line_at(position)} of the file is not UTF-8, and this change would garble it"
        return LearningsError("encoding", f"{problem}; convert the file first, as `learnings lint` says")

    def _choose_newline(self, position: int) -> str:
        """The line end before this place, else the one after it."""
        if self._is_cr_only:
            return "\r"
        nearest = self.text.rfind("\n", 0, position)
        if nearest < 0:
            nearest = self.text.find("\n")
        is_crlf = nearest >= 0 and self.data.startswith((b"\r", b"\0\r"), self.byte_at(nearest))
        return "\r\n" if is_crlf else "\n"
