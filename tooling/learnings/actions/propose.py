"""Draft a rule, removal or move for the maintainer to approve, or reword a rule that waits."""

from learnings.base.errors import BadInput
from learnings.extras.registry import find_chat_command
from learnings.gate.agent_shell import is_agent_shell, refuse_agent_shell
from learnings.logs.workspace import Workspace
from learnings.promote.proposal import find_proposal
from learnings.promote.propose import Proposed, Request, draft_rule_proposal, reword_rule
from learnings.promote.propose_removal import draft_removal_proposal
from learnings.record.draft import Draft
from learnings.record.session import change_logs
from learnings.review.decisions import RULE_HERE


def propose_rule(workspace: Workspace, request: Request, dry_run: bool = False) -> Proposed:
    if request.basis == "forced":
        refuse_agent_shell("learnings propose --force")
    if request.remove or request.move:
        if request.check:
            raise BadInput("usage", "a check goes with a RULE, and not with --remove or --move")
        return change_logs(workspace, lambda draft: draft_removal_proposal(draft, request), dry_run)
    if request.rule.strip() == RULE_HERE:
        raise BadInput("usage", f"write the rule in place of {RULE_HERE}: one sentence on what to do")
    names = tuple(name for text in request.evidence for name in text.replace(",", " ").split())
    request = request._replace(evidence=names, is_unasked=is_agent_shell() and not request.basis)
    return change_logs(workspace, lambda draft: draft_proposal(draft, request), dry_run)


def draft_proposal(draft: Draft, request: Request) -> Proposed:
    """Draft it, and find out how it can be approved."""
    proposed = draft_rule_proposal(draft, request)
    return proposed._replace(chat_command=find_chat_command(draft.book, proposed.proposal))


def reword_proposal(workspace: Workspace, name: str, rule: str) -> None:
    change_logs(workspace, lambda draft: reword_rule(draft, find_proposal(draft.book, name), rule))
