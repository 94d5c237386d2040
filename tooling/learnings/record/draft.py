"""A change to the logs in the making. Nothing here touches the disk."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.skill import read_starter_log
from learnings.base.source import Edit, Source
from learnings.gate.writer import Rewrite
from learnings.logs.conflicts import find_conflicts
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.record.steps import Add, Amend, Move, Step, find_amended_entry, plan_edits

if TYPE_CHECKING:
    from learnings.record.transfers import Transfer


class Condition(NamedTuple):
    """A change across files is finished after a crash only if its first file shows this."""

    file: str
    text: str
    is_present: bool

    def holds_in(self, root: Path) -> bool:
        path = root / self.file
        return self.is_present == (os.path.isfile(path) and self.text in Source(path.read_bytes()).text)


class Draft:
    def __init__(self, book: Logbook) -> None:
        self.original = book
        self.book = book  # as it will be
        self.batches: list[list[Step]] = []
        self.others: list[Rewrite] = []  # files outside the logs; they are written first
        self.transfers: list[Transfer] = []  # of the entries that `others` move
        self.condition: Condition | None = None
        self.notes: list[Callable[[History], None]] = []  # for the history, once the files are written
        self._order: list[str] = []  # the changed logs, in the order in which they will be written
        self._permissions_from: dict[str, str] = {}  # for a move's target, the log whose permissions it takes

    def do(self, *steps: Step) -> bool:
        """Apply steps that concern different entries. False if all were done already."""
        before = self.book
        edits: dict[str, list[Edit]] = defaultdict(list)
        for step in steps:
            if isinstance(step, Amend) and (entry := find_amended_entry(self.book, step)):
                edits[entry.file] += plan_edits(entry, step)
        self.edit(edits)
        for step in steps:
            if isinstance(step, Move):
                self._move_entries(step)
        adds = [step for step in steps if isinstance(step, Add)]
        adds = [step for step in adds if not (self.book.mentions(step.id) and self.book.named(step.id))]
        for file in dict.fromkeys(step.file for step in adds):
            self._add_entries(file, [step.text for step in adds if step.file == file])
        if self.book is not before:
            self.batches.append(list(steps))
        return self.book is not before

    def edit(self, edits: dict[str, list[Edit]]) -> None:
        for name, file_edits in edits.items():
            if file_edits:
                self.put(name, self.log(name).source.spliced(file_edits))

    def put(self, name: str, data: bytes) -> None:
        """Replace a log's contents."""
        if data != self.book.data.get(name):
            self.book = self.book.changed({name: data})
            if name not in self._order:
                self._order.append(name)

    def remove_copy(self, name: str) -> None:
        """Delete a conflict copy, once the logs are written."""
        self.book = self.book.changed({})
        del self.book.copies[name]

    def log(self, name: str) -> Log:
        if log := self.book.log(name):
            return log
        raise self._explain_unreadable(name)

    def _explain_unreadable(self, name: str) -> LearningsError:
        causes = [skipped for skipped in self.book.skipped if skipped.file == name]
        path = self.book.workspace.root / name
        if causes:
            return LearningsError(causes[0].code, f"cannot change {path}: {causes[0].message}")
        return LearningsError(
            "ignored", f"cannot change {path}: learnings.yaml ignores it, or it is another log's link"
        )

    def append(self, name: str, block: str | bytes) -> None:
        """Add a block to the end of a log, after a blank line. A log that is missing is started."""
        if name not in self.book.data and os.path.lexists(self.book.workspace.root / name):
            raise self._explain_unreadable(name)
        if any(skipped.file == name for skipped in self.book.skipped):
            raise self._explain_unreadable(name)
        path = PurePosixPath(name)
        data = self.book.data.get(name) or read_starter_log(path.name) or f"# {path.stem}\n\n".encode()
        source = Source(data, self.book.workspace.settings.encoding)
        end = len(source.text)
        gap = _pad_to_blank_line(source.text) if source.text else ""
        if isinstance(block, bytes) and source.is_wide:
            block = Source(block, source.named).text
        self.put(name, source.spliced([Edit(end, end, gap), Edit(end, end, block)]))

    def _add_entries(self, file: str, texts: list[str]) -> None:
        self.append(file, "\n".join(texts))
        added = self.log(file).entries[-len(texts) :]
        if [entry.text.strip() for entry in added] != [text.strip() for text in texts]:
            path = self.book.workspace.root / file
            raise LearningsError("damaged", f"a new entry would not be readable in {path}; see `learnings lint`")

    def _move_entries(self, step: Move) -> None:
        """The target is written first, so a crash leaves an entry in both files, and the next move ends that."""
        source, target = self.book.log(step.file), self.book.log(step.target)
        refs = set(step.refs)
        moving = [entry for entry in source.entries if entry.ref in refs] if source else []
        if not source or not moving:
            return
        if find_conflicts(source):
            raise LearningsError("damaged", f"{step.file} has a merge conflict; run `learnings lint --fix` first")
        if source.source.guessed and any(log and log.source.is_wide for log in (source, target)):
            raise LearningsError("encoding", f"moving entries would garble {step.file}; see `learnings lint`")
        arrived = Counter(entry.text.strip() for entry in target.entries) if target else Counter()
        blocks = []
        for entry in moving:
            arrived[entry.text.strip()] -= 1
            if arrived[entry.text.strip()] < 0:
                start, end = source.byte_range(entry.start, entry.end)
                raw = entry.text.encode() if source.source.is_wide else source.source.data[start:end]
                blocks.append(raw + _pad_to_blank_line(entry.text).encode())
        if blocks:
            self._permissions_from.setdefault(step.target, step.file)
            self.append(step.target, b"".join(blocks))
        self.edit({step.file: [Edit(entry.start, entry.end, "") for entry in moving]})
        self._order.sort(key=lambda name: name == step.file)  # the source goes last

    def rewrites(self) -> Sequence[Rewrite]:
        """Every file that must be written, in order."""
        root = self.book.workspace.root
        rewrites = list(self.others)
        for name in self._order:
            old, new = self.original.data.get(name), self.book.data[name]
            if old != new:
                like = root / self._permissions_from[name] if name in self._permissions_from else None
                rewrites.append(Rewrite(root / name, old, new, like))
        merged = (copy for name, copy in self.original.copies.items() if name not in self.book.copies)
        return rewrites + [Rewrite(root / copy.name, copy.source.data, None) for copy in merged]


def _pad_to_blank_line(text: str) -> str:
    """The line ends that the text needs in order to end in a blank line."""
    if text.endswith("\n\n"):
        return ""
    return "\n" if text.endswith("\n") else "\n\n"
