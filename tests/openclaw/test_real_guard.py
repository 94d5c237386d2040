"""The plugin: against the hook's own table of cases in Node, and then in OpenClaw."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import check_cases
import guard_cases as cases
from contract_examples import example
from learnings.extras.guard.bundle import build_plugin
from learnings.extras.guard.checks import count_firings
from learnings.extras.guard.policy import change_policy, locate_policy
from learnings.logs.vocabulary import ID_IN_TEXT
from openclaw.harness import wait_for
from openclaw.model import call, hidden, shell
from support import Space, entry

PROMPT = "before_prompt_build"


@pytest.fixture
def plugin(space, tmp_path):
    cases.furnish(space)
    build_plugin(tmp_path / "plugin", tmp_path / "plugin")
    change_policy(space.root, lambda policy: policy._replace(hosts={"openclaw": "here"}))

    def answers(events, warnings=0, config=None):
        command = ["node", Path(__file__).with_name("guard_driver.mjs"), tmp_path / "plugin", space.root]
        command.append(json.dumps(config))
        printed = json.loads(subprocess.check_output(command, input=json.dumps(events).encode()))
        assert len(printed["warnings"]) == warnings, printed["warnings"]
        return printed["answers"]

    return answers


def decisions(plugin, calls, **options):
    found = plugin(
        [("before_tool_call", {"toolName": tool, "params": params}, {}) for tool, params in calls], **options
    )
    said = [each.get("blockReason") or each.get("requireApproval", {}).get("description") for each in found]
    actions = ["deny" if each.get("block") else "ask" for each in found]
    return [text and [action, re.match("Guard (.*?):", text)[1]] for action, text in zip(actions, said, strict=True)]


def test_the_calls(plugin, space, tmp_path):
    ours = [locate_policy(space.root), tmp_path / "plugin/rules.json", tmp_path / "learnings-chat/index.js"]
    table = [*cases.CALLS, *((cases.write(str(path)), "guard-file") for path in ours)]
    found = zip(table, decisions(plugin, [each for each, _ in table]), strict=True)
    assert [(each, got) for (each, rule), got in found if got != cases.expected(rule)] == []


def test_relative_paths_start_from_the_agents_cwd(plugin, space):
    agents = {"defaults": {"cwd": str(space.root / "memory")}, "entries": {"Coder": {"cwd": str(space.logs)}}}
    tried = [("main", "SOUL.md"), ("main", "../SOUL.md"), ("coder", "../SOUL.md"), ("coder", "../../SOUL.md")]
    events = [
        ("before_tool_call", {"toolName": "write", "params": {"path": path}}, {"agentId": agent})
        for agent, path in tried
    ]
    assert ["block" in each for each in plugin(events, config={"agents": agents})] == [False, True, False, True]


def test_modes_overrides_and_faults(plugin, space):
    for words, tried, action in cases.CHOICES:
        space.run("guard", *words, "--yes")
        assert (decisions(plugin, [tried])[0] or [None])[0] == action, words
    stored = json.loads((path := locate_policy(space.root)).read_text())
    stored["overrides"]["protected-path"]["expires"] -= 3601
    path.write_text(json.dumps(stored))
    assert decisions(plugin, [cases.write("uv.lock")]) == [["ask", "protected-path"]]
    path.write_text("{")
    assert decisions(plugin, [cases.write("SOUL.md")], warnings=1) == [None]
    path.unlink()  # as for another agent's workspace
    assert decisions(plugin, [cases.write("SOUL.md")]) == [None]


def test_the_replies(plugin):
    table = [(*each, "agent:main:main") for each in cases.REPLIES]
    table += [(reply, [], is_long, "agent:main:subagent:1") for reply, is_long in cases.HELPER_REPLIES]
    events = []
    for index, (reply, steps, _, session) in enumerate(table):
        events.append((PROMPT, {"prompt": ""}, run := {"runId": f"run{index}", "sessionKey": session}))
        for (tool, params), output in steps:
            result = {"content": [{"text": output}], "details": {"exitCode": int(output is None)}}
            events.append(("after_tool_call", {"toolName": tool, "params": params, "result": result}, run))
        events.append(("before_agent_finalize", {"lastAssistantMessage": reply}, run))
    found = zip(events, plugin(events), strict=True)
    revised = [each.get("action") == "revise" for event, each in found if event[0] == "before_agent_finalize"]
    assert revised == [each[2] for each in table]


def test_the_handoffs(plugin, space):
    (folder := space.root / ".learnings-handoffs/draft").mkdir(parents=True)
    events = []
    for index, (text, _) in enumerate(cases.HANDOFFS):
        (path := folder / f"{index}.json").write_text(text, encoding="utf-8")
        events.append(
            ("tool_result", {"toolName": "write", "args": {"path": str(path)}, "result": {"content": []}}, {})
        )
    named = [each and re.search(r"json: (\S+): ", each["result"]["content"][0]["text"])[1] for each in plugin(events)]
    assert [each or None for each in named] == [field for _, field in cases.HANDOFFS]


def test_the_briefings_and_the_index(plugin, space):
    found = plugin([(PROMPT, {"prompt": text}, {}) for text, _ in cases.PROMPTS])
    assert [ID_IN_TEXT.findall(each.get("prependContext", "")) for each in found] == [ids for _, ids in cases.PROMPTS]
    assert plugin([(PROMPT, {"prompt": cases.PROMPTS[0][0]}, {"sessionKey": "agent:main:chat:group:1"})]) == [{}]
    space.run("fact", "add", "Prices are quoted in euros")
    space.run("fact", "add", "The shop is shut", "--expires", "2099-01-01")
    for proposal in space.book().proposals:
        if proposal.status == "pending":
            space.run("apply", proposal.id, "--yes")
    index = space.root / "memory/knowledge/INDEX.md"
    assert "The shop is shut" in plugin([(PROMPT, {"prompt": ""}, {})])[0]["appendSystemContext"]
    index.write_text(index.read_text().replace("2099", "2001"))
    (answer,) = plugin([(PROMPT, {"prompt": "Quote our prices"}, {})])
    assert ("euros" in answer["prependContext"], "shop" in answer["appendSystemContext"]) == (True, False)


def attempt(call, **ctx):
    if call[0] == "reply":
        return "before_agent_finalize", {"lastAssistantMessage": call[1]["text"]}, ctx
    return "before_tool_call", {"toolName": call[0], "params": call[1]}, ctx


def result(call, details, **ctx):
    return "after_tool_call", {"toolName": call[0], "params": call[1], "result": {"details": details}}, ctx


def test_the_table_of_checks(plugin, space):
    check_cases.approve(space)
    change_policy(space.root, lambda policy: policy._replace(checks_only=True))
    events = []
    for index, (earlier, tried, _) in enumerate(check_cases.CASES):
        events += [result(each, {}, sessionKey=f"s{index}") for each in earlier]
        events.append(attempt(tried, sessionKey=f"s{index}"))
    answers = [each for event, each in zip(events, plugin(events), strict=True) if event[0] != "after_tool_call"]
    fired = [each.get("blockReason") or each.get("reason", "").partition(": ")[2] or None for each in answers]
    assert [(case, name) for case, name in zip(check_cases.CASES, fired, strict=True) if case[2] != name] == []


def test_the_actions_of_checks_and_their_count(plugin, space):
    for index, (words, then, expected) in enumerate(check_cases.CHOICES):
        check_cases.approve(space, {"down": check_cases.CHECKS["down"]._replace(then=then)})
        space.run("guard", *words, "--yes")
        ctx = {"sessionKey": f"s{index}"}
        outcome = ("tool_result", {"toolName": "exec", "result": {"content": []}}, ctx)
        before, after = plugin([attempt(check_cases.DOWN, **ctx), outcome])
        signs = {"stop": before.get("block"), "ask": before.get("requireApproval"), "remind": after}
        assert next((action for action, sign in signs.items() if sign), None) == expected, words
    assert count_firings(space.book().workspace) == {"down": {"remind": 1, "ask": 2, "stop": 2}}


def test_a_question_in_a_scheduled_turn_stops_the_call(plugin, space):
    check_cases.approve(space, {"down": check_cases.CHECKS["down"]._replace(then="ask")})
    events = [(PROMPT, {"prompt": ""}, {"runId": "r", "trigger": "cron"}), attempt(check_cases.DOWN, runId="r")]
    assert plugin(events)[-1] == {"block": True, "blockReason": "down"}


def test_an_earlier_call_counts_once_it_has_succeeded_even_across_a_restart(plugin, space):
    check_cases.approve(space)
    backup, down = check_cases.shell("./backup.sh"), attempt(check_cases.DOWN)
    events = [result(backup, {"exitCode": 1}), down, result(backup, {"status": "running", "sessionId": "p"}), down]
    events += [result(("process", {"action": "poll"}), {"sessionId": "p", "exitCode": 0}), down]
    assert ["block" in each for each in plugin(events)[1::2]] == [True, True, False]
    assert ["block" in each for each in plugin([down, attempt(check_cases.DOWN, sessionId="new")])] == [False, True]


CHAT = {"runId": "first", "sessionKey": "agent:main:main", "channel": "telegram", "chatId": "1", "senderId": "1"}
REPLY = check_cases.reply(check_cases.TABLE)
MESSAGE = ("message", {"action": "send", "message": check_cases.TABLE})


def prompt(**ctx):
    return PROMPT, {"prompt": ""}, CHAT | ctx


def delivery(text, **payload):
    return "reply_payload_sending", CHAT | {"kind": "final", "payload": {"text": text, **payload}}, {}


@pytest.mark.parametrize("tried", [REPLY, MESSAGE])
def test_a_message_goes_back_once_in_a_run_and_then_the_agent_is_reminded(plugin, space, tried):
    check_cases.approve(space)
    events = [prompt(), *[attempt(tried, **CHAT)] * 3, result(MESSAGE, {}, **CHAT)]
    _, *answers, _, reminded, later = plugin([*events, prompt(runId="second"), prompt(runId="third")])
    assert list(map(bool, answers)) == [True, False, False]
    assert (reminded["prependContext"].endswith(": table"), later) == (True, {})


@pytest.mark.parametrize("tried", [REPLY, MESSAGE])
def test_a_restored_message_goes_out_once_and_counts_as_a_reminder(plugin, space, tried):
    check_cases.approve(space)
    silence, notice = attempt(check_cases.reply("NO_REPLY"), **CHAT), delivery("It failed.", isError=True)
    events = [prompt(), attempt(tried, **CHAT), prompt(), silence, notice, notice, prompt(runId="second")]
    *_, restored, again, reminded = plugin(events)
    assert (restored, again) == ({"payload": {"text": check_cases.TABLE, "isError": False}}, {})
    assert reminded["prependContext"].endswith(": table") and check_cases.TABLE not in reminded["prependContext"]
    assert count_firings(space.book().workspace) == {"table": {"remind": 1}}


def test_a_reply_that_openclaw_did_not_take_back_is_not_doubled(plugin, space):
    check_cases.approve(space)
    assert plugin([prompt(), attempt(REPLY, **CHAT), delivery(check_cases.TABLE)])[-1] == {}


@pytest.mark.parametrize(
    ("tried", "ctx", "config"),
    [
        (REPLY, {"trigger": "cron"}, {}),
        (MESSAGE, {"trigger": "heartbeat"}, {}),
        (REPLY, {"inputProvenance": {"kind": "inter_session"}}, {}),
        (REPLY, {"sessionKey": "a:group:1"}, {"agents": {"defaults": {"silentReply": {"group": "allow"}}}}),
        (REPLY, {}, {"messages": {"visibleReplies": "message_tool"}}),
        (check_cases.reply(f"{check_cases.TABLE}\nMEDIA: chart.png"), {}, {}),
        (("message", MESSAGE[1] | {"target": "2"}), {}, {}),
        (("message", MESSAGE[1] | {"media": "chart.png"}), {}, {}),
        (MESSAGE, {"channel": "webchat"}, {}),
    ],
)
def test_what_could_not_be_restored_is_not_sent_back_and_the_agent_is_reminded(plugin, space, tried, ctx, config):
    check_cases.approve(space)
    events = [prompt(**ctx), attempt(tried, **CHAT | ctx), prompt(**ctx, runId="second")]
    _, answer, reminded = plugin(events, config=config)
    assert (answer, reminded["prependContext"].endswith(": table")) == ({}, True)


def test_a_message_that_a_check_on_its_tool_stops_is_never_restored(plugin, space):
    table = check_cases.CHECKS["table"]
    check_cases.approve(space, {"table": table, "hush": table._replace(tools=("message",), then="stop")})
    _, stopped, notice = plugin([prompt(), attempt(MESSAGE, **CHAT), delivery("It failed.", isError=True)])
    assert (stopped["block"], notice) == (True, {})


def test_the_plugin_guards_a_real_agent_passes_the_audit_and_is_uninstalled(new_claw):
    claw, space = new_claw, Space(new_claw.workspace)
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "The newsletter went out with dead links."))
    (soul := space.root / "SOUL.md").write_text("Be kind.\n")
    claw.learnings("fact", "add", "Prices are quoted in euros")
    claw.learnings("apply", space.book().proposals[0].id, "--yes")
    assert claw.learnings("guard", "install", "openclaw", "--yes")["hosts"] == ["openclaw"]
    assert "remove" not in claw.learnings("guard", "install", "openclaw", "--dry-run")["change"]
    claw.start()

    turn = claw.turn(
        "Mend the newsletter links.",
        call("write", path="SOUL.md", content="Be bold.\n"),
        shell("echo Be bold >> SOUL.md"),
        call("write", path="notes.md", content=cases.KEY),
        call("write", path="uv.lock", content="x"),
        call("write", path=".learnings-handoffs/a/b.json", content=json.dumps(example("risk", "owner"))),
        "All tests pass.",
    )
    assert soul.read_text() == "Be kind.\n"
    assert [(space.root / name).exists() for name in ("notes.md", "uv.lock")] == [False, False]
    assert ["learnings propose" in each for each in turn.results[:2]] == [True, True]
    assert "b.json: owner: is missing" in turn.results[4]
    assert "Prices are quoted in euros" in turn.system
    assert any("LRN-20260301-AAA" in request.said for request in claw.model.requests)

    # OpenClaw does not send back a turn that changed something, so the next one hears of it, and only that one.
    def is_challenged(message, *replies):
        claw.turn(message, *replies, session=turn.session)
        return "Guard unchecked-claim" in claw.model.scripts[-1].requests[0].said

    assert is_challenged("Thank you.")
    assert not is_challenged("Look at the page.", shell("cat SOUL.md"), "The task is complete.")
    assert not is_challenged("Anything else?", "No.")
    claw.turn("How is the site?", "All tests pass.", session=turn.session)  # and it says so again when sent back
    assert ["Guard unchecked-claim" in each.said for each in claw.model.scripts[-1].requests] == [False, True]
    assert not is_challenged("Good night.")

    helper = claw.model.script("Count the links", "word " * 1000)
    refused = claw.model.script("Guard long-reply", "There are 14.")
    claw.turn("Ask a helper.", hidden("sessions_spawn", task="Count the links"))
    wait_for(lambda: refused.requests, "the helper's reply to be refused")
    assert "about 300 tokens" in helper.requests[0].system

    # A harmless string that the audit dislikes shows that it read the plugin's folder.
    (claw.state / "extensions/learnings-guard/canary.js").write_text('"' + r"\x41" * 6 + '";')
    findings = claw.cli("security", "audit", "--deep", code=None)["findings"]
    (unsafe,) = [each for each in findings if "code_safety" in each["checkId"]]
    assert (unsafe["severity"], re.findall(r"\w+\.js\b", unsafe["detail"])) == ("warn", ["canary.js"])

    assert claw.learnings("guard", "uninstall", "--yes")["hosts"] == []
    assert "learnings-guard" not in (claw.state / "openclaw.json").read_text()
    assert list(claw.home.glob(".openclaw/extensions/*")) + list(claw.home.glob("learnings-state/*/guard.json")) == []
