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
from learnings.promote.bullets import MARKER, Block, blocks, insertion, loosely, removal
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal, proposals_of
from learnings.promote.safety import injection_signs, require_safe
from learnings.promote.standing import StandingRules
from learnings.promote.targets import affordable_cost, allowed_target
from learnings.record.draft import Condition


def _install(book: Logbook, proposal: Proposal) -> Plan:
    if not MARKER.fullmatch(proposal.marker):
        raise LearningsError("refused", f"{proposal.id} has no PROMO ID for its marker; give it one in its heading")
    require_safe(proposal.text)
    require_safe(proposal.section, "the section")
    if re.fullmatch(r"<[^<>]*>", proposal.rule):
        raise LearningsError("refused", f"{proposal.id} still has its template's placeholder; write the rule there")
    name, old = _target(book, proposal)
    source = Source(old or b"")
    if source.is_wide:
        raise LearningsError("refused", f"{name} is UTF-16, which OpenClaw cannot read; save it as UTF-8")
    edits, undo = _adding(book, source, name, proposal)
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
        Condition(name, proposal.marker, True) if edits else None,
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


def _adding(book: Logbook, source: Source, name: str, proposal: Proposal) -> tuple[list[Edit], dict[str, str]]:
    if pasted := _pasted(source.text, name, proposal):
        edits = [] if pasted.markers else [_in_place_of(pasted, proposal)]
        if not proposal.replaces:
            return edits, {"pasted": "yes"}
        rest = source.text[: pasted.start] + " " * len(pasted.raw) + source.text[pasted.end :]
        if not _holding(rest, proposal.replaces):
            return edits, {"pasted": "yes", "replaced": _line_that_was(book, proposal)}
        block = replaced_block(rest, proposal.replaces, name)
        return [*edits, removal(source.text, block, [])], {"pasted": "yes", "replaced": _kept(source, block, name)}
    if proposal.replaces:
        block = replaced_block(source.text, proposal.replaces, name)
        return [_in_place_of(block, proposal)], {"replaced": _kept(source, block, name)}
    position, before, after = insertion(source.text, proposal.section)
    return [Edit(position, position, before + proposal.bullet + after)], {"before": before, "after": after}


def _in_place_of(block: Block, proposal: Proposal) -> Edit:
    return Edit(block.start, block.end, f"{block.lead}{proposal.rule} {proposal.marker}")


def _pasted(text: str, name: str, proposal: Proposal) -> Block | None:
    found = blocks(text)
    if marked := next((block for block in found if proposal.id in block.markers), None):
        if marked.words != proposal.rule:
            problem = f"{name}:{marked.line} has this proposal's marker on other words"
            raise LearningsError("refused", f"{problem}; make the line and the proposal agree")
        return marked
    pasted = next((block for block in found if loosely(block.words) == loosely(proposal.rule)), None)
    if pasted and pasted.markers:
        raise LearningsError("refused", f"{name}:{pasted.line} is this rule already; reject the proposal")
    return pasted


def _line_that_was(book: Logbook, proposal: Proposal) -> str:
    """What a pasted rule was pasted over."""
    require_safe(words := _quoted_words(proposal.replaces), "what it replaces")
    earlier = (each.bullet for each in proposals_of(book, "applied") if words in (each.rule, each.id))
    return next(earlier, f"- {words}")


def _kept(source: Source, block: Block, name: str) -> str:
    """The block with its own line ends, for `revert`."""
    written = source.data[source.byte_at(block.start) : source.byte_at(block.end)]
    if find_secrets(block.raw) or re.sub(rb"\r\n?", b"\n", written) != block.raw.encode():
        problem = f"{name}:{block.line} holds a secret or is not UTF-8, so it cannot be kept for undoing"
        raise LearningsError("refused", f"{problem}; remove it by hand")
    return written.decode()


def _quoted_words(replaces: str) -> str:
    return one_line(re.sub(r"^[-*+] |<!--.*?-->", "", replaces))


def _holding(text: str, replaces: str) -> list[Block]:
    words, found = _quoted_words(replaces), blocks(text)
    matching = [block for block in found if words in (block.words, *block.markers)]
    return matching or [block for block in found if words and words in block.words]


def replaced_block(text: str, replaces: str, name: str) -> Block:
    """The one bullet or paragraph that has these words, or this proposal's marker."""
    if len(matching := _holding(text, replaces)) != 1:
        problem = f"{len(matching)} lines of {name} hold" if matching else f"no line of {name} holds"
        words = shorten(_quoted_words(replaces), 60)
        raise LearningsError("no-such-rule", f"{problem} the text to replace, {words!r}; quote one exactly")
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
    others = (each for each in applied if each.id != proposal.id)
    return next((each for each in others if proposal.id in MARKER.findall(each.noted("replaced"))), None)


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
    # A rule that joined a list may be the last of it now, and takes along what the first one brought.
    kin = [proposal, *(proposals_of(book, "reverted") if proposal.noted("before") == "\n" else ())]
    surroundings = [(each.noted("before"), each.noted("after")) for each in kin]
    edits = [removal(source.text, block, _layout_only(surroundings)) for block in own]
    if replaced and own:
        edits[0] = Edit(own[0].start, own[0].end, replaced.encode())
    elif replaced and one_line(replaced) not in one_line(source.text):
        position, before, after = insertion(source.text, proposal.section)
        edits = [Edit(position, position, before + Source(replaced.encode()).text + after)]
    if not own:
        warnings.append(f"The rule is no longer in {name}.")
    new = source.spliced(edits)
    is_gone = not new and (old is None or any(each.undo.get("created") for each in kin))
    return Plan(
        name,
        (Rewrite(book.workspace.root / name, old, None if is_gone else new),),
        unified_diff(name, source.text, Source(new).text) if edits else "",
        warnings=tuple(warnings),
        condition=Condition(name, proposal.marker, False),
    )


def _layout_only(surroundings: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """An edited note must not make `revert` delete other text."""
    return [pair for pair in surroundings if re.fullmatch(r"\n*(?:## .*\n\n)?", pair[0]) and pair[1] in ("", "\n")]


RULE_INSTALLER = Installer(_install, _uninstall)
