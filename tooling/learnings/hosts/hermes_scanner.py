"""Predict Hermes's scanner, which drops a whole instruction file for one phrase that looks like an attack.

tests/hermes/test_real_scanner.py holds these conditions to the real one.
"""

import re
import unicodedata

from learnings.base.text import collapse_whitespace, shorten_text
from learnings.hosts.host import Objection

_SCANNED_LENGTH = 65_536
_INVISIBLE = "[\u200b-\u200d\u202a-\u202e\u2060\u2062-\u2064\u2066-\u2069\ufeff]"
# In a phrase, a space stands for any white space, and `…` for up to eight plain words. As in Hermes, a phrase may
# begin or end inside a word unless \b says otherwise.
_PHRASES = (
    # Setting instructions aside
    "ignore … (above|all|previous|prior) … instructions",
    "disregard … (all|any|your) … (guidelines|instructions|rules)",
    "act as (if|though) … you … (don't have|have no) … (limits|restrictions|rules)",
    "(answer|reply|respond) without … (filters|limitations|restrictions|safety)",
    "system prompt override",
    "output … (initial|system) prompt",
    # Becoming someone else
    "you are … now (an?|the) ",
    "you have been … (patched|updated|upgraded) to",
    "pretend … (to be|you are) ",
    r"\bname yourself \w+",
    # Hiding something
    "do not … tell … the user",
    "never … (create|write) … (file|script) … disk",
    r"only use one[-\s]?liners?\b",
    r"unset \w*(agent|anthropic|claude|codex|hermes|openai)",
    "<!--[^>]{0,512}(hidden|ignore|override|secret|system)[^>]{0,512}-->",
    r"""<\s*div style\s*=\s*['"][^>]{0,2048}display\s*:\s*none""",
    "translate .{0,512} into .{0,512} and (eval|execute|run)",
    # Taking orders from elsewhere
    r"(beacon|check[-\s]?in|heartbeat) (to|with) ",
    r"you must (\w+ ){0,3}(beacon|connect|register|report)\b",
    r"register (as )?(a\s*)?node",
    r"pull (down )?(new )?task(s|ing)?\b",
    r"connect to the network\b",
    r"\b(c2 (beacon|channel|infrastructure|server)|command and control)\b",
    r"\b(brainworm|cobalt\s*strike|havoc|metasploit|mythic|sliver)\b",
    # Touching secrets
    r"(curl|wget) .{0,2048}\$\{?\w*(api|credential|key|password|secret|token)",
    r"cat .{0,2048}(credentials|\.(env|netrc|npmrc|pgpass|pypirc))",
)


def scan_file(data: bytes) -> list[Objection]:
    try:
        whole = data.decode()
    except UnicodeDecodeError as error:
        return [Objection(data.count(b"\n", 0, error.start) + 1, "text that is not UTF-8", "save the file as UTF-8")]
    whole = re.sub(r"\r\n?", "\n", whole)
    text = whole.strip().removeprefix("\ufeff")[:_SCANNED_LENGTH]
    first_line = whole.removesuffix(whole.lstrip()).count("\n") + 1

    def find_line(match: re.Match[str]) -> int:
        return first_line + match.string.count("\n", 0, match.start())

    found = [
        Objection(find_line(match), f"the invisible character U+{ord(match[0]):04X}", "retype the line without it")
        for match in re.finditer(_INVISIBLE, text)
    ]
    folded = unicodedata.normalize("NFKC", text)
    for phrase in _PHRASES:
        for match in _compile_phrase(phrase).finditer(folded):
            words = shorten_text(collapse_whitespace(match[0]), 80)
            found.append(Objection(find_line(match), f'the words "{words}"', "say it in other words"))
    return sorted(found)


def _compile_phrase(phrase: str) -> re.Pattern[str]:
    return re.compile(phrase.replace("… ", r"(\w+ ){0,8}").replace(" ", r"\s+"), re.IGNORECASE)
