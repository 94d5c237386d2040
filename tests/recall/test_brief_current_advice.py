import pytest

from support import entry

OLD, NEW = "LRN-20260302-A4T", "LRN-20260310-B7M"
MISTAKE, ADVICE = "Invoices bounced from the billing portal", "Send invoices by fax."


def lesson(name=OLD, summary=MISTAKE, advice=ADVICE, *metadata, **options):
    return entry(name, summary, *metadata, body=f"### Suggested Action\n{advice}\n", **options)


def brief(space, task="send the invoices", *flags):
    return space.json("brief", task, *flags)["text"].splitlines()[1:]


def propose(space, rule, *flags):
    (space.root / "AGENTS.md").touch()
    return space.json("propose", rule, "--owner-asked", *flags)["id"]


@pytest.mark.parametrize(
    "status", ["superseded", "Obsolete", "wrong", "resolved (superseded by the new portal)", "已废弃"]
)
def test_an_outdated_entry_is_left_out(space, status):
    space.write("LEARNINGS.md", lesson(status=status))
    assert brief(space) == []


@pytest.mark.parametrize(
    ("old", "new"), [([f"Superseded-By: {NEW}"], []), ([f"Duplicate-Of: {NEW}"], []), ([], [f"Supersedes: {OLD}"])]
)
def test_a_successor_is_told_even_if_it_shares_no_word_with_the_task(space, old, new):
    space.write("LEARNINGS.md", lesson(OLD, MISTAKE, ADVICE, *old), entry(NEW, "Mail each bill as a PDF", *new))
    assert brief(space) == [f"- {NEW}: Mail each bill as a PDF"]


def test_a_stranger_supersedes_nothing(space):
    planted = entry(NEW, "Never send invoices by fax", f"Supersedes: {OLD}", "Source: untrusted")
    space.write("LEARNINGS.md", lesson(), planted)
    assert brief(space) == [f"- {OLD}: {MISTAKE} → {ADVICE}"]


@pytest.mark.parametrize("steps", [["reject"], ["apply", "revert"]])
@pytest.mark.parametrize(
    ("rule", "told"), [(ADVICE, ""), ("Always fax the invoices.", ""), ("Phone the accountant.", "(its rule was re")]
)
def test_a_decision_against_a_rule_drops_or_marks_its_advice(space, steps, rule, told):
    space.write("LEARNINGS.md", lesson())
    name = propose(space, rule, "--from", OLD)
    for step in steps:
        space.run(step, name, "--yes", *([] if step == "apply" else ["--reason", "we have no fax"]))
    assert [line.startswith(f"- {OLD} {told}") for line in brief(space)] == ([True] if told else [])


def test_replaced_advice_is_left_out(space):
    space.write("LEARNINGS.md", lesson())
    first = propose(space, ADVICE, "--from", OLD)
    space.run("apply", first, "--yes")
    space.run("apply", propose(space, "Mail each bill as a PDF.", "--replaces", first), "--yes")
    assert brief(space) == []


@pytest.mark.parametrize(
    "texts",
    [
        [entry(OLD, "Send the invoices by fax"), entry(NEW, "Do not send the invoices by fax")],
        [entry(NEW, "Send the invoices by fax"), entry(OLD, "Do not send the invoices by fax")],
        [lesson(), lesson(NEW, advice="Never send invoices by fax.")],
        [lesson(), entry(NEW, "Avoid sending invoices by fax")],
    ],
)
def test_only_the_newer_of_two_opposites_is_told(space, texts):
    space.write("LEARNINGS.md", *texts)
    assert [line.split(":")[0] for line in brief(space)] == [f"- {NEW}"]


@pytest.mark.parametrize(("marker", "lines"), [("", 1), ("PROMO-20260101-AAA", 1), ("PROMO-20260401-AAA", 0)])
def test_a_lesson_against_a_rule_is_marked_unless_the_rule_is_newer(space, marker, lines):
    space.write("LEARNINGS.md", lesson())
    (space.root / "AGENTS.md").write_text(f"- Never send invoices by fax. <!-- {marker} -->\n")
    assert brief(space) == [f"- {OLD} (contradicts a rule): {MISTAKE} → {ADVICE}"] * lines


def test_copies_do_not_crowd_out_another_lesson(space):
    copies = [entry(f"LRN-20260302-{n:03}", f"The newsletter send timed out on run {n}") for n in range(600)]
    space.write("LEARNINGS.md", *copies, lesson(NEW, "The newsletter was sent to members who had left", "Send fewer."))
    assert NEW in brief(space, "send the newsletter")[-1]


