"""A line may hold a second note, or a Status, that a formatter joined to it. It is read as part of the sentence.

Bad:   2026-03-02: left the door open 2026-03-03: sent the order twice
Good:  - 2026-03-02: left the door open
       - 2026-03-03: sent the order twice

Formatters keep bullets apart. If the line is one sentence after all, nothing needs doing.
"""

import re
from collections.abc import Iterator

from learnings.lint.findings import Finding
from learnings.logs.dated_lines import find_later_stamps
from learnings.logs.entry import Entry
from learnings.logs.joined_fields import continues_a_sentence
from learnings.logs.scanner import Log
from learnings.logs.vocabulary import read_status

SEVERITY = "info"
_JOINED_STATUS = r"(?<=\S )(?:Status:\s|状态：)\s*([^\n]{1,30})"


def check_log(log: Log) -> Iterator[Finding]:
    for entry in log.entries:
        for stamp in [] if entry.id else find_later_stamps(log.prose, entry.start, entry.end).doubtful:
            problem = "this date may start a note that was joined to the one before"
            yield Finding(log.name, log.source.line_at(stamp.start), problem, "if so, give each a bullet")
        if (position := _find_joined_status(entry)) is not None:
            line = entry.line + entry.text.count("\n", 0, position)
            yield Finding(log.name, line, "this Status is read as prose", "if it is the entry's, give it a bullet")


def _find_joined_status(entry: Entry) -> int | None:
    if entry.status or entry.field("status") or entry.first_line.startswith("|"):
        return None
    words = entry.own_words
    known = (each for each in re.finditer(_JOINED_STATUS, words) if read_status(each[1]))
    return next((each.start() for each in known if not continues_a_sentence(words, each.start())), None)
