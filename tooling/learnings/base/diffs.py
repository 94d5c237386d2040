"""Show how a file changes, without showing its secrets."""

import re
from collections.abc import Iterator

from learnings.base.screen import Line, Styled
from learnings.base.secrets import find_secrets

_STYLES = {"+": "green", "-": "red", "@": "dim"}


def unified_diff(name: str, old: str, new: str, context: int = 2) -> str:
    import difflib

    a, b = (re.findall(r".*\n|.+", _masked(text)) for text in (old, new))
    diff = "".join(line.rstrip("\n") + "\n" for line in difflib.unified_diff(a, b, name, name, n=context))
    # A password may stand again nearby, without the name that gave it away.
    kinds = {text[start:end]: kind for text in (old, new) for start, end, kind in find_secrets(text)}
    for value, kind in kinds.items():
        diff = diff.replace(value, f"<{kind}>")
    return diff or f"--- {name}\n+++ {name}\n@@ the same text, in other bytes @@\n"


def _masked(text: str) -> str:
    """Not as [REDACTED], so that redacting a secret still shows as a change."""
    for secret in reversed(find_secrets(text)):
        text = f"{text[: secret.start]}<{secret.kind}>{text[secret.end :]}"
    return text


def diff_lines(diff: str) -> Iterator[Line]:
    for line in diff.removesuffix("\n").split("\n"):
        style = "bold" if line.startswith(("+++ ", "--- ")) else _STYLES.get(line[:1])
        yield [Styled(line, style) if style else line]
