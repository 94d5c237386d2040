"""Declared paths, and the files that are special whatever is declared."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from learnings.base.secrets import REDACTED, redact
from learnings.base.settings import FILE_NAME
from learnings.hosts.boot import NOT_LOADED_IN, RETIRED_FILES

EVERYTHING = "./"
# The settings are among them because they name the commands that a run executes.
PROTECTED_FILES = (*NOT_LOADED_IN, *RETIRED_FILES, "BOOT.md", "BOOTSTRAP.md", FILE_NAME)
_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".docker", ".secrets", "secrets", "credentials"}
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.ppk", "*.tfvars", "*.tfstate"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".git-credentials", "credentials", "secrets", "*.secret"),
    *(f"{stem}.{ending}" for stem in ("*credentials", "*secrets") for ending in ("json", "y*ml", "toml", "txt")),
    *("token.json", "client_secret*.json", "service*account*.json", "auth-profiles.json", "openclaw.json"),
)


def normal_path(written: str) -> str:
    """Raises ValueError, which says what is wrong with it."""
    path = written.strip().replace("\\", "/")
    if not path or not path.isprintable():
        raise ValueError(f"{written!r} is no path")
    if re.match(r"/|~/|[A-Za-z]:", path):
        raise ValueError(f"{written} is absolute; give a path inside the run's folder")
    if re.search(r"[*?]", path):
        raise ValueError(f"{written} is a glob; name a file, or a folder with a trailing slash")
    if (normal := posixpath.normpath(path)).split("/")[0] == "..":
        raise ValueError(f"{written} leaves the run's folder; give a path inside it")
    return normal + "/" * (path.endswith("/") or normal == ".")


def covers(claims: Iterable[str], name: str) -> bool:
    """Files outside the folder go by absolute names, and nothing covers them or git's own files."""
    if os.path.isabs(name) or ".git" in name.lower().split("/"):
        return False
    return any(
        claim in (name, EVERYTHING) or (claim.endswith("/") and f"{name}/".startswith(claim)) for claim in claims
    )


def leads_to(paths: Iterable[str], folder: str) -> bool:
    return any(path.startswith(f"{folder}/") for path in paths)


def overlap(a: str, b: str) -> bool:
    return covers([a], b.rstrip("/")) or covers([b], a.rstrip("/"))


def is_protected(name: str) -> bool:
    """In any letter case at the top, where it may be the same file. Deeper down, docs/tools.md is ordinary."""
    return posixpath.basename(name) in PROTECTED_FILES or name.lower() in map(str.lower, PROTECTED_FILES)


def is_secret_file(name: str) -> bool:
    *folders, last = name.lower().split("/")
    if last.endswith((".example", ".sample", ".template")):
        return False
    return any(fnmatch(last, pattern) for pattern in _SECRET_FILES) or not _SECRET_FOLDERS.isdisjoint(folders)


def real_name(root: Path, path: Path) -> str:
    """Where a path really leads: relative to the root, which must be real itself, or else absolute."""
    real = Path(os.path.realpath(path))
    return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + f" and {len(names) - 8:,} more" * (len(names) > 8)


def credentials() -> dict[str, str]:
    """An executor inherits our environment, so it may repeat a credential of no known shape."""
    names = (name for name in os.environ if name.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")))
    return {name: value for name in names if len(value := os.environ[name]) >= 8 and not os.path.isabs(value)}


def scrubbed(text: str) -> str:
    for value in credentials().values():
        text = text.replace(value, REDACTED)
    return redact(text)
