"""Tell the language of an entry in Latin letters, so that a search can find other forms of its words."""

import re
from collections import Counter, defaultdict
from functools import cache

from learnings.logs.entry import Entry
from learnings.recall.tokens import extract_terms, load_stop_words, stem_in_language

_LANGUAGES = ("en", "da", "de", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "sv")
_WORD = r"[^\W\d_]+"
_GERMAN_WORD = r"[äöüß]|\w{3}(?:ung|ungen|[hk]eit|lich)\b"  # a terse German line may have no stop word
_MOST_CHARACTERS = 6000


@cache
def _load_stop_word_languages() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in _LANGUAGES:
        for word in load_stop_words(language):
            if len(word) > 1:
                languages[word].append(language)
    return dict(languages)


def _guess_languages(text: str) -> list[str]:
    """The languages that have the most of its stop words. None if English has as many."""
    languages = _load_stop_word_languages()
    words = [word.lower() for word in text.split() if not word.isupper()]  # "AI" is not French
    votes = Counter(language for word in words for language in languages.get(word, ()))
    if votes["de"] >= votes["en"] and re.search(_GERMAN_WORD, " ".join(words)):
        votes["de"] += 1
    most = max(votes.values(), default=0)
    return [language for language, count in votes.items() if count == most > votes["en"]]


def list_word_forms(entry: Entry) -> set[tuple[str, str, str]]:
    """The language, stem and term of each word of an entry. An English entry has none, since its terms are stems."""
    languages = _guess_languages(entry.summary or "")
    words = set(split_words(entry.wording[:_MOST_CHARACTERS])) if languages else ()
    return {
        (language, stem_in_language(word, language), term)
        for word in words
        for term in extract_terms(word)[:1]
        for language in languages
        if language not in _load_stop_word_languages().get(word, ())
    }


def split_words(text: str) -> list[str]:
    """Its words in Latin letters that are long enough to have an ending."""
    return [word for word in re.findall(_WORD, text.lower()) if 2 < len(word) < 60 and max(word) < "\u0250"]
