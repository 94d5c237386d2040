"""Find the text that is quoted, not meant: code fences, HTML comments and front matter.

CommonMark lets one forgotten fence swallow every later entry. Here it ends where the log evidently goes on.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from learnings.logs.vocabulary import ID, part_of

HIDDEN = "\x01"

# These patterns start at the line end before their line, which is far quicker to find than `^`.
_OPENER = re.compile(r"\n[ \t]*(?:(?:[-*] |\d+\. )?(?:(`{3,})([^`\n]*)(?![^\n])|(~{3,})([^\n]*))|<!--)")
_ENTRY_HEADING = re.compile(rf"\n#{{1,4}} +\[?{ID}")
_FRONT_MATTER = r"---[ \t]*\n(?:#[^#\n]*\n)*[\w-]+:.*\n(?:(?!---|#+ \[|## ).*\n){0,100}(?:---|\.\.\.)[ \t]*(?:\n|\Z)"


class Quoted(NamedTuple):
    start: int
    end: int
    closed: bool = True


class _Marker(NamedTuple):
    start: int
    end: int
    fence: str  # empty for a comment
    info: str

    def closes(self, opener: "_Marker") -> bool:
        return not self.info and self.fence.startswith(opener.fence)


def quoted_ranges(text: str) -> list[Quoted]:
    front_matter = re.match(_FRONT_MATTER, text) if text.startswith("---") else None
    ranges = [Quoted(0, len(front_matter[0].rstrip("\n")))] if front_matter else []
    if "```" not in text and "~~~" not in text and "<!--" not in text:
        return ranges
    if not ranges and (plain := _plain_fences(text)) is not None:
        return plain
    finder = _Finder(text)
    for index, marker in enumerate(finder.markers):
        if ranges and marker.start < ranges[-1].end:
            continue
        if quoted := finder.fence(index) if marker.fence else finder.comment(marker):
            ranges.append(quoted)
    return ranges


def _plain_fences(text: str) -> list[Quoted] | None:
    """The usual case, at a fraction of the cost: every fence is three backticks, closed, and holds no entry."""
    parts = text.split("\n```")
    if len(parts) % 2 == 0 or text.count("```") != len(parts) - 1 or "~~~" in text or "<!--" in text:
        return None
    ranges, position = [], len(parts[0])
    for body, following in zip(parts[1::2], parts[2::2], strict=True):
        info = body.partition("\n")[0].lower()
        if following[:1] not in "\n" or "`" in info or "md" in info or "mark" in info:
            return None
        if "\n#" in body and _ENTRY_HEADING.search(body):
            return None
        ranges.append(Quoted(position + 1, position + len(body) + 8))
        position += len(body) + len(following) + 8
    return ranges


def hide(text: str, ranges: list[Quoted]) -> str:
    """Blank out the ranges, keeping every position."""
    if not ranges:
        return text
    parts, position = [], 0
    for start, end, _ in ranges:
        parts += [text[position:start], HIDDEN * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


class _Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.markers = [
            _Marker(match.start(), match.end() - 1, match[1] or match[3] or "", (match[2] or match[4] or "").strip())
            for match in _OPENER.finditer("\n" + text)
        ]
        self.starts = [marker.start for marker in self.markers]
        self.last_comment_end = text.rfind("-->")
        self.never_closed: set[str] = set()  # spares a search to the end of the file for each such fence

    def comment(self, opener: _Marker) -> Quoted | None:
        if opener.end > self.last_comment_end:
            return None
        end = self.text.find("-->", opener.end) + 3
        # A comment that was never closed must not end at some later comment's closing mark.
        reopened = self.text.find("<!--", opener.end, end)
        return None if reopened >= 0 and self._next_entry(opener.end, reopened) else Quoted(opener.start, end)

    def fence(self, index: int) -> Quoted:
        opener, closer = self.markers[index], self._closer(index)
        if closer and not self._belongs_to_later_entry(opener, closer):
            return Quoted(opener.start, closer.end)
        return Quoted(opener.start, self._evident_end(opener), closed=False)

    def _closer(self, index: int) -> _Marker | None:
        opener = self.markers[index]
        if opener.fence in self.never_closed:
            return None
        depth, first = 0, None
        for later in range(index + 1, len(self.markers)):
            marker = self.markers[later]
            if marker.closes(opener):
                first = first or marker
                if depth == 0:
                    return marker
                depth -= 1
            elif marker.fence == opener.fence and opener.info.lower() in ("md", "markdown") and later < index + 20:
                depth += 1  # a template that shows a fence inside an equal one
            if first and later > index + 40:
                break
        if not first:
            self.never_closed.add(opener.fence)
        return first

    def _next_entry(self, start: int, end: int) -> int | None:
        """Find an entry's heading. One that directly follows a fence line is taken for an example."""
        for match in _ENTRY_HEADING.finditer(self.text, start, end):
            previous = bisect_left(self.starts, match.start()) - 1
            if previous < 0 or self.text[self.markers[previous].end : match.start()].strip():
                return match.start() + 1
        return None

    def _belongs_to_later_entry(self, opener: _Marker, closer: _Marker) -> bool:
        """True if the fence holds an entry whose own fences pair up without this opener."""
        heading = self._next_entry(opener.end, closer.start)
        if heading is None:
            return False
        end = self._next_entry(closer.end, len(self.text)) or len(self.text)
        markers = self.markers[bisect_left(self.starts, heading) : bisect_left(self.starts, end)]
        fences = [marker for marker in markers if marker.fence == closer.fence]
        return len(fences) % 2 == 0 and not fences[-1].info  # "```markdown" opens the next example

    def _evident_end(self, opener: _Marker) -> int:
        for match in re.compile(r"\n(#{1,4}) +(.*)").finditer(self.text, opener.end):
            is_section = len(match[1]) > 2 and part_of(match[2])
            if is_section or re.match(rf"\W{{0,6}}(?:{ID}|\d{{4}}-\d\d-\d\d)", match[2]):
                return match.start()
        return len(self.text)
