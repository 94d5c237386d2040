"""One rule for all agents. Each gets a proposal of its own, so that its logs account for the rule and can undo it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.gate.boot_files import is_same_file
from learnings.hosts.registry import HOSTS
from learnings.logs.dates import now
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import PREFIXES
from learnings.logs.workspace import Workspace, open_workspace
from learnings.promote.bullets import find_blocks, normalise_rule
from learnings.promote.decide import Preview, preview_decision
from learnings.promote.evidence import recount_evidence
from learnings.promote.plan import FindInstaller, Plan
from learnings.promote.proposal import DEFAULT_TARGET, Proposal, find_proposal, list_proposals
from learnings.promote.propose import compose_proposal
from learnings.promote.shared_logs import find_other_applier
from learnings.promote.standing_rules import read_text
from learnings.recall.grouping import group_entries
from learnings.recall.patterns import find_patterns
from learnings.recall.texts import Texts
from learnings.record.compose import make_id
from learnings.record.draft import Draft
from learnings.record.session import read_caught_up_book
from learnings.record.steps import Add


class _Agent(NamedTuple):
    name: str
    book: Logbook


def preview_sharing(book: Logbook, name: str, find_installer: FindInstaller) -> Preview:
    """What applying the rule would do here and for every other agent. One that is applied here goes to the others."""
    proposal = find_proposal(book, name)
    if proposal.kind != "rule" or proposal.head("elsewhere"):
        raise BadInput("usage", f"--all-agents takes a rule for a boot file, and {proposal.id} is not one")
    shared_as = proposal.shared_as or proposal.id
    own = _preview_own(book, proposal, find_installer)
    others: list[Preview] = []
    passed_over = []
    for agent in _open_other_agents(book.workspace, must_exist=True):
        if reason := _explain_passing_over(agent, own, shared_as):
            passed_over.append(f"{agent.name} is left as it is: {reason}.")
            continue
        with _name_agent_in_errors(agent.name):
            others.append(replace(_preview_copy(agent, own, others), agent=agent.name, shared_as=shared_as))
    if own.only_marks and not others:
        raise LearningsError("wrong-status", f"{proposal.id} is applied, and no other agent lacks it")
    return replace(own, shared_as=shared_as, others=tuple(others), passed_over=tuple(passed_over))


def preview_unsharing(own: Preview) -> Preview:
    """Add to a revert what it would do for every other agent that was given the rule."""
    others = []
    for agent in _open_other_agents(own.book.workspace, must_exist=False):
        for member in _list_members(agent.book, own.proposal.shared_as):
            with _name_agent_in_errors(agent.name):
                shown = preview_decision(agent.book, member.id, own.find_installer, reverts=True)
            others.append(replace(shown, agent=agent.name))
    return replace(own, agent=_name_agent(own.book.workspace), others=tuple(others))


def _preview_own(book: Logbook, proposal: Proposal, find_installer: FindInstaller) -> Preview:
    agent = _name_agent(book.workspace)
    if proposal.status != "applied":
        return replace(preview_decision(book, proposal.id, find_installer), agent=agent)
    if other := find_other_applier(book, proposal):
        problem = f"{proposal.id} was applied in {other}, whose agent shares these logs"
        raise LearningsError("refused", f"{problem}; run this with -w {other}")
    if not proposal.stands_in and proposal.marker not in (read_text(book.workspace, proposal.target) or ""):
        raise LearningsError("refused", f"{proposal.id} is applied, but is no longer in {proposal.target}")
    evidence = recount_evidence(book, find_patterns(book), proposal.entry.evidence, rewords=True)
    return Preview(book, proposal, evidence, Plan(proposal.target), find_installer, agent=agent, only_marks=True)


def _name_agent(workspace: Workspace) -> str:
    return workspace.host.agent or workspace.root.name


def _open_other_agents(own: Workspace, must_exist: bool) -> Iterator[_Agent]:
    """One for each workspace. A broken configuration is an error here, since it would hide agents."""
    seen = {os.path.realpath(own.root)}
    hosts = [host for host in HOSTS if host.is_installed() or isinstance(own.host, host)]
    for name, root, _ in (agent for host in hosts for agent in host.list_agents()):
        if os.path.realpath(root) in seen:
            continue
        seen.add(os.path.realpath(root))
        with _name_agent_in_errors(name):
            if os.path.isdir(root):
                yield _Agent(name, read_caught_up_book(open_workspace(root)))
            elif must_exist:
                raise LearningsError("refused", f"its workspace {root} does not exist; start that agent once")


@contextmanager
def _name_agent_in_errors(name: str) -> Iterator[None]:
    try:
        yield
    except LearningsError as error:
        error.message = f"no agent was changed, because of {name}: {error.message}"
        raise


def _list_members(book: Logbook, shared_as: str) -> list[Proposal]:
    """The proposals by which this agent has the rule."""
    applied = [proposal for proposal in list_proposals(book, "applied") if proposal.shared_as == shared_as]
    return [proposal for proposal in applied if not find_other_applier(book, proposal)]


def _choose_target(workspace: Workspace, own: Preview) -> str:
    is_usual = own.stands_in or own.plan.destination in (DEFAULT_TARGET, own.book.workspace.host.rule_file)
    return workspace.host.rule_file if is_usual else own.plan.destination


def _explain_passing_over(agent: _Agent, own: Preview, shared_as: str) -> str | None:
    """A line of the agent's own must not become ours, or `revert` would take it out."""
    if members := _list_members(agent.book, shared_as):
        return f"it has had the rule, as {members[0].id}"
    if own.proposal.check:  # where the rule stands, only the check is added
        return None
    target = _choose_target(agent.book.workspace, own)
    for block in find_blocks(read_text(agent.book.workspace, target) or ""):
        is_left_by_crash = own.proposal.id in block.markers and not agent.book.named(own.proposal.id)
        if normalise_rule(block.words) == normalise_rule(own.proposal.rule) and not is_left_by_crash:
            return f"{target}:{block.line} is this rule already"
    return None


