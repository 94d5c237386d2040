"""Judge what an attempt changed, keep a record of it, and undo it."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from learnings.base.diffs import unified_diff
from learnings.base.secrets import find_secrets
from learnings.base.source import Source
from learnings.runner.job import Failure, Job, log_files
from learnings.runner.paths import covers, credentials, leads_to, real_name, scrubbed, some_of
from learnings.runner.plan import Task
from learnings.runner.snapshot import (
    Change,
    Snapshot,
    beyond_repair,
    changes_since,
    content,
    move_back,
    roll_back,
    take,
)
from learnings.runner.store import keep_text, put

_LARGEST_DIFF = 2_000_000
_CLOCK_STEP = 20_000_000  # nanoseconds by which a file's time may lag
_SHORTEST_CREDENTIAL = 16  # a shorter value, such as `postgres`, may be an ordinary word too


def result_file(task: Task) -> str:
    """Where OpenForge has it."""
    return f".openforge/results/{task.id}.json"


def watch(job: Job, task: Task) -> Snapshot:
    return take(job.root, filter(os.path.isabs, job.boot_files), lambda name: matters(job, task, name))


def matters(job: Job, task: Task, name: str) -> bool:
    return covers(task.claims, name) or job.is_protected(name)


def changes_of(job: Job, task: Task, before: Snapshot) -> list[Change]:
    logs = log_files(job.workspace, job.root)

    def is_exempt(change: Change) -> bool:
        if change.is_folder:
            return leads_to((*logs, result_file(task)), change.name)
        return change.name in (*logs, result_file(task)) and bool(change.new and change.new.is_file)

    return [change for change in changes_since(before) if not is_exempt(change)]


def escapes(job: Job, task: Task, changes: Sequence[Change]) -> list[Change]:
    def is_allowed(change: Change) -> bool:
        if change.is_folder and leads_to(task.claims, change.name):
            return True
        is_link = change.new and change.new.link
        target = real_name(job.root, job.root / change.name) if is_link else change.name
        return all(covers(task.claims, name) and not job.is_protected(name) for name in (change.name, target))

    return [change for change in changes if not change.is_same and not is_allowed(change)]


def to_users_edits(edits: Collection[str], changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.name in edits and not (change.is_same or change.is_folder)]


def forbidden(job: Job, task: Task, edits: Collection[str], changes: Sequence[Change]) -> list[Change]:
    names = {change.name for change in (*escapes(job, task, changes), *to_users_edits(edits, changes))}
    return [change for change in changes if change.name in names]


def violation(job: Job, task: Task, before: Snapshot, changes: Sequence[Change]) -> Failure | None:
    if boot := [change for change in changes if job.is_protected(change.name) and not change.is_same]:
        return Failure("boot-file", f"a boot, identity or settings file changed while it ran: {listed(boot)}")
    if outside := escapes(job, task, changes):
        return Failure("scope", f"something outside its paths changed while it ran: {listed(outside)}")
    for change in changes:
        if not change.is_same and (kind := _new_secret(before, change.name)):
            return Failure("secret", f"it wrote a possible {kind} into {change.name}")
    return None


def without_parents(changes: Sequence[Change]) -> list[Change]:
    parents = {parent.as_posix() for change in changes for parent in Path(change.name).parents}
    return [change for change in changes if not (change.is_folder and change.name in parents)]


def listed(changes: Sequence[Change]) -> str:
    return some_of(list(map(str, without_parents(changes))))


def as_text(data: bytes) -> str | None:
    is_binary = b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return None if is_binary else Source(data).text


def _searchable(data: bytes) -> str:
    return as_text(data) or data.decode("latin-1")


def holds_secret(data: bytes) -> bool:
    return scrubbed(text := _searchable(data)) != text


def _new_secret(before: Snapshot, name: str) -> str:
    text = _searchable(content(before.root, name) or b"")
    found = [(text[start:end], kind) for start, end, kind in find_secrets(text)]
    known = {key: value for key, value in credentials().items() if len(value) >= _SHORTEST_CREDENTIAL}
    found += [(value, f"secret from ${key}") for key, value in known.items() if value in text]
    old = _searchable(before.copies.get(name, b"")) if found else ""
    return next((kind for secret, kind in found if secret not in old), "")


def keep_diff(folder: Path, before: Snapshot, changes: Iterable[Change]) -> None:
    keep_text(folder / "diff.patch", diff_of(before, changes))


def diff_of(before: Snapshot, changes: Iterable[Change]) -> str:
    return "".join(_diffs(before, changes))


def _diffs(before: Snapshot, changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        if change.is_folder or change.is_same:
            continue
        sides = (
            before.copies.get(change.name) if change.old else b"",
            content(before.root, change.name) if change.new else b"",
        )
        old, new = (None if data is None or len(data) > _LARGEST_DIFF else as_text(data) for data in sides)
        if old is None or new is None or old == new:
            yield f"{change}{f', a link to {change.new.link}' if change.new and change.new.link else ''}\n"
        else:
            yield unified_diff(change.name, old, new, context=3)


def keep_copy(folder: Path, name: str, data: bytes) -> bool:
    """Text is redacted, and other data that holds a secret is not kept."""
    copy = folder / (name.replace(":", "").lstrip("/") if os.path.isabs(name) else name)
    if not holds_secret(data):
        put(copy, data)
    elif text := as_text(data):
        keep_text(copy, text)
    return copy.exists()


def undo(
    job: Job, task: Task, before: Snapshot, changes: Sequence[Change], folder: Path, edits: Collection[str]
) -> list[str]:
    """What is undone is kept in `folder`: somebody else may have made that change. Returns what had to stay."""
    keep_diff(folder, before, changes)
    moved = move_back(before, changes)
    changes = [change for change in changes if not change.is_same and change.name not in moved]
    has_lost, spared, kept = bool(beyond_repair(before, changes)), set(), []
    doubtful = {change.name for change in forbidden(job, task, edits, changes)}
    for name, old, new, _ in changes:
        if not (new and new.is_file):
            continue
        is_kept = (data := content(before.root, name)) is not None and keep_copy(folder / "undone", name, data)
        kept += [name] * (is_kept and name in doubtful)
        # What cannot be kept is not destroyed if it may be somebody else's, or the last of an older file.
        is_foreign = name in doubtful and not job.is_protected(name) and (not is_kept or _new_secret(before, name))
        is_heir = not old and (has_lost or new.modified < before.taken - _CLOCK_STEP)
        if is_foreign or (is_heir and (data is None or holds_secret(data))):
            spared.add(name)
    left = sorted({*roll_back(before, [each for each in changes if each.name not in spared]), *spared})
    for name in left:
        job.note(f"{name} could not be put back as it was before task {task.id}; look at it yourself")
    if undone := [name for name in kept if name not in left]:
        job.note(f"undone: {some_of(undone)}. If any of that was yours, it is in {folder / 'undone'}")
    return left
