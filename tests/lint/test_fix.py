import json
import shutil

import pytest

from support import DIALECTS, entry, run

A, B, C = "LRN-20260301-AAA", "LRN-20260302-BBB", "LRN-20260303-CCC"
TOKEN = "ghp_" + "a1B2" * 9


def fixed(space, *options):
    """Mend the logs, and check what holds after every fix."""
    before = space.snapshot()
    preview = space.json("lint", "--fix", "--dry-run", *options, code=None)
    assert space.snapshot() == before
    answer = space.json("lint", "--fix", *options)
    assert answer["diff"] == preview["diff"]
    assert not any(found["fixable"] for found in answer["findings"])
    assert space.json("lint", "--fix", *options)["fixed"] == []
    return space.book()


@pytest.mark.parametrize("folder", DIALECTS, ids=lambda folder: folder.name)
def test_every_dialect_keeps_its_entries(tmp_path, folder):
    def answer(*words):
        return json.loads(run(*words, "--json", "-w", tmp_path / "logs", code=None).stdout)

    def reading():
        keys = ("kind", "logged", "status", "priority", "count")
        return [[each[key] for key in keys] for each in answer("list")["entries"]]

    shutil.copytree(folder, tmp_path / "logs")
    before = reading()
    for options in ([], ["--assign-ids"]):
        findings = answer("lint", "--fix", *options)["findings"]
        assert [found for found in findings if found["fixable"] or found["rule"] == "vanished-entry"] == []
        assert reading() == before
        assert answer("lint", "--fix", *options)["fixed"] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("**Status**: Fixed (by a restart)", "**Status**: resolved (by a restart)"),
        ("**Status**: [won't fix]", "**Status**: [wont_fix]"),
        ("**状态**：✅ 已修复", "**状态**：✅ resolved"),
        ("**Status**: In Progress", "**Status**: in_progress"),
        ("**Status**: open question for the owner", None),
        ("**Status**: pending review", None),
        ("**Status**: simmering", None),
        ("**Logged**: March 1, 2026 at 3:05 PM UTC", "**Logged**: 2026-03-01T15:05:00Z"),
        ("**Logged**: 2026年3月1日", "**Logged**: 2026-03-01"),
        ("**Logged**: 2026-03-01 09:00-10:30", None),
        ("**Logged**: 2026-03-01 25:00", None),
        ("**Logged**: 2026-03-01 09:00:00.250", None),
        ("**Logged**: 01/03/2026", None),
        ("**Logged**: yesterday", None),
        ("- Seen: 2026/3/1 | digest | note", "- Seen: 2026-03-01 | digest | note"),
        ("- Recurrence-Count: 1\n- Seen: 2026-03-02 | a", "- Recurrence-Count: 2\n- Seen: 2026-03-02 | a"),
        ("- Recurrence-Count: 9\n- Seen: 2026-03-02 | a", None),
        ("- Recurrence-Count: many\n- Seen: 2026-03-02 | a", None),
        (
            "- Recurrence-Count: 9\n- Last-Seen: 2026-03-02\n- Seen: 2026-03-04 | a",
            "- Recurrence-Count: 10\n- Last-Seen: 2026-03-04\n- Seen: 2026-03-04 | a",
        ),
    ],
)
def test_only_a_spelling_or_counter_changes(space, old, new):
    frame = f"\ufeff## [{A}] insight\r\n{{}}\r\n\nCheck the links.  \r\n"
    space.write("LEARNINGS.md", frame.format(old))
    fixed(space)
    assert space.read("LEARNINGS.md") == frame.format(new or old)


def test_settings_may_be_indented_with_tabs_or_no_break_spaces(space):
    space.write("LEARNINGS.md", entry(A, "First."), entry(A, "Second."))
    (space.root / "learnings.yaml").write_bytes("ignore:\n\trules:\xa0[duplicate-id]\n".encode())
    assert space.json("lint", "--fix")["fixed"] == []


def test_a_span_of_time_has_no_zone(space):
    times = {"2026-03-01 09:00-10:30": "2026-03-01T09:00:00", "2026-03-01T09:00-05:00": "2026-03-01T09:00:00-05:00"}
    space.write("LEARNINGS.md", *(entry(A, "Check.", logged=written) for written in times))
    assert [str(each.logged) for each in space.book().entries] == list(times.values())


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_foreign_encoding_becomes_utf8(space, encoding):
    text = entry(A, "检查链接是否有效").replace("\n", "\r\n")
    space.write("LEARNINGS.md", text.encode(encoding))
    fixed(space, "--encoding", encoding)
    assert space.read("LEARNINGS.md") == text


