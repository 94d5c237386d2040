import json
import shlex
import subprocess
from pathlib import Path

import pexpect
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from skills_ref import validate

from extras.observe.transcripts import STRANGER, Chat, sh, tool, write
from learnings.extras.observe.calls import Call
from learnings.extras.observe.script import as_source, generalise_steps, name_variable
from learnings.extras.observe.shell import read_command, split_command
from support import COMMAND

CLIENTS = ["acme", "globex", "initech", "hooli", "umbrella"]


def report(client, month="2026-03"):
    return [
        sh(f"mkdir -p reports/{client}"),
        sh(f"echo 'Report for {client}' > reports/{client}/{month}.txt"),
        sh(f"grep -c TODO {month}.txt", 1, "0", workdir=f"reports/{client}"),
        sh(f'cd reports && cat {client}/*.txt > "{client}-{month}.out"'),
    ]


def reports(clients=CLIENTS, **options):
    chat = Chat()
    for number, client in enumerate(clients, 1):
        chat.turn(f"Please build the monthly report for {client}.", *report(client, f"2026-0{number}"), **options)
    return chat


def script(space, name, *values):
    command = ["bash", space.root / f"skills/{name}/scripts/run.sh", *values]
    return subprocess.run(command, cwd=Path.home(), capture_output=True, text=True)


def test_five_runs_become_a_skill_whose_script_takes_values_as_data(space, observe):
    assert observe(reports(CLIENTS[:4]))["skills"] == []
    (skill,) = observe(reports())["skills"]
    assert skill["name"] == "build-monthly-report"
    assert not (space.root / "skills").exists()
    shown = space.run("apply", skill["id"], "--yes").stdout
    assert "'<name>' '<date>'" in shown
    assert validate(space.root / "skills/build-monthly-report") == []
    odd = "a b'; touch oops; $(touch oops) \"*"
    assert script(space, skill["name"], odd, "2027-01").returncode == 0
    assert (space.root / f"reports/{odd}-2027-01.out").read_text() == f"Report for {odd}\n"
    assert list(space.root.rglob("oops")) == []
    assert [script(space, skill["name"], *bad).returncode for bad in (["a"], ["", "b"], ["-rf", "b"])] == [2, 2, 2]
    assert "step 2 failed" in script(space, skill["name"], "a", "no/folder").stderr
    space.run("revert", skill["id"], "--yes")
    assert list((space.root / "skills").iterdir()) == []
    assert observe(reports([*CLIENTS, "stark"]))["skills"] == []
    assert space.json("lint")["findings"] == []


@pytest.mark.parametrize(("failed", "unknown", "drafts"), [(2, 0, 1), (3, 0, 0), (1, 2, 0)])
def test_runs_that_broke_off_count_against_a_workflow(space, observe, failed, unknown, drafts):
    chat = reports()
    for _ in range(failed):
        chat.turn("Build the report.", sh("mkdir -p reports/x", 1, "mkdir: zebra denied"))
    for _ in range(unknown):
        chat.turn("Build the report.", *report("x")[:3], stop=None)
    assert len(observe(chat.turn("Thanks."))["skills"]) == drafts
    (found,) = space.json("workflows")["workflows"]
    assert (found["uses"], found["success_rate"]) == (uses := 5 + failed + unknown, round(5 / uses, 3))
    for text in map(Path.read_text, space.root.glob(".learnings-drafts/*/SKILL.md")):
        assert "`mkdir -p reports/x` (step 1) failed with exit code 1 in 2 of 7 runs" in text
        assert "zebra" not in text


def test_strangers_and_old_runs_draft_nothing(observe):
    assert observe(reports(sender=STRANGER))["skills"] == []
    old = [Chat(client).turn("Report.", *report(client), ago=40) for client in CLIENTS]
    assert observe(*old)["skills"] == []


@pytest.mark.parametrize(
    "step", [tool("web_fetch", {"url": "https://example.com"}), sh("get --token=a1b2c3d4e5f6g7h8")]
)
def test_steps_that_no_script_can_repeat_are_only_described(space, observe, step):
    chat = Chat()
    for city in ["北京", "上海", "广州", "深圳", "成都"]:
        chat.turn(f"发送天气预报：{city}", step, tool("write", {"path": f"weather/{city}.md", "content": "晴"}))
    (skill,) = observe(chat)["skills"]
    (file,) = (space.root / ".learnings-drafts" / skill["name"]).iterdir()
    assert "Call `write` with path `weather/<name>.md`, content `晴`." in file.read_text("utf-8")
    assert "Use when asked about: 发送天气预报." in file.read_text("utf-8")
    space.run("apply", skill["id"], "--yes")


