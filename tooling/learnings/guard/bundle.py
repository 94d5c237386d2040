"""Put the OpenClaw plugin together: its code, and the data that the Python side works from."""

import json
import re
import shutil
import warnings
from pathlib import Path
from typing import Any

from learnings.base.state import state_root
from learnings.contracts import checking, handoffs
from learnings.contracts.catalogue import contract_names, schema_of
from learnings.guard import policy, rules
from learnings.hosts.boot import ASCII_TOKEN
from learnings.knowledge import index
from learnings.logs import vocabulary, workspace
from learnings.recall import brief

_SOURCE = Path(__file__).parent / "plugin"
_DATA = "rules.json"


def build_plugin(folder: Path, destination: Path) -> None:
    """`destination` is where the host will keep its copy."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_SOURCE, folder, copy_function=shutil.copyfile)
    data = _rule_data() | {"STATE_ROOT": str(state_root()), "PLUGIN_FOLDER": str(destination)}
    (folder / _DATA).write_text(json.dumps(data, indent=1), encoding="utf-8")


def foreign_files(installed: Path, built: Path) -> list[str]:
    """What was added to the host's copy, or edited in it. Without the last build, an edit looks like an old version."""

    def is_ours(name: Path) -> bool:
        if (built / name).is_file():
            return (built / name).read_bytes() == (installed / name).read_bytes()
        return (_SOURCE / name).is_file() or name == Path(_DATA)

    names = (path.relative_to(installed) for path in sorted(installed.rglob("*")) if path.is_file())
    return [name.as_posix() for name in names if name.parts[0] != "node_modules" and not is_ours(name)]


def _rule_data() -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # Whoosh has escapes that newer Pythons warn of
        from whoosh.lang.stopwords import stoplists

    folders = (workspace.LOG_FOLDER, workspace.UPSTREAM_FOLDER)
    return {name: value for name, value in vars(rules).items() if re.fullmatch("[A-Z][A-Z_]+", name)} | {
        "POLICY_VERSION": policy.VERSION,
        "ASCII_TOKEN": ASCII_TOKEN,
        "SCHEMAS": {name: schema_of(name) for name in contract_names()},
        "DATE_SHAPES": checking.DATE_SHAPES,
        "HANDOFF_FOLDERS": handoffs.FOLDERS,
        "SUMMARY_FIELDS": handoffs.SUMMARY_FIELDS,
        "OVERRUN": handoffs.OVERRUN,
        "INDEX_FILE": index.FILE,
        "LOGS": [f"{folder}/{vocabulary.LOG_FILES[kind]}" for folder in folders for kind in ("learning", "error")],
        "ID": vocabulary.ID,
        "BRIEF_HEADING": brief.HEADING,
        "BRIEF_BUDGET": brief.DEFAULT_BUDGET,
        "COMMON_WORDS": " ".join([*sorted(stoplists["en"]), brief.COMMONPLACE]),
    }
