"""What the guard adds to the core: it tries, drafts and runs the checks of rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from learnings.extras.guard import checks
from learnings.extras.part import Part
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.sightings import Sighting
from learnings.logs.workspace import Workspace
from learnings.promote.checks import Backtest, RuleCheck

if TYPE_CHECKING:
    from learnings.extras.observe.replay import PastCall

_NO_GUARD = "No guard is installed to run the check. To install one: learnings guard install HOST --checks-only"


class GuardPart(Part):
    def __init__(self) -> None:
        self._calls: dict[Logbook, list[PastCall]] = {}  # a review reads the transcripts once for all its drafts

    def backtest_check(self, workspace: Workspace, check: RuleCheck, incidents: Sequence[Sighting]) -> Backtest:
        from learnings.extras.guard.backtest import backtest_check

        tried = backtest_check(workspace, check, incidents)
        return tried if checks.is_guard_installed(workspace) else tried._replace(warnings=(*tried.warnings, _NO_GUARD))

    def draft_check(self, book: Logbook, entries: Sequence[Entry], incidents: Sequence[Sighting]) -> RuleCheck | None:
        from learnings.extras.guard.drafting import draft_check
        from learnings.extras.observe.replay import replay_sessions

        if book not in self._calls:
            sessions = replay_sessions(book.workspace, [])
            self._calls[book] = [replace(past, arguments={}) for session in sessions for past in session]
        return draft_check(entries, incidents, self._calls[book])

    def sync_checks(self, book: Logbook) -> None:
        checks.sync_checks(book)

    def count_firings(self, workspace: Workspace) -> dict[str, Counter[str]]:
        return checks.count_firings(workspace)
