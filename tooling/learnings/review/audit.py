"""Every standing instruction of a workspace, with what it costs, whether it works, and what is wrong with it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby, zip_longest
from typing import Any

from learnings.base.secrets import redact
from learnings.hosts.host import Obstacle
from learnings.hosts.registry import TEMPLATES
from learnings.hosts.tokens import estimate_tokens
from learnings.lint.rules.missing_rule import find_missing_rules
from learnings.logs.dates import When
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.drift import Placed
from learnings.promote.effect import RECURRING, Effect, find_latest_time, judge_rule
from learnings.promote.instructions import is_caption, is_instruction, may_be_advice, strip_markup
from learnings.promote.lapses import find_lapses
from learnings.promote.placeholders import find_placeholders, is_template_prompt
from learnings.promote.rule_dates import date_rules
from learnings.promote.rule_pairs import Pair, find_pairs
from learnings.promote.standing_rules import StandingRule, StandingRules, read_text
from learnings.promote.targets import compute_boot_limits, find_cut_blocks
from learnings.recall.counting import tally_entries
from learnings.recall.patterns import Patterns
from learnings.review.advice import choose_suggestion

FLAGS = ("ignored", "contradicted", "stranded", "missing", "duplicate", "stock")  # the most pressing first
_REPEATED = 0.85


@dataclass(eq=False)
class AuditedRule:
    file: str  # for a missing rule, the file that it was promoted to
    line: int | None
    text: str
    tokens: int = 0
    loaded: bool | None = False  # None if the host has no say
    obstacle: Obstacle | None = None
    heading: str = ""
    proposal: str | None = None  # the one that put it there
    since: date | None = None
    verdict: str | None = None
    firings: Counter[str] = field(default_factory=Counter)  # of its checks
    entries: tuple[Entry, ...] = ()  # logged about it since; for a missing rule, those that say it was promoted
    duplicates: list["AuditedRule"] = field(default_factory=list)
    opposites: list["AuditedRule"] = field(default_factory=list)
    is_stock: bool = False
    has_items: bool = False  # a list hangs from it
    can_move: bool = False  # it is stranded, and would be loaded in the host's file for rules
    draft: str = ""  # of a missing rule, if its entry suggests one that is safe to offer

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def flags(self) -> list[str]:
        holds = {
            "ignored": self.verdict == RECURRING,
            "contradicted": self.opposites,
            "stranded": self.line and self.loaded is False and not self.is_stock,
            "missing": not self.line,
            "duplicate": self.duplicates,
            "stock": self.is_stock,
        }
        return [flag for flag in FLAGS if holds[flag]]

    def pointer(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "text": self.text}

    def as_json(self) -> dict[str, Any]:
        return {
            **self.pointer(),
            "heading": self.heading or None,
            "loaded": self.loaded,
            "reach": self.obstacle and self.obstacle.cause,
            "since": self.since and self.since.isoformat(),
            "tokens": self.tokens,
            "verdict": self.verdict,
            "firings": dict(self.firings),
            "flags": self.flags,
            "entries": [_entry_as_json(entry) for entry in self.entries],
            "duplicates": [other.pointer() for other in self.duplicates],
            "contradicts": [other.pointer() for other in self.opposites],
            "proposal": self.proposal,
        }


def _entry_as_json(entry: Entry) -> dict[str, Any]:
    last_seen = entry.times[-1].day.isoformat() if entry.times else None
    return {**entry.pointer(), "summary": entry.headline, "last_seen": last_seen}


def audit_rules(
    book: Logbook, patterns: Patterns, placed: Sequence[Placed], effects: Sequence[Effect]
) -> list[AuditedRule]:
    """In the order of their files and lines, with the missing ones last."""
    standing = StandingRules(book.workspace, has_skills=False)
    files = {name: list(blocks) for name, blocks in groupby(standing.terms, key=lambda rule: rule.file)}
    files = {name: blocks for name, blocks in files.items() if name not in TEMPLATES.task_files}
    stock = {block for blocks in files.values() for block in find_placeholders(blocks)}
    rules, pairs = _find_rules(standing, files.values(), stock)
    audited: dict[StandingRule, AuditedRule] = {}
    for name, blocks in files.items():
        audited.update(_audit_file(book, name, blocks, rules, stock))
    written = {rule: audit for rule, audit in audited.items() if not audit.is_stock}

    days = date_rules(book.workspace.root, list(audited))
    for rule, day in days.items():
        audited[rule].since = day
    _judge_by_entries(book, patterns, standing, {rule: audit for rule, audit in written.items() if audit.since})
    _judge_approved(list(written.values()), effects)
    for first, second, are_opposed in pairs:
        for audit, other in ((written[first], written[second]), (written[second], written[first])):
            (audit.opposites if are_opposed else audit.duplicates).append(other)
    return [*audited.values(), *_list_missing(book, placed)]


def _find_rules(
    standing: StandingRules, files: Iterable[list[StandingRule]], stock: set[StandingRule]
) -> tuple[set[StandingRule], list[Pair]]:
    """The blocks that instruct, and the pairs among them. Advice without a verb counts once it is said twice."""
    candidates, rules = [], set()
    for blocks in files:
        for block, following in zip_longest(blocks, blocks[1:]):
            if block in stock or _is_layout(block, following):
                continue
            if _is_rule(block):
                rules.add(block)
            is_among_facts = block.file in TEMPLATES.fact_files
            if block in rules or (block.is_item and may_be_advice(block.text, block.title, is_among_facts)):
                candidates.append(block)
    pairs = [pair for pair in find_pairs(standing, candidates) if _is_sure(standing, pair, rules)]
    return rules | {rule for pair in pairs for rule in (pair.first, pair.second)}, pairs


def _is_sure(standing: StandingRules, pair: Pair, rules: set[StandingRule]) -> bool:
    """A line that gives no order could be a fact, so the other must hold most of its words."""
    for block, other in ((pair.first, pair.second), (pair.second, pair.first)):
        share = standing.measure_share(standing.terms[block], standing.terms[other])
        if block not in rules and (pair.are_opposed or share < _REPEATED):
            return False
    return True


def _audit_file(
    book: Logbook, name: str, blocks: list[StandingRule], rules: set[StandingRule], stock: set[StandingRule]
) -> Iterator[tuple[StandingRule, AuditedRule]]:
    host = book.workspace.host
    cut = _find_cut_lines(book, name, blocks)
    for rule, following in zip_longest(blocks, blocks[1:]):
        if rule not in stock and rule not in rules:
            continue
        audit = AuditedRule(name, rule.line, rule.text, estimate_tokens(rule.block.raw), rule.is_loaded, rule.obstacle)
        audit.heading, audit.is_stock = rule.heading, rule in stock
        if rule.is_loaded and rule.line in cut:
            audit.loaded = False
            audit.obstacle = Obstacle(f"whose middle {host.name} cuts, because it is too long", f"shorten {name}")
        elif not rule.obstacle and name not in host.boot_files:
            audit.loaded = None
        # If the whole file only needs mending, such as a new name, then moving its rules one by one is no remedy.
        is_mendable = (
            rule.obstacle and name not in host.retired_files and host.rule_file not in (rule.obstacle.fix or "")
        )
        audit.can_move = rule.is_loaded or (name != host.rule_file and not is_mendable)
        audit.has_items = bool(following and following.lead_in == rule.text)
        yield rule, audit


def _is_layout(rule: StandingRule, following: StandingRule | None) -> bool:
    """Whether it only leads into a list or a table, or is the template's prompt to fill one in."""
    text = strip_markup(rule.text)
    is_title = following and following.lead_in == rule.text and text.endswith((":", "：")) and len(text) < 40
    is_table_head = following and text.startswith("|") and not following.text.strip("|-: ")
    if rule.block.markers:
        return False
    return bool(is_title or is_table_head or is_caption(rule.text) or is_template_prompt(rule))


