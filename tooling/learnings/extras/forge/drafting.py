"""Start a draft, or add to one."""

import os
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.lock import lock_folders
from learnings.extras.forge import code_files, skill_templates
from learnings.extras.forge.kinds import KINDS, detect_kind, is_installed, locate_installed, read_installed_files
from learnings.extras.forge.spec import Spec, require_valid_spec
from learnings.gate.writer import write_files
from learnings.hosts.skills import LONGEST_NAME, is_valid_name
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.drafts import Files
from learnings.promote.proposal import list_proposals

TEMPLATES = {
    "skill": skill_templates.make_skill_files,
    "api-skill": skill_templates.make_api_skill,
    "browser-skill": skill_templates.make_browser_skill,
    "hook": code_files.make_hook_files,
    "plugin": code_files.make_plugin_files,
}
ADDITIONS = {"tool": ("plugin",), "handler": ("plugin", "hook")}  # with the kinds that take each


class Drafted(NamedTuple):
    name: str
    kind: str
    folder: Path
    files: Files
    written: list[str]
    copied_from: Path | None = None


def create_draft(
    workspace: Workspace, template: str, name: str, spec: Spec, replace: bool = False, dry_run: bool = False
) -> Drafted:
    """With `replace`, it may take the place of a draft, or be the next version of something installed."""
    folder = require_draft_folder(workspace, name)
    kind = template.split("-")[-1]  # an api-skill is a skill
    require_valid_spec(template, spec)
    own = {path: drafts.as_text(text.encode(errors="replace")) for path, text in spec.get("files", {}).items()}
    files = {**TEMPLATES[template](name, spec), **own}
    with lock_folders([workspace.root]):
        if not replace and (has_draft(workspace, name) or is_installed(kind, workspace, name)):
            taken = f"the draft {name} exists" if has_draft(workspace, name) else f"a {kind} {name} is installed"
            raise LearningsError("exists", f"{taken}; choose another name, or add --replace to start it afresh")
        return Drafted(name, detect_kind(name, files), folder, files, save_draft(workspace, name, files, dry_run))


def extend_draft(workspace: Workspace, part: str, name: str, spec: Spec, dry_run: bool = False) -> Drafted:
    """Add a "tool" or a "handler". Where there is no draft, what is installed is copied to one."""
    folder = require_draft_folder(workspace, name)
    require_valid_spec(part, spec)
    with lock_folders([workspace.root]):
        files, origin = read_current_files(workspace, name)
        kind = detect_kind(name, files)
        if kind not in ADDITIONS[part]:
            raise BadInput("usage", f"{name} is a {kind}, and only a {' or a '.join(ADDITIONS[part])} has {part}s")
        files = code_files.add_tool(files, spec) if part == "tool" else code_files.add_handler(kind, files, spec)
        return Drafted(name, kind, folder, files, save_draft(workspace, name, files, dry_run), origin)


def read_current_files(workspace: Workspace, name: str) -> tuple[Files, Path | None]:
    """The draft's files; failing those, the installed ones and their folder."""
    if has_draft(workspace, name):
        files = drafts.read_draft(workspace, name)
        kind = detect_kind(name, files)
        if not _is_overtaken(workspace, kind, name, files):
            return files, None
    else:
        kind = next((kind for kind in KINDS if is_installed(kind, workspace, name)), "")
    if not kind:
        raise BadInput("not-found", f"{name} is neither a draft nor installed; see `learnings forge list`")
    return read_installed_files(kind, workspace, name), locate_installed(kind, workspace, name)


def _is_overtaken(workspace: Workspace, kind: str, name: str, files: Files) -> bool:
    """Whether the draft was applied, and the installed copy has changed since. Building on it would undo that."""
    applied = [each.head("draft hash") for each in list_proposals(Logbook.read(workspace), "applied")]
    if drafts.hash_files(files) not in applied or not is_installed(kind, workspace, name):
        return False
    return read_installed_files(kind, workspace, name) != files


def save_draft(workspace: Workspace, name: str, files: Files, dry_run: bool = False) -> list[str]:
    """Make the draft hold exactly these files, and name those that changed."""
    drafts.require_readable(files)
    folder = require_draft_folder(workspace, name)
    drafts.refuse_links(folder.parent, name)
    rewrites = [each for each in drafts.plan_replacement(files, folder) if each.old != each.new]
    if not dry_run:
        write_files([each._replace(like=_find_installed_file(workspace, name, files, each.path)) for each in rewrites])
    return sorted(each.path.relative_to(folder).as_posix() for each in rewrites if each.new is not None)


def _find_installed_file(workspace: Workspace, name: str, files: Files, path: Path) -> Path | None:
    """The installed file whose mode it takes, so that a script stays executable and a private file private."""
    inner = path.relative_to(drafts.locate_draft(workspace, name))
    places = (locate_installed(kind, workspace, name) / inner for kind, manifest in KINDS.items() if manifest in files)
    return next((place for place in places if os.path.isfile(place)), None)


def has_draft(workspace: Workspace, name: str) -> bool:
    folder = drafts.locate_draft(workspace, name)
    return os.path.isdir(folder) and any(drafts.walk_files(folder))


def require_draft_folder(workspace: Workspace, name: str) -> Path:
    """The draft's folder. Refuses a bad name, and a workspace that takes no drafts."""
    if workspace.is_bare:
        raise BadInput("usage", "a folder of logs takes no drafts; name the workspace with -w")
    if not is_valid_name(name):
        remedy = f"use up to {LONGEST_NAME} lower-case letters, digits and single hyphens"
        raise BadInput("usage", f"{name!r} is no draft's name; {remedy}")
    return drafts.locate_draft(workspace, name)
