"""What is evolved, a skill's instructions or a prompt file: how a wording of it is judged, tried and proposed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.secrets import REDACTED
from learnings.extras.forge.check import check_files
from learnings.extras.forge.drafting import has_draft, save_draft
from learnings.extras.forge.evolve.cases import Case
from learnings.extras.forge.kinds import read_installed_files
from learnings.extras.forge.prompts import PROMPT_FILE, propose_prompt, read_prompt
from learnings.extras.forge.proposing import find_draft_proposals, propose_checked_draft
from learnings.extras.forge.scan import scan_files
from learnings.gate.writer import write_files
from learnings.hosts.skills import SKILL_FILE, SKILLS_FOLDER, is_valid_name, split_header
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import DRAFTS_FOLDER, Workspace
from learnings.promote.drafts import (
    KEPT_FOLDER,
    Files,
    hash_files,
    plan_copies,
    read_draft,
    require_readable,
)
from learnings.promote.proposal import Proposal
from learnings.record.session import change_logs

INPUT = "{{input}}"


class Subject(NamedTuple):
    kind: str  # skill or prompt
    name: str  # a prompt's is its path in the workspace
    text: str  # the part that is varied
    header: str  # stays, since no case tests when a skill is chosen
    others: Files
    is_draft: bool = False

    def files(self, text: str) -> Files:
        """All the subject's files, with this wording in place."""
        return {**self.others, SKILL_FILE if self.kind == "skill" else PROMPT_FILE: self.header + text}

    def pad_wording(self, text: str) -> str:
        """The text with the original's leading blank lines, and one final newline."""
        blank_lines = len(self.text) - len(self.text.lstrip("\n"))
        return self.text[:blank_lines] + text.strip() + "\n"


def resolve_subject_name(workspace: Workspace, written: str) -> str:
    """A skill may be named by its folder or its SKILL.md too."""
    if is_valid_name(written):
        return written
    path = Path(written).expanduser()
    if not os.path.lexists(path):
        path = workspace.root / path
    path = Path(os.path.realpath(path.parent), path.name)
    root = os.path.realpath(workspace.root)
    if not path.is_relative_to(root):
        raise BadInput("usage", f"{written} is outside the workspace; copy it to {Path(root, 'prompts')}, or use -w")
    name = path.relative_to(root).as_posix()
    skill = re.fullmatch(rf"(?:{SKILLS_FOLDER}|{re.escape(DRAFTS_FOLDER)})/([a-z0-9-]+)(?:/{SKILL_FILE})?", name)
    return skill[1] if skill else name


def read_subject(workspace: Workspace, name: str) -> Subject:
    if is_valid_name(name):
        subject = _read_skill(workspace, name)
    elif os.path.lexists(workspace.root / name):
        subject = Subject("prompt", name, read_prompt(workspace, name).text, "", {})
    else:
        raise BadInput("not-found", f"{name} does not exist; name a skill, or a prompt's file")
    if found := find_wording_problem(workspace, subject, subject.text):
        raise LearningsError("invalid-draft", f"mend the {subject.kind} {name} first: {found}")
    return subject


def _read_skill(workspace: Workspace, name: str) -> Subject:
    files = dict(read_installed_files("skill", workspace, name))
    is_draft = not files and has_draft(workspace, name)
    if is_draft:
        files = dict(read_draft(workspace, name))
    if SKILL_FILE not in files:
        raise BadInput(
            "not-found", f"{name} is neither an installed skill nor a draft of one; see `learnings forge list`"
        )
    text = files.pop(SKILL_FILE)
    try:
        _, body = split_header(text)
    except LearningsError as error:
        raise LearningsError(error.code, f"the {SKILL_FILE} of {name}: {error.message}") from error
    return Subject("skill", name, body, text.removesuffix(body), files, is_draft)


def require_free_draft(workspace: Workspace, subject: Subject, winner: str | None = None) -> None:
    """The winner takes the draft's place, which must not hold somebody's undecided work."""
    if subject.kind == "skill" and has_draft(workspace, subject.name):
        decided = find_draft_proposals(Logbook.read(workspace), subject.name, "applied", "rejected", "reverted")
        known = [hash_files(subject.files(text)) for text in (subject.text, winner) if text]
        known += [proposal.head("draft hash") for proposal in decided]
        if hash_files(read_draft(workspace, subject.name)) not in known:
            problem = f"{DRAFTS_FOLDER}/{subject.name} holds another version, which a winner would replace"
            raise LearningsError("exists", f"{problem}; apply or reject its proposal, or move it away")


def find_wording_problem(workspace: Workspace, subject: Subject, text: str) -> str:
    """Why this wording could never be proposed, and so is not run; an empty string if nothing is wrong."""
    files = subject.files(text)
    if not text.strip():
        return "it is empty"
    if text.count(REDACTED) > subject.text.count(REDACTED):
        return "it holds a possible secret"
    if lost := [each for each in re.findall(r"\{\{[^{}\n]+\}\}", subject.text) if each not in text]:
        return f"it lacks the placeholder {lost[0]}"
    try:
        require_readable(files)
    except LearningsError as error:
        return error.message
    if subject.kind == "skill":
        return "; ".join(check_files(workspace, "skill", subject.name, files).errors)
    return "; ".join(
        each.message for each in scan_files(files, subject.files(subject.text)) if each.severity == "error"
    )


def prepare_case(subject: Subject, text: str, case: Case) -> tuple[str, Files]:
    """The prompt that tries a wording on a case, and the files of the folder in which it is tried."""
    if subject.kind == "prompt":
        prompt = text.replace(INPUT, case.input) if INPUT in text else f"{text.strip()}\n\n{case.input}\n"
        return prompt, case.files
    home = f"{SKILLS_FOLDER}/{subject.name}"
    skill = f'<skill name="{subject.name}">\n{text.strip().replace("{baseDir}", home)}\n</skill>'
    own = {f"{home}/{path}": each for path, each in subject.files(text).items()}
    return f"Follow this skill for the request after it.\n\n{skill}\n\n{case.input}\n", {**case.files, **own}


def propose_wording(workspace: Workspace, subject: Subject, text: str, scores: str) -> Proposal | None:
    if read_subject(workspace, subject.name) not in (subject, subject._replace(text=text)):
        raise LearningsError("changed", f"{subject.name} changed during the search; put it back, or add --restart")
    summary = f"Reword the {subject.kind} {subject.name}: it {scores}."
    if subject.kind == "prompt":
        return change_logs(workspace, lambda draft: propose_prompt(draft, subject.name, subject.text, text, summary))
    require_free_draft(workspace, subject, text)
    if subject.is_draft:  # the original is nowhere else in the workspace
        original = subject.files(subject.text)
        backup = workspace.root / KEPT_FOLDER / f"{subject.name}-draft-{hash_files(original)[:8]}"
        write_files(plan_copies(original, backup))
    files = subject.files(text)
    save_draft(workspace, subject.name, files)
    report = check_files(workspace, "skill", subject.name, files)
    return propose_checked_draft(workspace, report, fields={"Checked": "by running cases"}, summary=summary).proposal
