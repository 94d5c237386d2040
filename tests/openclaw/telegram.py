"""As much of Telegram's Bot API as OpenClaw needs, on loopback, with people who write and tap."""

import contextlib
import html
import itertools
import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openclaw.harness import wait_for

BOT = {"id": 999, "is_bot": True, "first_name": "Agent", "username": "agent_bot"}


@dataclass
class Sent:
    """A message of the bot's."""

    id: int
    chat: int
    text: str  # as a person reads it
    buttons: dict  # the data of each, by its label


def describe_chat(chat):
    return {"id": chat, "type": "private"} if chat > 0 else {"id": chat, "type": "supergroup", "title": "Team"}


def describe_person(person):
    return {"id": person, "is_bot": False, "first_name": f"Person {person}"}


class MockTelegram(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.updates = []
        self.sent = []
        self.answered_taps = []
        self.numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def say(self, person, text, chat=None):
        """Write to the bot. Returns a function that waits for a later message of the bot's that matches a pattern."""
        start = len(self.sent)
        message = self._make_message(chat or person, text) | {"from": describe_person(person)}
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        self._add_update(message=message)

        def expect(pattern):
            return wait_for(lambda: next((m for m in self.sent[start:] if re.search(pattern, m.text)), None), pattern)

        return expect

    def tap(self, person, card, label):
        """Tap the button whose label starts so, and wait until the bot has taken the tap."""
        (data,) = [data for text, data in card.buttons.items() if label in text]
        name = str(next(self.numbers))
        message = self._make_message(card.chat, card.text) | {"message_id": card.id, "from": BOT}
        query = {"id": name, "from": describe_person(person), "chat_instance": "1", "message": message, "data": data}
        self._add_update(callback_query=query)
        wait_for(lambda: name in self.answered_taps, "the answer to a tap")

    def _add_update(self, **content):
        self.updates.append({"update_id": next(self.numbers), **content})

    def _make_message(self, chat, text):
        return {"message_id": next(self.numbers), "date": int(time.time()), "chat": describe_chat(chat), "text": text}

    def answer(self, method, body):
        if method == "getMe":
            return BOT
        if method == "getUpdates":
            time.sleep(0.2)
            return [update for update in self.updates if update["update_id"] >= int(body.get("offset", 0))]
        if method == "getChat":
            return describe_chat(int(body["chat_id"]))
        if method == "answerCallbackQuery":
            self.answered_taps.append(body["callback_query_id"])
        if method not in ("sendMessage", "editMessageText"):
            return True
        text = body["text"]
        if body.get("parse_mode") == "HTML":
            text = html.unescape(re.sub("<[^>]*>", "", text))
        rows = (body.get("reply_markup") or {}).get("inline_keyboard", [])
        buttons = {button["text"]: button.get("callback_data") for row in rows for button in row}
        message = self._make_message(int(body["chat_id"]), text) | {"from": BOT}
        self.sent.append(Sent(message["message_id"], message["chat"]["id"], text, buttons))
        return message


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        result = self.server.answer(self.path.partition("?")[0].rpartition("/")[2], body)
        with contextlib.suppress(ConnectionError):  # OpenClaw drops its poll when it stops
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"ok": True, "result": result}).encode())

    do_GET = do_POST

    def log_message(self, *_):
        """Stay out of pytest's output."""
