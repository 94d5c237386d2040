"""Read an entry's first line: its title, and the date, status and priority that stand beside the title."""

import re
from typing import NamedTuple

from learnings.logs.dates import COMPACT_DATE, find_when
from learnings.logs.vocabulary import ID, read_field_key, read_tag, simplify_name

_EDGES = " \t:：—–-|*`#,，"
# A possible tag: in brackets anywhere ("[fixed]"), first in capitals ("DONE: …"), or last after a dash or an emoji.
_TAG = (
    r"[\[(（【](?P<bracketed>[^][()（）【】]{1,40})[])）】]"
    r"|^\W{0,3}(?P<leading>(?:[A-Z][A-Z_ ]{1,11}[A-Z]|P\d)(?= ?[:：|—–-])|P\d(?= )|[已未待]\w\w(?=[:： ]))"
    r"|(?<=[.!?)。] )(?P<labelled>(?:Status|Priority): \w+)(?= \w+: |$)"  # a field that a formatter joined to it
    r"|(?: [—–|→-]|——| ?[✅✔☑🔴🟡🟢⏳]\ufe0f?) ?(?P<trailing>[\w' :：]{2,24})$"
)
_LEFT_OF_A_DATE = (
    rf"^[\[(（【]?{COMPACT_DATE}(?:[-T_]\d{{4}}\b)?[])）】]?|[\[(（【]{COMPACT_DATE}[])）】]$"
    r"|\((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*$"  # the weekday, once the rest of the date is gone
)


class Tagged(NamedTuple):
    title: str | None
    facts: dict[str, str]  # "status" and "priority"


def read_written_title(first_line: str, after_id: str | None) -> str | None:
    """The line without its marker, ID and date. Refs hash this, so it must be read in the same way for ever."""
    title = after_id
    if title is None:
        title = re.sub(rf"^\s*(?:#+|[-*+] |\d+\. )\s*(?:id: |\W*{ID}\W*)?", "", first_line)
    title = _strip_date(title).replace("**", "").strip(_EDGES)
    unbracketed = re.sub(r"^\[([^]]*)\]$", r"\1", title)
    return unbracketed or None


def _strip_date(title: str) -> str:
    """Remove a date at either end of the title. One in the middle stays."""
    if found := find_when(title):
        before, after = title[: found.start], title[found.end :]
        if not simplify_name(before):
            return after.lstrip("])）】")
        if not simplify_name(after):
            return before.rstrip("[(（【")
    return title


def split_tags(title: str | None) -> Tagged:
    """Take tags such as [RESOLVED] or (high priority) off a title."""
    if not title or title.isidentifier():
        return Tagged(title, {})
    facts: dict[str, str] = {}
    if box := re.match(r"\[([ xX])\] ", title):
        facts["status"] = "pending" if box[1] == " " else "resolved"
        title = title[box.end() :]

    def take_tags(match: re.Match[str]) -> str:
        found = _read_tags(match["bracketed"] or match["leading"] or match["labelled"] or match["trailing"])
        facts.update(found)
        return "" if found else match[0]

    undated = re.sub(_LEFT_OF_A_DATE, "", title).lstrip(_EDGES)
    rest = re.sub(_TAG, take_tags, undated)
    if facts:
        rest = _strip_date(" ".join(rest.split()).strip(_EDGES + "✅"))
    return Tagged(rest.strip(_EDGES) or None, facts)


def _read_tags(text: str) -> dict[str, str]:
    """The status and priority in "high/pending" or "fixed 2026-03-05". Empty unless every word is a tag."""
    if found := find_when(text):
        text = text[: found.start].removesuffix("on ") + text[found.end :]
    words = re.sub(r"(?i)\b(?:status|priority|severity)\b|状态|优先级", "", text)
    tags = [read_tag(word) for word in re.split(r"[/,，|]", words) if simplify_name(word)]
    return dict(tag for tag in tags if tag) if all(tags) else {}


def read_heading_fact(heading: str, body: str) -> tuple[str, str] | None:
    """Read `### Status: resolved`, or `### Status` over that word, as ("status", "resolved"). Priorities too."""
    name, *after_colon = re.split("[:：]", heading, maxsplit=1)
    key = read_field_key(name)
    if key not in ("status", "priority"):
        return None
    value = "".join(after_colon) or body.strip().partition("\n")[0]
    tag = read_tag(value)
    return tag if tag and tag[0] == key else None
