"""The scanner's short paths for well-formed text read it as the long ones do."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from learnings.logs import fences, outline
from learnings.logs.scanner import scan_log
from support import entry

PIECES = [
    entry("LRN-20260301-AAA", "Check links."),
    entry("ERR-20260301-BBB", "Failed.", body="### Error\n```text\n# not a heading\n```\n"),
    entry("ERR-20260302-CCC", "Failed.", body="```\n```\n"),
    *(
        "# Errors\n\n",
        "### 原因\n",
        "### On 2026-03-01\n",
        "## Format\n",
        "- 2026-03-04: A note of its own.\n",
        "text\n",
    ),
    *("```\n", "```md\n", "````\n", "  ```\n", "``` x\n", "---\n", "<!--\n", "-->\n", "x", "## [LRN-20260301-D] t\n"),
]


@given(st.lists(st.sampled_from(PIECES[:3] * 6 + PIECES), max_size=7))
def test_both_paths_agree(pieces):
    def read():
        log = scan_log("ERRORS.md", "".join(pieces).encode())
        return log.quoted, [(each.line, each.text) for each in log.entries]

    short = read()
    with (
        patch.object(fences, "_find_plain_fences", return_value=None),
        patch.object(outline, "_find_plain_spans", return_value=None),
    ):
        assert read() == short
