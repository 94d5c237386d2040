import sys
from collections import Counter
from functools import partial
from pathlib import Path

import click

from learnings.base.files import format_path
from learnings.base.screen import Line, Styled, measure_terminal
from learnings.base.secrets import find_secrets
from learnings.base.source import Source
from learnings.base.text import make_printable, mark_dry_run, shorten_text
from learnings.cli.common import PATH, aim_commands, subcommand
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import answer, emit_json, say, say_all, warn
from learnings.extras.knowledge.facts import LONGEST_BODY, Claim, Outcome, add_fact, retire_note
from learnings.extras.knowledge.importing import import_notes
from learnings.extras.knowledge.index import refresh_index
from learnings.extras.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.extras.knowledge.shelf import Shelf, read_shelf
from learnings.gate.agent_shell import refuse_agent_shell
from learnings.logs.workspace import find_workspace
from learnings.record.session import change_logs, read_caught_up_book

TYPE = click.Choice(FACT_TYPES, case_sensitive=False)
ALL = click.option("--all", "show_all", is_flag=True, help="Also the retired, superseded, expired and rejected.")


def report_outcome(outcome: Outcome, dry_run: bool, as_json: bool) -> None:
    answer(outcome.as_json() | {"dry_run": dry_run}, mark_dry_run(aim_commands(str(outcome)), dry_run), as_json)


def warn_of_skipped(shelf: Shelf, kind: str) -> int:
    """Returns the exit code."""
    lines = describe_skipped_notes(shelf, kind)
    for line in lines:
        warn(line)
    return 1 if lines else 0


def describe_skipped_notes(shelf: Shelf, kind: str) -> list[str]:
    skipped = [each for each in shelf.skipped if f"/{kind}s/" in each.file]
    return [f"skipped {format_path(shelf.workspace.root / file)}: {message}" for file, _, message in skipped]


@subcommand("add", writes=True)
@click.argument("title")
@click.argument("body", default="")
@click.option("--type", type=TYPE, help="[default: domain]")
@click.option("--source", help="Where it came from.  [default: conversation]")
@click.option("--confidence", type=click.Choice(CONFIDENCES, case_sensitive=False), help="[default: medium]")
@click.option("--expires", metavar="DATE", help="The last day on which it holds, or `never`.")
@click.option("--scope", help="What it applies to.  [default: project]")
@click.option("--tags", help="Words to find it by, with commas between.")
@click.option("--supersedes", metavar="ID", help="The fact that it changes, if that has another title.")
@click.option("--untrusted", is_flag=True, help="It came from a stranger or a web page, and is never briefed.")
def add(untrusted: bool, dry_run: bool, folder: Path | None, as_json: bool, **given: str | None) -> None:
    """Record a fact. A BODY of `-` reads standard input."""
    claim = Claim(**{key: value or "" for key, value in given.items()})
    if claim.body == "-":
        claim = claim._replace(body=Source(sys.stdin.buffer.read(100 * LONGEST_BODY)).text)
    if untrusted:
        claim = claim._replace(source=", ".join(filter(None, ["untrusted", claim.source])))
    report_outcome(change_logs(find_workspace(folder), partial(add_fact, claim=claim), dry_run), dry_run, as_json)
    if any(map(find_secrets, claim)):
        warn("warning: a secret was redacted")


@subcommand("list")
@click.option("--type", "wanted", type=TYPE, help="Only this type.")
@ALL
def list_all(wanted: str | None, show_all: bool, folder: Path | None, as_json: bool) -> int:
    """List the facts that hold."""
    shelf = read_shelf(read_caught_up_book(find_workspace(folder)))
    notes = [note for note in shelf.notes if note.kind == "fact"] if show_all else shelf.list_current("fact")
    notes = [note for note in notes if wanted in (None, note.type)]
    if as_json:
        emit_json({"facts": list(map(shelf.as_json, notes))})
    else:
        say_all(
            [_format_fact(shelf, note) for note in notes]
            or [aim_commands('No facts. `learnings fact add "TITLE"` records one.')]
        )
    return warn_of_skipped(shelf, "fact")


def _format_fact(shelf: Shelf, note: Note) -> Line:
    facts = f" {note.type or '-':<10} " + "".join(f"[{mark}] " for mark in shelf.list_marks(note))
    title = shorten_text(make_printable(note.title), max(measure_terminal() - len(note.name + facts), 30))
    return [Styled(note.name, "cyan"), Styled(facts, "dim"), title]


@subcommand("retire", writes=True)
@click.argument("name", metavar="ID")
@click.option("--reason", default="", help="Why it no longer holds.")
@YES
def retire_one(name: str, reason: str, yes: bool, dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Put a fact or runbook out of use. Its file stays."""
    workspace = find_workspace(folder)
    plan = partial(retire_note, name=name, reason=reason)
    shelf, note, action = change_logs(workspace, plan, dry_run=True)
    if action == "retired" and shelf.find_approvals(note):
        refuse_agent_shell(f"learnings fact retire {note.name}")
        confirm(f"Retire {note.name}, “{shorten_text(make_printable(note.title), 60)}”?", yes or dry_run, as_json)
    report_outcome(change_logs(workspace, plan, dry_run), dry_run, as_json)


@subcommand("import", writes=True)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
def import_files(paths: tuple[Path, ...], dry_run: bool, folder: Path | None, as_json: bool) -> int:
    """Take in facts, runbooks and decision records.

    A PATH is a file, a folder of them, or a foundry-core project. One in memory/knowledge/ is only proposed.
    """
    shelf, taken = change_logs(find_workspace(folder), partial(import_notes, paths=paths), dry_run)
    notes = [file.note for file in taken if file.note]
    pending = [decision.id for note in notes for decision in shelf.find_decisions(note, "pending")]
    waiting = list(dict.fromkeys(pending))
    if as_json:
        files = [
            {"path": str(path), "action": action, "id": note and note.name, "problem": problem or None}
            for path, action, note, problem in taken
        ]
        emit_json({"files": files, "proposals": waiting, "dry_run": dry_run})
    else:
        say_all(f"{format_path(path)}: {action}, {note.name if note else why}" for path, action, note, why in taken)
        counts = ", ".join(f"{count:,} {action}" for action, count in Counter(each.action for each in taken).items())
        say(mark_dry_run(f"{counts}.", dry_run))
        say_all(aim_commands(f"To approve: learnings apply {name}") for name in waiting if not dry_run)
    return 1 if any(file.problem for file in taken) else 0


@subcommand("index", writes=True)
def index(dry_run: bool, folder: Path | None, as_json: bool) -> None:
    """Bring INDEX.md up to date, and print it."""
    text, changed = change_logs(find_workspace(folder), refresh_index, dry_run)
    if as_json:
        emit_json({"text": text, "changed": changed, "dry_run": dry_run})
    else:
        say_all(text.splitlines())


command = click.Group(
    "fact", [add, list_all, retire_one, import_files, index], help="Record typed facts, with a source and an expiry."
)
