"""See Also, Duplicate-Of, Distinct-From, Superseded-By or a proposal's Evidence names an entry that no log holds.

Bad:   - See Also: ERR-20260230-XYZ
Good:  - See Also: ERR-20260302-K7Q

Often the ID is mistyped, or its entry was overwritten.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import ID_IN_TEXT, LINK_FIELDS, PREFIXES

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
            is_ours = name.partition("-")[0] in prefixes  # not a ticket's number or a commit's hash
            if is_ours and name not in in_notes and name.upper() not in ids:
                line = entry.line + entry.text.count("\n", 0, entry.text.find(name))
                yield Finding(entry.file, line, f"no entry is called {name}", "correct or remove the link")
