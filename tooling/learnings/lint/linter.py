"""Run the rules. Each is a module of `rules` with a SEVERITY and a `check`; its docstring is its documentation.

A rule that needs only one log at a time has a `check_log` instead. Its findings are kept until that log changes.
"""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import Any

from learnings.base.errors import BadInput
from learnings.base.secrets import redact
from learnings.lint import rules
from learnings.lint.findings import SEVERITIES, Finding
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log

RULES = tuple(sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(rules.__path__)))


def load_rule(name: str) -> ModuleType:
    if name not in RULES:
        raise BadInput("unknown-rule", f"there is no lint rule {name!r}; the rules are {', '.join(RULES)}")
    return import_module(f"{rules.__name__}.{name.replace('-', '_')}")


def explain_rule(name: str) -> str:
    module = load_rule(name)
    return f"{name} ({module.SEVERITY})\n\n{(module.__doc__ or '').strip()}"


def choose_rules(book: Logbook, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> list[str]:
    """The names of the rules to run. Selecting a rule overrides the settings that ignore it."""
    select, ignore = list(select), list(ignore)
    ignored_in_settings = book.workspace.settings.ignore.rules
    for name in [*select, *ignore, *ignored_in_settings]:
        load_rule(name)  # refuses an unknown name
    wanted = select or [name for name in RULES if name not in ignored_in_settings]
    return [name for name in RULES if name in wanted and name not in ignore]


def lint_book(
    book: Logbook, select: Iterable[str] = (), ignore: Iterable[str] = (), more: Iterable[Finding] = ()
) -> list[Finding]:
    """Run the chosen rules, and return their findings, the worst first.

    `more` are the findings of optional parts, each naming its rule. A rule that only they use has no `check`.
    """
    findings: list[Finding] = []
    more = list(more)
    for name in choose_rules(book, select, ignore):
        module = load_rule(name)
        of_parts = [found for found in more if found.rule == name]
        for found in [*_run_rule(book, name, module), *of_parts]:
            severity = found.severity or module.SEVERITY
            findings.append(found._replace(rule=name, severity=severity, problem=redact(found.problem)))
    return sorted(findings, key=lambda found: (SEVERITIES.index(found.severity), found.rule, found.file, found.line))


def _run_rule(book: Logbook, name: str, module: ModuleType) -> Iterable[Finding]:
    def check_log(log: Log) -> list[tuple[Any, ...]]:
        return [tuple(found._replace(problem=redact(found.problem))) for found in module.check_log(log)]

    if hasattr(module, "check_log"):
        return [Finding(*row) for rows in book.recall_for_each_log(name, check_log).values() for row in rows]
    return module.check(book) if hasattr(module, "check") else ()
