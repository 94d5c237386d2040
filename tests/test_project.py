"""The project's own shape: import order, installation and docs."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys

import click
import pytest

from learnings.cli.main import cli
from learnings.lint.linter import RULES
from support import COMMAND, PROJECT

PACKAGE = PROJECT / "tooling/learnings"
LAYERS = [
    "base",
    "hosts",
    "gate",
    "logs",
    "recall",
    "record",
    "promote",
    "lint",
    "review",
    "setup",
    "actions",
    "cli",
    "extras",
]
PARTS = [path.name for path in (PACKAGE / "extras").iterdir() if (path / "__init__.py").exists()]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
            yield from (name.split(".")[1:] for name in names if name.startswith("learnings."))


def test_each_layer_imports_only_those_above_it_and_the_registry():
    def may_import(layer, module):
        is_registry = module[:2] == ["extras", "registry"] and layer in ("actions", "cli")
        return is_registry or LAYERS.index(module[0]) <= LAYERS.index(layer)

    upward = [
        f"{path.relative_to(PACKAGE)} imports {'.'.join(module)}"
        for path in PACKAGE.glob("*/**/*.py")
        for module in imported_modules(path)
        if not may_import(path.relative_to(PACKAGE).parts[0], module)
    ]
    assert upward == []


HOST_FACTS = [
    r"^(?:\*\*/)?(?:AGENTS|BOOT\w*|CLAUDE[\w.]*|HEARTBEAT|HOOK|IDENTITY|MEMORY|SOUL|TOOLS|USER)\.md$",  # its files
    r"(?:^|[/\\])\.(?:openclaw|clawdbot|clawd?hub|hermes|claude|agents)\b",  # its folders
    r"openclaw(?:\.json|\.plugin|-agent)",
    r"\b(?:OPENCLAW|CODEX|HERMES|CLAUDE)_\w+|CLAUDECODE|^NO_REPLY$",  # its variables and directives
    r"\b2026\.\d|## Tools",  # its versions, and what they changed
]
HOST_ACCESS = {"read_config", "find_openclaw_folder", "find_hermes_home", "run_openclaw", "ask_openclaw"}


def test_only_the_descriptions_of_hosts_know_their_facts():
    found = []
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("hosts/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        found += [f"{path.name}: {text}" for text in texts if re.search("|".join(HOST_FACTS), text)]
        names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        found += [f"{path.name} calls {name}" for name in names & HOST_ACCESS]
    assert found == []


def test_help_imports_no_optional_part_and_agrees_with_each_command():
    shown = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert re.findall(r"learnings\.extras\.\S+", shown.stderr) == ["learnings.extras.registry"]
    for name in cli.list_commands(None):
        assert re.search(rf"\n  {name} +{re.escape(cli.get_command(None, name).get_short_help_str(66))}", shown.stdout)


def test_the_core_loop_runs_with_the_optional_parts_deleted(space, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(PROJECT, copy, ignore=shutil.ignore_patterns(".*", "*cache*", "tests", "docs"))
    for part in PARTS:
        shutil.rmtree(copy / "tooling/learnings/extras" / part)

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(copy / "tooling")}
        return subprocess.run([*COMMAND, *words], env=environment, capture_output=True, text=True, check=True).stdout

    assert "Optional" not in run("--help")
    (space.root / "AGENTS.md").write_text("# Agent\n")
    (space.root / "memory/knowledge/facts").mkdir(parents=True)
    run("init", "--yes")
    for task in ("digest", "launch", "mail"):
        name = json.loads(run("log", "error", "The draft went out with dead links", "--task", task, "--json"))["id"]
    assert all(name in run(*words) for words in (["search", "links"], ["show", name], ["list"], ["review"]))
    assert "dead links" in run("brief", "check the draft for dead links")
    proposal = json.loads(run("propose", "Open every link.", "--from", name, "--json"))["id"]
    assert proposal in run("upkeep")
    run("apply", proposal, "--yes")
    assert "Open every link." in (space.root / "AGENTS.md").read_text()
    assert "too early to tell" in run("review") and "No findings" in run("lint") and "problem" in run("doctor")
    run("revert", proposal, "--yes")
    assert "Open every link." not in (space.root / "AGENTS.md").read_text()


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
    manual = "".join(path.read_text(encoding="utf-8") for path in PROJECT.glob("docs/**/*.md"))
    flags = {max(option.opts, key=len) for _, command in commands() for option in command.params}
    names = [*(name for name, _ in commands()), *RULES, *sorted(flag for flag in flags if flag.startswith("--"))]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual)] == []


def links_of(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    return {(page.parent / target).resolve() for target in targets}


def test_the_readmes_link_every_page_and_no_link_is_dead():
    readme, extras_index = PROJECT / "README.md", PROJECT / "docs/extras/README.md"
    pages = list(PROJECT.glob("docs/**/*.md"))
    assert [path for page in [readme, *pages] for path in links_of(page) if not path.exists()] == []
    for page in pages:
        is_extra = page.parent == extras_index.parent and page != extras_index
        assert page.resolve() in links_of(extras_index if is_extra else readme)
