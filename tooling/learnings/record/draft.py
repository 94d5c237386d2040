"""A change to the logs in the making. Nothing here touches the disk."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from learnings.base.errors import LearningsError
from learnings.base.skill import starter_log
from learnings.base.source import Edit, Source
from learnings.base.writer import Rewrite
from learnings.logs.conflicts import conflicts
from learnings.logs.history import History
from learnings.logs.logbook import Logbook
from learnings.logs.scanner import Log
from learnings.record.steps import Add, Amend, Move, Step, edits_of, subject


class Condition(NamedTuple):
    """A change across files is finished after a crash only if its first file shows this."""

    file: str
    text: str
    is_present: bool


class Draft:
    def __init__(self, book: Logbook) -> None:
        self.original = book
        self.book = book  # as it will be
        self.batches: list[list[Step]] = []
        self.others: list[Rewrite] = []  # files outside the logs; they are written first
        self.condition: Condition | None = None
        self.notes: list[Callable[[History], None]] = []  # for the history, once the files are written
        self._order: list[str] = []
        self._models: dict[str, str] = {}

    def do(self, *steps: Step) -> bool:
        """Apply steps that concern different entries. False if all were done already."""
        before = self.book
        edits: dict[str, list[Edit]] = defaultdict(list)
        for step in steps:
            if isinstance(step, Amend) and (entry := subject(self.book, step)):
                edits[entry.file] += edits_of(entry, step)
        self.edit(edits)
        for step in steps:
            if isinstance(step, Move):
                self._move(step)
        adds = [step for step in steps if isinstance(step, Add)]
        adds = [step for step in adds if not (self.book.mentions(step.id) and self.book.named(step.id))]
        for file in dict.fromkeys(step.file for step in adds):
            self._add(file, [step.text for step in adds if step.file == file])
        if self.book is not before:
            self.batches.append(list(steps))
        return self.book is not before

    def edit(self, edits: dict[str, list[Edit]]) -> None:
        for name, some in edits.items():
            if some:
                self.put(name, self.log(name).source.spliced(some))

    def put(self, name: str, data: bytes) -> None:
        if data != self.book.data.get(name):
            self.book = self.book.changed({name: data})
            self._order += [name] * (name not in self._order)

    def log(self, name: str) -> Log:
        if log := self.book.log(name):
            return log
        raise self._unreadable(name)

    def _unreadable(self, name: str) -> LearningsError:
        causes = [skipped for skipped in self.book.skipped if skipped.file == name]
        path = self.book.workspace.root / name
        if causes:
            return LearningsError(causes[0].code, f"cannot change {path}: {causes[0].message}")
        return LearningsError(
            "ignored", f"cannot change {path}: learnings.yaml ignores it, or it is another log's link"
        )

    def append(self, name: str, block: str | bytes) -> None:
        if name not in self.book.data and os.path.lexists(self.book.workspace.root / name):
            raise self._unreadable(name)
        if any(skipped.file == name for skipped in self.book.skipped):
            raise self._unreadable(name)
        path = PurePosixPath(name)
        data = self.book.data.get(name) or starter_log(path.name) or f"# {path.stem}\n\n".encode()
        source = Source(data)
        end = len(source.text)
        gap = "\n" * (2 - min(2, len(source.text[-2:]) - len(source.text[-2:].rstrip("\n")))) if end else ""
        if isinstance(block, bytes) and source.is_wide:
            block = Source(block).text
        self.put(name, source.spliced([Edit(end, end, gap), Edit(end, end, block)]))

    def _add(self, file: str, texts: list[str]) -> None:
        self.append(file, "\n".join(texts))
        added = self.log(file).entries[-len(texts) :]
        if [entry.text.strip() for entry in added] != [text.strip() for text in texts]:
            path = self.book.workspace.root / file
            raise LearningsError("damaged", f"a new entry would not be readable in {path}; see `learnings lint`")

    def _move(self, step: Move) -> None:
        """The target is written first, so a crash leaves an entry in both files, and the next move ends that."""
        source, target = self.book.log(step.file), self.book.log(step.target)
        refs = set(step.refs)
        moving = [entry for entry in source.entries if entry.ref in refs] if source else []
        if not source or not moving:
            return
        if conflicts(source):
            raise LearningsError("damaged", f"{step.file} has a merge conflict; run `learnings lint --fix` first")
        arrived = Counter(entry.text.strip() for entry in target.entries) if target else Counter()
        blocks = []
        for entry in moving:
            arrived[entry.text.strip()] -= 1
            if arrived[entry.text.strip()] < 0:
                start, end = source.byte_range(entry.start, entry.end)
                raw = entry.text.encode() if source.source.is_wide else source.source.data[start:end]
                blocks.append(raw + b"\n" * (not entry.text.endswith("\n\n")) + b"\n" * (not entry.text.endswith("\n")))
        if blocks:
            self._models.setdefault(step.target, step.file)
            self.append(step.target, b"".join(blocks))
        self.edit({step.file: [Edit(entry.start, entry.end, "") for entry in moving]})
        self._order.sort(key=lambda name: name == step.file)

    def rewrites(self) -> Sequence[Rewrite]:
        root = self.book.workspace.root
        return self.others + [
            Rewrite(root / name, old, self.book.data[name], root / self._models[name] if name in self._models else None)
            for name in self._order
            if (old := self.original.data.get(name)) != self.book.data[name]
        ]
