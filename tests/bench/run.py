"""`make bench`: every speed goal, as a ratio within one run. Name some to run only those: `run.py search log`."""

import json
import os
import re
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from generate import Prose, write_logs
from guarding import checks
from observing import observe
from timing import BASELINE, LEARNINGS, PYTHON, Job, report, side_by_side
from waves import waves

HERE = Path(__file__).parent
SENTENCE = Prose(7).english(20)


@cache
def logs(scratch, count, looping=False, seed=1):
    return write_logs(scratch / f"logs-{count}-{looping}-{seed}", count, seed, looping)


def tool(name):
    found = shutil.which(name, path=os.pathsep.join([str(Path(PYTHON).parent), os.environ["PATH"]]))
    if not found:
        print(f"| {name} is not installed | | | | | not measured |")
    return found


def usage(scratch):
    report("`--help`; `import click`", *side_by_side(scratch, [Job([LEARNINGS, "--help"]), Job(BASELINE)], 21), 2.5)


def search(scratch):
    for count, goal in ((500, 2.2), (10_000, 3)):
        job = Job([LEARNINGS, "search", SENTENCE, "-w", logs(scratch, count)])
        timings = side_by_side(scratch, [job, Job(BASELINE)], 21)
        report(f"`search`, warm, {count:,} entries; `import click`", *timings, goal)


def brief(scratch):
    jobs = [Job([LEARNINGS, name, SENTENCE, "-w", logs(scratch, 10_000)]) for name in ("brief", "search")]
    ours, searching, baseline = side_by_side(scratch, [*jobs, Job(BASELINE)], 21)
    note = f"; {ours.seconds / searching.seconds:.2f}x `search`"
    report("`brief`, warm, 10,000 entries; `import click`", ours, baseline, 3, note=note)


def log(scratch):
    for count, goal in ((500, 2.2), (10_000, 4)):
        root = shutil.copytree(logs(scratch, count), scratch / f"written-{count}")
        job = Job(
            lambda n, root=root: [LEARNINGS, "log", "error", Prose(n + 99).english(14), "--task", "bench", "-w", root]
        )
        report(
            f"`log`, warm, {count:,} entries; `import click`", *side_by_side(scratch, [job, Job(BASELINE)], 15), goal
        )


def sighting(scratch):
    root = shutil.copytree(logs(scratch, 10_000), scratch / "sighted")
    job = Job(lambda n: [LEARNINGS, "log", "error", SENTENCE, "--task", f"job {n + 1}", "-w", root])
    report("`log` of a repeat, 10,000 entries; `import click`", *side_by_side(scratch, [job, Job(BASELINE)], 15), 10)


def log_one_more(root, kind="error"):
    return lambda n: [LEARNINGS, "log", kind, Prose(n + 999).english(14), "--task", "bench", "--new", "-w", root]


def promote(scratch):
    root = shutil.copytree(logs(scratch, 10_000), scratch / "promoted")
    (root / "AGENTS.md").write_text("# Rules\n")
    cited = re.findall(r"## \[(\S+)\]", (root / "memory/learnings/ERRORS.md").read_text(encoding="utf-8"))

    def propose(n):
        return [LEARNINGS, "propose", Prose(n + 5).english(9), "--from", cited[n], "--owner-asked", "-w", root]

    def apply(n):
        proposals = re.findall(r"## \[(\S+)\]", (root / "memory/learnings/PROMOTIONS.md").read_text(encoding="utf-8"))
        return [LEARNINGS, "apply", proposals[-1], "--yes", "-w", root]

    proposing, applying, baseline = side_by_side(scratch, [Job(propose), Job(apply), Job(BASELINE)], 9)
    report("`propose`, warm, 10,000 entries; `import click`", proposing, baseline, 12)
    report("`apply`, warm, 10,000 entries; `import click`", applying, baseline, 12)


