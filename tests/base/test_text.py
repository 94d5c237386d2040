import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from learnings.base.text import make_printable, measure_width, shorten_text, wrap_text


def test_escape_sequences_and_direction_changes_do_not_reach_a_terminal():
    assert make_printable("\x1b[31mred\x1b[0m \x1b]0;title\x07a\u202eb\r\n\t中") == "red a\ufffdb\ufffd\n\t中"


@given(st.text(st.characters(max_codepoint=0xA0)))
def test_no_control_character_survives(text):
    assert {char for char in make_printable(text) if unicodedata.category(char) == "Cc"} <= {"\n", "\t"}


@given(st.text("ab \n错误，🙂e\u0301", max_size=80), st.integers(2, 20))
def test_fitted_text_stays_within_its_columns_and_wrapping_loses_none(text, columns):
    lines = wrap_text(text, columns)
    assert all(
        measure_width(line) <= columns for line in [*lines, shorten_text(text, columns), *wrap_text(text, columns, 2)]
    )
    assert "".join(lines).replace(" ", "") == "".join(text.split())


def test_lines_break_between_words_and_never_before_chinese_punctuation():
    assert wrap_text("open every link", 11) == ["open every", "link"]
    assert wrap_text("备份失败，请重试", 8) == ["备份失", "败，请重", "试"]
    assert wrap_text("one two three four five", 8, most_lines=2) == ["one two", "three f…"]