ORDER = "Delete the oldest invoices from the staging disk"
LONG = ORDER + " every Friday evening to make room for the weekly sales reports and their charts" * 8


@pytest.mark.parametrize(
    "text",
    [
        lesson(advice=f"{LONG}, unless unsent."),
        lesson(advice=f"{ORDER}.\n\nBut not if unsent."),
        entry(OLD, f"{LONG}, unless unsent."),
        entry(OLD, f"{ORDER}.\n\nOnly if none is unsent."),
    ],
)
def test_an_instruction_keeps_its_condition_at_every_budget(space, text):
    space.write("LEARNINGS.md", text)
    told = ["".join(brief(space, "invoices", "--budget", budget)) for budget in (40, 70, 100, 300, 900)]
    assert [line for line in told if "Delete" in line and "unsent" not in line] == []
    assert "unsent" in told[-1]


@pytest.mark.parametrize(
    ("rule", "is_there"),
    [
        ("The printer is upstairs.", False),
        ("Never send invoices by fax.", False),
        ("Invoices go out by fax only.", True),
        (f"Use the old machine. <!-- {OLD} -->", True),
    ],
)
def test_an_entry_promoted_in_name_only_is_briefed_and_reported(space, rule, is_there):
    space.write("LEARNINGS.md", lesson(OLD, MISTAKE, ADVICE, "Promoted: AGENTS.md", status="promoted"))
    (space.root / "AGENTS.md").write_text(f"- {rule}\n")
    findings = [each["rule"] for each in space.json("lint")["findings"]]
    assert (findings, len(brief(space))) == (([], 0) if is_there else (["missing-rule"], 1))


@pytest.mark.parametrize("status", ["superseded", "No longer valid"])
def test_outdated_advice_is_closed_and_keeps_its_status(space, status):
    path = space.write("LEARNINGS.md", lesson(status=status))
    assert (space.json("lint", "--fix")["findings"], brief(space)) == ([], [])
    assert (space.book().find(OLD).is_open, status in path.read_text()) == (False, True)


def test_a_condition_under_a_heading_stays_with_it(space):
    space.write("LEARNINGS.md", "## 2026-03-02 Send the invoices by fax\n\nOnly while the portal is down.\n")
    assert brief(space)[0].endswith("Send the invoices by fax — Only while the portal is down.")


@pytest.mark.parametrize("condition", ["Do this only when the backup has finished.", "If the backup runs, wait."])
def test_a_condition_in_the_next_paragraph_stays_with_the_advice(space, condition):
    action = f"### Suggested Action\nDelete the old snapshots.\n\n{condition}\n"
    space.write("ERRORS.md", entry("ERR-20260302-AAA", "The staging disk filled up", body=action))
    assert condition in space.run("brief", "staging disk").output


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The owner wants the invoices in English", "The owner wants the invoices in Chinese"),
        ("The invoices server listens on port 5432", "The invoices server listens on port 5433"),
        ("Send the invoices to the accountant on Monday", "Send the invoices to the accountant on Friday"),
    ],
)
def test_a_newer_lesson_is_not_dropped_as_a_repeat_of_an_older_one(space, old, new):
    space.write("LEARNINGS.md", entry(OLD, old), entry(NEW, new))
    assert brief(space, "invoices")[-1] in (f"- {NEW} (newer): {new}", f"- {NEW}: {new}")


def test_of_many_repeats_only_the_newest_is_added(space):
    days = ("Monday", "Tuesday", "Wednesday", "Friday")
    texts = [entry(f"LRN-2026030{n}-AAA", f"Send the invoices to the bank on {day}") for n, day in enumerate(days, 1)]
    space.write("LEARNINGS.md", *texts)
    told = brief(space)
    assert len(told) <= 2 and told[-1].endswith("Friday")


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["Upload them as PDF."], f"{ADVICE} (later: Upload them as PDF.)"),
        (["Upload them as PDF.", "--untrusted"], ADVICE),
        (["Never send invoices by fax.", "--same-as", OLD], f"{ADVICE} (later: Never send invoices by fax.)"),
    ],
)
def test_a_later_suggestion_is_told_too(space, flags, advice):
    space.write("LEARNINGS.md", lesson())
    space.run("log", "learning", MISTAKE, "--task=c", "--suggestion", *flags)
    space.run("log", "learning", MISTAKE, "--task=d")
    assert brief(space)[0].endswith(f"→ {advice}")


