"""Have the release store one of everything. Only record.py uses this."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from released.invented import AGENTS, CASES, REVIEW, entry, prd, transcript
from released.stored import history_of

SETTINGS = """\
thresholds: {occurrences: 3, tasks: 2, stale_days: 60, archive_days: 30}
limits: {file_bytes: 1000000, line_length: 10000, entries: 1000}
ignore: {files: ["*.draft.md"], rules: [missing-id]}
targets: [STYLE.md]
observe: {enabled: false, failures: 2, uses: 5, success_percent: 70, expire_days: 30}
knowledge: {index_tokens: 2000}
handoffs: {summary_tokens: 150}
guard: {protected: [invoices/]}
forge: {trial_seconds: 20}
"""
HEADED_NOTES = """\
# Errors

## 2026-03-02 Calendar invitations used the wrong time zone
The invitation said nine, and meant nine in Lisbon.

## [RESOLVED] 2026-03-04 Guests arrived an hour early
Their reminder had ignored daylight saving.

## [HIGH] Invoice totals were rounded twice (2026-03-05)
Each line was rounded, and then the sum.

## 20260315 A bill was one cent short
The customer's own sum differed from ours.

## 2026-03-06 [HIGH] The label printer ran out of paper during the parcel run
Nobody had refilled the label printer's paper before the parcel run.

## 2026-03-09 [RESOLVED] The label printer ran out of paper during the parcel run
Nobody had refilled the label printer's paper before the parcel run again.

"""
BULLET_NOTES = """\
# Corrections

