"""Which rules a turn's last reply breaks. plugin/replies.js is its twin."""

import re
from typing import Any, NamedTuple

from learnings.extras.contracts.handoffs import OVERRUN
from learnings.extras.guard import rules
from learnings.extras.guard.calls import Call, find_commands, find_writes
from learnings.hosts.tokens import estimate_tokens


class Step(NamedTuple):
    call: Call
    failed: bool
    output: str


def check_reply_length(reply: str, budget: int) -> list[tuple[str, str]]:
    """The breach, if the reply is far over its budget of tokens."""
    tokens = estimate_tokens(reply)
    return [("long-reply", f"{tokens} tokens, against a budget of {budget}")] if tokens > OVERRUN * budget else []


def find_unchecked_claims(reply: str, steps: list[Step]) -> list[tuple[str, str]]:
    """A breach for each claim of success that no step of the turn bears out."""
    prose = re.sub(rules.QUOTATIONS, " ", reply).replace("*", "")
    plain = [each for each in re.findall(rules.SENTENCES, prose) if not re.search(rules.HEDGES, each, re.IGNORECASE)]
    done = [step for step in steps if not step.failed]
    breaches = []
    for claim in rules.CLAIMS:
        said = re.search(claim["says"], "\n".join(plain), re.IGNORECASE)
        if said and not _is_shown(claim, done):
            breaches.append(("unchecked-claim", said[0]))
    return breaches


def _is_shown(claim: dict[str, Any], steps: list[Step]) -> bool:
    """Whether a step bears the claim out: a fitting command, a helper, or for some a look after the last write."""
    has_looked = False
    for call, _, output in steps:
        lines = (
            [] if re.search(rules.FAILED_OUTPUT, output) else [each.line for each in find_commands(call) if each.line]
        )
        if call.tool.lower() in rules.DELEGATING_TOOLS or any(re.match(claim["shown_by"], line) for line in lines):
            return True
        writes = any(find_writes(call))
        # In a call that writes, only a last command that follows another can be a look at the result.
        candidates = lines[1:][-1:] if writes else lines
        looks = any(not re.match(rules.NO_LOOK, line) for line in candidates)
        if looks or re.search(rules.LOOKING_TOOLS, call.tool.lower()):
            has_looked = True
        elif writes:
            has_looked = False
    return has_looked and bool(claim["or_a_look"])
