"""What the core asks of the part that runs checks. With that part deleted, a check is only stored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from learnings.extras.registry import load_part
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting
from learnings.promote.checks import Backtest, DraftCheck, Firings, RuleCheck
from learnings.promote.decide import Preview
from learnings.promote.proposal import list_proposals

_RUNNER = "guard"
_NO_RUNNER = Backtest("there is none.", warnings=("No guard is installed to run the check, and this copy has none.",))


def add_backtest(shown: Preview) -> Preview:
    """The preview, with what its check would have done for each agent."""
    check = shown.proposal.check
    if not check or shown.reverts:
        return shown
    part = load_part(_RUNNER)
    tried = part and part.backtest_check(shown.book.workspace, check, shown.evidence.tally.incidents)
    return replace(shown, backtest=tried or _NO_RUNNER, others=tuple(map(add_backtest, shown.others)))


def sync_checks(book: Logbook) -> None:
    """Have the guard run the checks that are approved now."""
    if part := load_part(_RUNNER):
        part.sync_checks(Logbook.read(book.workspace))


def count_firings(book: Logbook) -> Firings:
    has_checks = any(proposal.check for proposal in list_proposals(book, "applied"))
    part = load_part(_RUNNER) if has_checks else None
    return part.count_firings(book.workspace) if part else {}


def make_check_drafter() -> DraftCheck:
    """It loads the part only once a rule needs a check."""
    load = cache(load_part)

    def draft_check(book: Logbook, entries: Sequence[Entry], incidents: Sequence[Sighting]) -> RuleCheck | None:
        part = load(_RUNNER)
        return part.draft_check(book, entries, incidents) if part else None

    return draft_check
