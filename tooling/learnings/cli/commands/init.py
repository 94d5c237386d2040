import sys
from pathlib import Path
from typing import NamedTuple

import click

from learnings.actions.init import InitRequest, set_up_workspace, validate_request
from learnings.base.errors import LearningsError
from learnings.base.screen import measure_terminal
from learnings.cli.apply_or_revert import phrase_question
from learnings.cli.common import aim_commands, subcommand
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say, say_all
from learnings.promote.decide import Preview
from learnings.review.preview import format_preview
from learnings.setup.workspace_choice import choose_agent_workspace


class _AtTerminal(NamedTuple):
    """The maintainer, as `set_up` asks them."""

    yes: bool
    as_json: bool

    def approves(self, shown: Preview) -> bool:
        if not self.as_json:
            say_all(["", *format_preview(shown, measure_terminal())])
        return self._agrees(phrase_question(shown))

    def wants_observing(self) -> bool:
        """Reading conversations takes a yes of its own, so --yes does not answer for it."""
        question = "Let `upkeep` read this agent's transcripts, to log failures and draft skills?"
        return not self.yes and sys.stdin.isatty() and self._agrees(question)

    def _agrees(self, question: str) -> bool:
        try:
            confirm(question, self.yes, self.as_json)
        except LearningsError:
            return False
        return True


@subcommand("init", writes=True)
@click.option("--agent", help="The OpenClaw agent whose workspace to set up.")
@click.option("--profile", help="The OpenClaw profile.")
@click.option("--skills-dir", metavar="DIR", help="The folder of skills to install into. It chooses the host.")
@click.option("--migrate", "migrates", is_flag=True, help="Move upstream's .learnings/ into memory/learnings/.")
@click.option("--schedule", "schedules", is_flag=True, help="Have the host run `learnings upkeep` hourly.")
@click.option("--reflect", "reflects", is_flag=True, help="With --schedule: the agent proposes rules weekly.")
@click.option("--channel", help="With --schedule: announce news there, such as on telegram.")
@click.option("--to", metavar="ADDRESS", help="With --channel: the chat or person.")
@click.option("--observe", "observes", is_flag=True, help="Let `upkeep` learn from the agent's transcripts.")
@click.option("--chat", "chats", is_flag=True, help="Let OpenClaw's owner decide proposals in a chat.")
@click.option("--uninstall", is_flag=True, help="Remove what init installed. The logs stay.")
@YES
def command(
    agent: str | None,
    profile: str | None,
    skills_dir: str | None,
    migrates: bool,
    schedules: bool,
    reflects: bool,
    channel: str | None,
    to: str | None,
    observes: bool,
    chats: bool,
    uninstall: bool,
    yes: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Set up a workspace, or upgrade it: logs, skill and pointer."""
    workspace = choose_agent_workspace(folder, agent, profile)
    request = InitRequest(skills_dir, migrates, schedules, channel, to, observes, uninstall, dry_run, reflects, chats)
    validate_request(workspace, request)
    if schedules and not dry_run:
        weekly = ", and give the agent a turn in each week with news" if reflects else ""
        confirm(f"Have the host run `learnings upkeep` on {workspace.root} every hour{weekly}?", yes, as_json)
    steps = (
        step._replace(text=aim_commands(step.text, workspace.root))
        for step in set_up_workspace(workspace, request, _AtTerminal(yes, as_json))
    )
    if as_json:
        done = list(steps)
        pointer = next((step.proposal for step in done if step.proposal), None)
        texts = [step.text for step in done]
        emit_json({"workspace": str(workspace.root), "steps": texts, "proposal": pointer, "dry_run": dry_run})
        return
    say(f"{'Dry run in' if dry_run else 'Workspace'}: {workspace.root}")
    has_steps = False
    for step in steps:
        say(step.text)
        has_steps = True
    if not has_steps:
        say("Nothing to change.")
    if not uninstall:
        say(aim_commands("Check it with `learnings doctor`.", workspace.root))
