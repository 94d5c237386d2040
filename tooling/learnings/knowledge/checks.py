"""What `lint`, `review` and `doctor` say about the notes."""

import re
from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.files import shown_path
from learnings.base.secrets import find_secrets
from learnings.base.text import plural
from learnings.hosts.boot import estimated_tokens
from learnings.knowledge import index
from learnings.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.knowledge.runbooks import error_of, items_of, offered_traps, rollback_of
from learnings.knowledge.shelf import CURRENT, KINDS, Shelf
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.promote.drift import without_receipt
from learnings.promote.standing import read_text
from learnings.recall.patterns import Patterns
from learnings.review.items import Item
from learnings.setup.checks import Check

_MOST_TRAPS = 3  # offered at once for one runbook


def findings(shelf: Shelf) -> Iterator[Finding]:
    for file, _, message in shelf.skipped:
        problem, _, remedy = message.partition("; ")
        yield Finding(file, 1, problem, remedy, rule="skipped-file")
    for note in shelf.notes:
        for secret in find_secrets(note.text):
            line, remedy = note.text.count("\n", 0, secret.start) + 1, "remove it, and revoke it if it is real"
            yield Finding(note.file, line, f"possible {secret.kind}", remedy, rule="secret")
        if conflict := re.search(r"(?m)^<{7} ", note.text):
            line = note.text.count("\n", 0, conflict.start()) + 1
            yield Finding(
                note.file, line, "a merge conflict", "give each side a file of its own", rule="merge-conflict"
            )
        for key, problem, remedy in _faults(shelf, note) if shelf.state(note) in CURRENT else ():
            field = re.search(rf"(?im)^{key}\b", note.text) if key else None
            line = note.text.count("\n", 0, field.start()) + 1 if field else 1
            yield Finding(note.file, line, problem, remedy, rule="knowledge-format")
    try:
        if index.index_rewrites(shelf):
            problem = "it is not what the approved facts and runbooks now give"
            yield Finding(index.FILE, 1, problem, "run `learnings fact index`", rule="stale-index")
    except LearningsError as error:
        yield Finding(index.FILE, 1, error.message, "", rule="stale-index")


def _faults(shelf: Shelf, note: Note) -> Iterator[tuple[str, str, str]]:
    """The field concerned, the problem and its remedy."""
    for key in ("created", "expires", "lastVerified"):
        if note.get(key) not in ("", "never") and not note.day(key):
            yield key, f"`{key}` is no date", "write it as YYYY-MM-DD"
    if note.kind == "runbook":
        lacking = {"triggers": note.get("trigger"), "steps": items_of(note, "Steps"), "rollback": rollback_of(note)}
        remedies = (
            "add `trigger: one, two` to its header",
            "list them under `## Steps`",
            "say how under `## Rollback`",
        )
        for (what, held), remedy in zip(lacking.items(), remedies, strict=True):
            if not held:
                yield "", f"the runbook has no {what}", remedy
        return
    for key, known in (("type", FACT_TYPES), ("confidence", CONFIDENCES)):
        if getattr(note, key) not in known:
            yield key, f"`{key}` is missing or unknown", f"use {', '.join(known)}"
    if not note.get("source"):
        yield "", "the fact has no `source`", "say where it came from"
    if note.get("id") not in ("", note.name):
        yield "id", "`id` is not the file's name, which is the ID that counts", "make them the same"
    if note.get("supersedes") and not any(shelf.predecessors(note)):
        yield "supersedes", "`supersedes` names no other fact", "correct or remove it"


def review_items(book: Logbook, patterns: Patterns, shelf: Shelf) -> Iterator[Item]:
    for note in shelf.notes:
        is_edited = bool(shelf.approvals(note))
        is_unasked = not shelf.decisions_on(note, "pending") and (is_edited or not shelf.decisions_on(note))
        if shelf.state(note) != "unreviewed":
            continue
        command: tuple[str, ...] = ("fact", "import", shown_path(book.workspace.root / note.file))
        if altered := shelf.altered(note):
            facts = f"{note.name}: {altered[-1].id} was edited after you applied it, so it no longer counts"
            yield Item("drift", book, note.title, facts, command, subject=note.key)
        elif is_unasked:
            facts = "edited since you approved it" if is_edited else "not yet proposed"
            yield Item("knowledge", book, note.title, f"{note.name}: {facts}", command, subject=note.key)
    for proposal in (each for each in without_receipt(book) if each.kind in KINDS):
        facts = "applied elsewhere: this machine has no receipt. A git pull, or a forgery?"
        yield Item("elsewhere", book, proposal.entry.headline, facts, ("baseline",), subject=proposal.id)
    for note, offers in offered_traps(book, patterns, shelf.current("runbook")).items():
        for pattern in sorted(offers, key=lambda each: -each.tally.occurrences)[:_MOST_TRAPS]:
            name = book.name_of(error := error_of(pattern))
            facts = f"a new trap for the runbook {note.name}? If not, --not-trap puts it away"
            command = ("runbook", "update", note.name, "--trap", name)
            yield Item("knowledge", book, error.headline, facts, command, (error,), subject=f"{note.key} {name}")


def doctor_checks(shelf: Shelf) -> Iterator[Check]:
    if text := read_text(shelf.workspace, index.FILE):
        tokens, budget = estimated_tokens(text), shelf.workspace.settings.knowledge.index_tokens
        message = f"{index.FILE}: about {plural(tokens, 'token')} of {budget:,}, where the guards or a rule load it"
        is_within = tokens <= budget
        yield Check("budget", "ok" if is_within else "warning", message, None if is_within else "learnings fact index")
