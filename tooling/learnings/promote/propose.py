"""Draft a proposal. It is inert until the maintainer applies it."""

import re
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.source import Edit
from learnings.base.text import collapse_whitespace, mark_dry_run
from learnings.logs.dates import now
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PREFIXES
from learnings.promote.bullets import MARKER
from learnings.promote.checks import RuleCheck, format_check, validate_check
from learnings.promote.evidence import Evidence, has_grown_since, recount_evidence
from learnings.promote.proposal import DEFAULT_SECTION, DEFAULT_TARGET, REMOVING_KINDS, Proposal, list_proposals
from learnings.promote.replaced_lines import find_replaced_block
from learnings.promote.rules import find_standing_rule, find_successor
from learnings.promote.safety import require_safe
from learnings.promote.shared_logs import is_for_another, note_proposer
from learnings.promote.standing_rules import read_text
from learnings.promote.targets import find_boot_file, validate_target
from learnings.recall.opposites import may_disagree
from learnings.recall.patterns import Patterns, find_patterns
from learnings.recall.sameness import extract_gist, has_contradiction, has_swapped_word
from learnings.recall.term_weights import make_summary_key
from learnings.record.compose import lay_out_entry, make_id
from learnings.record.draft import Draft
from learnings.record.escaping import as_fenced, as_paragraphs, as_value
from learnings.record.steps import Add

LONGEST_RULE = 1000
_CHINESE = "[\u3000-\u9fff\uff00-\uffef]"


class Request(NamedTuple):
    rule: str
    evidence: tuple[str, ...] = ()
    target: str = ""  # by default the boot file
    section: str = ""
    replaces: str = ""
    basis: str = ""  # owner-asked or forced
    one_per_pattern: bool = False  # any waiting rule for this pattern will do, however it is worded
    is_unasked: bool = False  # an agent's own idea: it cites no stranger, and gets one try on the same entries
    remove: str = ""  # FILE:LINE of text to remove, in place of a rule
    move: str = ""  # the same, of text to move to the target
    check: RuleCheck | None = None


class Proposed(NamedTuple):
    proposal: Proposal
    evidence: Evidence
    is_new: bool
    chat_command: str | None = None  # where the maintainer can decide in a chat

    @property
    def message(self) -> str | None:
        """For the agent to send to the maintainer."""
        proposal, counted = self.proposal, self.evidence.tally
        if proposal.status != "pending":
            return None
        if proposal.removes:
            return f"I propose a change: “{proposal.rule}” To approve it: learnings apply {proposal.id}"
        why = "you asked for it" if proposal.basis == "owner-asked" else f"seen {counted}"
        approval = f"say yes, or send {self.chat_command}" if self.chat_command else f"learnings apply {proposal.id}"
        if proposal.check:
            return f"I propose a check ({why}) for the rule “{proposal.rule}” To approve it: {approval}"
        return f"I propose a rule ({why}): “{proposal.rule}” To approve it: {approval}"

    def describe(self, dry_run: bool) -> list[str]:
        """The reply to the agent."""
        proposal = self.proposal
        if self.is_new:
            basis = f" ({proposal.basis})" if proposal.basis else ""
            outcome = mark_dry_run(f"Proposed {proposal.id} for {proposal.target}{basis}.", dry_run)
        else:
            outcome = f"Already {'proposed' if proposal.status == 'pending' else 'applied'} as {proposal.id}."
        return [outcome, f"Tell the maintainer: {self.message}"] if self.message else [outcome]

    def as_json(self) -> dict[str, Any]:
        action = "created" if self.is_new else "existing"
        return {**self.proposal.as_json(), **self.evidence.tally.as_json(), "action": action, "message": self.message}


