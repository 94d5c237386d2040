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
from learnings.lint.merge_entries import is_same_entry, merge_entry, merge_lines
from learnings.logs.dates import find_when
from learnings.logs.entry import Entry
from learnings.logs.row import Row
from learnings.logs.scanner import Log

Piece = Entry | str  # an entry, or a paragraph between two
_PARAGRAPH = re.compile(r"(?s).+?(?:\n\n+|\Z)")  # with the blank lines after it
_LINE = re.compile(r".*\n|.+")  # with its line end, if it has one


def pair_entries(ours: list[Entry], theirs: list[Entry]) -> dict[Entry, Entry]:
    """Map each of their entries that we have too to our version of it. Exact copies are paired first."""
    unpaired = defaultdict(list)
    for entry in ours:
        unpaired[entry.id or entry.first_line].append(entry)
    partners = {}
    for is_same in (_is_exact_copy, is_same_entry):
        for entry in theirs:
            if entry in partners:
                continue
            candidates = unpaired[entry.id or entry.first_line]
            partner = next((candidate for candidate in candidates if is_same(candidate, entry)), None)
            if partner:
                candidates.remove(partner)
                partners[entry] = partner
    return partners


def _is_exact_copy(a: Entry, b: Entry) -> bool:
    return a.text.rstrip() == b.text.rstrip() and a.logged == b.logged


def merge_logs(ours: Log, theirs: Log, texts: dict[Entry, str]) -> str:
    """The text of a log with the entries of both sides. `texts` replaces entries that only one side has."""
    if not ours.entries and not theirs.entries:
        return merge_lines(ours.source.text, theirs.source.text)
    our_pieces = list(_split_pieces(ours))
    partners = pair_entries(ours.entries, theirs.entries)
    texts = texts | {our_entry: merge_entry(our_entry, their_entry) for their_entry, our_entry in partners.items()}
    pieces = _interleave_pieces(our_pieces, theirs, partners)

    following = dict(pairwise(our_pieces))
    blocks = []
    for piece, next_piece in zip(pieces, [*pieces[1:], None], strict=True):
        text = piece if isinstance(piece, str) else texts.get(piece, piece.text)
        has_new_neighbour = next_piece and following.get(piece) != next_piece
        if has_new_neighbour and text.strip() and not text.endswith("\n\n"):
            gap = "\n" if isinstance(next_piece, Row) else "\n\n"  # a blank line would end the table
            text = text.rstrip("\n") + gap
        blocks.append(text)
    return "".join(blocks)


def _interleave_pieces(our_pieces: list[Piece], theirs: Log, partners: dict[Entry, Entry]) -> list[Piece]:
    """Our pieces, with each piece that only they have placed before the next entry that both sides have."""
    known = {piece.strip() for piece in our_pieces if isinstance(piece, str)}
    before: dict[Piece, list[Piece]] = {}
    waiting: list[Piece] = []
    for piece in _split_pieces(theirs):
        if isinstance(piece, Entry) and piece in partners:
            before[partners[piece]] = _drop_known_paragraphs(waiting, known)
            waiting = []
        else:
            waiting.append(piece)
    pieces: list[Piece] = []
    for piece in our_pieces:
        pieces += [*before.get(piece, []), piece]
    return pieces + _drop_known_paragraphs(waiting, known)


def _drop_known_paragraphs(pieces: list[Piece], known: set[str]) -> list[Piece]:
    """Leave out the paragraphs that we have. A day's heading stays if notes would otherwise fall under another day."""
    days = {piece.group_date for piece in pieces if isinstance(piece, Entry) and piece.group_date}

    def is_needed(text: str) -> bool:
        if text.strip() and text.strip() not in known:
            return True
        heading_date = find_when(text) if text.startswith("#") else None
        return heading_date is not None and heading_date[0] in days

    return [piece for piece in pieces if isinstance(piece, Entry) or is_needed(piece)]


def _split_pieces(log: Log) -> Iterator[Piece]:
    position = 0
    for entry in [*log.entries, None]:
        end = entry.start if entry else len(log.prose)
        for paragraph in _PARAGRAPH.finditer(log.prose, position, end):
            yield log.source.text[paragraph.start() : paragraph.end()]
        if entry:
            yield entry
            position = entry.end


def make_line_edits(old: str, new: str) -> list[Edit]:
    """The edits that turn `old` into `new`. Lines that stay keep their bytes, whatever their line ends and encoding."""
    old_lines, new_lines = _LINE.findall(old), _LINE.findall(new)
    starts = [0, *accumulate(map(len, old_lines))]
    return [
        Edit(starts[old_start], starts[old_end], "".join(new_lines[new_start:new_end]))
        for tag, old_start, old_end, new_start, new_end in Alignment(old_lines, new_lines).get_opcodes()
        if tag != "equal"
    ]
