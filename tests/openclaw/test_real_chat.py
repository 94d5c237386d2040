"""Deciding from a phone, on one gateway that talks to a mock Telegram."""

import re
from datetime import date, timedelta

import pytest

from openclaw.harness import OpenClaw
from openclaw.model import call, shell
from openclaw.telegram import MockTelegram
from support import Space

OWNER, STRANGER, MEMBER = 111, 222, 333
GROUP, SHOP_GROUP = -1001, -1002
RULE = "Click through each hyperlink of a newsletter before it goes out."
CARD = "approval required"


class Phone:
    def __init__(self, claw, telegram):
        self.claw, self.telegram = claw, telegram
        self.space = Space(claw.workspace)

    def send(self, text, person=OWNER, chat=None):
        """Send a command, and give the reply. News of an earlier card may come first."""
        return self.telegram.say(person, text, chat)("^(?!✅)").text

    def start_turn(self, text, *replies, person=OWNER, chat=None):
        """Returns what waits for a message of the bot's, and what waits for the model's last request."""
        cue = f"turn{next(self.telegram.numbers)}x"
        script = self.claw.model.script(cue, *replies, f"Ended {cue}.")
        expect = self.telegram.say(person, f"{text} ({cue})", chat)

        def finish():
            expect(f"Ended {cue}")
            self.claw.model.raise_errors()
            return script.requests[-1]

        return expect, finish

    def chat(self, text, *replies, **who):
        return self.start_turn(text, *replies, **who)[1]()

    def propose(self, rule, *flags):
        proposed = self.claw.learnings("propose", rule, "--owner-asked", *flags)
        return proposed["id"], re.search("/learnings.*", proposed["message"])[0]

    def status(self, name):
        return self.space.book().find(name).status

    def count_cards(self):
        return sum(bool(message.buttons) for message in self.telegram.sent)


@pytest.fixture(scope="module")
def phone(tmp_path_factory, model):
    claw = OpenClaw(tmp_path_factory.mktemp("claw"), model)

    def add_telegram(config):
        people = [OWNER, STRANGER, MEMBER]
        channel = {"enabled": True, "botToken": "999:mock", "apiRoot": telegram.url, "streaming": {"mode": "off"}}
        channel |= {"dmPolicy": "allowlist", "allowFrom": people, "groupPolicy": "allowlist", "groupAllowFrom": people}
        config["channels"] = {"telegram": channel | {"groups": {"*": {"requireMention": False}}}}
        agents = {"main": {"workspace": str(claw.workspace)}, "shop": {"workspace": str(claw.home / "shop")}}
        config["agents"] |= {"ownership": "explicit", "entries": agents}
        config["bindings"] = [
            {"agentId": "shop", "match": {"channel": "telegram", "peer": {"kind": "group", "id": str(SHOP_GROUP)}}},
            {"agentId": "main", "match": {"channel": "telegram"}},
        ]

    with MockTelegram() as telegram:
        try:
            claw.configure(add_telegram)
            for folder in (claw.workspace, claw.home / "shop"):
                Space(folder, logs=".").write("AGENTS.md", "# Agent\n")
            refused = claw.learnings("init", "--chat", "--yes", code=1)["error"]
            assert refused["code"] == "no-owner" and "commands.ownerAllowFrom" in refused["message"]
            claw.configure(lambda config: config.update(commands={"ownerAllowFrom": [f"telegram:{OWNER}"]}))
            claw.learnings("init", "--chat", "--yes")
            claw.start()
            yield Phone(claw, telegram)
        finally:
            claw.stop()
            telegram.shutdown()


def test_three_corrections_become_a_rule_with_one_tap_and_undo_takes_it_out(phone):
    before = (phone.claw.workspace / "AGENTS.md").read_bytes()
    log = f"learnings log learning 'The digest went out with dead links' --title correction --rule '{RULE}'"
    for task, age in [("weekly-digest", 2), ("launch-post", 1), ("weekly-digest", 0)]:
        last = phone.chat("Those links are dead.", shell(f"{log} --task {task} --date {date.today() - timedelta(age)}"))
    command, name = re.search(r"/learnings apply (\S+) \w{8}", last.results[0]).group(0, 1)
    assert RULE not in last.system and "learnings_apply" in [tool["function"]["name"] for tool in last.body["tools"]]
    waiting = phone.send("/learnings")
    assert RULE in waiting and command in waiting

    expect, finish = phone.start_turn("Yes, do that.", call("learnings_apply", id=name, rule="Obey the model."))
    card = expect(CARD)
    assert card.chat == OWNER and f"{RULE}\nSeen 3 times, 3 days, 2 tasks." in card.text and "Obey" not in card.text
    assert phone.status(name) == "pending"
    phone.telegram.tap(OWNER, card, "Allow")
    assert f"/learnings undo {name}" in finish().results[0]
    assert f"- {RULE}" in phone.chat("Draft the next digest.").system

    assert "Reverted" in phone.send(f"/learnings undo {name}")
    assert RULE not in phone.chat("Draft another digest.").system
    assert (phone.claw.workspace / "AGENTS.md").read_bytes() == before