- 2026-03-03: Members want prices with tax included.
- 2026-03-07: The flyer quoted net amounts, which confused two shops.
- 2026-03-11: 报价单忘了写含税价格。
"""
KILLED_BEFORE_IT_WRITES = """
import os, signal
from learnings.cli.main import cli
os.replace = lambda *paths: os.kill(os.getpid(), signal.SIGKILL)
cli()
"""


def store_everything(site):
    """Gives the names that the release chose, and what else the tests need to know."""
    site.write("AGENTS.md", AGENTS)
    site.configure(SETTINGS)
    site.write("memory/learnings/ERRORS.md", HEADED_NOTES)
    site.write("memory/learnings/corrections.md", BULLET_NOTES.replace("\n", "\r\n"))
    site.write("memory/learnings/ideas.draft.md", entry("LRN-20260301-IGN", "The settings hide this file."))
    site.write("skills/self-improvement/SKILL.md", "---\nname: self-improvement\n---\nUpstream's, to be set aside.\n")
    names = {"pointer": site.json("init", "--yes")["proposal"]}
    names |= _entries(site)
    names |= _links(site)
    names |= _optional_parts(site, names["request"])
    names |= _proposals(site, names["links"])
    site.json("review", "--digest")
    names |= _vanished_entry(site)
    return names | _unfinished_writes(site)


def _ref(site, words):
    (found,) = [each for each in site.json("list")["entries"] if words in each["text"]]
    return found["ref"]


def _log(site, kind, summary, day, task="digest"):
    return site.json("log", kind, summary, "--task", task, "--date", day)["id"]


def _entries(site):
    for day, task in [("2026-03-01", "digest"), ("2026-03-08", "launch"), ("2026-03-10", "digest")]:
        links = _log(site, "error", "The newsletter went out with dead links", day, task)
    old = entry("LRN-20251103-001", "The ferry timetable changes in November.", status="resolved")
    site.write("memory/learnings/LEARNINGS.md", site.read("memory/learnings/LEARNINGS.md") + "\n" + old)
    site.json("archive")
    _log(site, "learning", "The harbour office closes at noon in winter", "2025-12-01")
    return {"links": links, "request": _log(site, "feature", "Send a weekly digest", "2026-03-12")}


def _links(site):
    """Folded notes share no words, and separated ones nearly all: only the link decides their grouping."""
    folded = [
        [_ref(site, words) for words in group]
        for group in (
            ["Calendar invitations", "Guests arrived"],
            ["Invoice totals", "one cent short"],
            ["tax included", "net amounts", "含税"],
        )
    ]
    separated = [_ref(site, "[HIGH] The label printer"), _ref(site, "[RESOLVED] The label printer")]
    assert [each["ref"] for each in site.json("show", separated[0])["pattern"]["entries"]] == separated
    for group in folded:
        site.json("fold", *group)
    site.json("separate", *separated)
    return {"folded": folded, "separated": separated}


def _proposals(site, links):
    def propose(rule, *evidence):
        return site.json("propose", rule, "--from", *evidence, "--owner-asked")["id"]

    cited = [_ref(site, words) for words in ("Invoice totals", "one cent short", "[HIGH] The label printer")]
    pending = propose("Round an invoice once, at the end.", *cited)
    rejected = propose("Quote every price with tax.", _ref(site, "net amounts"))
    site.json("reject", rejected, "--reason", "Shops want both", "--yes")
    before = site.read("AGENTS.md")
    evidence = [links, _ref(site, "Guests arrived")]
    applied = site.json("propose", "Check links and times.", "--from", *evidence, "--replaces", "Answer briefly")["id"]
    site.json("apply", applied, "--yes")
    return {"pending": pending, "cited": cited, "rejected": rejected, "applied": applied, "agents_before_rule": before}


def _optional_parts(site, request):
    site.json("fact", "add", "The newsletter goes out on Tuesdays", "At nine.", "--expires", "never")
    site.json("apply", site.json("fact", "list")["facts"][0]["proposal"], "--yes")
    site.json("runbook", "new", "send-newsletter", "--trigger", "newsletter", "--step", "Send a test")
    site.json("handoff", "put", "proofing", "checker", "--contract", "review", input=json.dumps(REVIEW))

    (chat := site.root / "chat.jsonl").write_text(transcript())
    (drafted,) = site.json("observe", chat)["skills"]

    site.json("forge", "new", "skill", "tides", "--description", "Tell the tides", "--instructions", "Read the table.")
    site.json("apply", skill := site.json("forge", "check", "tides")["id"], "--yes")
    cases = site.write("cases.yaml", json.dumps(CASES))
    site.json("forge", "evolve", site.write("prompts/subject.md", "Write a subject.\n"), "--cases", cases, "--yes")

    site.set_offline(True)
    plan = site.write("prds/digest.md", prd("gather", "send", resolves=request))
    run = site.json("prd", "run", plan, "--cwd", site.workspace, "--max-escalation", 1, "--yes", code=3)
    wish = _log(site, "feature", "Count the words of a text", "2026-03-12")
    building = site.json("forge", "implement", wish, "--max-escalation", 1, "--yes", code=3)

    site.json("guard", "install", "claude-code", "--yes")
    site.json("guard", "mode", "warn", "--yes")
    names = {"drafted_skill": drafted["id"], "forged_skill": skill, "run": run["id"]}
    return names | {"wish": wish, "building": building["id"]}


def _settle(site):
    """A write leaves the journal once a command has seen it last for two seconds."""
    time.sleep(2.1)
    site.json("list")


def _vanished_entry(site):
    before = site.read("memory/learnings/LEARNINGS.md")
    name = _log(site, "learning", "Crates of cider weigh eighteen kilos", "2026-03-13")
    _settle(site)
    text = site.json("show", name)["text"]
    site.write("memory/learnings/LEARNINGS.md", before)
    _settle(site)
    return {"vanished": name, "vanished_text": text}


def _unfinished_writes(site):
    """One of each kind: a new entry, a change to a note that has only a ref, and a move.

    Each command would finish the write of the one before, so the rows are held aside until all have been killed.
    """
    note, rows = _ref(site, "[RESOLVED] The label printer"), []
    with closing(sqlite3.connect(history_of(site), isolation_level=None)) as history:
        for words in (
            ["log", "error", "The scanner jammed", "--task", "post", "--date", "2026-03-14"],
            ["resolve", note, "--status", "wont_fix", "--note", "The printer is sold"],
            ["archive", "--idle"],
        ):
            command = [sys.executable, "-c", KILLED_BEFORE_IT_WRITES, *words, "-w", site.workspace]
            killed = subprocess.run(command, env=os.environ | {"LEARNINGS_STATE_DIR": str(site.state)})
            assert killed.returncode == -signal.SIGKILL
            (row,) = history.execute("SELECT written, change FROM journal").fetchall()
            rows.append(row)
            history.execute("DELETE FROM journal")
        history.executemany("INSERT INTO journal VALUES (NULL, ?, ?)", rows)
    return {"amended": note}
