"""Read a query. Most are sentences or pasted errors, whose quotes, colons and capitals are not operators."""

import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.recall.filters import FIELDS, Filter, read_filter
from learnings.recall.index import Index
from learnings.recall.tokens import is_cjk, stop_terms, terms

_FILTER = re.compile(rf'(?<![^\s(])({"|".join(FIELDS)}):("[^"]*"|[^\s()"]+)')
_OPERATOR = re.compile(r"(?<![^\s(])(?:OR|NOT|AND) +[^\s()]*")
_OPERATOR_WORD = re.compile(r"\b(?:OR|NOT|AND)\b")
_PHRASE = re.compile(r'"[^"]*"')
_PUNCTUATION = re.compile(r"[:;,=\[\]{}<>\n]")
_GRAMMAR = frozenset(("the", "to", "do", "does", "did", "is", "are", "was", "were", "must", "should", "will", "could"))
_SENTENCE_WORDS = 4  # with this many words outside them, quotes are punctuation
_MOST_QUERY_WORDS = 12
_MOST_TERMS = 200


class Query(NamedTuple):
    text: str
    filters: list[Filter]
    has_operators: bool


def read_query(text: str, is_logged: Callable[[str], bool]) -> Query:
    """`is_logged` says whether some entry holds a string: "NOT NULL" is then text, not an exclusion."""
    filters = {
        match[0]: found for match in _FILTER.finditer(text) if (found := read_filter(match[1], match[2].strip('"')))
    }
    rest = _FILTER.sub(lambda match: " " if match[0] in filters else match[0], text)
    unquoted = _PHRASE.sub(" ", rest)
    words = unquoted.split()
    if _PUNCTUATION.search(unquoted.strip()) or len(words) > _MOST_QUERY_WORDS:
        keys = [written for written, found in filters.items() if found.field == "key"]  # "duplicate key:user_id"
        return Query(" ".join([rest, *keys]), [found for found in filters.values() if found.field != "key"], False)
    operators = [match[0] for match in _OPERATOR.finditer(text)] if _OPERATOR_WORD.search(unquoted) else []
    is_emphasis = not _GRAMMAR.isdisjoint(map(str.lower, words))  # "do NOT push to main"
    if operators and not is_emphasis and not any(is_logged(operator) for operator in operators if operator[-1] != " "):
        return Query(text, [], True)
    has_syntax = unquoted != rest or any(word.endswith("*") and word[:-1].isalnum() for word in words)
    rest = _OPERATOR_WORD.sub(lambda match: match[0].lower(), rest)
    return Query(rest, list(filters.values()), has_syntax and len(words) < _SENTENCE_WORDS)


def plain_terms(text: str, index: Index) -> list[str]:
    """Any of these makes a hit. Stop words count only when there is nothing else."""
    found = list(dict.fromkeys(terms(text)))
    found = ([term for term in found if term not in stop_terms()] or found)[:_MOST_TERMS]
    if len(found) <= 3:  # one Chinese character lies inside the indexed pairs
        found += [pair for term in found if _is_character(term) for pair in index.terms_holding(term)]
    return found[:_MOST_TERMS]


class Evaluation:
    """The rows that a query with operators selects, and the terms that rank them."""

    def __init__(self, text: str, index: Index) -> None:
        self.index = index
        self.terms: list[str] = []
        self.filters: list[Filter] = []
        self.rows = self._rows(_parsed(text), wanted=True)

    def _rows(self, node: Any, wanted: bool) -> set[int]:
        kind = type(node).__name__
        if kind == "Not":
            return set(self.index.rows("1")) - self._rows(node.query, not wanted)
        if kind in ("And", "Or"):
            parts = [self._rows(child, wanted) for child in node.children()]
            return (set.intersection if kind == "And" else set.union)(*parts) if parts else set()
        if kind not in ("Term", "Phrase", "Prefix"):
            return set()
        text = " ".join(node.words) if kind == "Phrase" else node.text
        if node.fieldname != "text" and (found := read_filter(node.fieldname, text)):
            self.filters += [found] * wanted
            return set(self.index.rows(found.sql, [found.value]))
        if ID_IN_TEXT.fullmatch(text.upper()) and (rows := self.index.rows("id = ?", [text.upper()])):
            return set(rows)
        if not terms(text):
            return set(self.index.rows("1")) if wanted else set()
        phrases = self._phrases(text, is_prefix=kind == "Prefix")[:_MOST_TERMS]
        self.terms += [word for phrase in phrases for word in phrase][:_MOST_TERMS] * wanted
        return self.index.matching(" OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases)) if phrases else set()

    def _phrases(self, text: str, is_prefix: bool) -> list[list[str]]:
        """The runs of indexed terms that the text may stand for."""
        words = terms(text)
        if len(words) > 1:  # a lone Chinese character at either end may be half of an indexed pair
            return [words[_is_character(words[0]) : len(words) - _is_character(words[-1])] or words]
        if _is_character(words[0]):
            return [[term] for term in self.index.terms_holding(words[0])]
        if not is_prefix:
            return [words]
        starts = dict.fromkeys([words[0], text.lower()])  # "deploy" is indexed as "deploi", "deployment" as "deploy"
        return [[term] for start in starts for term in self.index.terms_holding(start) if term.startswith(start)]


def _is_character(term: str) -> bool:
    return len(term) == 1 and is_cjk(term)


def _parsed(text: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from whoosh import qparser

    plugins = [qparser.FieldsPlugin(), qparser.PhrasePlugin(), qparser.GroupPlugin(), qparser.PrefixPlugin()]
    operators = qparser.OperatorsPlugin(AndNot=None, AndMaybe=None, Require=None)
    parser = qparser.QueryParser("text", None, plugins=[qparser.WhitespacePlugin(), *plugins, operators])
    try:
        return parser.parse(text, normalize=False)
    except (AttributeError, AssertionError, IndexError, NotImplementedError, RecursionError):  # as on "NOT NOT OR"
        return parser.parse(" ".join(re.findall(r"\w+", text.lower())), normalize=False)
