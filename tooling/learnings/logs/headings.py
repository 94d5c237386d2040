"""The headings of a file as a tree, and the stretches of it that are entries."""

import re
from typing import NamedTuple

from learnings.logs.dates import When, find_when
from learnings.logs.fences import HIDDEN
from learnings.logs.vocabulary import read_heading_part, simplify_name

PLACEHOLDER = r"YYYY|\{\{|<(?:date|title)>|\[(?:[Dd]ate|DATE|[Tt]itle|日期|标题)\]|\[[A-Z]{2,8}-X{3,}"
# A line that a command added to a note without an ID. Text with such a line is an entry, whatever it looks like.
MARK = re.compile(
    r"(?m)^ *- (?:Status: \w+$|(?:Resolved|Seen|Settled): \d{4}"
    r"|Promoted: .*PROMO-|(?:Duplicate-Of|Distinct-From): \S+$)"
)
_NOTHING_YET = (
    r"(?:none|nothing|no \w+s|empty|tbd|n a)(?: \w+){0,3}"
    r"|no (?:\w+ ){1,3}(?:yet|\w+s|recorded|logged|far)"  # but not "No space left"
    r"|暂无.{0,6}|无"
)


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str

    @property
    def when(self) -> When | None:
        found = find_when(self.text)
        return found.when if found else None

    @property
    def name(self) -> str:
        """Its plain words, without its date."""
        found = find_when(self.text)
        return simplify_name(f"{self.text[: found.start]} {self.text[found.end :]}" if found else self.text)


class Span(NamedTuple):
    start: int
    end: int
    group_date: When | None = None  # from a heading above the entry
    header: str = ""  # of the table, if the entry is a row
    ref_end: int = 0  # if the entry's ref covers text after it too


class Branch(NamedTuple):
    """A heading with all that stands under it."""

    heading: Heading
    end: int
    children: list["Branch"]

    @property
    def own_end(self) -> int:
        return self.children[0].heading.start if self.children else self.end

    def own_text(self, prose: str) -> str:
        """The text between the heading and its first subheading."""
        return prose[self.heading.end : self.own_end].strip()


def nest_headings(headings: list[Heading], end: int) -> list[Branch]:
    """Turn a flat list of headings into a tree. The last branch runs up to `end`."""
    branches = []
    index = 0
    while index < len(headings):
        parent = headings[index]
        stop = index + 1
        while stop < len(headings) and _belongs_under(parent, headings[stop]):
            stop += 1
        branch_end = headings[stop].start if stop < len(headings) else end
        children = [child._replace(level=max(child.level, parent.level + 1)) for child in headings[index + 1 : stop]]
        branches.append(Branch(parent, branch_end, nest_headings(children, branch_end)))
        index = stop
    return branches


def _belongs_under(parent: Heading, heading: Heading) -> bool:
    """A deeper heading does. So does a part such as `## Cause` after a dated heading of its own level."""
    if heading.level == parent.level > 1:
        return (
            read_heading_part(heading.text) is not None and read_heading_part(parent.text) is None and bool(parent.when)
        )
    return heading.level > parent.level


def has_text(body: str) -> bool:
    """Whether it holds words. Horizontal rules, hidden examples and "_Nothing yet._" do not count."""
    words = simplify_name(body.replace(HIDDEN, "").strip())
    return bool(words) and not re.fullmatch(_NOTHING_YET, words)


def find_text_lines(body: str) -> list[str]:
    """The lines that hold a word."""
    return [line for line in body.split("\n") if re.search(r"[^\W_]", line)]