ALIKE = [
    ("git commit -m 'Fix a'", 'git  commit -m "Add b"'),
    ("python3 plot.py --city Lisbon", "python3 plot.py --city porto"),
    ("curl -s https://example.com/a?q=1", "curl -s 'https://example.com/b'"),
    ("CITY=a ./send.sh acme > ~/a.txt 2>&1", "CITY=b ./send.sh globex > ~/b.txt 2>&1"),
    ("tar czf a-$(date +%F).tgz a", "tar czf b-$(date +%F).tgz b"),
]
UNALIKE = [
    ("git pull", "git push"),
    ("sudo backupctl status", "sudo backupctl wipe"),
    ("python3 a.py", "python3 b.py"),
    ("gh pr view 1", "gh pr close 1"),
    ("./ctl.sh start", "./ctl.sh stop"),
    ("rm a", "rm -rf a"),
    ("curl https://example.com/a", "curl https://example.org/a"),
    ("bash -lc 'ls a'", "bash -lc 'rm a'"),
    ("ssh host 'ls a'", "ssh host 'rm a'"),
    ("docker exec box sh -c 'ls a'", "docker exec box sh -c 'rm a'"),
    ("echo 'ls a' | sh", "echo 'rm a' | sh"),
    ("sed -i 's/a/b/' f", "sed -i 's/c/d/' f"),
    ("python3 - <<E\n1\nE", "python3 - <<E\n2\nE"),
    ("X='ls a'; $X", "X='rm a'; $X"),
    ("awk -F , '{print $1}' f", "awk -F , '{system($1)}' f"),
]


def test_commands_are_alike_only_if_they_differ_in_data():
    assert [(a, b) for a, b in ALIKE + UNALIKE if read_command(a).shape == read_command(b).shape] == ALIKE


WORDS = sorted({word for pair in ALIKE + UNALIKE for command in pair for word in command.split(" ")})
WORDS += ["&&", "run", "export", "printf", "2>", "7", "A/b", "''", "#", "\\\n", "", "\t", "'", '"a b"']


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
def test_the_quick_shape_of_any_command_is_its_shape(command):
    assert read_command(command).shape == "".join(
        "\0" if each.is_data else each.text for each in split_command(command)
    )


@settings(max_examples=60)
@given(st.lists(st.text("ab1 -./'\"$`\\*;\n中", min_size=1, max_size=6), min_size=2, max_size=3))
def test_a_generalised_command_does_what_each_run_did(values):
    def bash(source, environment):
        return subprocess.run(["bash", "-c", source], env=environment, capture_output=True, check=True).stdout

    commands = [f"""printf '[%s]' {shlex.quote(each)} "$X/\\$ "{shlex.quote(f"{each}.{each}")} ''""" for each in values]
    assume(len({read_command(command).shape for command in commands}) == 1)  # a leading dash makes an option
    (step,), parameters = generalise_steps([[Call("exec", {"command": command})] for command in commands])
    for run, command in enumerate(commands):
        given = {name_variable(each): each.values[run] for each in parameters}
        assert bash(as_source(step), {"X": "x y", **given}) == bash(command, {"X": "x y"})


def test_a_value_that_holds_a_known_parameter_keeps_it():
    runs = [[f"mkdir {name}", f"echo 'For {name}: {total} euros'"] for name, total in [("acme", 100), ("a b", 25)]]
    runs[1][0] = "mkdir 'a b'"
    steps, _ = generalise_steps([[Call("exec", {"command": each}) for each in run] for run in runs])
    assert as_source(steps[1]) == 'echo "For ${arg_text}: ${arg_number} euros"'


def test_workflows_lists_sequences_and_the_trend_of_each_tool(space, observe):
    assert "learnings observe" in space.run("workflows").stdout
    chat = Chat()
    for number in range(6):
        chat.turn("Sync the notes.", sh("git pull"), sh("git push"), ago=20 - number)
        chat.turn("Other.", sh(f"job{number} a"), sh(f"job{number} b", 1, "bad"), ago=1)
    observe(chat)
    found = space.json("workflows")
    (flow,), (health,) = found["workflows"], found["tools"]
    assert (flow["keywords"], flow["steps"], flow["mean_seconds"]) == (["sync", "notes"], ["git pull", "git push"], 5)
    assert (health["failure_rate"], health["trend"]) == (0.25, "worse")
    assert "worse: 50%, from 0%" in space.run("workflows").stdout


