"""A feature request becomes finished work, and a wave runs at once, through `openclaw agent exec`."""

import json
import threading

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


def test_a_wave_runs_at_once_in_worktrees_with_its_model_and_effort(new_claw):
    claw = new_claw
    reasoning = {"reasoning": True, "compat": {"supportsReasoningEffort": True}}
    claw.configure(lambda config: config["models"]["providers"]["test"]["models"][1].update(reasoning))
    claw.workspace.mkdir()
    (claw.workspace / "AGENTS.md").write_text("# Assistant\nSign as the harbour office.\n")
    git = ["git", "-C", claw.workspace, "-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        claw.run(*git, *words)
    file = claw.home / "news.yaml"
    tasks = [{"agent": "ferries"}, {"agent": "tides", "model": "test/spare", "effort": "high"}]
    file.write_text(json.dumps({"id": "news", "waves": [{"id": "write", "parallel": tasks}]}))
    both_are_asking = threading.Barrier(2, timeout=200)

    def write_page(name):
        def reply(asked):
            both_are_asking.wait()
            return call("write", path=f"out/{name}.md", content=name)

        return claw.model.script(f"# Task write-{name}", reply, f"Wrote of {name}.")

    ferries, tides = write_page("ferries"), write_page("tides")
    run = claw.learnings("prd", "run", file, "--produces", "out/", "--yes", cwd=claw.workspace)

    assert (outcomes(run, "write-ferries"), outcomes(run, "write-tides")) == (["passed"], ["passed"])
    asked = [script.requests[0] for script in (ferries, tides)]
    choices = [(each.body["model"], each.body.get("reasoning_effort")) for each in asked]
    assert choices == [("main", None), ("spare", "high")]
    assert all("Sign as the harbour office" in each.system and run["folder"] in each.system for each in asked)
    assert claw.run(*git, "ls-files").split() == ["AGENTS.md", "out/ferries.md", "out/tides.md"]
    assert claw.run(*git, "status", "--short") == ""
    assert [len(claw.run(*git, *words).splitlines()) for words in (["worktree", "list"], ["branch"])] == [1, 1]
