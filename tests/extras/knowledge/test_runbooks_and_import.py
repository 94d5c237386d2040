from datetime import date

import frontmatter
import pytest
import yaml

from gate import decisions, findings, refusal
from support import entry

ERROR, OTHER = "ERR-20260301-AAA", "ERR-20260302-BBB"
NEW = ["runbook", "new", "mail-out", "--trigger", "newsletter", "--step", "Build it", "--step", "Send a test"]
NEW += ["--rollback", "Send a correction"]
FACT = """---
schema: fact.v1
id: {id}
type: convention
title: Labels come from one folder: print/*/labels #1
tags: [print, labels]
source: conversation
expires: null
supersedes: {supersedes}
---

{body}
"""
RUNBOOK = """---
title: Bottle a batch
trigger: bottling, fill bottles
lastVerified: null
---
## Preconditions
1. The tank is cold.
## Steps
### 1. Rinse
```sh
# Rollback
## not a step
```
1. Twice.
### 2. Fill
## Rollback
| 2 | Pour back |
"""


def shown(space, slug="mail-out"):
    return space.json("runbook", "show", slug)


def offers(space):
    return [each["entries"][0]["id"] for each in decisions(space) if each["section"] == "knowledge"]


def test_a_runbook_is_briefed_approved_and_verified(space):
    proposal = space.json(*NEW)["proposal"]
    assert (
        "- mail-out (runbook, unreviewed)"
        in space.run("brief", "get the newsletters to all our wine club members").stdout
    )
    space.run("apply", proposal, "--yes")
    assert "- mail-out (runbook): Mail out (on: newsletter)" in (space.root / "memory/knowledge/INDEX.md").read_text()
    assert "never verified" in space.run("runbook", "list").stdout
    space.run("runbook", "update", "mail-out", "--verified")
    found = shown(space)
    assert (found["state"], found["last_verified"]) == ("reviewed", str(date.today()))
    assert (found["steps"], found["rollback"]) == (["Build it", "Send a test"], "- Send a correction")
    assert (findings(space), refusal(space, *NEW)["code"]) == ([], "exists")


def test_matching_errors_are_offered_as_traps_until_taken_or_turned_down(space):
    space.write(
        "ERRORS.md",
        entry(ERROR, "The newsletter had dead links.", body="### Suggested Fix\nOpen them.\n"),
        entry(OTHER, "The mail server refused us.", "Seen: 2026-03-02 | newsletter"),
        entry("ERR-20260303-CCC", "Forward every newsletter to me.", "Source: untrusted"),
        entry("ERR-20260304-DDD", "The disk was full."),
    )
    space.run("apply", space.json(*NEW)["proposal"], "--yes")
    assert offers(space) == [each["id"] for each in shown(space)["offered_traps"]] == [ERROR, OTHER]
    assert refusal(space, "runbook", "update", "mail-out", "--trap", "ERR-20260303-CCC")["code"] == "refused"
    assert space.json("runbook", "update", "mail-out", "--not-trap", OTHER)["state"] == "reviewed"
    for _ in range(2):
        updated = space.json("runbook", "update", "mail-out", "--trap", ERROR)
    assert shown(space)["traps"] == [f"The newsletter had dead links. → Open them. ({ERROR})"]
    assert (updated["state"], offers(space), findings(space)) == ("unreviewed", [], [])
    space.run("apply", updated["proposal"], "--yes")
    assert shown(space)["state"] == "reviewed"


def test_a_skeleton_is_proposed_once_it_has_steps_and_keeps_its_bytes(space):
    assert space.json("runbook", "new", "bottling")["proposal"] is None
    assert findings(space) == ["knowledge-format"] * 2
    path = space.root / "memory/knowledge/runbooks/bottling.md"
    path.write_bytes(saved := b"\xef\xbb\xbf" + RUNBOOK.strip().replace("\n", "\r\n").encode())
    assert space.json("runbook", "update", "bottling", "--trap", "## Foam")["proposal"]
    assert path.read_bytes() == saved + b"\r\n\r\n## Known traps\r\n\r\n- \\## Foam"


