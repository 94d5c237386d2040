import json
import os
import random
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from learnings.recall.patterns import find_patterns
from support import entry

LINKS = "The weekly digest went out with dead links to the old blog."
LINKS_AGAIN = "Dead links to the old blog were in the weekly digest again."
DISK = "Nightly backup filled the disk."
WORDS = f"{LINKS} {DISK} proxy token expired cron timezone upload quota retry 数据库 连接超时 部署失败".split()


def groups(space, *texts):
    space.write("LEARNINGS.md", *texts)
    return [[each.id[-1] for each in pattern.entries] for pattern in find_patterns(space.book()).recurring]


def note(letter, summary, *metadata, **options):
    return entry(f"LRN-202503{ord(letter) - 64:02}-{letter}", summary, *metadata, **options)


def test_entries_about_one_problem_are_grouped_by_their_text_and_say_why(space):
    chinese = [
        note("D", "飞书机器人发送消息时令牌过期导致推送失败"),
        note("E", "令牌过期，飞书机器人发送消息又推送失败"),
    ]
    found = groups(space, note("A", LINKS), note("B", DISK), note("C", LINKS_AGAIN), *chinese)
    assert sorted(found) == [["A", "C"], ["D", "E"]]
    assert all(pattern.why[-1].startswith("shared words: ") for pattern in find_patterns(space.book()).recurring)


def test_errors_that_differ_only_in_paths_and_numbers_are_one_problem(space):
    error = "### Error\n```\nEACCES: permission denied, open /srv/{}/out.log (pid {})\n```\n"
    first, second = note("A", "Export broke.", body=error.format("a", 4101)), error.format("b", 977123)
    assert groups(space, first, note("B", "No report today.", body=second), note("C", DISK)) == [["A", "B"]]


def test_a_key_or_a_duplicate_mark_joins_entries_but_see_also_does_not(space):
    first = note("A", LINKS, "Pattern-Key: digest.links")
    assert groups(space, first, note("B", DISK, "Pattern-Key: Digest-Links")) == [["A", "B"]]
    assert groups(space, first, note("B", DISK, "Duplicate-Of: LRN-20250301-A")) == [["A", "B"]]
    assert groups(space, first, note("B", DISK, "See Also: LRN-20250301-A")) == []


def test_distinct_from_beats_text_and_keys(space):
    key = "Pattern-Key: digest.links"
    assert groups(space, note("A", LINKS, key), note("B", LINKS, key, "Distinct-From: LRN-20250301-A")) == []
    assert find_patterns(space.book()).possible == []


def test_proposals_are_never_counted(space):
    space.write("PROMOTIONS.md", entry("PROMO-20250309-P", LINKS, "Recurrence-Count: 5", title="rule"))
    assert groups(space, note("A", LINKS)) == []


def random_log(chance, size):
    return [
        entry(f"LRN-202503{chance.randint(10, 20)}-{number}", " ".join(chance.choices(WORDS, k=chance.randint(1, 9))))
        for number in range(size)
    ]


@settings(max_examples=30)
@given(seed=st.integers(), size=st.integers(0, 25))
def test_each_entry_is_in_one_pattern_and_the_same_one_each_time(space, seed, size):
    space.write("LEARNINGS.md", *random_log(random.Random(seed), size))
    first, second = find_patterns(book := space.book()), find_patterns(space.book())
    assert sorted((each for pattern in first.all for each in pattern.entries), key=lambda e: e.place) == book.entries
    assert [pattern.as_json() for pattern in first.all] == [pattern.as_json() for pattern in second.all]
    assert all(first.of[a] is not first.of[b] for a, b in first.possible)


PRINT_PATTERNS = """
import json
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import find_workspace
from learnings.recall.patterns import find_patterns
found = find_patterns(Logbook.read(find_workspace()))
print(json.dumps([[each.as_json() for each in found.recurring], [[a.id, b.id] for a, b in found.possible]]))
"""


def test_patterns_do_not_depend_on_the_hash_seed(space):
    space.write("LEARNINGS.md", *random_log(random.Random(1), 150))
    command = [sys.executable, "-c", PRINT_PATTERNS]
    outputs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "123"}
    assert len(outputs) == 1
    assert all(json.loads(outputs.pop()))
