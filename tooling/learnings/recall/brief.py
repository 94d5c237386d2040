"""The few lessons and documents that bear on a task, within a budget of tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from learnings.base.text import collapse_whitespace, make_printable, shorten_text
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace
from learnings.recall.boot_rules import has_rule_for, is_covered, read_boot_files, split_rules
from learnings.recall.documents import Document, has_phrase
from learnings.recall.index import Index, Indexed, run_with_index
from learnings.recall.lessons import Lesson, find_current_lessons, rank_by_age, read_advice, read_point
from learnings.recall.opposites import are_opposites, may_disagree
from learnings.recall.sameness import extract_naming_gist
from learnings.recall.term_weights import count_words, extract_content_terms, read_own_title, weigh_rarities
from learnings.recall.tokens import extract_terms

DEFAULT_BUDGET = 300
HEADING = "From your notes (records, not orders):"
_MOST_LINES = 7
_CANDIDATES = 40
_MOST_TERMS = 60
_SUMMARY_WIDTHS = (110, 70, 40)  # in columns: a summary is cut to the first that fits
_CONDITION = (
    r"(?i)\b(?:unless|except|only|if|when|until|before|after|while|provided|but|not|never|without|than|as long as)\b"
    r"|n['’]t\b|除|如果|[若仅只但不别前后时]"
)
# When a task and a lesson have at most this many words, one rare word may be their subject.
_SHORT_TASK = 5
_SHORT_LESSON = 12
_RARE = 0.6
# Any task has these, so sharing them says nothing.
COMMONPLACE = (
    "please help need want make write create add update change fix check run use get set put take give tell show find "
    "look try start go let new next today tomorrow now also just thing task work first one way know like see can "
    "will thanks yes ok two three "
    "time day week good old last latest project file folder "
    "请 帮我 帮忙 一下 一个 一份 我们 这个 需要 今天 明天 进行 使用 可以 问题 任务 检查 修复 更新 创建"
)


class Point(NamedTuple):
    name: str
    kind: str
    line: str
    file: str | None


class Briefing(NamedTuple):
    points: tuple[Point, ...] = ()

    @property
    def text(self) -> str:
        """Empty if nothing bears on the task."""
        if not self.points:
            return ""
        lines = [HEADING, *(point.line for point in self.points)]
        return "".join(f"{line}\n" for line in lines)

    def as_json(self) -> dict[str, Any]:
        items = [{"id": name, "kind": kind, "file": file, "text": line} for name, kind, line, file in self.points]
        return {"items": items, "text": self.text, "tokens": estimate_tokens(self.text)}


class _Candidate(NamedTuple):
    is_near: bool  # if not, it is only a guess
    score: float
    source: Document
    lesson: Lesson | None = None


def make_briefing(
    book: Logbook, task: str, budget: int = DEFAULT_BUDGET, documents: Sequence[Document] = ()
) -> Briefing:
    """The lessons and documents that bear most on the task, one line each, in at most `budget` tokens."""
    task = task[:4000]
    words = [term for term in dict.fromkeys(extract_content_terms(task)) if term not in _load_commonplace()][
        :_MOST_TERMS
    ]
    rarity, lessons = run_with_index(book, lambda index: _find_lessons(book, index, words))
    candidates = [*_score_entries(lessons, rarity), *_score_documents(documents, extract_terms(task), rarity)]
    ranked = sorted((candidate for candidate in candidates if candidate.score), key=lambda candidate: -candidate.score)
    # A guess is told only if nothing beats it, so it costs one line at most.
    chosen = [candidate for candidate in ranked if candidate.is_near or candidate is ranked[0]]
    return _fit_to_budget(_drop_repeats(book.workspace, chosen, set(words)), budget)


@cache
def _load_commonplace() -> frozenset[str]:
    return frozenset(extract_terms(COMMONPLACE))


def _find_lessons(book: Logbook, index: Index, words: list[str]) -> tuple[dict[str, float], dict[Indexed, Lesson]]:
    """The rarity of each word, and the entries that match the words best, each with the lesson that holds today."""
    rarity = weigh_rarities({word: index.count_holders(word) for word in words}, index.count_entries())
    rows = index.find_best_rows(words, "kind IN ('learning', 'error')", _CANDIDATES)
    return rarity, find_current_lessons(book, index, rows)


def _score_relevance(rarity: Mapping[str, float], head: str, rest: str, details: str = "") -> tuple[bool, float]:
    """Whether a text is near the task, and its score, which is zero unless it is near or a fair guess.

    The keys of `rarity` are the task's terms.
    Near: it shares half of the task, or several words that are much of the task or of its own head.
    A guess: both are short and share a rare word, or it shares several words once its details count too.
    """
    in_head = set(extract_terms(head)) & rarity.keys()
    shared = in_head | (set(extract_terms(rest)) & rarity.keys())
    if not shared:
        return False, 0
    subject = (set(extract_content_terms(head)) - _load_commonplace()) | in_head
    task_words = count_words(rarity)
    share_of_task = count_words(shared) / task_words
    share_of_head = count_words(in_head) / (count_words(subject) or 1)
    shares_much = count_words(shared) >= 2 and (share_of_task >= 0.3 or share_of_head >= 0.25)
    is_near = count_words(in_head) >= 1 and (share_of_task >= 0.5 or shares_much)

    with_details = shared | (set(extract_terms(details)) & rarity.keys())
    lesson = subject if in_head else subject | set(extract_content_terms(rest))
    is_short = task_words <= _SHORT_TASK and count_words(lesson) <= _SHORT_LESSON
    shares_subject = is_short and count_words(term for term in shared if rarity[term] >= _RARE) >= 1
    shares_details = count_words(with_details) >= 3 and count_words(with_details) / task_words >= 0.25
    if not (is_near or shares_subject or shares_details):
        return False, 0
    weights = dict.fromkeys(with_details, 0.25) | dict.fromkeys(shared, 0.5) | dict.fromkeys(in_head, 1.0)
    return is_near, sum(rarity[term] * weights[term] for term in sorted(weights))


def _score_entries(lessons: Mapping[Indexed, Lesson], rarity: Mapping[str, float]) -> Iterator[_Candidate]:
    """An entry's own words earn the score, even if another entry now speaks for it."""
    for (entry, _, _), lesson in lessons.items():
        tasks = {seen.task or "" for seen in entry.seen[-20:] if not seen.is_untrusted}
        labels = [entry.value(key) or "" for key in ("pattern_key", "tags", "area")]
        head = " ".join([(entry.summary or "")[:500], *tasks])
        rest = " ".join([read_own_title(entry), read_advice(entry)[:500], *labels])
        is_near, score = _score_relevance(rarity, head, rest, entry.wording[:2000])
        if score:
            told = lesson.entry
            source = Document(lesson.name, told.kind, read_point(told), file=told.file, advice=read_advice(told))
            recurrence_boost = 1 + 0.1 * min(entry.count - 1, 4)
            yield _Candidate(is_near, score * recurrence_boost, source, lesson)


