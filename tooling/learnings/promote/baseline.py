"""What this machine's maintainer has seen: receipts for rules, and the boot files as they were."""

from learnings.base.diffs import unified_diff
from learnings.base.secrets import redact
from learnings.hosts.boot import IDENTITY_FILES
from learnings.logs.history import forgiving, open_history
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import plain_name
from learnings.promote.bullets import blocks, loosely
from learnings.promote.proposal import DEFAULT_TARGET, proposals_of
from learnings.promote.standing import read_text

WATCHED = (DEFAULT_TARGET, *IDENTITY_FILES)


def keep_receipt(book: Logbook, name: str, value: str) -> None:
    with open_history(book) as history, forgiving(book):
        history.db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", [name, value])
    boot_changes(book)  # the first approval starts the watch


def drop_receipts(book: Logbook, name: str) -> None:
    with open_history(book) as history, forgiving(book):
        history.db.execute("DELETE FROM receipts WHERE proposal IN (?, ?)", [name, f"{name} confirmed"])


def receipts(book: Logbook) -> dict[str, str]:
    found: dict[str, str] = {}
    with open_history(book) as history, forgiving(book):
        found.update(history.db.execute("SELECT proposal, hash FROM receipts"))
    return found


def _texts(book: Logbook) -> dict[str, str]:
    found = {} if book.workspace.is_bare else {name: read_text(book.workspace, name) for name in WATCHED}
    return {name: redact(text) for name, text in found.items() if text is not None}


def boot_changes(book: Logbook) -> dict[str, str]:
    """The diff of each file that changed in more than its rules. A file seen for the first time is only noted."""
    if book.workspace.is_bare:  # such as a lone file in a workspace's root, which shares that workspace's history
        return {}
    texts, known = _texts(book), {}
    with open_history(book) as history, forgiving(book):
        known = dict(history.db.execute("SELECT file, text FROM baselines"))
        history.db.executemany(
            "INSERT INTO baselines VALUES (?, ?)", [each for each in texts.items() if each[0] not in known]
        )
    diffs = {}
    for name, text in known.items():
        if text != texts.get(name, ""):
            old, new = _without_rules(book, name, text, True), _without_rules(book, name, texts.get(name, ""), False)
            if old != new:
                diffs[name] = unified_diff(name, old, new, context=0)
    return diffs


def _without_rules(book: Logbook, name: str, text: str, is_old: bool) -> str:
    """Rules, what they replaced, and their headings have checks of their own. What was taken out must stay out."""
    decided = [each for each in proposals_of(book, "applied", "reverted") if each.target.lower() == name.lower()]
    rules = {loosely(each.rule) for each in decided if is_old or each.status == "applied"}
    replaced = (each.noted("replaced") for each in decided if is_old or each.status == "reverted")
    rules |= {loosely(block.words) for lines in replaced for block in blocks(lines)}
    for block in reversed(blocks(text)):
        if loosely(block.words) in rules or (block.markers and name not in IDENTITY_FILES):
            text = text[: block.start] + text[block.end :]
    sections = {plain_name(each.section) for each in decided}
    lines = [line for line in text.split("\n") if not (line.startswith("#") and plain_name(line) in sections)]
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def confirm_boot_files(book: Logbook) -> None:
    with open_history(book) as history, forgiving(book):
        history.db.execute("DELETE FROM baselines")
        history.db.executemany("INSERT INTO baselines VALUES (?, ?)", _texts(book).items())
