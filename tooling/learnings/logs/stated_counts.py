"""Read how often a problem has been met from words such as "for the third time" or 连续3天."""

import re
from functools import cache

_CARDINALS = "two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: value for words in (_CARDINALS, _ORDINALS) for value, word in enumerate(words.split(), 2)}
_NUMBERS |= {"twice": 2, "thrice": 3, "两": 2} | {digit: value for value, digit in enumerate("一二三四五六七八九", 1)}

# In every pattern, the group `n` is the number. These match "three", "3rd" and "three times" or "twice".
_N = rf"(?<![\w.,/-])(?P<n>\d\d?|{_CARDINALS.replace(' ', '|')})\+?"
_NTH = rf"\b(?P<n>\d\d?(?:st|nd|rd|th)|{_ORDINALS.replace(' ', '|')})"
_TIMES = (
    rf"(?<![\w.,/-])(?P<n>(?:\d\d?|{_CARDINALS.replace(' ', '|')})(?=\+? (?:separate |different )?(?:times|occasions))"
    r"|twice|thrice)\b(?:\+? (?:\w+ )?(?:times|occasions))?+"
    r"(?! (?:a|an|per|each|every|as|the|more|less|\w+er than|daily)\b)"
)
_TIME = r"time\b(?![- ]?(?:zone|slot|out|stamp|step|limit|lucky|['’]s))"
_PERIOD = r"(?:day|night|morning|evening|week|month|run|session|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_LATELY = (
    r"(?:this (?:week|month|year)|today|so far|now|already|in a row|running|since"
    r"|in (?:\w+ ){1,3}(?:day|week|month)s?)\b"
)
# Words that say that a problem was met, such as "happened" or "reminded me".
_MET = (
    r"\b(?:happened|occurred|recurred|(?:come|came) (?:up|back)|bitten|bit (?:me|us)|forgot(?:ten)?|missed|corrected"
    r"|complained|pointed (?:\w+ )?out|(?:told|reminded|warned) me|ha(?:s|ve) asked me|asked me(?! to)"
    r"|(?:been|was) (?:told|reminded|warned)"
    r"|(?:this|that|same) (?:mistake|error|problem|issue|bug|failure)|(?:seen|hit|done|did) (?:this|it)"
    r"|got (?:\w+ ){1,3}wrong)\b"
)
# A number in Chinese text.
_CN = r"\s?(?<![\d.])(?P<n>\d\d?|[两一二三四五六七八九十]{1,3})\s?"

# These say by themselves that a problem came back.
_RECURRENCES = (
    rf"(?:\b(?:this|that|it|today)(?: is| was| makes| marks|['’]s)(?: now| already| at least)?|\bfor|\bnow)"
    rf" the {_NTH} {_TIME}",
    rf"(?:^\W*|[(:,—–-] ?){_NTH} {_TIME}",
    rf"{_NTH} {_TIME} (?:{_LATELY}|(?:that )?(?:it|this)(?: has|['’]s)? (?:happen|occur)|I(?: have|['’]ve))",
    rf"{_NTH} (?:such )?(?:recurrence|repeat|offen[cs]e|(?:occurrence|incident)(?! of (?!th(?:is|e same))))\b",
    rf"{_MET}.{{0,50}}?(?:{_TIMES})",
    rf"{_MET}.{{0,30}}? (?:a|the) {_NTH} {_TIME}",
    rf"\({_N} (?:corrections|occurrences|recurrences)\)",
    rf"^\W*(?:recurrences?|repeats|times seen)\W+{_N}(?:x| times)?\W*$",
    rf"(?:这|已经?|又|今天|本周|这周|本月)(?:已经?)?是.{{0,4}}?第{_CN}[次回](?!会议|迭代|提交|发布|版本|运行|执行|修改|使用)",
    rf"第{_CN}[次回](?:了|[)）]|$|.{{0,4}}?(?:犯|出现|发生|复发|踩|遇到|出错|忘|漏|纠正|强调|指出|同样))",
    rf"(?:发生|出现|犯|复发|踩坑?|遇到|纠正|强调|指出|忘记?|漏发?|[出搞弄写记]错|提醒我|被提醒|(?:用户|老板)(?:已经?)?(?:提醒|说))"
    rf"(?:[过了]|已经?|至少|[共约]|我){{0,3}}{_CN}[次回]",
    rf"(?<!第){_CN}次(?:纠正|犯|复发|踩|出现同|发生同)",
)
# These do so only where something went wrong: a price, too, can rise three days in a row.
_STREAKS = (
    rf"{_N} {_PERIOD}s (?:in a row|running|straight)",
    rf"{_N} (?:consecutive|straight) (?:{_PERIOD}|time|error|failure|timeout)s",
    rf"{_NTH} (?:(?:consecutive|straight) (?:{_PERIOD}|time|failure)|(?:{_PERIOD}|failure) (?:in a row|running))",
    rf"{_TIMES} {_LATELY}",
    rf"连续第?{_CN}(?:[天晚周次日]|个(?:月|星期|晚上|早上|工作日))",
    rf"(?:连续|本周|这周|本月|已经|累计)(?:已经?)?(?:失败|超时|报错|崩溃)了?{_CN}次",
)
_FAULT = (
    r"(?i)\b(?:fail|error|wrong|miss|forg[eo]t|late\b|broke|crash|time[d ]*out|again|mistake|skip|empty|blank|stale"
    r"|lost|dead|without|not\b|never|no\b)|n['’]t\b|失败|错|漏|忘|没|未|超时|迟|晚了|崩|又|丢|空|异常|故障|重复"
)
# Retries, conditions, advice and successes count nothing.
_NO_COUNT = (
    r"(?i)\b(?:retr(?:y|ie)\w*|tried|tries|attempts?|if|unless|whenever|once it|in case|should|must|avoid|prevent|up to"
    r"|threshold|at most|when (?:an?|someone|you) .*\btimes?"
    r"|(?:after|when|until) .{0,30}(?:happens|occurs|recurs|fails)"
    r"|succe\w+|worked|passed|before it|only once|so that|(?:never|not|n['’]t) (?:let|make|repeat|happen)\w*)\b"
    r"|^\W*(?:after|when|promote|escalate|alert)\b"
    r"|重试|尝试|试了|如果|假如|若|一旦|超过|达到|最多|阈值|避免|防止|(?<!次)不[要能]|不再|不犯|不许|(?<![不未没])(?:成功|正常)|通过"
    r"|[次天](?:以上|就|则|即|时|后|才)"
)
_HINTS = (
    *(
        "time",
        "twice",
        "thrice",
        "occasions",
        " row",
        "\nrow",
        "running",
        "straight",
        "consecutive",
        "curren",
        "repeat",
    ),
    *("offen", "incident", "corrections)", "次", "回", "连续"),
)
_WRAP = r"\n(?<=[\w,+*]\n) *(?=[a-z]+(?![\w:])|\d+[a-z+]* )"  # a line end in the middle of a sentence
_NUMBER_NEARBY = (
    rf"(?:\d(?:st|nd|rd|th|\+)?|{'|'.join(f'{_CARDINALS} {_ORDINALS}'.split())}) |twice|thrice|recurrences?\W+\d"
    r"|[\d两二三四五六七八九十]\s?[次回天晚周日个]"
)


