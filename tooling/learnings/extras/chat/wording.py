"""What the owner reads of a proposal in a chat, and the code that is bound to it."""

import json
import os

from learnings.actions.checks import add_backtest
from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.secrets import redact
from learnings.extras.registry import find_installer
from learnings.logs.logbook import Logbook
from learnings.promote.decide import Preview, preview_decision
from learnings.promote.plan import Plan
from learnings.promote.proposal import DEFAULT_SECTION, Proposal, find_proposal
from learnings.promote.rules import RULE_INSTALLER
from learnings.recall.patterns import Patterns
from learnings.review.digest import defuse_for_chat, quote_for_chat

CODE_LENGTH = 8
_BASES = {"owner-asked": "The agent says that you asked for it.", "forced": "It was proposed whatever the evidence."}


def make_code(book: Logbook, proposal: Proposal, plan: Plan) -> str:
    """It is no secret. It covers all that would be written or replaced, but not the counts, which may grow."""
    place = [os.path.realpath(book.workspace.root), plan.destination, proposal.section]
    check = proposal.check.lines if proposal.check else []
    return hash_content(json.dumps([*place, proposal.id, proposal.rule, plan.undo.get("replaced"), *check]))[
        :CODE_LENGTH
    ]


def offer_command(book: Logbook, proposal: Proposal, is_shown_whole: bool) -> str:
    """For a message that shows the rule alone. If there is more to read, it lacks the code, and so shows the rest."""
    plan = RULE_INSTALLER.install(book, proposal)
    is_in_usual_place = (plan.destination, proposal.section) == (book.workspace.host.rule_file, DEFAULT_SECTION)
    if is_shown_whole and is_in_usual_place and not (plan.warnings or proposal.replaces or proposal.check):
        return f"/learnings apply {proposal.id} {make_code(book, proposal, plan)}"
    return f"/learnings apply {proposal.id}"


def require_rule(proposal: Proposal, verb: str) -> None:
    """Other kinds bring files, which a chat cannot show."""
    if proposal.kind != "rule":
        remedy = f"run `learnings {verb} {proposal.id}` at a terminal"
        raise LearningsError("refused", f"{proposal.id} is a {proposal.kind}, and a chat shows only rules; {remedy}")


def preview_rule(book: Logbook, name: str, patterns: Patterns | None = None) -> Preview:
    require_rule(find_proposal(book, name), "apply")
    return add_backtest(preview_decision(book, name, find_installer, patterns=patterns))


def describe_change(shown: Preview) -> list[str]:
    """The whole rule, and all else that the code covers. Then come one line of counts, and the warnings."""
    proposal, evidence = shown.proposal, shown.evidence
    lines = [quote_for_chat(proposal.rule)]
    if replaced := shown.plan.undo.get("replaced"):
        lines.append(f"It replaces: {quote_for_chat(replaced)}")
    if proposal.section != DEFAULT_SECTION:
        lines.append(f"Under the heading: {quote_for_chat(proposal.section)}")
    lines += describe_check(proposal)
    if shown.stands_in:
        lines.append("The rule is there already, so only the check is added.")
    if shown.backtest:  # without its examples: nothing from a transcript goes to a chat
        lines.append(f"Back-test: {shown.backtest.summary}")
    counts = f"Seen {evidence.tally}." if evidence.tally.occurrences else ""
    lines.append(f"{counts} {_BASES.get(proposal.basis, '')}".strip())
    return [line for line in [*lines, *describe_warnings(shown)] if line]


def describe_check(proposal: Proposal) -> list[str]:
    return [f"Check: {quote_for_chat(str(proposal.check))}"] if proposal.check else []


def describe_warnings(shown: Preview) -> list[str]:
    return [f"Warning: {defuse_for_chat(redact(warning))}" for warning in shown.warnings]
