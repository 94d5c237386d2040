"""Cut a PRD into headings, fenced blocks and lines. Its format goes by lines and is not CommonMark."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from learnings.runner.located import Complaints


class Piece(NamedTuple):
    line: int
    text: str  # a line, or a block with its fences
    info: str | None = None  # what follows a block's opening fence

    @property
    def label(self) -> str | None:
        """Of a YAML block: `routing`, `task:draft` and so on."""
        found = re.fullmatch(r"ya?ml(?:\s+(.*))?", self.info or "")
        return found[1] or "" if found else None

    @property
    def body(self) -> str:
        return textwrap.dedent("\n".join(self.text.split("\n")[1:-1]))


class Section(NamedTuple):
    line: int
    level: int
    title: str
    pieces: list[Piece]

    @property
    def name(self) -> str:
        return " ".join(self.title.lower().split())

    @property
    def text(self) -> str:
        return "\n".join(piece.text for piece in self.pieces).strip()

    @property
    def bullets(self) -> tuple[str, ...]:
        """Prose counts as one bullet, so that nothing is dropped."""
        items = re.split(r"(?m)^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?", self.text)
        return tuple(" ".join(item.split()) for item in items if item.strip())


def sections(text: str, complaints: Complaints) -> list[Section]:
    """Headings of levels 1 and 2, and the two under Scope, start a section."""
    found = [Section(1, 0, "", [])]
    for piece in _pieces(text, complaints):
        heading = piece.info is None and re.fullmatch(r" {0,3}(#{1,3})\s+(.+)", piece.text)
        if heading and (len(heading[1]) < 3 or re.fullmatch(r"(?i)(?:in|out of) scope", heading[2])):
            found.append(Section(piece.line, len(heading[1]), heading[2], []))
        else:
            found[-1].pieces.append(piece)
    return found


def _pieces(text: str, complaints: Complaints) -> Iterator[Piece]:
    lines = iter(enumerate((line.rstrip() for line in text.split("\n")), 1))
    for number, line in lines:
        if line.lstrip().startswith("<!--"):
            if "-->" not in line and not any("-->" in later for _, later in lines):
                complaints.error(number, "this comment is never closed; end it with -->")
        elif fence := re.fullmatch(r"\s*(`{3,}(?!.*`)|~{3,})\s*(.*)", line):
            block = [line]
            for _, inner in lines:
                block.append(inner)
                if inner.strip().startswith(fence[1]) and not inner.strip().strip(fence[1][0]):
                    yield Piece(number, "\n".join(block), fence[2])
                    break
            else:
                complaints.error(number, f"this block is never closed; end it with {fence[1]}")
        else:
            yield Piece(number, line)
