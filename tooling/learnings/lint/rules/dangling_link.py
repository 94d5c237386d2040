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


def check(book: Logbook) -> Iterator[Finding]:
    if book.skipped:
        return  # the entry may be in the file that could not be read
    prefixes = {*PREFIXES.values(), *(identifier.partition("-")[0] for identifier in book.by_id)}
    in_notes = {name for entry in book.entries if not entry.id for name in ID_IN_TEXT.findall(entry.first_line)}
    for entry in book.everything:
        names = [name for key in LINK_FIELDS if entry.field(key) for name in entry.links(key)] + entry.evidence
        for name in dict.fromkeys(names):
            is_ours = name.partition("-")[0] in prefixes  # not a ticket's number or a commit's hash
            if is_ours and name not in in_notes and not book.named(name):
                line = entry.line + entry.text.count("\n", 0, entry.text.find(name))
                yield Finding(entry.file, line, f"no entry is called {name}", "correct or remove the link")
