"""Which files may take a rule, and whether the host will load it."""

import os
import posixpath
from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.settings import FILE_NAME
from learnings.gate.boot_files import fold_name, is_same_file
from learnings.hosts.host import IDENTITY_FILES, Host
from learnings.hosts.registry import INSTRUCTION_FILES, RULE_FILES
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block
from learnings.promote.proposal import DEFAULT_TARGET
from learnings.promote.standing_rules import read_text

_IDENTITY = ("identity-target", "an identity file, which only your own identity review changes")


def find_boot_file(workspace: Workspace) -> str | None:
    """The host's file for rules, or else the first allowed target that exists."""
    names = (workspace.host.rule_file, *workspace.settings.targets)
    return next((name for name in names if (workspace.root / name).is_file()), None)


def _list_forbidden_targets(host: Host) -> dict[str, tuple[str, str]]:
    """By file: the error's code, and why."""
    remedy = f"use `## {host.retired_section}` in {host.rule_file} (--section {host.retired_section})"
    retired = ("retired-target", f"no longer loaded by {host.name}; {remedy}")
    forbidden = {name: ("forbidden-target", reason) for name, reason in host.unfit_targets.items()}
    return forbidden | dict.fromkeys(IDENTITY_FILES, _IDENTITY) | dict.fromkeys(host.retired_files, retired)


def validate_target(workspace: Workspace, written: str, only_reads: bool = False) -> str:
    """The target's name as it is allowed, or a refusal. A file that became a link may still be read."""
    root = workspace.root
    path = root / written.strip().replace("\\", "/")
    forbidden = _list_forbidden_targets(workspace.host)
    _require_ordinary(workspace, path, written, forbidden, only_reads)
    name = fold_name(os.path.relpath(path, root))
    allowed = [
        *dict.fromkeys([workspace.host.rule_file, DEFAULT_TARGET]),
        *(posixpath.normpath(target.replace("\\", "/")) for target in workspace.settings.targets),
    ]
    chosen = next((target for target in allowed if fold_name(target) == name), None)
    if not chosen:
        remedy = f"use {' or '.join(allowed)}, or add it to `targets` in {FILE_NAME}"
        raise LearningsError("forbidden-target", f"{written} is not an allowed target; {remedy}")
    _require_ordinary(workspace, root / chosen, written, forbidden, only_reads)
    return chosen


def validate_holder(workspace: Workspace, written: str, marker: str, only_reads: bool = False) -> str:
    """The name of the file that holds an applied rule, which was put into the file `written`.

    The host may since have stopped loading that file, and someone may have moved the rule to the one that it does load.
    """
    host = workspace.host
    if written != host.rule_file and written in (*RULE_FILES, *host.retired_files):
        names = (written, host.rule_file) if written in host.boot_files else (host.rule_file, written)
        holders = [name for name in names if marker in (read_text(workspace, name) or "")]
        with suppress(LearningsError):
            return validate_source(workspace, holders[0] if holders else written)
    return validate_target(workspace, written, only_reads)


def validate_source(workspace: Workspace, written: str) -> str:
    """The name of a file that text may be taken out of: any that a host loads or once did, but no identity file."""
    if workspace.is_bare:
        raise LearningsError("refused", "a bare folder of logs has no boot files; name its workspace with -w")
    path = workspace.root / written.strip().replace("\\", "/")
    _require_ordinary(workspace, path, written, dict.fromkeys(IDENTITY_FILES, _IDENTITY))
    name = Path(os.path.relpath(path, workspace.root)).as_posix()
    allowed = (*INSTRUCTION_FILES, *workspace.host.boot_files, *workspace.settings.targets)
    if fold_name(name) not in (fold_name(posixpath.normpath(each)) for each in allowed):
        remedy = f"name one such as {workspace.host.rule_file}, or add it to `targets` in {FILE_NAME}"
        raise LearningsError("forbidden-target", f"{written or 'the file'} is not a boot file; {remedy}")
    return name


def _require_ordinary(
    workspace: Workspace, path: Path, written: str, forbidden: dict[str, tuple[str, str]], only_reads: bool = False
) -> None:
    """Refuse a forbidden file under any name, a path outside the workspace, and all but a plain file."""
    if "\0" in written:
        raise LearningsError("forbidden-target", f"the target's name holds a NUL character; use {DEFAULT_TARGET}")
    root, real = workspace.root, Path(os.path.realpath(path))
    siblings = [root / name for name in os.listdir(root)]
    for name, (code, reason) in forbidden.items():
        is_named = fold_name(name) in (fold_name(path.name), fold_name(real.name))
        # TOOLS.md may be a link to AGENTS.md, but the reverse is named above.
        twins = [
            sibling for sibling in siblings if fold_name(sibling.name) == fold_name(name) and code != "retired-target"
        ]
        if is_named or any(is_same_file(sibling, real) for sibling in twins):
            subject = f"{written} is" if fold_name(path.name) == fold_name(name) else f"{written} is {name}, which is"
            raise LearningsError(code, f"{subject} {reason}")
    if only_reads and Path(os.path.abspath(path)).is_relative_to(root):
        return
    if not real.is_relative_to(os.path.realpath(root)):
        raise LearningsError("forbidden-target", f"{written} leads outside the workspace; use a file inside it")
    for agent in workspace.host.list_agents():
        theirs = Path(os.path.realpath(agent.workspace))
        if real.is_relative_to(theirs) and Path(os.path.realpath(root)) in theirs.parents:
            problem = f"{written} is in the workspace of the agent {agent.name}"
            raise LearningsError("forbidden-target", f"{problem}; propose it there, with -w {theirs}")
    if os.path.lexists(real) and not (real.is_file() and real.stat().st_nlink == 1):
        problem = "has a second name (a hard link)" if real.is_file() else "is not a file"
        raise LearningsError("forbidden-target", f"{written} {problem}; make it a plain file of its own")


