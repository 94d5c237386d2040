"""What an optional part can add to the core's commands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from collections import Counter

    from learnings.hosts.host import Check
    from learnings.lint.findings import Finding
    from learnings.logs.entry import Entry
    from learnings.logs.logbook import Logbook
    from learnings.logs.sightings import Sighting
    from learnings.logs.workspace import Workspace
    from learnings.promote.checks import Backtest, RuleCheck
    from learnings.promote.plan import Installer
    from learnings.promote.proposal import Proposal
    from learnings.recall.documents import Document
    from learnings.recall.patterns import Patterns
    from learnings.review.decisions import Decision


class Part(Protocol):
    """A part inherits from this and overrides what it needs. Methods import late, to keep commands quick."""

    def list_documents(self, book: Logbook) -> Iterable[Document]:
        """What `brief` may hand over and `show` may print."""
        return ()

    def list_searchable(self, book: Logbook) -> Iterable[Document]:
        """What `search` ranks together with the entries."""
        return ()

    def lint(self, book: Logbook) -> Iterable[Finding]:
        return ()

    def find_decisions(self, book: Logbook, patterns: Patterns) -> Iterable[Decision]:
        """What `review` should ask the maintainer."""
        return ()

    def check_health(self, book: Logbook) -> Iterable[Check]:
        """What `doctor` should report."""
        return ()

    def do_upkeep(self, workspace: Workspace, dry_run: bool) -> Iterable[str]:
        """Do the unattended work, and give a line of the digest for each thing done."""
        return ()

    def validate_setup(self, workspace: Workspace) -> None:
        """Raise if `set_up` cannot work, before `init` has changed anything."""
        return

    def set_up(self, workspace: Workspace, dry_run: bool) -> Iterable[str]:
        """Install the part for `init`, and give a line for each thing done."""
        return ()

    def uninstall(self, workspace: Workspace, dry_run: bool) -> Iterable[str]:
        """Take out whatever `set_up` left, and give a line for each thing done."""
        return ()

    def make_chat_command(self, book: Logbook, proposal: Proposal, is_shown_whole: bool) -> str | None:
        """What the maintainer can send in a chat to approve it. `is_shown_whole`: its whole rule stands beside that."""
        return None

    def backtest_check(self, workspace: Workspace, check: RuleCheck, incidents: Sequence[Sighting]) -> Backtest | None:
        """What the check would have done, and whatever would keep it from running."""
        return None

    def draft_check(self, book: Logbook, entries: Sequence[Entry], incidents: Sequence[Sighting]) -> RuleCheck | None:
        """A check that would have fired on these incidents."""
        return None

    def sync_checks(self, book: Logbook) -> None:
        """From the next call on, run the checks that are approved now."""
        return

    def count_firings(self, workspace: Workspace) -> dict[str, Counter[str]]:
        """By proposal, how often its check took each action."""
        return {}

    def make_installer(self, kind: str) -> Installer | None:
        """What applies and reverts a proposal of one of the part's kinds."""
        return None
