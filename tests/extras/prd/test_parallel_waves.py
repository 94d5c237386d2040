"""Tasks that run at once. They wait for one another, so that a run in sequence would fail rather than be slow."""

import json
import shutil
import signal
import time
from pathlib import Path

import pexpect
import pytest

from runs import TOKEN, is_gone, outcomes, until
from support import COMMAND

OUT = ("--produces", "out/")
HAND = "write(os.environ['LEARNINGS_HANDOFF'], task)"
OWN = f"write(f'out/{{task}}.md', task); {HAND}"
LINES = "".join(f"line {number}\n" for number in range(9))


def playbook(*tasks, shape="parallel", **wave):
    tasks = [{"agent": task} if isinstance(task, str) else task for task in tasks]
    return json.dumps({"id": "own", "waves": [{"id": "w", shape: tasks, **wave}]})


def play(stage, text, *flags, code=0, every=HAND, **scripts):
    """The scripts are by agent."""
    return stage.run(text, *flags, code=code, **{f"w-{name}": each for name, each in scripts.items()}, **{"*": every})


@pytest.fixture
def stage(stage):
    stage.file = stage.aside / "own.yaml"
    return stage


@pytest.fixture
def repo(stage):
    stage.put("out/shared.md", LINES)
    stage.put(".gitignore", "*.log\n__pycache__\n")
    stage.git_init()
    return stage


def edit(old, new):
    return f"write('out/shared.md', open('out/shared.md').read().replace({old!r}, {new!r}))"


def states(run):
    return [task["state"] for task in run["tasks"].values()]


def list_leftovers(stage):
    """Worktrees, branches and uncommitted files."""
    git = stage.space.git
    branches = [name for name in git("branch", "--format=%(refname:short)").split() if name != "main"]
    folders = list(Path(stage.space.json("prd", "status")["folder"]).glob("worktrees/*"))
    changed = git("status", "--short", "--", ":!memory").splitlines()
    return [*git("worktree", "list").splitlines()[1:], *folders, *branches, *changed]


def test_writers_run_at_once_in_worktrees_and_merge_in_the_playbooks_order(repo):
    scripts = {
        "a": f"meet(3); await_state('w-b', 'unmerged'); {edit('line 0', 'by a')}",
        "b": f"meet(3); await_state('w-c', 'unmerged'); {edit('line 8', 'by b')}",
        "c": f"meet(3); {OWN}",
    }
    run = play(repo, playbook("a", "b", "c"), *OUT, **scripts)
    assert repo.get("out/shared.md") == LINES.replace("line 0", "by a").replace("line 8", "by b")
    assert repo.get("out/w-c.md") == repo.get(".learnings-handoffs/w/c.md") == "w-c"
    assert len({*repo.calls("cwd"), str(repo.root)}) == 4 and list_leftovers(repo) == []
    history = repo.space.git("log", "--first-parent", "--reverse", "--format=%s").splitlines()
    assert history[2:] == [f"Merge task w-{name} of run {run['id']}" for name in "bc"]


def test_jobs_limits_how_many_run_and_a_failed_attempt_is_retried_beside_the_rest(stage):
    count = "write(folder / 'now' / task); meet(2); time.sleep(0.1); assert len(os.listdir(folder / 'now')) <= 2"
    work = f"{count}; os.remove(folder / 'now' / task); {HAND}"
    run = play(stage, playbook(*"abcd"), "--jobs", 2, every=work, b=[f"{work}; sys.exit(1)", work])
    assert [outcomes(run, f"w-{name}") for name in "abcd"] == [["passed"], ["executor", "passed"], *[["passed"]] * 2]
    assert set(stage.files()) == {"learnings.yaml", *(f".learnings-handoffs/w/{name}.md" for name in "abcd")}
    assert stage.space.json("prd", "plan", stage.file, "--jobs", 2)["phases"][0]["note"] == "up to 2 tasks at once"


@pytest.mark.parametrize("has_empty_repository", [False, True])
def test_without_git_writers_take_turns_and_the_plan_says_so(stage, has_empty_repository):
    if has_empty_repository:
        stage.space.git("init")
    readers = [{"agent": name, "writes": False} for name in "cd"]
    text = playbook("a", {"agent": "b", "isolation": "worktree"}, *readers)
    stage.prepare(text)
    shown = stage.space.run("prd", "plan", stage.file, *OUT).output
    assert (
        "and then w-a, w-b alone" in shown and "only tasks that write nothing but their hand-off run together" in shown
    )
    play(stage, text, *OUT, every=f"meet(2); {HAND}", a=OWN, b=f"assert os.path.exists('out/w-a.md'); {OWN}")
    assert stage.calls("cwd") == [str(stage.root)] * 4


