"""A proposal: an entry of PROMOTIONS.md, whether a command or a person wrote it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from learnings.base.errors import BadInput
from learnings.base.files import digest
from learnings.base.secrets import redact
from learnings.base.text import one_line
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import plain_name

DEFAULT_TARGET = "AGENTS.md"
DEFAULT_SECTION = "Learned rules"
KINDS = ("rule", "fact", "runbook", "skill", "hook", "plugin", "prompt")


@dataclass(frozen=True, eq=False)
class Proposal:
    entry: Entry

    @property
    def id(self) -> str:
        return self.entry.id or self.entry.ref

    @property
    def kind(self) -> str:
        title = plain_name(self.entry.title or "")
        return title if title in KINDS else "rule"

    @property
    def status(self) -> str | None:
        """One that has no Status waits; one with an unknown Status is nobody's to decide."""
        return self.entry.status if self.entry.value("status") else "pending"

    def head(self, key: str) -> str:
        """A field above the sections. Below them, "Target: …" may be a rule's own words."""
        field, sections = self.entry.field(key), self.entry.sections
        is_head = field and not any(
            each.start < field.start < each.end and each.part in ("summary", "replaces") for each in sections
        )
        return _unescaped(field.value.strip("`")) if field and is_head else ""

    @property
    def target(self) -> str:
        """The file alone: by hand, a remark may follow it, as in "AGENTS.md (Tools section)"."""
        return re.sub(r"(?i)(?<=\.md)`?(?: *[(（]| +[—–-] ).*", "", self.head("target")) or DEFAULT_TARGET

    @property
    def section(self) -> str:
        return self.head("section").lstrip("# ") or DEFAULT_SECTION

    @property
    def basis(self) -> str:
        return {"owner asked": "owner-asked", "forced": "forced"}.get(plain_name(self.head("basis")), "")

    @property
    def decided(self) -> When | None:
        return self.entry.when("decided")

    @property
    def counted(self) -> int | None:
        """The occurrences that there were when it was decided."""
        return int(written) if (written := self.head("counted")).isdecimal() else None

    @cached_property
    def text(self) -> str:
        """The proposed change as written, so that its safety can be judged."""
        return self._body("summary")

    @property
    def rule(self) -> str:
        return one_line(self.text)

    @property
    def replaces(self) -> str:
        words = one_line(self._body("replaces"))
        return "" if plain_name(words) in ("", "none", "nothing", "n a", "na", "无") else words

    def _body(self, part: str) -> str:
        section = next((each for each in self.entry.sections if each.part == part), None)
        body = self.entry.text[section.body_start : section.end] if section else self.entry.part(part)
        body = re.sub(r"\n\s*-{3,}\s*\Z", "", body).strip()
        if fenced := re.fullmatch(r"(?s)(`{3,}|~{3,})\w*\n(.*)\n\1", body):
            body = fenced[2].strip()
        body = re.sub(r"(?m)^> ?", "", body) if body.startswith("> ") else body
        return _unescaped(re.sub(rf"\A[-*+] +| *<!-- {re.escape(self.id)} -->\Z", "", body))

    @property
    def bullet(self) -> str:
        return f"- {self.rule} {self.marker}"

    @property
    def marker(self) -> str:
        return f"<!-- {self.id} -->"

    @cached_property
    def undo(self) -> dict[str, Any]:
        """What the decision noted for `revert`. Anyone may have edited it, so each reader checks what it takes."""
        try:
            noted = json.loads(self.entry.value("undo") or "{}")
        except (ValueError, RecursionError):
            return {}
        return noted if isinstance(noted, dict) else {}

    def noted(self, key: str) -> str:
        return value if isinstance(value := self.undo.get(key), str) else ""

    def hash_with(self, undo: dict[str, Any], elsewhere: str) -> str:
        """Of all that was approved: also the lines that it replaced, and the hashes of the files that it stands for."""
        replaced = lines if isinstance(lines := undo.get("replaced"), str) else ""
        content = [self.id, self.kind, self.target, self.rule, replaced, _unescaped(elsewhere.strip("`"))]
        return digest(json.dumps([*content, undo["approved"]] if undo.get("approved") else content))

    @property
    def present_hash(self) -> str:
        return self.hash_with(self.undo, self.head("elsewhere"))

    def as_json(self) -> dict[str, Any]:
        return {
            **self.entry.pointer(),
            "proposal_kind": self.kind,
            "status": self.status,
            "rule": redact(self.rule),
            "target": self.target,
            "basis": self.basis or None,
            "evidence": self.entry.evidence,
            "decided": self.decided and str(self.decided),
        }


def _unescaped(text: str) -> str:
    return re.sub(r"\\(?=[:：]|#{2,} \[)", "", text)


def undo_field(noted: dict[str, Any]) -> str:
    """One line of JSON, in which nothing reads as a field, comment or heading."""
    text = json.dumps({key: value for key, value in noted.items() if value}, ensure_ascii=False)
    return "`" + re.sub("[|｜·<>`\x7f-\x9f\u2028\u2029\ufeff]|#(?= \\[)", lambda m: f"\\u{ord(m[0]):04x}", text) + "`"


def proposals_of(book: Logbook, *statuses: str) -> list[Proposal]:
    found = map(Proposal, book.proposals)
    return [proposal for proposal in found if not statuses or proposal.status in statuses]


def find_proposal(book: Logbook, name: str) -> Proposal:
    entry = book.find(name)
    if entry.kind != "proposal":
        remedy = f'draft one with `learnings propose "<rule>" --from {name}`'
        raise BadInput("not-a-proposal", f"{name} is not a proposal; {remedy}")
    return Proposal(entry)
