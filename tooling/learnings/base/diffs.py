"""Show how a file changes, without showing its secrets."""

import re
from collections.abc import Iterator

from learnings.base.screen import Line, Styled
from learnings.base.secrets import find_secrets

_STYLES = {"+": "green", "-": "red", "@": "dim"}


def unified_diff(name: str, old: str, new: str, context: int = 2) -> str:
    a, b = (re.findall(r".*\n|.+", _masked(text)) for text in (old, new))
    diff = "".join(line.rstrip("\n") + "\n" for line in _hunks(a, b, context))
    # A password may stand again nearby, without the name that gave it away.
    kinds = {text[start:end]: kind for text in (old, new) for start, end, kind in find_secrets(text)}
    for value, kind in kinds.items():
        diff = diff.replace(value, f"<{kind}>")
    return f"--- {name}\n+++ {name}\n" + (diff or "@@ the same text, in other bytes @@\n")


def _hunks(a: list[str], b: list[str], context: int) -> Iterator[str]:
    from learnings.base.alignment import Alignment

    def span(start: int, end: int) -> str:
        return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"

    for group in Alignment(a, b).get_grouped_opcodes(context):
        yield f"@@ -{span(group[0][1], group[-1][2])} +{span(group[0][3], group[-1][4])} @@"
        for tag, a_start, a_end, b_start, b_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in a[a_start:a_end])
            yield from ("+" + line for line in b[b_start:b_end] if tag != "equal")


def _masked(text: str) -> str:
    """Not as [REDACTED], so that redacting a secret still shows as a change."""
    for secret in reversed(find_secrets(text)):
        text = f"{text[: secret.start]}<{secret.kind}>{text[secret.end :]}"
    return text


def diff_lines(diff: str) -> Iterator[Line]:
    for line in diff.removesuffix("\n").split("\n"):
        style = "bold" if line.startswith(("+++ ", "--- ")) else _STYLES.get(line[:1])
        yield [Styled(line, style) if style else line]
