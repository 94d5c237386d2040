import json
import re

import yaml

from support import PROJECT, Space, entry, recurring, run

DANGLING = entry("LRN-20260301-AAA", "Check the links.", "See Also: LRN-20260101-ZZZ")


def test_prints_place_rule_and_remedy_then_what_awaits(space):
    space.write("LEARNINGS.md", DANGLING, recurring("Times were given in UTC.", identifier="BBB"))
    assert space.run("lint").stdout.splitlines() == [
        "memory/learnings/LEARNINGS.md:11: warning dangling-link no entry is called LRN-20260101-ZZZ; "
        "correct or remove the link",
        "1 warning.",
        "To review: 1 ready, 0 waiting",
    ]


def test_only_strict_fails_on_warnings_and_never_on_notes(space):
    space.write("LEARNINGS.md", DANGLING, "## 2026-03-01: Cron ran twice\nIt had two schedules.\n")
    space.run("lint", "--strict", code=1)
    assert "missing-id" in space.run("lint", "--strict", "--ignore", "dangling-link").stdout


def test_repeats_are_grouped_unless_selected(space):
    space.write("LEARNINGS.md", *(entry(f"LRN-20260301-{n:03}", f"Note {n}.", status="odd") for n in range(40)))
    grouped = space.run("lint").stdout
    assert (grouped.count("warning unknown-status"), "37 more in 1 file" in grouped) == (3, True)
    assert space.run("lint", "--select", "unknown-status,secret").stdout.count("warning unknown-status") == 40


def test_settings_ignore_files_and_rules(space):
    space.write("LEARNINGS.md", DANGLING)
    space.write("reports/old.md", "password=" + "hunter2hunter2")
    (space.root / "learnings.yaml").write_text("ignore:\n  files: [reports]\n  rules: [dangling-link]\n")
    assert space.json("lint")["findings"] == []


def test_an_unknown_rule_lists_the_known_ones(space):
    space.write("LEARNINGS.md", DANGLING)
    assert "duplicate-id" in space.json("lint", "--select", "dupe", code=2)["error"]["message"]


def test_github_format(space):
    space.write("a,b.md", DANGLING)
    assert space.run("lint", "--format", "github").stdout.startswith(
        "::warning file=memory/learnings/a%2Cb.md,line=11,title=dangling-link::no entry"
    )


def test_a_named_file_is_linted_alone_but_its_links_resolve(space):
    space.write("ERRORS.md", entry("ERR-20260301-AAA", "Failed.", status="odd"))
    path = space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "Check.", "See Also: ERR-20260301-AAA"))
    assert json.loads(run("lint", path, "--json").stdout)["findings"] == []


def test_a_lone_file_and_several_workspaces(tmp_path):
    (tmp_path / "notes.md").write_text(DANGLING)
    other = Space(tmp_path / "other")
    other.write("LEARNINGS.md", DANGLING)
    findings = json.loads(run("lint", tmp_path / "notes.md", other.root, "--json").stdout)["findings"]
    assert [(found["workspace"], found["file"]) for found in findings] == [
        (str(tmp_path), "notes.md"),
        (str(other.root), "memory/learnings/LEARNINGS.md"),
    ]


def test_under_pre_commit_an_unstaged_entry_is_neither_put_back_nor_missed(space, monkeypatch):
    space.git("init")
    space.run("log", "learning", "Booked the room in the wrong time zone", "--task", "booking")
    space.git("add", "-A")
    space.git("commit", "-m", "Start")
    space.run("log", "learning", "The digest went out with dead links", "--task", "digest")
    space.git("add", "-A")
    staged = space.read("LEARNINGS.md")
    space.run("log", "learning", "Invoices need a purchase order number", "--task", "billing")
    whole = space.read("LEARNINGS.md")
    space.write("LEARNINGS.md", staged)
    monkeypatch.setenv("PRE_COMMIT", "1")
    space.run("lint")
    assert space.read("LEARNINGS.md") == staged

    space.write("LEARNINGS.md", "# Learnings\n")
    (finding,) = space.json("lint", code=1)["findings"]
    assert (finding["rule"], "Booked the room" in str(finding)) == ("vanished-entry", True)
    monkeypatch.delenv("PRE_COMMIT")
    space.write("LEARNINGS.md", whole)
    assert (space.json("lint")["findings"], space.read("LEARNINGS.md")) == ([], whole)


def test_the_pre_commit_hook_runs_on_staged_logs(space):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    space.write("ERRORS.md", "password=" + "hunter2hunter2")
    (space.root / "README.md").write_text("Not a log.")
    staged = [name for name in space.snapshot() if re.search(hook["files"], name)]
    assert staged == ["memory/learnings/ERRORS.md"]
    assert "secret" in run(*hook["entry"].split()[1:], *staged, code=1).stdout
