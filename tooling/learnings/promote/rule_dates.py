"""The day by which git shows each rule in its file."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from learnings.base.git import find_git_folder, run_git
from learnings.promote.standing_rules import StandingRule

_MOST_COMMITS = 500  # that touch the files; a rule that is older still was there by the oldest of them
_WHOLE_FILES = ("--patch", "--unified=1000000", "--text", "--no-prefix", "--relative", "--no-renames", "--root")
_NO_PROGRAMS = ("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-color", "--no-follow")


def date_rules(root: Path, rules: Sequence[StandingRule]) -> dict[StandingRule, date]:
    """The oldest commit since which each rule has stood unbroken. One that is not committed has no date."""
    standing: dict[str, dict[StandingRule, str]] = {}
    for rule in rules:
        standing.setdefault(rule.file, {})[rule] = "".join(map(_reduce_line, rule.block.raw.split("\n")))
    days = {}
    for day, name, lines in _read_versions(root, list(standing)):
        if standing.get(name):
            version = _Version(lines)
            standing[name] = {rule: letters for rule, letters in standing[name].items() if version.holds(letters)}
            days.update(dict.fromkeys(standing[name], day))
    return days


def _read_versions(root: Path, names: list[str]) -> Iterator[tuple[date, str, list[str]]]:
    """Each committed version of the files, the newest first: its day, its file, and its lines."""
    if not names or not find_git_folder(root):
        return
    history = ("--first-parent", "-m", f"--max-count={_MOST_COMMITS}", "--format=%x00%as")
    log = run_git(root, "--literal-pathspecs", "log", *history, *_WHOLE_FILES, *_NO_PROGRAMS, "--", *names) or ""
    for commit in f"\n{log}".split("\n\0")[1:]:
        day, *patches = commit.split("\ndiff --git ")
        for patch in patches:
            head, _, body = patch.partition("\n@@")
            if name := re.search(r"\n\+\+\+ (?!/dev/null)([^\t\n]+)", head) or re.search(r"\n--- ([^\t\n]+)", head):
                lines = [line[1:] for line in body.split("\n")[1:] if line.startswith((" ", "+"))]
                yield date.fromisoformat(day[:10]), name[1], lines


@lru_cache(maxsize=20_000)
def _reduce_line(line: str) -> str:
    """Its letters and digits, so that a new list mark, number or emphasis does not make a rule new."""
    return re.sub(r"^\s*\d+[.)]\s|^\W*\[x\]|<!--.*?-->|[\W_]+", "", line.casefold())


class _Version:
    def __init__(self, lines: list[str]) -> None:
        reduced = list(map(_reduce_line, lines))
        self.lines = set(reduced)
        self.letters = "".join(reduced)
        self.line_ends = set(accumulate(map(len, reduced), initial=0))

    def holds(self, letters: str) -> bool:
        """As whole lines, however they are wrapped: "use tabs" is not in "never use tabs"."""
        if letters in self.lines:
            return True
        start = self.letters.find(letters)
        while start >= 0 and not {start, start + len(letters)} <= self.line_ends:
            start = self.letters.find(letters, start + 1)
        return start >= 0