def test_secrets_are_redacted_and_never_shown(space):
    password = "hunter2" * 2
    space.write("LEARNINGS.md", entry(A, f"Used {TOKEN} and password={password}\nThen {password} expired."))
    for options in (["--dry-run"], ["--dry-run", "--json"], ["--json"]):
        output = space.run("lint", "--fix", *options, code=None).output
        assert "[REDACTED]" in output
        assert TOKEN[:12] not in output
        assert password not in output
    assert "Used [REDACTED] and password=[REDACTED]" in space.read("LEARNINGS.md")


def test_json_redacts_everything_but_the_text(space):
    space.write("LEARNINGS.md", entry(A, TOKEN, f"Area: {TOKEN}", f"Pattern-Key: {TOKEN}", title=TOKEN))
    (listed,) = space.json("list")["entries"]
    assert [key for key, value in listed.items() if TOKEN in str(value)] == ["text"]


def test_links_to_a_shared_id_keep_their_meaning(space):
    def at(hour):
        return f"2026-03-01T{hour:02}:00:00Z"

    link = f"See Also: {A}"
    space.write(
        "archive/2026-Q1.md", entry(A, "Old.", f"See Also: 见{A}的记录", logged=at(1)), entry(C, "Filed.", link)
    )
    early = entry("LRN-20260301-DDD", "Early.", link, logged=at(2))
    space.write("LEARNINGS.md", early, entry(A, "New.", link, logged=at(3)), entry(B, "Late.", link))
    book = fixed(space)
    links = {each.summary: [other.summary for other in book.linked(each, "see_also")] for each in book.entries}
    assert links == {"Old.": ["New."], "New.": ["Old."], "Early.": ["Old."], "Late.": ["New."], "Filed.": ["Old."]}
    assert book.find(A).summary == "Old."


def test_a_fix_that_was_cut_short_between_files_is_finished(space):
    space.write("LEARNINGS.md", entry(A, "Second."), entry(B, "Third.", f"See Also: {A}"))
    space.write("archive/2026-Q1.md", entry(A, "First.", f"See Also: {A}", logged="2026-03-01T07:00:00Z"))
    before = space.read("LEARNINGS.md")
    fixed(space)
    after = space.snapshot()
    space.write("LEARNINGS.md", before)
    fixed(space)
    assert space.snapshot() == after


def test_a_link_by_ref_follows_its_entry(space):
    space.write("LEARNINGS.md", entry(A, "First."), entry(A, "Second."), entry(B, "Third."))
    space.run("fold", space.book().entries[1].ref, B)
    book = fixed(space)
    assert [each.summary for each in book.linked(book.find(B), "duplicate_of")] == ["Second."]


def test_an_applied_proposal_keeps_the_id_that_its_rule_cites(space):
    name = "PROMO-20260301-001"
    space.write("PROMOTIONS.md", entry(name, "Waiting."), entry(name, "In force.", status="applied"))
    assert fixed(space).find(name).summary == "In force."


def test_a_named_file_is_mended_alone(space):
    path = space.write("LEARNINGS.md", entry(A, "First."), entry(A, "Second."))
    other = entry("ERR-20260301-AAA", "One.", status="fixed") + entry("ERR-20260301-AAA", "Two.")
    space.write("ERRORS.md", other)
    run("lint", "--fix", path)
    assert (space.read("LEARNINGS.md").count(A), space.read("ERRORS.md")) == (1, other)


def test_ids_are_opt_in_and_only_for_dated_notes(space):
    space.write("ERRORS.md", "# Errors\n\n- [2026-03-02] The backup ran twice.\n- [2026-03-03] The feed was empty.\n")
    space.write("LEARNINGS.md", "## 2026-03-01: Cron ran twice\nTwo schedules.\n\n## Short subjects\nThey get read.\n")
    summaries = [each.summary for each in space.book().entries]
    assert not any(each.id for each in fixed(space).entries)
    entries = fixed(space, "--assign-ids").entries
    assert [each.id and each.id[:12] for each in entries] == ["ERR-20260302", "ERR-20260303", "LRN-20260301", None]
    assert [each.summary for each in entries] == summaries
    assert (entries[-1].logged, {each.priority for each in entries}) == (None, {None})
