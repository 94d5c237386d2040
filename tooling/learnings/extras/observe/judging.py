"""What a turn came to: its outcome, its steps, and each failure with the call that then worked."""

import re
from functools import lru_cache
from typing import NamedTuple

from learnings.base.files import hash_content
from learnings.extras.observe.calls import ERROR_WORDS, FAILURE, PARTIAL, SUCCESS, UNKNOWN, Call
from learnings.extras.observe.shell import UTILITIES, read_command
from learnings.extras.observe.turns import Turn

MOST_STEPS = 30
STEP_HASH = 8  # characters of a route for each step
_LOOKAHEAD = 12  # calls after a failure, among which its fix may be
_OVERHEAD = frozenset(("process", "ls", "session_status", "tool_search", "tool_describe", "update_plan"))
# What differs each time: hashes, versions, times, numbers other than HTTP error codes, and temporary names.
_INCIDENTAL = re.compile(
    r"\b(?=[a-f-]*\d)[0-9a-f-]{7,}\b|\b\d+(?:[.:]\d+)+\w*|\b(?![45]\d\d\b)\d+[a-z]{0,3}\b|\d{4,}|/tmp\.\w+"
)
_WORD = re.compile(r"\w+")
_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?!\w+://)[^\s'"]*[/\\]""")


class Failure(NamedTuple):
    key: str  # equal for one problem
    time: float
    subject: str  # the program or tool
    call: str
    exit_code: int | None
    line: str  # of the error, the one that says most
    error: str
    fix: list[str]  # the calls that led to one that worked
    step: str


class Verdict(NamedTuple):
    outcome: str
    steps: list[Call]  # without retries and overhead
    route: str  # equal for turns whose steps are alike
    failures: list[Failure]


def judge_turn(turn: Turn) -> Verdict:
    calls = [call for call in turn.calls if call.tool not in _OVERHEAD and not _is_aside(turn, call)]
    steps: list[Call] = []
    failures: dict[str, Failure] = {}
    for index, call in enumerate(calls):
        if call.outcome == FAILURE:
            later = calls[index + 1 : index + 1 + _LOOKAHEAD]
            fix = _find_fix(call, later)
            found = _make_failure(call, fix)
            failures.setdefault(found.key, found)
            if fix or (later and hash_step(later[0]) == hash_step(call)):
                continue
        steps.append(call)
    if turn.model_failure:
        failures["model"] = _make_failure(turn.model_failure, [])
    route = "".join(map(hash_step, steps)) if len(steps) <= MOST_STEPS else ""
    return Verdict(_judge_outcome(turn, steps), steps, route, list(failures.values()))


def _is_aside(turn: Turn, call: Call) -> bool:
    """Logging, and opening a skill, are no steps of the work."""
    if call.tool == "read":
        return call.arguments.get("path", "").endswith(("SKILL.md", "ERRORS.md", "LEARNINGS.md"))
    return call.command.startswith("learnings ") or (bool(turn.logging) and call in turn.logging)


def _judge_outcome(turn: Turn, steps: list[Call]) -> str:
    """A failure that the agent got past does not make the turn a failure."""
    outcomes = [step.outcome for step in steps]
    if turn.model_failure or (turn.stop and outcomes[-1:] == [FAILURE]):
        return FAILURE
    if turn.stop != "stop":
        return UNKNOWN
    if FAILURE in outcomes:
        return PARTIAL
    return UNKNOWN if UNKNOWN in outcomes else SUCCESS


def hash_step(call: Call) -> str:
    """A hash that is equal for calls that differ only in their data."""
    if command := call.command:
        shape = read_command(command).shape
        return _hash_shape(f"{shape} workdir" if "workdir" in call.arguments else shape)
    arguments = call.arguments
    host = re.match(r"\w+://[^/?]+", arguments.get("url", ""))
    suffix = re.search(r"\.\w+$", arguments.get("path", ""))
    return _hash_shape(f"\1{call.tool} {arguments.get('action')} {host and host[0]} {suffix and suffix[0]}")


