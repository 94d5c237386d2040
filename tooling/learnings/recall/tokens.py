"""Cut text into terms: stemmed words, and overlapping runs of characters where a script has no spaces."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain, groupby
from operator import add

# \w leaves out accents, and the vowel signs of the Indian scripts, Thai, Lao, Burmese and Khmer.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e4e\u0eb1-\u0ecd\u102b-\u103e\u17b4-\u17d3"
_CHINESE_PAGES = bytes(range(0x34, 0xA0))  # the high bytes of U+3400 to U+9FFF
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")


@cache
def _compile_run_pattern() -> re.Pattern[str]:
    """A run of letters in any script. Naming the CJK ranges here would cost more to compile than a search takes."""
    return re.compile(rf"[A-Za-z0-9]++(?![\xc0-\u036f\u1e00-\u1eff])|(?:[^\W_]++|[{_MARKS}]++)++")


def is_cjk(char: str) -> bool:
    return (
        "\u3040" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7af"
        or "\uf900" <= char <= "\ufaff"
        or char >= "\U00020000"
    )


def measure_gram(char: str) -> int:
    """How many characters make a term in this one's script. It is 0 if spaces part the script's words."""
    if "\u0e00" <= char <= "\u0eff" or "\u1000" <= char <= "\u109f" or "\u1780" <= char <= "\u17ff":
        return 3  # Thai, Lao, Burmese and Khmer have alphabets, so a pair of letters is in too many words
    return 2 if is_cjk(char) else 0


@cache
def _load_stemmer() -> Callable[[str], str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Whoosh 2.7.4 has escapes that newer Pythons warn of
        from whoosh.lang.porter import stem

    return stem  # type: ignore[no-any-return]


@cache
def _load_snowball_stemmer(language: str) -> Callable[[str], str]:
    _load_stemmer()
    from whoosh.lang import stemmer_for_language

    return stemmer_for_language(language)  # type: ignore[no-any-return]


@lru_cache(maxsize=100_000)
def stem_in_language(word: str, language: str) -> str:
    return _load_snowball_stemmer(language)(word)


def load_stop_words(language: str) -> frozenset[str]:
    _load_stemmer()
    from whoosh.lang.stopwords import stoplists

    return frozenset(stoplists[language])


@cache
def load_stop_terms() -> frozenset[str]:
    return frozenset(map(_stem_word, load_stop_words("en")))


def _stem_word(word: str) -> str:
    """The word's term: in lower case, without accents, and stemmed if it may be English or Russian."""
    if not word.isascii():
        if "\u0400" <= word[0] <= "\u045f":
            word = unicodedata.normalize("NFC", word[:60].lower()).replace("ё", "е")
            word = stem_in_language(word, "ru") if re.fullmatch("[а-я]{3,}", word) else word
        letters = unicodedata.normalize("NFKD", word.casefold().replace("đ", "d"))
        word = "".join(char for char in letters if not "\u0300" <= char <= "\u036f")
    word = word.lower()
    if not (2 < len(word) < 30 and word.isascii() and word.isalpha()):
        return word[:60]
    stem = _load_stemmer()(word)
    # Whoosh leaves the doubled letter of "running" and "stopped", which then match neither "run" nor "stop".
    is_doubled = len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] in "bdgmnprt"
    return stem[:-1] if is_doubled else stem


def _split_run(run: str) -> Iterator[tuple[str, int, int]]:
    """The terms of one run of letters, each with its start and end in the run."""
    start = 0
    for size, characters in groupby(run, measure_gram):
        end = start + len(list(characters))
        if not size:
            yield _stem_word(run[start:end]), start, end
        elif end - start < size:
            yield run[start:end], start, end
        else:
            yield from ((run[index : index + size], index, index + size) for index in range(start, end - size + 1))
        start = end


class _Terms(dict[str, list[str]]):
    """The terms of each run, remembered: stemming is slow, and logs repeat their words."""

    def __missing__(self, run: str) -> list[str]:
        if run.isascii():
            self[run] = [_stem_word(run)] if run == run.lower() else self[run.lower()]
            return self[run]
        # A fast path for a run that is all Chinese: nothing is left once its high bytes are deleted.
        if len(run) > 1 and not run.encode("utf-16-be")[::2].translate(None, _CHINESE_PAGES):
            return list(map(add, run, run[1:]))
        return [term for term, _, _ in _split_run(run) if term]


_TERMS = _Terms()


def _blank_colours(text: str) -> str:
    """Blank the colour codes of pasted output, whose final "m" would join the next word."""
    return re.sub(r"\x1b\[[0-9;]*m", lambda code: " " * len(code[0]), text) if "\x1b" in text else text


def extract_terms(text: str) -> list[str]:
    pattern = _ASCII_WORD if text.isascii() else _compile_run_pattern()
    runs = pattern.findall(_blank_colours(text))
    return list(chain.from_iterable(map(_TERMS.__getitem__, runs)))


def locate_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """The text's terms, each with its start and end."""
    for match in _compile_run_pattern().finditer(_blank_colours(text)):
        for term, start, end in _split_run(match[0]):
            if term:
                yield term, match.start() + start, match.start() + end
