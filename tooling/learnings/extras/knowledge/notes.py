"""A note is one file of memory/knowledge/: a fact or a runbook."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from learnings.base.files import hash_content
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import collapse_whitespace
from learnings.extras.knowledge.header import Header, split_header, split_items
from learnings.logs.dates import parse_when

FOLDER = "memory/knowledge"
FACT_TYPES = ("decision", "constraint", "convention", "risk", "domain", "metric", "glossary")  # by priority
CONFIDENCES = ("high", "medium", "low")
MOST_BYTES = 200_000
_BOOKKEEPING = ("retired", "reason", "lastVerified", "notTraps")  # changing these needs no new approval


@dataclass(frozen=True, eq=False)
class Note:
    kind: str
    name: str
    data: bytes

    @property
    def key(self) -> str:
        """As a proposal names it."""
        return f"{self.kind}s/{self.name}"

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.key}.md"

    @cached_property
    def text(self) -> str:
        return Source(self.data).text

    @cached_property
    def redacted(self) -> str:
        return redact(self.text)

    @cached_property
    def _parts(self) -> tuple[Header, str]:
        return split_header(self.redacted)

    @property
    def header(self) -> Header:
        return self._parts[0]

    @property
    def body(self) -> str:
        return self._parts[1]

    def get(self, key: str) -> str:
        return self.header.get(key, "")

    def get_list(self, key: str) -> tuple[str, ...]:
        return split_items(self.get(key))

    def get_day(self, key: str) -> date | None:
        when = parse_when(self.get(key))
        return when.day if when else None

    @cached_property
    def title(self) -> str:
        return self.get("title") or collapse_whitespace(self.body.partition("\n")[0].lstrip("# "))[:200] or self.name

    @property
    def type(self) -> str:
        return self.get("type").lower() if self.kind == "fact" else self.kind

    @property
    def confidence(self) -> str:
        return self.get("confidence").lower() or "medium"

    @property
    def scope(self) -> str:
        return self.get("scope") or "project"

    @property
    def is_untrusted(self) -> bool:
        return bool(re.search(r"(?i)\buntrusted\b", self.get("source")))

    @property
    def is_expired(self) -> bool:
        """A fact still holds on the day that `expires` names."""
        return (self.get_day("expires") or date.max) < date.today()

    @cached_property
    def hash(self) -> str:
        """The hash of what the maintainer approves. Line ends and trailing spaces are not part of it."""
        fields = sorted((key, value) for key, value in self.header.items() if key not in _BOOKKEEPING)
        return hash_content("\n".join([*map(": ".join, fields), "", *map(str.rstrip, self.body.split("\n"))]))
