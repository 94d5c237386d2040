"""Which two rules say the same, and which say the opposite. A doubtful pair is neither."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from learnings.hosts.registry import RULE_FILES
from learnings.promote.instructions import find_first_verb, is_forbidding, is_scoping, is_title_of_advice, strip_markup
from learnings.promote.standing_rules import StandingRule, StandingRules
from learnings.recall.opposites import are_opposites, extract_subject
from learnings.recall.term_weights import count_words, extract_content_terms

# The least likeness of duplicates: the wording that two rules share, times the part that it makes of them.
_ALIKE_APART = 3.0
_ALIKE_IN_ONE_SECTION = 4.0  # neighbours share words because they share a topic
_LONG_RULE = 25  # words; long rules on one topic share much wording without saying the same
_MOST_NEIGHBOURS = 20  # of one rule; a generated file may repeat a line a thousand times
_FILE = r"[\w./\\~-]*\w\.[a-z]{1,5}\b"
_NUMBER = r"(?<![a-z\d.-])\d+(?:[.:]\d+)?"
_DATE = r"20\d\d-\d\d-\d\d"
_PERIOD = (
    r"\b(?:hourly|daily|weekly|monthly|(?:mon|tues|wednes|thurs|fri|satur|sun)day)|每[天日周月]|周[一二三四五六日]"
)
_LIMIT = (
    r"\b(?:at most|at least|under|max(?:imum)?|within|more than|limit\w*|for(?= \d))\b|保留|不超过|最多|至少|以内|上限"
)
_LANGUAGE = r"\bin (?:english|chinese|german|french|spanish|portuguese|russian|japanese)\b|用[中英日][文语]"
_DESTINATION = r"(?:\binto |\bfrom .{1,40}? to |[把将从].{1,20}?[成为到给])(?:the )?([a-z]+|\w\w)"
_PERMISSION = r"(?i)\b(?:freely|allowed|permitted|you (?:can|may)|without asking)\b|可以|自由"
_ASIDE = r"\([^()]{15,}\)"
_ALTERNATIVE = r"[,，] ?(?:use|not|never|用|改用|不要)| rather than | instead of "
_DENIAL = r"\b(?:never|not?|avoid)\b|n't|[不禁勿别]"
_NO_ORDER = r"not \w+ing\b|.*[:：]$"  # it names a fault, as "not reading the brief" does, or leads into a list
_READING = {"read", "check", "review", "load", "scan", "inspect", "verify", "look", "search"}
_WRITING = {"write", "update", "add", "log", "record", "document", "save", "publish", "create", "delete", "remove"}


class Pair(NamedTuple):
    first: StandingRule
    second: StandingRule
    are_opposed: bool


def find_pairs(standing: StandingRules, rules: Sequence[StandingRule]) -> Iterator[Pair]:
    """Each pair once, with its rules in the order given."""
    order = {rule: index for index, rule in enumerate(rules)}
    for second in order:
        terms = standing.terms[second]
        sharing = standing.list_sharing(terms, 1 if len(terms) < 4 else 2)
        earlier = [rule for rule in sharing if rule in order and order[rule] < order[second]]
        earlier.sort(key=lambda rule: (-len(terms & standing.terms[rule]), order[rule]))
        for first in earlier[:_MOST_NEIGHBOURS]:
            if not _have_one_reader(first, second):
                continue
            if _differ_in_scope(first, second) or _differ_in_direction(first, second):
                continue
            if _are_opposed(first, second):
                yield Pair(first, second, True)
            elif _are_alike(standing, first, second):
                yield Pair(first, second, False)


def _have_one_reader(a: StandingRule, b: StandingRule) -> bool:
    """One file for rules often repeats another on purpose, for a host that reads only one of them."""
    return a.file == b.file or not {a.file, b.file}.issubset(RULE_FILES)


def _differ_in_scope(a: StandingRule, b: StandingRule) -> bool:
    """As under "In group chats" and "In private". A permission is not an order, either."""
    if bool(re.search(_PERMISSION, a.title)) != bool(re.search(_PERMISSION, b.title)):
        return True
    ours, theirs = _read_scope(a), _read_scope(b)
    return bool(ours and theirs) and ours != theirs


def _read_scope(rule: StandingRule) -> list[str]:
    return [title for title in (*rule.headings, rule.lead_in) if is_scoping(title)]


def _differ_in_direction(a: StandingRule, b: StandingRule) -> bool:
    """As "from savings to checking" and "from checking to savings" do."""
    texts = [rule.text.lower() for rule in (a, b)]
    ours, theirs = (re.findall(_DESTINATION, text)[-1:] for text in texts)
    return bool(ours and theirs) and ours != theirs and ours[0] in texts[1] and theirs[0] in texts[0]


def _state_order(rule: StandingRule) -> str:
    """Its first sentence, without a label. An item under "Never:" gets the word that it lacks."""
    text = re.sub(r"^\W*\*\*[^*]{1,30}(?:[:：]\*\*|\*\*[:：])", "", rule.text)
    label = rule.text.removesuffix(text)
    text = re.split(r"[.!;](?: |$)|[。！；]| [—–-] ", strip_markup(text))[0]
    is_bare = (is_forbidding(rule.title) or is_forbidding(label)) and not re.search(_DENIAL, text)
    return f"never {text}" if is_bare else text


def _are_opposed(a: StandingRule, b: StandingRule) -> bool:
    """Only their main orders count: in a reason or an aside, "not" seldom turns the rule."""
    ours, theirs = _state_order(a), _state_order(b)
    if _read_scope(a) != _read_scope(b):  # one is an exception
        return False
    if re.match(_NO_ORDER, ours) or re.match(_NO_ORDER, theirs):
        return False
    if _set_other_values(ours, theirs):
        return a.lead_in == b.lead_in
    if not are_opposites(ours, theirs):
        return False
    our_head, their_head = (re.split(_ALTERNATIVE, order)[0] for order in (ours, theirs))
    x, y = extract_subject(our_head), extract_subject(their_head)
    if are_opposites(our_head, their_head):
        return _is_one_subject(x, y)
    # "Before noon, not after" agrees with "before noon", but "tabs, not spaces" does not with "spaces".
    return not (x <= y or y <= x) and _is_one_subject(extract_subject(ours), extract_subject(theirs))


def _set_other_values(ours: str, theirs: str) -> bool:
    """Whether the orders differ only in the number of a limit, or in the language to use."""
    value = _NUMBER if re.search(_LIMIT, ours) else _LANGUAGE
    is_ban = value == _LANGUAGE and re.search(_DENIAL, ours)  # both can be kept
    return not is_ban and ours != theirs and re.sub(value, "#", ours) == re.sub(value, "#", theirs)


def _is_one_subject(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return len(ours & theirs) >= 0.6 * len(ours | theirs)


def _are_alike(standing: StandingRules, a: StandingRule, b: StandingRule) -> bool:
    ours, theirs = standing.terms[a], standing.terms[b]
    low, high = sorted([standing.measure_share(ours, theirs), standing.measure_share(theirs, ours)])
    are_long = min(count_words(ours), count_words(theirs)) > _LONG_RULE
    if high < (0.45 if are_long else 0.3) or _differ_in_detail(a, b) or _is_substitution(a, b):
        return False
    are_steps = all(rule.block.is_step and not is_title_of_advice(rule.title) for rule in (a, b))
    if are_steps and a.heading != b.heading and (a.file == b.file or high < 0.95):
        return False  # they are steps of two procedures, for two occasions
    is_turned = is_forbidding(a.title) != is_forbidding(b.title) and not all(
        re.search(_DENIAL, _state_order(rule)) for rule in (a, b)
    )
    if is_turned:
        return False
    likeness = math.sqrt(low * high) * _count_shared_wording(a, b)
    least = _ALIKE_IN_ONE_SECTION if (a.file, a.heading) == (b.file, b.heading) else _ALIKE_APART
    is_alike = likeness >= least or (low >= 0.9 and count_words(ours & theirs) >= 2) or _open_alike(a, b)
    return is_alike and not are_opposites(_state_order(a), _state_order(b))


def _is_substitution(a: StandingRule, b: StandingRule) -> bool:
    """Whether one is the other with a word or two swapped, as rules for staging and for production are."""
    ours, theirs = extract_subject(a.text), extract_subject(b.text)
    most = 2 if (a.file, a.title) == (b.file, b.title) else 1  # the items of one list are often parallel
    return all(0 < count_words(own) <= most for own in (ours - theirs, theirs - ours))


def _count_shared_wording(a: StandingRule, b: StandingRule) -> float:
    """The words that both have, and one more for each that follows the same word in both."""
    ours, theirs = _list_words(a), _list_words(b)
    followers = [second for _, second in set(pairwise(ours)).intersection(pairwise(theirs))]
    return count_words(set(ours).intersection(theirs)) + count_words(followers)


def _list_words(rule: StandingRule) -> list[str]:
    """A file's name is one word, however many parts it has, and an aside in brackets is none."""
    text = re.sub(_ASIDE, "", rule.text)
    return extract_content_terms(re.sub(_FILE, lambda name: re.sub(r"\W", "", name[0]), text, flags=re.ASCII))


