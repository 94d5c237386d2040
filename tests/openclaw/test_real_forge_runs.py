"""`forge implement` and `forge evolve`, through `openclaw agent exec`."""

import json

from openclaw.model import call
from runs import outcomes


def test_a_request_becomes_a_plugin_and_a_skill_is_evolved(new_claw):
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
    run = claw.learnings("forge", "implement", request, "--yes")
    assert outcomes(run, "draft") == ["check", "passed"] and "registerTool" in research.requests[1].results[0]
    assert "split(' ')" in (claw.workspace / ".learnings-drafts/words/tools/count_words.js").read_text()

    cases = [{"input": "The ferry is back."}, {"input": "A zebra escaped.", "kept_back": True}]
    (file := claw.home / "cases.json").write_text(json.dumps([case | {"contains": "[news]"} for case in cases]))
    claw.model.script("Follow this skill", lambda asked: "[news] " * ("Add the tag" in asked.said) + "Hello")
    writing = claw.model.script("# Write variant", "<variant>Add the tag.</variant>")
    search = claw.learnings("forge", "evolve", "lines", "--cases", file, "--yes")
    assert [(each["passed"], each["passed_kept_back"]) for each in search["variants"]] == [(0, 0), (1, 1)]
    (sent,) = (json.dumps(each.body) for each in writing.requests)
    assert "The ferry is back." in sent and "zebra" not in sent

    drafts = claw.learnings("forge", "list")["drafts"]
    assert {each["proposal"]: each["state"] for each in drafts} == dict.fromkeys(
        (run["proposal"], search["proposal"]), "pending"
    )
    assert skill.read_text() == original and (claw.state / "openclaw.json").read_bytes() == config
