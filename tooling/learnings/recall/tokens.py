"""Cut text into terms: stemmed words, and overlapping pairs of Chinese, Japanese or Korean characters."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from operator import add

_MARKS = "\u0300-\u036f\u0900-\u0963\u0e31-\u0e4e"  # \w leaves out the vowel signs of Hindi and Thai
_CHINESE_PAGES = bytes(range(0x34, 0xA0))  # the high bytes of U+3400 to U+9FFF
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")


@cache
def _run_pattern() -> re.Pattern[str]:
    """A run of letters in any script. Naming the CJK ranges here would cost more to compile than a search takes."""
    return re.compile(rf"[A-Za-z0-9]++(?![\xc0-\u036f])|(?:[^\W_]++|[{_MARKS}]++)++")


def is_cjk(char: str) -> bool:
    return (
        "\u3040" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7af"
        or "\uf900" <= char <= "\ufaff"
        or char >= "\U00020000"
    )


@cache
def _stemmer() -> Callable[[str], str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Whoosh 2.7.4 has escapes that newer Pythons warn of
        from whoosh.lang.porter import stem

    return stem  # type: ignore[no-any-return]


@cache
def stop_terms() -> frozenset[str]:
    _stemmer()
    from whoosh.lang.stopwords import stoplists

    return frozenset(map(_word_term, stoplists["en"]))


def _word_term(word: str) -> str:
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.casefold())
        word = "".join(char for char in letters if not "\u0300" <= char <= "\u036f")
    word = word.lower()
    if not (2 < len(word) < 30 and word.isascii() and word.isalpha()):
        return word[:60]
    stem = _stemmer()(word)
    # Whoosh leaves the doubled letter of "running" and "stopped", which then match neither "run" nor "stop".
    is_doubled = len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] in "bdgmnprt"
    return stem[:-1] if is_doubled else stem


def _placed(run: str) -> Iterator[tuple[str, int, int]]:
    start = 0
    for end in range(1, len(run) + 1):
        if end < len(run) and is_cjk(run[end]) == is_cjk(run[start]):
            continue
        if not is_cjk(run[start]):
            yield _word_term(run[start:end]), start, end
        elif end - start == 1:
            yield run[start], start, end
        else:
            yield from ((run[index : index + 2], index, index + 2) for index in range(start, end - 1))
        start = end


class _Terms(dict[str, list[str]]):
    """The terms of each run, remembered: stemming is slow, and logs repeat their words."""

    def __missing__(self, run: str) -> list[str]:
        if run.isascii():
            self[run] = [_word_term(run)] if run == run.lower() else self[run.lower()]
            return self[run]
        if len(run) > 1 and not run.encode("utf-16-be")[::2].translate(None, _CHINESE_PAGES):
            return list(map(add, run, run[1:]))
        return [term for term, _, _ in _placed(run) if term]


_TERMS = _Terms()


def _uncoloured(text: str) -> str:
    """Blank the colour codes of pasted output, whose final "m" would join the next word."""
    return re.sub(r"\x1b\[[0-9;]*m", lambda code: " " * len(code[0]), text) if "\x1b" in text else text


def terms(text: str) -> list[str]:
    runs = (_ASCII_WORD if text.isascii() else _run_pattern()).findall(_uncoloured(text))
    return list(chain.from_iterable(map(_TERMS.__getitem__, runs)))


def placed_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """The same terms, each with its start and end."""
    for match in _run_pattern().finditer(_uncoloured(text)):
        for term, start, end in _placed(match[0]):
            if term:
                yield term, match.start() + start, match.start() + end
