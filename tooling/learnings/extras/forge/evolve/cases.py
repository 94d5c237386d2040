"""The maintainer's cases: reading them, keeping some back, and checking an answer."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput
from learnings.base.files import format_path, hash_content
from learnings.base.processes import build_plain_environment, run_process
from learnings.base.secrets import find_secrets
from learnings.base.text import collapse_whitespace, strip_escapes
from learnings.extras.prd.dispatch import IN_RUN
from learnings.extras.prd.library_files import read_text
from learnings.extras.prd.paths import scrub_secrets
from learnings.extras.prd.plan import CHECK_SECONDS, Invalid
from learnings.extras.prd.yaml_lines import Complaints, Value, read_yaml
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import is_plain_path

CHECKS = ("equals", "contains", "lacks", "matches", "run")
_NOT_FOUND = 127  # the shell's code for a command that does not exist


class Case(NamedTuple):
    name: str
    input: str
    files: dict[str, str]
    checks: list[tuple[str, str]]  # one of CHECKS, and its text
    is_kept_back: bool


def read_cases(path: Path) -> list[Case]:
    if not path.is_file():
        raise BadInput("not-found", f"{format_path(path)} is no file; --cases takes a YAML or JSON list of cases")
    text, complaints = read_text(path), Complaints()
    for start, _, kind in find_secrets(text):
        complaints.error(text.count("\n", 0, start) + 1, f"a possible {kind}; remove it")
    root = None if complaints.errors else read_yaml(text, "the cases", 1, complaints)
    items = root.items() if root else []
    cases = [_parse_case(item, number) for number, item in enumerate(items, 1)]
    for index, (item, case) in enumerate(zip(items, cases, strict=True)):
        if any(case.name == each.name or _hash_case(case) == _hash_case(each) for each in cases[:index]):
            item.error("an earlier case has the same name, or the same input and files; merge or change them")
    if not complaints.errors and (len(cases) < 2 or all(case.is_kept_back for case in cases)):
        complaints.error(1, "give a list of at least two cases: one to work on, and one to keep back")
    if complaints.errors:
        raise Invalid(format_path(path), complaints.errors, "bad-cases")
    return _keep_some_back(cases)


def _parse_case(item: Value, number: int) -> Case:
    keys = item.fields(["input"], ["name", "files", "kept_back", *CHECKS])
    checks = [(kind, text) for kind in CHECKS for text in keys[kind].texts()]
    if item.is_mapping and not checks:
        item.error(f"this case cannot fail; give it one of {', '.join(CHECKS)}")
    for pattern in (text for kind, text in checks if kind == "matches"):
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            keys["matches"].error(f"{pattern!r} is no regular expression ({error})")
    files = keys["files"].pairs()
    for name, value in files.items():
        if not is_plain_path(name) or name.startswith("skills/") or any(each.startswith(f"{name}/") for each in files):
            value.error(f"{name!r} cannot be written in the case's folder; give a plain path, outside skills/")
    texts = {name: value.text() + "\n" for name, value in files.items()}
    is_kept_back = keys["kept_back"].choice(["true", "false"]) == "true"
    return Case(
        collapse_whitespace(keys["name"].text()) or f"case {number}", keys["input"].text(), texts, checks, is_kept_back
    )


def _hash_case(case: Case) -> str:
    return hash_content(repr((collapse_whitespace(case.input).casefold(), sorted(case.files.items()))))


def _keep_some_back(cases: list[Case]) -> list[Case]:
    """Unless the file chose, keep back a third. They are chosen by hash, so order and restarts do not matter."""
    if any(case.is_kept_back for case in cases):
        return cases
    chosen = sorted(cases, key=_hash_case)[: round(len(cases) / 3)]
    return [case._replace(is_kept_back=case in chosen) for case in cases]


def check_answer(workspace: Workspace, case: Case, answer: str, folder: Path) -> Iterator[str]:
    for kind, text in case.checks:
        if kind == "equals" and answer.strip() != text:
            yield f"the answer must be exactly {text!r}"
        elif kind == "contains" and text.casefold() not in answer.casefold():
            yield f"the answer must contain {text!r}"
        elif kind == "lacks" and text.casefold() in answer.casefold():
            yield f"the answer must not contain {text!r}"
        elif kind == "matches" and not re.search(text, answer.strip()):
            yield f"the answer must match the regular expression {text}"
        elif kind == "run":
            yield from _run_check_command(workspace, text, answer, folder)


def _run_check_command(workspace: Workspace, command: str, answer: str, folder: Path) -> Iterator[str]:
    env = build_plain_environment(workspace.settings.runner.environment) | IN_RUN
    env["LEARNINGS_WORKSPACE"] = str(workspace.root)
    done = run_process(command, folder, CHECK_SECONDS, env, answer.encode("utf-8", "replace"))
    if not done.succeeded:
        problem = f"took over {CHECK_SECONDS} s" if done.timed_out else f"exited with {done.code}"
        if done.code == _NOT_FOUND:
            problem += " (no such command)"
        said = scrub_secrets(strip_escapes(f"{done.output}\n{done.errors}")).strip()[-600:]
        if said:
            problem += f": {said}"
        yield f"`{command}` {problem}"
