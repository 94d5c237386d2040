"""Keep hand-offs that meet their contract, one file for each wave and agent."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import read_bytes
from learnings.base.lock import lock_folders
from learnings.base.secrets import REDACTED, find_secrets, redact
from learnings.base.text import collapse_whitespace, format_count, shorten_text
from learnings.extras.contracts.catalogue import resolve_contract
from learnings.extras.contracts.checking import (
    WHOLE,
    Violation,
    find_violations,
    format_violations,
    parse_document,
    read_document,
    require_plain,
)
from learnings.gate.writer import Rewrite, make_folder, write_files
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.workspace import Workspace

FOLDER = ".learnings-handoffs"  # outside memory/, so that the host neither indexes nor loads it
FOLDERS = (FOLDER, ".foundry/blackboard")  # foundry-core's is read along with ours
OVERRUN = 3  # a summary may take this many times its budget
SUMMARY_FIELDS = ("summary", "title", "goal", "requirement", "scope")  # the first that a document has


class Handoff(NamedTuple):
    wave: str
    agent: str
    file: str  # relative to the workspace
    data: Any  # one document, or a list of them; None if the file is not JSON
    problems: list[Violation]

    @property
    def documents(self) -> list[dict[str, Any]]:
        return _list_documents(self.data)

    @property
    def contract(self) -> str | None:
        return None if self.problems else ", ".join(dict.fromkeys(each["schema"] for each in self.documents))

    @property
    def status(self) -> str | None:
        if self.problems:
            return None
        found = (each.get("verdict") or each.get("status") or each.get("state") for each in self.documents)
        return ", ".join(dict.fromkeys(filter(None, found))) or None

    def summary(self, budget: int) -> str | None:
        """For a list, as many of its documents' summaries as fit the budget."""
        if self.problems:
            return None
        first, *rest = map(_read_summary, self.documents)
        while rest and estimate_tokens(f"{first} | {rest[0]}") <= budget:
            first += f" | {rest.pop(0)}"
        return f"{first} | and {len(rest)} more" if rest else first


class StoredHandoff(NamedTuple):
    handoff: Handoff
    action: str  # created, replaced or unchanged
    redacted: bool


def name_handoff_file(wave: str, agent: str) -> str:
    return f"{FOLDER}/{_validate_name('wave', wave)}/{_validate_name('agent', agent)}.json"


def find_handoff_problems(data: Any, budget: int, contract: str | None = None) -> list[Violation]:
    """What breaks the contract, or else the summary's budget."""
    if found := find_violations(data, contract):
        return found
    for index, document in enumerate(_list_documents(data)):
        tokens = estimate_tokens(_read_summary(document))
        if tokens > OVERRUN * budget:
            field = (f"[{index}]." if isinstance(data, list) else "") + _find_summary_field(document)
            excess = f"is about {format_count(tokens, 'token')}, over {OVERRUN} times its budget of {budget:,}"
            found.append(Violation(field, f"{excess} (shorten it, and put the detail in a file)"))
    return found


def complete_handoff(data: Any, contract: str | None, agent: str | None, wave: str | None = None) -> Any:
    """With `schema`, `producedBy` and `wave` filled in where they are left out."""
    return _fill_fields(data, {"schema": contract and resolve_contract(contract), "producedBy": agent, "wave": wave})


