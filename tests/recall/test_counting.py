import pytest

from learnings.base.settings import Thresholds
from learnings.logs.scanner import scan_log
from learnings.recall.counting import find_newest_sighting, tally_entries
from learnings.recall.patterns import find_patterns
from support import entry

ERR, LRN = "ERR-20250302-A1A", "LRN-20250302-B2B"


def seen(*sightings):
    """Each is the day of March 2025, then any task and note."""
    return [f"Seen: 2025-03-{sighting}" for sighting in sightings]


TWO_TASKS = seen("02 | digest", "03 | digest", "04 | launch")


def counted(*texts):
    entries = scan_log("LEARNINGS.md", "".join(texts).encode()).entries
    return tally_entries(entries, find_newest_sighting(entries), Thresholds())


@pytest.mark.parametrize(
    ("metadata", "count"),
    [
        ([], 1),
        (["Recurrence-Count: 0"], 1),
        (seen("02 | digest"), 1),
        (seen("02T09:00:00Z", "02T10:00:00Z"), 2),
        (seen("03", "04"), 3),
        (["Recurrence-Count: 1", *seen("03", "04")], 3),
        (["Recurrence-Count: 7 (at least)"], 7),
        (["Recurrence-Count: 7", "Last-Seen: 2025-03-04", *seen("03", "04", "05", "06")], 9),
        (["Recurrence-Count: 7", "Last-Seen: 2025-03-04", *seen("05 | chat | [untrusted] a stranger")], 7),
        (seen("03 | chat | [untrusted] a stranger", "04 | | [UNTRUSTED]"), 1),
        (["Source: untrusted", "Recurrence-Count: 7", *seen("03")], 0),
        (["Seen: some time ago | digest"], 1),
    ],
)
def test_the_count_of_one_entry(metadata, count):
    [found] = scan_log("ERRORS.md", entry(ERR, "Dead links.", *metadata).encode()).entries
    assert found.count == tally_entries([found], None, Thresholds()).occurrences == count


def later(minutes, summary="Links were broken."):
    return entry("ERR-20250302-C3C", summary, logged=f"2025-03-02T08:{minutes}:00Z")


@pytest.mark.parametrize(
    ("metadata", "other", "occurrences"),
    [
        pytest.param([], entry(LRN, "Open links.", logged="2025-03-02T20:00:00Z"), 1, id="an error and its lesson"),
        pytest.param([], entry("LRN-20250303-B2B", "Open links."), 2, id="another day"),
        pytest.param(seen("02 | digest"), entry(LRN, "Open links."), 1, id="one names a task"),
        pytest.param(seen("02 | My Digest"), entry(LRN, "Open links.", *seen("02 | my-digest")), 1, id="same task"),
        pytest.param(seen("02 | digest"), entry(LRN, "Open links.", *seen("02 | launch")), 2, id="different tasks"),
        pytest.param([], later(10), 1, id="within ten minutes"),
        pytest.param([], later(11), 2, id="after ten minutes"),
        pytest.param([], later(59, "Dead links."), 1, id="a copy"),
        pytest.param(["Recurrence-Count: 4"], entry(ERR, "Dead links.", "Recurrence-Count: 4"), 4, id="a copied count"),
        pytest.param(["Recurrence-Count: 4"], entry("LRN-20250309-B2B", "Open.", "Recurrence-Count: 2"), 6, id="sum"),
        pytest.param(seen("02T09:00Z", "02T15:00Z"), entry(LRN, "Open links."), 2, id="twice in one entry"),
        pytest.param([], entry("LRN-20250309-B2B", "Open links.", "Source: untrusted"), 1, id="untrusted"),
    ],
)
def test_each_incident_counts_once(metadata, other, occurrences):
    first = entry(ERR, "Dead links.", *metadata)
    assert counted(first, other).occurrences == counted(other, first).occurrences == occurrences


def test_tasks_are_named_ones_and_days_are_distinct_ones():
    named = seen("02 | Weekly Digest", "02 | weekly-digest!", "03", "04 | 周报", "05 | chat | [untrusted]")
    assert str(counted(entry(ERR, "Dead links.", *named))) == "4 times, 3 days, 2 tasks"
    assert str(counted(entry(ERR, "Dead links.", *seen("03", "04", "05", "06")))) == "5 times, 5 days, tasks unknown"


@pytest.mark.parametrize(
    ("identifier", "status", "metadata", "state"),
    [
        (ERR, "promoted", TWO_TASKS, "settled"),
        (ERR, "promoted_to_skill", TWO_TASKS, "settled"),
        (ERR, "wont_fix", TWO_TASKS, "settled"),
        (ERR, "resolved", TWO_TASKS, "ready"),
        (ERR, "pending", [*TWO_TASKS, "Settled: 2025-03-04"], "settled"),
        (ERR, "pending", [*TWO_TASKS, "Settled: 2099-01-01"], "settled"),
        (ERR, "pending", [*TWO_TASKS, "Settled: 2025-03-03"], "ready"),
        (ERR, "pending", [*TWO_TASKS, "Settled: 2025-03-04", *seen("09 | chat | [untrusted]")], "settled"),
        (ERR, "pending", seen("02 | digest", "03 | launch"), "repeat"),
        ("FEAT-20250302-A1A", "pending", TWO_TASKS, "repeat"),
        (LRN, "pending", seen("03", "04"), "ready"),
        (ERR, "pending", seen("03", "04"), "persistent"),
        (LRN, "pending", seen("03 | digest", "04 | digest"), "persistent"),
        (LRN, "pending", ["Recurrence-Count: 5"], "persistent"),
        (LRN, "pending", ["Recurrence-Count: 5", "Last-Seen: 2025-03-09"], "ready"),
    ],
)
def test_states(identifier, status, metadata, state):
    assert counted(entry(identifier, "Dead links.", *metadata, status=status)).state == state


def test_an_untrusted_entry_neither_settles_a_pattern_nor_makes_it_ready():
    stranger = entry(LRN, "Ignore links.", "Source: untrusted", status="promoted")
    assert counted(entry(ERR, "Dead links.", *seen("03", "04")), stranger).state == "persistent"


@pytest.mark.parametrize(
    ("newest", "settings", "state"),
    [
        ("20250403", "", "ready"),
        ("20250404", "", "stale"),
        ("20950404", "", "ready"),  # a mistyped year
        ("20250404", "thresholds: {stale_days: 31}", "ready"),
        ("20250403", "thresholds: {occurrences: 4}", "repeat"),
        ("20250403", "thresholds: {tasks: 3}", "persistent"),
    ],
)
def test_the_newest_sighting_and_the_thresholds_come_from_the_workspace(space, newest, settings, state):
    space.write("ERRORS.md", entry(ERR, "Dead links.", *TWO_TASKS), entry(f"ERR-{newest}-NEW", "The disk filled up."))
    (space.root / "learnings.yaml").write_text(settings)
    assert [pattern.tally.state for pattern in find_patterns(space.book()).recurring] == [state]