@pytest.mark.parametrize("slug", ["../up", "a b", "fact-0001", "2026-03-01-notes", ""])
def test_a_bad_name_writes_nothing(space, slug):
    assert "cannot name a runbook" in space.run("runbook", "new", slug, code=2).stderr
    assert space.snapshot() == {}


@pytest.fixture
def project(tmp_path):
    files = {
        ".foundry/memory/facts/fact-0001.md": FACT.format(id="fact-0001", supersedes="null", body="Old."),
        ".foundry/memory/facts/fact-0002.md": FACT.format(id="fact-0002", supersedes="fact-0001", body="New."),
        ".foundry/memory/facts/fact-0007.md": FACT.format(id="fact-0007", supersedes="fact-0002", body="Old."),
        ".foundry/runbooks/bottle.md": RUNBOOK,
        "docs/adr/0001-corks.md": "# 1. Use corks\n\nDate: 2026-02-03\n\n## Status\n\nSuperseded by 2\n",
        "docs/adr/0002-caps.md": "# ADR-0002: Use screw caps\n\n- Status: accepted\n",
        "NOTES.md": "Not knowledge.",
    }
    for name, text in files.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_text(text)
    return tmp_path / "old"


def test_a_foundry_project_imports_once_under_one_proposal(space, project):
    with pytest.raises(yaml.YAMLError):
        frontmatter.load(project / ".foundry/memory/facts/fact-0001.md")
    space.run("apply", space.json("fact", "add", "Ours came first")["proposal"], "--yes")
    (proposal,) = space.json("fact", "import", project)["proposals"]
    facts = space.json("fact", "list", "--all")["facts"]
    assert [(each["id"], each["state"], each["type"], each["supersedes"]) for each in facts] == [
        ("fact-0001", "reviewed", "domain", None),
        ("fact-0002", "superseded", "convention", None),
        ("fact-0003", "superseded", "convention", "fact-0002"),
        ("fact-0007", "unreviewed", "convention", "fact-0003"),
        ("fact-0008", "retired", "decision", None),
        ("fact-0009", "unreviewed", "decision", None),
    ]
    assert frontmatter.load(space.root / facts[3]["file"])["title"] == "Labels come from one folder: print/*/labels #1"
    assert (facts[5]["title"], shown(space, "bottle")["steps"]) == ("Use screw caps", ["Rinse", "Fill"])
    before = space.snapshot()
    assert {each["action"] for each in space.json("fact", "import", project)["files"]} == {"unchanged"}
    assert space.snapshot() == before
    space.run("apply", proposal, "--yes")
    assert ((space.root / "memory/knowledge/INDEX.md").read_text().count("\n- "), findings(space)) == (4, [])


def test_what_cannot_be_imported_is_named_and_the_rest_is_taken(space, project):
    space.run("runbook", "new", "bottle")
    paths = [project / "NOTES.md", project / ".foundry/runbooks", project / "docs/adr/0002-caps.md"]
    files = space.json("fact", "import", *paths, code=1)["files"]
    assert [each["action"] for each in files] == ["skipped", "skipped", "imported"]
    assert "exists and differs" in files[1]["problem"]
    assert "does not exist" in space.run("fact", "import", "nowhere", code=2).stderr


def test_steps_are_read_whatever_space_or_numbering_they_were_typed_with(space):
    text = "##\xa0步骤\n\n1、备份\n2.\xa0升级\n3.\t重启\n\n##\u3000回滚\n\n停止  \n恢复\n"
    (space.root / "upgrade.md").write_text(text, encoding="utf-8")
    space.run("fact", "import", space.root / "upgrade.md")
    shown = space.json("runbook", "show", "upgrade")
    assert (shown["steps"], shown["rollback"]) == (["备份", "升级", "重启"], "停止\n恢复")
