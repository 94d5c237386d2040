"""What `apply` and `revert` share: show the change, ask, and say what was done."""

from pathlib import Path

from learnings.actions.decide import DecideRequest, decide_proposal
from learnings.base.screen import measure_terminal
from learnings.base.text import format_count
from learnings.cli.common import aim_commands
from learnings.cli.confirmation import confirm
from learnings.cli.output import emit_json, say, say_all
from learnings.logs.workspace import find_workspace
from learnings.promote.decide import Preview
from learnings.review.preview import format_preview


def ask_and_decide(request: DecideRequest, folder: Path | None, yes: bool, as_json: bool) -> None:
    def show_and_ask(shown: Preview) -> bool:
        if not as_json:
            say_all(format_preview(shown, measure_terminal()))
        confirm(phrase_question(shown), yes or request.dry_run, as_json)
        return True

    shown, proposal, is_done, note = decide_proposal(find_workspace(folder), request, show_and_ask)
    if as_json:
        emit_json(shown.as_json() | proposal.as_json() | {"dry_run": request.dry_run, "note": note or None})
    elif not is_done:
        say("Dry run: nothing was written.")
    else:
        applied = aim_commands(f"Applied{_count_agents(shown)}. Undo it with `learnings revert {proposal.id}`.")
        say(f"Reverted{_count_agents(shown)}." if request.reverts else applied)
        if note:
            say(note)


def phrase_question(shown: Preview) -> str:
    return f"{'Revert' if shown.reverts else 'Apply'} it{_count_agents(shown)}?"


def _count_agents(shown: Preview) -> str:
    changed = [each for each in shown.for_each_agent if not each.only_marks]
    return f" for {format_count(len(changed), 'agent')}" if shown.agent else ""
