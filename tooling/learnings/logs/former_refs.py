"""Follow a stored ref to its note, once a formatter or a later release has given the note another ref.

A link is stored as `REF/LETTERS`. The second half is `hash_letters`, which no formatter changes.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.base.lazy import lazy
from learnings.logs.dated_lines import read_stamp
from learnings.logs.entry import Entry
from learnings.logs.fields import Field, read_unjoined_fields
from learnings.logs.formatters import unescape_marks
from learnings.logs.row import Row
from learnings.logs.scanner import Log

_STORED_LINK = r"\b([0-9a-f]{8})/([0-9a-f]{8})\b"
_LIST_NUMBER = r"\d+\\?[.)](?=\s|$)"
_UNDERSCORED = r"(?<!\w)_([^\s_][^_]*)_(?!\w)"  # how prettier spells *emphasis*


class Refs(NamedTuple):
    """What one log knows about refs."""

    letters: dict[str, str]  # the letters hash of each entry, by its ref
    former: dict[str, str]  # the ref that a note has now, by one that it probably had
    stored: dict[str, str]  # the two halves of each link


class _Unjoined(Entry):
    """An entry as the first release read it, which knew no fields that a formatter had joined."""

    @lazy
    def _written_fields(self) -> list[Field]:
        return list(read_unjoined_fields(self.prose))


def hash_letters(entry: Entry) -> str:
    """A short hash of its day, letters and digits, without its bookkeeping. Formatters change only the rest."""
    words = re.sub(_LIST_NUMBER, "", html.unescape(entry.text_without_bookkeeping))
    letters = re.sub(r"[\W_]", "", words).lower()
    dated = entry.when("logged") or entry.group_date  # any other date is among the digits
    return hash_content(f"{dated and dated.day}\n{letters}")[:8]


def read_refs(log: Log) -> Refs:
    former: dict[str, str] = {}
    for entry in log.entries:
        if not entry.id and not isinstance(entry, Row):
            former |= dict.fromkeys(_guess_former_refs(entry), entry.ref)
    for first, start, end in [*_find_split_sections(log), *_find_split_paragraphs(log)]:
        whole = _Unjoined(log.name, first.line, log.source.text[start:end], group_date=first.group_date)
        former[whole.ref] = first.ref
    letters = {entry.ref: hash_letters(entry) for entry in log.entries}
    return Refs(letters, former, dict(re.findall(_STORED_LINK, log.source.text)))


def map_former_refs(logs: Iterable[Refs]) -> dict[str, str]:
    """The ref that each former one has become. A ref that an entry still has is left out."""
    current: set[str] = set()
    by_letters = defaultdict(set)
    former: dict[str, str] = {}
    stored: dict[str, str] = {}
    for refs in logs:
        current.update(refs.letters)
        for ref, letters in refs.letters.items():
            by_letters[letters].add(ref)
        former |= refs.former
        stored |= refs.stored
    for old, letters in stored.items():
        if len(by_letters[letters]) == 1:
            (former[old],) = by_letters[letters]
    return {old: new for old, new in former.items() if old not in current}


def _guess_former_refs(entry: Entry) -> Iterator[str]:
    """For a link without a second half: the note's ref in the first release, and before a formatter."""
    written = entry.text + entry.ref_tail
    unwrapped = unescape_marks(entry.opening + written[entry.opening_end :])
    for text in {written, unwrapped, re.sub(_UNDERSCORED, r"*\1*", unwrapped)}:
        yield _Unjoined(entry.file, entry.line, text, group_date=entry.group_date).ref
        yield Entry(entry.file, entry.line, text, group_date=entry.group_date).ref


def _find_split_sections(log: Log) -> Iterator[tuple[Entry, int, int]]:
    """Earlier releases read some headings with all under them as one note. Yield its first item and its bounds."""
    for previous, entry in pairwise([None, *log.entries]):
        if entry and not entry.id:
            above = re.compile(r"(?m)^(#{2,6}) ").finditer(log.prose, previous.end if previous else 0, entry.start)
            for heading in above:
                following = re.compile(rf"(?m)^#{{1,{len(heading[1])}}} ").search(log.prose, entry.start)
                yield entry, heading.start(), following.start() if following else len(log.prose)


def _find_split_paragraphs(log: Log) -> Iterator[tuple[Entry, int, int]]:
    """Earlier releases read a paragraph of dated lines as one note too. Yield its first line and its bounds.

    A field that we wrote since may have split that paragraph, so it may have begun at any of a few earlier lines.
    """
    firsts: list[Entry] = []
    starts_paragraph = True
    for entry, following in pairwise([*log.entries, None]):
        if not entry or not read_stamp(entry.text):
            continue
        if starts_paragraph:
            firsts.append(entry)
        goes_on = bool(following and following.start == entry.end and read_stamp(following.text))
        starts_paragraph = entry.text.endswith("\n\n") or not goes_on
        if starts_paragraph:
            yield from ((first, first.start, entry.end) for first in firsts if first is not entry)
            firsts = firsts[-10:] if goes_on and entry.fields else []
