"""Declared paths, and the files that are special whatever is declared."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from learnings.base.secrets import REDACTED, redact
from learnings.base.settings import FILE_NAME
from learnings.hosts.openclaw import SECRET_FILES, OpenClaw

EVERYTHING = "./"
# The settings are among them because they name the commands that a run executes.
PROTECTED_FILES = (*OpenClaw.instruction_files, FILE_NAME)
_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".docker", ".secrets", "secrets", "credentials"}
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.ppk", "*.tfvars", "*.tfstate"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".git-credentials", "credentials", "secrets", "*.secret"),
    *(f"{stem}.{ending}" for stem in ("*credentials", "*secrets") for ending in ("json", "y*ml", "toml", "txt")),
    *("token.json", "client_secret*.json", "service*account*.json", *SECRET_FILES),
)


def normalise_path(written: str) -> str:
    """Raises ValueError, which says what is wrong with it."""
    path = written.strip().replace("\\", "/")
    if not path or not path.isprintable():
        raise ValueError(f"{written!r} is no path")
    if re.match(r"/|~/|[A-Za-z]:", path):
        raise ValueError(f"{written} is absolute; give a path inside the run's folder")
    if re.search(r"[*?]", path):
        raise ValueError(f"{written} is a glob; name a file, or a folder with a trailing slash")
    normal = posixpath.normpath(path)
    if normal.split("/")[0] == "..":
        raise ValueError(f"{written} leaves the run's folder; give a path inside it")
    is_folder = path.endswith("/") or normal == "."
    return f"{normal}/" if is_folder else normal


def is_claimed(claims: Iterable[str], name: str) -> bool:
    """Whether a claim includes this file. None includes git's own files, or an absolute (outside) name."""
    if os.path.isabs(name) or ".git" in name.lower().split("/"):
        return False
    return any(
        claim in (name, EVERYTHING) or (claim.endswith("/") and f"{name}/".startswith(claim)) for claim in claims
    )


def has_path_under(paths: Iterable[str], folder: str) -> bool:
    """Whether any of the paths lies in this folder."""
    return any(path.startswith(f"{folder}/") for path in paths)


def has_overlap(a: str, b: str) -> bool:
    return is_claimed([a], b.rstrip("/")) or is_claimed([b], a.rstrip("/"))


def is_protected(name: str) -> bool:
    """Whether it is a boot, identity or settings file. Case is ignored only at the top: docs/tools.md is not."""
    return posixpath.basename(name) in PROTECTED_FILES or name.lower() in map(str.lower, PROTECTED_FILES)


def is_secret_file(name: str) -> bool:
    *folders, last = name.lower().split("/")
    if last.endswith((".example", ".sample", ".template")):
        return False
    return any(fnmatch(last, pattern) for pattern in _SECRET_FILES) or not _SECRET_FOLDERS.isdisjoint(folders)


def resolve_name(root: Path, path: Path) -> str:
    """Where a path really leads: relative to the root, which must be real itself, or else absolute."""
    real = Path(os.path.realpath(path))
    return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()


def format_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(names[:8]) + more


def read_credentials() -> dict[str, str]:
    """The environment's secret variables. An executor inherits them, and may repeat one of no known shape."""
    endings = ("KEY", "TOKEN", "SECRET", "PASSWORD")
    found = {name: value for name, value in os.environ.items() if name.upper().endswith(endings)}
    return {name: value for name, value in found.items() if len(value) >= 8 and not os.path.isabs(value)}


def scrub_secrets(text: str) -> str:
    for value in read_credentials().values():
        text = text.replace(value, REDACTED)
    return redact(text)
