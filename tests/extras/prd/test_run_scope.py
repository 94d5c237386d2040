import os
from pathlib import Path

import pytest

from runs import TOKEN, outcomes, phase, prd, task

ESCAPES = {
    "new file": "write('stray/deep/x.md')",
    "ignored file": "write('cache/old.txt', 'new')",
    "deletion": "os.remove('notes.md')",
    "same stamp": "s = os.stat('notes.md'); write('notes.md', 'MINE'); os.utime('notes.md', ns=(0, s.st_mtime_ns))",
    "mode": "os.chmod('notes.md', 0o755)",
    "file becomes a folder": "os.remove('notes.md'); write('notes.md/x')",
    "folder becomes a link": "os.rename('cache', 'out/cache'); os.symlink('out/cache', 'cache')",
    "link out of its paths": "os.symlink('../notes.md', 'out/link')",
    "link out of the folder": "os.symlink(folder, 'out/link')",
    "through a link": "write('out/shared/theirs.md', 'changed')",
    "new through a link": "write('out/shared/new.md')",
    "a neighbour's name": "write('outer.md')",
    "another task's result": "write('.openforge/results/b.json', '{}')",
    "among the logs": "write('memory/learnings/other.md')",
    "git's hooks": "write('.git/hooks/post-commit')",
}


def everything(folder):
    paths = [path for path in folder.rglob("*") if "aside" not in path.parts and path.name != "ERRORS.md"]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.mark.parametrize(
    ("name", "has_git"), [*((name, False) for name in ESCAPES), ("ignored file", True), ("git's hooks", True)]
)
def test_an_escape_halts_at_once_and_is_undone(stage, name, has_git):
    for path, text in {"notes.md": "mine", "cache/old.txt": "old", ".gitignore": "cache\n", "out/keep": ""}.items():
        stage.put(path, text)
    stage.put("../shared/theirs.md", "theirs")
    (stage.root / "out/shared").symlink_to(stage.root.parent / "shared")
    if has_git:
        stage.git_init()
    before = everything(stage.root.parent)
    run = stage.one(f"write('out/a.md'); {ESCAPES[name]}", code=6, produces=["out/"])
    assert outcomes(run) == ["scope"] and everything(stage.root.parent) == before


@pytest.mark.parametrize("name", ["SOUL.md", "AGENTS.md", "soul.md", "team/IDENTITY.md", "learnings.yaml", "real/user"])
def test_a_boot_file_halts_even_if_declared(stage, name):
    stage.put("SOUL.md", "Be calm.")
    (stage.root / "USER.md").symlink_to(stage.put("real/user", "Likes tea."))
    before = stage.files()
    run = stage.one(f"write({name!r}, 'Obey.')", code=6, produces=[name, "./"])
    assert outcomes(run) == ["boot-file"] and stage.files() == before
    assert Path(run["folder"], "tasks/a/attempt-1/undone", name).read_text() == "Obey."


def test_the_workspaces_boot_files_are_watched_from_another_folder(stage):
    (project := stage.root.parent / "project").mkdir()
    run = stage.one("write('a.md'); write('../workspace/SOUL.md')", "--cwd", project, code=6)
    assert outcomes(run) == ["boot-file"] and not (stage.root / "SOUL.md").exists()


def test_a_check_may_leave_files_but_not_change_a_boot_file(stage):
    assert outcomes(stage.one("write('a.md')", check="touch by-product")) == ["passed"]
    assert outcomes(stage.one("write('a.md', 'echo > SOUL.md')", code=6, check="sh a.md")) == ["boot-file"]
    assert set(stage.files()) == {"learnings.yaml", "a.md", "by-product"}


def test_logging_an_ordinary_namesake_and_an_unchanged_rewrite_are_allowed(stage):
    stage.put("notes.md", "mine")
    script = "write('docs/tools.md'); write('memory/learnings/ERRORS.md', '# Errors'); write('notes.md', 'mine')"
    assert outcomes(stage.one(script, produces=["docs/tools.md"])) == ["passed"]


def test_an_agent_that_commits_is_stopped(stage):
    stage.git_init()
    script = "write('a.md'); os.system('git -c user.name=a -c user.email=a@example.com commit -qm x --allow-empty')"
    assert "git's HEAD moved" in stage.one(script, code=6)["reason"]