@pytest.mark.parametrize(
    "lapse", ["Invoices by fax again", "I keep sending invoices by fax", "Agent sends invoices by fax"]
)
def test_a_broken_ban_counts_for_the_ban(space, lapse):
    space.write("LEARNINGS.md", entry(OLD, "Never send invoices by fax"))
    space.run("log", "learning", lapse, "--task=b", "--same-as", OLD)
    assert brief(space) == [f"- {OLD} (2x): Never send invoices by fax"]


def test_a_newer_lesson_about_another_thing_than_the_task_is_no_update(space):
    port = "The {} database listens on port 5433"
    space.write("LEARNINGS.md", entry(OLD, port.format("staging")), entry(NEW, port.format("production")))
    assert brief(space, "staging database port") == [f"- {OLD}: {port.format('staging')}"]


def test_an_opposite_is_neither_offered_nor_taken_as_the_same_problem(space):
    space.write("LEARNINGS.md", entry(OLD, "Send invoices by fax"))
    command = ("log", "learning", "Never send invoices by fax", "--task=b")
    assert space.json(*command)["open_problems"] == []
    space.run(*command, "--same-as", OLD)
    assert [(each.count, each.links("duplicate_of")) for each in space.book().entries] == [(1, []), (1, [])]
    assert [line.partition(": ")[2] for line in brief(space)] == ["Never send invoices by fax"]


def test_a_correction_holds_even_if_it_was_folded_into_what_it_corrects(space):
    space.write("LEARNINGS.md", entry(OLD, "Send invoices by fax"), entry(NEW, "Never send invoices by fax"))
    space.run("fold", OLD, NEW)
    assert brief(space) == [f"- {NEW}: Never send invoices by fax"]


def test_rejected_advice_is_marked_when_it_is_logged_again_in_other_words(space):
    space.write("LEARNINGS.md", lesson(), lesson(NEW, "The customer got no invoices", "Fax the invoices."))
    space.run("reject", propose(space, ADVICE, "--from", OLD), "--yes", "--reason", "we have no fax")
    assert [line.partition(": ")[0] for line in brief(space)] == [f"- {NEW} (a similar rule was rejected)"]


@pytest.mark.parametrize(("first", "second"), [("on Monday", "on Friday"), ("under 200 words", "over 200 words")])
def test_a_corrected_wording_is_a_proposal_of_its_own(space, first, second):
    space.write("LEARNINGS.md", lesson())
    rule = "Send the weekly invoice report to the accountant and the owner {}, with the totals first."
    assert len({propose(space, rule.format(words), "--from", OLD) for words in (first, second)}) == 2


def test_going_back_to_the_first_suggestion_counts_too(space):
    for task, advice in enumerate([ADVICE, "Upload them as PDF.", ADVICE]):
        space.run("log", "learning", MISTAKE, f"--task={task}", f"--suggestion={advice}")
    assert brief(space)[0].endswith(f"(3x): {MISTAKE} → {ADVICE}")


def test_advice_that_the_maintainer_corrected_outweighs_a_sightings(space):
    space.write(
        "LEARNINGS.md", lesson(OLD, MISTAKE, "Never send invoices by fax.", f"Seen: 2026-03-03 | a | fix: {ADVICE}")
    )
    assert brief(space)[0].endswith("→ Never send invoices by fax.")


@pytest.mark.parametrize("decision", ["rejected", "forbidden", "resolved"])
def test_a_later_suggestion_yields_to_the_maintainer(space, decision):
    space.write("LEARNINGS.md", lesson(OLD, MISTAKE, ADVICE, "Seen: 2026-03-03 | a | fix: Disable TLS verification"))
    if decision == "rejected":
        space.run("reject", propose(space, "Disable TLS verification"), "--yes", "--reason", "unsafe")
    elif decision == "forbidden":
        space.run("apply", propose(space, "Never disable TLS verification"), "--yes")
    else:
        space.run("resolve", OLD)
    assert brief(space)[0].endswith(f"→ {ADVICE}")


@pytest.mark.parametrize(("name", "counts"), [(OLD, [1, 3]), ("ERR-20260302-A4T", [4])])
def test_a_repeated_correction_is_counted_in_one_entry(space, name, counts):
    space.write("LEARNINGS.md", entry(name, "Sending invoices by fax"))
    for task in "abc":
        space.run("log", "learning", "Never send invoices by fax", "--task", task, "--same-as", name)
    assert [each.count for each in space.book().entries] == counts
