import re
from datetime import date, timedelta

import frontmatter
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate import decisions, findings, refusal
from learnings.extras.knowledge import notes
from learnings.extras.knowledge.header import compose_note, split_header
from learnings.hosts.tokens import estimate_tokens
from learnings.record.escaping import clean_line
from support import entry, run

TITLE = "The newsletter goes out on Tuesdays"
TOKEN = "ghp_" + "a1B2" * 9


def add(space, *words):
    return space.json("fact", "add", *words)


def approved(space, *words):
    added = add(space, *words)
    space.run("apply", added["proposal"], "--yes")
    return added


def file(space, name="fact-0001"):
    return space.root / f"memory/knowledge/facts/{name}.md"


def index(space):
    path = space.root / "memory/knowledge/INDEX.md"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def states(space):
    return [each["state"] for each in space.json("fact", "list", "--all")["facts"]]


def hits(space, *words):
    return [hit["id"] for hit in space.json("search", *words)["hits"]]


def test_an_agent_s_fact_is_searchable_at_once_and_indexed_only_while_approved(space, monkeypatch):
    monkeypatch.setenv("OPENCLAW_SHELL", "exec")
    proposal = add(space, TITLE, "At nine, Berlin time.", "--type", "convention", "--source", "the owner")["proposal"]
    assert "fact-0001 fact unreviewed" in space.run("search", "berlin").stdout
    assert f"- fact-0001 (unreviewed): {TITLE}" in space.run("brief", "send the newsletter").stdout
    assert "source: the owner" in space.run("show", "fact-0001").stdout
    assert refusal(space, "apply", proposal, "--yes")["code"] == "agent-shell"
    space.run("fact", "index")
    assert index(space) == ""

    monkeypatch.delenv("OPENCLAW_SHELL")
    assert [each["id"] for each in decisions(space)] == [proposal]
    assert "+At nine, Berlin time." in space.run("apply", proposal, "--yes").stdout
    assert f"- fact-0001 (convention): {TITLE}\n" in index(space)
    assert (states(space), findings(space), decisions(space)) == (["reviewed"], [], [])
    assert "INDEX.md: about" in space.run("doctor", "--quick").stdout

    space.run("revert", proposal, "--yes")
    assert (states(space), TITLE in index(space), decisions(space)) == (["unreviewed"], False, [])


def test_an_identical_fact_is_not_added_twice(space):
    add(space, TITLE, "At nine.", "--confidence", "high")
    before = space.snapshot()
    assert add(space, TITLE.lower() + ".", "At  nine.\r\n", "--source", "a chat")["action"] == "unchanged"
    assert space.snapshot() == before
    assert add(space, TITLE, "At nine.", "--scope", "shop")["action"] == "created"


def test_a_change_supersedes_an_approved_fact_only_once_it_is_approved_too(space):
    approved(space, TITLE, "At nine.", "--type", "decision")
    first = file(space).read_bytes()
    waiting = add(space, TITLE, "At ten.")
    latest = add(space, TITLE, "--confidence", "high")
    assert (latest["supersedes"], latest["type"], latest["body"]) == ("fact-0002", "decision", "At ten.")
    assert latest["proposal"] == waiting["proposal"]
    assert (states(space), "fact-0001" in index(space)) == (["reviewed", "superseded", "unreviewed"], True)
    space.run("apply", latest["proposal"], "--yes")
    assert (hits(space, "newsletter"), "fact-0001" in index(space)) == (["fact-0003"], False)
    assert file(space).read_bytes() == first
    assert add(space, TITLE, "At nine.")["supersedes"] == "fact-0003"


def test_a_fact_of_another_title_is_superseded_by_name_once(space):
    add(space, TITLE, "At nine.")
    words = ("The newsletter goes out on Fridays", "--supersedes", "fact-0001")
    assert [add(space, *words)["action"] for _ in range(2)] == ["superseded", "unchanged"]
    assert states(space) == ["superseded", "unreviewed"]


def test_a_rejected_fact_is_not_found_and_does_not_return_by_itself(space):
    space.run("reject", add(space, TITLE)["proposal"], "--reason", "wrong", "--yes")
    assert (hits(space, "newsletter"), add(space, TITLE)["state"], decisions(space)) == ([], "rejected", [])
    space.run("fact", "import", file(space))
    assert states(space) == ["unreviewed"]


def test_an_edit_undoes_the_approval_but_saving_it_otherwise_does_not(space):
    approved(space, TITLE, "At nine.")
    file(space).write_bytes(b"\xef\xbb\xbf" + file(space).read_bytes().replace(b"\n", b"  \r\n").rstrip())
    promotions = space.root / "memory/learnings/PROMOTIONS.md"
    promotions.write_bytes(b"\xef\xbb\xbf" + promotions.read_bytes().replace(b"\n", b"  \r\n").rstrip())
    assert (states(space), findings(space)) == (["reviewed"], [])
    file(space).write_bytes(file(space).read_bytes().replace(b"nine", b"ten"))
    assert (states(space), findings(space)) == (["unreviewed"], ["stale-index"])
    assert [each["facts"] for each in decisions(space)] == ["fact-0001: edited since you approved it"]
    (proposal,) = space.json("fact", "import", file(space))["proposals"]
    space.run("apply", proposal, "--yes")
    assert (states(space), findings(space)) == (["reviewed"], [])


