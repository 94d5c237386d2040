"""`doctor`: is the agent really learning?"""

from collections.abc import Iterable

from learnings.base.errors import LearningsError
from learnings.hosts.openclaw import read_config
from learnings.logs.logbook import Logbook
from learnings.setup import host_checks, live_checks, workspace_checks
from learnings.setup.checks import Check, Setup

STATUSES = ("problem", "warning", "ok", "info")
_OF_LOGS = (workspace_checks.activity, workspace_checks.logs, workspace_checks.proposals)
_OF_THE_AGENT = (
    host_checks.skill,
    host_checks.command_on_path,
    workspace_checks.pointer,
    workspace_checks.budgets,
    workspace_checks.stranded_rules,
    host_checks.sandbox,
    host_checks.upstream_hook,
    host_checks.self_learning,
    host_checks.boot_permissions,
)


def diagnose(book: Logbook, asks_openclaw: bool, surface: bool, more: Iterable[Check] = ()) -> list[Check]:
    """The worst first."""
    found = []
    try:
        setup = Setup(book, read_config())
    except LearningsError as error:
        setup = Setup(book, {})
        found.append(Check("config", "problem", error.message, "openclaw doctor"))
    live = [live_checks.visibility] * asks_openclaw + [live_checks.surface] * surface
    for check in _OF_LOGS if book.workspace.is_bare else (*_OF_THE_AGENT, *_OF_LOGS, *live):
        found += check(setup)
    return sorted([*found, *more], key=lambda check: STATUSES.index(check.status))