def _open_alike(a: StandingRule, b: StandingRule) -> bool:
    """Whether both start with the same order, whatever reasons follow."""
    orders = [re.sub(r"\([^()]*\)$", "", _state_order(rule)) for rule in (a, b)]
    ours, theirs = (extract_subject(re.sub(r"\b(?:every|each|any|all) ", "", order)) for order in orders)
    is_substantial = len(ours) > 1 and max(count_words(ours), len(orders[0].split())) >= 3
    return is_substantial and len(ours & theirs) >= 0.85 * len(ours | theirs)


def _differ_in_detail(a: StandingRule, b: StandingRule) -> bool:
    """Whether each names a file, a number or a period that the other does not, or one reads what the other writes."""
    texts = [re.sub(_DATE, "", rule.text.lower()) for rule in (a, b)]
    for kind in (r"[\w-]*\w\.[a-z]{1,5}\b", r"(?<=`)[^` ][^`]*(?=`)", _NUMBER, _PERIOD):
        ours, theirs = (re.findall(kind, text, re.ASCII) for text in texts)
        if any(word not in texts[1] for word in ours) and any(word not in texts[0] for word in theirs):
            return True
    verbs = {find_first_verb(a.text), find_first_verb(b.text)}
    return bool(verbs & _READING and verbs & _WRITING)
