"""What a prompt may quote from the run's folder. Secret files are never opened, and the rest is scanned."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from learnings.base.git import git
from learnings.runner.job import Job
from learnings.runner.paths import is_secret_file, real_name, scrubbed
from learnings.runner.scope import as_text
from learnings.runner.snapshot import content

MOST_FILES = 200
_CONVENTIONS = ("CONVENTIONS.md", "STYLE.md", "CONTRIBUTING.md", "CLAUDE.md", "AGENTS.md")
_NOISE = ("node_modules", "__pycache__")


def names_under(root: Path, paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(islice((name for path in paths for name in _files(root, path)), MOST_FILES)))


def _files(root: Path, path: str) -> Iterator[str]:
    if not os.path.isdir(root / path) or os.path.isabs(real_name(root, root / path)):
        yield path
        return
    for folder, folders, files in os.walk(root / path):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOISE)
        yield from (Path(folder, name).relative_to(root).as_posix() for name in sorted(files))


def text_of(job: Job, name: str) -> str | None:
    """None for a file that is missing, binary or secret, or that a link takes out of the folder."""
    real = real_name(job.root, job.root / name)
    if is_secret_file(name) or is_secret_file(real) or os.path.isabs(real):
        job.note(f"{name} is left out of prompts: it is {'outside the folder' if os.path.isabs(real) else 'secret'}")
        return None
    if not os.path.exists(job.root / real):
        job.note(f"{name} was to be read, but does not exist")
    if (data := content(job.root, real)) is None or (text := as_text(data)) is None:
        return None
    if (clean := scrubbed(text)) != text:
        job.note(f"a secret in {name} is redacted in prompts")
    return clean


def conventions(job: Job, has_agents_file: bool) -> list[str]:
    """OpenClaw loads the folder's AGENTS.md by itself."""
    names = [name for name in _CONVENTIONS if not (has_agents_file and name == "AGENTS.md")]
    return [name for name in names if os.path.isfile(job.root / name)]


def history(root: Path) -> str:
    return git(root, "log", "-10", "--no-show-signature", "--format=- %s", "--", ".") or ""
