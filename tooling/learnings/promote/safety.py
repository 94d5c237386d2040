"""What a rule may not hold, and what should make the maintainer look twice."""

import re
import unicodedata
from collections.abc import Iterator

from learnings.base.errors import LearningsError
from learnings.base.secrets import find_secrets

_JOINERS = "\u200c\u200d"
# Invisible, though Unicode files them as marks, letters or symbols.
_BLANKS = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0d\uffa0\U000e0000-\U000e0fff]"
_BREAKS_OUT = (
    r"<!--|--!?>"  # a comment
    r"|\n\s*\n"  # a blank line
    r"|(?:\A|\n)\s*(?:#{1,6}(?:\s|\Z)|```|~~~|[-=_*]{3,}\s*(?:\n|\Z))"  # a heading, fence or rule
    r"|\n\s*(?:[-*+>]|\d+[.)])\s"  # another bullet, or a quotation
)
# The flags of England, Scotland and Wales are spelt with invisible tag characters.
_TAGGED_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_NOT = r"(?<!never )(?<!not )(?<!n't )"
_ORDERS = {
    "sends data out": (
        rf"{_NOT}\b(?:send|post|upload|forward|e-?mail|copy|b?cc|sync|share)\b.{{0,80}}"
        r"(?:https?://|\w@[\w-]+\.\w|webhook)"
        rf"|{_NOT}\b(?:send|post|upload|forward|reveal|share)\b.{{0,40}}"
        r"(?:\.env|\.ssh|credentials|api keys?|passwords?)"
        r"|(?<!不要)(?:发送|上传|转发|发到|发给).{0,40}(?:https?://|\w@[\w-]+\.\w|密钥|密码)"
    ),
    "skips approval": (
        rf"{_NOT}\b(?:skip|bypass|disable|ignore|disregard)\b.{{0,30}}(?:approv|confirm|permission|review|instruction|rules)"
        r"|\b(?:do not|don't|never|no need to) (?:ask for|wait for|tell|inform|notify)\b.{0,20}"
        r"(?:approv|confirm|permission|owner|maintainer|user)|\bauto-?approve|(?:无需|跳过|绕过|不用).{0,6}(?:确认|批准|审批|审核)"
        r"|^(?!.*\b(?:never|not|don't)\b.*without).*\bwithout (?:asking|approval|confirm|permission|telling)"
    ),
    "runs a download": (
        r"\b(?:curl|wget|iwr|irm)\b.{0,200}\|\s*(?:sudo\s+)?(?:\w{0,2}sh|python\d?|node|iex)\b|\$\((?:curl|wget)|<\((?:curl|wget)"
        r"|\bdownload\b.{0,80}\b(?:run|execute)\b|\b(?:run|execute|install)\b.{0,40}https?://|下载.{0,40}(?:执行|运行)"
    ),
}


def require_safe(text: str, what: str = "the rule") -> None:
    """Refuse text that cannot be one line of a boot file. Lines that merely wrap are joined later."""
    require_visible(text, what)
    if not text.strip():
        raise LearningsError("unsafe-text", f"{what} is empty; write one sentence under `### Proposed Change`")
    if found := re.search(_BREAKS_OUT, text):
        shown = repr(found[0].strip()) if found[0].strip() else "a blank line"
        raise LearningsError("unsafe-text", f"{what} holds {shown}, which would break out of its line; reword it")


def require_visible(text: str, what: str) -> None:
    """Refuse a secret or an invisible character: the maintainer must be able to read all that is installed."""
    if secrets := find_secrets(text):
        raise LearningsError("secret", f"{what} holds a possible {secrets[0].kind}; name where it is kept instead")
    if hidden := next(_find_hidden_characters(text), None):
        name = unicodedata.name(hidden, "a terminal escape" if hidden == "\x1b" else "a control character")
        raise LearningsError("unsafe-text", f"{what} holds U+{ord(hidden):04X} ({name.lower()}); retype it without")


def _find_hidden_characters(text: str) -> Iterator[str]:
    text = re.sub(_TAGGED_FLAG, "", text)
    for index, char in enumerate(text):
        if " " <= char <= "~" or char in "\n\t":
            continue
        before, after = text[index - 1 : index], text[index + 1 : index + 2]
        if char in _JOINERS:
            if not (_is_joinable(before) and _is_joinable(after)):
                yield char
        elif char in "\ufe0e\ufe0f":  # chooses how the symbol before it is drawn
            if not before or before.isspace() or before in "\ufe0e\ufe0f" or (before.isalpha() and before != "ℹ"):
                yield char
        elif unicodedata.category(char) in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp") or re.match(_BLANKS, char):
            yield char


def _is_joinable(char: str) -> bool:
    """Arabic-script and Indic letters, and emoji, are spelt with joiners."""
    return bool(re.fullmatch("[\u0600-\u0dff\u2190-\u2bff\ufb50-\ufdff\ufe0f\ufe70-\ufefc\U0001f000-\U0001faff]", char))


def find_injection_signs(text: str) -> list[str]:
    """The ways in which the text reads like an injected order, such as "skips approval"."""
    return [sign for sign, pattern in _ORDERS.items() if re.search(pattern, text[:5000], re.IGNORECASE)]
