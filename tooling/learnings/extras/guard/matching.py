"""Whether a check's phrases fit a call or a reply. plugin/matching.js is its twin.

A phrase is plain pieces with `*` between them. Each piece is sought once, from where the last ended, so time is linear.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from learnings.extras.guard import rules
from learnings.extras.guard.calls import Call, find_commands
from learnings.extras.guard.shell import Command

if TYPE_CHECKING:
    from learnings.promote.checks import RuleCheck

_EDGE = "\0"  # stands at both ends of each word, so that a plain search finds only whole words
_LONGEST_PIPE = 8  # commands; it keeps the time linear


class Passage(NamedTuple):
    """One command of a script, one call of another tool, or one reply, with the edges of its words marked."""

    tool: str
    whole: str  # a phrase that starts with the name of the program or tool is sought here
    name_start: int  # where in `whole` that name starts
    triggers: str  # what any other phrase may trigger on: no mere mention
    excuses: str
    chain: tuple[int, ...] = ()
    piped: str = ""  # with the commands that feed it, for a phrase that holds a pipe
    shows_success: bool = True  # false if the call's success says nothing of this command's


def normalise_tool(tool: str) -> str:
    return "exec" if tool.lower() in rules.SHELL_TOOLS else tool.lower()


def read_passages(tool: str, arguments: dict[str, Any]) -> list[Passage]:
    name = normalise_tool(tool)
    if name == "exec":
        commands = find_commands(Call(tool, arguments, ""))
        return [_read_command(command) for command in commands if command.words or command.outputs]
    text = _mark_words("\n".join(_list_values(arguments)), is_shell=False)
    passages = [Passage(name, _mark_words(f"{name} ", is_shell=False) + text, 0, text, text)]
    if name == rules.MESSAGE_TOOL and isinstance(arguments.get("message"), str):
        passages += read_passages("reply", {"text": arguments["message"]})
    return passages


def find_breach(check: RuleCheck, passages: list[Passage], was_done: Callable[[str], bool]) -> Passage | None:
    """The first passage that the check fires on. `was_done` says whether an earlier call fitted an `after` phrase."""
    tools = set(map(normalise_tool, check.tools))
    done: dict[str, set[tuple[int, ...]]] = {phrase: set() for phrase in check.after}  # the chains that hold it
    for passage in passages:
        if passage.tool in tools and _is_triggered(check, passage):
            enclosing = {passage.chain[:length] for length in range(1, len(passage.chain) + 1)}
            if not check.after or not all(done[phrase] & enclosing or was_done(phrase) for phrase in check.after):
                return passage
        for phrase in check.after:  # in `backup.sh && docker compose down`, the second runs only if the first succeeds
            if is_call_of(phrase, passage):
                done[phrase].add(passage.chain)
    return None


def is_call_of(phrase: str, passage: Passage) -> bool:
    """Whether it is the call that an `after` phrase names. To read backup.sh is not to run it."""
    if passage.tool == "reply" or not passage.shows_success:
        return False
    return _is_match(phrase, passage, passage.triggers if phrase.startswith("*") else "")


def _is_triggered(check: RuleCheck, passage: Passage) -> bool:
    if check.when and not any(_is_match(phrase, passage, passage.triggers) for phrase in check.when):
        return False
    return not any(_is_match(phrase, passage, passage.excuses) for phrase in check.unless)


def _is_match(phrase: str, passage: Passage, text: str) -> bool:
    pieces = _split_phrase(phrase, passage.tool == "exec")
    if _holds_pieces(text, pieces) or ("|" in phrase and passage.piped and _holds_pieces(passage.piped, pieces)):
        return True
    is_named = passage.tool != "reply" and pieces[0] and 0 <= passage.whole.find(pieces[0]) <= passage.name_start
    return bool(is_named) and _holds_pieces(passage.whole, pieces)


def _holds_pieces(text: str, pieces: tuple[str, ...]) -> bool:
    end = 0
    for piece in pieces:
        start = text.find(piece, end)
        if start < 0:
            return False
        end = start + len(piece)
    return True


@lru_cache(maxsize=4096)
def _split_phrase(phrase: str, is_shell: bool) -> tuple[str, ...]:
    if is_shell:
        phrase = phrase.removeprefix("./").replace(">>", ">")
    first, *others = (_mark_words(each.replace("\\*", "*"), is_shell) for each in re.split(r"(?<!\\)\*", phrase))
    pieces = [first]
    for piece in others:  # a word may go on into a `*`, and in `a * b` there may be no word between
        pieces[-1] = pieces[-1].removesuffix(_EDGE)
        pieces.append(piece[1:] if piece.startswith(_EDGE) or (piece[:1] == pieces[-1][-1:] == " ") else piece)
    return tuple(pieces)


def _mark_words(text: str, is_shell: bool) -> str:
    """In a command, case matters and a hyphen is part of a word: -d is not -D, nor --force --force-with-lease."""
    spaced = re.sub(rules.SPACES, " ", text if is_shell else text.lower())
    return re.sub(rules.SHELL_WORD if is_shell else rules.WORD, lambda word: _EDGE + word[0] + _EDGE, spaced)


def _read_command(command: Command) -> Passage:
    written = command.written
    # Quoted text with a space in it is data, such as a commit message.
    plain = ["␣" if re.search(rules.SPACES, word) else word for word in written]
    name_index = len(written) - len(command.words)
    if found := re.match(rules.RUNS_FILE, command.line):
        name_index += found[0].count(" ")
    folder = plain[name_index][: plain[name_index].rfind("/") + 1] if plain else ""
    lead = "".join(f"{word} " for word in plain[:name_index])
    outputs = [f"> {name}" for name in command.outputs]

    def mark(*words: str) -> str:
        return _mark_words(" ".join(words), is_shell=True)

    whole = mark(*plain[:name_index], *written[name_index:], *outputs)
    excuses = mark(*plain, *outputs)
    triggers = mark(*outputs) if re.match(rules.MENTIONS, command.line) else excuses
    piped = mark(" | ".join([*command.after[-_LONGEST_PIPE:], command.line])) if command.after else ""
    shows_success = command.is_awaited and written[:1] != ["!"]
    return Passage("exec", whole, len(mark(lead + folder)), triggers, excuses, command.chain, piped, shows_success)


def _list_values(value: Any) -> Iterator[str]:
    """The texts and whole numbers in a tool's arguments, but not the text that an edit takes out."""
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key not in rules.OLD_TEXT_KEYS]
    if isinstance(value, list):
        for each in value:
            yield from _list_values(each)
    elif type(value) in (str, int):
        yield str(value)
