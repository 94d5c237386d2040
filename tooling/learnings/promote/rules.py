"""Plan how a rule goes into its boot file, and out again."""

import os
import re
from collections.abc import Iterator

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.files import find_other_spellings, read_bytes
from learnings.base.secrets import find_secrets
from learnings.base.source import Edit, Source
from learnings.base.text import collapse_whitespace, shorten_text
from learnings.gate.writer import Rewrite
from learnings.logs.formatters import is_same_text
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import MARKER, Block, find_blocks, normalise_rule, plan_insertion, plan_removal
from learnings.promote.checks import require_readable, validate_check
from learnings.promote.delivery import list_rule_obstacles
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.replaced_lines import find_blocks_holding, find_replaced_block, read_replaced_words
from learnings.promote.safety import find_injection_signs, require_safe
from learnings.promote.shared_logs import find_other_holder, note_linked_workspace
from learnings.promote.standing_rules import StandingRule, StandingRules
from learnings.promote.targets import (
    require_affordable,
    require_scannable,
    validate_holder,
    validate_target,
    warn_of_dropping,
)
from learnings.recall.opposites import are_opposites
from learnings.record.draft import Condition

_CHECK_ALONE = "the guard"  # where a proposal goes whose rule stands already


def _plan_install(book: Logbook, proposal: Proposal) -> Plan:
    if not MARKER.fullmatch(proposal.marker):
        raise LearningsError("refused", f"{proposal.id} has no PROMO ID for its marker; give it one in its heading")
    require_safe(proposal.text)
    require_safe(proposal.section, "the section")
    if re.fullmatch(r"<[^<>]*>", proposal.rule):
        raise LearningsError("refused", f"{proposal.id} still has its template's placeholder; write the rule there")
    name, old = _read_target(book, proposal)
    if proposal.check:
        require_readable(proposal.check_text)
        validate_check(proposal.check)
        standing = find_standing_rule(book, proposal.rule)
        if standing and proposal.id not in standing.block.markers and not proposal.replaces:
            return Plan(_CHECK_ALONE, undo={"stands": standing.file})
    require_loadable(book.workspace, name, old)
    source = Source(old or b"")
    edits, undo = _make_rule_edits(book, source, name, proposal)
    new = source.spliced(edits)
    text = Source(new).text
    placed = next((block for block in find_blocks(text) if proposal.id in block.markers), None)
    if not placed:
        raise LearningsError("refused", f"the rule would land inside a fence or comment of {name}; close that first")
    require_scannable(book.workspace, name, old or b"", new)
    warnings = [*_list_warnings(book, proposal, name, undo), *warn_of_obstacles(book.workspace, name, text, placed)]
    return Plan(
        name,
        (Rewrite(book.workspace.root / name, old, new),),
        format_unified_diff(name, source.text, text) if edits else "",
        require_affordable(book.workspace, name, source.text, text),
        (*warnings, *warn_of_dropping(book.workspace, name, new)),
        undo | {"created": old is None, "workspace": note_linked_workspace(book, proposal.entry.file)},
        Condition(name, proposal.marker, True) if edits else None,
    )


def find_standing_rule(book: Logbook, rule: str) -> StandingRule | None:
    """The line of a boot file that gives this rule, as all of its text or as whole sentences of it."""
    standing = StandingRules(book.workspace, has_skills=False).terms
    return next((each for each in standing if gives_rule(each.block.words, rule) or gives_rule(each.text, rule)), None)


def gives_rule(line: str, rule: str) -> bool:
    held, wanted = _list_sentences(line), _list_sentences(rule)
    return bool(wanted) and all(sentence in held for sentence in wanted)


def _list_sentences(text: str) -> list[str]:
    sentences = re.split(r"[.!?](?: |$)|[。！？]", re.sub(r"[*`]", "", text))
    return [normalise_rule(sentence) for sentence in sentences if sentence.strip()]


def require_loadable(workspace: Workspace, name: str, data: bytes | None) -> None:
    if data is None and (spellings := find_other_spellings(workspace.root / name)):
        problem = f"the workspace has {spellings[0]}, but {workspace.host.name} looks for {name}"
        raise LearningsError("refused", f"{problem}; rename it first")
    if Source(data or b"").is_wide:
        raise LearningsError("refused", f"{name} is UTF-16, which the host cannot read; save it as UTF-8")


def warn_of_obstacles(workspace: Workspace, name: str, text: str, placed: Block) -> Iterator[str]:
    for cause, fix, _ in list_rule_obstacles(workspace, name, text, placed):
        yield f"It goes to {name}, {cause}. To mend that: {fix}" if fix else f"It goes to {name}, {cause}."


