"""The skill's files, which ship inside the package."""

from pathlib import Path

SKILL_NAME = "self-improving-agent"
_PARTS = ("SKILL.md", "assets/*.md", "references/*.md", "memory_templates/*.md")


def find_skill_folder() -> Path:
    package = Path(__file__).parent.parent
    checkout = package.parent.parent
    return package / "skill" if (package / "skill").is_dir() else checkout


def read_skill_files() -> dict[str, bytes]:
    """The contents of the skill's files, by relative path."""
    folder = find_skill_folder()
    return {path.relative_to(folder).as_posix(): path.read_bytes() for part in _PARTS for path in folder.glob(part)}


def read_starter_log(name: str) -> bytes:
    """The template for a new log of this name. Empty if there is none."""
    found = [path for path in (find_skill_folder() / "memory_templates").iterdir() if path.name.lower() == name.lower()]
    return found[0].read_bytes() if found else b""
