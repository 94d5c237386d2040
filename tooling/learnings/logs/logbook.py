"""All the logs of a workspace, as read at one moment."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from learnings.base.errors import BadInput, LearningsError
from learnings.base.files import hash_content, read_bytes
from learnings.base.memo import Memo
from learnings.base.settings import Settings
from learnings.base.state import make_state_folder
from learnings.logs.copies import ConflictCopy, find_original
from learnings.logs.entry import Entry, Place
from learnings.logs.scanner import Log, scan_log
from learnings.logs.sources import names_a_source
from learnings.logs.vocabulary import is_ref
from learnings.logs.workspace import Workspace, find_workspace

MEMO_FROM_BYTES = 400_000

Value = TypeVar("Value")
# The last scan of each file. `apply` reads the logs before it asks, and again under the lock.
_last_scans: dict[tuple[Path, str], tuple[Settings, Log]] = {}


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
        self.copies: dict[str, ConflictCopy] = {}  # not in `data`, so that no command counts or changes them
        self._logs: dict[str, Log | None] = {}

    @classmethod
    def read(cls, workspace: Workspace) -> "Logbook":
        data = {}
        skipped = []
        for name in workspace.files():
            path = workspace.root / name
            try:
                if os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK):
                    raise LearningsError("unreadable", "this folder cannot be listed; check its owner and permissions")
                data[name] = read_bytes(path, workspace.settings.limits.file_bytes)
            except LearningsError as error:
                skipped.append(Skipped(name, error.code, error.message))
        book = cls(workspace, data, skipped)
        book._set_copies_aside()
        return book

    def _set_copies_aside(self) -> None:
        for name in list(self.data):
            original = find_original(name, self.data, self.log)
            if original != name and (log := self.log(name)):
                self.copies[name] = ConflictCopy(name, original, log.source)
                del self.data[name], self._logs[name]

    def log(self, name: str) -> Log | None:
        """The scanned file. None if it is missing or was skipped."""
        if name not in self._logs:
            self._logs[name] = self._scan_or_skip(name) if name in self.data else None
        return self._logs[name]

    def _scan_or_skip(self, name: str) -> Log | None:
        settings = self.workspace.settings
        earlier_settings, log = _last_scans.get((self.workspace.root, name), (None, None))
        if log and earlier_settings == settings and log.source.data == self.data[name]:
            return log
        try:
            log = scan_log(name, self.data[name], settings.limits, settings.encoding)
        except LearningsError as error:
            self.skipped.append(Skipped(name, error.code, error.message))
            return None
        _last_scans[self.workspace.root, name] = settings, log
        return log

    def changed(self, files: dict[str, bytes]) -> "Logbook":
        """The logbook as it would be with these files written."""
        book = Logbook(self.workspace, dict(sorted((self.data | files).items())), self.skipped)
        book.copies = dict(self.copies)
        book._logs = {name: log for name, log in self._logs.items() if name not in files}
        book.digests = self.digests | {name: hash_content(data) for name, data in files.items()}
        return book

    def find_skipped(self) -> list[Skipped]:
        """All the files that cannot be read. Only scanning finds a binary file or an overlong line."""
        self.recall_for_each_log("scanned", lambda log: True)
        return self.skipped

    def require_readable(self) -> None:
        """Raise an error if every log was skipped, or if there is no log folder."""
        skipped_names = {skipped.file for skipped in self.skipped}
        if any(name not in skipped_names for name in self.data):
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
        return {name: hash_content(data) for name, data in self.data.items()}

    @cached_property
    def memo(self) -> Memo:
        """Only large logs keep one: small ones are read again in about the time that it would save."""
        is_large = sum(map(len, self.data.values())) >= MEMO_FROM_BYTES and not self.workspace.only
        return Memo(make_state_folder(self.workspace.root) if is_large else None)

    def recall_for_each_log(self, name: str, compute: Callable[[Log], Value]) -> dict[str, Value]:
        """What `compute` gives, by file. It is kept in the memo, so a log that has not changed is not even scanned."""
        settings = repr((self.workspace.settings.limits, self.workspace.settings.encoding))
        known = self.memo.load(name, settings) or {}
        found = {}
        for file in self.data:
            version = file, self.digests[file]
            if version in known:
                found[version] = known[version]
            elif log := self.log(file):
                found[version] = compute(log)
        if found.keys() != known.keys():
            self.memo.store(name, settings, found)
        return {file: value for (file, _), value in found.items()}

    def find_logs(self, name: str, test: Callable[[Log], bool]) -> list[Log]:
        """The logs that pass a test, which may look at nothing else. Its answers are kept under the name."""
        answers = self.recall_for_each_log(name, test)
        return [log for file, passes in answers.items() if passes and (log := self.log(file))]

    def find_entries(self, name: str, test: Callable[[Entry], bool]) -> list[Entry]:
        """The entries and proposals that pass a test, which may look at nothing else. Its answers are kept too."""
        positions = self.recall_for_each_log(name, lambda log: [n for n, each in enumerate(log.entries) if test(each)])
        return [log.entries[n] for file, passing in positions.items() for n in passing if (log := self.log(file))]

    def redacted(self, entries: list[Entry]) -> list[Entry]:
        """The given entries, with their secrets redacted."""
        found: dict[Entry, Entry] = {}
        for log in self.logs:
            own = [entry for entry in entries if entry.file == log.name]
            found.update(zip(own, log.redacted(own), strict=True))
        return [found[entry] for entry in entries]

    @cached_property
    def logs(self) -> list[Log]:
        return [log for log in map(self.log, self.data) if log]

    @cached_property
    def everything(self) -> list[Entry]:
        return [entry for log in self.logs for entry in log.entries]

    @cached_property
    def entries(self) -> list[Entry]:
        """Everything but the proposals."""
        return [entry for entry in self.everything if entry.kind != "proposal"]

    def is_muted(self, entry: Entry) -> bool:
        muted = self.workspace.settings.ignore.sources
        return bool(muted) and names_a_source(muted, entry.value("source") or "")

    @cached_property
    def proposals(self) -> list[Entry]:
        return self.find_entries("proposals", lambda entry: entry.kind == "proposal")

    @cached_property
    def ids(self) -> list[str | None]:
        """The ID of each entry or proposal."""
        by_file = self.recall_for_each_log("ids", lambda log: [entry.id for entry in log.entries])
        return [identifier for identifiers in by_file.values() for identifier in identifiers]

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

    @cached_property
    def _former_refs(self) -> dict[str, str]:
        from learnings.logs.former_refs import Refs, map_former_refs, read_refs

        by_file = self.recall_for_each_log("refs", lambda log: tuple(read_refs(log)))  # a memo holds only plain tuples
        return map_former_refs(map(Refs._make, by_file.values()))

    def update_name(self, name: str) -> str:
        """A stored ID or ref, as it is today: a formatter may have given the entry another ref."""
        return self._former_refs.get(name.lower(), name) if is_ref(name) else name

    def format_link(self, name: str) -> str:
        """An ID or a ref as a link stores it. A ref gets a second hash, by which `update_name` can follow it."""
        if not (is_ref(name) and (entries := self.named(name))):
            return name
        from learnings.logs.former_refs import hash_letters

        return f"{name}/{hash_letters(entries[0])}"

    def mentions(self, identifier: str) -> bool:
        """Whether any file holds the text, which needs no scan."""
        narrow, wide = identifier.encode(), identifier.encode("utf-16-le")[:-1]
        files = [*self.data.values(), *(copy.source.data for copy in self.copies.values())]
        return any(narrow in data or (b"\0" in data and wide in data) for data in files)

    def at(self, place: Place) -> Entry:
        """The entry that starts at a place. It must exist."""
        log = self.log(place[0])
        entries = log.entries if log else []
        return next(entry for entry in entries if entry.place == place)

    def named(self, name: str) -> list[Entry]:
        """The entries that an ID or a ref may mean."""
        name = name.strip("[] ,")
        if entries := self.by_id.get(name.upper()):
            return entries
        ref = name.partition("/")[0].lower()
        if not is_ref(ref):
            return []
        return self._by_ref.get(ref) or self._by_ref.get(self.update_name(ref), [])

    def linked(self, entry: Entry, field: str) -> list[Entry]:
        """The entries that one of an entry's link fields names. An ID that different entries share is left out."""
        found = []
        for name in entry.links(field):
            others = [other for other in self.named(name) if other is not entry]
            if len(others) == 1 or len({other.ref for other in others}) == 1:
                found += others
        return found

    def name_of(self, entry: Entry) -> str:
        """What to type for this entry: its ID, unless it has none or shares it."""
        return entry.id if entry.id and len(self.by_id.get(entry.id.upper(), ())) <= 1 else entry.ref

    def all_named(self, name: str) -> list[Entry]:
        """Like `named`, but raises an error if there is none."""
        if not (entries := self.named(name)):
            self.require_readable()
            for copy in self.copies.values():
                if any(name.upper() in (entry.id, entry.ref.upper()) for entry in copy.scan().entries):
                    remedy = "merge it with `learnings lint --fix`"
                    raise BadInput("not-found", f"{name} is only in the conflict copy {copy.name}; {remedy}")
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
