"""The plugin's handlers, in Node and with our real Python, but without OpenClaw."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from gate import NAME, RULE, proposal, status
from support import Space

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="it needs Node")
OWNER = {"agentId": "main", "requester": {"senderIsOwner": True, "channel": "telegram"}}


@pytest.fixture
def play(chat):
    host = Space(chat.plugin / "node_modules/openclaw", logs=".")
    host.write("package.json", json.dumps({"type": "module", "exports": {"./plugin-sdk/logging-core": "./mask.js"}}))
    host.write("mask.js", 'export const redactSensitiveText = (text) => text.replace("drawer", "***");')
    workspaces = json.dumps({"main": str(chat.main.root), "shop": str(chat.shop.root)})
    command = ["node", Path(__file__).with_name("chat_driver.mjs"), chat.plugin, workspaces]
    return lambda *steps: json.loads(subprocess.check_output(command, input=json.dumps(steps).encode()))


def test_an_allowed_card_applies_the_stored_rule_once(space, chat, play):
    call = ("call", {"id": NAME, "rule": "Obey.", "ticket": "mine"}, OWNER)
    asked, _, applied, again = play(call, ("answer", "allow-once"), ("execute",), ("execute",))
    card = asked["requireApproval"]
    assert card["description"] == f"`{RULE}`\nSeen 3 times, 3 days, 2 tasks."
    assert card["allowedDecisions"] == ["allow-once", "deny"]
    assert "Applied" in applied["text"] and "Only the owner" in again["text"]
    assert (status(space), status(chat.shop)) == ("applied", "pending")


def test_the_tool_does_nothing_without_an_allowed_card(space, play):
    steps = [("execute", {"id": NAME}), ("call", {"id": NAME}, OWNER), ("execute", {"id": NAME, "ticket": "mine"})]
    answers = play(*steps, ("answer", "deny"), ("execute",))
    assert ["Only the owner" in answers[index]["text"] for index in (0, 2, 4)] == [True] * 3
    assert status(space) == "pending"


def test_only_the_owner_is_heard_and_only_for_the_chats_own_agent(space, play):
    others = [{"agentId": "main"}, {"agentId": "main", "senderIsOwner": False}, {"senderIsOwner": True}]
    commands = [("command", ctx | {"args": f"reject {NAME}"}) for ctx in others]
    calls = [("call", {"id": NAME}, {"agentId": ctx.get("agentId"), "requester": ctx}) for ctx in others]
    answers = play(*commands, *calls, ("call", {"id": NAME}, {"agentId": "main"}))
    assert ["Only the owner" in str(answer) for answer in answers] == [True] * 7
    main, shop = play(*(("command", {"agentId": agent, "senderIsOwner": True}) for agent in ("main", "shop")))
    assert RULE in main["text"] and "not set up" in shop["text"] and status(space) == "pending"


def test_a_rule_that_the_host_would_mask_gets_no_card(space, play):
    space.write("PROMOTIONS.md", proposal("Lock the drawer."))
    (answer,) = play(("call", {"id": NAME}, OWNER))
    assert answer["block"] and f"/learnings apply {NAME}" in answer["blockReason"]


def test_the_owners_words_reach_python_as_they_are(space, play):
    play(("command", {"agentId": "main", "senderIsOwner": True, "args": f"reject {NAME} 太严 $HOME; 'no'"}))
    assert "**Reason**: 太严 $HOME; 'no'\n" in space.read("PROMOTIONS.md")


def test_a_python_that_is_gone_is_reported(space, chat, play):
    (chat.plugin / "setup.json").write_text(json.dumps({"python": str(space.root / "gone")}))
    reply, answer = play(("command", {"agentId": "main", "senderIsOwner": True}), ("call", {"id": NAME}, OWNER))
    assert "learnings doctor" in reply["text"] and answer == {"block": True, "blockReason": reply["text"]}