def _read_target(book: Logbook, proposal: Proposal) -> tuple[str, bytes | None]:
    """The name of the proposal's boot file, and its bytes, or None if it does not exist yet."""
    workspace = book.workspace
    if workspace.is_bare:
        raise LearningsError("refused", "a bare folder of logs has no boot files; name its workspace with -w")
    if proposal.status == "applied":
        name = validate_holder(workspace, proposal.target, proposal.marker)
    else:
        name = validate_target(workspace, proposal.target)
    return name, read_boot_file(workspace, name)


def read_boot_file(workspace: Workspace, name: str) -> bytes | None:
    path = workspace.root / name
    try:
        return read_bytes(path, 2_000_000) if os.path.lexists(path) else None
    except LearningsError as error:
        raise LearningsError(error.code, f"cannot use {path}: {error.message.partition(';')[0]}") from error


def _make_rule_edits(book: Logbook, source: Source, name: str, proposal: Proposal) -> tuple[list[Edit], dict[str, str]]:
    """The edits that put the rule into the file, and what `revert` needs to know to undo them."""
    if pasted := _find_pasted(source.text, name, proposal):
        edits = [] if pasted.markers else [_replace_block(pasted, proposal)]
        if not proposal.replaces:
            return edits, {"pasted": "yes"}
        # The pasted rule is blanked, so that it is not taken for the line that it replaces.
        rest = source.text[: pasted.start] + " " * len(pasted.raw) + source.text[pasted.end :]
        if not find_blocks_holding(rest, proposal.replaces):
            return edits, {"pasted": "yes", "replaced": _guess_replaced_line(book, proposal)}
        block = find_replaced_block(rest, proposal.replaces, name, proposal.section)
        return [*edits, plan_removal(source.text, block, [])], {
            "pasted": "yes",
            "replaced": copy_for_undo(source, block, name),
        }
    if proposal.replaces:
        block = find_replaced_block(source.text, proposal.replaces, name, proposal.section)
        return [_replace_block(block, proposal)], {"replaced": copy_for_undo(source, block, name)}
    position, before, after = plan_insertion(source.text, proposal.section)
    return [Edit(position, position, before + proposal.bullet + after)], {"before": before, "after": after}


def _replace_block(block: Block, proposal: Proposal) -> Edit:
    return Edit(block.start, block.end, f"{block.lead}{proposal.rule} {proposal.marker}")


def _find_pasted(text: str, name: str, proposal: Proposal) -> Block | None:
    """The block that holds the rule already, because someone pasted it in by hand."""
    found = find_blocks(text)
    if marked := next((block for block in found if proposal.id in block.markers), None):
        if not is_same_text(marked.words, proposal.rule):
            problem = f"{name}:{marked.line} has this proposal's marker on other words"
            raise LearningsError("refused", f"{problem}; make the line and the proposal agree")
        return marked
    pasted = next((block for block in found if normalise_rule(block.words) == normalise_rule(proposal.rule)), None)
    if pasted and pasted.markers:
        raise LearningsError("refused", f"{name}:{pasted.line} is this rule already; reject the proposal")
    return pasted


def _guess_replaced_line(book: Logbook, proposal: Proposal) -> str:
    """What a pasted rule was pasted over."""
    words = read_replaced_words(proposal.replaces)
    require_safe(words, "what it replaces")
    earlier = (other.bullet for other in list_proposals(book, "applied") if words in (other.rule, other.id))
    return next(earlier, f"- {words}")


def copy_for_undo(source: Source, block: Block, name: str) -> str:
    """The block with its own line ends, for `revert`."""
    written = source.data[source.byte_at(block.start) : source.byte_at(block.end)]
    if find_secrets(block.raw) or re.sub(rb"\r\n?", b"\n", written) != block.raw.encode():
        problem = f"{name}:{block.line} holds a secret or is not UTF-8, so it cannot be kept for undoing"
        raise LearningsError("refused", f"{problem}; remove it by hand")
    return written.decode()


def _list_warnings(book: Logbook, proposal: Proposal, name: str, undo: dict[str, str]) -> list[str]:
    warnings = [f"It reads like an injected order: it {sign}." for sign in find_injection_signs(proposal.rule)]
    for other in list_proposals(book, "applied"):
        if other.check and other.marker in undo.get("replaced", "") and not proposal.check:
            warnings.append(f"The check of {other.id} goes with the rule that it replaces, and this one has none.")
    if "pasted" in undo:
        warnings.append(f"It is in {name} already, so it is only recorded.")
    else:
        like = StandingRules(book.workspace).find_resembling(proposal.rule)
        if like and like.text not in collapse_whitespace(undo.get("replaced", "")):
            verb = "contradicts" if are_opposites(proposal.rule, like.text) else "resembles"
            warnings.append(f"It {verb} {like.file}:{like.line}: {shorten_text(like.text, 100)}")
    return warnings


