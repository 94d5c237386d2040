import json
import sys
from pathlib import Path

import pytest

from learnings.extras.prd.engine import run_plan
from learnings.extras.prd.plan import TIER_BUDGETS, Alias, Check, Phase, Plan, Task
from learnings.logs.workspace import open_workspace
from runs import is_gone, outcomes, phase, prd, python, task, until
from support import entry

REQUEST = "FEAT-20260301-AAA"
TWO_STAGES = prd(phase("p", task("a")), phase("q", task("b", reads=["a.md"]), stage=2), resolves=REQUEST)


def test_a_run_commits_each_task_logs_decisions_and_resolves_the_request(stage):
    stage.space.write("FEATURE_REQUESTS.md", entry(REQUEST, "A weekly digest."))
    stage.git_init()
    hook = stage.put(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    run = stage.run(TWO_STAGES, a="write('a.md', 'Roof mended'); result(summary='Gathered', decisions=['Use metres'])")
    assert run["status"] == "completed"
    log = stage.space.git("log", "-2", "--name-only", "--format=%s").split()
    assert " ".join(log) == "q: Write it. b.md p: Gathered a.md"
    assert all(text in stage.calls("prompt")[1] for text in ("Gathered", "Use metres", "Roof mended", "Fits one page"))
    assert [each.summary for each in stage.space.book().entries if each.kind == "learning"] == ["Use metres"]
    assert stage.space.book().find(REQUEST).status == "resolved"
    assert not (stage.root / ".openforge").exists()
    assert [each["id"] for each in stage.space.json("prd", "list")["runs"]] == [run["id"]]
    assert stage.space.json("prd", "status", run["id"][:5]) == run


def test_two_failures_escalate_and_each_is_rolled_back_with_its_diff_kept(stage):
    stage.put("out/old.md", "mine\n").chmod(0o640)
    bad = "write('out/old.md', 'spoilt'); write('out/new/x.md', 'draft')"
    good = "assert os.listdir('out') == ['old.md']; write('out/good.md')"
    run = stage.one([bad, "os.remove('out/old.md')", good], produces=["out/"], check="echo too short; ls out/good.md")
    assert (stage.calls("agent"), outcomes(run)) == (["small", "small", "big"], ["check", "check", "passed"])
    assert stage.get("out/old.md") == "mine\n" and (stage.root / "out/old.md").stat().st_mode & 0o777 == 0o640
    assert "-mine\n+spoilt" in Path(run["folder"], "tasks/a/attempt-1/diff.patch").read_text()
    assert ["failed\n\nthe check exited" in each for each in stage.calls("prompt")] == [False, True, True]
    (error,) = stage.space.book().entries
    assert error.count == 1 and "too short" in error.part("error")


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("print('All done!')", "no-changes"),
        ("result()", "no-changes"),
        ("write('a.md'); sys.exit(3)", "executor"),
        ("write('a.md'); print(json.dumps({'ok': False, 'status': 'error'}))", "executor"),
        ("write('a.md'); result('blocked')", "blocked"),
        ("write('a.md'); result('noop')", "noop"),
        ("write('a.md'); result('splendid')", "bad-result"),
        ("write('a.md'); write(os.environ['LEARNINGS_RESULT'], '{')", "bad-result"),
    ],
)
def test_exit_0_alone_is_no_success(stage, script, outcome):
    stage.put(".openforge/results/a.json", '{"status": "completed"}')
    run = stage.one(script, "--max-escalation", 1, code=3)
    assert outcomes(run) == [outcome] and list(stage.files()) == ["learnings.yaml"]


@pytest.mark.parametrize(
    ("aliases", "flags", "agents"),
    [
        ("local: {agent: small, fallback: big}", [], "small small big"),
        ("local: {agent: small}", [], "small small"),
        ("local: {agent: small, fallback: big}", ["--max-escalation", 4], "small small big big"),
        ("{local: {agent: small}, other: {agent: big}}", ["--force-executor", "other"], "big big"),
    ],
)
def test_the_ladder_ends_in_a_halt_with_details(stage, aliases, flags, agents):
    run = stage.run(prd(phase("p", task("a"), task("b")), aliases=aliases), *flags, code=3, a="sys.exit('no credit')")
    assert stage.calls("agent") == agents.split()
    assert "no credit" in run["reason"] and run["tasks"]["b"]["state"] == "queued"


