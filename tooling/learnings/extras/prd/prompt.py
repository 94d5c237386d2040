"""Build a task's prompt within its tier's budget. What matters more takes its room first."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

from learnings.base.errors import LearningsError
from learnings.base.text import choose_fence
from learnings.extras.contracts.catalogue import load_schema, outline_schema
from learnings.extras.prd import context
from learnings.extras.prd.job import Job
from learnings.extras.prd.paths import is_claimed, scrub_secrets
from learnings.extras.prd.plan import Phase, Plan, Task
from learnings.extras.prd.routing import Executor
from learnings.extras.prd.run_logs import recall_lessons
from learnings.extras.prd.scope import name_result_file
from learnings.extras.prd.waves import list_input_tasks
from learnings.hosts.host import AGENTS_FILE, IDENTITY_FILES

_CUT = "[cut short]"
_LEAST_ROOM = 80
_MANNERS = {
    "local": "Work in small steps: read, change one file, and read it back. Do only what is asked.",
    "cloud": "Before you finish, criticise your own work against the acceptance criteria, and mend what falls short.",
    "review": "You are the reviewer. Trust no claim that you have not checked, give the evidence for each finding, "
    "and say so plainly if you find nothing.",
    "cheap": "Be brief and literal. Add nothing.",
}


def build_essentials(task: Task, executor: Executor) -> str:
    """The part of the prompt that is never cut. Raises if even that exceeds the executor's budget."""
    allowed = ", ".join(task.claims) or "no file"
    example = {"task_id": task.id, "status": "completed", "summary": "...", "decisions": [], "unresolved": []}
    parts = [
        f"# Task {task.id}\n\n{task.text}\n\n{_MANNERS[executor.tier]}",
        f"## Rules\n\nYou may change: {allowed}. Any other change stops the run, and so does a change to a boot or "
        f"identity file such as {AGENTS_FILE} or {IDENTITY_FILES[0]}. Write no secrets. Do not commit.\n"
        f"When done, write {name_result_file(task.id)}: {json.dumps(example)}\n"
        "If you cannot finish, make the status `blocked` or `failed`, and say why.",
    ]
    if task.contract:
        fields = re.sub(r"(?<=\S) {2,}", " ", "\n".join(outline_schema(load_schema(task.contract))))
        order = f"Write {task.handoff}: one JSON object, or a list of them, with only these fields (? is optional)."
        parts.append(f"## Hand-off\n\n{order}\n{fields}")
    elif task.handoff:
        parts.append(f"## Hand-off\n\nSay in {task.handoff} what you did, and what the next agent must know.")
    text = "\n\n".join(parts) + "\n"
    if len(text) > executor.budget:
        problem = f"task {task.id} needs {len(text):,} characters, and {executor.agent} takes {executor.budget:,}"
        remedy = "shorten it, or give its alias a larger `tier:` or `context:`"
        raise LearningsError("over-budget", f"{problem} on the {executor.tier} tier; {remedy}")
    return text


