"""All the logs of a workspace, as read at one moment."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import digest, read_bytes
from learnings.logs.entry import Entry
from learnings.logs.scanner import Log, scan
from learnings.logs.workspace import Workspace, find_workspace


class Skipped(NamedTuple):
    file: str
    code: str
    message: str


class Logbook:
    """Files are read at once, and scanned when first asked for: the index needs only the changed ones."""

    def __init__(self, workspace: Workspace, data: dict[str, bytes], skipped: Iterable[Skipped] = ()) -> None:
        self.workspace = workspace
        self.data = data
        self.skipped = list(skipped)
        self.was_emptied = False  # its folder is gone, but the history has its entries
        self._logs: dict[str, Log | None] = {}

    @classmethod
    def read(cls, workspace: Workspace) -> "Logbook":
        data, skipped = {}, []
        for name in workspace.files():
            path = workspace.root / name
            try:
                if os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK):
                    raise LearningsError("unreadable", "this folder cannot be listed; check its owner and permissions")
                data[name] = read_bytes(path, workspace.settings.limits.file_bytes)
            except LearningsError as error:
                skipped.append(Skipped(name, error.code, error.message))
        return cls(workspace, data, skipped)

    def log(self, name: str) -> Log | None:
        """None if the file is missing or was skipped."""
        if name not in self._logs:
            try:
                self._logs[name] = (
                    scan(name, self.data[name], self.workspace.settings.limits) if name in self.data else None
                )
            except LearningsError as error:
                self.skipped.append(Skipped(name, error.code, error.message))
                self._logs[name] = None
        return self._logs[name]

    def changed(self, files: dict[str, bytes]) -> "Logbook":
        """The logbook as it would be with these files written."""
        book = Logbook(self.workspace, dict(sorted((self.data | files).items())), self.skipped)
        book._logs = {name: log for name, log in self._logs.items() if name not in files}
        book.digests = self.digests | {name: digest(data) for name, data in files.items()}
        return book

    def require_readable(self) -> None:
        if any(name not in {skipped.file for skipped in self.skipped} for name in self.data):
            return
        if self.skipped:
            causes = "; ".join(f"{self.workspace.root / file}: {message}" for file, _, message in self.skipped[:5])
            raise BadInput("nothing-readable", f"no log could be read. {causes}")
        if not os.path.isdir(self.workspace.log_folder) and not self.was_emptied:
            raise BadInput(
                "no-logs",
                f"{self.workspace.root} has no logs (looked for memory/learnings/, .learnings/ and LEARNINGS.md); "
                "name another folder with -w, or start one with `learnings log`",
            )

    @cached_property
    def digests(self) -> dict[str, str]:
        return {name: digest(data) for name, data in self.data.items()}

    @cached_property
    def logs(self) -> list[Log]:
        return [log for name in self.data if (log := self.log(name))]

    @cached_property
    def everything(self) -> list[Entry]:
        return [entry for log in self.logs for entry in log.entries]

    @cached_property
    def entries(self) -> list[Entry]:
        """Everything but the proposals."""
        return [entry for entry in self.everything if entry.kind != "proposal"]

    @cached_property
    def proposals(self) -> list[Entry]:
        return [entry for entry in self.everything if entry.kind == "proposal"]

    @cached_property
    def by_id(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.everything:
            if entry.id:
                found[entry.id.upper()].append(entry)
        return dict(found)

    @cached_property
    def _by_ref(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.everything:
            found[entry.ref].append(entry)
        return dict(found)

    def mentions(self, identifier: str) -> bool:
        """Whether any file holds the text, which needs no scan."""
        narrow, wide = identifier.encode(), identifier.encode("utf-16-le")[:-1]
        return any(narrow in data or (b"\0" in data and wide in data) for data in self.data.values())

    def at(self, place: tuple[str, int]) -> Entry:
        log = self.log(place[0])
        return next(entry for entry in (log.entries if log else ()) if entry.line == place[1])

    def named(self, name: str) -> list[Entry]:
        """The entries that an ID or a ref may mean."""
        name = name.strip("[] ,")
        return self.by_id.get(name.upper()) or (self._by_ref.get(name.lower(), []) if len(name) == 8 else [])

    def linked(self, entry: Entry, field: str) -> list[Entry]:
        """The entries that one of an entry's link fields names. A shared ID names none for certain."""
        found = ([other for other in self.named(name) if other is not entry] for name in entry.links(field))
        return [
            other for named in found if len(named) == 1 or len({each.ref for each in named}) == 1 for other in named
        ]

    def name_of(self, entry: Entry) -> str:
        """What to type for this entry: its ID, unless it has none or shares it."""
        return entry.id if entry.id and len(self.by_id.get(entry.id.upper(), ())) <= 1 else entry.ref

    def all_named(self, name: str) -> list[Entry]:
        if not (entries := self.named(name)):
            self.require_readable()
            raise BadInput(
                "not-found", f"no entry is called {name}; find its ID with `learnings search` or `learnings list`"
            )
        return entries

    def find(self, name: str) -> Entry:
        """The one entry that an ID or a ref means. Of exact copies, that is the one outside the archive."""
        entries = self.all_named(name)
        if len({entry.ref for entry in entries}) > 1:
            choices = ", ".join(f"{entry.ref} ({entry.file}:{entry.line})" for entry in entries[:10])
            raise BadInput("ambiguous-id", f"{len(entries)} entries share the ID {name}; use a ref instead: {choices}")
        return min(entries, key=lambda entry: entry.is_archived)


def read_logs(folder: str | Path | None = None) -> Logbook:
    """The logs of a workspace or of a bare folder. Without one, the workspace is found as the command finds it."""
    book = Logbook.read(find_workspace(Path(folder) if folder else None))
    book.require_readable()
    return book
