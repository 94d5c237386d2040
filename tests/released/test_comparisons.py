"""The comparisons pass an addition, and fail whatever would break a program."""

import pytest

from released.surface import lost_output, refused_inputs, shape

INPUTS = {"log --task": {"values": 1, "repeats": True}, "log <1>": {"values": 1, "enum": ["a", "b"], "maximum": 9}}
OUTPUT = {"error": {"code": "usage"}, "hits": [{"id": "A", "area": None}], "more": 0}


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"log --new": {"values": 0}}, True),
        ({"fresh <1>": {"values": 1, "is_required": True}}, True),
        ({"log <1>": {"values": 1, "enum": ["a", "b", "c"], "maximum": 10}}, True),
        ({"log <1>": {"values": 1}}, True),
        ({"log --task": None}, False),
        ({"log --new": {"values": 1, "is_required": True}}, False),
        ({"log --task": {"values": 1, "repeats": True, "is_required": True}}, False),
        ({"log --task": {"values": 1, "repeats": True, "type": "integer"}}, False),
        ({"log --task": {"values": 0, "repeats": True}}, False),
        ({"log --task": {"values": 1}}, False),
        ({"log <1>": {"values": 1, "enum": ["a"]}}, False),
        ({"log <1>": {"values": 1, "maximum": 8}}, False),
    ],
)
def test_inputs(change, is_kept):
    changed = {name: each for name, each in (INPUTS | change).items() if each}
    assert (refused_inputs(INPUTS, changed) == []) == is_kept


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"added": 1}, True),
        ({"hits": [{"another": "kind"}, {"id": "B", "area": "mail", "added": 1}]}, True),
        ({"hits": [{"id": "A"}]}, False),
        ({"hits": [{"id": None, "area": None}]}, False),
        ({"hits": []}, False),
        ({"more": "0"}, False),
        ({"error": {"code": "bad-usage"}}, False),
    ],
)
def test_outputs(change, is_kept):
    assert (list(lost_output(shape(OUTPUT), shape(OUTPUT | change), "answer")) == []) == is_kept
