"""Count how often a query brings its entry into a briefing, and how often it gets one in another workspace.

Usage: briefings.py LOGS LABELS. LABELS holds NAME.json for each folder LOGS/NAME, with a list `queries` such as
{"q": "the entry's problem in other words", "for": "ERRORS.md:12"}.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from learnings import read_logs
from learnings.recall.brief import make_briefing
from learnings.recall.search import search

logs, folder = map(Path, sys.argv[1:])
labelled = {path.stem: json.loads(path.read_bytes()).get("queries", []) for path in sorted(folder.glob("*.json"))}
books = {name: read_logs(logs / name) for name, queries in labelled.items() if queries}
counts = Counter()
for (name, book), other in zip(books.items(), [*books.values()][1:] + [*books.values()][:1], strict=True):
    places = {f"{entry.file}:{entry.line}": entry for entry in book.entries}
    for query in labelled[name]:
        wanted = book.name_of(places[query["for"]])
        counts["queries"] += 1
        counts["briefed"] += wanted in [point.name for point in make_briefing(book, query["q"]).points]
        counts["in the first three of search"] += wanted in [hit.name for hit in search(book, query["q"], limit=3)]
        counts["given a briefing in another workspace"] += bool(make_briefing(other, query["q"]).points)
for what, count in counts.items():
    print(f"{what}: {count} ({count / counts['queries']:.0%})")
