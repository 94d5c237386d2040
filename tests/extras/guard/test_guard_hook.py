"""`guard hook`, and installing it in Claude Code."""

import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import guard_cases as cases
from learnings.base.state import find_state_root
from learnings.extras.guard.bundle import build_plugin
from learnings.extras.guard.policy import locate_policy
from learnings.extras.guard.shell import parse_commands
from learnings.hosts.openclaw_config import find_config_path, find_openclaw_folder
from learnings.logs.vocabulary import ID_IN_TEXT
from support import run

SETTINGS = ".claude/settings.local.json"


@pytest.fixture
def guarded(space):
    cases.furnish(space)
    space.run("guard", "install", "claude-code", "--yes")
    return space


def hook(space, name, **fields):
    result = space.run("guard", "hook", input=json.dumps({"hook_event_name": name, "cwd": str(space.root), **fields}))
    assert result.stderr == ""
    return json.loads(result.stdout or "{}")


def context(space, name, **fields):
    return hook(space, name, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")


def decision(space, call):
    if answer := hook(space, "PreToolUse", tool_name=call[0], tool_input=call[1]).get("hookSpecificOutput"):
        return [answer["permissionDecision"], re.match("Guard (.*?):", answer["permissionDecisionReason"])[1]]
    return None


@pytest.mark.parametrize("tool", ["Monitor", "PowerShell"])
def test_claude_code_sends_us_each_tool_that_runs_a_command(guarded, tool):
    (group,) = json.loads((guarded.root / SETTINGS).read_text())["hooks"]["PreToolUse"]
    assert re.fullmatch(group["matcher"], tool)


def test_a_backslash_in_powershell_is_part_of_the_path(guarded):
    assert decision(guarded, ("PowerShell", {"command": r"'x' | Out-File .\SOUL.md"})) == ["deny", "identity-file"]


def transcript(space, reply, steps):
    """An earlier turn, in which the tests passed, and then this one."""
    records = []
    for turn, (calls, last) in enumerate([([(cases.TEST, "")], "Hello."), (steps, reply)]):
        records.append(("user", "Go on."))
        for index, ((tool, arguments), output) in enumerate(calls):
            result = {"tool_use_id": f"{turn}.{index}", "content": output or "", "is_error": output is None}
            records.append(
                ("assistant", [{"type": "tool_use", "id": f"{turn}.{index}", "name": tool, "input": arguments}])
            )
            records.append(("user", [{"type": "tool_result", **result}]))
        records.append(("assistant", [{"type": "text", "text": last}]))
    lines = [json.dumps({"type": role, "message": {"role": role, "content": content}}) for role, content in records]
    (path := space.root.parent / "transcript.jsonl").write_text("\n".join([*lines, '{"type": "sys']))
    return str(path)


def test_the_calls(guarded):
    found = [(call, decision(guarded, call), cases.expected(rule)) for call, rule in cases.CALLS]
    assert [each for each in found if each[1] != each[2]] == []


def test_a_refusal_points_to_propose_and_never_to_an_override(guarded):
    answer = str(
        hook(guarded, "PreToolUse", tool_name="Write", tool_input={"file_path": str(guarded.root / "SOUL.md")})
    )
    assert ("learnings propose" in answer, "override" in answer) == (True, False)
    assert decision(guarded, cases.write(str(locate_policy(guarded.root)))) == ["deny", "guard-file"]


@pytest.mark.parametrize(("reply", "steps", "is_challenged"), cases.REPLIES)
def test_a_claim_is_challenged_once(space, reply, steps, is_challenged):
    path = transcript(space, reply, steps)
    assert hook(space, "Stop", transcript_path=path).get("decision") == ("block" if is_challenged else None)
    assert hook(space, "Stop", transcript_path=path, stop_hook_active=True) == {}


def test_no_claim_is_challenged_without_a_transcript_or_in_warn_mode(guarded):
    assert hook(guarded, "Stop", transcript_path="gone.jsonl", last_assistant_message="All tests pass.") == {}
    guarded.run("guard", "mode", "warn", "--yes")
    assert list(hook(guarded, "Stop", transcript_path=transcript(guarded, "All tests pass.", []))) == ["systemMessage"]


def test_a_long_reply_is_refused_once_and_only_from_a_helper(space):
    for reply, is_refused in cases.HELPER_REPLIES:
        for fields in ({"last_assistant_message": reply}, {"agent_transcript_path": transcript(space, reply, [])}):
            assert ("long-reply" in hook(space, "SubagentStop", **fields).get("reason", "")) == is_refused
        assert hook(space, "SubagentStop", last_assistant_message=reply, stop_hook_active=True) == {}
        assert hook(space, "Stop", last_assistant_message=reply) == {}


def test_a_handoff_is_checked_once_written(space):
    (path := space.root / ".learnings-handoffs/draft/checker.json").parent.mkdir(parents=True)
    for text, field in cases.HANDOFFS:
        path.write_text(text, encoding="utf-8")
        said = context(space, "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)})
        assert f"checker.json: {field}: " in said if field else said == ""
    path.rename(space.root / "other.json")
    assert context(space, "PostToolUse", tool_name="Write", tool_input={"file_path": "other.json"}) == ""


def test_prompts_are_briefed(guarded):
    found = [(text, ID_IN_TEXT.findall(context(guarded, "UserPromptSubmit", prompt=text))) for text, _ in cases.PROMPTS]
    assert found == cases.PROMPTS


def test_a_session_starts_with_what_was_approved(space):
    space.run("fact", "add", "Prices are quoted in euros")
    assert context(space, "SessionStart") == ""
    (proposal,) = space.book().proposals
    space.run("apply", proposal.id, "--yes")
    assert "Prices are quoted in euros" in context(space, "SessionStart")


def test_the_reminder_before_compaction_is_plain_text(space):
    assert space.run("guard", "hook", input='{"hook_event_name": "PreCompact"}').stdout.startswith(
        "Keep in the summary"
    )


def test_modes_and_overrides(guarded):
    for words, call, action in cases.CHOICES:
        guarded.run("guard", *words, "--yes")
        assert (decision(guarded, call) or [None])[0] == action, words


def test_an_override_expires_and_keeps_no_secret(guarded):
    guarded.run("guard", "override", "chmod-777", "--reason", f"for {cases.KEY}", "--yes")
    assert re.search(r"chmod-777 is lifted until .*: for \[REDACTED\]", guarded.run("guard", "status").output)
    stored = json.loads((path := locate_policy(guarded.root)).read_text())
    stored["overrides"]["chmod-777"]["expires"] -= 3601
    path.write_text(json.dumps(stored))
    assert decision(guarded, cases.shell("chmod 777 f")) == ["deny", "chmod-777"]
    assert guarded.json("guard", "status")["overrides"] == []
    for duration in ("forever", "0h", "366d"):
        guarded.run("guard", "override", "chmod-777", "--for", duration, "--yes", code=2)


@pytest.mark.parametrize("words", [["install", "claude-code"], ["uninstall"], ["mode", "off"], ["override", "secret"]])
def test_only_the_maintainer_changes_the_guards(guarded, monkeypatch, words):
    before = guarded.snapshot(), locate_policy(guarded.root).read_bytes()
    assert "would" in guarded.run("guard", *words, "--dry-run").output
    assert guarded.json("guard", *words, code=1)["error"]["code"] == "needs-yes"
    monkeypatch.setenv("CLAUDECODE", "1")
    assert guarded.json("guard", *words, "--yes", code=1)["error"]["code"] == "agent-shell"
    assert (guarded.snapshot(), locate_policy(guarded.root).read_bytes()) == before


def test_an_edit_of_the_settings_counts_only_once_the_maintainer_installs_again(guarded):
    (guarded.root / "learnings.yaml").write_text("not: [valid")
    assert decision(guarded, cases.write("uv.lock"))
    (guarded.root / "learnings.yaml").write_text("guard:\n  protected: [contracts/*.pdf]\n")
    assert decision(guarded, cases.write("uv.lock"))
    assert guarded.json("guard", "status")["settings_changed"]
    guarded.run("guard", "install", "claude-code", "--yes")
    assert [bool(decision(guarded, cases.write(name))) for name in ("uv.lock", "contracts/a.pdf")] == [False, True]


def test_a_fault_of_its_own_blocks_nothing(guarded):
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push -f"}})
    texts = ["", "[]", b"\xff{", '{"hook_event_name": "PreToolUse"}', event.replace("git push -f", "$(" * 5000)]
    results = [guarded.run("guard", "hook", input=text) for text in texts]
    results += [run("guard", "hook", *words, input=event) for words in (["--new"], ["-w"], ["-w", "gone"])]
    for damage in ("{", '{"version": 2}', locate_policy(guarded.root).read_text().replace('"gate"', '"of"')):
        locate_policy(guarded.root).write_text(damage)
        results.append(guarded.run("guard", "hook", input=event))
    assert [list(json.loads(each.stdout)) for each in results] == [["systemMessage"]] * 11
    assert hook(guarded, "SomethingNew") == {}


@given(st.lists(st.sampled_from([*"'\"`$()<>|&;#\\\n a-=\0", "<<", "$(", "sh -c ", "sudo "]), max_size=30))
def test_any_text_can_be_split_and_a_quoted_command_is_never_run(parts):
    list(parse_commands(text := "".join(parts)))
    quoted = "'" + f"{text}\nrm -rf y".replace("'", "'\\''") + "'"
    assert [each.words[0] for each in parse_commands(f"echo {quoted}") if each.words] == ["echo"]


def test_the_installed_command_answers_in_a_shell(tmp_path):
    (root := tmp_path / "it's a $folder").mkdir()
    run("guard", "install", "claude-code", "--yes", "-w", root)
    (group,) = json.loads((root / SETTINGS).read_text())["hooks"]["PreToolUse"]
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": str(root / "CLAUDE.md")},
    }
    printed = subprocess.check_output(group["hooks"][0]["command"], shell=True, input=json.dumps(event).encode())
    assert json.loads(printed)["hookSpecificOutput"]["permissionDecision"] == "deny"
    run("guard", "uninstall", "--yes", "-w", root)
    assert (list(root.iterdir()), locate_policy(root).exists()) == ([], False)


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_the_users_settings_come_back_as_they_were(space, indent, line_end):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say 好"}]}]}, "model": "any"}
    (path := space.root / SETTINGS).parent.mkdir()
    path.write_bytes(before := json.dumps(theirs, indent=indent, ensure_ascii=False).replace("\n", line_end).encode())
    for _ in range(2):
        assert space.json("guard", "install", "claude-code", "--yes")["hosts"] == ["claude-code"]
    assert len(json.loads(path.read_bytes())["hooks"]["Stop"]) == 2
    assert space.json("guard", "uninstall", "claude-code", "--yes")["hosts"] == []
    assert path.read_bytes() == before
    assert "Nothing to change" in space.run("guard", "uninstall").output


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": {"Stop": "say"}}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_read_are_left_alone(space, text):
    (path := space.root / SETTINGS).parent.mkdir()
    path.write_text(text)
    assert space.json("guard", "install", "claude-code", "--yes", code=2)["error"]["code"] == "bad-config"
    assert path.read_text() == text


def test_a_failed_install_in_openclaw_is_not_called_installed(space, monkeypatch):
    assert space.json("guard", "install", "openclaw", "--yes", code=2)["error"]["code"] == "no-agent"
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(space.root))
    assert space.json("guard", "install", "openclaw", "--yes", code=1)["error"]["code"] == "no-openclaw"
    assert space.json("guard", "status")["hosts"] == []


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_what_was_added_to_the_plugin_is_named_and_kept(space, verb):
    for folder in (
        find_state_root() / "learnings-guard",
        copy := find_openclaw_folder() / "extensions/learnings-guard",
    ):
        build_plugin(folder, find_openclaw_folder())
    find_config_path().write_text(json.dumps({"agents": {"defaults": {"workspace": str(space.root)}}}))
    assert "remove" not in space.json("guard", verb, "openclaw", "--dry-run")["change"]

    (copy / "tools").mkdir()
    for name in ("index.js", "tools/ping.js"):
        (copy / name).write_text("// mine")
    lost = "(index.js)" if verb == "install" else "(index.js, tools/ping.js)"
    assert f"{lost}, keeping a copy" in space.json("guard", verb, "openclaw", "--dry-run")["change"]
    said = space.run("guard", verb, "openclaw", "--yes", code=1).stderr  # there is no OpenClaw to go on with
    (kept,) = space.root.glob(".learnings-drafts/.kept/*")
    assert kept.name in said and (kept / "tools/ping.js").read_text() == "// mine"
