"""What makes a valid skill. OpenClaw loads almost anything, and skips the rest without failing, so we check first."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.nested import get_section
from learnings.base.settings import parse_yaml

SKILL_FILE = "SKILL.md"
SKILLS_FOLDER = "skills"
LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024
MOST_BYTES = 256_000


def is_valid_name(name: str) -> bool:
    return len(name) <= LONGEST_NAME and bool(re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name))


def split_header(text: str) -> tuple[dict[str, Any], str]:
    """The YAML header of a SKILL.md or HOOK.md, and the text after it."""
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        written, body = handler.split(text) if handler.detect(text) else ("", text)
    except ValueError:  # it has no closing line
        written, body = "", text
    header = parse_yaml(written.removeprefix("\n"))  # unlike the handler's loader, it refuses aliases
    if not isinstance(header, dict):
        raise LearningsError("bad-header", "it must start with `name:` and `description:` between two `---` lines")
    return header, body.removeprefix("\n")


def find_skill_problems(name: str, files: Mapping[str, str]) -> Iterator[str]:
    """`name` is the skill's folder, and `files` holds its texts by relative path."""
    if not is_valid_name(name):
        yield f"{name!r} is no skill's name: use up to {LONGEST_NAME} lower-case letters, digits and single hyphens"
    text = files.get(SKILL_FILE)
    if text is None:
        yield f"it has no {SKILL_FILE}"
        return
    try:
        _, body = split_header(text)
    except LearningsError as error:
        yield f"{SKILL_FILE}: {error.message}"
        return
    yield from (f"{SKILL_FILE}: {problem}" for problem in find_header_problems(name, text))
    if not body.strip():
        yield f"{SKILL_FILE} has no instructions under its header"
    if len(text.encode()) > MOST_BYTES:
        yield f"{SKILL_FILE} is over {MOST_BYTES:,} bytes, so OpenClaw would skip it"
    for path in dict.fromkeys(re.findall(r"\{baseDir\}/([\w./-]*\w)", body)):
        if not any(file == path or file.startswith(f"{path}/") for file in files):
            yield f"{SKILL_FILE} uses {path}, which the skill does not hold"


def find_header_problems(name: str, text: str) -> Iterator[str]:
    header, body = split_header(text)
    if header.get("name") != name:
        yield f"its name must be its folder's, {name}"
    description = header.get("description")
    if not (isinstance(description, str) and description.strip()):
        yield "it needs a description, which is all that the model sees before choosing it"
    elif len(description) > LONGEST_DESCRIPTION:
        yield f"its description is over {LONGEST_DESCRIPTION:,} characters"
    if not isinstance(header.get("metadata", {}), dict):
        yield "its metadata must hold `key: value` lines"
    elif not _is_metadata_read(text.replace("\r\n", "\n").removesuffix(body)):
        yield "OpenClaw ignores metadata that starts on its key's line unless that line is JSON; use indented lines"
    for key, names in get_section(header, "metadata", "openclaw", "requires").items():
        if not (isinstance(names, list) and all(isinstance(required, str) for required in names)):
            yield f"metadata.openclaw.requires.{key} must be a list of names"


def _is_metadata_read(header: str) -> bool:
    """Whether OpenClaw can read the metadata: what stands on the line of `metadata:` must be JSON5."""
    if inline := re.search(r"(?m)^metadata:(.*:.*)", header):
        import json5  # slow to load

        try:
            json5.loads(inline[1])
        except ValueError:
            return False
    return True
