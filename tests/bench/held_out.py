"""Score `patterns` on labelled workspaces, each with the settings that are best on all the others.

Usage: held_out.py LOGS LABELS. LABELS holds NAME.json for each folder LOGS/NAME, with the lists `entries`, `same` and
`related` of places such as "ERRORS.md:12".
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from statistics import mean

from learnings import find_patterns, read_logs
from learnings.logs import logbook
from learnings.recall import grouping

logbook.MEMO_FROM_BYTES = sys.maxsize  # a memo would keep the answer of the first setting
GRID = {"LIKELY": (0.07, 0.085, 0.10, 0.115, 0.13), "DISCOUNT": (0.8, 1.1, 1.4), "SURE": (0.3, 0.4, 0.5)}


def companions(groups):
    found = defaultdict(set)
    for group in groups:
        for member in group:
            found[member] |= set(group) - {member}
    return found


def scores(book, labels):
    """Each entry's precision and recall, by its companions. Pairs labelled as doubtful are not scored."""
    places = ({f"{each.file}:{each.line}" for each in pattern.entries} for pattern in find_patterns(book).all)
    got = companions(group & set(labels["entries"]) for group in places)
    same, related = companions(labels["same"]), companions(labels["related"])
    recalls = [len(wanted & got[entry]) / len(wanted) for entry, wanted in same.items()]
    judged = {entry: others - (related[entry] - same[entry]) for entry, others in got.items()}
    return [len(others & same[entry]) / len(others) for entry, others in judged.items() if others], recalls


def pooled(results):
    precision, recall = (mean(score for result in results for score in result[side]) for side in (0, 1))
    return 2 * precision * recall / (precision + recall), precision, recall


logs, folder = map(Path, sys.argv[1:])
labelled = {
    path.stem: labels for path in sorted(folder.glob("*.json")) if "same" in (labels := json.loads(path.read_bytes()))
}
books = {name: read_logs(logs / name) for name in labelled}
table = {}
for values in product(*GRID.values()):
    vars(grouping).update(zip(GRID, values, strict=True))
    table[values] = {name: scores(books[name], labels) for name, labels in labelled.items()}
chosen = {
    name: max(table, key=lambda values: pooled([result for other, result in table[values].items() if other != name]))
    for name in labelled
}
print(
    "held out: F1 {:.2f}, precision {:.2f}, recall {:.2f}".format(
        *pooled([table[chosen[name]][name] for name in labelled])
    )
)
everywhere = sorted(pooled(list(results.values()))[0] for results in table.values())
print(f"over all {len(table)} settings: F1 {everywhere[0]:.2f} to {everywhere[-1]:.2f}")
print("chosen", list(GRID), Counter(chosen.values()).most_common(3))
