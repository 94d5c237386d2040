"""Put the OpenClaw plugin together: its code, and the data that the Python side works from."""

import re
import warnings
from pathlib import Path
from typing import Any

from learnings.base.state import find_state_root
from learnings.extras.chat.installing import PLUGIN as CHAT_PLUGIN
from learnings.extras.contracts import checking, handoffs
from learnings.extras.contracts.catalogue import list_contracts, load_schema
from learnings.extras.guard import policy, rules
from learnings.extras.guard.installing import PLUGIN
from learnings.extras.knowledge import index
from learnings.hosts.host import AGENTS_FILE, NO_REPLY
from learnings.hosts.tokens import ASCII_TOKEN
from learnings.logs import vocabulary, workspace
from learnings.recall import brief, opposites


def build_plugin(folder: Path, destination: Path) -> None:
    """`destination` is where the host will keep its copy."""
    folders = [str(destination), str(destination.with_name(CHAT_PLUGIN.name))]
    places = {"STATE_ROOT": str(find_state_root()), "PLUGIN_FOLDERS": folders}
    PLUGIN.build(folder, _gather_rule_data() | places)


def _gather_rule_data() -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # Whoosh has escapes that newer Pythons warn of
        from whoosh.lang.stopwords import stoplists

    folders = (workspace.LOG_FOLDER, workspace.UPSTREAM_FOLDER)
    kinds = ("learning", "error", "proposal")
    constants = {name: value for name, value in vars(rules).items() if re.fullmatch("[A-Z][A-Z_]+", name)}
    return constants | {
        "POLICY_VERSION": policy.VERSION,
        "RULE_FILE": AGENTS_FILE,
        "SILENCE": NO_REPLY,
        "ASCII_TOKEN": ASCII_TOKEN,
        "SCHEMAS": {name: load_schema(name) for name in list_contracts()},
        "DATE_SHAPES": checking.DATE_SHAPES,
        "HANDOFF_FOLDERS": handoffs.FOLDERS,
        "SUMMARY_FIELDS": handoffs.SUMMARY_FIELDS,
        "OVERRUN": handoffs.OVERRUN,
        "INDEX_FILE": index.FILE,
        "LOGS": [f"{folder}/{vocabulary.LOG_FILES[kind]}" for folder in folders for kind in kinds],
        "OUTDATED": vocabulary.OUTDATED,
        "TURNING_WORDS": opposites.TURNING_WORDS,
        "ID": vocabulary.ID,
        "BRIEF_HEADING": brief.HEADING,
        "BRIEF_BUDGET": brief.DEFAULT_BUDGET,
        "COMMON_WORDS": " ".join([*sorted(stoplists["en"]), brief.COMMONPLACE]),
    }
