"""Start a PRD from a feature request."""

import json
import re

from learnings.base.errors import LearningsError
from learnings.base.text import shorten_text
from learnings.extras.prd import library_files
from learnings.extras.prd.routing import find_alias
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.record.escaping import clean_line, clean_text


def require_trusted(book: Logbook, request: Entry) -> None:
    if request.is_untrusted:
        name = book.name_of(request)
        remedy = f"read it, and accept it with `learnings resolve {name} --confirm`"
        raise LearningsError("untrusted", f"{name} came from a stranger, and would become an agent's orders; {remedy}")


def draft_prd(book: Logbook, request: Entry, template: str) -> str:
    """The text of a PRD: the named template, filled in from the request."""
    require_trusted(book, request)
    name = book.name_of(request)
    summary = clean_line(request.headline)
    alias = find_alias(book.workspace)
    told = [passage.text for passage in request.passages if passage.part not in ("summary", "resolution", "metadata")]
    values = {
        "request": name,
        "title": shorten_text(summary, 80).rstrip("."),
        "summary": _escape_markup(summary),
        "objective": _escape_markup(request.part("summary") or summary),
        "problem": _escape_markup("\n\n".join(told)) or "It was asked for, and nothing does it yet.",
        "slug": "-".join(re.findall(r"\w+", summary.lower())[:6])[:50] or name.lower(),
        "agent": json.dumps(alias.agent, ensure_ascii=False),
        "fallback": json.dumps(alias.fallback or None, ensure_ascii=False),
    }
    text = library_files.read_library_text(book.workspace, "templates", template)
    return re.sub(r"\{\{(\w+)\}\}", lambda match: values.get(match[1], match[0]), text) + "\n"


def _escape_markup(text: str) -> str:
    """A request's words must not become a heading, a block or a comment of the PRD."""
    return re.sub(r"(?m)^(\s*)(?=#|```|~~~|<!--)", r"\1\\", clean_text(text)).strip()
