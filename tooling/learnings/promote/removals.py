"""Plan how text leaves a boot file, for good or for another place, and how it comes back."""

from collections.abc import Iterator
from typing import Any

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.source import Edit, Source
from learnings.base.text import shorten_text
from learnings.gate.boot_files import is_same_file
from learnings.gate.writer import Rewrite
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import simplify_name
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block, Insertion, list_headings, plan_insertion, plan_removal
from learnings.promote.excerpts import Excerpt, find_copies, make_text_key, plan_cut
from learnings.promote.gaps import describe_gap, find_gap, hash_lines, read_gap
from learnings.promote.instructions import is_forbidding, is_scoping
from learnings.promote.managed_text import find_managed_blocks, is_managed
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal, list_proposals
from learnings.promote.rules import (
    copy_for_undo,
    list_surroundings,
    read_boot_file,
    require_loadable,
    warn_of_obstacles,
    was_file_created,
)
from learnings.promote.safety import find_injection_signs, require_safe, require_visible
from learnings.promote.shared_logs import find_other_applier, note_linked_workspace
from learnings.promote.targets import (
    Cost,
    compute_boot_limits,
    is_cut_off,
    measure_loaded_length,
    require_affordable,
    require_scannable,
    validate_source,
    validate_target,
    warn_of_dropping,
)


class _Files:
    """The boot files of one plan, as they are and as they will be."""

    def __init__(self, workspace: Workspace, *names: str) -> None:
        self.workspace = workspace
        self.old = {name: read_boot_file(workspace, name) for name in names}
        self.new = dict(self.old)

    def read(self, name: str) -> Source:
        return Source(self.new[name] or b"")

    def read_original(self, name: str) -> str:
        return Source(self.old[name] or b"").text

    def edit(self, name: str, edit: Edit) -> None:
        self.new[name] = self.read(name).spliced([edit])

    def finish(self, *order: str) -> tuple[tuple[Rewrite, ...], str]:
        """The rewrites and their diff. The file that gains the text must come first, so that a crash loses none."""
        changed = [name for name in dict.fromkeys(order) if self.old[name] != self.new[name]]
        rewrites = (Rewrite(self.workspace.root / name, self.old[name], self.new[name]) for name in changed)
        diffs = (format_unified_diff(name, self.read_original(name), self.read(name).text) for name in changed)
        return tuple(rewrites), "".join(diffs)


def _name_files(workspace: Workspace, proposal: Proposal) -> tuple[str, str]:
    """The file that the text leaves and the one that it goes to, which are the same for a removal."""
    source = validate_source(workspace, proposal.source)
    target = validate_target(workspace, proposal.target) if proposal.kind == "move" else source
    return target if is_same_file(workspace.root / source, workspace.root / target) else source, target


def _plan_install(book: Logbook, proposal: Proposal) -> Plan:
    workspace = book.workspace
    source, target = _name_files(workspace, proposal)
    files = _Files(workspace, source, target)
    original = files.read(source)
    excerpt = _find_excerpt(original.text, source, proposal)
    cut = plan_cut(original.text, excerpt.block)
    lines = excerpt.block._replace(end=cut.end, raw=original.text[cut.start : cut.end])
    files.edit(source, cut)
    undo: dict[str, Any] = {
        "replaced": copy_for_undo(original, lines, source),
        "gap": describe_gap(files.read(source).text, cut.start),
        "workspace": note_linked_workspace(book, proposal.entry.file),
    }
    warnings = list(_warn_of_source(original.text, source, excerpt, proposal))
    if proposal.kind == "removal" and not proposal.head("copy"):
        checked = [other for other in list_proposals(book, "applied") if other.check and other.marker in excerpt.text]
        warnings += [f"The check of {other.id} goes with its rule." for other in checked]
    if proposal.kind == "move":
        _require_movable(workspace, files, source, target, excerpt, proposal)
        if source != target and _is_there_already(files.read(target).text, proposal):
            warnings.append(f"It is in {target} already, so it is only taken out of {source}.")
        else:
            insertion, placed = _put_in_loaded_place(files, target, excerpt.bullet, proposal.section)
            undo |= {"before": insertion.before, "after": insertion.after, "created": files.old[target] is None}
            warnings += _warn_of_arrival(files, source, target, placed)
    rewrites, diff = files.finish(target, source)
    return Plan(target, rewrites, diff, _measure_cost(files, source, target), tuple(warnings), undo)


