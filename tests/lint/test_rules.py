import pytest

from learnings.lint.linter import RULES, lint_book
from support import entry

A, B = "LRN-20260301-AAA", "LRN-20260302-BBB"
TOKEN = "ghp_" + "a1B2" * 9
GOOD = entry(A, "Check the links.")

CASES = {
    "duplicate": (GOOD + entry(A, "Another."), [(12, "warning", "duplicate-id")]),
    "no id": ("## 2026-03-01: Cron ran twice\nIt had two schedules.\n", [(1, "info", "missing-id")]),
    "no priority": (GOOD.replace("**Priority**: medium\n", ""), [(1, "warning", "missing-field")]),
    "odd status": (entry(A, "Check.", status="simmering"), [(5, "warning", "unknown-status")]),
    "synonym": (entry(A, "Check.", status="✅ 已解决"), []),
    "dangling": (entry(A, "Check.", f"See Also: {B}"), [(11, "warning", "dangling-link")]),
    "link to a ticket": (entry(A, "Check.", "See Also: none, JIRA-20260301-12, docs/a.md"), []),
    "template": ("## [LRN-YYYYMMDD-XXX] category\n", [(1, "warning", "placeholder")]),
    "fenced template": ("```\n## [LRN-YYYYMMDD-XXX] category\n```\n", []),
    "open fence": (entry(A, "Check.", body="```\nexit 1\n") + entry(B, "B."), [(10, "warning", "unclosed-fence")]),
    "conflict": (f"<<<<<<< HEAD\n{GOOD}=======\n{entry(B, 'B.')}>>>>>>> laptop\n", [(1, "error", "merge-conflict")]),
    "half a conflict": (GOOD + ">>>>>>> laptop\n", [(12, "error", "merge-conflict")]),
    "quoted conflict": (entry(A, "Check.", body="```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```\n"), []),
    "no such day": (entry(A, "Check it.", logged="2026-02-30"), [(3, "warning", "unreadable-date")]),
    "date in words": (entry(A, "Check it.", logged="last Tuesday"), [(3, "warning", "unreadable-date")]),
    "ambiguous date": (entry(A, "Check it.", "Last-Seen: 03/04/2026"), [(11, "warning", "unreadable-date")]),
    "no dates at all": (entry(A, "Check it.", "Resolved: yes", "Time: 20 minutes"), []),
    "impossible heading": (
        "## 2026-02-30 Late van\nIt came at noon.\n",
        [(1, "warning", "unreadable-date"), (1, "info", "missing-id")],
    ),
    "gbk": (entry(A, "检查链接是否有效").encode("gbk"), [(8, "error", "encoding")]),
    "lost text": (entry(A, "\ufffd\ufffd webhook"), [(8, "warning", "encoding")]),
    "crlf and bom": ("\ufeff" + GOOD.replace("\n", "\r\n"), []),
    "misfiled": (entry("ERR-20260301-AAA", "Failed."), [(1, "warning", "wrong-file")]),
    "dates": (entry(A, "C.", "First-Seen: 2026-03-09", "Last-Seen: 2026-03-02"), [(12, "warning", "date-order")]),
    "undated": (entry(A, "Check.", "Seen: yesterday | digest"), [(11, "warning", "undated-sighting")]),
    "lagging counter": (entry(A, "C.", "Recurrence-Count: 1", "Seen: 2026-03-01 | a", "Seen: 2026-03-02 | b"), []),
    "token": (entry(A, f"Used {TOKEN}."), [(8, "error", "secret")]),
    "soul": (entry(A, "C.", "Promoted: soul.md", status="promoted"), [(11, "warning", "identity-target")]),
    "tools": (entry(A, "C.", status="promoted (to TOOLS.md)"), [(5, "warning", "retired-target")]),
    "other tools": (entry(A, "C.", "Promoted: docs/DEVTOOLS.md", status="promoted"), []),
    "binary": (bytes(range(256)) * 4, [(1, "error", "skipped-file")]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_findings(space, text, expected):
    space.write("LEARNINGS.md", text)
    assert [(found.line, found.severity, found.rule) for found in lint_book(space.book())] == expected


def test_a_secret_is_never_echoed(space):
    space.write("LEARNINGS.md", entry(A, f"Used {TOKEN}.", status=f"leaked {TOKEN}"))
    for options in ([], ["--json"], ["--format", "github"]):
        output = space.run("lint", *options, code=1).output
        assert "secret" in output
        assert TOKEN[:12] not in output


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_explains_itself(space, rule):
    title, _, text = space.run("lint", "--explain", rule).stdout.partition("\n\n")
    assert title.startswith(rule)
    assert len(text.split()) > 15