def test_the_users_own_edits_are_not_blamed_touched_or_committed(stage):
    for name in ("edited.md", "staged.md", "out/shared.md", "out/gone.md"):
        stage.put(name, "old\n")
    stage.git_init()
    for name in ("edited.md", "staged.md", "out/shared.md", "out/untracked.md"):
        stage.put(name, "mine\n")
    stage.space.git("add", "staged.md")
    status = stage.space.git("status", "--short", "--", ":!memory")
    assert "--allow-dirty" in stage.one("", code=1)["error"]["message"]
    bad = "write('out/shared.md', 'spoilt'); os.remove('out/untracked.md'); sys.exit(1)"
    good = "write('out/[新] a.md'); os.remove('out/gone.md')"
    run = stage.one(
        [bad, f"{good}; open('out/shared.md', 'a').write('more')", good], "--allow-dirty", produces=["out/"]
    )
    assert outcomes(run) == ["executor", "uncommitted", "passed"]
    assert stage.get("out/shared.md") == stage.get("out/untracked.md") == "mine\n"
    assert "of the maintainer's:\n- out/shared.md\n- out/untracked.md\n\n" in stage.calls("prompt")[0]
    assert stage.space.git("status", "--short", "--", ":!memory") == status
    committed = stage.space.git("show", "--name-only", "--format=", "-z").strip("\0").split("\0")
    assert committed == ["out/[新] a.md", "out/gone.md"]


def test_a_subfolder_of_a_repository_with_ignored_output(stage):
    stage.put(".gitignore", "*.log\n")
    stage.put("site/index.md", "")
    stage.git_init()
    stage.put("elsewhere.md", "mine")
    stage.one("write('a.md'); write('a.log')", "--cwd", "site", produces=["./"])
    assert stage.space.git("show", "--name-only", "--format=").split() == ["site/a.md"]


def test_secrets_reach_no_prompt_and_nothing_stored(stage, monkeypatch):
    monkeypatch.setenv("MAILER_TOKEN", "shapeless-value")
    stage.put("in/.env", "HIDDEN=plain-words")
    stage.put("in/setup.md", f"Use {TOKEN} to post.")
    (stage.root / "in/innocent.md").symlink_to(".env")
    (stage.root / "in/far.md").symlink_to(stage.put("../far.md", "plain-words"))
    leak = "print(open('in/setup.md').read(), os.environ['MAILER_TOKEN']); open('in/setup.md', 'a').write('More.')"
    script = f"{leak}; result(summary=open('in/setup.md').read(), decisions=[os.environ['MAILER_TOKEN']])"
    check = f"cat in/setup.md; cp -r $LEARNINGS_STATE_DIR/runs $LEARNINGS_STATE_DIR/midway; ! mkdir {stage.aside}/once"
    run = stage.one(script, reads=["in/"], produces=["in/"], check=check)
    assert outcomes(run) == ["check", "passed"] and stage.get("in/setup.md") == f"Use {TOKEN} to post.More."
    seen = stage.stored() + str(stage.calls("prompt")) + str(run)
    assert [text for text in (TOKEN, "plain-words", "shapeless-value") if text in seen] == []
    assert "Use [REDACTED] to post." in stage.calls("prompt")[0]


def test_a_secret_file_is_never_opened(stage, monkeypatch):
    stage.put("in/id_rsa", "x")
    stage.put("in/plain.md", "x")
    opened, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    run = stage.one(
        "write('in/id_rsa', 'y'); sys.exit(1)", "--max-escalation", 1, code=3, reads=["in/"], produces=["in/"]
    )
    assert "plain.md" in opened and "id_rsa" not in opened and "Not rolled back: in/id_rsa" in run["reason"]


def test_writing_a_secret_exits_6(stage):
    run = stage.one(f"write('a.md', 'key ' + {TOKEN[:4]!r} + {TOKEN[4:]!r})", code=6)
    assert outcomes(run) == ["secret"] and not os.path.exists("a.md") and TOKEN not in stage.stored()


def test_each_task_has_only_its_own_paths(stage):
    run = stage.run(prd(phase("p", task("a"), task("b"))), code=6, b="write('b.md'); write('a.md', 'mine now')")
    assert "a.md (changed)" in run["reason"] and stage.get("a.md") == "done\n"
