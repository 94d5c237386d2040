"""Fold a session's events into turns: a goal, and the tool calls that followed it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from learnings.base.errors import LearningsError
from learnings.extras.observe.calls import (
    FAILURE,
    Call,
    Json,
    extract_text,
    keep_start,
    make_call,
    read_details,
    record_result,
    unwrap_call,
)
from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.record.escaping import as_task

NEWEST_FORMAT = 4
LONGEST_GOAL, MOST_CALLS = 300, 2000
OWNER, STRANGER = "owner", "stranger"
AFTER_RESET = " reset "  # in a task's name, between the chat with its day and the ID of the reset
MODEL = "model"  # stands for the tool when the provider fails
_LOGGING = re.compile(r"\blearnings[ _]+log\b|__log$|\b(?:ERRORS|LEARNINGS)\.md\b")
_NOT_IN_AN_ID = re.compile("[^A-Za-z0-9-]")
_WRITERS = ("write", "edit", "apply_patch")


class UnknownFormat(LearningsError):
    def __init__(self, what: str, found: object, known: object) -> None:
        message = f"its {what} is version {str(found)[:20]}, and this release reads {known}; upgrade learnings"
        super().__init__("unknown-schema", message)


@dataclass
class Counts:
    events: int = 0
    torn: int = 0


@dataclass(slots=True)
class Turn:
    id: str  # of the message that began it, which is the same in every format
    started: float
    ended: float
    goal: str
    origin: str  # owner, stranger, cron, heartbeat, subagent, system or unknown
    task: str
    position: int = 0  # of that message
    messages: int = 0
    stop: str = ""  # why the model stopped; empty if it has not
    calls: list[Call] = field(default_factory=list)
    logging: list[Call] = field(default_factory=list)  # those that wrote to the logs
    logged: list[str] = field(default_factory=list)  # the entries that they named
    model_failure: Call | None = None
    is_last: bool = False
    is_exported: bool = False  # an export rewrites paths and secrets

    @property
    def is_open(self) -> bool:
        return self.is_last and not self.stop


class Session:
    """`key` is OpenClaw's session key, where the format has it."""

    def __init__(self, counts: Counts, identifier: str = "", key: str = "") -> None:
        self.counts = counts
        self.id = identifier
        self.key = key
        self.is_exported = False
        self._reset = ""  # the ID of the latest `/new` or `/reset`, which keep the session's own ID
        self._waiting: dict[str, Call] = {}  # by the ID of the call, or of its background process
        self._polls: dict[str, str] = {}

    def fold_turns(self, events: Iterable[tuple[int, Json]]) -> Iterator[Turn]:
        """Group the events, each with its position, into turns. A malformed event is counted as torn."""
        turn = None
        for position, event in events:
            begun = None
            try:
                message = event.get("message")
                if message is None:
                    self._read_boundary(event)
                elif message["role"] == "user":
                    begun = self._begin_turn(event, message, position)
                elif turn:
                    self._continue_turn(turn, message, _read_time(event))
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError):
                self.counts.torn += 1
            if begun:
                if turn:
                    yield turn
                turn = begun
        if turn:
            turn.is_last = True
            yield turn

    def _read_boundary(self, event: Json) -> None:
        if event.get("type") == "reset":
            self._reset = _NOT_IN_AN_ID.sub("", str(event["id"]))[:8]
        elif event.get("type") == "session":
            version = str(event.get("version", 1)).removesuffix(".0")
            if not (version.isdecimal() and float(version) <= NEWEST_FORMAT):
                raise UnknownFormat("transcript format", version, f"up to {NEWEST_FORMAT}")
            self.id = str(event.get("id", ""))

    def _begin_turn(self, event: Json, message: Json, position: int) -> Turn:
        self._waiting.clear()
        self._polls.clear()
        time = _read_time(event)
        text = extract_text(message.get("content"))
        name = _NOT_IN_AN_ID.sub("", str(event.get("id", "")))[:40]
        origin = self._find_origin(message, text)
        task = f"chat {_NOT_IN_AN_ID.sub('', self.id)[:8]} {datetime.fromtimestamp(time).date()}"
        if self._reset:
            task += AFTER_RESET + self._reset
        if origin == "cron":
            task, text = _split_cron_prompt(message, text)
        elif origin == "heartbeat":
            task = origin
        elif origin == "subagent":
            text = text.rpartition("[Subagent Task]\n")[2].strip().partition("\n\nBegin. ")[0]
        name = name if len(name) >= 16 else f"{name}-{round(time * 1000)}"  # older IDs are unique only in their session
        goal = keep_start(text, LONGEST_GOAL)
        return Turn(name, time, time, goal, origin, task, position, is_exported=self.is_exported)

    def _find_origin(self, message: Json, text: str) -> str:
        sender = message.get("__openclaw") or {}
        provenance = message.get("provenance") or {}
        tool = provenance.get("sourceTool")
        if tool in ("cron", "heartbeat") and ":hook:" not in self.key:
            return str(tool)
        if sender.get("senderIsOwner"):
            return OWNER
        if ":subagent:" in self.key or (not self.key and "senderId" not in sender and text.startswith("[Subagent Con")):
            return "subagent"
        if re.search(":(?:hook|group|channel):", self.key) or "EXTERNAL_UNTRUSTED_CONTENT" in text[:2000]:
            return STRANGER
        if provenance.get("kind", "external_user") != "external_user":
            return "system"
        if "senderIsOwner" in sender:
            return STRANGER
        return "cron" if text.startswith("[cron:") else "unknown"

    def _continue_turn(self, turn: Turn, message: Json, time: float) -> None:
        turn.messages += 1
        role = message["role"]
        if role == "assistant":
            turn.ended = time
            self._read_reply(turn, message, time)
        elif role == "toolResult":
            turn.ended = time
            inner = read_details(message).get("result")
            if message.get("toolName") == "tool_call" and isinstance(inner, dict):
                message = inner | {
                    "isError": message.get("isError") or inner.get("isError"),
                    "toolCallId": message["toolCallId"],
                }
            self._read_result(turn, message["toolCallId"], message, time)
        elif message.get("customType") == "openclaw.nested-tool.v1":  # the same call again, with the tool's own verdict
            nested = message["details"]
            call = self._waiting.get(nested.get("parentToolCallId"))
            if call and call.tool == nested.get("toolName"):
                result = (nested.get("result") or {}) | {"isError": nested.get("isError")}
                self._read_result(turn, nested["parentToolCallId"], result, time)

    def _read_reply(self, turn: Turn, message: Json, time: float) -> None:
        stop = str(message.get("stopReason") or "stop")
        turn.stop = "" if stop == "toolUse" else stop
        turn.model_failure = None
        error = str(message.get("errorMessage") or "")
        if stop == "error" or (stop == "aborted" and re.search("timed? ?out", error)):
            turn.model_failure = Call(MODEL, {}, time, FAILURE, error=keep_start(error, LONGEST_GOAL))
            return
        content = message.get("content")
        if not isinstance(content, list):
            return
        for block in content:
            if block.get("type") == "toolCall" and len(turn.calls) < MOST_CALLS:
                tool, arguments = unwrap_call(block)
                call = make_call(tool, arguments, time)
                turn.calls.append(call)
                turn.stop = ""
                self._waiting[block["id"]] = call
                if tool == "process":
                    self._polls[block["id"]] = f"process {arguments.get('sessionId')}"
                elif _is_logging_call(call):
                    turn.logging.append(call)
                    turn.logged += ID_IN_TEXT.findall(str(arguments)[:20_000])[-1:]

    def _read_result(self, turn: Turn, identifier: str, result: Json, time: float) -> None:
        if not (call := self._waiting.pop(identifier, None)):
            return
        details = read_details(result)
        if "exitCode" in details and (process := self._polls.get(identifier)):
            # The verdict is about the command that went to the background, not about asking after it.
            if started := self._waiting.pop(process, None):
                record_result(started, result, time)
            result = {}
        record_result(call, result, time)
        if call.command and details.get("status") == "running":
            self._waiting[f"process {details.get('sessionId')}"] = call
        if turn.logging and turn.logging[-1] is call and call.tool not in _WRITERS:
            turn.logged += ID_IN_TEXT.findall(extract_text(result.get("content"))[:2000])[:1]


