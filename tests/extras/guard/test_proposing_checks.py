"""A check's way from its proposal, through the back-test and the gate, to the verdict."""

import json
import shlex
from datetime import date, timedelta

import pytest

from extras.observe.transcripts import Chat, sh, write
from learnings.extras.chat.card import make_card
from learnings.extras.chat.command import answer_command
from learnings.extras.guard.stores import load_checks, record_firings
from learnings.promote.checks import RuleCheck
from learnings.promote.proposal import find_proposal
from review.test_interactive import Terminal
from support import Space, entry

RULE = "Back up before you take the stack down."
CHECK = ("--tool", "exec", "--when", "docker compose down", "--unless", "--dry-run", "--after", "backup.sh")
CITED = "ERR-20260301-AAA"


def ago(days):
    return date.today() - timedelta(days=days)


@pytest.fixture(autouse=True)
def logged(space):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    seen = [f"Seen: {ago(days)} | task-{days}" for days in (6, 5, 4)]
    space.write("ERRORS.md", entry(CITED, "I ran docker compose down with no backup.", *seen, logged=ago(6)))


@pytest.fixture
def store(space, tmp_path, monkeypatch):
    """Give the workspace's agent these transcripts."""
    home = tmp_path / "openclaw"
    home.mkdir(exist_ok=True)
    (home / "openclaw.json").write_text(json.dumps({"agents": {"defaults": {"workspace": str(space.root)}}}))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(home))
    return lambda *chats: write(home / "agents/main/agent", "sqlite", *chats)


def propose(space, *flags, rule=RULE):
    return space.json("propose", rule, "--from", CITED, *flags)["id"]


def boot_file(space):
    return (space.root / "AGENTS.md").read_text()


def incidents():
    return [Chat(f"day {days}").turn("Restart.", sh("docker compose down"), ago=days) for days in (6, 5)]


@pytest.mark.parametrize(
    "phrase", ["| --- |", " a  b ", 'say "x"', "`x`", "```", r"\*\*", "<!--", "**Status**: applied"]
)
def test_a_phrase_is_stored_as_it_was_given(space, phrase):
    name = propose(space, "--tool", "reply", "--when", phrase)
    proposal = find_proposal(space.book(), name)
    assert (proposal.check, proposal.status) == (RuleCheck(("reply",), (phrase,)), "pending")
    assert space.json("apply", name, "--yes")["check"]["when"] == [phrase]
    assert space.json("lint")["findings"] == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--when", "x"), "--tool"),
        (("--tool", "exec"), "--when"),
        (("--tool", "exec", "--when", " "), "one line"),
        (("--tool", "exec", "--when", "a\nb"), "one line"),
        (("--tool", "<tool>", "--when", "<phrase>"), "in place of"),
        (("--tool", "exec", "--when", "x", "--unless", "*"), "every call"),
        (("--tool", "exec", "--when", "git add . && git commit"), "cannot span &&"),
    ],
)
def test_a_bad_check_is_refused(space, flags, cause):
    before = space.snapshot()
    assert cause in space.run("propose", RULE, "--from", CITED, *flags, code=2).output
    assert space.snapshot() == before


def test_a_mistyped_line_is_not_dropped(space):
    name = propose(space, *CHECK)
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace("unless:", "unles:"))
    assert "unles:" in space.run("apply", name, "--yes", code=2).output


def test_only_the_same_check_is_proposed_already(space):
    assert propose(space, *CHECK) == propose(space, *CHECK) != propose(space, *CHECK, "--then", "stop")


@pytest.mark.parametrize("home", ["approved", "AGENTS.md", "SOUL.md"])
def test_a_standing_rule_keeps_its_one_line(space, home):
    if home == "approved":
        space.run("apply", propose(space), "--yes")
    else:
        (space.root / home).write_text(f"# Agent\n\n- **{RULE}** It holds the orders.\n")
    before = boot_file(space)
    name = propose(space, *CHECK)
    assert "no boot file changes" in space.run("apply", name, "--yes").stdout
    assert (boot_file(space), space.json("lint")["findings"]) == (before, [])
    assert space.run("review").stdout.count("too early to tell") == 1
    space.run("revert", name, "--yes")
    assert boot_file(space) == before


@pytest.mark.parametrize("stands", [False, True])
def test_an_edited_check_is_reported_and_shown_before_it_is_confirmed(space, stands):
    if stands:
        (space.root / "AGENTS.md").write_text(f"- {RULE}\n")
    space.run("apply", propose(space, *CHECK), "--yes")
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace("--dry-run", "docker"))
    assert "drift" in [decision["section"] for decision in space.json("review")["decisions"]]
    assert 'unless: "docker"' in space.run("baseline", "--dry-run").stdout


def test_every_view_shows_the_check(space, tmp_path):
    name = propose(space, *CHECK)
    space.run("review", "--html", tmp_path / "page.html")
    texts = [space.run(*words).stdout for words in (["show", name], ["apply", name, "--dry-run"], ["review"])]
    texts += [(tmp_path / "page.html").read_text(), answer_command(space.book().workspace, "")]
    assert ["backup.sh" in text for text in texts] == [True] * 5
    assert "no transcripts" in texts[1]
    assert "No guard is installed" in texts[1]


def test_chat_approves_no_check_unseen(space, store):
    workspace = space.book().workspace
    name = propose(space, *CHECK, "--when", "x" * 200, "--when", "y" * 200)
    assert "card" not in make_card(workspace, name, "telegram", False)
    offer = answer_command(workspace, f"apply {name}")
    assert "y" * 200 in offer
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace("remind", "stop"))
    assert offer.split()[-1] != answer_command(workspace, f"apply {name}").split()[-1]


