"""Show on a terminal that slow work is going on. Quick work pays nothing for it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

DELAY_SECONDS = 0.7
_state = {"enabled": False, "busy": False}


def enable_progress() -> None:
    """Only the command does this: a library call prints nothing."""
    _state["enabled"] = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def progress(doing: str) -> Iterator[None]:
    if not _state["enabled"] or _state["busy"]:
        yield
        return
    import threading

    started: list[Any] = []
    timer = threading.Timer(DELAY_SECONDS, lambda: started.append(_spinner(doing)))
    _state["busy"] = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        for spinner in started:
            spinner.stop()
        _state["busy"] = False


def _spinner(doing: str) -> Any:
    from rich.console import Console
    from rich.text import Text

    status = Console(stderr=True).status(Text(f"{doing}…"))
    status.start()
    return status
