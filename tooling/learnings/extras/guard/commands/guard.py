import os
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import format_path
from learnings.base.secrets import redact
from learnings.base.text import collapse_whitespace
from learnings.cli.common import aim_commands, subcommand
from learnings.cli.confirmation import YES, confirm
from learnings.cli.output import emit_json, say, say_all, warn
from learnings.extras.guard import installing
from learnings.extras.guard.installing import HOSTS
from learnings.extras.guard.policy import MODES, OVERRIDABLE, Policy, change_policy, load_policy, parse_expiry
from learnings.extras.guard.stores import load_checks
from learnings.gate.agent_shell import refuse_agent_shell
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
            _report_fault(error.format_message())
            ctx.exit(0)


def _report_fault(fault: str) -> None:
    message = f"learnings guard checked nothing: {fault}"
    warn(message)
    emit_json({"systemMessage": redact(message)})


def _make_briefing(book: Logbook, task: str) -> str:
    from learnings.actions.brief import brief_task

    return brief_task(book, task).text if task.strip() else ""


@subcommand("hook", cls=_NeverBlocking)
@click.option("--state-dir", metavar="STATE", help="Use this in place of LEARNINGS_STATE_DIR.")
def hook(state_dir: str | None, folder: Path | None, as_json: bool) -> None:
    """Answer the Claude Code hook event on standard input."""
    if state_dir:
        os.environ["LEARNINGS_STATE_DIR"] = state_dir
    try:
        from learnings.extras.guard.hook import answer_event

        if sys.stdin.isatty():
            raise ValueError("Claude Code runs this command; see `learnings guard install claude-code`")
        given = answer_event(sys.stdin.buffer.read(), folder, _make_briefing)
    except Exception as error:  # a fault of ours must never stop the agent's work
        _report_fault(str(error) if isinstance(error, LearningsError | ValueError) else repr(error))
        return
    if not given:
        return
    if isinstance(given, str):
        say(given)
    else:
        emit_json(given)


@subcommand("status")
def status(folder: Path | None, as_json: bool) -> None:
    """Show where the guards are installed, the mode, checks and overrides."""
    workspace = find_workspace(folder)
    state = _read_status(workspace)
    if as_json:
        emit_json(state)
    else:
        say_all(_format_status(state))


class _HostChoice(click.Choice[str]):
    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return f"`guard` does not support {str(value).title()}; it runs in {' and '.join(HOSTS)}."


@subcommand("install", writes=True)
@click.argument("host", type=_HostChoice(list(HOSTS)))
@click.option(
    "--checks-only/--all-rules",
    default=None,
    help="Run only your own checks, or the built-in rules too. A later install keeps the choice.",
)
@YES
def install(host: str, checks_only: bool | None, folder: Path | None, **flags: bool) -> None:
    """Guard this workspace in a host, or bring its guards up to date."""
    workspace = _open_for_change("install", folder)
    root = workspace.root
    place = format_path(HOSTS[host].place(root))
    HOSTS[host].check(root)
    adds = "a plugin, which reads prompts, replies and tool calls," if host == "openclaw" else "hooks"
    deed = f"add {adds} to {place}, to guard {root}"
    is_checks_only = load_policy(root).checks_only if checks_only is None else checks_only
    if is_checks_only:
        deed += " with your own checks alone"
    lost = installing.find_lost_by_install() if host == "openclaw" else []
    if host == "openclaw" and (added := installing.list_plugin_additions()):
        deed += f", and keep what was added to the plugin ({', '.join(added)})"

    def install_with_checks() -> None:
        from learnings.extras.guard.checks import sync_checks  # not on every `guard hook`

        installing.install_guards(host, root, workspace.settings, is_checks_only)
        sync_checks(Logbook.read(workspace))

    _confirm_with_backup(workspace, deed, lost, install_with_checks, **flags)


@subcommand("uninstall", writes=True)
@click.argument("host", type=_HostChoice(list(HOSTS)), required=False)
@YES
def uninstall(host: str | None, folder: Path | None, **flags: bool) -> None:
    """Take the guards out of one host, or of both."""
    workspace = _open_for_change("uninstall", folder)
    root = workspace.root
    hosts = [name for name in ([host] if host else HOSTS) if installing.has_traces(name, root)]
    deed = f"take the guards of {root} out of {' and '.join(hosts)}" if hosts else ""
    lost = installing.find_lost_by_uninstall(root) if "openclaw" in hosts else []
    _confirm_with_backup(workspace, deed, lost, lambda: installing.uninstall_guards(hosts, root), **flags)


@subcommand("mode", writes=True)
@click.argument("mode", type=click.Choice(MODES))
@YES
def set_mode(mode: str, folder: Path | None, **flags: bool) -> None:
    """Stop calls (gate), ask about them (warn), or do nothing (off)."""
    workspace = _open_for_change("mode", folder)
    deed = f"set the mode to {mode}: {_MEANINGS[mode]}" if load_policy(workspace.root).mode != mode else ""
    _confirm_and_act(
        workspace, deed, lambda: change_policy(workspace.root, lambda old: old._replace(mode=mode)), **flags
    )


