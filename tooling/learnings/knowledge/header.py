"""The front matter of a fact or runbook.

foundry-core writes `title: anything: even # this`, which YAML refuses or cuts short. So a value on one line is taken as
it stands, and YAML reads only those that span several. What we write is valid YAML.
"""

import json
import re
from collections.abc import Mapping, Sequence

from learnings.base.errors import LearningsError
from learnings.base.settings import parse_yaml
from learnings.base.source import Edit, Source
from learnings.base.text import one_line

Header = dict[str, str]
_BLOCK = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"(?m)^([A-Za-z_][\w-]*)[ \t]*[:：](.*(?:\n(?:[ \t\xa0]+\S|- ).*)*)\n")
_PROSE = ("title", "source", "trigger", "reason")  # in which # starts no comment
_SPELLINGS = {"triggers": "trigger", "lastverified": "lastVerified", "nottraps": "notTraps", "producedby": "producedBy"}


def split(text: str) -> tuple[Header, str]:
    """The fields, with a list as its items joined by commas, and the body."""
    if not (block := _BLOCK.match(text)):
        return {}, text.strip()
    fields = {_key(key): _value(_key(key), written) for key, written in _FIELD.findall(block[1])}
    return {key: value for key, value in fields.items() if value}, text[block.end() :].strip()


def listed(value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (item.strip().strip("\"'") for item in re.split("[,，、]", value)))))


def composed(header: Mapping[str, str], body: str) -> bytes:
    lines = "".join(_line(key, value) for key, value in header.items() if value)
    return f"---\n{lines}---\n\n{body}\n".encode()


def with_fields(data: bytes, values: Mapping[str, str], more: Sequence[Edit] = ()) -> bytes:
    """Every other byte is kept."""
    source = Source(data)
    if not (block := _BLOCK.match(source.text)):
        lines = "".join(_line(key, value) for key, value in values.items() if value)
        return source.spliced([Edit(0, 0, f"---\n{lines}---\n\n" if lines else ""), *more])
    spans = {_key(each[1]): each.span() for each in _FIELD.finditer(source.text, block.start(1), block.end(1))}
    end = (block.end(1), block.end(1))
    return source.spliced(
        [*(Edit(*spans.get(key, end), _line(key, value)) for key, value in values.items() if value), *more]
    )


def _key(written: str) -> str:
    return _SPELLINGS.get(re.sub("[-_]", "", written.lower()), written.lower())


def _value(key: str, written: str) -> str:
    value = written.strip()
    if "\n" in written:
        try:
            parsed = parse_yaml(f"key: {written}".replace("\xa0", " ").expandtabs(2))["key"]
            return one_line(", ".join(map(str, parsed)) if isinstance(parsed, list) else str(parsed or ""))
        except LearningsError:
            return one_line(value)
    if quoted := re.fullmatch(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?:\s+#.*)?""", value):
        return one_line(_unescaped(quoted[1]) if quoted[1] is not None else quoted[2].replace("''", "'"))
    value = value if key in _PROSE else re.sub(r"(?:^|\s+)#.*", "", value)
    if key != "title" and value.startswith("[") and value.endswith("]"):
        return ", ".join(listed(value[1:-1]))
    return "" if value in ("null", "~") else one_line(value)


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"')).encode(errors="replace").decode()
    except ValueError:
        return text


def _line(key: str, value: str) -> str:
    return f"{key}: [{', '.join(map(_scalar, listed(value)))}]\n" if key == "tags" else f"{key}: {_scalar(value)}\n"


def _scalar(value: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w .,/()'-]*|\d{4}-\d\d-\d\d", value)
    is_keyword = value.lower() in ("null", "true", "false", "yes", "no", "on", "off")
    return value if is_plain and not is_keyword else json.dumps(value, ensure_ascii=False)
