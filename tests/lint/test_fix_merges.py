"""`lint --fix` after real git merges and rebases of two clones."""

import random
import re

import pytest

from support import Space, entry

A, B = "ERR-20260301-AAA", "ERR-20260302-BBB"
STYLES = ("merge", "diff3", "zdiff3")
COUNTED = ("Recurrence-Count: 5", "First-Seen: 2026-03-01", "Last-Seen: 2026-03-01", "Seen: 2026-03-01 | first")
PASTED = "```\n<<<<<<< HEAD\nport = 80\n=======\nport = 81\n>>>>>>> topic\n```\n"


def failure(identifier, summary, *metadata, **options):
    """Such entries share so many lines that git splits a conflict, and puts a part inside the fence."""
    body = f"### Error\n```\nstep one\nstep two\nstep three\nstep four\nfailed: {summary}\n```\n"
    return entry(identifier, summary, *metadata, body=body, **options)


def appending(*texts, name="ERRORS.md"):
    return lambda side: side.write(name, side.read(name) if (side.logs / name).exists() else "# Log\n\n", *texts)


def replacing(old, new, name="ERRORS.md"):
    return lambda side: side.write(name, side.read(name).replace(old, new, 1))


def running(*words):
    return lambda side: side.run(*words)


def sighting(identifier, day, task):
    return running("log", "error", "Again", "--same-as", identifier, "--date", f"2026-03-{day:02}", "--task", task)


def synced(space, base, ours, theirs, style="merge", how="merge", crlf=False, may_be_clean=False):
    """Each side is a list of actions. Returns the mended logbook."""

    def commit(side):
        for path in side.logs.rglob("*.md") if crlf else ():
            path.write_bytes(re.sub(rb"\r?\n", b"\r\n", path.read_bytes()))
        side.git("add", "-A")
        side.git("commit", "--allow-empty", "-m", "Sync")

    space.git("init")
    for name, text in base.items():
        space.write(name, text)
    commit(space)
    space.git("clone", ".", "../laptop")
    laptop = Space(space.root.with_name("laptop"))
    for side, actions in ((space, ours), (laptop, theirs)):
        for action in actions:
            action(side)
        commit(side)
    space.run("list")
    pull = ("pull", "--rebase" if how == "rebase" else "--no-rebase", "../laptop", "main")
    is_conflicted = "CONFLICT" in space.git("-c", f"merge.conflictStyle={style}", *pull, check=False)
    assert is_conflicted or may_be_clean
    assert ("merge-conflict" in space.run("lint", code=None).stdout) == is_conflicted
    findings = space.json("lint", "--fix")["findings"]
    assert [found for found in findings if found["rule"] != "missing-id"] == []
    assert space.json("lint", "--fix")["fixed"] == []
    space.git("add", "-A")
    space.git("-c", "core.editor=true", how, "--continue", check=is_conflicted)
    assert space.json("lint", "--fix")["fixed"] == []
    assert not crlf or all(b"\n" not in data.replace(b"\r\n", b"") for data in space.snapshot().values())
    return space.book()


@pytest.mark.parametrize("seed", range(12))
def test_both_sides_keep_their_entries_and_sightings(space, seed):
    chance = random.Random(seed)
    base = {"ERRORS.md": "# Log\n\n" + failure(A, "Alpha", *COUNTED) + failure(B, "Beta")} if seed % 4 else {}
    counts = {"Alpha": 5, "Beta": 1} if base else {}
    sides = {"desk": [], "laptop": []}
    for name, actions in sides.items():
        for number in range(chance.randint(1, 3)):
            summary, suffix = (
                f"Fault {number} at the {name}",
                chance.choice([f"00{number}", f"{name[0].upper()}{number}"]),
            )
            actions.append(appending(chance.choice([failure, entry])(f"ERR-20260310-{suffix}", summary)))
            counts[summary] = 1
        for number in range(chance.randint(0, 2) if base else 0):
            identifier, summary = chance.choice([(A, "Alpha"), (A, "Alpha"), (B, "Beta")])
            actions.append(sighting(identifier, chance.randint(3, 9), f"{name}-{number}"))
            counts[summary] += 1
    if base and chance.random() < 0.4:
        sides["laptop"].append(running("resolve", A, "--note", "Restarted it"))
    options = STYLES[seed % 3], chance.choice(["merge", "rebase"]), chance.random() < 0.4
    book = synced(space, base, *sides.values(), *options, may_be_clean=True)
    assert sorted((each.summary, each.count) for each in book.entries) == sorted(counts.items())
    assert all(each.part("error").endswith(each.summary) for each in book.entries if each.part("error"))
    assert all(len(each.values(key)) <= 1 for each in book.entries for key in ("status", "recurrence_count"))
    assert not re.search(r"(?m)^[<=|>]{7}", space.read("ERRORS.md"))
    assert space.read("ERRORS.md").count("# Log") == 1


