"""Judge whether a value that follows a name such as "password" is a secret, or only a word or a stand-in."""

import re
from typing import NamedTuple

from learnings.base import secret_names as names
from learnings.base import secret_patterns as patterns


class Name(NamedTuple):
    words: str  # in lower case, with the few before it: "the smtp pass"
    is_setting: bool  # smtp_pass, smtpPass, --pass
    is_variable: bool  # SMTP_PASS
    is_flag: bool
    starts_line: bool


def _is_password(name: Name, value: str, match: re.Match[str]) -> bool:
    """Prose such as "password: incorrect" is no secret, while `password=swordfish` is."""
    is_full = bool(re.search(names.PASSWORD_NAME, name.words))
    if not (is_full or re.search(names.SHORT_PASSWORD_NAME, name.words)):
        return False  # bypass, compass
    if is_full or name.is_setting:
        if _is_given_outright(name, value, match):
            return len(value) >= (4 if is_full else 5)
    elif name.words.rpartition(" ")[2] == "pass" and not _may_be_pass(name, value, match):
        return False
    if match["spaced"] and not name.is_setting and re.fullmatch(r"\d{1,5}|[a-z]+(?:[_/-][a-z\d]+)+", value):
        return False  # "password reset-flow-v2"
    return looks_like_password(value)


def _may_be_pass(name: Name, value: str, match: re.Match[str]) -> bool:
    """On its own, "pass" is mostly a verb or a test's result."""
    if re.search(r"(?i)^test|_", value):
        return False
    return bool(match["assigned"] or re.search(names.ACCOUNT, name.words))


def _is_given_outright(name: Name, value: str, match: re.Match[str]) -> bool:
    """Whether the place alone shows that even a plain word is a value."""
    if re.fullmatch(names.TECHNICAL_TERM, value) or not value.isascii():
        return False
    if match["chinese_said"] or (match["said"] or "").endswith((" as ", " with ")):
        return False  # sent the password as "json"
    if match.lastgroup != "bare":
        return _is_quoted_value(name, value, match)
    if re.fullmatch(names.VARIABLE, value):
        return False
    if match["assigned"] == "=" or (name.is_flag and match["spaced"] == " "):
        return True
    ends_clause = re.match(r"[ \t]*(?:$|[\r\n#<，。；])", match.string[match.end() : match.end() + 9])
    if match["chinese"] or (match["assigned"] and not name.words[-1].isascii()):
        return bool(ends_clause)
    # A line of YAML or INI, but not a sentence with a colon in it.
    is_line = name.is_setting or name.starts_line
    return bool(match["assigned"] and is_line and ends_clause and match["bare"] == value)


def _is_quoted_value(name: Name, value: str, match: re.Match[str]) -> bool:
    """Quotes also hold messages and the names of things: the password 'field', the password is `secure`."""
    if " " in value and re.search(names.MESSAGE, value):
        return False
    if match["assigned"] or name.is_flag or name.words.endswith("with password"):
        return True
    return match.lastgroup != "ticked" and not match["spaced"]


def _is_pin(name: Name, value: str, match: re.Match[str]) -> bool:
    if not (re.search(r"(?<![a-z])pin ?(?:number|码)?$|code$", name.words) and re.fullmatch(r"\d{4,8}", value)):
        return False
    # "pin 2048" and "pin it to 2024" are advice about versions.
    is_verb = match["spaced"] or (match["said"] or "").endswith((" to ", " as "))
    return not is_verb or bool(
        re.search(r"PIN|code|(?:the|my|new) pin", match.string[max(match.pos - 8, 0) : match.pos])
    )


def _is_key(name: Name, value: str, match: re.Match[str]) -> bool:
    if not value.isascii() or " " in value or re.search(names.IDENTIFIER, value):
        return False
    is_full = bool(re.search(names.SECRET_KEY_NAME, name.words))
    if name.words.endswith("login") or (match["spaced"] and not (is_full or name.is_flag) and value.islower()):
        return False  # "key 3f2a…" may as well be a hash
    if is_random(value):
        return True
    if not (match["assigned"] or match["chinese"] or match["said"] in (" is ", " was ") or name.is_flag):
        return False
    if name.is_variable and name.words.endswith("secret") and _is_given_outright(name, value, match):
        return len(value) >= 8
    if not (is_full or name.is_variable) or re.fullmatch(names.SLUG, value):
        return False
    return len(value) >= 8 and not value.isdigit() and looks_like_password(value)


JUDGES = {"password": _is_password, "PIN": _is_pin, "key or token": _is_key}


def is_stand_in(value: str) -> bool:
    if re.search(patterns.NOT_A_VALUE, value) or re.fullmatch(names.PLAIN_WORD, value):
        return True
    return len(value) <= 200 and bool(re.search(names.REFERENCE, value))


def looks_like_password(value: str) -> bool:
    """Whether it is unlike a word of a sentence, such as "base64-encoded" or "mistyped!"."""
    if len(value) < 6 or " " in value or not value.isascii() or re.fullmatch(names.ADJECTIVE, value):
        return False
    rest = re.sub(names.TECHNICAL_TERM, "", value).rstrip("!")
    if re.search(r"[\d!@#$%^&+]", rest) or re.fullmatch(r"[a-z]{16,}", rest):
        return True
    if re.fullmatch(r"[a-z]{3,}(?:-[a-z]{3,}){3,}", rest):
        return not re.search(r"\b(?:the|and|not|for|per)\b", rest)  # correct-horse-battery-staple
    return rest.isalpha() and len(re.findall(r"[a-z][A-Z]", rest)) >= 2 and not re.fullmatch(names.VARIABLE, rest)


def is_random(value: str) -> bool:
    """Whether a machine made it up: it changes between digits, capitals and small letters more often than names do."""
    if len(value) < 12 or re.fullmatch(names.SLUG, value):
        return False
    if re.fullmatch(r"[a-fA-F\d-]{16,}", value):
        return bool(re.search(r"[a-fA-F]", value))
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{3}))", value))
    return changes >= 3 or (changes >= 1 and len(value) >= 20 and bool(re.search(r"[A-Z]{2}[a-z]|=$", value)))
