"""foundry-core's nine tools and its resources, under their own names, so that prompts written for it keep working."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.secrets import find_secrets
from learnings.base.text import shorten_text
from learnings.extras.contracts.catalogue import list_contracts, load_schema, resolve_contract
from learnings.extras.contracts.checking import format_violations, require_plain
from learnings.extras.contracts.handoffs import (
    complete_handoff,
    find_handoff_problems,
    get_handoffs,
    handoff_as_json,
    put_handoff,
    read_handoff,
)
from learnings.extras.knowledge.commands.fact import describe_skipped_notes
from learnings.extras.knowledge.commands.runbook import format_runbook, format_runbooks
from learnings.extras.knowledge.facts import Claim, add_fact
from learnings.extras.knowledge.index import build_current_index
from learnings.extras.knowledge.notes import CONFIDENCES, FACT_TYPES, Note
from learnings.extras.knowledge.shelf import KINDS, Shelf, read_shelf
from learnings.extras.mcp.calls import Arguments, join_lines
from learnings.extras.mcp.tools import Tool, declare_choice, declare_flag, declare_number, declare_text, declare_texts
from learnings.hosts.registry import RULE_FILES
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.workspace import Workspace
from learnings.promote.standing_rules import read_text
from learnings.recall.filters import Filter
from learnings.recall.search import search
from learnings.record.session import change_logs, read_caught_up_book

_DATA = {"type": ["object", "array"], "description": "One document, or a list of them."}
_NO_INDEX = "Nothing is approved yet."


class Resource(NamedTuple):
    uri: str
    name: str
    mime_type: str
    read: Callable[[], str]


def list_foundry_tools() -> list[Tool]:
    contract = declare_text("A contract's name, such as review.v1.")
    return [
        Tool(
            "memory_search",
            "Find facts, best first.",
            {"query": declare_text()},
            {"type": declare_choice(*FACT_TYPES), "limit": declare_number(most=25, default=8)},
            _search_facts,
        ),
        Tool(
            "memory_write",
            "Record a fact. A change supersedes that of its title. It is unreviewed until the maintainer approves.",
            {
                "title": declare_text("The fact in one line."),
                "body": declare_text(),
                "type": declare_choice(*FACT_TYPES),
            },
            {
                "scope": declare_text(),
                "tags": declare_texts("Words to find it by.", 0),
                "confidence": declare_choice(*CONFIDENCES),
                "source": declare_text('Where it came from. Say "untrusted" for a stranger or a web page.'),
                "expires": declare_text("The last day on which it holds, as YYYY-MM-DD."),
            },
            _add_fact,
            writes=True,
        ),
        Tool(
            "memory_index",
            "The index of approved facts and runbooks.",
            {},
            {},
            lambda workspace, _: _read_index(workspace),
        ),
        Tool("runbook_list", "List the runbooks and their triggers.", {}, {}, _list_runbooks),
        Tool("runbook_get", "Read a runbook.", {"slug": declare_text()}, {}, _show_runbook),
        Tool(
            "contract_validate",
            "Check data, or a JSON file in the workspace, against a contract.",
            {"schema": contract},
            {
                "data": _DATA,
                "path": declare_text("From the workspace's root."),
                "agent": declare_text("Fills in producedBy."),
            },
            _validate_document,
        ),
        Tool(
            "blackboard_write",
            "Check a hand-off against its contract, and keep it for later agents.",
            {"wave": declare_text(), "agent": declare_text(), "schema": contract, "data": _DATA},
            {},
            _write_handoff,
            writes=True,
        ),
        Tool(
            "blackboard_read",
            "Read the summaries of a wave's hand-offs.",
            {"wave": declare_text()},
            {"agent": declare_text(), "full": declare_flag("Give the whole documents.")},
            _read_handoffs,
        ),
        Tool("token_report", "Estimate what the boot files, index and notes cost.", {}, {}, _report_tokens),
    ]


def list_foundry_resources(workspace: Workspace) -> list[Resource]:
    shelf = read_shelf(read_caught_up_book(workspace))
    found = [
        Resource("foundry://memory/index", "Approved knowledge", "text/markdown", lambda: _read_index(workspace)),
        Resource("foundry://contracts", "Contracts", "application/json", _dump_contracts),
    ]
    for note in shelf.list_current("runbook"):
        marks = shelf.list_marks(note)
        heading = f"({', '.join(marks)})\n\n" if marks else ""
        read = partial(str, heading + note.redacted)
        found.append(Resource(f"foundry://runbooks/{note.name}", note.title, "text/markdown", read))
    return found


def _dump_contracts() -> str:
    return json.dumps({name: load_schema(name) for name in list_contracts()})


def _read_index(workspace: Workspace) -> str:
    return build_current_index(read_caught_up_book(workspace)) or _NO_INDEX


def _search_facts(workspace: Workspace, arguments: Arguments) -> str:
    book = read_caught_up_book(workspace)
    shelf = read_shelf(book)
    notes = {note.name: note for note in shelf.list_current("fact") if arguments.get("type") in (None, note.type)}
    documents = list(map(shelf.make_document, notes.values()))
    hits = search(book, arguments["query"], [Filter("kind", "fact")], int(arguments.get("limit", 8)), documents)
    return "\n\n".join(_format_fact(shelf, notes[hit.name]) for hit in hits) or "No hits."


def _format_fact(shelf: Shelf, note: Note) -> str:
    label = ", ".join(filter(None, [note.type, *shelf.list_marks(note)]))
    return f"{note.name} ({label}): {note.title}\n{shorten_text(note.body, 1000)}".strip()


def _add_fact(workspace: Workspace, arguments: Arguments) -> str:
    claim = Claim(**{**arguments, "tags": ", ".join(arguments.get("tags", ()))})
    outcome = change_logs(workspace, partial(add_fact, claim=claim))
    return f"{outcome}\nwarning: a secret was redacted" if any(map(find_secrets, claim)) else str(outcome)


def _list_runbooks(workspace: Workspace, _: Arguments) -> str:
    shelf = read_shelf(read_caught_up_book(workspace))
    return join_lines(
        [*format_runbooks(shelf, shelf.list_current("runbook")), *describe_skipped_notes(shelf, "runbook")]
    )


def _show_runbook(workspace: Workspace, arguments: Arguments) -> str:
    book = read_caught_up_book(workspace)
    shelf = read_shelf(book)
    return join_lines(format_runbook(book, shelf, shelf.find(arguments["slug"], "runbook")))


def _validate_document(workspace: Workspace, arguments: Arguments) -> str:
    contract = resolve_contract(arguments["schema"])
    data = arguments.get("data")
    if (data is None) == ("path" not in arguments):
        raise BadInput("usage", "give either data or path")
    if data is None:
        found = read_handoff(workspace, arguments["path"], contract).problems
    else:
        require_plain(data, "data")
        budget = workspace.settings.handoffs.summary_tokens
        found = find_handoff_problems(complete_handoff(data, contract, arguments.get("agent")), budget, contract)
    if found:
        raise LearningsError("broken-contract", f"it does not meet {contract}: {format_violations(found)}")
    return f"It meets {contract}."


def _write_handoff(workspace: Workspace, arguments: Arguments) -> str:
    wave, agent = arguments["wave"], arguments["agent"]
    handoff, action, redacted = put_handoff(workspace, wave, agent, arguments["data"], arguments["schema"])
    ending = " A secret was redacted." if redacted else ""
    return f"{action.capitalize()}: {handoff.file} ({handoff.contract}).{ending}"


def _read_handoffs(workspace: Workspace, arguments: Arguments) -> str:
    found = get_handoffs(workspace, arguments["wave"], arguments.get("agent"))
    return json.dumps(
        [handoff_as_json(workspace, each, arguments.get("full", False)) for each in found], ensure_ascii=False
    )


def _report_tokens(workspace: Workspace, _: Arguments) -> str:
    book = read_caught_up_book(workspace)
    shelf = read_shelf(book)
    loaded = {name: read_text(workspace, name) for name in (*workspace.host.boot_files, *RULE_FILES)}
    stored = {f"{kind}s": [note.text for note in shelf.list_current(kind)] for kind in KINDS}
    stored["handoffs"] = [json.dumps(each.data, ensure_ascii=False) for each in get_handoffs(workspace)]
    index = {"tokens": estimate_tokens(build_current_index(book)), "budget": workspace.settings.knowledge.index_tokens}
    on_demand = {name: {"files": len(held), "tokens": sum(map(estimate_tokens, held))} for name, held in stored.items()}
    boot = {name: estimate_tokens(held) for name, held in loaded.items() if held}
    return json.dumps({"boot_file_tokens": boot, "index": index, "read_on_demand": on_demand})
