"""What the maintainer reads before deciding on a proposal."""

from collections.abc import Iterator

from learnings.base.diffs import colour_diff
from learnings.base.screen import Line, Styled
from learnings.base.secrets import redact
from learnings.base.text import make_printable, shorten_text, wrap_text
from learnings.promote.decide import Preview

_MOST_ENTRIES = 6
_BASES = {"owner-asked": "owner-asked: the agent says that you asked for it", "forced": "forced"}


def format_preview(shown: Preview, columns: int) -> Iterator[Line]:
    proposal, evidence = shown.proposal, shown.evidence
    for line in wrap_text(make_printable(f"{proposal.id}: {redact(proposal.rule)}"), columns):
        yield [Styled(line, "bold")]
    if not shown.reverts:
        if evidence.entries:
            yield [f"Evidence, recounted: {evidence.tally} ({'not ready' if evidence.shortfall else 'ready'})"]
        for entry in evidence.entries[-_MOST_ENTRIES:]:
            name = f"  {shown.book.name_of(entry)} "
            if entry.is_untrusted:
                name += "[untrusted] "
            yield [Styled(name, "cyan"), shorten_text(make_printable(entry.headline), max(columns - len(name), 20))]
        if proposal.basis:
            yield [f"Basis: {_BASES[proposal.basis]}"]
        yield from _format_research(proposal.research, columns)
    yield from _format_check(shown)
    for each in shown.for_each_agent:
        if each.agent:
            yield []
            yield [Styled(make_printable(f"Agent {each.agent}, in {each.book.workspace.root}"), "bold")]
        yield from _format_change(each, columns)
    for reason in shown.passed_over:
        yield []
        yield from ([line] for line in wrap_text(make_printable(reason), columns))


def _format_research(research: str, columns: int) -> Iterator[Line]:
    if research:
        yield ["Research, as the agent reports it from the web (untrusted):"]
    for line in make_printable(redact(research)).splitlines():
        text = line.lstrip()
        indent = "  " + line.removesuffix(text)
        yield from ([indent, part] for part in wrap_text(text, max(columns - len(indent), 20)))


def _format_check(shown: Preview) -> Iterator[Line]:
    if check := shown.proposal.check:
        yield ["Check, which is removed:" if shown.reverts else "Check:"]
        yield from (["  ", make_printable(redact(line))] for line in check.lines)


def _format_change(shown: Preview, columns: int) -> Iterator[Line]:
    if shown.only_marks:
        yield ["It has the rule already."]
    if shown.stands_in:
        yield [f"The rule {'stays' if shown.reverts else 'is already'} in {shown.stands_in}, so no boot file changes."]
    if shown.plan.diff:
        yield []
        yield from colour_diff(shown.plan.diff)
        yield []
    if shown.plan.cost:
        yield from ([line] for line in wrap_text(f"Cost: {shown.plan.cost}", columns))
    if shown.backtest:
        yield from ([line] for line in wrap_text(f"Back-test: {shown.backtest.summary}", columns))
        yield from ([Styled(make_printable(f"  {example}"), "dim")] for example in shown.backtest.examples)
    for warning in shown.warnings:
        yield from ([Styled(line, "yellow")] for line in wrap_text(make_printable(f"Warning: {warning}"), columns))
