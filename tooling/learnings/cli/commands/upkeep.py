from pathlib import Path

import click

from learnings.actions.reflect import do_weekly_pass
from learnings.actions.review import do_upkeep
from learnings.cli.common import locate_from_anywhere, subcommand
from learnings.cli.output import answer, warn
from learnings.logs.workspace import find_workspace


@subcommand("upkeep", writes=True)
@click.option("--reflect", "reflects", is_flag=True, help="Instead, give the agent its weekly pass, if there is news.")
def command(reflects: bool, dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """The unattended pass: archive, then print the digest.

    It also observes, if that is on, and decides nothing. With no news it prints NO_REPLY, which OpenClaw's scheduler
    does not deliver.
    """
    if reflects:
        done = do_weekly_pass(find_workspace(folder), dry_run)
        answer({"news": done.has_news, "message": done.message, "dry_run": dry_run}, done.message, as_json)
        return 0
    upkeep = do_upkeep(find_workspace(folder), locate_from_anywhere, dry_run)
    if upkeep.error:
        warn(f"error: {upkeep.error.message}")
    answer({"digest": upkeep.digest, "archived": upkeep.archived, "dry_run": dry_run}, upkeep.digest, as_json)
    return 1 if upkeep.error else 0
