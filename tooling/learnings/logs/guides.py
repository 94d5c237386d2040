"""Tell the text that is about a log, or only divides it, from the notes in it."""

import re

from learnings.logs.headings import MARK, Heading, find_text_lines
from learnings.logs.labels import find_labelled_parts
from learnings.logs.vocabulary import simplify_name

# Headings that are always over text about the log.
_ABOUT = (
    r"(?:\w+ ){0,2}(?:formats?|templates?|definitions?|legend|index|statistics|stats|guide|guidelines|instructions)"
    r"|(?:how|when|what) to (?:use|log|add|record|write|promote)\b.*|usage|purpose|about|overview|examples?|categories"
    r"|areas|statuses|status values|priorities|priority levels|(?:table of )?contents|skill extraction fields"
    r"|.{0,8}(?:统计|格式|模板|说明|索引|目录|指南|示例|规范|图例)"
)
# Headings that may be, if the text under them speaks of the log.
_UPKEEP = (
    r"\b(?:ids?|entry|entries|resol\w+|promot\w+|status\w*|priorit\w+|logging|archiv\w+|review\w*|recurr\w+|fields?"
    r"|conventions?|workflow|lifecycle|maintenance|housekeeping|rules|tips|triggers|linking|tags|this (?:file|log))\b"
    r"|编号|条目|晋升|提升|升级|状态|优先级|归档|回顾|维护|字段|规则|流程|约定|用法|使用|如何|何时|怎么|解决|记录"
)
_SPEAKS_OF_THE_LOG = (
    r"YYYY-?MM-?DD|\b(?:LRN|ERR|FEAT)-[XN]",
    r"(?i)\b(?:an|each|every|its|the|this|new|one|per|old|resolved|related|similar|pending) entr(?:y|ies)\b"
    r"|\bentries (?:older|that|which)\b|条目|每条|该条",
    r"(?i)\bthis (?:file|log)\b|\b(?:log|record|add|append|write)\w* .{0,40}\b(?:here|below)\b"
    r"|本文件|此文件|本日志|在此记录|记在这里",
    r"`(?:pending|resolved|promoted|wont_fix|in_progress)`|\*\*(?:Status|状态)\W+\w+`|\b(?:wont_fix|in_progress)\b",
    r"(?i)\bstatus\b.{0,30}\b(?:resolved|promoted)\b|状态.{0,12}(?:已解决|已晋升|resolved|promoted)",
    r"(?i)(?:\b(?:promot|cop|mov|add)\w*|晋升|提升|写入).{0,50}(?:AGENTS|CLAUDE|SOUL|TOOLS|MEMORY)\.md",
    r"See Also|Recurrence-Count|Pattern-Key",
)
_TELLS_OF_AN_EVENT = (
    r"\bI (?:\w+ed|forgot|left|wrote|was|had|did|set|put|gave|took|made)\b|(?<!\d)20\d\d-\d\d-\d\d|我.{0,12}了"
)
# The words of a heading such as "Backfill from March" or "Older entries".
_BATCH_WORD = (
    r"back ?fill(?:ed|s)?|batch|import(?:ed|s)?|migrat(?:ed|ion)|recovered|carried over|older|earlier|newer|legacy"
    r"|historical|entries|notes|logs?|daily|week|month|quarter|sprint|part|phase|round|session|from|of|to|the|through"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|[qw]?\d+"
    r"|回填|补录|补记|批次?|导入|迁移|历史|早期|记录|条目|以前|之前|[第年月日周至到一二三四五六七八九十]"
)
# A line that is quoted, in italics or in brackets.
_ASIDE = r"\s*(?:>|[_*(（].*[_*)）]\s*$)"
# A line that says where a batch came from: "Source: …", "Imported from …" or "The entries below …".
_ORIGIN = (
    r"(?i)^\W*(?:sources?|period|range|来源|范围)\W*[:：]|\b(?:entries|items|lessons|everything) (?:below|from)\b"
    r"|\bfollowing entries\b|^\W*(?:imported|migrated|backfilled|extracted|copied|recovered|collected|taken) from\b"
    r"|^\W*(?:以下|下面).{0,30}(?:条目|记录|来自|整理|补录|回填)|^\W*(?:整理|迁移|导入|摘)自"
)


def is_guide_heading(heading: Heading) -> bool:
    return not heading.when and bool(re.fullmatch(_ABOUT, heading.name))


def count_guide_signs(text: str) -> int:
    """Count the signs that the text is about the log itself, such as "each entry" or "YYYY-MM-DD"."""
    return len([sign for sign in _SPEAKS_OF_THE_LOG if re.search(sign, text)])


def is_guide(heading: Heading, body: str) -> bool:
    """Whether a section says how to keep the log. A lesson about keeping it has a date, a story or a labelled part."""
    if heading.when or MARK.search(body) or re.search(_TELLS_OF_AN_EVENT, body):
        return False
    if any(part in ("problem", "cause", "summary") for part, _, _ in find_labelled_parts(body)):
        return False
    is_on_upkeep = len(heading.name.split()) <= 5 and re.search(_UPKEEP, heading.name)
    signs = count_guide_signs(body)
    if signs == 1 and re.search(r"(?m)^\W*(?:Pattern-Key|See Also|Recurrence-Count|Status)\W*:", body):
        return False  # the sign is the note's own field
    signs_needed = 1 if is_on_upkeep else 3
    return signs >= signs_needed


def is_divider(heading: Heading, own_text: str) -> bool:
    """Whether a heading only opens a batch of entries, at most saying where they came from."""
    lines = find_text_lines(own_text)
    if len(lines) > 3 or MARK.search(own_text):
        return False
    words = simplify_name(heading.text)
    if heading.name and not re.sub(_BATCH_WORD, "", words).strip():
        return all(re.match(_ASIDE, line) or re.search(_ORIGIN, line) for line in lines)
    # Under any other heading, a bare `Source:` is a field of a note that is all title.
    return bool(lines) and all(re.search(_ORIGIN, line) and _is_caption(line) for line in lines)


def _is_caption(line: str) -> bool:
    """Whether the line is a quotation or plain words, rather than a `Name: value` field."""
    return line.lstrip().startswith(">") or not re.match(r"\W*\w+\W*[:：]", line)