def lint(scratch):
    root = shutil.copytree(logs(scratch, 10_000), scratch / "linted")
    files = sorted(root.rglob("*.md"))
    ours = [Job([LEARNINGS, "lint", "-w", root], cold) for cold in (False, True)]
    if rumdl := tool("rumdl"):
        changed = ours[0]._replace(before=log_one_more(root, "feature"))
        jobs = [changed, *ours, Job([rumdl, "check", "--no-cache", *files])]
        after_change, warm, cold, theirs = side_by_side(scratch, jobs, 7)
        report("`lint`, warm, 10,000 entries; rumdl", warm, theirs, 1)
        report("the same, after the smallest log changed", after_change, theirs, 0.5)
        report("the same, in a workspace never seen before", cold, theirs, 1)
    if markdownlint := tool("markdownlint-cli2"):
        report(
            "`lint`, never seen; markdownlint-cli2",
            *side_by_side(scratch, [ours[1], Job([markdownlint, *files])], 1),
            faster=10,
        )


def index(scratch):
    root = logs(scratch, 10_000)
    jobs = [Job([LEARNINGS, "search", SENTENCE, "-w", root], True), Job([PYTHON, HERE / "whoosh_index.py", root], True)]
    report("first index, 10,000 entries; Whoosh's", *side_by_side(scratch, jobs, 1), faster=8)


def memory(scratch):
    if not (openclaw := tool(os.environ.get("OPENCLAW_BIN", "openclaw"))):
        return
    root, home = shutil.copytree(logs(scratch, 1000), scratch / "shared"), scratch / "home"
    (home / ".openclaw").mkdir(parents=True)
    quiet = {"update": {"checkOnStart": False}, "telemetry": {"enabled": False}, "discovery": {"mdns": {"mode": "off"}}}
    config = {"agents": {"defaults": {"workspace": str(root)}}, "models": {"catalogRefresh": {"enabled": False}}}
    (home / ".openclaw/openclaw.json").write_text(json.dumps(quiet | config))
    offline = {"OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1", "DO_NOT_TRACK": "1"}
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **offline}
    alone = ["unshare", "-rn"] if shutil.which("unshare") else []
    theirs = Job([*alone, openclaw, "memory", "search", SENTENCE, "--json"], environment=environment)
    timings = side_by_side(scratch, [Job([LEARNINGS, "search", SENTENCE, "-w", root]), theirs], 3)
    report("`search`, 1,000 entries; `openclaw memory search`", *timings, faster=30)


def review(scratch):
    def compare(work, larger, smaller, goal):
        jobs = [Job([LEARNINGS, "review", *roots], cold=True) for roots in (larger, smaller)]
        ours, theirs = side_by_side(scratch, jobs, 3)
        report(work, ours, theirs, goal, note=f"; {ours.megabytes:.0f} MB" + ", MISSED" * (ours.megabytes >= 500))

    many = [logs(scratch, 100, seed=seed) for seed in range(100)]
    compare("`review`, cold, 10,000 entries; 1,000", [logs(scratch, 10_000)], [logs(scratch, 1000)], 15)
    compare("`review`, cold, 100 workspaces of 100; 10", many, many[:10], 15)
    compare("`review`, 5,000 near-identical entries; varied", [logs(scratch, 5000, True)], [logs(scratch, 5000)], 2)


def again(scratch):
    root = shutil.copytree(logs(scratch, 10_000), scratch / "reviewed")
    job = Job([LEARNINGS, "review", root])
    timings = side_by_side(scratch, [job._replace(before=log_one_more(root)), job._replace(cold=True)], 3)
    report("`review` after one new entry, 10,000 entries; a cold one", *timings, 0.17)


CORE = (usage, search, brief, log, sighting, promote, lint, index, memory, review, again)
BENCHMARKS = {each.__name__: each for each in (*CORE, observe, checks, waves)}

if __name__ == "__main__":
    print("| Work; against | Ours | Theirs | Ratio | Goal | |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="learnings-bench-") as folder:
        for name in sys.argv[1:] or BENCHMARKS:
            BENCHMARKS[name](Path(folder))
