from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.cli.common import read_book, subcommand
from learnings.cli.output import emit, say, warn
from learnings.logs.workspace import find_workspace
from learnings.parts import full_review, gathered
from learnings.record.archive import archive_workspace
from learnings.review.digest import digest


@subcommand("upkeep", writes=True)
def command(dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """The unattended pass: archive, then print the digest.

    It also observes, if that is on, and decides nothing. With no news it prints NO_REPLY, which OpenClaw's scheduler
    does not deliver.
    """
    workspace, archived, code = find_workspace(folder), 0, 0
    try:
        archived = len(archive_workspace(workspace, None, dry_run)[1])
    except LearningsError as error:  # waiting proposals must still reach the maintainer
        warn(f"error: {error.message}")
        code = 1
    done = list(gathered("upkeep", workspace, workspace, dry_run))
    message = digest(full_review([read_book(workspace, dry_run)]), done, remember=not dry_run)
    if as_json:
        emit({"digest": message, "archived": archived, "dry_run": dry_run})
    else:
        say(message)
    return code
