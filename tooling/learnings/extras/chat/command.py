"""The `/learnings` command. It decides through the same actions as the terminal."""

import re

from learnings.actions.books import read_book
from learnings.actions.decide import DecideRequest, decide_proposal, reject_proposal
from learnings.base.errors import LearningsError
from learnings.base.secrets import redact
from learnings.base.text import shorten_text
from learnings.extras.chat.wording import (
    CODE_LENGTH,
    describe_change,
    describe_check,
    describe_warnings,
    make_code,
    preview_rule,
    require_rule,
)
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.decide import Preview
from learnings.promote.proposal import Proposal, find_proposal, list_proposals
from learnings.recall.patterns import Patterns, find_patterns
from learnings.review.digest import defuse_for_chat, quote_for_chat

_MOST_SHOWN = 5
_USAGE = (
    "`/learnings` shows what waits.\n"
    "`/learnings apply ID CODE` approves a rule; without the code, it shows the rule.\n"
    "`/learnings reject ID REASON` turns one down; the reason is optional.\n"
    "`/learnings undo ID` takes an applied one out again."
)


def answer_command(workspace: Workspace, text: str) -> str:
    match text.replace("`", " ").split():  # a pasted command may bring its marks along
        case []:
            return _show_waiting(read_book(workspace))
        case [verb, name] if verb.lower() == "apply":
            return _describe_offer(preview_rule(read_book(workspace), name))
        case [verb, name, code] if verb.lower() == "apply":
            return _apply(workspace, name, code)
        case [verb, name, *words] if verb.lower() == "reject":
            return _reject(workspace, name, words)
        case [verb, name, *words] if verb.lower() == "undo":
            return _undo(workspace, name, words)
        case [verb] if verb.lower() == "undo":
            return _show_applied(read_book(workspace))
    return _USAGE


def _show_waiting(book: Logbook) -> str:
    waiting = list_proposals(book, "pending")
    if not waiting:
        return "No proposal waits for you."
    patterns = find_patterns(book)
    parts = [_describe_waiting(book, patterns, proposal) for proposal in waiting[:_MOST_SHOWN]]
    if later := waiting[_MOST_SHOWN:]:
        names = defuse_for_chat(shorten_text(", ".join(proposal.id for proposal in later), 300))
        parts.append(f"… and {len(later)} more, which `/learnings apply ID` shows: {names}")
    return "\n\n".join([*parts, "To turn one down: `/learnings reject ID REASON`"])


def _describe_waiting(book: Logbook, patterns: Patterns, proposal: Proposal) -> str:
    try:
        return _describe_offer(preview_rule(book, proposal.id, patterns))
    except LearningsError as error:
        return f"{_name_briefly(proposal)}\nIt cannot be applied here: {defuse_for_chat(redact(error.message))}."


def _describe_offer(shown: Preview) -> str:
    name, code = shown.proposal.id, make_code(shown.book, shown.proposal, shown.plan)
    lines = describe_change(shown)
    heading = f"{name}, for {quote_for_chat(shown.plan.destination)}:"
    return "\n".join([heading, *lines, f"To approve it: `/learnings apply {name} {code}`"])


def _show_applied(book: Logbook) -> str:
    rules = [proposal for proposal in list_proposals(book, "applied") if proposal.kind == "rule"]
    parts = [f"{_name_briefly(rule)}\n{quote_for_chat(f'/learnings undo {rule.id}')}" for rule in rules[-_MOST_SHOWN:]]
    return "\n\n".join(parts) or "No rule is applied."


def _name_briefly(proposal: Proposal) -> str:
    words = shorten_text(redact(proposal.rule or proposal.entry.headline), 200)
    return f"{defuse_for_chat(proposal.id)}: {quote_for_chat(words)}"


def _require_code(shown: Preview, code: str) -> bool:
    if code.lower() != make_code(shown.book, shown.proposal, shown.plan):
        problem = f"{shown.proposal.id} has changed since it was shown, or the code is wrong"
        raise LearningsError("changed", f"{problem}; send `/learnings apply {shown.proposal.id}` to read it as it is")
    return True


def _apply(workspace: Workspace, name: str, code: str) -> str:
    require_rule(find_proposal(read_book(workspace), name), "apply")
    shown = decide_proposal(workspace, DecideRequest(name), lambda shown: _require_code(shown, code)).shown
    name, place = shown.proposal.id, quote_for_chat(shown.plan.destination)
    # The rule is repeated because the code may have come with the model's account of it.
    lines = [f"Applied {name} to {place}:", quote_for_chat(shown.proposal.rule), *describe_check(shown.proposal)]
    return "\n".join([*lines, *describe_warnings(shown), f"To undo it: `/learnings undo {name}`"])


def _starts_with_code(words: list[str]) -> bool:
    """People make the other commands by editing the one that applies."""
    return bool(words and re.fullmatch(f"(?i)[0-9a-f]{{{CODE_LENGTH}}}", words[0]))


def _reject(workspace: Workspace, name: str, words: list[str]) -> str:
    if _starts_with_code(words):
        _require_code(preview_rule(read_book(workspace), name), words[0])
        words = words[1:]
    rejected = reject_proposal(workspace, name, " ".join(words) or "rejected in chat")
    answer = f"Rejected {_name_briefly(rejected.proposal)}"
    return f"{answer}\n{quote_for_chat(rejected.remarks)}" if rejected.remarks else answer


def _undo(workspace: Workspace, name: str, words: list[str]) -> str:
    require_rule(find_proposal(read_book(workspace), name), "revert")
    reason = " ".join(words[1:] if _starts_with_code(words) else words)
    shown = decide_proposal(workspace, DecideRequest(name, reverts=True, reason=reason), lambda _: True).shown
    others = [f"It is also reverted for the agent {quote_for_chat(other.agent)}." for other in shown.others]
    return "\n".join([f"Reverted {_name_briefly(shown.proposal)}", *others, *describe_warnings(shown)])
