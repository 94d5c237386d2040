"""What holds for any bytes in a log, any text given to a command, and any dialect."""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import mistune
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnings.logs.vocabulary import BOOKKEEPING, PROMOTED
from support import DIALECTS, Space, entry

TARGET = "ERR-20250301-AAA"
ODD_LINES = [b"plain", b"caf\xe9 \xff\x81", "备份失败了".encode("gbk"), "备份".encode(), b"a\x0cb \t", b"\xef\xbb\xbfx"]
EDITS = [
    ["log", "error", "备份 failed", "--task", "夜间", "--same-as", TARGET],
    ["log", "error", "Mail bounced", "--task", "mail", "--error", "550"],
    ["resolve", TARGET, "--note", "修好了"],
    ["fold", "ERR-20250301-BBB", TARGET],
]


def scratch(factory):
    return Space(Path(tempfile.mkdtemp(dir=factory.getbasetemp())))


@settings(max_examples=60)
@given(
    odd=st.lists(st.sampled_from(ODD_LINES), max_size=4),
    ends=st.sampled_from([[b"\n"], [b"\r\n"], [b"\r\n", b"\n", b"\n"], [b"\r"]]),
    bom=st.sampled_from([b"", b"\xef\xbb\xbf"]),
    is_cut=st.booleans(),
    mode=st.sampled_from([0o600, 0o644, 0o664, 0o755]),
    link=st.sampled_from([None, os.symlink, os.link]),
    words=st.sampled_from(EDITS),
)
def test_an_edit_changes_only_its_own_bytes(tmp_path_factory, odd, ends, bom, is_cut, mode, link, words):
    text = "".join(entry(name, name[-3:], body="### Details\nODD\n") for name in (TARGET, "ERR-20250301-BBB"))
    lines = text.encode().replace(b"ODD", b"\n".join(odd)).split(b"\n")
    old = bom + b"".join(line + ends[index % len(ends)] for index, line in enumerate(lines))
    old = old.rstrip() if is_cut else old
    space = scratch(tmp_path_factory)
    path = real = space.write("ERRORS.md", old)
    if link:
        link(real := path.rename(space.root / "real"), path)
    real.chmod(mode)
    if os.geteuid() == 0:
        os.chown(real, 1234, 4321)
    before = real.stat()

    space.run(*words)

    new, after = real.read_bytes(), real.stat()
    assert new != old
    assert path.samefile(real)
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    kept = iter(new.replace(b": resolved", b": pending").splitlines(keepends=True))
    *whole, last = old.splitlines(keepends=True)
    if len(ends) == 1:
        assert all(line in kept for line in whole)
        assert {line[len(line.rstrip(b"\r\n")) :] for line in new.splitlines(keepends=True)} <= {b"", *ends}
    remaining = iter(new.replace(b": resolved", b": pending"))
    assert all(byte in remaining for byte in old)
    assert new.startswith(whole[0]) and last in new


PIECES = [
    *("\n", "\n", "\n\n", "\r", "\u2028", "\x85", "\x0c", "\ufeff", "\x1b[0m", "\x00", " ", "  ", "\t", "\u3000", "\\"),
    *("## [ERR-20250101-ZZZ] x", "## ", "#", "### Metadata", "### Summary", "## 2025-01-01 note", "- ", "1. ", "> "),
    *(
        "```",
        "````",
        "~~~",
        "```md",
        "<!--",
        "-->",
        "---",
        "===",
        "<<<<<<< a",
        "=======",
        ">>>>>>> b",
        " | ",
        "｜",
        " · ",
    ),
    *("**Status**: promoted", "Status: wont_fix", "状态：已解决", "Seen: 2025-01-02 | forged", "Recurrence-Count: 99"),
    *("**Duplicate-Of**: ERR-20250301-BBB", "Source: ", "[untrusted]", "Settled", ":", "**", "word", "备份"),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
OPTIONS = ("title", "key", "area", "details", "error", "suggestion", "source")


def shape(space):
    """All that the scanner takes for bookkeeping, and all that a Markdown reader takes for structure."""
    entries = space.book().entries
    keys = [sorted(field.key for field in each.fields if field.key in BOOKKEEPING) for each in entries]
    tokens = mistune.create_markdown(renderer=None)(space.read("ERRORS.md"))
    blocks = [token["type"] for token in tokens if token["type"] == "heading" or token.get("style") == "fenced"]
    return keys, blocks, [(each.status, each.count, len(each.sections)) for each in entries]


@settings(max_examples=80)
@given(text=TEXT, tail=st.sampled_from(["", " | x", "\nx"]), is_free_form=st.booleans())
def test_no_text_forges_anything(tmp_path_factory, text, tail, is_free_form):
    def outcome(text):
        space = scratch(tmp_path_factory)
        space.write("ERRORS.md", "## 2025-03-01 Disk\nIt filled up.\n" if is_free_form else entry(TARGET, "Disk"))
        name = space.book().entries[0].ref
        untrusted = "untrusted" in text  # a source may say so
        options = [f"--{option}={'x' if untrusted and option == 'source' else text}" for option in OPTIONS]
        call = ["log", "error", f" {text}", *options]
        assert not space.json(*call, f"--task={text}")["retry"]
        assert space.json(*call, f"--task={text}")["retry"]
        assert space.json(*call, "--task=other")["count"] == 2
        assert space.json(*call, f"--task=third {text}", "--same-as", name)["count"] == 2
        assert space.json(*call, f"--task=third {text}", "--same-as", name)["retry"]
        space.run("resolve", name, f"--note={text}")
        space.run("resolve", name, "--until=2099-01-01", f"--note={text}")
        assert not space.json("lint", "--select=merge-conflict,unclosed-fence")["findings"]
        return shape(space)

    if is_free_form not in HARMLESS:
        HARMLESS[is_free_form] = outcome("x")
    assert outcome(f"{text}{tail or ' x'}" if len(text) % 2 else f"x\n{text}{tail}") == HARMLESS[is_free_form]


HARMLESS = {}


@pytest.mark.parametrize("case", DIALECTS, ids=lambda case: case.name)
def test_every_dialect_takes_every_edit(tmp_path, case):
    space = Space(shutil.copytree(case, tmp_path / "logs"), logs=".")

    def counts():
        found = Counter()
        for each in space.book().entries:
            found[each.id, each.ref, each.kind] += each.count
        return found

    expected, entries = counts(), space.book().entries[:2]
    space.run("archive", "--idle", "1", code=None)
    assert counts() == expected
    for index, each in enumerate(entries):
        space.run("log", "error", "A zebra", "--task", f"zoo {index}", "--same-as", each.ref)
        expected[each.id, each.ref, each.kind] += 1
        if each.is_untrusted:
            return
        if each.status not in PROMOTED:
            space.run("resolve", each.ref, "--status", "wont_fix", "--note", "By design")
            assert space.book().find(each.ref).status == "wont_fix"
    if len({each.ref for each in entries}) == 2:
        space.run("fold", *(each.ref for each in entries))
        book = space.book()
        assert book.find(entries[0].ref) in book.linked(book.find(entries[1].ref), "duplicate_of")
    assert counts() == expected
    for kind in ("learning", "error"):
        space.run("log", kind, "A giraffe", "--task", "zoo", "--error", "too tall", "--new")
    assert (counts() - expected).total() == 2
    assert not expected - counts()
    assert not space.json("recover", "--dry-run")["recovered"]
