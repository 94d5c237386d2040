"""Do two texts say the same thing the other way round? Likeness cannot tell: opposites share nearly every word."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from learnings.recall.term_weights import extract_lesson_terms
from learnings.recall.tokens import extract_terms, is_cjk, load_stop_terms

NEGATION = (
    r"\b(?:not|never|no|cannot|dont|without|unless|until|avoid\w*|stop|refrain|forget|skip|omit|instead of|rather than"
    r"|forbid\w*|prohibit\w*|disallow\w*|banned|nicht|nie|niemals|kein\w*|vermeid\w*|не|нельзя|избега\w*)\b"
    r"|\b[a-z]+n['’]t\b"
    r"|不(?![同断仅过然足])|(?<![特分区识级类性个差])[别別](?![人的名])|[勿没沒]|未(?!来)|[无無][需须法]"
    r"|禁止|[严嚴]禁|避免|停止|切忌|杜绝|忘[记記]|跳过"
)
_BEFORE = r"\b(?:before|prior to|vor|bevor|перед|до)\b|(?<![当目提])[之以]?前(?![端台缀面])"
_AFTER = r"\b(?:after|nach|nachdem|после)\b|(?<![然最])[之以]?[后後](?![端台缀面续])"
TURNING_WORDS = rf"{NEGATION}|{_BEFORE}|{_AFTER}"
_CONTRARIES = (
    "enable on activate 启用 开启 打开 / disable off deactivate 禁用 停用 关闭",
    "include add keep 包含 添加 保留 / exclude remove delete 排除 移除 删除",
    "allow accept 允许 接受 / deny block reject refuse 拒绝",
    "increase raise more 增加 提高 调高 / decrease reduce lower less fewer 减少 降低 调低",
    "above / below",
    "first / last",
    "ascending 升序 / descending 降序",
    "show 显示 / hide 隐藏",
    "true / false",
    "required 必填 / optional 可选",
    "safe / unsafe",
    "short brief 简短 / long detailed 详细",
    "formal / informal casual",
    "uppercase 大写 / lowercase 小写",
    "absolute 绝对 / relative 相对",
    "likes loves 喜欢 / dislikes hates 讨厌",
    "least 至少 / most 至多",
)
_SEQUENCE = r"(?:\bfrom |\bfirst |先|从)(.+?)(?: to |\bthen |再|然后|到)(.+)"  # "from A to B", or "first A, then B"
_STATEMENT_END = (
    r"[.!?;](?:\s|$)|[。！？；\n→]| [—–-] |\b(?:because|since|but|so that|otherwise)\b|因为|否则|以免|但是?"
)
# A negation reaches no further than this.
_CLAUSE_END = (
    r"[,:，：(（)）]|而(?=不)"
    r"|\b(?=instead of|rather than|(?:and|or) (?:do not|don.t|never|not|avoid|always)\b)"
)
_FILLERS = (
    "always use using please must need make sure ever longer anymore prefer want can"
    " immer bitte verwende verwenden benutze benutzen nutze nutzen всегда используй"
)
_CHINESE_FILLERS = "的地得了时候之要请应该须必需能可以先再就都也还会是在把将用使总一定务永远有時請應該須"
_ORDER = (
    r"\b(?:always|never|must|should|avoid|do not|don.t)\b|[要须应先别勿禁]|避免"
    r"|^(?!(?:the|an?|our|my|this|i|we|it) )[a-z]"  # it may start with a verb
)
_PAST = r"\b(?:did|was|were|had|forgot)(?=\b|n.t)|\b[a-z]+[^\We]ed\b|[没未忘了]"
_RELAPSE = r"^(?:the )?(?:agent|assistant) (?!must|should|may|can)|\bagain$|\b(?:i keep|keeps) \w+ing\b"
_PRESENT = r"\b(?:is|are|be)(?:n.t)?\b"  # "tabs are not allowed" tells of no past
_FAILURE = (
    r"\b(?:fail|error|miss|broke|unable|time[d ]*out|crash|refus|denied|invalid|wrong|lack)|失败|超时|[错缺]|失效|异常"
)
_LEAST_SHARE = 0.6  # of a statement's words that a shorter one must have, to be about the same thing
_LEAST_SHARE_OF_LONGER = 0.4
_PROHIBITION = r"(?i)\W*(?:never|avoid|do not|don.t|stop)\b|\W*(?:不要|别|禁止|避免|切勿)"
_BAN = r"\W*(?:(?:never|avoid|do not|don.t|stop) us(?:e|ing)|avoid(?! \w+ing\b))\b|\W*(?:不要|别|禁止|避免|切勿)使?用"
_CONDITION = r"\b(?:without|unless|until)\b(.*)"
_LONGEST = 600  # characters; a long text says too many things to have an opposite


class _Statement(NamedTuple):
    text: str
    words: frozenset[str]  # what it is about, without the words that turn its meaning
    denied: frozenset[str]  # those that a negation reaches
    denials: dict[str, frozenset[str]]  # the first word after each negation, with all words up to its clause's end
    sides: frozenset[tuple[int, int]]  # each contrary that it uses: the line of _CONTRARIES, and the side
    timing: str  # "before", "after" or ""
    event: frozenset[str]  # the words for what it is before or after


def are_opposites(first: str, second: str) -> bool:
    """Whether one text denies what the other says, in English or Chinese, or in plain German or Russian.

    Opposites: "use tabs" and "avoid tabs"; "before noon" and "after noon"; "enable the cache" and "disable the cache".
    Not opposites: two ways to forbid one thing, advice about different things, or a mistake and the lesson from it.
    """
    first, second = first[:_LONGEST], second[:_LONGEST]
    if first == second or not _may_be_opposites(first, second):
        return False
    ours, theirs = _read_statements(first), _read_statements(second)
    return any(_is_reversal(a, b) for a in ours if a not in theirs for b in theirs if b not in ours)


def takes_back(new: str, old: str) -> bool:
    """Whether it is surely an order to do the opposite. "Agent pushes to main" only reports that a ban was broken."""
    return bool(re.match(rf"{_PROHIBITION}|\W*always\b", new)) and are_opposites(new, old)


def may_disagree(first: str, second: str) -> bool:
    """Whether they are opposites, go in reverse directions, or one forbids what the other orders in like words.

    "Never use emoji in messages" may or may not take back "use emoji in replies", so the two are not merged.
    """
    first, second = first[:_LONGEST], second[:_LONGEST]
    if first == second or not _may_be_opposites(first, second):
        return False
    if are_opposites(first, second) or _has_swapped_ends(first, second):
        return True
    first, second = _drop_condition(first, second), _drop_condition(second, first)
    pairs = [(a, b) for a in _read_statements(first) for b in _read_statements(second) if a != b]
    return are_opposites(first, second) or any(_forbids(a, b) or _forbids(b, a) for a, b in pairs)


def _has_swapped_ends(first: str, second: str) -> bool:
    ours, theirs = (re.search(_SEQUENCE, text.lower()) for text in (first, second))
    if not (ours and theirs):
        return False
    our_start, our_end, their_start, their_end = map(extract_subject, (*ours.groups(), *theirs.groups()))
    return bool((our_start - their_start) & their_end and (their_start - our_start) & our_end)


def _drop_condition(text: str, other: str) -> str:
    """So "never push without asking" forbids what "push" orders, but not what "ask, then push" does."""
    condition = re.search(_CONDITION, text)
    is_own = condition and extract_subject(condition[1]).isdisjoint(extract_subject(other))
    return text[: condition.start()] if condition and is_own and re.match(_PROHIBITION, text) else text


def _forbids(negative: _Statement, order: _Statement) -> bool:
    """Whether it bans a thing that the other uses. "Never reply in English" agrees with "reply in German"."""
    if order.denied or not re.match(_BAN, negative.text) or re.search(_PAST, order.text):
        return False
    if order.timing != negative.timing or _has_other_side(negative, order):
        return False
    shared = negative.words & order.words
    is_alike = len(shared) >= max(3, _LEAST_SHARE * max(len(negative.words), len(order.words)))
    return is_alike and not order.words.isdisjoint(negative.denials)


def extract_subject(text: str) -> frozenset[str]:
    """What the text is about, whichever way it advises. Chinese is cut into characters, which survive a rewording."""
    return frozenset().union(*(statement.words for statement in _read_statements(text[:_LONGEST])))


def list_clause_subjects(text: str) -> list[frozenset[str]]:
    """The subject of the whole text, then that of each of its clauses."""
    return [extract_subject(part) for part in [text, *re.split(f"{_STATEMENT_END}|{_CLAUSE_END}|、", text)]]


def _may_be_opposites(first: str, second: str) -> bool:
    """A quick test, since grouping asks about every pair of neighbours."""
    a, b = _skim_text(first), _skim_text(second)
    if not 2 * len(a & b) >= min(len(a), len(b)) > 0:
        return False
    both = f"{first}\n{second}".lower()
    has_contrary = not _load_sides().keys().isdisjoint(extract_terms(both))
    return has_contrary or bool(re.search(f"{NEGATION}|{_BEFORE}|{_AFTER}|{_SEQUENCE}|prefer", both))


@lru_cache(maxsize=50_000)
def _skim_text(text: str) -> frozenset[str]:
    terms = extract_lesson_terms(text)
    if not text.isascii():
        terms = [word for term in terms for word in (term if is_cjk(term[0]) else [term])]
    return frozenset(terms) - _load_ignored_words()


@cache
def _load_ignored_words() -> frozenset[str]:
    return (load_stop_terms() - _load_sides().keys()) | {*_CHINESE_FILLERS, *extract_terms(_FILLERS)}


@cache
def _load_sides() -> dict[str, tuple[int, int]]:
    """The term of each contrary, with its line and its side."""
    return {
        term: (line, side)
        for line, contraries in enumerate(_CONTRARIES)
        for side, words in enumerate(contraries.split("/"))
        for term in extract_terms(words)
    }


def _extract_words(text: str) -> list[str]:
    """Its terms in order, without fillers. A Chinese word is a single character, unless it is a contrary."""
    sides, ignored = _load_sides(), _load_ignored_words()
    words: list[str] = []
    for term in extract_terms(text):
        if is_cjk(term[0]) and term not in sides:
            words += term
        else:
            words.append(term)
    return [word for word in words if word not in ignored]


@lru_cache(maxsize=20_000)
def _read_statements(text: str) -> list[_Statement]:
    text = re.sub(r"[*`\"“”]", "", text.lower())
    text = re.sub(r"(\bprefer\w* (?!to |not ).{1,60}?) (?:over|to) (?!be )", r"\1 instead of ", text)
    text = text.replace("никогда не", "не")  # one negation in two words
    return [_read_statement(part.strip()) for part in re.split(_STATEMENT_END, text) if part.strip()]


def _read_statement(text: str) -> _Statement:
    words: set[str] = set()
    denied: set[str] = set()
    denials = {}
    timing, event = "", frozenset[str]()
    for clause in re.split(_CLAUSE_END, text):
        parts = [_extract_topic(part) for part in re.split(NEGATION, clause)]
        words.update(*parts)
        if len(parts) % 2 == 0:  # two negations cancel: "never skip the tests"
            reached = [word for part in parts[1:] for word in part] or parts[0]  # or "tabs are forbidden"
            denied.update(reached)
            denials[reached[0] if reached else ""] = frozenset(words)
        if found := re.search(f"({_BEFORE})|{_AFTER}", clause):
            timing = "before" if found[1] else "after"
            beside = clause[found.end() :] if not is_cjk(found[0][0]) else clause[: found.start()]
            event = frozenset(_extract_topic(re.sub(NEGATION, " ", beside)))
    sides = frozenset(_load_sides()[term] for term in extract_terms(text) if term in _load_sides())
    return _Statement(text, frozenset(words), frozenset(denied), denials, sides, timing, event)


def _extract_topic(text: str) -> list[str]:
    """Its words without "before" and "after", and with one name for both sides of a contrary."""
    sides = _load_sides()
    text = re.sub(f"{_BEFORE}|{_AFTER}", " ", text)
    if not text.isascii():  # set a contrary apart, so that its characters are no words of their own
        text = re.sub("|".join(term for term in sides if not term.isascii()), r" \g<0> ", text)
    text = re.sub(r"(?<!turn )(?<!switch )\bon\b(?=\s+(?!for|in|when|during|at)\w)", " ", text)  # "on Fridays"
    return [f"#{sides[word][0]}" if word in sides else word for word in _extract_words(text)]


def _is_reversal(a: _Statement, b: _Statement) -> bool:
    """Whether they are about one thing, and its sense is turned once: "never before" agrees with "always after"."""
    is_denied = _is_denial(a, b) or _is_denial(b, a)
    is_turned = _has_other_side(a, b) != _has_other_timing(a, b)
    if is_denied == is_turned or _is_lapse(a, b) or _is_lapse(b, a):
        return False
    return is_denied or (bool(a.denied) == bool(b.denied) and _is_same_subject(a.words, b.words))


def _is_denial(negative: _Statement, other: _Statement) -> bool:
    if other.denied and other.denied <= negative.denied:  # both forbid it, and only their word order differs
        return False
    affirmed = other.words - other.denied
    if not any(word in affirmed and _is_same_subject(said, other.words) for word, said in negative.denials.items()):
        return False
    # "Cannot connect" and "connecting failed" agree.
    return set(re.findall(_FAILURE, other.text)) <= set(re.findall(_FAILURE, negative.text))


def _is_same_subject(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """One may say more than the other, but not something else: "never by fax" agrees with "by post"."""
    shared = ours & theirs
    if ours == theirs:
        return bool(shared)
    if len(shared) < 2 or (ours - theirs and theirs - ours):
        return False
    return len(shared) >= _LEAST_SHARE * len(ours) and len(shared) >= _LEAST_SHARE_OF_LONGER * len(theirs)


def _has_other_side(a: _Statement, b: _Statement) -> bool:
    return any((line, 1 - side) in b.sides - a.sides for line, side in a.sides - b.sides)


def _has_other_timing(a: _Statement, b: _Statement) -> bool:
    """Whether the order of events differs. It does not in "back up before deleting" and "delete after backing up"."""
    if not (a.timing and b.timing):
        return False
    is_swapped = bool(a.event and b.event) and a.event.isdisjoint(b.event)
    # Both may end in the same words, as in "in the deploy job". A leading "before" may have no comma to end its event.
    if not any(re.match(f"{_BEFORE}|{_AFTER}", each.text) for each in (a, b)):
        is_swapped = bool(a.event - b.event and b.event - a.event)
    return (a.timing != b.timing) != is_swapped


def _is_lapse(report: _Statement, order: _Statement) -> bool:
    """Whether one tells what was done, and the other what to do: "did not check the links" and "check the links"."""
    is_relapse = re.search(_RELAPSE, report.text) and not (report.denied or re.search(_RELAPSE, order.text))
    if is_relapse and re.match(_PROHIBITION, order.text):
        return True
    told, also_told = set(re.findall(_PAST, report.text)), set(re.findall(_PAST, order.text))
    verbs = [word for word in told - also_told if not word.endswith("ed") or set(_extract_topic(word)) <= order.words]
    is_past = verbs and not re.search(_PRESENT, report.text)
    return bool(is_past and also_told <= told and re.search(_ORDER, order.text))
