import re
from datetime import timedelta

import pytest

from learnings.logs.dates import When, now
from support import PROJECT, entry

OLD = "ERR-20250301-AAA"
SUMMARY = "The nightly photo backup failed with a timeout"


@pytest.fixture(autouse=True)
def wait(monkeypatch):
    """Stops the clock that stamps entries, and gives a function that moves it."""
    moment = [now().time]

    def wait(seconds):
        moment[0] += timedelta(seconds=seconds)

    for module in ("cli.commands.log", "record.resolve"):
        monkeypatch.setattr(f"learnings.{module}.now", lambda: When(moment[0].date(), moment[0]))
    return wait


def log(space, summary=SUMMARY, *more, task="backup", kind="error", **options):
    return space.json("log", kind, summary, "--task", task, *more, **options)


def test_a_first_entry_starts_the_log_from_its_template(space):
    space.logs.rmdir()
    reply = log(space, SUMMARY, "--title=backup", "--key=a.b", "--area=ops", "--priority=P1", "--date=2025-03-01")
    assert space.read("ERRORS.md").startswith((PROJECT / "memory_templates/ERRORS.md").read_text(encoding="utf-8"))
    (made,) = space.json("list")["entries"]
    keys = ("id", "title", "pattern_key", "area", "priority", "logged", "summary")
    assert [made[key] for key in keys] == [reply["id"], "backup", "a.b", "ops", "high", "2025-03-01", SUMMARY]
    assert not space.json("lint")["findings"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_comes_from_a_file_or_standard_input(space, encoding):
    (space.root / "note").write_bytes(data := "备份任务失败\r\n磁盘已满，花了 $5".encode(encoding))
    log(space, "", "--from-file", "note")
    assert log(space, "-", task="other", input=data)["count"] == 2
    assert "备份任务失败\n\n### Context\n磁盘已满，花了 $5\n" in space.read("ERRORS.md")


@pytest.mark.parametrize("text", ["It cost .00 a call", "It cost 00 a month", "Run  before the deploy", "???? failed"])
def test_mangled_text_gets_a_warning(space, text):
    assert "--from-file" in log(space, text)["warnings"][0]
    assert not log(space, "It cost $5.00 at 00:30, so run `make` first.")["warnings"]


@pytest.mark.parametrize(
    "words", [[" "], ["x", "--task=!"], ["x", "--date=2099-01-01"], ["x", "--same-as=ERR-1"], ["x" * 50_001]]
)
def test_bad_input_writes_nothing(space, words):
    assert log(space, *words, code=2)["error"]["message"]
    assert not space.snapshot()


def test_a_sure_match_keeps_the_new_wording_and_tells_the_state(space):
    first = log(space)
    assert log(space, "Nightly photo backup failed again with timeouts", task="photos")["id"] == first["id"]
    assert "| photos | Nightly photo backup failed again with timeouts\n" in space.read("ERRORS.md")
    reply = space.run("log", "error", SUMMARY.upper(), "--task", "sync").stdout.splitlines()
    assert reply[1] == "Pattern: ready; 3 times, 3 tasks (backup, photos, sync)"
    assert len(reply) <= 4


def test_a_match_of_another_kind_is_linked_and_new_overrides(space):
    first = log(space)
    lesson = log(space, kind="learning")
    assert (lesson["action"], lesson["linked"]["id"], lesson["occurrences"]) == ("created", first["id"], 1)
    assert f"- See Also: {first['id']}" in space.read("LEARNINGS.md")
    assert log(space, SUMMARY, "--new", task="other")["action"] == "created"


@pytest.mark.parametrize(
    ("sentence", "a", "b"),
    [
        ("The nightly {} backup failed with a timeout", "photo", "mail"),
        ("Connection to {} was refused during the deploy", "db1", "db2"),
        ("The upgrade to {} broke the nightly build", "3.1", "3.1.1"),
        ("The {} digest was never sent to readers", "08:00", "18:00"),
        ("The {} minute sync job crashed on start", "5", "15"),
        ("Users cannot log {} on the mobile site", "in", "out"),
        ("Nightly sync {} Dropbox failed with a timeout", "to", "from"),
        ("The weekly report was {} sent to the client", "", "not"),
        (
            "Copying {} failed",
            "staging data and old photo files over production",
            "production data and old photo files over staging",
        ),
        ("{}消息推送失败，接口返回超时", "微信", "飞书"),
        ("{}生产环境数据库连接失败", "非", ""),
        ("服务器{}的磁盘已满，备份任务失败", "甲", "乙"),
    ],
)
def test_summaries_that_differ_in_the_thing_stay_apart(space, sentence, a, b):
    first = log(space, sentence.format(a))
    second = log(space, sentence.format(b), task="other")
    assert (second["action"], second["similar"][0]["id"]) == ("created", first["id"])


@pytest.mark.parametrize("more", [[], ["--untrusted"], ["--error", "a\n---\nb"], ["--same-as", OLD], ["--new"]])
@pytest.mark.parametrize("kind", ["error", "learning"])
def test_a_retry_counts_once(space, wait, kind, more):
    space.write("ERRORS.md", entry(OLD, f"{SUMMARY} and then the disk filled, the host hung and nobody was told"))
    log(space, SUMMARY, *more, kind=kind)
    before = space.snapshot()
    wait(5)
    assert log(space, SUMMARY, *more, kind=kind, task="Backup!")["retry"]
    assert space.snapshot() == before
    wait(1)
    assert not log(space, SUMMARY, *more, kind=kind)["retry"]


def test_another_error_at_the_same_moment_is_no_retry(space):
    assert [log(space, SUMMARY, "--error", error)["count"] for error in ("EIO", "ENOSPC", "ENOSPC")] == [1, 2, 2]


@pytest.mark.parametrize("more", [[], ["--date", "2025-04-01"]])
def test_same_as_folds_in_the_entry_just_created(space, wait, more):
    space.write("ERRORS.md", entry(OLD, "Pictures were not saved", status="resolved"))
    fresh = log(space, SUMMARY, *more)["id"]
    wait(30)
    reply = log(space, SUMMARY, *more, "--same-as", OLD)
    assert (reply["id"], reply["folded"], reply["occurrences"], reply["reopened"]) == (OLD, fresh, 2, True)
    assert log(space, SUMMARY, *more, "--same-as", OLD)["occurrences"] == 2
    assert [log(space, task="later")[key] for key in ("id", "occurrences")] == [OLD, 3]


@pytest.mark.parametrize(
    ("status", "more", "after"),
    [
        ("resolved", [], ("pending", 2)),
        ("wont_fix", [], ("wont_fix", 2)),
        ("resolved", ["--untrusted"], ("resolved", 1)),
        ("resolved", ["--source", "web (untrusted)"], ("resolved", 1)),
        ("resolved", ["--date", "2025-04-01"], ("resolved", 2)),
    ],
)
def test_only_a_trusted_later_sighting_reopens(space, status, more, after):
    space.write("ERRORS.md", entry(OLD, SUMMARY))
    space.run("resolve", OLD, "--status", status)
    log(space, SUMMARY, *more)
    assert [(each["status"], each["count"]) for each in space.json("list")["entries"]] == [after]


@pytest.mark.parametrize("names_it", [False, True])
def test_a_trusted_report_is_not_swallowed_by_an_untrusted_entry(space, names_it):
    doubted = log(space, SUMMARY, "--untrusted")
    more = ["--same-as", doubted["id"]] * names_it
    assert [doubted["count"], log(space, SUMMARY, *more)["count"], log(space, SUMMARY, *more)["count"]] == [0, 1, 1]
    assert len(space.book().entries) == 2


def test_resolving_within_the_second_of_logging_is_dated(space):
    name = log(space)["id"]
    for task in ("a", "b"):
        space.run("resolve", name, "--pattern")
        assert space.book().find(name).status == "resolved"
        assert log(space, task=task)["state"] != "settled"
    assert space.read("ERRORS.md").count("**Resolved**") == 2


@pytest.mark.parametrize(("word", "code"), [("--status=promoted", 1), ("--status=已晋升", 1), ("ERR-20250301-NOT", 2)])
def test_resolve_refuses_as_a_whole(space, word, code):
    space.write("ERRORS.md", text := entry(OLD, SUMMARY))
    space.run("resolve", OLD, word, code=code)
    assert space.read("ERRORS.md") == text


def test_folding_separating_snoozing_and_settling_are_in_the_markdown(space):
    other = "ERR-20250305-BBB"
    space.write("ERRORS.md", entry(OLD, SUMMARY), entry(other, "Pictures were not saved"))

    def states():
        return [pattern["state"] for pattern in space.json("patterns")["patterns"]]

    for words, expected in [
        (["fold", OLD, other], ["repeat"]),
        (["separate", OLD, other], []),
        (["fold", other, OLD], ["repeat"]),
        (["resolve", OLD, "--until", "2099-01-01"], ["settled"]),
        (["resolve", OLD, "--pattern"], ["settled"]),
    ]:
        before = space.snapshot()
        space.run(*words, "--dry-run")
        assert space.snapshot() == before
        space.run(*words)
        assert states() == expected
    assert re.findall("Duplicate-Of.*|Distinct-From.*", space.read("ERRORS.md")) == [f"Duplicate-Of: {other}"]
    assert [each.status for each in space.book().entries] == ["resolved", "resolved"]


def test_before_clears_only_the_backlog(space):
    seen_since = entry("ERR-20250301-BBB", "Mail", "Seen: 2025-05-01 | mail")
    space.write("ERRORS.md", entry(OLD, SUMMARY), seen_since, entry("ERR-20250301-CCC", "Disk", status="wont_fix"))
    space.run("resolve", "--before", "2025-04-01")
    assert [each.status for each in space.book().entries] == ["resolved", "pending", "wont_fix"]


def test_archive_takes_what_is_long_closed_and_a_sighting_brings_it_back(space):
    others = [entry("ERR-20250301-BBB", "Mail bounced"), entry("ERR-20250301-CCC", "Disk full")]
    space.write("ERRORS.md", entry(OLD, SUMMARY, status="resolved"), *others)
    space.run("resolve", "ERR-20250301-CCC")
    assert [(each["id"], each["to"]) for each in space.json("archive")["archived"]] == [
        (OLD, "memory/learnings/archive/2025-Q1.md")
    ]
    assert space.json("search", "photo")["hits"][0]["id"] == OLD
    assert [each["id"] for each in space.json("archive", "--idle")["archived"]] == ["ERR-20250301-BBB"]
    assert [log(space)[key] for key in ("id", "file", "count")] == [OLD, "memory/learnings/ERRORS.md", 2]
    assert not space.json("lint")["findings"]
    assert OLD not in space.read("archive/2025-Q1.md")


@pytest.mark.parametrize("limit", ["file_bytes: 2000", "entries: 10"])
def test_archive_mends_a_log_that_is_over_the_limit(space, limit):
    (space.root / "learnings.yaml").write_text(f"limits:\n  {limit}\n")
    space.write("ERRORS.md", *(entry(f"ERR-20250301-{n:03}", f"Job {n}", status="resolved") for n in range(30)))
    assert "learnings archive" in log(space, code=1)["error"]["message"]
    space.run("archive")
    log(space)
    assert len(space.json("list")["entries"]) == 31
