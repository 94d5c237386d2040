"""Ask the maintainer before a run starts."""

from typing import Any

from learnings.cli.confirmation import confirm
from learnings.cli.output import answer, say

_RUN_QUESTION = "\nThis is not a sandbox: the agents and commands have your rights. Go ahead?"


def confirm_run(shown: dict[str, Any], yes: bool, dry_run: bool, as_json: bool) -> bool:
    """False for a dry run; raises if the maintainer declines. `shown` is the plan, already printed on a terminal."""
    if dry_run:
        answer(shown | {"dry_run": True}, "\nDry run: nothing was run.", as_json)
        return False
    confirm(_RUN_QUESTION, yes, as_json)
    if yes and not as_json:
        say()
    return True
