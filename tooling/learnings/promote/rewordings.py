"""Plan how lines of a boot file come to name the new log folder, in place, and how they go back.

A rule cannot do that for a line of code, a table's row or a heading. This changes the path and nothing else.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.source import Edit, Source
from learnings.gate.writer import Rewrite
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.excerpts import make_text_key
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal
from learnings.promote.rules import copy_for_undo, read_boot_file
from learnings.promote.targets import require_affordable, require_scannable, validate_source

_OLD_PATH = r"(?<![A-Za-z0-9_])\.learnings(?![A-Za-z0-9_-])"
# Rewording "never write to .learnings/" would forbid the new folder.
_WARNS_OFF = (
    r"(?i)(?:(?:\bnever|\bnot|n't|no longer|instead of)(?!\s+(?:forget|skip|ignore|miss))"
    r"(?:\s+\w+)?(?:\s+(?:to|in))?\s+"
    rf"|(?:不要|不再|别|禁止)(?!忘|跳过|忽略)\w{{0,4}} ?)\W?{_OLD_PATH}"
)


class OldOrder(NamedTuple):
    """A line that sends the agent to the old folder."""

    line: Block
    reworded: str
    rule: Block | None  # the approved rule that it is part of, which only another rule may replace


def reword_paths(text: str) -> str:
    warned_off = {match.end() for match in re.finditer(_WARNS_OFF, text)}
    return re.sub(_OLD_PATH, lambda path: path[0] if path.end() in warned_off else LOG_FOLDER, text)


def find_old_orders(text: str) -> list[OldOrder]:
    rules = [block for block in find_blocks(text) if block.markers]
    pairs = zip(_list_lines(text), reword_paths(text).split("\n"), strict=True)
    return [
        OldOrder(line, reworded, next((rule for rule in rules if rule.start <= line.start < rule.end), None))
        for line, reworded in pairs
        if reworded != line.raw
    ]


def _list_lines(text: str) -> list[Block]:
    matches = re.finditer(r"(?m)^.*$", text)
    return [Block(match.start(), match.end(), number, match[0]) for number, match in enumerate(matches, 1)]


def _read_file(book: Logbook, proposal: Proposal) -> tuple[str, Source]:
    name = validate_source(book.workspace, proposal.source)
    return name, Source(read_boot_file(book.workspace, name) or b"")


def _plan_install(book: Logbook, proposal: Proposal) -> Plan:
    name, old = _read_file(book, proposal)
    proposed = set(map(make_text_key, proposal.excerpt.split("\n")))
    orders = [each for each in find_old_orders(old.text) if make_text_key(each.line.raw) in proposed and not each.rule]
    if not orders:
        problem = f"{name} no longer names {UPSTREAM_FOLDER} as it did when this was proposed"
        raise LearningsError("no-such-rule", f"{problem}; reject {proposal.id}, and run `learnings init --migrate`")
    undo = {
        "replaced": "\n".join(copy_for_undo(old, order.line, name) for order in orders),
        "written": "\n".join(order.reworded for order in orders),
        "lines": [order.line.line for order in orders],
    }
    new = Source(old.spliced(Edit(order.line.start, order.line.end, order.reworded) for order in orders))
    require_scannable(book.workspace, name, old.data, new.data)
    cost = require_affordable(book.workspace, name, old.text, new.text)
    rewrite = Rewrite(book.workspace.root / name, old.data, new.data)
    return Plan(name, (rewrite,), format_unified_diff(name, old.text, new.text), cost, undo=undo)


def _plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    name, old = _read_file(book, proposal)
    numbers = proposal.undo.get("lines")
    if proposal.head("hash") != proposal.present_hash or not isinstance(numbers, list):
        remedy = "put its text back yourself, and set its Status to reverted"
        raise LearningsError("damaged", f"{proposal.id} was edited after it was applied; {remedy}")
    by_key = defaultdict(list)
    for line in _list_lines(old.text):
        by_key[_make_pathless_key(line.raw)].append(line)
    edits, warnings = [], []
    for replaced, number in zip(proposal.noted("replaced").split("\n"), numbers, strict=False):
        candidates = by_key[_make_pathless_key(replaced)]
        if not candidates or not isinstance(number, int):
            warnings.append(f"Line {number} of {name} has changed since, so it stays as it is.")
            continue
        _, line = min((abs(line.line - number), line) for line in candidates)
        candidates.remove(line)
        edits.append(Edit(line.start, line.end, replaced))
    new = Source(old.spliced(edits))
    rewrites = (Rewrite(book.workspace.root / name, old.data, new.data),) if edits else ()
    return Plan(name, rewrites, format_unified_diff(name, old.text, new.text), warnings=tuple(warnings))


def _make_pathless_key(line: str) -> str:
    """The same for a line before and after its rewording."""
    return make_text_key(re.sub(_OLD_PATH, LOG_FOLDER, line))


REWORDING_INSTALLER = Installer(_plan_install, _plan_uninstall)
