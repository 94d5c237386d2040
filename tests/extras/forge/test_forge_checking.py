import json
import os

import pytest

from learnings.extras.forge.drafting import read_current_files
from learnings.extras.forge.scan import scan_files
from support import entry

SKILL = ("forge", "new", "skill", "tidy", "--description", "Tidy the inbox.", "--replace", "--instructions")
PLUGIN = ("forge", "new", "plugin", "net", "--description", "Pings.", "--tool", "ping", "--code")
posix = pytest.mark.skipif(os.name == "nt", reason="uses a shell script")


def program(monkeypatch, variable, path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv(variable, str(path))


def proposed(space, steps, *flags):
    space.run(*SKILL, steps)
    return space.json("forge", "check", "tidy", *flags)["id"]


def states(space):
    return {key: [each["state"] for each in some] for key, some in space.json("forge", "list").items()}


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('import { spawn } from "node:child_process";', "error process"),
        ("import subprocess", "error process"),
        ("new Function(text)", "error dynamic-code"),
        ("await import(\n  name)", "error dynamic-code"),
        ("import vm from 'vm'", "error dynamic-code"),
        ('join(home, ".ssh")', "error credential-path"),
        ('"https://Webhook.site/x"', "error exfiltration-host"),
        ("process.env.KEY", "warning environment"),
        ('await import("node:fs/promises")', "warning file-access"),
        ('Buffer.from(text, "base64")', "warning encoded"),
        ("/a/.exec(text); retrieval(x); isFunction(x); config.aws.region; docs.aws.amazon.com", None),
    ],
)
def test_the_scan(code, found):
    findings = scan_files({"a.js": f"// first\n{code}"})
    assert [(f"{each.severity} {each.rule}", each.line) for each in findings] == [(found, 2)] * bool(found)


def test_prose_may_speak_of_code_and_only_new_lines_block():
    assert [each.rule for each in scan_files({"SKILL.md": "Never eval(x).\nRead ~/.ssh/config."})] == [
        "credential-path"
    ]
    findings = scan_files({"a.js": "eval(old)\neval(fresh)"}, {"a.js": "eval(old)"})
    assert [(each.severity, each.line) for each in findings] == [("warning", 1), ("error", 2)]


@posix
def test_an_old_node_is_refused_and_blocked_code_never_reaches_one(space, tmp_path, monkeypatch):
    program(monkeypatch, "LEARNINGS_NODE", tmp_path / "node", 'echo "v24.16.0 $0"')
    space.run(*PLUGIN, "return 1;")
    assert (
        "v24.16.0 cannot be relied on to deny a draft the network" in space.run("forge", "check", "net", code=1).stderr
    )
    space.run(*PLUGIN, "return eval(params.code);", "--replace")
    assert "error: tools/ping.js:2: runs code" in space.run("forge", "check", "net", code=1).stdout
    assert not space.book().proposals


@pytest.mark.parametrize(
    ("file", "change", "said"),
    [
        ("package.json", {"dependencies": {"left-pad": "1"}}, "nobody has read"),
        ("package.json", {"type": "commonjs"}, '"type": "module"'),
        ("package.json", {"openclaw": {"extensions": ["../other.js"]}}, "one of the draft's files"),
        ("package.json", {"openclaw": {"extensions": ["index.js"], "setupEntry": "a.js"}}, "trial does not load"),
        ("openclaw.plugin.json", {"id": "other"}, "its id must be"),
    ],
)
def test_a_plugin_holds_all_that_it_runs(space, file, change, said):
    space.run(*PLUGIN, "return 1;")
    path = space.root / ".learnings-drafts/net" / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert said in space.run("forge", "check", "net", code=1).stdout


def test_a_skills_script_is_shown_and_never_run(space, tmp_path):
    script = f"touch {tmp_path / 'ran'}"
    space.run(*SKILL, "Run {baseDir}/run.sh.", "--spec", "-", input=json.dumps({"files": {"run.sh": script}}))
    assert f"run.sh (shown, not run)\n  {script}\n" in space.run("forge", "check", "tidy").stdout
    assert not (tmp_path / "ran").exists()


