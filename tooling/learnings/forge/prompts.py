"""A proposal of the kind `prompt`: new text for a prompt file in the workspace."""

import os
import re
from pathlib import Path

from learnings.base.diffs import unified_diff
from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.source import Edit, Source
from learnings.base.writer import Rewrite
from learnings.forge.proposing import proposals_for
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.promote import drafts
from learnings.promote.plan import Installer, Plan
from learnings.promote.proposal import Proposal
from learnings.promote.safety import injection_signs, require_visible
from learnings.record.draft import Condition, Draft
from learnings.runner.paths import PROTECTED_FILES, is_secret_file

PROMPT_FILE = "prompt.md"
_MANAGED_FOLDERS = ("skills", "hooks", "memory")


def read_prompt(workspace: Workspace, name: str) -> Source:
    """Anyone can write a Target, so this reaches no file that has a gate of its own."""
    parts = name.lower().split("/")
    special = {Path(each).name.lower() for each in (*PROTECTED_FILES, *workspace.settings.targets, "CLAUDE.md")}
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
    """Or the proposal that waits for this very change."""
    stem = "-".join(re.findall("[a-z0-9]+", Path(target).stem.lower()))[:40]
    name = "-".join(filter(None, ["prompt", stem, digest(repr((target, old, new)))[:6]]))
    for earlier in proposals_for(draft.book, name, "pending", "rejected"):
        if earlier.status == "rejected":
            raise LearningsError("already-rejected", f"{earlier.id} proposed this very text and was rejected")
        return earlier
    fields = {"Target": target, "Base-Hash": digest(old)}
    return drafts.propose_draft(draft, "prompt", name, summary, {PROMPT_FILE: new}, fields)


def _install(book: Logbook, proposal: Proposal) -> Plan:
    source = read_prompt(book.workspace, proposal.target)
    if (new := drafts.bound_files(book.workspace, proposal).get(PROMPT_FILE)) is None:
        raise LearningsError("invalid-draft", f"the draft of {proposal.id} has no {PROMPT_FILE}; reject it")
    if digest(source.text) != proposal.head("base hash"):
        message = f"{proposal.target} changed after {proposal.id} was compared with it; reject it, and search again"
        raise LearningsError("changed", message)
    require_visible(source.text, proposal.target)  # it is kept in the proposal, for undoing
    return _replacing(book.workspace, proposal.target, source, new, {"old": source.text, "new": digest(new)})


def _uninstall(book: Logbook, proposal: Proposal) -> Plan:
    source = read_prompt(book.workspace, proposal.target)
    if not (old := proposal.noted("old")) or (source.text != old and digest(source.text) != proposal.noted("new")):
        remedy = "take the old text from its Undo line yourself, and set its Status to reverted"
        raise LearningsError("changed", f"{proposal.target} is not as {proposal.id} left it; {remedy}")
    require_visible(old, f"the Undo line of {proposal.id}")
    return _replacing(book.workspace, proposal.target, source, old, {})


def _replacing(workspace: Workspace, name: str, source: Source, text: str, undo: dict[str, str]) -> Plan:
    path, added = workspace.root / name, [line for line in text.split("\n") if line not in source.text]
    rewrite = Rewrite(path, source.data, source.spliced([Edit(0, len(source.text), text)]))
    signs = dict.fromkeys(f"A new line {sign}." for line in added for sign in injection_signs(line))
    condition = (
        Condition(str(path), text, True) if text not in source.text else Condition(str(path), source.text, False)
    )
    return Plan(
        name,
        (rewrite,),
        unified_diff(name, source.text, text),
        warnings=tuple(signs),
        undo=dict(undo),
        condition=None if text == source.text else condition,
    )


INSTALLER = Installer(_install, _uninstall)
