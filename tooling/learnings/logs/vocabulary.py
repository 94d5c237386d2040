"""The names that logs use for kinds, fields, sections, statuses and priorities, and what each means."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

LOG_FILES = {
    "learning": "LEARNINGS.md",
    "error": "ERRORS.md",
    "feature": "FEATURE_REQUESTS.md",
    "proposal": "PROMOTIONS.md",
}
PREFIXES = {"learning": "LRN", "error": "ERR", "feature": "FEAT", "proposal": "PROMO"}
STATUSES = ("pending", "in_progress", "resolved", "wont_fix", "promoted", "promoted_to_skill", "active")
PROPOSAL_STATUSES = ("pending", "applied", "rejected", "reverted")
PROMOTED = ("promoted", "promoted_to_skill")
CLOSED = ("resolved", "wont_fix", *PROMOTED)
PRIORITIES = ("low", "medium", "high", "critical")
LINK_FIELDS = ("see_also", "duplicate_of", "distinct_from", "superseded_by")
LINK_END = r"(?:/[0-9a-f]{8})?(?![\w-])"  # after the name in a link; a ref may have a second hash
# Statuses that take an entry's advice back. They stay as written, since "resolved" would say that the advice holds.
OUTDATED = (
    "superseded|superceded|obsolete|outdated|deprecated|replaced|retracted|withdrawn|retired|rejected|reverted|invalid"
    "|disproved|no longer|已?(?:废弃|作废|过时|弃用|失效|撤销|撤回)|已?被?(?:取代|替代)"
)
CATEGORIES = ("correction", "insight", "knowledge_gap", "best_practice")

# Any prefix with a date and a suffix (ERR-20260304-001, OPS-2026-03-04-a), or a standard prefix and a number (LRN-12).
ID = (
    r"(?:[A-Z]{2,8}-(?:\d{8}|\d{6}|\d{4}-\d\d-\d\d)(?:-[A-Za-z0-9_]{1,40}){1,8}"
    r"|(?:LRN|ERR|FEAT|PROMO)-\d{1,14}(?:-[A-Za-z0-9]{1,12}){0,3})"
)
ID_IN_TEXT = re.compile(rf"(?<![A-Za-z0-9-]){ID}")


def _index_spellings(**spellings: str) -> dict[str, str]:
    """Turn `meaning="one spelling, another"` into a map from each spelling to its meaning."""
    return {word.strip(): meaning for meaning, words in spellings.items() for word in words.split(",")}


_FILE_KINDS = _index_spellings(
    learning="learnings, learning, lessons, lessons learned, corrections, 学习记录, 经验教训",
    error="errors, error, error log, mistakes, 错误记录, 错误日志",
    feature="feature requests, feature request, featurerequests, features, requests, 功能请求",
    proposal="promotions",
)
_FOLDER_KINDS = _FILE_KINDS | _index_spellings(
    learning="discoveries, insights, gotchas, pitfalls, 教训, 经验, 纠正, 踩坑",
    error="incidents, postmortems, post mortems, failures, 错误, 事故",
)
# These names and those of _PARTS decide an entry's bounds and its ref, and refs are stored. New labels go in `labels`.
_FIELDS = _index_spellings(
    logged="logged, logged at, date, time, timestamp, created, 时间, 日期, 记录时间, 发生时间, 记录于",
    priority="priority, severity, 优先级, 严重程度, 严重性, 優先級, 優先度",
    status="status, 状态, 狀態, ステータス",
    area="area, 领域, 区域, 領域",
    source="source, 来源, 來源",
    recurrence_count="recurrence count, occurrences, occurrence count, 复发次数, 重复次数, 出现次数, 发生次数",
    pattern_key="pattern key, 模式键",
    first_seen="first seen, 首次出现, 首次发现",
    last_seen="last seen, 最近出现, 最后出现",
    see_also="see also, related entries, 参见, 另见, 相关条目",
    promoted="promoted, promoted to, 已晋升, 晋升到, 已提升",
    resolved="resolved, resolved at, 解决时间",
    tags="tags, 标签",
    category="category, 类别, 类型, 分类",
    related_files="related files, 相关文件",
    seen="seen",
    settled="settled",
    duplicate_of="duplicate of",
    distinct_from="distinct from",
    superseded_by="superseded by",
    skill_path="skill path",
    reproducible="reproducible, 可复现",
    frequency="frequency, 频率",
    id="id",
)
BOOKKEEPING = frozenset(_FIELDS.values())
# The parts of an entry's story. Each may be written as a heading or as a field.
_PARTS = _index_spellings(
    summary="summary, requested capability, proposed change, 摘要, 概要, 概述, 总结, 需求, 请求的能力",
    problem="problem, issue, what happened, symptom, symptoms, description, full problem, mistake, "
    "问题, 现象, 症状, 描述, 问题描述, 错误描述, 行为, 经过",
    error="error, error message, error output, 错误, 错误信息, 报错",
    cause="cause, root cause, root cause analysis, why, 原因, 根因, 根本原因, 本质, 原因分析",
    details="details, context, user context, background, impact, 详情, 细节, 详细, 详细信息, 背景, 上下文, 场景, 影响",
    fix="suggested action, suggested fix, suggested implementation, fix, solution, action, action items, lesson, "
    "lessons, lessons learned, key lesson, learning, prevention, rule, next steps, workaround, "
    "建议, 建议操作, 建议行动, 建议修复, 修复, 解决, 解决方案, 解决办法, 正确做法, 教训, 经验, 改进, 预防, 处置",
    resolution="resolution, notes, follow up, outcome, result, verification, 结果, 处理结果, 备注",
    metadata="metadata, complexity estimate, 元数据, 元信息",
    evidence="evidence, 证据",
    replaces="replaces",
    review="what went well, what could improve",
)
_STATUSES = _index_spellings(
    pending="pending, open, new, todo, unresolved, pending review, logged, noted, recorded, captured, "
    "已记录, 待处理, 未解决, 待解决, 待修复, 未修复, 待实现, 待办",
    in_progress="in progress, inprogress, wip, ongoing, investigating, 进行中, 处理中",
    resolved="resolved, fixed, done, complete, completed, closed, solved, implemented, "
    "已解决, 已修复, 已完成, 已实现, 已实施, 已处理, 已关闭, 完成, 已解決, 解決済み",
    wont_fix="wont fix, wontfix, will not fix, 不修复, 不处理",
    promoted="promoted, 已晋升, 已提升",
    promoted_to_skill="promoted to skill",
    active="active, 生效中",
)
_PROPOSAL_STATUSES = _index_spellings(
    pending="pending, open, new, proposed, draft, awaiting, waiting, submitted, needs approval, needs review, "
    "in review, under review, 待处理, 待审, 待批, 待确认",
    applied="applied",
    rejected="rejected, declined, denied, 已拒绝, 已驳回",
    reverted="reverted",
)
_PRIORITIES = _index_spellings(
    low="low, minor, p3, p4, 低",
    medium="medium, med, normal, moderate, p2, 中, 中等",
    high="high, major, p1, 高",
    critical="critical, urgent, blocker, p0, 紧急, 严重, 最高",
)


def simplify_name(text: str) -> str:
    """Lower case, with emoji and punctuation gone."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text[:200].casefold())))


