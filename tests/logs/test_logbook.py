import errno
import os
from pathlib import Path

import pytest

from learnings.base.errors import BadInput
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace, open_workspace
from support import Space, entry

GOOD = entry("LRN-20260302-A1A", "Open every link.")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


@pytest.mark.parametrize(
    ("make", "code", "cause"),
    [
        (lambda path: path.write_text("word\n" * 401), "over-limit", "limits.file_bytes"),
        (lambda path: path.write_text("# Errors\n" + "x" * 101), "over-limit", "line 2 is over the limit of 100"),
        (lambda path: path.write_text(GOOD * 4), "over-limit", "limits.entries"),
        (lambda path: path.write_text("- 2026-03-02: it broke\n" * 4), "over-limit", "limits.entries"),
        (lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256))), "unreadable", "binary"),
        (lambda path: path.mkdir(), "unreadable", "a folder"),
        pytest.param(lambda path: os.mkfifo(path), "unreadable", "a pipe", marks=posix_only),
        pytest.param(lambda path: path.symlink_to(path.name), "unreadable", "loop", marks=posix_only),
        pytest.param(lambda path: path.symlink_to("gone"), "unreadable", "link to nothing", marks=posix_only),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_the_others_are_read(space, make, code, cause):
    (space.root / "learnings.yaml").write_text("limits: {file_bytes: 2000, line_length: 100, entries: 3}")
    space.write("LEARNINGS.md", GOOD)
    make(space.logs / "ERRORS.md")
    book = space.book()
    assert [each.id for each in book.entries] == ["LRN-20260302-A1A"]
    [skipped] = book.skipped
    assert (skipped.file, skipped.code) == ("memory/learnings/ERRORS.md", code)
    assert cause in skipped.message


def test_a_file_exactly_at_the_limits_is_read(space):
    size = space.write("LEARNINGS.md", GOOD * 3, "x" * 100).stat().st_size
    (space.root / "learnings.yaml").write_text(f"limits: {{file_bytes: {size}, line_length: 100, entries: 3}}")
    assert len(space.book().entries) == 3


def test_a_forbidden_file_is_named_and_the_others_are_read(space, monkeypatch):
    def read_bytes(path, real=Path.read_bytes):  # permissions do not bind root, who runs many containers
        if path.name == "ERRORS.md":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    space.write("LEARNINGS.md", GOOD)
    space.write("ERRORS.md", GOOD)
    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    book = space.book()
    assert len(book.entries) == 1
    assert [(file, "Permission denied" in why) for file, _, why in book.skipped] == [
        ("memory/learnings/ERRORS.md", True)
    ]


def test_nothing_readable_is_an_error_that_names_the_file(space):
    (space.logs / "ERRORS.md").mkdir()
    with pytest.raises(BadInput, match=r"ERRORS\.md: it is a folder"):
        space.book().require_readable()


@posix_only
def test_links_neither_double_entries_nor_pull_in_the_workspace(space):
    space.write("LEARNINGS.md", GOOD)
    (space.root / "AGENTS.md").write_text(GOOD)
    (space.logs / "ALIAS.md").symlink_to("LEARNINGS.md")
    (space.logs / "up").symlink_to(space.root)
    (space.root / ".learnings").symlink_to(space.logs)
    assert list(space.book().data) == ["memory/learnings/LEARNINGS.md"]


def test_both_log_folders_and_the_archive_are_read_but_not_ignored_files(space):
    for name in ("LEARNINGS.md", "archive/2026-Q1.md", "drafts/a.md", "old-1.md", ".hidden.md", "a.txt"):
        space.write(name, GOOD)
    space.write("../../.learnings/ERRORS.md", GOOD)
    (space.root / "learnings.yaml").write_text("ignore: {files: [drafts/, 'old-*.md']}")
    expected = [".learnings/ERRORS.md", "memory/learnings/LEARNINGS.md", "memory/learnings/archive/2026-Q1.md"]
    assert [each.file for each in space.book().entries] == expected


def test_the_workspace_is_the_given_one_then_the_variable_then_a_parent_then_openclaws(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="name a workspace with -w"):
        find_workspace()
    default = Space(Path.home() / ".openclaw/workspace")
    assert find_workspace().root == default.root
    parent, named, given = (Space(tmp_path / name) for name in ("parent", "named", "given"))
    parent.write("LEARNINGS.md", GOOD)
    monkeypatch.chdir(parent.logs)
    assert find_workspace().root == parent.root
    monkeypatch.setenv("LEARNINGS_WORKSPACE", str(named.root))
    assert find_workspace().root == named.root
    assert find_workspace(given.root).root == given.root


@pytest.mark.parametrize(("name", "is_bare"), [("errors.md", True), ("march.md", True), ("AGENTS.md", False)])
def test_a_bare_folder_of_logs_is_told_from_a_workspace_without_logs(tmp_path, name, is_bare):
    (tmp_path / name).write_text(GOOD)
    workspace = open_workspace(tmp_path)
    assert workspace.is_bare == is_bare
    assert [each.file for each in Logbook.read(workspace).entries] == [name] * is_bare


def test_a_path_that_is_no_folder_is_refused(space):
    with pytest.raises(BadInput, match="does not exist"):
        open_workspace(space.root / "typo")
    with pytest.raises(BadInput, match="is not a folder"):
        open_workspace(space.write("LEARNINGS.md", GOOD))


def test_entries_that_share_an_id_are_addressed_by_ref(space):
    space.write("LEARNINGS.md", GOOD, entry("LRN-20260302-A1A", "Quote paths."), entry("LRN-20260303-B2B", "Pin it."))
    book = space.book()
    first, second, third = book.entries
    assert [book.name_of(each) for each in book.entries] == [first.ref, second.ref, third.id]
    assert (book.find(second.ref), book.find("[lrn-20260303-b2b]")) == (second, third)
    with pytest.raises(BadInput, match=f"{first.ref}.*{second.ref}"):
        book.find(first.id)
    with pytest.raises(BadInput, match="no entry is called"):
        book.find("LRN-20260309-ZZZ")
