"""Git's reftable format has no file that says where HEAD is, or where it has been."""

import pytest

from learnings.base.git import is_detached, locate_reflog, measure_reflog, was_reset_since
from support import entry


@pytest.fixture
def repository(space):
    space.git("init", "--ref-format=reftable", check=False)
    if not (space.root / ".git/reftable").exists():
        pytest.skip("git has this format from 2.45 on")
    for name, summary in [("LRN-20260301-AAA", "Dates were in UTC."), ("LRN-20260302-BBB", "Links were dead.")]:
        space.write("LEARNINGS.md", entry(name, summary))
        space.git("add", "-A")
        space.git("commit", "-m", "Log")
    return space


def test_a_visit_to_an_old_commit_loses_no_entry(repository):
    for place in ("main", "HEAD~1", "main"):
        repository.git("checkout", place)
        assert is_detached(repository.root) == (place != "main")
        assert repository.json("lint", "--select", "vanished-entry")["findings"] == []


def test_a_checkout_is_told_from_an_edit(repository):
    root, name = repository.root, "memory/learnings/LEARNINGS.md"
    repository.write("LEARNINGS.md", "# Edited\n")
    mark, written = measure_reflog(root), locate_reflog(root).read_bytes()
    assert not was_reset_since(root, name, mark)
    repository.git("checkout", "-b", "other")
    assert was_reset_since(root, name, mark)
    assert not was_reset_since(root, name, measure_reflog(root))
    assert locate_reflog(root).read_bytes() != written
