"""Runbooks: their steps and traps, and the logged errors that may be further traps. Nothing here runs a step."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.source import Edit
from learnings.base.text import one_line, shorten
from learnings.knowledge.approval import ask_approval, store
from learnings.knowledge.facts import Outcome
from learnings.knowledge.header import composed, listed, with_fields
from learnings.knowledge.notes import MOST_BYTES, Note
from learnings.knowledge.shelf import Shelf, read_shelf
from learnings.logs.entry import Entry
from learnings.logs.fences import hide, quoted_ranges
from learnings.logs.logbook import Logbook
from learnings.logs.story import first_paragraph
from learnings.logs.vocabulary import ID_IN_TEXT, plain_name
from learnings.promote.safety import require_visible
from learnings.recall.documents import holds_phrase
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.tokens import terms
from learnings.record.draft import Draft
from learnings.record.escaping import cleaned_line

_SECTIONS = {
    "Steps": ("steps", "procedure", "步骤", "操作步骤"),
    "Rollback": ("rollback", "roll back", "回滚"),
    "Known traps": ("known traps", "traps", "pitfalls", "已知陷阱", "已知问题"),
}
_MARKER = r"(?:[-*+]|\d+[.)])[^\S\n]+|\d+[、．）]"  # any space may follow, and in Chinese none
_ITEM = rf"(?m)^(?:{_MARKER})[^\S\n]*\S.*(?:\n[^\S\n]+\S.*)*"


class Outline(NamedTuple):
    """What `runbook new` was told."""

    title: str
    triggers: tuple[str, ...]
    steps: tuple[str, ...] = ()
    rollback: tuple[str, ...] = ()
    traps: tuple[str, ...] = ()
    owner: str = ""
    risk: str = ""


def section(text: str, title: str) -> tuple[int, int] | None:
    """Where its body starts and ends. A `#` in a code fence is no heading."""
    headings = list(re.finditer(r"(?m)^(#{1,4})[^\S\n]+(.*)", hide(text, quoted_ranges(text))))
    for index, each in enumerate(headings):
        if plain_name(each[2]) in _SECTIONS[title]:
            ends = (later.start() for later in headings[index + 1 :] if len(later[1]) <= len(each[1]))
            return each.end(), next(ends, len(text))
    return None


def items_of(note: Note, title: str) -> list[str]:
    """A section's subheadings, or else its list."""
    start, end = section(note.body, title) or (0, 0)
    text = note.body[start:end]
    prose = hide(text, quoted_ranges(text))
    found = list(re.finditer(r"(?m)^#+[^\S\n]+.*", prose)) or list(re.finditer(_ITEM, prose))
    return [one_line(re.sub(rf"^(?:#+\s+)?(?:{_MARKER})?", "", text[each.start() : each.end()])) for each in found]


def rollback_of(note: Note) -> str:
    start, end = section(note.body, "Rollback") or (0, 0)
    return "\n".join(map(str.rstrip, note.body[start:end].strip().split("\n")))


def described(shelf: Shelf, note: Note) -> dict[str, Any]:
    verified = note.day("lastVerified")
    parts = {
        "steps": items_of(note, "Steps"),
        "rollback": rollback_of(note) or None,
        "traps": items_of(note, "Known traps"),
    }
    return shelf.as_json(note) | {
        "triggers": note.items("trigger"),
        "last_verified": verified and str(verified),
        **parts,
    }


def headline(shelf: Shelf, note: Note) -> str:
    verified = f"verified {day}" if (day := note.day("lastVerified")) else "never verified"
    marks = ", ".join([*shelf.marks(note), verified])
    return f"{note.name} ({marks}): {note.title}" + (f" (on: {note.get('trigger')})" if note.get("trigger") else "")


def offered_traps(book: Logbook, patterns: Patterns, notes: Sequence[Note]) -> dict[Note, list[Pattern]]:
    """The errors that hold a runbook's name or a trigger, unless it cites or has turned down one of their pattern."""
    errors = [each for each in book.entries if each.kind == "error" and each.status != "wont_fix"] if notes else []
    about = {entry: _subject(entry) for entry in errors if not entry.is_untrusted}
    offers = {}
    for note in notes:
        phrases = (note.name, *note.items("trigger"))
        found = (
            patterns.of[entry] for entry, words in about.items() if any(holds_phrase(words, each) for each in phrases)
        )
        offers[note] = [
            each for each in dict.fromkeys(found) if not any(_is_known(book, note, e) for e in each.entries)
        ]
    return offers


def error_of(pattern: Pattern) -> Entry:
    return next(each for each in reversed(pattern.entries) if each.kind == "error" and not each.is_untrusted)


