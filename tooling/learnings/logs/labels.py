"""The many ways in which people label what went wrong, why, and what to do about it.

`vocabulary` has the few labels that decide an entry's bounds and ref. These decide neither, so more can be added.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from learnings.logs.vocabulary import read_heading_part, simplify_label

STORY_PARTS = ("problem", "cause", "fix")
_SPELLINGS = {
    "problem": (
        r"(?:problem|issue|mistake|incident|symptom|failure|pitfall|gotcha)s?"
        r"(?: statement| description| summary| encountered| found| made| and errors)?"
        r"|what (?:happened|broke|failed|i did|i said|(?:\w+ ){1,2}wrong|didnt (?:work|go well)"
        r"|(?:could|to) (?:be )?improved?)"
        r"|(?:wrong|incorrect)(?: \w+)?"
        r"|(?:我的|遇到的?)?(?:问题|事件|事故|故障|失误)(?:描述|现象|经过|概述|回顾|内容|清单)?|事情经过|发生了?什么"
        r"|错误的?(?:做法|内容|行为|现象|经过|事项)|我?(?:做错|错)(?:了什么|在哪里?|的地方|的事)|我?犯的错误?|踩?坑点?"
    ),
    "cause": (
        r"(?:root |likely |real )?(?:cause|reason)s?|why (?:it|this) (?:happened|failed|went wrong)|diagnosis"
        r"|.{0,4}(?:原因|根因|根源)(?:分析)?|为什么|causa(?: ra[ií]z)?"
    ),
    "fix": (
        r"(?:lesson|learning|takeaway|fix|fixe|solution|rule|correction|prevention|remedy|mitigation|principle"
        r"|recommendation|countermeasure)s?(?: learned| learnt| applied| needed| going forward| for next time)?"
        r"|(?:what (?:i|we|was) )?learn(?:ed|t)|what(?: is|s| was) (?:right|correct)|(?:for )?next time|going forward"
        r"|(?:do (?:this )?)?instead|(?:correct|right|better)(?: approach| way| behaviou?r| answer| response| action)?"
        r"|(?:what (?:i|we) )?should (?:have|do|be)\b.*|what to do\b.*|how to (?:avoid|prevent|fix)\b.*"
        r"|(?:corrective|preventive|preventative) \w+|from now on"
        r"|.{0,4}(?:教训|经验)(?:总结)?|正确的?(?:做法|方法|方式|流程|答案|内容|理解)?|应该怎么做|(?:下次|以后|今后).{0,4}"
        r"|(?:改进|预防|纠正|更正|修正|修复|解决|防范|整改|规避|避免)(?:措施|方法|方案|办法|建议|动作|方向|内容)?"
        r"|对策|措施|规则|防止?(?:复发|再犯|复犯)|学到的?了?(?:什么)?|学习内容|li[cç][aã]o|lecci[oó]n|solu[cç][aã]o|soluci[oó]n"
    ),
}
# At the start of a line or a sentence: `- **Root cause** (likely): `.
_LABEL = (
    r"(?m)(?:^[ \t]*(?:[-*+] |\d{1,3}\. |#{2,6} )?|[.;] |[。；])[^\w\n]{0,5}"
    r"([^\W\d_][\w '’/-]{0,30}?)(?:\*\*)? ?(?:[(（][^)）\n]{0,40}[)）])?(?:\*\*)?[:：](?:\*\*(?!\*))?\s*"
)
# A label's text ends at a blank line, a heading, a horizontal rule, the next bold label or hidden text.
# A list belongs to the colon above it, since a formatter puts a blank line there.
_VALUE_END = (
    r"(?<![:：\n])\n\s*\n|\n\s*\n(?!(?:[-*+]|\d+\.) )"
    r"|\n#|\n---|\n(?:[-*+] )?\*\*[^*\n]{1,40}(?:\*\*[^:：\n]{0,20}[:：]|[:：]\*\*)|\n\x01|\Z"
)


@lru_cache(maxsize=4096)
def read_label_part(label: str) -> str | None:
    """The part that a heading, a field's name or a column's header stands for."""
    known = read_heading_part(label)
    if known and known != "review":
        return known
    name = re.sub(r"^(?:\d+|[一二三四五六七八九十]|the|my|key|main) ", "", simplify_label(label))
    spelled = (part for part, spellings in _SPELLINGS.items() if re.fullmatch(spellings, name))
    return next(spelled, known or read_heading_part(name))


def find_labelled_parts(prose: str) -> Iterator[tuple[str, int, int]]:
    """The part that each `Label: text` names, and where the text starts and ends."""
    labels = []
    for match in re.finditer(_LABEL, prose):
        if part := read_label_part(match[1]):
            labels.append((part, match))
    limits = [*(match.start() for _, match in labels[1:]), len(prose)]
    for (part, match), limit in zip(labels, limits, strict=False):
        end = re.compile(_VALUE_END).search(prose, match.end(), limit)
        yield part, match.end(), end.start() if end else limit
