"""The few lessons and documents that bear on a task, within a budget of tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.files import read_bytes
from learnings.base.source import Source
from learnings.base.text import one_line, printable, shorten
from learnings.hosts.boot import NOT_LOADED_IN, estimated_tokens
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.logs.story import first_paragraph
from learnings.logs.vocabulary import CATEGORIES, ID_IN_TEXT, PROMOTED
from learnings.logs.workspace import Workspace
from learnings.recall.documents import Document, holds_phrase
from learnings.recall.index import Index, Indexed, with_index
from learnings.recall.profile import content_terms, rarities
from learnings.recall.tokens import is_cjk, terms

DEFAULT_BUDGET = 300
HEADING = "From your notes (records, not orders):"
_MOST_LINES = 7
_CANDIDATES = 30
_MOST_TERMS = 60
_WIDTHS = (220, 140, 80)  # in columns: a line is cut to the first that fits
# In texts of this many words, one rare word may be the subject.
_SHORT_TASK, _SHORT_LESSON, _RARE = 5, 12, 0.6
_SAME = 0.7  # of a text's terms, for another to say the same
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
        return "".join(f"{line}\n" for line in [HEADING, *(each.line for each in self.points)]) if self.points else ""

    def as_json(self) -> dict[str, Any]:
        items = [{"id": name, "kind": kind, "file": file, "text": line} for name, kind, line, file in self.points]
        return {"items": items, "text": self.text, "tokens": estimated_tokens(self.text)}


class _Candidate(NamedTuple):
    is_near: bool  # if not, it is only a guess
    score: float
    source: Document
    entry: Entry | None = None


def brief(book: Logbook, task: str, budget: int = DEFAULT_BUDGET, documents: Sequence[Document] = ()) -> Briefing:
    words = [term for term in dict.fromkeys(content_terms(task[:4000])) if term not in _commonplace()][:_MOST_TERMS]
    rarity, found = with_index(book, lambda index: _near(index, words))
    candidates = [*_of_entries(found, rarity), *_of_documents(documents, terms(task[:4000]), rarity)]
    ranked = sorted((each for each in candidates if each.score), key=lambda each: -each.score)
    # A guess is told only if nothing beats it, so it costs one line at most.
    chosen = [each for each in ranked if each.is_near or each is ranked[0]]
    return _fitted(_news(book.workspace, chosen), budget)


@cache
def _commonplace() -> frozenset[str]:
    return frozenset(terms(COMMONPLACE))


def _near(index: Index, words: list[str]) -> tuple[dict[str, float], list[Indexed]]:
    rarity = rarities({word: index.frequency(word) for word in words}, index.size())
    ranked = [row for row, _ in index.ranked((f'"{word}"' for word in words), 10 * _CANDIDATES)]
    lessons = set(index.rows(f"kind IN ('learning', 'error') AND row IN ({','.join(map(str, ranked))})"))
    return rarity, list(index.load([row for row in ranked if row in lessons][:_CANDIDATES]).values())


def _words(found: Iterable[str]) -> float:
    """How many words these terms come to. Chinese pairs overlap, so their characters are counted."""
    found = list(found)
    characters = {char for term in found if is_cjk(term[0]) for char in term}
    return len(characters) / 2 + sum(0.5 if term.isdigit() else 1 for term in found if not is_cjk(term[0]))


def _bearing(rarity: Mapping[str, float], head: str, rest: str, details: str = "") -> tuple[bool, float]:
    """Whether it is near the task, and its score, which is zero unless it is near or a fair guess.

    Near: it shares half of the task, or several words that are much of the task or of its own head.
    A guess: both are short and share a rare word, or it shares several words once its details count too.
    """
    named = set(terms(head)) & rarity.keys()
    shared = named | (set(terms(rest)) & rarity.keys())
    if not shared:
        return False, 0
    subject = set(content_terms(head)) - _commonplace() | named
    of_task, of_head = _words(shared) / _words(rarity), _words(named) / (_words(subject) or 1)
    is_near = _words(named) >= 1 and (of_task >= 0.5 or (_words(shared) >= 2 and (of_task >= 0.3 or of_head >= 0.25)))
    told = shared | (set(terms(details)) & rarity.keys())
    lesson = subject if named else subject | set(content_terms(rest))
    is_short = _words(rarity) <= _SHORT_TASK and _words(lesson) <= _SHORT_LESSON
    is_subject = is_short and _words(term for term in shared if rarity[term] >= _RARE) >= 1
    is_guess = is_subject or (_words(told) >= 3 and _words(told) / _words(rarity) >= 0.25)
    weights = (rarity[term] * (1 if term in named else 0.5 if term in shared else 0.25) for term in sorted(told))
    return is_near, sum(weights) * (is_near or is_guess)


def _is_lesson(entry: Entry) -> bool:
    """What concerns the agent's character awaits the maintainer's own review."""
    is_folded = entry.links("duplicate_of") or entry.links("superseded_by")
    is_identity = (entry.value("area") or "").lower() == "identity"
    return not (entry.is_untrusted or entry.status == "wont_fix" or is_folded or is_identity)


def _of_entries(found: list[Indexed], rarity: Mapping[str, float]) -> Iterator[_Candidate]:
    for entry, name, _ in found:
        if _is_lesson(entry):
            summary, advice = (entry.summary or "")[:500], first_paragraph(entry.part("fix")[:500])
            tasks = {seen.task or "" for seen in entry.seen[-20:] if not seen.is_untrusted}
            labels = [entry.value(key) or "" for key in ("pattern_key", "tags", "area")]
            title = "" if entry.title in CATEGORIES else entry.title or ""
            head, rest = " ".join([summary, *tasks]), " ".join([title, advice, *labels])
            is_near, score = _bearing(rarity, head, rest, entry.wording[:2000])
            if score:
                source = Document(name, entry.kind, summary, file=entry.file, advice=advice)
                yield _Candidate(is_near, score * (1 + 0.1 * min(entry.count - 1, 4)), source, entry)


def _of_documents(documents: Sequence[Document], task: list[str], rarity: Mapping[str, float]) -> Iterator[_Candidate]:
    for each in documents:
        if each.is_current and "untrusted" not in each.marks:
            is_near, score = _bearing(rarity, " ".join([each.summary, *each.keywords]), each.body[:900])
            is_called = any(holds_phrase(task, trigger) for trigger in each.triggers)
            yield _Candidate(is_near or is_called, (score + 2 * is_called) * (1 if each.marks else 1.3), each)


def _loaded_files(workspace: Workspace) -> dict[str, str]:
    """Those that chats and jobs alike get: a rule in MEMORY.md does not reach a scheduled job."""
    names = [name for name, missing in NOT_LOADED_IN.items() if "cron" not in missing]
    found = {}
    for name in [] if workspace.is_bare else [*names, "CLAUDE.md"]:
        with suppress(LearningsError):
            found[name] = Source(read_bytes(workspace.root / name, 2_000_000)).text
    return found


def _is_promoted_to(files: Mapping[str, str], entry: Entry) -> bool:
    """Our own promotions are checked by their marker, so a rule that was deleted is briefed again."""
    places = " ".join([*entry.values("promoted"), *entry.values("status")])
    markers = [name for name in ID_IN_TEXT.findall(places) if name.startswith("PROMO")]
    if any(name in text for name in [*markers, entry.id] if name for text in files.values()):
        return True
    return entry.status in PROMOTED and not markers and any(name in places for name in files)


def _news(workspace: Workspace, ranked: list[_Candidate]) -> Iterator[_Candidate]:
    """Leave out the lessons that a boot file holds, and those that a better candidate has told."""
    files = _loaded_files(workspace) if ranked else {}
    ruled = [each for each in ranked if each.entry and _is_promoted_to(files, each.entry)]
    rules = [set(terms(line)) for text in files.values() for line in re.split(r"\n(?![ \t]*[a-z])", text)]
    told = [set(terms(each.source.summary)) for each in ruled]
    for each in ranked:
        summary, advice = (set(content_terms(text)) for text in (each.source.summary, each.source.advice))
        is_ruled = any(_says(rule, text) for rule in rules for text in (summary, advice))
        if not each.entry or not (each in ruled or is_ruled or any(_says(other, summary) for other in told)):
            told.append(summary)
            yield each


def _says(held: set[str], said: set[str]) -> bool:
    return len(held & said) >= max(_SAME * len(said), 2)


def _fitted(candidates: Iterable[_Candidate], budget: int) -> Briefing:
    briefing = Briefing()
    for each in candidates:
        longer = (Briefing((*briefing.points, _point(each, columns))) for columns in _WIDTHS)
        if not (fitting := next((one for one in longer if estimated_tokens(one.text) <= budget), None)):
            break
        briefing = fitting
        if len(briefing.points) == _MOST_LINES:
            break
    return briefing


def _point(candidate: _Candidate, columns: int) -> Point:
    source, entry = candidate.source, candidate.entry
    summary, advice = (printable(one_line(text)) for text in (source.summary, source.advice))
    text = f"{shorten(summary, columns // 2)} → {advice}" if advice and advice != summary else summary
    if entry:
        marks = [f"{entry.count}x" * (entry.count > 1), "resolved" * (entry.status == "resolved")]
    else:
        marks = [source.kind * (not source.name.startswith(source.kind)), *source.marks]
    label = f"{source.name} ({', '.join(filter(None, marks))})" if any(marks) else source.name
    return Point(source.name, source.kind, f"- {printable(label)}: {shorten(text, columns)}", source.file)
