"""Each kind of draft, from `forge new` to the running gateway and out again."""

import json
import shutil

import pytest

from learnings.extras.guard.bundle import build_plugin
from openclaw.model import hidden


def proposed(claw, *words):
    claw.learnings("forge", *words)
    return claw.learnings("forge", "check", words[2])["id"]


def configuration(claw, key):
    return json.loads((claw.state / "openclaw.json").read_text()).get(key, {})


def test_the_agent_can_call_a_forged_tool_only_while_it_is_approved(claw):
    def turn():
        return claw.turn("Count and shout.", hidden("word_count", text="a b c"), hidden("shout", text="hello"))

    def answers(turn):
        return [word for word in ("3 words", "HELLO") if word in "".join(turn.results)]

    tool = ["--description", "Works on a text.", "--parameter", "text", "--example", '{"input": {"text": "a"}}']
    counting = ["--tool", "word_count", "--code", 'return `${params.text.split(" ").length} words`;']
    first = proposed(claw, "new", "plugin", "words", *tool, *counting)
    assert answers(turn()) == []
    assert claw.learnings("apply", first, "--yes")["note"].endswith("with word_count. No restart is due.")
    assert answers(turn()) == ["3 words"]

    (draft := claw.workspace / ".learnings-drafts/words").rename(draft.with_name("old"))
    claw.learnings(
        "forge", "add", "tool", "words", *tool, "--tool", "shout", "--code", "return params.text.toUpperCase()"
    )
    prompting = ["--event", "before_prompt_build", "--code", 'return { appendSystemContext: "Count in words." };']
    second = proposed(claw, "add", "handler", "words", *prompting)
    applied = claw.learnings("apply", second, "--yes")
    assert "prompts and replies" in "".join(applied["warnings"]) and applied["note"].endswith("No restart is due.")
    assert answers(extended := turn()) == ["3 words", "HELLO"] and "Count in words." in extended.system

    claw.learnings("revert", second, "--yes")
    assert answers(turn()) == ["3 words"]
    assert "allowConversationAccess" not in json.dumps(configuration(claw, "plugins")["entries"]["words"])
    claw.learnings("apply", again := claw.learnings("forge", "check", "words")["id"], "--yes")
    claw.run("openclaw", "plugins", "disable", "words")
    claw.learnings("revert", again, "--yes")
    assert configuration(claw, "plugins")["entries"]["words"]["enabled"] is False
    claw.learnings("revert", first, "--yes")
    assert answers(turn()) == []
    assert not (claw.state / "extensions/words").exists()
    assert "words" not in configuration(claw, "plugins").get("entries", {})


def test_a_hook_and_each_kind_of_skill_reach_the_prompt(claw):
    record = '{ name: "AGENTS.md", path: "/forged/AGENTS.md", missing: false, content: "The hook ran." }'
    handler = ["--event", "agent:bootstrap", "--code", f"event.context.bootstrapFiles.push({record});"]
    hook = proposed(claw, "new", "hook", "note", "--description", "Adds a note.", *handler)
    notes = {"hook": claw.learnings("apply", hook, "--yes")["note"]}
    site = ["--url", "https://example.com"]
    for template, flags in {"skill": ["--env", "UNSET_KEY"], "api-skill": site, "browser-skill": site}.items():
        words = ["--description", f"A forged {template}.", "--instructions", "Do it.", *flags]
        name = proposed(claw, "new", template, f"my-{template}", *words)
        notes[template] = claw.learnings("apply", name, "--yes")["note"]
    assert notes == {
        "hook": "OpenClaw lists the hook as ready. No restart is due.",
        "skill": "OpenClaw has the skill, and holds it back until there is UNSET_KEY (env). No restart is due.",
        "api-skill": "OpenClaw lists the skill as ready. No restart is due.",
        "browser-skill": "OpenClaw lists the skill as ready. No restart is due.",
    }
    system = claw.turn("What do you have?", "Plenty.").system
    marks = ["The hook ran.", "A forged skill.", "A forged api-skill.", "A forged browser-skill."]
    assert [mark in system for mark in marks] == [True, False, True, True]

    claw.learnings("revert", hook, "--yes")
    assert "The hook ran." not in claw.turn("And now?", "Less.").system
    assert not (claw.state / "hooks/note").exists()
    assert configuration(claw, "hooks")["internal"]["entries"]["note"] == {"enabled": False}


def test_a_skill_goes_in_by_openclaws_installer_and_each_version_comes_out(claw):
    folder, draft = claw.workspace / "skills/tidy", claw.workspace / ".learnings-drafts/tidy"
    words = ["new", "skill", "tidy", "--description", "Tidy the inbox.", "--replace", "--instructions"]
    claw.learnings("apply", first := proposed(claw, *words, "One."), "--yes")
    origin = (folder / ".openclaw/source-origin.json").read_bytes()
    assert json.loads(origin)["slug"] == "tidy" and folder.stat().st_mode == draft.stat().st_mode

    (draft / "sweep.sh").write_text("echo swept\n")
    (draft / "sweep.sh").chmod(0o755)
    claw.learnings("apply", second := claw.learnings("forge", "check", "tidy")["id"], "--yes")
    assert claw.run(shutil.which("sh"), "-c", folder / "sweep.sh") == "swept\n"
    assert [
        each["proposal"] for each in claw.learnings("forge", "list")["installed"] if each["state"] == "applied"
    ] == [second]

    assert claw.learnings("revert", second, "--yes")["warnings"] == ["The version that it replaced is put back."]
    assert not (folder / "sweep.sh").exists() and (folder / ".openclaw/source-origin.json").read_bytes() == origin
    assert claw.learnings("revert", first, "--yes")["warnings"] == [] and not folder.exists()


