"""Make one entry of the two versions that two machines have of it."""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import PRIORITIES, PROMOTED

_BARE_VALUE = r"\W*(?:[A-Za-z0-9_:.+-]*|\w{2,4})\W*"  # one word or date, with no note beside it
_FIELD_LINE = re.compile(r"- [\w-]+: |\*\*\w+\*\*: ")  # "- Source: " or "**Status**: "
_NUMBER = re.compile(r"\d[\d,]*(?<!,)")  # such as "1,200"


def is_same_entry(a: Entry, b: Entry) -> bool:
    """Two machines can choose one ID, heading and round hour for different entries. In doubt, both are kept."""
    if a.id != b.id or a.logged != b.logged:
        return False
    if not a.id:
        if a.first_line != b.first_line:
            return False
        a_opening, b_opening = _read_opening_line(a), _read_opening_line(b)
        return a_opening == b_opening or not a_opening or not b_opening
    if (a.logged and a.logged.time and a.logged.time.second) or len(set(a.seen) & set(b.seen)) >= 2:
        return True
    summaries = [(entry.part("summary") or entry.summary or "").rstrip(".。") for entry in (a, b)]
    shorter, longer = sorted(summaries, key=len)
    if longer.startswith(shorter):
        return True
    details = a.part("details")
    return bool(details) and details == b.part("details") and a.title == b.title


def _read_opening_line(entry: Entry) -> str:
    return next((passage.text.partition("\n")[0] for passage in entry.passages), "")


def merge_lines(ours: str, theirs: str) -> str:
    """Our lines, with those that only they have in their places."""
    our_body = ours.rstrip("\n")
    our_lines, their_lines = our_body.split("\n"), theirs.rstrip("\n").split("\n")
    only_theirs = Counter(their_lines) - Counter(our_lines)
    matcher = SequenceMatcher(None, our_lines, their_lines, autojunk=len(their_lines) > 2000)
    lines: list[str] = []
    for tag, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        lines += our_lines[our_start:our_end]
        if tag == "equal":
            continue
        for line in their_lines[their_start:their_end]:
            # A field that merely stands elsewhere must not count twice.
            if only_theirs[line] > 0 or not _FIELD_LINE.match(line):
                only_theirs[line] -= 1
                lines.append(line)
    return "\n".join(lines) + ours[len(our_body) :]


def merge_entry(ours: Entry, theirs: Entry) -> str:
    """The text of one entry that has the lines and sightings of both versions."""
    if ours.text.rstrip() == theirs.text.rstrip():
        return ours.text
    values = _choose_single_values(ours, theirs)
    # Two titles would make two entries, so theirs becomes a line of text.
    their_title = "" if theirs.title in (None, ours.title) else f"\n{theirs.title}"
    their_body = _replace_values(theirs, values)[len(theirs.first_line) :]
    their_text = ours.first_line + their_title + their_body
    united = replace(ours, text=merge_lines(_replace_values(ours, values), their_text))

    counter = united.field("recurrence_count")
    if not (counter and united.written_count):
        return united.text
    # Sightings after Last-Seen are added to the counter, so they must not be in it as well.
    last_seen = united.when("last_seen")
    later = [seen for seen in united.seen if last_seen and not seen.is_untrusted and seen.when.follows(last_seen)]
    number = max(united.written_count, _count_both_sides(ours, theirs) - len(later))
    return _replace_values(united, {counter.key: _NUMBER.sub(str(number), counter.value, count=1)})


def _count_both_sides(ours: Entry, theirs: Entry) -> int:
    """How often the problem was met, by one side's count and the sightings that only the other has."""
    our_sightings, their_sightings = Counter(ours.sightings), Counter(theirs.sightings)
    from_ours = ours.count + (their_sightings - our_sightings).total()
    from_theirs = theirs.count + (our_sightings - their_sightings).total()
    # Equal counters may be one side's, which git has merged into both.
    total = min(from_ours, from_theirs) if ours.written_count == theirs.written_count else max(from_ours, from_theirs)
    return max(ours.count, theirs.count, total)


def _choose_single_values(ours: Entry, theirs: Entry) -> dict[str, str]:
    """The value to keep for each field that an entry has only once. A note in the other value is kept with it."""
    pair = (ours, theirs)
    winners = {
        "status": max(pair, key=_rank_status),
        "priority": max(pair, key=lambda entry: PRIORITIES.index(entry.priority or "low")),
        "recurrence_count": max(pair, key=lambda entry: entry.written_count),
        "first_seen": min(pair, key=lambda entry: str(entry.when("first_seen") or "9")),  # "9" sorts after any date
        "last_seen": max(pair, key=lambda entry: str(entry.when("last_seen") or "")),
        "settled": max(pair, key=lambda entry: str(entry.when("settled") or "")),
    }
    values = {}
    for key, winner in winners.items():
        loser = theirs if winner is ours else ours
        kept, dropped = winner.field(key), loser.field(key)
        if kept and dropped:
            has_note = dropped.value not in kept.value and not re.fullmatch(_BARE_VALUE, dropped.value)
            values[key] = f"{kept.value} (was: {dropped.value})" if has_note else kept.value
    return values


def _rank_status(entry: Entry) -> tuple[bool, str, bool]:
    """A promotion or wont_fix wins. Otherwise the version that was active last does, and then one that is decided."""
    last_active = entry.when("decided") if entry.kind == "proposal" else entry.last_activity
    return entry.status in (*PROMOTED, "wont_fix"), str(last_active or ""), entry.status != "pending"


def _replace_values(entry: Entry, values: dict[str, str]) -> str:
    """The entry's text, with these values in the fields that have their keys."""
    text = entry.text
    fields = filter(None, map(entry.field, values))
    for field in sorted(fields, key=lambda field: -field.start):  # from the end, so that positions stay right
        text = text[: field.start] + values[field.key] + text[field.end :]
    return text
