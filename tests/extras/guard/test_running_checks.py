"""The maintainer's own checks in `guard hook`, and which of them are in force."""

import json
import shutil

import pytest

import check_cases as cases
from learnings.base.state import locate_state_folder
from learnings.extras.guard.checks import count_firings, does_fire, is_guard_installed, sync_checks
from learnings.extras.guard.installing import PLUGIN
from learnings.extras.guard.policy import change_policy
from learnings.hosts.openclaw_config import find_config_path

RULE = "Back up before you take the stack down."


@pytest.fixture
def guarded(space):
    space.run("guard", "install", "claude-code", "--checks-only", "--yes")
    return space


def hook(space, name, call=("", {}), session="one", **fields):
    event = {"hook_event_name": name, "cwd": str(space.root), "session_id": session, **fields}
    result = space.run("guard", "hook", input=json.dumps(event | {"tool_name": call[0], "tool_input": call[1]}))
    assert result.stderr == ""
    answer = json.loads(result.stdout or "{}")
    return answer.get("hookSpecificOutput", answer)


def refusal(space, call=cases.DOWN, **fields):
    if call[0] == "reply":
        reason = hook(space, "Stop", last_assistant_message=call[1]["text"], **fields).get("reason")
        return reason and reason.partition(": ")[2]
    return hook(space, "PreToolUse", call, **fields).get("permissionDecisionReason")


def propose(space, rule=RULE, *flags):
    space.run("propose", rule, "--owner-asked", "--tool", "exec", "--when", "compose down", "--then", "stop", *flags)
    return space.book().proposals[-1].id


def test_the_table(guarded):
    cases.approve(guarded)
    found = []
    for index, (earlier, call, _) in enumerate(cases.CASES):
        for each in earlier:
            hook(guarded, "PostToolUse", each, session=index)
        found.append((earlier, call, refusal(guarded, call, session=index)))
    assert [each for each in found if each not in cases.CASES] == []


def test_the_backtest_gives_the_same_answers():
    for earlier, call, expected in cases.CASES:
        fired = [name for name, check in cases.CHECKS.items() if does_fire(check, *call, earlier)]
        assert fired == ([expected] if expected else []), call


def test_actions_modes_and_overrides_and_their_count(guarded):
    for words, then, expected in cases.CHOICES:
        cases.approve(guarded, {"down": cases.CHECKS["down"]._replace(then=then)})
        guarded.run("guard", *words, "--yes")
        answer = hook(guarded, "PreToolUse", cases.DOWN)
        action = {"deny": "stop", "ask": "ask", None: "remind"}[answer.get("permissionDecision")] if answer else None
        assert action == expected, words
    with (locate_state_folder(guarded.root) / "firings.jsonl").open("a") as file:
        file.write('{"version": 1, "che')
    assert count_firings(guarded.book().workspace) == {"down": {"remind": 1, "ask": 2, "stop": 2}}
    assert "choose from" in guarded.run("guard", "override", "guard-file", "--yes", code=2).stderr


def test_a_question_that_nobody_can_answer_stops_the_call(guarded):
    cases.approve(guarded, {"down": cases.CHECKS["down"]._replace(then="ask")})
    assert hook(guarded, "PreToolUse", cases.DOWN, permission_mode="dontAsk")["permissionDecision"] == "deny"


def test_a_call_in_the_background_has_not_yet_succeeded(guarded):
    cases.approve(guarded)
    hook(guarded, "PostToolUse", ("Bash", {"command": "./backup.sh", "run_in_background": True}))
    assert refusal(guarded) == "down"


def test_a_reply_goes_back_once_and_then_the_next_prompt_reminds(guarded):
    cases.approve(guarded)
    assert refusal(guarded, cases.reply(cases.TABLE)) == "table"
    assert hook(guarded, "UserPromptSubmit", prompt="Thanks") == {}
    assert refusal(guarded, cases.reply(cases.TABLE), stop_hook_active=True) is None
    told = [hook(guarded, "UserPromptSubmit", session=each, prompt="Thanks") for each in ("two", "one", "one")]
    assert [each.get("additionalContext", "").endswith(": table") for each in told] == [False, True, False]


def test_a_check_runs_from_apply_to_revert(guarded):
    name = propose(guarded)
    assert refusal(guarded) is None
    guarded.run("apply", name, "--yes")
    assert refusal(guarded) == RULE
    assert f"Check {name} (stop): {RULE}" in guarded.run("guard", "status").output
    guarded.run("revert", name, "--yes")
    assert refusal(guarded) is None


def test_removing_a_rule_warns_that_its_check_goes_too(guarded):
    guarded.run("apply", name := propose(guarded), "--yes")
    line = next(rule["line"] for rule in guarded.json("rules")["rules"] if rule["proposal"] == name)
    removal = guarded.json("propose", "--remove", f"AGENTS.md:{line}")["id"]
    assert guarded.json("apply", removal, "--yes")["warnings"] == [f"The check of {name} goes with its rule."]
    assert refusal(guarded) is None


def test_a_check_goes_with_the_rule_that_is_replaced(guarded):
    guarded.run("apply", propose(guarded), "--yes")
    guarded.run("propose", "Ask before stopping anything.", "--owner-asked", "--replaces", RULE)
    guarded.run("apply", successor := guarded.book().proposals[-1].id, "--yes")
    assert refusal(guarded) is None
    guarded.run("revert", successor, "--yes")
    assert refusal(guarded) == RULE


@pytest.mark.parametrize(
    ("old", "new"),
    [("then: stop", "then: remind"), ("compose down", "never"), ("applied", "reverted"), ("### Check", "### Notes")],
)
def test_an_edit_loosens_no_check(guarded, old, new):
    guarded.run("apply", propose(guarded), "--yes")
    path = guarded.logs / "PROMOTIONS.md"
    assert old in path.read_text()
    for text in (path.read_text().replace(old, new), ""):
        path.write_text(text)
        sync_checks(guarded.book())
        assert refusal(guarded) == RULE


def test_an_edit_adds_no_check(guarded):
    propose(guarded)
    path = guarded.logs / "PROMOTIONS.md"
    path.write_text(path.read_text().replace("pending", "applied"))
    guarded.run("guard", "install", "claude-code", "--yes")
    assert refusal(guarded) is None


def test_without_the_built_in_rules_only_the_guards_own_files_are_kept(guarded):
    ours = ("Write", {"file_path": str(locate_state_folder(guarded.root) / "checks.json")})
    assert refusal(guarded, ours).startswith("Guard guard-file")
    for flags, is_stopped in [([], False), (["--all-rules"], True)]:
        guarded.run("guard", "install", "claude-code", *flags, "--yes")
        assert bool(refusal(guarded, cases.shell("git push -f"))) == is_stopped


def test_hooks_from_before_checks_do_not_count_as_installed(guarded):
    assert is_guard_installed(guarded.book().workspace)
    path = guarded.root / ".claude/settings.local.json"
    path.write_text(path.read_text().replace('".*"', '"Bash|Write"'))
    assert not is_guard_installed(guarded.book().workspace)
    assert "too old to run checks" in guarded.run("guard", "status").output


def test_a_plugin_from_before_checks_does_not_count_as_installed(space):
    shutil.copytree(PLUGIN.source, PLUGIN.installed)
    find_config_path().write_text(json.dumps({"plugins": {"entries": {PLUGIN.name: {"enabled": True}}}}))
    change_policy(space.root, lambda policy: policy._replace(hosts={"openclaw": "here"}))
    assert is_guard_installed(space.book().workspace)
    (PLUGIN.installed / "enforcing.js").unlink()
    assert not is_guard_installed(space.book().workspace)