def put_handoff(
    workspace: Workspace, wave: str, agent: str, data: Any, contract: str | None = None, dry_run: bool = False
) -> StoredHandoff:
    """Fill in the hand-off, redact its secrets and store it. Raises if it breaks its contract."""
    file = name_handoff_file(wave, agent)
    path = _require_inside(workspace, file)
    require_plain(data, "the hand-off")
    filled = complete_handoff(data, contract, agent, wave)
    clean = _redact_json(filled)
    is_redacted = clean != filled
    content = (json.dumps(clean, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "replace")
    clean = parse_document(content, "the hand-off")  # what is stored must read back
    if found := find_handoff_problems(clean, workspace.settings.handoffs.summary_tokens, contract):
        raise LearningsError(
            "broken-contract", f"nothing was stored; mend this and put it again: {format_violations(found)}"
        )
    if not dry_run:
        make_folder(path.parent)
    with lock_folders([path.parent]):
        old = read_bytes(path) if os.path.lexists(path) else None
        if not dry_run:
            write_files([Rewrite(path, old, content)])
    if old is None:
        action = "created"
    elif old == content:
        action = "unchanged"
    else:
        action = "replaced"
    return StoredHandoff(Handoff(wave, agent, file, clean, []), action, is_redacted)


def get_handoffs(workspace: Workspace, wave: str | None = None, agent: str | None = None) -> list[Handoff]:
    """Each is checked again, as anything may have written its file."""
    wave_glob = _validate_name("wave", wave) if wave else "*"
    agent_glob = _validate_name("agent", agent) if agent else "*"
    pattern = f"{wave_glob}/{agent_glob}.json"
    paths = (path for folder in reversed(FOLDERS) for path in (workspace.root / folder).glob(pattern))
    by_place = {(path.parent.name, path.stem): path for path in paths}
    return [read_handoff(workspace, workspace.name_of(by_place[place])) for place in sorted(by_place)]


def read_handoff(workspace: Workspace, file: str, contract: str | None = None) -> Handoff:
    """A file that is missing or unreadable has that as its problem."""
    try:
        data = _redact_json(read_document(_require_inside(workspace, file)))
    except LearningsError as error:
        data, problems = None, [Violation(WHOLE, error.message)]
    else:
        problems = find_handoff_problems(data, workspace.settings.handoffs.summary_tokens, contract)
    return Handoff(Path(file).parent.name, Path(file).stem, file, data, problems)


def handoff_as_json(workspace: Workspace, handoff: Handoff, full: bool = False) -> dict[str, Any]:
    """As JSON: its summary, and the document itself only if asked."""
    return {
        "wave": handoff.wave,
        "agent": handoff.agent,
        "file": handoff.file,
        "contract": handoff.contract,
        "status": handoff.status,
        "summary": handoff.summary(workspace.settings.handoffs.summary_tokens),
        "problems": [each._asdict() for each in handoff.problems],
    } | ({"data": handoff.data} if full else {})


def _validate_name(what: str, name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or len(name.encode()) > 120 or name.endswith(".") or find_secrets(name):
        advice = "use a short one of letters, digits, dots, dashes and underscores"
        raise BadInput("usage", f"{shorten_text(redact(name), 60)!r} cannot be the {what}'s name; {advice}")
    return name


def _require_inside(workspace: Workspace, file: str) -> Path:
    path = workspace.root / file
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(workspace.root)):
        raise LearningsError("outside-workspace", f"{file} leads outside the workspace; put a copy inside")
    return path


def _list_documents(data: Any) -> list[dict[str, Any]]:
    return [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)]


def _find_summary_field(document: dict[str, Any]) -> str:
    return next(field for field in SUMMARY_FIELDS if field in document)


def _read_summary(document: dict[str, Any]) -> str:
    return collapse_whitespace(document[_find_summary_field(document)])


def _fill_fields(data: Any, known: dict[str, str | None]) -> Any:
    if isinstance(data, list):
        return [_fill_fields(each, known) for each in data]
    if not isinstance(data, dict):
        return data
    named = known["schema"] or data.get("schema")
    keys = ("schema", "producedBy", "wave") if named == "handoff.v1" else ("schema", "producedBy")
    filled = {key: known[key] for key in keys if known[key]} | data
    if named == "review.v1" and isinstance(filled.get("findings"), list):
        filled["findings"] = _fill_fields(filled["findings"], known | {"schema": "finding.v1"})
    return filled


def _redact_json(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {redact(name): _redact_json(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_redact_json(each) for each in value]
    if not isinstance(value, str):
        return value
    clean = redact(value)
    # A password is known only by the key that it stands under.
    lead = f'{key}: "'
    is_password = any(secret.start == len(lead) for secret in find_secrets(f'{lead}{clean}"'))
    return REDACTED if is_password else clean
