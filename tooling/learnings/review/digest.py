"""A chat-sized message of what is new, or has waited too long."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from learnings.base.lock import lock_folders
from learnings.base.screen import shell_command
from learnings.base.text import choose_fence, collapse_whitespace, format_count, make_printable, shorten_text
from learnings.hosts.host import NO_REPLY
from learnings.hosts.registry import defuse_directives
from learnings.logs.history import ignore_history_errors, open_history
from learnings.logs.logbook import Logbook
from learnings.promote.proposal import Proposal
from learnings.review.decisions import Decision, Locator
from learnings.review.review import Review, WorkspaceReview
from learnings.review.rules import WaitingProposal

REMINDER_DAYS = 3
MOST_LINES = 5
_LONGEST_QUOTED_RULE = 300
_DEFUSED_CHARACTERS = str.maketrans("@<>", "＠‹›")

FindChatCommand = Callable[[Logbook, Proposal, bool], str | None]


class News(NamedTuple):
    keys: list[str]  # it counts as told if any key was, since a pattern keeps its older entries as it grows
    text: str
    reminds: bool = False


def write_digest(
    review: Review, done: list[str], locate: Locator, find_command: FindChatCommand, remember: bool = True
) -> str:
    """The message, or NO_REPLY if there is nothing to tell. `done` says what an unattended pass did."""
    has_several = len(review.workspaces) > 1
    news = []
    for workspace in review.workspaces:
        label = f"[{review.names[workspace.book]}] " if has_several else ""
        found = list(_find_news(workspace, locate(workspace.book), find_command))
        news += [label + text for text in _take_untold_news(workspace.book, found, remember)]
    if not news and not done:
        return NO_REPLY
    lines = ["Learnings:", *(f"• {text}" for text in news[:MOST_LINES] + done)]
    if len(news) > MOST_LINES:
        lines.append(f"… and {len(news) - MOST_LINES} more.")
    if news:
        books = [workspace.book for workspace in review.workspaces]
        place = [str(book.workspace.root) for book in books] if has_several else locate(books[0])
        lines.append(f"See: {shell_command(['review', *place])}")
    return "\n".join(lines)


def _take_untold_news(book: Logbook, found: list[News], remember: bool) -> list[str]:
    """The texts that were never told, or are due for a reminder. With `remember`, they are recorded as told."""
    now = time.time()
    texts = [news.text for news in found]  # if the history cannot be read, everything is told
    with lock_folders([book.workspace.log_folder]), open_history(book) as history, ignore_history_errors(book):
        told = json.loads(history.fact("told") or "{}")
        texts = []
        still_told: dict[str, float] = {}
        for news in found:
            last_told = max((told[key] for key in news.keys if key in told), default=None)
            if last_told is None or (news.reminds and now - last_told >= REMINDER_DAYS * 86_400):
                texts.append(news.text)
                last_told = now
            still_told |= dict.fromkeys(news.keys, last_told)
        if remember:
            history.set_fact("told", json.dumps(still_told))
    return texts


def _find_news(review: WorkspaceReview, place: list[str], find_command: FindChatCommand) -> Iterator[News]:
    errors = Counter(found.rule for found in review.findings if found.severity == "error")
    for rule, count in errors.items():
        lint = shell_command(["lint", *place])
        yield News([f"{rule} {count}"], f"{format_count(count, f'{rule} error')} in the logs: {lint}")
    for decision in review.decisions:
        if decision.is_worth_a_message:
            yield _tell_of_decision(decision, place, find_command)


def _tell_of_decision(decision: Decision, place: list[str], find_command: FindChatCommand) -> News:
    names = [decision.subject] if decision.subject else [entry.id or entry.ref for entry in decision.entries[:5]]
    keys = [f"{decision.section} {name}" for name in names]
    summary, facts = (
        defuse_for_chat(shorten_text(make_printable(text), 110)) for text in (decision.summary, decision.facts)
    )
    text = f"{decision.digest_label}: “{summary}” ({facts})"
    if not isinstance(decision, WaitingProposal):
        return News(keys, text)
    is_shown_whole = len(decision.summary) <= _LONGEST_QUOTED_RULE and not decision.notes
    command = find_command(decision.book, decision.proposal, is_shown_whole)
    if not command:
        return News(keys, f"{text} → {shell_command([*decision.command, *place])}", reminds=True)
    if is_shown_whole:
        text = f"{decision.digest_label}: {quote_for_chat(decision.summary)} ({facts})"
    return News(keys, f"{text} → `{command}`", reminds=True)


def quote_for_chat(text: str) -> str:
    """As inline code, since Markdown would swallow some marks, and hide what is between others."""
    text = defuse_for_chat(text)
    fence = choose_fence(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def defuse_for_chat(text: str) -> str:
    """Log text must not mention people, become a link or attachment, or direct the host."""
    text = collapse_whitespace(make_printable(text)).replace("://", ":∕∕").replace("](", "] (")
    return defuse_directives(text.translate(_DEFUSED_CHARACTERS))
