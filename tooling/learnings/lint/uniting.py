"""Make one entry of the two versions that two machines have of it."""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import PRIORITIES, PROMOTED

_BARE_VALUE = r"\W*(?:[A-Za-z0-9_:.+-]*|\w{2,4})\W*"


def is_same_entry(a: Entry, b: Entry) -> bool:
    """Two machines can choose one ID, heading and round hour for different entries. In doubt, both are kept."""
    if a.id != b.id or a.logged != b.logged:
        return False
    if not a.id:
        return a.first_line == b.first_line and (_opening(a) == _opening(b) or not (_opening(a) and _opening(b)))
    if a.logged and a.logged.time and a.logged.time.second:
        return True
    short, long = sorted(((entry.summary or "").rstrip(".。") for entry in (a, b)), key=len)
    return long.startswith(short) or (a.title == b.title and a.part("details") == b.part("details") != "")


def _opening(entry: Entry) -> str:
    return next((passage.text.partition("\n")[0] for passage in entry.passages), "")


def united_text(ours: str, theirs: str) -> str:
    """Our lines, with those that only they have in their places."""
    a, b = ours.rstrip("\n").split("\n"), theirs.rstrip("\n").split("\n")
    lines: list[str] = []
    extra = Counter(b) - Counter(a)
    for tag, a_start, a_end, b_start, b_end in SequenceMatcher(None, a, b, autojunk=len(b) > 2000).get_opcodes():
        lines += a[a_start:a_end]
        for line in b[b_start:b_end] if tag != "equal" else ():
            # A field that merely stands elsewhere must not count twice.
            if extra[line] > 0 or not re.match(r"- [\w-]+: |\*\*\w+\*\*: ", line):
                extra[line] -= 1
                lines.append(line)
    return "\n".join(lines) + ours[len(ours.rstrip("\n")) :]


def united_entry(ours: Entry, theirs: Entry) -> str:
    if ours.text.rstrip() == theirs.text.rstrip():
        return ours.text
    values = _single_values(ours, theirs)
    # Two titles would make two entries, so theirs becomes a line of text.
    retitled = f"\n{theirs.title}" * (theirs.title not in (None, ours.title))
    other = ours.first_line + retitled + _with_values(theirs, values)[len(theirs.first_line) :]
    united = replace(ours, text=united_text(_with_values(ours, values), other))
    if (counter := united.field("recurrence_count")) and united.written_count:
        # Sightings after Last-Seen are added to the counter, so they must not be in it as well.
        last = united.when("last_seen")
        since = sum(not seen.is_untrusted and seen.when.follows(last) for seen in united.seen) if last else 0
        number = max(united.written_count, _count(ours, theirs) - since)
        return _with_values(united, {counter.key: re.sub(r"\d[\d,]*(?<!,)", str(number), counter.value, count=1)})
    return united.text


def _count(a: Entry, b: Entry) -> int:
    totals = [
        one.count + (Counter(other.sightings) - Counter(one.sightings)).total() for one, other in ((a, b), (b, a))
    ]
    # Equal counters may be one side's, which git has merged into both.
    return max(a.count, b.count, min(totals) if a.written_count == b.written_count else max(totals))


def _single_values(ours: Entry, theirs: Entry) -> dict[str, str]:
    """One value for each field of which an entry has only one."""
    pair = (ours, theirs)
    choices = {
        # A decision outranks waiting, unless the other side has seen the problem since.
        "status": max(pair, key=lambda each: (each.status in (*PROMOTED, "wont_fix"), *_freshness(each))),
        "priority": max(pair, key=lambda each: PRIORITIES.index(each.priority or "low")),
        "recurrence_count": max(pair, key=lambda each: each.written_count),
        "first_seen": min(pair, key=lambda each: str(each.when("first_seen") or "9")),
        "last_seen": max(pair, key=lambda each: str(each.when("last_seen") or "")),
        "settled": max(pair, key=lambda each: str(each.when("settled") or "")),
    }
    values = {}
    for key, chosen in choices.items():
        if (kept := chosen.field(key)) and (other := (theirs if chosen is ours else ours).field(key)):
            has_note = other.value not in kept.value and not re.fullmatch(_BARE_VALUE, other.value)
            values[key] = kept.value + f" (was: {other.value})" * has_note
    return values


def _freshness(entry: Entry) -> tuple[str, bool]:
    if entry.kind == "proposal":
        return str(entry.when("decided") or ""), entry.status != "pending"
    return str(entry.last_activity or ""), entry.status != "pending"


def _with_values(entry: Entry, values: dict[str, str]) -> str:
    text = entry.text
    for field in sorted(filter(None, map(entry.field, values)), key=lambda field: -field.start):
        text = text[: field.start] + values[field.key] + text[field.end :]
    return text
