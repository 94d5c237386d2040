"""Where entries say that their rules went."""

import re
from collections.abc import Iterator, Sequence

from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook


def sent_to(book: Logbook, names: Sequence[str], unless: str = "") -> Iterator[tuple[Entry, int, str]]:
    """Each entry whose rule went, or would go, to one of these files, with the line that says so and the file."""
    patterns = {name: re.compile(rf"(?i)(?<![A-Za-z0-9_-]){re.escape(name)}") for name in names}
    for entry in book.everything:
        if entry.kind == "proposal":
            keys = ["target"] if entry.status in ("pending", "applied") else []
        else:
            keys = ["promoted", "status"] if entry.status == "promoted" else ["promoted"]
        for field in filter(None, map(entry.field, keys)):
            found = [name for name, pattern in patterns.items() if pattern.search(field.value)]
            if found and not (unless and unless in field.value):
                yield entry, entry.line_of(field), found[0]
                break
