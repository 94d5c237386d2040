"""Switch observing on, by adding a line to the settings: a YAML library would drop their comments and order."""

import re

from learnings.base.errors import LearningsError
from learnings.base.nested import merge_config
from learnings.base.settings import FILE_NAME, parse_yaml
from learnings.base.source import Edit, Source
from learnings.gate.writer import Rewrite, write_files
from learnings.logs.workspace import Workspace
from learnings.setup.manifest import read_if_present

# The "observe:" line, then the indented, comment and empty lines under it.
_SECTION = re.compile(r"(?m)^observe *:(?P<rest_of_line>.*)(?P<body>(?:\n(?:[ \t#].*|$))*)")
_ENABLED = re.compile(r"(?m)^[^#\n]*\benabled *:(?P<value>[ \t]*\w*)")  # outside a comment


def switch_observing_on(workspace: Workspace, dry_run: bool) -> None:
    path = workspace.root / FILE_NAME
    old = read_if_present(path)
    source = Source(old or b"")
    new = source.spliced([_make_enabling_edit(source.text)])
    wanted = merge_config(_try_parse_settings(source.text) or {}, {"observe": {"enabled": True}})
    if _try_parse_settings(Source(new).text) != wanted:
        raise LearningsError("refused", f"cannot add to {path} as it is laid out; set observe.enabled to true in it")
    if not dry_run:
        write_files([Rewrite(path, old, new)])


def _try_parse_settings(text: str) -> object:
    try:
        return parse_yaml(text.replace("\xa0", " ").expandtabs(2))
    except LearningsError:
        return None


def _make_enabling_edit(text: str) -> Edit:
    """The edit that sets observe.enabled to true, adding the key or the section if it is missing."""
    section = _SECTION.search(text)
    if not section:
        line_end = "\n" if text and not text.endswith("\n") else ""
        return Edit(len(text), len(text), f"{line_end}observe:\n  enabled: true\n")
    if enabled := _ENABLED.search(section[0]):
        start, end = enabled.span("value")
        return Edit(section.start() + start, section.start() + end, " true")
    first_key = re.search(r"\n([ \t]+)\w", section["body"])
    indent = first_key[1] if first_key else "  "
    position = section.end("rest_of_line")
    return Edit(position, position, f"\n{indent}enabled: true")
