"""Start a PRD from a feature request."""

import json
import re

from learnings.base.errors import LearningsError
from learnings.base.text import shorten
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.record.escaping import cleaned, cleaned_line
from learnings.runner import shipped
from learnings.runner.routing import alias_named


def require_trusted(book: Logbook, request: Entry) -> None:
    if request.is_untrusted:
        name = book.name_of(request)
        remedy = f"read it, and accept it with `learnings resolve {name} --confirm`"
        raise LearningsError("untrusted", f"{name} came from a stranger, and would become an agent's orders; {remedy}")


def drafted(book: Logbook, request: Entry, template: str) -> str:
    require_trusted(book, request)
    name, summary, alias = book.name_of(request), cleaned_line(request.headline), alias_named(book.workspace)
    told = [passage.text for passage in request.passages if passage.part not in ("summary", "resolution", "metadata")]
    values = {
        "request": name,
        "title": shorten(summary, 80).rstrip("."),
        "summary": _inert(summary),
        "objective": _inert(request.part("summary") or summary),
        "problem": _inert("\n\n".join(told)) or "It was asked for, and nothing does it yet.",
        "slug": "-".join(re.findall(r"\w+", summary.lower())[:6])[:50] or name.lower(),
        "agent": json.dumps(alias.agent, ensure_ascii=False),
        "fallback": json.dumps(alias.fallback or None, ensure_ascii=False),
    }
    text = shipped.text_named(book.workspace, "templates", template)
    return re.sub(r"\{\{(\w+)\}\}", lambda match: values.get(match[1], match[0]), text) + "\n"


def _inert(text: str) -> str:
    """A request's words must not become a heading, a block or a comment of the PRD."""
    return re.sub(r"(?m)^(\s*)(?=#|```|~~~|<!--)", r"\1\\", cleaned(text)).strip()
