"""Which two rules say the same, and which say the opposite. A doubtful pair is neither."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from learnings.hosts.registry import RULE_FILES
from learnings.promote.instructions import find_first_verb, is_forbidding, strip_markup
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
_LIMIT = r"\b(?:at most|at least|under|max(?:imum)?|within|more than|limit\w*)\b|不超过|最多|至少|以内|上限"
# A title that limits where or when its rules hold.
_SCOPE = (
    r"(?i)\W*(?:when|if|in|on|for|during|while|with|before|after)\b|.*(?:[时中下前后]|模式|环境|[群私]聊)\W*$"
    r"|.*\b(?:chats?|mode)\W*$|.*\b(?:production|staging|sandbox)\b"
)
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
            if not _have_one_reader(first, second) or _differ_in_scope(first, second):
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
    return a.title != b.title and all(re.match(_SCOPE, rule.title) for rule in (a, b))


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
    if a.title != b.title and (re.match(_SCOPE, a.title) or re.match(_SCOPE, b.title)):  # one is an exception
        return False
    if re.match(_NO_ORDER, ours) or re.match(_NO_ORDER, theirs):
        return False
    if re.search(_LIMIT, ours) and ours != theirs and re.sub(_NUMBER, "", ours) == re.sub(_NUMBER, "", theirs):
        return a.lead_in == b.lead_in
    if not are_opposites(ours, theirs):
        return False
    our_head, their_head = (re.split(_ALTERNATIVE, order)[0] for order in (ours, theirs))
    x, y = extract_subject(our_head), extract_subject(their_head)
    if are_opposites(our_head, their_head):
        return _is_one_subject(x, y)
    # "Before noon, not after" agrees with "before noon", but "tabs, not spaces" does not with "spaces".
    return not (x <= y or y <= x) and _is_one_subject(extract_subject(ours), extract_subject(theirs))


def _is_one_subject(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return len(ours & theirs) >= 0.6 * len(ours | theirs)


def _are_alike(standing: StandingRules, a: StandingRule, b: StandingRule) -> bool:
    ours, theirs = standing.terms[a], standing.terms[b]
    low, high = sorted([standing.measure_share(ours, theirs), standing.measure_share(theirs, ours)])
    are_long = min(count_words(ours), count_words(theirs)) > _LONG_RULE
    if high < (0.45 if are_long else 0.3) or _differ_in_detail(a, b) or _is_substitution(a, b):
        return False
    are_steps = all(rule.block.lead.strip()[0].isdigit() for rule in (a, b))  # of two procedures, for two occasions
    is_turned = is_forbidding(a.title) != is_forbidding(b.title) and not all(
        re.search(_DENIAL, _state_order(rule)) for rule in (a, b)
    )
    if is_turned or (are_steps and a.heading != b.heading and high < 0.95):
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
    ours, theirs = map(extract_subject, orders)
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
