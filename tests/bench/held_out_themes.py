"""Score `review` on labelled workspaces, each with the theme settings that are best on all the others.

Usage: held_out_themes.py LOGS CHECKS. CHECKS is the folder of advice.py, whose labels and scoring this uses.
"""

import json
import sys
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

from learnings import find_patterns, read_logs
from learnings.logs import logbook
from learnings.recall import themes
from learnings.review import review
from learnings.review.decisions import choose_first_screen

logbook.MEMO_FROM_BYTES = sys.maxsize  # a memo would keep the answer of the first setting
GRID = {"TO_FORM": (0.02, 0.03, 0.04), "DISCOUNT": (0.8, 1.0, 1.2), "LESSON_SHARE": (0.4, 0.5, 0.6)}

logs, checks = map(Path, sys.argv[1:])
sys.path.insert(0, str(checks))
import advice  # noqa: E402

read_once = cache(read_logs)
review.find_patterns = cache(find_patterns)
review.lint_book = lambda book, more: []


def ask(folder, command):
    """Answer as the command would, in this process, where the settings can be changed."""
    book = read_once(folder)
    if command == "list":
        return {"entries": [{**entry.pointer(), "text": entry.text} for entry in book.entries]}
    return {"decisions": [item.as_json() for item in choose_first_screen(review.make_review([book]).decisions)]}


def score(path):
    hits, totals = Counter(), Counter()
    advice.score(logs / path.stem, json.loads(path.read_bytes()), hits, totals)
    return hits, totals


def pool(results):
    return [sum((result[side] for result in results), Counter()) for side in (0, 1)]


def worth(results):
    """Problems shown, less false claims."""
    hits, totals = pool(results)
    false_claims = totals["claims that are true"] - hits["claims that are true"]
    return hits["same symptom, shown"] + hits["one cause, shown"] - false_claims


def describe(results):
    hits, totals = pool(results)
    return "; ".join(f"{figure} {hits[figure]}/{totals[figure]}" for figure in advice.LEAST)


advice.ask = ask
labelled = sorted(advice.CORPUS.glob("recurring/*.json"))
table = {}
for values in product(*GRID.values()):
    vars(themes).update(zip(GRID, values, strict=True))
    table[values] = {path: score(path) for path in labelled}
    print(values, describe(table[values].values()))
chosen = {
    path: max(table, key=lambda values: worth([result for other, result in table[values].items() if other != path]))
    for path in labelled
}
print("held out:", describe([table[chosen[path]][path] for path in labelled]))
print("chosen", list(GRID), Counter(chosen.values()).most_common(3))
