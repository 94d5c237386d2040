from support import entry

A, B, C, D = (f"ERR-20260302-{letter * 3}" for letter in "ABCD")
JAMS = [
    entry(A, "The label printer jammed on thick envelopes during the morning mail run"),
    entry(B, "Invitations left a day late because thick envelopes got stuck and jammed inside the printer"),
]
TRAY = "Feed heavy stationery through the rear tray by hand"


def groups(space):
    return sorted(sorted(each["id"] for each in found["entries"]) for found in space.json("patterns")["patterns"])


def near_matches(space):
    reply = space.json("log", "error", "An envelope is stuck in the printer tray", "--task", "post", "--dry-run")
    return [near["id"] for near in reply["similar"]]


def test_a_fold_keeps_the_other_members_of_a_pattern(space):
    space.write("ERRORS.md", *JAMS, entry(C, TRAY))
    assert groups(space) == [[A, B]]
    space.run("fold", A, C)
    assert groups(space) == [[A, B, C]]


def test_a_fold_holds_even_if_a_member_was_separated(space):
    space.write("ERRORS.md", *JAMS, entry(C, TRAY, f"Distinct-From: {B}"))
    space.run("fold", A, C)
    assert groups(space) == [[A, C]]


def test_near_matches_name_a_pattern_once(space):
    space.write("ERRORS.md", *JAMS, entry(C, TRAY))
    assert sorted(near_matches(space)) in ([A, C], [B, C])


def test_near_matches_name_the_kept_entry(space):
    space.write("ERRORS.md", entry(C, TRAY), entry(D, "Cards came out creased"))
    space.run("fold", D, C)
    assert near_matches(space) == [D]
