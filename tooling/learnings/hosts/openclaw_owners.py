"""Whom OpenClaw's configuration lets decide."""

from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section, get_setting
from learnings.hosts.openclaw_config import read_config

SET_OWNER = """openclaw config set commands.ownerAllowFrom '["telegram:YOUR_USER_ID"]'"""
# These give a card to its approvers alone, who are the owners unless others are named. Elsewhere, whoever may talk to
# the agent may also answer a card.
_CHANNELS_WITH_APPROVERS = ("telegram", "discord")


def list_owners() -> list[str]:
    """OpenClaw ignores a wildcard here."""
    names = _as_names(get_setting(read_config(), "commands", "ownerAllowFrom"))
    return [name for name in names if name.rpartition(":")[2].strip() not in ("", "*")]


def require_owner() -> None:
    if not list_owners():
        message = f"OpenClaw has no owner, and only the owner may decide in chat; set one with `{SET_OWNER}`"
        raise LearningsError("no-owner", message)


def may_others_answer(channel: str, is_group: bool) -> bool:
    """Whether someone other than an owner could answer a card there. OpenClaw does not tell a plugin who did."""
    has_approvers = channel in _CHANNELS_WITH_APPROVERS
    if is_group and not has_approvers:
        return True
    places: list[tuple[str, ...]] = [("execApprovals", "approvers")]
    if not has_approvers:
        places += [("allowFrom",), ("dm", "allowFrom")]
    settings = get_section(read_config(), "channels", channel)
    accounts = [settings, *get_section(settings, "accounts").values()]
    names = [name for account in accounts for keys in places for name in _as_names(get_setting(account, *keys))]
    owners = {_strip_prefixes(name, channel) for name in list_owners()}
    return any(_strip_prefixes(name, channel) not in owners for name in names)


def _as_names(value: Any) -> list[str]:
    return [str(name).strip() for name in value if name] if isinstance(value, list) else []


def _strip_prefixes(name: str, channel: str) -> str:
    return name.lower().removeprefix(f"{channel}:").removeprefix("user:")
