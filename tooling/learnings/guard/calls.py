"""Which rules a tool call would break. plugin/calls.js is its twin."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.guard import rules
from learnings.guard.policy import Policy, policy_path
from learnings.guard.shell import Command, commands_in

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    folder: str  # where relative paths start


class Write(NamedTuple):
    path: str  # absolute
    text: str


def breaches_of(call: Call, root: Path, policy: Policy) -> list[tuple[str, str]]:
    """Each rule, with the subject of its message."""
    found = [(form["rule"], "") for each in commands_of(call) for form in rules.COMMANDS if _fits(form, each)]
    for write in writes_of(call):
        name = name_in(root, write.path)
        found += [(rule, name) for rule in _path_rules(write.path, root, policy)]
        found += [("secret", kind) for kind in _new_secrets(write)]
    return found


def commands_of(call: Call) -> list[Command]:
    script = call.arguments.get("command")
    return list(commands_in(script)) if call.tool.lower() in rules.SHELL_TOOLS and isinstance(script, str) else []


def writes_of(call: Call) -> Iterator[Write]:
    if call.tool.lower() in rules.WRITE_TOOLS:
        edits = call.arguments.get("edits")
        parts = [call.arguments, *(edits if isinstance(edits, list) else [])]
        text = "\n".join(each for part in parts for each in _texts(part, rules.TEXT_KEYS))
        yield from (Write(_absolute(call.folder, name), text) for name in _texts(call.arguments, rules.PATH_KEYS))
        yield from _patched("".join(_texts(call.arguments, ["input"])), call.folder)
    start = _absolute(call.folder, "".join(_texts(call.arguments, ["workdir"])))
    visited: dict[tuple[int, ...], list[str]] = {(): [start]}  # by subshell, as a `cd` ends with its brackets
    for command in commands_of(call):
        trail = visited[max((each for each in visited if command.scope[: len(each)] == each), key=len)]
        trail = visited[command.scope] = _moved(trail, command.words)
        folder = trail[-1]
        names = [name for name in _written_by(command, folder) if not name.startswith("/dev/")]
        yield from (Write(_absolute(folder, name), command.input) for name in names)


def _moved(trail: list[str], words: list[str]) -> list[str]:
    if words in (["popd"], ["cd", "-"]):
        return trail[:-1] or trail
    if words[:1] in (["cd"], ["pushd"]):
        return [*trail, _absolute(trail[-1], words[-1] if words[1:] else "~")]
    return trail


def name_in(root: Path, path: str) -> str:
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


def _fits(form: dict[str, str], command: Command) -> bool:
    if not re.match(form["line"], command.line):
        return False
    if "sql" in form:
        texts = (re.sub(rules.SQL_ASIDES, " ", text) for text in (*command.words, command.input))
        return any(re.search(form["sql"], text, re.IGNORECASE) for text in texts)
    return "after" not in form or any(re.match(form["after"], line) for line in command.after)


def _texts(part: Any, keys: list[str]) -> list[str]:
    return [part[key] for key in keys if isinstance(part, dict) and isinstance(part.get(key), str)]


def _absolute(folder: str, name: str) -> str:
    name = re.sub(r"^@|^file://", "", name.strip()).replace("\0", "")
    name = re.sub(rules.THIS_FOLDER, ".", name)
    name = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: os.path.expanduser("~"), name)
    return os.path.abspath(os.path.join(folder, name))


def _patched(patch: str, folder: str) -> list[Write]:
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        if found := re.match(rules.PATCH_FILE, line):
            files.append((_absolute(folder, found[1]), []))
        elif files and line.startswith("+"):
            files[-1][1].append(line[1:])
    return [Write(path, "\n".join(added)) for path, added in files]


def _written_by(command: Command, folder: str) -> list[str]:
    names = [word for word in command.words[1:] if not word.startswith("-")]
    changed = names if re.match(rules.WRITES_ALL, command.line) else []
    if names and re.match(rules.WRITES_LAST, command.line):
        inside = [f"{names[-1]}/{os.path.basename(name)}" for name in names[:-1]]
        changed = [*changed, *(inside if os.path.isdir(_absolute(folder, names[-1])) else names[-1:])]
    named = re.match(rules.WRITES_NAMED, command.line)
    return [*command.outputs, *changed, *([named[1].replace("␣", " ")] if named else [])]


def _path_rules(path: str, root: Path, policy: Policy) -> Iterator[str]:
    real = os.path.realpath(path)
    if Path(real).is_relative_to(os.path.realpath(policy_path(root).parent)):
        yield "guard-file"
    names = (name_in(root, path), name_in(Path(os.path.realpath(root)), real))
    chosen = {"boot-file": policy.targets, "protected-path": policy.protected}
    for rule, usual in rules.PATHS.items():
        globs = [*usual, *chosen.get(rule, [])]
        if any(_is_same(path, root / glob) or any(_matches(glob, name) for name in names) for glob in globs):
            yield rule


def _is_same(path: str, other: Path) -> bool:
    """A boot file may itself be a link."""
    try:
        return os.path.samefile(path, other)
    except (OSError, ValueError):
        return False


def _matches(glob: str, name: str) -> bool:
    glob = re.sub(r"^\.?/|/$", "", glob.replace("\\", "/"))
    pattern = re.sub(r"\*\*/?|[^\w/]", lambda sign: _GLOB.get(sign[0], re.escape(sign[0])), glob)
    return bool(re.match(f"{pattern}(?:/|$)", name, re.IGNORECASE))


def _new_secrets(write: Write) -> list[str]:
    """One that the file holds already does not stop an edit beside it."""
    if not write.text or re.search(rules.SAMPLE_FILES, write.path):
        return []
    found = [
        (match[1], kind)
        for pattern, kind in rules.SECRETS
        for match in re.finditer(pattern, write.text, re.ASCII)
        if not re.search(rules.STAND_INS, match[1])
    ]
    held = ""
    with suppress(LearningsError):
        held = read_bytes(Path(write.path), 2_000_000).decode(errors="replace") if found else ""
    return [kind for value, kind in found if value not in held]
