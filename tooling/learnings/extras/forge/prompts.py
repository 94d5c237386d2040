"""A proposal of the kind `prompt`: new text for a prompt file in the workspace."""

import os
import re
from pathlib import Path

from learnings.base.diffs import format_unified_diff
from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.source import Edit, Source
from learnings.extras.forge.proposing import find_draft_proposals
from learnings.extras.prd.paths import PROTECTED_FILES, is_secret_file
from learnings.gate.writer import Rewrite
from learnings.hosts.registry import RULE_FILES
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal
from learnings.promote.safety import find_injection_signs, require_visible
from learnings.record.draft import Condition, Draft

PROMPT_FILE = "prompt.md"
_MANAGED_FOLDERS = ("skills", "hooks", "memory")


def read_prompt(workspace: Workspace, name: str) -> Source:
    """Read a prompt file. Anyone can write a proposal's Target, so boot files, skills and the like are refused."""
    parts = name.lower().split("/")
    special = {Path(each).name.lower() for each in (*PROTECTED_FILES, *workspace.settings.targets, *RULE_FILES)}
    is_ordinary = drafts.is_plain_path(name) and name.lower().endswith((".md", ".txt")) and not is_secret_file(name)
    is_managed = parts[0] in _MANAGED_FOLDERS or parts[-1] in special or any(each.startswith(".") for each in parts)
    if workspace.is_bare or is_managed or not is_ordinary:
        rule = "a .md or .txt file in the workspace, but no boot file, and not hidden or in memory/, skills/ or hooks/"
        raise LearningsError("forbidden-target", f"{name} cannot be a prompt, which is {rule}; copy it to prompts/")
    root = Path(os.path.realpath(workspace.root))
    if not os.path.isfile(root / name) or (root / name).stat().st_nlink > 1:
        raise LearningsError("forbidden-target", f"{name} is missing, or is a link; make it a plain file of its own")
    return Source(drafts.read_file(root, name))


def propose_prompt(draft: Draft, target: str, old: str, new: str, summary: str) -> Proposal:
    """Returns a new proposal, or the pending one for this very change."""
    stem = "-".join(re.findall("[a-z0-9]+", Path(target).stem.lower()))[:40]
    name = "-".join(filter(None, ["prompt", stem, hash_content(repr((target, old, new)))[:6]]))
    for earlier in find_draft_proposals(draft.book, name, "pending", "rejected"):
        if earlier.status == "rejected":
            raise LearningsError("already-rejected", f"{earlier.id} proposed this very text and was rejected")
        return earlier
    fields = {"Target": target, "Base-Hash": hash_content(old)}
    return drafts.propose_draft(draft, "prompt", name, summary, {PROMPT_FILE: new}, fields)


def _plan_install(book: Logbook, proposal: Proposal) -> Plan:
    source = read_prompt(book.workspace, proposal.target)
    new = drafts.read_proposed_files(book.workspace, proposal).get(PROMPT_FILE)
    if new is None:
        raise LearningsError("invalid-draft", f"the draft of {proposal.id} has no {PROMPT_FILE}; reject it")
    if hash_content(source.text) != proposal.head("base hash"):
        message = f"{proposal.target} changed after {proposal.id} was compared with it; reject it, and search again"
        raise LearningsError("changed", message)
    require_visible(source.text, proposal.target)  # it is kept in the proposal, for undoing
    return _plan_replacement(
        book.workspace, proposal.target, source, new, {"old": source.text, "new": hash_content(new)}
    )


def _plan_uninstall(book: Logbook, proposal: Proposal) -> Plan:
    source = read_prompt(book.workspace, proposal.target)
    old = proposal.noted("old")
    if not old or (source.text != old and hash_content(source.text) != proposal.noted("new")):
        remedy = "take the old text from its Undo line yourself, and set its Status to reverted"
        raise LearningsError("changed", f"{proposal.target} is not as {proposal.id} left it; {remedy}")
    require_visible(old, f"the Undo line of {proposal.id}")
    return _plan_replacement(book.workspace, proposal.target, source, old, {})


def _plan_replacement(workspace: Workspace, name: str, source: Source, text: str, undo: dict[str, str]) -> Plan:
    path = workspace.root / name
    added = [line for line in text.split("\n") if line not in source.text]
    rewrite = Rewrite(path, source.data, source.spliced([Edit(0, len(source.text), text)]))
    signs = dict.fromkeys(f"A new line {sign}." for line in added for sign in find_injection_signs(line))
    if text == source.text:
        condition = None
    elif text in source.text:  # the new text is part of the old, so only the old one's absence shows the change
        condition = Condition(str(path), source.text, False)
    else:
        condition = Condition(str(path), text, True)
    return Plan(
        name,
        (rewrite,),
        format_unified_diff(name, source.text, text),
        warnings=tuple(signs),
        undo=dict(undo),
        condition=condition,
    )


INSTALLER = Installer(_plan_install, _plan_uninstall)
