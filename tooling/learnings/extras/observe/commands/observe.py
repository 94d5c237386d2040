from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import format_path
from learnings.base.progress import show_progress
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.text import format_count, make_printable, shorten_text
from learnings.cli.common import PATH, aim_commands, subcommand
from learnings.cli.output import answer, emit_json, say_all, warn
from learnings.extras.observe.passes import Pass, observe_transcripts
from learnings.extras.observe.sources import find_named_transcripts, find_own_transcripts
from learnings.logs.workspace import find_workspace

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
        from learnings.extras.observe.review_sections import dismiss_correction

        if paths or not turn:
            raise BadInput("usage", "--dismiss takes the turn that `learnings review` shows, and no PATH")
        dismiss_correction(workspace, turn, dry_run)
        answer({"dismissed": turn, "dry_run": dry_run}, "Would dismiss it." if dry_run else "Dismissed.", as_json)
        return 0
    if not paths:
        workspace.host.require_support("observe")
    transcripts = find_named_transcripts(paths) if paths else find_own_transcripts(workspace)
    with show_progress("Reading transcripts"):
        done = observe_transcripts(workspace, transcripts, dry_run)
    problems = [f"{format_path(path)}: {error.message}" for path, error in done.skipped.items()]
    if transcripts and len(problems) == len(transcripts) and not done.turns:
        raise BadInput(done.skipped[transcripts[0]].code, "\n".join(problems[:5]))
    for message in [*(f"skipped {problem}" for problem in problems), *done.warnings]:
        warn(message)
    if as_json:
        emit_json(_pass_as_json(done) | {"transcripts": len(transcripts), "dry_run": dry_run})
    else:
        say_all(_format_pass(done, dry_run) if transcripts else ["This workspace's agent has no transcripts yet."])
    return 1 if problems else 0


def _pass_as_json(done: Pass) -> dict[str, Any]:
    return {
        **{name: getattr(done, name) for name in ("events", "turns", "strangers", "torn", "corrections", "warnings")},
        "entries": [each._asdict() for each in done.entries],
        "skills": [each._asdict() for each in done.skills],
        "skipped": [{"file": str(path), "code": e.code, "message": e.message} for path, e in done.skipped.items()],
    }


def _format_pass(done: Pass, dry_run: bool) -> Iterator[Line]:
    torn = f"; skipped {format_count(done.torn, 'torn line')}" if done.torn else ""
    strangers = f"; {done.strangers:,} from strangers, which teach nothing" if done.strangers else ""
    is_quiet = not (done.turns or done.entries or done.skills)
    opening = "Nothing new" if is_quiet else f"Read {format_count(done.turns, 'new turn')}"
    yield [f"{opening}{strangers}{torn}."]
    for name, summary, action, sightings, unlisted in done.entries[:_MOST_LISTED]:
        facts = f" {action}, {format_count(sightings + unlisted, 'sighting')}: "
        yield [
            Styled(name, "cyan"),
            facts,
            shorten_text(make_printable(summary), max(measure_terminal() - len(name + facts), 30)),
        ]
    if len(done.entries) > _MOST_LISTED:
        yield [aim_commands(f"… and {len(done.entries) - _MOST_LISTED:,} more: learnings list --kind error")]
    for skill in done.skills:
        yield [Styled(skill.id, "cyan"), aim_commands(f" drafts the skill {skill.name}: learnings apply {skill.id}")]
    if done.corrections:
        yield [aim_commands(f"{format_count(done.corrections, 'possible correction')} to look at: learnings review")]
    if dry_run:
        yield ["Dry run: nothing was written."]
