"""Read YAML so that every complaint has a line, and all of them are reported together."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches

import yaml

from learnings.extras.prd.paths import normalise_path
from learnings.extras.prd.plan import Problem

ID = r"[a-z0-9][a-z0-9_-]{0,99}"


@dataclass
class Complaints:
    is_lenient: bool = False
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def error(self, line: int, message: str) -> None:
        self.errors.append(Problem(line, message))

    def warn(self, line: int, message: str) -> None:
        self.warnings.append(Problem(line, message))

    def strict(self, line: int, message: str) -> None:
        """An error that --lenient makes a warning."""
        if self.is_lenient:
            self.warn(line, message)
        else:
            self.error(line, message)


@dataclass(frozen=True)
class Value:
    """Scalars stay as they were typed: `run: true` is a command, and `id: 010` a name."""

    node: yaml.Node | None
    name: str
    line: int
    offset: int
    complaints: Complaints

    def __bool__(self) -> bool:
        return self.node is not None and not self.node.tag.endswith(":null")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, message: str) -> None:
        self.complaints.error(self.line, message)

    def _make_child(self, node: yaml.Node, name: str, marked: yaml.Node) -> "Value":
        return Value(node, name, self.offset + marked.start_mark.line, self.offset, self.complaints)

    def pairs(self) -> dict[str, "Value"]:
        if not isinstance(self.node, yaml.MappingNode):
            if self:
                self.error(f"{self.name} must hold `key: value` lines")
            return {}
        found: dict[str, Value] = {}
        for key, node in self.node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            child = self._make_child(node, name, key)
            if name in found:
                child.error(f"`{name}` is given twice; keep one")
            found[name] = child
        return found

    def fields(self, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, "Value"]:
        """Every known key is in the answer; one that is absent is false."""
        found = self.pairs()
        known = [*required, *optional]
        for name in found.keys() - known:
            close = get_close_matches(name, known, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(known)}"
            self.complaints.strict(found[name].line, f"unknown key `{name}` in {self.name}; {hint}")
        for name in required:
            if not found.get(name) and (self.is_mapping or not self):
                self.error(f"{self.name} needs `{name}:`")
        return {name: found.get(name, Value(None, name, self.line, self.offset, self.complaints)) for name in known}

    def items(self) -> list["Value"]:
        """A lone value is a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [self._make_child(node, f"an item of {self.name}", node) for node in self.node.value]
        return [self] if self else []

    def text(self) -> str:
        if self and isinstance(self.node, yaml.ScalarNode):
            return str(self.node.value).strip()
        if self:
            self.error(f"{self.name} must be text; put it in quotes")
        return ""

    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, (item.text() for item in self.items())))

    def number(self, default: int = 0) -> int:
        text = self.text()
        if re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
            return int(text)
        if text:
            self.error(f"{self.name} must be a whole number above 0, not {text!r}")
        return default

    def identifier(self) -> str:
        if self and not re.fullmatch(ID, self.text()):
            self.error(f"{self.text()!r} is no ID; use lower-case letters, digits, - and _")
        return self.text()

    def choice(self, choices: Sequence[str], default: str = "") -> str:
        text = self.text()
        if text and text not in choices:
            self.error(f"{self.name} must be one of {', '.join(choices)}, not {text!r}")
        return text if text in choices else default

    def paths(self) -> tuple[str, ...]:
        found = []
        for item in self.items():
            try:
                found.append(normalise_path(item.text()))
            except ValueError as error:
                item.error(str(error))
        return tuple(found)

    def scalars(self) -> Iterator["Value"]:
        if isinstance(self.node, yaml.ScalarNode):
            yield self
        else:
            children = self.pairs().values() if self.is_mapping else self.items()
            for child in children:
                yield from child.scalars()


def read_yaml(text: str, name: str, first_line: int, complaints: Complaints) -> Value | None:
    text = re.sub(r"(?m)^[ \t]+", lambda match: match[0].expandtabs(2), text)  # editors indent with tabs
    line, cause = 0, "it holds a control character, or is nested too deeply"
    with suppress(yaml.YAMLError, RecursionError):
        try:
            aliases = (event for event in yaml.parse(text) if isinstance(event, yaml.AliasEvent))
            if alias := next(aliases, None):
                line = alias.start_mark.line if alias.start_mark else 0
                cause = "aliases (*name) are not supported, so write the value out"
            else:
                return Value(yaml.compose(text, yaml.SafeLoader), name, first_line, first_line, complaints)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            cause = str(error.problem)
    complaints.error(first_line + line, f"{name} is not valid YAML: {cause}")
    return None
