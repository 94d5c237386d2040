"""The rules that boot files and skills already hold, and which of them speak to a problem."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import find_other_spellings, read_bytes
from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import collapse_whitespace
from learnings.hosts.host import Obstacle
from learnings.hosts.registry import INSTRUCTION_FILES, OWN_SKILL_FOLDERS
from learnings.logs.entry import Entry
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block, find_blocks, find_heading_path, list_headings
from learnings.promote.instructions import is_instruction
from learnings.recall.opposites import are_opposites, extract_subject, list_clause_subjects
from learnings.recall.term_weights import extract_content_terms, extract_lesson_terms, weigh_rarities

SKILL_NAMES = ("self-improving-agent", "self-improvement")  # their examples are nobody's rules
# A stemmer does not know that "sent" is "send". Entries start with these verbs, where a rule has the plain form.
IRREGULAR_PASTS = {"ran": "run", "sent": "send", "wrote": "write", "left": "leave", "made": "make", "took": "take"}
IRREGULAR_PASTS |= {"gave": "give", "paid": "pay", "told": "tell", "kept": "keep", "put": "put"}
_COVERED = 0.5  # of a rule's words, by weight, that an entry must hold
_LEAST_OF_ENTRY = 0.25
_SAYS_THE_SAME = 0.6
_LEAST_SHARED = 3
_SHORT_RULE = 8  # terms
_SAME_SUBJECT = 0.75


class Fit(NamedTuple):
    of_rule: float  # how much of the rule the entry says
    of_entry: float  # how much of the entry's summary, or of its advice, the rule says


@dataclass(frozen=True, eq=False)
class StandingRule:
    file: str
    line: int
    text: str
    obstacle: Obstacle | None  # the worst that keeps its file from the agent
    block: Block
    headings: tuple[str, ...]  # that it is under, the outermost first
    lead_in: str  # the line that introduces its list, or the bullet that it is nested in

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_item(self) -> bool:
        return self.block.raw.startswith(self.block.lead)

    @property
    def title(self) -> str:
        return self.lead_in or self.heading

    @property
    def is_loaded(self) -> bool:
        """In some sessions, at least."""
        return not self.obstacle or bool(self.obstacle.sessions)

    def as_json(self) -> dict[str, Any]:
        reach = self.obstacle.cause if self.obstacle else None
        return {"file": self.file, "line": self.line, "text": self.text, "reach": reach}


def _is_sure_match(rule: StandingRule, fit: Fit) -> bool:
    """A long entry holds most words of many a short line, and a note on its topic is no rule against it."""
    return min(fit) >= _SAYS_THE_SAME or (fit.of_entry >= _LEAST_OF_ENTRY and is_instruction(rule.text, rule.title))


def _is_said_in_full(rule: StandingRule, summary: str) -> bool:
    """A rule such as "Never use emoji" has too few words to share three, so a summary must say little else."""
    ours, theirs = extract_subject(re.sub("始终|总是|一律", "", rule.text)), extract_subject(summary)
    return bool(ours) and ours <= theirs and len(theirs - ours) <= max(len(ours) // 2, 1)


def _is_revoked(rule: StandingRule, entry: Entry) -> bool:
    """Whether the entry advises the opposite. To tell of having done the opposite is not to advise it."""
    advice = entry.part("fix") or (entry.summary if is_instruction(entry.summary or "") else "")
    return are_opposites(rule.text, advice or "")


def read_text(workspace: Workspace, name: str) -> str | None:
    """A workspace file's text, or None if it cannot be read."""
    try:
        return Source(read_bytes(workspace.root / name, 2_000_000)).text
    except LearningsError:
        return None


def read_rules(workspace: Workspace, name: str) -> Iterator[StandingRule]:
    """Each bullet, paragraph and table row of a file, whether or not it instructs."""
    text = read_text(workspace, name) or ""
    obstacle = next(iter(workspace.host.list_obstacles(name)), None) if text else None
    headings = [(position, redact(line)) for position, line in list_headings(text)]
    path: tuple[str, ...] = ()
    above: list[tuple[int, str]] = []  # the blocks that the next one may belong to, each with its depth
    for block in find_blocks(text):
        previous, path = path, tuple(words for _, words in find_heading_path(headings, block.start))
        if path != previous:
            above = []
        words = collapse_whitespace(re.sub(r"<!--.{0,100}?-->", "", redact(block.words[:2000])))
        is_item = block.raw.startswith(block.lead)
        depth = len(block.lead) - len(block.lead.lstrip()) if is_item else -1
        above = [(level, lead_in) for level, lead_in in above if level < depth]
        yield StandingRule(name, block.line, words, obstacle, block, path, above[-1][1] if above else "")
        if is_item or block.announces:
            above.append((depth, words))


