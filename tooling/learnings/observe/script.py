"""One script for a workflow whose steps are all commands. A parameter only ever stands in it as a quoted variable."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from learnings.observe.calls import Call, is_question
from learnings.observe.parameters import Parameter, Slot, Template, templates
from learnings.observe.shell import pieces_of

SCRIPT = "scripts/run.sh"
_SCRIPTABLE = {"command", "workdir"}  # any other argument changes where or as whom a command runs


class Step(NamedTuple):
    example: Call
    command: list[str | Template]  # shell source, and the values within it
    arguments: dict[str, Template]  # the others


def generalised(examples: Sequence[Sequence[Call]]) -> tuple[list[Step], list[Parameter]]:
    """`examples` holds the steps of each run. Their commands have one shape, so their pieces line up."""
    slots: list[Slot] = []

    def slot(values: Sequence[str], hint: str) -> int:
        slots.append(Slot(tuple(values), hint))
        return len(slots) - 1

    outlines = []
    for calls in zip(*examples, strict=True):
        pieces = [pieces_of(call.command) for call in calls]
        values = iter(zip(*([piece.text for piece in each if piece.is_data] for each in pieces), strict=True))
        command = [slot(next(values), piece.hint) if piece.is_data else piece.text for piece in pieces[-1]]
        names = [name for name in calls[-1].arguments if all(name in call.arguments for call in calls)]
        names = [name for name in names if name != "command" or not calls[-1].command]
        outlines.append((calls[-1], command, {name: slot([c.arguments[name] for c in calls], name) for name in names}))
    found, parameters = templates(slots)
    steps = [
        Step(call, [p if isinstance(p, str) else found[p] for p in command], {k: found[i] for k, i in others.items()})
        for call, command, others in outlines
    ]
    return steps, parameters


def is_scriptable(steps: Sequence[Call]) -> bool:
    return all(step.command and step.is_exact and step.arguments.keys() <= _SCRIPTABLE for step in steps)


def variable(parameter: Parameter) -> str:
    return f"arg_{parameter.name}"


def as_word(template: Template) -> str:
    if not any(isinstance(part, Parameter) for part in template):
        return shlex.quote("".join(map(str, template)))
    escaped = {ord(char): f"\\{char}" for char in '$`"\\'}
    return '"' + "".join(p.translate(escaped) if isinstance(p, str) else f"${{{variable(p)}}}" for p in template) + '"'


def as_source(step: Step) -> str:
    command = "".join(part if isinstance(part, str) else as_word(part) for part in step.command).rstrip()
    if not (folder := step.arguments.get("workdir")):
        return command
    home = "~/" if isinstance(folder[0], str) and folder[0].startswith("~/") else ""
    return f"cd -- {home}{as_word([str(folder[0])[2:], *folder[1:]] if home else folder)} || exit\n{command}"


def script_text(steps: Sequence[Step], parameters: Sequence[Parameter]) -> str:
    usage = " ".join(["usage: run.sh", *(each.name.upper() for each in parameters)])
    lines = ["#!/usr/bin/env bash", f'[ "$#" -eq {len(parameters)} ] || {{ echo "{usage}" >&2; exit 2; }}']
    if parameters:
        lines += [
            "# An empty value or an option would change what a command does.",
            'for value in "$@"; do',
            '  case "$value" in "" | -*) echo "no value may be empty or start with a dash" >&2; exit 2 ;; esac',
            "done",
            *(f'{variable(each)}="${{{number}}}"' for number, each in enumerate(parameters, 1)),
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