def simplify_label(label: str) -> str:
    """The plain name of a heading or label, without a note in brackets or after a slash or a dash."""
    return simplify_name(re.split(r"[(（/]| [—–-] ", label)[0])


@lru_cache(maxsize=1024)
def infer_file_kind(name: str) -> str | None:
    """The kind that a log's name promises: errors.md, LEARNINGS-2026-02.md, errors/2026-02.md. Else None."""
    path = PurePosixPath(name)
    words = [word for word in simplify_name(path.stem).split() if not re.fullmatch(r"q?\d+|archived?|old", word)]
    if words:
        return _FILE_KINDS.get(" ".join(words))
    folder = simplify_name(path.parent.name)
    return None if folder == "learnings" else _FILE_KINDS.get(folder)


@lru_cache(maxsize=1024)
def infer_folder_kind(name: str) -> str | None:
    """The kind that the folders around a file promise, as errors/ and lessons/2026/ do."""
    folders = [simplify_name(part) for part in PurePosixPath(name).parent.parts]
    kinds = [_FOLDER_KINDS.get(folder) for folder in folders if folder != "learnings"]
    return next((kind for kind in reversed(kinds) if kind and kind != "proposal"), None)


@lru_cache(maxsize=4096)
def read_field_key(name: str) -> str:
    """A known field's or part's key; else the plain name."""
    plain = simplify_name(name)
    return _FIELDS.get(plain) or _PARTS.get(plain) or plain


@lru_cache(maxsize=4096)
def read_heading_part(heading: str) -> str | None:
    """The part that a heading names, ignoring a note in brackets or after a dash."""
    return _PARTS.get(simplify_label(heading))


@lru_cache(maxsize=1024)
def read_status(value: str, proposal: bool = False) -> str | None:
    return _read_leading_word(value, _PROPOSAL_STATUSES if proposal else _STATUSES)


@lru_cache(maxsize=1024)
def read_priority(value: str) -> str | None:
    return _read_leading_word(value, _PRIORITIES)


def read_tag(text: str) -> tuple[str, str] | None:
    """("status", meaning) or ("priority", meaning), if the text is such a word and nothing more."""
    word = simplify_name(text)
    if word in _STATUSES:
        return "status", _STATUSES[word]
    return ("priority", _PRIORITIES[word]) if word in _PRIORITIES else None


def _read_leading_word(value: str, meanings: dict[str, str]) -> str | None:
    """The meaning of the longest known spelling that starts the value; a note may follow it."""
    words = simplify_name(value).split()
    for length in (3, 2, 1):
        if meaning := meanings.get(" ".join(words[:length])):
            return meaning
    # Chinese has no spaces, so a note may be joined to a status that starts with 已, 待 or 未.
    first = words[0] if words else ""
    return next((meaning for word, meaning in meanings.items() if word[0] in "已待未" and first.startswith(word)), None)


def is_ref(name: str) -> bool:
    return len(name) == 8 and bool(re.fullmatch(r"[0-9a-fA-F]+", name))
