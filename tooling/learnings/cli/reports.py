"""Gather what `log` is told, from arguments, a file or standard input."""

import re
import sys
from datetime import date, timedelta
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.cli.asking import read_date
from learnings.logs.dates import now
from learnings.logs.vocabulary import PRIORITIES, read_priority
from learnings.record.compose import Report
from learnings.record.escaping import cleaned

_MOST_BYTES = 1_000_000


def read_report(kind: str, texts: dict[str, str], from_file: str | None, day: str | None, untrusted: bool) -> Report:
    """A file's first line is the summary, unless one was given. The rest is details."""
    texts = dict(texts)
    dashed = [name for name in ("details", "error", "suggestion") if texts[name] == "-"]
    if from_file is None and (texts["summary"] == "-" or not (texts["summary"] or dashed or sys.stdin.isatty())):
        from_file = "-"
    if len(dashed) + (from_file == "-") > 1:
        raise BadInput("usage", "only one text can come from standard input; put the other in --from-file")
    for name in dashed:
        texts[name] = _read("-")
    if from_file is not None:
        rest = _read(from_file).strip()
        if texts["summary"] in ("", "-"):
            texts["summary"], _, rest = rest.partition("\n")
        texts["details"] = f"{texts['details']}\n\n{rest}".strip()
    if texts["priority"]:
        if not (priority := read_priority(texts["priority"])):
            raise BadInput("usage", f"{texts['priority']!r} is no priority; use {', '.join(PRIORITIES)}")
        texts["priority"] = priority
    when = read_date("--date", day) if day else now()
    if when.day > date.today() + timedelta(days=1):
        raise BadInput("usage", f"--date {when.day} is in the future; give the day on which it happened")
    untrusted = untrusted or bool(re.search(r"(?i)\buntrusted\b", cleaned(texts["source"])))
    return Report(kind=kind, when=when, untrusted=untrusted, **texts)


def _read(name: str) -> str:
    if name == "-":
        return Source(sys.stdin.buffer.read(_MOST_BYTES)).text
    path = Path(name).expanduser()
    try:
        if path.is_fifo() or path.is_char_device():  # as /dev/stdin and <(command) are
            with path.open("rb") as stream:
                return Source(stream.read(_MOST_BYTES)).text
        if path.stat().st_size > _MOST_BYTES:
            raise BadInput("over-limit", "it is over 1 MB; keep the part that matters")
        return Source(read_bytes(path)).text
    except (LearningsError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BadInput("unreadable", f"cannot read --from-file {name}: {cause}") from error
