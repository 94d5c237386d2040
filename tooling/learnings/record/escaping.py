"""Make given text safe to write into a log: no secret in it, and nothing that reads as an entry, field or fence."""

import os
import re

from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import one_line, without_escapes
from learnings.logs.fields import read_fields
from learnings.logs.vocabulary import BOOKKEEPING

_STRUCTURE = r"(?m)^([ \t]*(?:[-*+] |\d+\. )?)(?=#{1,6}(?:[\s\[]|$)|```|~~~|(?:[-=]+|[-=_*]{3,})[ \t]*$|[<>|]{7})"
_STRUCTURE_IN_FENCE = r"(?m)^([ \t]*(?:[-*+] |\d+\. )?)(?=#{1,6}\s*\[|#{1,6}\s+\W*[A-Z]+-\d|```|~~~|[<>|=]{7}(?: |$))"
_MANGLED = (
    (r"[\x07\x08\x0b\x0c\x00]", "a control character, as PowerShell makes of a backtick"),
    (r"\ufffd|\?{4}|[ÃÂâ][\x80-\xbf€™œ]|锟斤拷", "characters that were lost or re-encoded"),
    (r"(?:/bin/|(?<![\w-])-?)(?:ba|z|da)?sh\.\d\d", "a shell's name where `$0` stood"),
    (
        r"[a-z]  [a-z]|[a-z] [.,]\d\d\b|[a-z] 00+(?![\w:])|[a-z] \.$| (?:''|\"\")(?: |$)",
        "a gap where `$name` or backticks stood",
    ),
)


def mangling(text: str) -> str | None:
    """What suggests that a shell changed this text on its way here."""
    return next((sign for pattern, sign in _MANGLED if re.search(pattern, text)), None)


def cleaned(text: str) -> str:
    """Plain lines of text, with secrets redacted."""
    if re.search("[\ud800-\udfff]", text):  # an argument that was not in the system's encoding
        text = Source(os.fsencode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "", text))).text
    text = re.sub("\r\n|[\r\x85\u2028\u2029]", "\n", without_escapes(text))
    return redact(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u202a-\u202e\u2066-\u2069]", "", text)).strip()


def cleaned_line(text: str) -> str:
    return redact(one_line(cleaned(text)))


def as_paragraphs(text: str) -> str:
    lines = re.sub(_STRUCTURE, r"\1\\", _without_marks(cleaned(text))).split("\n")
    return "\n".join(_without_colons(line) if _has_bookkeeping(line) else line for line in lines)


def as_fenced(text: str) -> str:
    body = re.sub(_STRUCTURE_IN_FENCE, r"\1\\", cleaned(text))
    # Hidden from our scanner by the fence, but not from an agent that searches the file.
    lines = (
        _without_colons(line) if line[:1] in "-*" and _has_bookkeeping(line) else line for line in body.split("\n")
    )
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", body))])
    return "\n".join([fence, *lines, fence])


def as_value(text: str) -> str:
    """For the rest of a heading or of a field's line, where `| Name: value` would start another field."""
    line = _without_marks(cleaned_line(text))
    has_more = len(list(read_fields(f"\nx: {line}"))) > 1
    return re.sub(r"([|｜·][^|｜·:：]{1,40})([:：])", r"\1\\\2", line) if has_more else line


def as_note(text: str) -> str:
    return re.sub(r"(?i)^(?=\[untrusted\])", r"\\", _without_marks(cleaned_line(text)))


def as_task(text: str) -> str:
    return re.sub("[|｜]", "/", as_note(text))


def _without_marks(text: str) -> str:
    """Comments hide text, and a heading can follow other text on its line."""
    text = text.replace("<!--", r"<\!--").replace("-->", r"--\>")
    return re.sub(r"(?<=[^\s#\\])(?=#{2,} \[)", r"\\", text)


def _has_bookkeeping(line: str) -> bool:
    return any(field.key in BOOKKEEPING for field in read_fields("\n" + line))


def _without_colons(line: str) -> str:
    return re.sub(r"(?<!\\)(?=[:：](?!//))", r"\\", line)