@pytest.mark.parametrize(
    "ours", [sighting(A, 5, "desk"), replacing("| first\n", "| first\n- Seen: 2026-03-05 | desk\n")]
)
def test_sightings_added_by_hand_count_once(space, ours):
    theirs = replacing("| first\n", "| first\n- Seen: 2026-03-07 | laptop\n")
    assert synced(space, {"ERRORS.md": entry(A, "Alpha", *COUNTED)}, [ours], [theirs]).find(A).count == 7


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_each_side_s_links_mean_its_own_entry(space, how):
    def side(name, number):
        lesson = entry(f"LRN-20260303-00{number}", f"{name} lesson", f"See Also: {B}")
        return [appending(entry(B, f"{name} fault")), appending(lesson, name=f"LEARNINGS-{number}.md")]

    book = synced(space, {"ERRORS.md": entry(A, "Alpha")}, side("Desk", 1), side("Laptop", 2), how=how)
    links = {each.summary: other.summary for each in book.entries for other in book.linked(each, "see_also")}
    assert links == {"Desk lesson": "Desk fault", "Laptop lesson": "Laptop fault"}


def test_a_conflict_inside_a_fence_is_mended_and_a_quoted_one_is_kept(space):
    base = {"ERRORS.md": entry(B, "Beta", body=PASTED) + failure(A, "Alpha")}
    ours = [replacing("step two", "step 2a"), appending(entry("ERR-20260303-CCC", "Gamma", body=PASTED))]
    theirs = [replacing("step two", "step 2b"), appending(entry("ERR-20260304-DDD", "Delta"))]
    book = synced(space, base, ours, theirs, "diff3")
    assert "step one\nstep 2a\nstep 2b\nstep three" in book.find(A).text
    assert (len(book.entries), space.read("ERRORS.md").count(PASTED)) == (4, 2)


@pytest.mark.parametrize("is_seen_again", [False, True])
def test_an_entry_that_one_side_archived_is_in_one_place(space, is_seen_again):
    base = {"ERRORS.md": "# Log\n\n" + entry(A, "Alpha", *COUNTED, status="resolved")}
    ours = [appending(entry(B, "Beta")), *[sighting(A, 9, "desk")] * is_seen_again]
    book = synced(space, base, ours, [running("archive")], "diff3")
    alpha = book.find(A)
    assert len(book.entries) == 2
    assert (alpha.is_archived, alpha.is_open, alpha.count) == (not is_seen_again, is_seen_again, 5 + is_seen_again)


def test_two_decisions_leave_one_status_and_both_notes(space):
    sides = ([replacing("pending", status)] for status in ("resolved - by a restart", "wont_fix (too rare)"))
    book = synced(space, {"ERRORS.md": entry(A, "Alpha")}, *sides)
    assert book.find(A).values("status") == ["wont_fix (too rare) (was: resolved - by a restart)"]


def test_free_notes_keep_their_days_and_guides_their_order(space):
    def day(number, title):
        return f"## 2026-03-0{number}\n\n### {title}\nWhat happened to {title}.\n\n"

    base = {"ERRORS.md": "# Log\n\n" + day(1, "Alpha"), "guide.md": "# Guide\n\nOne.\n\nEnd.\n"}
    ours = [appending(day(2, "Beta"), day(3, "Gamma")), replacing("One.", "Desk.", "guide.md")]
    book = synced(space, base, ours, [appending(day(2, "Delta")), replacing("One.", "Laptop.", "guide.md")])
    assert {each.title: each.logged.day.day for each in book.entries} == {"Alpha": 1, "Beta": 2, "Gamma": 3, "Delta": 2}
    assert space.read("guide.md") == "# Guide\n\nDesk.\nLaptop.\n\nEnd.\n"


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> laptop\n"


def test_committed_and_nested_conflicts_change_only_their_own_bytes(space):
    a, b, c, d, e = (entry(f"ERR-2026030{day}-001", f"Fault {day}") for day in range(1, 6))
    between = entry(B, "Café").replace("\n", "\r\n").encode("cp1252")
    path = space.write("ERRORS.md", "\ufeff", conflict(conflict(a, b), c), between, conflict(d, e))
    space.run("lint", "--fix", "--select", "merge-conflict")
    assert path.read_bytes() == f"\ufeff{a}\n{b}\n{c}".encode() + between + (d + e).encode()


def test_a_conflict_that_is_left_gets_no_new_ids(space):
    text = conflict(entry(A, "Alpha", status="fixed"), entry(A, "Alpha"))
    space.write("ERRORS.md", text)
    space.run("lint", "--fix", "--ignore", "merge-conflict")
    assert space.read("ERRORS.md") == text
