"""The host drops a whole boot file, because its scanner takes something in it for an attack. Hermes does this.

Bad:   - Check in with the owner before deleting files.
Good:  - Ask the owner before deleting files.

No rule in that file reaches the agent until the line is reworded.
"""

from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    if book.workspace.is_bare:
        return
    loaded = [(host, name) for host in book.workspace.hosts for name in host.boot_files]
    for host, name in loaded:
        try:
            data = read_bytes(book.workspace.root / name, 2_000_000)
        except LearningsError:
            continue
        for line, cause, remedy in host.scan_file(data):
            yield Finding(name, line, f"{host.name} drops the whole file for {cause}", remedy)
