"""A note is one file of memory/knowledge/: a fact or a runbook."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from learnings.base.files import digest
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import one_line
from learnings.knowledge.header import Header, listed, split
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
        return split(self.redacted)

    @property
    def header(self) -> Header:
        return self._parts[0]

    @property
    def body(self) -> str:
        return self._parts[1]

    def get(self, key: str) -> str:
        return self.header.get(key, "")

    def items(self, key: str) -> tuple[str, ...]:
        return listed(self.get(key))

    def day(self, key: str) -> date | None:
        return when.day if (when := parse_when(self.get(key))) else None

    @cached_property
    def title(self) -> str:
        return self.get("title") or one_line(self.body.partition("\n")[0].lstrip("# "))[:200] or self.name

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
        """It holds through the day that it names."""
        return (self.day("expires") or date.max) < date.today()

    @cached_property
    def hash(self) -> str:
        """Of what the maintainer approves. Line ends and trailing spaces are not part of it."""
        fields = sorted(item for item in self.header.items() if item[0] not in _BOOKKEEPING)
        return digest("\n".join([*map(": ".join, fields), "", *map(str.rstrip, self.body.split("\n"))]))
