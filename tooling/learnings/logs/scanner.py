"""Turn a file's bytes into entries."""

import re
from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property

from learnings.base.errors import LearningsError
from learnings.base.secrets import Secret, find_secrets, redact
from learnings.base.settings import Limits
from learnings.base.source import Source
from learnings.logs.entry import Entry
from learnings.logs.fences import Quoted, hide, quoted_ranges
from learnings.logs.outline import entry_spans
from learnings.logs.vocabulary import kind_of_file


@dataclass(frozen=True, eq=False)
class Log:
    """A Markdown file in a log folder. What lies between its entries stays in `source`."""

    name: str
    source: Source

    @property
    def holds_notes(self) -> bool:
        """True for a log or an archive; false for the guides and reports that people keep beside them."""
        return kind_of_file(self.name) is not None or "/archive/" in f"/{self.name}".lower()

    @cached_property
    def quoted(self) -> list[Quoted]:
        return quoted_ranges(self.source.text)

    @cached_property
    def prose(self) -> str:
        return hide(self.source.text, self.quoted)

    @cached_property
    def secrets(self) -> list[Secret]:
        return find_secrets(self.source.text)

    def redacted(self, entries: list[Entry]) -> list[Entry]:
        """For many of its entries, one look at the whole file is quicker than one at each."""
        if len(entries) > len(self.entries) // 4:
            starts = [secret.start for secret in self.secrets]
            suspects = {each for each in entries if bisect(starts, each.start - 1) < bisect(starts, each.end - 1)}
        else:
            suspects = set(entries)
        return [replace(each, text=redact(each.text)) if each in suspects else each for each in entries]

    @cached_property
    def entries(self) -> list[Entry]:
        text, entries, line, position = self.source.text, [], 1, 0
        for start, end, group_date in entry_spans(self.prose, self.holds_notes):
            line += text.count("\n", position, start)
            position = start
            entries.append(Entry(self.name, line, text[start:end], start, group_date))
        return entries

    @cached_property
    def _by_id(self) -> dict[str | None, list[Entry]]:
        found: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.id, []).append(entry)
        return found

    def holders(self, identifier: str | None, ref: str) -> list[Entry]:
        """An entry and its exact copies."""
        return [entry for entry in self._by_id.get(identifier, ()) if entry.ref == ref]

    def byte_range(self, start: int, end: int) -> tuple[int, int]:
        return self.source.byte_at(start), self.source.byte_at(end)


def scan(name: str, data: bytes, limits: Limits | None = None) -> Log:
    """Any bytes can be scanned. With limits, a binary or oversized file is refused first."""
    if limits is None:
        return Log(name, Source(data))
    if _is_binary(data[:4096]):
        raise LearningsError("unreadable", "it is a binary file, not Markdown; move it away or rename it")
    log = Log(name, Source(data))
    if (position := _overlong_line(log.source.text, limits.line_length)) is not None:
        problem = f"line {log.source.line_at(position)} is over the limit of {limits.line_length:,} characters"
        raise LearningsError("over-limit", f"{problem}; shorten it, or raise limits.line_length in learnings.yaml")
    if log.source.text.count("\n## [") > limits.entries or len(log.entries) > limits.entries:
        problem = f"it holds more than the limit of {limits.entries:,} entries"
        raise LearningsError(
            "over-limit", f"{problem}; run `learnings archive`, or raise limits.entries in learnings.yaml"
        )
    return log


def _is_binary(start: bytes) -> bool:
    text = Source(start).text
    controls = len(re.findall(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]", text))
    return controls > len(text) / 50 and not re.search(r"(?m)^#{1,4} \S", text)


def _overlong_line(text: str, limit: int) -> int | None:
    start = 0
    while len(text) - start > limit:
        end = text.rfind("\n", start, start + limit + 1)
        if end < 0:
            return start
        start = end + 1
    return None