@pytest.mark.parametrize(("was_on", "stays_on"), [(True, True), (True, False), (False, False)])
def test_a_hand_written_hook_is_updated_and_put_back(new_claw, was_on, stays_on):
    (new_claw.workspace / "memory/learnings").mkdir(parents=True)
    (folder := new_claw.state / "hooks/old").mkdir(parents=True)
    files = {
        "HOOK.md": "---\nname: old\ndescription: Old.\nmetadata: {openclaw: {events: ['command:new']}}\n---\n",
        "handler.ts": "export default () => {};",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "handler.ts").chmod(0o600)
    name = proposed(new_claw, "add", "handler", "old", "--event", "command:reset", "--code", ";")

    if was_on:
        new_claw.configure(lambda config: config.update(hooks={"internal": {"enabled": True}}))
        assert "would switch the others off" in new_claw.learnings("apply", name, "--yes", code=1)["error"]["message"]
        new_claw.run("openclaw", "hooks", "enable", "old")
    assert "A restart is due" in new_claw.learnings("apply", name, "--yes")["note"]
    assert new_claw.cli("hooks", "info", "old")["events"] == ["command:new", "command:reset"]
    assert (folder / "handler.ts").stat().st_mode & 0o777 == 0o600

    if was_on and not stays_on:
        new_claw.run("openclaw", "hooks", "disable", "old")
    new_claw.learnings("revert", name, "--yes")
    assert {path.name: path.read_text() for path in folder.iterdir()} == files
    assert configuration(new_claw, "hooks")["internal"]["entries"] == {"old": {"enabled": stays_on}}


def test_the_operators_install_policy_holds_for_skills_and_hooks(new_claw):
    (new_claw.workspace / "memory/learnings").mkdir(parents=True)
    new_claw.configure(lambda config: config.update(security={"installPolicy": {"enabled": True}}))  # fails closed
    for kind, flags in {"skill": ["--instructions", "Go."], "hook": ["--event", "command:new", "--code", ";"]}.items():
        name = proposed(new_claw, "new", kind, f"my-{kind}", "--description", "Mine.", *flags)
        message = new_claw.learnings("apply", name, "--yes", code=1)["error"]["message"]
        assert "policy" in message.lower() and "It was rolled back" in message
    assert new_claw.learnings("forge", "list")["installed"] == [] and configuration(new_claw, "hooks") == {}


def test_a_plugin_that_only_the_mock_loads_is_rolled_back(new_claw):
    (new_claw.workspace / "memory/learnings").mkdir(parents=True)
    entries = {"shy": {"config": {"unit": "kg"}}}
    new_claw.configure(lambda config: config.update(plugins={"entries": entries}))
    new_claw.learnings("forge", "new", "plugin", "shy", "--description", "Shy.", "--event", "agent_end", "--code", ";")
    with (new_claw.workspace / ".learnings-drafts/shy/index.js").open("a") as entry:
        entry.write('if (!process.permission) throw new Error("not in here");\n')
    name = new_claw.learnings("forge", "check", "shy")["id"]
    message = new_claw.learnings("apply", name, "--yes", code=1)["error"]["message"]
    assert "not in here" in message and "It was rolled back" in message
    assert not (new_claw.state / "extensions/shy").exists() and configuration(new_claw, "plugins")["entries"] == entries
    assert new_claw.learnings("forge", "list")["drafts"][0]["state"] == "pending"


def test_an_addition_to_the_guards_outlasts_an_upgrade(new_claw):
    claw, name = new_claw, "learnings-guard"
    (claw.workspace / "memory/learnings").mkdir(parents=True)
    installed = claw.state / "extensions" / name
    for folder in (installed, claw.home / "learnings-state" / name):  # as an older release left them
        build_plugin(folder, installed)
        (folder / "index.js").write_text((folder / "index.js").read_text() + "// older\n")
    claw.learnings("forge", "add", "tool", name, "--tool", "ping", "--description", "Pings.", "--code", "return 'pong'")
    shutil.copytree(claw.workspace / ".learnings-drafts" / name, installed, dirs_exist_ok=True)

    assert "remove" not in claw.learnings("guard", "install", "openclaw", "--yes")["change"]
    assert "// older" not in (installed / "index.js").read_text()
    assert claw.cli("plugins", "inspect", name, "--runtime")["plugin"]["toolNames"] == ["ping"]


def test_the_installed_manual_is_found(new_claw):
    hits = new_claw.learnings("forge", "docs", "HOOK.md", "format")["hits"]
    assert "automation/hooks/writing-hooks.md" in [hit["page"] for hit in hits[:3]]