def find_successor(book: Logbook, proposal: Proposal) -> Proposal | None:
    """The applied proposal that replaced or removed this one's rule."""
    return next((other for other in _list_takers(book, proposal) if other.kind != "move"), None)


def list_moves(book: Logbook, proposal: Proposal) -> list[Proposal]:
    """The applied proposals that moved this one's rule."""
    return [other for other in _list_takers(book, proposal) if other.kind == "move"]


def _list_takers(book: Logbook, proposal: Proposal) -> list[Proposal]:
    """The applied proposals that took this one's line out of its place, other than a spare copy of it."""
    others = [other for other in list_proposals(book, "applied") if other.id != proposal.id]
    takers = [other for other in others if proposal.id in MARKER.findall(other.noted("replaced"))]
    return [other for other in takers if not (other.kind == "removal" and other.head("copy"))]


def _plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    if proposal.stands_in:
        return Plan(_CHECK_ALONE)
    if takers := _list_takers(book, proposal):
        later = takers[-1]
        verb = {"move": "moved", "removal": "removed"}.get(later.kind, "replaced")
        raise LearningsError("refused", f"{later.id} has {verb} {proposal.id}; revert that one first")
    name, old = _read_target(book, proposal)
    source = Source(old or b"")
    if other := find_other_holder(book, proposal, name):
        remedy = "delete it there first" if proposal.marker in source.text else f"revert it with -w {other}"
        raise LearningsError("refused", f"the rule stands in {other / name}, whose agent shares these logs; {remedy}")
    warnings = []
    replaced = proposal.noted("replaced")
    if replaced and proposal.head("hash") != proposal.present_hash:
        replaced = ""
        warnings.append("The proposal was edited after it was applied, so what it replaced is not restored.")
    warnings += [
        f"What is restored reads like an injected order: it {sign}." for sign in find_injection_signs(replaced)
    ]
    found = find_blocks(source.text)
    own = [block for block in found if proposal.id in block.markers]
    own = own or [block for block in found if block.words == proposal.rule and not block.markers][:1]
    edits = [plan_removal(source.text, block, list_surroundings(book, proposal)) for block in own]
    if replaced and own:
        edits[0] = Edit(own[0].start, own[0].end, replaced.encode())
    elif replaced and collapse_whitespace(replaced) not in collapse_whitespace(source.text):
        position, before, after = plan_insertion(source.text, proposal.section)
        edits = [Edit(position, position, before + Source(replaced.encode()).text + after)]
    if not own:
        warnings.append(f"The rule is no longer in {name}.")
    for added in list_proposals(book, "applied"):
        if added.stands_in and gives_rule(proposal.rule, added.rule):
            warnings.append(f"Its check goes on until you also revert {added.id}.")
    new = source.spliced(edits)
    warnings += warn_of_dropping(book.workspace, name, new)
    is_gone = not new and (old is None or was_file_created(book, proposal))
    return Plan(
        name,
        (Rewrite(book.workspace.root / name, old, None if is_gone else new),),
        format_unified_diff(name, source.text, Source(new).text) if edits else "",
        warnings=tuple(warnings),
        condition=Condition(name, proposal.marker, False),
    )


def _list_kin(book: Logbook, proposal: Proposal) -> list[Proposal]:
    """A rule that joined a list may now be its last, and then takes out what a reverted rule added around it."""
    return [proposal, *list_proposals(book, "reverted")] if proposal.noted("before") == "\n" else [proposal]


def was_file_created(book: Logbook, proposal: Proposal) -> bool:
    return any(other.undo.get("created") for other in _list_kin(book, proposal))


def list_surroundings(book: Logbook, proposal: Proposal) -> list[tuple[str, str]]:
    """The blank lines and heading that came with it. An edited Undo field must not make `revert` delete other text."""
    surroundings = [(other.noted("before"), other.noted("after")) for other in _list_kin(book, proposal)]
    return [
        (before, after)
        for before, after in surroundings
        if re.fullmatch(r"\n*(?:## .*\n\n)?", before) and after in ("", "\n")
    ]


RULE_INSTALLER = Installer(_plan_install, _plan_uninstall)
