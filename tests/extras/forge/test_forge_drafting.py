import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from shutil import which

import pytest

from learnings.hosts.openclaw_config import find_openclaw_folder
from learnings.hosts.skills import split_header

SKILL = ("--description", "Tidy the inbox.", "--instructions", "Archive old mail.")
TOOL = ("--tool", "ping", "--description", "Pings.", "--code", "return 'pong';")


def text(space, path):
    return (space.root / ".learnings-drafts" / path).read_text(encoding="utf-8")


def test_a_description_stays_text_and_requirements_are_where_openclaw_looks(space):
    description = 'no: "整理" #1\n---\nname: other'
    flags = ["--description", description, "--bin", "jq", "--env", "MAIL_KEY", "--config", "browser.enabled"]
    space.run("forge", "new", "browser-skill", "tidy", "--url", "https://example.com", *flags)
    assert split_header(text(space, "tidy/SKILL.md"))[0] == {
        "name": "tidy",
        "description": " ".join(description.split()),
        "metadata": {"openclaw": {"requires": {"bins": ["jq"], "env": ["MAIL_KEY"], "config": ["browser.enabled"]}}},
    }
    assert '"action": "snapshot"' in text(space, "tidy/references/browser.md")
    assert "TODO(forge)" in space.run("forge", "check", "tidy", code=1).stdout


@pytest.mark.skipif(not which("curl"), reason="needs curl")
@pytest.mark.parametrize(
    ("flags", "header", "value"), [([], "Authorization", "Bearer abc"), (["--auth-header", "X-Key"], "X-Key", "abc")]
)
def test_the_command_in_an_api_skill_really_calls_the_api(space, flags, header, value):
    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{self.path} {self.headers[header]}".encode())

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        api = ["--url", f"http://127.0.0.1:{server.server_port}/v1/", "--endpoint", "get /orders/{id} One order"]
        space.run("forge", "new", "api-skill", "shop", "--description", "Orders.", "--auth-env", "KEY", *api, *flags)
        header_of_skill, body = split_header(text(space, "shop/SKILL.md"))
        command = next(line for line in body.split("\n") if line.startswith("curl")).replace("{id}", "7")
        answer = subprocess.check_output(command, shell=True, env={"PATH": os.environ["PATH"], "KEY": "abc"}, text=True)
    assert answer == f"/v1/orders/7 {value}"
    assert header_of_skill["metadata"]["openclaw"]["requires"] == {"bins": ["curl"], "env": ["KEY"]}
    assert space.json("forge", "check", "shop")["passed"]


