"""Which lesson holds today in an entry's place: its own, that of a later entry, or none."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from learnings.base.text import collapse_whitespace
from learnings.logs.entry import Entry, Place
from learnings.logs.logbook import Logbook
from learnings.logs.sections import read_first_paragraph
from learnings.recall.boot_rules import is_covered
from learnings.recall.index import Index, Indexed
from learnings.recall.opposites import are_opposites, extract_subject, takes_back
from learnings.recall.sameness import read_later_fix

_EXCEPTION = r"(?i)[\W\d]*(?:(?:unless|except|only|but|however|never|not|do not|don.t)\b|除非|但|仅|只|不要)"
_CONDITION = (
    r"\b(?:only (?:if|when|after|once|on|for|with)|unless|except|until)\b|\b(?:If|When|Wait) |除非|仅当|只有|如果|前提"
)
_MOST_STEPS = 20


class Lesson(NamedTuple):
    entry: Entry
    name: str
    instruction: str  # its advice, or else its summary
    caveat: str = ""
    later_fix: str = ""  # from a sighting


class _Rule(NamedTuple):
    """A proposed rule, and what the maintainer decided."""

    text: str
    terms: set[str]
    evidence: list[str]
    outcome: str  # applied, rejected, reverted, replaced or removed


def read_advice(entry: Entry) -> str:
    """The first paragraph of its fix; or all of that, if the rest completes it or makes an exception."""
    fix = entry.part("fix")
    first = read_first_paragraph(fix)
    whole = collapse_whitespace(fix)
    has_exception = any(re.match(_EXCEPTION, line) for line in fix.splitlines()[1:])
    has_exception = has_exception or bool(re.search(_CONDITION, whole[len(first) :]))
    return whole.removeprefix("- ") if has_exception or first.endswith((":", "：")) else first


def read_point(entry: Entry) -> str:
    """Its summary, with the next paragraph if that makes an exception to it."""
    summary = entry.summary or ""
    rest_of_summary = entry.part("summary").partition("\n\n")[2]
    texts = [rest_of_summary, *(each.text for each in entry.passages if each.part in ("details", "other"))]
    following = next((paragraph for paragraph in map(read_first_paragraph, texts) if paragraph not in summary), "")
    return f"{summary} — {following}" if re.match(_EXCEPTION, following) and not entry.part("fix") else summary


def find_current_lessons(book: Logbook, index: Index, rows: Sequence[int]) -> dict[Indexed, Lesson]:
    """The entries of these rows, each with the lesson to tell for it. One that has none is left out."""
    decisions = _Decisions(book, index)
    lessons = {}
    for found in index.load(rows).values():
        if decisions.may_brief(found.entry) and (lesson := decisions.find_lesson(found)):
            lessons[found] = lesson
    newest_first = sorted(lessons.values(), key=rank_by_age, reverse=True)
    return {found: _find_last_word(lesson, newest_first) for found, lesson in lessons.items()}


def rank_by_age(lesson: Lesson) -> tuple[float, Place]:
    """A sighting says the summary again, but not the advice, so advice is as old as its entry."""
    entry = lesson.entry
    said = entry.logged if entry.part("fix") or not entry.times else entry.times[-1]
    return said.instant.timestamp() if said else 0, entry.place


def _find_last_word(lesson: Lesson, newest_first: list[Lesson]) -> Lesson:
    """The newest lesson that says the opposite of this one, or this one if none is newer."""
    for other in newest_first:
        if other is lesson:
            break
        if _is_taken_back(lesson, other):
            return _find_last_word(other, newest_first)
    return lesson


def _is_taken_back(old: Lesson, new: Lesson) -> bool:
    """The summary of an error is a symptom, which takes nothing back."""
    are_learnings = old.entry.kind == new.entry.kind == "learning"
    if are_learnings and are_opposites(old.entry.summary or "", new.entry.summary or ""):
        return True
    is_advice = new.entry.kind == "learning" or bool(new.entry.part("fix"))
    return is_advice and are_opposites(old.instruction, new.instruction)


def _read_lesson(found: Indexed) -> Lesson:
    entry = found.entry
    advice, later = read_advice(entry), read_later_fix(entry)
    # The maintainer may have corrected the advice since, or resolved the problem in another way.
    is_overruled = entry.status == "resolved" or (are_opposites(advice, later) and not takes_back(later, advice))
    later_fix = "" if is_overruled or later in advice else later
    return Lesson(entry, found.name, advice or entry.summary or "", later_fix=later_fix)


def _corrects(folded: Indexed, lead: Indexed) -> bool:
    """A fold says that two entries are about one problem, not that the older one is right."""
    new, old = _read_lesson(folded), _read_lesson(lead)
    return rank_by_age(new) > rank_by_age(old) and takes_back(new.instruction, old.instruction)


class _Decisions:
    """The folds, replacements and refusals that the logs record, read through the index."""

    def __init__(self, book: Logbook, index: Index) -> None:
        self._book = book
        self._index = index

    def may_brief(self, entry: Entry) -> bool:
        """An entry about the agent's identity is left to the maintainer's own review."""
        is_identity = (entry.value("area") or "").lower() == "identity"
        is_lesson = entry.kind in ("learning", "error")
        return is_lesson and not (entry.is_untrusted or is_identity or self._book.is_muted(entry))

    def find_lesson(self, found: Indexed) -> Lesson | None:
        passed = [found]
        while (successor := self._find_successor(passed[-1])) and len(passed) < _MOST_STEPS:
            if any(successor.entry.place == earlier.entry.place for earlier in passed):
                break
            passed.append(successor)
        last = passed[-1]
        if last.entry.status == "wont_fix" or last.entry.is_outdated:
            return None
        return self._apply_refusals(_read_lesson(last), last)

    def _find_successor(self, found: Indexed) -> Indexed | None:
        """The entry that supersedes it, or that it was folded into."""
        successors = [self._superseding[name] for name in _list_names(found) if name in self._superseding]
        successors += self._load_linked(found, "superseded_by")
        successors += [lead for lead in self._load_linked(found, "duplicate_of") if not _corrects(found, lead)]
        others = (other for other in successors if other.entry.place != found.entry.place)
        return next((other for other in others if self.may_brief(other.entry)), None)

    def _load_linked(self, found: Indexed, key: str) -> Iterator[Indexed]:
        for name in found.entry.links(key):
            yield from self._index.load(self._index.select_named_rows(self._book.update_name(name))).values()

    @cached_property
    def _superseding(self) -> dict[str, Indexed]:
        """The entries that say what they supersede, by the names that they give."""
        names = self._index.read_supersessions()
        loaded = self._index.load(list(names))
        rows = [row for row in names if self.may_brief(loaded[row].entry)]
        return {name: loaded[row] for row in rows for name in self._update_names(names[row])}

    def _update_names(self, names: list[str]) -> list[str]:
        return [self._book.update_name(name).upper() for name in names]

    def _apply_refusals(self, lesson: Lesson, found: Indexed) -> Lesson | None:
        """None if a withdrawn rule says what the lesson does. If another rule was drawn from it, it gets a caveat."""
        terms = set(extract_subject(lesson.instruction))
        later_terms = set(extract_subject(lesson.later_fix))
        for rule in self._withdrawn:
            if is_covered(later_terms, rule.terms) or is_covered(rule.terms, later_terms):
                lesson = lesson._replace(later_fix="")
            is_cited = not set(_list_names(found)).isdisjoint(self._update_names(rule.evidence))
            is_close = is_cited and (is_covered(terms, rule.terms) or is_covered(rule.terms, terms))
            if (is_close or terms == rule.terms) and not are_opposites(lesson.instruction, rule.text):
                return None
            if is_cited:
                lesson = lesson._replace(caveat=f"its rule was {rule.outcome}")
            elif _lacks_one_word(terms, rule.terms) and not are_opposites(lesson.instruction, rule.text):
                lesson = lesson._replace(caveat=f"a similar rule was {rule.outcome}")
        return lesson

    @cached_property
    def _withdrawn(self) -> list[_Rule]:
        """The rules that the maintainer decided against, and did not approve in the end."""
        proposals = [found.entry for found in self._index.load(self._index.select_rows("kind = 'proposal'")).values()]
        proposals = [each for each in proposals if each.title not in ("move", "rewording")]  # its rule still stands
        outcomes = dict(_list_outcomes(proposals))
        approved = [
            _read_rule(each.summary or "", each, "applied") for each in proposals if outcomes[each] == "applied"
        ]
        withdrawn = [
            _read_rule(proposal.summary or "", proposal, outcome)
            for proposal, outcome in outcomes.items()
            if outcome in ("rejected", "reverted", "replaced")
        ]
        for proposal in proposals:
            if proposal.status == "applied" and proposal.part("replaces"):  # it may be a rule written by hand
                withdrawn.append(_read_rule(proposal.part("replaces"), proposal, "replaced")._replace(evidence=[]))
            if proposal.status == "applied" and proposal.title == "removal" and not proposal.value("copy"):
                withdrawn.append(_read_rule((proposal.summary or "").partition(": ")[2], proposal, "removed"))
        return [rule for rule in withdrawn if not any(_is_same_rule(rule, other) for other in approved)]


def _lacks_one_word(terms: set[str], fuller: set[str]) -> bool:
    """For example, "fax the invoices" is "send the invoices by fax" without "send"."""
    return len(terms) > 1 and terms < fuller and len(fuller - terms) == 1


def _list_outcomes(proposals: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Each proposal with its status, or "replaced" if an applied one has noted its marker for undoing."""
    undone = " ".join(proposal.value("undo") or "" for proposal in proposals if proposal.status == "applied")
    for proposal in proposals:
        is_replaced = proposal.status == "applied" and f" {proposal.id} " in undone
        yield proposal, "replaced" if is_replaced else proposal.status or ""


def _read_rule(text: str, proposal: Entry, outcome: str) -> _Rule:
    return _Rule(text, set(extract_subject(text)), proposal.evidence, outcome)


def _is_same_rule(a: _Rule, b: _Rule) -> bool:
    return a.terms == b.terms and not are_opposites(a.text, b.text)


def _list_names(found: Indexed) -> list[str]:
    return [found.name.upper(), found.ref.upper()]
