"""One entry of a log, and what its text means: its name, summary, status, dates and count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from learnings.base.files import hash_content
from learnings.base.lazy import lazy
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace
from learnings.logs import vocabulary
from learnings.logs.dates import When, parse_when, read_path_date
from learnings.logs.entry_dates import find_date_in_opening, find_date_under_heading, find_written_date
from learnings.logs.entry_text import EntryText
from learnings.logs.joined_fields import was_logged_by_command
from learnings.logs.outline import IdHeading, read_id
from learnings.logs.sections import read_first_paragraph
from learnings.logs.sightings import Sighting, read_sighting
from learnings.logs.stated_counts import has_count_hint, read_stated_count
from learnings.logs.summary import choose_summary, cut_off_list, find_stand_ins, strip_lead
from learnings.logs.titles import Tagged, read_heading_fact, read_written_title, split_tags

_KINDS = {prefix: kind for kind, prefix in vocabulary.PREFIXES.items()}
_LOWER_CASE_ID = r"\b(?:lrn|err|feat)-\d[a-z0-9-]*"
_ID_OR_REF = rf"(?<![\w-])(?:{vocabulary.ID}|(?<![0-9a-f]{{8}}/)[0-9a-f]{{8}}(?![\w-]))"
# As a formatter leaves a Source line, once it has joined it to the text above.
_JOINED_UNTRUSTED = r"(?i)\b(source)\W{0,2}[:：](?:[^.:：]{0,60}[,;(\[])?\W{0,6}untrusted\b"
# As a status, after a status ("resolved, superseded by…"), or as a tag in the heading.
_OUTDATED_STATUS = rf"(?i)^\W*(?:{vocabulary.OUTDATED}|(?:wrong|incorrect)\W*$)|superseded"
_OUTDATED_TAG = rf"(?i)[\[(（【](?:{vocabulary.OUTDATED})(?: by [^\])]*)?[\])）】]"
_LEADING_NUMBER = r"\W{0,3}(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?![\d/-]|,\d{3})"  # "3" or "**1,200**", but no date

Place = tuple[str, int, int]


@dataclass(frozen=True, eq=False)
class Entry(EntryText):
    @property
    def place(self) -> Place:
        return self.file, self.line, self.rank

    @property
    def is_archived(self) -> bool:
        return "/archive/" in f"/{self.file}".lower()

    @property
    def standalone_text(self) -> str:
        """All that is needed to read it again away from its file."""
        return self.text

    @lazy
    def id_heading(self) -> IdHeading | None:
        if not self.first_line.lstrip().startswith("#"):
            return None
        return read_id(self.first_line.lstrip("# \t\u3000\xa0"))

    @lazy
    def id(self) -> str | None:
        return self.id_heading.id if self.id_heading else None

    @lazy
    def ref(self) -> str:
        """A short hash of the entry's wording, which bookkeeping does not change. Links and proposals store it."""
        if self.ref_tail:
            return Entry(self.file, self.line, self.text + self.ref_tail, group_date=self.group_date).ref
        return hash_content(f"{self.first_line.strip()}\n{self.written_date}\n{self.wording}")[:8]

    @property
    def prefix(self) -> str:
        return self.id.partition("-")[0] if self.id else vocabulary.PREFIXES[self.kind]

    @lazy
    def kind(self) -> str:
        by_prefix = _KINDS.get(self.id.partition("-")[0]) if self.id else None
        return (
            by_prefix or vocabulary.infer_file_kind(self.file) or vocabulary.infer_folder_kind(self.file) or "learning"
        )

    @lazy
    def written_title(self) -> str | None:
        return read_written_title(self.first_line, self.id_heading.rest if self.id_heading else None)

    @lazy
    def _tagged(self) -> Tagged:
        title = self.written_title
        opening = self.unescape(self.opening)
        if opening != self.first_line:
            title = read_written_title(opening, self.id_heading and self.unescape(self.id_heading.rest))
        # Only its Status line may say that a proposal was applied.
        return Tagged(title, {}) if self.kind == "proposal" else split_tags(title)

    @property
    def title(self) -> str | None:
        return self._tagged.title

    @lazy
    def _heading_facts(self) -> dict[str, str]:
        """The status and priority that its headings give. A field overrides them."""
        if self.kind == "proposal":
            return {}
        facts: dict[str, str] = {}
        for section in self.sections:
            if fact := read_heading_fact(section.title, self.prose[section.body_start : section.end]):
                key, meaning = fact
                facts[key] = meaning
        if self.id_heading:  # `## [ERR-20260304-001] [RESOLVED]` has a tag where the title would be
            facts |= split_tags(self.id_heading.rest.strip()).facts
        return facts | self._tagged.facts

    @property
    def evidence(self) -> list[str]:
        """The IDs and refs that a proposal cites."""
        if self.kind != "proposal":
            return []
        cited = self.part("evidence") or self.value("evidence") or ""
        cited = re.sub(_LOWER_CASE_ID, lambda match: match[0].upper(), cited)
        return list(dict.fromkeys(re.findall(_ID_OR_REF, cited)))

    @property
    def is_open(self) -> bool:
        if not self.status and self.field("status") and self.is_outdated:
            return False
        return self.status not in (*vocabulary.CLOSED, "active") and not self.is_archived

    @property
    def is_outdated(self) -> bool:
        is_marked = re.search(_OUTDATED_STATUS, self.value("status") or "") or re.search(_OUTDATED_TAG, self.first_line)
        return bool(is_marked or self.links("superseded_by"))

    @lazy
    def wording(self) -> str:
        """What the entry says, without its bookkeeping. Copies share it."""
        told = (passage.text for passage in self.passages if passage.part not in ("resolution", "metadata"))
        return collapse_whitespace(" ".join([self.written_title or "", *told]))

    @lazy
    def summary(self) -> str | None:
        """The Summary section, else the best stand-in."""
        written = read_first_paragraph(cut_off_list(self._read_summary_field() or self.part("summary")))
        chosen = choose_summary(self._suggest_summaries(written))
        # `log` finds an entry again by the summary that it was given, and a proposal's is its rule.
        if written and chosen != written and (self.kind == "proposal" or was_logged_by_command(self.prose)):
            return written
        return chosen

    def _suggest_summaries(self, written: str) -> Iterator[str]:
        """Yield the lines that could be the summary, best first."""
        yield written
        yield read_first_paragraph(strip_lead(self.title or ""))
        yield from map(self.unescape, find_stand_ins(written, self.passages, self.sections, self._read_part("problem")))

    @lazy
    def headline(self) -> str:
        """One line to show, with no secret in it."""
        return redact(self.summary or self.title or self.first_line)

    @lazy
    def status(self) -> str | None:
        value = self.value("status")
        return vocabulary.read_status(value, self.kind == "proposal") if value else self._heading_facts.get("status")

    @property
    def priority(self) -> str | None:
        value = self.value("priority")
        return vocabulary.read_priority(value) if value else self._heading_facts.get("priority")

    @lazy
    def written_date(self) -> When | None:
        """Refs hash this, so a new source of dates belongs in `logged`."""
        return find_written_date(self, self.id)

    @lazy
    def logged(self) -> When | None:
        """When it was logged: `written_date`, widened by the sources of dates that refs do not hash."""
        if not self.id and not self.when("logged") and (in_opening := find_date_in_opening(self)):
            return in_opening
        if found := self.written_date or find_date_under_heading(self):
            return found
        # An archive is named for the day on which it was made, which says nothing about its entries.
        return None if self.is_archived else read_path_date(self.file)

    @lazy
    def is_untrusted(self) -> bool:
        sources = self.values("source")
        if any(re.search(r"(?i)(?:^|[,;(\[]\s*)\W*untrusted\b", value) for value in sources):
            return True
        if sources and self.id:
            return False
        if "untrusted" not in self.text.lower() or self.kind == "proposal" or was_logged_by_command(self.prose):
            return False
        end = next((section.start for section in self.sections if section.part == "resolution"), len(self.text))
        labels = re.findall(_JOINED_UNTRUSTED, self.own_words[:end])
        return bool(labels) and (not self.id or "Source" in labels)

    @lazy
    def seen(self) -> list[Sighting]:
        """Every Seen line that has a date, trusted or not."""
        return [sighting for sighting in map(read_sighting, self.values("seen")) if sighting]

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
        """The number in its Recurrence-Count field, or 0."""
        number = re.match(_LEADING_NUMBER, self.value("recurrence_count") or "")
        return int(number[1].replace(",", "")) if number else 0

    @lazy
    def count(self) -> int:
        """How often it happened: the highest of its sightings, its counter plus later sightings, and its words."""
        if self.is_untrusted or self.kind == "proposal":
            return 0
        last_seen = self.when("last_seen")
        since = [seen for seen in self.seen if last_seen and not seen.is_untrusted and seen.when.follows(last_seen)]
        return max(len(self.sightings), self.written_count + len(since), self.stated_count, 1)

    @lazy
    def stated_count(self) -> int:
        """What its words say, as in "for the third time"; else 0."""
        return read_stated_count(self.own_words, self.kind == "error") if has_count_hint(self.text) else 0

    @property
    def earlier_count(self) -> int:
        """How much of its count comes only from words such as "the third time". Other entries may log those."""
        return max(min(self.stated_count - 1, self.count - len(self.sightings)), 0)

    @lazy
    def times(self) -> list[When]:
        """When it is known to have happened. First-Seen and Last-Seen date what only the counter records."""
        times = [sighting.when for sighting in self.sightings]
        if self.count > len(times):
            days = {when.day for when in times}
            ends = {when.day: when for when in (self.when("first_seen"), self.when("last_seen")) if when}
            times += [when for day, when in ends.items() if day not in days]
        return sorted(times, key=lambda when: (when.day, when.instant))

    @property
    def last_activity(self) -> date | None:
        """When it was last logged, seen, resolved or promoted."""
        written = [parse_when(value) for key in ("resolved", "promoted", "status") for value in self.values(key)]
        whens = [self.logged, self.when("last_seen"), *self.times, *written]
        return max((when.day for when in whens if when), default=None)

    def pointer(self) -> dict[str, Any]:
        """The JSON keys that identify the entry."""
        return {"file": self.file, "line": self.line, "id": self.id, "ref": self.ref}

    def as_json(self) -> dict[str, Any]:
        area = self.value("area")
        pattern_key = self.value("pattern_key")
        return {
            **self.pointer(),
            "kind": self.kind,
            "title": self.title and redact(self.title),
            "summary": self.summary and self.headline,
            "status": self.status,
            "priority": self.priority,
            "area": area and redact(area),
            "logged": self.logged and str(self.logged),
            "count": self.count,
            "pattern_key": pattern_key and redact(pattern_key),
            "see_also": self.links("see_also"),
            "untrusted": self.is_untrusted,
            "text": self.text,
        }
