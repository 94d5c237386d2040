"""What applying or reverting a proposal would do. The maintainer sees exactly this before it is done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from learnings.gate.writer import Rewrite
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import Proposal
from learnings.promote.targets import Cost
from learnings.record.draft import Condition


@dataclass(frozen=True)
class Plan:
    destination: str  # in words, for the Promoted field of the evidence
    rewrites: tuple[Rewrite, ...] = ()
    diff: str = ""
    cost: Cost | None = None
    warnings: tuple[str, ...] = ()
    undo: dict[str, Any] = field(default_factory=dict)  # kept in the proposal, for reverting it
    condition: Condition | None = None  # true once the first rewrite is done
    # Work beyond files, done before anything is recorded. It returns a note for the maintainer, or raises.
    action: Callable[[], str] | None = field(default=None, compare=False)
    afterwards: Callable[[], None] | None = field(default=None, compare=False)  # tidies up once all is written


class Installer(NamedTuple):
    """One for each kind of proposal. Planning changes nothing."""

    install: Callable[[Logbook, Proposal], Plan]
    uninstall: Callable[[Logbook, Proposal], Plan]
    # For rejecting: takes out what an `apply` that was cut off has left. The journal does that for plain rewrites.
    withdraw: Callable[[Logbook, Proposal], Plan | None] = lambda book, proposal: None


FindInstaller = Callable[[str], Installer | None]  # by kind of proposal
