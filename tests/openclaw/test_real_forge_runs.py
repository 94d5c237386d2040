"""`forge implement` and `forge evolve`, through `openclaw agent exec`."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from openclaw.model import call, hidden
from runs import outcomes

PAGES = {
    "/docs": "Words are parted by spaces, as in the marmot manual.",
    "/paper": "Counting by spaces was right for 97 of 100 heron essays.",
}


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<html><title>Words</title><body><p>{PAGES[self.path]}</p></body></html>".encode())

    def log_message(self, *_):
        """Stay out of pytest's output."""


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Pages) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def script_research(claw, site):
    """The model fetches each page with OpenClaw's tool, and reports the text that the tool gave it."""

    def report(asked):
        sources = [
            {
                "kind": path[1:],
                "title": "Words",
                "url": site.url + path,
                "finding": re.search(r"[A-Z][\w ,]+ (manual|essays)\.", text)[0],
            }
            for path, text in zip(PAGES, asked.results, strict=True)
        ]
        findings = {"schema": "research.v1", "producedBy": "main", "summary": "Split at spaces.", "sources": sources}
        return call("write", path="findings.json", content=json.dumps(findings))

    claw.model.script("# Task sources", *(hidden("web_fetch", url=site.url + path) for path in PAGES), report)


def test_a_request_is_researched_and_becomes_a_plugin_and_a_skill_is_evolved(new_claw, site):
    # OpenClaw documents this exception, for one exact host, to its refusal of private addresses.
    allowing = {"web": {"fetch": {"ssrfPolicy": {"allowedHostnames": ["127.0.0.1"]}}}}
    new_claw.configure(lambda config: config.update(tools=allowing))
    claw, config = new_claw, (new_claw.state / "openclaw.json").read_bytes()
    (skill := claw.workspace / "skills/lines/SKILL.md").parent.mkdir(parents=True)
    skill.write_text(original := "---\nname: lines\ndescription: Subject lines.\n---\nWrite a subject line.\n")
    (claw.workspace / "AGENTS.md").write_text("# Assistant\n")
    request = claw.learnings("log", "feature", "A plugin with a tool that counts words", "--task", "chat")["id"]

    def spec(asked):
        code = "return params.text.split(' ').length" if "expected 2, got 3" in asked.said else "return 3"
        examples = [{"input": {"text": "a b"}, "expect": 2}]
        tool = {"name": "count_words", "description": "Count words.", "code": code, "examples": examples}
        return call("write", path="spec.json", content=json.dumps({"description": "Counts words.", "tools": [tool]}))

    design = call("write", path="design.json", content=json.dumps({"kind": "plugin", "name": "words"}))
    research = claw.model.script("# Task research", call("read", path="manual/plugins/building-plugins.md"), design)
    claw.model.script("# Task draft", spec)
    script_research(claw, site)
    run = claw.learnings("forge", "implement", request, "--research", "--yes")
    assert site.asked == list(PAGES)  # once each, so we fetched nothing ourselves
    cited = claw.learnings("apply", run["proposal"], "--dry-run")["research"]
    for path, text in PAGES.items():
        assert text in research.requests[0].said and text in cited and site.url + path in cited
    assert outcomes(run, "draft") == ["check", "passed"] and "registerTool" in research.requests[1].results[0]
    assert "split(' ')" in (claw.workspace / ".learnings-drafts/words/tools/count_words.js").read_text()

    cases = [{"input": "The ferry is back."}, {"input": "A zebra escaped.", "kept_back": True}]
    (file := claw.home / "cases.json").write_text(json.dumps([case | {"contains": "[news]"} for case in cases]))
    claw.model.script("Follow this skill", lambda asked: "[news] " * ("Add the tag" in asked.said) + "Hello")
    writing = claw.model.script("# Write variant", "<variant>Add the tag.</variant>")
    search = claw.learnings("forge", "evolve", "lines", "--cases", file, "--yes")
    assert [(each["passed"], each["passed_kept_back"]) for each in search["variants"]] == [(0, 0), (1, 1)]
    assert search["reason"].startswith("cannot tell")  # one kept-back case is too few
    (sent,) = (json.dumps(each.body) for each in writing.requests)
    assert "The ferry is back." in sent and "zebra" not in sent

    drafts = claw.learnings("forge", "list")["drafts"]
    assert {each["proposal"]: each["state"] for each in drafts} == {run["proposal"]: "pending"}
    assert skill.read_text() == original and (claw.state / "openclaw.json").read_bytes() == config
