"""Show on a terminal that slow work is going on. Quick work pays nothing for it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

DELAY_SECONDS = 0.7
_state = {"enabled": False, "busy": False}


def enable_progress() -> None:
    """Only the command line calls this, so that a library call prints nothing."""
    _state["enabled"] = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def show_progress(doing: str) -> Iterator[None]:
    if not _state["enabled"] or _state["busy"]:
        yield
        return
    import threading

    message = f"{doing}…"
    has_shown = threading.Event()

    def show() -> None:
        print(message, end="\r", file=sys.stderr, flush=True)
        has_shown.set()

    timer = threading.Timer(DELAY_SECONDS, show)
    _state["busy"] = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        if has_shown.is_set():
            print(" " * len(message), end="\r", file=sys.stderr, flush=True)
        _state["busy"] = False
