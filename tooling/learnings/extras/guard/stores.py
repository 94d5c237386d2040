"""What checks keep in the state folder: those in force, their firings, and notes on sessions.

plugin/stores.js is its twin.
"""

import json
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content, read_bytes
from learnings.base.lock import lock_folders
from learnings.base.state import find_state_root, locate_state_folder, make_state_folder
from learnings.extras.guard import rules
from learnings.gate.writer import Rewrite, write_files
from learnings.promote.checks import RuleCheck

_ACTIONS = ("remind", "ask", "stop")
_SESSION_SECONDS = 30 * 86_400


class ApprovedCheck(NamedTuple):
    id: str  # its proposal's
    rule: str
    check: RuleCheck


class Session(NamedTuple):
    done: list[str]  # the `after` phrases that its successful calls have fitted
    owed: list[str]  # what the agent has yet to be told


def load_checks(root: Path) -> list[ApprovedCheck]:
    path = locate_state_folder(root) / rules.CHECKS_FILE
    if not path.exists():
        return []
    try:
        stored = json.loads(read_bytes(path))
        if stored["version"] != rules.STORE_VERSION:
            raise LearningsError("bad-policy", f"{path} is from another version of learnings; upgrade, or delete it")
        return [_parse_check(each) for each in stored["checks"]]
    except (ValueError, TypeError, KeyError) as error:
        message = f"{path} is damaged; delete it, and run `learnings guard install` again"
        raise LearningsError("bad-policy", message) from error


def _parse_check(stored: dict[str, Any]) -> ApprovedCheck:
    tools, when, unless, after = (tuple(stored[key]) for key in ("tools", "when", "unless", "after"))
    return ApprovedCheck(stored["id"], stored["rule"], RuleCheck(tools, when, unless, after, stored["then"]))


def change_checks(root: Path, change: Callable[[list[ApprovedCheck]], list[ApprovedCheck]]) -> None:
    folder = make_state_folder(root)
    path = locate_state_folder(root) / rules.CHECKS_FILE
    with lock_folders([path.parent]):
        before = load_checks(root)
        after = change(before)
        if after == before:
            return
        if not folder:
            remedy = "set LEARNINGS_STATE_DIR to a folder of yours"
            raise LearningsError("write-failed", f"cannot write in {find_state_root()}; {remedy}")
        checks = [{"id": each.id, "rule": each.rule, **each.check._asdict()} for each in after]
        new = json.dumps({"version": rules.STORE_VERSION, "checks": checks}, indent=1).encode() + b"\n"
        write_files([Rewrite(path, read_bytes(path) if path.exists() else None, new if checks else None)])


def record_firings(root: Path, firings: list[tuple[str, str]], key: str = "") -> None:
    """Each is a check's ID and what it did. A later record with the same key corrects an earlier one."""
    common = {"version": rules.STORE_VERSION, "time": int(time.time()), "key": key or uuid.uuid4().hex}
    lines = "".join(json.dumps(common | {"check": name, "action": action}) + "\n" for name, action in firings)
    # A check must work even where it cannot be counted.
    with suppress(OSError), open(locate_state_folder(root) / rules.FIRINGS_FILE, "ab") as file:
        file.write(lines.encode())


def read_firings(root: Path) -> list[tuple[str, str]]:
    path = locate_state_folder(root) / rules.FIRINGS_FILE
    latest = {}
    for line in read_bytes(path).splitlines() if path.exists() else []:
        with suppress(ValueError, TypeError, KeyError):  # a line may be half written
            record = json.loads(line)
            if record["version"] == rules.STORE_VERSION and record["action"] in _ACTIONS:
                latest[record["key"], record["check"]] = record["action"]
    return [(name, action) for (_, name), action in latest.items()]


def _locate_session(root: Path, name: str) -> Path:
    return locate_state_folder(root) / rules.SESSIONS_FOLDER / f"{hash_content(name)}.json"


def read_session(root: Path, name: str) -> Session:
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads(_locate_session(root, name).read_bytes())
        if stored["version"] == rules.STORE_VERSION:
            return Session(list(stored["done"]), list(stored["owed"]))
    return Session([], [])


@contextmanager
def edit_session(root: Path, name: str) -> Iterator[Session]:
    path = _locate_session(root, name)
    path.parent.mkdir(exist_ok=True)
    with lock_folders([path.parent]):  # hooks run side by side
        session = read_session(root, name)
        yield session
        notes = {key: list(dict.fromkeys(values)) for key, values in session._asdict().items()}
        new = json.dumps({"version": rules.STORE_VERSION, **notes}).encode() if any(session) else None
        write_files([Rewrite(path, read_bytes(path) if path.exists() else None, new)])


def remove_old_sessions(root: Path) -> None:
    for path in (locate_state_folder(root) / rules.SESSIONS_FOLDER).glob("*.json"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _SESSION_SECONDS:
                path.unlink()
