"""`init` and `doctor` against what OpenClaw really does and prints."""

import json
import re
import shlex
import shutil

from learnings.setup.pointer import POINTER

SKILL = "skills/self-improving-agent"


def jobs(claw):
    return [job for job in claw.cli("automations", "list", "--all")["jobs"] if job["name"].startswith("learnings-")]


def checks(claw, name, *flags):
    return [each for each in claw.learnings("doctor", *flags)["checks"] if each["name"] == name]


def test_the_pointer_takes_the_place_of_the_stock_advice_until_uninstalled(claw):
    stock = "Learned a lesson: update `AGENTS.md`"
    system = claw.turn("Good morning.").system
    assert (POINTER in system, stock in system) == (True, False)
    claw.learnings("init", "--uninstall", "--yes")
    system = claw.turn("Good evening.").system
    assert (POINTER in system, stock in system) == (False, True)


def test_one_job_is_scheduled_runs_without_a_model_and_is_uninstalled(claw):
    rule = ["--rule", "Quote prices in euros.", "--owner-asked"]
    claw.learnings("log", "learning", "A price was in dollars", "--task", "quote", *rule)
    claw.learnings("init", "--schedule", "--yes")
    (job,) = jobs(claw)
    assert (job["schedule"]["everyMs"], job["payload"]["kind"]) == (3_600_000, "command")
    claw.learnings("init", "--schedule", "--yes")
    assert [each["id"] for each in jobs(claw)] == [job["id"]]

    news, silence = (claw.cli("automations", "run", job["id"], "--wait")["run"] for _ in range(2))
    assert (news["status"], silence["status"]) == ("ok", "ok")
    assert "Quote prices in euros." in news["diagnostics"]["summary"]
    assert silence["diagnostics"]["summary"] == "NO_REPLY"

    claw.learnings("init", "--schedule", "--channel", "telegram", "--to", "-1001", "--yes")
    claw.run("openclaw", "automations", "disable", jobs(claw)[0]["id"])
    claw.learnings("init", "--schedule", "--yes")
    announcing = {"mode": "announce", "channel": "telegram", "to": "-1001"}
    assert [(each["enabled"], each["delivery"]) for each in jobs(claw)] == [(True, announcing)]

    claw.learnings("init", "--uninstall", "--yes")
    assert jobs(claw) == []
    assert not (claw.workspace / SKILL).exists()
    assert [each["summary"] for each in claw.learnings("list")["entries"]] == ["A price was in dollars"]


def test_init_before_the_first_run_leaves_openclaw_to_seed_its_boot_files(new_claw):
    steps = new_claw.learnings("init", "--yes")["steps"]
    system = new_claw.turn("Hello.").system
    assert "<name>self-improving-agent</name>" in system
    seeded = {path.name for path in new_claw.workspace.glob("*.md")}
    assert seeded == {"AGENTS.md", "IDENTITY.md", "SOUL.md", "USER.md"}  # no BOOTSTRAP.md, as `init` said
    assert "skip the first chat" in steps[0]

    assert "first chat" not in "".join(new_claw.learnings("init", "--yes")["steps"])
    assert POINTER in (new_claw.workspace / "AGENTS.md").read_text(encoding="utf-8")


def test_doctor_finds_a_working_agent_healthy_and_measures_as_openclaw_does(claw):
    claw.learnings("log", "learning", "A price was in dollars", "--task", "quote")
    found = claw.learnings("doctor")["checks"]
    assert [each for each in found if each["status"] in ("problem", "warning")] == []
    assert [each["status"] for each in found if each["name"] == "visible"] == ["ok"]

    files = claw.turn("Hello.").answer["result"]["meta"]["systemPromptReport"]["injectedWorkspaceFiles"]
    theirs = {each["name"]: each["rawChars"] for each in files if not each["missing"]}
    budgets = [each["message"].replace(",", "").split()[:2] for each in found if each["name"] == "budget"]
    assert {name.rstrip(":"): int(size) for name, size in budgets} == theirs


def test_doctor_tells_why_the_model_does_not_see_the_skill_and_its_fixes_work(new_claw):
    def verdict():
        (check,) = checks(new_claw, "visible")
        return check["message"], check["fix"]

    def edit(old, new):
        page.write_bytes(page.read_bytes().replace(old, new))

    def follow(fix):
        shutil.rmtree(re.fullmatch("move (.*) away, then run `learnings init`", fix)[1])
        new_claw.learnings("init", "--yes")

    new_claw.learnings("init", "--yes")
    page = new_claw.workspace / SKILL / "SKILL.md"
    # The faults lie one under another, so each answer shows that the last fix worked.
    new_claw.configure(lambda config: config.update(skills={"entries": {page.parent.name: {"enabled": False}}}))
    edit(b"\ndescription:", b"\nsummary:")
    new_claw.configure(lambda config: config["gateway"].update(port="seven"))
    message, fix = verdict()
    assert "gateway.port" in message and fix == "mend what `openclaw doctor` reports"
    new_claw.configure(lambda config: config["gateway"].update(port=new_claw.port))
    message, fix = verdict()
    assert message == "OpenClaw does not list the skill"
    follow(fix)
    edit(b"\nlicense:", b"\ndisable-model-invocation: true\nlicense:")
    message, fix = verdict()
    assert message == "OpenClaw hides the skill from the model"
    new_claw.run(*shlex.split(fix))
    follow(verdict()[1])
    assert verdict() == ("OpenClaw shows the skill to the model", None)


def test_openclaw_accepts_the_fixes_that_doctor_prints(new_claw):
    new_claw.learnings("init", "--yes")
    fixes = [each["fix"] for each in checks(new_claw, "self-learning", "--quick")]
    assert fixes
    for fix in fixes:
        new_claw.run(*shlex.split(fix))
    assert checks(new_claw, "self-learning", "--quick") == []


def test_the_surface_holds_what_was_added_and_is_on(new_claw):
    def surface():
        return "\n".join(each["message"] for each in checks(new_claw, "surface", "--quick", "--surface"))

    def write(folder, files):
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    new_claw.learnings("init", "--yes")
    for name in ("chime", "unused"):
        header = json.dumps({"openclaw": {"events": ["command:new"]}})
        page = f"---\nname: {name}\ndescription: Does nothing.\nmetadata: {header}\n---\n"
        write(new_claw.state / "hooks" / name, {"HOOK.md": page, "handler.js": "export default () => {};"})
    before = surface()
    assert "plugins added: none;" in before
    assert "hooks added: none; OpenClaw's own: 0" in before

    plugin = {
        "package.json": {"name": "idle", "type": "module", "openclaw": {"extensions": ["./index.js"]}},
        "openclaw.plugin.json": {"id": "idle", "configSchema": {"type": "object"}},
        "index.js": "export default {id: 'idle', name: 'Idle', register() {}};",
    }
    write(folder := new_claw.home / "idle", plugin)
    new_claw.run("openclaw", "plugins", "install", "--link", folder, "--force", "--accept-capabilities")
    new_claw.run("openclaw", "hooks", "enable", "chime")
    new_claw.run("openclaw", "mcp", "set", "notes", json.dumps({"command": "true"}))
    after = surface()
    assert "plugins added: idle;" in after
    assert "hooks added: chime; OpenClaw's own: 0" in after
    assert "MCP servers: notes" in after
