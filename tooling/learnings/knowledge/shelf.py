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
from learnings.knowledge.header import listed
from learnings.knowledge.notes import FOLDER, MOST_BYTES, Note
from learnings.logs.logbook import Logbook, Skipped
from learnings.logs.workspace import Workspace
from learnings.promote.baseline import receipts
from learnings.promote.proposal import Proposal
from learnings.recall.documents import Document

KINDS = ("fact", "runbook")
FIELD = "Knowledge"  # of a proposal: the notes that it would approve
NAME = r"\w[\w .-]{0,99}"
CURRENT = ("reviewed", "unreviewed")


class Decision(NamedTuple):
    id: str
    status: str | None
    keys: tuple[str, ...]
    approved: dict[str, str]  # each note's hash when it was applied
    is_altered: bool = False  # it is not what this machine's receipt says was approved


@dataclass(frozen=True)
class Shelf:
    workspace: Workspace
    notes: tuple[Note, ...]
    decisions: tuple[Decision, ...]
    skipped: tuple[Skipped, ...] = ()

    def holding(self, *notes: Note) -> "Shelf":
        """As it would be with these written."""
        return replace(self, notes=tuple({note.key: note for note in (*self.notes, *notes)}.values()))

    def deciding(self, decision: Decision) -> "Shelf":
        return replace(self, decisions=tuple(decision if each.id == decision.id else each for each in self.decisions))

    @cached_property
    def by_key(self) -> dict[str, Note]:
        return {note.key: note for note in self.notes}

    @cached_property
    def _decisions_by_key(self) -> dict[str, list[Decision]]:
        found: dict[str, list[Decision]] = {}
        for decision in self.decisions:
            for key in decision.keys:
                found.setdefault(key, []).append(decision)
        return found

    def decisions_on(self, note: Note, *statuses: str) -> list[Decision]:
        return [each for each in self._decisions_by_key.get(note.key, ()) if not statuses or each.status in statuses]

    def approvals(self, note: Note) -> list[str]:
        """The hashes that it had whenever it was approved."""
        return [each.approved[note.key] for each in self.decisions_on(note, "applied") if note.key in each.approved]

    def altered(self, note: Note) -> list[Decision]:
        return [each for each in self.decisions_on(note, "applied") if each.is_altered]

    def predecessors(self, note: Note) -> Iterator[Note]:
        seen = {note}
        while (earlier := self.by_key.get(f"{note.kind}s/{note.get('supersedes')}")) and earlier not in seen:
            seen.add(note := earlier)
            yield note

    @cached_property
    def successors(self) -> dict[Note, Note]:
        """An approved note gives way only to an approved one."""
        pairs = ((earlier, note) for note in self.notes for earlier in self.predecessors(note))
        return {earlier: note for earlier, note in pairs if self.approvals(note) or not self.approvals(earlier)}

    def state(self, note: Note) -> str:
        if note.get("retired"):
            return "retired"
        if note in self.successors:
            return "superseded"
        if note.is_expired:
            return "expired"
        intact = (each for each in self.decisions_on(note, "applied") if not each.is_altered)
        if any(each.approved.get(note.key) == note.hash for each in intact):
            return "reviewed"
        is_rejected = [each.status for each in self.decisions_on(note)[-1:]] == ["rejected"]
        return "rejected" if is_rejected else "unreviewed"

    def current(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note.kind == kind and self.state(note) in CURRENT]

    def find(self, name: str, *kinds: str) -> Note:
        wanted = name.strip().removesuffix(".md").lower()
        if note := next((each for each in self.notes if each.name.lower() == wanted and each.kind in kinds), None):
            return note
        causes = [f"{file} was skipped: {why}" for file, _, why in self.skipped if Path(file).stem.lower() == wanted]
        remedy = causes[0] if causes else f"see `learnings {kinds[0]} list --all`"
        raise BadInput("not-found", f"no {kinds[0]} is called {name}; {remedy}")

    def marks(self, note: Note) -> tuple[str, ...]:
        marks = [self.state(note), "untrusted" * note.is_untrusted, "low confidence" * (note.confidence == "low")]
        return tuple(mark for mark in marks if mark not in ("", "reviewed"))

    def document(self, note: Note) -> Document:
        day = str(created) if (created := note.day("created")) else None
        texts = (note.name, note.kind, note.title, note.body, note.file, note.items("tags"), note.items("trigger"))
        is_current = self.state(note) in CURRENT
        return Document(*texts, self.marks(note), is_current, note.scope, day, note.redacted)

    def as_json(self, note: Note) -> dict[str, Any]:
        waiting, successor = self.decisions_on(note, "pending"), self.successors.get(note)
        found = {"id": note.name, "kind": note.kind, "file": note.file, "state": self.state(note), "title": note.title}
        if note.kind == "fact":
            found |= {"type": note.type, "scope": note.scope, "confidence": note.confidence}
        keys = ("source", "created", "expires", "supersedes") if note.kind == "fact" else ("owner", "risk")
        return {
            **found,
            **{key: note.get(key) or None for key in keys},
            "tags": note.items("tags"),
            "superseded_by": successor and successor.name,
            "proposal": waiting[0].id if waiting else None,
            "body": note.body,
        }


def read_shelf(book: Logbook) -> Shelf:
    workspace, notes, skipped = book.workspace, [], []
    for kind in () if workspace.is_bare else KINDS:
        for path in sorted((workspace.root / FOLDER / f"{kind}s").glob("[!.~]*.md")):
            try:
                if path.stem.upper() not in ("README", "INDEX"):
                    notes.append(_read_note(workspace, kind, path))
            except LearningsError as error:
                skipped.append(Skipped(workspace.name_of(path), error.code, error.message))
    return Shelf(workspace, tuple(notes), decisions_of(book), tuple(skipped))


def inside(workspace: Workspace, file: str) -> Path:
    if workspace.is_bare:
        raise BadInput("bare-folder", f"{workspace.root} is a folder of logs alone; name its workspace with -w")
    path = workspace.root / file
    # memory/ itself is often a link to a synced folder.
    if not any(
        Path(os.path.realpath(path)).is_relative_to(os.path.realpath(workspace.root / top)) for top in (".", "memory")
    ):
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
        inside(workspace, workspace.name_of(path))
    note = Note(kind, path.stem, read_note_bytes(path))
    if "\0" in note.text:
        raise LearningsError("unreadable", "it is not text; move it away")
    return note


def _proposals(book: Logbook) -> list[Proposal]:
    """Only the files that hold one are scanned, so that a search stays quick."""
    logs = (book.log(name) for name, data in book.data.items() if f"*{FIELD}*".encode() in data or b"\0" in data)
    found = (Proposal(entry) for log in logs if log for entry in log.entries if entry.kind == "proposal")
    return sorted((each for each in found if each.kind in KINDS), key=lambda each: not each.entry.is_archived)


def decisions_of(book: Logbook) -> tuple[Decision, ...]:
    proposals = _proposals(book)
    kept = receipts(book) if any(each.status == "applied" for each in proposals) else {}
    return tuple(
        decision_of(each)._replace(is_altered=each.id in kept and kept[each.id] != each.present_hash)
        for each in proposals
    )


def decision_of(proposal: Proposal) -> Decision:
    try:
        approved = {str(key): str(value) for key, value in proposal.undo.get("approved", ())}
    except (TypeError, ValueError):  # edited by hand
        approved = {}
    return Decision(proposal.id, proposal.status, listed(proposal.head(FIELD.lower())), approved)
