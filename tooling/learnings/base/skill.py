"""The skill's files, which ship inside the package."""

from pathlib import Path

SKILL_NAME = "self-improving-agent"
_PARTS = ("SKILL.md", "assets/*.md", "references/*.md", "memory_templates/*.md")


def skill_folder() -> Path:
    package = Path(__file__).parent.parent
    checkout = package.parent.parent
    return package / "skill" if (package / "skill").is_dir() else checkout


def skill_files() -> dict[str, bytes]:
    folder = skill_folder()
    return {path.relative_to(folder).as_posix(): path.read_bytes() for part in _PARTS for path in folder.glob(part)}


def starter_log(name: str) -> bytes:
    """Empty for a name that has no template."""
    found = [path for path in (skill_folder() / "memory_templates").iterdir() if path.name.lower() == name.lower()]
    return found[0].read_bytes() if found else b""
