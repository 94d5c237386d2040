"""One entry of a log. Everything is read from its text on first use, so a large log is quick to open."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from learnings.base.files import digest
from learnings.base.lazy import lazy
from learnings.base.secrets import redact
from learnings.base.text import one_line
from learnings.logs import vocabulary
from learnings.logs.dates import When, date_in_id, find_when, parse_when
from learnings.logs.fences import hide, quoted_ranges
from learnings.logs.fields import Field, Section, read_fields, read_sections
from learnings.logs.outline import IdHeading, read_id
from learnings.logs.sightings import Sighting, read_sighting
from learnings.logs.story import Passage, first_paragraph, from_first_sentence, passages

_KINDS = {prefix: kind for kind, prefix in vocabulary.PREFIXES.items()}
_TITLE_EDGES = " \t:：—–-|*`#,，"


@dataclass(frozen=True, eq=False)
class Entry:
    file: str
    line: int
    text: str
    start: int = 0  # within the text of its file
    group_date: When | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def place(self) -> tuple[str, int]:
        return self.file, self.line

    @property
    def is_archived(self) -> bool:
        return "/archive/" in f"/{self.file}".lower()

    @lazy
    def prose(self) -> str:
        """The text with fences and comments hidden."""
        return hide(self.text, quoted_ranges(self.text))

    @lazy
    def first_line(self) -> str:
        return self.text.partition("\n")[0]

    @lazy
    def id_heading(self) -> IdHeading | None:
        return read_id(self.first_line.lstrip("# \t\u3000\xa0")) if self.first_line.lstrip().startswith("#") else None

    @lazy
    def id(self) -> str | None:
        return self.id_heading.id if self.id_heading else None

    @lazy
    def ref(self) -> str:
        """A short hash of the entry's wording, which bookkeeping does not change."""
        return digest(f"{self.first_line.strip()}\n{self.logged}\n{self.wording}")[:8]

    @property
    def prefix(self) -> str:
        return self.id.partition("-")[0] if self.id else vocabulary.PREFIXES[self.kind]

    @lazy
    def kind(self) -> str:
        by_prefix = _KINDS.get(self.id.partition("-")[0]) if self.id else None
        return by_prefix or vocabulary.kind_of_file(self.file) or "learning"

    @lazy
    def title(self) -> str | None:
        if self.id_heading:
            title = self.id_heading.rest
        else:
            title = re.sub(rf"^\s*(?:#+|[-*+] |\d+\. )\s*(?:id: |\W*{vocabulary.ID}\W*)?", "", self.first_line)
        if found := find_when(title):
            before, after = title[: found[1]], title[found[2] :]
            if not vocabulary.plain_name(before):
                title = after.lstrip("])）】")
            elif not vocabulary.plain_name(after):
                title = before.rstrip("[(（【")
        return re.sub(r"^\[([^]]*)\]$", r"\1", title.replace("**", "").strip(_TITLE_EDGES)) or None

    @lazy
    def fields(self) -> list[Field]:
        return list(read_fields(self.prose))

    @lazy
    def _first_fields(self) -> dict[str, Field]:
        return {field.key: field for field in reversed(self.fields)}

    def field(self, key: str) -> Field | None:
        """The first of its name: a later Status line is usually about something else."""
        return self._first_fields.get(key)

    def value(self, key: str) -> str | None:
        field = self._first_fields.get(key)
        return (field.value.strip("`") or None) if field else None

    def values(self, key: str) -> list[str]:
        return [field.value for field in self.fields if field.key == key] if key in self._first_fields else []

    def when(self, key: str) -> When | None:
        return parse_when(self.value(key) or "")

    def links(self, key: str) -> list[str]:
        """The IDs, and the refs of entries without one, that a field names."""
        found: list[str] = []
        for field in self.fields if key in self._first_fields else ():
            if field.key == key:
                sub_list = re.match(r"(?:\n[ \t]+[-*] .*)*", self.prose[field.line_end : field.line_end + 2000])
                value = field.value or (sub_list[0] if sub_list else "")
                found += vocabulary.ID_IN_TEXT.findall(value) + re.findall(r"(?:^|, )([0-9a-f]{8})(?=$|,)", value)
        return list(dict.fromkeys(found))

    @property
    def evidence(self) -> list[str]:
        """The IDs and refs that a proposal cites."""
        if self.kind != "proposal":
            return []
        cited = self.part("evidence") or self.value("evidence") or ""
        cited = re.sub(r"\b(?:lrn|err|feat)-\d[a-z0-9-]*", lambda lower: lower[0].upper(), cited)
        return list(dict.fromkeys(re.findall(rf"(?<![\w-])(?:{vocabulary.ID}|[0-9a-f]{{8}}(?![\w-]))", cited)))

    def line_of(self, field: Field) -> int:
        return self.line + self.text.count("\n", 0, field.start)

    @property
    def is_open(self) -> bool:
        return self.status not in (*vocabulary.CLOSED, "active") and not self.is_archived

    @lazy
    def sections(self) -> list[Section]:
        return read_sections(self.prose)

    @lazy
    def passages(self) -> list[Passage]:
        return passages(self.text, self.fields, self.sections)

    def part(self, name: str) -> str:
        return next((passage.text for passage in self.passages if passage.part == name), "")

    @lazy
    def wording(self) -> str:
        """What the entry says, without its bookkeeping. Copies share it."""
        told = (passage.text for passage in self.passages if passage.part not in ("resolution", "metadata"))
        return one_line(" ".join([self.title or "", *told]))

    @lazy
    def summary(self) -> str | None:
        """The Summary section, else the best stand-in."""
        title = self.title or ""
        is_sentence = " " in title or not title.isascii()
        chosen = self.part("summary") or (title if is_sentence else "") or self.part("problem")
        if not chosen:
            told = [passage.text for passage in self.passages if passage.part != "metadata"]
            chosen = next(filter(None, [*map(from_first_sentence, told), title, *told]), "")
        return first_paragraph(chosen) or None

    @lazy
    def headline(self) -> str:
        """One line to show, with no secret in it."""
        return redact(self.summary or self.title or self.first_line)

    @lazy
    def status(self) -> str | None:
        value = self.value("status")
        return vocabulary.read_status(value, self.kind == "proposal") if value else None

    @property
    def priority(self) -> str | None:
        return vocabulary.read_priority(self.value("priority") or "")

    @lazy
    def logged(self) -> When | None:
        """The Logged field, else the date in the heading, in the ID, or of the day that the entry is listed under."""
        if written := self.when("logged"):
            return written
        if self.id:
            return date_in_id(self.id)
        return parse_when(self.first_line) or self.group_date or date_in_id(self.first_line[:40])

    @lazy
    def is_untrusted(self) -> bool:
        return any(re.search(r"(?i)(?:^|[,;(\[]\s*)\W*untrusted\b", value) for value in self.values("source"))

    @lazy
    def seen(self) -> list[Sighting]:
        """Every Seen line that has a date, trusted or not."""
        return [sighting for value in self.values("seen") if (sighting := read_sighting(value))]

    @lazy
    def sightings(self) -> list[Sighting]:
        """The sightings that count: trusted Seen lines, and the Logged time if none falls on its day."""
        if self.is_untrusted or self.kind == "proposal":
            return []
        trusted = [sighting for sighting in self.seen if not sighting.is_untrusted]
        if self.logged and all(sighting.when.day != self.logged.day for sighting in trusted):
            return [Sighting(self.logged), *trusted]
        return trusted

    @lazy
    def written_count(self) -> int:
        number = re.match(r"\W{0,3}(\d{1,3}(?:,\d{3})+|\d{1,9})(?![\d/-])", self.value("recurrence_count") or "")
        return int(number[1].replace(",", "")) if number else 0

    @lazy
    def count(self) -> int:
        if self.is_untrusted or self.kind == "proposal":
            return 0
        last_seen = self.when("last_seen")
        since = [seen for seen in self.seen if last_seen and not seen.is_untrusted and seen.when.follows(last_seen)]
        return max(len(self.sightings), self.written_count + len(since), 1)

    @lazy
    def times(self) -> list[When]:
        """When it is known to have happened. First-Seen and Last-Seen date what only the counter records."""
        times = [sighting.when for sighting in self.sightings]
        if self.count > len(times):
            days = {when.day for when in times}
            ends = {when.day: when for key in ("first_seen", "last_seen") if (when := self.when(key))}
            times += [when for day, when in ends.items() if day not in days]
        return sorted(times, key=lambda when: (when.day, when.instant))

    @property
    def last_activity(self) -> date | None:
        """When it was last logged, seen, resolved or promoted."""
        written = [parse_when(value) for key in ("resolved", "promoted", "status") for value in self.values(key)]
        whens = [self.logged, self.when("last_seen"), *self.times, *written]
        return max((when.day for when in whens if when), default=None)

    def pointer(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "id": self.id, "ref": self.ref}

    def as_json(self) -> dict[str, Any]:
        return {
            **self.pointer(),
            "kind": self.kind,
            "title": self.title and redact(self.title),
            "summary": self.summary and self.headline,
            "status": self.status,
            "priority": self.priority,
            "area": (area := self.value("area")) and redact(area),
            "logged": self.logged and str(self.logged),
            "count": self.count,
            "pattern_key": (key := self.value("pattern_key")) and redact(key),
            "see_also": self.links("see_also"),
            "untrusted": self.is_untrusted,
            "text": self.text,
        }