def test_isolation_decides_where_a_task_works(repo):
    play(repo, playbook({"agent": "a", "isolation": "none"}, "b", "c"), *OUT, every=OWN)
    assert (repo.calls()[2], repo.calls("cwd").index(str(repo.root))) == ("w-a", 2)
    play(repo, playbook({"agent": "d", "isolation": "worktree"}, "e", shape="sequential"), *OUT, every=OWN)
    assert [folder == str(repo.root) for folder in repo.calls("cwd")[3:]] == [False, True]
    assert repo.get("out/w-d.md") == "w-d" and list_leftovers(repo) == []


@pytest.mark.parametrize("remedy", ["merge", "redo"])
def test_a_conflict_halts_with_both_sides_kept(repo, remedy):
    b = [edit("line 4", "by b"), edit("by a", "by both")]
    run = play(repo, playbook(*"abc"), *OUT, code=3, a=edit("line 4", "by a"), b=b, c=OWN)
    branch = f"learnings-{run['id']}-w-b"
    assert "out/shared.md" in run["reason"] and f"git merge {branch}" in run["reason"]
    assert repo.get("out/shared.md") == LINES.replace("line 4", "by a")
    assert repo.space.git("show", f"{branch}:out/shared.md") == LINES.replace("line 4", "by b")
    assert list_leftovers(repo) == [branch, f"learnings-{run['id']}-w-c"]
    assert states(repo.resume(code=3)) == ["complete", "unmerged", "unmerged"]
    if remedy == "merge":
        repo.space.git("merge", branch, check=False)
        repo.put("out/shared.md", LINES.replace("line 4", "by both"))
        repo.space.git("commit", "-am", "Combine them")
    repo.space.git("branch", "-D", branch)
    repo.resume()
    assert repo.get("out/shared.md") == LINES.replace("line 4", "by both") and repo.get("out/w-c.md") == "w-c"
    assert len(repo.calls()) == (3 if remedy == "merge" else 4) and list_leftovers(repo) == []


def test_files_that_git_ignores_are_seen_brought_back_and_never_overwritten(repo):
    repo.put("out/old.log", "old")
    repo.put("out/stale.log", "stale")
    both = "write('out/both.log', task); write('out/same.log'); write('out/__pycache__/x', task)"
    a = f"{both}; write('out/old.log', open('out/old.log').read() + ' and new'); os.remove('out/stale.log')"
    run = play(repo, playbook("a", "b"), *OUT, code=3, a=a, b=f"{both}; write('out/b.log')")
    theirs = Path(run["folder"], "tasks/w-b/attempt-1/unmerged")
    assert "in out/both.log," in run["reason"] and str(theirs) in run["reason"]
    assert (repo.get("out/both.log"), (theirs / "out/both.log").read_text()) == ("w-a", "w-b")
    (theirs / "out/both.log").unlink()
    repo.resume()
    logs = {path.name: path.read_text() for path in repo.root.glob("out/*.log")}
    assert logs == {"old.log": "old and new", "both.log": "w-a", "same.log": "done\n", "b.log": "done\n"}


def test_a_subfolder_with_the_users_staged_edits_and_what_a_gate_left(stage):
    for name in ("site/notes.md", "site/gone.md", "site/out/a.md"):
        stage.put(name, "old\n")
    stage.settings(gates={"tidy": "echo tidied >> out/a.md"})
    stage.git_init()
    stage.put("site/notes.md", "mine")
    stage.space.git("add", "site/notes.md")
    (stage.root / "site/gone.md").unlink()
    waves = json.loads(playbook("a", "b"))
    waves["waves"].insert(0, {"id": "first", "sequential": [{"agent": "x"}], "gate": {"tidy": True}})
    a = "assert not os.path.exists('gone.md'); open('out/a.md', 'a').write(open('notes.md').read())"
    play(stage, json.dumps(waves), *OUT, "--cwd", "site", "--allow-dirty", every=OWN, a=a)
    assert stage.get("site/out/a.md") == "old\ntidied\nmine" and stage.get("site/out/w-b.md") == "w-b"
    assert list_leftovers(stage) == [" D site/gone.md", "M  site/notes.md"]


def test_what_agents_log_in_their_worktrees_reaches_the_logs(repo):
    repo.space.run("log", "error", "The printer jammed", "--task", "flyers")
    summaries = {"a": "The ferry timetable was stale", "b": "Invoices need a purchase order"}
    scripts = {
        name: f"import subprocess; subprocess.run({[*COMMAND, 'log', 'error', text, '--task', name]}); {OWN}"
        for name, text in summaries.items()
    }
    play(repo, playbook("a", "b"), *OUT, **scripts)
    assert {each.summary for each in repo.space.book().entries} == {"The printer jammed", *summaries.values()}


