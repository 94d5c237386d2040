"""Draft a proposal. It is inert until the maintainer applies it."""

from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.source import Edit
from learnings.base.text import one_line
from learnings.logs.dates import now
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PREFIXES
from learnings.promote.bullets import MARKER
from learnings.promote.evidence import Evidence, has_grown_since, recount
from learnings.promote.proposal import DEFAULT_SECTION, DEFAULT_TARGET, Proposal, proposals_of
from learnings.promote.rules import replaced_block, successor
from learnings.promote.safety import require_safe
from learnings.promote.standing import read_text
from learnings.promote.targets import allowed_target, boot_file
from learnings.recall.patterns import Patterns, find_patterns
from learnings.recall.profile import summary_key
from learnings.recall.sameness import gist
from learnings.record.compose import new_id
from learnings.record.draft import Draft
from learnings.record.escaping import as_paragraphs, as_value
from learnings.record.steps import Add

LONGEST_RULE = 1000


class Request(NamedTuple):
    rule: str
    evidence: tuple[str, ...] = ()
    target: str = ""  # by default the boot file
    section: str = DEFAULT_SECTION
    replaces: str = ""
    basis: str = ""  # owner-asked or forced
    one_per_pattern: bool = False  # any waiting rule for this pattern will do, however it is worded


class Proposed(NamedTuple):
    proposal: Proposal
    evidence: Evidence
    is_new: bool

    @property
    def message(self) -> str | None:
        """For the agent to send to the maintainer."""
        proposal, counted = self.proposal, self.evidence.tally
        if proposal.status != "pending":
            return None
        why = "you asked for it" if proposal.basis == "owner-asked" else f"seen {counted}"
        return f"I propose a rule ({why}): “{proposal.rule}” To approve it: learnings apply {proposal.id}"


def propose(draft: Draft, request: Request) -> Proposed:
    book = draft.book
    request = _checked(book, request)
    patterns = find_patterns(book)
    names = [book.name_of(book.find(name)) for name in request.evidence]
    evidence = recount(book, patterns, names, bool(request.replaces))
    if evidence.unknown:
        raise BadInput("usage", f"{evidence.unknown[0]} is a proposal; --from takes learnings and errors")
    twins = [each for each in proposals_of(book) if _is_twin(book, patterns, each, request, evidence)]
    twins = [each for each in twins if not successor(book, each)]
    if live := next((each for each in twins if each.status in ("pending", "applied")), None):
        return Proposed(live, evidence, False)
    if request.basis != "forced":
        for earlier in twins:
            _require_news(earlier, evidence)
        is_hearsay = evidence.entries and all(entry.is_untrusted for entry in evidence.cited)
        if evidence.shortfall and (not request.basis or is_hearsay):
            remedy = (
                "" if is_hearsay else '; log it when it recurs, or add --owner-asked if the owner said "from now on"'
            )
            raise LearningsError("not-ready", f"the evidence is not ready: {evidence.shortfall}{remedy}")
    fields = {"Target": request.target, "Section": request.section, "Basis": request.basis}
    sections = {"Proposed Change": request.rule, "Replaces": request.replaces}
    return Proposed(add_proposal(draft, "rule", fields, sections, names), evidence, True)


def add_proposal(
    draft: Draft, kind: str, fields: dict[str, str], sections: dict[str, str], evidence: list[str]
) -> Proposal:
    when = now()
    identifier = new_id(draft.book, PREFIXES["proposal"], when)
    head = {"Logged": str(when), "Status": "pending", **fields}
    bodies = {title: as_paragraphs(text) for title, text in sections.items()}
    bodies["Evidence"] = "\n".join(f"- {name}" for name in dict.fromkeys(evidence))
    blocks = [
        f"## [{identifier}] {kind}",
        "\n".join(f"**{label}**: {as_value(value)}" for label, value in head.items() if value),
        *(f"### {title}\n{text}" for title, text in bodies.items() if text),
    ]
    file = draft.book.workspace.log_name("proposal")
    draft.do(Add(file, identifier, "\n\n".join([*blocks, "---\n"])))
    return Proposal(draft.log(file).entries[-1])


def reword(draft: Draft, proposal: Proposal, rule: str) -> None:
    rule, entry = _checked_rule(rule), proposal.entry
    section = next((each for each in entry.sections if each.part == "summary"), None)
    if not section:
        raise LearningsError("refused", f"{proposal.id} has no `### Proposed Change`; edit it in {entry.file}")
    end = section.body_start + len(entry.text[section.body_start : section.end].rstrip().removesuffix("---").rstrip())
    draft.edit({entry.file: [Edit(entry.start + section.body_start, entry.start + end, "\n" + as_paragraphs(rule))]})


def _checked_rule(rule: str) -> str:
    rule = rule.replace("\r\n", "\n").strip(" \t\n").removeprefix("- ")
    require_safe(rule)
    if len(rule) > LONGEST_RULE:
        raise LearningsError("over-limit", f"a rule is paid for in every prompt; keep it to {LONGEST_RULE} characters")
    return one_line(rule)


def _checked(book: Logbook, request: Request) -> Request:
    section = request.section.lstrip("# ").strip() or DEFAULT_SECTION
    require_safe(section, "the section")
    target = allowed_target(book.workspace, request.target or boot_file(book.workspace) or DEFAULT_TARGET)
    replaces = request.replaces.strip()
    if replaces and not book.workspace.is_bare:
        replaces = replaced_block(read_text(book.workspace, target) or "", replaces, target).words
    return request._replace(
        rule=_checked_rule(request.rule), section=one_line(section), target=target, replaces=MARKER.sub("", replaces)
    )


def _is_twin(book: Logbook, patterns: Patterns, other: Proposal, request: Request, evidence: Evidence) -> bool:
    if other.kind != "rule" or other.target.casefold() != request.target.casefold():
        return False
    if summary_key(other.rule) == summary_key(request.rule):
        return True
    if not set(recount(book, patterns, other.entry.evidence).entries) & set(evidence.cited):
        return False
    if request.one_per_pattern:
        return True
    a, b = set(gist(other.rule)), set(gist(request.rule))
    is_rewording = bool(request.replaces) and other.status == "applied"
    return not is_rewording and len(a & b) >= 0.75 * len(a | b) and ("not" in a) == ("not" in b)


def _require_news(earlier: Proposal, evidence: Evidence) -> None:
    if not has_grown_since(earlier, evidence):
        reason = f" ({earlier.head('reason')})" if earlier.head("reason") else ""
        message = f"{earlier.id} proposed this and was {earlier.status}{reason}; it can return only with new evidence"
        raise LearningsError("already-rejected", message)
