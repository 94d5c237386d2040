"""Runbooks: their steps and traps, and the logged errors that may be further traps. Nothing here runs a step."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.source import Edit
from learnings.base.text import collapse_whitespace, shorten_text
from learnings.extras.knowledge.approval import ask_approval, store_notes
from learnings.extras.knowledge.facts import Outcome
from learnings.extras.knowledge.header import compose_note, set_fields, split_items
from learnings.extras.knowledge.notes import MOST_BYTES, Note
from learnings.extras.knowledge.shelf import Shelf, read_shelf
from learnings.logs.entry import Entry
from learnings.logs.fences import find_quoted_ranges, hide_ranges
from learnings.logs.logbook import Logbook
from learnings.logs.sections import read_first_paragraph
from learnings.logs.vocabulary import ID_IN_TEXT, simplify_name
from learnings.promote.safety import require_visible
from learnings.recall.documents import has_phrase
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.tokens import extract_terms
from learnings.record.draft import Draft
from learnings.record.escaping import clean_line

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


def find_section(text: str, title: str) -> tuple[int, int] | None:
    """Where its body starts and ends. A `#` in a code fence is no heading."""
    headings = list(re.finditer(r"(?m)^(#{1,4})[^\S\n]+(.*)", hide_ranges(text, find_quoted_ranges(text))))
    for index, heading in enumerate(headings):
        hashes, name = heading.groups()
        if simplify_name(name) in _SECTIONS[title]:
            ends = (later.start() for later in headings[index + 1 :] if len(later[1]) <= len(hashes))
            return heading.end(), next(ends, len(text))
    return None


def list_section_items(note: Note, title: str) -> list[str]:
    """A section's subheadings, or else its list."""
    start, end = find_section(note.body, title) or (0, 0)
    text = note.body[start:end]
    prose = hide_ranges(text, find_quoted_ranges(text))
    found = list(re.finditer(r"(?m)^#+[^\S\n]+.*", prose)) or list(re.finditer(_ITEM, prose))
    return [
        collapse_whitespace(re.sub(rf"^(?:#+\s+)?(?:{_MARKER})?", "", text[each.start() : each.end()]))
        for each in found
    ]


def read_rollback(note: Note) -> str:
    start, end = find_section(note.body, "Rollback") or (0, 0)
    return "\n".join(map(str.rstrip, note.body[start:end].strip().split("\n")))


def runbook_as_json(shelf: Shelf, note: Note) -> dict[str, Any]:
    verified = note.get_day("lastVerified")
    parts = {
        "steps": list_section_items(note, "Steps"),
        "rollback": read_rollback(note) or None,
        "traps": list_section_items(note, "Known traps"),
    }
    return shelf.as_json(note) | {
        "triggers": note.get_list("trigger"),
        "last_verified": verified and str(verified),
        **parts,
    }


def format_headline(shelf: Shelf, note: Note) -> str:
    day = note.get_day("lastVerified")
    marks = ", ".join([*shelf.list_marks(note), f"verified {day}" if day else "never verified"])
    triggers = f" (on: {note.get('trigger')})" if note.get("trigger") else ""
    return f"{note.name} ({marks}): {note.title}{triggers}"


def find_offered_traps(book: Logbook, patterns: Patterns, notes: Sequence[Note]) -> dict[Note, list[Pattern]]:
    """For each runbook, the patterns of errors that hold its name or a trigger, unless it already names their entry."""
    if not notes:
        return {}
    errors = [entry for entry in book.entries if entry.kind == "error" and entry.status != "wont_fix"]
    about = {entry: _find_subject_terms(entry) for entry in errors if not entry.is_untrusted}
    offers = {}
    for note in notes:
        phrases = (note.name, *note.get_list("trigger"))
        matching = [entry for entry, words in about.items() if any(has_phrase(words, phrase) for phrase in phrases)]
        found = dict.fromkeys(patterns.of[entry] for entry in matching)
        offers[note] = [pattern for pattern in found if not _is_known(book, note, pattern)]
    return offers


def find_last_error(pattern: Pattern) -> Entry:
    """The pattern's last trusted error."""
    return next(each for each in reversed(pattern.entries) if each.kind == "error" and not each.is_untrusted)


def _find_subject_terms(entry: Entry) -> list[str]:
    tasks = [seen.task or "" for seen in entry.seen if not seen.is_untrusted]
    return extract_terms("\n".join([entry.title or "", entry.summary or "", entry.value("area") or "", *tasks]))


def _is_known(book: Logbook, note: Note, pattern: Pattern) -> bool:
    """Whether the runbook names one of the pattern's entries, as a trap or as one that was turned down."""
    return any(book.name_of(entry) in note.text for entry in pattern.entries)


