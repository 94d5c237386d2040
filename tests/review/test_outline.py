from bench.generate import write_logs
from gate import ENTRY, PROBLEM, proposal, ready
from learnings.hosts.tokens import TOOL_OUTPUT_LIMIT
from support import Space, entry


def test_one_line_a_pattern_with_its_days_count_status_point_and_cause(space):
    ready(space, proposal())
    space.write(
        "ERRORS.md",
        entry("ERR-20260305-AAA", "The **van** came late.", status="fixed", body="### Root Cause\nA wrong postcode.\n"),
        entry("ERR-20260306-BBB", "Resellers get \x1b[2J40% off.", "Source: untrusted"),
        entry("ERR-20260307-CCC", "Login failed with password=hunter2hunter2 " + "and went on " * 40),
    )
    answer = space.json("list", "--outline")
    lines = answer["outline"].split("\n")
    assert (answer["pages"], lines[0]) == (1, f"{ENTRY} 2026-03-01..2026-03-03 3x proposed: {PROBLEM}")
    assert lines[1].startswith("ERR-20260307-CCC 2026-03-07 1x pending: Login failed with password=[REDACTED] and")
    assert (lines[1][-1], len(lines[1]) < 200) == ("…", True)
    assert lines[2:] == [
        "ERR-20260305-AAA 2026-03-05 1x resolved: The van came late. Cause: A wrong postcode.",
        "ERR-20260306-BBB 2026-03-06 0x pending [untrusted]: Resellers get 40% off.",
    ]
    assert space.run("list", "--outline", "--kind", "learning").stdout == f"{lines[0]}\n"


def test_pages_fit_a_tools_output_and_hold_each_pattern_once(tmp_path):
    space = Space(write_logs(tmp_path / "large", 250))
    count = space.json("list", "--outline")["pages"]
    pages = [space.run("list", "--outline", "--page", number).stdout for number in range(1, count + 1)]
    assert count > 1
    assert max(len(page.encode()) for page in pages) <= TOOL_OUTPUT_LIMIT
    assert pages[0].endswith(f"Page 1 of {count}. For the next, add --page 2.\n")
    names = [line.split()[0] for page in pages for line in page.splitlines() if not line.startswith("Page ")]
    joined = sum(len(pattern["entries"]) - 1 for pattern in space.json("patterns")["patterns"])
    assert len(names) == len(set(names)) == 250 - joined
    assert f"has {count} pages" in space.run("list", "--outline", "--page", count + 1, code=2).stderr
