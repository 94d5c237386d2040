import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from learnings.base.errors import BadInput
from learnings.recall.filters import make_filters, select_entries
from learnings.recall.search import search
from learnings.recall.tokens import extract_terms, locate_terms
from support import entry


def error(text):
    return f"### Error\n```\n{text}\n```\n"


@pytest.fixture
def book(space):
    space.write(
        "ERRORS.md",
        entry("ERR-20260301-DEP", "Deploying the staging site failed.", "Area: web ops", priority="high"),
        entry("ERR-20260302-PRO", "The production site failed to deploy.", status="resolved"),
        entry("ERR-20260303-BAK", "The backup stalled.", "Pattern-Key: backup.stall", body=error("ERROR timeout")),
        entry("ERR-20260304-SQL", "An import broke.", body=error("NOT NULL constraint failed: users.email")),
        entry("ERR-20260305-WEB", "A feed vanished.", body=error("HTTP 404 Not Found")),
        entry("ERR-20260306-MOD", "A script crashed.", body=error('Cannot find module "left-pad"')),
    )
    space.write(
        "LEARNINGS.md",
        entry("LRN-20260307-ZHO", "使用docker部署时数据库连接超时。"),
        entry("LRN-20260308-GIT", "Never push to main.", body="### Details\nThe café deployment had a timeout.\n"),
    )
    space.write("PROMOTIONS.md", entry("PROMO-20260309-RUL", "Verify each backup.", title="rule"))
    return space.book()


def found(book, text, **filters):
    return [hit.entry.id[-3:] for hit in search(book, text, make_filters(**filters))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("deployed", "DEP PRO"),
        ("STALLS", "BAK"),
        ("cafe", "GIT"),
        ("超时", "ZHO"),
        ("库", "ZHO"),
        ("Ｄｏｃｋｅｒ", "ZHO"),
        ("时超", ""),
        ("", ""),
        ("?!", ""),
        ('"staging site"', "DEP"),
        ('"site staging"', ""),
        ('"连接超时"', "ZHO"),
        ('"用docker部"', "ZHO"),
        ('"failed: users.email"', "SQL"),
        ('"site failed" production', "PRO"),
        ("deploy*", "DEP GIT PRO"),
        ("prod*", "PRO"),
        ("site status:pending", "DEP"),
        ("status:fixed", "PRO"),
        ('area:"web ops"', "DEP"),
        ("key:backup.stall", "BAK"),
        ("since:2026-03-07", "GIT ZHO"),
        ("backup", "BAK"),
        ("backup kind:proposal", "RUL"),
        ("staging OR 超时", "DEP ZHO"),
        ("site AND production", "PRO"),
        ("site NOT staging", "PRO"),
        ('site NOT "staging site"', "PRO"),
        ("site AND NOT staging", "PRO"),
        ("site NOT status:resolved", "DEP"),
        ("kind:learning NOT docker", "GIT"),
        ("(staging OR production) status:pending", "DEP"),
        ("staging OR production status:pending", "DEP"),
        ("status:resolved OR priority:high", "DEP PRO"),
        ("failed NOT (staging OR production)", "SQL"),
        ("backup OR timeout NOT push", "BAK"),
        ("backup OR feed NOT kind:proposal", "BAK WEB"),
        ("ERR-20260301-DEP OR LRN-20260308-GIT", "DEP GIT"),
        ("site NOT ERR-20260301-DEP", "PRO"),
        ("staging OR", "DEP"),
    ],
)
def test_a_query_selects(book, text, expected):
    assert sorted(found(book, text)) == expected.split()


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("why did the staging deploy fail?", "DEP"),
        ("do NOT push to main", "GIT"),
        ("check the staging site AND the logs", "DEP"),
        ("NOT NULL constraint failed", "SQL"),
        ('"constraint" NOT NULL', "SQL"),
        ("sqlite3.IntegrityError: NOT NULL constraint failed: orders.id", "SQL"),
        ("ValueError: null constraint on key:order_id", "SQL"),
        ("404 NOT FOUND", "WEB"),
        ('Cannot find module "right-justify"', "MOD"),
        ('Error: Cannot find module "x\n    at load (/app/[id].js:3:9) status:500', "MOD"),
        ("数据库为什么超时了", "ZHO"),
        ("timeout", "BAK"),
        ("err-20260305-web", "WEB"),
        ("is [ERR-20260305-WEB] about the backup?", "WEB"),
    ],
)
def test_a_sentence_a_pasted_error_or_an_id_finds_its_entry_first(book, text, best):
    assert found(book, text)[:1] == [best]


def test_an_entry_is_found_by_its_ref(book):
    assert found(book, book.find("ERR-20260305-WEB").ref) == ["WEB"]


SYNTAX = st.sampled_from(
    [
        *"\"'()*:^~-\\\0\ud800超",
        *[" "] * 5,
        " OR ",
        " NOT ",
        " AND ",
        "site",
        "status:",
        "pending",
        "area:",
        "NEAR",
        "é",
    ]
)


@settings(max_examples=400)
@given(text=st.one_of(st.text(), st.lists(SYNTAX, max_size=10).map("".join)))
@example(text="(" * 400 + "site OR feed" + ")" * 400)
@example(text="NOT NOT OR")
@example(text=" ".join(f"word{number}" for number in range(3000)))
def test_any_text_is_a_valid_query(book, text):
    scores = [hit.as_json()["score"] for hit in search(book, text, limit=3)]
    assert scores == sorted(scores, reverse=True)[:3]


@given(st.one_of(st.text(), st.text("ab1 é\u0301错误かя_")))
def test_highlighting_cuts_text_as_the_index_does(text):
    assert [term for term, _, _ in locate_terms(text)] == extract_terms(text)


@pytest.mark.parametrize(
    ("text", "marked"),
    [("deploys staging", ["Deploying", "staging"]), ("连接超时", ["连接超时"]), ("left-pad", ["left", "pad"])],
)
def test_highlights_mark_the_words_as_the_entry_spells_them(book, text, marked):
    hit = search(book, text)[0].as_json()
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == marked


def test_a_snippet_is_cut_around_the_match_and_holds_no_escape_codes(space):
    details = "### Details\n" + "filler " * 80 + "the \x1b[31mquota\x1b[0m ran out " + "filler " * 80
    space.write("ERRORS.md", entry("ERR-20260301-AAA", "A job stopped.", body=details))
    [hit] = search(space.book(), "quota")
    assert "the quota ran out" in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"status": "done"}, "PRO"),
        ({"kind": "errors", "priority": "P1"}, "DEP"),
        ({"area": "Web-Ops"}, "DEP"),
        ({"since": "2026-03-07"}, "ZHO GIT"),
        ({"kind": "proposal"}, "RUL"),
    ],
)
def test_filters_mean_the_same_in_a_list_and_in_a_search(book, filters, expected):
    listed = [each.id[-3:] for each in select_entries(book.everything, make_filters(**filters))]
    assert listed == found(book, "", **filters) == expected.split()


def test_a_bad_filter_lists_the_choices():
    with pytest.raises(BadInput, match="low, medium, high, critical"):
        make_filters(priority="enormous")


@pytest.mark.parametrize("forms", ["run runs running", "stop stopped", "log logging", "add added", "commit committed"])
def test_a_doubled_letter_does_not_part_the_forms_of_a_word(forms):
    assert len(set(extract_terms(forms))) == 1
