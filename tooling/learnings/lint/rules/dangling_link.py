"""See Also, Duplicate-Of, Distinct-From, Superseded-By or a proposal's Evidence names an entry that no log holds.

Bad:   - See Also: ERR-20260230-XYZ
Good:  - See Also: ERR-20260302-K7Q

Often the ID is mistyped, or its entry was overwritten. A ref is lost when its note is reworded.
"""

import re
from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import ID_IN_TEXT, LINK_FIELDS, PREFIXES, is_ref

SEVERITY = "warning"
_LINK_KEYS = frozenset(LINK_FIELDS)


def check(book: Logbook) -> Iterator[Finding]:
    linking = book.find_entries("linking", lambda entry: bool(entry.evidence) or any(map(entry.field, LINK_FIELDS)))
    if book.skipped or book.copies:
        return  # the entry may be in the file that could not be read
    ids = {identifier.upper() for identifier in book.ids if identifier}
    prefixes = {*PREFIXES.values(), *(identifier.partition("-")[0] for identifier in ids)}
    notes = book.find_entries("notes", lambda entry: not entry.id and entry.kind != "proposal")
    in_notes = {name for note in notes for name in ID_IN_TEXT.findall(note.first_line)}
    for entry in linking:
        links = [name for field in entry.fields if field.key in _LINK_KEYS for name in entry.links(field.key)]
        for name in dict.fromkeys(links + entry.evidence):
            if is_ref(name):
                is_lost = _is_surely_a_ref(entry, name) and not book.named(name)
            else:
                is_ours = name.partition("-")[0] in prefixes  # not a ticket's number
                is_lost = is_ours and name not in in_notes and name.upper() not in ids
            if is_lost:
                line = entry.line + entry.text.count("\n", 0, entry.text.find(name))
                yield Finding(entry.file, line, f"no entry is called {name}", "correct or remove the link")


def _is_surely_a_ref(entry: Entry, name: str) -> bool:
    """In a See Also, or in a sentence of the Evidence, eight digits may be a commit's hash."""
    if name in entry.links("see_also"):
        return f"{name}/" in entry.text
    return name not in entry.evidence or bool(re.search(rf"(?m)^[-*] {name}(?:/\w{{8}})?$", entry.text))
