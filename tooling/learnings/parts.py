"""What the optional parts add to the core. A part is imported only when its data exists."""

from learnings.logs.logbook import Logbook
from learnings.promote.plan import Installers


def installers(book: Logbook) -> Installers:
    """For the kinds of proposal, other than rules, that the logs hold."""
    return {}
