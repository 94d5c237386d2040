"""What `lint`, `review` and `doctor` say about the notes."""

import re
from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.files import format_path
from learnings.base.secrets import find_secrets
from learnings.base.text import format_count
from learnings.extras.knowledge import index
from learnings.extras.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.extras.knowledge.runbooks import find_last_error, find_offered_traps, list_section_items, read_rollback
from learnings.extras.knowledge.shelf import CURRENT, KINDS, Shelf
from learnings.hosts.host import Check
from learnings.hosts.tokens import estimate_tokens
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.drift import find_without_receipt
from learnings.promote.standing_rules import read_text
from learnings.recall.patterns import Patterns
from learnings.review.decisions import Decision
from learnings.review.rules import AppliedElsewhere, ChangedRule

_MOST_TRAPS = 3  # offered at once for one runbook


class NoteToReview(Decision):
    section = "knowledge"
    heading = "Facts and runbooks"
    count_name = "on facts and runbooks"
    position = 90


def lint_notes(shelf: Shelf) -> Iterator[Finding]:
    for file, _, message in shelf.skipped:
        problem, _, remedy = message.partition("; ")
        yield Finding(file, 1, problem, remedy, rule="skipped-file")
    for note in shelf.notes:
        yield from _lint_note(shelf, note)
    try:
        if index.plan_index_rewrites(shelf):
            problem = "it is not what the approved facts and runbooks now give"
            yield Finding(index.FILE, 1, problem, "run `learnings fact index`", rule="stale-index")
    except LearningsError as error:
        yield Finding(index.FILE, 1, error.message, "", rule="stale-index")


def _lint_note(shelf: Shelf, note: Note) -> Iterator[Finding]:
    def find_line(offset: int) -> int:
        return note.text.count("\n", 0, offset) + 1

    for secret in find_secrets(note.text):
        remedy = "remove it, and revoke it if it is real"
        yield Finding(note.file, find_line(secret.start), f"possible {secret.kind}", remedy, rule="secret")
    if conflict := re.search(r"(?m)^<{7} ", note.text):
        remedy = "give each side a file of its own"
        yield Finding(note.file, find_line(conflict.start()), "a merge conflict", remedy, rule="merge-conflict")
    if shelf.find_state(note) in CURRENT:
        for key, problem, remedy in _find_format_faults(shelf, note):
            field = re.search(rf"(?im)^{key}\b", note.text) if key else None
            line = find_line(field.start()) if field else 1
            yield Finding(note.file, line, problem, remedy, rule="knowledge-format")


def _find_format_faults(shelf: Shelf, note: Note) -> Iterator[tuple[str, str, str]]:
    """The field concerned, the problem and its remedy."""
    for key in ("created", "expires", "lastVerified"):
        if note.get(key) not in ("", "never") and not note.get_day(key):
            yield key, f"`{key}` is no date", "write it as YYYY-MM-DD"
    if note.kind == "runbook":
        yield from _find_runbook_faults(note)
        return
    for key, known in (("type", FACT_TYPES), ("confidence", CONFIDENCES)):
        if getattr(note, key) not in known:
            yield key, f"`{key}` is missing or unknown", f"use {', '.join(known)}"
    if not note.get("source"):
        yield "", "the fact has no `source`", "say where it came from"
    if note.get("id") not in ("", note.name):
        yield "id", "`id` is not the file's name, which is the ID that counts", "make them the same"
    if note.get("supersedes") and not any(shelf.walk_predecessors(note)):
        yield "supersedes", "`supersedes` names no other fact", "correct or remove it"


def _find_runbook_faults(note: Note) -> Iterator[tuple[str, str, str]]:
    if not note.get("trigger"):
        yield "", "the runbook has no triggers", "add `trigger: one, two` to its header"
    if not list_section_items(note, "Steps"):
        yield "", "the runbook has no steps", "list them under `## Steps`"
    if not read_rollback(note):
        yield "", "the runbook has no rollback", "say how under `## Rollback`"


def find_decisions(book: Logbook, patterns: Patterns, shelf: Shelf) -> Iterator[Decision]:
    for note in shelf.notes:
        is_edited = bool(shelf.find_approvals(note))
        is_unasked = not shelf.find_decisions(note, "pending") and (is_edited or not shelf.find_decisions(note))
        if shelf.find_state(note) != "unreviewed":
            continue
        command: tuple[str, ...] = ("fact", "import", format_path(book.workspace.root / note.file))
        if altered := shelf.find_altered(note):
            facts = f"{note.name}: {altered[-1].id} was edited after you applied it, so it no longer counts"
            yield ChangedRule(book, note.title, facts, command, subject=note.key)
        elif is_unasked:
            facts = "edited since you approved it" if is_edited else "not yet proposed"
            yield NoteToReview(book, note.title, f"{note.name}: {facts}", command, subject=note.key)
    for proposal in (each for each in find_without_receipt(book) if each.kind in KINDS):
        yield AppliedElsewhere.about(book, proposal.entry.headline, proposal)
    for note, offers in find_offered_traps(book, patterns, shelf.list_current("runbook")).items():
        for pattern in sorted(offers, key=lambda each: -each.tally.occurrences)[:_MOST_TRAPS]:
            error = find_last_error(pattern)
            name = book.name_of(error)
            facts = f"a new trap for the runbook {note.name}? If not, --not-trap puts it away"
            command = ("runbook", "update", note.name, "--trap", name)
            yield NoteToReview(book, error.headline, facts, command, (error,), subject=f"{note.key} {name}")


def check_index_budget(shelf: Shelf) -> Iterator[Check]:
    if text := read_text(shelf.workspace, index.FILE):
        tokens = estimate_tokens(text)
        budget = shelf.workspace.settings.knowledge.index_tokens
        message = (
            f"{index.FILE}: about {format_count(tokens, 'token')} of {budget:,}, where the guards or a rule load it"
        )
        if tokens <= budget:
            yield Check("budget", "ok", message, None)
        else:
            yield Check("budget", "warning", message, _advise_on_index(shelf, text))


def _advise_on_index(shelf: Shelf, text: str) -> str:
    try:
        index.compose_index(shelf)
    except LearningsError as error:  # the budget is too small for any index
        return f"{error.message}, then run `learnings fact index`"
    is_ours = index.MARK in text  # another's file is never overwritten
    return "learnings fact index" if is_ours else f"rename {index.FILE}, then run `learnings fact index`"
