"""Make given text safe to write into a log: no secret in it, and nothing that reads as an entry, field or fence."""

import os
import re

from learnings.base.secrets import redact
from learnings.base.source import Source
from learnings.base.text import choose_fence, collapse_whitespace, strip_escapes
from learnings.logs.fields import read_fields
from learnings.logs.joined_fields import BOLD_LABEL
from learnings.logs.sightings import UNTRUSTED_MARK
from learnings.logs.vocabulary import BOOKKEEPING

# The start of a line that would read as a heading, fence, rule or merge conflict marker.
_STRUCTURE = r"(?m)^([ \t]*(?:[-*+] |\d+\. )?)(?=#{1,6}(?:[\s\[]|$)|```|~~~|(?:[-=]+|[-=_*]{3,})[ \t]*$|[<>|]{7})"
# The same inside a fence, where only an entry's heading, a fence or a conflict marker matters.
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


def detect_mangling(text: str) -> str | None:
    """What suggests that a shell changed this text on its way here."""
    return next((sign for pattern, sign in _MANGLED if re.search(pattern, text)), None)


def clean_text(text: str) -> str:
    """Plain lines of text, with secrets redacted."""
    if re.search("[\ud800-\udfff]", text):  # an argument that was not in the system's encoding
        text = Source(os.fsencode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "", text))).text
    text = re.sub("\r\n|[\r\x85\u2028\u2029]", "\n", strip_escapes(text))
    return redact(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u202a-\u202e\u2066-\u2069]", "", text)).strip()


def clean_line(text: str) -> str:
    return redact(collapse_whitespace(clean_text(text)))


def as_paragraphs(text: str) -> str:
    lines = re.sub(_STRUCTURE, r"\1\\", _escape_marks(clean_text(text))).split("\n")
    return "\n".join(_escape_colons(line) if _has_bookkeeping(line) else line for line in lines)


def as_fenced(text: str) -> str:
    body = re.sub(_STRUCTURE_IN_FENCE, r"\1\\", clean_text(text))
    # Hidden from our scanner by the fence, but not from an agent that searches the file.
    lines = (_escape_colons(line) if line[:1] in "-*" and _has_bookkeeping(line) else line for line in body.split("\n"))
    fence = choose_fence(body)
    return "\n".join([fence, *lines, fence])


def as_value(text: str) -> str:
    """For the rest of a heading or of a field's line, where `| Name:` or `**Name**:` would start another field."""
    line = re.sub(BOLD_LABEL, lambda label: re.sub(r"(?=[*_])", r"\\", label[0]), _escape_marks(clean_line(text)))
    has_more = len(read_fields(f"\nx: {line}")) > 1
    return re.sub(r"([|｜·][^|｜·:：]{1,40})([:：])", r"\1\\\2", line) if has_more else line


def as_note(text: str) -> str:
    """For a sighting's note, which must not pass for the `[untrusted]` mark."""
    note = _escape_marks(clean_line(text))
    return note.replace("[", "(", 1).replace("]", ")", 1) if UNTRUSTED_MARK.match(note) else note


def as_task(text: str) -> str:
    """For a sighting's task, which a `|` would end."""
    return re.sub("[|｜]", "/", as_note(text))


def _escape_marks(text: str) -> str:
    """Escape comments, which would hide text, and an entry's heading in the middle of a line."""
    text = text.replace("<!--", r"<\!--").replace("-->", r"--\>")
    return re.sub(r"(?<=[^\s#\\])(?=#{2,} \[)", r"\\", text)


def _has_bookkeeping(line: str) -> bool:
    return any(field.key in BOOKKEEPING for field in read_fields("\n" + line))


def _escape_colons(line: str) -> str:
    return re.sub(r"(?<!\\)(?=[:：](?!//))", r"\\", line)