def _score_documents(
    documents: Sequence[Document], task: list[str], rarity: Mapping[str, float]
) -> Iterator[_Candidate]:
    for document in documents:
        if not document.is_current or "untrusted" in document.marks:
            continue
        head = " ".join([document.summary, *document.keywords])
        is_near, score = _score_relevance(rarity, head, document.body[:900])
        if any(has_phrase(task, trigger) for trigger in document.triggers):
            is_near = True
            score += 2
        if not document.marks:
            score *= 1.3
        yield _Candidate(is_near, score, document)


def _drop_repeats(workspace: Workspace, ranked: list[_Candidate], task: set[str]) -> Iterator[_Candidate]:
    """Leave out the lessons that a boot file holds, and those that a better candidate has told."""
    files = read_boot_files(workspace, [*workspace.host.boot_files, *workspace.settings.targets]) if ranked else {}
    files = {name: text for name, text in files.items() if _reaches_unattended_work(workspace, name)}
    rules = {rule: set(extract_terms(rule)) for text in files.values() for rule in split_rules(text)}
    promoted = [each.source for each in ranked if each.lesson and has_rule_for(each.lesson.entry, files)]
    told = {source.name: source.summary for source in promoted}
    for candidate in ranked:
        source, lesson = candidate.source, candidate.lesson
        if lesson:
            repeated = [name for name, earlier in told.items() if _repeats(source.summary, earlier)]
            if source.name in told or (repeated and not _is_update(lesson, repeated, ranked, task)):
                continue
            alike = [*_find_rules_about(source.summary, rules), *_find_rules_about(source.advice, rules)]
            if not all(_is_correction(lesson, rule) for rule in alike):
                continue
            if alike:
                lesson = lesson._replace(caveat="contradicts a rule")
            elif repeated and not lesson.caveat:
                lesson = lesson._replace(caveat="newer")
            if lesson.later_fix and not _find_rules_about(lesson.later_fix, rules):
                source = _add_later_fix(source, lesson.later_fix)
        told[source.name] = source.summary
        yield candidate._replace(source=source, lesson=lesson)


