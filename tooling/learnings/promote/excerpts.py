"""Find what a proposal removes or moves: a bullet or paragraph of a boot file, with all that belongs under it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.source import Edit
from learnings.base.text import strip_escapes
from learnings.promote.bullets import BULLET, Block, find_blocks, find_heading_path, find_quoted, list_headings

_FENCE = r"[ \t]*(?:```|~~~)"
_TABLE = r"[ \t]*\|.*\n[ \t]*\|[-:| \t]+(?=\n|$)(?:\n[ \t]*\|.*)*"


class Excerpt(NamedTuple):
    block: Block  # with its sub-bullets
    path: tuple[tuple[int, str], ...]  # the headings above it, each with its level
    is_list: bool = False  # of numbered steps

    @property
    def heading(self) -> str:
        return self.path[-1][1] if self.path else ""

    @property
    def last_line(self) -> int:
        return self.block.line + self.block.raw.count("\n")

    @property
    def text(self) -> str:
        """Without the indentation of its first line."""
        indentation = _read_indentation(self.block.raw)
        return "\n".join(line.removeprefix(indentation) for line in self.block.raw.split("\n"))

    @property
    def bullet(self) -> str:
        """As one bullet, so that it stays together wherever it is put. A table or a list of steps stays one."""
        if self.block.is_row or self.is_list:
            return self.text
        first, *rest = self.text.split("\n")
        if any(line and not _read_indentation(line) for line in rest):
            rest = [f"  {line}" if line else line for line in rest]
        return "\n".join(["- " + re.sub(f"^{BULLET}", "", first), *rest])


def make_text_key(text: str) -> str:
    """The text without what a formatter, a move or a log's escapes would change."""
    bare = re.sub(rf"(?m)^{BULLET}|[\s\\*_]", "", strip_escapes(text))
    return "".join(filter(str.isprintable, bare))


def find_excerpts(text: str) -> list[Excerpt]:
    """One for each bullet, paragraph and numbered list. One that holds others comes before them."""
    blocks = find_blocks(text)
    pieces = sorted([*blocks, *_list_quoted_blocks(text)])
    headings = list_headings(text)
    found = []
    for block in blocks:
        end = _find_end(text, block, pieces[bisect_left(pieces, block) + 1 :])
        whole = block._replace(end=end, raw=text[block.start : end])
        found.append(Excerpt(whole, find_heading_path(headings, block.start)))
    return sorted([*_join_steps(text, found), *found], key=lambda excerpt: excerpt.block.start)


def _join_steps(text: str, excerpts: list[Excerpt]) -> Iterator[Excerpt]:
    """Each numbered list as a whole."""
    runs: list[list[Excerpt]] = []
    for step in (each for each in excerpts if each.block.is_step and not _measure_depth(each.block)):
        if runs and not text[runs[-1][-1].block.end : step.block.start].strip():
            runs[-1].append(step)
        else:
            runs.append([step])
    for first, *others in runs:
        if others:
            end = others[-1].block.end
            yield Excerpt(first.block._replace(end=end, raw=text[first.block.start : end]), first.path, is_list=True)


def find_copies(text: str, quoted: str) -> list[Excerpt]:
    key = make_text_key(quoted)
    return [excerpt for excerpt in find_excerpts(text) if key and make_text_key(excerpt.block.raw) == key]


def _list_quoted_blocks(text: str) -> list[Block]:
    """The fences and comments, each to the end of its last line."""
    ends = {span.start: text.find("\n", span.end) for span in find_quoted(text) if span.closed}
    ends = {start: len(text) if end < 0 else end for start, end in ends.items()}
    return [Block(start, end, 0, text[start:end]) for start, end in ends.items()]


def _find_end(text: str, block: Block, following: list[Block]) -> int:
    """A bullet has what is indented under it. A lead-in has the code or list that it announces."""
    if block.is_row:
        table = re.compile(_TABLE).match(text, block.start)  # its head row has all the others
        return table.end() if table else block.end
    depth = _measure_depth(block)
    is_bullet = bool(re.match(BULLET, block.raw))
    announces = block.announces
    end = block.end
    for piece in following:
        if text[end : piece.start].strip():
            break
        is_under = (is_bullet or announces) and _measure_depth(piece) > depth
        is_its_code = announces and end == block.end and re.match(_FENCE, piece.raw)
        is_its_list = announces and not is_bullet and _measure_depth(piece) == depth and re.match(BULLET, piece.raw)
        if not (is_under or is_its_code or is_its_list):
            break
        end = piece.end
    return end


def _read_indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _measure_depth(block: Block) -> int:
    return len(_read_indentation(block.raw).expandtabs(4))


def plan_cut(text: str, block: Block) -> Edit:
    """Take out the block's lines, and one blank line if it stood between two."""
    end = min(block.end + 1, len(text))  # with its line break
    follows_blank = block.start == 0 or text.endswith("\n\n", 0, block.start)
    return Edit(block.start, end + 1 if follows_blank and text.startswith("\n", end) else end, "")
