import os
import sys

import pexpect
import pytest

from gate import AGENTS, ENTRY, LINE, NAME, PROBLEM, decisions, findings, proposal, ready, status
from support import entry, recurring, run
from themes import FROM_MEMORY, NAMES, write_theme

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
        self.child.expect(r"(Rule|Reason|Number to drop): ")
        self.child.send(text)
        return self

    def answer(self, word, seeing):
        self.child.expect_exact("[y/N]")
        assert seeing in self.child.before
        self.child.sendline(word)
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
    terminal = Terminal().press(key, "Sundays").press("c", "still open")
    terminal.answer("y", "LRN-20250101-OLD 2025-01-01 The printer jammed.").press(key, "The same problem?")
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


def test_view_a_themes_evidence_then_agree_and_apply_its_draft(space):
    write_theme(space)
    (space.root / "AGENTS.md").write_text(AGENTS)
    draft = decisions(space)[0]["draft"]
    terminal = Terminal().press("v", "a guess").press("y", FROM_MEMORY[NAMES[0]][1])
    terminal.press("a", f"+- {draft}").end()
    assert [each["occurrences"] for each in space.json("patterns")["patterns"]] == [3]
    assert [status(space, name) for name in NAMES] == ["promoted"] * 3


def test_drop_an_entry_from_a_theme_then_dismiss_it_for_good(space):
    write_theme(space)
    summary, fix = FROM_MEMORY[NAMES[0]]
    space.write("ERRORS.md", entry("ERR-20260318-DDD", summary, body=f"### Suggested Action\n{fix}\n"))
    terminal = Terminal().press("x", "4 times").type("9\r").press("x", "from 1 to 4").type("4\r")
    terminal.press("n", "3 times").end()
    assert set(space.book().find(NAMES[0]).links("distinct_from")) == {"ERR-20260318-DDD", *NAMES[1:]}
    assert decisions(space) == []


def test_the_countdown_counts_only_what_will_be_asked(space):
    things = [
        "parcel label",
        "invoice total",
        "meeting invite",
        "photo album",
        "garden pump",
        "choir rota",
        "tea order",
    ]
    for prefix, summary in (("LRN", "Wrong {}, {}ish."), ("ERR", "No {} came, {}less.")):
        texts = (summary.format(thing, prefix + thing[:4]) for thing in things)
        space.write(f"{prefix}.md", *(entry(f"{prefix}-20260301-00{n}", text) for n, text in enumerate(texts)))
    assert [each["section"] for each in decisions(space)].count("possible") > 5
    terminal = Terminal()
    for left in range(5, 0, -1):
        terminal.press("s", f"({left} left)")
    assert "That is all." in terminal.end()


def test_closing_a_backlog_names_its_entries_and_asks(space):
    old = [entry(f"ERR-2025010{n}-OLD", summary) for n, summary in enumerate(["The van was late.", "No ink."], 1)]
    space.write("ERRORS.md", *old, entry("ERR-20260301-NEW", "The printer jammed."))
    Terminal().press("c", "2 entries still open").answer("n", "Mark 2 entries").press("q", "nothing was changed").end()
    assert status(space, "ERR-20250101-OLD") == "pending"
    child = pexpect.spawn(sys.executable, ["-m", "learnings", "resolve", "--before", "2026-01-01"], encoding="utf-8")
    child.expect(r"(?s)The van was late.*No ink.*Mark 2 entries as resolved\?")
    child.sendline("y")
    child.read()
    assert [each.status for each in space.book().entries] == ["resolved", "resolved", "pending"]


def test_keep_one_of_two_opposite_rules_and_move_a_stranded_one(space):
    space.write("LEARNINGS.md", entry("LRN-20260301-AAA", "The printer is slow"))
    agents, tools = space.root / "AGENTS.md", space.root / "TOOLS.md"
    agents.write_text("- Always use tables in replies.\n- Never use tables in replies.\n")
    tools.write_text("- Ask before printing.\n")
    terminal = Terminal().press("1", "says the opposite").press("a", "use tables in replies")
    terminal.press("m", "Ask before printing.").press("a", "+- Ask before printing.").end()
    assert (agents.read_text().count("use tables"), "Ask before printing" in agents.read_text()) == (1, True)
    assert "Ask before printing" not in tools.read_text()