def test_a_failed_validator_retries_the_last_task_and_is_never_committed(stage):
    stage.git_init()
    validators = "## Stage Validators\n```yaml stage-validators\n1: grep best b.md\n```\n"
    text = prd(phase("p", task("a"), task("b"), validator="grep -E 'good|best' b.md"), validators)
    run = stage.run(text, b=[f"write('b.md', '{word}')" for word in ("poor", "good", "best")])
    details = [each["detail"][:24] for each in run["tasks"]["b"]["attempts"]]
    assert details == ["the validator of phase p", "the validator of stage 1", ""]
    assert len(stage.space.git("log", "--oneline", "--", "b.md").splitlines()) == 1


def test_a_phase_of_only_a_validator_halts_and_resumes(stage):
    stage.run(prd(phase("p", task("a")), phase("q", stage=2, validator="test -e signed")), code=3)
    stage.put("signed", "")
    assert stage.resume()["status"] == "completed" and stage.calls() == ["a"]


def test_timeouts_end_the_executor_and_what_a_check_started(stage):
    check = {"run": f"sleep 120 & echo $! > {stage.aside}/check; wait", "timeout_seconds": 1}
    run = stage.one(["hang()", "write('a.md')"], "--task-timeout", 2, "--max-escalation", 2, code=3, checks=[check])
    assert outcomes(run) == ["timeout", "check"] and "took over 1 s" in run["reason"]
    until(lambda: all(is_gone(int((stage.aside / name).read_text())) for name in ("pid", "check")))


def test_a_check_gets_only_allowed_variables_and_bounded_output(stage, monkeypatch):
    monkeypatch.setenv("MAIL_LOGIN", "x")
    monkeypatch.setenv("REGION", "north")
    stage.settings(environment=["REGION"])
    checks = ['test -z "$MAIL_LOGIN" && test "$REGION" = north', python("print('noise ' * 2000000)")]
    run = stage.one("write('a.md')", checks=checks)
    assert 1000 < Path(run["folder"], "tasks/a/attempt-1/check-2.log").stat().st_size < 110_000


@pytest.mark.parametrize("tier", TIER_BUDGETS)
def test_a_prompt_keeps_to_its_budget_by_priority(stage, tier):
    stage.space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "The harbour timetable needs local time."))
    for name, text in {
        "notes/big.md": "filler words\n" * 9000,
        "notes/small.md": "Ferry",
        "STYLE.md": "Be kind",
    }.items():
        stage.put(name, text)
    check = python("print('noise ' * 9000, 'the' + ' real cause'); raise SystemExit(1)")
    work = task("a", "Write the harbour timetable.", reads=["notes/"], check=check)
    stage.run(prd(phase("p", work, executor=tier), aliases=f"{tier}: {{agent: one}}"), code=3)
    prompt = stage.calls("prompt")[1]
    wanted = ["harbour timetable.", "Tell members", "Fits one page", "Drafting", "the real cause", "LRN-20260301-AAA"]
    places = [prompt.index(text) for text in [*wanted, "Ferry"]]
    assert places == sorted(places) and 0.9 * TIER_BUDGETS[tier] < len(prompt) <= TIER_BUDGETS[tier]
    assert "Be kind" not in prompt


def test_with_room_a_prompt_has_conventions_history_and_the_voice(stage):
    stage.put("STYLE.md", "Be kind")
    stage.git_init()
    stage.one("write('a.md')", "--voice", "project-lead")
    assert all(text in stage.calls("prompt")[0] for text in ("Be kind", "- Start", "two minutes"))


def test_a_task_too_long_for_its_context_is_refused_at_once(stage):
    text = prd(phase("p", task("a"), task("b", "word " * 400)), aliases="local: {agent: one, context: 2000}")
    assert stage.run(text, code=1)["error"]["code"] == "over-budget" and stage.calls() == []


