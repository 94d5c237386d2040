"""Which entries tell of the mistake that a rule is meant to prevent."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date
from functools import cache

from learnings.logs.entry import Entry
from learnings.logs.vocabulary import ID_IN_TEXT
from learnings.promote.instructions import is_forbidding
from learnings.promote.standing_rules import IRREGULAR_PASTS, Fit, StandingRule, StandingRules
from learnings.recall.opposites import NEGATION
from learnings.recall.patterns import Pattern, Patterns
from learnings.recall.trouble_kinds import is_correction, is_mishap, is_success

_LONG_RULE = 200  # characters
_MOST_READ = 5  # entries of a pattern; the latest that matches a rule speaks for all
# The less surely an entry tells of the agent's own fault, the more closely it must fit.
_FOR_CORRECTION = Fit(of_rule=0.15, of_entry=0.45)
_FOR_MISTAKE = Fit(of_rule=0.45, of_entry=0.3)
_FOR_ANY = Fit(of_rule=0.6, of_entry=0.6)
_LAPSE = (
    r"(?i)\b(?:again|forgot|failed|missed|skipped|ignored|wrong\w*|instead of|without|did ?n.?t|did not|broke)\b"
    r"|又|再次|忘|没有?|未|漏|误|错"
)
_DEED = rf"(?i)(?:[a-z]+[^\We]ed|{'|'.join(IRREGULAR_PASTS)})\b"  # a summary that starts with what was done
_WENT_WELL = r"(?i)\b(?:worked|succeeded|successfully|went well|paid off)\b|(?<![不没未])成功|顺利|很满意|避免了"
_BREAKDOWN = r"(?i)\bfailed\b(?! to)|\btimed out\b|失败|超时"


def find_lapses(
    standing: StandingRules, days: Mapping[StandingRule, date], patterns: Patterns
) -> dict[StandingRule, list[Pattern]]:
    """For each rule, the patterns about it that were met after its day."""
    citing = defaultdict(list)
    for rule in days:
        for name in ID_IN_TEXT.findall(rule.block.raw):
            citing[name].append(rule)
    older_than = cache(lambda last: {rule for rule, day in days.items() if day < last})
    found = defaultdict(list)
    for pattern in patterns.all:
        told = [entry for entry in pattern.entries if entry.times and entry.kind != "feature"]
        told = sorted((entry for entry in told if not entry.is_untrusted), key=lambda entry: entry.times[-1].day)
        if not told or not (rules := older_than(told[-1].times[-1].day)):
            continue
        about = [rule for entry in told for rule in citing.get(entry.id or "", ()) if rule in rules]
        about += next(filter(None, (_match_rules(standing, rules, entry) for entry in told[::-1][:_MOST_READ])), [])
        for rule in dict.fromkeys(about):
            found[rule].append(pattern)
    return found


def _match_rules(standing: StandingRules, rules: Collection[StandingRule], entry: Entry) -> list[StandingRule]:
    """The rule that fits best, and any that fit nearly as well."""
    fits = {rule: fit for rule, fit in standing.measure_fits(entry, 0.45).items() if rule in rules}
    fits = {rule: fit for rule, fit in fits.items() if not _tells_of_keeping(entry, rule)}
    if not fits:
        return []
    bars = [_FOR_ANY]
    if is_mishap(entry) or re.search(_LAPSE, entry.summary or "") or re.match(_DEED, entry.summary or ""):
        bars.append(_FOR_MISTAKE)
    if is_correction(entry):
        bars.append(_FOR_CORRECTION)
    # A long rule also tells what may fail, and holds half the words of many an entry on its topic.
    least_for_long = 0.5 if is_correction(entry) else 0.7
    fits = {rule: fit for rule, fit in fits.items() if len(rule.text) <= _LONG_RULE or fit.of_entry >= least_for_long}
    scores = {
        rule: sum(fit)
        for rule, fit in fits.items()
        if any(fit.of_rule >= bar.of_rule and fit.of_entry >= bar.of_entry for bar in bars)
        and _names_its_subject(entry, rule)
    }
    return [rule for rule, score in scores.items() if score >= 0.95 * max(scores.values())]


def _tells_of_keeping(entry: Entry, rule: StandingRule) -> bool:
    """Whether it reports a success, or that the agent did what the rule asks for, even if that broke down."""
    summary = entry.summary or ""
    if is_success(entry) or (re.search(_WENT_WELL, summary) and not is_mishap(entry)):
        return True
    if re.search(NEGATION, rule.text.lower()) or is_forbidding(rule.title):
        return False
    if re.search(_BREAKDOWN, summary) and not (is_correction(entry) or entry.part("fix")):
        return not re.search(f"{_LAPSE}|{NEGATION}", re.sub(_BREAKDOWN, "", summary))
    return bool(re.match(_DEED, summary)) and not (is_mishap(entry) or re.search(_LAPSE, summary))


def _names_its_subject(entry: Entry, rule: StandingRule) -> bool:
    """A rule about one command or file is not broken with another, however alike the words around them."""
    names = re.findall(r"`([^`]+)`", rule.text.lower())
    said = f"{entry.summary} {entry.part('error')} {entry.part('fix')}".lower()
    return len(rule.text) > _LONG_RULE or not names or any(name.rstrip(". …") in said for name in names)
