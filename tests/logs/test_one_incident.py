import pytest

from learnings.recall.counting import tally_entries

FILES = ("LEARNINGS.md", "corrections.md", "lessons.md")
ENGLISH = ("Leave refunds out of the raffle total", "Refunds do not count in the total", "The total must skip refunds")
CHINESE = ("抽奖总额不要算退票", "退票不计入抽奖总额", "算抽奖总额时跳过退票")


def occurrences(space, notes):
    for name in {name for name, _ in notes}:
        space.write(name, "# Notes\n\n", *(f"## {title}\n\nSee the till.\n\n" for to, title in notes if to == name))
    book = space.book()
    assert len(book.entries) == len(notes)
    return tally_entries(book.entries, None, book.workspace.settings.thresholds).occurrences


@pytest.mark.parametrize("titles", [ENGLISH, CHINESE])
@pytest.mark.parametrize(
    ("files", "days", "count"),
    [
        (FILES, ["2026-03-04"] * 3, 1),
        (FILES, ["2026-03-04", "", ""], 1),
        (FILES, ["2026-03-04", "2026-03-05", "2026-03-06"], 3),
        (FILES[:1] * 3, ["2026-03-04"] * 3, 3),
        (FILES[:1] * 3, ["2026-03-04", "", ""], 3),
    ],
)
def test_one_day_in_several_files_is_one_incident(space, titles, files, days, count):
    notes = [(name, f"{day} {title}") for name, day, title in zip(files, days, titles, strict=True)]
    assert occurrences(space, notes) == count


@pytest.mark.parametrize(("days", "count"), [(["02"], 3), (["02", "03"], 3), (["01", "02", "03"], 4), (["05"], 4)])
def test_a_third_time_includes_the_earlier_entries(space, days, count):
    titles = [f"2026-03-{day} The total had refunds" for day in days] + ["2026-03-04 Refunds for the third time"]
    assert occurrences(space, [("LEARNINGS.md", title) for title in titles]) == count
