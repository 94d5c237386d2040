"""Judge what an attempt changed, keep a record of it, and undo it."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from learnings.base.diffs import format_unified_diff
from learnings.base.secrets import find_secrets
from learnings.base.source import Source
from learnings.extras.prd.job import Failure, Job, list_log_files
from learnings.extras.prd.paths import (
    format_names,
    has_path_under,
    is_claimed,
    read_credentials,
    resolve_name,
    scrub_secrets,
)
from learnings.extras.prd.plan import Task
from learnings.extras.prd.snapshot import (
    Change,
    Snapshot,
    find_changes,
    find_unrestorable,
    read_content,
    roll_back_changes,
    take_snapshot,
    undo_renames,
)
from learnings.extras.prd.store import write_file, write_redacted

_LARGEST_DIFF = 2_000_000
_CLOCK_STEP = 20_000_000  # nanoseconds by which a file's time may lag
_SHORTEST_CREDENTIAL = 16  # a shorter value, such as `postgres`, may be an ordinary word too


def name_result_file(task_id: str) -> str:
    """The file in which a task reports its result. The path is the one that OpenForge uses."""
    return f".openforge/results/{task_id}.json"


def snapshot_folder(job: Job, task: Task) -> Snapshot:
    """Take a snapshot of the run's folder, and of boot files that lie outside it."""
    return take_snapshot(job.root, filter(os.path.isabs, job.boot_files), lambda name: is_relevant(job, task, name))


def is_relevant(job: Job, task: Task, name: str) -> bool:
    """Whether the task claims this file, or the file is protected."""
    return is_claimed(task.claims, name) or job.is_protected(name)


def find_task_changes(job: Job, task: Task, before: Snapshot) -> list[Change]:
    """What changed since the snapshot, apart from the logs and the task's result file."""
    exempt = {*list_log_files(job.workspace, job.root), *map(name_result_file, (task.id, *task.beside))}

    def is_exempt(change: Change) -> bool:
        if change.is_folder:
            return has_path_under(exempt, change.name)
        return change.name in exempt and bool(change.new and change.new.is_file)

    return [change for change in find_changes(before) if not is_exempt(change)]


def find_out_of_scope(job: Job, task: Task, changes: Sequence[Change]) -> list[Change]:
    """The changes outside the task's claims or to protected files, including links that lead to either."""

    def is_allowed(change: Change) -> bool:
        if change.is_folder and has_path_under(task.claims, change.name):
            return True
        is_link = change.new and change.new.link
        target = resolve_name(job.root, job.root / change.name) if is_link else change.name
        return all(is_claimed(task.claims, name) and not job.is_protected(name) for name in (change.name, target))

    return [change for change in changes if not change.is_same and not is_allowed(change)]


def select_users_edits(edits: Collection[str], changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.name in edits and not (change.is_same or change.is_folder)]


def find_forbidden(job: Job, task: Task, edits: Collection[str], changes: Sequence[Change]) -> list[Change]:
    """The changes that leave the task's claims, or touch the user's uncommitted edits."""
    names = {change.name for change in (*find_out_of_scope(job, task, changes), *select_users_edits(edits, changes))}
    return [change for change in changes if change.name in names]


def find_violation(job: Job, task: Task, before: Snapshot, changes: Sequence[Change]) -> Failure | None:
    """The first security failure among the changes: a boot file, a path out of scope, or a new secret."""
    if boot := [change for change in changes if job.is_protected(change.name) and not change.is_same]:
        return Failure("boot-file", f"a boot, identity or settings file changed while it ran: {format_changes(boot)}")
    if outside := find_out_of_scope(job, task, changes):
        return Failure("scope", f"something outside its paths changed while it ran: {format_changes(outside)}")
    for change in changes:
        if not change.is_same and (kind := _find_new_secret(before, change.name)):
            return Failure("secret", f"it wrote a possible {kind} into {change.name}")
    return None


def drop_parent_folders(changes: Sequence[Change]) -> list[Change]:
    parents = {parent.as_posix() for change in changes for parent in Path(change.name).parents}
    return [change for change in changes if not (change.is_folder and change.name in parents)]


