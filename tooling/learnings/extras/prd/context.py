"""What a prompt may quote from the run's folder. Secret files are never opened, and the rest is scanned."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from learnings.base.git import run_git
from learnings.extras.prd.job import Job
from learnings.extras.prd.paths import is_secret_file, resolve_name, scrub_secrets
from learnings.extras.prd.scope import decode_text
from learnings.extras.prd.snapshot import read_content
from learnings.hosts.host import AGENTS_FILE
from learnings.hosts.registry import RULE_FILES

MOST_FILES = 200
_CONVENTIONS = ("CONVENTIONS.md", "STYLE.md", "CONTRIBUTING.md", *RULE_FILES)
_NOISE = ("node_modules", "__pycache__")


def list_files(root: Path, paths: Iterable[str]) -> list[str]:
    names = (name for path in paths for name in _walk_files(root, path))
    return list(dict.fromkeys(islice(names, MOST_FILES)))


def _walk_files(root: Path, path: str) -> Iterator[str]:
    if not os.path.isdir(root / path) or os.path.isabs(resolve_name(root, root / path)):
        yield path
        return
    for folder, folders, files in os.walk(root / path):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOISE)
        yield from (Path(folder, name).relative_to(root).as_posix() for name in sorted(files))


def read_quotable_text(job: Job, name: str) -> str | None:
    """None for a file that is missing, binary or secret, or that a link takes out of the folder."""
    real = resolve_name(job.root, job.root / name)
    if is_secret_file(name) or is_secret_file(real) or os.path.isabs(real):
        job.note(f"{name} is left out of prompts: it is {'outside the folder' if os.path.isabs(real) else 'secret'}")
        return None
    if not os.path.exists(job.root / real):
        job.note(f"{name} was to be read, but does not exist")
    data = read_content(job.root, real)
    text = None if data is None else decode_text(data)
    if text is None:
        return None
    clean = scrub_secrets(text)
    if clean != text:
        job.note(f"a secret in {name} is redacted in prompts")
    return clean


def list_conventions(job: Job, has_agents_file: bool) -> list[str]:
    """The folder's style guides. AGENTS.md is left out where OpenClaw loads it by itself."""
    names = [name for name in _CONVENTIONS if not (has_agents_file and name == AGENTS_FILE)]
    return [name for name in names if os.path.isfile(job.root / name)]


def read_git_history(root: Path) -> str:
    return run_git(root, "log", "-10", "--no-show-signature", "--format=- %s", "--", ".") or ""
