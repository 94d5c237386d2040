import shlex
import time
from datetime import date, timedelta

import pytest

from gate import AGENTS, ENTRY, LINE, NAME, PROBLEM, decisions, proposal, ready, status
from support import entry, recurring


def ago(days):
    return date.today() - timedelta(days=days)


def ruled(space, age, *later, other=None):
    """A rule of this age, after three daily sightings."""
    ready(space, proposal(Status="applied", Decided=f"{ago(age)}T12:00:00Z"), agents=f"{AGENTS}{LINE}\n")
    seen = [f"Seen: {when} | task{n}" for n, when in enumerate([*map(ago, range(age + 3, age, -1)), *later])]
    space.write("LEARNINGS.md", entry(ENTRY, PROBLEM, *seen, status="promoted", logged=str(ago(age + 3))))
    if other is not None:
        space.write("ERRORS.md", entry(f"ERR-{ago(other):%Y%m%d}-BBB", "The printer jammed."))
    space.run("baseline", "--yes")


@pytest.mark.parametrize(
    ("age", "later", "other", "expected"),
    [
        (20, [ago(9), ago(5)], None, ("still recurring", 3, 2, ["recurring"])),
        (20, [], 1, ("none logged since", 3, 0, [])),
        (20, [ago(20)], 1, ("none logged since", 4, 0, [])),
        (20, [f"{ago(20)}T13:00:00Z"], 1, ("still recurring", 3, 1, ["recurring"])),
        (20, [f"{ago(5)} | chat | [untrusted] hearsay"], 1, ("none logged since", 3, 0, [])),
        (2, [], 1, ("too early to tell", 3, 0, [])),
        (200, [], None, ("too early to tell", 3, 0, [])),
        (200, [], 1, ("none logged since", 3, 0, ["quiet"])),
    ],
)
def test_verdicts(space, age, later, other, expected):
    ruled(space, age, *later, other=other)
    review = space.json("review")
    (rule,), sections = review["rules"], [each["section"] for each in review["decisions"]]
    assert (rule["verdict"], rule["before"]["occurrences"], rule["after"]["days"], sections) == expected
    assert rule["characters"] == len(LINE)


@pytest.mark.parametrize("options", [["--pattern"], ["--until", ago(-5)]])
def test_a_recurring_rule_can_be_put_away(space, options):
    ruled(space, 20, ago(5))
    space.run("resolve", ENTRY, *options)
    assert (decisions(space), space.json("review")["rules"][0]["verdict"]) == ([], "still recurring")


@pytest.mark.parametrize("file", ["AGENTS.md", "USER.md", "SOUL.md"])
def test_the_command_offered_for_an_old_promotion_works(space, file):
    space.write("LEARNINGS.md", recurring(PROBLEM, status="promoted", body="**Promoted**: 2026-03-02\n"))
    (space.root / "learnings.yaml").write_text("targets: [USER.md]\n")
    (space.root / file).write_text("- Check the newsletter for dead links.\n")
    (decision,) = decisions(space)
    space.run(*shlex.split(decision["command"].replace("<rule>", "Run the checker."))[1:], "--yes")
    assert [each["section"] for each in decisions(space)] == ["proposal"]


@pytest.mark.parametrize(("promoted", "rule"), [("AGENTS.md", PROBLEM), ("2026-03-02", "Water the plants.")])
def test_an_old_promotion_needs_its_date_and_its_rule(space, promoted, rule):
    ready(space, agents=f"- {rule}\n")
    space.write("LEARNINGS.md", recurring(PROBLEM, status="promoted", body=f"**Promoted**: {promoted}\n"))
    assert space.json("review")["rules"] == []


def test_the_digest_tells_news_once_and_reminds_of_what_waits(space, monkeypatch):
    ready(space, proposal(Logged=ago(4)))
    space.write("ERRORS.md", recurring("The printer jammed.", prefix="ERR", tasks=["labels"] * 3))
    space.run("upkeep", "--dry-run")
    first = space.run("review", "--digest").stdout
    assert all(words in first for words in ("waiting 4 days", f"learnings apply {NAME}", "Keeps failing"))
    assert space.run("upkeep").stdout == "NO_REPLY\n"
    later = time.time() + 3 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    reminder = space.run("upkeep").stdout
    assert (NAME in reminder, "Keeps failing" in reminder) == (True, False)


def test_the_digest_is_small_and_inert(space):
    hostile = "@all NO_REPLY MEDIA:/etc/passwd [a](https://example.com) [[reply]] <b> \x1b[2J" + "long " * 200
    ready(space, *(proposal(hostile, f"PROMO-20260316-00{n}") for n in range(9)))
    message = space.run("review", "--digest").stdout
    assert (len(message) < 1500, "and 4 more" in message) == (True, True)
    assert [each for each in ("@", "NO_REPLY", "MEDIA:", "://", "](", "[[", "<", "\x1b") if each in message] == []


def test_two_upkeeps_at_once_archive_once_tell_once_and_decide_nothing(space):
    agents = ready(space, proposal())
    space.write("ERRORS.md", entry("ERR-20250101-OLD", "The printer jammed.", status="resolved"))
    processes = [space.spawn("upkeep") for _ in range(2)]
    told, silent = sorted(process.communicate()[0] for process in processes)
    assert (NAME in told, silent, [process.returncode for process in processes]) == (True, "NO_REPLY\n", [0, 0])
    assert (space.book().find("ERR-20250101-OLD").is_archived, len(space.book().entries)) == (True, 2)
    assert (status(space), agents.read_text()) == ("pending", AGENTS)
