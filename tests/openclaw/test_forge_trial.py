"""The trial, on the real Node. These need no OpenClaw."""

import json
import socket
import subprocess
import sys

import pytest

from learnings.extras.guard.bundle import build_plugin
from learnings.hosts.openclaw_config import find_openclaw_folder
from learnings.promote.drafts import propose_draft
from learnings.record.session import change_logs
from runs import Stage
from support import entry


def draft(space, code, *examples, **more):
    tool = {"name": "probe", "description": "Probes.", "code": code, "examples": list(examples)}
    spec = {"description": "A probe.", "tools": [tool], **more}
    space.run("forge", "new", "plugin", "probe", "--replace", "--spec", "-", input=json.dumps(spec))


def checked(space, name="probe"):
    return space.json("forge", "check", name, code=None)


def errors(space, name="probe"):
    report = checked(space, name)
    found = [f"{each['rule']}: {each['message']}" for each in report["findings"] if each["severity"] == "error"]
    assert report["passed"] == bool(report["id"]) == (not found)
    return found


def hand_written_hook(source):
    (folder := find_openclaw_folder() / "hooks/old").mkdir(parents=True)
    header = "name: old\ndescription: Old.\nmetadata: {openclaw: {events: ['command:new']}}"
    (folder / "HOOK.md").write_text(f"---\n{header}\n---\n")
    (folder / "handler.ts").write_text(source)


def unscanned(module):
    """An expression for one of Node's modules that the scan does not recognise."""
    return f'process["getBuiltin" + "Module"]("{module[:2]}" + "{module[2:]}")'


