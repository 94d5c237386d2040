"""Choose the line that stands for an entry: the first that is more than a label, a date, a word or an outburst."""

import re
from collections.abc import Iterable, Iterator

from learnings.base.text import measure_width
from learnings.logs.dates import find_when
from learnings.logs.fields import Section
from learnings.logs.joined_fields import restore_labels
from learnings.logs.labels import read_label_part
from learnings.logs.sections import Passage, join_lead_ins, read_first_paragraph, skip_leading_fields
from learnings.logs.vocabulary import BOOKKEEPING, read_field_key, read_tag, simplify_name

# Words that any entry could be headed with.
_GENERIC = (
    r"\b(?:(?:correction|error|mistake|lesson|learning|insight|issue|problem|bug|failure|note|incident|update|entry"
    r"|request|observation|reflection|improvement|practice|gap|finding|result|task|command|tool|pattern|detail)s?"
    r"|user|owner|agent|team|self|feedback|best|knowledge|feature|learned|daily|weekly|nightly|morning|evening|session"
    r"|review|retro(?:spective)?|summary|log(?:ged)?|batch|day|week|today|new|important|critical|key|general|misc|other"
    r"|auto(?:matic(?:ally)?)?|detected|recorded|captured|occurred|failed|corrected|unknown|untitled|post ?mortem"
    r"|see|below|above|again|todo|tbd|n a|none|from|by|the|an?|of|and|me|my|was|am|pm|utc|\d+[a-z]?)\b"
    r"|用户|老板|纠正|更正|反馈|错误|失误|教训|经验|学习|记录|总结|问题|最佳实践|知识|盲区|缺口|每日|今日|复盘|反思|回顾|重要"
    r"|自动|检测到?|捕获|命令|任务|工具|执行|失败|发生|未知|事故|检讨|功能|请求|需求|详?见下文?|详情|待补充|的|\d+"
)
# "Lesson learned: " or "[correction] " at the start of a line.
_LABEL_FIRST = (
    r"(?i)^\W{0,3}(?:(?:user |critical |key )?(?:correction|lesson(?: learned)?|learning|insight|mistake)"
    r"|best[_ ]practice|knowledge[_ ]gap|(?:用户|重要)?(?:纠正|教训|经验|学习))(?: ?[:：\]】]| [—–|-]) *"
)
_LIST_ITEM = r"(?m)^(?:[-*+]|\d+\.) "
_LIST_NUMBER = r"^(?:\d{1,3}[.)] +|\d{1,3}[、）] *(?!\d)|[(（]\d{1,2}[)）] *|[一二三四五六七八九十]{1,2}、)"
# A time, tags in backticks or both, up to a dash or a colon. Two times around a dash are a span.
_STAMP = (
    r"(?P<time>\d\d?:\d\d(?::\d\d)?)?(?P<tags>(?:[\w/-]{1,30}`)?(?: ?`[^`]{1,30}`)*)"  # a title has lost its first `
    r"(?: [—–|-] |: | ?(?:——|：) ?)(?!\d\d?:\d\d)"
)
# What introduces a quotation, such as "The user said".
_SPEAKER = (
    r"(?:[\w ]{0,24}(?:user|owner|boss|said|says|feedback|wrote|shouted|complained|asked|quote)[\w ]{0,16}"
    r"|.{0,6}(?:用户|老板|主人|说|反馈|原话|怒|骂|吐槽)\w{0,6})"
)
_QUOTE = r"(?:[\"“「『].*[\"”」』]|['‘].*['’]|> .*)"
_QUOTATION = rf"(?i)(?:(?P<who>{_SPEAKER})[:：,，]? ?)?(?P<words>{_QUOTE})(?: ?[—–(-].{{0,20}})?\W*"
# Signs of anger within a quotation.
_HEAT = (
    r"[!?！？]|(?i:\b(?:you|your|again|wtf|wrong|useless|stupid|damn|seriously|stop)\b)"
    r"|你|又|怎么|为什么|说了|说过|不对|错了|搞什么"
)
_ADVICE = (
    r"(?i)\b(?:always|never|use|only|must|should|prefer|want|instead|don['’]t|do not)\b|必须|以后|应该|不要|要用|只"
)
# An outburst without quotation marks: "Why did you do that again?!" or "The user was angry."
_SCOLDING = (
    r"(?i)^(?:.{0,25}\b(?:why|how many times|what the|are you|did you|I(?: already| just)? told you|you keep)\b.*[!?]"
    r"|(?:no|stop|wrong|wtf|ugh)\b.{0,40}!"
    r"|(?:the )?(?:user|owner) (?:was|is|got) (?:very )?(?:angry|furious|annoyed|upset|frustrated)\W*"
    r"|.{0,12}(?:你.{0,4}(?:怎么|又|为什么|到底)|怎么又|(?:说|讲)[了过]多少[遍次]|搞什么).{0,30}"
    r"|(?:用户|老板)(?:很|非常)?(?:生气|发火|不满|怒)了?\W*)$"
)


def choose_summary(candidates: Iterable[str]) -> str | None:
    """The first candidate that is neither a label nor an outburst, else the first that is not empty."""
    fallback = None
    for line in candidates:
        if line and not (_is_label(line) or is_outburst(line)):
            return line
        fallback = fallback or line
    return fallback or None


