"""Start a draft, or add to one."""

import os
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.lock import locked
from learnings.base.writer import write_files
from learnings.forge import modules, skills
from learnings.forge.kinds import KINDS, installed_files, installed_folder, is_installed, kind_of
from learnings.forge.spec import Spec, require_valid
from learnings.hosts.skills import LONGEST_NAME, is_valid_name
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.drafts import Files

TEMPLATES = {
    "skill": skills.skill_files,
    "api-skill": skills.api_skill_files,
    "browser-skill": skills.browser_skill_files,
    "hook": modules.hook_files,
    "plugin": modules.plugin_files,
}
ADDITIONS = {"tool": ("plugin",), "handler": ("plugin", "hook")}  # with the kinds that take each


class Drafted(NamedTuple):
    name: str
    kind: str
    folder: Path
    files: Files
    written: list[str]
    copied_from: Path | None = None


def new_draft(
    workspace: Workspace, template: str, name: str, spec: Spec, replace: bool = False, dry_run: bool = False
) -> Drafted:
    """With `replace`, it may take the place of a draft, or be the next version of something installed."""
    folder, kind = folder_for(workspace, name), template.split("-")[-1]
    require_valid(template, spec)
    own = {path: drafts.as_text(text.encode(errors="replace")) for path, text in spec.get("files", {}).items()}
    files = {**TEMPLATES[template](name, spec), **own}
    with locked([workspace.root]):
        if not replace and (has_draft(workspace, name) or is_installed(kind, workspace, name)):
            taken = f"the draft {name} exists" if has_draft(workspace, name) else f"a {kind} {name} is installed"
            raise LearningsError("exists", f"{taken}; choose another name, or add --replace to start it afresh")
        return Drafted(name, kind_of(name, files), folder, files, save_draft(workspace, name, files, dry_run))


def extend_draft(workspace: Workspace, part: str, name: str, spec: Spec, dry_run: bool = False) -> Drafted:
    """Add a "tool" or a "handler". Where there is no draft, what is installed is copied to one."""
    folder = folder_for(workspace, name)
    require_valid(part, spec)
    with locked([workspace.root]):
        files, origin = current_files(workspace, name)
        kind = kind_of(name, files)
        if kind not in ADDITIONS[part]:
            raise BadInput("usage", f"{name} is a {kind}, and only a {' or a '.join(ADDITIONS[part])} has {part}s")
        files = modules.with_tool(files, spec) if part == "tool" else modules.with_handler(kind, files, spec)
        return Drafted(name, kind, folder, files, save_draft(workspace, name, files, dry_run), origin)


def current_files(workspace: Workspace, name: str) -> tuple[Files, Path | None]:
    """The draft's files; failing those, the installed ones and their folder."""
    if has_draft(workspace, name):
        return drafts.read_draft(workspace, name), None
    if kind := next((kind for kind in KINDS if is_installed(kind, workspace, name)), None):
        return installed_files(kind, workspace, name), installed_folder(kind, workspace, name)
    raise BadInput("not-found", f"{name} is neither a draft nor installed; see `learnings forge list`")


def save_draft(workspace: Workspace, name: str, files: Files, dry_run: bool = False) -> list[str]:
    """Make the draft hold exactly these files, and name those that changed."""
    drafts.require_readable(files)
    folder = folder_for(workspace, name)
    drafts.refuse_links(folder.parent, name)
    rewrites = [each for each in drafts.replacing(files, folder) if each.old != each.new]
    if not dry_run:
        write_files([each._replace(like=_namesake(workspace, name, files, each.path)) for each in rewrites])
    return sorted(each.path.relative_to(folder).as_posix() for each in rewrites if each.new is not None)


def _namesake(workspace: Workspace, name: str, files: Files, path: Path) -> Path | None:
    """The installed file whose mode it takes, so that a script stays executable and a private file private."""
    inner = path.relative_to(drafts.draft_folder(workspace, name))
    places = (installed_folder(kind, workspace, name) / inner for kind, manifest in KINDS.items() if manifest in files)
    return next((place for place in places if os.path.isfile(place)), None)


def has_draft(workspace: Workspace, name: str) -> bool:
    return os.path.isdir(folder := drafts.draft_folder(workspace, name)) and any(drafts.paths_under(folder))


def folder_for(workspace: Workspace, name: str) -> Path:
    if workspace.is_bare:
        raise BadInput("usage", "a folder of logs takes no drafts; name the workspace with -w")
    if not is_valid_name(name):
        remedy = f"use up to {LONGEST_NAME} lower-case letters, digits and single hyphens"
        raise BadInput("usage", f"{name!r} is no draft's name; {remedy}")
    return drafts.draft_folder(workspace, name)
