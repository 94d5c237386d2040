"""What makes a hook or a plugin one that OpenClaw loads, and that holds all the code it runs."""

import posixpath
from collections.abc import Iterator
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.nested import as_strings, get_section, get_setting
from learnings.extras.forge.kinds import EXAMPLES, KINDS, PACKAGE, UNWRITTEN, parse_json_file
from learnings.extras.forge.spec import find_event_problem, find_example_problems
from learnings.hosts.openclaw_formats import BUNDLE_MARKS, HANDLER_FILES, HOOK_FILE, MANIFEST, OTHER_ENTRIES
from learnings.hosts.skills import find_header_problems, find_skill_problems, is_valid_name, split_header
from learnings.promote.drafts import Files

_FETCHED = ("dependencies", "optionalDependencies", "bundleDependencies", "bundledDependencies")


def find_problems(kind: str, name: str, files: Files) -> list[str]:
    found = [f"{path} still has a {UNWRITTEN}; write that part" for path, text in files.items() if UNWRITTEN in text]
    try:
        more = find_skill_problems(name, files) if kind == "skill" else _find_code_problems(kind, name, files)
        for problem in more:  # one by one, so that those found before an error are kept
            found.append(problem)
    except LearningsError as error:
        found.append(error.message)
    return found


def find_entry_file(kind: str, files: Files) -> str:
    """The file that OpenClaw loads first."""
    if kind == "hook":
        if found := next((each for each in HANDLER_FILES if each in files), None):
            return found
        raise LearningsError("invalid-draft", "it has no handler.js")
    named = get_setting(parse_json_file(files, PACKAGE), "openclaw", "extensions")
    if isinstance(named, list) and len(named) == 1:
        entry = posixpath.normpath(str(named[0]))
        if entry in files:
            return entry
    raise LearningsError("invalid-draft", f"{PACKAGE}: openclaw.extensions must name one of the draft's files")


def read_hook_metadata(files: Files) -> dict[str, Any]:
    try:
        header, _ = split_header(files[HOOK_FILE])
        return get_section(header, "metadata", "openclaw")
    except LearningsError as error:
        raise LearningsError("invalid-draft", f"{HOOK_FILE}: {error.message}") from error


def read_hook_events(files: Files) -> list[str]:
    return as_strings(read_hook_metadata(files).get("events"))


def read_declared_tools(files: Files) -> list[str]:
    return as_strings(get_setting(parse_json_file(files, MANIFEST), "contracts", "tools"))


def _find_code_problems(kind: str, name: str, files: Files) -> Iterator[str]:
    if not is_valid_name(name):
        yield f"{name!r} is no {kind}'s name: use lower-case letters, digits and single hyphens"
    if KINDS[kind] not in files:
        yield f"it has no {KINDS[kind]}"
        return
    yield from _find_hook_problems(name, files) if kind == "hook" else _find_plugin_problems(name, files)
    package = parse_json_file(files, PACKAGE)
    if find_entry_file(kind, files).endswith(".js") and package.get("type") != "module":
        yield f'{PACKAGE} must have "type": "module"'
    for key in filter(package.get, _FETCHED):
        yield f"{PACKAGE}: {key} would bring in code that nobody has read; use Node's own modules"
    other_kinds_key = "extensions" if kind == "hook" else "hooks"
    for key in filter(get_section(package, "openclaw").get, (*OTHER_ENTRIES, other_kinds_key)):
        yield f"{PACKAGE}: openclaw.{key} names code that the trial does not load; remove it"
    yield from (f"{EXAMPLES}: {problem}" for problem in find_example_problems(parse_json_file(files, EXAMPLES, list)))


def _find_hook_problems(name: str, files: Files) -> Iterator[str]:
    events = read_hook_events(files)
    found = [*find_header_problems(name, files[HOOK_FILE]), *(find_event_problem("hook", event) for event in events)]
    if not events:
        found.append("metadata.openclaw.events must list at least one event")
    if read_hook_metadata(files).get("hookKey", name) != name:
        found.append("its hookKey must be its name; remove it")
    yield from (f"{HOOK_FILE}: {problem}" for problem in found if problem)
    package = parse_json_file(files, PACKAGE)
    if package.get("name") != name or get_setting(package, "openclaw", "hooks") not in (["."], ["./"]):
        yield f'{PACKAGE} must have "name": "{name}" and "openclaw": {{"hooks": ["."]}}, or OpenClaw cannot install it'
    top_names = {path.partition("/")[0].lower() for path in files}
    for top in sorted(top_names.intersection(BUNDLE_MARKS)):
        yield f"{top} would make OpenClaw take the hook for a plugin bundle; rename it"


def _find_plugin_problems(name: str, files: Files) -> Iterator[str]:
    manifest = parse_json_file(files, MANIFEST)
    if manifest.get("id") != name:
        yield f"{MANIFEST}: its id must be its folder's name, {name}"
    if not isinstance(manifest.get("configSchema"), dict):
        yield f'{MANIFEST} needs a configSchema, if only {{"type": "object"}}'
    if manifest.get("mcpServers"):
        yield f"{MANIFEST}: mcpServers would start a process or a connection that the trial does not see; remove it"
