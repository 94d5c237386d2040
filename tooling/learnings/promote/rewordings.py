"""Plan how lines of a boot file come to name the new log folder, in place, and how they go back.

A rule cannot do that for a line of code, a table's row or a heading. This changes the path and nothing else.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.source import Edit, Source
from learnings.gate.boot_files import is_same_file
from learnings.gate.writer import Rewrite
from learnings.hosts.registry import choose_inert_name
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import LOG_FOLDER, UPSTREAM_FOLDER
from learnings.promote.bullets import Block, find_blocks
from learnings.promote.excerpts import make_text_key
from learnings.promote.managed_text import find_generated_notice, find_managed_blocks, is_managed
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal
from learnings.promote.rules import copy_for_undo, read_boot_file
from learnings.promote.targets import require_affordable, require_scannable, validate_source

# The path, with the folder before it and the file after it, if it has them.
_OLD_PATH = (
    r"(?P<lead>(?P<parent>[^\s/\\`'\"(]{0,80})[/\\]|(?<![A-Za-z0-9])(?<![A-Za-z0-9]_))\.learnings(?![A-Za-z0-9-]|_\w)"
    r"(?:/(?P<file>[\w-]+\.md\b))?"
)
# Rewording "never write to .learnings/" would forbid the new folder.
_WARNS_OFF = (
    r"(?i)(?:(?:\bnever|\bdo not|\bdon.t|\bmust not|no longer)(?!\s+(?:forget|skip|ignore|miss|delete|erase|overwrite))"
    r"(?:\s+\w+)?(?:\s+(?:to|in))?"
    r"|(?:,\s+not|instead of)(?:\s+(?:to|in))?|(?:不要|不再|别|禁止)(?!忘|跳过|忽略|删|覆盖)\w{0,4})\s*\W?\Z"
)


class OldOrder(NamedTuple):
    """A line that sends the agent to the old folder."""

    line: Block
    reworded: str
    rule: Block | None  # the approved rule that it is part of, which only another rule may replace


def reword_paths(text: str, root: Path) -> str:
    """The text with the new folder, except where it warns off the old one, or means another project's."""

    def reword(path: re.Match[str]) -> str:
        is_warned_off = re.compile(_WARNS_OFF).search(text, max(path.start() - 60, 0), path.start())
        is_anothers = _is_another_folder(path["parent"] or "", root) and not _leads_to(text[: path.end("parent")], root)
        if is_warned_off or is_anothers:
            return path[0]
        return path["lead"] + LOG_FOLDER + (f"/{choose_inert_name(path['file'])}" if path["file"] else "")

    return re.sub(_OLD_PATH, reword, text) if UPSTREAM_FOLDER in text else text


def _is_another_folder(written: str, root: Path) -> bool:
    """Whether the text before a slash ends in a folder's name, and not in ours, a dot, a variable or a placeholder."""
    name = re.split(r"[^A-Za-z0-9_.~$-]", written)[-1]
    if name == "~":
        return root != Path.home()
    is_placeholder = (
        name.startswith(("$", "your-", "your_")) or name.isupper() or (name == "workspace" and name not in root.name)
    )
    return name not in ("", ".", root.name) and not is_placeholder


def _leads_to(text: str, root: Path) -> bool:
    """Whether the text ends in a full path to this folder, which may go through a link."""
    path = re.search(r"(?<![\w./])~?/[\w./-]+\Z", text[-300:], re.ASCII)
    return path is not None and is_same_file(Path(path[0]).expanduser(), root)


def find_old_orders(text: str, root: Path) -> list[OldOrder]:
    rules = [block for block in find_blocks(text) if block.markers]
    pairs = zip(_list_lines(text), reword_paths(text, root).split("\n"), strict=True)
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
    orders = [each for each in find_old_orders(old.text, book.workspace.root) if not each.rule]
    orders = [each for each in orders if make_text_key(each.line.raw) in proposed]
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
    warnings = []
    if any(is_managed(find_managed_blocks(old.text), order.line.start) for order in orders):
        warnings.append(f"It changes a block of {name} that another tool rewrites, so the old path may come back.")
    elif find_generated_notice(old.text):
        warnings.append(f"{name} is generated, so change its source too.")
    if proposed - {make_text_key(order.line.raw) for order in orders}:
        warnings.append("Some of its lines have changed since, and stay as they are; `learnings doctor` names them.")
    return Plan(name, (rewrite,), format_unified_diff(name, old.text, new.text), cost, tuple(warnings), undo)


def _plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    name, old = _read_file(book, proposal)
    numbers = proposal.undo.get("lines")
    if proposal.head("hash") != proposal.present_hash or not isinstance(numbers, list):
        remedy = "put its text back yourself, and set its Status to reverted"
        raise LearningsError("damaged", f"{proposal.id} was edited after it was applied; {remedy}")
    by_key = defaultdict(list)
    for line in _list_lines(old.text):
        by_key[make_text_key(line.raw)].append(line)
    edits, warnings = [], []
    for replaced, number in zip(proposal.noted("replaced").split("\n"), numbers, strict=False):
        candidates = by_key[make_text_key(reword_paths(replaced, book.workspace.root))]
        if not candidates or not isinstance(number, int):
            warnings.append(f"Line {number} of {name} has changed since, so it stays as it is.")
            continue
        _, line = min((abs(line.line - number), line) for line in candidates)
        candidates.remove(line)
        edits.append(Edit(line.start, line.end, replaced))
    if not edits:
        return Plan(name, warnings=tuple(warnings))
    new = Source(old.spliced(edits))
    rewrite = Rewrite(book.workspace.root / name, old.data, new.data)
    return Plan(name, (rewrite,), format_unified_diff(name, old.text, new.text), warnings=tuple(warnings))


REWORDING_INSTALLER = Installer(_plan_install, _plan_uninstall)