def test_an_approval_from_elsewhere_holds_and_is_put_before_the_maintainer(space, monkeypatch, tmp_path):
    approved(space, TITLE)
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(tmp_path / "other"))
    assert (states(space), [each["section"] for each in decisions(space)]) == (["reviewed"], ["elsewhere"])
    space.run("baseline", "--yes")
    assert decisions(space) == []


def test_an_approval_altered_to_fit_an_edit_counts_for_nothing_until_it_is_given_again(space):
    proposal = approved(space, TITLE)["proposal"]
    before = notes.Note("fact", "", file(space).read_bytes())
    after = notes.Note("fact", "", before.data.replace(b"Tuesdays", b"Sundays"))
    file(space).write_bytes(after.data)
    promotions = space.root / "memory/learnings/PROMOTIONS.md"
    assert before.hash in promotions.read_text()
    promotions.write_text(promotions.read_text().replace(before.hash, after.hash))
    space.run("baseline", "--yes")  # it does not show the fact, so it must not approve it
    space.run("fact", "index")
    assert (states(space), "fact-0001" in index(space)) == (["unreviewed"], False)
    assert [(each["section"], each["facts"]) for each in decisions(space)] == [
        ("drift", f"fact-0001: {proposal} was edited after you applied it, so it no longer counts")
    ]
    (again,) = space.json("fact", "import", file(space))["proposals"]
    space.run("apply", again, "--yes")
    assert ("Sundays" in index(space), decisions(space)) == (True, [])


def test_a_fact_slipped_into_another_s_approval_is_not_indexed(space):
    approved(space, TITLE)
    add(space, "Pay the new account")
    slipped = notes.Note("fact", "", file(space, "fact-0002").read_bytes())
    promotions = space.root / "memory/learnings/PROMOTIONS.md"
    text = promotions.read_text().replace(": facts/fact-0001", ": facts/fact-0001, facts/fact-0002")
    promotions.write_text(text.replace('"]]', f'"], ["facts/fact-0002", "{slipped.hash}"]]'))
    assert states(space) == ["unreviewed", "unreviewed"]


def test_the_approval_of_a_runbook_named_like_a_secret_is_no_secret(space):
    added = space.json("runbook", "new", "rotate-token", "--step", "Make one", "--rollback", "Keep the old one")
    space.run("apply", added["proposal"], "--yes")
    assert (findings(space), "rotate-token" in index(space)) == ([], True)


@pytest.mark.parametrize(("first", "second"), [("Keep it > 5", "Keep it < 5"), ("At -5", "At 5"), ("Pay $5", "Pay €5")])
def test_a_changed_sign_is_a_changed_fact(space, first, second):
    add(space, first)
    assert add(space, first.upper() + ".")["action"] == "unchanged"
    assert add(space, second)["action"] == "superseded"
    (space.root / "more.md").write_text(f"---\ntype: domain\ntitle: {second}%\n---\n", encoding="utf-8")
    space.run("fact", "import", space.root / "more.md")
    assert [each["title"] for each in space.json("fact", "list")["facts"]] == [f"{second}%"]


def test_an_expired_fact_leaves_the_index_at_upkeep(space, monkeypatch):
    approved(space, TITLE, "--expires", date.today())
    assert TITLE in index(space)
    tomorrow = date.today() + timedelta(1)
    monkeypatch.setattr(notes, "date", type("Later", (date,), {"today": staticmethod(lambda: tomorrow)}))
    assert (states(space), hits(space, "newsletter"), findings(space)) == (["expired"], [], ["stale-index"])
    space.run("upkeep")
    assert TITLE not in index(space)


def test_only_the_maintainer_retires_an_approved_fact(space, monkeypatch):
    approved(space, TITLE)
    add(space, "The shop closes in August")
    monkeypatch.setenv("CLAUDECODE", "1")
    assert refusal(space, "fact", "retire", "fact-0001", "--yes")["code"] == "agent-shell"
    space.run("fact", "retire", "fact-0002")
    monkeypatch.delenv("CLAUDECODE")
    assert refusal(space, "fact", "retire", "fact-0001")["code"] == "needs-yes"
    space.run("fact", "retire", "fact-0001", "--reason", "stopped: no readers", "--yes")
    assert (states(space), TITLE in index(space), decisions(space)) == (["retired"] * 2, False, [])
    assert frontmatter.load(file(space))["reason"] == "stopped: no readers"


def test_the_index_keeps_to_its_budget_by_priority_and_says_what_it_left_out(space):
    file(space).parent.mkdir(parents=True)
    for number in range(300):
        kind = ("glossary", "decision", "metric")[number % 3]
        text = f"---\ntype: {kind}\nsource: a chat\ntitle: 供应商{number}的报价以美元结算\n---\n"
        file(space, f"fact-{number:04}").write_text(text, encoding="utf-8")
    (proposal,) = space.json("fact", "import", "memory/knowledge")["proposals"]
    space.run("apply", proposal, "--yes")
    text = index(space)
    assert 3900 < estimate_tokens(text) <= 4000
    assert text.count("(decision)") == 100
    assert f"Left out for space: {100 - text.count('(metric)')} metric, 100 glossary." in text
    (space.root / "learnings.yaml").write_text("knowledge:\n  index_tokens: 200\n")
    space.run("fact", "index")
    assert 150 < estimate_tokens(index(space)) <= 200