def test_a_spec_saved_on_windows_gives_the_same_draft_as_flags(space, tmp_path):
    space.run("forge", "new", "plugin", "net", *TOOL)
    before = space.snapshot()
    spec = {"description": "Pings.", "tools": [{"name": "ping", "description": "Pings.", "code": "return 'pong';\r\n"}]}
    (path := tmp_path / "spec.json").write_text(json.dumps(spec, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert space.json("forge", "new", "plugin", "net", "--spec", path, code=1)["error"]["code"] == "exists"
    assert space.json("forge", "new", "plugin", "net", "--spec", path, "--replace")["written"] == []
    assert space.snapshot() == before


@pytest.mark.parametrize(
    ("words", "spec", "said"),
    [
        (["skill", "../up", *SKILL], None, "no draft's name"),
        (["skill", "a"], None, "description: is missing"),
        (["skill", "a", *SKILL], {"instruction": "x", "files": []}, "files: must be an object"),
        (["skill", "a", *SKILL], {"files": {"../b": "x"}}, "no portable file name"),
        (["skill", "a", *SKILL], {"files": {"b": "x", "b/c": "y"}}, "both a file and a folder"),
        (["skill", "a", *SKILL], {"files": {"b": "ghp_" + "a1B2" * 9}}, "name where it is kept"),
        (["skill", "a", *SKILL], [], "one JSON object"),
        (["skill", "a", *SKILL, "--env", "KEY=value"], None, "requires.env[0]"),
        (["api-skill", "a", *SKILL, "--url", "https://me:pw@example.com"], None, "url: must be"),
        (["hook", "a", "--description", "x"], None, "needs an --event"),
        (["hook", "a", "--description", "x", "--event", "command:nwe"], None, "try command:new"),
        (["plugin", "a", "--description", "x", "--event", "command:new"], None, "an event of a hook"),
        (["plugin", "a", *TOOL, "--parameter", "n:int"], None, "integer"),
        (["plugin", "a", *TOOL, "--example", "{"], None, "not valid JSON"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(space, words, spec, said):
    piped = [] if spec is None else ["--spec", "-"]
    code = 1 if isinstance(spec, dict) and spec["files"] else 2  # a file is refused; the rest is bad usage
    assert said in space.json("forge", "new", *words, *piped, input=json.dumps(spec), code=code)["error"]["message"]
    assert space.snapshot() == {}


def test_a_dry_run_writes_nothing(space):
    assert space.json("forge", "new", "skill", "tidy", *SKILL, "--dry-run")["written"] == ["SKILL.md"]
    assert space.snapshot() == {}


def test_adding_keeps_the_authors_edits_and_refuses_what_does_not_fit(space):
    space.run("forge", "new", "plugin", "net", "--description", "Nets.")
    (space.root / ".learnings-drafts/net/index.js").write_bytes(b"export default (host) => {\r\n  host.mine();\r\n};")
    space.run("forge", "add", "tool", "net", *TOOL)
    assert "\n    host.registerTool(tool_ping(host));\n  host.mine();\n" in text(space, "net/index.js")
    assert json.loads(text(space, "net/openclaw.plugin.json"))["contracts"] == {"tools": ["ping"]}
    space.run("forge", "new", "skill", "tidy", *SKILL)
    codes = {"net": 1, "tidy": 2, "nothing": 2}
    refusals = [space.json("forge", "add", "tool", name, *TOOL, code=code) for name, code in codes.items()]
    assert [each["error"]["code"] for each in refusals] == ["exists", "usage", "not-found"]


def test_adding_to_what_is_installed_starts_a_draft_and_leaves_it_alone(space):
    space.run("forge", "new", "hook", "greet", "--description", "Greets.", "--event", "command:new", "--code", ";")
    (installed := find_openclaw_folder() / "hooks/greet").parent.mkdir(parents=True)
    (space.root / ".learnings-drafts/greet").rename(installed)
    assert space.json("forge", "add", "handler", "greet", "--event", "gateway")["copied_from"] == str(installed)
    assert split_header(text(space, "greet/HOOK.md"))[0]["metadata"]["openclaw"]["events"] == ["command:new", "gateway"]
    assert "gateway" not in (installed / "HOOK.md").read_text()


@pytest.mark.parametrize(
    ("header", "sent"),
    [("Authorization: Token", "Authorization: Token $KEY"), ("X-Key", "X-Key: $KEY"), ("A: key=", "A: key=$KEY")],
)
def test_the_header_may_be_given_with_the_word_before_the_credential(space, header, sent):
    flags = ("--url", "https://shop.example", "--endpoint", "GET /x", "--auth-env", "KEY", "--auth-header", header)
    space.run("forge", "new", "api-skill", "shop", "--description", "Shops.", *flags)
    assert f'-H "{sent}"' in (space.root / ".learnings-drafts/shop/SKILL.md").read_text()


def test_a_value_of_the_wrong_form_is_refused_in_words(space):
    flags = ("--description", "Shops.", "--url", "shop.example", "--auth-env", "my-key")
    said = space.run("forge", "new", "api-skill", "shop", *flags, code=2).stderr
    assert "must be a variable's name, such as SHOP_KEY" in said and "must be an http(s) URL" in said
