"""Plan how a rule goes into its boot file, and out again."""

import os
import re

from learnings.base.diffs import unified_diff
from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.secrets import find_secrets
from learnings.base.source import Edit, Source
from learnings.base.text import one_line, shorten
from learnings.base.writer import Rewrite
from learnings.hosts.boot import reach
from learnings.logs.logbook import Logbook
from learnings.promote.bullets import Block, blocks, insertion, removal
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal, proposals_of
from learnings.promote.safety import injection_signs, require_safe
from learnings.promote.standing import StandingRules
from learnings.promote.targets import affordable_cost, allowed_target
from learnings.record.draft import Condition


def _install(book: Logbook, proposal: Proposal) -> Plan:
    if not re.fullmatch(r"PROMO-[\w-]+", proposal.id):
        raise LearningsError("refused", f"{proposal.id} has no PROMO ID for its marker; give it one in its heading")
    require_safe(proposal.text)
    require_safe(proposal.section, "the section")
    name, old = _target(book, proposal)
    source = Source(old or b"")
    if source.is_wide:
        raise LearningsError("refused", f"{name} is UTF-16, which OpenClaw cannot read; save it as UTF-8")
    edits, undo = _adding(source, name, proposal)
    new = source.spliced(edits)
    text = Source(new).text
    if not any(proposal.id in block.markers for block in blocks(text)):
        raise LearningsError("refused", f"the rule would land inside a fence or comment of {name}; close that first")
    return Plan(
        name,
        (Rewrite(book.workspace.root / name, old, new),),
        unified_diff(name, source.text, text) if edits else "",
        affordable_cost(book.workspace, name, source.text, text),
        tuple(_warnings(book, proposal, name, undo)),
        undo | {"created": old is None},
        Condition(name, proposal.id, True),
    )


def _target(book: Logbook, proposal: Proposal) -> tuple[str, bytes | None]:
    if book.workspace.is_bare:
        raise LearningsError("refused", "a bare folder of logs has no boot files; name its workspace with -w")
    name = allowed_target(book.workspace, proposal.target)
    path = book.workspace.root / name
    try:
        return name, read_bytes(path, 2_000_000) if os.path.lexists(path) else None
    except LearningsError as error:
        raise LearningsError(error.code, f"cannot use {path}: {error.message.partition(';')[0]}") from error


def _adding(source: Source, name: str, proposal: Proposal) -> tuple[list[Edit], dict[str, str]]:
    found = blocks(source.text)
    if marked := next((block for block in found if proposal.id in block.markers), None):
        if marked.words != proposal.rule:
            problem = f"{name}:{marked.line} has this proposal's marker on other words"
            raise LearningsError("refused", f"{problem}; make the line and the proposal agree")
        return [], {"pasted": "yes"}
    if pasted := next((block for block in found if block.words.casefold() == proposal.rule.casefold()), None):
        if pasted.markers:
            raise LearningsError("refused", f"{name}:{pasted.line} is this rule already; reject the proposal")
        return [Edit(pasted.start, pasted.end, proposal.bullet)], {"pasted": "yes"}
    if proposal.replaces:
        block = replaced_block(source.text, proposal.replaces, name)
        is_utf8 = source.data[source.byte_at(block.start) :].startswith(block.raw.partition("\n")[0].encode())
        if find_secrets(block.raw) or not is_utf8:
            raise LearningsError("refused", f"{name}:{block.line} cannot be kept for undoing; remove it by hand")
        indent = block.raw[: len(block.raw) - len(block.raw.lstrip())]
        return [Edit(block.start, block.end, indent + proposal.bullet)], {"replaced": block.raw}
    position, before, after = insertion(source.text, proposal.section)
    return [Edit(position, position, before + proposal.bullet + after)], {"before": before, "after": after}


def replaced_block(text: str, replaces: str, name: str) -> Block:
    """The one bullet or paragraph that has these words, or this proposal's marker."""
    words = one_line(re.sub(r"^[-*+] |<!--.*?-->", "", replaces))
    found = blocks(text)
    matching = [block for block in found if words in (block.words, *block.markers)]
    matching = matching or [block for block in found if words and words in block.words]
    if len(matching) != 1:
        problem = f"{len(matching)} lines of {name} hold" if matching else f"no line of {name} holds"
        raise LearningsError(
            "no-such-rule", f"{problem} the text to replace, {shorten(words, 60)!r}; quote one exactly"
        )
    return matching[0]


def _warnings(book: Logbook, proposal: Proposal, name: str, undo: dict[str, str]) -> list[str]:
    warnings = [f"It reads like an injected order: it {sign}." for sign in injection_signs(proposal.rule)]
    if "pasted" in undo:
        warnings.append(f"It is in {name} already, so it is only recorded.")
    elif (like := StandingRules(book.workspace).resembling(proposal.rule)) and (
        like.text not in one_line(undo.get("replaced", ""))
    ):
        warnings.append(f"It resembles {like.file}:{like.line}: {shorten(like.text, 100)}")
    if limit := reach(name):
        warnings.append(f"It goes to {name}, {limit}.")
    return warnings


def successor(book: Logbook, proposal: Proposal) -> Proposal | None:
    """The applied rule that took this one's place."""
    applied = proposals_of(book, "applied")
    return next((each for each in applied if each.id != proposal.id and proposal.id in each.noted("replaced")), None)


def _uninstall(book: Logbook, proposal: Proposal) -> Plan:
    if later := successor(book, proposal):
        raise LearningsError("refused", f"{later.id} has replaced {proposal.id}; revert that one first")
    name, old = _target(book, proposal)
    source, warnings = Source(old or b""), []
    replaced = proposal.noted("replaced")
    if replaced and proposal.head("hash") != proposal.present_hash:
        replaced = ""
        warnings.append("The proposal was edited after it was applied, so what it replaced is not restored.")
    warnings += [f"What is restored reads like an injected order: it {sign}." for sign in injection_signs(replaced)]
    found = blocks(source.text)
    own = [block for block in found if proposal.id in block.markers]
    own = own or [block for block in found if block.words == proposal.rule and not block.markers][:1]
    surroundings = [(each.noted("before"), each.noted("after")) for each in [proposal, *proposals_of(book, "reverted")]]
    edits = [removal(source.text, block, _layout_only(surroundings)) for block in own]
    if replaced and own:
        edits[0] = Edit(own[0].start, own[0].end, replaced)
    elif replaced and replaced not in source.text:
        position, before, after = insertion(source.text, proposal.section)
        edits = [Edit(position, position, before + replaced + after)]
    if not own:
        warnings.append(f"The rule is no longer in {name}.")
    new = source.spliced(edits)
    is_gone = not new and (old is None or bool(proposal.undo.get("created")))
    return Plan(
        name,
        (Rewrite(book.workspace.root / name, old, None if is_gone else new),),
        unified_diff(name, source.text, Source(new).text) if edits else "",
        warnings=tuple(warnings),
        condition=Condition(name, proposal.id, False),
    )


def _layout_only(surroundings: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """An edited note must not make `revert` delete other text."""
    return [pair for pair in surroundings if re.fullmatch(r"\n*(?:## .*\n\n)?", pair[0]) and pair[1] in ("", "\n")]


RULE_INSTALLER = Installer(_install, _uninstall)
