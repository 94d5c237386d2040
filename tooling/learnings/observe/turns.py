"""Fold a session's events into turns: a goal, and the tool calls that followed it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from learnings.base.errors import LearningsError
from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.observe.calls import FAILURE, Call, Json, kept, new_call, settle, text_of, unwrapped
from learnings.record.escaping import as_task

NEWEST_FORMAT = 4
LONGEST_GOAL, MOST_CALLS = 300, 2000
OWNER, STRANGER = "owner", "stranger"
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


class Session:
    """`key` is OpenClaw's session key, where the format has it."""

    def __init__(self, counts: Counts, identifier: str = "", key: str = "") -> None:
        self.counts, self.id, self.key = counts, identifier, key
        self.is_exported = False
        self._waiting: dict[str, Call] = {}  # by the ID of the call, or of its background process
        self._polls: dict[str, str] = {}

    def turns(self, events: Iterable[tuple[int, Json]]) -> Iterator[Turn]:
        """Each event comes with its position. One that has not the shape of its kind counts as torn."""
        turn = None
        for position, event in events:
            begun = None
            try:
                if (message := event.get("message")) is None:
                    self._note(event)
                elif message["role"] == "user":
                    begun = self._begin(event, message, position)
                elif turn:
                    self._continue(turn, message, _time(event))
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError):
                self.counts.torn += 1
            if begun:
                yield from [turn] if turn else []
                turn = begun
        if turn:
            turn.is_last = True
            yield turn

    def _note(self, event: Json) -> None:
        if event.get("type") == "session":
            version = str(event.get("version", 1)).removesuffix(".0")
            if not (version.isdecimal() and int(version) <= NEWEST_FORMAT):
                raise UnknownFormat("transcript format", version, f"up to {NEWEST_FORMAT}")
            self.id = str(event.get("id", ""))

    def _begin(self, event: Json, message: Json, position: int) -> Turn:
        self._waiting.clear()
        self._polls.clear()
        time, text = _time(event), text_of(message.get("content"))
        name = _NOT_IN_AN_ID.sub("", str(event.get("id", "")))[:40]
        origin = self._origin(message, text)
        task = f"chat {_NOT_IN_AN_ID.sub('', self.id)[:8]} {datetime.fromtimestamp(time).date()}"
        if origin == "cron":
            job = re.match(r"\[cron:(\S+) ?([^\]\n]*)\] ?", text)
            task = kept(job[2] or job[1] if job else str((message.get("provenance") or {}).get("jobId", "cron")), 80)
            task = as_task(task) or "cron"
            text = text[job.end() if job else 0 :].partition("\nCurrent time: ")[0]
        elif origin == "heartbeat":
            task = origin
        elif origin == "subagent":
            text = text.rpartition("[Subagent Task]\n")[2].strip().partition("\n\nBegin. ")[0]
        name = name if len(name) >= 16 else f"{name}-{round(time * 1000)}"  # older IDs are unique only in their session
        goal = kept(text, LONGEST_GOAL)
        return Turn(name, time, time, goal, origin, task, position, is_exported=self.is_exported)

    def _origin(self, message: Json, text: str) -> str:
        sender, provenance = message.get("__openclaw") or {}, message.get("provenance") or {}
        if (tool := provenance.get("sourceTool")) in ("cron", "heartbeat") and ":hook:" not in self.key:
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

    def _continue(self, turn: Turn, message: Json, time: float) -> None:
        turn.messages += 1
        if (role := message["role"]) == "assistant":
            turn.ended = time
            self._reply(turn, message, time)
        elif role == "toolResult":
            turn.ended = time
            inner = details.get("result") if isinstance(details := message.get("details"), dict) else None
            if message.get("toolName") == "tool_call" and isinstance(inner, dict):
                message = inner | {
                    "isError": message.get("isError") or inner.get("isError"),
                    "toolCallId": message["toolCallId"],
                }
            self._result(turn, message["toolCallId"], message, time)
        elif message.get("customType") == "openclaw.nested-tool.v1":  # the same call again, with the tool's own verdict
            nested = message["details"]
            if (call := self._waiting.get(nested.get("parentToolCallId"))) and call.tool == nested.get("toolName"):
                result = (nested.get("result") or {}) | {"isError": nested.get("isError")}
                self._result(turn, nested["parentToolCallId"], result, time)

    def _reply(self, turn: Turn, message: Json, time: float) -> None:
        stop = str(message.get("stopReason") or "stop")
        turn.stop, turn.model_failure = "" if stop == "toolUse" else stop, None
        error = str(message.get("errorMessage") or "")
        if stop == "error" or (stop == "aborted" and re.search("timed? ?out", error)):
            turn.model_failure = Call(MODEL, {}, time, FAILURE, error=kept(error, LONGEST_GOAL))
            return
        for block in content if isinstance(content := message.get("content"), list) else ():
            if block.get("type") == "toolCall" and len(turn.calls) < MOST_CALLS:
                tool, arguments = unwrapped(block)
                turn.calls.append(call := new_call(tool, arguments, time))
                turn.stop, self._waiting[block["id"]] = "", call
                if tool == "process":
                    self._polls[block["id"]] = f"process {arguments.get('sessionId')}"
                elif _writes_a_log(call):
                    turn.logging.append(call)
                    turn.logged += ID_IN_TEXT.findall(str(arguments)[:20_000])[-1:]

    def _result(self, turn: Turn, identifier: str, result: Json, time: float) -> None:
        if not (call := self._waiting.pop(identifier, None)):
            return
        details = result["details"] if isinstance(result.get("details"), dict) else {}
        if "exitCode" in details and (process := self._polls.get(identifier)):
            # The verdict is about the command that went to the background, not about asking after it.
            if started := self._waiting.pop(process, None):
                settle(started, result, time)
            result = {}
        settle(call, result, time)
        if call.command and details.get("status") == "running":
            self._waiting[f"process {details.get('sessionId')}"] = call
        if turn.logging and turn.logging[-1] is call and call.tool not in _WRITERS:
            turn.logged += ID_IN_TEXT.findall(text_of(result.get("content"))[:2000])[:1]


def _writes_a_log(call: Call) -> bool:
    if call.tool in _WRITERS:
        return bool(_LOGGING.search(call.arguments.get("path") or call.arguments.get("input", "")))
    text = call.command or call.tool
    found = _LOGGING.search(text) if "log" in text or "S.md" in text else None
    return found is not None and (not found[0].endswith(".md") or bool(re.search(r">>|\btee\b", call.command)))


def _time(event: Json) -> float:
    written = event["timestamp"]
    time = datetime.fromisoformat(written).timestamp() if isinstance(written, str) else written / 1000
    if not 1e9 < time < 4e9:
        raise ValueError("no transcript has such a date")
    return float(time)
