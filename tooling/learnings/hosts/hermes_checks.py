"""The checks of how Hermes is configured. They never start it."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.nested import get_setting
from learnings.base.skill import SKILL_NAME
from learnings.hosts.command_folder import INSTALL_COMMAND, find_command_folder, read_inherited_path
from learnings.hosts.hermes import SMALLEST_LIMIT, Hermes
from learnings.hosts.hermes_config import (
    MOUNT_SETTING,
    expand_path,
    find_hermes_home,
    format_change,
    get_backend,
    get_names,
    read_text_or_nothing,
    works_on_this_machine,
)
from learnings.hosts.host import Check

_SWITCHED_ON = ("true", "on", "yes", "1", "approve", "enabled")


def check_skill(host: Hermes, folder: Path) -> Iterator[Check]:
    places = [place.resolve() for place in host.skill_folders]
    if not any(folder.parent.resolve().is_relative_to(place) for place in places):
        message = f"the skill is in {folder.parent}, where Hermes does not look"
        yield Check("skill", "problem", message, "learnings init")
        return
    if SKILL_NAME in get_names(host.config, "skills", "disabled"):
        fix = f"take {SKILL_NAME} out of skills.disabled in {find_hermes_home() / 'config.yaml'}"
        yield Check("skill", "problem", "the skill is disabled", fix)
    for place in places:
        # Skills may be sorted into categories, as those imported from OpenClaw are.
        for twin in [*place.glob(f"{SKILL_NAME}/SKILL.md"), *place.glob(f"[!.]*/{SKILL_NAME}/SKILL.md")]:
            if twin.parent.resolve() != folder.resolve():
                message = f"{twin.parent} has the skill's name too, so Hermes opens neither"
                yield Check("skill", "problem", message, "move it out of that folder")


def check_setup(host: Hermes) -> Iterator[Check]:
    for check in (_check_loaded_file, _check_scanner, _check_limit, _check_folder, _check_shell, _check_self_learning):
        yield from check(host)


def _check_loaded_file(host: Hermes) -> Iterator[Check]:
    found, loaded = host.list_context_files(), host.loaded_file
    if not found:
        return  # the check of the pointer says what to do
    if not host.boot_files:
        message = f"Hermes loads {found[0]}, and so no file of this workspace"
        yield Check("boot-file", "problem", message, host.advise_on_outer_file())
        return
    lines = {path: set(read_text_or_nothing(path).strip().splitlines()) - {""} for path in found}
    displaced = [path.name for path in lines if path.suffix != ".mdc" and not lines[path] <= lines[found[0]]]
    if displaced:
        names = " or ".join(displaced)
        fix = f"copy the text of {' and '.join(displaced)} into {loaded}, or rename a file that no agent needs"
        yield Check("boot-file", "warning", f"Hermes loads only {loaded}, and not {names}", fix)
    else:
        yield Check("boot-file", "ok", f"Hermes looks for rules in {loaded}, and no other file displaces it")


def _check_scanner(host: Hermes) -> Iterator[Check]:
    files = {name: host.root / name for name in host.boot_files}
    soul = find_hermes_home() / "SOUL.md"
    for name, path in (files | {str(soul): soul}).items():
        with suppress(LearningsError):  # there is no such file
            objections = host.scan_file(read_bytes(path, 2_000_000))
            for line, cause, remedy in objections[:10]:
                message = f"Hermes drops all of {name}, because line {line} has {cause}"
                yield Check("scanner", "problem", message, remedy)
            if not objections and name in files:
                yield Check("scanner", "ok", f"{name} passes Hermes's scanner")


def _check_limit(host: Hermes) -> Iterator[Check]:
    if not host.read_configured_limit():
        message = f"the size limit depends on the model, so we assume the smallest, {SMALLEST_LIMIT:,} characters"
        yield Check("budget", "info", message, "to allow more, set context_file_max_chars in Hermes's config.yaml")


def _check_folder(host: Hermes) -> Iterator[Check]:
    usual = host.find_default_workspace()
    if works_on_this_machine(host.config) and usual.resolve() != host.root.resolve():
        message = f"the rules load only when Hermes is started in this very folder, and its gateway works in {usual}"
        yield Check("workdir", "info", message, format_change("terminal.cwd", str(host.root)))


def _check_shell(host: Hermes) -> Iterator[Check]:
    backend = get_backend(host.config)
    start = f"the agent's commands run in {backend}"
    if backend == "local":
        yield from _check_path(host)
    elif works_on_this_machine(host.config):
        yield Check("sandbox", "info", f"{start}, which mounts its folder; `learnings` works only if the image has it")
    elif backend == "docker":
        fix = format_change(f"terminal.{MOUNT_SETTING}", "true")
        yield Check("sandbox", "warning", f"{start}, which does not mount its folder, so logs never arrive here", fix)
    else:  # we cannot see what is shared with another machine
        yield Check("sandbox", "info", f"{start}, so its logs arrive only if this folder is shared with that machine")


def _check_path(host: Hermes) -> Iterator[Check]:
    files = _list_startup_files(host)
    script = "".join(f". {shlex.quote(str(path))}\n" for path in files if path.is_file()) + "command -v learnings"
    try:
        done = subprocess.run(
            ["bash", "-l", "-c", script],
            env=os.environ | {"PATH": read_inherited_path()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=20,
        )
    except (OSError, subprocess.TimeoutExpired):
        yield Check("path", "warning", "the agent's login shell, `bash -l`, did not run, so its PATH is unknown")
        return
    if done.returncode == 0:
        yield Check("path", "ok", "`learnings` is on the PATH of the agent's login shell")
        return
    message = "`learnings` is not on the PATH of the agent's login shell, so it must log with file tools"
    yield Check("path", "warning", message, _advise_on_path(files))


def _advise_on_path(startup_files: list[Path]) -> str:
    if not (folder := find_command_folder()):
        return INSTALL_COMMAND
    line = f'export PATH="$PATH":{shlex.quote(folder)}'
    # The last to be read has the last word, but a .bashrc usually returns early when nobody is typing.
    existing = [path for path in startup_files if path.is_file() and path.name != ".bashrc"]
    profile = (existing[-1:] or startup_files or [_find_login_profile()])[0]
    return f"printf '\\n%s\\n' {shlex.quote(line)} >> {shlex.quote(str(profile))}"


def _list_startup_files(host: Hermes) -> list[Path]:
    """What Hermes has its shell read after logging in."""
    names = get_names(host.config, "terminal", "shell_init_files")
    if not names and get_setting(host.config, "terminal", "auto_source_bashrc") is not False:
        names = ["~/.profile", "~/.bash_profile", "~/.bashrc"]
    return [expand_path(name) for name in names]


def _find_login_profile() -> Path:
    preferred = (Path.home() / name for name in (".bash_profile", ".bash_login"))
    return next((path for path in preferred if path.is_file()), Path.home() / ".profile")


def _check_self_learning(host: Hermes) -> Iterator[Check]:
    for section, status, effect in (
        ("skills", "warning", "the agent rewrites its skills, ours included"),
        ("memory", "info", "the agent saves memories that are in every prompt"),
    ):
        if str(get_setting(host.config, section, "write_approval")).strip().lower() not in _SWITCHED_ON:
            fix = format_change(f"{section}.write_approval", "true")
            yield Check("self-learning", status, f"without approval, {effect}", fix)
