"""A chat-sized message of what is new, or has waited too long."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.lock import locked
from learnings.base.text import plural, printable, shorten
from learnings.logs.history import forgiving, open_history
from learnings.logs.vocabulary import PRIORITIES
from learnings.review.items import Item
from learnings.review.review import Review, WorkspaceReview

NO_REPLY = "NO_REPLY"  # OpenClaw's scheduler delivers nothing for this
REMINDER_DAYS = 3
MOST_LINES = 5
_LABELS = {
    "proposal": "Waiting for you",
    "recurring": "Rule not working",
    "drift": "Rule changed",
    "ready": "Ready for a rule",
    "persistent": "Keeps failing",
    "serious": "Critical",
}


class News(NamedTuple):
    keys: list[str]  # told already if any of them was: a pattern keeps its older entries as it grows
    text: str
    reminds: bool = False


def digest(review: Review, done: list[str], remember: bool = True) -> str:
    """`done` says what an unattended pass did."""
    lines = []
    for each in review.workspaces:
        name = f"[{review.names[each.book]}] " * (len(review.workspaces) > 1)
        lines += [name + text for text in _untold(each, remember)]
    if not lines and not done:
        return NO_REPLY
    more = [f"… and {len(lines) - MOST_LINES} more."] * (len(lines) > MOST_LINES)
    shown = [f"• {line}" for line in [*lines[:MOST_LINES], *done]]
    return "\n".join(["Learnings:", *shown, *more, *["See: learnings review"] * bool(lines)])


def _untold(review: WorkspaceReview, remember: bool) -> list[str]:
    book, found, now = review.book, list(_news(review)), time.time()
    texts = [news.text for news in found]
    with locked([book.workspace.log_folder]), open_history(book) as history, forgiving(book):
        told = json.loads(history.fact("told") or "{}")
        texts, kept = [], dict[str, float]()
        for news in found:
            last = max((told[key] for key in news.keys if key in told), default=None)
            if last is None or (news.reminds and now - last >= REMINDER_DAYS * 86_400):
                texts.append(news.text)
                last = now
            kept |= dict.fromkeys(news.keys, last)
        if remember:
            history.set_fact("told", json.dumps(kept))
    return texts


def _news(review: WorkspaceReview) -> Iterator[News]:
    errors = Counter(found.rule for found in review.findings if found.severity == "error")
    for rule, count in errors.items():
        yield News([f"{rule} {count}"], f"{plural(count, f'{rule} error')} in the logs: learnings lint")
    for item in review.items:
        if item.section in _LABELS and (item.section != "serious" or _is_critical(item)):
            names = [item.subject] if item.subject else [entry.id or entry.ref for entry in item.entries[:5]]
            text = f"{_LABELS[item.section]}: “{_for_chat(item.summary, 110)}” ({_for_chat(item.facts, 70)})"
            is_proposal = item.section == "proposal"
            command = f" → learnings {' '.join(item.command)}" * is_proposal
            yield News([f"{item.section} {name}" for name in names], text + command, is_proposal)


def _is_critical(item: Item) -> bool:
    return item.pattern is not None and item.pattern.urgency == PRIORITIES.index("critical")


def _for_chat(text: str, columns: int) -> str:
    """Log text must not mention people, become a link or attachment, or direct the host."""
    text = shorten(printable(text), columns).replace("://", ":∕∕").replace("](", "] (").replace("[[", "[ [")
    return re.sub(r"(?i)(no|heartbeat)_(reply|ok)|(media):", r"\1\3 \2", text.translate({64: "＠", 60: "‹", 62: "›"}))
