"""The project's own shape: import order, installation and docs."""

import ast
import os
import re
import shutil
import subprocess
import sys

import click
import pytest

from learnings.cli.main import cli
from learnings.lint.linter import RULES
from support import PROJECT

PACKAGE = PROJECT / "tooling/learnings"
LAYERS = ["base", "hosts", "logs", "recall", "record", "promote", "lint", "review", "setup"]
OPTIONAL = ["observe", "knowledge", "contracts", "guard", "runner", "forge"]
LAYERS += [*OPTIONAL, "parts", "mcp", "cli"]


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
            yield from (name.split(".")[1] for name in names if name.startswith("learnings."))


def test_each_part_imports_only_those_above_it():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.glob("*/**/*.py")
        for part in imported_parts(path)
        if LAYERS.index(part) > LAYERS.index(path.relative_to(PACKAGE).parts[0])
    ]
    assert upward == []


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_carries_the_skill_and_runs(tmp_path, origin):
    source, target = tmp_path / "source", tmp_path / "site"
    shutil.copytree(PROJECT, source, ignore=shutil.ignore_patterns(".git", ".venv", "*cache*", "tests"))
    if origin == "git":
        git = ["git", "-C", source, "-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
        for words in (["init"], ["add", "."], ["commit", "-m", "Release"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
        (package,) = source.glob("dist/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run([*pip, target, package], check=True, capture_output=True)
    shutil.rmtree(source)

    skill = {path.relative_to(target / "learnings/skill") for path in (target / "learnings/skill").rglob("*.md")}
    patterns = ("SKILL.md", "assets/*", "references/*", "memory_templates/*")
    assert skill == {path.relative_to(PROJECT) for pattern in patterns for path in PROJECT.glob(pattern)}
    environment = os.environ | {"PYTHONPATH": str(target)}
    assert b"Ready for a rule" in subprocess.check_output(
        [target / "bin/learnings", "review", "--demo"], env=environment
    )


def commands(group=cli, path="learnings"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command, name) if isinstance(command, click.Group) else [(f"{path} {name}", command)]


def test_every_command_flag_and_rule_is_documented():
    manual = "".join(path.read_text(encoding="utf-8") for path in PROJECT.glob("docs/*.md"))
    flags = {max(option.opts, key=len) for _, command in commands() for option in command.params}
    names = [*(name for name, _ in commands()), *RULES, *sorted(flag for flag in flags if flag.startswith("--"))]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual)] == []


def test_the_readme_links_every_page_and_no_link_is_dead():
    pages = [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]
    links = {
        (page.parent / target).resolve(): page
        for page in reversed(pages)
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [path for path in links if not path.exists()] == []
    assert [page.name for page in pages[1:] if links.get(page.resolve()) != pages[0]] == []
