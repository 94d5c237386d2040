"""The tools and handlers that the forge added to the plugin, and how they move to another build of it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnings.base.nested import get_setting, merge_config
from learnings.hosts.openclaw_formats import MANIFEST

Contents = Mapping[str, bytes]  # a plugin's files, by relative path
_ENTRY = "index.js"
_REGISTER = b"register(api) {"
# The two lines by which `forge add` wires a module into the entry file.
_IMPORT = rb'(?m)^import (?P<symbol>\w+) from "\./(?P<path>[\w/.-]+)";\n'
_CALL = (
    rb"\n +api\.(?:registerTool\(|on\(\"\w+\", \(event, context\) => )(?P<symbol>\w+)\((?:event, context, )?api\)\);"
)


def read_contents(folder: Path) -> Contents:
    """Empty if there is no such folder. What OpenClaw links into node_modules is no part of the plugin."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not name.startswith("node_modules/")}


def carry_additions(extended: Contents, build: Contents) -> Contents:
    """The build, with the files that only `extended` has, and the lines that load and declare them."""
    added = {name: data for name, data in extended.items() if name not in build}
    entry = extended.get(_ENTRY, b"")
    imports = {found["symbol"]: found[0] for found in re.finditer(_IMPORT, entry) if found["path"].decode() in added}
    calls = b"".join(found[0] for found in re.finditer(_CALL, entry) if found["symbol"] in imports)
    files = {**build, **added}
    if calls:
        files[_ENTRY] = b"".join(imports.values()) + build[_ENTRY].replace(_REGISTER, _REGISTER + calls, 1)
        if tools := _read_declared_tools(extended):
            manifest = merge_config(json.loads(build[MANIFEST]), {"contracts": {"tools": tools}})
            files[MANIFEST] = (json.dumps(manifest, ensure_ascii=False, indent=2) + "\n").encode()
    return files


def _read_declared_tools(files: Contents) -> Any:
    with suppress(KeyError, ValueError):
        return get_setting(json.loads(files[MANIFEST]), "contracts", "tools")
    return None


def find_edits(extended: Contents, build: Contents) -> Iterator[str]:
    """The build's own files that differ in `extended` by more than additions."""
    expected = carry_additions(extended, build)
    return (name for name in build if name in extended and extended[name] != expected[name])
