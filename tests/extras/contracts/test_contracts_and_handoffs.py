import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from contract_examples import BROKEN, VALID, example
from learnings.extras.contracts.checking import find_violations

KEY = "ghp_" + "a1B2" * 9


def put(space, data, *words, place=("draft", "checker"), code=0):
    return space.json("handoff", "put", *place, *words, input=json.dumps(data), code=code)


def test_the_twelve_schemas_stand_alone_and_accept_their_examples(space):
    names = [each["name"] for each in space.json("contract", "list")["contracts"]]
    assert (len(names), names) == (12, sorted(each["schema"] for each in VALID))
    for document in VALID:
        Draft202012Validator.check_schema(schema := space.json("contract", "show", document["schema"]))
        Draft202012Validator(schema).validate(document)
        outline = space.run("contract", "show", document["schema"].removesuffix(".v1")).output
        assert [key for key in document if f"\n{key}" not in outline] == []
        assert put(space, document)["contract"] == document["schema"]


@pytest.mark.parametrize(("data", "field"), BROKEN)
def test_the_failing_field_is_named_and_nothing_is_stored(space, data, field):
    answer = space.json("contract", "check", input=json.dumps(data), code=1)
    assert [each["field"] for each in answer["problems"]] == [field]
    if field != "producedBy":  # which `put` fills in
        assert f"{field}: " in put(space, data, code=1)["error"]["message"]
        assert space.snapshot() == {}


def test_slips_get_a_suggestion(space):
    misspelt = json.dumps(example("risk", "owner", onwer="me"))
    assert (
        "onwer: is not in the contract (did you mean owner?)"
        in space.run("contract", "check", input=misspelt, code=1).output
    )
    assert "did you mean review.v1?" in space.run("contract", "show", "reveiw", code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_as_editors_save_it(space, encoding):
    text = json.dumps(example("risk", title="邮件服务关闭"), indent=2, ensure_ascii=False).replace("\n", " \r\n")
    (space.root / "risk.json").write_bytes(text.encode(encoding))
    assert space.json("handoff", "put", "分析", "checker", "risk.json")["summary"] == "邮件服务关闭"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{\n"a": 1,,}', ":2:8:"),
        ('{"a": 1, "a": 2}', "twice"),
        ("[NaN]", "finite"),
        ("[" * 9999, "JSON"),
    ],
)
def test_what_is_not_json_is_bad_input(space, text, cause):
    assert cause in space.run("contract", "check", input=text, code=2).stderr


def test_put_fills_in_what_it_knows_and_get_gives_summaries(space):
    bare = example("review", "schema", "producedBy", findings=[example("finding", "schema", "producedBy")])
    assert put(space, bare, "--contract", "review", "--dry-run")["action"] == "created"
    assert not (space.root / ".learnings-handoffs").exists()
    actions = [put(space, each, "--contract", "review")["action"] for each in (bare | {"summary": "x"}, bare, bare)]
    assert actions == ["created", "replaced", "unchanged"]
    put(space, example("handoff", "wave"), place=("send", "mailer"))
    assert (
        space.run("handoff", "get", "draft").output == "draft/checker  review.v1  block\n  Two of 14 links are dead.\n"
    )
    assert ["data" in each for each in space.json("handoff", "get")["handoffs"]] == [False, False]
    assert space.json("handoff", "get", "draft", "checker", "--full")["handoffs"][0]["data"] == example("review")
    assert space.json("handoff", "get", "draft", "mailer", code=1)["error"]["code"] == "not-found"


def test_a_summary_may_take_three_times_its_budget(space):
    assert (
        "over 3 times its budget of 300"
        in put(space, example("handoff", summary="长" * 1000), code=1)["error"]["message"]
    )
    (space.root / "learnings.yaml").write_text("handoffs:\n  summary_tokens: 10\n")
    put(space, example("handoff", summary=" ".join(["word"] * 30)))
    before = space.snapshot()
    put(space, example("handoff", summary=" ".join(["word"] * 31)), code=1)
    assert space.snapshot() == before
    assert put(space, [example("risk")] * 50)["summary"].endswith(" more")


def test_no_secret_is_stored_or_shown(space):
    assert put(space, example("review", summary=f"Used {KEY}", metrics={"password": "tr0ub4dor&3"}))["redacted"]
    (stored,) = space.snapshot().values()
    assert (KEY.encode() in stored, b"tr0ub4dor" in stored) == (False, False)
    assert KEY[:12] not in space.run("contract", "check", input=json.dumps(example("risk", status=KEY)), code=1).output


def test_files_written_by_other_means_are_checked_when_read(space):
    (folder := space.root / ".foundry/blackboard/audit").mkdir(parents=True)
    (folder / "good.json").write_text(json.dumps(example("risk", title="Red \x1b[31malert")))
    (folder / "bad.json").write_text(json.dumps(example("risk", "owner")))
    (folder / "cut.json").write_text("{")
    output = space.run("handoff", "get", "audit", code=1).output
    assert [text in output for text in ("Red alert", "owner: is missing", "not valid JSON")] == [True] * 3


@pytest.mark.parametrize("name", ["..", "../up", "a/b", "a\\b", "", "*", "x" * 300])
def test_a_name_is_no_path(space, name):
    for place in ((name, "checker"), ("draft", name)):
        assert put(space, example("risk"), place=place, code=2)["error"]["code"] == "usage"


def test_a_link_out_of_the_workspace_is_not_followed(space, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (space.root / ".learnings-handoffs").symlink_to(outside)
    assert put(space, example("risk"), code=1)["error"]["code"] == "outside-workspace"
    assert list(outside.iterdir()) == []


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.sampled_from([(each, key) for each in VALID for key in each if key != "schema"]), ANY_JSON)
def test_any_value_is_blamed_on_its_own_field_alone(place, value):
    document, key = place
    assert all(each.field.startswith(key) for each in find_violations(document | {key: value}))
