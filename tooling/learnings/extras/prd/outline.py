"""Cut a PRD into headings, fenced blocks and lines. Its format goes by lines and is not CommonMark."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from learnings.extras.prd.yaml_lines import Complaints

_BULLET = r"(?m)^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?"  # "- ", "1. " or "- [x] "
_HEADING = r" {0,3}(?P<hashes>#{1,3})\s+(?P<title>.+)"
_FENCE = r"\s*(?P<marks>`{3,}(?!.*`)|~{3,})\s*(?P<info>.*)"  # ```yaml routing


class Piece(NamedTuple):
    line: int
    text: str  # a line, or a block with its fences
    info: str | None = None  # what follows a block's opening fence

    @property
    def label(self) -> str | None:
        """Of a YAML block: `routing`, `task:draft` and so on."""
        found = re.fullmatch(r"ya?ml(?:\s+(.*))?", self.info or "")
        return (found[1] or "") if found else None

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
        items = re.split(_BULLET, self.text)
        return tuple(" ".join(item.split()) for item in items if item.strip())


def split_sections(text: str, complaints: Complaints) -> list[Section]:
    """Headings of levels 1 and 2, and the two under Scope, start a section."""
    found = [Section(1, 0, "", [])]
    for piece in _split_pieces(text, complaints):
        heading = re.fullmatch(_HEADING, piece.text) if piece.info is None else None
        if heading and (len(heading["hashes"]) < 3 or re.fullmatch(r"(?i)(?:in|out of) scope", heading["title"])):
            found.append(Section(piece.line, len(heading["hashes"]), heading["title"], []))
        else:
            found[-1].pieces.append(piece)
    return found


def _split_pieces(text: str, complaints: Complaints) -> Iterator[Piece]:
    """Each line, or each whole fenced block. Comments are skipped."""
    lines = iter(enumerate((line.rstrip() for line in text.split("\n")), 1))
    for number, line in lines:
        if line.lstrip().startswith("<!--"):
            if "-->" not in line and not any("-->" in later for _, later in lines):
                complaints.error(number, "this comment is never closed; end it with -->")
        elif fence := re.fullmatch(_FENCE, line):
            marks = fence["marks"]
            block = [line]
            for _, inner in lines:
                block.append(inner)
                if inner.strip().startswith(marks) and not inner.strip().strip(marks[0]):
                    yield Piece(number, "\n".join(block), fence["info"])
                    break
            else:
                complaints.error(number, f"this block is never closed; end it with {marks}")
        else:
            yield Piece(number, line)
