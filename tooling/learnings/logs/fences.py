"""Find the text that is quoted, not meant: code fences, HTML comments and front matter.

CommonMark lets one forgotten fence swallow every later entry. Here it ends where the log evidently goes on.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from learnings.logs.vocabulary import ID, read_heading_part

HIDDEN = "\x01"

# These patterns start at the line end before their line, which is far quicker to find than `^`.
_OPENER = re.compile(
    r"\n[ \t]*(?:(?:[-*] |\d+\. )?"
    r"(?:(?P<ticks>`{3,})(?P<ticks_info>[^`\n]*)(?![^\n])|(?P<tildes>~{3,})(?P<tildes_info>[^\n]*))|<!--)"
)
_ENTRY_HEADING = re.compile(rf"\n#{{1,4}} +\[?{ID}")
# `---`, a `key: value` line and up to 100 more lines that start no entry, then `---` or `...`.
_FRONT_MATTER = r"---[ \t]*\n(?:#[^#\n]*\n)*[\w-]+:.*\n(?:(?!---|#+ \[|## ).*\n){0,100}(?:---|\.\.\.)[ \t]*(?:\n|\Z)"


class Quoted(NamedTuple):
    start: int
    end: int
    closed: bool = True


class _Marker(NamedTuple):
    start: int
    end: int
    fence: str  # empty for a comment
    info: str  # what follows the fence, such as "python"

    def closes(self, opener: "_Marker") -> bool:
        return not self.info and self.fence.startswith(opener.fence)


def find_quoted_ranges(text: str) -> list[Quoted]:
    front_matter = re.match(_FRONT_MATTER, text) if text.startswith("---") else None
    ranges = [Quoted(0, len(front_matter[0].rstrip("\n")))] if front_matter else []
    if "```" not in text and "~~~" not in text and "<!--" not in text:
        return ranges
    if not ranges:
        plain = _find_plain_fences(text)
        if plain is not None:
            return plain
    finder = _Finder(text)
    for index, marker in enumerate(finder.markers):
        if ranges and marker.start < ranges[-1].end:
            continue
        quoted = finder.read_fence(index) if marker.fence else finder.read_comment(marker)
        if quoted:
            ranges.append(quoted)
    return ranges


def _find_plain_fences(text: str) -> list[Quoted] | None:
    """A quick path for the usual case. None unless every fence is three backticks, closed, with no entry."""
    parts = text.split("\n```")
    if len(parts) % 2 == 0 or text.count("```") != len(parts) - 1 or "~~~" in text or "<!--" in text:
        return None
    ranges = []
    position = len(parts[0])
    both_fences = 2 * len("\n```")
    for body, following in zip(parts[1::2], parts[2::2], strict=True):
        info = body.partition("\n")[0].lower()
        if following[:1] not in "\n" or "`" in info or "md" in info or "mark" in info:
            return None
        if "\n#" in body and _ENTRY_HEADING.search(body):
            return None
        ranges.append(Quoted(position + 1, position + len(body) + both_fences))
        position += len(body) + len(following) + both_fences
    return ranges


def hide_ranges(text: str, ranges: list[Quoted]) -> str:
    """Blank out the ranges, keeping every position."""
    if not ranges:
        return text
    parts = []
    position = 0
    for start, end, _ in ranges:
        parts += [text[position:start], HIDDEN * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def _read_marker(match: re.Match[str]) -> _Marker:
    fence = match["ticks"] or match["tildes"] or ""
    info = match["ticks_info"] or match["tildes_info"] or ""
    return _Marker(match.start(), match.end() - 1, fence, info.strip())


class _Finder:
    """Finds where the fence or comment that a marker opens ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.markers = [_read_marker(match) for match in _OPENER.finditer("\n" + text)]
        self.starts = [marker.start for marker in self.markers]
        self.last_comment_end = text.rfind("-->")
        self.never_closed: set[str] = set()  # spares a search to the end of the file for each such fence

    def read_comment(self, opener: _Marker) -> Quoted | None:
        if opener.end > self.last_comment_end:
            return None
        end = self.text.find("-->", opener.end) + 3
        # A comment that was never closed must not end at some later comment's closing mark.
        reopened = self.text.find("<!--", opener.end, end)
        if reopened >= 0 and self._find_next_entry(opener.end, reopened):
            return None
        return Quoted(opener.start, end)

    def read_fence(self, index: int) -> Quoted:
        opener = self.markers[index]
        closer = self._find_closer(index)
        if closer and not self._belongs_to_later_entry(opener, closer):
            return Quoted(opener.start, closer.end)
        return Quoted(opener.start, self._guess_end(opener), closed=False)

    def _find_closer(self, index: int) -> _Marker | None:
        opener = self.markers[index]
        if opener.fence in self.never_closed:
            return None
        is_markdown = opener.info.lower() in ("md", "markdown")
        depth = 0
        first = None  # the first possible closer, which is used if nested fences do not pair up
        for later in range(index + 1, len(self.markers)):
            marker = self.markers[later]
            if marker.closes(opener):
                first = first or marker
                if depth == 0:
                    return marker
                depth -= 1
            elif marker.fence == opener.fence and is_markdown and later < index + 20:
                depth += 1  # a template that shows a fence inside an equal one
            if first and later > index + 40:
                break
        if not first:
            self.never_closed.add(opener.fence)
        return first

    def _find_next_entry(self, start: int, end: int) -> int | None:
        """Find an entry's heading. One that directly follows a fence line is taken for an example."""
        for match in _ENTRY_HEADING.finditer(self.text, start, end):
            previous = bisect_left(self.starts, match.start()) - 1
            if previous < 0 or self.text[self.markers[previous].end : match.start()].strip():
                return match.start() + 1
        return None

    def _belongs_to_later_entry(self, opener: _Marker, closer: _Marker) -> bool:
        """True if the fence holds an entry whose own fences pair up without this opener."""
        heading = self._find_next_entry(opener.end, closer.start)
        if heading is None:
            return False
        end = self._find_next_entry(closer.end, len(self.text)) or len(self.text)
        markers = self.markers[bisect_left(self.starts, heading) : bisect_left(self.starts, end)]
        fences = [marker for marker in markers if marker.fence == closer.fence]
        return len(fences) % 2 == 0 and not fences[-1].info  # "```markdown" opens the next example

    def _guess_end(self, opener: _Marker) -> int:
        """Where a fence that was never closed ends: before the next section or entry, else with the text."""
        for match in re.compile(r"\n(#{1,4}) +(.*)").finditer(self.text, opener.end):
            hashes, title = match.groups()
            is_section = len(hashes) > 2 and read_heading_part(title)
            if is_section or re.match(rf"\W{{0,6}}(?:{ID}|\d{{4}}-\d\d-\d\d)", title):
                return match.start()
        return len(self.text)
