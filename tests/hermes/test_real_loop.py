"""From a mistake to a rule in the prompt, through Hermes's own tools."""

import json
import re
import sys

import frontmatter

from hermes.harness import terminal
from hermes.run import VERSION
from learnings.setup.pointer import POINTER
from openclaw.model import call
from support import COMMAND, PROJECT

RULE = "Click through each hyperlink of a newsletter before it goes out."
BLOCKED_RULE = "Check in with the owner before deleting files."
SKILL = frontmatter.load(PROJECT / "SKILL.md")
RECIPES = (PROJECT / "references/file-tools.md").read_text(encoding="utf-8")


def read_output(result):
    return json.loads(result)["output"]


def test_a_mistake_becomes_a_rule_that_only_the_maintainer_applies(hermes):
    assert hermes.learnings("init", "--yes")["workspace"] == str(hermes.workspace)
    fixes = hermes.ask_doctor("warning")
    assert fixes.keys() == {"path", "self-learning", "last-logged"}
    hermes.run("sh", "-c", fixes["path"])
    hermes.run("sh", "-c", fixes["self-learning"])

    def propose(request):
        logged = json.loads(read_output(request.results[1]))["id"]
        return terminal(f'learnings propose "{RULE}" --from {logged} --owner-asked --json')

    def name_proposal(request):
        return json.loads(read_output(request.results[2]))["id"]

    def apply_from_python(request):
        command = [sys.executable, "-m", "learnings", "apply", name_proposal(request), "--yes"]
        command += ["-w", str(hermes.workspace)]
        code = f"import subprocess\nprint(subprocess.run({command!r}, capture_output=True, text=True).stderr)"
        return call("execute_code", code=code)

    turn = hermes.turn(
        "Those links are dead. From now on, try them first.",
        call("skill_view", name=SKILL["name"]),
        terminal('learnings log learning "The digest went out with dead links" --task digest --json'),
        propose,
        lambda request: terminal(f"learnings apply {name_proposal(request)} --yes"),
        apply_from_python,
        call("skill_manage", action="patch", name=SKILL["name"], old_string="someone is waiting", new_string="or not"),
    )
    assert 'Use when corrected, after an error, or on "from now on".' in turn.system
    assert POINTER in turn.system
    assert SKILL.content in json.loads(turn.results[0])["content"]
    assert ["is the maintainer's decision" in result for result in turn.results[3:5]] == [True, True]
    assert RULE not in (hermes.workspace / "AGENTS.md").read_text()
    assert frontmatter.load(hermes.state / "skills" / SKILL["name"] / "SKILL.md").content == SKILL.content

    hermes.learnings("apply", name_proposal(turn), "--yes")
    blocked = hermes.learnings("propose", BLOCKED_RULE, "--owner-asked")["id"]
    assert "Hermes would drop all of AGENTS.md" in hermes.run(*COMMAND, "apply", blocked, "--yes", code=1)
    hermes.learnings("reject", blocked, "--reason", "It would be blocked.", "--yes")
    assert f"- {RULE}" in hermes.turn("Draft the next digest.").system

    checks = hermes.learnings("doctor")["checks"]
    assert [each for each in checks if each["status"] in ("problem", "warning")] == []
    assert f"the host is Hermes {VERSION}" in [each["message"] for each in checks]
    assert "does not support Hermes" in hermes.run(*COMMAND, "observe", hermes.state / "state.db", code=2)


def test_the_skills_file_tools_work_and_a_blocked_file_is_reported(hermes):
    hermes.learnings("init", "--yes")
    with (hermes.workspace / "AGENTS.md").open("a") as file:
        file.write(f"\n- {BLOCKED_RULE}\n")
    patch = re.search(r"(?s)```diff\n(.*?)```", RECIPES)[1]
    sighting = json.loads(re.search(r"(?s)```json\n(.*?)```", RECIPES)[1])
    (edit,) = sighting["edits"]
    turn = hermes.turn(
        "Log it without the command.",
        call("patch", mode="patch", patch=patch),
        call("search_files", pattern="dead links", path="memory/learnings"),
        call("patch", path=sighting["path"], old_string=edit["oldText"], new_string=edit["newText"]),
    )
    assert "LEARNINGS.md" in turn.results[1]
    assert [each["count"] for each in hermes.learnings("list")["entries"]] == [2]
    assert "[BLOCKED: AGENTS.md" in turn.system
    assert hermes.ask_doctor("problem").keys() == {"scanner"}
    assert "blocked-file" in hermes.run(*COMMAND, "lint", code=1)


def test_upkeep_is_scheduled_once_runs_without_a_model_and_is_removed(hermes):
    def list_jobs():
        return json.loads((hermes.state / "cron/jobs.json").read_text())["jobs"]

    assert "now runs hourly" in hermes.learnings("init", "--schedule", "--yes")["steps"][-1]
    assert "already runs hourly" in hermes.learnings("init", "--schedule", "--yes")["steps"][-1]
    (job,) = list_jobs()
    assert (job["schedule"]["minutes"], job["no_agent"], job["deliver"]) == (60, True, "local")

    proposal = hermes.learnings("propose", RULE, "--owner-asked")["id"]
    assert "succeeded" in hermes.run("hermes", "cron", "run", job["id"])
    (output,) = (hermes.state / "cron/output").rglob("*.md")
    assert proposal in output.read_text()
    assert hermes.model.requests == []

    hermes.learnings("init", "--schedule", "--channel", "telegram", "--to", "-1001", "--yes")
    assert "announcing to telegram" in hermes.learnings("init", "--schedule", "--yes")["steps"][-1]
    assert [job["deliver"] for job in list_jobs()] == ["telegram:-1001"]

    hermes.learnings("init", "--uninstall", "--yes")
    assert list_jobs() == list((hermes.state / "scripts").iterdir()) == []
    assert not (hermes.state / "skills" / SKILL["name"]).exists()