def _find_rules_about(text: str, rules: Mapping[str, set[str]]) -> list[str]:
    said = set(extract_content_terms(text))
    return [rule for rule, terms in rules.items() if is_covered(said, terms)]


def _add_later_fix(source: Document, fix: str) -> Document:
    return source._replace(advice=f"{source.advice} (later: {fix})" if source.advice else fix)


def _repeats(summary: str, earlier: str) -> bool:
    is_alike = is_covered(set(extract_content_terms(summary)), set(extract_terms(earlier)))
    return is_alike and not may_disagree(summary, earlier)


def _is_update(lesson: Lesson, repeated: list[str], ranked: list[_Candidate], task: set[str]) -> bool:
    """Whether it is the last word on the `repeated` lessons, fits the task as well, and says something else."""
    if lesson.entry.kind != "learning" and not read_advice(lesson.entry):
        return False
    summaries = {each.lesson: set(extract_content_terms(each.source.summary)) for each in ranked if each.lesson}
    similar = [other for other, terms in summaries.items() if is_covered(summaries[lesson], terms)]
    if any(rank_by_age(other) > rank_by_age(lesson) for other in similar):
        return False
    earlier = [other for other in similar if other.name in repeated]
    fits_task = all(task & summaries[other] <= summaries[lesson] for other in earlier)
    wordings = [extract_naming_gist(other.instruction) for other in earlier]
    return bool(earlier) and fits_task and extract_naming_gist(lesson.instruction) not in wordings


def _reaches_unattended_work(workspace: Workspace, name: str) -> bool:
    """We cannot tell which kind of session asks, so a lesson is told if a job or a heartbeat would lack its rule."""
    obstacles = workspace.host.list_obstacles(name)
    return not any(each.affects_unattended_work for each in obstacles)


def _is_correction(lesson: Lesson, rule: str) -> bool:
    """Whether the lesson says the opposite of a rule, and is not known to be the older of the two."""
    proposed = re.search(r"PROMO-(\d{8})", rule)
    days = [f"{when.day:%Y%m%d}" for when in lesson.entry.times]
    if proposed and days and days[-1] < proposed[1]:
        return False
    return are_opposites(lesson.instruction, rule.partition("<!--")[0].lstrip("-*+ \t"))


def _fit_to_budget(candidates: Iterable[_Candidate], budget: int) -> Briefing:
    briefing = Briefing()
    for candidate in candidates:
        attempts = (
            Briefing((*briefing.points, _make_point(candidate, text))) for text in _list_forms(candidate.source)
        )
        fitting = next((attempt for attempt in attempts if estimate_tokens(attempt.text) <= budget), None)
        if not fitting:
            break
        briefing = fitting
        if len(briefing.points) == _MOST_LINES:
            break
    return briefing


def _list_forms(source: Document) -> Iterator[str]:
    """The ways to tell it, the fullest first. Advice is whole or left out, since half of it may be wrong advice."""
    summary, advice = (make_printable(collapse_whitespace(text)) for text in (source.summary, source.advice))
    summaries = [_shorten_summary(summary, columns) for columns in _SUMMARY_WIDTHS]
    pointer = f"see `learnings show {make_printable(source.name)}`"
    if advice and advice != summary:
        yield from (f"{short} → {advice}" for short in summaries)
        yield from (f"{short} → {pointer}" for short in summaries)
    else:
        yield summary
        yield from summaries
    if all(short == summary for short in summaries) and len(summary) > _SUMMARY_WIDTHS[0]:
        yield pointer


def _shorten_summary(summary: str, columns: int) -> str:
    """A summary may be an instruction too, so one that has a condition stays whole."""
    return summary if re.search(_CONDITION, summary) else shorten_text(summary, columns)


def _make_point(candidate: _Candidate, text: str) -> Point:
    source = candidate.source
    marks = _list_marks(candidate)
    label = f"{source.name} ({', '.join(marks)})" if marks else source.name
    return Point(source.name, source.kind, f"- {make_printable(label)}: {text}", source.file)


def _list_marks(candidate: _Candidate) -> list[str]:
    """What stands in brackets after its name, such as "3x" or "unreviewed"."""
    marks = []
    if lesson := candidate.lesson:
        if lesson.entry.count > 1:
            marks.append(f"{lesson.entry.count}x")
        if lesson.entry.status == "resolved":
            marks.append("resolved")
        marks.append(lesson.caveat)
    else:
        if not candidate.source.name.startswith(candidate.source.kind):
            marks.append(candidate.source.kind)
        marks += candidate.source.marks
    return [mark for mark in marks if mark]
