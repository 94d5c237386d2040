"""The front matter of a fact or runbook.

foundry-core writes `title: anything: even # this`, which YAML refuses or cuts short. So a value on one line is taken as
it stands, and YAML reads only those that span several. What we write is valid YAML.
"""

import json
import re
from collections.abc import Mapping, Sequence

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from learnings.base.errors import LearningsError
from learnings.base.settings import parse_yaml
from learnings.base.source import Edit, Source
from learnings.base.text import collapse_whitespace

Header = dict[str, str]
_BLOCK = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
# `key: value`, with the indented lines or list items that follow it.
_FIELD = re.compile(r"(?m)^([A-Za-z_][\w-]*)[ \t]*[:：](.*(?:\n(?:[ \t\xa0]+\S|- ).*)*)\n")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?:\s+#.*)?""")  # "text" or 'text', then any comment
_PROSE = ("title", "source", "trigger", "reason")  # in which # starts no comment
_SPELLINGS = {"triggers": "trigger", "lastverified": "lastVerified", "nottraps": "notTraps", "producedby": "producedBy"}


class _LenientHandler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*$")

    def load(self, fm: str, **options: object) -> Header:
        fields = {
            _normalise_key(key): _parse_value(_normalise_key(key), written) for key, written in _FIELD.findall(fm)
        }
        return {key: value for key, value in fields.items() if value}


def split_header(text: str) -> tuple[Header, str]:
    """The fields, with a list as its items joined by commas, and the body."""
    handler = _LenientHandler()
    if not handler.detect(text.lstrip()):
        return {}, text.strip()
    fields, body = frontmatter.parse(text, handler=handler)
    return {key: str(value) for key, value in fields.items()}, body


def split_items(value: str) -> tuple[str, ...]:
    """The distinct items between the commas, without their quotes."""
    items = (item.strip().strip("\"'") for item in re.split("[,，、]", value))
    return tuple(dict.fromkeys(filter(None, items)))


def compose_note(header: Mapping[str, str], body: str) -> bytes:
    return f"---\n{_format_fields(header)}---\n\n{body}\n".encode()


def set_fields(data: bytes, values: Mapping[str, str], more: Sequence[Edit] = ()) -> bytes:
    """The file with these fields set and the further edits made. Every other byte is kept."""
    source = Source(data)
    if not (block := _BLOCK.match(source.text)):
        lines = _format_fields(values)
        return source.spliced([Edit(0, 0, f"---\n{lines}---\n\n" if lines else ""), *more])
    spans = {
        _normalise_key(each[1]): each.span() for each in _FIELD.finditer(source.text, block.start(1), block.end(1))
    }
    end = (block.end(1), block.end(1))
    edits = [Edit(*spans.get(key, end), _format_field(key, value)) for key, value in values.items() if value]
    return source.spliced([*edits, *more])


def _normalise_key(written: str) -> str:
    return _SPELLINGS.get(re.sub("[-_]", "", written.lower()), written.lower())


def _parse_value(key: str, written: str) -> str:
    value = written.strip()
    if "\n" in written:
        try:
            parsed = parse_yaml(f"key: {written}".replace("\xa0", " ").expandtabs(2))["key"]
            return collapse_whitespace(", ".join(map(str, parsed)) if isinstance(parsed, list) else str(parsed or ""))
        except LearningsError:
            return collapse_whitespace(value)
    if quoted := _QUOTED.fullmatch(value):
        in_double, in_single = quoted.groups()
        return collapse_whitespace(_unescape(in_double) if in_double is not None else in_single.replace("''", "'"))
    value = value if key in _PROSE else re.sub(r"(?:^|\s+)#.*", "", value)
    if key != "title" and value.startswith("[") and value.endswith("]"):
        return ", ".join(split_items(value[1:-1]))
    return "" if value in ("null", "~") else collapse_whitespace(value)


def _unescape(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"')).encode(errors="replace").decode()
    except ValueError:
        return text


def _format_fields(fields: Mapping[str, str]) -> str:
    return "".join(_format_field(key, value) for key, value in fields.items() if value)


def _format_field(key: str, value: str) -> str:
    if key == "tags":
        return f"{key}: [{', '.join(map(_format_scalar, split_items(value)))}]\n"
    return f"{key}: {_format_scalar(value)}\n"


def _format_scalar(value: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w .,/()'-]*|\d{4}-\d\d-\d\d", value)
    is_keyword = value.lower() in ("null", "true", "false", "yes", "no", "on", "off")
    return value if is_plain and not is_keyword else json.dumps(value, ensure_ascii=False)
