"""A program that was written against a release works with this one. record.py says where the data comes from."""

import pytest

import learnings
from released import surface, tours
from released.invented import RELEASES, pinned

RECORDED_TOURS = [path for release in RELEASES for path in sorted(release.glob("answers/*.json"))]


def test_every_command_takes_what_it_took(release):
    assert surface.refused_inputs(pinned(release, "commands.json"), surface.commands()) == []


@pytest.mark.parametrize("path", RECORDED_TOURS, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_exit_codes_and_json_keys_are_kept(site, path):
    now = tours.answers(path.stem, site)
    released = pinned(path.parent, path.name)
    assert [loss for case in released for loss in surface.lost_output(released[case], now[case], case)] == []


def test_every_released_command_has_a_recorded_answer(release):
    names = {name.removesuffix(" --json") for name in pinned(release, "commands.json") if name.endswith(" --json")}
    cases = [case for path in release.glob("answers/*.json") for case in pinned(path.parent, path.name)]
    assert names == {f"learnings {case.partition(':')[0]}" for case in cases}


@pytest.mark.parametrize(("name", "flags"), [("mcp.json", []), ("mcp-foundry.json", ["--foundry"])])
def test_every_mcp_tool_takes_what_it_took(release, stored, name, flags):
    assert surface.refused_inputs(pinned(release, name), surface.mcp_tools(stored, *flags)) == []


def test_the_python_names_are_exported(release):
    exported = {name for name in learnings.__all__ if hasattr(learnings, name)}
    assert set(pinned(release, "python.json")["names"]) <= exported


def test_the_python_names_do_what_the_reference_says(release, stored, monkeypatch):
    names = pinned(release, "names.json")
    (stored.workspace / "memory/learnings/binary.md").write_bytes(bytes(range(32)) * 50)
    book = learnings.read_logs(folder=stored.workspace)
    assert names["applied"] in [proposal.id for proposal in book.proposals]
    assert len(book.skipped) == 1

    (entry,) = [each for each in book.entries if each.id == names["links"]]
    summary = "The newsletter went out with dead links"
    assert isinstance(entry, learnings.Entry)
    assert (entry.kind, entry.summary, entry.headline) == ("error", summary, summary)
    assert (entry.status, entry.count) == ("promoted", 3)
    assert pinned(release, "entries.json")[entry.ref]["first_line"] == entry.text.splitlines()[0]
    (listed, *_) = pinned(release, "answers/reading.json")["list"]["json"]["entries"]
    assert set(listed) <= set(entry.as_json())

    patterns = learnings.find_patterns(book=book)
    (pattern,) = [each for each in patterns.recurring if each.lead.id == entry.id]
    assert (pattern.tally.state, pattern.tally.occurrences) == ("settled", 3)
    assert len(patterns.all) > len(patterns.recurring)
    assert {len(pair) for pair in patterns.possible} <= {2}

    (hit,) = learnings.search(book=book, text="dead links", limit=1)
    assert hit.entry.id == entry.id and "dead links" in hit.snippet
    assert learnings.search(book, "dead links")[0].entry.id == entry.id

    monkeypatch.chdir(stored.workspace)
    assert len(learnings.read_logs().entries) == len(learnings.read_logs(".").entries) == len(book.entries)
    with pytest.raises(learnings.LearningsError) as raised:
        learnings.read_logs("nowhere")
    assert raised.value.code == "no-workspace" and "nowhere" in raised.value.message
