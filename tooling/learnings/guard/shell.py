"""Split shell text into the commands that it would run, so that a mention is not taken for one. Nothing is expanded.

plugin/shell.js is its twin.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from learnings.guard.rules import PRINTS, READS_SCRIPT, SCRIPT_RUNNERS, WRAPPERS

_DEEPEST_SCRIPT = 4


class Command(NamedTuple):
    words: list[str]  # without wrappers such as sudo, and with the program's bare name
    line: str
    input: str  # the literal text that reaches it: here-documents, and what is echoed in its pipeline
    outputs: list[str]  # the files that it is redirected to
    after: list[str]  # the lines before it in its pipeline
    scope: tuple[int, ...]  # the subshells that it is in, outermost first


@dataclass
class _Stage:
    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    input: str = ""
    scope: tuple[int, ...] = ()


def commands_in(script: str, depth: int = 0, outer: tuple[int, ...] = ()) -> Iterator[Command]:
    for number, pipeline in enumerate(_Reader(script).read()):
        text, after = "", list[str]()
        for stage in pipeline:
            words = _unwrapped(stage.words)
            line = _line(words)
            text += stage.input + (" ".join(_operands(words)) + "\n" if re.match(PRINTS, line) else "")
            yield Command(words, line, text, stage.outputs, after, scope := (*outer, *stage.scope))
            after = [*after, line]
            if depth < _DEEPEST_SCRIPT:
                if length := _prefix_length(SCRIPT_RUNNERS, line):
                    yield from commands_in(" ".join(words[length:]), depth + 1, (*scope, -1 - number))
                elif re.match(READS_SCRIPT, line):
                    yield from commands_in(text, depth + 1, (*scope, -1 - number))


def _operands(words: list[str]) -> list[str]:
    return words[2:] if words[1:] and re.fullmatch("-[neE]+", words[1]) else words[1:]


def _line(words: list[str]) -> str:
    return " ".join(re.sub(r"\s+", "␣", word) or "␣" for word in words)


def _prefix_length(patterns: list[str], line: str) -> int:
    found = re.match(f"(?:{'|'.join(patterns)})(?= )", line)
    return found[0].count(" ") + 1 if found else 0


def _unwrapped(words: list[str]) -> list[str]:
    while words:
        words = [words[0] if "=" in words[0] else words[0].rpartition("/")[2], *words[1:]]
        if not (length := _prefix_length(WRAPPERS, _line(words))):
            break
        words = words[length:]
    return words


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.pipelines: list[list[_Stage]] = []
        self.scope: tuple[int, ...] = ()  # where each open bracket is

    def take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def read(self, is_nested: bool = False) -> list[list[_Stage]]:
        """To the end, or to the bracket that closes a substitution."""
        pipeline, brackets = [_Stage()], 0
        waiting: list[tuple[_Stage, str, bool]] = []
        while self.at < len(self.text):
            stage = pipeline[-1]
            stage.scope = self.scope
            if self.take(r"(?:[ \t\r]|\\\r?\n)+|#[^\n]*"):
                continue
            if self.take(r"\|(?!\|)&?"):
                pipeline.append(_Stage())
            elif sign := self.take(r"\d*(?:<<<|<<-?|&?>>|&>|>[|&]|<&|[<>](?!\())"):
                waiting += self.redirection(stage, sign)
            elif sign := self.take(r"\|\||[;&\n()]"):
                while sign == "\n" and waiting:
                    self.here_document(*waiting.pop(0))
                brackets += (sign == "(") - (sign == ")")
                self.scope = (*self.scope, self.at) if sign == "(" else self.scope[:-1] if sign == ")" else self.scope
                if is_nested and brackets < 0:
                    break
                if stage.words or stage.outputs:  # a pipe goes on over a line end, and into a bracket
                    self.pipelines.append(pipeline)
                    pipeline = [_Stage()]
            else:
                stage.words.append(self.word())
        self.pipelines.append(pipeline)
        return self.pipelines

    def redirection(self, stage: _Stage, sign: str) -> list[tuple[_Stage, str, bool]]:
        """Gives the here-document, if any, that starts on the next line."""
        self.take(r"[ \t]*")
        start, word = self.at, self.word()
        if sign.endswith("<<<"):
            stage.input += word + "\n"
        elif "<<" in sign:
            return [(stage, word, self.text[start : self.at] == word)]
        elif ">" in sign and not (sign.endswith("&") and re.fullmatch(r"\d*-?", word)):  # 2>&1 names no file
            stage.outputs.append(word)
        return []

    def here_document(self, stage: _Stage, ending: str, expands: bool) -> None:
        lines = []
        while (line := self.take(r"[^\n]*\n?")) and line.strip() != ending:
            lines.append(line)
        stage.input += "".join(lines)
        body = _Reader("".join(lines) if expands else "")
        while body.at < len(body.text):
            if not body.substitution():
                body.take(r"[^$`\\]+|\\?[\s\S]")
        self.pipelines += body.pipelines

    def word(self) -> str:
        word, in_quotes = "", False
        while True:
            if self.take('"'):
                in_quotes = not in_quotes
            elif part := self.take(r"\\[\s\S]?"):
                word += "" if part == "\\\n" else part if in_quotes and part[1:] not in '"$`\\' else part[1:]
            elif not in_quotes and (part := self.take(r"'[^']*'?|\$'(?:[^'\\]|\\[\s\S])*'?")):
                word += part.removeprefix("$")[1:].removesuffix("'")
            elif part := self.substitution(in_quotes) or self.take(
                r'[^"$`\\]+|\$' if in_quotes else r"""[^ \t\r\n"'$`\\;&|()<>]+|\$"""
            ):
                word += part
            else:
                return word

    def substitution(self, in_quotes: bool = True) -> str:
        start = self.at
        if self.take(r"\$\(" if in_quotes else r"[$<>]\("):
            self.scope = (*self.scope, self.at)
            self.read(is_nested=True)
        elif part := self.take(r"`[^`]*`?"):
            self.pipelines += _Reader(part.strip("`")).read()
        return self.text[start : self.at]
