import re
import shutil

import pytest
from skills_ref import validate

from learnings.lint.linter import lint_book
from learnings.logs.vocabulary import LOG_FILES, PREFIXES
from support import PROJECT

SKILL = (PROJECT / "SKILL.md").read_text(encoding="utf-8")
PAGES = [PROJECT / "SKILL.md", *sorted(PROJECT.glob("references/*.md")), *sorted(PROJECT.glob("assets/*.md"))]


def test_it_is_a_valid_skill_of_at_most_600_words(tmp_path):
    (tmp_path / "self-improving-agent").mkdir()
    shutil.copy(PROJECT / "SKILL.md", tmp_path / "self-improving-agent")
    assert validate(tmp_path / "self-improving-agent") == []
    assert len(SKILL.split()) <= 600


def test_its_links_lead_to_files():
    links = re.findall(r"\]\(([^)#]+)", SKILL)
    assert links
    assert [link for link in links if not (PROJECT / link).is_file()] == []


def examples(page):
    text = page.read_text(encoding="utf-8")
    for _, language, body in re.findall(r"(?ms)^(`{3,})(\w*)\n(.*?)^\1$", text):
        body = "".join(re.findall(r"(?m)^\+(.*\n)", body)) if language == "diff" else body
        yield from re.findall(r"(?ms)^## \[[A-Z]+-\d{8}-.*?(?=^## \[|\Z)", body)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_every_example_passes_lint(space, page):
    found = list(examples(page))
    for kind, name in LOG_FILES.items():
        space.write(name, *(text + "\n" for text in found if text.startswith(f"## [{PREFIXES[kind]}-")))
    assert len(space.book().everything) == len(found)
    assert lint_book(space.book()) == []


def test_starter_logs_and_templates_hold_no_entry_and_no_finding(space):
    files = [*PROJECT.glob("memory_templates/*.md"), *PROJECT.glob("assets/*.md")]
    for path in files:
        shutil.copy(path, space.logs)
    assert (len(files), space.book().everything, lint_book(space.book())) == (8, [], [])
