"""Every way of writing a log in tests/dialects is read, linted and counted as its expected.json says."""

import json

import pytest

from support import DIALECTS, Space


@pytest.mark.parametrize("case", DIALECTS, ids=lambda case: case.name)
def test_dialect(case):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    space = Space(case, logs=".")
    entries = space.json("list")["entries"]
    assert len(entries) == len(expected["entries"])
    for got, want in zip(entries, expected["entries"], strict=True):
        assert want.pop("contains", "") in got["text"]
        got["logged"] = str(got["logged"])[:10]
        assert {key: got[key] for key in want} == want

    findings = space.json("lint", code=None)["findings"]
    assert {finding["rule"] for finding in findings} >= set(expected["findings"])
    assert {finding["rule"] for finding in findings if finding["severity"] == "error"} <= set(expected["findings"])
    assert not (expected.get("clean") and findings)

    if "patterns" in expected:
        patterns = [
            {"ids": sorted(entry["id"] for entry in pattern["entries"])}
            | {key: pattern[key] for key in ("occurrences", "tasks", "days", "state")}
            for pattern in space.json("patterns")["patterns"]
        ]
        assert sorted(patterns, key=lambda pattern: pattern["ids"]) == expected["patterns"]
