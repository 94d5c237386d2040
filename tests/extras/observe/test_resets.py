import os
import shutil

import pytest

from extras.observe.transcripts import Chat, sh
from learnings.extras.observe import turns

BROKEN = sh("backupctl status", 3, "backup: target not mounted")


def fail(chat):
    return chat.turn("Check the backup.", BROKEN)


def count(space):
    (entry,) = space.book().entries
    return entry.count, len({seen.task for seen in entry.seen})


@pytest.mark.parametrize("form", ["sqlite", "jsonl", "zst", "cold", "export"])
def test_each_reset_starts_a_task_which_later_passes_keep(space, observe, form):
    chat = fail(fail(Chat()).reset())
    observe(chat, form=form)
    assert count(space) == (2, 2)
    observe(fail(chat), form=form)
    observe(fail(fail(chat).reset()), form=form)
    assert count(space) == (5, 3)
    shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
    assert observe(chat, form=form)["entries"] == []


@pytest.mark.parametrize("loses_store", [False, True])
def test_what_was_counted_as_one_task_is_not_counted_again(space, observe, monkeypatch, loses_store):
    chat = Chat()
    for _ in range(8):
        fail(chat).reset()
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(turns.Session, "_reset", property(lambda _: "", lambda *_: None), raising=False)
        observe(chat)
    assert count(space) == (8, 1)
    if loses_store:
        shutil.rmtree(os.environ["LEARNINGS_STATE_DIR"])
    observe(fail(chat))
    assert count(space) == (9, 2)
