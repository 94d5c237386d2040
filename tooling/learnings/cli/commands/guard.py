import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import shown_path
from learnings.base.gate import refuse_agent_shell
from learnings.base.secrets import redact
from learnings.base.text import one_line
from learnings.cli.asking import YES, confirm
from learnings.cli.common import subcommand
from learnings.cli.output import emit, say, say_all, warn
from learnings.guard import installing
from learnings.guard.installing import HOSTS
from learnings.guard.policy import MODES, OVERRIDABLE, Policy, change_policy, expiry, load_policy
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace, find_workspace

_MEANINGS = {
    "gate": "a call that breaks a rule is stopped",
    "warn": "you are asked instead",
    "off": "nothing is checked or added",
}


class _NeverBlocking(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:  # whose exit code, 2, tells the host to block the call
            _admit(error.format_message())
            ctx.exit(0)


def _admit(fault: str) -> None:
    warn(message := f"learnings guard checked nothing: {fault}")
    emit({"systemMessage": redact(message)})


def _briefing(book: Logbook, task: str) -> str:
    from learnings.parts import briefing
    from learnings.recall.brief import DEFAULT_BUDGET

    return briefing(book, task, DEFAULT_BUDGET).text


@subcommand("hook", cls=_NeverBlocking)
def hook(folder: Path | None, as_json: bool) -> None:
    """Answer the Claude Code hook event on standard input."""
    try:
        from learnings.guard.hook import answer

        if sys.stdin.isatty():
            raise ValueError("Claude Code runs this command; see `learnings guard install claude-code`")
        given = answer(sys.stdin.buffer.read(), folder, _briefing)
    except Exception as error:  # a fault of ours must never stop the agent's work
        _admit(str(error) if isinstance(error, LearningsError | ValueError) else repr(error))
        return
    if given:
        say(given) if isinstance(given, str) else emit(given)


@subcommand("status")
def status(folder: Path | None, as_json: bool) -> None:
    """Show where the guards are installed, the mode and overrides."""
    workspace = find_workspace(folder)
    state = _state(workspace)
    emit(state) if as_json else say_all(_lines(state))


@subcommand("install", writes=True)
@click.argument("host", type=click.Choice(list(HOSTS)))
@YES
def install(host: str, folder: Path | None, **flags: bool) -> None:
    """Guard this workspace in a host, or bring its guards up to date."""
    workspace = _workspace_to_change("install", folder)
    root, place = workspace.root, shown_path(HOSTS[host].place(workspace.root))
    HOSTS[host].check(root)
    adds = "a plugin, which reads prompts, replies and tool calls," if host == "openclaw" else "hooks"
    deed = f"add {adds} to {place}, to guard {root}"
    lost = installing.additions(root, is_uninstalling=False) if host == "openclaw" else []
    _decide_keeping(workspace, deed, lost, lambda: installing.install(host, root, workspace.settings), **flags)


@subcommand("uninstall", writes=True)
@click.argument("host", type=click.Choice(list(HOSTS)), required=False)
@YES
def uninstall(host: str | None, folder: Path | None, **flags: bool) -> None:
    """Take the guards out of one host, or of both."""
    workspace = _workspace_to_change("uninstall", folder)
    root = workspace.root
    hosts = [name for name in ([host] if host else HOSTS) if installing.has_traces(name, root)]
    deed = f"take the guards of {root} out of {' and '.join(hosts)}" if hosts else ""
    lost = installing.additions(root, is_uninstalling=True) if "openclaw" in hosts else []
    _decide_keeping(workspace, deed, lost, lambda: installing.uninstall(hosts, root), **flags)


@subcommand("mode", writes=True)
@click.argument("mode", type=click.Choice(MODES))
@YES
def set_mode(mode: str, folder: Path | None, **flags: bool) -> None:
    """Stop calls (gate), ask about them (warn), or do nothing (off)."""
    workspace = _workspace_to_change("mode", folder)
    deed = f"set the mode to {mode}: {_MEANINGS[mode]}" if load_policy(workspace.root).mode != mode else ""
    _decide(workspace, deed, lambda: change_policy(workspace.root, lambda old: old._replace(mode=mode)), **flags)


@subcommand("override", writes=True)
@click.argument("rule", type=click.Choice(OVERRIDABLE), metavar="RULE")
@click.option("--for", "duration", default="1h", show_default=True, help="How long: such as 30m, 2h or 7d.")
@click.option("--reason", default="", help="Why, for `guard status`.")
@click.option("--remove", is_flag=True, help="End the override now.")
@YES
def override(rule: str, duration: str, reason: str, remove: bool, folder: Path | None, **flags: bool) -> None:
    """Lift one rule for a time."""
    workspace = _workspace_to_change("override", folder)
    granted = {"expires": 0 if remove else expiry(duration), "reason": one_line(redact(reason))}

    def changed(old: Policy) -> Policy:
        return old._replace(overrides=old.overrides | {rule: granted})

    deed = f"lift {rule} for {duration}"
    if remove:
        deed = f"end the override of {rule}" if rule in load_policy(workspace.root).in_force() else ""
    _decide(workspace, deed, lambda: change_policy(workspace.root, changed), **flags)


def _workspace_to_change(verb: str, folder: Path | None) -> Workspace:
    refuse_agent_shell(f"learnings guard {verb}")
    workspace = find_workspace(folder)
    if workspace.is_bare:
        raise BadInput("no-workspace", f"{workspace.root} is only a folder of logs; name the agent's workspace with -w")
    return workspace


def _decide_keeping(workspace: Workspace, deed: str, lost: list[str], act: Callable[[], object], **flags: bool) -> None:
    loss = f"what was added to the plugin or edited in it ({', '.join(lost)})"

    def keep_and_act() -> None:
        if lost:
            warn(f"This removes {loss}. A copy is in {shown_path(installing.keep_plugin(workspace.root))}.")
        act()

    _decide(workspace, deed + f", and remove {loss}, keeping a copy" * bool(lost), keep_and_act, **flags)


def _decide(
    workspace: Workspace, deed: str, act: Callable[[], object], yes: bool, dry_run: bool, as_json: bool
) -> None:
    if deed and not dry_run:
        confirm(f"This will {deed}. Go on?", yes, as_json)
        act()
    if as_json:
        emit(_state(workspace) | {"change": deed or None, "dry_run": dry_run})
    elif deed and dry_run:
        say(f"Dry run: this would {deed}.")
    else:
        say_all(["Nothing to change."] * (not deed) + list(_lines(_state(workspace))))


def _state(workspace: Workspace) -> dict[str, Any]:
    policy = load_policy(workspace.root)
    return {
        "hosts": [name for name in HOSTS if installing.is_installed(name, workspace.root)],
        "mode": policy.mode,
        "protected": policy.protected,
        "overrides": [
            {
                "rule": rule,
                "expires": datetime.fromtimestamp(each["expires"], UTC).isoformat(),
                "reason": each["reason"],
            }
            for rule, each in policy.in_force().items()
        ],
        "settings_changed": policy != policy.with_settings(workspace.settings),
    }


def _lines(state: dict[str, Any]) -> Iterator[str]:
    if state["hosts"]:
        yield f"Installed in {' and '.join(state['hosts'])}."
    else:
        yield "Not installed. See `learnings guard install --help`."
    if state["hosts"] or state["mode"] != "gate":
        yield f"Mode {state['mode']}: {_MEANINGS[state['mode']]}."
    for each in state["overrides"]:
        until = datetime.fromisoformat(each["expires"]).astimezone()
        yield f"{each['rule']} is lifted until {until:%Y-%m-%d %H:%M}" + (
            f": {each['reason']}" if each["reason"] else "."
        )
    if state["settings_changed"]:
        yield "learnings.yaml has changed; the guards follow it once you run `learnings guard install` again."


command = click.Group(
    "guard",
    [install, uninstall, status, set_mode, override, hook],
    help="Stop an agent's risky tool calls, in its host.",
)
