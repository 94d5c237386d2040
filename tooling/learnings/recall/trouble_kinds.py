"""What sort of trouble an entry tells of, judged by its labels and a few everyday words."""

import re

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import simplify_name

_CORRECTION_LABEL = r"(?i)correct|feedback|mistake|纠正|纠错|更正|反馈"
_CORRECTION = (
    r"(?i)\b(?:user|owner|maintainer)\b.{0,20}\b(?:corrected|complained|pointed out|reminded|told me|objected)"
    r"|\b(?:was|got) corrected\b|\bcorrected me\b|纠正|批评|指出"
)
# Each match of _CORRECTION holds one of these, and they are much quicker to look for.
_CORRECTION_HINTS = ("corrected", "complained", "pointed", "reminded", "told", "objected", "纠正", "批评", "指出")
_MACHINERY = (
    r"(?i)\bcron|\bschedul(?:ed (?:job|task|run)|er)|\b(?:nightly|hourly)\b|\bheartbeat|定时|心跳"
    r"|\btim(?:e[sd]?|ing)[ _-]?out|\boutage|\bunreachable|\b(?:is|was|went|goes) down\b|\bcrash|\bquota|\brate.?limit"
    r"|\bout of (?:memory|space)|\bdisk (?:is |was )?(?:full|space)|\b(?:429|50[234])\b"
    r"|\bnot installed|\bno module named|超时|宕机|崩溃|配额|限流|内存不足|磁盘|未安装"
)
_REPAIR = r"(?i)[\W\d]*(?:(?:repair|fix|investigate|reinstall|upgrade|renew|increase|raise)\b|修复|排查|升级|重装|扩容)"
_SCRIPT = r"(?i)auto|script|monitor|watchdog|hook|自动|脚本"
_IDENTITY = {"identity", "persona", "personality", "soul", "身份", "人格", "人设"}
_SUCCESS = {"success", "成功"}


def is_correction(entry: Entry) -> bool:
    labels = f"{_read_title_label(entry)} {entry.value('category')} {entry.value('source')}"
    if "correction" in entry.file.lower() or re.search(_CORRECTION_LABEL, labels):
        return True
    text = entry.text.lower()
    return any(hint in text for hint in _CORRECTION_HINTS) and bool(re.search(_CORRECTION, entry.wording[:600]))


def is_about_machinery(entry: Entry) -> bool:
    """It speaks of a scheduled job or an outage, asks for a repair, or is a script's own report."""
    story = entry.summary if entry.part("summary") else entry.wording[:600]
    said = " ".join(filter(None, [entry.title, story, entry.part("error")[:500], entry.value("tags")]))
    source = entry.value("source") or ""
    return bool(re.search(_MACHINERY, said) or re.match(_REPAIR, entry.part("fix")) or re.search(_SCRIPT, source))


def is_mishap(entry: Entry) -> bool:
    """An error or a correction, as opposed to a note of something found out."""
    return entry.kind == "error" or entry.count > 1 or "error" in _read_title_label(entry) or is_correction(entry)


def is_success(entry: Entry) -> bool:
    return simplify_name(entry.value("category") or entry.title or "") in _SUCCESS


def is_about_identity(entry: Entry) -> bool:
    labels = [entry.value("area"), entry.value("category"), entry.title]
    tags = re.split(r"[,，、]", entry.value("tags") or "")
    return entry.kind == "learning" and any(simplify_name(label or "") in _IDENTITY for label in [*labels, *tags])


def _read_title_label(entry: Entry) -> str:
    """The title, if it has at most two words. A longer one is a sentence, where "correct" is just a word."""
    title = simplify_name(entry.title or "")
    return title if title.count(" ") < 2 else ""
