"""Turn a file's bytes into entries."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, partial

from learnings.base.errors import LearningsError
from learnings.base.files import ARCHIVE_OR
from learnings.base.secrets import Secret, find_secrets, redact
from learnings.base.settings import Limits
from learnings.base.source import Source
from learnings.logs.dates import When, parse_when
from learnings.logs.entry import Entry
from learnings.logs.fences import Quoted, find_quoted_ranges, hide_ranges
from learnings.logs.freeform import find_note_spans
from learnings.logs.outline import NoteFinder, find_entry_spans
from learnings.logs.row import Row
from learnings.logs.side_files import SideFile
from learnings.logs.tables import restore_rows
from learnings.logs.vocabulary import infer_file_kind


@dataclass(frozen=True, eq=False)
class Log:
    """A Markdown file in a log folder. What lies between its entries stays in `source`."""

    name: str
    source: Source

    @property
    def holds_notes(self) -> bool:
        """True for a log or an archive; false for the guides and reports that people keep beside them."""
        return infer_file_kind(self.name) is not None or "/archive/" in f"/{self.name}".lower()

    @cached_property
    def quoted(self) -> list[Quoted]:
        return find_quoted_ranges(self.source.text)

    @cached_property
    def prose(self) -> str:
        return restore_rows(hide_ranges(self.source.text, self.quoted))

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.source.text)

    def redacted(self, entries: list[Entry]) -> list[Entry]:
        """The given entries of this log, with their secrets redacted."""
        suspects = set(entries)
        if len(entries) > len(self.entries) // 4:  # one look at the whole file is then quicker than one at each
            starts = [secret.start for secret in self.secrets]
            suspects = {entry for entry in entries if bisect_left(starts, entry.start) < bisect_left(starts, entry.end)}
        return [replace(entry, text=redact(entry.text)) if entry in suspects else entry for entry in entries]

    @cached_property
    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        text = self.source.text
        line = 1
        position = 0
        for start, end, group_date, header, ref_end in find_entry_spans(self.prose, self._choose_note_finder()):
            line += text.count("\n", position, start)
            position = start
            rank = entries[-1].rank + 1 if entries and entries[-1].line == line else 0
            if header:
                row = self._read_row(start, end)
                entries.append(Row(self.name, line, row, start, group_date, rank=rank, header=header))
            else:
                entries.append(Entry(self.name, line, text[start:end], start, group_date, text[end:ref_end], rank))
        return entries

    def _read_row(self, start: int, end: int) -> str:
        """Its text, with the line ends that `restore_rows` gave it."""
        pairs = zip(self.source.text[start:end], self.prose[start:end], strict=True)
        return "".join(restored if restored in " \n" else written for written, restored in pairs)

    def _choose_note_finder(self) -> NoteFinder:
        if self.holds_notes:
            return partial(find_note_spans, self.prose)
        return SideFile(self.name, self.prose, self._read_front_matter_date()).find_spans

    def _read_front_matter_date(self) -> When | None:
        if not (self.quoted and self.source.text.startswith("---") and self.quoted[0].start == 0):
            return None
        line = re.search(r"(?im)^(?:date|created|logged):(.*)", self.source.text[: self.quoted[0].end])
        return parse_when(line[1]) if line else None

    @cached_property
    def _by_id(self) -> dict[str | None, list[Entry]]:
        found: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.id, []).append(entry)
        return found

    def holders(self, identifier: str | None, ref: str) -> list[Entry]:
        """The entry with this ID and ref, and its exact copies."""
        return [entry for entry in self._by_id.get(identifier, ()) if entry.ref == ref]

    def byte_range(self, start: int, end: int) -> tuple[int, int]:
        return self.source.byte_at(start), self.source.byte_at(end)


def scan_log(name: str, data: bytes, limits: Limits | None = None, encoding: str = "") -> Log:
    """Any bytes can be scanned. With limits, a binary or oversized file is refused first."""
    if limits is None:
        return Log(name, Source(data, encoding))
    if _is_binary(data[:4096]):
        raise LearningsError("unreadable", "it is a binary file, not Markdown; move it away or rename it")
    log = Log(name, Source(data, encoding))
    position = _find_overlong_line(log.source.text, limits.line_length)
    if position is not None:
        problem = f"line {log.source.line_at(position)} is over the limit of {limits.line_length:,} characters"
        raise LearningsError("over-limit", f"{problem}; shorten it, or raise limits.line_length in learnings.yaml")
    if log.source.text.count("\n## [") > limits.entries or len(log.entries) > limits.entries:
        problem = f"it holds more than the limit of {limits.entries:,} entries"
        raise LearningsError("over-limit", f"{problem}; {ARCHIVE_OR}raise limits.entries in learnings.yaml")
    return log


def _is_binary(start: bytes) -> bool:
    text = Source(start).text
    controls = len(re.findall(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]", text))
    return controls > len(text) / 50 and not re.search(r"(?m)^#{1,4} \S", text)


def _find_overlong_line(text: str, limit: int) -> int | None:
    """Where the first line longer than the limit starts, or None."""
    start = 0
    while len(text) - start > limit:
        end = text.rfind("\n", start, start + limit + 1)
        if end < 0:
            return start
        start = end + 1
    return None