def format_changes(changes: Sequence[Change]) -> str:
    return format_names(list(map(str, drop_parent_folders(changes))))


def decode_text(data: bytes) -> str | None:
    """None for binary data."""
    is_binary = b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return None if is_binary else Source(data).text


def _decode_for_search(data: bytes) -> str:
    return decode_text(data) or data.decode("latin-1")


def has_secret(data: bytes) -> bool:
    text = _decode_for_search(data)
    return scrub_secrets(text) != text


def _find_new_secret(before: Snapshot, name: str) -> str:
    """The kind of a secret that the file holds now and did not hold before, or an empty string."""
    text = _decode_for_search(read_content(before.root, name) or b"")
    found = [(text[start:end], kind) for start, end, kind in find_secrets(text)]
    known = {key: value for key, value in read_credentials().items() if len(value) >= _SHORTEST_CREDENTIAL}
    found += [(value, f"secret from ${key}") for key, value in known.items() if value in text]
    old = _decode_for_search(before.copies.get(name, b"")) if found else ""
    return next((kind for secret, kind in found if secret not in old), "")


def keep_diff(folder: Path, before: Snapshot, changes: Iterable[Change]) -> None:
    write_redacted(folder / "diff.patch", format_diff(before, changes))


def format_diff(before: Snapshot, changes: Iterable[Change]) -> str:
    return "".join(_diff_changes(before, changes))


def _diff_changes(before: Snapshot, changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        if change.is_folder or change.is_same:
            continue
        old = _decode_for_diff(before.copies.get(change.name)) if change.old else ""
        new = _decode_for_diff(read_content(before.root, change.name)) if change.new else ""
        if old is None or new is None or old == new:
            link = f", a link to {change.new.link}" if change.new and change.new.link else ""
            yield f"{change}{link}\n"
        else:
            yield format_unified_diff(change.name, old, new, context=3)


def _decode_for_diff(data: bytes | None) -> str | None:
    return None if data is None or len(data) > _LARGEST_DIFF else decode_text(data)


def keep_copy(folder: Path, name: str, data: bytes) -> bool:
    """Returns whether a copy exists afterwards. Text is redacted, and binary data with a secret is not copied."""
    copy = folder / (name.replace(":", "").lstrip("/") if os.path.isabs(name) else name)
    if not has_secret(data):
        write_file(copy, data)
    elif text := decode_text(data):
        write_redacted(copy, text)
    return copy.exists()


def undo_changes(
    job: Job, task: Task, before: Snapshot, changes: Sequence[Change], folder: Path, edits: Collection[str]
) -> list[str]:
    """Returns the names that could not be put back. What is undone is copied to `folder`, as it may be the user's."""
    keep_diff(folder, before, changes)
    moved = undo_renames(before, changes)
    changes = [change for change in changes if not change.is_same and change.name not in moved]
    has_lost_files = bool(find_unrestorable(before, changes))
    doubtful = {change.name for change in find_forbidden(job, task, edits, changes)}
    spared = set()
    kept = []
    for name, old, new, _ in changes:
        if not (new and new.is_file):
            continue
        data = read_content(before.root, name)
        is_kept = data is not None and keep_copy(folder / "undone", name, data)
        if is_kept and name in doubtful:
            kept.append(name)
        # A file that cannot be copied whole stays if it may be somebody else's, or an older file under a new name.
        is_foreign = name in doubtful and not job.is_protected(name) and (not is_kept or _find_new_secret(before, name))
        may_be_renamed = not old and (has_lost_files or new.modified < before.taken - _CLOCK_STEP)
        if is_foreign or (may_be_renamed and (data is None or has_secret(data))):
            spared.add(name)
    not_restored = roll_back_changes(before, [change for change in changes if change.name not in spared])
    left = sorted({*not_restored, *spared})
    for name in left:
        job.note(f"{name} could not be put back as it was before {task.label}; look at it yourself")
    if undone := [name for name in kept if name not in left]:
        job.note(f"undone: {format_names(undone)}. If any of that was yours, it is in {folder / 'undone'}")
    return left
