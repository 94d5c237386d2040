"""Add and retire facts. No file is ever deleted, and a changed fact is a new one."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.text import one_line
from learnings.knowledge.approval import ask_approval, store
from learnings.knowledge.header import Header, composed, listed, with_fields
from learnings.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.knowledge.shelf import CURRENT, KINDS, Shelf, read_shelf
from learnings.logs.dates import parse_when
from learnings.promote.decide import reject
from learnings.promote.safety import require_visible
from learnings.recall.profile import summary_key
from learnings.record.draft import Draft
from learnings.record.escaping import cleaned, cleaned_line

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
        note, waiting = self.note, self.shelf.decisions_on(self.note, "pending")
        earlier = f", a change to {note.get('supersedes')}" if self.action == "superseded" else ""
        state = self.shelf.state(note)
        line = f"{'Created' if earlier else self.action.capitalize()} {note.name}{earlier}"
        line += "." if state == self.action else f" ({state})."
        return line + (
            f" The maintainer approves it with: learnings apply {waiting[0].id}" if waiting and state in CURRENT else ""
        )


def add_fact(draft: Draft, claim: Claim) -> Outcome:
    shelf, claim = read_shelf(draft.book), _checked(claim)
    namesakes = same_subject(shelf, claim.title, claim.scope or "project")
    earlier = [shelf.find(claim.supersedes, "fact")] if claim.supersedes else namesakes
    for each in reversed([*earlier, *namesakes]):
        if shelf.state(each) in (*CURRENT, "rejected") and _says_the_same(each, claim, earlier):
            return Outcome(shelf, each, "unchanged")
    name = next_id(shelf)
    changed = earlier[-1] if earlier else None
    is_amended = changed and not claim.body and summary_key(changed.title) == summary_key(claim.title)
    body = changed.body if changed and is_amended else claim.body
    note = Note("fact", name, composed(_header(name, claim, changed), body))
    require_visible(note.text, "the fact")
    after = ask_approval(draft, store(draft, shelf, [note]), [note])
    return Outcome(after, note, "superseded" if earlier else "created")


def retire(draft: Draft, name: str, reason: str) -> Outcome:
    shelf = read_shelf(draft.book)
    old = shelf.find(name, *KINDS)
    if old.get("retired"):
        return Outcome(shelf, old, "unchanged")
    note = Note(
        old.kind, old.name, with_fields(old.data, {"retired": str(date.today()), "reason": cleaned_line(reason)})
    )
    for waiting in shelf.decisions_on(old, "pending"):
        if waiting.keys == (old.key,):
            reject(draft, waiting.id, f"{old.name} was retired")
    return Outcome(store(draft, read_shelf(draft.book), [note]), note, "retired")


def same_subject(shelf: Shelf, title: str, scope: str) -> list[Note]:
    """The facts of that title and scope, the latest last."""
    subject = summary_key(title), scope.lower()
    found = (
        each for each in shelf.notes if each.kind == "fact" and (summary_key(each.title), each.scope.lower()) == subject
    )
    return sorted(found, key=lambda each: (len(list(shelf.predecessors(each))), each.name))


def next_id(shelf: Shelf) -> str:
    """Never that of a deleted fact, which a proposal may still name."""
    names = [*shelf.by_key, *(key for each in shelf.decisions for key in each.keys)]
    names += [Path(each.file).stem for each in shelf.skipped]
    numbers = (int(found[1]) for name in names if (found := re.search(r"(?i)fact-(\d{1,9})$", name)))
    return f"fact-{max(numbers, default=0) + 1:04}"


def _checked(claim: Claim) -> Claim:
    claim = Claim(*map(cleaned_line, claim))._replace(body=cleaned(claim.body))
    claim = claim._replace(
        type=claim.type.lower(), confidence=claim.confidence.lower(), tags=", ".join(listed(claim.tags))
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
    if not (when := parse_when(claim.expires)) or when.day < date.today():
        raise BadInput("usage", f"{claim.expires!r} is no expiry; give a date to come, as YYYY-MM-DD, or `never`")
    return claim._replace(expires=str(when.day))


def _says_the_same(note: Note, claim: Claim, earlier: list[Note]) -> bool:
    held = {"type": note.type, "confidence": note.confidence, "expires": str(note.day("expires") or "never")}
    return (
        wording(note.title) == wording(claim.title)
        and (note in earlier or note.get("supersedes") == earlier[-1].name)
        and (not claim.body or one_line(note.body) == one_line(claim.body))
        and all(getattr(claim, key) in ("", value) for key, value in held.items())
        and claim.scope.lower() in ("", note.scope.lower())
        and set(listed(claim.tags)) <= set(note.items("tags"))
        and not (note.is_untrusted and claim.source and "untrusted" not in claim.source.lower())
    )


def wording(title: str) -> str:
    """Signs count, as `< 5` is not `> 5`, nor `$5` `€5`. Case, spacing and a closing stop do not."""
    return "".join(title.casefold().split()).rstrip(".!。！")


def _header(name: str, claim: Claim, earlier: Note | None) -> Header:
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