def strip_lead(line: str) -> str:
    """Drop a leading list number, a time and tags, or a label such as `Lesson:`."""
    return _strip_label(_strip_number_or_stamp(line))


def _strip_label(line: str) -> str:
    return re.sub(_LABEL_FIRST, "", line) or line


def _strip_number_or_stamp(line: str) -> str:
    rest = re.sub(_LIST_NUMBER, "", line)
    stamp = re.match(_STAMP, rest)
    # Without a time, a status or a priority, what stands in backticks is the subject: "`rsync` — skips links".
    if stamp and (stamp["time"] or any(map(read_tag, re.split("[`/,]", stamp["tags"])))):
        rest = rest[stamp.end() :]
    return rest or line


def find_stand_ins(written: str, passages: list[Passage], sections: list[Section], problem: str) -> Iterator[str]:
    """What may stand in for the `written` summary and a title, best first."""
    heading = sections[0].title if sections else ""
    if _strip_label(heading) != heading:
        yield strip_lead(heading)
    yield from _read_paragraphs(problem)
    if _is_statement(heading) and passages and passages[0].part == "other":
        yield strip_lead(heading)
    # Even one word of the writer's own says more than pasted output.
    skipped = ("metadata",) if _is_generic(written) else ("metadata", "error")
    told = [passage for passage in passages if passage.part not in skipped]
    for passage in sorted(told, key=lambda passage: passage.part in ("review", "resolution")):
        yield from _read_paragraphs(passage.text)


def _read_paragraphs(text: str) -> Iterator[str]:
    """Yield each paragraph as one line, without the fields, labels and numbers that lead into it."""
    for paragraph in re.split(r"\n\s*\n", restore_labels(join_lead_ins(text[:4000]))):
        paragraph = skip_leading_fields(paragraph)
        first, _, rest = paragraph.partition("\n")
        goes_on = rest.lstrip()[:1].islower() or (_is_one_word(first) and not _is_generic(first))
        is_wrapped = first[-1:].isalnum() and goes_on and not read_label_part(first)
        if rest and not is_wrapped and (_is_label(first) or is_outburst(first)):
            paragraph = skip_leading_fields(rest)
        # Of a list, the first item; after a line that leads into it, the list is part of the sentence.
        if re.match(r"(?:[-*+]|\d+\.) ", paragraph):
            paragraph = re.split(r"\n(?:[-*+]|\d+\.) ", paragraph)[0]
        yield _strip_number_or_stamp(read_first_paragraph(cut_off_list(paragraph, may_lead_in=False)))


def cut_off_list(text: str, may_lead_in: bool = True) -> str:
    """Prose without the list right under it, which a formatter parts from it too. A colon leads into the list.

    So may an unfinished sentence, if the writer called it the summary.
    """
    item = re.search(_LIST_ITEM, text) if "\n" in text else None
    prose = text[: item.start()].rstrip("* \n") if item else ""
    leads_in = prose.endswith((":", "：")) or (may_lead_in and not prose.endswith((".", "!", "?", "。", "！", "？")))
    return text[: item.start()] if item and prose and not leads_in else text


def _is_statement(heading: str) -> bool:
    """Whether a subheading says something, rather than announcing what follows."""
    if read_label_part(heading) or re.match(r"(?i)\W*(?:what|why|how|steps|things)\b", heading):
        return False
    if read_field_key(re.split("[:：]", heading)[0]) in BOOKKEEPING:
        return False
    return len(re.sub(r"[(（].*", "", heading).split()) >= 5 or measure_width(heading) - len(heading) >= 10


def _is_label(line: str) -> bool:
    """Whether the line, apart from any date, is one word, a section's name or words that fit any entry."""
    if len(line) > 60:
        return False
    if found := find_when(line):
        line = f"{line[: found.start]} {line[found.end :]}".strip()
    if _is_one_word(line):
        return True
    part = read_label_part(line)
    is_announcement = part is not None and line.lower().startswith(("what ", "why ", "how "))
    return is_announcement or _is_generic(line) or part in ("problem", "details", "review")


def _is_one_word(line: str) -> bool:
    """Some scripts use no spaces, so outside ASCII a word must also be short."""
    if " " in line:
        return False
    wide_characters = measure_width(line) - len(line)
    if wide_characters:
        return wide_characters <= 3 and len(line) <= 4
    return line.isascii() or len(line) < 16


def _is_generic(line: str) -> bool:
    return not re.sub(_GENERIC, "", simplify_name(line)).strip()


def is_outburst(line: str) -> bool:
    """Whether the line only reports the user's words or anger, and not what they were about."""
    if line.isascii() and line[-1] == "." and line[0] != ">" and '"' not in line and len(line) > 40:
        return False  # a plain sentence, which is the usual case and needs no slow pattern
    line = line.replace("**", "").strip("*_ ")
    quoted = re.fullmatch(_QUOTATION, line)
    if not quoted:
        return bool(re.match(_SCOLDING, line))
    is_heated = bool(re.search(_HEAT, quoted["words"]))
    return is_heated or (bool(quoted["who"]) and not re.search(_ADVICE, quoted["words"]))
