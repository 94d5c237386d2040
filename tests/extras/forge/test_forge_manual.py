import os
from pathlib import Path

import pytest

from support import run


@pytest.fixture
def manual(tmp_path):
    (folder := tmp_path / "node_modules/openclaw/docs/tools").mkdir(parents=True)
    hooks = "\ufeff# Hooks\r\n\r\n```sh\r\n# a comment\r\n```\r\n## Blocking\r\nA handler blocks a tool call.\x1b[31m"
    (folder / "hooks.md").write_bytes(hooks.encode())
    (folder / "cron.md").write_text(
        "# 定时任务\nA job can call a tool.\n## Related\n- [Blocking](/x)\n", encoding="utf-8"
    )
    return folder.parent


def found(space, manual, query):
    return [(hit["page"], hit["line"]) for hit in space.json("forge", "docs", query, "--in", manual)["hits"]]


def test_sections_are_found_as_entries_are(space, manual):
    assert found(space, manual, "blocked tool calls") == [("tools/hooks.md", 6), ("tools/cron.md", 1)]
    assert found(space, manual, '"tool call"') == [("tools/hooks.md", 6)]
    assert found(space, manual, "tool NOT handler") == [("tools/hooks.md", 1), ("tools/cron.md", 1)]
    assert found(space, manual, "任务") == [("tools/cron.md", 1)]
    assert found(space, manual, 'status:pending (" *') == []


def test_the_index_follows_the_folder_and_survives_damage(space, manual):
    assert found(space, manual, "zebra") == []
    (manual / "new.md").write_text("A zebra.")
    assert found(space, manual, "zebra") == [("new.md", 1)]
    (index,) = Path(os.environ["LEARNINGS_STATE_DIR"]).rglob("manual-*")
    index.write_text("damaged" * 100)
    assert found(space, manual, "zebra") == [("new.md", 1)]


@pytest.mark.parametrize("words", [["tools/hooks.md:6"], ["/tools/hooks#blocking"], ["handler", "--page"]])
def test_a_page_is_printed_from_the_installed_manual(manual, monkeypatch, words):
    (program := manual.parent / "openclaw.mjs").touch(0o755)
    monkeypatch.setenv("OPENCLAW_BIN", str(program))
    shown = run("forge", "docs", *words).stdout
    assert shown.startswith("# Hooks\n") and shown.endswith("blocks a tool call.\n")


def test_a_missing_manual_says_what_to_do(tmp_path):
    assert "--in" in run("forge", "docs", "hooks", code=2).stderr
    assert "no folder of Markdown" in run("forge", "docs", "hooks", "--in", tmp_path / "none", code=2).stderr


def test_a_page_about_the_subject_beats_one_that_only_holds_the_rarer_words(space, manual):
    for number in range(9):
        (manual / f"{number}.md").write_text(f"# Channel {number}\nThis plugin has a tool.")
    (manual / "chat.md").write_text("# Chat\nThe plugin's tool counts words.")
    (manual / "authoring.md").write_text("---\ntitle: Tool plugins\n---\nStart here.")
    assert found(space, manual, "a plugin with a tool that counts words")[0] == ("authoring.md", 1)

    (manual / "a.md").write_text("# A\nA ferry.")
    (manual / "b.md").write_text("---\nread_when:\n  - You miss the ferry\n---\n# B\nTake the next boat.")
    assert found(space, manual, "ferry") == [("b.md", 1), ("a.md", 1)]
