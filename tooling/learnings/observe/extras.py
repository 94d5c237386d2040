"""What observing adds to the core. Other commands look in here too, so each function imports what it needs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from learnings.base.errors import LearningsError
from learnings.base.text import entries_phrase, plural
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace

if TYPE_CHECKING:
    from learnings.observe.overseer import Pass
    from learnings.recall.documents import Document
    from learnings.recall.patterns import Patterns
    from learnings.review.items import Item

_MOST_BRIEFED = 30


def documents(book: Logbook) -> Iterator["Document"]:
    """The workflows worth following: used three times, and mostly with success."""
    from learnings.observe.store import open_store
    from learnings.observe.workflows import find_workflows
    from learnings.recall.documents import Document

    try:
        with open_store(book.workspace) as store:
            for each in [each for each in find_workflows(store, 3) if each.record.rate >= 0.5][:_MOST_BRIEFED]:
                steps, body = ", ".join(each.labels), "\n".join([*each.labels, str(each.record)])
                yield Document(each.id, "workflow", " ".join(each.keywords), body, advice=steps)
    except LearningsError:  # the review says why
        return


def review_items(book: Logbook, patterns: "Patterns") -> Iterator["Item"]:
    from learnings.observe.store import open_store
    from learnings.observe.suggestions import correction_items, skill_items
    from learnings.review.items import Item

    try:
        with open_store(book.workspace) as store:
            items = [*correction_items(store, book), *skill_items(store, book)]
    except LearningsError as error:  # the rest of the review stands without it
        items = [Item("skill", book, "The observed turns cannot be read.", error.message, ("observe",))]
    yield from items


def upkeep(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    """Lines for the digest. They go to a chat, so they hold counts and IDs, and nothing from a transcript."""
    if not workspace.settings.observe.enabled:
        return
    from learnings.observe.overseer import observe
    from learnings.observe.sources import own_transcripts

    try:
        done = observe(workspace, own_transcripts(workspace), dry_run, expires=True)
        yield from _done(done, workspace.settings.observe.expire_days)
        problems = [f"{path.name}: {error.message}" for path, error in done.skipped.items()]
    except LearningsError as error:
        problems = [error.message]
    if _is_untold(workspace, "\n".join(problems), dry_run) and problems:
        yield f"Could not observe: {problems[0]}" + f" (and {len(problems) - 1} more)" * (len(problems) > 1)


def _done(done: "Pass", days: int) -> Iterator[str]:
    created = [each.id for each in done.entries if each.action == "created"]
    bumped = [each for each in done.entries if each.action == "bumped" and each.sightings]
    if created:
        names = ", ".join(created[:3] + ["…"] * (len(created) > 3))
        yield f"Logged {plural(len(created), 'repeated failure')} from the transcripts: {names}"
    if bumped:
        sightings = plural(sum(each.sightings for each in bumped), "sighting")
        yield f"Added {sightings} from the transcripts to {entries_phrase(len(bumped))}"
    yield from (f"Drafted the skill {each.name} from a repeated workflow" for each in done.skills)
    if done.expired:
        yield f"Expired {plural(done.expired, 'workflow')} unused for {plural(days, 'day')}"


def _is_untold(workspace: Workspace, problems: str, dry_run: bool) -> bool:
    """The same trouble is not announced every hour."""
    from learnings.base.files import digest
    from learnings.logs.history import forgiving, open_history

    book, told = Logbook.read(workspace), None
    with open_history(book) as history, forgiving(book):
        told = history.fact("observe problems")
        if not dry_run:
            history.set_fact("observe problems", digest(problems))
    return told != digest(problems)
