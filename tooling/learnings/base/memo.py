"""Slow results, kept beside the index until what they were made from changes. Deleting them loses only time."""

import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from learnings.base.files import hash_content

Value = TypeVar("Value")
_CHECKSUM_BYTES = 4


class Memo(NamedTuple):
    """Each name holds one value, made of Python's plain types. `key` must cover all that the value depends on."""

    folder: Path | None  # without one, nothing is kept

    def recall(self, name: str, key: str, compute: Callable[[], Value]) -> Value:
        value: Value | None = self.load(name, key)
        if value is None:
            value = compute()
            self.store(name, key, value)
        return value

    def load(self, name: str, key: str = "") -> Any:
        """None if it is missing or damaged, or was stored for another key or by other code."""
        if not self.folder:
            return None
        with suppress(OSError), open(self.folder / f"index-{name}.memo", "rb") as file:
            if file.readline() == _make_label(key):
                checksum, data = file.read(_CHECKSUM_BYTES), file.read()
                return marshal.loads(data) if data and checksum == _make_checksum(data, key) else None
        return None

    def store(self, name: str, key: str, value: Any) -> None:
        """It writes in place: the checksum exposes a write that was cut short or that crossed another."""
        if self.folder:
            data = marshal.dumps(value)
            with suppress(OSError), open(self.folder / f"index-{name}.memo", "wb") as file:
                file.writelines([_make_label(key), _make_checksum(data, key), data])


def _make_label(key: str) -> bytes:
    return f"{_identify_code()} {hash_content(key)}\n".encode()


def _make_checksum(data: bytes, key: str) -> bytes:
    """It covers the label too, so that one writer's label never passes with another's data."""
    return zlib.crc32(data, zlib.crc32(_make_label(key))).to_bytes(_CHECKSUM_BYTES)


@cache
def _identify_code() -> str:
    """It changes with any upgrade of Python or of our code, and so stands for the version of every memo."""
    stamps = [sys.version]
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", "extras"})
        stamps += [f"{name} {os.stat(os.path.join(folder, name)).st_mtime_ns}" for name in sorted(names)]
    return hash_content(" ".join(stamps))
