"""A log is not UTF-8. OpenClaw's edit tools refuse such a file, and an agent then tends to overwrite it.

`--fix` converts UTF-16. Other encodings cannot be told apart, so it converts one only if `--encoding NAME` or the
`encoding` setting names it. Try the name without `--fix` first: the finding then shows how the text reads.

Text that was already saved as U+FFFD or as question marks cannot be converted back; that is a warning. On Windows
PowerShell, write with `-Encoding utf8`.
"""

import re
from collections.abc import Iterator

from learnings.base.encodings import EXAMPLES, WIDE, Stretch
from learnings.base.files import format_path
from learnings.base.screen import quote_argument
from learnings.base.secrets import redact
from learnings.base.source import BOM, WHOLE, Edit, Source
from learnings.base.text import make_printable, shorten_text
from learnings.lint.findings import Edits, Finding
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

SEVERITY = "error"
_LOST_CHARACTERS = re.compile(r"\ufffd|\?{5,}")


def check(book: Logbook) -> Iterator[Finding]:
    for log in book.find_logs("encoded", _may_be_misencoded):
        if foreign := list(log.source.foreign()):
            position, stretch = min(foreign, key=lambda pair: (not pair[1].is_guessed, pair[1].encoding in WIDE))
            problem, remedy = _describe_stretch(book, log, stretch)
            severity = "" if log.holds_notes or log.entries else "warning"
            line = log.source.line_at(position)
            yield Finding(log.name, line, problem, remedy, fixable=not stretch.is_guessed, severity=severity)
        if lost := _LOST_CHARACTERS.search(log.prose):
            problem = "characters were lost when this was saved"
            remedy = "restore them from git, or retype them"
            yield Finding(log.name, log.source.line_at(lost.start()), problem, remedy, severity="warning")


def _may_be_misencoded(log: Log) -> bool:
    return any(log.source.foreign()) or "\ufffd" in log.source.text or "????" in log.source.text


def _describe_stretch(book: Logbook, log: Log, stretch: Stretch) -> tuple[str, str]:
    """The problem and its remedy."""
    if stretch.encoding in WIDE:
        return "text in UTF-16, which the agent's edit tools refuse", "save the file as UTF-8"
    named = log.source.named
    sample = _take_sample(stretch.text)
    command = f"learnings lint {quote_argument(format_path(book.workspace.root / log.name))} --fix --encoding"
    if not stretch.is_guessed:
        return f'text that is not UTF-8 reads "{sample}" in {named}', f"if that is right, run `{command} {named}`"
    tried = f"neither UTF-8 nor {named}" if named else "not UTF-8"
    return f'text that is {tried} reads "{sample}" on a guess', f"run `{command} NAME`, with a NAME such as {EXAMPLES}"


def _take_sample(line: str) -> str:
    """The line from just before its first character outside ASCII."""
    line = redact(line)
    first = next((index for index, char in enumerate(line) if not char.isascii()), 0)
    return make_printable(shorten_text(line[max(first - 15, 0) :], 60))


def fix(book: Logbook, logs: list[Log]) -> Edits:
    convertible = [log for log in logs if any(log.source.foreign()) and not log.source.guessed]
    return {log.name: [_convert_to_utf8(log.source)] for log in convertible}


def _convert_to_utf8(source: Source) -> Edit:
    """The edit that replaces the whole file. Line ends stay as they are."""
    texts = [
        stretch.text.replace(BOM, "") if stretch.encoding in WIDE else stretch.text for stretch in source.stretches
    ]
    return Edit(WHOLE, WHOLE, "".join(texts).encode())
