"""Turn a draft that passed into a proposal."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import one_line, plural
from learnings.forge.check import Report
from learnings.forge.kinds import KINDS, MANIFEST, json_file
from learnings.hosts.skills import split_header
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.decide import reject
from learnings.promote.drafts import files_hash, propose_draft
from learnings.promote.proposal import Proposal, proposals_of
from learnings.record.draft import Draft
from learnings.record.session import change

_SUPERSEDED = "superseded by"


class Proposed(NamedTuple):
    proposal: Proposal | None  # None if these very files are installed
    is_new: bool = False


def proposals_for(book: Logbook, name: str | None, *statuses: str) -> list[Proposal]:
    """Those for the draft of this name, or for any."""
    found = (each for each in proposals_of(book, *statuses) if each.kind in (*KINDS, "prompt"))
    return [each for each in found if name in (None, PurePosixPath(each.head("draft").replace("\\", "/")).name)]


def propose_checked(
    workspace: Workspace,
    report: Report,
    evidence: Sequence[str] = (),
    fields: Mapping[str, str] | None = None,
    dry_run: bool = False,
    summary: str = "",
) -> Proposed:
    """It takes the place of any proposal that waits for an earlier state of the draft."""
    if not report.passed:
        raise LearningsError("invalid-draft", f"{report.name} did not pass: {'; '.join(report.errors)}")
    return change(workspace, lambda draft: _propose(draft, report, evidence, fields or {}, summary), dry_run)


def _propose(
    draft: Draft, report: Report, evidence: Sequence[str], fields: Mapping[str, str], summary: str
) -> Proposed:
    book, hashed = draft.book, files_hash(report.files)
    cited = [book.find(name) for name in evidence]
    if any(entry.kind == "proposal" for entry in cited):
        raise BadInput("usage", "--from takes learnings, errors and feature requests, not proposals")
    base = files_hash(report.installed) if report.installed else ""
    if base == hashed:
        return Proposed(None)
    for earlier in (each for each in proposals_for(book, report.name) if each.head("draft hash") == hashed):
        if earlier.status == "pending" and earlier.head("base hash") == base:
            return Proposed(earlier)
        if earlier.status == "rejected" and not (reason := earlier.head("reason")).startswith(_SUPERSEDED):
            message = f"{earlier.id} proposed these very files and was rejected{f' ({reason})' * bool(reason)}"
            raise LearningsError("already-rejected", f"{message}; change the draft first")
    waiting = proposals_for(book, report.name, "pending")
    names = [*(name for each in waiting for name in each.entry.evidence), *map(book.name_of, cited)]
    head = {"Base-Hash": base, "Checked": _checked(report), "Untried": ", ".join(report.untried), **fields}
    proposal = propose_draft(draft, report.kind, report.name, summary or _summary(report), fields=head, evidence=names)
    if proposal.head("draft hash") != hashed:
        raise LearningsError("changed", f"{report.name} changed while it was being checked; check it again")
    for earlier in waiting:
        reject(draft, earlier.id, f"{_SUPERSEDED} {proposal.id}")
    return Proposed(proposal, True)


def _summary(report: Report) -> str:
    files, kind = report.files, report.kind
    header = json_file(files, MANIFEST) if kind == "plugin" else split_header(files[KINDS[kind]])[0]
    action = f"{'Update' if report.installed else 'Add'} the {kind} {report.name}"
    return f"{action}: {one_line(str(header['description']))}" if header.get("description") else f"{action}."


def _checked(report: Report) -> str:
    return f"{plural(len(report.trial.outcomes), 'example')} passed" if report.trial else "validated, not run"
