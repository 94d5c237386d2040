"""What this machine's maintainer has seen: receipts for rules, and the boot files as they were."""

from learnings.base.diffs import format_unified_diff
from learnings.base.secrets import redact
from learnings.hosts.host import IDENTITY_FILES
from learnings.hosts.registry import INSTRUCTION_FILES, INSTRUCTION_FOLDERS
from learnings.logs.history import History, ignore_history_errors, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import simplify_name
from learnings.promote.bullets import find_blocks, normalise_rule
from learnings.promote.excerpts import make_text_key
from learnings.promote.proposal import DEFAULT_TARGET, list_proposals
from learnings.promote.standing_rules import read_text

WATCHED = (DEFAULT_TARGET, *IDENTITY_FILES)
# The host and the agent rewrite the other boot files daily, so of those we note only whether they are there.
_EXISTS = "(This file now exists. Its text is not watched.)"


def keep_receipt(book: Logbook, name: str, value: str) -> None:
    with open_history(book) as history, ignore_history_errors(book):
        history.db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", [name, value])
    diff_boot_files(book)  # the first approval starts the watch


def drop_receipts(book: Logbook, name: str) -> None:
    with open_history(book) as history, ignore_history_errors(book):
        history.db.execute("DELETE FROM receipts WHERE proposal IN (?, ?)", [name, f"{name} confirmed"])


def read_receipts(book: Logbook) -> dict[str, str]:
    """The hash that this machine noted for each proposal that it saw applied or confirmed."""
    found: dict[str, str] = {}
    with open_history(book) as history, ignore_history_errors(book):
        found.update(history.db.execute("SELECT proposal, hash FROM receipts"))
    return found


def _read_watched_files(book: Logbook) -> dict[str, str]:
    """The text of each, which is empty for one that does not exist."""
    if book.workspace.is_bare:
        return {}
    whole = (*WATCHED, book.workspace.host.rule_file, *book.workspace.settings.targets)
    texts = {name: _EXISTS if (book.workspace.root / name).is_file() else "" for name in INSTRUCTION_FILES}
    for folder in INSTRUCTION_FOLDERS:
        texts[folder] = "".join(f"{path.name} exists.\n" for path in sorted((book.workspace.root / folder).glob("*")))
    return texts | {name: redact(read_text(book.workspace, name) or "") for name in whole}


def diff_boot_files(book: Logbook) -> dict[str, str]:
    """The diff of each file that appeared, or changed in more than its rules. The first look only takes note."""
    if book.workspace.is_bare:  # such as a lone file in a workspace's root, which shares that workspace's history
        return {}
    texts = _read_watched_files(book)
    known = {}
    with open_history(book) as history, ignore_history_errors(book):
        _accept_removals(book, history, texts)
        known = dict(history.db.execute("SELECT file, text FROM baselines"))
        first_seen = [(name, text) for name, text in texts.items() if name not in known]
        if any(texts.values()):  # a brand-new workspace gets all its files from the host's first chat
            history.db.executemany("INSERT INTO baselines VALUES (?, ?)", first_seen)
    diffs = {}
    for name, text in known.items():
        if text not in (texts.get(name, ""), _EXISTS):
            old = _strip_rules(book, name, text, is_old=True)
            new = _strip_rules(book, name, texts.get(name, ""), is_old=False)
            if old != new:
                diffs[name] = format_unified_diff(name, old, new, context=0)
    return diffs


def _accept_removals(book: Logbook, history: History, texts: dict[str, str]) -> None:
    """Carry into the baselines, once, each applied or reverted change that leaves no marker, such as a move."""
    for proposal in list_proposals(book, "applied", "reverted"):
        fact = f"{proposal.id} in the baselines"
        if not proposal.removes or (history.fact(fact) or "reverted") == proposal.status:
            continue
        history.set_fact(fact, str(proposal.status))
        lines = "\n".join([proposal.excerpt, proposal.noted("before"), proposal.noted("written")]).split("\n")
        for name, old in history.db.execute("SELECT file, text FROM baselines").fetchall():
            if name in texts and name in (proposal.source, proposal.target) and old != _EXISTS:
                new = _merge_lines(old, texts[name], set(map(make_text_key, lines)))
                history.db.execute("UPDATE baselines SET text = ? WHERE file = ?", [new, name])


def _merge_lines(old: str, new: str, keys: set[str]) -> str:
    """The old text, with the lines that have these keys where the new text has them, and nowhere else."""
    from learnings.base.alignment import Alignment

    kept = [line for line in old.split("\n") if not line.strip() or make_text_key(line) not in keys]
    present = new.split("\n")
    merged = []
    for tag, start, end, new_start, new_end in Alignment(kept, present).get_opcodes():
        merged += kept[start:end]
        if tag != "equal":
            merged += [line for line in present[new_start:new_end] if make_text_key(line) in keys]
    return "\n".join(merged)


def _strip_rules(book: Logbook, name: str, text: str, is_old: bool) -> str:
    """The text without our rules, what they replaced, and their headings, all of which are checked elsewhere.

    The present text keeps a reverted rule or a replaced line, so that putting one back shows as a change.
    """
    decided = [
        proposal for proposal in list_proposals(book, "applied", "reverted") if proposal.target.lower() == name.lower()
    ]
    sections = {
        simplify_name(proposal.section) for proposal in decided if proposal.kind not in ("removal", "rewording")
    }
    decided = [proposal for proposal in decided if not (proposal.removes or proposal.stands_in)]
    rules = {normalise_rule(proposal.rule) for proposal in decided if is_old or proposal.status == "applied"}
    replaced = (proposal.noted("replaced") for proposal in decided if is_old or proposal.status == "reverted")
    rules |= {normalise_rule(block.words) for lines in replaced for block in find_blocks(lines)}
    for block in reversed(find_blocks(text)):
        if normalise_rule(block.words) in rules or (block.markers and name not in IDENTITY_FILES):
            text = text[: block.start] + text[block.end :]
    lines = [line for line in text.split("\n") if not (line.startswith("#") and simplify_name(line) in sections)]
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def confirm_boot_files(book: Logbook) -> None:
    with open_history(book) as history, ignore_history_errors(book):
        history.db.execute("DELETE FROM baselines")
        history.db.executemany("INSERT INTO baselines VALUES (?, ?)", _read_watched_files(book).items())