def has_count_hint(text: str) -> bool:
    """A quick test for telltale words, so that most entries never meet the slow patterns."""
    lowered = text.lower().replace("recurrence-count", "")
    return any(hint in lowered for hint in _HINTS)


def read_stated_count(text: str, is_error: bool) -> int:
    """The highest count that the text states, or 0."""
    sentences = []
    for line in filter(has_count_hint, re.sub(_WRAP, " ", text).split("\n")):
        without_code = re.sub(r"`[^`]*`|\*\*", "", line)
        sentences += re.split(r"[.!?;] |[。！？；]", without_code)
    return max(
        (_read_sentence_count(sentence, is_error) for sentence in sentences if has_count_hint(sentence)), default=0
    )


def _read_sentence_count(sentence: str, is_error: bool) -> int:
    """How often the sentence says that it happened, or 0."""
    sentence = sentence[:500].strip()
    if not re.search(_NUMBER_NEARBY, sentence.lower()):
        return 0
    is_about_a_fault = is_error or bool(re.search(_FAULT, sentence))
    matches = (match for pattern in _compile_patterns(is_about_a_fault) for match in pattern.finditer(sentence))
    return max((_parse_number(match["n"]) for match in matches if not _is_ruled_out(sentence, match)), default=0)


@cache
def _compile_patterns(with_streaks: bool) -> list[re.Pattern[str]]:
    patterns = _RECURRENCES + _STREAKS if with_streaks else _RECURRENCES
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


def _is_ruled_out(sentence: str, match: re.Match[str]) -> bool:
    """Whether the number belongs to a retry, a condition, advice or a success.

    Later clauses are ignored: in "this is the third time, so I must check", the count stands.
    """
    clause_end = re.compile(r"[,，:：]| [—–-] | so |$").search(sentence, match.end())
    assert clause_end
    is_own_statement = re.match(r"(?i)(?:this|that|it|today)\b|[这已又]", match[0])
    is_condition = re.match(r"(?i)\W*(?:if|when|如果|若)", sentence)
    start = 0
    if is_own_statement and not is_condition:  # earlier clauses are then ignored too
        start = max(sentence.rfind(comma, 0, match.start()) + 1 for comma in ",，")
    return bool(re.search(_NO_COUNT, sentence[start : clause_end.start()]))


def _parse_number(word: str) -> int:
    if digits := re.match(r"\d+", word):
        return int(digits[0])
    tens, ten, units = word.partition("十")
    if ten:  # 二十三 is two tens and three
        return 10 * _NUMBERS.get(tens, 1) + _NUMBERS.get(units, 0)
    return _NUMBERS.get(word.lower(), 0)
