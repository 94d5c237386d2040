"""The invented workspace of `review --demo`."""

import re
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

from learnings.base.state import state_folder, state_root
from learnings.logs.logbook import read_logs
from learnings.promote.drift import confirm_present_state

_SOURCE = Path(__file__).parent / "demo"
_DATE = re.compile(r"(20\d\d)(-?)(\d\d)\2(\d\d)")


def demo_workspace() -> Path:
    """A fresh copy that ends yesterday, so that its commands can be tried."""
    try:
        return _copied_to(state_root() / "demo")
    except OSError:
        return _copied_to(Path(tempfile.mkdtemp(prefix="learnings-")) / "demo")


def _copied_to(folder: Path) -> Path:
    texts = {path.relative_to(_SOURCE): path.read_text(encoding="utf-8") for path in _SOURCE.rglob("*.md")}
    newest = max(_day(match) for text in texts.values() for match in _DATE.finditer(text))
    shift = date.today() - timedelta(days=1) - newest
    for child in ("memory", "skills"):  # not the folder itself: a shell may be in it
        shutil.rmtree(folder / child, ignore_errors=True)
    if state := state_folder(folder):
        shutil.rmtree(state, ignore_errors=True)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shifted = _DATE.sub(lambda match: str(_day(match) + shift).replace("-", match[2]), text)
        (folder / name).write_text(shifted, encoding="utf-8")
    if state_folder(folder):
        confirm_present_state(read_logs(folder))  # as on the machine that applied its rules
    return folder


def _day(match: re.Match[str]) -> date:
    return date(int(match[1]), int(match[3]), int(match[4]))
