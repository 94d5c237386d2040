"""Read a query. Most are sentences or pasted errors, whose quotes, colons and capitals are not operators."""

import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.recall.filters import FIELDS, Filter, read_filter
from learnings.recall.index import Index
from learnings.recall.inflections import split_words
from learnings.recall.tokens import extract_terms, load_stop_terms, measure_gram

_FILTER = re.compile(rf'(?<![^\s(])({"|".join(FIELDS)}):("[^"]*"|[^\s()"]+)')  # status:pending, area:"home lab"
_OPERATOR = re.compile(r"(?<![^\s(])(?:OR|NOT|AND) +[^\s()]*")  # with the word after it: NOT NULL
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
    filters = {}
    for match in _FILTER.finditer(text):
        field, value = match.groups()
        if found := read_filter(field, value.strip('"')):
            filters[match[0]] = found
    rest = _FILTER.sub(lambda match: " " if match[0] in filters else match[0], text)
    unquoted = _PHRASE.sub(" ", rest)
    words = unquoted.split()
    if _PUNCTUATION.search(unquoted.strip()) or len(words) > _MOST_QUERY_WORDS:
        # In a pasted error such as "duplicate key:user_id", `key:` is text.
        keys = [written for written, found in filters.items() if found.field == "key"]
        others = [found for found in filters.values() if found.field != "key"]
        return Query(" ".join([rest, *keys]), others, has_operators=False)
    operators = [match[0] for match in _OPERATOR.finditer(text)] if _OPERATOR_WORD.search(unquoted) else []
    is_emphasis = not _GRAMMAR.isdisjoint(map(str.lower, words))  # "do NOT push to main"
    if operators and not is_emphasis and not any(is_logged(operator) for operator in operators if operator[-1] != " "):
        return Query(text, [], has_operators=True)
    has_syntax = unquoted != rest or any(word.endswith("*") and word[:-1].isalnum() for word in words)
    rest = _OPERATOR_WORD.sub(lambda match: match[0].lower(), rest)
    return Query(rest, list(filters.values()), has_syntax and len(words) < _SENTENCE_WORDS)


def is_pasted_error(text: str) -> bool:
    """Whether it has no operator, and several words outside its quotes."""
    return not _OPERATOR_WORD.search(text) and len(_PHRASE.sub(" ", text).split()) > 1


def choose_search_terms(text: str, index: Index) -> list[str]:
    """The terms of which any one makes a hit. Stop words count only when there is nothing else."""
    found = list(dict.fromkeys(extract_terms(text)))
    content = [term for term in found if term not in load_stop_terms()]
    found = (content or found)[:_MOST_TERMS]
    if len(found) <= 3:  # one Chinese character lies inside the indexed pairs
        found += [pair for term in found if _is_fragment(term) for pair in index.find_terms_holding(term)]
    words = split_words(text)[:_MOST_TERMS]
    inflected = [term for term in index.find_inflected_terms(words) if term not in load_stop_terms()]
    return list(dict.fromkeys(found + inflected))[:_MOST_TERMS]


class Evaluation:
    """The rows that a query with operators selects, and the terms that rank them."""

    def __init__(self, text: str, index: Index) -> None:
        self.index = index
        self.terms: list[str] = []
        self.filters: list[Filter] = []
        self.rows = self._evaluate(_parse_query(text), wanted=True)

    def _evaluate(self, node: Any, wanted: bool) -> set[int]:
        """The rows that a node of the parsed query selects. `wanted` is false under a NOT."""
        kind = type(node).__name__
        if kind == "Not":
            return set(self.index.select_rows("1")) - self._evaluate(node.query, not wanted)
        if kind in ("And", "Or"):
            parts = [self._evaluate(child, wanted) for child in node.children()]
            combine = set.intersection if kind == "And" else set.union
            return combine(*parts) if parts else set()
        if kind not in ("Term", "Phrase", "Prefix"):
            return set()
        return self._evaluate_leaf(node, kind, wanted)

    def _evaluate_leaf(self, node: Any, kind: str, wanted: bool) -> set[int]:
        """The rows that a filter, ID, word or phrase selects. If it is wanted, its filter or terms are noted."""
        text = " ".join(node.words) if kind == "Phrase" else node.text
        if node.fieldname != "text" and (found := read_filter(node.fieldname, text)):
            if wanted:
                self.filters.append(found)
            return set(self.index.select_rows(found.sql, [found.value]))
        if ID_IN_TEXT.fullmatch(text.upper()) and (rows := self.index.select_rows("id = ?", [text.upper()])):
            return set(rows)
        if not extract_terms(text):
            return set(self.index.select_rows("1")) if wanted else set()
        phrases = self._expand_to_phrases(text, is_prefix=kind == "Prefix")[:_MOST_TERMS]
        if wanted:
            self.terms += [word for phrase in phrases for word in phrase][:_MOST_TERMS]
        expression = " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
        return self.index.match_rows(expression) if phrases else set()

    def _expand_to_phrases(self, text: str, is_prefix: bool) -> list[list[str]]:
        """The runs of indexed terms that the text may stand for."""
        words = extract_terms(text)
        if len(words) > 1:  # a lone Chinese character at either end may be half of an indexed pair
            first = 1 if _is_fragment(words[0]) else 0
            end = -1 if _is_fragment(words[-1]) else None
            return [words[first:end] or words]
        if _is_fragment(words[0]):
            return [[term] for term in self.index.find_terms_holding(words[0])]
        if not is_prefix:
            return [[term] for term in dict.fromkeys([*words, *self.index.find_inflected_terms(split_words(text))])]
        starts = dict.fromkeys([words[0], text.lower()])  # "deploy" is indexed as "deploi", "deployment" as "deploy"
        return [[term] for start in starts for term in self.index.find_terms_holding(start) if term.startswith(start)]


def _is_fragment(term: str) -> bool:
    """Whether it is shorter than the terms of its script, as one Chinese character is."""
    return len(term) < measure_gram(term[0])


def _parse_query(text: str) -> Any:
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
