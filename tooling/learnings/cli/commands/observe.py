from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import shown_path
from learnings.base.progress import progress
from learnings.base.screen import Line, Styled, columns
from learnings.base.text import plural, printable, shorten
from learnings.cli.common import PATH, subcommand
from learnings.cli.output import emit, say, say_all, warn
from learnings.logs.workspace import find_workspace
from learnings.observe.overseer import Pass, observe
from learnings.observe.sources import named_transcripts, own_transcripts

_MOST_LISTED = 15


@subcommand("observe", writes=True)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--dismiss", "turn", metavar="TURN", help="Only put away a suggested correction.")
def command(paths: tuple[Path, ...], turn: str | None, dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """Log repeated failures and draft skills, from transcripts.

    PATH is OpenClaw's database, a JSONL or .zst transcript, a trajectory export, or a folder of them. Without one,
    the transcripts of this workspace's agent are read.
    """
    workspace = find_workspace(folder)
    if turn is not None:
        from learnings.observe.suggestions import dismiss

        if paths or not turn:
            raise BadInput("usage", "--dismiss takes the turn that `learnings review` shows, and no PATH")
        dismiss(workspace, turn, dry_run)
        emit({"dismissed": turn, "dry_run": dry_run}) if as_json else say(
            "Would dismiss it." if dry_run else "Dismissed."
        )
        return 0
    transcripts = named_transcripts(paths) if paths else own_transcripts(workspace)
    with progress("Reading transcripts"):
        done = observe(workspace, transcripts, dry_run)
    problems = [f"{shown_path(path)}: {error.message}" for path, error in done.skipped.items()]
    if transcripts and len(problems) == len(transcripts) and not done.turns:
        raise BadInput(done.skipped[transcripts[0]].code, "\n".join(problems[:5]))
    for message in [*(f"skipped {problem}" for problem in problems), *done.warnings]:
        warn(message)
    if as_json:
        emit(_as_json(done) | {"transcripts": len(transcripts), "dry_run": dry_run})
    else:
        say_all(_lines(done, dry_run) if transcripts else ["This workspace's agent has no transcripts yet."])
    return int(bool(problems))


def _as_json(done: Pass) -> dict[str, Any]:
    return {
        **{name: getattr(done, name) for name in ("events", "turns", "strangers", "torn", "corrections", "warnings")},
        "entries": [each._asdict() for each in done.entries],
        "skills": [each._asdict() for each in done.skills],
        "skipped": [{"file": str(path), "code": e.code, "message": e.message} for path, e in done.skipped.items()],
    }


def _lines(done: Pass, dry_run: bool) -> Iterator[Line]:
    torn = f"; skipped {plural(done.torn, 'torn line')}" * bool(done.torn)
    strangers = f"; {done.strangers:,} from strangers, which teach nothing" * bool(done.strangers)
    is_quiet = not (done.turns or done.entries or done.skills)
    yield [("Nothing new" if is_quiet else f"Read {plural(done.turns, 'new turn')}") + strangers + torn + "."]
    for name, summary, action, sightings, unlisted in done.entries[:_MOST_LISTED]:
        facts = f" {action}, {plural(sightings + unlisted, 'sighting')}: "
        yield [Styled(name, "cyan"), facts, shorten(printable(summary), max(columns() - len(name + facts), 30))]
    if len(done.entries) > _MOST_LISTED:
        yield [f"… and {len(done.entries) - _MOST_LISTED:,} more: learnings list --kind error"]
    for skill in done.skills:
        yield [Styled(skill.id, "cyan"), f" drafts the skill {skill.name}: learnings apply {skill.id}"]
    if done.corrections:
        yield [f"{plural(done.corrections, 'possible correction')} to look at: learnings review"]
    if dry_run:
        yield ["Dry run: nothing was written."]
