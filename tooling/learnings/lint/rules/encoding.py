"""A log is not UTF-8. OpenClaw's edit tools refuse such a file, and an agent then tends to overwrite it.

`--fix` converts GBK, Windows-1252 and UTF-16 text. Text that was already saved as U+FFFD or as question marks cannot be
converted back; that is a warning. On Windows PowerShell, write with `-Encoding utf8`.
"""

import re
from collections.abc import Iterator

from learnings.base.encodings import GBK, STRAY_BYTES, WIDE
from learnings.base.source import BOM, WHOLE, Edit, Source
from learnings.lint.findings import Edits, Finding
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "error"
_NAMES = {GBK: "GBK", STRAY_BYTES: "Windows-1252"}


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.logs:
        text = log.source.text
        if first := next(log.source.foreign(), None):
            problem = f"text in {_NAMES.get(first[1], 'UTF-16')}, which the agent's edit tools refuse"
            severity = "" if log.holds_notes or log.entries else "warning"
            yield Finding(log.name, log.source.line_at(first[0]), problem, "save the file as UTF-8", True, severity)
        if ("\ufffd" in text or "????" in text) and (lost := re.search(r"\ufffd|\?{5,}", log.prose)):
            problem = "characters were lost when this was saved"
            remedy = "restore them from git, or retype them"
            yield Finding(log.name, log.source.line_at(lost.start()), problem, remedy, severity="warning")


def fix(book: Logbook, logs: list[Log]) -> Edits:
    return {log.name: [_as_utf8(log.source)] for log in logs if any(log.source.foreign())}


def _as_utf8(source: Source) -> Edit:
    """Line ends stay as they are."""
    texts = (each.text.replace(BOM, "") if each.encoding in WIDE else each.text for each in source.stretches)
    return Edit(WHOLE, WHOLE, "".join(texts).encode())
