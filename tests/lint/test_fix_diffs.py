import difflib
import time

from hypothesis import given
from hypothesis import strategies as st

from learnings.base.diffs import format_unified_diff
from learnings.base.source import Source
from learnings.lint.merge_logs import make_line_edits
from support import entry

TEXTS = st.lists(st.sampled_from("abcdefghij\n"), max_size=14).map("\n".join)


@given(TEXTS, TEXTS)
def test_line_edits_turn_one_text_into_the_other(old, new):
    assert Source(old.encode()).spliced(make_line_edits(old, new)) == new.encode()


def test_a_diff_has_the_usual_form():
    for old, new in (("", "a\n"), ("a\nb\nc\nd\ne\nf\ng\nh\n", "b\nc\nd\ne\nf\ng\nx\ny\n")):
        usual = difflib.unified_diff(old.splitlines(True), new.splitlines(True), "log", "log", n=2)
        assert format_unified_diff("log", old, new) == "".join(usual)


def test_a_long_log_with_many_changes_is_compared_quickly():
    old = "".join(entry(f"LRN-20260301-{number}", f"Note {number}.", status="fixed") for number in range(5000))
    start = time.process_time()
    assert format_unified_diff("log", old, old.replace("fixed", "resolved")).count("\n+**Status") == 5000
    assert time.process_time() - start < 5
