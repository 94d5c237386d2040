import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from learnings.base.text import printable, shorten, width, wrap


def test_escape_sequences_and_direction_changes_do_not_reach_a_terminal():
    assert printable("\x1b[31mred\x1b[0m \x1b]0;title\x07a\u202eb\r\n\t中") == "red a\ufffdb\ufffd\n\t中"


@given(st.text(st.characters(max_codepoint=0xA0)))
def test_no_control_character_survives(text):
    assert {char for char in printable(text) if unicodedata.category(char) == "Cc"} <= {"\n", "\t"}


@given(st.text("ab \n错误，🙂e\u0301", max_size=80), st.integers(2, 20))
def test_fitted_text_stays_within_its_columns_and_wrapping_loses_none(text, columns):
    lines = wrap(text, columns)
    assert all(width(line) <= columns for line in [*lines, shorten(text, columns), *wrap(text, columns, 2)])
    assert "".join(lines).replace(" ", "") == "".join(text.split())


def test_lines_break_between_words_and_never_before_chinese_punctuation():
    assert wrap("open every link", 11) == ["open every", "link"]
    assert wrap("备份失败，请重试", 8) == ["备份失", "败，请重", "试"]
    assert wrap("one two three four five", 8, most_lines=2) == ["one two", "three f…"]
