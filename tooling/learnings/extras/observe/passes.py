"""One pass: read what is new, then log and draft. The work that only news needs is imported when there is some."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.extras.observe.sources import make_file_mark, read_first_bytes
from learnings.extras.observe.store import NEW, WAITING, Store, get_fact, open_store, set_fact
from learnings.hosts import hermes
from learnings.hosts.openclaw_transcripts import list_sessions, open_database
from learnings.logs.workspace import Workspace

if TYPE_CHECKING:
    from learnings.extras.observe.failures import LoggedFailure
    from learnings.extras.observe.reading import ReadCounts
    from learnings.extras.observe.skill_drafts import DraftedSkill

KEPT_DAYS = 180  # of turns


@dataclass
class Pass:
    events: int = 0
    turns: int = 0
    strangers: int = 0
    torn: int = 0
    skipped: dict[Path, LearningsError] = field(default_factory=dict)
    entries: list["LoggedFailure"] = field(default_factory=list)
    skills: list["DraftedSkill"] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    corrections: int = 0
    expired: int = 0

    def add(self, read: "ReadCounts") -> None:
        self.events += read.counts.events
        self.torn += read.counts.torn
        self.turns += read.turns
        self.strangers += read.strangers


def observe_transcripts(workspace: Workspace, paths: Sequence[Path], dry_run: bool, expires: bool = False) -> Pass:
    done = Pass()
    settings = str(workspace.settings.observe)
    with open_store(workspace, creates=not dry_run) as store:
        store.execute("BEGIN IMMEDIATE")  # one pass at a time
        changes = store.total_changes
        _read_transcripts(store, paths, done)
        if store.total_changes != changes:
            set_fact(store, "considered", "")
        if not dry_run:  # a cron session is gone within a day, so keep it even if the logs cannot be written
            store.commit()
            store.execute("BEGIN IMMEDIATE")
        if get_fact(store, "considered") != settings:
            _log_and_draft(store, workspace, done, dry_run)
            is_waiting = store.execute("SELECT 1 FROM failures WHERE state = ?", [NEW]).fetchone()
            set_fact(store, "considered", "" if is_waiting else settings)
        if expires:
            done.expired = _expire_turns(store, workspace.settings.observe.expire_days)
        if not dry_run:
            store.commit()
    return done


def _read_transcripts(store: Store, paths: Sequence[Path], done: Pass) -> None:
    marks = dict(store.execute("SELECT name, mark FROM sources"))
    for path in paths:
        name = hash_content(os.fsencode(path))
        try:
            mark = make_file_mark(path)
            if marks.get(name) == mark:
                continue
            if read_first_bytes(path).startswith(b"SQLite format"):
                _read_database(store, path, name, marks, done)
            else:
                from learnings.extras.observe.reading import read_file

                done.add(read_file(store, path, name, mark))
        except LearningsError as error:
            done.skipped[path] = error
        except OSError as error:
            message = f"it cannot be read ({error.strerror}); check its owner and permissions"
            done.skipped[path] = LearningsError("unreadable", message)


def _read_database(store: Store, path: Path, name: str, marks: dict[str, str], done: Pass) -> None:
    try:
        with closing(open_database(path)) as database:
            if {table for (table,) in database.execute("SELECT name FROM sqlite_master")} >= hermes.DATABASE_TABLES:
                raise LearningsError("unsupported-host", "it is Hermes's, and `observe` does not support Hermes")
            for row in list_sessions(database):
                identifier, _, mark = row
                session = f"{name} {identifier}"
                if marks.get(session) != mark:
                    from learnings.extras.observe.reading import read_session

                    done.add(read_session(store, database, session, row))
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
            raise  # it is our store that is full, since the host's database is only read
        message = f"its transcripts cannot be read ({error}); try again, or run `openclaw doctor`"
        raise LearningsError("unreadable", message) from error


def _log_and_draft(store: Store, workspace: Workspace, done: Pass, dry_run: bool) -> None:
    from learnings.extras.observe.failures import find_new_keys, log_failures, mark_considered
    from learnings.extras.observe.review_sections import find_corrections
    from learnings.extras.observe.skill_drafts import draft_skills, is_ripe
    from learnings.extras.observe.workflows import find_workflows
    from learnings.record.draft import Draft
    from learnings.record.session import change_logs

    settings = workspace.settings.observe
    if get_fact(store, "threshold") != str(settings.failures):
        store.execute("UPDATE failures SET state = ? WHERE state = ?", [NEW, WAITING])
        set_fact(store, "threshold", str(settings.failures))
    keys = find_new_keys(store)
    ripe = [each for each in find_workflows(store, settings.uses) if is_ripe(each, settings)]
    done.corrections = len(find_corrections(store, workspace))

    def plan(draft: Draft) -> set[str]:
        done.entries, accounted = log_failures(draft, store, keys)
        done.skills, done.warnings = draft_skills(draft, [] if workspace.is_bare else ripe)
        return accounted

    if keys or ripe:
        mark_considered(store, keys, change_logs(workspace, plan, dry_run))


def _expire_turns(store: Store, days: int) -> int:
    """Forget the sequences that have not been used of late. Returns how many of them were workflows."""
    from learnings.extras.observe.judging import STEP_HASH

    query = "SELECT route, count(*) FROM turns WHERE route != '' GROUP BY route HAVING max(started) < ?"
    unused = store.execute(query, [time.time() - days * 86_400]).fetchall()
    store.executemany("UPDATE turns SET route = '' WHERE route = ?", [(route,) for route, _ in unused])
    oldest = [time.time() - max(KEPT_DAYS, days) * 86_400]
    store.execute("DELETE FROM failures WHERE turn IN (SELECT id FROM turns WHERE started < ?)", oldest)
    store.execute("DELETE FROM turns WHERE started < ?", oldest)
    workflows = [route for route, uses in unused if uses > 1 and len(route) > STEP_HASH]
    return len(workflows)