@lru_cache(maxsize=2048)
def _hash_shape(shape: str) -> str:
    return hash_content(shape)[:STEP_HASH]


def label_step(call: Call) -> str:
    """A few words for a step: `git pull`, `web_fetch`."""
    heads = [head for head in read_command(call.command).heads if head not in ("cd", "export", "set")]
    return "; ".join(heads[:3]) or " ".join(filter(None, [call.tool, call.arguments.get("action", "")[:20]]))


def _find_fix(failed: Call, later: list[Call]) -> list[Call]:
    """Up to three later calls that mended the failure, ending with its retry or a variant of it. Empty if none did."""
    worked = [call for call in later if call.outcome == SUCCESS]
    for index, call in enumerate(worked):
        if (call.tool, call.arguments) == (failed.tool, failed.arguments):  # then what came between was the fix
            between = [earlier for earlier in worked[:index] if earlier.tool != "read"]
            return [*between, call][-3:]
    words = _find_words(failed)
    return next(([call] for call in worked if call.tool == failed.tool and _is_variant(failed, words, call)), [])


def _find_words(call: Call) -> set[str]:
    return set(_WORD.findall(" ".join(call.arguments.values())))


def _is_variant(failed: Call, words: set[str], call: Call) -> bool:
    """Whether the call is another try at what failed. `words` are those of the failed call."""
    is_close = len(words & _find_words(call)) >= 0.6 * max(len(words), 1)
    if not failed.command:
        failed_name, name = (each.arguments.get("path", "").rpartition("/")[2] for each in (failed, call))
        if failed_name or name:
            return failed_name.casefold().partition(".")[0] == name.casefold().partition(".")[0]
    elif is_close:
        before, after = read_command(failed.command), read_command(call.command)
        is_looking = UTILITIES.issuperset(after.programs) and after.programs != before.programs
        # `git push` is not mended by `git pull`, nor `backup run` by `sync run`, but `python` may be by `python3`.
        if after.programs == before.programs:
            is_other_action = after.heads != before.heads
        else:
            is_other_action = not _is_program_replaceable(failed, call)
        if is_looking or is_other_action or re.search(r" (?:--help|-h|--version)\b", call.command):
            return False
    return is_close


def _is_program_replaceable(failed: Call, call: Call) -> bool:
    """Whether other programs can be the same work: this one was missing, or is now run through or after another."""
    is_missing = failed.exit_code in (126, 127)
    return is_missing or all(program in call.command for program in read_command(failed.command).programs)


def _make_failure(call: Call, fix: list[Call]) -> Failure:
    line = _find_telling_line(call.error, is_output=bool(call.command))
    words = make_signature(line)
    named = [
        head for head in read_command(call.command).heads if f" {make_signature(head.split()[0])} " in f" {words} "
    ]
    subject = named[-1] if named else label_step(call)
    problem = f"{subject.partition(' ')[0]} {words}" if words else f"{hash_step(call)} {call.exit_code}"
    key = hash_content(problem)[:10]
    fixes = [str(each) for each in fix]
    return Failure(key, call.time, subject, str(call), call.exit_code, line, call.error, fixes, hash_step(call))


def _find_telling_line(error: str, is_output: bool) -> str:
    """The line that says most about the error. A command's output is searched from its end."""
    lines = [line.strip() for line in error.split("\n") if re.search(r"\w", line)]
    lines = lines[::-1] if is_output else lines
    # `make` and its like end every failure with the same words.
    telling = (
        line for line in lines if ERROR_WORDS.search(line) and not re.match(r"make\S* \*\*\*|npm .*log of", line)
    )
    line = next(telling, lines[0] if lines else "")
    return re.sub(r"^\S*sh: (?:(?:line )?\d+: )?", "", line)[:200]


def make_signature(text: str) -> str:
    """An error's words, without the folders and numbers that change from one time to the next."""
    return " ".join(re.findall(r"[^\W_]+", _FOLDERS.sub("", _INCIDENTAL.sub(" ", text.lower()))))
