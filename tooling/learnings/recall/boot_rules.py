"""Whether the boot files hold the rule that an entry was promoted to."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.logs.entry import Entry
from learnings.logs.vocabulary import ID_IN_TEXT, PROMOTED
from learnings.logs.workspace import Workspace
from learnings.recall.opposites import are_opposites
from learnings.recall.term_weights import count_words, extract_content_terms, read_own_title

_SAME = 0.7  # the share of a text's terms that another must hold to say the same
_REWORDED = 0.3  # the same, for a rule that someone wrote from the entry in their own words


def read_boot_files(workspace: Workspace, names: Iterable[str]) -> dict[str, str]:
    """The text of each of these files that can be read."""
    found = {}
    for name in () if workspace.is_bare else names:
        with suppress(LearningsError):
            found[name] = Source(read_bytes(workspace.root / name, 2_000_000)).text
    return found


def split_rules(text: str) -> list[str]:
    """A line that starts in lower case continues the rule above it."""
    return [" ".join(rule.split()) for rule in re.split(r"\n(?![ \t]*[a-z])", text)]


def is_covered(said: set[str], held: set[str]) -> bool:
    """Whether most of the terms in `said` are in `held`."""
    return len(held & said) >= max(_SAME * len(said), 2)


def list_markers(entry: Entry) -> list[str]:
    """The IDs of the proposals that promoted it."""
    places = " ".join([*entry.values("promoted"), *entry.values("status")])
    return [name for name in ID_IN_TEXT.findall(places) if name.startswith("PROMO")]


def has_rule_for(entry: Entry, files: Mapping[str, str]) -> bool:
    """Whether a file has its marker or ID, or, if it was promoted by hand, a rule in some of its words."""
    markers = list_markers(entry)
    if any(name in text for name in [*markers, entry.id] if name for text in files.values()):
        return True
    if markers or entry.status not in PROMOTED:
        return False
    advice = entry.part("fix")[:1000]
    parts = [set(extract_content_terms(part)) for part in (entry.summary or "", advice, read_own_title(entry))]
    for text in files.values():
        for rule in split_rules(text):
            if _is_rewording(rule, parts) and not are_opposites(rule, advice or entry.summary or ""):
                return True
    return False


def _is_rewording(rule: str, parts: list[set[str]]) -> bool:
    terms = set(extract_content_terms(rule))
    for part in parts:
        shared = terms & part
        is_enough = count_words(shared) >= 2 or (bool(shared) and shared == part == terms)
        if is_enough and len(shared) >= _REWORDED * min(len(part), len(terms)):
            return True
    return False