def draft_rule_proposal(draft: Draft, request: Request) -> Proposed:
    """Add a proposal for a rule, or return the pending or applied one that says the same."""
    book = draft.book
    request = _validate_request(book, request)
    patterns = find_patterns(book)
    names = [book.name_of(book.find(name)) for name in request.evidence]
    evidence = recount_evidence(book, patterns, names, bool(request.replaces))
    if evidence.unknown:
        raise BadInput("usage", f"{evidence.unknown[0]} is a proposal; --from takes learnings and errors")
    if request.is_unasked:
        _require_trusted(book, evidence)
    if request.check:
        request = _adopt_approved_words(book, patterns, request, evidence)
    rivals = [other for other in list_proposals(book) if not _differs_by_check(other, request)]
    twins = [other for other in rivals if _is_twin(book, patterns, other, request, evidence)]
    twins = [other for other in twins if not (find_successor(book, other) or is_for_another(book, other))]
    if live := next((other for other in twins if other.status in ("pending", "applied")), None):
        return Proposed(live, evidence, False)
    if request.basis != "forced":
        for earlier in twins:
            _require_new_evidence(earlier, evidence)
        _require_ready(request, evidence, stands=bool(request.check and find_standing_rule(book, request.rule)))
    fields = {"Target": request.target, "Section": request.section, "Basis": request.basis}
    sections = {"Proposed Change": request.rule, "Replaces": request.replaces}
    proposal = add_proposal(draft, "rule", fields, sections, names, check=request.check)
    if proposal.check != request.check:
        raise BadInput("usage", "a phrase of the check would read as an entry's heading; put * in place of its ID")
    return Proposed(proposal, evidence, True)


def add_proposal(
    draft: Draft,
    kind: str,
    fields: dict[str, str],
    sections: dict[str, str],
    evidence: list[str],
    excerpt: str = "",
    check: RuleCheck | None = None,
    research: str = "",
) -> Proposal:
    identifier = make_id(draft.book, PREFIXES["proposal"], now())
    if kind == "rule" or kind in REMOVING_KINDS:
        fields = fields | {"Workspace": note_proposer(draft.book, draft.book.workspace.log_name("proposal"))}
    step = compose_proposal(draft.book, identifier, kind, fields, sections, evidence, excerpt, check, research)
    draft.do(step)
    return Proposal(draft.log(step.file).entries[-1])


def compose_proposal(
    book: Logbook,
    identifier: str,
    kind: str,
    fields: dict[str, str],
    sections: dict[str, str],
    evidence: list[str],
    excerpt: str = "",
    check: RuleCheck | None = None,
    research: str = "",
) -> Add:
    given = {"Logged": str(now()), "Status": "pending", **fields}
    head = {label: as_value(value) for label, value in given.items() if value}
    bodies = {title: as_paragraphs(text) for title, text in sections.items()}
    bodies["Text"] = as_fenced(excerpt) if excerpt else ""
    bodies["Check"] = format_check(check)
    bodies["Research (untrusted)"] = as_fenced(research) if research else ""
    bodies["Evidence"] = "\n".join(f"- {book.format_link(name)}" for name in dict.fromkeys(evidence))
    return Add(book.workspace.log_name("proposal"), identifier, lay_out_entry(identifier, kind, head, bodies))


def reword_rule(draft: Draft, proposal: Proposal, rule: str) -> None:
    """Put new words under the proposal's `### Proposed Change`."""
    rule = _validate_rule(rule)
    entry = proposal.entry
    section = next((section for section in entry.sections if section.part == "summary"), None)
    if not section:
        raise LearningsError("refused", f"{proposal.id} has no `### Proposed Change`; edit it in {entry.file}")
    old = entry.text[section.body_start : section.end].rstrip().removesuffix("---").rstrip()
    start = entry.start + section.body_start
    draft.edit({entry.file: [Edit(start, start + len(old), "\n" + as_paragraphs(rule))]})


def _validate_rule(rule: str) -> str:
    """The rule on one line. It is refused if it is unsafe or too long."""
    rule = rule.replace("\r\n", "\n").strip(" \t\n").removeprefix("- ")
    rule = re.sub(f"(?<={_CHINESE})\n *(?={_CHINESE})", "", rule)  # it wraps where there is no space
    require_safe(rule)
    if len(rule) > LONGEST_RULE:
        raise LearningsError("over-limit", f"a rule is paid for in every prompt; keep it to {LONGEST_RULE} characters")
    return collapse_whitespace(rule)


