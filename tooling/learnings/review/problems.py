"""Turn a workspace's patterns into decisions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from learnings.base.secrets import redact
from learnings.base.text import entries_phrase, one_line, plural, shorten
from learnings.hosts.boot import reach
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.story import first_paragraph
from learnings.logs.vocabulary import PRIORITIES, plain_name
from learnings.promote.evidence import has_grown_since, recount
from learnings.promote.proposal import proposals_of
from learnings.promote.standing import StandingRule, StandingRules
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.profile import content_terms
from learnings.review.items import Item

RULE_HERE = "<rule>"
_IDENTITY = {"identity", "persona", "personality", "soul", "身份", "人格", "人设"}
_MOST_COMPARED = 50  # patterns of a workspace that are compared with its standing rules


def problem_items(book: Logbook, patterns: Patterns) -> list[Item]:
    decided = with_proposals(book, patterns)
    live = [each for each in patterns.all if each.tally.state not in ("settled", "stale") and each not in decided]
    items = sorted((_item(book, pattern, section) for pattern in live if (section := section_of(pattern))), key=weight)
    standing = StandingRules(book.workspace)
    recurring = [item for item in items if item.section in ("ready", "persistent")][:_MOST_COMPARED]
    rules = {item: standing.about(item.entries) for item in recurring}
    return [
        *(_already_ruled(item, rule) if (rule := rules.get(item)) else item for item in items),
        *_untrusted(book, patterns),
        *_stale(book, patterns),
        *_doubtful(book, patterns),
    ]


def with_proposals(book: Logbook, patterns: Patterns) -> set[Pattern]:
    """The patterns that have a waiting proposal, or one that was turned down with no sighting since."""
    found = set()
    for proposal in proposals_of(book, "pending", "rejected", "reverted"):
        evidence = recount(book, patterns, proposal.entry.evidence)
        if proposal.status == "pending" or not has_grown_since(proposal, evidence):
            found |= {patterns.of[entry] for entry in evidence.cited}
    return found


def weight(item: Item) -> tuple[int, ...]:
    """Sorts the items of one section, weightiest first."""
    if not item.pattern:
        return ()
    counted = item.pattern.tally
    spread = max(len(counted.dates), len(counted.task_names))
    recency = counted.last.toordinal() if counted.last else 0
    if item.section == "serious":
        return -item.pattern.urgency, -recency
    if item.section == "feature":
        return -counted.occurrences, -item.pattern.urgency, -recency
    return -spread, not any(entry.is_open for entry in item.entries), -counted.occurrences, -recency


def section_of(pattern: Pattern) -> str | None:
    trusted = [entry for entry in pattern.entries if not entry.is_untrusted]
    is_open = any(entry.is_open for entry in trusted)
    if not trusted:
        return None
    if is_about_identity(pattern.lead):
        return "identity" if is_open else None
    if pattern.tally.state != "repeat":
        is_mended_burst = not is_open and len(pattern.tally.dates) < 2 and pattern.tally.state == "persistent"
        return None if is_mended_burst else pattern.tally.state
    if not is_open:
        return None
    if all(entry.kind == "feature" for entry in trusted):
        return "feature"
    if pattern.tally.occurrences > 1:
        return "repeat"
    return "serious" if pattern.urgency >= PRIORITIES.index("high") else None


def is_about_identity(entry: Entry) -> bool:
    labels = [entry.value("area"), entry.value("category"), entry.title]
    tags = re.split(r"[,，、]", entry.value("tags") or "")
    return entry.kind == "learning" and any(plain_name(label or "") in _IDENTITY for label in [*labels, *tags])


def _item(book: Logbook, pattern: Pattern, section: str) -> Item:
    lead, counted = pattern.lead, pattern.tally
    name = book.name_of(lead)
    facts = str(counted) if counted.occurrences > 1 else PRIORITIES[pattern.urgency] + " priority"
    if len(counted.task_names) == 1:
        facts = facts.replace("1 task", f"all in {shorten(counted.task_names[0], 30)}")
    if counted.last:
        facts += f"; {'last ' * (counted.occurrences > 1)}{counted.last}"
    if pattern.recurs and not any(entry.is_open for entry in pattern.entries):
        facts += "; closed each time"
    commands = {
        "ready": ("propose", RULE_HERE, "--from", name),
        "persistent": ("resolve", name, "--pattern", "--note", "<the fix>"),
    }
    command = commands.get(section, ("show", name))
    advice = suggestion(pattern) if section in commands else ""
    quote = f"Suggested: {advice}" if advice else _more_of(lead)
    return Item(section, book, lead.headline, facts, command, pattern.entries, pattern, quote=quote)


def suggestion(pattern: Pattern) -> str:
    """What the agent itself thought would help."""
    entries = [pattern.lead, *reversed(pattern.entries[-20:])]
    fixes = (first_paragraph(entry.part("fix")) for entry in entries if not entry.is_untrusted)
    return redact(next((fix for fix in fixes if len(fix.encode()) > 12), ""))


def _more_of(entry: Entry) -> str:
    """A title such as "Daily review" says too little on its own."""
    if entry.part("summary") or len(entry.headline.encode()) > 40:
        return ""
    text = next((passage.text for passage in entry.passages if entry.headline not in passage.text), "")
    return redact(one_line(text.replace("**", "")))[:200]


def _already_ruled(item: Item, rule: StandingRule) -> Item:
    assert item.pattern
    limit = reach(rule.file)
    advice = f", {limit}. Move it to AGENTS.md:" if limit else ". Reword it, or automate the step:"
    where = f"Already a rule at {rule.file}:{rule.line}{advice}"
    command = ("resolve", item.book.name_of(item.pattern.lead), "--pattern")
    return replace(item, rule=rule, notes=(where,), quote=f"“{rule.text}”", command=command)


def _untrusted(book: Logbook, patterns: Patterns) -> Iterator[Item]:
    for entry in reversed(book.entries):
        if entry.is_untrusted and entry.is_open and patterns.of[entry].tally.state != "settled":
            facts = "not counted until you confirm it" + (f"; {entry.logged.day}" if entry.logged else "")
            command = ("resolve", book.name_of(entry), "--confirm")
            yield Item("untrusted", book, entry.headline, facts, command, (entry,))


def _stale(book: Logbook, patterns: Patterns) -> Iterator[Item]:
    days = book.workspace.settings.thresholds.stale_days
    stale = [pattern for pattern in patterns.all if pattern.tally.state == "stale"]
    if idle := tuple(entry for pattern in stale for entry in pattern.entries if entry.is_open):
        cutoff = (patterns.newest or date.today()) - timedelta(days=days)
        summary = f"{entries_phrase(len(idle))} still open, with no sighting since {cutoff}"
        facts = f"over {plural(days, 'day')} before the newest entry"
        yield Item("stale", book, summary, facts, ("resolve", "--before", str(cutoff)), idle)


def _doubtful(book: Logbook, patterns: Patterns) -> Iterator[Item]:
    for a, b in patterns.possible:
        states = {patterns.of[a].tally.state, patterns.of[b].tally.state}
        if states - {"stale", "settled"} and not (a.is_untrusted or b.is_untrusted) and _share_words(a, b):
            command = ("fold", book.name_of(a), book.name_of(b))
            yield Item("possible", book, a.headline, f"and: {shorten(b.headline, 140)}", command, (a, b))


def _share_words(a: Entry, b: Entry) -> bool:
    """In a small log, a word or two in common can make a pair. That is not worth the maintainer's attention."""
    first, second = (set(content_terms(entry.wording)) for entry in (a, b))
    return len(first & second) >= min(3, len(first) / 4, len(second) / 4)
