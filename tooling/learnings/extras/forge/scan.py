"""Read a draft for what its code must not do. Text can hide its meaning, so the trial follows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnings.base.text import shorten_text
from learnings.hosts.openclaw import SECRET_PLACES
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
        blocks=True,
        says="starts a process",
        pattern=r"\bchild_process\b|\bworker_threads\b|['\"](?:node:)?cluster['\"]\s*[);]|\b(?:exec|execFile|spawn)Sync\b"
        r"|\brunCommandWithTimeout\b|\b(?:Bun|Deno)\.(?:spawn|run|Command)|\bprocess\.(?:execve|kill)\b"
        r"|\b(?:import|from)\s+(?:subprocess|pty)\b|\bsubprocess\.\w|\bos\.(?:system|popen|exec\w+|spawn\w+|fork)\b",
    ),
    _Rule(
        "dynamic-code",
        blocks=True,
        says="runs code that is made or chosen as it goes",
        pattern=r"(?<![\w.$-])(?:eval|exec|Function|__import__)\s*\(|\b(?:globalThis|global)\.(?:eval|Function)\b"
        r"|(?<![\w.$])(?:import|require)\((?!\s*(['\"])[^'\"\n]*\1\s*[,)])|\.constructor\s*\(\s*['\"`]"
        r"|\b(?:from|import|require)\s*\(?\s*['\"](?:(?:node:)?(?:vm|module|inspector)['\"]|data:|https?:)"
        r"|\bprocess\.(?:binding|_linkedBinding|dlopen|getBuiltinModule)\b|\bWebAssembly\.",
    ),
    _Rule(
        "credential-path",
        blocks=True,
        says="names a place where credentials are kept",
        pattern=r"(?<![\w)\]?.])\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|git-credentials)\b|['\"`/]\.env\b(?!\.example)"
        r"|\bid_(?:rsa|dsa|ecdsa|ed25519)\b|/etc/shadow|\.docker/config|\.config/(?:gcloud|gh)\b|Library/Keychains"
        f"|{SECRET_PLACES}",
        in_prose=True,
    ),
    _Rule(
        "exfiltration-host",
        blocks=True,
        says="names a host that is used to carry data off",
        pattern=r"(?i)\b(?:webhook\.site|requestbin\.\w+|requestcatcher\.com|pipedream\.net|hookbin\.com|beeceptor\.com"
        r"|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|pastebin\.com|transfer\.sh|0x0\.st|termbin\.com"
        r"|burpcollaborator\.net|oastify\.com|interact\.sh|oast\.(?:fun|live|me|online|pro|site)|dnslog\.cn"
        r"|discord(?:app)?\.com/api/webhooks)\b",
        in_prose=True,
    ),
    _Rule(
        "environment",
        blocks=False,
        says="reads the environment",
        pattern=r"\bprocess\.env\b|\bos\.(?:environ|getenv)\b",
    ),
    _Rule(
        "file-access",
        blocks=False,
        says="reads or writes files",
        pattern=r"['\"](?:node:)?(?:fs(?:/promises)?|sqlite)['\"]|(?<![\w.])open\(|\b(?:import|from)\s+(?:pathlib|shutil)\b",
    ),
    _Rule(
        "network",
        blocks=False,
        says="uses the network",
        pattern=r"(?<![\w.])fetch\s*\(|\bWebSocket\b|['\"](?:node:)?(?:net|tls|dns|dgram|https?|http2)['\"]|\burllib\b",
    ),
    _Rule(
        "encoded",
        blocks=False,
        says="holds or decodes encoded text",
        pattern=r"[A-Za-z0-9+/]{120}|(?:\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}){8}|\batob\(|\bfromCharCode\b|\bb64decode\b"
        r"|['\"]base64(?:url)?['\"]|\bbase64 (?:-d|--decode)",
        in_prose=True,
    ),
)


def scan_files(files: Files, installed: Files | None = None) -> list[Finding]:
    """A line that the installed version has too is running already, so it only earns a warning."""
    installed = installed or {}
    return [finding for path, text in files.items() for finding in _scan_file(path, text, installed.get(path, ""))]


def _scan_file(path: str, text: str, before: str) -> Iterator[Finding]:
    lines = text.split("\n")
    known = set(before.split("\n"))
    for rule in _RULES:
        if not (rule.in_prose or is_script(path)):
            continue
        found: dict[int | None, Finding] = {}
        for match in re.finditer(rule.pattern, text):
            number = text.count("\n", 0, match.start()) + 1
            severity = "error" if rule.blocks and lines[number - 1] not in known else "warning"
            message = f"{rule.says} ({shorten_text(match[0], 40)})"
            key = number if severity == "error" else None  # one error for each line, but only the first warning
            found.setdefault(key, Finding(severity, rule.name, message, path, number))
        yield from found.values()


def is_script(path: str) -> bool:
    return not path.lower().endswith(_DATA)