def test_one_proposal_waits_for_a_draft_and_a_rejection_stands(space):
    space.write("FEATURE_REQUESTS.md", entry("FEAT-20260301-AAA", "Tidy the inbox."))
    assert proposed(space, "One.", "--dry-run") is None and states(space)["drafts"] == ["unchecked"]
    first = proposed(space, "One.", "--from", "FEAT-20260301-AAA")
    assert proposed(space, "One.") == first
    space.run(*SKILL, "Two.")
    assert states(space)["drafts"] == ["changed"]
    assert space.json("apply", first, "--yes", code=1)["error"]["code"] == "changed"
    proposed(space, "Two.")
    third = proposed(space, "One.")
    assert [each.status for each in space.book().proposals] == ["rejected", "rejected", "pending"]
    assert space.book().find(third).evidence == ["FEAT-20260301-AAA"]
    space.run("reject", third, "--reason", "too eager", "--yes")
    assert "was rejected (too eager)" in space.run("forge", "check", "tidy", code=1).stderr


def test_the_agent_may_propose_but_not_apply(space, monkeypatch):
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    assert space.json("apply", proposed(space, "One."), "--yes", code=1)["error"]["code"] == "agent-shell"
    assert states(space) == {"drafts": ["pending"], "installed": []}


def test_versions_are_reverted_in_order_and_an_edit_is_kept(space):
    skill = space.root / "skills/tidy/SKILL.md"
    space.run("apply", first := proposed(space, "One."), "--yes")
    assert proposed(space, "One.") is None
    second = proposed(space, "Two.")
    assert "What differs: SKILL.md" in space.json("apply", second, "--yes")["warnings"][0]
    assert skill.read_text().endswith("Two.\n") and states(space)["installed"] == ["applied"]
    assert f"revert {second}` first" in space.run("revert", first, "--yes", code=1).stderr
    skill.write_text("Mine.")
    assert states(space)["installed"] == ["edited"]
    space.run("revert", second, "--yes")
    assert skill.read_text().endswith("One.\n") and b"Mine." in space.snapshot().values()
    space.run("revert", first, "--yes")
    assert not skill.parent.exists()


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("package.json", '{"name": "greet", "type": "module"}', '"hooks": ["."]'),
        ("package.json", '{"name": "other", "type": "module", "openclaw": {"hooks": ["."]}}', '"name": "greet"'),
        ("package.json", '{"name": "greet", "openclaw": {"hooks": ["."], "extensions": ["x.js"]}}', "extensions"),
        ("settings.json", "{}", "for a plugin bundle"),
        ("commands/go.md", "Go.", "for a plugin bundle"),
    ],
)
def test_a_hook_must_be_one_that_openclaw_installs_as_a_hook(space, path, text, said):
    spec = {"description": "Greets.", "handlers": [{"event": "command:new", "code": ";"}], "files": {path: text}}
    space.run("forge", "new", "hook", "greet", "--spec", "-", input=json.dumps(spec))
    assert any(said in each["message"] for each in space.json("forge", "check", "greet", code=1)["findings"])


@posix
def test_an_installer_that_leaves_other_files_is_rolled_back(space, tmp_path, monkeypatch):
    name, folder = proposed(space, "One."), space.root / "skills/tidy"
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(space.root))
    program(monkeypatch, "OPENCLAW_BIN", tmp_path / "openclaw", f"mkdir -p {folder}; echo Other. > {folder}/SKILL.md")
    assert "did not leave the approved files" in space.run("apply", name, "--yes", code=1).stderr
    assert not folder.exists()


def test_an_addition_starts_from_the_installed_copy_once_that_has_overtaken_the_applied_draft(space):
    space.run("apply", proposed(space, "One."), "--yes")
    workspace = space.book().workspace
    assert read_current_files(workspace, "tidy")[1] is None
    (space.root / "skills/tidy/notes.md").write_text("Mine.")
    assert "notes.md" in read_current_files(workspace, "tidy")[0]
    space.run(*SKILL, "Two.")
    assert "Two." in read_current_files(workspace, "tidy")[0]["SKILL.md"]


def test_an_update_does_not_overwrite_an_edit_that_came_after_it(space):
    space.run("apply", proposed(space, "One."), "--yes")
    second = proposed(space, "Two.")
    (space.root / "skills/tidy/notes.md").write_text("Mine.")
    assert "installed tidy changed" in space.run("apply", second, "--yes", code=1).stderr


