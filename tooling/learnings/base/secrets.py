"""Find and redact credentials.

Every pattern has a literal and is compiled only once that literal is seen: one combined pattern is several times
slower, and most text holds none of them.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from learnings.base import secret_names as names
from learnings.base import secret_patterns as patterns
from learnings.base.secret_values import JUDGES, Name, is_random, is_stand_in, looks_like_password

REDACTED = "[REDACTED]"

_MARK_TOKEN_CHARACTERS = bytes(
    ord("x" if chr(code).isalnum() or chr(code) in patterns.TOKEN_MARKS else " ") for code in range(256)
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_TOKENS = (
    *(((literal,), re.escape(literal) + rest, kind) for literal, rest, kind in patterns.TOKENS),
    *patterns.ODD_TOKENS,
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in order, with overlapping ones joined."""
    # One byte for each character keeps every position, and is several times faster to lower and to search.
    lower = text.encode("ascii", "replace").lower()
    found = [*_find_tokens(text, lower), *_find_in_context(text, lower)]
    found += [*_find_in_commands(text, lower), *_find_cookies(text, lower), *_find_by_name(text, lower)]
    found += [*_find_before_literals(text, lower), *_find_in_listed_commands(text)]
    secrets: list[Secret] = []
    # The sort is stable, so a vendor's kind wins over that of a name.
    for secret in sorted(found, key=lambda each: each.start):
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
    tokens = [(rf"(?<![A-Za-z0-9])({pattern})", kind) for _, pattern, kind in _TOKENS]
    in_context = [(re.escape(literal) + rest, kind) for literal, rest, kind in patterns.IN_CONTEXT]
    return [*tokens, *in_context, (f"({patterns.PRIVATE_KEY})", "private key")], patterns.NOT_A_VALUE


def clues() -> list[str]:
    """A text that holds none of these, once in lower case, holds no secret. For screening a great many short texts."""
    literals = [literal for some, _, _ in _TOKENS for literal in some]
    literals += [row[0] for row in (*patterns.IN_CONTEXT, *patterns.COMMANDS, *patterns.STATEMENTS)]
    literals += [row[0] for row in (*patterns.BEFORE_LITERAL, *names.NAMES)]
    return list(dict.fromkeys(each.lower() for each in (*literals, "PRIVATE KEY")))


def _find_tokens(text: str, lower: bytes) -> Iterator[Secret]:
    """Only long words are searched, so one more vendor costs next to nothing."""
    marked, shortest = lower.translate(_MARK_TOKEN_CHARACTERS) + b" ", b"x" * patterns.SHORTEST_TOKEN
    words, end = {}, 0
    while (start := marked.find(shortest, end)) >= 0:
        end = marked.find(b" ", start)
        words[start] = text[start:end]
    if not words:
        return
    joined = " ".join(words.values())
    for literals, pattern, kind in _TOKENS:
        present = [literal for literal in literals if literal in joined]
        if not present:
            continue
        search = re.compile(rf"(?<![A-Za-z0-9]){pattern}", re.ASCII).finditer
        for start in {start for literal in present for start, word in words.items() if literal in word}:
            for match in search(words[start]):
                if "xxxx" not in match[0].lower():
                    yield Secret(start + match.start(), start + match.end(), kind)


def _find_in_context(text: str, lower: bytes) -> Iterator[Secret]:
    for literal, rest, kind in patterns.IN_CONTEXT:
        if literal.lower().encode() not in lower:
            continue
        for match in re.finditer(re.escape(literal) + rest, text, re.ASCII):
            is_default = match[0] == f"://{match[1]}:{match[1]}@" and len(match[1]) < 16  # postgres:postgres
            if len(match[1]) >= 3 and not (is_default or is_stand_in(match[1])):
                yield Secret(*match.span(1), kind)
    if b"private key" in lower:
        yield from (Secret(*match.span(), "private key") for match in re.finditer(patterns.PRIVATE_KEY, text))


def _match_after(literal: str, pattern: str, text: str, lower: bytes) -> Iterator[re.Match[str]]:
    """Match the pattern after each place where the literal stands, in either case."""
    if literal.isascii():
        find, needle = lower.find, literal.encode()
    else:
        find, needle = text.find, literal  # type: ignore[assignment]
    start = find(needle) if literal.isascii() or literal[0] in text else -1  # one character is found much faster
    if start < 0:
        return
    compiled = re.compile(pattern, re.ASCII | re.IGNORECASE)
    while start >= 0:
        end = start + len(literal)
        if match := compiled.match(text, end):
            yield match
            # A value that is no secret may hold one, but reading a long one again and again would not be linear.
            end = max(end, match.end() - 100)
        start = find(needle, end)


def _read_value(match: re.Match[str]) -> tuple[int, str]:
    """Return where the value starts, and the value without the punctuation of its sentence."""
    group = match.lastgroup or 0
    value = match[group]
    if group == "bare":
        value = value.rstrip(".,:?)]}*>")
    return match.start(group), value


