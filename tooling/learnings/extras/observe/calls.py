"""One tool call: what is kept of its arguments, and whether it worked."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from learnings.base.secrets import REDACTED, clues
from learnings.extras.observe.shell import find_deciding_commands, read_command
from learnings.record.escaping import clean_text

SUCCESS, FAILURE, PARTIAL, UNKNOWN = "success", "failure", "partial", "unknown"
CUT = "…"
LONGEST_COMMAND = 2000
LONGEST_VALUE = 200
LONGEST_ERROR = 600
MOST_ARGUMENTS = 12
ERROR_WORDS = re.compile(
    r"(?i)error|fail|fatal|denied|not found|no such|cannot|can't|unable|invalid|refused|timed out|exception"
    r"|错误|失败|无法|找不到|不存在|拒绝"
)
_MARGIN = 3400  # beyond a cut, so that a secret which crosses it is still recognised
_UNSPACED = "".join(map(chr, range(33, 127)))
_SECRET_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase)|secret|token|api_?key|authorization|cookie)$")
# Beyond what every text is searched for: the places in a command, a header or JSON where any value is a secret.
_CREDENTIAL = re.compile(
    r"""(\bcurl\b[^\n|;]{0,300}? (?:-u|--user) ?["']?[^\s:]+:|\bsshpass -p ?|\bmysql\w* (?:[^\n|;]{0,300}? )?-p"""
    r"""|\bredis-cli (?:[^\n|;]{0,300}? )?-a | login (?:[^\n|;]{0,300}? )?-p |[A-Z]_(?:PASS|PWD)(?:=|": )| --pass[ =]"""
    r"""|(?i:"(?:authorization|cookie)": ))(?!["']?\$)(?:'[^']*'|"[^"]*"|[^\s'"]+)"""
    r"""|(?i:((?:(?<=["'])|^|(?<=^[<>] ))(?:(?:set-)?cookie|authorization): ))(?![^'"\n]*\$)[^'"\n]+""",
    re.MULTILINE,
)
_OWN_CLUES = ("curl", "pass", "_pwd", "mysql", "redis-cli", " login ", "cookie", "authorization")
_ALL_CLUES = {*clues(), *_OWN_CLUES}
_CLUES = sorted(clue for clue in _ALL_CLUES if not any(other in clue for other in _ALL_CLUES - {clue}))
_ASCII_CLUES = [clue for clue in _CLUES if clue.isascii()]
_PACING = frozenset(("yieldMs", "timeout", "timeoutSeconds", "title", "background"))  # no part of what is done
# For these, exit code 1 is an answer: nothing matched, or there is a difference.
_QUESTIONS = frozenset("grep egrep fgrep zgrep rg ag pgrep diff cmp test [ [[ which type".split())  # noqa: SIM905
_MAY_ASK = re.compile(r"grep|diff|\[|\b(?:rg|ag|cmp|test|which|type|command|git)\b")
_ASKING = re.compile(r"command -v |git (?:-C \S+ )?(?:grep|check-ignore|diff\b.* --(?:quiet|exit-code))")
# What runs another command and hands on its exit code.
_RELAY = re.compile(
    r"""(?s)(?:sudo )?(?:(?:ba|z|da)?sh -l?c|xargs(?: -\S+)*|(?:ssh|(?:docker|podman|kubectl) exec)"""
    r"""(?: -[bFiJlnopuw] \S+| -\S+)* \S+(?: --)?) (["']?)(.+)\1\s*"""
)
_EXIT_NOTE = re.compile(r"\s*(?:\(Command exited with code \d+\)|\(no output\)|\n\nCommand not found)")

Json = dict[str, Any]


@dataclass(slots=True)
class Call:
    tool: str
    arguments: dict[str, str]  # redacted
    time: float = 0  # of its result
    outcome: str = UNKNOWN
    exit_code: int | None = None
    error: str = ""
    is_exact: bool = True  # nothing was cut or redacted, so it could be run again

    @property
    def command(self) -> str:
        return self.arguments.get("command", "") if self.tool == "exec" else ""

    def __str__(self) -> str:
        return self.command or " ".join([self.tool, *(f"{key}={value}" for key, value in self.arguments.items())])


def keep_start(text: str, most: int) -> str:
    """The start of a text, redacted. Only that much is searched for secrets."""
    if len(text) > most + _MARGIN:
        text = text[: most + _MARGIN].rstrip(_UNSPACED) + CUT  # no half of a word
    text = _redact_text(text)
    return text if len(text) <= most else text[:most] + CUT


def _redact_text(text: str) -> str:
    is_plain = text.replace("\n", "").isprintable()
    if is_plain and not _has_clue(text.lower()):
        return text.strip()
    return _CREDENTIAL.sub(rf"\1\2{REDACTED}", clean_text(text))


def _has_clue(text: str) -> bool:
    # any() takes twice as long, and every argument comes through here.
    for clue in _ASCII_CLUES if text.isascii() else _CLUES:  # noqa: SIM110
        if clue in text:
            return True
    return False


def keep_end(text: str) -> str:
    """The end of a text, redacted. That is where a command says what went wrong."""
    if len(text) > LONGEST_ERROR + _MARGIN:
        text = re.sub(r"\A[!-~]*", "", text[-LONGEST_ERROR - _MARGIN :])
        text = text.rpartition("PRIVATE KEY-----")[2] if "-----END" in text else text  # its first line may be gone
    text = _redact_text(text)
    return text if len(text) <= LONGEST_ERROR else CUT + text[-LONGEST_ERROR:]


def unwrap_call(block: Json) -> tuple[str, Json]:
    """The tool and its arguments. Most tools are called through another, `tool_call`."""
    name, arguments = str(block["name"]), block.get("arguments")
    if name == "tool_call" and isinstance(arguments, dict) and arguments.get("id"):
        name, arguments = str(arguments["id"]).rpartition(":")[2], arguments.get("args")
    return "exec" if name == "bash" else name, arguments if isinstance(arguments, dict) else {}


def make_call(tool: str, given: Json, time: float) -> Call:
    call = Call(_clean_name(tool), {}, time, is_exact=len(given) <= MOST_ARGUMENTS)
    for key, value in list(given.items())[:MOST_ARGUMENTS]:
        if key not in _PACING and value is not None:
            text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            most = LONGEST_COMMAND if key == "command" else LONGEST_VALUE
            stored = REDACTED if _is_secret_name(key) else keep_start(text, most)
            call.arguments[_clean_name(key)] = stored
            call.is_exact &= stored == text
    return call


@lru_cache(maxsize=512)
def _clean_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", keep_start(name, 60))


@lru_cache(maxsize=512)
def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def extract_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join([_read_block(block) for block in content if block.get("type") in ("text", "toolResult")])
    return content if isinstance(content, str) else ""


def _read_block(block: Json) -> str:
    """The Codex runtime wraps a result's text in a block of the type toolResult."""
    return block["text"] if block["type"] == "text" else extract_text(block.get("text") or block.get("content"))


def read_details(result: Json) -> Json:
    details = result.get("details")
    return details if isinstance(details, dict) else {}


def record_result(call: Call, result: Json, time: float) -> None:
    """Record the result in the call. `isError` is not enough: it is false for a command that exits non-zero."""
    details = read_details(result)
    code = details.get("exitCode")
    status = str(details.get("status"))
    call.time = time
    call.exit_code = code if isinstance(code, int) else None
    if not (call.exit_code or result.get("isError") or status in ("error", "failed", "blocked")):
        call.outcome = UNKNOWN if status == "running" or status.startswith("approval-") else SUCCESS
        return
    told = details.get("error") or details.get("aggregated")
    output = _EXIT_NOTE.sub("", told if isinstance(told, str) else extract_text(result.get("content")))
    if is_question(call.command, call.exit_code, output):
        call.outcome = SUCCESS
    else:
        call.outcome = FAILURE
        call.error = keep_end(output) if call.command else keep_start(output, LONGEST_ERROR)


def is_question(command: str, code: int | None, output: str) -> bool:
    """Whether the exit code only meant "no". `xargs` turns a 1 into 123."""
    may_mean_no = code == 1 or (code == 123 and "xargs" in command)
    if not may_mean_no or not _MAY_ASK.search(command):
        return False
    deciding = find_deciding_commands(command)
    if not output.strip():
        return any(map(_is_asking, deciding))
    if code == 1 and len(read_command(command).heads) == 1 and not _RELAY.fullmatch(command):
        return _is_asking(command)
    said = re.sub(r"(?m)^[<>+ -].*", "", output[-2000:]) if "diff" in deciding[-1] else output[-2000:]
    return _is_asking(deciding[-1]) and not ERROR_WORDS.search(said)


def _is_asking(command: str) -> bool:
    """Whether it is a command such as `grep` or `test`, whose exit code is an answer."""
    if relayed := _RELAY.fullmatch(command):
        return any(map(_is_asking, find_deciding_commands(relayed[2])))
    return bool(_ASKING.search(command)) or not _QUESTIONS.isdisjoint(read_command(command).programs)
