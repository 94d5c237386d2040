import json
from itertools import pairwise

import mistune
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnings.base.encodings import STRAY_BYTES
from learnings.logs.formatters import join_lines
from learnings.logs.outline import find_headings
from learnings.logs.scanner import scan_log
from support import entry

FRAGMENTS = [
    entry("ERR-20260302-A1A", "备份失败 again", "Seen: 2026-03-09 | nightly | café", "Recurrence-Count: 2"),
    *(
        "## [LRN-20260303-B2B] insight\n",
        "# ERR-20260304-001\n",
        "### [FEAT-20260305-C3C]\n",
        "## [LRN-YYYYMMDD-XXX]\n",
    ),
    *(
        "# Errors\n",
        "## 2026-03-02 部署失败\n",
        "## 2026-03-02\n",
        "## Format\n",
        "### Summary\n",
        "### 错误\n",
        "##\n",
    ),
    *("**Status**: pending | **Priority**: high\n", "- **状态：** 已解决\n", "**Logged**: 2026-02-30T25:61+99\n"),
    *("**Status**:\n", "**错误类型**: 超时\n", "- See Also:\n  - ERR-20260302-A1A\n", "- Seen: soon | |\n"),
    *("- 2026-03-02: the “cache” was cold\n", "- id: 7\n", "plain words", "数据库连接超时。\n", "🙂", "\ufeff", "\r"),
    *("```\n", "```markdown\n", "````\n", "~~~\n", "<!--", "-->\n", "---\n", "\n", "<<<<<<< HEAD\n", "=======\n"),
]
ENCODINGS = ["utf-8"] * 6 + ["gb18030", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]


@st.composite
def fragments(draw):
    text = draw(st.sampled_from(FRAGMENTS)).replace("\n", draw(st.sampled_from(["\n", "\n", "\r\n"])))
    return text.encode(draw(st.sampled_from(ENCODINGS)), "replace")


MIXED = st.lists(st.one_of(fragments(), st.binary(max_size=3)), min_size=5, max_size=30).map(b"".join)
SHUFFLED = st.lists(st.sampled_from(FRAGMENTS), min_size=5, max_size=40).map("".join)


def text_between(source, start, end):
    """Decode a byte range without the help of the scanner's own positions."""
    text = ""
    for stretch in source.stretches:
        piece = source.data[max(start, stretch.start) : min(end, stretch.end)]
        if stretch.encoding == STRAY_BYTES:
            for char in piece.decode("utf-8", "surrogateescape"):
                stray = ord(char) - 0xDC00
                text += (bytes([stray]).decode("cp1252", "ignore") or chr(stray)) if 0x80 <= stray <= 0xFF else char
        else:
            text += piece.decode(stretch.encoding, "replace")
    return text


def without_marks(text):
    return text.replace("\ufeff", "").replace("\r", "").replace("\n", "")


@pytest.mark.parametrize(
    "files", [st.binary(max_size=400), MIXED, SHUFFLED.map(str.encode)], ids=["bytes", "mixed", "shuffled"]
)
@settings(max_examples=200)
@given(choose=st.data())
def test_any_file_is_read_and_every_byte_accounted_for(files, choose):
    data = choose.draw(files)
    log = scan_log(choose.draw(st.sampled_from(["ERRORS.md", "notes.md"])), data)
    source = log.source
    assert [0, *(each.end for each in source.stretches)] == [*(each.start for each in source.stretches), len(data)]

    edges = [0, *(edge for each in log.entries for edge in log.byte_range(each.start, each.end)), len(data)]
    assert edges == sorted(edges)
    assert b"".join(data[start:end] for start, end in pairwise(edges)) == data

    for each in log.entries:
        assert each.text.strip()
        assert each.line == source.text.count("\n", 0, each.start) + 1
        assert without_marks(text_between(source, *log.byte_range(each.start, each.end))) == without_marks(each.text)
        assert json.loads(json.dumps(each.as_json()))["text"] == each.text
        for field in each.fields:
            written = text_between(source, *log.byte_range(each.start + field.start, each.start + field.end))
            assert join_lines(written.replace("\ufeff", "").replace("\r\n", "\n")) == field.value


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no final newline": lambda text: text.removesuffix("\n").encode(),
}


@given(SHUFFLED)
def test_encodings_and_line_ends_do_not_change_what_is_read(text):
    def read(data):
        return [each.as_json() | {"text": each.text.rstrip("\n")} for each in scan_log("ERRORS.md", data).entries]

    text = text.replace("\r", "").replace("\ufeff", "") + "\nThe last line.\n"
    clean = read(text.encode())
    for name, variant in VARIANTS.items():
        assert read(variant(text)) == clean, name


HEADINGS = st.builds(
    "{} {}".format,
    st.sampled_from(["#", "##", "###", "  ####"]),
    st.sampled_from(["[ERR-20260302-A1A] example", "Summary", "2026-03-02 部署失败", "a comment"]),
)


@st.composite
def fenced(draw):
    fence = draw(st.sampled_from(["```", "````", "~~~"]))
    inner = {"```": "~~~\nquoted\n~~~", "````": "```sh\nls\n```", "~~~": "```\nquoted\n```"}[fence]
    lines = draw(st.lists(st.one_of(HEADINGS, st.sampled_from(["text", "", "---", "<!--", inner])), max_size=5))
    # Two bare fences that each quote an entry after other text look just like two forgotten fences, and read as such.
    infos = ["bash", "markdown", *([] if any("[ERR" in line for line in lines) else [""])]
    return "\n".join([fence + draw(st.sampled_from(infos)), *lines, fence])


OTHER_BLOCKS = st.sampled_from(["Some `code` and text.", "#hashtag", "####### seven", "<!--\n## hidden\n-->", "***"])


@settings(max_examples=300)
@given(st.lists(st.one_of(HEADINGS, fenced(), OTHER_BLOCKS), max_size=10).map("\n\n".join))
def test_headings_of_well_formed_markdown_are_those_that_mistune_finds(text):
    tokens = [token for token in mistune.create_markdown(renderer=None)(text) if token["type"] == "heading"]
    expected = [(token["attrs"]["level"], "".join(child["raw"] for child in token["children"])) for token in tokens]
    assert [
        (heading.level, heading.text) for heading in find_headings(scan_log("ERRORS.md", text.encode()).prose)
    ] == expected