def _is_rule(rule: StandingRule) -> bool:
    must_be_plain = rule.file == TEMPLATES.notes_file or rule.text.startswith("|")
    return bool(rule.block.markers) or is_instruction(rule.text, rule.title, must_be_plain)


def _find_cut_lines(book: Logbook, name: str, blocks: list[StandingRule]) -> set[int]:
    workspace = book.workspace
    text = read_text(workspace, name) or ""
    cut = {block.line for block in find_cut_blocks(workspace, name, text, [rule.block for rule in blocks])}
    return cut - workspace.host.pick_digest_lines(name, text, compute_boot_limits(workspace)[name]) if cut else cut


def _judge_by_entries(
    book: Logbook, patterns: Patterns, standing: StandingRules, dated: dict[StandingRule, AuditedRule]
) -> None:
    days = {rule: audit.since for rule, audit in dated.items() if audit.since}
    if not days:
        return
    latest = find_latest_time(book, patterns)
    lapses = find_lapses(standing, days, patterns)
    for rule, day in days.items():
        entries = [entry for pattern in lapses.get(rule, ()) for entry in pattern.entries]
        counted = tally_entries(entries, patterns.newest, book.workspace.settings.thresholds)
        _, _, dated[rule].verdict, _ = judge_rule(entries, counted, When(day), None, latest)
        dated[rule].entries = _list_later(entries, When(day))


def _judge_approved(rules: Sequence[AuditedRule], effects: Sequence[Effect]) -> None:
    """A proposal records its own day and evidence, so its rule needs neither git nor a match of words."""
    approved = {
        (effect.file, effect.placed.block.line): effect for effect in effects if effect.placed and effect.placed.block
    }
    for audit in rules:
        if audit.line and (effect := approved.get((audit.file, audit.line))):
            assert effect.placed
            proposal = effect.placed.proposal
            if not proposal.stands_in:
                audit.proposal, audit.since = effect.name, (proposal.decided or effect.since).day
            audit.verdict, audit.firings = effect.verdict, effect.firings
            audit.entries = _list_later(effect.entries, effect.since)


def _list_later(entries: Sequence[Entry], since: When) -> tuple[Entry, ...]:
    return tuple(entry for entry in entries if any(when.follows(since) for when in entry.times))


def _list_missing(book: Logbook, placed: Sequence[Placed]) -> Iterator[AuditedRule]:
    for entry, _, name in find_missing_rules(book):
        draft = choose_suggestion([entry])
        yield AuditedRule(name, None, draft or entry.headline, entries=(entry,), draft=draft)
    for rule in placed:
        if rule.drift == "removed":
            cited = tuple(entry for name in rule.proposal.entry.evidence for entry in book.named(name))
            text = redact(rule.proposal.rule)
            yield AuditedRule(rule.file, None, text, proposal=rule.proposal.id, entries=cited, draft=text)