def _split_cron_prompt(message: Json, text: str) -> tuple[str, str]:
    """The task and the goal of a prompt such as `[cron:ID NAME] GOAL`."""
    if job := re.match(r"\[cron:(\S+) ?([^\]\n]*)\] ?", text):
        job_id, job_name = job.groups()
        name = job_name or job_id
        text = text[job.end() :]
    else:
        provenance = message.get("provenance") or {}
        name = str(provenance.get("jobId", "cron"))
    return as_task(keep_start(name, 80)) or "cron", text.partition("\nCurrent time: ")[0]


def _is_logging_call(call: Call) -> bool:
    if call.tool in _WRITERS:
        return bool(_LOGGING.search(call.arguments.get("path") or call.arguments.get("input", "")))
    text = call.command or call.tool
    found = _LOGGING.search(text) if "log" in text or "S.md" in text else None
    if not found:
        return False
    names_a_log_file = found[0].endswith(".md")  # which counts only if the command appends to it
    return not names_a_log_file or bool(re.search(r">>|\btee\b", call.command))


def _read_time(event: Json) -> float:
    written = event["timestamp"]
    time = datetime.fromisoformat(written).timestamp() if isinstance(written, str) else written / 1000
    if not 1e9 < time < 4e9:
        raise ValueError("no transcript has such a date")
    return float(time)
