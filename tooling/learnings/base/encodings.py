"""Split a file's bytes into stretches of one encoding each. Real logs mix them: every tool appends in its own."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from learnings.base.errors import BadInput

UTF8, GBK, UTF16_LE, UTF16_BE = "utf-8", "gb18030", "utf-16-le", "utf-16-be"
STRAY_BYTES = "utf-8 and cp1252"  # UTF-8 in which each invalid byte stands for a Windows-1252 character
WIDE = (UTF16_LE, UTF16_BE)
EXAMPLES = "cp1252, cp1251, gbk, big5, shift_jis or euc_kr"

_CHUNK_BYTES = 8192  # in a short stretch, the byte behind a character is quick to find
# UTF-16 starts with a byte-order mark and soon a line end, or with a few ASCII characters that each have a zero byte.
_BIG_ENDIAN_START = rb"(?:\x00[\t\n\r -~]){4}"
_LITTLE_ENDIAN_START = rb"\xff\xfe(?=.{0,200}?\n\x00)|(?:[\t\n\r -~]\x00){3}"
_STRAYS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}


class Stretch(NamedTuple):
    start: int
    end: int
    encoding: str
    text: str
    is_guessed: bool = False  # such text may be shown, but never written


def validate_encoding(name: str) -> str:
    """Python's name for the encoding that a user named. Empty for UTF-16, which is read without being named."""
    ascii_bytes = b"\x1b$B+- \n"  # an encoding that shifts between states reads one of these otherwise
    try:
        standard = codecs.lookup(name).name
        if standard.startswith("utf-16"):
            return ""
        if ascii_bytes.decode(standard, "replace") == ascii_bytes.decode():
            return standard
    except (LookupError, ValueError):
        pass
    raise BadInput("bad-encoding", f"logs cannot be read in the encoding {name!r}; name one such as {EXAMPLES}")


def count_bytes(data: bytes, stretch: Stretch, characters: int) -> int:
    """Count the bytes behind the first characters of a stretch."""
    if characters >= len(stretch.text):
        return stretch.end - stretch.start
    if stretch.encoding == STRAY_BYTES:
        text = data[stretch.start : stretch.end].decode(UTF8, "surrogateescape")
        return len(text[:characters].encode(UTF8, "surrogateescape"))
    return len(stretch.text[:characters].encode(stretch.encoding, "replace"))


def split_stretches(data: bytes, named: str = "") -> Iterator[Stretch]:
    """Yield stretches that cover every byte, in order. A line that is not Unicode is read in the `named` encoding."""
    if data.startswith(codecs.BOM_UTF16_BE) or (data[:1] == b"\0" and re.match(_BIG_ENDIAN_START, data)):
        yield from _read_utf16(data, 0, UTF16_BE)
        return
    position = 0
    while position < len(data):
        wide_start = _find_utf16_start(data, position)
        yield from _read_narrow(data, position, wide_start, named)
        position = wide_start
        for stretch in _read_utf16(data, wide_start, UTF16_LE):
            yield stretch
            position = stretch.end


def _find_utf16_start(data: bytes, start: int) -> int:
    """Where the next little-endian UTF-16 begins, or the end of the data."""
    if start == 0 and data.startswith(codecs.BOM_UTF16_LE):
        return 0
    if data.find(b"\0", start) < 0:
        return len(data)
    match = re.compile(_LITTLE_ENDIAN_START, re.DOTALL).search(data, start)
    return match.start() if match else len(data)


def _read_utf16(data: bytes, start: int, encoding: str) -> Iterator[Stretch]:
    """Read UTF-16 line by line, until the end or until something appended UTF-8."""
    newline = "\n".encode(encoding)
    position = start
    while position < len(data):
        if position > start and encoding == UTF16_LE and _is_likely_utf8(data, position):
            return
        end = data.find(newline, position)
        while end >= 0 and (end - position) % 2:
            end = data.find(newline, end + 1)
        end = len(data) if end < 0 else end + 2
        yield Stretch(position, end, encoding, data[position:end].decode(encoding, "replace"))
        position = end


def _is_likely_utf8(data: bytes, start: int) -> bool:
    sample = data[start : start + 24]
    if b"\0" in sample or not (len(sample) == 24 or sample.endswith(b"\n")):
        return False
    if re.fullmatch(rb"(?:.[\x01-\x06\x0e])+|(?:.0)+", sample, re.DOTALL):
        return False  # a long word in Cyrillic, Greek, Arabic, Thai or kana may be valid UTF-8 too
    try:
        codecs.getincrementaldecoder(UTF8)().decode(sample)
    except UnicodeDecodeError:
        return False
    return True


def _read_narrow(data: bytes, start: int, end: int, named: str) -> Iterator[Stretch]:
    """Read chunks of UTF-8. A chunk that is not valid is read line by line."""
    while start < end:
        stop = data.find(b"\n", start + _CHUNK_BYTES, end) + 1 or end
        try:
            yield Stretch(start, stop, UTF8, data[start:stop].decode())
        except UnicodeDecodeError:
            yield from _read_lines(data, start, stop, named)
        start = stop


def _read_lines(data: bytes, start: int, end: int, named: str) -> Iterator[Stretch]:
    while start < end:
        stop = data.find(b"\n", start, end) + 1 or end
        yield Stretch(start, stop, *_decode_line(data[start:stop], named))
        start = stop


def _decode_line(line: bytes, named: str) -> tuple[str, str, bool]:
    """The line's encoding, its text, and whether that is a guess."""
    with suppress(UnicodeDecodeError):
        return UTF8, line.decode(), False
    lenient = line.decode(UTF8, "surrogateescape")
    strays = sum(ord(char) in _STRAYS for char in lenient)
    long_characters = sum(char > "\u07ff" and ord(char) not in _STRAYS for char in lenient)  # of three or four bytes
    if named == "cp1252" and long_characters >= strays:
        return STRAY_BYTES, lenient.translate(_STRAYS), False
    is_mostly_utf8 = long_characters > strays
    if not is_mostly_utf8 and named:
        with suppress(UnicodeDecodeError):
            return named, line.decode(named), False
    if not is_mostly_utf8 and _is_likely_gbk(line):
        with suppress(UnicodeDecodeError):
            return GBK, line.decode(GBK), True
    return STRAY_BYTES, lenient.translate(_STRAYS), True


def _is_likely_gbk(line: bytes) -> bool:
    """Accented Latin letters are often valid GBK too, but seldom its punctuation and everyday characters."""
    pairs = re.findall(rb"[\x81-\xfe].", line, re.DOTALL)
    everyday = sum(0xA1 <= lead <= 0xD7 and trail >= 0xA1 for lead, trail in pairs)
    return bool(pairs) and everyday >= 0.6 * len(pairs)
