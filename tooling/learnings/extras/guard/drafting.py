"""Draft a check from the calls that were made when a rule was broken."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from learnings.base.errors import LearningsError
from learnings.extras.guard.checks import does_fire
from learnings.extras.guard.incidents import find_calls_near
from learnings.extras.observe.calls import FAILURE
from learnings.extras.observe.replay import PastCall
from learnings.extras.observe.shell import read_command
from learnings.logs.entry import Entry
from learnings.logs.sightings import Sighting
from learnings.promote.checks import REPLY, RuleCheck, validate_check

# These only prepare for the command that does the work, or show its result.
_SCAFFOLDING = {"cd", "pushd", "set", "export", "mkdir", "echo", "printf", "sleep", "true", "head", "tail", "tee"}


def draft_check(entries: Sequence[Entry], incidents: Sequence[Sighting], calls: Sequence[PastCall]) -> RuleCheck | None:
    """On what failed at the most incidents. What did not fail, or failed once, must also be named in the entries."""
    failed: Counter[RuleCheck] = Counter()
    made: Counter[RuleCheck] = Counter()
    for incident in incidents:
        near = find_calls_near(incident, calls)
        made.update({check for past in near for check in _list_checks(past)})
        failed.update({check for past in near if past.call.outcome == FAILURE for check in _list_checks(past)})
    told = " ".join(f"{entry.headline} {entry.part('error')} {entry.part('details')}" for entry in entries)
    words = set(_split_words(told))
    named = {check for check in made if words.issuperset(_split_words(_name_subject(check)))}
    # A check on every use of a tool that worked would be no guess at all.
    likely = [
        check for check in made if failed[check] > 1 or (check in named and (failed[check] or check.when != ("*",)))
    ]
    return max(likely, key=lambda check: (check in named, failed[check], made[check], check), default=None)


def _list_checks(past: PastCall) -> Iterator[RuleCheck]:
    """One for each program that a command runs, with its subcommands; for another tool, one for any use of it."""
    call = past.call
    if call.tool == REPLY or call.command.startswith("learnings "):
        return
    for phrase in read_command(call.command).heads if call.command else ["*"]:
        if phrase in _SCAFFOLDING:
            continue
        with_options = " * ".join(phrase.rsplit(" ", 1))  # as in `docker compose -f prod.yml down`
        for wording in (phrase, with_options):
            check = RuleCheck((call.tool,), (wording,))
            if _is_valid(check) and does_fire(check, call.tool, call.arguments, []):
                yield check
                break


def _is_valid(check: RuleCheck) -> bool:
    try:
        validate_check(check)
    except LearningsError:
        return False
    return True


def _name_subject(check: RuleCheck) -> str:
    return check.tools[0] if check.when == ("*",) else check.when[0]


def _split_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())