def _subject(entry: Entry) -> list[str]:
    tasks = [seen.task or "" for seen in entry.seen if not seen.is_untrusted]
    return terms("\n".join([entry.title or "", entry.summary or "", entry.value("area") or "", *tasks]))


def _is_known(book: Logbook, note: Note, entry: Entry) -> bool:
    return book.name_of(entry) in note.text


def new_runbook(draft: Draft, slug: str, outline: Outline) -> Outcome:
    """One without steps is a skeleton to fill in, and is not yet put before the maintainer."""
    shelf = read_shelf(draft.book)
    if not re.fullmatch(r"\w[\w-]{0,59}", slug) or re.match(r"(?i)fact-\d|\d{4}-\d\d-\d\d|(?:readme|index)$", slug):
        raise BadInput("usage", f"{slug!r} cannot name a runbook; use a few words with dashes, such as send-newsletter")
    if taken := next((note for note in shelf.notes if note.name.lower() == slug.lower()), None):
        raise LearningsError(
            "exists", f"{taken.file} exists; edit it, then run `learnings runbook update {taken.name}`"
        )
    title = cleaned_line(outline.title) or slug.replace("-", " ").capitalize()
    triggers = ", ".join(listed(cleaned_line(", ".join(outline.triggers)))) or slug.replace("-", " ")
    header = {"title": title, "trigger": triggers, "owner": cleaned_line(outline.owner), "risk": outline.risk}
    steps = "".join(f"{number}. {step}\n" for number, step in enumerate(_lines(outline.steps), 1))
    bodies = [steps, *("".join(f"- {line}\n" for line in _lines(each)) for each in (outline.rollback, outline.traps))]
    body = "\n\n".join(f"## {name}\n\n{text}".strip() for name, text in zip(_SECTIONS, bodies, strict=True))
    note = Note("runbook", slug, composed({**header, "created": str(date.today())}, body))
    return _stored(draft, shelf, note, "created")


def update_runbook(draft: Draft, slug: str, traps: Sequence[str], dismissed: Sequence[str], verified: bool) -> Outcome:
    """Whatever changes its words, here or in an editor, needs approval again."""
    book, shelf = draft.book, read_shelf(draft.book)
    old = shelf.find(slug, "runbook")
    names = [book.name_of(book.find(name)) for name in dismissed]
    values = {"lastVerified": str(date.today()) * verified}
    values["notTraps"] = ", ".join(dict.fromkeys([*old.items("notTraps"), *names])) if names else ""
    bullets = [line for line in _lines(_trap(book, each) for each in traps) if line not in items_of(old, "Known traps")]
    note = Note("runbook", old.name, with_fields(old.data, values, _trap_edits(old.text, bullets)))
    asks = bool(traps) or not (dismissed or verified)
    return _stored(draft, shelf, note, "unchanged" if note.data == old.data else "updated", asks)


def _stored(draft: Draft, shelf: Shelf, note: Note, action: str, asks: bool = True) -> Outcome:
    require_visible(note.text, note.file)
    if len(note.data) > MOST_BYTES:
        raise BadInput("over-limit", f"{note.file} would be over {MOST_BYTES:,} bytes; split the runbook")
    after = store(draft, shelf, [note])
    if asks and after.state(note) in ("unreviewed", "rejected") and items_of(note, "Steps"):
        after = ask_approval(draft, after, [note])
    return Outcome(after, note, action)


def _lines(texts: Iterable[str]) -> list[str]:
    lines = filter(None, map(cleaned_line, texts))
    return [re.sub(r"^(?=#|```|~~~)", r"\\", line).replace("<!--", r"<\!--") for line in lines]


def _trap(book: Logbook, given: str) -> str:
    if not (ID_IN_TEXT.fullmatch(given.strip().upper()) or book.named(given)):
        return given
    entry = book.find(given)
    if entry.is_untrusted or entry.kind == "proposal":
        raise LearningsError(
            "refused", f"{given} is {'untrusted' if entry.is_untrusted else 'a proposal'}; name an error"
        )
    texts = [shorten(entry.headline, 300), shorten(first_paragraph(entry.part("fix")), 300), f"({book.name_of(entry)})"]
    return f"{' → '.join(filter(None, texts[:2]))} {texts[2]}"


def _trap_edits(text: str, traps: list[str]) -> list[Edit]:
    if not traps:
        return []
    span, bullets = section(text, "Known traps"), "\n".join(f"- {trap}" for trap in dict.fromkeys(traps))
    start, end = span or (0, len(text))
    held = text[start:end].rstrip()
    lead = "\n\n## Known traps\n\n" if not span else "\n" if re.search(_ITEM + r"\Z", held) else "\n\n"
    return [Edit(start + len(held), start + len(held), lead + bullets)]
