"""What a large log keeps in its memos never changes an answer."""

import random
import re

import pytest

from bench.generate import Prose, write_logs
from learnings.base.state import locate_state_folder
from learnings.logs import logbook
from learnings.recall import texts
from secret_cases import build_case
from support import Space, entry, recurring

QUESTIONS = (("review",), ("patterns",), ("lint",), ("upkeep", "--dry-run"))


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Sixty entries, treated as thousands would be."""
    monkeypatch.setattr(logbook, "MEMO_FROM_BYTES", 0)
    monkeypatch.setattr(texts, "BATCHED_FROM", 20)
    monkeypatch.setattr(texts, "BATCH", 8)
    space = Space(write_logs(tmp_path / "large", 60))
    (space.root / "AGENTS.md").write_text("# Rules\n")
    return space


def list_memos(space):
    return sorted(locate_state_folder(space.root).glob("*.memo"))


def ask_all(space):
    logbook._last_scans.clear()
    return [space.run(*question, "--json", code=None).stdout for question in QUESTIONS]


def ask_all_cold(space):
    """The memos are put back afterwards, so that the next warm answer builds on the last."""
    kept = {path: path.read_bytes() for path in list_memos(space)}
    answers = []
    for question in QUESTIONS:
        for path in list_memos(space):
            path.unlink()
        logbook._last_scans.clear()
        answers.append(space.run(*question, "--json", code=None).stdout)
    for path, data in kept.items():
        path.write_bytes(data)
    return answers


def list_changes(space, chance):
    """Every kind of change, each to the same two entries."""
    prose = Prose(chance.random())
    one, other = chance.sample([each for each in space.book().entries if not each.is_archived], 2)
    path = space.root / one.file

    def rewrite(text):
        path.write_bytes(path.read_bytes().replace(one.text.encode(), text.encode()))

    def add_line(line):
        rewrite(one.text.replace("### Metadata\n\n", f"### Metadata\n\n- {line}\n"))

    def propose_and_apply():
        proposal = space.json("propose", prose.english(9), "--from", one.id, "--owner-asked", code=None)
        if "id" in proposal:
            space.run("apply", proposal["id"], "--yes", code=None)

    settings = ["ignore: {sources: [cron]}", "thresholds: {occurrences: 2}", "limits: {line_length: 10000}"]
    return [
        lambda: space.run("log", "error", prose.english(12), "--task", "new"),
        lambda: space.run("log", "error", f"{one.summary} {prose.english(2)}", "--task", "again", "--new"),
        lambda: space.run("resolve", one.id, code=None),
        lambda: space.run("archive", code=None),
        lambda: rewrite(""),
        lambda: rewrite(one.text.replace(one.summary, other.summary)),
        lambda: rewrite(one.text.replace(one.part("fix"), other.part("fix"))),
        lambda: rewrite(one.text.replace(one.part("details"), other.part("details"))),
        lambda: rewrite(one.text.replace(one.id, other.id)),
        lambda: rewrite(re.sub(r"2026-\d\d", "2025-01", one.text)),
        lambda: rewrite(one.text.replace("Source: conversation", "Source: cron").replace("medium", "")),
        lambda: add_line(f"See Also: {other.id}"),
        lambda: add_line(f"Duplicate-Of: {other.id}"),
        lambda: add_line("See Also: ERR-20260101-NOPE"),
        lambda: add_line("Pattern-Key: disk.full"),
        lambda: add_line("Seen: 2026-06-01 | one\n- Seen: 2026-06-02 | two"),
        lambda: (space.root / "learnings.yaml").write_text(chance.choice(settings)),
        propose_and_apply,
    ]


@pytest.mark.parametrize("seed", range(2))
def test_warm_and_cold_answers_are_equal_after_any_change(large, seed):
    chance = random.Random(seed)
    ask_all(large)
    count = len(list_changes(large, chance))
    for kind in chance.sample(range(count), count):
        list_changes(large, chance)[kind]()
        assert ask_all(large) == ask_all_cold(large), f"after change {kind}"


def test_an_unchanged_log_is_not_scanned_and_older_entries_are_not_compared_again(large, monkeypatch):
    ask_all(large)
    logbook._last_scans.clear()
    with monkeypatch.context() as patch:
        patch.setattr(logbook, "scan_log", None)
        assert large.run("lint").stdout.startswith("No findings.")

    large.run("log", "error", "The disk filled during the backup.", "--task", "backup")
    compared, count_terms = [], texts.count_entry_terms
    monkeypatch.setattr(texts, "count_entry_terms", lambda each, without: compared.append(each) or count_terms(each))
    large.run("review")
    assert 0 < len(compared) < texts.BATCH


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: b"", bytes.upper]
)
def test_a_damaged_memo_is_made_again(large, damage):
    answers = ask_all(large)
    assert len(list_memos(large)) > 4
    for path in list_memos(large):
        path.write_bytes(damage(path.read_bytes()))
    assert ask_all(large) == answers


def test_a_memo_holds_no_secret_and_no_forgotten_entry(large):
    case = build_case("The deploy failed with password=«<a24>» again.")
    large.write("archive/old.md", recurring(case.text, status=case.text), entry("LRN-20260302-BBB", "Zanzibar broke."))
    ask_all(large)
    kept = b"".join(path.read_bytes() for path in list_memos(large)).lower()
    assert b"deploy failed" in kept and b"zanzibar" in kept
    assert case.secrets[0].lower().encode()[:16] not in kept

    large.write("archive/old.md", recurring(case.text, status=case.text))
    large.run("recover", "--forget", "--yes")
    assert not any(b"zanzibar" in path.read_bytes().lower() for path in list_memos(large))