@pytest.mark.parametrize(("code", "verdict", "command"), [(0, "helps", "workflows"), (1, "fails more often", "revert")])
def test_review_compares_runs_before_and_after(space, observe, code, verdict, command):
    (skill,) = observe(chat := reports())["skills"]
    space.run("apply", skill["id"], "--yes")
    folder = f"skills/{skill['name']}"
    for _ in range(3):
        using = tool("read", {"path": f"{folder}/SKILL.md"}), sh(f"bash {folder}/scripts/run.sh a b", code)
        chat.turn("Build the report.", *using, ago="now")
    observe(chat.turn("Build the report.", *report("x"), ago="now"))
    (item,) = [each for each in space.json("review")["decisions"] if each["section"] == "skill"]
    assert (item["verdict"], item["command"].split()[1]) == (verdict, command)
    assert item["facts"] == (
        "before: 5 of 5 runs succeeded, 4.0 calls a run; "
        f"since: {3 - 3 * code} of 3 runs succeeded, 2.0 calls a run; 1 run without it"
    )


@pytest.fixture
def agent(space):
    state = Path.home() / ".openclaw"
    state.mkdir()
    (state / "openclaw.json").write_text(json.dumps({"agents": {"defaults": {"workspace": str(space.root)}}}))
    return state / "agents/main/agent"


def test_upkeep_observes_drafts_and_expires_once_switched_on(space, agent):
    chat = reports().turn("Check.", sh("zebra", 1, "no")).turn("Check.", sh("zebra", 1, "no"))
    write(agent, "sqlite", chat, *(Chat(name).turn("Sync.", sh("git pull"), sh("git push"), ago=31) for name in "ab"))
    space.run("init", "--yes")
    assert space.json("upkeep")["digest"] == "NO_REPLY"
    space.run("init", "--observe")
    before = space.snapshot()
    assert "Drafted" in space.json("upkeep", "--dry-run")["digest"]
    assert space.snapshot() == before
    digest = space.json("upkeep")["digest"]
    told = ["Waiting for you", "Logged 1 repeated failure", "Drafted the skill build-monthly", "Expired 1 workflow"]
    assert [each for each in told if each in digest] == told
    assert [each["uses"] for each in space.json("workflows")["workflows"]] == [5]
    assert space.json("upkeep")["digest"] == "NO_REPLY"
    (agent / "openclaw-agent.sqlite").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    assert ["Could not observe" in space.json("upkeep")["digest"] for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff# Mine\r\ntargets: [A.md]", "\ufeff# Mine\r\ntargets: [A.md]\r\nobserve:\r\n  enabled: true\r\n"),
        ("observe:  # ours\n    uses: 9\n", "observe:  # ours\n    enabled: true\n    uses: 9\n"),
        ("observe:\n  enabled: no # later\n", "observe:\n  enabled: true # later\n"),
        ("observe: {uses: 9}\n", None),
    ],
)
def test_switching_on_changes_no_other_byte_of_the_settings(space, before, after):
    (path := space.root / "learnings.yaml").write_bytes(before.encode())
    space.run("init", "--observe", code=0 if after else 1)
    assert path.read_bytes().decode() == (after or before)


def test_init_offers_it_to_a_person_and_refuses_an_agent(space, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("OPENCLAW_SHELL", "exec")
        assert space.json("init", "--observe", code=1)["error"]["code"] == "agent-shell"
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], "init", "-w", str(space.root)], timeout=120) as terminal:
        terminal.expect("read this agent's transcripts")
        terminal.sendline("y")
        terminal.expect(pexpect.EOF)
    assert space.book().workspace.settings.observe.enabled


def test_a_workflow_is_briefed_from_its_third_use(space, observe):
    space.write("LEARNINGS.md", "# Learnings\n")
    observe(reports(CLIENTS[:2]))
    assert space.json("brief", "the monthly report for stark")["items"] == []
    observe(reports(CLIENTS[:3]))
    (item,) = space.json("brief", "the monthly report for stark")["items"]
    assert (item["kind"], item["id"]) == ("workflow", space.json("workflows")["workflows"][0]["id"])
    assert "build monthly report → " in item["text"]
    assert "3 of 3 runs succeeded" in space.run("show", item["id"]).stdout
    assert space.json("brief", "bake a cake")["items"] == []
