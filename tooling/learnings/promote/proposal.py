"""A proposal: an entry of PROMOTIONS.md, whether a command or a person wrote it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from learnings.base.errors import BadInput
from learnings.base.files import hash_content
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace
from learnings.hosts.host import AGENTS_FILE
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.formatters import is_same_text, normalise_markup, unescape_marks
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import simplify_name
from learnings.logs.workspace import LOG_FOLDER
from learnings.promote.bullets import Block
from learnings.promote.checks import RuleCheck, read_check

DEFAULT_TARGET = AGENTS_FILE
DEFAULT_SECTION = "Learned rules"
REMOVING_KINDS = ("removal", "move", "rewording")
KINDS = ("rule", *REMOVING_KINDS, "fact", "runbook", "skill", "hook", "plugin", "prompt")
_READS_AS_MARKUP = r"[|｜·<>`\x7f-\x9f\u2028\u2029\ufeff]|#(?= \[)|(?<=\s)(?:\*(?=\*)|_(?=_))"
_REMARK_AFTER_FILE = r"(?i)(?<=\.md)`?(?: *[(（]| +[—–-] ).*"


@dataclass(frozen=True, eq=False)
class Proposal:
    entry: Entry

    @property
    def id(self) -> str:
        return self.entry.id or self.entry.ref

    @property
    def kind(self) -> str:
        title = simplify_name(self.entry.title or "")
        return title if title in KINDS else "rule"

    @property
    def removes(self) -> bool:
        """Whether it takes text out of a file: for good, to put it elsewhere, or to put it back reworded."""
        return self.kind in REMOVING_KINDS

    @property
    def source(self) -> str:
        """The file that it takes text out of, if it does."""
        return self.head("from") if self.removes else ""

    @cached_property
    def excerpt(self) -> str:
        """The text that it removes, moves or rewords."""
        return self._unwrap_body(self._find_body("text"))

    @property
    def research(self) -> str:
        """The findings from the web that its draft was made from, with their sources. They are untrusted."""
        return _strip_fence(self._find_body("research untrusted"))

    @property
    def check_text(self) -> str:
        return _strip_fence(self._find_body("check")) if self.kind == "rule" else ""

    @cached_property
    def check(self) -> RuleCheck | None:
        """As the Markdown has it now. It was approved only if `present_hash` has a receipt."""
        return read_check(self.check_text)

    @property
    def stands_in(self) -> str:
        """The file that held its rule already, if applying it added only its check."""
        return self.noted("stands")

    def _find_body(self, title: str) -> str:
        section = next((each for each in self.entry.sections if simplify_name(each.title) == title), None)
        return self.entry.text[section.body_start : section.end] if section else ""

    @property
    def excerpt_words(self) -> str:
        return Block(0, 0, 0, self.excerpt).words

    @property
    def status(self) -> str | None:
        """One that has no Status waits; one with an unknown Status is nobody's to decide."""
        return self.entry.status if self.entry.value("status") else "pending"

    def head(self, key: str) -> str:
        """A field above the sections. Below them, "Target: …" may be a rule's own words."""
        field = self.entry.field(key)
        if not field:
            return ""
        for section in self.entry.sections:
            if section.start < field.start < section.end and section.part in ("summary", "replaces"):
                return ""
        return _unescape(field.value.strip("`"))

    @property
    def target(self) -> str:
        """The file alone: by hand, a remark may follow it, as in "AGENTS.md (Tools section)"."""
        if self.removes and self.kind != "move":
            return self.source
        return re.sub(_REMARK_AFTER_FILE, "", self.head("target")) or DEFAULT_TARGET

    @property
    def section(self) -> str:
        return self.head("section").lstrip("# ") or DEFAULT_SECTION

    @property
    def basis(self) -> str:
        return {"owner asked": "owner-asked", "forced": "forced"}.get(simplify_name(self.head("basis")), "")

    @property
    def shared_as(self) -> str:
        """For a rule that all agents were given: the ID of the first proposal, which ties each agent's to the rest."""
        return self.head("all agents")

    @property
    def decided(self) -> When | None:
        return self.entry.when("decided")

    @property
    def counted(self) -> int | None:
        """The occurrences that there were when it was decided."""
        written = self.head("counted")
        return int(written) if written.isdecimal() and len(written) <= 12 else None

    @cached_property
    def text(self) -> str:
        """The proposed change as written, so that its safety can be judged."""
        return self.entry.unescape(self._read_section("summary"))

    @cached_property
    def rule(self) -> str:
        """On one line. If a formatter has respelled it since it was approved, it is as it was then.

        For a removal or move it is made from the fields and the text, so that it cannot say other than they do.
        """
        if self.removes:
            return describe_removal(self.kind, self.source, self.target, self.excerpt_words)
        if approved := self.head("hash"):
            written = collapse_whitespace(self._read_section("summary"))
            for rule in (written, self.noted("rule"), unescape_marks(written), normalise_markup(written)):
                if self._hash_rule(rule, self.undo, self.head("elsewhere")) == approved and is_same_text(rule, written):
                    return rule
        return collapse_whitespace(self.text)

    @property
    def fragile_rule(self) -> str:
        """The rule, for the Undo field, if a formatter could respell it beyond recall. Else empty."""
        if self.removes:
            return ""
        return self.rule if re.search(r"[*\\]|\b_|_\b", self.rule) or normalise_markup(self.rule) != self.rule else ""

    @property
    def replaces(self) -> str:
        words = collapse_whitespace(self.entry.unescape(self._read_section("replaces")))
        return "" if simplify_name(words) in ("", "none", "nothing", "n a", "na", "无") else words

    def _read_section(self, part: str) -> str:
        section = next((section for section in self.entry.sections if section.part == part), None)
        body = self.entry.text[section.body_start : section.end] if section else self.entry.part(part)
        return self._unwrap_body(body)

    def _unwrap_body(self, body: str) -> str:
        """A section's text, without the closing rule, fence, quotation marks, bullet or marker around it."""
        body = _strip_fence(body)
        if self.removes:  # its marks are part of the text
            return _unescape(body)
        if body.startswith("> "):
            body = re.sub(r"(?m)^> ?", "", body)
        return _unescape(re.sub(rf"\A[-*+] +| *<!-- {re.escape(self.id)} -->\Z", "", body))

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
        """A text from the Undo field, or "" if it has none under this key."""
        return _read_string(self.undo, key)

    def hash_with(self, undo: dict[str, Any], elsewhere: str) -> str:
        """The hash of all that was approved, including the lines that it replaced and the hashes of its files."""
        words = f"{self.source} {self.excerpt_words}" if self.removes else self.rule
        return self._hash_rule(words, undo, elsewhere)

    def _hash_rule(self, rule: str, undo: dict[str, Any], elsewhere: str) -> str:
        replaced = _read_string(undo, "replaced")
        content = [self.id, self.kind, self.target, rule, replaced, _unescape(elsewhere.strip("`"))]
        if undo.get("approved"):
            content.append(undo["approved"])
        if self.check:
            content += [*self.check.lines, _read_string(undo, "stands")]
        return hash_content(json.dumps(content))

    @property
    def present_hash(self) -> str:
        return self.hash_with(self.undo, self.head("elsewhere"))

    def as_json(self) -> dict[str, Any]:
        return {
            **self.entry.pointer(),
            "proposal_kind": self.kind,
            "status": self.status,
            "rule": redact(self.rule),
            "check": self.check and self.check.as_json(),
            "target": self.target,
            "source": self.source or None,
            "basis": self.basis or None,
            "evidence": self.entry.evidence,
            "research": redact(self.research) or None,
            "decided": self.decided and str(self.decided),
        }