@subcommand("override", writes=True)
@click.argument("rule", metavar="RULE")
@click.option("--for", "duration", default="1h", show_default=True, help="How long: such as 30m, 2h or 7d.")
@click.option("--reason", default="", help="Why, for `guard status`.")
@click.option("--remove", is_flag=True, help="End the override now.")
@YES
def override(rule: str, duration: str, reason: str, remove: bool, folder: Path | None, **flags: bool) -> None:
    """Lift a built-in rule, or a proposal's check, for a time."""
    workspace = _open_for_change("override", folder)
    rule = _find_liftable(workspace.root, rule)
    granted = {"expires": 0 if remove else parse_expiry(duration), "reason": collapse_whitespace(redact(reason))}

    def set_override(old: Policy) -> Policy:
        return old._replace(overrides=old.overrides | {rule: granted})

    deed = f"lift {rule} for {duration}"
    if remove:
        deed = f"end the override of {rule}" if rule in load_policy(workspace.root).list_active_overrides() else ""
    _confirm_and_act(workspace, deed, lambda: change_policy(workspace.root, set_override), **flags)


def _find_liftable(root: Path, name: str) -> str:
    lifted = load_policy(root).list_active_overrides()  # a check may have been reverted while it was lifted
    names = dict.fromkeys([*OVERRIDABLE, *(each.id for each in load_checks(root)), *lifted])
    if found := next((each for each in names if each.lower() == name.lower()), None):
        return found
    raise BadInput("usage", f"{name!r} is no rule or check that can be lifted; choose from {', '.join(names)}")


def _open_for_change(verb: str, folder: Path | None) -> Workspace:
    refuse_agent_shell(f"learnings guard {verb}")
    workspace = find_workspace(folder)
    if workspace.is_bare:
        raise BadInput("no-workspace", f"{workspace.root} is only a folder of logs; name the agent's workspace with -w")
    return workspace


def _confirm_with_backup(
    workspace: Workspace, deed: str, lost: list[str], act: Callable[[], object], **flags: bool
) -> None:
    loss = f"changes that were made to the plugin ({', '.join(lost)})"

    def keep_and_act() -> None:
        if lost:
            warn(f"This removes {loss}. A copy is in {format_path(installing.PLUGIN.back_up(workspace.root))}.")
        act()

    if lost:
        deed += f", and remove {loss}, keeping a copy"
    _confirm_and_act(workspace, deed, keep_and_act, **flags)


def _confirm_and_act(
    workspace: Workspace, deed: str, act: Callable[[], object], yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Ask, act and print the status. `deed` describes the change, and is empty if there is none."""
    if deed and not dry_run:
        confirm(f"This will {deed}. Go on?", yes, as_json)
        act()
    if as_json:
        emit_json(_read_status(workspace) | {"change": deed or None, "dry_run": dry_run})
    elif deed and dry_run:
        say(f"Dry run: this would {deed}.")
    else:
        lines = list(_format_status(_read_status(workspace)))
        say_all(lines if deed else ["Nothing to change.", *lines])


def _read_status(workspace: Workspace) -> dict[str, Any]:
    policy = load_policy(workspace.root)
    hosts = [name for name in HOSTS if installing.is_installed(name, workspace.root)]
    return {
        "hosts": hosts,
        "outdated_hosts": [name for name in hosts if not HOSTS[name].runs_checks(workspace.root)],
        "checks_only": policy.checks_only,
        "checks": [
            {"id": each.id, "then": each.check.then, "rule": redact(each.rule)} for each in load_checks(workspace.root)
        ],
        "unsupported_host": workspace.host.name if "guard" in workspace.host.unsupported_parts else None,
        "mode": policy.mode,
        "protected": policy.protected,
        "overrides": [
            {
                "rule": rule,
                "expires": datetime.fromtimestamp(each["expires"], UTC).isoformat(),
                "reason": each["reason"],
            }
            for rule, each in policy.list_active_overrides().items()
        ],
        "settings_changed": policy != policy.with_settings(workspace.settings),
    }


def _format_status(state: dict[str, Any]) -> Iterator[str]:
    if state["hosts"]:
        yield f"Installed in {' and '.join(state['hosts'])}."
    elif state["unsupported_host"]:
        yield f"Not installed: `guard` does not support {state['unsupported_host']}."
    else:
        yield "Not installed. See `learnings guard install --help`."
    if state["hosts"] or state["mode"] != "gate":
        yield f"Mode {state['mode']}: {_MEANINGS[state['mode']]}."
    if state["checks_only"]:
        yield "The built-in rules are off: only your own checks run."
    for each in state["checks"]:
        yield f"Check {each['id']} ({each['then']}): {each['rule']}"
    for name in state["outdated_hosts"]:
        yield aim_commands(f"The guards in {name} are too old to run checks; run `learnings guard install {name}`.")
    for each in state["overrides"]:
        until = datetime.fromisoformat(each["expires"]).astimezone()
        ending = f": {each['reason']}" if each["reason"] else "."
        yield f"{each['rule']} is lifted until {until:%Y-%m-%d %H:%M}{ending}"
    if state["settings_changed"]:
        yield aim_commands(
            "learnings.yaml has changed; the guards follow it once you run `learnings guard install` again."
        )


command = click.Group(
    "guard",
    [install, uninstall, status, set_mode, override, hook],
    help="Stop an agent's risky tool calls, in its host.",
)
