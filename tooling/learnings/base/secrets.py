"""Find and redact credentials.

Every pattern starts with a literal and is compiled only once that literal is seen: one combined pattern is several
times slower, and most text holds none of them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

REDACTED = "[REDACTED]"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


# (literal that starts the secret, the pattern of the rest, kind)
_TOKENS = (
    ("sk-", r"(?=[\w-]{0,200}\d)(?:[a-z0-9]{1,8}-){0,3}(?=[\w-]{0,60}?[A-Za-z0-9]{16})[\w-]{20,}", "API key"),
    ("sk_", r"(?:live|test)_[A-Za-z0-9]{16,}", "Stripe key"),
    ("rk_live_", r"[A-Za-z0-9]{16,}", "Stripe key"),
    ("gh", r"[pousr]_[A-Za-z0-9]{20,}", "GitHub token"),
    ("github_pat_", r"\w{20,}", "GitHub token"),
    ("glpat-", r"[\w-]{20,}", "GitLab token"),
    ("xox", r"[abeprs]-[A-Za-z0-9-]{10,}", "Slack token"),
    ("AKIA", r"[A-Z0-9]{16}\b", "AWS key ID"),
    ("ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}\b", "AWS key ID"),
    ("AIza", r"[\w-]{30,}", "Google API key"),
    ("GOCSPX-", r"[\w-]{20,}", "Google client secret"),
    ("hf_", r"[A-Za-z0-9]{30,}", "Hugging Face token"),
    ("npm_", r"[A-Za-z0-9]{30,}", "npm token"),
    ("pypi-AgE", r"[\w-]{30,}", "PyPI token"),
    ("tvly-", r"(?:dev-|prod-)?[A-Za-z0-9][\w-]{23,}", "API key"),
    ("eyJ", r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}", "JSON web token"),
)
# (literal that comes before the secret, the pattern of the rest with the secret as its group, kind)
_IN_CONTEXT = (
    ("://", r"[^\s/:@]{0,100}:([^\s/@]{3,200})@", "password in a URL"),
    (":AA", r"(?<=\d{6}:AA)([\w-]{30,})", "Telegram bot token"),
    ("hooks.slack.com/services/", r"([\w/]{20,})", "webhook address"),
    ("/api/webhooks/", r"\d+/([\w-]{30,})", "webhook address"),
    ("/bot/v2/hook/", r"([\w-]{30,})", "webhook address"),
    ("/webhook/send?key=", r"([\w-]{30,})", "webhook address"),
    ("earer ", r"(?<=[Bb]earer )(?=[\w.~+/-]{0,200}\d)([\w.~+/-]{16,}=*)", "bearer token"),
    ("ation: Basic ", r"([A-Za-z0-9+/]{12,}=*)", "password"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[^#`]{0,8000}?-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)"
)
_PASSWORD_NAMES = ("password", "passwd", "passphrase", "密码", "口令", "授权码")
_KEY_NAMES = ("token", "secret", "apikey", "api_key", "api-key", "api key", "access_key", "private_key", "密钥", "令牌")
_ASSIGNMENT = (
    r"""(?:[_-]?key)?["'*`]{0,2}(?P<sign>[ \t]{0,3}[:=：][ \t]{0,3}| is | was |是|为| )(?:\*\* ?)?"""
    r"""(?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{4,400})(?P=quote)|["'`]?(?P<bare>[!#-%(-+\--:<-_a-~]{4,400}))"""
)
_NOT_A_VALUE = (
    r"(?i:redacted|your[_-]|placeholder|xxxx|\*\*\*|\.\.\.|…|environ|getenv|\benv[.:]|^https?:|^(?:none|null|true|false)$)"
    r"|^[$<{%\[(]|^[~.]{0,2}/[\w.-]+/|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[a-z_.]+[(\[]|^[a-z_]+(?:\.[a-z_]+)+$|^\d{4}-\d\d-\d\d"
)


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in order, with overlapping ones joined."""
    secrets: list[Secret] = []
    for secret in sorted([*_by_shape(text), *_by_name(text)]):
        if secrets and secret.start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(secret.end, secrets[-1].end))
        else:
            secrets.append(secret)
    return secrets


def redact(text: str) -> str:
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], REDACTED]
        position = secret.end
    return "".join([*parts, text[position:]])


def shapes() -> tuple[list[tuple[str, str]], str]:
    """As data for the guards: each pattern, whose group is the secret, with its kind; and the pattern of stand-ins."""
    tokens = [(rf"(?<![A-Za-z0-9])({re.escape(literal)}{rest})", kind) for literal, rest, kind in _TOKENS]
    in_context = [(re.escape(literal) + rest, kind) for literal, rest, kind in _IN_CONTEXT]
    return [*tokens, *in_context, (f"({_PRIVATE_KEY})", "private key")], _NOT_A_VALUE


def clues() -> list[str]:
    """A text that holds none of these, once in lower case, holds no secret. For screening a great many short texts."""
    literals = [literal for literal, _, _ in (*_TOKENS, *_IN_CONTEXT)]
    return [each.lower() for each in (*literals, "PRIVATE KEY", *_PASSWORD_NAMES, *_KEY_NAMES)]


def _matches(literal: str, rest: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(re.escape(literal) + rest, text, re.ASCII)


def _by_shape(text: str) -> Iterator[Secret]:
    for literal, rest, kind in [each for each in _TOKENS if each[0] in text]:
        for match in _matches(literal, rest, text):
            before = text[max(match.start() - 1, 0) : match.start()]
            if not (before.isascii() and before.isalnum()) and "xxxx" not in match[0].lower():
                yield Secret(*match.span(), kind)
    for literal, rest, kind in [each for each in _IN_CONTEXT if each[0] in text]:
        for match in _matches(literal, rest, text):
            is_default = match[0] == f"://{match[1]}:{match[1]}@" and len(match[1]) < 16  # postgres:postgres
            is_stand_in = match[1].lower() in ("pass", "password", "token") or re.search(_NOT_A_VALUE, match[1])
            if not (is_default or is_stand_in):
                yield Secret(*match.span(1), kind)
    if "PRIVATE KEY" in text:
        yield from (Secret(*match.span(), "private key") for match in re.finditer(_PRIVATE_KEY, text))


def _by_name(text: str) -> Iterator[Secret]:
    # Only ASCII is lowered: that is several times faster, and keeps every position.
    letters = text.encode("ascii", "ignore").lower().decode()
    names = [name for name in (*_PASSWORD_NAMES, *_KEY_NAMES) if name in (letters if name.isascii() else text)]
    lower = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass") if names else ""
    for name in names:
        for match in _matches(name, _ASSIGNMENT, lower):
            start, end = match.span("quoted" if match["quoted"] else "bare")
            value = text[start:end] if match["quoted"] else text[start:end].rstrip(".:)]}*")
            is_flag = lower.endswith("--", 0, match.start())
            if (match["sign"] == " " and not is_flag and name.isascii()) or re.search(_NOT_A_VALUE, value):
                continue
            if name in _PASSWORD_NAMES and _may_be_password(value, match["sign"], bool(match["quoted"])):
                yield Secret(start, start + len(value), "password")
            elif name in _KEY_NAMES and _may_be_key(value):
                yield Secret(start, start + len(value), "key or token")


def _may_be_password(value: str, sign: str, quoted: bool) -> bool:
    """Prose such as "password: incorrect" is no secret, while `password=swordfish` is."""
    if sign == "=" or (quoted and sign.strip() in (":", "=", "：")):
        return len(value) >= 6
    if " " in value or len(value) < 6:
        return False
    return bool(re.search(r"[\d!@#$%^&+]|[a-z][A-Z]", value)) or len(value) >= 16


def _may_be_key(value: str) -> bool:
    if len(value) < 12 or not value.isascii() or " " in value:
        return False
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) or len(re.findall(r"[a-z][A-Z]", value)) > 4
