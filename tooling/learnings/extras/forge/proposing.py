"""Turn a draft that passed into a proposal."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import collapse_whitespace, format_count
from learnings.extras.forge.begun import load_begun
from learnings.extras.forge.check import Report
from learnings.extras.forge.kinds import KINDS, parse_json_file
from learnings.hosts.openclaw_formats import MANIFEST
from learnings.hosts.skills import split_header
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote.decide import record_rejection
from learnings.promote.drafts import hash_files, propose_draft
from learnings.promote.proposal import Proposal, list_proposals
from learnings.record.draft import Draft
from learnings.record.session import change_logs

_SUPERSEDED = "superseded by"


class Proposed(NamedTuple):
    proposal: Proposal | None  # None if these very files are installed
    is_new: bool = False


def find_draft_proposals(book: Logbook, name: str | None, *statuses: str) -> list[Proposal]:
    """Those for the draft of this name, or for any."""
    found = [proposal for proposal in list_proposals(book, *statuses) if proposal.kind in (*KINDS, "prompt")]
    return [proposal for proposal in found if name is None or name == _parse_draft_name(proposal)]


def _parse_draft_name(proposal: Proposal) -> str:
    return PurePosixPath(proposal.head("draft").replace("\\", "/")).name


def propose_checked_draft(
    workspace: Workspace,
    report: Report,
    evidence: Sequence[str] = (),
    fields: Mapping[str, str] | None = None,
    dry_run: bool = False,
    summary: str = "",
    research: str = "",
) -> Proposed:
    """It takes the place of any proposal that waits for an earlier state of the draft."""
    if not report.passed:
        raise LearningsError("invalid-draft", f"{report.name} did not pass: {'; '.join(report.errors)}")
    return change_logs(
        workspace, lambda draft: _add_proposal(draft, report, evidence, fields or {}, summary, research), dry_run
    )


def _add_proposal(
    draft: Draft, report: Report, evidence: Sequence[str], fields: Mapping[str, str], summary: str, research: str
) -> Proposed:
    book = draft.book
    hashed = hash_files(report.files)
    cited = [book.find(name) for name in evidence]
    if any(entry.kind == "proposal" for entry in cited):
        raise BadInput("usage", "--from takes learnings, errors and feature requests, not proposals")
    waiting = find_draft_proposals(book, report.name, "pending")
    if begun := next((each for each in waiting if load_begun(book.workspace, each.id)), None):
        problem = f"an `apply` of {begun.id} began to install {report.name} and has not finished"
        raise LearningsError("unfinished", f"{problem}; the maintainer must apply it again, or reject it")
    base = hash_files(report.installed) if report.installed else ""
    if base == hashed:
        return Proposed(None)
    for earlier in (each for each in find_draft_proposals(book, report.name) if each.head("draft hash") == hashed):
        if earlier.status == "pending" and earlier.head("base hash") == base:
            return Proposed(earlier)
        reason = earlier.head("reason")
        if earlier.status == "rejected" and not reason.startswith(_SUPERSEDED):
            message = f"{earlier.id} proposed these very files and was rejected"
            if reason:
                message += f" ({reason})"
            raise LearningsError("already-rejected", f"{message}; change the draft first")
    names = [name for earlier in waiting for name in earlier.entry.evidence]
    names += map(book.name_of, cited)
    head = {"Base-Hash": base, "Checked": _describe_checking(report), "Untried": ", ".join(report.untried), **fields}
    summary = summary or _summarise_draft(report)
    research = research or "\n".join(earlier.research for earlier in waiting).strip()
    proposal = propose_draft(draft, report.kind, report.name, summary, fields=head, evidence=names, research=research)
    if proposal.head("draft hash") != hashed:
        raise LearningsError("changed", f"{report.name} changed while it was being checked; check it again")
    for earlier in waiting:
        record_rejection(draft, earlier.id, f"{_SUPERSEDED} {proposal.id}")
    return Proposed(proposal, is_new=True)


def _summarise_draft(report: Report) -> str:
    files, kind = report.files, report.kind
    header = parse_json_file(files, MANIFEST) if kind == "plugin" else split_header(files[KINDS[kind]])[0]
    action = f"{'Update' if report.installed else 'Add'} the {kind} {report.name}"
    return f"{action}: {collapse_whitespace(str(header['description']))}" if header.get("description") else f"{action}."


def _describe_checking(report: Report) -> str:
    return f"{format_count(len(report.trial.outcomes), 'example')} passed" if report.trial else "validated, not run"
