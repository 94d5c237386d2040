"""Put notes before the maintainer, and plan what approving them does."""

from collections.abc import Sequence
from dataclasses import replace

from learnings.base.diffs import unified_diff
from learnings.base.errors import LearningsError
from learnings.base.source import Source
from learnings.base.text import plural, shorten
from learnings.base.writer import Rewrite
from learnings.knowledge import index
from learnings.knowledge.notes import Note
from learnings.knowledge.shelf import CURRENT, FIELD, KINDS, Shelf, decision_of, decisions_of, inside, read_shelf
from learnings.logs.logbook import Logbook
from learnings.promote.plan import Plan
from learnings.promote.proposal import Proposal
from learnings.promote.propose import add_proposal
from learnings.promote.safety import injection_signs, require_visible
from learnings.record.draft import Draft
from learnings.record.steps import amend


def store(draft: Draft, shelf: Shelf, notes: Sequence[Note]) -> Shelf:
    """Write the notes. The index can only lose lines by that."""
    after = shelf.holding(*notes)
    for note in notes:
        old = shelf.by_key.get(note.key)
        if skipped := next((each for each in shelf.skipped if each.file == note.file), None):
            raise LearningsError(skipped.code, f"cannot write {note.file}: {skipped.message}")
        draft.others.append(Rewrite(inside(shelf.workspace, note.file), old.data if old else None, note.data))
    if [note.key for note in index.indexed(after)] != [note.key for note in index.indexed(shelf)]:
        draft.others += index.index_rewrites(after)
    return after


def ask_approval(draft: Draft, shelf: Shelf, notes: Sequence[Note]) -> Shelf:
    """One proposal for those that have none waiting. A fact takes the place of a waiting one that it supersedes."""
    unasked = [note for note in notes if not shelf.decisions_on(note, "pending")]
    if len(unasked) == 1 and (earlier := next(shelf.predecessors(unasked[0]), None)):
        waiting = [each for each in shelf.decisions_on(earlier, "pending") if each.keys == (earlier.key,)]
        if waiting and earlier.title == unasked[0].title:
            draft.do(amend(draft.book, draft.book.find(waiting[0].id), {FIELD: unasked.pop().key}))
    if unasked:
        fields = {"Target": index.FILE, FIELD: ", ".join(note.key for note in unasked)}
        kind = min(note.kind for note in unasked)
        add_proposal(draft, kind, fields, {"Proposed Change": _described(unasked)}, [])
    return replace(shelf, decisions=decisions_of(draft.book))


def _described(notes: Sequence[Note]) -> str:
    if len(notes) == 1:
        return shorten(notes[0].title, 200)
    counts = [plural(count, kind) for kind in KINDS if (count := sum(note.kind == kind for note in notes))]
    return f"{' and '.join(counts)}, starting with: {shorten(notes[0].title, 100)}"


def install(book: Logbook, proposal: Proposal) -> Plan:
    """What is approved is each file as the diff shows it."""
    shelf, decision = read_shelf(book), decision_of(proposal)
    named = [note for key in decision.keys if (note := shelf.by_key.get(key))]
    notes = [note for note in named if shelf.state(note) in (*CURRENT, "rejected")]
    if not notes:
        remedy = f"`learnings reject {proposal.id}` puts it away"
        raise LearningsError(
            "refused", f"what {proposal.id} names is missing, retired, superseded or expired; {remedy}"
        )
    for note in notes:
        require_visible(note.text, note.file)
    approved = {note.key: note.hash for note in notes}
    rewrites = index.index_rewrites(shelf.deciding(decision._replace(status="applied", approved=approved)))
    diff = "".join(unified_diff(note.file, "", note.text) for note in notes) + _diff(rewrites)
    warnings = tuple(warning for note in notes for warning in _warnings(shelf, note))
    pairs = list(approved.items())  # as a mapping, `"runbooks/rotate-token": "1fa9…"` would read as a secret
    return Plan(index.FILE, tuple(rewrites), diff, warnings=warnings, undo={"approved": pairs})


def uninstall(book: Logbook, proposal: Proposal) -> Plan:
    rewrites = index.index_rewrites(read_shelf(book).deciding(decision_of(proposal)._replace(status="reverted")))
    warning = "The files stay, marked unreviewed. `learnings fact retire ID` takes one out of searches too."
    return Plan(index.FILE, tuple(rewrites), _diff(rewrites), warnings=(warning,))


def _diff(rewrites: Sequence[Rewrite]) -> str:
    texts = ((Source(each.old or b"").text, Source(each.new or b"").text) for each in rewrites)
    return "".join(unified_diff(index.FILE, old, new) for old, new in texts)


def _warnings(shelf: Shelf, note: Note) -> list[str]:
    found = [f"{note.name} reads like an injected order: it {sign}." for sign in injection_signs(note.text)]
    found += [f"{note.name} came from an untrusted source."] * note.is_untrusted
    replaced = (each for each in shelf.predecessors(note) if shelf.state(each) == "reviewed")
    return found + [f"{note.name} supersedes {each.name}: {shorten(each.title, 80)}" for each in replaced]
