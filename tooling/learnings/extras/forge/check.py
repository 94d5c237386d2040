"""Judge a draft: validate it, scan it, and only then run it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from learnings.base.errors import BadInput
from learnings.extras.contracts.checking import find_schema_violations, format_violations
from learnings.extras.forge.drafting import has_draft, require_draft_folder
from learnings.extras.forge.kinds import EXAMPLES, detect_kind, parse_json_file, read_installed_files
from learnings.extras.forge.scan import Finding, is_script, scan_files
from learnings.extras.forge.spec import find_event_problem
from learnings.extras.forge.trial import Trial, run_trial
from learnings.extras.forge.validation import find_problems, read_declared_tools
from learnings.hosts.openclaw_formats import MANIFEST
from learnings.logs.workspace import Workspace
from learnings.promote.drafts import Files, hash_files, read_draft


class Report(NamedTuple):
    name: str
    kind: str
    files: Files
    installed: Files  # the version that it would replace
    findings: list[Finding]
    trial: Trial | None  # None for a skill, and where an error came first

    @property
    def errors(self) -> list[str]:
        return [str(each) for each in self.findings if each.severity == "error"]

    @property
    def passed(self) -> bool:
        return not self.errors

    @property
    def scripts(self) -> Files:
        """A skill's, which are never run."""
        return {path: text for path, text in self.files.items() if self.kind == "skill" and is_script(path)}

    @property
    def untried(self) -> list[str]:
        """What it registers that no example ran."""
        if not self.trial or self.trial.stopped:
            return []
        tried = {name for each in self.trial.outcomes for name in (each.subject, each.subject.split(":")[0])}
        subjects = [str(each) for each in (*self.trial.tools, *self.trial.events) if each not in tried]
        return subjects + [f"api.{method}" for method in self.trial.others]

    def as_json(self) -> dict[str, Any]:
        trial = self.trial and {
            "tools": list(self.trial.tools),
            "events": self.trial.events,
            "examples": [each._asdict() for each in self.trial.outcomes],
        }
        head = {"name": self.name, "kind": self.kind, "passed": self.passed, "hash": hash_files(self.files)}
        return {**head, "findings": [each._asdict() for each in self.findings], "trial": trial, "scripts": self.scripts}


def check_draft(workspace: Workspace, name: str) -> Report:
    folder = require_draft_folder(workspace, name)
    if not has_draft(workspace, name):
        raise BadInput("not-found", f"there is no draft in {folder}; see `learnings forge list`")
    files = read_draft(workspace, name)
    return check_files(workspace, detect_kind(name, files), name, files)


def check_files(workspace: Workspace, kind: str, name: str, files: Files) -> Report:
    installed = read_installed_files(kind, workspace, name)
    findings = [Finding("error", "invalid", problem) for problem in find_problems(kind, name, files)]
    findings += scan_files(files, installed)
    report = Report(name, kind, files, installed, findings, None)
    if kind == "skill" or not report.passed:
        return report
    trial = run_trial(kind, name, files, workspace.settings.forge.trial_seconds)
    report = report._replace(trial=trial)
    errors = [Finding("error", "trial", failure) for failure in _find_trial_failures(kind, files, trial)]
    return report._replace(findings=[*findings, *errors, *_report_untried(report)])


def _find_trial_failures(kind: str, files: Files, trial: Trial) -> Iterator[str]:
    for number, outcome in enumerate(trial.outcomes, 1):
        if outcome.problem:
            yield f"example {number} ({outcome.subject}): {outcome.problem}"
    if trial.stopped:
        yield trial.stopped
    elif kind == "plugin":
        if not (trial.tools or trial.events or trial.others):
            yield "it registers nothing; see `learnings forge add --help`"
        yield from filter(None, (find_event_problem(kind, str(event)) for event in trial.events))
        for tool, parameters in trial.tools.items():
            yield from _find_tool_problems(files, tool, parameters)


def _find_tool_problems(files: Files, tool: str, parameters: Any) -> Iterator[str]:
    from jsonschema import Draft202012Validator, SchemaError

    if tool not in read_declared_tools(files):
        yield f"OpenClaw would drop the tool {tool}; add it to contracts.tools in {MANIFEST}"
    try:
        Draft202012Validator.check_schema(parameters)
    except SchemaError as error:
        yield f"the parameters of {tool} are no JSON Schema: {error.message}"
        return
    if not isinstance(parameters, dict) or parameters.get("type") != "object":
        yield f'the parameters of {tool} must have "type": "object"'
    elif "$ref" in repr(parameters) or "$dynamicRef" in repr(parameters):  # following one could leave the draft
        yield f"the parameters of {tool} hold a $ref; write it out"
    else:
        for number, example in enumerate(parse_json_file(files, EXAMPLES, list), 1):
            if example.get("tool") == tool and (found := find_schema_violations(example.get("input", {}), parameters)):
                yield f"example {number} ({tool}): its input does not fit the parameters: {format_violations(found)}"


def _report_untried(report: Report) -> Iterator[Finding]:
    for subject in report.untried:
        if subject.startswith("api."):
            yield Finding("warning", "untried", f"what it gives to {subject} was not run; read that code")
            continue
        # What was installed by other means came without examples, and may stay so.
        naming = [path for path, text in report.installed.items() if subject in text]
        is_old = naming and EXAMPLES not in naming
        message = f"{subject} was not run; give it an example in {EXAMPLES}"
        yield Finding("warning" if is_old else "error", "untried", message)
