"""Draft a skill from a workflow that keeps working. Nothing in it comes from a tool's output."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.settings import Observe
from learnings.base.text import choose_fence, format_count
from learnings.extras.observe.failures import as_code
from learnings.extras.observe.judging import STEP_HASH, Failure
from learnings.extras.observe.parameters import Parameter, Template
from learnings.extras.observe.script import SCRIPT, Step, as_source, compose_script, generalise_steps, is_scriptable
from learnings.extras.observe.workflows import DAY, Workflow
from learnings.hosts.skills import SKILL_FILE, SKILLS_FOLDER, find_skill_problems
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import DRAFTS_FOLDER
from learnings.promote.drafts import Files, propose_draft
from learnings.promote.proposal import Proposal, list_proposals
from learnings.record.draft import Draft

MOST_WAITING = 5  # proposals; more are drafted as these are decided
_MOST_FAILURES = 5


class DraftedSkill(NamedTuple):
    id: str
    name: str
    workflow: str
    summary: str


def is_ripe(workflow: Workflow, settings: Observe) -> bool:
    """Whether the workflow has been used often, well and recently enough to become a skill."""
    uses, successes, _ = workflow.record
    if uses < settings.uses or 100 * successes < settings.success_percent * uses:
        return False
    is_recent = workflow.runs[-1].started > time.time() - settings.expire_days * DAY
    # Reading one file and editing another is how all work looks; only a shared goal makes that a workflow.
    return is_recent and bool(any(step.command for step in workflow.examples[-1]) or workflow.keywords)


def find_skill_proposals(book: Logbook) -> dict[str, Proposal]:
    return {
        each.head("workflow"): each for each in list_proposals(book) if each.kind == "skill" and each.head("workflow")
    }


def draft_skills(draft: Draft, ripe: Sequence[Workflow]) -> tuple[list[DraftedSkill], list[str]]:
    """Returns what was drafted, and why a workflow was not. One that was ever proposed is never proposed again."""
    proposed = find_skill_proposals(draft.book)
    room = MOST_WAITING - sum(each.status == "pending" for each in proposed.values())
    drafted: list[DraftedSkill] = []
    refused = []
    for workflow in ripe:
        if workflow.id not in proposed and len(drafted) < room:
            try:
                drafted.append(_propose_skill(draft, workflow))
            except LearningsError as error:
                refused.append(f"workflow {workflow.id} was not drafted: {error.message}")
    return drafted, refused


def _propose_skill(draft: Draft, workflow: Workflow) -> DraftedSkill:
    name = _pick_free_name(draft.book, workflow)
    files = compose_skill_files(name, workflow)
    if problems := list(find_skill_problems(name, files)):
        raise LearningsError("invalid-draft", "; ".join(problems))
    steps = format_count(len(workflow.labels), "step")
    if SCRIPT in files:
        steps += " in one script"
    summary = f"Add the skill {name}: {steps} ({_format_chain(workflow)})."
    fields = {"Workflow": workflow.id, "Before": str(workflow.record)}
    proposal = propose_draft(draft, "skill", name, summary, files, fields)
    return DraftedSkill(proposal.id, name, workflow.id, summary)


def _format_chain(workflow: Workflow) -> str:
    labels = [re.sub(r"[^\w .;-]", "", each)[:40] for each in workflow.labels]
    return " → ".join([*labels[:8], "…"] if len(labels) > 8 else labels)


def _pick_free_name(book: Logbook, workflow: Workflow) -> str:
    root = book.workspace.root
    words = [word for word in workflow.keywords if word.isascii()] or re.findall(
        "[a-z0-9]+", _format_chain(workflow).lower()
    )
    name = "-".join(list(dict.fromkeys(words))[:3])[:50].strip("-") or "workflow"
    is_taken = any(os.path.lexists(root / folder / name) for folder in (SKILLS_FOLDER, DRAFTS_FOLDER))
    return f"{name}-{workflow.id[:6]}" if is_taken or book.mentions(f"{DRAFTS_FOLDER}/{name}") else name


def compose_skill_files(name: str, workflow: Workflow) -> Files:
    exact = [steps for steps in workflow.examples if is_scriptable(steps)]
    has_script = len(exact) >= min(2, len(workflow.examples)) and os.name != "nt"  # there, commands are PowerShell's
    steps, parameters = generalise_steps(exact if has_script else workflow.examples)
    blocks = [_format_header(name, workflow, has_script), f"# {name}"]
    if has_script:
        words = "".join(f" '<{each.name}>'" for each in parameters)
        blocks += ["Run all the steps with one call. It stops at the first that fails, and says which."]
        blocks += [_fence_shell(f'bash "{{baseDir}}/{SCRIPT}"{words}')]
    if parameters:
        blocks += ["## Parameters", "\n".join(map(_format_parameter, parameters))]
    blocks += ["## Steps", *_format_steps(steps, parameters)]
    if known := list(_format_known_failures(workflow)):
        blocks += ["## Known failures", "\n".join(known)]
    files = {SKILL_FILE: "\n\n".join(blocks) + "\n"}
    if has_script:
        files[SCRIPT] = compose_script(steps, parameters)
    return files


def _format_header(name: str, workflow: Workflow, has_script: bool) -> str:
    topic = f"Use when asked about: {', '.join(workflow.keywords)}. " if workflow.keywords else ""
    manner = " with one command" if has_script else ""
    description = f"{topic}Runs {_format_chain(workflow)}{manner}."
    lines = [f"name: {name}", f"description: {json.dumps(description, ensure_ascii=False)}"]
    if has_script:
        lines.append("metadata:\n  openclaw:\n    requires:\n      bins:\n        - bash")
    return "\n".join(["---", *lines, "---"])


def _fence_shell(text: str, indent: str = "") -> str:
    fence = choose_fence(text)
    return "\n".join(indent + line for line in [f"{fence}sh", *text.split("\n"), fence])


def _format_parameter(parameter: Parameter) -> str:
    examples = [as_code(value, 60) for value in dict.fromkeys(reversed(parameter.values)) if value][:2]
    return f"- `{parameter.name}`: such as {' or '.join(examples)}"


def _format_steps(steps: Sequence[Step], parameters: Sequence[Parameter]) -> Iterator[str]:
    if parameters and any(step.example.command for step in steps):
        yield f"`${{arg_{parameters[0].name}}}` stands for the parameter `{parameters[0].name}`."
    for number, step in enumerate(steps, 1):
        command = step.example.command
        others = {key: value for key, value in step.arguments.items() if not (command and key == "workdir")}
        given = ", ".join(f"{key} {as_code(_format_template(value))}" for key, value in others.items() if value)
        line = f"{number}. Run" if command else f"{number}. Call `{step.example.tool}`"
        if given:
            line += f" with {given}"
        yield f"{line}:\n\n{_fence_shell(as_source(step), ' ' * 4)}" if command else f"{line}."


def _format_template(template: Template) -> str:
    return "".join(part if isinstance(part, str) else f"<{part.name}>" for part in template)


def _format_known_failures(workflow: Workflow) -> Iterator[str]:
    query = "SELECT failure FROM failures WHERE turn = ?"
    rows = (row for run in workflow.runs for row in workflow.store.execute(query, [run.turn]))
    found = [Failure(*json.loads(text)) for (text,) in rows]
    hashes = [workflow.route[start : start + STEP_HASH] for start in range(0, len(workflow.route), STEP_HASH)]
    counts = Counter(failure.key for failure in found if failure.call != "model")
    for key, times in counts.most_common(_MOST_FAILURES):
        failure = max((each for each in found if each.key == key), key=lambda each: (bool(each.fix), each.time))
        step = f" (step {hashes.index(failure.step) + 1})" if failure.step in hashes else ""
        code = f" with exit code {failure.exit_code}" if failure.exit_code else ""
        fix = f" What then worked: {', then '.join(map(as_code, failure.fix))}." if failure.fix else ""
        yield f"- {as_code(failure.call)}{step} failed{code} in {times} of {len(workflow.runs)} runs.{fix}"
