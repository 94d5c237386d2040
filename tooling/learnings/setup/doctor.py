"""`doctor`: is the agent really learning?"""

from collections.abc import Callable, Iterable, Iterator

from learnings.base.errors import LearningsError
from learnings.hosts.host import Check, parse_version
from learnings.hosts.registry import find_other_profile
from learnings.logs.logbook import Logbook
from learnings.setup import workspace_checks
from learnings.setup.old_folder import check_old_orders
from learnings.setup.schedule import check_weekly_pass
from learnings.setup.skill_checks import check_skill, find_our_skill

STATUSES = ("problem", "warning", "ok", "info")
Checker = Callable[[Logbook], Iterable[Check]]


def run_checks(book: Logbook, asks_host: bool, lists_surface: bool, more: Iterable[Check] = ()) -> list[Check]:
    """Run the checks, and return their results with `more`, the worst first."""
    checkers = list(_OF_LOGS if book.workspace.is_bare else _OF_THE_AGENT + _OF_LOGS)
    if asks_host and not book.workspace.is_bare:
        checkers.append(_ask_host)
    if lists_surface and not book.workspace.is_bare:
        checkers.append(lambda book: book.workspace.host.list_surface())
    found: list[Check] = []
    for checker in checkers:
        try:
            found += checker(book)
        except LearningsError as error:  # the other checks stand without the host's configuration
            if error.code != "bad-config":
                raise
            found.append(Check("config", "problem", error.message, "correct that file"))
    return sorted([*dict.fromkeys(found), *more], key=lambda check: STATUSES.index(check.status))


def _check_host(book: Logbook) -> Iterator[Check]:
    host = book.workspace.host
    version, newest = host.version, host.newest_known
    if not version:
        assumed = f", so we assume {newest}" if newest else ""
        yield Check("host", "info", f"the host is taken to be {host.name}; its version is unknown{assumed}")
    elif newest and parse_version(version) > parse_version(newest):
        message = f"{host.name} {version} is newer than any that we know, so we assume that it works as {newest} does"
        yield Check("host", "info", message)
    else:
        yield Check("host", "ok", f"the host is {host.name} {version}")
    if choice := find_other_profile(host.root):  # a fix for the profile in use would change another agent
        message = "this workspace belongs to another profile, whose settings were not checked"
        yield Check("config", "warning", message, f"set {'='.join(choice)} in your shell, and run this again")
        return
    yield from host.check_setup()
    for other in book.workspace.hosts[1:]:
        yield Check("host", "info", f"{other.name} works here too, and is checked only for what it loads")
        yield from (check for check in other.check_setup() if check.name in ("boot-file", "scanner"))


def _ask_host(book: Logbook) -> Iterator[Check]:
    host = book.workspace.host
    return host.check_live(find_our_skill(host))


_OF_LOGS: tuple[Checker, ...] = (
    workspace_checks.check_activity,
    workspace_checks.check_logs,
    workspace_checks.check_overwritten,
    workspace_checks.check_proposals,
)
_OF_THE_AGENT: tuple[Checker, ...] = (
    _check_host,
    check_skill,
    workspace_checks.check_delivery,
    workspace_checks.check_pointer,
    check_old_orders,
    check_weekly_pass,
    workspace_checks.check_budgets,
    workspace_checks.check_retired_files,
)
