"""No number in a flag, a setting or a log is too large for a command."""

import pytest

from learnings.base.settings import Settings
from support import entry, recurring

A, B = "ERR-20250301-AAA", "ERR-20250302-BBB"
NUMBERS = {"days": "9" * 7, "64 bits": "9" * 20, "float": "9" * 400, "digits": "9" * 5000}
COMMANDS = [
    *(["list"], ["list", "--outline"], ["search", "backup"], ["show", A], ["brief", "backup"], ["patterns"]),
    *(["review", "--all"], ["review", "--html", "page.html"], ["doctor", "--quick"], ["lint", "--fix"], ["upkeep"]),
    *(["log", "error", "The backup failed", "--task", "nightly"], ["archive", "--idle"], ["workflows"]),
    *(["fact", "add", "The office is upstairs"], ["fact", "index"], ["guard", "status"], ["handoff", "get"]),
]
huge = pytest.mark.parametrize("number", NUMBERS.values(), ids=NUMBERS)


@pytest.fixture
def space(space):
    (space.root / "AGENTS.md").write_text("# Agent\n")
    space.write("ERRORS.md", entry(A, "The backup failed"), entry(B, "Mail bounced", status="resolved"))
    space.write("LEARNINGS.md", recurring("Check the links"))
    return space


@huge
def test_a_flag_is_obeyed_or_refused(space, number):
    code = 2 if len(number) > 4300 else 0
    for words in (["search", "backup", "-n"], ["list", "-n"], ["brief", "backup", "--budget"], ["archive", "--idle"]):
        space.run(*words, number, code=code)
    space.run("list", "--outline", "--page", number, code=2)


@huge
def test_every_setting_is_obeyed(space, number):
    lines = []
    for name, section in Settings()._asdict().items():
        numeric = [key for key in getattr(section, "_fields", ()) if type(getattr(section, key)) is int]
        if numeric:
            lines += [f"{name}:", *(f"  {key}: '{number}'" for key in numeric)]
    (space.root / "learnings.yaml").write_text("\n".join(lines))
    for words in COMMANDS:
        space.run(*words)
    assert B in space.read("ERRORS.md")


@pytest.mark.parametrize("number", [*NUMBERS.values(), "9" * 9, "9" + ",999" * 1500], ids=[*NUMBERS, "count", "commas"])
def test_a_log_field_stops_no_command(space, number):
    proposal = space.json("propose", "Check every link.", "--from", "LRN-20260301-AAA")["id"]
    space.run("apply", proposal, "--yes")
    space.write("PROMOTIONS.md", space.read("PROMOTIONS.md").replace("**Counted**: 3", f"**Counted**: {number}"))
    assert number in space.read("PROMOTIONS.md")
    fields = [f"Recurrence-Count: {number}", f"Unlisted: 2025-03-01 ×{number}", f"Seen: {number} | {number}"]
    fields += ["First-Seen: 0001-01-01T00:00:00+14:00", "Last-Seen: 9999-12-31T23:59:59-12:00"]
    space.write(
        "ERRORS.md",
        entry(A, "The backup failed", *fields, body=f"### Details\nIt failed {number} times.\n"),
        entry(f"ERR-20250302-{number}", "Mail bounced", logged="9999-12-31T23:59:59-12:00"),
    )
    for words in COMMANDS:
        space.run(*words, code=None)
    assert "Mail bounced" in space.run("list").stdout