def test_cost_is_summed_by_tier_and_silence_is_not_zero(stage):
    paid = "print(json.dumps({'ok': True, 'final': 'Hm', 'usage': {'total': 70}, 'costUsd': 0.25}))"
    costs = stage.one([paid, paid, "write('a.md')"])["costs"]
    assert {tier: (each["tokens"], each["usd"]) for tier, each in costs.items()} == {
        "local": (140, 0.5),
        "cloud": (None, None),
    }
    shown = stage.space.run("prd", "status").output
    assert "140 tokens, $0.5000" in shown and "price not reported" in shown


def test_part_of_a_plan_leaves_the_request_open(stage):
    stage.space.write("FEATURE_REQUESTS.md", entry(REQUEST, "A weekly digest."))
    stage.run(TWO_STAGES, "--phase", "q")
    stage.run(TWO_STAGES, "--skip-phase", "q")
    assert stage.calls() == ["b", "a"] and stage.space.book().find(REQUEST).status == "pending"
    assert "phases are p, q" in stage.run(TWO_STAGES, "--phase", "z", code=2)["error"]["message"]


def test_nothing_runs_unasked_or_from_an_agents_shell(stage, monkeypatch):
    stage.prepare(prd(phase("p", task("a", check="touch one\ntouch two"), validator="touch three")))
    shown = stage.space.run("prd", "run", stage.file, code=1, input="n\n").output
    assert all(text in shown for text in ("scripted_executor.py", "touch one", "touch two", "touch three", "sandbox"))
    assert stage.space.json("prd", "run", stage.file, code=1)["error"]["code"] == "needs-yes"
    assert len(stage.space.json("prd", "run", stage.file, "--dry-run", "--yes")["commands"]) == 4
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    for words in (["run", stage.file], ["resume"]):
        assert stage.space.json("prd", *words, "--yes", code=1)["error"]["code"] == "agent-shell"
    assert stage.calls() == [] and list(stage.files()) == ["learnings.yaml"]


def test_a_task_is_an_agents_shell(stage):
    command = [sys.executable, "-m", "learnings", "prd", "resume", "--yes", "--json"]
    stage.one(f"import subprocess; write('a.md', subprocess.run({command!r}, capture_output=True).stdout.decode())")
    assert json.loads(stage.get("a.md"))["error"]["code"] == "agent-shell"


def test_an_unknown_fallback_is_caught_first_with_the_command_that_adds_it(stage):
    stage.settings(executors={"small": "touch ran"})
    message = stage.one("", code=1)["error"]["message"]
    assert "openclaw agents add big --workspace" in message and not (stage.root / "ran").exists()


def test_an_executor_that_cannot_start_gives_way_to_the_fallback(stage):
    stage.settings(executors={"small": ["no-such-program"], "big": "echo hi > a.md"})
    assert outcomes(stage.one("")) == ["executor", "executor", "passed"]


@pytest.mark.parametrize("wrong", [{"executors": {"default": 3}}, {"executors": ["x"]}, {"executor": {}}])
def test_a_wrong_setting_is_named(stage, wrong):
    stage.settings(**wrong)
    assert "runner.executor" in stage.one("", code=2)["error"]["message"]


def test_code_can_run_a_plan_of_its_own(stage):
    stage.script(a=["write('a.md', 'no')", "write('a.md', 'yes')"])
    workspace = open_workspace(stage.root)
    check = Check("says yes", function=lambda root: "" if (root / "a.md").read_text() == "yes" else "Say yes!")
    work = Task("a", "Agree.", "one", produces=("a.md",), checks=(check,))
    run = run_plan(Plan("Test", "Agree.", {"one": Alias("small")}, (Phase("p", 1, (work,)),)), workspace, stage.root)
    assert run.status == "completed" and "Say yes!" in stage.calls("prompt")[-1]
    assert set(stage.files()) == {"learnings.yaml", "a.md"}
