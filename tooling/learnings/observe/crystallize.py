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
from learnings.base.text import plural
from learnings.hosts.skills import SKILL_FILE, SKILLS_FOLDER, skill_problems
from learnings.logs.logbook import Logbook
from learnings.observe.failures import as_code
from learnings.observe.judging import STEP_HASH, Failure
from learnings.observe.parameters import Parameter, Template
from learnings.observe.script import SCRIPT, Step, as_source, generalised, is_scriptable, script_text
from learnings.observe.workflows import DAY, Workflow
from learnings.promote.drafts import DRAFTS_FOLDER, Files, propose_draft
from learnings.promote.proposal import Proposal, proposals_of
from learnings.record.draft import Draft

MOST_WAITING = 5  # proposals; more are drafted as these are decided
_MOST_FAILURES = 5


class Drafted(NamedTuple):
    id: str
    name: str
    workflow: str
    summary: str


def is_ripe(workflow: Workflow, settings: Observe) -> bool:
    uses, successes, _ = workflow.record
    if uses < settings.uses or 100 * successes < settings.success_percent * uses:
        return False
    is_recent = workflow.runs[-1].started > time.time() - settings.expire_days * DAY
    # Reading one file and editing another is how all work looks; only a shared goal makes that a workflow.
    return is_recent and bool(any(step.command for step in workflow.examples[-1]) or workflow.keywords)


def proposals_by_workflow(book: Logbook) -> dict[str, Proposal]:
    return {
        each.head("workflow"): each for each in proposals_of(book) if each.kind == "skill" and each.head("workflow")
    }


def crystallize(draft: Draft, ripe: Sequence[Workflow]) -> tuple[list[Drafted], list[str]]:
    """Returns what was drafted, and why a workflow was not. One that was ever proposed is never proposed again."""
    proposed = proposals_by_workflow(draft.book)
    room = MOST_WAITING - sum(each.status == "pending" for each in proposed.values())
    drafted: list[Drafted] = []
    refused = []
    for workflow in ripe:
        if workflow.id not in proposed and len(drafted) < room:
            try:
                drafted.append(_propose(draft, workflow))
            except LearningsError as error:
                refused.append(f"workflow {workflow.id} was not drafted: {error.message}")
    return drafted, refused


def _propose(draft: Draft, workflow: Workflow) -> Drafted:
    name = _free_name(draft.book, workflow)
    files = skill_files(name, workflow)
    if problems := list(skill_problems(name, files)):
        raise LearningsError("invalid-draft", "; ".join(problems))
    steps = plural(len(workflow.labels), "step")
    summary = f"Add the skill {name}: {steps}{' in one script' * (SCRIPT in files)} ({_chain(workflow)})."
    fields = {"Workflow": workflow.id, "Before": str(workflow.record)}
    return Drafted(propose_draft(draft, "skill", name, summary, files, fields).id, name, workflow.id, summary)


def _chain(workflow: Workflow) -> str:
    labels = [re.sub(r"[^\w .;-]", "", each)[:40] for each in workflow.labels]
    return " → ".join(labels[:8] + ["…"] * (len(labels) > 8))


def _free_name(book: Logbook, workflow: Workflow) -> str:
    root = book.workspace.root
    words = [word for word in workflow.keywords if word.isascii()] or re.findall("[a-z0-9]+", _chain(workflow).lower())
    name = "-".join(list(dict.fromkeys(words))[:3])[:50].strip("-") or "workflow"
    is_taken = any(os.path.lexists(root / folder / name) for folder in (SKILLS_FOLDER, DRAFTS_FOLDER))
    return f"{name}-{workflow.id[:6]}" if is_taken or book.mentions(f"{DRAFTS_FOLDER}/{name}") else name


def skill_files(name: str, workflow: Workflow) -> Files:
    exact = [steps for steps in workflow.examples if is_scriptable(steps)]
    has_script = len(exact) >= min(2, len(workflow.examples)) and os.name != "nt"  # there, commands are PowerShell's
    steps, parameters = generalised(exact if has_script else workflow.examples)
    topic = f"Use when asked about: {', '.join(workflow.keywords)}. " * bool(workflow.keywords)
    description = f"{topic}Runs {_chain(workflow)}{' with one command' * has_script}."
    header = ["---", f"name: {name}", f"description: {json.dumps(description, ensure_ascii=False)}"]
    header += ["metadata:\n  openclaw:\n    requires:\n      bins:\n        - bash"] * has_script
    blocks = ["\n".join([*header, "---"]), f"# {name}"]
    if has_script:
        words = "".join(f" '<{each.name}>'" for each in parameters)
        blocks += ["Run all the steps with one call. It stops at the first that fails, and says which."]
        blocks += [_fenced(f'bash "{{baseDir}}/{SCRIPT}"{words}')]
    if parameters:
        blocks += ["## Parameters", "\n".join(map(_parameter_line, parameters))]
    blocks += ["## Steps", *_steps_text(steps, parameters)]
    if known := list(_known_failures(workflow)):
        blocks += ["## Known failures", "\n".join(known)]
    return {SKILL_FILE: "\n\n".join(blocks) + "\n"} | ({SCRIPT: script_text(steps, parameters)} if has_script else {})


def _fenced(text: str, indent: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join(indent + line for line in [f"{fence}sh", *text.split("\n"), fence])


def _parameter_line(parameter: Parameter) -> str:
    examples = [as_code(value, 60) for value in dict.fromkeys(reversed(parameter.values)) if value][:2]
    return f"- `{parameter.name}`: such as {' or '.join(examples)}"


def _steps_text(steps: Sequence[Step], parameters: Sequence[Parameter]) -> Iterator[str]:
    if parameters and any(step.example.command for step in steps):
        yield f"`${{arg_{parameters[0].name}}}` stands for the parameter `{parameters[0].name}`."
    for number, step in enumerate(steps, 1):
        command = step.example.command
        others = {key: value for key, value in step.arguments.items() if not (command and key == "workdir")}
        given = ", ".join(f"{key} {as_code(_in_words(value))}" for key, value in others.items() if value)
        line = f"{number}. {'Run' if command else f'Call `{step.example.tool}`'}{f' with {given}' * bool(given)}"
        yield f"{line}:\n\n{_fenced(as_source(step), ' ' * 4)}" if command else f"{line}."


def _in_words(template: Template) -> str:
    return "".join(part if isinstance(part, str) else f"<{part.name}>" for part in template)


def _known_failures(workflow: Workflow) -> Iterator[str]:
    query = "SELECT failure FROM failures WHERE turn = ?"
    found = [Failure(*json.loads(row[0])) for run in workflow.runs for row in workflow.store.execute(query, [run.turn])]
    hashes = [workflow.route[start : start + STEP_HASH] for start in range(0, len(workflow.route), STEP_HASH)]
    for key, times in Counter(each.key for each in found if each.call != "model").most_common(_MOST_FAILURES):
        failure = max((each for each in found if each.key == key), key=lambda each: (bool(each.fix), each.time))
        step = f" (step {hashes.index(failure.step) + 1})" if failure.step in hashes else ""
        code = f" with exit code {failure.exit_code}" * bool(failure.exit_code)
        fix = f" What then worked: {', then '.join(map(as_code, failure.fix))}." * bool(failure.fix)
        yield f"- {as_code(failure.call)}{step} failed{code} in {times} of {len(workflow.runs)} runs.{fix}"
