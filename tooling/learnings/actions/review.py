"""Review one or more workspaces, and do the unattended pass."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from learnings.actions.books import read_book
from learnings.actions.checks import count_firings, make_check_drafter
from learnings.actions.lint import find_extra_faults
from learnings.base.errors import BadInput, LearningsError
from learnings.extras.registry import find_chat_command, find_installer, load_used_parts
from learnings.gate.boot_files import find_boot_name
from learnings.gate.writer import Rewrite, write_files
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.recall.patterns import Patterns
from learnings.record.archive import archive_workspace
from learnings.review.decisions import Decision, Locator
from learnings.review.digest import write_digest
from learnings.review.review import Review, make_review


class Upkeep(NamedTuple):
    digest: str
    archived: int
    error: LearningsError | None  # why nothing could be archived


def review_books(books: Sequence[Logbook]) -> Review:
    return make_review(books, _find_extra_decisions, find_extra_faults, count_firings, make_check_drafter())


def _find_extra_decisions(book: Logbook, patterns: Patterns) -> Iterator[Decision]:
    for part in load_used_parts(book.workspace):
        yield from part.find_decisions(book, patterns)


def write_page(review: Review, path: Path, locate: Locator) -> None:
    from learnings.review.page import render_page

    if path.is_dir() or any(each.suffix.lower() in (".md", ".yaml") for each in (path, path.resolve())):
        raise BadInput("usage", f"the page must not replace {path}; give a name such as review.html")
    if path.is_file() and path.stat().st_nlink > 1:
        raise LearningsError("refused", f"{path} is also another file's name, and the page would replace that too")
    if name := find_boot_name(path):
        raise LearningsError("refused", f"the page would replace {name}, which an agent loads; give another name")
    page = render_page(review, find_installer, locate).encode(errors="replace")
    if path.is_char_device() or path.is_fifo():  # as /dev/stdout is
        path.write_bytes(page)
    else:
        write_files([Rewrite(path, path.read_bytes() if path.exists() else None, page)])


def do_upkeep(workspace: Workspace, locate: Locator, dry_run: bool = False) -> Upkeep:
    """Archive, let the optional parts do their work, and write the digest. It decides nothing."""
    archived, error = 0, None
    try:
        _, moved = archive_workspace(workspace, None, dry_run)
        archived = len(moved)
    except LearningsError as failure:  # waiting proposals must still reach the maintainer
        error = failure
    done = [line for part in load_used_parts(workspace) for line in part.do_upkeep(workspace, dry_run)]
    review = review_books([read_book(workspace, dry_run)])
    return Upkeep(write_digest(review, done, locate, find_chat_command, remember=not dry_run), archived, error)
