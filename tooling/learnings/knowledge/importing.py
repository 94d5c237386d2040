"""Take in foundry-core's facts, runbooks and decision records, or notes written by hand. The originals stay."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import shown_path
from learnings.base.source import Source
from learnings.base.text import one_line
from learnings.knowledge.approval import ask_approval, store
from learnings.knowledge.facts import next_id, same_subject, wording
from learnings.knowledge.header import Header, composed, split
from learnings.knowledge.notes import FACT_TYPES, FOLDER, Note
from learnings.knowledge.runbooks import section
from learnings.knowledge.shelf import Shelf, read_note_bytes, read_shelf
from learnings.logs.dates import find_when
from learnings.promote.safety import require_visible
from learnings.record.draft import Draft
from learnings.record.escaping import cleaned

_FOLDERS = (".", "facts", "runbooks", "memory/facts", ".foundry/memory/facts", ".foundry/runbooks", "docs/adr")
_NO_LONGER = r"(?i)\W*(?:rejected|deprecated|superseded)"


class Taken(NamedTuple):
    path: Path
    action: str  # imported, unchanged or skipped
    note: Note | None = None
    problem: str = ""


def import_notes(draft: Draft, paths: Sequence[Path]) -> tuple[Shelf, list[Taken]]:
    """One proposal covers them all."""
    before = shelf = read_shelf(draft.book)
    own = {os.path.realpath(shelf.workspace.root / note.file): note for note in shelf.notes}
    taken: list[Taken] = []
    names: dict[tuple[Path, str], str] = {}  # what each folder's IDs have become
    for path in dict.fromkeys(file for each in paths for file in _files(each)):
        try:
            note = own.get(os.path.realpath(path)) or _note(shelf, path, names)
            require_visible(note.text, "it")
        except LearningsError as error:
            taken.append(Taken(path, "skipped", problem=error.message))
            continue
        taken.append(Taken(path, "unchanged" if note.key in shelf.by_key else "imported", note))
        shelf = shelf.holding(note)
    shelf = store(draft, before, [each.note for each in taken if each.note and each.action == "imported"])
    notes = dict.fromkeys(each.note for each in taken if each.note)
    # Naming our own file of a rejected note is the way to have it considered again.
    again = {own.get(os.path.realpath(path)) for path in paths}
    wanted = [each for each in notes if shelf.state(each) in ("unreviewed", "rejected" * (each in again))]
    return ask_approval(draft, shelf, wanted), taken


def _files(path: Path) -> Iterator[Path]:
    if not os.path.lexists(path):
        raise BadInput("unreadable", f"{shown_path(path)} does not exist; name a Markdown file or a folder of them")
    if not path.is_dir():
        yield path
        return
    folders = [path / name for name in _FOLDERS if (path / name).is_dir()]
    files = [file for folder in folders[len(folders) > 1 :] for file in sorted(folder.glob("[!.]*.md"))]
    if not (files := [file for file in files if file.stem.upper() not in ("README", "INDEX", "TEMPLATE")]):
        remedy = f"name a project that has .foundry/ or docs/adr/, or {FOLDER}"
        raise BadInput("nothing-readable", f"{shown_path(path)} holds no facts or runbooks; {remedy}")
    yield from files


def _note(shelf: Shelf, path: Path, names: dict[tuple[Path, str], str]) -> Note:
    header, body = split(cleaned(Source(read_note_bytes(path)).text))
    if "type" not in header and ("trigger" in header or path.parent.name == "runbooks" or section(body, "Steps")):
        return _runbook(shelf, path, header, body)
    if header.get("type", "").lower() not in FACT_TYPES:
        header = _decision_record(path, header, body)
    given = header.get("id", path.stem)
    header["supersedes"] = names.get((path.parent, header.get("supersedes", "")), "")
    note = _fact(shelf, given, header, body)
    names[path.parent, given] = note.name
    return note


def _fact(shelf: Shelf, given: str, header: Header, body: str) -> Note:
    """It keeps its ID if that is free."""
    read = Note("fact", given, composed(header, body))
    earlier = same_subject(shelf, read.title, read.scope)
    twins = [each for each in earlier if _content(each) == _content(read)]
    # A fact that was changed and changed back says what an older one said, but follows another.
    if twins := [each for each in twins if header["supersedes"] in ("", each.get("supersedes"))]:
        return twins[0]
    used = {*shelf.by_key, *(key for each in shelf.decisions for key in each.keys)}
    is_free = read.key not in used and all(each.file != read.file for each in shelf.skipped)
    name = given if is_free and re.fullmatch(r"fact-\d{4,9}", given) else next_id(shelf)
    fields = {"id": name, "supersedes": header["supersedes"] or (earlier[-1].name if earlier else "")}
    return Note("fact", name, composed(header | fields | {"source": header.get("source", "import")}, body))


def _content(note: Note) -> tuple[str, ...]:
    return note.type, wording(note.title), one_line(note.body)


def _decision_record(path: Path, header: Header, body: str) -> Header:
    heading = re.search(r"(?m)^# +(?:(?i:ADR)?[- ]?\d+ ?[.:—–-]? +)?(.+)", body)
    title = header.get("title") or (heading[1].strip() if heading else "")
    is_record = path.parent.name in ("adr", "decisions") or re.match(r"(?i)(?:adr-?)?\d{3,4}-(?!\d\d-\d\d)", path.name)
    if not (title and is_record):
        remedy = f"a fact needs `type:` ({', '.join(FACT_TYPES)}), and a runbook `trigger:`"
        raise LearningsError("not-knowledge", f"it is no fact, runbook or decision record; {remedy}")
    written = re.search(r"(?im)^\W*status\b\W*(.*)", body)
    status = header.get("status") or (written[1].strip() if written else "")
    dated = find_when(header.get("date") or body)
    found = {"id": path.stem, "type": "decision", "title": title, "source": f"decision record {path.name}"}
    found["confidence"] = "low" if status.lower().startswith("proposed") else "high"
    found["created"] = str(dated[0].day if dated else date.today())
    return header | found | ({"retired": str(date.today()), "reason": status} if re.match(_NO_LONGER, status) else {})


def _runbook(shelf: Shelf, path: Path, header: Header, body: str) -> Note:
    slug = re.sub(r"[^\w-]+", "-", re.sub(r"^\d{4}-\d\d-\d\d", "", path.stem)).strip("-")[:60] or "runbook"
    note = Note("runbook", slug, composed(header, body))
    held = next((each for each in shelf.notes if each.name.lower() == slug.lower()), None)
    if held and held.hash != note.hash:
        raise LearningsError("exists", f"{held.file} exists and differs; merge them by hand, or rename one")
    return held or note
