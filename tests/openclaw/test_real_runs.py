"""A feature request becomes finished work, through `openclaw agent exec`."""

import json

from openclaw.model import call
from runs import outcomes, phase, prd, task


def test_a_request_goes_through_two_stages_with_one_escalation(new_claw):
    claw, config = new_claw, new_claw.state / "openclaw.json"
    claw.workspace.mkdir()
    (claw.workspace / "AGENTS.md").write_text("# Assistant\n")
    request = claw.learnings("log", "feature", "A weekly digest of the harbour news", "--task", "chat")["id"]
    file = claw.workspace / f"prds/{request}.md"
    assert claw.learnings("prd", "draft", request)["file"] == str(file)
    gather, write = task("gather", check="grep Source: gather.md"), task("write", reads=["gather.md"])
    stages = phase("research", gather), phase("writing", write, stage=2, validator="grep ferry write.md")
    file.write_text(prd(*stages, aliases="local: {agent: main, fallback: strong}", resolves=request))

    refusal = claw.learnings("prd", "run", file, "--yes", code=1, cwd=claw.workspace)["error"]["message"]
    claw.run("sh", "-c", refusal.split("`")[1].replace("PROVIDER/MODEL", "test/spare"))
    settings = config.read_bytes()

    def notes(asked):
        source = "Source: the harbour office" * (asked.body["model"] == "spare")
        return call("write", path="gather.md", content=f"The ferry is back. {source}")

    gathering = claw.model.script("# Task gather", notes, "Gathered.")
    result = json.dumps({"task_id": "write", "status": "completed", "summary": "Wrote the digest."})
    writing = claw.model.script(
        "# Task write",
        call("write", path="write.md", content="This week the ferry came back."),
        call("write", path=".openforge/results/write.json", content=result),
    )
    run = claw.learnings("prd", "run", file, "--yes", cwd=claw.workspace)

    assert (outcomes(run, "gather"), outcomes(run, "write")) == (["check", "check", "passed"], ["passed"])
    first_requests = [each for each in gathering.requests if not each.results]
    assert [each.body["model"] for each in first_requests] == ["main", "main", "spare"]
    assert "the check exited with 1" in first_requests[1].said and "harbour office" in writing.requests[0].said
    assert [each["summary"] for each in run["tasks"].values()] == ["Gathered.", "Wrote the digest."]
    assert config.read_bytes() == settings
    assert {each["kind"]: each["status"] for each in claw.learnings("list")["entries"]} == {
        "error": "pending",
        "feature": "resolved",
    }
