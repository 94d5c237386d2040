"""What OpenClaw's approval card shows. It is built from the stored proposal: the model gives only the ID."""

import unicodedata
from typing import Any

from learnings.actions.books import read_book
from learnings.extras.chat.wording import describe_change, make_code, preview_rule
from learnings.hosts.openclaw_owners import may_others_answer
from learnings.logs.workspace import Workspace

_LONGEST_TITLE = 80
_LONGEST_DESCRIPTION = 512
_ESCAPE_LENGTH = len(r"\u{E0067}")


def make_card(workspace: Workspace, name: str, channel: str, is_group: bool) -> dict[str, Any]:
    """`text` is for the model if no card is shown. The card's `words` are the command that a tap stands for."""
    shown = preview_rule(read_book(workspace), name.strip())
    proposal = shown.proposal
    title = f"Add {proposal.id} to {shown.plan.destination}?"
    description = "\n".join(describe_change(shown))
    remedy = f"Nothing was applied. Ask the owner to send `/learnings apply {proposal.id}`, which shows it whole."
    if may_others_answer(channel, is_group):
        return {"text": f"Someone other than the owner could answer a card here. {remedy}"}
    if _measure_escaped(title) > _LONGEST_TITLE or _measure_escaped(description) > _LONGEST_DESCRIPTION:
        return {"text": f"It is too long for the card. {remedy}"}
    card = {
        "title": title,
        "description": description,
        "severity": "warning" if shown.warnings else "info",
        "words": f"apply {proposal.id} {make_code(shown.book, proposal, shown.plan)}",
    }
    return {"text": f"The card would hide a part of it. {remedy}", "card": card}


def _measure_escaped(text: str) -> int:
    """OpenClaw spells out invisible characters, such as the joiners in an emoji, before it counts."""
    return sum(_ESCAPE_LENGTH if unicodedata.category(char) == "Cf" else 1 for char in text)
