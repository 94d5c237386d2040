"""Check that an agent is really learning."""

from learnings.base.errors import BadInput
from learnings.base.secrets import redact
from learnings.extras.registry import load_used_parts
from learnings.hosts.host import Check
from learnings.logs.workspace import Workspace
from learnings.record.session import read_caught_up_book
from learnings.setup.doctor import run_checks


def check_workspace(workspace: Workspace, asks_host: bool, lists_surface: bool) -> list[Check]:
    """Run the checks of the core and of the optional parts, and return their results, the worst first."""
    if not workspace.root.is_dir():
        raise BadInput("no-workspace", f"{workspace.root} does not exist; name a workspace with -w or --agent")
    book = read_caught_up_book(workspace)
    of_parts = [check for part in load_used_parts(workspace) for check in part.check_health(book)]
    checks = run_checks(book, asks_host, lists_surface, of_parts)
    return [check._replace(message=redact(check.message)) for check in checks]
