"""What the rest of the tool asks of checks: try one, put them in force, and count their firings."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from learnings.extras.guard import installing
from learnings.extras.guard.matching import find_breach, is_call_of, read_passages
from learnings.extras.guard.stores import ApprovedCheck, change_checks, read_firings, remove_old_sessions
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.baseline import read_receipts
from learnings.promote.checks import RuleCheck
from learnings.promote.proposal import list_proposals
from learnings.promote.rules import find_successor


def does_fire(
    check: RuleCheck, tool: str, arguments: dict[str, Any], earlier_calls: Iterable[tuple[str, dict[str, Any]]]
) -> bool:
    """A message is the tool `reply` with `{"text": …}`. `earlier_calls` are those that succeeded in the session."""
    calls = list(earlier_calls) if check.after else []

    def was_done(phrase: str) -> bool:
        return any(is_call_of(phrase, passage) for call in calls for passage in read_passages(*call))

    return find_breach(check, read_passages(tool, arguments), was_done) is not None


def sync_checks(book: Logbook) -> None:
    """Give the guard each check as it was approved. An edit to the Markdown neither adds, changes nor removes one."""
    receipts = read_receipts(book)
    applied = {proposal.id: proposal for proposal in list_proposals(book, "applied")}
    approved = {name for name in applied.keys() & receipts.keys() if receipts[name] == applied[name].present_hash}

    def update_checks(stored: list[ApprovedCheck]) -> list[ApprovedCheck]:
        # `revert` takes away both the receipt and the status. An edit or a lost history takes only one.
        kept = {each.id: each for each in stored if each.id in receipts or each.id in applied}
        for name, proposal in applied.items():
            if name not in kept and not (name in approved and proposal.check):
                continue
            successor = find_successor(book, proposal)
            if successor and (successor.id in approved or name not in kept):
                kept.pop(name, None)
            elif name in approved and proposal.check:
                kept[name] = ApprovedCheck(name, proposal.rule, proposal.check)
            elif name in approved:
                del kept[name]
        return list(kept.values())

    change_checks(book.workspace.root, update_checks)
    remove_old_sessions(book.workspace.root)


def count_firings(workspace: Workspace) -> dict[str, Counter[str]]:
    """By proposal: how often its check did each of "remind", "ask" and "stop"."""
    counts: dict[str, Counter[str]] = {}
    for name, action in read_firings(workspace.root):
        counts.setdefault(name, Counter())[action] += 1
    return counts


def is_guard_installed(workspace: Workspace) -> bool:
    """False too if a host has guards from before there were checks, since those would not run one."""
    hosts = [host for host in installing.HOSTS if installing.is_installed(host, workspace.root)]
    return bool(hosts) and all(installing.HOSTS[host].runs_checks(workspace.root) for host in hosts)