def test_a_draft_cannot_read_or_write_outside_its_folder_even_if_it_catches_the_refusal(space, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private words")
    for call, did in (("readFileSync(params.path)", "read"), ("writeFileSync(params.path, 'x')", "write")):
        code = f"try {{ return String({unscanned('fs')}.{call}); }} catch {{ return 'fine'; }}"
        draft(space, code, {"input": {"path": str(outside)}})
        assert errors(space) == [f"trial: example 1 (probe): it tried to {did} outside its folder ({outside})"]
    assert outside.read_text() == "private words"


def test_sqlite_is_no_way_round(space, tmp_path):
    draft(space, f"new ({unscanned('node:sqlite')}.DatabaseSync)({json.dumps(str(tmp_path / 'made.db'))});")
    assert errors(space)[0].startswith("trial: example 1 (probe): it threw")
    assert not (tmp_path / "made.db").exists()


@pytest.mark.parametrize(
    "code",
    [
        "await fetch(`http://127.0.0.1:${params.port}/`).catch(() => {});",
        f"{unscanned('net')}.connect(params.port, '127.0.0.1').on('error', () => {{}});",
    ],
)
def test_a_draft_cannot_connect(space, code):
    with socket.create_server(("127.0.0.1", 0)) as server:
        draft(space, code, {"input": {"port": server.getsockname()[1]}})
        (error,) = errors(space)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert error.startswith("trial: ") and "tried to use the network" in error


def test_a_draft_cannot_spawn_even_after_its_examples(space, tmp_path):
    words = [sys.executable, ["-c", f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()"]]
    code = f"setTimeout(() => {unscanned('child_process')}.spawn(...params.words), 200);"
    draft(space, code, {"input": {"words": words}})
    assert errors(space)[0].startswith("trial: after its examples: it tried to start a process")
    assert not (tmp_path / "ran").exists()


def test_a_draft_cannot_signal_a_process(space):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as ours:
        draft(space, 'process["ki" + "ll"](params.id);', {"input": {"id": ours.pid}})
        assert errors(space) == ["trial: example 1 (probe): it tried to signal a process"]
        ours.communicate(b"\n")
    assert ours.returncode == 0


def test_a_loop_is_ended(space):
    (space.root / "learnings.yaml").write_text("forge:\n  trial_seconds: 3\n")
    draft(space, "for (;;);")
    assert errors(space) == ["trial: example 1 (probe): it was still running after 3 s"]


@pytest.mark.parametrize(
    ("code", "example", "said"),
    [
        ("process.stdout.write('{\"finished\":true}\\n'); process.exit(0);", {}, "it exited"),
        ("await new Promise(() => {});", {}, "waited for what never comes"),
        ("return globalThis['ev' + 'al']('1');", {}, "Code generation from strings disallowed"),
        ("return nothing;", {}, "ReferenceError: nothing is not defined, at tools/probe.js:2"),
        ("return (;", {}, "loading: SyntaxError: Unexpected token ';', in tools/probe.js"),
        ("import x from 'left-pad';\nreturn x;", {}, "loading: "),
        ("return { n: 1 };", {"expect": {"n": 2}}, 'expected {"n":2}, got {"n":1}'),
        ("return 'fine';", {"error": "bad"}, 'it should have thrown "bad"'),
    ],
)
def test_what_goes_wrong_is_named(space, code, example, said):
    draft(space, code, example)
    (error,) = errors(space)
    assert error.startswith("trial: ") and said in error


def test_a_draft_sees_only_its_own_files_and_what_its_example_supplies(space, monkeypatch):
    monkeypatch.setenv("MY_SETTING", "private")
    code = """import fs from "node:fs";
        fs.writeFileSync("made.txt", "x");
        if (params.fails) throw new Error("asked to fail");
        const got = params.url && (await (await fetch(params.url)).json());
        return { env: Object.keys(process.env), own: fs.readFileSync("own.txt", "utf8"), got, ...api.pluginConfig };"""
    url = "http://127.0.0.1/orders"
    supplied = {"input": {"url": url}, "env": {"KEY": "x"}, "config": {"unit": "kg"}, "responses": {url: [1]}}
    draft(space, code, supplied, {}, {"input": {"fails": True}, "error": "asked"}, files={"own.txt": "整理"})
    report = checked(space)
    assert [each["output"] for each in report["trial"]["examples"]] == [
        '{"env":["KEY"],"own":"整理","got":[1],"unit":"kg"}',
        '{"env":[],"own":"整理"}',
        "asked to fail",
    ]
    assert report["passed"] and [each["rule"] for each in report["findings"]] == [
        "environment",
        "file-access",
        "network",
    ]
    assert not list(space.root.rglob("made.txt"))


def test_a_hand_written_plugin_is_held_to_what_openclaw_needs(space):
    source = """import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
        const parameters = { type: "object", required: ["text"] };
        const tool = (name) => ({ name, description: "x", parameters, execute: () => ({ content: [] }) });
        export default definePluginEntry({ id: "probe", register(api) {
          api.registerTool(tool("probe")); api.registerTool(tool("extra")); api.on("agent_ends", () => {});
        } });"""
    draft(space, ";", files={"index.js": source})
    assert [each.split(";")[0] for each in errors(space)] == [
        "trial: a plugin has no event 'agent_ends'",
        "trial: example 1 (probe): its input does not fit the parameters: text: is missing",
        "trial: OpenClaw would drop the tool extra",
        "untried: extra was not run",
        "untried: agent_ends was not run",
    ]


def test_each_of_a_hooks_handlers_gets_its_own_event(space):
    space.run("forge", "new", "hook", "greet", "--description", "Greets.", "--event", "command:new", "--code", ";")
    example = '{"input": {"from": "ops"}, "expect": {"messages": ["Hello ops"]}}'
    code = "event.messages.push(`Hello ${event.context.from}`);"
    space.run("forge", "add", "handler", "greet", "--event", "message:received", "--code", code, "--example", example)
    report = checked(space, "greet")
    assert report["passed"]
    assert [json.loads(each["output"])["messages"] for each in report["trial"]["examples"]] == [[], ["Hello ops"]]


@pytest.mark.parametrize(
    "source",
    [
        "const handler = async (event: any) => { event.messages.push('old'); };\nexport default handler;\n",
        "export default function handler(event) { event.messages.push('old'); }\nhandler.used = true;",
        "export default ({ messages }) => messages.push('old')",
    ],
)
def test_a_hand_written_hook_is_extended_and_keeps_to_its_own_events(space, source):
    hand_written_hook(source)
    for event in ("command:reset", "command:new"):
        space.run("forge", "add", "handler", "old", "--event", event, "--code", "event.messages.push('new')")
    examples = checked(space, "old")["trial"]["examples"]
    assert [json.loads(each["output"])["messages"] for each in examples] == [["new"], ["old", "new"]]


def test_an_example_expects_a_part_of_the_result(space):
    fitting = ['say "hi"\nnow', {"items": [{"a": 1}]}, {"empty": None}]
    unfitting = ["bye", {"items": []}, {"items": [{"a": 2}]}, {"empty": {}}, {"items": {}}]
    code = 'return {text: `say "hi"\\nnow`, items: [{a: 1, b: 2}], empty: null};'
    draft(space, code, *({"expect": each} for each in fitting + unfitting))
    assert [not each["problem"] for each in checked(space)["trial"]["examples"]] == [True] * 3 + [False] * 5


def test_our_own_plugin_can_be_extended(space):
    build_plugin(folder := find_openclaw_folder() / "extensions/learnings-guard", folder)
    space.run(
        "forge", "add", "tool", folder.name, "--tool", "ping", "--description", "Pings.", "--code", "return 'pong'"
    )
    report = checked(space, folder.name)
    assert report["trial"]["examples"] == [{"subject": "ping", "output": "pong", "problem": None}]
    assert "before_tool_call" in report["trial"]["events"]
    warnings = "\n".join(space.json("apply", report["id"], "--dry-run")["warnings"])
    assert "did not run before_tool_call" in warnings and "It replaces the installed learnings-guard" in warnings


def test_a_proposal_that_skipped_the_check_is_tried_before_it_is_installed(space):
    draft(space, "throw new Error('broken');")
    name = change_logs(space.book().workspace, lambda each: propose_draft(each, "plugin", "probe", "Trust me.")).id
    error = space.json("apply", name, "--yes", code=1)["error"]
    assert error["code"] == "invalid-draft" and "broken" in error["message"]


def test_a_plugin_waits_for_what_it_requires(space, monkeypatch):
    draft(space, ";", requires={"bins": ["no-such-program"], "env": ["SHOP_KEY", "SET_KEY"], "config": ["a.b"]})
    monkeypatch.setenv("SET_KEY", "x")
    message = space.json("apply", checked(space)["id"], "--yes", code=1)["error"]["message"]
    assert "requires the program no-such-program, the variable SHOP_KEY, the setting a.b;" in message


@pytest.mark.parametrize("kind", ["hook", "handler"])
def test_a_request_may_become_a_hook_or_a_handler_of_an_installed_one(space, kind):
    if kind == "handler":
        hand_written_hook("export default () => {};")
    space.write("FEATURE_REQUESTS.md", entry(request := "FEAT-20260301-AAA", "Say goodbye on a reset."))
    specs = [
        {"event": "command:reset", "code": f"event.messages.push('{word}')", "examples": [{"expect": "Bye"}]}
        for word in ("Hi", "Bye")
    ]
    specs = [{"description": "Says goodbye.", "handlers": [each]} for each in specs] if kind == "hook" else specs
    (stage := Stage(space)).script(
        research=f"write('design.json', {json.dumps({'kind': kind, 'name': 'old'})!r})",
        draft=[f"write('spec.json', {json.dumps(each)!r})" for each in specs],
    )
    proposal = space.json("forge", "implement", request, "--yes")["proposal"]
    assert 'expected "Bye"' in stage.calls("prompt")[-1]
    assert "push('Bye')" in space.run("apply", proposal, "--dry-run").stdout
