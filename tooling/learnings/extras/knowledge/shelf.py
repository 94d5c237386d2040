"""All the notes of a workspace, and where each stands. That follows from the files, proposals and receipts."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.extras.knowledge.header import split_items
from learnings.extras.knowledge.notes import FOLDER, MOST_BYTES, Note
from learnings.logs.logbook import Logbook, Skipped
from learnings.logs.workspace import Workspace
from learnings.promote.baseline import read_receipts
from learnings.promote.proposal import Proposal
from learnings.recall.documents import Document

KINDS = ("fact", "runbook")
FIELD = "Knowledge"  # of a proposal: the notes that it would approve
NAME = r"\w[\w .-]{0,99}"
CURRENT = ("reviewed", "unreviewed")


class NoteDecision(NamedTuple):
    """A proposal to approve some notes, and what came of it."""

    id: str
    status: str | None
    keys: tuple[str, ...]
    approved: dict[str, str]  # each note's hash when it was applied
    is_altered: bool = False  # it is not what this machine's receipt says was approved


@dataclass(frozen=True)
class Shelf:
    workspace: Workspace
    notes: tuple[Note, ...]
    decisions: tuple[NoteDecision, ...]
    skipped: tuple[Skipped, ...] = ()

    def with_notes(self, *notes: Note) -> "Shelf":
        """The shelf as it would be once these notes are written."""
        return replace(self, notes=tuple({note.key: note for note in (*self.notes, *notes)}.values()))

    def with_decision(self, decision: NoteDecision) -> "Shelf":
        return replace(self, decisions=tuple(decision if each.id == decision.id else each for each in self.decisions))

    @cached_property
    def by_key(self) -> dict[str, Note]:
        return {note.key: note for note in self.notes}

    @cached_property
    def _decisions_by_key(self) -> dict[str, list[NoteDecision]]:
        found: dict[str, list[NoteDecision]] = {}
        for decision in self.decisions:
            for key in decision.keys:
                found.setdefault(key, []).append(decision)
        return found

    def find_decisions(self, note: Note, *statuses: str) -> list[NoteDecision]:
        """The proposals that name the note and have one of these statuses, or any status if none is given."""
        return [each for each in self._decisions_by_key.get(note.key, ()) if not statuses or each.status in statuses]

    def find_approvals(self, note: Note) -> list[str]:
        """The hashes that it had whenever it was approved."""
        return [each.approved[note.key] for each in self.find_decisions(note, "applied") if note.key in each.approved]

    def find_altered(self, note: Note) -> list[NoteDecision]:
        """The note's applied proposals that were edited afterwards."""
        return [each for each in self.find_decisions(note, "applied") if each.is_altered]

    def walk_predecessors(self, note: Note) -> Iterator[Note]:
        """The notes that it supersedes, the nearest first."""
        seen = {note}
        while True:
            earlier = self.by_key.get(f"{note.kind}s/{note.get('supersedes')}")
            if not earlier or earlier in seen:
                return
            seen.add(earlier)
            yield earlier
            note = earlier

    @cached_property
    def successors(self) -> dict[Note, Note]:
        """The note that supersedes each. An approved note gives way only to an approved one."""
        found = {}
        for note in self.notes:
            for earlier in self.walk_predecessors(note):
                if self.find_approvals(note) or not self.find_approvals(earlier):
                    found[earlier] = note
        return found

    def find_state(self, note: Note) -> str:
        if note.get("retired"):
            return "retired"
        if note in self.successors:
            return "superseded"
        if note.is_expired:
            return "expired"
        intact = (each for each in self.find_decisions(note, "applied") if not each.is_altered)
        if any(each.approved.get(note.key) == note.hash for each in intact):
            return "reviewed"
        decisions = self.find_decisions(note)
        is_rejected = bool(decisions) and decisions[-1].status == "rejected"
        return "rejected" if is_rejected else "unreviewed"

    def list_current(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note.kind == kind and self.find_state(note) in CURRENT]

    def find(self, name: str, *kinds: str) -> Note:
        wanted = name.strip().removesuffix(".md").lower()
        if note := next((each for each in self.notes if each.name.lower() == wanted and each.kind in kinds), None):
            return note
        causes = [f"{file} was skipped: {why}" for file, _, why in self.skipped if Path(file).stem.lower() == wanted]
        remedy = causes[0] if causes else f"see `learnings {kinds[0]} list --all`"
        raise BadInput("not-found", f"no {kinds[0]} is called {name}; {remedy}")

    def find_namesake(self, name: str) -> Note | None:
        """The note of either kind that has this name, in any case."""
        return next((note for note in self.notes if note.name.lower() == name.lower()), None)

    def list_marks(self, note: Note) -> tuple[str, ...]:
        """The cautions to show beside a note, such as "unreviewed"."""
        state = self.find_state(note)
        marks = [] if state == "reviewed" else [state]
        if note.is_untrusted:
            marks.append("untrusted")
        if note.confidence == "low":
            marks.append("low confidence")
        return tuple(marks)

    def make_document(self, note: Note) -> Document:
        created = note.get_day("created")
        day = str(created) if created else None
        texts = (
            note.name,
            note.kind,
            note.title,
            note.body,
            note.file,
            note.get_list("tags"),
            note.get_list("trigger"),
        )
        is_current = self.find_state(note) in CURRENT
        return Document(*texts, self.list_marks(note), is_current, note.scope, day, note.redacted)

    def as_json(self, note: Note) -> dict[str, Any]:
        waiting = self.find_decisions(note, "pending")
        successor = self.successors.get(note)
        found = {
            "id": note.name,
            "kind": note.kind,
            "file": note.file,
            "state": self.find_state(note),
            "title": note.title,
        }
        if note.kind == "fact":
            found |= {"type": note.type, "scope": note.scope, "confidence": note.confidence}
        keys = ("source", "created", "expires", "supersedes") if note.kind == "fact" else ("owner", "risk")
        return {
            **found,
            **{key: note.get(key) or None for key in keys},
            "tags": note.get_list("tags"),
            "superseded_by": successor and successor.name,
            "proposal": waiting[0].id if waiting else None,
            "body": note.body,
        }


