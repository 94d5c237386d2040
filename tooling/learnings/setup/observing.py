"""Switch observing on, by adding a line to the settings: a YAML library would drop their comments and order."""

import re

from learnings.base.errors import LearningsError
from learnings.base.settings import FILE_NAME, parse_yaml
from learnings.base.source import Edit, Source
from learnings.base.writer import Rewrite, write_files
from learnings.hosts.openclaw import merged
from learnings.logs.workspace import Workspace
from learnings.setup.manifest import existing


def switch_observing_on(workspace: Workspace, dry_run: bool) -> None:
    path = workspace.root / FILE_NAME
    source = Source((old := existing(path)) or b"")
    new = source.spliced([_edit(source.text)])
    wanted = merged(_parsed(source.text) or {}, {"observe": {"enabled": True}})
    if _parsed(Source(new).text) != wanted:
        raise LearningsError("refused", f"cannot add to {path} as it is laid out; set observe.enabled to true in it")
    if not dry_run:
        write_files([Rewrite(path, old, new)])


def _parsed(text: str) -> object:
    try:
        return parse_yaml(text.replace("\xa0", " ").expandtabs(2))
    except LearningsError:
        return None


def _edit(text: str) -> Edit:
    section = re.search(r"(?m)^observe *:(.*)((?:\n(?:[ \t#].*|$))*)", text)
    if not section:
        return Edit(len(text), len(text), "\n" * (text[-1:] not in "\n") + "observe:\n  enabled: true\n")
    if value := re.search(r"(?m)^[^#\n]*\benabled *:([ \t]*\w*)", section[0]):
        return Edit(section.start() + value.start(1), section.start() + value.end(1), " true")
    indent = re.search(r"\n([ \t]+)\w", section[2])
    return Edit(section.end(1), section.end(1), f"\n{indent[1] if indent else '  '}enabled: true")