def _preview_copy(agent: _Agent, own: Preview, earlier: Sequence[Preview]) -> Preview:
    """Of the agent's own waiting proposal in these words, or else of a new one."""
    book = agent.book
    log = book.workspace.root / book.workspace.log_name("proposal")
    taken = [each.proposal.id for each in (own, *earlier) if is_same_file(_locate_log(each), log)]
    for waiting in list_proposals(book, "pending"):
        is_same = (waiting.kind, waiting.rule, waiting.check) == ("rule", own.proposal.rule, own.proposal.check)
        if is_same and waiting.id not in taken:
            return preview_decision(book, waiting.id, own.find_installer)
    is_free = not book.mentions(own.proposal.id)
    step = _compose_copy(book, own.proposal.id if is_free else make_id(book, PREFIXES["proposal"], now()), own)
    draft = Draft(book)
    draft.do(step)
    return replace(preview_decision(draft.book, step.id, own.find_installer), copy=step)


def _locate_log(shown: Preview) -> Path:
    return shown.book.workspace.root / shown.proposal.entry.file


def _compose_copy(book: Logbook, identifier: str, own: Preview) -> Add:
    """It replaces a line only for an agent that has that line, and cites that agent's entries about the problem."""
    proposal = own.proposal
    target = _choose_target(book.workspace, own)
    replaced = find_blocks(own.plan.undo.get("replaced") or proposal.noted("replaced"))
    words = replaced[0].words if replaced else ""
    held = [block.words for block in find_blocks(read_text(book.workspace, target) or "")]
    fields = {"Target": target, "Section": proposal.section, "Copied From": own.agent}
    sections = {"Proposed Change": proposal.rule, "Replaces": words if words in held else ""}
    evidence = _find_own_evidence(book, own.evidence.entries)
    return compose_proposal(book, identifier, "rule", fields, sections, evidence, check=proposal.check)


def _find_own_evidence(book: Logbook, cited: Sequence[Entry]) -> list[str]:
    leads = [pattern.lead for pattern in find_patterns(book).all if not pattern.lead.is_untrusted] if cited else []
    groups = group_entries(Texts.of([*cited, *leads])).groups if leads else []
    alike = {entry for group in groups if not set(cited).isdisjoint(group.entries) for entry in group.entries}
    return [book.name_of(lead) for lead in leads if lead in alike]
