"""Draft a proposal to remove or move text. It keeps the words, since line numbers shift while it waits."""

import os
import re
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.source import Source
from learnings.base.text import collapse_whitespace, format_count
from learnings.logs.vocabulary import simplify_name
from learnings.logs.workspace import Workspace
from learnings.promote.evidence import recount_evidence
from learnings.promote.excerpts import Excerpt, find_copies, find_excerpts, make_text_key
from learnings.promote.instructions import is_forbidding, is_scoping
from learnings.promote.proposal import DEFAULT_SECTION, Proposal, describe_removal, list_proposals
from learnings.promote.propose import Proposed, Request, add_proposal
from learnings.promote.removals import REMOVAL_INSTALLER
from learnings.promote.rules import copy_for_undo, read_boot_file
from learnings.promote.safety import require_safe
from learnings.promote.targets import validate_source, validate_target
from learnings.recall.patterns import Patterns
from learnings.record.draft import Draft


class _Chosen(NamedTuple):
    file: str
    excerpt: Excerpt
    copy: str  # which it is under its heading, if the file has these words more than once


def draft_removal_proposal(draft: Draft, request: Request) -> Proposed:
    """Add a proposal for `request.remove` or `request.move`, or return the waiting one that does the same."""
    book, workspace = draft.book, draft.book.workspace
    _validate_request(request)
    kind = "move" if request.move else "removal"
    source, excerpt, copy = _choose_excerpt(workspace, request.move or request.remove, kind)
    fields = {"From": source, "Under": excerpt.heading, "Copy": copy}
    if request.move:
        section = request.section.lstrip("# ").strip() or _name_section(workspace, source, excerpt)
        require_safe(section, "the section")
        target = validate_target(workspace, request.target or workspace.host.rule_file)
        fields |= {"Target": target, "Section": collapse_whitespace(section)}
    evidence = recount_evidence(book, Patterns([], [], None), [])
    twins = [other for other in list_proposals(book) if other.kind == kind and _is_twin(other, fields, excerpt)]
    if waiting := next((other for other in twins if other.status == "pending"), None):
        return Proposed(waiting, evidence, False)
    if twins and twins[-1].status == "rejected" and request.basis != "forced":
        problem = f"{twins[-1].id} proposed this and was rejected ({twins[-1].head('reason')})"
        raise LearningsError("already-rejected", f"{problem}; the maintainer can propose it again with --force")
    sections = {"Proposed Change": describe_removal(kind, source, fields.get("Target", ""), excerpt.block.words)}
    proposal = add_proposal(draft, kind, fields | {"Basis": request.basis}, sections, [], excerpt.text)
    REMOVAL_INSTALLER.install(draft.book, proposal)  # what `apply` would refuse is refused now
    return Proposed(proposal, evidence, True)


def _validate_request(request: Request) -> None:
    if request.remove and request.move:
        raise BadInput("usage", "--remove and --move are different proposals; give one")
    if request.rule or request.evidence or request.replaces:
        raise BadInput("usage", "--remove and --move take no RULE, --from or --replaces")
    if request.remove and request.target:
        raise BadInput("usage", "--remove takes no --target; to put the text elsewhere, use --move")


def _name_section(workspace: Workspace, file: str, excerpt: Excerpt) -> str:
    """Its headings, or the name of a file that the host retired, may say when a rule holds. So the rule keeps them."""
    origin = [file.removesuffix(".md").capitalize()] if file in workspace.host.retired_files else []
    # A top heading is mostly the file's title.
    headings = [words for level, words in excerpt.path if level > 1 or is_forbidding(words) or is_scoping(words)]
    return ": ".join(dict.fromkeys([*origin, *headings])) or DEFAULT_SECTION


def _choose_excerpt(workspace: Workspace, place: str, kind: str) -> _Chosen:
    parts = re.fullmatch(r"(.+):([0-9]{1,9})", place.strip())
    if not parts:
        raise BadInput("usage", f"{place!r} is not FILE:LINE; name the text as in TOOLS.md:12")
    name, line = validate_source(workspace, parts[1]), int(parts[2])
    if not os.path.lexists(workspace.root / name):
        raise LearningsError("no-such-rule", f"{workspace.root} has no {name}")
    source = Source(read_boot_file(workspace, name) or b"")
    holding = [each for each in find_excerpts(source.text) if each.block.line <= line <= each.last_line]
    if not holding or not make_text_key(holding[-1].text):
        length = len(source.text.removesuffix("\n").split("\n"))
        problem = "is a heading, code, a comment or blank" if 0 < line <= length else "does not exist"
        remedy = f"name a bullet or paragraph among its {format_count(length, 'line')}"
        raise LearningsError("no-such-rule", f"line {line} of {name} {problem}; {remedy}")
    # A row or a step means nothing without the others, and an item without its "Never:" means the opposite.
    excerpt = holding[0] if kind == "move" else holding[-1]
    copy_for_undo(source, excerpt.block, name)  # refuses a secret before any of it is copied
    copies = find_copies(source.text, excerpt.text)
    under = [copy for copy in copies if simplify_name(copy.heading) == simplify_name(excerpt.heading)]
    return _Chosen(name, excerpt, str(under.index(excerpt) + 1) if len(copies) > 1 else "")


def _is_twin(other: Proposal, fields: dict[str, str], excerpt: Excerpt) -> bool:
    has_same_fields = all(simplify_name(other.head(label.lower())) == simplify_name(fields[label]) for label in fields)
    return has_same_fields and make_text_key(other.excerpt) == make_text_key(excerpt.text)
