"""The rules that boot files and skills already hold, and which of them speak to a problem."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import one_line
from learnings.hosts.boot import NOT_LOADED_IN, RETIRED_FILES, reach
from learnings.logs.entry import Entry
from learnings.logs.fences import hide, quoted_ranges
from learnings.logs.workspace import Workspace
from learnings.recall.profile import content_terms, rarities

SKILL_NAMES = ("self-improving-agent", "self-improvement")  # their examples are nobody's rules
_BLOCK = re.compile(r"(?m)^[ \t]*(?:[-*+] |\d+\. )?[^#|\n\x01].*(?:\n(?![ \t]*(?:[-*+] |\d+\. |[#|\x01]|$)).*){0,5}")
_COVERED = 0.5  # of a rule's words, by weight, that an entry must hold
_LEAST_SHARED = 3


class StandingRule(NamedTuple):
    file: str
    line: int
    text: str

    def as_json(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "text": self.text, "reach": reach(self.file)}


def read_text(workspace: Workspace, name: str) -> str | None:
    try:
        return Source(read_bytes(workspace.root / name, 2_000_000)).text
    except LearningsError:
        return None


@dataclass(frozen=True)
class StandingRules:
    workspace: Workspace

    def _files(self) -> Iterator[str]:
        if self.workspace.is_bare:
            return
        yield from dict.fromkeys([*NOT_LOADED_IN, *self.workspace.settings.targets, "CLAUDE.md", *RETIRED_FILES])
        for folder in ("skills", ".agents/skills"):
            for path in sorted((self.workspace.root / folder).glob("*/SKILL.md")):
                if not path.parent.name.startswith(SKILL_NAMES) and os.path.isfile(path):
                    yield self.workspace.name_of(path)

    @cached_property
    def _rules(self) -> dict[StandingRule, frozenset[str]]:
        rules = {}
        for name in self._files():
            text = read_text(self.workspace, name) or ""
            line, position = 1, 0
            for block in _BLOCK.finditer(hide(text, quoted_ranges(text))):
                line, position = line + text.count("\n", position, block.start()), block.start()
                words = one_line(re.sub(r"^\s*(?:[-*+] |\d+\. )|<!--.{0,100}?-->", "", redact(block[0][:2000])))
                rules[StandingRule(name, line, words)] = frozenset(content_terms(words))
        return rules

    @cached_property
    def _rarity(self) -> dict[str, float]:
        return rarities(Counter(chain.from_iterable(self._rules.values())), len(self._rules))

    def _share(self, terms: frozenset[str], held: frozenset[str]) -> float:
        """How much of `terms`, by rarity, is in `held`."""
        total = sum(self._rarity.get(term, 1.0) for term in sorted(terms))
        return sum(self._rarity.get(term, 1.0) for term in sorted(terms & held)) / (total or 1)

    def about(self, entries: Sequence[Entry]) -> StandingRule | None:
        """The rule that cites one of the entries, or says mostly what one of them says."""
        if not self._rules:
            return None
        ids = [entry.id for entry in entries[:200] if entry.id]
        scores = {rule: 1.0 for rule in self._rules if any(identifier in rule.text for identifier in ids)}
        for entry in entries[-10:]:
            gist = frozenset(content_terms(entry.summary or ""))
            advice = frozenset(content_terms(entry.part("fix")[:1000]))
            said = gist | advice | frozenset(content_terms(entry.title or ""))
            for rule, terms in self._rules.items():
                shared = terms & said
                if sum(1 if term.isascii() else 0.6 for term in shared) >= _LEAST_SHARED:
                    score = max(self._share(terms, said), self._share(gist, terms), self._share(advice, terms))
                    scores[rule] = max(score, scores.get(rule, 0))
        covering = [rule for rule, score in scores.items() if score >= _COVERED]
        return max(covering, key=lambda rule: (reach(rule.file) is None, scores[rule]), default=None)

    def resembling(self, text: str) -> StandingRule | None:
        terms = frozenset(content_terms(text))
        scores = {
            rule: min(self._share(terms, held), self._share(held, terms) + 0.2)
            for rule, held in self._rules.items()
            if len(terms & held) > 1
        }
        return max((rule for rule, score in scores.items() if score >= 0.55), key=scores.__getitem__, default=None)