def _is_there_already(text: str, proposal: Proposal) -> bool:
    """The same words under "Discord" are no copy of a rule for WhatsApp."""
    headings = [copy.heading for copy in find_copies(text, proposal.excerpt)]
    return any(each == proposal.section or not (is_scoping(each) or is_forbidding(each)) for each in headings)


def _find_excerpt(text: str, name: str, proposal: Proposal) -> Excerpt:
    """By its words. Its heading and Copy field only choose between several that have the same."""
    copies = find_copies(text, proposal.excerpt)
    number = proposal.head("copy")
    if len(copies) == 1 and not number:
        return copies[0]
    under = [copy for copy in copies if simplify_name(copy.heading) == simplify_name(proposal.head("under"))]
    numbered = {str(index): copy for index, copy in enumerate(under, 1)}
    if found := numbered.get(number or "1"):
        return found
    words = shorten_text(proposal.excerpt_words, 60)
    problem = f"no longer holds {words!r} in that place" if copies else f"no longer holds {words!r} as it was proposed"
    raise LearningsError("no-such-rule", f"{name} {problem}; reject {proposal.id}, and propose it anew if need be")


def _warn_of_source(text: str, name: str, excerpt: Excerpt, proposal: Proposal) -> Iterator[str]:
    if is_managed(find_managed_blocks(text), excerpt.block.start):
        yield f"It is inside a block of {name} that another tool rewrites, so it may come back."
    if proposal.kind == "move" and is_forbidding(excerpt.heading) and not is_forbidding(proposal.section):
        yield f"Its heading, {excerpt.heading!r}, forbids it. Under {proposal.section!r}, it may read as an order."
    if proposal.kind == "removal" and proposal.head("copy") and len(find_copies(text, proposal.excerpt)) == 1:
        yield f"{name} held it more than once when this was proposed, but this is now the last copy."


def _require_movable(
    workspace: Workspace, files: _Files, source: str, target: str, excerpt: Excerpt, proposal: Proposal
) -> None:
    require_visible(excerpt.text, "the text")
    require_safe(proposal.section, "the section")
    require_loadable(workspace, target, files.old[target])
    place = f"{source}:{excerpt.block.line}"
    is_there = source == target and simplify_name(excerpt.heading) == simplify_name(proposal.section)
    if is_there and not is_cut_off(workspace, source, files.read_original(source), excerpt.block):
        raise LearningsError("refused", f"{place} is under {excerpt.heading} already, and is not cut off")


def _put_in_loaded_place(files: _Files, name: str, bullet: str, section: str) -> tuple[Insertion, Block]:
    text = files.read(name).text
    for insertion in _list_insertions(text, section):
        if bullet.startswith("|") and insertion.before == "\n":  # a table cannot follow a bullet directly
            insertion = insertion._replace(before="\n\n")
        position, before, after = insertion
        new = text[:position] + before + bullet + after + text[position:]
        start = position + len(before)
        placed = next((copy.block for copy in find_copies(new, bullet) if copy.block.start == start), None)
        is_own_text = not is_managed(find_managed_blocks(new), start)
        if placed and is_own_text and not is_cut_off(files.workspace, name, new, placed):
            files.edit(name, Edit(position, position, before + bullet + after))
            return insertion, placed
    problem = f"{name} has no place where {files.workspace.host.name} would load the text"
    raise LearningsError("refused", f"{problem}; shorten the file, and close any open fence or comment")


def _list_insertions(text: str, section: str) -> Iterator[Insertion]:
    """The section's end; then, since a host keeps both ends of an overlong file, a new section at either."""
    yield plan_insertion(text, section)
    if first := next((position for position, _ in list_headings(text) if text[:position].strip()), None):
        yield plan_insertion(text[:first], section)
    yield Insertion(len(text.rstrip("\n")), f"\n\n## {section}\n\n", "" if text.endswith("\n") else "\n")


def _warn_of_arrival(files: _Files, source: str, target: str, placed: Block) -> Iterator[str]:
    workspace, new = files.workspace, files.read(target)
    yield from (f"It reads like an injected order: it {sign}." for sign in find_injection_signs(placed.words))
    yield from warn_of_obstacles(workspace, target, new.text, placed)
    yield from warn_of_dropping(workspace, target, new.data)
    if source != target and (sessions := workspace.host.boot_files.get(source)):
        yield f"It will also be read in {', '.join(sessions)}, where {source} is not."
    limit = compute_boot_limits(workspace).get(target)
    if limit and measure_loaded_length(workspace, target, new.text) > limit:
        yield f"{target} is still too long, so other text may be cut off in its place."


