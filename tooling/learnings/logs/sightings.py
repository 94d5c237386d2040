"""The `- Seen: when | task | note` line."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from learnings.logs.dates import When, parse_when
from learnings.logs.vocabulary import plain_name

UNTRUSTED = "[untrusted]"


class Sighting(NamedTuple):
    when: When
    task: str = ""
    note: str = ""
    turn: str = ""  # of a transcript; written as the note `[turn ID]`, but no part of what the entry says

    @property
    def is_untrusted(self) -> bool:
        return self.note.lower().startswith(UNTRUSTED) or self.task.lower().startswith(UNTRUSTED)

    @property
    def task_key(self) -> str:
        return task_key(self.task)

    def __str__(self) -> str:
        return " | ".join([str(self.when), self.task, f"[turn {self.turn}]" if self.turn else self.note]).rstrip("| ")


def task_key(task: str) -> str:
    """Case and punctuation do not tell two tasks apart."""
    return plain_name(task).replace(" ", "") if task else ""


def read_unlisted(values: Iterable[str]) -> Counter[When]:
    """`- Unlisted: 2026-03-02 ×35`: times that the counter holds and that got no line, from that day or moment on."""
    found: Counter[When] = Counter()
    for written, times in re.findall(r"([^\s,]+) ×(\d{1,9})", " ".join(values)):
        if when := parse_when(written):
            found[when] += int(times)
    return found


def read_sighting(value: str) -> Sighting | None:
    written, task, note = (part.strip() for part in [*value.replace("｜", "|").split("|", 2), "", ""][:3])
    when = parse_when(written)
    if when and note.startswith("[turn ") and note.endswith("]") and note.count(" ") == 1:
        return Sighting(when, task, turn=note[6:-1])
    return Sighting(when, task, note) if when else None