def require_scannable(workspace: Workspace, name: str, old: bytes, new: bytes) -> None:
    """Refuse a change that gives the host a new reason to drop the whole file."""
    for host in workspace.hosts:
        before, after = (Counter(found.cause for found in host.scan_file(data)) for data in (old, new))
        if name in host.boot_files and (added := list(after - before)):
            problem = f"{host.name} would drop all of {name} for {added[0]}"
            raise LearningsError("blocked-by-host", f"{problem}; reword the proposal, then apply it")


def warn_of_dropping(workspace: Workspace, name: str, data: bytes) -> list[str]:
    return [
        f"{host.name} drops all of {name} while line {line} has {cause}."
        for host in workspace.hosts
        if name in host.boot_files
        for line, cause, _ in host.scan_file(data)[:3]
    ]


class Cost(NamedTuple):
    file: str
    characters: int  # that the change adds
    tokens: int
    length: int  # of the file afterwards
    limit: int | None  # None where the host has no say

    def __str__(self) -> str:
        added = f"{self.characters:+,} characters (about {self.tokens:+,} tokens) in every prompt"
        return added + (f"; {self.file} would hold {self.length:,} of {self.limit:,}" if self.limit else "")

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def measure_boot_files(workspace: Workspace) -> dict[str, int]:
    """The length of each boot file that exists, as the host counts it."""
    texts = {name: read_text(workspace, name) for name in workspace.host.boot_files}
    return {name: measure_loaded_length(workspace, name, text) for name, text in texts.items() if text is not None}


def measure_loaded_length(workspace: Workspace, name: str, text: str) -> int:
    """The text's length as the host counts it, with the carriage returns that the file has and our text lacks."""
    path = workspace.root / name
    has_returns = path.is_file() and b"\r\n" in path.read_bytes()[:4000]
    text = text.rstrip()
    returns = text.count("\n") if has_returns else 0
    return workspace.host.measure_text(text) + returns


def compute_boot_limits(workspace: Workspace) -> dict[str, int]:
    """How many characters of each boot file the host loads."""
    return workspace.host.allot_budget(measure_boot_files(workspace))


def is_cut_off(workspace: Workspace, name: str, text: str, block: Block) -> bool:
    return bool(find_cut_blocks(workspace, name, text, [block]))


def find_cut_blocks(workspace: Workspace, name: str, text: str, blocks: list[Block]) -> list[Block]:
    """The blocks that lie, even in part, in the middle of an overlong file, which the host leaves out."""
    limit = compute_boot_limits(workspace).get(name)
    measure = partial(measure_loaded_length, workspace, name)
    if limit is None or measure(text) <= limit:
        return []
    head, tail = workspace.host.measure_kept_ends(name, limit)
    first = bisect_left(blocks, True, key=lambda block: measure(text[: block.end]) > head)
    end = bisect_left(blocks, True, key=lambda block: measure(text[block.start :]) <= tail)
    return blocks[first:end]


def require_affordable(workspace: Workspace, name: str, old: str, new: str) -> Cost:
    """What the change adds to every prompt. It is refused if the host would then cut this file short, or another."""
    before, after = (measure_loaded_length(workspace, name, text) for text in (old, new))
    tokens = estimate_tokens(new) - estimate_tokens(old)
    host = workspace.host
    budget = host.read_budget() if name in host.boot_files else None
    if not budget:
        return Cost(name, after - before, tokens, after, None)
    old_lengths = measure_boot_files(workspace)
    new_lengths = old_lengths | {name: after}
    earlier = host.allot_budget(old_lengths)
    limits = host.allot_budget(new_lengths)
    for file, length in new_lengths.items():
        if length > limits[file] and (file == name or limits[file] < earlier[file]):
            whose = (
                "" if limits[file] == host.limit_file(file, budget) else f" (what is left of {budget.total:,} in all)"
            )
            problem = f"{file} would hold {length:,} characters, and {host.name} loads {limits[file]:,}{whose}"
            raise LearningsError("over-budget", f"{problem}; shorten the boot files, or revert a rule that is quiet")
    return Cost(name, after - before, tokens, after, limits[name])