def describe_removal(kind: str, source: str, target: str, words: str) -> str:
    if kind == "removal":
        return f"Remove from {source}: {words}"
    if kind == "rewording":
        return f"Name {LOG_FOLDER}/ in {source}, where it says: {words}"
    return f"Move within {source}: {words}" if source == target else f"Move from {source} to {target}: {words}"


def _strip_fence(body: str) -> str:
    body = re.sub(r"\n\s*(?:-{3,}|_{3,})\s*\Z", "", body).strip()
    fenced = re.fullmatch(r"(?s)(`{3,}|~{3,})\w*\n(.*)\n\1", body)
    return fenced[2].strip() if fenced else body


def _read_string(noted: dict[str, Any], key: str) -> str:
    value = noted.get(key)
    return value if isinstance(value, str) else ""


def _unescape(text: str) -> str:
    return re.sub(r"\\(?=[:：]|#{2,} \[)", "", text)


def format_undo_field(noted: dict[str, Any]) -> str:
    """One line of JSON, in which nothing reads as a field, comment or heading."""
    text = json.dumps({key: value for key, value in noted.items() if value}, ensure_ascii=False)
    escaped = re.sub(_READS_AS_MARKUP, lambda found: f"\\u{ord(found[0]):04x}", text)
    return f"`{escaped}`"


def list_proposals(book: Logbook, *statuses: str) -> list[Proposal]:
    """The proposals that have one of these statuses, or all if none is given."""
    found = map(Proposal, book.proposals)
    return [proposal for proposal in found if not statuses or proposal.status in statuses]


def find_proposal(book: Logbook, name: str) -> Proposal:
    entry = book.find(name)
    if entry.kind != "proposal":
        remedy = f'draft one with `learnings propose "<rule>" --from {name}`'
        raise BadInput("not-a-proposal", f"{name} is not a proposal; {remedy}")
    return Proposal(entry)