def _find_in_commands(text: str, lower: bytes) -> Iterator[Secret]:
    near_flags, end = bytearray(), 0
    for flag in re.finditer(rb" -[a-z-]", lower):
        near_flags += lower[max(end, flag.start() - patterns.FLAG_REACH) : flag.end()]
        end = flag.end()
    commands = [each for each in patterns.COMMANDS if each[0].encode() in near_flags] if near_flags else []
    for literal, between in (*commands, *patterns.STATEMENTS):
        for match in _match_after(literal, between + patterns.ARGUMENT, text, lower):
            start, value = _read_value(match)
            if literal == "sqlplus":
                value = value.rsplit("@", 1)[0]  # scott/tiger@orcl
            if len(value) >= 4 and not (is_stand_in(value) or re.fullmatch(patterns.PORTS, value)):
                yield Secret(start, start + len(value), "password")


def _find_in_listed_commands(text: str) -> Iterator[Secret]:
    """Search each list of words as the command line that it stands for."""
    if "'-" not in text and '"-' not in text:  # no quoted flag, so no command
        return
    for listing in re.finditer(patterns.LISTED_COMMAND, text):
        words = list(re.compile(patterns.LISTED_WORD).finditer(text, *listing.span()))
        command = " ".join(word[0][1:-1] for word in words)
        if " -" not in command:  # only a list of names, such as a form's fields
            continue
        # A word's closing quote has the place of the space after it.
        places = [place for word in words for place in range(word.start() + 1, word.end())]
        for start, end, kind in find_secrets(command):
            before = command[:start]
            follows_flag = re.search(r" -\S+ $", before) and command[start] != "-"
            if follows_flag or not before.endswith(" "):  # in `-e DB_PASSWORD postgres:16`, the name has no value
                yield Secret(places[start], places[end - 1] + 1, kind)


def _find_before_literals(text: str, lower: bytes) -> Iterator[Secret]:
    for literal, pattern in patterns.BEFORE_LITERAL:
        for place in _match_after(literal, "", text, lower):
            match = re.compile(pattern, re.ASCII).search(text, max(place.end() - 90, 0), place.end())
            if match and looks_like_password(match[1]) and not is_stand_in(match[1]):
                yield Secret(*match.span(1), "password")


def _find_cookies(text: str, lower: bytes) -> Iterator[Secret]:
    for literal, pattern in patterns.COOKIE_LISTS:
        for header in _match_after(literal, pattern, text, lower):
            for match in re.finditer(patterns.COOKIE, header[1], re.ASCII):
                name, value = match[1], match[2].rstrip(".:)]}")
                if re.search(patterns.HARMLESS_COOKIE, name) or is_stand_in(value):
                    continue
                if is_random(value) or (re.search(patterns.SESSION_COOKIE, name) and looks_like_password(value)):
                    start = header.start(1) + match.start(2)
                    yield Secret(start, start + len(value), "cookie")


def _find_by_name(text: str, lower: bytes) -> Iterator[Secret]:
    for literal, ending, kind in names.NAMES:
        read_to = 0
        for named in _match_after(literal, rf"(?:{ending})(?!\w)" if literal.isascii() else "", text, lower):
            match = _compile_after_name().match(text, named.end()) if named.end() >= read_to else None
            if not match:
                continue
            read_to = match.end() - 100
            start, value = _read_value(match)
            is_word = match["spaced"] and match.lastgroup == "bare" and value.isalpha() and len(value) < 12
            if len(value) < 3 or (is_word and not text.endswith("--password", 0, named.end())):
                continue  # "the key point": the commonest case, so it is dropped early
            name = _read_name(text, named.end())
            if re.search(names.HARMLESS_NAME, name.words):
                continue
            if kind == "password" and match["assigned"] == "=" and match["bare"] == value and not is_stand_in(value):
                value += _read_rest_of_value(text, match.end())
            if re.search(names.USER_AND_PASSWORD_NAME, name.words) and (pair := _match_pair(text, start)):
                yield pair
            elif not is_stand_in(value) and JUDGES[kind](name, value, match):
                yield Secret(start, start + len(value), kind)


def _read_rest_of_value(text: str, start: int) -> str:
    rest = re.compile(names.REST_OF_VALUE, re.ASCII).match(text, start)
    return rest[0] if rest else ""


@cache
def _compile_after_name() -> re.Pattern[str]:
    return re.compile(names.AFTER_NAME, re.ASCII | re.IGNORECASE)


def _read_name(text: str, end: int) -> Name:
    before = text[max(end - 50, 0) : end].rpartition("\n")[2]
    written = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", before).lower()
    is_setting = written.startswith("-") or bool(re.search(r"[_.]|[a-z][A-Z]|^[A-Z]{6,}$", written))
    lead = before.removesuffix(written)
    return Name(words, is_setting, written.isupper() and is_setting, written.startswith("-"), not lead.strip(" \t-"))


def _match_pair(text: str, start: int) -> Secret | None:
    """The password of `admin:hunter2` or `admin / hunter2`."""
    match = re.compile(names.USER_AND_PASSWORD, re.ASCII).match(text, start)
    if not match:
        return None
    start, value = _read_value(match)
    if is_stand_in(value) or not looks_like_password(value):
        return None
    return Secret(start, start + len(value), "password")