def read_shelf(book: Logbook) -> Shelf:
    workspace = book.workspace
    notes = []
    skipped = []
    for kind in () if workspace.is_bare else KINDS:
        for path in sorted((workspace.root / FOLDER / f"{kind}s").glob("[!.~]*.md")):
            try:
                if path.stem.upper() not in ("README", "INDEX"):
                    notes.append(_read_note(workspace, kind, path))
            except LearningsError as error:
                skipped.append(Skipped(workspace.name_of(path), error.code, error.message))
    return Shelf(workspace, tuple(notes), read_decisions(book), tuple(skipped))


def require_inside(workspace: Workspace, file: str) -> Path:
    """The path of a file of the workspace. Raises if a link leads it outside."""
    if workspace.is_bare:
        raise BadInput("bare-folder", f"{workspace.root} is a folder of logs alone; name its workspace with -w")
    path = workspace.root / file
    # memory/ itself is often a link to a synced folder.
    allowed = (os.path.realpath(workspace.root / top) for top in (".", "memory"))
    real = Path(os.path.realpath(path))
    if not any(real.is_relative_to(folder) for folder in allowed):
        raise LearningsError(
            "outside-workspace", f"{file} leads outside the workspace; put a copy in place of the link"
        )
    return path


def read_note_bytes(path: Path) -> bytes:
    try:
        return read_bytes(path, MOST_BYTES)
    except LearningsError as error:
        if error.code == "over-limit":
            raise LearningsError(error.code, f"it is over {MOST_BYTES:,} bytes; split it") from error
        raise


def _read_note(workspace: Workspace, kind: str, path: Path) -> Note:
    if not re.fullmatch(NAME, path.stem):
        raise LearningsError("bad-name", "its name cannot be an ID; rename it with letters, digits and dashes")
    if path.is_symlink() or path.parent.is_symlink() or path.parent.parent.is_symlink():
        require_inside(workspace, workspace.name_of(path))
    note = Note(kind, path.stem, read_note_bytes(path))
    if "\0" in note.text:
        raise LearningsError("unreadable", "it is not text; move it away")
    return note


def _read_note_proposals(book: Logbook) -> list[Proposal]:
    """The proposals about notes, archived ones first. Only files that may hold one are parsed, for speed."""
    logs = (book.log(name) for name, data in book.data.items() if f"*{FIELD}*".encode() in data or b"\0" in data)
    found = (Proposal(entry) for log in logs if log for entry in log.entries if entry.kind == "proposal")
    return sorted((each for each in found if each.kind in KINDS), key=lambda each: not each.entry.is_archived)


def read_decisions(book: Logbook) -> tuple[NoteDecision, ...]:
    proposals = _read_note_proposals(book)
    kept = read_receipts(book) if any(proposal.status == "applied" for proposal in proposals) else {}
    decisions = []
    for proposal in proposals:
        is_altered = proposal.id in kept and kept[proposal.id] != proposal.present_hash
        decisions.append(make_decision(proposal)._replace(is_altered=is_altered))
    return tuple(decisions)


def make_decision(proposal: Proposal) -> NoteDecision:
    try:
        approved = {str(key): str(value) for key, value in proposal.undo.get("approved", ())}
    except (TypeError, ValueError):  # edited by hand
        approved = {}
    return NoteDecision(proposal.id, proposal.status, split_items(proposal.head(FIELD.lower())), approved)
