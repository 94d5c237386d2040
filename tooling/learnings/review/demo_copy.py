"""The invented workspace of `review --demo`."""

import re
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

from learnings.base.state import find_state_root, make_state_folder
from learnings.logs.logbook import read_logs
from learnings.promote.drift import confirm_present_state

_SOURCE = Path(__file__).parent / "demo"
# 2026-03-02, or 20260302 as in an ID.
_DATE = re.compile(r"(?P<year>20\d\d)(?P<dash>-?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)")


def make_demo_workspace() -> Path:
    """Make a fresh copy of the demo, on which commands can be tried, and return its folder."""
    try:
        return _copy_demo(find_state_root() / "demo")
    except OSError:
        return _copy_demo(Path(tempfile.mkdtemp(prefix="learnings-")) / "demo")


def _copy_demo(folder: Path) -> Path:
    """Write the demo into the folder, with its dates moved so that the newest is yesterday. Returns the folder."""
    texts = {path.relative_to(_SOURCE): path.read_text(encoding="utf-8") for path in _SOURCE.rglob("*.md")}
    newest = max(_read_day(match) for text in texts.values() for match in _DATE.finditer(text))
    shift = date.today() - timedelta(days=1) - newest
    for child in ("memory", "skills"):  # not the folder itself: a shell may be in it
        shutil.rmtree(folder / child, ignore_errors=True)
    if state := make_state_folder(folder):
        shutil.rmtree(state, ignore_errors=True)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shifted = _DATE.sub(lambda match: str(_read_day(match) + shift).replace("-", match["dash"]), text)
        (folder / name).write_text(shifted, encoding="utf-8")
    if make_state_folder(folder):
        confirm_present_state(read_logs(folder))  # as on the machine that applied its rules
    return folder


def _read_day(match: re.Match[str]) -> date:
    return date(int(match["year"]), int(match["month"]), int(match["day"]))
