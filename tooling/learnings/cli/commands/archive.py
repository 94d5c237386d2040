from collections import Counter
from pathlib import Path

import click

from learnings.base.text import format_entry_count
from learnings.cli.common import format_log_path, report_skipped, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.logs.workspace import find_workspace
from learnings.record.archive import archive_workspace


@subcommand("archive", writes=True)
@click.option(
    "--idle",
    type=click.IntRange(1),
    is_flag=False,
    flag_value=90,
    metavar="[DAYS]",
    help="Also open entries not seen for this many days (90).",
)
def command(idle: int | None, dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """Move entries that have been closed for 30 days to archive/.

    They are still searched and counted, and a new sighting brings one back.
    """
    book, moved = archive_workspace(find_workspace(folder), idle, dry_run)
    code = report_skipped([book])
    if as_json:
        emit_json({"archived": [{**entry.pointer(), "to": target} for entry, target in moved], "dry_run": dry_run})
    else:
        counts = sorted(Counter(target for _, target in moved).items())
        verb = "Would move" if dry_run else "Moved"
        lines = [f"{verb} {format_entry_count(count)} to {format_log_path(book, target)}" for target, count in counts]
        say_all(lines or ["Nothing to archive."])
    return code