def test_the_backtest_tells_incidents_from_other_calls(space, store):
    harmless = [sh("echo docker compose down"), sh("docker compose down --dry-run"), sh("./backup.sh")]
    store(
        *incidents(),
        Chat("right").turn("Restart.", *harmless, sh("docker compose down"), ago=3),
        Chat("other").turn("Go.", sh("./backup.sh", 1), sh("DB_PASS=hunter2x docker compose down -v"), ago=2),
    )
    tried = space.json("apply", propose(space, *CHECK), "--dry-run")["backtest"]
    assert "2 of the 3 logged incidents, and on 1 of 6 other calls. No transcript covers 1" in tried["summary"]
    assert tried["examples"] == [f"{ago(2)} DB_PASS=[REDACTED] docker compose down -v"]


def test_the_backtest_reads_replies_and_what_was_observed(space, store, tmp_path):
    space.run("observe", write(tmp_path / "exported", "jsonl", *incidents()))
    assert space.json("apply", propose(space, *CHECK), "--dry-run")["backtest"]["fired_on_incidents"] == 2
    store(*incidents())
    assert space.json("apply", propose(space, *CHECK), "--dry-run")["backtest"]["other_calls"] == 0
    name = propose(space, "--tool", "reply", "--when", "Done")
    assert space.json("apply", name, "--dry-run")["backtest"]["fired_on_incidents"] == 2


@pytest.mark.parametrize(("phrase", "warning"), [("kubectl", "never fires"), ("git status", "fires too often")])
def test_the_backtest_warns(space, store, phrase, warning):
    store(Chat().turn("Look.", *[sh("git status")] * 8, ago=1))
    name = propose(space, "--tool", "exec", "--when", phrase)
    assert warning in " ".join(space.json("apply", name, "--dry-run")["warnings"])


def approve_before_the_incidents(space):
    space.run("apply", propose(space), "--yes")
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace(f"Decided**: {ago(0)}", f"Decided**: {ago(9)}"))


def test_one_key_in_the_review_proposes_the_drafted_check_and_another_applies_it(space, store):
    approve_before_the_incidents(space)
    before = boot_file(space)
    terminal = Terminal().press("q", RULE)
    assert "[c]" not in terminal.child.before  # the check would have blanks
    terminal.end()
    store(*incidents())
    terminal = Terminal().press("c", "[c]").press("a", "would have fired on 2 of the 3 logged incidents")
    assert "Applied." in terminal.end()
    assert [(each.rule, each.check) for each in load_checks(space.root)] == [
        (RULE, RuleCheck(("exec",), ("docker compose down",)))
    ]
    assert boot_file(space) == before


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("cd /srv && docker compose -f a.yml down", "docker compose * down"),
        ("set -e; mkdir out; rsync -a ./x /srv/y", "rsync"),
    ],
)
def test_a_draft_names_the_command_that_does_the_work(space, store, command, phrase):
    approve_before_the_incidents(space)
    store(*(Chat(f"day {days}").turn("Restart.", sh(command, code=1), ago=days) for days in (6, 5)))
    assert shlex.split(space.json("rules")["rules"][0]["check_command"])[-2:] == ["--when", phrase]


def test_a_broken_rule_is_offered_a_check_drafted_from_its_calls(space, store):
    approve_before_the_incidents(space)
    assert "<phrase>" in space.json("review")["decisions"][0]["check_command"]
    store(*incidents())
    offered = space.json("rules")["rules"][0]["check_command"]
    assert "--tool exec --when 'docker compose down'" in offered.replace('"', "'")
    assert "Or add a check:" in space.run("review").stdout
    space.run(*shlex.split(offered)[1:])
    assert space.json("rules")["rules"][0]["check_command"] is None


@pytest.mark.parametrize("stands", [False, True])
def test_the_guard_has_it_from_apply_to_revert_and_the_verdict_counts_its_firings(space, stands):
    if stands:
        space.run("apply", propose(space), "--yes")
    name = propose(space, *CHECK, "--then", "stop")
    assert load_checks(space.root) == []
    space.run("apply", name, "--yes")
    assert [(each.id, each.rule) for each in load_checks(space.root)] == [(name, RULE)]
    for _ in range(3):
        record_firings(space.root, [(name, "stop")])
    for words in (["review"], ["rules", "--all"]):
        assert "stopped 3 times, none logged since" in " ".join(space.run(*words).stdout.split())
    space.run("revert", name, "--yes")
    assert load_checks(space.root) == []


def test_all_agents_get_the_check_and_no_second_line(space, store, tmp_path):
    ops = Space(tmp_path / "ops")
    (ops.root / "AGENTS.md").write_text(f"- {RULE}\n")
    agents = {"main": {"workspace": str(space.root)}, "ops": {"workspace": str(ops.root)}}
    (tmp_path / "openclaw/openclaw.json").write_text(json.dumps({"agents": {"entries": agents}}))
    name = propose(space, *CHECK)
    space.run("apply", name, "--all-agents", "--yes")
    assert [(boot_file(each).count(RULE), len(load_checks(each.root))) for each in (space, ops)] == [(1, 1), (1, 1)]
    space.run("revert", name, "--yes")
    assert [(boot_file(each).count(RULE), len(load_checks(each.root))) for each in (space, ops)] == [(0, 0), (1, 0)]