def test_repeats_that_are_logged_in_several_worktrees_all_count(repo):
    repo.space.run("log", "error", "The printer jammed", "--task", "flyers")
    log = f"import subprocess; subprocess.run({[*COMMAND, 'log', 'error', 'The printer jammed', '--task']} + [task])"
    play(repo, playbook("a", "b", "c"), *OUT, every=f"{log}; {OWN}")
    (entry,) = repo.space.book().entries
    assert (entry.count, sorted(seen.task for seen in entry.seen)) == (4, ["flyers", "w-a", "w-b", "w-c"])


@pytest.mark.parametrize("edit_is_first", [True, False])
def test_an_edit_and_a_dated_note_from_different_worktrees_both_arrive(repo, edit_is_first):
    path = repo.space.write("LEARNINGS.md", "## 2026-03-01\n\n### The van\nIt comes at nine.\n")
    name, note = "memory/learnings/LEARNINGS.md", "\n## 2026-03-09\n\nThe bank was shut.\n\n### The bill\nPay early.\n"
    changes = (".replace('nine', 'noon')", f" + {note!r}")
    scripts = [f"write({name!r}, open({name!r}).read(){change})" for change in changes]
    first, second = scripts if edit_is_first else scripts[::-1]
    wait = f"import time\nwhile open({str(path)!r}).read() == open({name!r}).read(): time.sleep(0.02)\n"
    play(repo, playbook("a", "b"), *OUT, a=f"{first}; {OWN}", b=f"{wait}{second}; {OWN}")
    assert path.read_text().split() == f"## 2026-03-01 ### The van It comes at noon. {note}".split()


def test_work_that_git_cannot_commit_is_kept_for_resume(repo):
    repo.space.git("config", "commit.gpgsign", "true")
    repo.space.git("config", "gpg.program", "false")
    play(repo, playbook("a", "b"), *OUT, every=OWN, code=3)
    assert len(repo.space.git("worktree", "list").splitlines()) == 1
    repo.space.git("config", "commit.gpgsign", "false")
    run = repo.resume()
    assert ([len(task["attempts"]) for task in run["tasks"].values()], states(run)) == ([1, 1], ["complete"] * 2)
    assert list_leftovers(repo) == []


def test_a_task_that_fails_for_good_lets_the_others_finish(repo):
    b = f"await_state('w-a', 'queued'); {OWN}"
    run = play(repo, playbook(*"abc"), *OUT, "--jobs", 2, "--max-escalation", 1, code=3, every=OWN, a=["1/0", OWN], b=b)
    assert states(run) == ["failed", "unmerged", "queued"]
    repo.resume("--jobs", 1)
    assert sorted(repo.calls()) == ["w-a", "w-a", "w-b", "w-c"] and list_leftovers(repo) == []


@pytest.mark.parametrize(
    ("escape", "kind"),
    [
        ("write('stray.md')", "scope"),
        ("write('AGENTS.md')", "boot-file"),
        (f"write('out/key.md', {TOKEN[:4]!r} + {TOKEN[4:]!r})", "secret"),
        ("os.system('git -c user.name=a -c user.email=a@example.com commit -qm x --allow-empty')", "scope"),
    ],
)
def test_an_escape_in_a_worktree_stops_every_task(repo, escape, kind):
    before = repo.files()
    run = play(repo, playbook("a", "b"), *OUT, code=6, a=f"{OWN}; meet(2); hang()", b=f"meet(2); {escape}")
    assert (outcomes(run, "w-a"), outcomes(run, "w-b")) == (["interrupted"], [kind])
    assert repo.files() == before and list_leftovers(repo) == [] and TOKEN not in repo.stored()
    assert Path(run["folder"], "tasks/w-a/attempt-1/undone/out/w-a.md").read_text() == "w-a"


@pytest.mark.parametrize(
    ("flags", "name", "kind"),
    [(OUT, "out/shared.md", "scope"), ((), "SOUL.md", "boot-file"), ((), ".learnings-handoffs/w/a.md", "scope")],
)
def test_a_change_to_the_runs_folder_is_undone_with_all_who_could_have_made_it(repo, flags, name, kind):
    b = f"await_state('w-a', 'unmerged'); {HAND}; write({str(repo.root / name)!r}, 'spoilt'); meet(2)"
    run = play(repo, playbook(*"abc"), *flags, code=6, b=[b, HAND], c=[f"{HAND}; meet(2)", HAND])
    assert [outcomes(run, f"w-{each}") for each in "abc"] == [["passed"], [kind], [kind]]
    assert "task w-b or w-c was stopped" in run["reason"] and b"spoilt" not in repo.files().values()
    repo.resume()
    assert repo.get(".learnings-handoffs/w/a.md") == "w-a" and list_leftovers(repo) == []


