"""Resolve git's conflicts in a log by keeping both sides' entries and sightings.

Git aligns the lines that all entries share, so one conflict may hold half of two unrelated entries. Each side's whole
text is therefore rebuilt, and the two are merged entry by entry.
"""

import re
from collections import Counter
from difflib import SequenceMatcher

from learnings.base.source import Edit
from learnings.logs.conflicts import Conflict
from learnings.logs.entry import Entry
from learnings.logs.scanner import Log, scan
from learnings.logs.vocabulary import PRIORITIES, PROMOTED

Piece = Entry | str  # an entry, or the text between two


def sides(log: Log, found: list[Conflict]) -> tuple[Log, Log]:
    text, ours, theirs, position = log.source.text, [], [], 0
    for conflict in found:
        ours += [text[position : conflict.start], conflict.ours]
        theirs += [text[position : conflict.start], conflict.theirs]
        position = conflict.end
    first, second = ("".join([*parts, text[position:]]).encode() for parts in (ours, theirs))
    return scan(log.name, first), scan(log.name, second)


def is_same_entry(a: Entry, b: Entry) -> bool:
    """Two machines can mint one ID for different entries."""
    if a.id != b.id or a.logged != b.logged:
        return bool(a.id) and a.id == b.id and a.summary == b.summary
    return a.summary == b.summary or bool(a.id and a.logged and a.logged.time) or (not a.id and a.title == b.title)


def merged(log: Log, ours: Log, theirs: Log) -> list[Edit]:
    others: dict[str, list[Entry]] = {}
    for entry in theirs.entries:
        others.setdefault(entry.id or entry.first_line, []).append(entry)
    partners: dict[Entry, Entry] = {}
    for entry in ours.entries:
        candidates = others.get(entry.id or entry.first_line, [])
        equal = [other for other in candidates if other.text == entry.text]
        if partner := next(iter(equal or [other for other in candidates if is_same_entry(entry, other)]), None):
            candidates.remove(partner)
            partners[partner] = entry
    mine, texts = _pieces(ours), {entry: _one_entry(entry, partner) for partner, entry in partners.items()}
    known_lines = {line.strip() for piece in mine if isinstance(piece, str) for line in piece.split("\n")}
    # What only they have goes before the next entry that both have.
    before: dict[Entry | None, list[str]] = {}
    waiting: list[str] = []
    for piece in _pieces(theirs):
        if isinstance(piece, str):
            waiting += ["".join(line for line in piece.splitlines(True) if line.strip() not in known_lines)]
        elif piece in partners:
            before[partners[piece]], waiting = waiting, []
        else:
            waiting.append(piece.text)
    blocks: list[str] = []
    for piece in mine:
        blocks += [piece] if isinstance(piece, str) else [*before.get(piece, []), texts.get(piece, piece.text)]
    whole = [block for block in [*blocks, *waiting] if block]
    original = {piece if isinstance(piece, str) else piece.text for piece in mine[:-1]}
    spaced = [each if each.endswith("\n\n") or each in original else each.rstrip("\n") + "\n\n" for each in whole[:-1]]
    return _line_edits(log.source.text, "".join([*spaced, *whole[-1:]]))


def _pieces(log: Log) -> list[Piece]:
    text, position, pieces = log.source.text, 0, list[Piece]()
    for entry in log.entries:
        pieces += [text[position : entry.start], entry]
        position = entry.end
    return [piece for piece in [*pieces, text[position:]] if piece]


def _one_entry(ours: Entry, theirs: Entry) -> str:
    if ours.text.rstrip() == theirs.text.rstrip():
        return ours.text
    settled = _settled_values(ours, theirs)
    a, b = (_with_values(entry, settled).rstrip().split("\n") for entry in (ours, theirs))
    lines: list[str] = []
    extra = Counter(b) - Counter(a)
    for tag, a_start, a_end, b_start, b_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        lines += a[a_start:a_end]
        for line in b[b_start:b_end] if tag != "equal" else ():
            is_layout = not line.strip() or line.lstrip().startswith(("```", "~~~"))
            if extra[line] > 0 or (is_layout and tag == "insert"):
                extra[line] -= 1
                lines.append(line)
    return "\n".join(lines) + ours.text[len(ours.text.rstrip()) :]


def _settled_values(ours: Entry, theirs: Entry) -> dict[str, str]:
    """One value for each field of which an entry has only one."""
    pair = (ours, theirs)
    choices = {
        # A decision outranks waiting, unless the other side has seen the problem since.
        "status": max(pair, key=lambda each: (each.status in (*PROMOTED, "wont_fix"), *_freshness(each))),
        "priority": max(pair, key=lambda each: PRIORITIES.index(each.priority or "low")),
        "first_seen": min(pair, key=lambda each: str(each.when("first_seen") or "9")),
        "last_seen": max(pair, key=lambda each: str(each.when("last_seen") or "")),
        "settled": max(pair, key=lambda each: str(each.when("settled") or "")),
    }
    values = {key: field.value for key, entry in choices.items() if (field := entry.field(key))}
    if ours.written_count and theirs.written_count:
        gains = [(a, Counter(b.sightings) - Counter(a.sightings)) for a, b in (pair, pair[::-1])]
        values["recurrence_count"] = str(max(entry.count + gain.total() for entry, gain in gains))
    return values


def _freshness(entry: Entry) -> tuple[str, bool]:
    if entry.kind == "proposal":
        return str(entry.when("decided") or ""), entry.status != "pending"
    return str(entry.last_activity or ""), entry.status != "pending"


def _with_values(entry: Entry, values: dict[str, str]) -> str:
    text = entry.text
    for field in sorted(filter(None, map(entry.field, values)), key=lambda field: -field.start):
        # A note beside the value is prose, so it stays.
        note = re.search(r" *[(（].*", field.value)
        value = values[field.key]
        text = text[: field.start] + value + (note[0] if note and note[0] not in value else "") + text[field.end :]
    return text


def _line_edits(old: str, new: str) -> list[Edit]:
    """One edit, as small as whole lines allow, so that the other lines keep their bytes."""
    a, b = re.findall(r".*\n|.+", old), re.findall(r".*\n|.+", new)
    head = next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    tail = 0
    while tail < min(len(a), len(b)) - head and a[-1 - tail] == b[-1 - tail]:
        tail += 1
    start, end = len("".join(a[:head])), len("".join(a[: len(a) - tail]))
    return [Edit(start, end, "".join(b[head : len(b) - tail]))]
