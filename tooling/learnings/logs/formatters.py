"""See through how Markdown formatters, such as prettier and mdformat, respell text without changing its meaning."""

import re

from learnings.base.text import collapse_whitespace

LONG_RULE = "_" * 70  # how mdformat writes `---`
_CODE = r"(?P<code>(?P<ticks>`+)[^`].*?(?P=ticks))"
_WIDE = r"[\u2e80-\u9fff\uff00-\uffef]"


def join_lines(text: str) -> str:
    return re.sub(r"[ \t]*\\?\n[ \t]*", " ", text)


def unescape_marks(text: str) -> str:
    """Drop the backslashes that keep `*`, `_` and brackets from being markup. Code keeps its own."""
    if "\\" not in text:
        return text
    # mdformat doubles every backslash, so beside a single one, as in `\\\\nas\\share`, a pair is meant.
    has_single = re.search(r"(?<!\\)\\[^\W_]", re.sub(_CODE, "", text))
    marks = r"*_\[\]<>#`&" if has_single else r"*_\[\]<>#`&\\"
    return re.sub(rf"\\(?P<mark>[{marks}])|{_CODE}", lambda found: found["mark"] or found["code"], text)


def normalise_markup(text: str) -> str:
    """A form of the text that is the same before and after a formatter."""
    text = re.sub(rf"{_CODE}|\\+(?=[^\w\s]|_)", lambda found: found["code"] or "", collapse_whitespace(text))
    emphasis = r"(?<![\w*])(?P<marks>__?)(?P<words>[^\s_].*?)(?P=marks)(?!\w)"

    def use_stars(found: re.Match[str]) -> str:
        return found["code"] or found["words"].join(["*" * len(found["marks"])] * 2)

    return re.sub(rf"(?<={_WIDE}) | (?={_WIDE})", "", re.sub(f"{_CODE}|{emphasis}", use_stars, text))


def is_same_text(a: str, b: str) -> bool:
    """Whether the two differ at most as a formatter makes them."""
    return a == b or normalise_markup(a) == normalise_markup(b)
