import sys
from pathlib import Path
from typing import Any

import click

from learnings.base.errors import BadInput
from learnings.base.files import format_path
from learnings.cli.common import PATH, subcommand
from learnings.cli.output import emit_json, say_all
from learnings.extras.contracts.catalogue import list_contracts, load_schema, outline_schema, resolve_contract
from learnings.extras.contracts.checking import MOST_BYTES, find_violations, parse_document, read_document

CONTRACT = click.option("--contract", metavar="NAME", help="By default, the one that its `schema` field names.")


def read_given_document(file: Path) -> Any:
    if str(file) != "-":
        return read_document(file)
    if sys.stdin.isatty():
        raise BadInput("usage", "no document was given; name a JSON file, or pipe one in")
    return parse_document(sys.stdin.buffer.read(MOST_BYTES + 1), "standard input")


@subcommand("list")
def list_all(folder: Path | None, as_json: bool) -> None:
    """List the contracts."""
    purposes = {name: load_schema(name)["description"] for name in list_contracts()}
    if as_json:
        emit_json({"contracts": [{"name": name, "description": purpose} for name, purpose in purposes.items()]})
    else:
        say_all(f"{name:<20} {purpose}" for name, purpose in purposes.items())


@subcommand("show")
@click.argument("name")
def show(name: str, folder: Path | None, as_json: bool) -> None:
    """Show a contract's fields; with --json, its JSON Schema."""
    schema = load_schema(name)
    if as_json:
        emit_json(schema)
    else:
        say_all(
            [
                f"{schema['title']}: {schema['description']}",
                "A field marked ? is optional.",
                "",
                *outline_schema(schema),
            ]
        )


@subcommand("check")
@click.argument("file", type=PATH, default="-")
@CONTRACT
def check(file: Path, contract: str | None, folder: Path | None, as_json: bool) -> int:
    """Check a JSON file, or standard input, against a contract."""
    contract = contract and resolve_contract(contract)
    found = find_violations(read_given_document(file), contract)
    origin = "standard input" if str(file) == "-" else format_path(file)
    if as_json:
        emit_json({"valid": not found, "problems": [each._asdict() for each in found]})
    else:
        say_all([f"{origin}: {each}" for each in found] or [f"{origin} meets {contract or 'its contract'}."])
    return 1 if found else 0


command = click.Group("contract", [list_all, show, check], help="List, show and check the shapes of hand-offs.")
