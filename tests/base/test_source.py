import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnings.base.source import Edit, Source

TEXT = st.text("ab #*:\né错误。🙂", max_size=60)
ENCODINGS = [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")]


@settings(max_examples=300)
@given(TEXT, TEXT, TEXT, TEXT, st.sampled_from(ENCODINGS), st.sampled_from(["\n", "\r\n"]))
def test_an_edit_takes_the_encoding_and_line_ends_of_its_file(before, old, after, new, encoding, newline):
    def encoded(text):
        return (encoding[1] + text.replace("\n", newline)).encode(encoding[0])

    before = "# Log\n" + before
    edit = Edit(len(before), len(before + old), new)
    assert Source(encoded(before + old + after)).spliced([edit]) == encoded(before + new + after)


@given(st.binary(max_size=200), st.data())
def test_an_edit_to_any_bytes_leaves_the_others_alone(data, choose):
    source = Source(data)
    start, end = sorted(choose.draw(st.integers(0, len(source.text))) for _ in range(2))
    first, last = source.byte_at(start), source.byte_at(end)
    assert 0 <= first <= last <= len(data)
    assert source.spliced([Edit(start, end, b"NEW")]) == data[:first] + b"NEW" + data[last:]
    assert source.spliced([Edit(start, start, "")]) == source.spliced([]) == data


def test_edits_in_a_file_of_four_encodings_change_only_their_own_bytes():
    def log(word):
        return b"".join(
            [
                f"备份失败 {word}\n".encode(),
                f"数据库连接超时 {word}\r\n".encode("gbk"),
                f"café “menu” {word}\n".encode("cp1252"),
                f"from PowerShell {word}\r\n".encode("utf-16-le"),
                f"and then UTF-8 again, as before: {word}\n".encode(),
            ]
        )

    source = Source(log("pending"))
    assert source.text.startswith("备份失败 pending\n数据库连接超时 pending\ncafé “menu” pending\nfrom PowerShell")
    starts = [index for index in range(len(source.text)) if source.text.startswith("pending", index)]
    assert source.spliced(Edit(start, start + 7, "resolved") for start in reversed(starts)) == log("resolved")


def test_insertions_at_one_place_keep_their_order():
    assert Source(b"a\nz\n").spliced([Edit(2, 2, "c\n"), Edit(2, 2, "b\n")]) == b"a\nc\nb\nz\n"


def test_an_edit_far_into_a_large_file_lands_on_its_place():
    data = "错误 line\r\n".encode() * 5000
    source = Source(data + b"old\r\n")
    start = source.text.index("old")
    assert source.line_at(start) == 5001
    assert source.spliced([Edit(start, start + 3, "a\nb")]) == data + b"a\r\nb\r\n"


@pytest.mark.parametrize("line", ["Конфигурация сломалась", "あしたはあさからかいしたかった", "数据库连接超时"])
def test_a_utf16_line_with_no_ascii_is_not_taken_for_appended_utf8(line):
    text = f"# Log\n{line}\nend\n"
    assert Source(("\ufeff" + text).encode("utf-16-le")).text == text
