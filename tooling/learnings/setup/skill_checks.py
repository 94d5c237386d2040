"""Check that our skill is installed where the host finds it, and that no other takes its place."""

from collections.abc import Iterator
from pathlib import Path

from learnings.base.skill import SKILL_NAME
from learnings.hosts.host import Check, Host
from learnings.logs.logbook import Logbook
from learnings.setup.manifest import read_manifest
from learnings.setup.skill import find_rivals, find_skills, is_current, is_ours, read_skill_name


def find_our_skill(host: Host) -> Path | None:
    for place in _list_skill_places(host):
        for folder in (place / SKILL_NAME, *find_skills(place, host.skill_depth)):
            if is_ours(folder) and read_skill_name(folder) == SKILL_NAME:
                return folder
    return None


def check_skill(book: Logbook) -> Iterator[Check]:
    host = book.workspace.host
    folder = find_our_skill(host)
    if not folder:
        # `init` takes whatever has overwritten its copy for the maintainer's edit, and keeps it.
        copies = (host.root / name / SKILL_NAME for name in read_manifest(host.root).skills)
        overwritten = next((copy for copy in copies if (copy / "SKILL.md").is_file()), None)
        fix = f"move {overwritten} away, then run `learnings init`" if overwritten else "learnings init"
        yield Check("skill", "problem", "the skill is not installed", fix)
        return
    installed = read_manifest(host.root).skills
    shipped = next((files for name, files in installed.items() if host.root / name == folder.parent), {})
    found = [*_check_rivals(host, folder), *host.check_skill(folder)]
    if not is_current(folder, shipped):
        found.append(Check("skill", "warning", "the installed skill is not this release's", "learnings init"))
    yield from found or [Check("skill", "ok", "the skill is installed, and nothing shadows it")]


def _list_skill_places(host: Host) -> list[Path]:
    """The host's folders of skills in order of precedence, then any other that `init` installed into."""
    installed = [host.root / name for name in read_manifest(host.root).skills]
    return list(dict.fromkeys([*host.skill_folders, *installed]))


def _check_rivals(host: Host, ours: Path) -> Iterator[Check]:
    """A rival with our name matters only if it takes precedence. One with another name is always loaded."""
    places = _list_skill_places(host)
    is_outranked = False
    for place in places:
        for rival in find_rivals(place, host.skill_depth):
            has_our_name = read_skill_name(rival) == SKILL_NAME
            if not (has_our_name and is_outranked):
                verb = "shadows" if has_our_name else "competes with"
                fix = "learnings init" if place == places[0] else "move it out of that folder"
                yield Check("skill", "problem", f"{rival} {verb} the skill", fix)
        is_outranked = is_outranked or ours.is_relative_to(place)
