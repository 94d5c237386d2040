"""One script for a workflow whose steps are all commands. A parameter only ever stands in it as a quoted variable."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from learnings.extras.observe.calls import Call, is_question
from learnings.extras.observe.parameters import Parameter, Slot, Template, make_templates
from learnings.extras.observe.shell import split_command

SCRIPT = "scripts/run.sh"
_SCRIPTABLE = {"command", "workdir"}  # any other argument changes where or as whom a command runs


class Step(NamedTuple):
    example: Call
    command: list[str | Template]  # shell source, and the values within it
    arguments: dict[str, Template]  # the others


def generalise_steps(examples: Sequence[Sequence[Call]]) -> tuple[list[Step], list[Parameter]]:
    """The steps with a parameter for whatever varied. `examples` holds the steps of each run, all of one shape."""
    slots: list[Slot] = []

    def add_slot(values: Sequence[str], hint: str) -> int:
        slots.append(Slot(tuple(values), hint))
        return len(slots) - 1

    outlines = []  # steps, with the number of a slot in place of each template
    for calls in zip(*examples, strict=True):
        latest = calls[-1]
        pieces_by_run = [split_command(call.command) for call in calls]
        values_by_run = [[piece.text for piece in pieces if piece.is_data] for pieces in pieces_by_run]
        values = zip(*values_by_run, strict=True)
        command = [add_slot(next(values), piece.hint) if piece.is_data else piece.text for piece in pieces_by_run[-1]]
        names = [name for name in latest.arguments if all(name in call.arguments for call in calls)]
        names = [name for name in names if name != "command" or not latest.command]
        arguments = {name: add_slot([call.arguments[name] for call in calls], name) for name in names}
        outlines.append((latest, command, arguments))

    by_slot, parameters = make_templates(slots)
    steps = []
    for latest, command, arguments in outlines:
        parts = [part if isinstance(part, str) else by_slot[part] for part in command]
        steps.append(Step(latest, parts, {name: by_slot[slot] for name, slot in arguments.items()}))
    return steps, parameters


def is_scriptable(steps: Sequence[Call]) -> bool:
    return all(step.command and step.is_exact and step.arguments.keys() <= _SCRIPTABLE for step in steps)


def name_variable(parameter: Parameter) -> str:
    return f"arg_{parameter.name}"


def as_word(template: Template) -> str:
    """The template as one quoted shell word, with a variable for each parameter."""
    if not any(isinstance(part, Parameter) for part in template):
        return shlex.quote("".join(map(str, template)))
    escaped = {ord(char): f"\\{char}" for char in '$`"\\'}
    parts = [part.translate(escaped) if isinstance(part, str) else f"${{{name_variable(part)}}}" for part in template]
    return '"' + "".join(parts) + '"'


def as_source(step: Step) -> str:
    """The step as shell source, after a `cd` if it has a working folder."""
    command = "".join(part if isinstance(part, str) else as_word(part) for part in step.command).rstrip()
    if not (folder := step.arguments.get("workdir")):
        return command
    first, *rest = folder
    if isinstance(first, str) and first.startswith("~/"):  # the shell expands it only outside quotes
        target = "~/" + as_word([first.removeprefix("~/"), *rest])
    else:
        target = as_word(folder)
    return f"cd -- {target} || exit\n{command}"


def compose_script(steps: Sequence[Step], parameters: Sequence[Parameter]) -> str:
    usage = " ".join(["usage: run.sh", *(each.name.upper() for each in parameters)])
    lines = ["#!/usr/bin/env bash", f'[ "$#" -eq {len(parameters)} ] || {{ echo "{usage}" >&2; exit 2; }}']
    if parameters:
        lines += [
            "# An empty value or an option would change what a command does.",
            'for value in "$@"; do',
            '  case "$value" in "" | -*) echo "no value may be empty or start with a dash" >&2; exit 2 ;; esac',
            "done",
            *(f'{name_variable(each)}="${{{number}}}"' for number, each in enumerate(parameters, 1)),
        ]
    lines += [
        "",
        'stop() { echo "step $1 failed with exit code $2" >&2; exit "$2"; }',
        "# Each step starts in the workspace, in a shell of its own, as it did for the agent.",
        'cd -- "$(dirname -- "$0")/../../.." || exit',
    ]
    for number, step in enumerate(steps, 1):
        stop = f'stop {number} "$?"'
        if is_question(step.example.command, 1, ""):
            stop = f'{{ code=$?; [ "$code" -eq 1 ] || stop {number} "$code"; }}  # 1 only means "no"'
        lines += ["", "(", as_source(step), f") || {stop}"]  # not indented: that would change a text of several lines
    return "\n".join(lines) + "\n"
