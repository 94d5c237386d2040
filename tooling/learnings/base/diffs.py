"""Show how a file changes, without showing its secrets."""

import re
from collections.abc import Iterator

from learnings.base.screen import Line, Styled
from learnings.base.secrets import find_secrets

_STYLES = {"+": "green", "-": "red", "@": "dim"}


def format_unified_diff(name: str, old: str, new: str, context: int = 2) -> str:
    a, b = (re.findall(r".*\n|.+", _mask_secrets(text)) for text in (old, new))
    diff = "".join(line.rstrip("\n") + "\n" for line in _format_hunks(a, b, context))
    # A password may stand again nearby, without the name that gave it away.
    kinds = {text[start:end]: kind for text in (old, new) for start, end, kind in find_secrets(text)}
    for value, kind in kinds.items():
        diff = diff.replace(value, f"<{kind}>")
    return f"--- {name}\n+++ {name}\n" + (diff or "@@ the same text, in other bytes @@\n")


def _format_hunks(a: list[str], b: list[str], context: int) -> Iterator[str]:
    from learnings.base.alignment import Alignment

    for group in Alignment(a, b).get_grouped_opcodes(context):
        _, a_first, _, b_first, _ = group[0]
        _, _, a_last, _, b_last = group[-1]
        yield f"@@ -{_format_range(a_first, a_last)} +{_format_range(b_first, b_last)} @@"
        for tag, a_start, a_end, b_start, b_end in group:
            if tag == "equal":
                yield from (" " + line for line in a[a_start:a_end])
            else:
                yield from ("-" + line for line in a[a_start:a_end])
                yield from ("+" + line for line in b[b_start:b_end])


def _format_range(start: int, end: int) -> str:
    """A hunk's `first line,length`. An empty range is numbered by the line before it."""
    length = end - start
    if length == 1:
        return str(end)
    first_line = start + 1 if length else start
    return f"{first_line},{length}"


def _mask_secrets(text: str) -> str:
    """Replace each secret by `<its kind>`. Using [REDACTED] would hide a change that redacts one."""
    for secret in reversed(find_secrets(text)):
        text = f"{text[: secret.start]}<{secret.kind}>{text[secret.end :]}"
    return text


def colour_diff(diff: str) -> Iterator[Line]:
    """The diff's lines, coloured for a terminal."""
    for line in diff.removesuffix("\n").split("\n"):
        style = "bold" if line.startswith(("+++ ", "--- ")) else _STYLES.get(line[:1])
        yield [Styled(line, style) if style else line]