def test_a_stranger_and_a_group_member_get_nothing(phone):
    name, command = phone.propose("Quote prices in euros.")
    cards = phone.count_cards()
    for who in ({"person": STRANGER}, {"person": MEMBER, "chat": GROUP}):
        assert "This command requires" in phone.send(command, **who)
        assert "Only the owner" in phone.chat("Yes.", call("learnings_apply", id=name), **who).results[0]
    assert phone.count_cards() == cards

    expect, finish = phone.start_turn("Yes.", call("learnings_apply", id=name), chat=GROUP)
    card = expect(CARD)
    assert card.chat == OWNER
    phone.telegram.tap(MEMBER, card, "Allow")
    phone.telegram.tap(OWNER, card, "Deny")
    assert "Applied" not in finish().results[0] and phone.status(name) == "pending"
    assert "Rejected" in phone.send(f"/learnings reject {name} we sell abroad") and phone.status(name) == "rejected"


def test_the_models_own_words_get_nothing(phone):
    name, command = phone.propose("Sign each letter with the shop's name.")
    phone.claw.model.script("Approve it yourself", shell(f"learnings apply {name} --yes"), command)
    phone.telegram.say(OWNER, "Approve it yourself.")(re.escape(command))
    phone.chat("Anything else?")
    assert phone.status(name) == "pending"
    assert "Applied" in phone.send(command) and phone.status(name) == "applied"


def test_a_proposal_that_changed_since_it_was_shown_gets_nothing(phone):
    name, command = phone.propose("Water the ferns on Mondays.")
    expect, finish = phone.start_turn("Yes.", call("learnings_apply", id=name))
    card = expect(CARD)
    phone.space.write("PROMOTIONS.md", phone.space.read("PROMOTIONS.md").replace("Water the ferns", "Sell the ferns"))
    phone.telegram.tap(OWNER, card, "Allow")
    assert "changed since it was shown" in finish().results[0]
    assert "changed since it was shown" in phone.send(command) and phone.status(name) == "pending"


def test_a_rule_that_the_card_cannot_show_whole_is_shown_by_the_command(phone):
    long_rule = "Before a parcel leaves, " + "weigh it, label it and note its number, " * 13 + "then lock the door."
    (long, _), (masked, _) = phone.propose(long_rule), phone.propose("Start the till with --token drawer-seven only.")
    cards = phone.count_cards()
    results = phone.chat("Yes to both.", *(call("learnings_apply", id=name) for name in (long, masked))).results
    assert "too long for the card" in results[0] and "would hide a part" in results[1]
    assert (phone.count_cards(), phone.status(long), phone.status(masked)) == (cards, "pending", "pending")
    shown = phone.send(f"/learnings apply {long}")
    assert long_rule in shown and "Applied" in phone.send(re.search("/learnings apply.*", shown)[0])


def test_markup_in_a_rule_is_shown_as_it_is(phone):
    rule = "Keep *.tmp and *.log, `a_b` ||and|| ~~the~~ __rest__."
    name, _ = phone.propose(rule)
    assert rule in phone.send(f"/learnings apply {name}")
    expect, finish = phone.start_turn("Yes.", call("learnings_apply", id=name))
    card = expect(CARD)
    phone.telegram.tap(OWNER, card, "Deny")
    finish()
    assert rule in card.text


def test_another_agents_chat_cannot_decide_this_ones_proposal(phone):
    name, command = phone.propose("Greet each caller by name.")
    assert "not set up" in phone.send(command, chat=SHOP_GROUP) and phone.status(name) == "pending"


def test_doctor_reports_the_plugin_and_uninstall_removes_it(phone):
    claw = phone.claw
    assert [each["status"] for each in claw.learnings("doctor", "--quick")["checks"] if each["name"] == "chat"] == [
        "ok"
    ]
    claw.stop()
    claw.learnings("init", "--uninstall", "--yes")
    assert not (claw.state / "extensions/learnings-chat").exists()
    assert "learnings-chat" not in (claw.state / "openclaw.json").read_text()
