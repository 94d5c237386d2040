"""Add and retire facts. No file is ever deleted, and a changed fact is a new one."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.text import collapse_whitespace
from learnings.extras.knowledge.approval import ask_approval, store_notes
from learnings.extras.knowledge.header import Header, compose_note, set_fields, split_items
from learnings.extras.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.extras.knowledge.shelf import CURRENT, KINDS, Shelf, read_shelf
from learnings.logs.dates import parse_when
from learnings.promote.decide import record_rejection
from learnings.promote.safety import require_visible
from learnings.recall.term_weights import make_summary_key
from learnings.record.draft import Draft
from learnings.record.escaping import clean_line, clean_text

LONGEST_TITLE = 120
LONGEST_BODY = 4000


class Claim(NamedTuple):
    """What `fact add` was told. What is left empty is taken from the fact that it changes."""

    title: str
    body: str = ""
    type: str = ""
    scope: str = ""
    tags: str = ""
    confidence: str = ""
    source: str = ""
    expires: str = ""
    supersedes: str = ""


class Outcome(NamedTuple):
    shelf: Shelf  # afterwards
    note: Note
    action: str

    def as_json(self) -> dict[str, object]:
        return {**self.shelf.as_json(self.note), "action": self.action}

    def __str__(self) -> str:
        note = self.note
        if self.action == "superseded":
            line = f"Created {note.name}, a change to {note.get('supersedes')}"
        else:
            line = f"{self.action.capitalize()} {note.name}"
        state = self.shelf.find_state(note)
        line += "." if state == self.action else f" ({state})."
        waiting = self.shelf.find_decisions(note, "pending")
        if waiting and state in CURRENT:
            line += f" The maintainer approves it with: learnings apply {waiting[0].id}"
        return line


def add_fact(draft: Draft, claim: Claim) -> Outcome:
    shelf = read_shelf(draft.book)
    claim = _validate_claim(claim)
    namesakes = find_same_subject(shelf, claim.title, claim.scope or "project")
    earlier = [shelf.find(claim.supersedes, "fact")] if claim.supersedes else namesakes
    for each in reversed([*earlier, *namesakes]):
        if shelf.find_state(each) in (*CURRENT, "rejected") and _is_same_claim(each, claim, earlier):
            return Outcome(shelf, each, "unchanged")
    name = make_next_id(shelf)
    changed = earlier[-1] if earlier else None
    is_amended = changed and not claim.body and make_summary_key(changed.title) == make_summary_key(claim.title)
    body = changed.body if changed and is_amended else claim.body
    note = Note("fact", name, compose_note(_make_header(name, claim, changed), body))
    require_visible(note.text, "the fact")
    after = ask_approval(draft, store_notes(draft, shelf, [note]), [note])
    return Outcome(after, note, "superseded" if earlier else "created")


def retire_note(draft: Draft, name: str, reason: str) -> Outcome:
    shelf = read_shelf(draft.book)
    old = shelf.find(name, *KINDS)
    if old.get("retired"):
        return Outcome(shelf, old, "unchanged")
    fields = {"retired": str(date.today()), "reason": clean_line(reason)}
    note = Note(old.kind, old.name, set_fields(old.data, fields))
    for waiting in shelf.find_decisions(old, "pending"):
        if waiting.keys == (old.key,):
            record_rejection(draft, waiting.id, f"{old.name} was retired")
    return Outcome(store_notes(draft, read_shelf(draft.book), [note]), note, "retired")


def find_same_subject(shelf: Shelf, title: str, scope: str) -> list[Note]:
    """The facts of that title and scope, the latest last."""
    subject = make_summary_key(title), scope.lower()
    facts = [note for note in shelf.notes if note.kind == "fact"]
    found = [fact for fact in facts if (make_summary_key(fact.title), fact.scope.lower()) == subject]
    return sorted(found, key=lambda fact: (len(list(shelf.walk_predecessors(fact))), fact.name))


def make_next_id(shelf: Shelf) -> str:
    """The next free ID. That of a deleted fact is never reused, since a proposal may still name it."""
    names = [*shelf.by_key, *(key for each in shelf.decisions for key in each.keys)]
    names += [Path(each.file).stem for each in shelf.skipped]
    matches = (re.search(r"(?i)fact-(\d{1,9})$", name) for name in names)
    numbers = (int(match[1]) for match in matches if match)
    return f"fact-{max(numbers, default=0) + 1:04}"


def _validate_claim(claim: Claim) -> Claim:
    """The claim, cleaned and with its expiry as a date. Raises if a field is invalid."""
    claim = Claim(*map(clean_line, claim))._replace(body=clean_text(claim.body))
    claim = claim._replace(
        type=claim.type.lower(), confidence=claim.confidence.lower(), tags=", ".join(split_items(claim.tags))
    )
    if not claim.title:
        raise BadInput("usage", "the title is empty; state the fact in one line")
    for what, text, most in (("title", claim.title, LONGEST_TITLE), ("body", claim.body, LONGEST_BODY)):
        if len(text) > most:
            raise BadInput("over-limit", f"the {what} has {len(text):,} characters; shorten it to {most:,}")
    for what, value, known in (("type", claim.type, FACT_TYPES), ("confidence", claim.confidence, CONFIDENCES)):
        if value not in ("", *known):
            raise BadInput("usage", f"{value!r} is no {what} of a fact; use {', '.join(known)}")
    if claim.expires in ("", "never"):
        return claim
    when = parse_when(claim.expires)
    if not when or when.day < date.today():
        raise BadInput("usage", f"{claim.expires!r} is no expiry; give a date to come, as YYYY-MM-DD, or `never`")
    return claim._replace(expires=str(when.day))


def _is_same_claim(note: Note, claim: Claim, earlier: list[Note]) -> bool:
    held = {"type": note.type, "confidence": note.confidence, "expires": str(note.get_day("expires") or "never")}
    return (
        normalise_title(note.title) == normalise_title(claim.title)
        and (note in earlier or note.get("supersedes") == earlier[-1].name)
        and (not claim.body or collapse_whitespace(note.body) == collapse_whitespace(claim.body))
        and all(getattr(claim, key) in ("", value) for key, value in held.items())
        and claim.scope.lower() in ("", note.scope.lower())
        and set(split_items(claim.tags)) <= set(note.get_list("tags"))
        and not (note.is_untrusted and claim.source and "untrusted" not in claim.source.lower())
    )


def normalise_title(title: str) -> str:
    """A title without case, spacing or a closing stop, for comparing. Signs stay, since `< 5` is not `> 5`."""
    return "".join(title.casefold().split()).rstrip(".!。！")


def _make_header(name: str, claim: Claim, earlier: Note | None) -> Header:
    kept = dict(earlier.header) if earlier else {}
    expires = claim.expires or ("" if earlier and earlier.is_expired else kept.get("expires", ""))
    return {
        "id": name,
        "type": claim.type or kept.get("type", "domain"),
        "scope": claim.scope or kept.get("scope", "project"),
        "title": claim.title,
        "tags": claim.tags or kept.get("tags", ""),
        "confidence": claim.confidence or kept.get("confidence", "medium"),
        "source": claim.source or kept.get("source", "conversation"),
        "created": str(date.today()),
        "expires": "" if expires == "never" else expires,
        "supersedes": earlier.name if earlier else "",
    }
