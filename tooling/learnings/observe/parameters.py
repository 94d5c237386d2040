"""Find what varied between runs of the same steps, and give it names."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_WORDS = re.compile(r"(?s)[\w-]+(?:\.\d[\w-]*)*|.")
_KINDS = (
    (r"\d{4}-\d\d(?:-\d\d)?", "date"),
    (r"\d+", "number"),
    (r"v?\d+(?:\.\d+)+\S*", "version"),
    (r"\w+://\S+", "url"),
    (r"\S+@\S+", "address"),
    (r"\S*/\S*|\S+\.\w+", "path"),
    (r"\S+", "name"),
    (r"(?s).*", "text"),
)


class Slot(NamedTuple):
    """One value of a step, as each run had it."""

    values: tuple[str, ...]
    hint: str = ""


class Parameter(NamedTuple):
    name: str
    values: tuple[str, ...]


Template = list[str | Parameter]


def templates(slots: Sequence[Slot]) -> tuple[list[Template], list[Parameter]]:
    """A template for each slot, and the parameters in order of first use. What varies together is one parameter."""
    parameters: list[Parameter] = []

    def template(values: tuple[str, ...]) -> Template:
        start, core, end = _split(values)
        middle: Template = []
        if found := next(filter(None, (_around(core, each) for each in parameters[::-1])), None):
            middle = [*template(found[0]), found[1], *template(found[2])]
        elif core:
            hints = [slot.hint for slot in slots if slot.values == core]
            parameters.append(Parameter(_name(core, hints, parameters), core))
            middle = [parameters[-1]]
        return [part for part in (start, *middle, end) if part]

    # The shortest first, since longer values are often made of them.
    ordered = sorted(dict.fromkeys(slot.values for slot in slots), key=lambda each: len("".join(_split(each)[1])))
    made = {values: template(values) for values in ordered}
    found = [made[slot.values] for slot in slots]
    return found, list(dict.fromkeys(part for each in found for part in each if isinstance(part, Parameter)))


def _split(values: tuple[str, ...]) -> tuple[str, tuple[str, ...], str]:
    """What all start with, what differs, and what all end with. No word is cut, and no run is left with nothing."""
    if len(set(values)) == 1:
        return values[0], (), ""
    words = [_WORDS.findall(value) for value in values]
    start = _shared([each[:-1] for each in words])
    end = _shared([each[start + 1 :][::-1] for each in words])
    cores = tuple("".join(each[start : len(each) - end]) for each in words)
    return "".join(words[0][:start]), cores, "".join(words[0][len(words[0]) - end :])


def _shared(lists: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def _around(core: tuple[str, ...], known: Parameter) -> tuple[tuple[str, ...], Parameter, tuple[str, ...]] | None:
    """What comes before and after a known parameter, if every run's value holds it as a word."""
    if not core or core == known.values:
        return (("",), known, ("",)) if core else None
    pairs = zip(core, known.values, strict=True)
    sides = [re.split(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", value, maxsplit=1) for value, word in pairs]
    if not all(known.values) or any(len(each) == 1 for each in sides):
        return None
    before, after = zip(*sides, strict=True)
    return (before, known, after) if all(all(side) or not any(side) for side in (before, after)) else None


def _name(values: tuple[str, ...], hints: list[str], taken: list[Parameter]) -> str:
    kind = next(name for pattern, name in _KINDS if all(re.fullmatch(pattern, value) for value in values))
    hinted = ("_".join(re.findall("[a-z][a-z0-9]*", hint.lower()))[:30] for hint in hints)
    stem, names = next(filter(None, hinted), kind), {each.name for each in taken}
    return next(name for name in [stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))] if name not in names)
