import os
import sys

import pexpect
import pytest

from gate import AGENTS, ENTRY, LINE, NAME, PROBLEM, decisions, findings, proposal, ready, status
from support import entry, recurring, run

CLEAR = "\x15"  # Ctrl-U


class Terminal:
    def __init__(self, *words, **environment):
        environment = os.environ | {"NO_COLOR": "1", "TERM": "dumb"} | environment
        words = ["-m", "learnings", "review", "-i", *words]
        self.child = pexpect.spawn(sys.executable, words, env=environment, encoding="utf-8", dimensions=(50, 200))
        self.child.delaybeforesend = None

    def press(self, key, seeing):
        self.child.expect_exact("[q]uit")
        assert seeing in self.child.before
        self.child.waitnoecho()  # a key pressed before it listens is dropped, on purpose
        self.child.send(key)
        return self

    def type(self, text):
        self.child.expect(r"(Rule|Reason): ")
        self.child.send(text)
        return self

    def end(self):
        rest = self.child.read()
        self.child.close()
        assert self.child.exitstatus == 0, rest
        return rest


def test_draft_edit_and_apply(space):
    agents = ready(space)
    terminal = Terminal().press("d", PROBLEM).type("Open links.\r")
    terminal.press("e", "+- Open links.").type(f"{CLEAR}Open --> links.\r")
    terminal.press("e", "would break out").type("\x7f first.\r")
    assert "Applied." in terminal.press("a", "+- Open links first.").end()
    assert ("- Open links first. <!--" in agents.read_text(), status(space, ENTRY)) == (True, "promoted")


def test_skip_reject_and_quit(space):
    rules = ["Round prices.", "Be early.", "Greet people."]
    agents = ready(space, *(proposal(rule, f"PROMO-20260316-00{n}") for n, rule in enumerate(rules)))
    terminal = Terminal().press("s", rules[0]).press("r", rules[1]).type("\x04")
    terminal.press("r", "nothing was typed").type("too vague\r").press("q", rules[2]).end()
    assert [each.status for each in space.book().proposals] == ["pending", "rejected", "pending"]
    assert ("**Reason**: too vague" in space.read("PROMOTIONS.md"), agents.read_text()) == (True, AGENTS)


def test_fixed_wont_fix_and_snooze(space):
    topics = {"f": "Invoice rounding.", "w": "Backup rotation.", "z": "Calendar zones."}
    space.write("LEARNINGS.md", *(recurring(topic, identifier=key.upper() * 3) for key, topic in topics.items()))
    terminal = Terminal()
    for key, topic in topics.items():
        terminal.press(key, topic)
    terminal.end()
    assert ([each.status for each in space.book().entries], decisions(space)) == (
        ["resolved", "wont_fix", "pending"],
        [],
    )


@pytest.mark.parametrize(
    ("key", "field", "verdict"), [("y", "duplicate_of", "pending"), ("n", "distinct_from", "wont_fix")]
)
def test_hearsay_the_backlog_and_a_doubtful_pair(space, key, field, verdict):
    space.write(
        "LEARNINGS.md",
        entry("LRN-20250101-OLD", "The printer jammed."),
        entry("LRN-20260301-WEB", "The shop closes on Sundays.", "Source: untrusted"),
        entry("LRN-20260301-ONE", "The parcel label printed with the postcode cut off."),
        entry("LRN-20260305-TWO", "The postcode was missing from a parcel label for Norway."),
    )
    terminal = Terminal().press(key, "Sundays").press("c", "still open").press(key, "The same problem?")
    (terminal.press("s", "Seen again") if key == "y" else terminal).end()
    assert (status(space, "LRN-20250101-OLD"), status(space, "LRN-20260301-WEB")) == ("resolved", verdict)
    assert any(each.links(field) for each in space.book().entries)
    assert not {"untrusted", "stale", "possible"} & {each["section"] for each in decisions(space)}


def test_confirm_a_pulled_rule_and_revert_it_when_quiet(space):
    agents = ready(space, proposal(Status="applied", Decided="2026-03-16"), agents=f"{AGENTS}{LINE}\n")
    space.write("ERRORS.md", entry("ERR-20260701-BBB", "The printer jammed."))
    Terminal().press("c", "no receipt").press("r", f"-{LINE}").press("\x03", "still open").end()
    assert (agents.read_text(), status(space), findings(space)) == (AGENTS, "reverted", [])


def test_reword_a_rule_that_does_not_work(space):
    agents = ready(space, proposal())
    space.run("apply", NAME, "--yes")
    space.run("log", "learning", PROBLEM, "--task", "spring-sale")
    terminal = Terminal().press("d", "Still recurring").type("\r").press("d", "says this already")
    terminal.type(f"{CLEAR}Run the checker.\r").press("a", f"-{LINE}").end()
    assert "- Run the checker." in agents.read_text()


def test_it_needs_the_maintainer_and_a_terminal(space):
    ready(space, proposal())
    assert "agent's shell" in Terminal(OPENCLAW_SHELL="exec").child.read()
    assert "needs a terminal" in run("review", "-i", input="a", code=2).stderr
    assert status(space) == "pending"
