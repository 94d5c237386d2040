"""Keep a workspace and its state folder as text that names no machine, and put them in place again."""

import hashlib
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

# On every file, so that neither git nor an agent's host acts on a stored .gitignore, AGENTS.md or SKILL.md.
SUFFIX = ".stored"


def _placeholders(site):
    key = hashlib.sha256(os.fsencode(site.workspace)).hexdigest()[:16]  # the name of the workspace's state folder
    return {"@ROOT@": site.root.as_posix(), "@KEY@": key, "@PYTHON@": Path(sys.executable).as_posix()}


def history_of(site):
    return site.state / _placeholders(site)["@KEY@"] / "history.sqlite"


def _dump(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([f"PRAGMA user_version = {version};", *database.iterdump(), ""])


def keep(site, folder):
    def neutral(text):
        for placeholder, value in _placeholders(site).items():
            text = text.replace(value, placeholder)
        return text

    for path in [*site.workspace.rglob("*"), *site.state.rglob("*")]:
        is_index = path.is_relative_to(site.state) and path.name.startswith("index")  # which any release rebuilds
        if path.is_file() and not is_index:
            text = _dump(path) if path.suffix == ".sqlite" else path.read_bytes().decode()
            copy = folder / neutral(f"{path.relative_to(site.root)}{SUFFIX}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(neutral(text).encode())


def restore(folder, site):
    def local(text):
        for placeholder, value in _placeholders(site).items():
            text = text.replace(placeholder, value)
        return text

    for copy in folder.rglob(f"*{SUFFIX}"):
        path = site.root / local(str(copy.relative_to(folder).with_suffix("")))
        path.parent.mkdir(parents=True, exist_ok=True)
        text = local(copy.read_bytes().decode())
        if path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as database:
                database.executescript(f"PRAGMA synchronous = OFF; {text}")
        else:
            path.write_bytes(text.encode())
    # A log that is newer than the journal reads as the user's later edit, and the write would not be finished.
    with closing(sqlite3.connect(history_of(site))) as history:
        (killed,) = history.execute("SELECT min(written) FROM journal").fetchone()
    for path in site.workspace.rglob("*"):
        os.utime(path, (killed - 60, killed - 60))


def entries_by_ref(site):
    """How a free-form heading gives a status, priority or date may be corrected. Which note a ref names may not."""
    of_a_note = ["file", "id", "count"]
    of_an_entry = [*of_a_note, "kind", "summary", "status", "priority", "logged"]
    return {
        each["ref"]: {"first_line": each["text"].splitlines()[0]}
        | {key: each[key] for key in (of_an_entry if each["id"] else of_a_note)}
        for each in site.json("list")["entries"]
    }
