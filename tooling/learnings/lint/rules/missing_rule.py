"""An entry says that it was promoted to a boot file by hand, but no boot file has a rule in any of its words.

Bad:   **Status**: promoted, and **Promoted**: AGENTS.md, with nothing about it in AGENTS.md
Good:  The same, with the rule in AGENTS.md

Propose the rule, or set the status back to pending. If the rule is there in quite other words, put the entry's ID in a
comment beside it.
"""

import re
from collections.abc import Iterator

from learnings.hosts.registry import RULE_FILES
from learnings.lint.destinations import find_entries_targeting
from learnings.lint.findings import Finding
from learnings.logs.entry import Entry
from learnings.logs.logbook import Logbook
from learnings.promote.instructions import is_instruction
from learnings.promote.standing_rules import StandingRules
from learnings.recall.boot_rules import has_rule_for, list_markers, read_boot_files
from learnings.recall.term_weights import extract_content_terms

SEVERITY = "info"


def check(book: Logbook) -> Iterator[Finding]:
    for entry, line, name in find_missing_rules(book):
        problem = f"{book.name_of(entry)} was promoted to {name}, which has no such rule"
        yield Finding(entry.file, line, problem, "propose the rule, or set the status back to pending")


def find_missing_rules(book: Logbook) -> Iterator[tuple[Entry, int, str]]:
    """Each such entry, with the line that names the file, and that file. `learnings rules` flags the same ones."""
    workspace = book.workspace
    files = read_boot_files(workspace, StandingRules(workspace, has_skills=False).list_files())
    if not files:  # the logs were copied without their workspace
        return
    names = [*workspace.host.boot_files, *workspace.settings.targets, *RULE_FILES, *workspace.host.retired_files]
    unnamed = [(entry, entry.line, workspace.host.rule_file) for entry in book.find_entries("unnamed", _names_no_place)]
    for entry, line, name in [*find_entries_targeting(book, names), *unnamed]:
        is_watched = any(map(book.named, list_markers(entry)))  # by rule-drift
        is_elsewhere = re.search(rf"[~:][/\\]\S*{re.escape(name)}", " ".join(entry.values("promoted")))
        if entry.status == "promoted" and not is_watched and not is_elsewhere and not _may_have_rule(entry, files):
            yield entry, line, name


def _names_no_place(entry: Entry) -> bool:
    return entry.value("status") == "promoted" and not (entry.field("promoted") or entry.field("skill_path"))


def _may_have_rule(entry: Entry, files: dict[str, str]) -> bool:
    """An entry that tells only what went wrong may share just one word with its rule."""
    if has_rule_for(entry, files):
        return True
    if entry.part("fix") or is_instruction(entry.summary or ""):
        return False
    said = set(extract_content_terms(entry.summary or ""))
    return any(said.intersection(extract_content_terms(text)) for text in files.values())
