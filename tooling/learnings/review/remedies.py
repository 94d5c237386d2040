"""What the maintainer can do about each flag of a rule."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnings.base.text import format_entry_count, wrap_text
from learnings.hosts.host import IDENTITY_FILES
from learnings.logs.logbook import Logbook
from learnings.promote.propose import Request
from learnings.review.audit import FLAGS, AuditedRule
from learnings.review.decisions import write_propose_command

_QUOTED = 56  # columns of a rule that name it in a command


class Remedy(NamedTuple):
    flag: str
    rule: AuditedRule
    reason: str
    other: AuditedRule | None = None  # the rule that says the same, or the opposite
    request: Request | None = None
    advice: str = ""  # what no proposal can do
    check_request: Request | None = None

    @property
    def check_command(self) -> tuple[str, ...]:
        return write_propose_command(self.check_request) if self.check_request else ()

    @property
    def command(self) -> tuple[str, ...]:
        return write_propose_command(self.request) if self.request else ()


def list_remedies(book: Logbook, rules: Sequence[AuditedRule]) -> list[Remedy]:
    """One for each flag of each rule, and one for each pair. The most valuable come first."""
    remedies = [remedy for rule in rules for remedy in _list_own_remedies(book, rule, rules)]
    return sorted(remedies, key=_rank_remedy)


def _rank_remedy(remedy: Remedy) -> tuple[int, ...]:
    rule = remedy.rule
    return FLAGS.index(remedy.flag), -len(rule.entries), not remedy.request, not rule.loaded, -min(rule.tokens, 40)


def _list_own_remedies(book: Logbook, rule: AuditedRule, rules: Sequence[AuditedRule]) -> Iterator[Remedy]:
    flags = rule.flags
    if "ignored" in flags:
        yield _remedy_ignored(book, rule, rules)
    if "stranded" in flags:
        yield _remedy_stranded(book, rule)
    if "missing" in flags:
        yield _remedy_missing(book, rule)
    if "stock" in flags:
        yield _offer_removal(Remedy("stock", rule, "nobody has filled it in"))
    for flag, others, verb in (("contradicted", rule.opposites, "opposite"), ("duplicate", rule.duplicates, "same")):
        kept = max(others, key=_weigh_keeping, default=None)
        if kept and _weigh_keeping(kept) > _weigh_keeping(rule):
            yield _offer_removal(Remedy(flag, rule, f"{kept.place} says the {verb}", kept))


def _weigh_keeping(rule: AuditedRule) -> tuple[bool, bool, bool, bool, bool, int, str, int]:
    """Of two rules, keep the one that the agent sees more often, that we may not change, or that says more."""
    return (
        bool(rule.loaded),
        not rule.obstacle,
        is_read_only(rule),
        bool(rule.proposal),
        rule.has_items,
        rule.tokens,
        rule.file,
        -(rule.line or 0),
    )


def is_read_only(rule: AuditedRule) -> bool:
    return rule.file in IDENTITY_FILES


def _offer_removal(remedy: Remedy) -> Remedy:
    rule = remedy.rule
    if is_read_only(rule):
        action = "Fill it in, or delete" if rule.is_stock else "Delete"
        return remedy._replace(advice=f"{action} line {rule.line} yourself: no proposal changes {rule.file}.")
    if rule.has_items:
        remedy = remedy._replace(advice="The list under this line goes with it, so compare the two in the diff.")
    return remedy._replace(request=Request("", remove=rule.place))


def _remedy_ignored(book: Logbook, rule: AuditedRule, rules: Sequence[AuditedRule]) -> Remedy:
    reason = f"there since {rule.since}; logged again in {format_entry_count(len(rule.entries))}"
    if rule.loaded is False:
        return _remedy_stranded(book, rule)._replace(flag="ignored", reason=f"{reason}; the agent does not see it")
    request = Request("", tuple(map(book.name_of, rule.entries[-3:])), basis="forced")
    workspace = book.workspace
    is_row = rule.text.startswith("|")  # no bullet can take its place
    if is_row or rule.file not in (workspace.host.rule_file, *workspace.settings.targets):
        advice = f"Reword it in {rule.file} yourself, or propose a firmer rule for {workspace.host.rule_file}:"
        return Remedy("ignored", rule, reason, request=request, advice=advice)
    start = wrap_text(rule.text, _QUOTED)[0]
    is_ambiguous = sum(start in other.text for other in rules if other.file == rule.file) > 1
    replaces = rule.proposal or (rule.text if is_ambiguous else start)
    request = request._replace(target=rule.file, replaces=replaces, section=rule.heading if is_ambiguous else "")
    return Remedy("ignored", rule, reason, request=request)


def _remedy_stranded(book: Logbook, rule: AuditedRule) -> Remedy:
    assert rule.obstacle
    host, fix = book.workspace.host, rule.obstacle.fix or ""
    remedy = Remedy("stranded", rule, f"it is in {rule.file}, {rule.obstacle.cause}")
    if twin := next((other for other in rule.duplicates if other.loaded), None):
        return _offer_removal(remedy._replace(reason=f"{remedy.reason}; {twin.place} says the same", other=twin))
    if is_read_only(rule) or not rule.can_move:
        return remedy._replace(advice=f"To mend that, {fix}.")
    has_other_fix = rule.file in host.retired_files and host.rule_file not in fix
    advice = f"For the whole file, {fix}. For this rule alone:" if has_other_fix else ""
    return remedy._replace(request=Request("", move=rule.place), advice=advice)


def _remedy_missing(book: Logbook, rule: AuditedRule) -> Remedy:
    names = tuple(map(book.name_of, rule.entries[-3:]))
    reason = f"{rule.proposal or names[0]} says that it went there, but no file holds it"
    advice = f"Close its record with `learnings revert {rule.proposal}`, and then:" if rule.proposal else ""
    return Remedy("missing", rule, reason, request=Request(rule.draft, names, basis="forced"), advice=advice)
