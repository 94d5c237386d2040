"""A file could not be read, so its entries are missing from every count and search.

It is a pipe, a loop of links, a binary file, not readable by this account, or over a limit. The limits are 32 MB and
50,000 entries in a file, and 200,000 characters in a line; learnings.yaml can raise them, or ignore the file.
"""

from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.logbook import Logbook

SEVERITY = "error"


def check(book: Logbook) -> Iterator[Finding]:
    for skipped in book.find_skipped():
        problem, _, remedy = skipped.message.partition("; ")
        yield Finding(skipped.file, 1, f"skipped: {problem}", remedy)