def _measure_cost(files: _Files, source: str, target: str) -> Cost | None:
    """None if no loaded file changes. A move is refused if its new file cannot take it."""
    workspace = files.workspace
    texts = {name: (files.read_original(name), files.read(name).text) for name in (source, target)}
    if source != target and files.old[target] != files.new[target]:
        require_scannable(workspace, target, files.old[target] or b"", files.new[target] or b"")
        require_affordable(workspace, target, *texts[target])
    loaded = [pair for name, pair in texts.items() if name in workspace.host.boot_files]
    if not loaded:
        return None
    characters = sum(len(new) - len(old) for old, new in loaded)
    tokens = sum(estimate_tokens(new) - estimate_tokens(old) for old, new in loaded)
    length = measure_loaded_length(workspace, target, texts[target][1])
    return Cost(target, characters, tokens, length, compute_boot_limits(workspace).get(target))


def _plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    workspace = book.workspace
    source, target = _name_files(workspace, proposal)
    if other := find_other_applier(book, proposal):
        problem = f"{proposal.id} was applied in {other}, whose agent shares these logs"
        raise LearningsError("refused", f"{problem}; revert it with -w {other}")
    lines = proposal.noted("replaced")
    if not lines or proposal.head("hash") != proposal.present_hash:
        remedy = "put its text back yourself, and set its Status to reverted"
        raise LearningsError("damaged", f"{proposal.id} was edited after it was applied; {remedy}")
    files = _Files(workspace, source, target)
    warnings = [f"What is restored reads like an injected order: it {sign}." for sign in find_injection_signs(lines)]
    if proposal.noted("before") and not _take_back(book, files, target, proposal):
        warnings.append(f"The text is no longer in {target} as it was moved, so that file stays as it is.")
    if find_copies(files.read(source).text, proposal.excerpt) and not proposal.head("copy"):
        warnings.append(f"It is back in {source} already.")
    else:
        _put_back(book, files, source, proposal)
    warnings += warn_of_dropping(workspace, source, files.read(source).data)
    return Plan(source, *files.finish(source, target), warnings=tuple(warnings))


def _take_back(book: Logbook, files: _Files, name: str, proposal: Proposal) -> bool:
    """Take the moved text out of its new place. False if it is not there."""
    text = files.read(name).text
    copies = find_copies(text, proposal.excerpt)
    copies = [copy for copy in copies if simplify_name(copy.heading) == simplify_name(proposal.section)] or copies
    if not copies:
        _require_unclaimed(book, name, proposal)
        return False
    files.edit(name, plan_removal(text, copies[-1].block, list_surroundings(book, proposal)))
    if not files.new[name] and was_file_created(book, proposal):
        files.new[name] = None
    return True


def _require_unclaimed(book: Logbook, name: str, proposal: Proposal) -> None:
    key = make_text_key(proposal.excerpt)
    for other in list_proposals(book, "applied"):
        taken = make_text_key(other.noted("replaced"))
        if other.id != proposal.id and name == (other.source or other.target) and taken and taken in key:
            raise LearningsError("refused", f"{other.id} has since taken this out of {name}; revert that one first")


def _put_back(book: Logbook, files: _Files, name: str, proposal: Proposal) -> None:
    source = files.read(name)
    text, lines = source.text, proposal.noted("replaced")
    plain = Source(lines.encode()).text
    position = find_gap(text, read_gap(proposal.undo.get("gap")), _list_predecessors(book, proposal))
    if position is None and text.strip():
        position, before, after = plan_insertion(text, proposal.head("under") or proposal.section)
        files.edit(name, Edit(position, position, before + plain.rstrip("\n") + after))
        return
    position = position or 0
    before = "\n" if position and text[position - 1] != "\n" else ""
    after = "\n" if position < len(text) and not plain.endswith("\n") else ""
    pieces: list[str | bytes] = [before, lines.encode(), after]
    files.new[name] = source.spliced(Edit(position, position, piece) for piece in pieces)


def _list_predecessors(book: Logbook, proposal: Proposal) -> set[str]:
    """The lines that reverted proposals have put back, and that stood just above this one's text."""
    first = hash_lines(proposal.noted("replaced"))[:1]
    found: set[str] = set()
    for other in list_proposals(book, "reverted"):
        if other.source == proposal.source and any(line in read_gap(other.undo.get("gap")).below for line in first):
            found.update(hash_lines(other.noted("replaced")))
    return found


REMOVAL_INSTALLER = Installer(_plan_install, _plan_uninstall)