def build_prompt(job: Job, phase: Phase, task: Task, executor: Executor, users_edits: Iterable[str]) -> str:
    plan, budget = job.plan, executor.budget
    inputs = list_input_tasks(job, phase)
    handed = [] if task.finding else [source.handoff for source in inputs]
    failure = job.run.tasks[task.id].last_failure
    claimed_edits = sorted(name for name in users_edits if is_claimed(task.claims, name))
    theirs = _format_bullets("Unfinished work of the maintainer's", claimed_edits)
    sections: list[tuple[str, Callable[[int], str]]] = [
        ("Do not change", lambda room: _keep_start(theirs, min(room, budget // 8))),
        ("Objective", lambda room: _format_objective(plan)),
        ("Scope", lambda room: _format_scope(plan, task)),
        ("Why the last attempt failed", lambda room: _keep_both_ends(failure, min(room, budget * 2 // 5))),
        (
            "Earlier results",
            lambda room: _keep_start(_format_results(job, phase, task, inputs), min(room, budget // 4)),
        ),
        ("Lessons from earlier work", lambda room: recall_lessons(job, task, min(room, budget // 5))),
        ("Files", lambda room: _quote_files(job, context.list_files(job.root, [*task.reads, *handed]), room)),
        ("Conventions", lambda room: _quote_files(job, context.list_conventions(job, not executor.command), room)),
        ("Recent history", lambda room: context.read_git_history(job.root)),
    ]
    prompt = build_essentials(task, executor)
    for title, make in sections:
        room = budget - len(prompt) - len(f"\n## {title}\n\n\n")
        if room < _LEAST_ROOM:
            continue
        text = scrub_secrets(make(room)).strip()
        if text := _keep_start(text, room):
            prompt += f"\n## {title}\n\n{text}\n"
    return prompt


def _format_bullets(label: str, items: Sequence[str]) -> str:
    return "".join([f"{label}:\n", *(f"- {item}\n" for item in items), "\n"]) if items else ""


def _format_objective(plan: Plan) -> str:
    return f"{plan.objective}\n\n" + _format_bullets("Acceptance criteria", plan.criteria)


def _format_scope(plan: Plan, task: Task) -> str:
    checks = tuple(check.command for check in task.checks)
    lists = {"In scope": plan.in_scope, "Out of scope": plan.out_of_scope, "Read": task.reads}
    lists |= {"Must pass": checks, "Notes": plan.notes}
    texts = {"Your role": task.role, "How to write for people": plan.voice, "Background": plan.problem}
    prose = "".join(f"{label}:\n{text}\n\n" for label, text in texts.items() if text)
    return "".join(_format_bullets(label, items) for label, items in lists.items()) + prose


def _format_results(job: Job, phase: Phase, task: Task, inputs: list[Task]) -> str:
    """The newest first. A wave hears only of its inputs, so that lenses stay apart and refuted findings stay out."""
    if task.finding:
        return ""
    heard = {source.id for source in inputs}
    lines = []
    for name, record in reversed(job.run.tasks.items()):
        is_neighbour = record.phase == phase.id and not phase.is_parallel
        if record.state == "complete" and (job.plan.kind == "prd" or name in heard or is_neighbour):
            lines.append(f"- {name} ({', '.join(record.files[:5])}): {record.summary}")
            lines += [f"  - Decided: {each}" for each in record.decisions]
            lines += [f"  - Unresolved: {each}" for each in record.unresolved]
    if phase.inputs_from and not inputs:
        lines.append("- No finding is left standing.")
    return "\n".join(lines)


def _keep_start(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    length = max(room - len(_CUT) - 1, 0)
    return f"{_drop_partial_word(text[:length])}\n{_CUT}"


def _drop_partial_word(text: str) -> str:
    """Half a word after `password=` could read as a secret."""
    return re.sub(r"(?<![!-~])[!-~]{1,200}\Z", "", text)


def _keep_both_ends(text: str, room: int) -> str:
    """A failure's first line says what ran, and its last lines say why it failed."""
    if len(text) <= room:
        return text
    first = _keep_start(text.partition("\n")[0], room // 2)
    tail_length = max(room - len(first) - len(_CUT) - 2, 0)
    return f"{first}\n{_CUT}\n{text[len(text) - tail_length :]}"


def _quote_files(job: Job, names: Sequence[str], room: int) -> str:
    """Short files come whole, and the long ones share what is left."""
    texts = {name: text[: room + 1] for name in names if (text := context.read_quotable_text(job, name))}
    blocks = {}
    for index, name in enumerate(sorted(texts, key=lambda name: len(texts[name]))):
        fence = choose_fence(texts[name])
        even_share = room // (len(texts) - index)
        frame_length = len(f"{name}\n{fence}\n\n{fence}\n\n")
        share = min(room, max(even_share, 600)) - frame_length
        if share >= min(_LEAST_ROOM, len(texts[name])):
            blocks[name] = f"{name}\n{fence}\n{_keep_start(texts[name].rstrip(), share)}\n{fence}\n\n"
            room -= len(blocks[name])
    return "".join(blocks[name] for name in texts if name in blocks)
