"""A legacy encoding is converted when it is named, and never on a guess."""

import shlex

import pytest

from gate import NAME, proposal, ready, refusal
from support import entry, run

A, B = "ERR-20260302-AAA", "ERR-20260303-BBB"
LEGACY = {
    "cp1251": "Принтер зажевал конверты",
    "koi8_r": "Принтер зажевал конверты",
    "euc_kr": "프린터에 봉투가 걸렸습니다",
    "big5": "印表機把許多信封卡住了",
    "shift_jis": "封筒の表がプリンターに詰まった",
    "gbk": "打印机把信封卡住了",
    "cp1252": "Der Drucker „frißt“ Umschläge",
}
RUSSIAN = LEGACY["cp1251"]


@pytest.mark.parametrize(("encoding", "summary"), LEGACY.items())
def test_only_a_named_encoding_is_converted(space, encoding, summary):
    old, appended = entry(A, summary, logged="2026-03-02"), entry(B, "Déjà vu 🙂")
    path = space.write("ERRORS.md", old.encode(encoding), appended)
    before = path.read_bytes()
    [finding] = space.json("lint", "--fix", code=1)["findings"]
    assert (path.read_bytes(), finding["fixable"]) == (before, False)
    assert summary in space.run("lint", "--encoding", encoding, code=1).output
    run(*shlex.split(finding["message"].split("`")[-2].replace("NAME", encoding))[1:])
    assert space.read("ERRORS.md") == old + appended
    assert space.json("lint")["findings"] == []


def test_the_setting_is_used_to_read_search_and_fix(space):
    text = f"## 2026-03-02 {RUSSIAN}\n{RUSSIAN} опять.\n"
    space.write("ERRORS.md", text.encode("cp1251"))
    assert space.json("search", "конверты")["hits"] == []
    (space.root / "learnings.yaml").write_text("encoding: Windows-1251\n")
    assert [hit["summary"] for hit in space.json("search", "конверты")["hits"]] == [RUSSIAN]
    assert space.json("log", "error", "-", "--task=mail", input=RUSSIAN.encode("cp1251"))["action"] == "bumped"
    assert "vanished-entry" not in space.run("lint", "--fix").output
    assert space.read("ERRORS.md").startswith(text)


def test_a_file_that_is_not_in_the_named_encoding_is_left_alone(space):
    before = space.write("ERRORS.md", entry(A, LEGACY["euc_kr"]).encode("euc_kr")).read_bytes()
    assert "neither UTF-8 nor ascii" in space.run("lint", "--fix", "--encoding=ascii", code=1).output
    assert (space.logs / "ERRORS.md").read_bytes() == before


@pytest.mark.parametrize("name", ["klingon", "base64", "utf-7", "iso2022_jp"])
def test_an_unusable_name_is_refused(space, name):
    space.write("ERRORS.md", entry(A, "Jammed"))
    assert space.json("lint", "--encoding", name, code=2)["error"]["code"] == "bad-encoding"


def test_a_changed_value_keeps_the_bytes_of_its_remark(space):
    path = space.write("ERRORS.md", entry(A, "The printer jammed", "Recurrence-Count: 3 (утром)").encode("cp1251"))
    space.run("log", "error", "Jammed", "--same-as", A, "--task=mail")
    assert "Recurrence-Count: 4 (утром)".encode("cp1251") in path.read_bytes()


def test_text_is_not_joined_to_a_line_in_a_guessed_encoding(space):
    table = f"| Date | Mistake | Fix |\n|---|---|---|\n| 2026-03-02 | {LEGACY['euc_kr']} | Use the tray |\n"
    space.write("ERRORS.md", table.encode("euc_kr"))
    before = space.snapshot()
    assert space.json("resolve", space.book().entries[0].ref, "--note=고침", code=1)["error"]["code"] == "encoding"
    assert space.snapshot() == before


@pytest.mark.parametrize("is_copy", [True, False])
def test_a_merge_waits_for_the_name(space, is_copy):
    ours, theirs = entry(A, "Jammed"), entry(B, RUSSIAN)
    if is_copy:
        space.write("ERRORS.md", ours)
        space.write("ERRORS (conflicted copy).md", theirs.encode("cp1251"))
    else:
        mixed = f"<<<<<<< a\n{ours}=======\n{theirs}>>>>>>> b\n"
        space.write("ERRORS.md", mixed.encode("cp1251"))
    space.run("lint", "--fix", code=1)
    assert any(RUSSIAN.encode("cp1251") in data for data in space.snapshot().values())
    space.run("lint", "--fix", "--encoding=cp1251")
    assert space.read("ERRORS.md") == ours + theirs


def test_a_proposal_is_not_applied_on_a_guess(space):
    agents = ready(space, proposal(RUSSIAN).encode("cp1251"))
    assert refusal(space, "apply", NAME, "--yes")["code"] == "encoding"
    space.run("lint", "--fix", "--encoding", "cp1251", code=None)
    space.run("apply", NAME, "--yes")
    assert RUSSIAN in agents.read_text(encoding="utf-8")


@pytest.mark.parametrize("appended", ["café", "Keep it at -18 °C for £5"])
def test_a_line_in_utf8_stays_although_the_named_encoding_could_read_it(space, appended):
    space.write(
        "ERRORS.md", entry("ERR-20260302-AAA", "发票发送失败").encode("gbk"), entry("ERR-20260303-BBB", appended)
    )
    space.run("lint", "--fix", "--encoding=gbk")
    assert [each.summary for each in space.book().entries] == ["发票发送失败", appended]