def create_runbook(draft: Draft, slug: str, outline: Outline) -> Outcome:
    """One without steps is a skeleton to fill in, and is not yet put before the maintainer."""
    shelf = read_shelf(draft.book)
    if not re.fullmatch(r"\w[\w-]{0,59}", slug) or re.match(r"(?i)fact-\d|\d{4}-\d\d-\d\d|(?:readme|index)$", slug):
        raise BadInput("usage", f"{slug!r} cannot name a runbook; use a few words with dashes, such as send-newsletter")
    if taken := shelf.find_namesake(slug):
        raise LearningsError(
            "exists", f"{taken.file} exists; edit it, then run `learnings runbook update {taken.name}`"
        )
    title = clean_line(outline.title) or slug.replace("-", " ").capitalize()
    triggers = ", ".join(split_items(clean_line(", ".join(outline.triggers)))) or slug.replace("-", " ")
    header = {"title": title, "trigger": triggers, "owner": clean_line(outline.owner), "risk": outline.risk}
    steps = "".join(f"{number}. {step}\n" for number, step in enumerate(_clean_items(outline.steps), 1))
    bodies = [steps, _format_bullets(outline.rollback), _format_bullets(outline.traps)]
    body = "\n\n".join(f"## {name}\n\n{text}".strip() for name, text in zip(_SECTIONS, bodies, strict=True))
    note = Note("runbook", slug, compose_note({**header, "created": str(date.today())}, body))
    return _store_runbook(draft, shelf, note, "created")


def update_runbook(draft: Draft, slug: str, traps: Sequence[str], dismissed: Sequence[str], verified: bool) -> Outcome:
    """Whatever changes its words, here or in an editor, needs approval again."""
    book = draft.book
    shelf = read_shelf(book)
    old = shelf.find(slug, "runbook")
    names = [book.name_of(book.find(name)) for name in dismissed]
    values = {"lastVerified": str(date.today()) if verified else ""}
    values["notTraps"] = ", ".join(dict.fromkeys([*old.get_list("notTraps"), *names])) if names else ""
    lines = _clean_items(_word_trap(book, trap) for trap in traps)
    bullets = [line for line in lines if line not in list_section_items(old, "Known traps")]
    note = Note("runbook", old.name, set_fields(old.data, values, _plan_trap_edits(old.text, bullets)))
    asks = bool(traps) or not (dismissed or verified)
    return _store_runbook(draft, shelf, note, "unchanged" if note.data == old.data else "updated", asks)


def _store_runbook(draft: Draft, shelf: Shelf, note: Note, action: str, asks: bool = True) -> Outcome:
    require_visible(note.text, note.file)
    if len(note.data) > MOST_BYTES:
        raise BadInput("over-limit", f"{note.file} would be over {MOST_BYTES:,} bytes; split the runbook")
    after = store_notes(draft, shelf, [note])
    if asks and after.find_state(note) in ("unreviewed", "rejected") and list_section_items(note, "Steps"):
        after = ask_approval(draft, after, [note])
    return Outcome(after, note, action)


def _format_bullets(texts: Iterable[str]) -> str:
    return "".join(f"- {line}\n" for line in _clean_items(texts))


def _clean_items(texts: Iterable[str]) -> list[str]:
    """Each text as one line that cannot start a heading, a code fence or a comment."""
    lines = filter(None, map(clean_line, texts))
    return [re.sub(r"^(?=#|```|~~~)", r"\\", line).replace("<!--", r"<\!--") for line in lines]


def _word_trap(book: Logbook, given: str) -> str:
    """The words of a trap: those given, or, for an ID, that entry's problem and fix."""
    if not (ID_IN_TEXT.fullmatch(given.strip().upper()) or book.named(given)):
        return given
    entry = book.find(given)
    if entry.is_untrusted or entry.kind == "proposal":
        raise LearningsError(
            "refused", f"{given} is {'untrusted' if entry.is_untrusted else 'a proposal'}; name an error"
        )
    problem = shorten_text(entry.headline, 300)
    fix = shorten_text(read_first_paragraph(entry.part("fix")), 300)
    return f"{' → '.join(filter(None, [problem, fix]))} ({book.name_of(entry)})"


def _plan_trap_edits(text: str, traps: list[str]) -> list[Edit]:
    if not traps:
        return []
    span = find_section(text, "Known traps")
    bullets = "\n".join(f"- {trap}" for trap in dict.fromkeys(traps))
    start, end = span or (0, len(text))
    held = text[start:end].rstrip()
    if not span:
        lead = "\n\n## Known traps\n\n"
    elif re.search(_ITEM + r"\Z", held):
        lead = "\n"
    else:
        lead = "\n\n"
    return [Edit(start + len(held), start + len(held), lead + bullets)]
