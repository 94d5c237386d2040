"""What observing adds to the core."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from learnings.base.errors import LearningsError
from learnings.base.text import format_count, format_entry_count
from learnings.extras.part import Part
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace

if TYPE_CHECKING:
    from learnings.extras.observe.passes import Pass
    from learnings.recall.documents import Document
    from learnings.recall.patterns import Patterns
    from learnings.review.decisions import Decision

_MOST_BRIEFED = 30


class ObservePart(Part):
    def list_documents(self, book: Logbook) -> Iterator["Document"]:
        """The workflows worth following: used three times, and mostly with success."""
        from learnings.extras.observe.store import open_store
        from learnings.extras.observe.workflows import find_workflows
        from learnings.recall.documents import Document

        try:
            with open_store(book.workspace) as store:
                reliable = [workflow for workflow in find_workflows(store, 3) if workflow.record.rate >= 0.5]
                for workflow in reliable[:_MOST_BRIEFED]:
                    title = " ".join(workflow.keywords)
                    body = "\n".join([*workflow.labels, str(workflow.record)])
                    yield Document(workflow.id, "workflow", title, body, advice=", ".join(workflow.labels))
        except LearningsError:  # the review says why
            return

    def find_decisions(self, book: Logbook, patterns: "Patterns") -> Iterator["Decision"]:
        from learnings.extras.observe.review_sections import SkillReport, decide_on_corrections, decide_on_skills
        from learnings.extras.observe.store import open_store

        try:
            with open_store(book.workspace) as store:
                decisions: list[Decision] = [*decide_on_corrections(store, book), *decide_on_skills(store, book)]
        except LearningsError as error:  # the rest of the review stands without it
            decisions = [SkillReport(book, "The observed turns cannot be read.", error.message, ("observe",))]
        yield from decisions

    def do_upkeep(self, workspace: Workspace, dry_run: bool) -> Iterator[str]:
        """Lines for the digest. They go to a chat, so they hold counts and IDs, and nothing from a transcript."""
        if not workspace.settings.observe.enabled:
            return
        from learnings.extras.observe.passes import observe_transcripts
        from learnings.extras.observe.sources import find_own_transcripts

        try:
            done = observe_transcripts(workspace, find_own_transcripts(workspace), dry_run, expires=True)
            yield from _describe_pass(done, workspace.settings.observe.expire_days)
            problems = [f"{path.name}: {error.message}" for path, error in done.skipped.items()]
        except LearningsError as error:
            problems = [error.message]
        are_new = _note_problems(workspace, "\n".join(problems), dry_run)
        if are_new and problems:
            more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
            yield f"Could not observe: {problems[0]}{more}"


def _describe_pass(done: "Pass", days: int) -> Iterator[str]:
    created = [each.id for each in done.entries if each.action == "created"]
    bumped = [each for each in done.entries if each.action == "bumped" and each.sightings]
    if created:
        names = ", ".join([*created[:3], "…"] if len(created) > 3 else created)
        yield f"Logged {format_count(len(created), 'repeated failure')} from the transcripts: {names}"
    if bumped:
        sightings = format_count(sum(each.sightings for each in bumped), "sighting")
        yield f"Added {sightings} from the transcripts to {format_entry_count(len(bumped))}"
    yield from (f"Drafted the skill {each.name} from a repeated workflow" for each in done.skills)
    if done.expired:
        yield f"Expired {format_count(done.expired, 'workflow')} unused for {format_count(days, 'day')}"


def _note_problems(workspace: Workspace, problems: str, dry_run: bool) -> bool:
    """Remember the problems and return whether they changed, so that the same ones are not announced every hour."""
    from learnings.base.files import hash_content
    from learnings.logs.history import ignore_history_errors, open_history

    book = Logbook.read(workspace)
    told = None
    with open_history(book) as history, ignore_history_errors(book):
        told = history.fact("observe problems")
        if not dry_run:
            history.set_fact("observe problems", hash_content(problems))
    return told != hash_content(problems)
