"""Run the rules. Each is a module of `rules` with a SEVERITY and a `check`; its docstring is its documentation."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from learnings.base.errors import BadInput
from learnings.base.secrets import redact
from learnings.lint import rules
from learnings.lint.findings import SEVERITIES, Finding
from learnings.logs.logbook import Logbook

RULES = tuple(sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(rules.__path__)))


def rule_module(name: str) -> ModuleType:
    if name not in RULES:
        raise BadInput("unknown-rule", f"there is no lint rule {name!r}; the rules are {', '.join(RULES)}")
    return import_module(f"{rules.__name__}.{name.replace('-', '_')}")


def explain(name: str) -> str:
    module = rule_module(name)
    return f"{name} ({module.SEVERITY})\n\n{(module.__doc__ or '').strip()}"


def chosen_rules(book: Logbook, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> list[str]:
    """Selecting a rule overrides the settings that ignore it."""
    select, ignore, configured = list(select), list(ignore), book.workspace.settings.ignore.rules
    for name in [*select, *ignore, *configured]:
        rule_module(name)
    return [name for name in RULES if name not in ignore and (name in select if select else name not in configured)]


def lint(
    book: Logbook, select: Iterable[str] = (), ignore: Iterable[str] = (), more: Iterable[Finding] = ()
) -> list[Finding]:
    """`more` are the findings of optional parts, each naming its rule. A rule that only they use has no `check`."""
    findings: list[Finding] = []
    more = list(more)
    for name in chosen_rules(book, select, ignore):
        module = rule_module(name)
        own = module.check(book) if hasattr(module, "check") else ()
        findings += [
            found._replace(rule=name, severity=found.severity or module.SEVERITY, problem=redact(found.problem))
            for found in [*own, *(each for each in more if each.rule == name)]
        ]
    return sorted(findings, key=lambda found: (SEVERITIES.index(found.severity), found.rule, found.file, found.line))
