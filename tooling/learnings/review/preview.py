"""What the maintainer reads before deciding on a proposal."""

from collections.abc import Iterator

from learnings.base.diffs import diff_lines
from learnings.base.screen import Line, Styled
from learnings.base.secrets import redact
from learnings.base.text import printable, shorten, wrap
from learnings.promote.decide import Preview

_MOST_ENTRIES = 6
_BASES = {"owner-asked": "owner-asked: the agent says that you asked for it", "forced": "forced"}


def preview_lines(shown: Preview, columns: int) -> Iterator[Line]:
    proposal, evidence = shown.proposal, shown.evidence
    for line in wrap(printable(f"{proposal.id}: {redact(proposal.rule)}"), columns):
        yield [Styled(line, "bold")]
    if not shown.reverts:
        if evidence.entries:
            yield [f"Evidence, recounted: {evidence.tally} ({evidence.tally.state})"]
        for entry in evidence.entries[-_MOST_ENTRIES:]:
            name = f"  {shown.book.name_of(entry)} " + "[untrusted] " * entry.is_untrusted
            yield [Styled(name, "cyan"), shorten(printable(entry.headline), max(columns - len(name), 20))]
        if proposal.basis:
            yield [f"Basis: {_BASES[proposal.basis]}"]
    if shown.plan.diff:
        yield []
        yield from diff_lines(shown.plan.diff)
        yield []
    if shown.plan.cost:
        yield from ([line] for line in wrap(f"Cost: {shown.plan.cost}", columns))
    for warning in shown.warnings:
        yield from ([Styled(line, "yellow")] for line in wrap(printable(f"Warning: {warning}"), columns))
