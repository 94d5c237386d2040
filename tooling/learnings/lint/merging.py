"""Merge two versions of a log, entry by entry.

Git aligns the lines that all entries share, so one conflict may hold half of two unrelated entries. Each side's whole
text is therefore rebuilt first.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

from learnings.base.alignment import Alignment
from learnings.base.source import Edit
from learnings.lint.uniting import is_same_entry, united_entry, united_text
from learnings.logs.dates import find_when
from learnings.logs.entry import Entry
from learnings.logs.scanner import Log

Piece = Entry | str  # an entry, or a paragraph between two


def partners_of(ours: list[Entry], theirs: list[Entry]) -> dict[Entry, Entry]:
    """Our version of each of their entries that we have too."""
    mine, partners = defaultdict(list), {}
    for entry in ours:
        mine[entry.id or entry.first_line].append(entry)
    for is_same in (lambda a, b: a.text.rstrip() == b.text.rstrip() and a.logged == b.logged, is_same_entry):
        for entry in (each for each in theirs if each not in partners):
            candidates = mine[entry.id or entry.first_line]
            if partner := next((each for each in candidates if is_same(each, entry)), None):
                candidates.remove(partner)
                partners[entry] = partner
    return partners


def merged(ours: Log, theirs: Log, texts: dict[Entry, str]) -> str:
    """`texts` replaces entries that only one side has."""
    if not ours.entries and not theirs.entries:
        return united_text(ours.source.text, theirs.source.text)
    mine, partners = list(_pieces(ours)), partners_of(ours.entries, theirs.entries)
    texts = texts | {entry: united_entry(entry, other) for other, entry in partners.items()}
    known = {piece.strip() for piece in mine if isinstance(piece, str)}
    # What only they have goes before the next entry that both have.
    before: dict[Piece, list[Piece]] = {}
    waiting: list[Piece] = []
    for piece in _pieces(theirs):
        if isinstance(piece, Entry) and piece in partners:
            before[partners[piece]], waiting = _new_among(waiting, known), []
        else:
            waiting.append(piece)
    pieces = [*(each for piece in mine for each in [*before.get(piece, []), piece]), *_new_among(waiting, known)]
    following = dict(pairwise(mine))
    blocks = []
    for piece, later in zip(pieces, [*pieces[1:], None], strict=True):
        text = piece if isinstance(piece, str) else texts.get(piece, piece.text)
        is_new_joint = text and later and following.get(piece) != later and not text.endswith("\n\n")
        blocks.append(text.rstrip("\n") + "\n\n" if is_new_joint and text.strip() else text)
    return "".join(blocks)


def _new_among(pieces: list[Piece], known: set[str]) -> list[Piece]:
    """A day's heading is repeated where notes would otherwise fall under another day."""
    days = {piece.group_date for piece in pieces if isinstance(piece, Entry) and piece.group_date}

    def is_needed(text: str) -> bool:
        found = find_when(text) if text.startswith("#") else None
        return bool(text.strip() and text.strip() not in known) or (found is not None and found[0] in days)

    return [piece for piece in pieces if isinstance(piece, Entry) or is_needed(piece)]


def _pieces(log: Log) -> Iterator[Piece]:
    position = 0
    for entry in [*log.entries, None]:
        end = entry.start if entry else len(log.prose)
        for paragraph in re.compile(r"(?s).+?(?:\n\n+|\Z)").finditer(log.prose, position, end):
            yield log.source.text[paragraph.start() : paragraph.end()]
        if entry:
            yield entry
            position = entry.end


def line_edits(old: str, new: str) -> list[Edit]:
    """Lines that stay in place keep their bytes, whatever their line ends and encodings."""
    a, b = re.findall(r".*\n|.+", old), re.findall(r".*\n|.+", new)
    starts = [0, *accumulate(map(len, a))]
    return [
        Edit(starts[a_start], starts[a_end], "".join(b[b_start:b_end]))
        for tag, a_start, a_end, b_start, b_end in Alignment(a, b).get_opcodes()
        if tag != "equal"
    ]
