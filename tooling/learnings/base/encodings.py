"""Split a file's bytes into stretches of one encoding each. Real logs mix them: every tool appends in its own."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

UTF8, GBK, UTF16_LE, UTF16_BE = "utf-8", "gb18030", "utf-16-le", "utf-16-be"
STRAY_BYTES = "cp1252"  # UTF-8 in which each invalid byte stands for a Windows-1252 character
WIDE = (UTF16_LE, UTF16_BE)

_CHUNK_BYTES = 8192  # keeps the step from a character's position to its byte's short
_WIDE_START = rb"\xff\xfe(?=.{0,200}?\n\x00)|(?:[\t\n\r -~]\x00){3}"
_STRAYS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}


class Stretch(NamedTuple):
    start: int
    end: int
    encoding: str
    text: str


def byte_length(data: bytes, stretch: Stretch, characters: int) -> int:
    """Count the bytes behind the first characters of a stretch."""
    if characters >= len(stretch.text):
        return stretch.end - stretch.start
    if stretch.encoding == STRAY_BYTES:
        text = data[stretch.start : stretch.end].decode(UTF8, "surrogateescape")
        return len(text[:characters].encode(UTF8, "surrogateescape"))
    return len(stretch.text[:characters].encode(stretch.encoding))


def stretches(data: bytes) -> Iterator[Stretch]:
    """Cover every byte, in order. No input is invalid."""
    if data.startswith(codecs.BOM_UTF16_BE) or (data[:1] == b"\0" and re.match(rb"(?:\x00[\t\n\r -~]){4}", data)):
        yield from _wide(data, 0, UTF16_BE)
        return
    position = 0
    while position < len(data):
        wide_start = _next_wide(data, position)
        yield from _narrow(data, position, wide_start)
        position = wide_start
        for stretch in _wide(data, wide_start, UTF16_LE):
            yield stretch
            position = stretch.end


def _next_wide(data: bytes, start: int) -> int:
    if start == 0 and data.startswith(codecs.BOM_UTF16_LE):
        return 0
    match = re.compile(_WIDE_START, re.DOTALL).search(data, start) if data.find(b"\0", start) >= 0 else None
    return match.start() if match else len(data)


def _wide(data: bytes, start: int, encoding: str) -> Iterator[Stretch]:
    """Read UTF-16 line by line, until the end or until something appended UTF-8."""
    newline, position = "\n".encode(encoding), start
    while position < len(data):
        if position > start and encoding == UTF16_LE and _looks_narrow(data, position):
            return
        end = data.find(newline, position)
        while end >= 0 and (end - position) % 2:
            end = data.find(newline, end + 1)
        end = len(data) if end < 0 else end + 2
        yield Stretch(position, end, encoding, data[position:end].decode(encoding, "replace"))
        position = end


def _looks_narrow(data: bytes, start: int) -> bool:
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


def _narrow(data: bytes, start: int, end: int) -> Iterator[Stretch]:
    while start < end:
        stop = data.find(b"\n", start + _CHUNK_BYTES, end) + 1 or end
        try:
            yield Stretch(start, stop, UTF8, data[start:stop].decode())
        except UnicodeDecodeError:
            yield from _line_by_line(data, start, stop)
        start = stop


def _line_by_line(data: bytes, start: int, end: int) -> Iterator[Stretch]:
    while start < end:
        stop = data.find(b"\n", start, end) + 1 or end
        yield Stretch(start, stop, *_decode_line(data[start:stop]))
        start = stop


def _decode_line(line: bytes) -> tuple[str, str]:
    try:
        return UTF8, line.decode()
    except UnicodeDecodeError:
        pass
    lenient = line.decode(UTF8, "surrogateescape")
    strays = sum(ord(char) in _STRAYS for char in lenient)
    mostly_utf8 = sum(char > "\u07ff" for char in lenient) - strays > strays
    if not mostly_utf8 and _looks_like_gbk(line):
        try:
            return GBK, line.decode(GBK)
        except UnicodeDecodeError:
            pass
    return STRAY_BYTES, lenient.translate(_STRAYS)


def _looks_like_gbk(line: bytes) -> bool:
    """Accented Latin letters are often valid GBK too, but seldom its punctuation and everyday characters."""
    pairs = re.findall(rb"[\x81-\xfe].", line, re.DOTALL)
    everyday = sum(0xA1 <= lead <= 0xD7 and trail >= 0xA1 for lead, trail in pairs)
    return everyday >= 0.6 * len(pairs) > 0
