import json
from pathlib import Path

import pexpect
import pytest

from runs import outcomes
from support import COMMAND


def document(schema, **fields):
    return {"schema": f"{schema}.v1", "producedBy": "agent", **fields}


def finding(name, **more):
    told = {"title": f"Fault {name}", "summary": f"Fault {name}", "failureScenario": "A reader misses the ferry."}
    return document("finding", id=name, severity="high", confidence="high", **told) | more


def review(*findings):
    return document("review", target="x", dimension="x", verdict="block", findings=list(findings), summary="Looked.")


def hand(data):
    return f"hand({data!r})"


def report(path="out/report.md"):
    artifacts = [{"path": path, "schema": "markdown"}]
    return "write('out/report.md'); " + hand(
        document("handoff", wave="w", status="complete", artifacts=artifacts, summary="Written.")
    )


CRITERIA = [{"given": "a member", "when": "they read it", "then": "they can log in"}]
NEED = document("requirement", id="R1", kind="functional", title="Log in", acceptanceCriteria=CRITERIA, priority="must")
RISK = document("risk", id="K1", title="Stale", category="operational", probability=0.2, impactEur=10, owner="me")
RISK |= {"mitigation": "Date it.", "status": "open"}
CONTROL = document("compliance-check", controlId="C1", jurisdiction="EU", instrument="Policy", requirement="Consent")
CONTROL |= {"status": "compliant", "rationale": "Seen.", "assessedOn": "2026-03-01"}
CONTROL |= {"disclaimer": "Automated technical assessment. Not legal advice."}


def play(stage, name, scripts, *flags, code=0):
    stage.script(**scripts)
    return stage.space.json("prd", "run", name, "--yes", "--produces", "out/", *flags, code=code)


def own(stage, gate="{}", more="", tasks="[{agent: maker}]"):
    return stage.put(
        "../own.yaml", f"id: own\nwaves:\n  - id: one\n    parallel: {tasks}\n    gate: {gate}\n    {more}"
    )


def test_the_audit_verifies_each_finding_by_each_lens_and_reports_those_that_stand(stage):
    stage.settings(agents={"sceptic": "review", "default": "local"}, aliases={"review": "careful", "local": "small"})
    verdict = "'refuted' if 'Fault two' in prompt and 'lens of evidence' in prompt else 'confirmed'"
    verify = f"hand(json.loads(prompt[prompt.index('{{'):].split('\\n')[0]) | {{'verdict': {verdict}}})"
    scripts = {
        "examine-reviewer": [hand(review(finding("one", failureScenario="n/a"))), hand(review(finding("one")))],
        "examine-reviewer-2": [hand(review(finding("two", severity="dire"))), hand(review(finding("two")))],
        "examine-reviewer-3": hand(review()),
        "challenge-*": verify,
        "report-*": report(),
    }
    run = play(stage, "audit", scripts, "--set", "subject=a: b\n- {{c}}")
    assert outcomes(run, "examine-reviewer") == ["passed", "passed"]
    assert outcomes(run, "examine-reviewer-2") == ["contract", "passed"]
    assert stage.calls("agent") == ["small"] * 5 + ["careful"] * 4 + ["small"]
    prompts = stage.calls("prompt")
    retry = [prompt for prompt in prompts if prompt.startswith("# Task examine-reviewer-2")][1]
    assert "findings[0].severity" in retry and "no real failure scenario" in prompts[4]
    assert "Fault one" in prompts[-1] and "Fault two" not in prompts[-1]
    assert "a: b\n- {{c}}" in prompts[0] and "Open the files rather" in prompts[0]


def test_an_audit_that_finds_nothing_still_reports(stage):
    play(stage, "audit", {"examine-*": hand(review()), "report-*": report()}, "--set", "subject=x")
    assert len(stage.calls()) == 4 and "No finding is left" in stage.calls("prompt")[-1]


def test_without_git_the_audits_reviewers_work_at_once_also_in_a_run_from_before_an_upgrade(stage):
    halted = play(stage, "audit", {"*": "1/0"}, "--set", "subject=x", "--jobs", 1, "--max-escalation", 1, code=3)
    file = Path(halted["folder"], "state.json")
    moved = stage.aside / "site-packages/learnings/runner/library/playbooks/audit.yaml"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"source": str(moved), "source_digest": "older"}))
    stage.script(**{"examine-*": f"meet(3); {hand(review())}", "report-*": report()})
    assert stage.resume("--jobs", 3)["status"] == "completed"