@dataclass(frozen=True)
class StandingRules:
    workspace: Workspace
    has_skills: bool = True
    _totals: dict[frozenset[str], float] = field(default_factory=dict)

    def list_files(self) -> Iterator[str]:
        """Each file once, however many names it has. Those that the host loads come first."""
        workspace = self.workspace
        if workspace.is_bare:
            return
        by_target: dict[str, str] = {}
        for name in [*workspace.host.boot_files, *workspace.settings.targets, *INSTRUCTION_FILES]:
            path = workspace.root / name
            spellings = [path.name] if os.path.lexists(path) else find_other_spellings(path)
            for spelt in map(path.with_name, spellings):
                by_target.setdefault(os.path.realpath(spelt), name.removesuffix(path.name) + spelt.name)
        yield from by_target.values()
        for folder in OWN_SKILL_FOLDERS if self.has_skills else ():
            for path in sorted((workspace.root / folder).glob("*/SKILL.md")):
                if not path.parent.name.startswith(SKILL_NAMES) and os.path.isfile(path):
                    yield workspace.name_of(path)

    @cached_property
    def terms(self) -> dict[StandingRule, frozenset[str]]:
        """Each block of the files, with its terms."""
        rules = (rule for name in self.list_files() for rule in read_rules(self.workspace, name))
        return {rule: frozenset(extract_content_terms(rule.text)) for rule in rules}

    @cached_property
    def _rarity(self) -> dict[str, float]:
        return weigh_rarities(Counter(chain.from_iterable(self.terms.values())), len(self.terms))

    def measure_share(self, terms: frozenset[str], held: frozenset[str]) -> float:
        """How much of `terms`, by rarity, is in `held`."""
        if terms not in self._totals:
            self._totals[terms] = self._weigh_terms(terms)
        return self._weigh_terms(terms & held) / (self._totals[terms] or 1)

    def _weigh_terms(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self._rarity.get, terms, repeat(1.0)))  # fsum gives the same result in any order

    @cached_property
    def _holders(self) -> dict[str, list[StandingRule]]:
        holders = defaultdict(list)
        for rule, terms in self.terms.items():
            for term in terms:
                holders[term].append(rule)
        return holders

    def list_sharing(self, terms: frozenset[str], least: int) -> list[StandingRule]:
        """The rules that hold at least so many of the terms."""
        counts = Counter(chain.from_iterable(self._holders.get(term, ()) for term in sorted(terms)))
        return [rule for rule, count in counts.items() if count >= least]

    def measure_fits(self, entry: Entry, least: float) -> dict[StandingRule, Fit]:
        """The rules that fit the entry this well on one side at least, and do not advise the opposite."""
        verb, _, rest = (entry.summary or "").partition(" ")
        summary = f"{IRREGULAR_PASTS.get(verb.lower(), verb)} {rest}"
        gist = frozenset(extract_lesson_terms(summary))
        advice = frozenset(extract_lesson_terms(entry.part("fix")[:1000]))
        said = gist | advice | frozenset(extract_content_terms(entry.title or ""))
        fits = {}
        for rule in self.list_sharing(said, 1):
            terms = self.terms[rule]
            if sum(1 if term.isascii() else 0.6 for term in terms & said) < _LEAST_SHARED:
                if len(terms) <= _SHORT_RULE and _is_said_in_full(rule, summary) and not _is_revoked(rule, entry):
                    fits[rule] = Fit(1.0, self.measure_share(gist, terms))
                continue
            of_entry = max(self.measure_share(gist, terms), self.measure_share(advice, terms))
            fit = Fit(self.measure_share(terms, said), of_entry)
            if max(fit) >= least and not are_opposites(rule.text, entry.part("fix") or entry.summary or ""):
                fits[rule] = fit
        return fits

    def about(self, entries: Sequence[Entry], must_be_sure: bool = False) -> StandingRule | None:
        """The rule that cites one of the entries, or says mostly what one of them says.

        A promoted entry is known to have a rule. For other entries there may be none, so a match `must_be_sure`.
        """
        if not self.terms:
            return None
        ids = [entry.id for entry in entries[:200] if entry.id]
        scores = {rule: 1.0 for rule in self.terms if any(identifier in rule.text for identifier in ids)}
        for entry in entries[-10:]:
            for rule, fit in self.measure_fits(entry, _COVERED).items():
                if not must_be_sure or _is_sure_match(rule, fit):
                    scores[rule] = max(*fit, scores.get(rule, 0))
        covering = [rule for rule in self.terms if rule in scores]
        return max(covering, key=lambda rule: (not rule.obstacle, rule.is_loaded, scores[rule]), default=None)

    def find_resembling(self, text: str) -> StandingRule | None:
        """The rule that shares the most with the text, if they share enough. One that contradicts it comes first."""
        if opposite := next((rule for rule in self.terms if are_opposites(text, rule.text)), None):
            return opposite
        terms = frozenset(extract_content_terms(text))
        scores = {
            rule: min(self.measure_share(terms, held), self.measure_share(held, terms) + 0.2)
            for rule, held in self.terms.items()
            if len(terms & held) > 1
        }
        best = max((rule for rule, score in scores.items() if score >= 0.55), key=scores.__getitem__, default=None)
        return best or self._find_same_clause(text)

    def _find_same_clause(self, text: str) -> StandingRule | None:
        """A rule that says this in one of its clauses. A short text shares too few terms to be found by them."""
        subject = extract_subject(text)
        for rule in self.terms:
            for clause in list_clause_subjects(rule.text):
                if subject and len(subject & clause) >= _SAME_SUBJECT * len(subject | clause):
                    return rule
        return None
