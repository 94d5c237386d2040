"""Which rules a tool call would break. plugin/calls.js is its twin."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.extras.guard import rules
from learnings.extras.guard.policy import Policy, locate_policy
from learnings.extras.guard.shell import Command, parse_commands

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    folder: str  # where relative paths start


class Write(NamedTuple):
    path: str  # absolute
    text: str


def find_breaches(call: Call, root: Path, policy: Policy) -> list[tuple[str, str]]:
    """Each rule that the call would break, with the subject of its message."""
    found = [(form["rule"], "") for each in find_commands(call) for form in rules.COMMANDS if _is_of_form(form, each)]
    for write in find_writes(call):
        name = make_relative_name(root, write.path)
        found += [(rule, name) for rule in _find_path_rules(write.path, root, policy)]
        found += [("secret", kind) for kind in _find_new_secrets(write)]
    return found


def find_commands(call: Call) -> list[Command]:
    script = call.arguments.get("command")
    if call.tool.lower() not in rules.SHELL_TOOLS or not isinstance(script, str):
        return []
    if call.tool == "PowerShell":  # Claude Code's alone; a backslash there is part of a path, and escapes nothing
        script = script.replace("\\", "/")
    return list(parse_commands(script))


def find_writes(call: Call) -> Iterator[Write]:
    if call.tool.lower() in rules.WRITE_TOOLS:
        edits = call.arguments.get("edits")
        parts = [call.arguments, *(edits if isinstance(edits, list) else [])]
        text = "\n".join(each for part in parts for each in _pick_texts(part, rules.TEXT_KEYS))
        yield from (
            Write(_make_absolute(call.folder, name), text) for name in _pick_texts(call.arguments, rules.PATH_KEYS)
        )
        yield from _find_patch_writes("\n".join(_pick_texts(call.arguments, rules.PATCH_KEYS)), call.folder)
    start = _make_absolute(call.folder, "".join(_pick_texts(call.arguments, ["workdir"])))
    visited: dict[tuple[int, ...], list[str]] = {(): [start]}  # by subshell, as a `cd` ends with its brackets
    for command in find_commands(call):
        enclosing = [scope for scope in visited if command.scope[: len(scope)] == scope]
        innermost = max(enclosing, key=len)
        trail = _follow_cd(visited[innermost], command.words)
        visited[command.scope] = trail
        folder = trail[-1]
        names = [name for name in _find_written_files(command, folder) if not name.startswith("/dev/")]
        yield from (Write(_make_absolute(folder, name), command.input) for name in names)
        if command.words[:1] == ["apply_patch"]:  # Codex takes a patch through its shell too
            yield from _find_patch_writes("\n".join([*command.words, command.input]), folder)


def _follow_cd(trail: list[str], words: list[str]) -> list[str]:
    """The folders visited once this command has run. The last is the current one."""
    if words in (["popd"], ["cd", "-"]):
        return trail[:-1] or trail
    if words[:1] in (["cd"], ["pushd"]):
        return [*trail, _make_absolute(trail[-1], words[-1] if words[1:] else "~")]
    return trail


def make_relative_name(root: Path, path: str) -> str:
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


def _is_of_form(form: dict[str, str], command: Command) -> bool:
    if not re.match(form["line"], command.line):
        return False
    if "sql" in form:
        texts = (re.sub(rules.SQL_ASIDES, " ", text) for text in (*command.words, command.input))
        return any(re.search(form["sql"], text, re.IGNORECASE) for text in texts)
    return "after" not in form or any(re.match(form["after"], line) for line in command.after)


def _pick_texts(part: Any, keys: list[str]) -> list[str]:
    return [part[key] for key in keys if isinstance(part, dict) and isinstance(part.get(key), str)]


def _make_absolute(folder: str, name: str) -> str:
    name = re.sub(r"^@|^file://", "", name.strip()).replace("\0", "")
    name = re.sub(rules.THIS_FOLDER, ".", name)
    name = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: os.path.expanduser("~"), name)
    return os.path.abspath(os.path.join(folder, name))


def _find_patch_writes(patch: str, folder: str) -> list[Write]:
    files: list[tuple[str, list[str]]] = []
    added: list[str] = []  # the lines added to the latest file
    for line in patch.split("\n"):
        if found := re.match(rules.PATCH_FILE, line):
            added = []
            files.append((_make_absolute(folder, found[1]), added))
        elif files and line.startswith("+"):
            added.append(line[1:])
    return [Write(path, "\n".join(added)) for path, added in files]


def _find_written_files(command: Command, folder: str) -> list[str]:
    names = [word for word in command.words[1:] if not word.startswith("-")]
    changed = list(names) if re.match(rules.WRITES_ALL, command.line) else []
    if names and re.match(rules.WRITES_LAST, command.line):
        *sources, target = names
        if os.path.isdir(_make_absolute(folder, target)):
            changed += [f"{target}/{os.path.basename(source)}" for source in sources]
        else:
            changed.append(target)
    if named := re.match(rules.WRITES_NAMED, command.line):
        changed.append(named[1].replace("␣", " "))
    return [*command.outputs, *changed]


def _find_path_rules(path: str, root: Path, policy: Policy) -> Iterator[str]:
    real = os.path.realpath(path)
    if Path(real).is_relative_to(os.path.realpath(locate_policy(root).parent)):
        yield "guard-file"
    names = (make_relative_name(root, path), make_relative_name(Path(os.path.realpath(root)), real))
    chosen = {"boot-file": policy.targets, "protected-path": policy.protected}
    for rule, usual in rules.PATHS.items():
        globs = [*usual, *chosen.get(rule, [])]
        if any(_is_same_file(path, root / glob) or any(_is_glob_match(glob, name) for name in names) for glob in globs):
            yield rule


def _is_same_file(path: str, other: Path) -> bool:
    """A boot file may itself be a link."""
    try:
        return os.path.samefile(path, other)
    except (OSError, ValueError):
        return False


def _is_glob_match(glob: str, name: str) -> bool:
    glob = re.sub(r"^\.?/|/$", "", glob.replace("\\", "/"))
    pattern = re.sub(r"\*\*/?|[^\w/]", lambda sign: _GLOB.get(sign[0], re.escape(sign[0])), glob)
    return bool(re.match(f"{pattern}(?:/|$)", name, re.IGNORECASE))


def _find_new_secrets(write: Write) -> list[str]:
    """The kinds of the secrets that it would add. One that the file already holds does not stop an edit."""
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
