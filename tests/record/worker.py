"""Run commands in one process, which spares a start-up for each: `worker.py JSON`, a list of argument lists."""

import json
import os
import sqlite3
import sys
from functools import wraps

from learnings.cli.main import cli


def die_at(point):
    """Kill this process just before its nth call that changes a file."""

    def counted(function):
        @wraps(function)
        def call(*args, **options):
            nonlocal point
            if (point := point - 1) == 0:
                os.kill(os.getpid(), 9)  # Windows has no SIGKILL, but ends the process with this code
            return function(*args, **options)

        return call

    class Connection(sqlite3.Connection):
        def commit(self):
            (counted(super().commit) if self.in_transaction else super().commit)()

    connect = sqlite3.connect
    sqlite3.connect = lambda *args, **options: connect(*args, **options, factory=Connection)
    for name in ("replace", "fsync", "write", "ftruncate"):
        setattr(os, name, counted(getattr(os, name)))


if __name__ == "__main__":
    if len(sys.argv) > 2:
        die_at(int(sys.argv[2]))
    for words in json.loads(sys.argv[1]):
        try:
            cli(words)
        except SystemExit as end:
            if end.code:
                raise
