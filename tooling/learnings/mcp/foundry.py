"""foundry-core's nine tools and its resources, under their own names, so that prompts written for it keep working."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.text import shorten
from learnings.contracts.catalogue import contract_name, contract_names, schema_of
from learnings.contracts.checking import listed, require_plain
from learnings.contracts.handoffs import completed, described, get_handoffs, handoff_problems, put_handoff, read_handoff
from learnings.hosts.boot import NOT_LOADED_IN, estimated_tokens
from learnings.knowledge.index import current_index
from learnings.knowledge.notes import CONFIDENCES, FACT_TYPES
from learnings.knowledge.shelf import KINDS, read_shelf
from learnings.logs.workspace import Workspace
from learnings.mcp.tools import Arguments, Run, Tool, choice, flag, number, running, text, texts
from learnings.promote.standing import read_text
from learnings.recall.filters import Filter
from learnings.recall.search import search
from learnings.record.session import caught_up

Opener = Callable[[], Workspace]  # for each call, since the settings may have changed
_DATA = {"type": ["object", "array"], "description": "One document, or a list of them."}
_NO_INDEX = "Nothing is approved yet."


class Resource(NamedTuple):
    uri: str
    name: str
    mime_type: str
    read: Callable[[], str]


def foundry_tools(run: Run, opener: Opener) -> list[Tool]:
    def calling(function: Callable[[Workspace, Arguments], str]) -> Callable[[Arguments], str]:
        return lambda arguments: function(opener(), arguments)

    add_fact, contract = running(run, "fact add", "title", "body"), text("A contract's name, such as review.v1.")
    return [
        Tool(
            "memory_search",
            "Find facts, best first.",
            {"query": text()},
            {"type": choice(*FACT_TYPES), "limit": number(25, 8)},
            calling(_search),
        ),
        Tool(
            "memory_write",
            "Record a fact. A change supersedes that of its title. It is unreviewed until the maintainer approves.",
            {"title": text("The fact in one line."), "body": text(), "type": choice(*FACT_TYPES)},
            {
                "scope": text(),
                "tags": texts("Words to find it by.", 0),
                "confidence": choice(*CONFIDENCES),
                "source": text('Where it came from. Say "untrusted" for a stranger or a web page.'),
                "expires": text("The last day on which it holds, as YYYY-MM-DD."),
            },
            lambda arguments: add_fact({**arguments, "tags": ", ".join(arguments.get("tags", ()))}),
            writes=True,
        ),
        Tool("memory_index", "The index of approved facts and runbooks.", {}, {}, lambda _: _index(opener())),
        Tool("runbook_list", "List the runbooks and their triggers.", {}, {}, running(run, "runbook list")),
        Tool("runbook_get", "Read a runbook.", {"slug": text()}, {}, running(run, "runbook show", "slug")),
        Tool(
            "contract_validate",
            "Check data, or a JSON file in the workspace, against a contract.",
            {"schema": contract},
            {"data": _DATA, "path": text("From the workspace's root."), "agent": text("Fills in producedBy.")},
            calling(_validate),
        ),
        Tool(
            "blackboard_write",
            "Check a hand-off against its contract, and keep it for later agents.",
            {"wave": text(), "agent": text(), "schema": contract, "data": _DATA},
            {},
            calling(_put),
            writes=True,
        ),
        Tool(
            "blackboard_read",
            "Read the summaries of a wave's hand-offs.",
            {"wave": text()},
            {"agent": text(), "full": flag("Give the whole documents.")},
            calling(_get),
        ),
        Tool("token_report", "Estimate what the boot files, index and notes cost.", {}, {}, lambda _: _costs(opener())),
    ]


def foundry_resources(opener: Opener) -> list[Resource]:
    shelf = read_shelf(caught_up(opener()))
    found = [
        Resource("foundry://memory/index", "Approved knowledge", "text/markdown", lambda: _index(opener())),
        Resource("foundry://contracts", "Contracts", "application/json", _contracts),
    ]
    for note in shelf.current("runbook"):
        marks = f"({', '.join(shelf.marks(note))})\n\n" * bool(shelf.marks(note))
        read = partial(str, marks + note.redacted)
        found.append(Resource(f"foundry://runbooks/{note.name}", note.title, "text/markdown", read))
    return found


def _contracts() -> str:
    return json.dumps({name: schema_of(name) for name in contract_names()})


def _index(workspace: Workspace) -> str:
    return current_index(caught_up(workspace)) or _NO_INDEX


def _search(workspace: Workspace, arguments: Arguments) -> str:
    shelf = read_shelf(book := caught_up(workspace))
    notes = {note.name: note for note in shelf.current("fact") if arguments.get("type") in (None, note.type)}
    documents = list(map(shelf.document, notes.values()))
    hits = search(book, arguments["query"], [Filter("kind", "fact")], int(arguments.get("limit", 8)), documents)
    found = [notes[hit.name] for hit in hits]
    labels = {note: ", ".join(filter(None, [note.type, *shelf.marks(note)])) for note in found}
    return (
        "\n\n".join(f"{n.name} ({labels[n]}): {n.title}\n{shorten(n.body, 1000)}".strip() for n in found) or "No hits."
    )


def _validate(workspace: Workspace, arguments: Arguments) -> str:
    contract, data = contract_name(arguments["schema"]), arguments.get("data")
    if (data is None) == ("path" not in arguments):
        raise BadInput("usage", "give either data or path")
    if data is None:
        found = read_handoff(workspace, arguments["path"], contract).problems
    else:
        require_plain(data, "data")
        budget = workspace.settings.handoffs.summary_tokens
        found = handoff_problems(completed(data, contract, arguments.get("agent")), budget, contract)
    if found:
        raise LearningsError("broken-contract", f"it does not meet {contract}: {listed(found)}")
    return f"It meets {contract}."


def _put(workspace: Workspace, arguments: Arguments) -> str:
    handoff, action, redacted = put_handoff(workspace, *(arguments[key] for key in ("wave", "agent", "data", "schema")))
    return f"{action.capitalize()}: {handoff.file} ({handoff.contract})." + " A secret was redacted." * redacted


def _get(workspace: Workspace, arguments: Arguments) -> str:
    found = get_handoffs(workspace, arguments["wave"], arguments.get("agent"))
    return json.dumps([described(workspace, each, arguments.get("full", False)) for each in found], ensure_ascii=False)


def _costs(workspace: Workspace) -> str:
    shelf = read_shelf(book := caught_up(workspace))
    loaded = {name: held for name in (*NOT_LOADED_IN, "CLAUDE.md") if (held := read_text(workspace, name))}
    stored = {f"{kind}s": [note.text for note in shelf.current(kind)] for kind in KINDS}
    stored["handoffs"] = [json.dumps(each.data, ensure_ascii=False) for each in get_handoffs(workspace)]
    index = {"tokens": estimated_tokens(current_index(book)), "budget": workspace.settings.knowledge.index_tokens}
    on_demand = {
        name: {"files": len(held), "tokens": sum(map(estimated_tokens, held))} for name, held in stored.items()
    }
    boot = {name: estimated_tokens(held) for name, held in loaded.items()}
    return json.dumps({"boot_file_tokens": boot, "index": index, "read_on_demand": on_demand})