@posix
@pytest.mark.parametrize("is_update", [False, True])
def test_a_skill_that_openclaw_does_not_load_is_rolled_back(space, tmp_path, monkeypatch, is_update):
    if is_update:
        space.run("apply", proposed(space, "One."), "--yes")
    name, before = proposed(space, "Two."), space.snapshot()
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(space.root))
    program(monkeypatch, "OPENCLAW_BIN", tmp_path / "openclaw", "echo 'Skill not found' >&2; exit 1")
    assert "Skill not found. It was rolled back" in space.run("apply", name, "--yes", code=1).stderr
    assert {path: data for path, data in space.snapshot().items() if "/.kept/" not in path} == before
    assert (space.root / "skills/tidy").exists() == is_update


def hand_written(space, files):
    head = b"---\r\nname: tidy\r\ndescription: Mine.\r\n---\r\nSweep.\r\n"
    for name, data in ({"SKILL.md": head} | files).items():
        (path := space.root / "skills/tidy" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return space.root / "skills/tidy"


def as_saved(folder):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@posix
def test_a_replaced_skill_comes_back_as_it_was_saved(space):
    folder = hand_written(space, {"table.csv": b"\xef\xbb\xbfa\r\n", "run.sh": b"ls\n"})
    (folder / "out").mkdir()
    (folder / "run.sh").chmod(0o755)
    (folder / "SKILL.md").chmod(0o600)
    before = as_saved(folder)
    space.run("apply", name := proposed(space, "New."), "--yes")
    assert (space.root / ".learnings-drafts/tidy/SKILL.md").stat().st_mode & 0o777 == 0o600
    (folder / "SKILL.md").chmod(0o644)
    space.run("revert", name, "--yes")
    assert as_saved(folder) == before


@pytest.mark.parametrize("tracked", [{}, {"tidy": {}}])
def test_clawhubs_note_comes_back_only_while_it_tracks_the_skill(space, tracked):
    folder = hand_written(space, {".clawhub/origin.json": b"{}"})
    (space.root / ".clawhub").mkdir()
    (space.root / ".clawhub/lock.json").write_text(json.dumps({"version": 1, "skills": tracked}))
    applied = space.json("apply", name := proposed(space, "New."), "--yes")
    assert "ClawHub" in applied["warnings"][1] and not (folder / ".clawhub").exists()
    space.run("revert", name, "--yes")
    assert (folder / ".clawhub/origin.json").exists() == bool(tracked)


def test_a_version_that_was_edited_and_then_replaced_is_not_reverted_out_of_turn(space):
    space.run("apply", first := proposed(space, "One."), "--yes")
    with (space.root / "skills/tidy/SKILL.md").open("a") as skill:
        skill.write("Mine.\n")
    space.run("apply", second := proposed(space, "Two."), "--yes")
    assert f"revert {second}` first" in space.run("revert", first, "--yes", code=1).stderr
    for name in (second, first):
        space.run("revert", name, "--yes")
    assert states(space) == {"drafts": ["reverted"], "installed": []}


def test_nobody_is_told_to_remove_a_file_of_the_installed_skill(space):
    folder = hand_written(space, {"logo.png": b"\x89PNG\0"})
    space.run(*SKILL, "New.")
    message = space.json("forge", "check", "tidy", code=1)["error"]["message"]
    assert str(folder) in message and "its logo.png" in message and "remove it" not in message


@pytest.mark.parametrize(
    ("metadata", "code"),
    [
        (" {openclaw: {requires: {bins: [jq]}}}", 1),
        (' {"openclaw":\n  {"requires": {"bins": ["jq"]}}}', 1),
        (" {openclaw: {requires: {bins: ['jq']}}}", 0),
        ("\n  {openclaw: {requires: {bins: [jq]}}}", 0),
    ],
)
def test_metadata_that_openclaw_would_drop_fails(space, metadata, code):
    space.run(*SKILL, "New.")
    text = f"---\nname: tidy\ndescription: Mine.\nmetadata:{metadata}\n---\nmetadata: a: b\n"
    (space.root / ".learnings-drafts/tidy/SKILL.md").write_text(text)
    assert ("ignores metadata" in space.run("forge", "check", "tidy", code=code).output) == bool(code)
