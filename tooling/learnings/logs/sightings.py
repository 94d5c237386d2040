"""The `- Seen: when | task | note` line."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from learnings.logs.dates import When, parse_when
from learnings.logs.vocabulary import simplify_name

UNTRUSTED = "[untrusted]"
UNTRUSTED_MARK = re.compile(r"(?i)[\\*_`]*\[untrusted\\?\]")  # also as a formatter escapes it, or in bold


class Sighting(NamedTuple):
    when: When
    task: str = ""
    note: str = ""
    turn: str = ""  # of a transcript; written as the note `[turn ID]`, but no part of what the entry says

    @property
    def is_untrusted(self) -> bool:
        return bool(UNTRUSTED_MARK.match(self.note) or UNTRUSTED_MARK.match(self.task))

    @property
    def task_key(self) -> str:
        return make_task_key(self.task)

    def __str__(self) -> str:
        note = f"[turn {self.turn}]" if self.turn else self.note
        return f"{self.when} | {self.task} | {note}".rstrip("| ")


def make_task_key(task: str) -> str:
    """The task's name in a form for comparing: case, spaces and punctuation do not tell two tasks apart."""
    return simplify_name(task).replace(" ", "") if task else ""


def read_unlisted(values: Iterable[str]) -> Counter[When]:
    """Read `- Unlisted: 2026-03-02 ×35`: from that date on, 35 sightings were counted without a Seen line."""
    found: Counter[When] = Counter()
    for written, times in re.findall(r"([^\s,]+) ×(\d{1,9})", " ".join(values)):
        if when := parse_when(written):
            found[when] += int(times)
    return found


def read_sighting_date(value: str) -> When | None:
    return parse_when(value.replace("｜", "|").partition("|")[0].strip())


def read_sighting(value: str) -> Sighting | None:
    """Read the value of a Seen line. None if it has no date."""
    when = read_sighting_date(value)
    if not when:
        return None
    _, _, rest = value.replace("｜", "|").partition("|")
    task, _, note = rest.partition("|")
    task, note = task.strip(), note.strip()
    if "[turn " in note and (turn := re.fullmatch(r"\[turn ([^ ]*)\]", note.replace("\\", ""))):
        return Sighting(when, task, turn=turn[1])
    return Sighting(when, task, note)