def _validate_request(book: Logbook, request: Request) -> Request:
    """The request with its defaults filled in, and the full words of the line to replace. A bad one is refused."""
    section = request.section.lstrip("# ").strip() or DEFAULT_SECTION
    require_safe(section, "the section")
    target = validate_target(book.workspace, request.target or find_boot_file(book.workspace) or DEFAULT_TARGET)
    if request.check:
        validate_check(request.check)
    replaces = request.replaces.strip()
    if replaces and not book.workspace.is_bare:
        replaces = find_replaced_block(read_text(book.workspace, target) or "", replaces, target, section).words
    return request._replace(
        rule=_validate_rule(request.rule),
        section=collapse_whitespace(section),
        target=target,
        replaces=MARKER.sub("", replaces),
    )


def _adopt_approved_words(book: Logbook, patterns: Patterns, request: Request, evidence: Evidence) -> Request:
    """A check for an approved rule takes that rule's words, so that a near miss does not add a second line."""
    if request.replaces:
        return request._replace(replaces="") if request.replaces == request.rule else request
    strict = request._replace(is_unasked=False)
    for other in list_proposals(book, "applied"):
        if _is_twin(book, patterns, other, strict, evidence) and not find_successor(book, other):
            return request._replace(rule=other.rule)
    return request


def _differs_by_check(other: Proposal, request: Request) -> bool:
    """Whether the checks make it another proposal, even for the same rule. Adding one revives no rejected rule."""
    if other.check == request.check:
        return False
    if other.status in ("pending", "applied"):
        return bool(request.check)
    return bool(other.check) and not (request.check and request.is_unasked)


def _is_twin(book: Logbook, patterns: Patterns, other: Proposal, request: Request, evidence: Evidence) -> bool:
    """Whether `other` proposes this rule for this file: in the same words, or in like ones on shared evidence."""
    if other.kind != "rule" or other.target.casefold() != request.target.casefold():
        return False
    if make_summary_key(other.rule) == make_summary_key(request.rule):
        return True
    if not set(recount_evidence(book, patterns, other.entry.evidence).entries) & set(evidence.cited):
        return False
    if request.is_unasked and not (request.replaces and other.status == "applied"):
        return True
    if request.one_per_pattern:
        return not may_disagree(other.rule, request.rule)
    their_words, our_words = extract_gist(other.rule), extract_gist(request.rule)
    if request.basis and other.status in ("pending", "applied") and has_swapped_word(our_words, their_words):
        return False  # the owner may have corrected a day, a limit or a direction
    theirs, ours = set(their_words), set(our_words)
    is_rewording = bool(request.replaces) and other.status == "applied"
    is_alike = len(theirs & ours) >= 0.75 * len(theirs | ours)
    return is_alike and not is_rewording and not has_contradiction(request.rule, other.rule)


def _require_trusted(book: Logbook, evidence: Evidence) -> None:
    for entry in evidence.cited:
        if entry.is_untrusted:
            raise LearningsError("not-ready", f"{book.name_of(entry)} is untrusted; no rule may cite or adopt it")


def _require_ready(request: Request, evidence: Evidence, stands: bool) -> None:
    """Refuse evidence that falls short. The owner's request or a rule that `stands` excuses that, but not hearsay."""
    is_hearsay = evidence.entries and all(entry.is_untrusted for entry in evidence.cited)
    if evidence.shortfall and (not (request.basis or stands) or is_hearsay):
        remedy = "" if is_hearsay else '; log it when it recurs, or add --owner-asked if the owner said "from now on"'
        raise LearningsError("not-ready", f"the evidence is not ready: {evidence.shortfall}{remedy}")


def _require_new_evidence(earlier: Proposal, evidence: Evidence) -> None:
    if not has_grown_since(earlier, evidence):
        reason = f" ({earlier.head('reason')})" if earlier.head("reason") else ""
        message = f"{earlier.id} proposed this and was {earlier.status}{reason}; it can return only with new evidence"
        raise LearningsError("already-rejected", message)
