"""Which rules a turn's last reply breaks. plugin/replies.js is its twin."""

import re
from typing import Any, NamedTuple

from learnings.contracts.handoffs import OVERRUN
from learnings.guard import rules
from learnings.guard.calls import Call, commands_of, writes_of
from learnings.hosts.boot import estimated_tokens


class Step(NamedTuple):
    call: Call
    failed: bool
    output: str


def long_reply(reply: str, budget: int) -> list[tuple[str, str]]:
    tokens = estimated_tokens(reply)
    return [("long-reply", f"{tokens} tokens, against a budget of {budget}")] if tokens > OVERRUN * budget else []


def unchecked_claims(reply: str, steps: list[Step]) -> list[tuple[str, str]]:
    prose = re.sub(rules.QUOTATIONS, " ", reply).replace("*", "")
    plain = [each for each in re.findall(rules.SENTENCES, prose) if not re.search(rules.HEDGES, each, re.IGNORECASE)]
    done = [step for step in steps if not step.failed]
    return [
        ("unchecked-claim", said[0])
        for claim in rules.CLAIMS
        if (said := re.search(claim["says"], "\n".join(plain), re.IGNORECASE)) and not _is_shown(claim, done)
    ]


def _is_shown(claim: dict[str, Any], steps: list[Step]) -> bool:
    has_looked = False
    for call, _, output in steps:
        lines = [] if re.search(rules.FAILED_OUTPUT, output) else [each.line for each in commands_of(call) if each.line]
        if call.tool.lower() in rules.DELEGATING_TOOLS or any(re.match(claim["shown_by"], line) for line in lines):
            return True
        writes = any(writes_of(call))
        looks = any(not re.match(rules.NO_LOOK, line) for line in (lines[1:][-1:] if writes else lines))
        has_looked = looks or bool(re.search(rules.LOOKING_TOOLS, call.tool.lower())) or (has_looked and not writes)
    return has_looked and bool(claim["or_a_look"])
