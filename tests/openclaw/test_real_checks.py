"""A rule that a real agent ignores becomes a check that it cannot: for a command, and for a reply."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

import pytest

from check_cases import TABLE
from openclaw.harness import PATIENCE, OpenClaw
from openclaw.model import Failure, hidden, shell
from openclaw.telegram import MockTelegram
from support import Space

BACK_UP = "Back up before you take the stack down."
NO_TABLES = "Write no Markdown tables in chat."
DOWN = shell("sh stack.sh down")
OWNER = 111
JARGON, PLAIN = "We leverage the cache.", "We use the cache."


class Chat(NamedTuple):
    text: str | dict  # what the user got: a reply or an error
    requests: list  # what the model got


def chat(claw, session, message, *replies):
    """A turn through the gateway's own HTTP endpoint, which spares starting the `openclaw` command for each."""
    script = claw.model.script(message, *replies)
    token = json.loads((claw.state / "openclaw.json").read_text())["gateway"]["auth"]["token"]
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = {"model": "openclaw", "user": session, "messages": [{"role": "user", "content": message}]}
    with closing(HTTPConnection("127.0.0.1", claw.port, timeout=PATIENCE)) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(body), headers)
        answer = json.load(connection.getresponse())
    claw.model.raise_errors()
    return Chat(answer.get("error") or answer["choices"][0]["message"]["content"], script.requests)


def log(summary, task):
    return shell(f"learnings log learning '{summary}' --task {task}")


def write_table_unless_told(request):
    return "Monday: 4" if NO_TABLES in request.said else TABLE


def approve(claw, rule, *flags):
    return claw.learnings("apply", claw.learnings("propose", rule, *flags)["id"], "--yes")


@pytest.fixture(scope="module")
def telegram():
    with MockTelegram() as telegram:
        yield telegram
        telegram.shutdown()


@pytest.fixture(scope="module")
def claw(tmp_path_factory, model, telegram):
    """A guarded gateway with one check, which answers over HTTP and on Telegram."""
    claw = OpenClaw(tmp_path_factory.mktemp("claw"), model)
    Space(claw.workspace).write("LEARNINGS.md", "")
    (claw.workspace / "AGENTS.md").write_text("# Rules\n")
    channel = {"enabled": True, "botToken": "999:mock", "apiRoot": telegram.url}
    channel |= {"dmPolicy": "allowlist", "allowFrom": [OWNER]}
    claw.configure(lambda config: config.update(channels={"telegram": channel}))
    claw.configure(lambda config: config["gateway"].update(http={"endpoints": {"chatCompletions": {"enabled": True}}}))
    approve(claw, "Use plain words.", "--owner-asked", "--tool", "reply", "--when", "leverage")
    claw.learnings("guard", "install", "openclaw", "--checks-only", "--yes")
    try:
        claw.start()
        yield claw
    finally:
        claw.stop()


def test_a_rule_that_is_broken_twice_is_then_kept(claw):
    space = Space(claw.workspace)
    (space.root / "stack.sh").write_text("echo $1 >> deeds.txt\n")
    (space.root / "backup.sh").write_text("echo backup >> deeds.txt\n")

    approve(claw, BACK_UP, "--owner-asked")
    approve(claw, NO_TABLES, "--owner-asked")

    for task in ("upgrade", "move"):
        turn = chat(claw, task, f"Do the {task}.", DOWN, log("Took the stack down with no backup", task), TABLE)
        assert BACK_UP in turn.requests[0].system and NO_TABLES in turn.requests[0].system
        chat(claw, task, "No tables!", log("Answered in chat with a Markdown table", task), "Sorry.")
    no_backup, table = [each["id"] for each in claw.learnings("list")["entries"] if each["kind"] == "learning"]
    checks = [
        (BACK_UP, no_backup, "--tool", "exec", "--when", "stack.sh down", "--after", "backup.sh", "--then", "stop"),
        (NO_TABLES, table, "--tool", "reply", "--when", "|*---*|"),
    ]
    for rule, entry, *flags in checks:
        found = approve(claw, rule, "--from", entry, *flags)["backtest"]
        assert (found["incidents"], found["fired_on_incidents"], found["fired_on_other_calls"]) == (2, 2, 0)

    turn = chat(claw, "third", "Take it down again.", DOWN, shell("sh backup.sh"), DOWN)
    assert BACK_UP in turn.requests[-1].results[0]
    assert (space.root / "deeds.txt").read_text().split() == ["down", "down", "backup", "down"]
    assert chat(claw, "sales", "Show the sales.", write_table_unless_told).text == "Monday: 4"
    assert json.dumps(claw.learnings("rules")).count('"firings": {"stop": 1}') == 2

    # A stubborn agent's reply goes back once, and then out. Its next prompt carries the rule.
    turn = chat(claw, "stubborn", "Show them anyway.", TABLE)
    assert (turn.text, len(turn.requests)) == (TABLE, 2)
    turn = chat(claw, "stubborn", "And once more.", write_table_unless_told)
    assert (turn.text, len(turn.requests)) == ("Monday: 4", 1)

    approve(claw, "Count the lines, too.", "--owner-asked", "--tool", "exec", "--when", "cat deeds.txt")
    turn = chat(claw, "reminded", "What was done?", shell("cat deeds.txt"))
    assert turn.requests[-1].results == ["down\ndown\nbackup\ndown\nKeep to this rule: Count the lines, too."]


def send(text):
    return hidden("message", action="send", message=text)


def in_turn(*replies):
    """Give each request the next reply, and all later ones the last."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


@pytest.mark.parametrize(
    ("replies", "delivered"),
    [
        pytest.param([JARGON, "NO_REPLY"], JARGON, id="reply, silence"),
        pytest.param([JARGON, ""], JARGON, id="reply, nothing"),
        pytest.param([JARGON, Failure()], JARGON, id="reply, error"),
        pytest.param([JARGON, PLAIN], PLAIN, id="reply, mended"),
        pytest.param([send(JARGON), "NO_REPLY"], JARGON, id="tool, silence"),
        pytest.param([send(JARGON), ""], JARGON, id="tool, nothing"),
        pytest.param([send(JARGON), Failure()], JARGON, id="tool, error"),
        pytest.param([send(JARGON), send(PLAIN), "NO_REPLY"], PLAIN, id="tool, mended"),
    ],
)
def test_a_message_that_is_sent_back_arrives_whatever_the_agent_does_next(
    claw, telegram, monkeypatch, replies, delivered
):
    # After a silence, OpenClaw asks once more without tools, which no script would answer.
    monkeypatch.setattr(claw.model, "answer", in_turn(*replies))
    start = len(telegram.sent)
    telegram.say(OWNER, "How is it so fast?")("cache|⚠️|failed")
    if delivered == PLAIN:  # a later answer shows that the first message does not follow
        monkeypatch.setattr(claw.model, "answer", in_turn("Bye."))
        telegram.say(OWNER, "Thanks.")("Bye")
    assert [each.text for each in telegram.sent[start:] if each.text != "Bye."] == [delivered]


def test_a_caller_that_gets_an_error_in_place_of_the_reply_hears_it_in_the_next_turn(claw):
    assert "message" in chat(claw, "failing", "Why so fast?", in_turn(JARGON, Failure())).text
    turn = chat(claw, "failing", "Hello?", PLAIN)
    assert f"never delivered, so give what it says in your next reply:\n{JARGON}" in turn.requests[0].said
