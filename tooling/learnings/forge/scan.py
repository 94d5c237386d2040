"""Read a draft for what its code must not do. Text can hide its meaning, so the trial follows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.text import shorten
from learnings.promote.drafts import Files

_DATA = (".md", ".txt", ".json", ".yaml", ".yml", ".csv")


class Finding(NamedTuple):
    severity: str  # error or warning
    rule: str
    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


class _Rule(NamedTuple):
    name: str
    blocks: bool
    says: str
    pattern: str
    in_prose: bool = False


_RULES = (
    _Rule(
        "process",
        True,
        "starts a process",
        r"\bchild_process\b|\bworker_threads\b|['\"](?:node:)?cluster['\"]\s*[);]|\b(?:exec|execFile|spawn)Sync\b"
        r"|\brunCommandWithTimeout\b|\b(?:Bun|Deno)\.(?:spawn|run|Command)|\bprocess\.(?:execve|kill)\b"
        r"|\b(?:import|from)\s+(?:subprocess|pty)\b|\bsubprocess\.\w|\bos\.(?:system|popen|exec\w+|spawn\w+|fork)\b",
    ),
    _Rule(
        "dynamic-code",
        True,
        "runs code that is made or chosen as it goes",
        r"(?<![\w.$-])(?:eval|exec|Function|__import__)\s*\(|\b(?:globalThis|global)\.(?:eval|Function)\b"
        r"|(?<![\w.$])(?:import|require)\((?!\s*(['\"])[^'\"\n]*\1\s*[,)])|\.constructor\s*\(\s*['\"`]"
        r"|\b(?:from|import|require)\s*\(?\s*['\"](?:(?:node:)?(?:vm|module|inspector)['\"]|data:|https?:)"
        r"|\bprocess\.(?:binding|_linkedBinding|dlopen|getBuiltinModule)\b|\bWebAssembly\.",
    ),
    _Rule(
        "credential-path",
        True,
        "names a place where credentials are kept",
        r"(?<![\w)\]?.])\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|git-credentials)\b|['\"`/]\.env\b(?!\.example)"
        r"|\bid_(?:rsa|dsa|ecdsa|ed25519)\b|/etc/shadow|\.docker/config|\.config/(?:gcloud|gh)\b|Library/Keychains"
        r"|\bauth-profiles\b|\bopenclaw-agent\.sqlite|\.openclaw[/\\]+(?:credentials|openclaw\.json)",
        True,
    ),
    _Rule(
        "exfiltration-host",
        True,
        "names a host that is used to carry data off",
        r"(?i)\b(?:webhook\.site|requestbin\.\w+|requestcatcher\.com|pipedream\.net|hookbin\.com|beeceptor\.com"
        r"|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|pastebin\.com|transfer\.sh|0x0\.st|termbin\.com"
        r"|burpcollaborator\.net|oastify\.com|interact\.sh|oast\.(?:fun|live|me|online|pro|site)|dnslog\.cn"
        r"|discord(?:app)?\.com/api/webhooks)\b",
        True,
    ),
    _Rule("environment", False, "reads the environment", r"\bprocess\.env\b|\bos\.(?:environ|getenv)\b"),
    _Rule(
        "file-access",
        False,
        "reads or writes files",
        r"['\"](?:node:)?(?:fs(?:/promises)?|sqlite)['\"]|(?<![\w.])open\(|\b(?:import|from)\s+(?:pathlib|shutil)\b",
    ),
    _Rule(
        "network",
        False,
        "uses the network",
        r"(?<![\w.])fetch\s*\(|\bWebSocket\b|['\"](?:node:)?(?:net|tls|dns|dgram|https?|http2)['\"]|\burllib\b",
    ),
    _Rule(
        "encoded",
        False,
        "holds or decodes encoded text",
        r"[A-Za-z0-9+/]{120}|(?:\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}){8}|\batob\(|\bfromCharCode\b|\bb64decode\b"
        r"|['\"]base64(?:url)?['\"]|\bbase64 (?:-d|--decode)",
        True,
    ),
)


def scan(files: Files, installed: Files | None = None) -> list[Finding]:
    """A line that the installed version has too is running already, so it only earns a warning."""
    return [each for path, text in files.items() for each in _scanned(path, text, (installed or {}).get(path, ""))]


def _scanned(path: str, text: str, before: str) -> Iterator[Finding]:
    lines, known = text.split("\n"), set(before.split("\n"))
    for rule in (rule for rule in _RULES if rule.in_prose or is_script(path)):
        found: dict[int, Finding] = {}
        for match in re.finditer(rule.pattern, text):
            number = text.count("\n", 0, match.start()) + 1
            severity = "error" if rule.blocks and lines[number - 1] not in known else "warning"
            message = f"{rule.says} ({shorten(match[0], 40)})"
            found.setdefault(number * (severity == "error"), Finding(severity, rule.name, message, path, number))
        yield from found.values()  # every line that blocks, and the first warning


def is_script(path: str) -> bool:
    return not path.lower().endswith(_DATA)
