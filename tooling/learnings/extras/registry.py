"""All that the core knows of the optional parts. A part is imported only once it is used."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from learnings.extras.part import Part
    from learnings.logs.logbook import Logbook
    from learnings.logs.workspace import Workspace
    from learnings.promote.plan import Installer
    from learnings.promote.proposal import Proposal


class Extra(NamedTuple):
    folder: str
    commands: dict[str, str]  # with the line for `learnings --help`; each is a module in the folder's commands/
    load: Callable[[], Part] | None = None
    is_used: Callable[[Workspace], bool] = lambda workspace: False
    proposal_kinds: tuple[str, ...] = ()


def _load_observe() -> Part:
    from learnings.extras.observe.part import ObservePart

    return ObservePart()


def _load_knowledge() -> Part:
    from learnings.extras.knowledge.part import KnowledgePart

    return KnowledgePart()


def _load_forge() -> Part:
    from learnings.extras.forge.part import ForgePart

    return ForgePart()


def _load_guard() -> Part:
    from learnings.extras.guard.part import GuardPart

    return GuardPart()


def _load_chat() -> Part:
    from learnings.extras.chat.part import ChatPart

    return ChatPart()


def _has_chat(workspace: Workspace) -> bool:
    from learnings.base.state import locate_state_folder

    return os.path.exists(locate_state_folder(workspace.root) / "chat.json")


def _is_observed(workspace: Workspace) -> bool:
    from learnings.base.state import make_state_folder

    folder = make_state_folder(workspace.root)
    return workspace.settings.observe.enabled or bool(folder and os.path.exists(folder / "observed.sqlite"))


def _has_knowledge(workspace: Workspace) -> bool:
    return any(os.path.isdir(workspace.root / "memory/knowledge" / name) for name in ("facts", "runbooks"))


_KNOWN = (
    Extra(
        "observe",
        {
            "observe": "Log repeated failures and draft skills, from transcripts.",
            "workflows": "List repeated tool sequences, and how often each tool fails.",
        },
        load=_load_observe,
        is_used=_is_observed,
    ),
    Extra(
        "knowledge",
        {
            "fact": "Record typed facts, with a source and an expiry.",
            "runbook": "Keep procedures, with their rollback and traps.",
        },
        load=_load_knowledge,
        is_used=_has_knowledge,
        proposal_kinds=("fact", "runbook"),
    ),
    Extra(
        "contracts",
        {
            "contract": "List, show and check the shapes of hand-offs.",
            "handoff": "Keep and read checked hand-offs, by wave and agent.",
        },
    ),
    Extra("mcp", {"mcp": "Serve the agent's commands over MCP, on stdio."}),
    Extra("guard", {"guard": "Stop an agent's risky tool calls, in its host."}, load=_load_guard),
    Extra("chat", {}, load=_load_chat, is_used=_has_chat),
    Extra("prd", {"prd": "Carry out a PRD or a playbook, in checked stages."}),
    Extra(
        "forge",
        {"forge": "Draft, try and propose skills, hooks and plugins."},
        load=_load_forge,
        proposal_kinds=("skill", "hook", "plugin", "prompt"),
    ),
)
# The core also runs with the parts' folders deleted.
EXTRAS = [extra for extra in _KNOWN if os.path.isdir(os.path.join(os.path.dirname(__file__), extra.folder))]


def load_used_parts(workspace: Workspace) -> list[Part]:
    return [extra.load() for extra in EXTRAS if extra.load and extra.is_used(workspace)]


def load_part(folder: str) -> Part | None:
    """Whether or not it is used yet. None if its folder was deleted."""
    return next((extra.load() for extra in EXTRAS if extra.load and extra.folder == folder), None)


def find_chat_command(book: Logbook, proposal: Proposal, is_shown_whole: bool = True) -> str | None:
    """What approves the proposal from a chat, where a part provides for that."""
    commands = (part.make_chat_command(book, proposal, is_shown_whole) for part in load_used_parts(book.workspace))
    return next(filter(None, commands), None)


def find_installer(kind: str) -> Installer | None:
    """For a kind of proposal other than a rule."""
    for extra in EXTRAS:
        if extra.load and kind in extra.proposal_kinds:
            return extra.load().make_installer(kind)
    return None
