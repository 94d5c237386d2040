"""Put notes before the maintainer, and plan what approving them does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.source import Source
from learnings.base.text import format_count, shorten_text
from learnings.extras.knowledge import index
from learnings.extras.knowledge.notes import Note
from learnings.extras.knowledge.shelf import (
    CURRENT,
    FIELD,
    KINDS,
    Shelf,
    make_decision,
    read_decisions,
    read_shelf,
    require_inside,
)
from learnings.gate.writer import Rewrite
from learnings.logs.logbook import Logbook
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal
from learnings.promote.propose import add_proposal
from learnings.promote.safety import find_injection_signs, require_visible
from learnings.record.draft import Draft
from learnings.record.steps import make_amend


def store_notes(draft: Draft, shelf: Shelf, notes: Sequence[Note]) -> Shelf:
    """Plan writing the notes, and return the shelf as it will be. The index can only lose lines by that."""
    after = shelf.with_notes(*notes)
    for note in notes:
        old = shelf.by_key.get(note.key)
        if skipped := next((each for each in shelf.skipped if each.file == note.file), None):
            raise LearningsError(skipped.code, f"cannot write {note.file}: {skipped.message}")
        draft.others.append(Rewrite(require_inside(shelf.workspace, note.file), old.data if old else None, note.data))
    if [note.key for note in index.list_indexed_notes(after)] != [note.key for note in index.list_indexed_notes(shelf)]:
        draft.others += index.plan_index_rewrites(after)
    return after


def ask_approval(draft: Draft, shelf: Shelf, notes: Sequence[Note]) -> Shelf:
    """One proposal for those that have none waiting. A fact takes the place of a waiting one that it supersedes."""
    unasked = [note for note in notes if not shelf.find_decisions(note, "pending")]
    earlier = next(shelf.walk_predecessors(unasked[0]), None) if len(unasked) == 1 else None
    if earlier:
        waiting = [each for each in shelf.find_decisions(earlier, "pending") if each.keys == (earlier.key,)]
        if waiting and earlier.title == unasked[0].title:
            draft.do(make_amend(draft.book, draft.book.find(waiting[0].id), {FIELD: unasked.pop().key}))
    if unasked:
        fields = {"Target": index.FILE, FIELD: ", ".join(note.key for note in unasked)}
        kind = min(note.kind for note in unasked)
        add_proposal(draft, kind, fields, {"Proposed Change": _describe_notes(unasked)}, [])
    return replace(shelf, decisions=read_decisions(draft.book))


def _describe_notes(notes: Sequence[Note]) -> str:
    if len(notes) == 1:
        return shorten_text(notes[0].title, 200)
    by_kind = Counter(note.kind for note in notes)
    counts = [format_count(by_kind[kind], kind) for kind in KINDS if by_kind[kind]]
    return f"{' and '.join(counts)}, starting with: {shorten_text(notes[0].title, 100)}"


def install_notes(book: Logbook, proposal: Proposal) -> Plan:
    """Plan approving the proposal's notes, each exactly as the diff shows it."""
    shelf = read_shelf(book)
    decision = make_decision(proposal)
    named = [shelf.by_key[key] for key in decision.keys if key in shelf.by_key]
    notes = [note for note in named if shelf.find_state(note) in (*CURRENT, "rejected")]
    if not notes:
        remedy = f"`learnings reject {proposal.id}` puts it away"
        raise LearningsError(
            "refused", f"what {proposal.id} names is missing, retired, superseded or expired; {remedy}"
        )
    for note in notes:
        require_visible(note.text, note.file)
    approved = {note.key: note.hash for note in notes}
    rewrites = index.plan_index_rewrites(shelf.with_decision(decision._replace(status="applied", approved=approved)))
    diff = "".join(format_unified_diff(note.file, "", note.text) for note in notes) + _diff_index(rewrites)
    warnings = tuple(warning for note in notes for warning in _list_warnings(shelf, note))
    pairs = list(approved.items())  # as a mapping, `"runbooks/rotate-token": "1fa9…"` would read as a secret
    return Plan(index.FILE, tuple(rewrites), diff, warnings=warnings, undo={"approved": pairs})


def uninstall_notes(book: Logbook, proposal: Proposal) -> Plan:
    shelf = read_shelf(book)
    reverted = make_decision(proposal)._replace(status="reverted")
    rewrites = index.plan_index_rewrites(shelf.with_decision(reverted))
    warning = "The files stay, marked unreviewed. `learnings fact retire ID` takes one out of searches too."
    return Plan(index.FILE, tuple(rewrites), _diff_index(rewrites), warnings=(warning,))


def _diff_index(rewrites: Sequence[Rewrite]) -> str:
    texts = ((Source(each.old or b"").text, Source(each.new or b"").text) for each in rewrites)
    return "".join(format_unified_diff(index.FILE, old, new) for old, new in texts)


def _list_warnings(shelf: Shelf, note: Note) -> list[str]:
    found = [f"{note.name} reads like an injected order: it {sign}." for sign in find_injection_signs(note.text)]
    if note.is_untrusted:
        found.append(f"{note.name} came from an untrusted source.")
    replaced = (each for each in shelf.walk_predecessors(note) if shelf.find_state(each) == "reviewed")
    return found + [f"{note.name} supersedes {each.name}: {shorten_text(each.title, 80)}" for each in replaced]
