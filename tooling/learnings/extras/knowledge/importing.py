"""Take in foundry-core's facts, runbooks and decision records, or notes written by hand. The originals stay."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path
from learnings.base.source import Source
from learnings.base.text import collapse_whitespace
from learnings.extras.knowledge.approval import ask_approval, store_notes
from learnings.extras.knowledge.facts import find_same_subject, make_next_id, normalise_title
from learnings.extras.knowledge.header import Header, compose_note, split_header
from learnings.extras.knowledge.notes import FACT_TYPES, FOLDER, Note
from learnings.extras.knowledge.runbooks import find_section
from learnings.extras.knowledge.shelf import Shelf, read_note_bytes, read_shelf
from learnings.logs.dates import find_when
from learnings.promote.safety import require_visible
from learnings.record.draft import Draft
from learnings.record.escaping import clean_text

_FOLDERS = (".", "facts", "runbooks", "memory/facts", ".foundry/memory/facts", ".foundry/runbooks", "docs/adr")
_RECORD_NAME = r"(?i)(?:adr-?)?\d{3,4}-(?!\d\d-\d\d)"  # 0007-use-sqlite.md, but not 2026-03-02.md
_RECORD_TITLE = r"(?m)^# +(?:(?i:ADR)?[- ]?\d+ ?[.:—–-]? +)?(.+)"  # `# ADR 7: Use SQLite`
_NO_LONGER = r"(?i)\W*(?:rejected|deprecated|superseded)"


class ImportedFile(NamedTuple):
    path: Path
    action: str  # imported, unchanged or skipped
    note: Note | None = None
    problem: str = ""


def import_notes(draft: Draft, paths: Sequence[Path]) -> tuple[Shelf, list[ImportedFile]]:
    """Returns the shelf afterwards, and what became of each file. One proposal covers all the notes."""
    before = shelf = read_shelf(draft.book)
    own = {os.path.realpath(shelf.workspace.root / note.file): note for note in shelf.notes}
    taken: list[ImportedFile] = []
    names: dict[tuple[Path, str], str] = {}  # what each folder's IDs have become
    for path in dict.fromkeys(file for each in paths for file in _find_files(each)):
        try:
            note = own.get(os.path.realpath(path)) or _convert_file(shelf, path, names)
            require_visible(note.text, "it")
        except LearningsError as error:
            taken.append(ImportedFile(path, "skipped", problem=error.message))
            continue
        taken.append(ImportedFile(path, "unchanged" if note.key in shelf.by_key else "imported", note))
        shelf = shelf.with_notes(note)
    shelf = store_notes(draft, before, [each.note for each in taken if each.note and each.action == "imported"])
    notes = dict.fromkeys(each.note for each in taken if each.note)
    # Naming our own file of a rejected note is the way to have it considered again.
    again = {own.get(os.path.realpath(path)) for path in paths}
    wanted = [
        note
        for note in notes
        if shelf.find_state(note) == "unreviewed" or (shelf.find_state(note) == "rejected" and note in again)
    ]
    return ask_approval(draft, shelf, wanted), taken


def _find_files(path: Path) -> Iterator[Path]:
    if not os.path.lexists(path):
        raise BadInput("unreadable", f"{format_path(path)} does not exist; name a Markdown file or a folder of them")
    if not path.is_dir():
        yield path
        return
    folders = [path / name for name in _FOLDERS if (path / name).is_dir()]
    if len(folders) > 1:  # it is a project, so the Markdown files at its top are not notes
        folders = folders[1:]
    files = [file for folder in folders for file in sorted(folder.glob("[!.]*.md"))]
    files = [file for file in files if file.stem.upper() not in ("README", "INDEX", "TEMPLATE")]
    if not files:
        remedy = f"name a project that has .foundry/ or docs/adr/, or {FOLDER}"
        raise BadInput("nothing-readable", f"{format_path(path)} holds no facts or runbooks; {remedy}")
    yield from files


def _convert_file(shelf: Shelf, path: Path, names: dict[tuple[Path, str], str]) -> Note:
    header, body = split_header(clean_text(Source(read_note_bytes(path)).text))
    if "type" not in header and ("trigger" in header or path.parent.name == "runbooks" or find_section(body, "Steps")):
        return _convert_runbook(shelf, path, header, body)
    if header.get("type", "").lower() not in FACT_TYPES:
        header = _convert_decision_record(path, header, body)
    given = header.get("id", path.stem)
    header["supersedes"] = names.get((path.parent, header.get("supersedes", "")), "")
    note = _convert_fact(shelf, given, header, body)
    names[path.parent, given] = note.name
    return note


def _convert_fact(shelf: Shelf, given: str, header: Header, body: str) -> Note:
    """The same fact if the shelf has it, or else a new one, which keeps the given ID if that is free."""
    read = Note("fact", given, compose_note(header, body))
    earlier = find_same_subject(shelf, read.title, read.scope)
    twins = [each for each in earlier if _extract_content(each) == _extract_content(read)]
    # A fact that was changed and changed back says what an older one said, but follows another.
    if twins := [each for each in twins if header["supersedes"] in ("", each.get("supersedes"))]:
        return twins[0]
    used = {*shelf.by_key, *(key for each in shelf.decisions for key in each.keys)}
    is_free = read.key not in used and all(each.file != read.file for each in shelf.skipped)
    name = given if is_free and re.fullmatch(r"fact-\d{4,9}", given) else make_next_id(shelf)
    fields = {"id": name, "supersedes": header["supersedes"] or (earlier[-1].name if earlier else "")}
    return Note("fact", name, compose_note(header | fields | {"source": header.get("source", "import")}, body))


def _extract_content(note: Note) -> tuple[str, ...]:
    return note.type, normalise_title(note.title), collapse_whitespace(note.body)


def _convert_decision_record(path: Path, header: Header, body: str) -> Header:
    """The header of a fact for this decision record. Raises if the file is not one."""
    heading = re.search(_RECORD_TITLE, body)
    title = header.get("title") or (heading[1].strip() if heading else "")
    is_record = path.parent.name in ("adr", "decisions") or re.match(_RECORD_NAME, path.name)
    if not (title and is_record):
        remedy = f"a fact needs `type:` ({', '.join(FACT_TYPES)}), and a runbook `trigger:`"
        raise LearningsError("not-knowledge", f"it is no fact, runbook or decision record; {remedy}")
    written = re.search(r"(?im)^\W*status\b\W*(.*)", body)
    status = header.get("status") or (written[1].strip() if written else "")
    dated = find_when(header.get("date") or body)
    found = {"id": path.stem, "type": "decision", "title": title, "source": f"decision record {path.name}"}
    found["confidence"] = "low" if status.lower().startswith("proposed") else "high"
    found["created"] = str(dated[0].day if dated else date.today())
    if re.match(_NO_LONGER, status):
        found |= {"retired": str(date.today()), "reason": status}
    return header | found


def _convert_runbook(shelf: Shelf, path: Path, header: Header, body: str) -> Note:
    slug = re.sub(r"[^\w-]+", "-", re.sub(r"^\d{4}-\d\d-\d\d", "", path.stem)).strip("-")[:60] or "runbook"
    note = Note("runbook", slug, compose_note(header, body))
    held = shelf.find_namesake(slug)
    if held and held.hash != note.hash:
        raise LearningsError("exists", f"{held.file} exists and differs; merge them by hand, or rename one")
    return held or note
