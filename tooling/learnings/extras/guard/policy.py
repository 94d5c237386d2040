"""What the maintainer chose for one workspace. It is kept in the state folder, where the plugin reads it too."""

import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.lock import lock_folders
from learnings.base.settings import Settings, load_settings
from learnings.base.source import Source
from learnings.base.state import find_state_root, locate_state_folder, make_state_folder
from learnings.extras.guard.rules import MESSAGES
from learnings.gate.writer import Rewrite, write_files

FILE_NAME = "guard.json"
VERSION = 1
MODES = ("gate", "warn", "off")
OVERRIDABLE = tuple(rule for rule in MESSAGES if rule != "guard-file")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400}


class Policy(NamedTuple):
    mode: str
    hosts: dict[str, str]  # by host: the file that it is installed in
    overrides: dict[str, dict[str, Any]]  # by rule: `expires`, in seconds since 1970, and `reason`
    # These are copied from learnings.yaml when the maintainer asks, so that an agent's edit there loosens nothing.
    protected: list[str]
    targets: list[str]
    summary_tokens: int
    checks_only: bool = False  # without the built-in rules, and without the context that the guards add

    def list_active_overrides(self) -> dict[str, dict[str, Any]]:
        return {rule: each for rule, each in self.overrides.items() if each["expires"] > time.time()}

    def with_settings(self, settings: Settings) -> "Policy":
        return self._replace(
            protected=list(settings.guard.protected),
            targets=list(settings.targets),
            summary_tokens=settings.handoffs.summary_tokens,
        )


class Verdict(NamedTuple):
    rule: str
    action: str  # deny or ask
    message: str


def judge_breaches(policy: Policy, breaches: list[tuple[str, str]]) -> Verdict | None:
    """The verdict on the gravest breach that is not overridden, if any. A breach is a rule and its subject."""
    overridden = OVERRIDABLE if policy.checks_only else policy.list_active_overrides()
    left = [(rule, subject) for rule, subject in breaches if rule == "guard-file" or rule not in overridden]
    if policy.mode == "off" or not left:
        return None
    rule, subject = min(left, key=lambda breach: breach[0] == "protected-path")
    action = "ask" if rule == "protected-path" or policy.mode == "warn" else "deny"
    return Verdict(rule, action, f"Guard {rule}: {MESSAGES[rule].replace('{subject}', subject)}")


def locate_policy(root: Path) -> Path:
    return locate_state_folder(root) / FILE_NAME


def load_policy(root: Path) -> Policy:
    path = locate_policy(root)
    return read_policy(path) if os.path.lexists(path) else _make_default_policy().with_settings(load_settings(root))


def read_policy(path: Path) -> Policy:
    try:
        stored = json.loads(Source(read_bytes(path)).text)
        if stored.pop("version") != VERSION:
            raise LearningsError("bad-policy", f"{path} is from another version of learnings; upgrade, or delete it")
        policy = Policy(**stored)
        has_right_types = list(map(type, policy)) == list(map(type, _make_default_policy()))
        if policy.mode not in MODES or not has_right_types:
            raise ValueError
        policy.list_active_overrides()  # it raises if an override is malformed
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        message = f"{path} is damaged; delete it, and run `learnings guard install` again"
        raise LearningsError("bad-policy", message) from error
    return policy


def change_policy(root: Path, change: Callable[[Policy], Policy]) -> Policy:
    """Store the changed policy and return it. When the last host goes, the whole file is deleted."""
    if not (folder := make_state_folder(root)):
        raise LearningsError(
            "write-failed", f"cannot write in {find_state_root()}; set LEARNINGS_STATE_DIR to a folder of yours"
        )
    with lock_folders([folder]):
        path = folder / FILE_NAME
        old = read_bytes(path) if path.exists() else None
        before = load_policy(root)
        policy = change(before)
        stored = {"version": VERSION, **policy._replace(overrides=policy.list_active_overrides())._asdict()}
        is_over = before.hosts and not policy.hosts
        new = None if is_over else json.dumps(stored, indent=2).encode() + b"\n"
        write_files([Rewrite(path, old, new)])
    return policy


def parse_expiry(duration: str) -> int:
    """The time, in seconds since 1970, at which a duration such as `2h` from now ends."""
    found = re.fullmatch(r"([0-9]{1,6}) ?([mhd])", duration.strip().lower())
    seconds = int(found[1]) * _SECONDS[found[2]] if found else 0
    if not 0 < seconds <= 365 * _SECONDS["d"]:
        raise BadInput("usage", f"--for takes a time such as 30m, 2h or 7d, up to 365d, not {duration!r}")
    return int(time.time()) + seconds


def _make_default_policy() -> Policy:
    return Policy(mode="gate", hosts={}, overrides={}, protected=[], targets=[], summary_tokens=0)