def test_delivery_pauses_checks_artifacts_and_stops_at_a_serious_finding(stage):
    stage.git_init()
    scripts = {
        "define-planner": hand([NEED]),
        "define-risk-assessor": [hand(RISK | {"mitigation": "TBD"}), hand(RISK)],
        "make-maker": [report("out/nothing.md"), report()],
        "review-reviewer": hand(review(finding("one"))),
    }
    assert play(stage, "delivery", scripts, "--set", "goal=A guide", code=3)["status"] == "paused"
    assert stage.resume(code=3)["status"] == "paused" and len(stage.calls()) == 3
    assert "cannot pass other" in stage.resume("--approve", "other", code=2)["error"]["message"]
    assert "finding one is high" in stage.resume("--approve", "requirements_are_what_you_want", code=3)["reason"]
    assert stage.resume("--approve", "no_critical_or_high_findings_open")["status"] == "completed"
    assert stage.calls()[3:] == ["make-maker", "make-maker", "review-reviewer"]
    assert len(stage.space.json("handoff", "get")["handoffs"]) == 4
    assert sum("maintainer passed" in each.summary for each in stage.space.book().entries) == 2


def test_compliance_wants_evidence_and_real_criteria(stage):
    vague = NEED | {"acceptanceCriteria": [CRITERIA[0] | {"then": "TODO"}]}
    scripts = {"controls-*": [hand(vague), hand(NEED)], "assess-*": hand(CONTROL)}
    run = play(stage, "compliance", scripts, "--set", "subject=x", "--set", "rules=y", code=3)
    assert "without evidence" in run["reason"] and len(stage.calls()) == 4


@pytest.mark.parametrize(
    ("policy", "code", "calls"), [("redispatch_once_then_escalate", 3, 2), ("escalate", 3, 1), ("continue", 0, 1)]
)
def test_a_gate_that_is_a_command_follows_its_policy(stage, policy, code, calls):
    stage.settings(gates={"spelt_right": "echo recieve; false"})
    file = own(stage, "{spelt_right: true, unused: false}", f"on_gate_failure: {policy}")
    assert "$ echo recieve; false" in stage.space.run("prd", "plan", file).output
    run = play(stage, file, {"*": "write('out/a.md')"}, code=code)
    assert len(stage.calls()) == calls and "spelt_right" in run["reason"] + str(run["notes"])


def test_a_terminal_is_asked_at_a_pause_despite_yes(stage):
    stage.script(**{"*": "write(os.environ['LEARNINGS_HANDOFF'])"})
    words = [*COMMAND[1:], "prd", "run", str(own(stage, "{looks_good: true}")), "--yes"]
    with pexpect.spawn(COMMAND[0], words, timeout=60) as terminal:
        for shown in ("one task at a time", "pauses for you", "Does `looks_good` hold?"):
            terminal.expect_exact(shown)
        terminal.sendline("y")
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0


def test_a_task_may_not_write_anothers_handoff_or_pass_on_an_old_one(stage):
    file = own(stage, tasks="[{agent: maker, contract: review}]")
    play(stage, file, {"*": hand(review())})
    assert outcomes(play(stage, file, {"*": "write('out/a')"}, code=3), "one-maker") == ["contract"] * 2
    play(stage, file, {"*": "write('.learnings-handoffs/one/other.json')"}, code=6)


@pytest.mark.parametrize(
    ("keys", "line", "said"),
    [
        ({"more": 'description: "{{goal}}"'}, 6, "--set goal=VALUE"),
        ({"more": "inputs_from: later"}, 6, "no earlier wave"),
        ({"more": "sequential: [{agent: x}]"}, 3, "exactly one of"),
        ({"more": "on_gate_failure: shrug"}, 6, "must be one of"),
        ({"tasks": "[{agent: x, contract: reviw.v1}]"}, 4, "did you mean review.v1"),
        ({"tasks": "[{contract: review.v1}]"}, 4, "needs `agent:`"),
        ({"gate": "{tests: make test}"}, 5, "runner.gates"),
    ],
)
def test_a_playbooks_error_carries_its_line(stage, keys, line, said):
    (error,) = stage.space.json("prd", "validate", own(stage, **keys), code=1)["errors"]
    assert error["line"] == line and said in error["message"]


def test_a_built_in_gate_with_nothing_to_read_asks_instead_of_passing(stage):
    plan = stage.space.json("prd", "plan", own(stage, "{no_critical_or_high_findings_open: true}"))
    assert plan["phases"][0]["gates"][0]["kind"] == "pause"


def test_the_workspaces_own_definition_comes_first(stage):
    stage.put("prds/agents/maker.md", "---\nname: maker\n---\nYou carve wood.")
    play(stage, own(stage), {"*": "write('out/a')"})
    assert "Your role:\nYou carve wood." in stage.calls("prompt")[0]
    assert list(stage.space.json("prd", "list", "--library")["voices"]) == ["analyst", "engineer", "project-lead"]


def test_what_a_gate_tidies_in_its_waves_files_is_not_the_users(stage):
    stage.settings(gates={"tidy": "echo >> out/a.md"})
    stage.git_init()
    file = own(stage, "{tidy: true}", "\n  - {id: two, parallel: [{agent: maker}]}")
    assert outcomes(play(stage, file, {"*": "write('out/a.md', task)"}), "two-maker") == ["passed"]
