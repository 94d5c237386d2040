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


def make_templates(slots: Sequence[Slot]) -> tuple[list[Template], list[Parameter]]:
    """A template for each slot, and the parameters in order of first use. What varies together is one parameter."""
    parameters: list[Parameter] = []

    def make_template(values: tuple[str, ...]) -> Template:
        start, core, end = _split_shared_ends(values)
        middle: Template = []
        splits = (_split_around(core, known) for known in parameters[::-1])
        if split := next(filter(None, splits), None):
            before, known, after = split
            middle = [*make_template(before), known, *make_template(after)]
        elif core:
            hints = [slot.hint for slot in slots if slot.values == core]
            parameters.append(Parameter(_name_parameter(core, hints, parameters), core))
            middle = [parameters[-1]]
        return [part for part in (start, *middle, end) if part]

    # The shortest first, since longer values are often made of them.
    ordered = sorted(dict.fromkeys(slot.values for slot in slots), key=_measure_variation)
    by_values = {values: make_template(values) for values in ordered}
    found = [by_values[slot.values] for slot in slots]
    used = [part for template in found for part in template if isinstance(part, Parameter)]
    return found, list(dict.fromkeys(used))


def _measure_variation(values: tuple[str, ...]) -> int:
    """The number of characters in the parts that differ."""
    _, core, _ = _split_shared_ends(values)
    return len("".join(core))


def _split_shared_ends(values: tuple[str, ...]) -> tuple[str, tuple[str, ...], str]:
    """What all start with, what differs, and what all end with. No word is cut, and no run is left with nothing."""
    if len(set(values)) == 1:
        return values[0], (), ""
    words = [_WORDS.findall(value) for value in values]
    start = _count_shared_words([run[:-1] for run in words])
    end = _count_shared_words([run[start + 1 :][::-1] for run in words])
    cores = tuple("".join(run[start : len(run) - end]) for run in words)
    first = words[0]
    return "".join(first[:start]), cores, "".join(first[len(first) - end :])


def _count_shared_words(lists: list[list[str]]) -> int:
    """How many words all the lists start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def _split_around(core: tuple[str, ...], known: Parameter) -> tuple[tuple[str, ...], Parameter, tuple[str, ...]] | None:
    """What comes before and after a known parameter, if every run's value holds it as a word."""
    if not core:
        return None
    if core == known.values:
        return ("",), known, ("",)
    pairs = zip(core, known.values, strict=True)
    sides = [re.split(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", value, maxsplit=1) for value, word in pairs]
    if not all(known.values) or any(len(each) == 1 for each in sides):
        return None
    before, after = zip(*sides, strict=True)
    is_consistent = all(all(side) or not any(side) for side in (before, after))  # no side is empty in only some runs
    return (before, known, after) if is_consistent else None


def _name_parameter(values: tuple[str, ...], hints: list[str], taken: list[Parameter]) -> str:
    """A free name, made from the first usable hint or else from the kind of the values."""
    kind = next(name for pattern, name in _KINDS if all(re.fullmatch(pattern, value) for value in values))
    hinted = ("_".join(re.findall("[a-z][a-z0-9]*", hint.lower()))[:30] for hint in hints)
    stem = next(filter(None, hinted), kind)
    taken_names = {parameter.name for parameter in taken}
    candidates = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))]
    return next(name for name in candidates if name not in taken_names)
