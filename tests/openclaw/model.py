"""A model that says what a test tells it to, behind OpenAI's chat-completions API."""

import contextlib
import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(tool, /, **arguments):
    """A reply that uses one of the agent's tools."""
    return {"name": tool, "arguments": json.dumps(arguments)}


def shell(command):
    # By default OpenClaw sends a command to the background after ten seconds, and its output would be missed.
    return call("exec", command=command, yieldMs=120_000)


def hidden(tool, /, **arguments):
    """A reply that uses a tool which OpenClaw offers only through `tool_call`, as it does memory and MCP tools."""
    return call("tool_call", id=tool, args=arguments)


@dataclass
class Failure:
    """A reply that is an HTTP error."""

    status: int = 400


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Request:
    def __init__(self, body):
        self.body = body
        self.messages = body["messages"]
        self.system = "\n".join(text_of(each) for each in self.messages if each["role"] in ("system", "developer"))
        answers = [
            i for i, each in enumerate(self.messages) if each["role"] == "assistant" and "tool_calls" not in each
        ]
        this_turn = self.messages[answers[-1] + 1 :] if answers else self.messages
        self.said = "\n".join(text_of(each) for each in this_turn if each["role"] == "user")
        self.results = [text_of(each) for each in this_turn if each["role"] == "tool"]


class Script:
    def __init__(self, cue, replies):
        self.cue = cue
        self.replies = replies
        self.requests = []

    def answer(self, request):
        self.requests.append(request)
        done = len(request.results)  # not a counter of our own, so that a retried request gets the same reply
        reply = self.replies[done] if done < len(self.replies) else "Done."
        return reply(request) if callable(reply) else reply


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.scripts = []
        self.errors = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, cue, *replies):
        """Give `replies` in order to any turn whose message holds `cue`. The latest script that fits wins.

        A reply is text, which ends the turn, a tool call, a Failure, or a function from the Request to one of those.
        """
        self.scripts.append(script := Script(cue, replies))
        return script

    def answer(self, request):
        self.requests.append(request)
        # OpenClaw's own side requests, such as for a title, quote the message but offer no tools.
        scripts = reversed(self.scripts) if request.body.get("tools") else ()
        script = next((script for script in scripts if script.cue in request.said), None)
        try:
            return script.answer(request) if script else "Nothing to add."
        except Exception as error:  # raised again in the test's own thread
            self.errors.append(error)
            return "The script broke."

    def raise_errors(self):
        errors, self.errors = self.errors, []
        if errors:
            raise errors[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(Request(body)) if "messages" in body else Failure(404)
        if isinstance(reply, Failure):
            self._send(json.dumps({"error": {"message": "The test asked for this error."}}), reply.status)
        elif body.get("stream"):
            self._send(f"data: {_completion(body, reply, 'delta')}\n\ndata: [DONE]\n\n", kind="text/event-stream")
        else:
            self._send(_completion(body, reply, "message"))

    def _send(self, text, status=200, kind="application/json"):
        with contextlib.suppress(ConnectionError):  # a test may hold a reply back until OpenClaw gives up
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        """Stay out of pytest's output."""


def _completion(body, reply, key):
    identifier = uuid.uuid4().hex[:16]
    if isinstance(reply, str):
        choice = {key: {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    else:
        calls = [{"index": 0, "id": f"call{identifier}", "type": "function", "function": reply}]
        choice = {key: {"role": "assistant", "tool_calls": calls}, "finish_reason": "tool_calls"}
    return json.dumps({"id": identifier, "model": body["model"], "choices": [{"index": 0, **choice}]})