def test_a_scratch_file_that_is_gone_in_time_is_no_escape(stage):
    b = f"write('scratch'); meet(2); await_reply('w-a'); time.sleep(0.3); os.remove('scratch'); {HAND}"
    assert states(play(stage, playbook("a", "b"), a=f"meet(2); {HAND}", b=b)) == ["complete"] * 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("flags", [OUT, ()])
def test_a_wave_that_is_cut_off_resumes_without_redoing_a_task(repo, how, flags):
    work = OWN if flags else HAND
    half = f"write(folder / task, str(os.getpid())); {work.replace(', task)', ', str(1 / 2))')}; meet(2)"
    half += "; await_state('w-b', 'unmerged'); hang()"
    process, _ = repo.hanging(playbook(*"abc"), *flags, **{"w-b": work, "*": [half, work]})
    process.send_signal(how)
    assert process.communicate()[1] == "" and process.returncode == (130 if how == signal.SIGINT else -9)
    folder = Path(repo.space.json("prd", "status")["folder"])
    until(lambda: all(is_gone((repo.aside / name).read_text()) for name in ("w-a", "w-c")))
    if how == signal.SIGINT:
        assert b"0.5" not in repo.files().values() and not list(folder.glob("worktrees/*"))
    else:
        until((folder / "before/ended").exists)
        time.sleep(0.2)  # for the other task's watcher, and for the clock of files
    repo.put("later.md", "mine")
    run = repo.resume()
    redone = ["interrupted", "passed"]
    assert [outcomes(run, f"w-{name}") for name in "abc"] == [redone, ["passed"], redone]
    assert [repo.get(f".learnings-handoffs/w/{name}.md") for name in "abc"] == ["w-a", "w-b", "w-c"]
    assert [path.read_text() for path in folder.glob("tasks/*/attempt-1/undone/*/w/*.md")] == ["0.5"] * 2
    assert list_leftovers(repo) == ["?? later.md"]


def test_resume_removes_a_worktree_that_was_half_removed_and_no_other(repo):
    run = play(repo, playbook("a", "b"), *OUT, "--max-escalation", 1, code=3, b=["1/0", OWN])
    for path in (Path(run["folder"], "worktrees/w-b"), repo.aside / "on-another-disk"):
        repo.space.git("worktree", "add", "--detach", path)
        shutil.rmtree(path)
    repo.resume()
    (left,) = list_leftovers(repo)
    assert "on-another-disk" in left


def test_a_terminal_sees_each_task_and_an_edit_of_the_users_is_never_overwritten(repo):
    work = f"await_file(folder / 'go'); {OWN}"
    repo.prepare(playbook("a", "b"), **{"w-a": work, "w-b": f"{work}; write('out/notes.log')"})
    with pexpect.spawn(COMMAND[0], [*COMMAND[1:], "prd", "run", str(repo.file), *OUT, "--yes"], timeout=60) as terminal:
        terminal.expect(r"w-a: \d+ s with default\S*\s+\S*\s+w-b: \d+ s with default")
        repo.put("out/notes.log", "mine")
        (repo.aside / "go").touch()
        terminal.expect_exact("out/notes.log (created), while task w-a or w-b ran")
        terminal.expect_exact("[y/N]")
        terminal.sendline("y")
        terminal.expect_exact("task w-b conflicts")
        terminal.expect(pexpect.EOF)
    assert (terminal.exitstatus, repo.get("out/notes.log"), repo.get("out/w-a.md")) == (3, "mine", "w-a")


def test_model_and_effort_reach_the_primary_but_not_the_fallback_or_a_forced_executor(stage):
    stage.settings(aliases={"default": {"agent": "small", "fallback": "big"}})
    text = playbook({"agent": "a", "model": "acme/large", "effort": "high"})
    play(stage, text, a=["1/0", "1/0", HAND])
    play(stage, text, "--force-executor", "default")
    assert stage.calls("choice") == [["acme/large", "high"]] * 2 + [["", ""]] * 2
    assert "$ LEARNINGS_MODEL=acme/large LEARNINGS_EFFORT=high " in stage.space.run("prd", "plan", stage.file).output
    refusal = play(stage, playbook({"agent": "a", "model": "--isolated"}), code=1)
    assert "model must be a name" in refusal["error"]["message"]
