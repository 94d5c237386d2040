"""Split shell text into the commands that it would run, so that a mention is not taken for one. Nothing is expanded.

plugin/shell.js is its twin.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from learnings.extras.guard.rules import PRINTS, READS_SCRIPT, SCRIPT_RUNNERS, WRAPPERS

_DEEPEST_SCRIPT = 4
_SPACE_OR_COMMENT = r"(?:[ \t\r]|\\\r?\n)+|#[^\n]*"
_PIPE = r"\|(?!\|)&?"
_REDIRECTION = r"\d*(?:<<<|<<-?|&?>>|&>|>[|&]|<&|[<>](?!\())"
_SEPARATOR = r"\|\||&&|[;&\n()]"
_SINGLE_QUOTED = r"'[^']*'?|\$'(?:[^'\\]|\\[\s\S])*'?"  # 'text' or $'text'
_TEXT_IN_QUOTES = r'[^"$`\\]+|\$'
_BARE_TEXT = r"""[^ \t\r\n"'$`\\;&|()<>]+|\$"""


class Command(NamedTuple):
    words: list[str]  # without wrappers such as sudo, and with the program's bare name
    line: str
    input: str  # the literal text that reaches it: here-documents, and what is echoed in its pipeline
    outputs: list[str]  # the files that it is redirected to
    after: list[str]  # the lines before it in its pipeline
    scope: tuple[int, ...]  # the subshells that it is in, outermost first
    written: list[str]  # its words with their wrappers and paths
    chain: tuple[int, ...]  # the same for commands that && joins; a script within a command adds to it
    is_awaited: bool  # false if `&` sends it to the background


@dataclass
class _Stage:
    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    input: str = ""
    scope: tuple[int, ...] = ()
    chain: int = 0
    is_awaited: bool = True


def parse_commands(script: str, outer: tuple[int, ...] = (), outer_chain: tuple[int, ...] = ()) -> Iterator[Command]:
    for number, pipeline in enumerate(_Reader(script).read()):
        text = ""
        after: list[str] = []
        for stage in pipeline:
            words = _strip_wrappers(stage.words)
            line = _join_words(words)
            text += stage.input
            if re.match(PRINTS, line):
                text += " ".join(_find_printed_words(words)) + "\n"
            scope = (*outer, *stage.scope)
            chain = (*outer_chain, stage.chain)
            yield Command(words, line, text, stage.outputs, after, scope, stage.words, chain, pipeline[-1].is_awaited)
            after = [*after, line]
            if len(outer_chain) < _DEEPEST_SCRIPT:
                if length := _count_prefix_words(SCRIPT_RUNNERS, line):
                    yield from parse_commands(" ".join(words[length:]), (*scope, -1 - number), chain)
                elif re.match(READS_SCRIPT, line):
                    yield from parse_commands(text, (*scope, -1 - number), chain)


def _find_printed_words(words: list[str]) -> list[str]:
    return words[2:] if words[1:] and re.fullmatch("-[neE]+", words[1]) else words[1:]


def _join_words(words: list[str]) -> str:
    return " ".join(re.sub(r"\s+", "␣", word) or "␣" for word in words)


def _count_prefix_words(patterns: list[str], line: str) -> int:
    """How many words at the start of the line match one of the patterns."""
    found = re.match(f"(?:{'|'.join(patterns)})(?= )", line)
    return found[0].count(" ") + 1 if found else 0


def _strip_wrappers(words: list[str]) -> list[str]:
    while words:
        words = [words[0] if "=" in words[0] else words[0].rpartition("/")[2], *words[1:]]
        if not (length := _count_prefix_words(WRAPPERS, _join_words(words))):
            break
        words = words[length:]
    return words


def _unescape(escape: str, in_quotes: bool) -> str:
    """What a backslash and the next character stand for. In double quotes, it escapes only a few."""
    if escape == "\\\n":
        return ""
    return escape if in_quotes and escape[1:] not in '"$`\\' else escape[1:]


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.pipelines: list[list[_Stage]] = []
        self.scope: tuple[int, ...] = ()  # where each open bracket is
        self.chain = 0

    def take(self, pattern: str) -> str:
        """Consume and return what the pattern matches here, or "" if it does not match."""
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def read(self, is_nested: bool = False) -> list[list[_Stage]]:
        """To the end, or to the bracket that closes a substitution."""
        pipeline = [_Stage()]
        brackets = 0
        waiting: list[tuple[_Stage, str, bool]] = []
        while self.at < len(self.text):
            stage = pipeline[-1]
            stage.scope = self.scope
            stage.chain = self.chain
            if self.take(_SPACE_OR_COMMENT):
                continue
            if self.take(_PIPE):
                pipeline.append(_Stage())
            elif sign := self.take(_REDIRECTION):
                waiting += self.read_redirection(stage, sign)
            elif sign := self.take(_SEPARATOR):
                while sign == "\n" and waiting:
                    self.read_here_document(*waiting.pop(0))
                brackets += self.track_bracket(sign)
                stage.is_awaited = sign != "&"
                if is_nested and brackets < 0:
                    break
                if stage.words or stage.outputs:  # a pipe goes on over a line end, and into a bracket
                    self.pipelines.append(pipeline)
                    pipeline = [_Stage()]
                    if sign not in ("&&", ")") and not is_nested:
                        self.chain += 1
            else:
                stage.words.append(self.read_word())
        self.pipelines.append(pipeline)
        return self.pipelines

    def track_bracket(self, sign: str) -> int:
        """Enter or leave a subshell. Returns the change in depth."""
        if sign == "(":
            self.scope = (*self.scope, self.at)
            return 1
        if sign == ")":
            self.scope = self.scope[:-1]
            return -1
        return 0

    def read_redirection(self, stage: _Stage, sign: str) -> list[tuple[_Stage, str, bool]]:
        """Gives the here-document, if any, that starts on the next line."""
        self.take(r"[ \t]*")
        start = self.at
        word = self.read_word()
        if sign.endswith("<<<"):
            stage.input += word + "\n"
        elif "<<" in sign:
            expands = self.text[start : self.at] == word  # only if its ending is unquoted
            return [(stage, word, expands)]
        elif ">" in sign and not (sign.endswith("&") and re.fullmatch(r"\d*-?", word)):  # 2>&1 names no file
            stage.outputs.append(word)
        return []

    def read_here_document(self, stage: _Stage, ending: str, expands: bool) -> None:
        lines = []
        while (line := self.take(r"[^\n]*\n?")) and line.strip() != ending:
            lines.append(line)
        stage.input += "".join(lines)
        body = _Reader("".join(lines) if expands else "")
        while body.at < len(body.text):
            if not body.read_substitution():
                body.take(r"[^$`\\]+|\\?[\s\S]")
        self.pipelines += body.pipelines

    def read_word(self) -> str:
        """The next word, without its quotes."""
        word = ""
        in_quotes = False
        while True:
            if self.take('"'):
                in_quotes = not in_quotes
            elif part := self.take(r"\\[\s\S]?"):
                word += _unescape(part, in_quotes)
            elif not in_quotes and (part := self.take(_SINGLE_QUOTED)):
                word += part.removeprefix("$")[1:].removesuffix("'")
            elif part := self.read_substitution(in_quotes) or self.take(_TEXT_IN_QUOTES if in_quotes else _BARE_TEXT):
                word += part
            else:
                return word

    def read_substitution(self, in_quotes: bool = True) -> str:
        """Read the commands of a substitution that starts here, and return its text, or "" if none does."""
        start = self.at
        if self.take(r"\$\(" if in_quotes else r"[$<>]\("):
            self.scope = (*self.scope, self.at)
            self.read(is_nested=True)
        elif part := self.take(r"`[^`]*`?"):
            self.pipelines += _Reader(part.strip("`")).read()
        return self.text[start : self.at]
