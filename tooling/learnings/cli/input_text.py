"""Gather the texts that `log` is given, from arguments, a file or standard input."""

import sys
from pathlib import Path

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.cli.output import warn

_MOST_BYTES = 1_000_000


def gather_texts(arguments: dict[str, str], from_file: str | None, encoding: str) -> dict[str, str]:
    """Fill in what `-` and `--from-file` stand for. A file's first line is the summary, and the rest is details."""
    texts = dict(arguments)
    dashed = [name for name in ("details", "error", "suggestion") if texts[name] == "-"]
    has_unclaimed_pipe = not texts["summary"] and not dashed and not sys.stdin.isatty()
    is_summary_piped = texts["summary"] == "-" or has_unclaimed_pipe
    if from_file is None and is_summary_piped:
        from_file = "-"
    if len(dashed) > 1 or (dashed and from_file == "-"):
        raise BadInput("usage", "only one text can come from standard input; put the other in --from-file")
    for name in dashed:
        texts[name] = _read_text("-", encoding)
    if from_file is not None:
        rest = _read_text(from_file, encoding).strip()
        if texts["summary"] in ("", "-"):
            texts["summary"], _, rest = rest.partition("\n")
        texts["details"] = f"{texts['details']}\n\n{rest}".strip()
    return texts


def _read_text(name: str, encoding: str) -> str:
    source = Source(_read_file(name), encoding)
    if source.guessed:
        warn("the text is not UTF-8, so it may be logged garbled; send UTF-8, or set `encoding` in learnings.yaml")
    return source.text


def _read_file(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read(_MOST_BYTES)
    path = Path(name).expanduser()
    try:
        if path.is_fifo() or path.is_char_device():  # as /dev/stdin and <(command) are
            with path.open("rb") as stream:
                return stream.read(_MOST_BYTES)
        if path.stat().st_size > _MOST_BYTES:
            raise BadInput("over-limit", "it is over 1 MB; keep the part that matters")
        return read_bytes(path)
    except (LearningsError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BadInput("unreadable", f"cannot read --from-file {name}: {cause}") from error
