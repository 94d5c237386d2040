"""Read an agent's logs from Python. These names are the whole public interface.

>>> book = learnings.read_logs("~/.openclaw/workspace")
>>> [pattern.lead.summary for pattern in learnings.find_patterns(book).recurring]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from learnings.base.errors import LearningsError
    from learnings.logs.entry import Entry
    from learnings.logs.logbook import read_logs
    from learnings.recall.patterns import find_patterns
    from learnings.recall.search import search

__all__ = ["Entry", "LearningsError", "find_patterns", "read_logs", "search"]

_MODULES = {
    "Entry": "logs.entry",
    "LearningsError": "base.errors",
    "find_patterns": "recall.patterns",
    "read_logs": "logs.logbook",
    "search": "recall.search",
}


def __getattr__(name: str) -> Any:
    """Imported on demand, since every command starts here."""
    if name not in _MODULES:
        raise AttributeError(f"module 'learnings' has no attribute {name!r}")
    return getattr(import_module(f"learnings.{_MODULES[name]}"), name)