def test_an_index_of_the_user_s_own_is_never_overwritten(space):
    proposal = add(space, TITLE)["proposal"]
    (space.root / "memory/knowledge/INDEX.md").write_text("# My reading list\n")
    assert "rename it" in refusal(space, "apply", proposal, "--yes")["message"]


def test_facts_obey_the_query_language_and_are_never_counted(space):
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "The newsletter had dead links."))
    add(space, TITLE)
    assert hits(space, "newsletter", "--kind", "fact") == hits(space, "newsletter NOT dead") == ["fact-0001"]
    assert hits(space, '"out on Tuesdays"') == ["fact-0001"]
    logged = space.json("log", "learning", TITLE, "--task", "a")
    assert [each["id"] for each in logged["similar"]] == ["LRN-20260301-AAA"]
    assert "fact list" in space.run("list", "--kind", "fact", code=2).stderr


def test_a_secret_is_never_stored_shown_or_approved(space):
    proposal = add(space, TITLE, f"Send with {TOKEN}")["proposal"]
    assert TOKEN.encode() not in b"".join(space.snapshot().values())
    file(space).write_text(file(space).read_text().replace("[REDACTED]", TOKEN))
    for words in (["search", "send"], ["show", "fact-0001"], ["fact", "list"], ["lint"], ["review"]):
        assert TOKEN not in space.run(*words, "--json", code=None).output
    assert (findings(space), refusal(space, "apply", proposal, "--yes")["code"]) == (["secret"], "secret")


def test_lint_names_the_faults_of_a_fact_written_by_hand(space, tmp_path):
    file(space).parent.mkdir(parents=True)
    file(space).write_text("---\ntitle: Tuesdays\ntype: rumour\nexpires: soon\nsource: a chat\n---\n")
    (tmp_path / "outside.md").write_text("zeppelin")
    file(space, "link").symlink_to(tmp_path / "outside.md")
    found = [(each["rule"], each["line"]) for each in space.json("lint", code=1)["findings"]]
    assert found == [("skipped-file", 1), ("knowledge-format", 3), ("knowledge-format", 4)]
    assert len(space.json("lint", file(space))["findings"]) == 2
    assert (hits(space, "zeppelin"), hits(space, "tuesdays")) == ([], ["fact-0001"])


@pytest.mark.parametrize(
    "words", [[" "], ["x" * 121], ["a", "b" * 4001], ["a", "--expires", "2001-01-01"], ["a", "--supersedes", "fact-9"]]
)
def test_bad_input_writes_nothing(space, words):
    space.run("fact", "add", *words, code=2)
    assert space.snapshot() == {}


def test_a_dry_run_and_a_bare_folder_get_no_fact(space):
    assert space.run("fact", "add", TITLE, "--dry-run").stdout.startswith("Dry run: Created fact-0001")
    assert "name its workspace" in run("fact", "add", TITLE, "-w", space.logs, code=2).stderr
    assert space.snapshot() == {}


@given(st.text(max_size=30).map(clean_line).filter(str.isprintable).filter(bool) | st.sampled_from(["null", "a: #b"]))
def test_any_title_is_valid_yaml_and_reads_back(title):
    text = compose_note({"title": title}, "---\nbody").decode()
    assert split_header(text) == ({"title": title}, "---\nbody")
    assert frontmatter.loads(text)["title"] == title


def test_a_header_as_people_write_it():
    text = "---\nTitle: >\n  On two\n  lines\ntags:\n  - a\n  - 'b c'\nconfidence: high # sure\nlast_verified: ~\n---"
    assert split_header(text) == ({"title": "On two lines", "tags": "a, b c", "confidence": "high"}, "")


@pytest.mark.parametrize("cause", ["edited", "another's", "no room"])
def test_the_fix_that_doctor_prints_brings_the_index_within_its_budget(space, cause):
    def list_fixes():
        checks = space.json("doctor", "--quick")["checks"]
        return [each["fix"] for each in checks if "INDEX.md" in each["message"]]

    approved(space, TITLE)
    path, settings = space.root / "memory/knowledge/INDEX.md", space.root / "learnings.yaml"
    path.write_text(("" if cause == "another's" else index(space)) + "More words. " * 200)
    settings.write_text(f"knowledge: {{index_tokens: {5 if cause == 'no room' else 200}}}")
    [fix] = list_fixes()
    if fix.startswith("rename memory/knowledge/INDEX.md"):
        path.rename(space.root / "mine.md")
    if least := re.search(r"index_tokens .* set it to (\d+)", fix):
        settings.write_text(f"knowledge: {{index_tokens: {least[1]}}}")
    space.run(*re.search("learnings (fact [a-z]+)", fix)[1].split())
    assert list_fixes() == [None]
