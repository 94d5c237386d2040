"""Find the lessons in the files that people keep beside their logs, among guides, reports and plans."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from learnings.logs.bullets import find_bullet_spans
from learnings.logs.dates import When, parse_when, read_path_date
from learnings.logs.fences import HIDDEN
from learnings.logs.fields import read_fields
from learnings.logs.freeform import find_note_spans
from learnings.logs.guides import is_guide_heading
from learnings.logs.headings import MARK, PLACEHOLDER, Branch, Heading, Span, has_text
from learnings.logs.joined_fields import unwrap_fields
from learnings.logs.labels import STORY_PARTS, find_labelled_parts, read_label_part
from learnings.logs.stated_counts import read_stated_count
from learnings.logs.tables import find_row_spans
from learnings.logs.vocabulary import infer_folder_kind, read_field_key, simplify_name

# The name of a file that collects lessons: "deploy-mistakes.md" or "lessons-from-march.md".
_MANY_LESSONS = (
    r"\b(?:lessons|learnings|mistakes|corrections|errors|gotchas|pitfalls|incidents|post ?mortems|failures)"
    r"(?: learned| learnt| log)?$|^(?:lessons|learnings|mistakes|corrections|gotchas|pitfalls)\b"
    r"|^(?:lesson|mistake|correction|incident|failure) log$"
    r"|(?:教训|踩坑|纠正|纠错|错误|失误|错题)(?:记录|日志|本|集|清单)?$"
)
# The title or name of a single lesson: "Lesson: check the date" or "ferry-postmortem.md".
_ONE_LESSON = (
    r"(?i)^\W*(?:\w+ )?(?:(?:lesson|mistake|correction|incident)(?: learned| entry| report)?|(?<!\w )learning)"
    r"\W*?(?:[:：]| [—–-] |$)"
    r"|\bpost-? ?mortem\b|教训|事故|检讨|踩坑|(?:故障|错误|问题)复盘"
)
_NEVER_LESSONS = (
    r"^(?:readme|index|changelog|todo|about|common \w+)$|\b(?:template|guide|how ?to|faq|troubleshooting|heartbeats?"
    r"|cheat ?sheet|reference|runbook|playbook|index)(?: log| notes)?$|^how to\b|指南|模板|手册|索引|说明|心跳|常见"
)
# A kind of document that may mention problems without being a lesson.
_DOCUMENT = (
    r"\b(?:report|review|plan|roadmap|proposal|design|spec|checklist|protocol|summary|status|minutes|meeting|notes"
    r"|research|digest|audit|agenda)\b|报告|周报|月报|日报|计划|规划|方案|纪要|笔记|调研|清单"
)
_LESSON_CATEGORY = r"correction|error|mistake|lesson|best practice|knowledge gap|纠正|错误|教训"
_WENT_WELL = r"(?:what )?(?:went well|worked(?: well)?)|wins|做得好的?(?:地方)?"


class SideFile:
    def __init__(self, name: str, prose: str, front_matter_date: When | None) -> None:
        self.name = name
        self.prose = prose
        self.front_matter_date = front_matter_date
        self.is_dated = bool(front_matter_date or read_path_date(name))
        self.words = " ".join(word for word in simplify_name(PurePosixPath(name).stem).split() if not word.isdecimal())
        self.in_lesson_folder = infer_folder_kind(name) is not None

    def find_spans(self, start: int, end: int, branches: list[Branch]) -> list[Span]:
        """Find the notes in a stretch of the file that holds no entry with an ID."""
        records = list(_find_dated_entries(self.prose, branches))
        if re.search(_NEVER_LESSONS, self.words):
            return records
        is_whole_file = start == 0 and end == len(self.prose)
        is_named_a_log = re.search(_MANY_LESSONS, self.words) and not re.search(_DOCUMENT, self.words)
        found = []
        if is_whole_file or not is_named_a_log:
            found = list(self._find_lessons(self._add_missing_title(start, end, branches), None))
        if (is_named_a_log and not self._is_one_lesson(found)) or (self.in_lesson_folder and not found):
            found = list(find_note_spans(self.prose, start, end, branches))
        elif not found and not re.search(_DOCUMENT, self.words):
            found = list(find_row_spans(self.prose, start, end, None, dated_only=True))
        if not found and not records and is_whole_file and self.in_lesson_folder:
            found = self._span_whole_file()
        others = [span for span in found if not _has_overlap(span, records)]
        return sorted(records + others, key=lambda span: span.start)

    def _find_text_start(self) -> int:
        """The position after any front matter, comments and blank lines at the top."""
        return len(self.prose) - len(self.prose.lstrip(f"{HIDDEN}\n"))

    def _is_one_lesson(self, found: list[Span]) -> bool:
        """Whether one span holds all of the file's text."""
        return len(found) == 1 and not has_text(self.prose[: found[0].start] + self.prose[found[0].end :])

    def _add_missing_title(self, start: int, end: int, branches: list[Branch]) -> list[Branch]:
        """The top branches, put under an empty title if the file starts without one."""
        is_untitled = not branches or (branches[0].heading.level > 1 and read_label_part(branches[0].heading.text))
        if start > 0 or not is_untitled:
            return branches
        first = self._find_text_start()
        return [Branch(Heading(first, first, 1, ""), end, branches)] if first < end else []

    def _span_whole_file(self) -> list[Span]:
        """One span for the whole file, unless it is empty or a template."""
        first = self._find_text_start()
        body = re.sub(r"(?m)^#.*", "", self.prose)
        is_lesson = has_text(body) and (MARK.search(body) or not re.search(PLACEHOLDER, self.prose))
        return [Span(first, len(self.prose), self.front_matter_date)] if is_lesson else []

    def _find_lessons(self, branches: list[Branch], day: When | None) -> Iterator[Span]:
        for branch in branches:
            heading = branch.heading
            if re.search(PLACEHOLDER, heading.text) or (heading.level > 1 and is_guide_heading(heading)):
                continue
            when = heading.when or day or self.front_matter_date
            if self._is_retrospective(branch, when):
                yield from self._split_retrospective(branch, when)
            elif self._is_lesson(branch, when):
                yield Span(heading.start, branch.end, day or self.front_matter_date)
            else:
                yield from self._find_lessons(branch.children, when)

    def _is_lesson(self, branch: Branch, day: When | None) -> bool:
        title = branch.heading.text
        own_text = branch.own_text(self.prose)
        if not has_text(self.prose[branch.heading.end : branch.end]) or self._has_several_lessons(branch):
            return False
        if branch.heading.level > 1 and read_stated_count(title, is_error=False):
            return True
        fields = {field.key: field.value for field in read_fields(f"\n{own_text}")}
        has_own_date = bool(branch.heading.when or parse_when(fields.get("logged", "")))
        is_dated = has_own_date or self.is_dated or bool(day)
        parts = _find_lesson_parts(branch, own_text)
        if self._is_called_a_lesson(branch, fields.get("category", "")):
            return bool(parts) or (is_dated and branch.heading.level == 1 and not self._is_list_of_notes(branch))
        if branch.heading.level > 1 and not has_own_date and not self.in_lesson_folder:
            return self.is_dated and len(parts) >= 2 and not re.search(_DOCUMENT, self.words)
        # A plan states a problem and a solution too, but looks for no cause.
        if re.search(_DOCUMENT, f"{self.words} {branch.heading.name}") and "cause" not in parts:
            return is_dated and bool(re.search(r"(?im)^\W*(?:what happened|what went wrong|经过)", self.prose))
        return (is_dated or self.in_lesson_folder) and len(parts) >= 2

    def _is_called_a_lesson(self, branch: Branch, category: str) -> bool:
        if re.match(_LESSON_CATEGORY, simplify_name(category)):
            return True
        if branch.heading.level > 1:
            return False
        return self.in_lesson_folder or any(re.search(_ONE_LESSON, name) for name in (branch.heading.text, self.words))

    def _has_several_lessons(self, branch: Branch) -> bool:
        """Whether the headings under it are lessons, not parts of one."""
        others = [child for child in branch.children if not read_label_part(child.heading.text)]
        lessons = [child for child in others if len(_find_lesson_parts(child, child.own_text(self.prose))) >= 2]
        is_lesson_itself = len(others) < len(branch.children) or re.search(_ONE_LESSON, branch.heading.text)
        dated = [child for child in others if child.heading.when]
        return (len(lessons) > 1 and not is_lesson_itself) or len(dated) > 1

    def _is_list_of_notes(self, branch: Branch) -> bool:
        """Whether its own text is a list or a table of notes."""
        start, end = branch.heading.end, branch.own_end
        if any(find_row_spans(self.prose, start, end, None)):
            return True
        return branch.own_text(self.prose).startswith(("- ", "* ")) and not any(read_fields(self.prose[start:end]))

    def _is_retrospective(self, branch: Branch, day: When | None) -> bool:
        if not (day or self.is_dated) or re.search(_DOCUMENT, f"{self.words} {branch.heading.name}"):
            return False
        if self._is_called_a_lesson(branch, ""):
            return False
        return any(re.fullmatch(_WENT_WELL, child.heading.name) for child in branch.children)

    def _split_retrospective(self, branch: Branch, day: When | None) -> Iterator[Span]:
        """A day's problems and lessons have nothing to do with each other, so each is an entry."""
        for child in branch.children:
            if read_label_part(child.heading.text) == "problem" or re.search("lesson|learn|教训", child.heading.name):
                yield from find_bullet_spans(self.prose, child.heading.end, child.own_end, day)
                yield from (Span(item.heading.start, item.end, day) for item in child.children)


def _find_lesson_parts(branch: Branch, own_text: str) -> set[str]:
    """Which of problem, cause and fix its own labels and the headings directly under it name."""
    named = [read_label_part(re.split("[:：]", child.heading.text)[0]) for child in branch.children]
    named += [part for part, _, _ in find_labelled_parts(unwrap_fields(own_text))]
    return {part for part in STORY_PARTS if part in named or (part == "problem" and "error" in named)}


def _has_overlap(span: Span, others: list[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def _find_dated_entries(prose: str, branches: list[Branch]) -> Iterator[Span]:
    """Find the dated headings with at least two of Priority, Summary and Status. Reports have dates, but not those."""
    for branch in branches:
        own_text = unwrap_fields(prose[branch.heading.end : branch.own_end])
        names = re.findall(r"(?m)^(?:- )?\*\*([^*\n:：]{1,20})", own_text)
        entry_keys = set(map(read_field_key, names)) & {"priority", "summary", "status"}
        if branch.heading.level > 1 and len(entry_keys) >= 2 and branch.heading.when:
            yield Span(branch.heading.start, branch.end)
        else:
            yield from _find_dated_entries(prose, branch.children)
