"""Run every command with --json, and note how it answered. Dates count back from today.

A released case is known by its name, so add cases and leave the existing ones as they are.
"""

import json
import subprocess
import sys
from datetime import date, timedelta

from released.invented import AGENTS, CASES, REVIEW, entry, prd, transcript
from released.surface import shape

AGENT_SHELL = {"OPENCLAW_SHELL": "exec"}
DEAD_LINKS = "The newsletter went out with dead links"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4
RULE = "Open every link in a draft before you send it."


class Tour:
    def __init__(self, site):
        self.site, self.answers = site, {}
        site.write("AGENTS.md", AGENTS)
        site.write("memory/learnings/LEARNINGS.md", "# Learnings\n\n")

    def __call__(self, case, *words, input=None, env=None, **shaping):
        result = self.site.invoke(*words, input=input, env=env)
        return self.note(case, result.exit_code, result.stdout, **shaping)

    def note(self, case, exit_code, output, **shaping):
        assert case not in self.answers
        answer = json.loads(output)
        self.answers[case] = {"exit": exit_code, "json": shape(answer, **shaping)}
        return answer

    def log_error(self, summary=DEAD_LINKS, days=(20, 18, 16), tasks=("digest", "launch", "digest"), flags=()):
        """One sighting for each number of days ago. Gives the entry's ID."""
        for days_ago, task in zip(days, tasks, strict=True):
            logged = self.site.json("log", "error", summary, "--task", task, "--date", ago(days_ago), *flags)
        return logged["id"]


def ago(days):
    return date.today() - timedelta(days=days)


def written(prefix, days_ago, summary, *metadata, **fields):
    return entry(f"{prefix}-{ago(days_ago):%Y%m%d}-001", summary, *metadata, **fields)


def logging(ask, site):
    error = ["log", "error", DEAD_LINKS, "--area", "mail", "--key", "mail.links", "--error", "404 /blog/old"]
    first = ask("log: new", *error, "--task", "digest", "--date", ago(9))["id"]
    ask("log: again", *error, "--task", "launch", "--date", ago(8))
    ask("log: ready, with a rule", *error, "--task", "digest", "--date", ago(7), "--rule", RULE)
    ask("log: another kind", "log", "learning", DEAD_LINKS, "--task", "post", "--key", "mail.links")
    ask("log: similar", "log", "error", "The newsletter went out with dead images", "--task", "post", "--dry-run")
    other = site.json("log", "error", "Two URLs were broken", "--task", "mail")["id"]
    ask("log: same as", "log", "error", "Two URLs were broken", "--task", "mail", "--same-as", first)
    ask("log: secret", "log", "error", f"Login failed with {TOKEN}", "--task", "a", "--dry-run")
    ask("log: no task", "log", "error", "It broke")
    ask("log: unknown flag", "log", "error", "It broke", "--task", "a", "--no-such-flag")
    ask("separate", "separate", first, other)
    ask("separate: itself", "separate", first, first)
    ask("fold", "fold", first, other)
    ask("fold: unknown", "fold", first, "ERR-20200101-ZZZ")
    ask("resolve", "resolve", other, "--note", "Mended")
    ask("resolve: snooze", "resolve", first, "--until", ago(-5), "--dry-run")
    ask("resolve: before", "resolve", "--before", ago(-1), "--dry-run")
    ask("resolve: pattern", "resolve", first, "--pattern")
    ask("resolve: unknown", "resolve", "ERR-20200101-ZZZ")
    stranger = site.json("log", "learning", "Parcels are free on Fridays", "--task", "chat", "--untrusted")["id"]
    ask("resolve: confirm", "resolve", stranger, "--confirm")
    site.write("memory/learnings/FEATURE_REQUESTS.md", written("FEAT", 90, "Print labels", status="resolved"))
    ask("archive: dry run", "archive", "--dry-run")
    ask("archive", "archive")
    ask("archive: bad number", "archive", "--idle", "soon")


def reading(ask, site):
    name = ask.log_error(flags=["--area", "mail", "--key", "mail.links"])
    site.write("memory/learnings/LEARNINGS.md", written("LRN", 5, "Open links first", f"See Also: {name}"))
    site.write("memory/learnings/corrections.md", f"# Corrections\n\n- {ago(4)}: Members want prices with tax.\n")
    ask("list", "list")
    ask("list: bad filter", "list", "--since", "whenever")
    ask("show", "show", name)
    ask("show: unknown", "show", "ERR-20200101-ZZZ")
    ask("search", "search", "dead", "links")
    ask("search: no hits", "search", "zeppelin")
    ask("search: no words", "search")
    ask("patterns", "patterns", "--all")
    ask("review: a doubtful pair", "review", "--all")
    ask("patterns: bad state", "patterns", "--state", "odd")
    ask("brief", "brief", "send the newsletter without dead links")
    ask("brief: nothing", "brief", "zeppelin")
    ask("mcp", "mcp", "--foundry")
    (site.workspace / "memory/learnings/binary.md").write_bytes(bytes(range(32)) * 50)
    ask("list: a skipped file", "list")
    site.write("learnings.yaml", "no_such_key: 1\n")
    ask("list: bad settings", "list")


def linting(ask, site):
    ask.log_error()
    ask("lint: clean", "lint")
    site.json("propose", RULE, "--from", site.json("list")["entries"][0]["id"])
    ask("lint: a proposal waits", "lint")
    ask("lint: explain", "lint", "--explain", "duplicate-id")
    ask("lint: unknown rule", "lint", "--select", "no-such-rule")
    site.write("memory/learnings/LEARNINGS.md", dangling := written("LRN", 5, "Tides", "See Also: LRN-20200101-ZZZ"))
    ask("lint: a warning", "lint")
    ask("lint: strict", "lint", "--strict")
    site.write("memory/learnings/LEARNINGS.md", dangling + written("LRN", 5, "Ferries leave on the hour"))
    ask("lint: fix, dry run", "lint", "--fix", "--dry-run")
    ask("lint: fix", "lint", "--fix")
    site.write("memory/learnings/FEATURE_REQUESTS.md", written("FEAT", 5, f"Log in with {TOKEN}"))
    ask("lint: an error", "lint")


def recovering(ask, site):
    site.write("memory/learnings/ERRORS.md", written("ERR", 5, "The backup failed") + written("ERR", 4, "Mail bounced"))
    first, second = (each["id"] for each in site.json("list")["entries"])
    site.write("memory/learnings/ERRORS.md", "# Errors\n")
    ask("lint: vanished", "lint")
    ask("recover", "recover", first)
    ask("recover: forget, by an agent", "recover", "--forget", "--yes", env=AGENT_SHELL)
    ask("recover: forget", "recover", second, "--forget", "--yes")


def approving(ask, site):
    evidence = ask.log_error()
    ask("propose: forbidden target", "propose", RULE, "--from", evidence, "--target", "SOUL.md")
    ask("propose: unsafe text", "propose", "Open \u202e every link.", "--from", evidence)
    name = ask("propose", "propose", RULE, "--from", evidence, "--replaces", "Answer briefly")["id"]
    ask("propose: again", "propose", RULE, "--from", evidence, "--replaces", "Answer briefly")
    ask("show: a proposal", "show", name)
    ask("list: proposals", "list", "--kind", "proposal")
    ask("apply: by an agent", "apply", name, "--yes", env=AGENT_SHELL)
    ask("apply: unasked", "apply", name)
    ask("apply: no proposal", "apply", evidence, "--yes")
    ask("revert: not applied", "revert", name, "--yes")
    ask("apply: dry run", "apply", name, "--dry-run")
    ask("apply: elsewhere", "apply", name, "--elsewhere", "the cron prompt", "--dry-run")
    ask("apply", "apply", name, "--yes")
    ask("revert: by an agent", "revert", name, "--yes", env=AGENT_SHELL)
    ask("revert: dry run", "revert", name, "--dry-run")
    site.write("AGENTS.md", site.read("AGENTS.md").replace("every link", "each link") + "\nBe kind.\n")
    ask("review: drift", "review", "--all")
    ask("baseline: by an agent", "baseline", "--yes", env=AGENT_SHELL)
    ask("baseline", "baseline", "--yes")
    site.write("AGENTS.md", site.read("AGENTS.md").replace("each link", "every link"))
    ask("revert", "revert", name, "--yes")
    once = ask.log_error("The printer jammed", [3], ["print"])
    ask("propose: not ready", "propose", "Check the tray.", "--from", once)
    asked = ask("propose: owner asked", "propose", "Check the tray.", "--from", once, "--owner-asked")["id"]
    ask("reject: no reason", "reject", asked, "--yes")
    ask("reject: by an agent", "reject", asked, "--reason", "Slow", "--yes", env=AGENT_SHELL)
    ask("reject", "reject", asked, "--reason", "Slow", "--yes")
    ask("propose: already rejected", "propose", "Check the tray.", "--from", once, "--owner-asked")


def reviewing(ask, site):
    ruled = ask.log_error()
    rule = site.json("propose", RULE, "--from", ruled)["id"]
    site.json("apply", rule, "--yes")
    ask("review: a new rule", "review", "--all")
    log = "memory/learnings/PROMOTIONS.md"
    site.write(log, site.read(log).replace(f": {ago(0)}T", f": {ago(10)}T"))
    ask.log_error(DEAD_LINKS, [2], ["digest"])
    site.json("propose", "Round once.", "--from", ask.log_error("Invoice totals were rounded twice"))
    ask.log_error("Calendar invitations used the wrong time zone")
    ask.log_error("Ask before spending money")  # which AGENTS.md says already
    ask.log_error("The backup disk was not mounted", (6, 5, 4), ["backup"] * 3)
    ask.log_error("The label printer ran out of paper", (6, 5), ("post", "shop"))
    ask.log_error("A member's address was published", [3], ["post"], ["--priority", "critical"])
    ask.log_error("Parcels are said to be free", [3], ["chat"], ["--untrusted"])
    site.write("memory/learnings/LEARNINGS.md", written("LRN", 5, "Tides", "See Also: LRN-20200101-ZZZ"))
    ask("review", "review", "--all")
    ask("review: page", "review", "--html", site.root / "review.html")
    ask("review: digest", "review", "--digest")
    ask("review: two views", "review", "--digest", "--html", site.root / "review.html")
    site.write("memory/learnings/FEATURE_REQUESTS.md", written("FEAT", 90, "Print labels", status="resolved"))
    ask("upkeep", "upkeep")


def setting_up(ask, site):
    ask("doctor: before init", "doctor", "--quick", word_keys=())  # a check's status depends on the machine
    ask("init: dry run", "init", "--dry-run")
    ask("init", "init", "--yes")
    ask("init: again", "init", "--yes")
    ask("init: bad usage", "init", "--to", "42")
    ask("init: schedule, by an agent", "init", "--schedule", "--yes", env=AGENT_SHELL)
    ask("init: schedule, with no host", "init", "--schedule", "--yes")
    ask("doctor: surface", "doctor", "--quick", "--surface", word_keys=())
    ask("init: uninstall", "init", "--uninstall", "--yes")


def observing(ask, site):
    (chat := site.root / "chat.jsonl").write_text(transcript())
    (newer := site.root / "newer.jsonl").write_text('{"type": "session", "version": 999, "id": "a"}\n')
    ask("observe: nothing readable", "observe", newer)
    ask("observe: a skipped file", "observe", chat, newer, "--dry-run")
    (skill,) = ask("observe", "observe", chat)["skills"]
    ask("workflows", "workflows")
    ask("apply: a skill", "apply", skill["id"], "--yes")
    decisions = ask("review: transcripts", "review", "--all")["decisions"]
    (correction,) = [each for each in decisions if each["section"] == "correction"]
    ask("observe: dismiss", "observe", "--dismiss", correction["turn"])
    ask("observe: dismiss, unknown", "observe", "--dismiss", "no-such-turn")


def knowing(ask, site):
    fact = ["fact", "add", "The newsletter goes out on Tuesdays"]
    ask("fact add", *fact, "At nine.", "--tags", "mail", "--source", "the owner", "--expires", ago(-30))
    ask("fact add: changed", *fact, "At ten.")
    ask("fact add: bad type", *fact, "--type", "rumour")
    waiting = ask("fact list", "fact", "list", "--all")["facts"]
    ask("apply: a fact", "apply", waiting[-1]["proposal"], "--yes")
    ask("show: a fact", "show", "fact-0002")
    ask("fact index", "fact", "index")
    decision = site.write("old/docs/adr/0001-post.md", "# Send parcels by post\n\nStatus: accepted\n\nIt is cheap.\n")
    ask("fact import", "fact", "import", decision.parents[2])
    ask("fact import: missing", "fact", "import", site.root / "nowhere")
    runbook = ["runbook", "new", "send-newsletter", "--trigger", "newsletter", "--step", "Send a test"]
    ask("runbook new", *runbook, "--owner", "editor", "--risk", "low", "--rollback", "Say so", "--trap", "Caches")
    ask("runbook new: exists", *runbook)
    trap = ask.log_error(DEAD_LINKS, [2], ["newsletter"])
    ask("runbook show", "runbook", "show", "send-newsletter")
    ask("runbook show: unknown", "runbook", "show", "nothing")
    ask("review: knowledge", "review", "--all")
    ask("runbook update", "runbook", "update", "send-newsletter", "--trap", trap, "--verified")
    ask("runbook list", "runbook", "list")
    ask("search: knowledge", "search", "newsletter")
    ask("brief: knowledge", "brief", "send the newsletter")
    ask("fact retire: by an agent", "fact", "retire", "fact-0002", "--reason", "Moved", "--yes", env=AGENT_SHELL)
    ask("fact retire", "fact", "retire", "fact-0002", "--reason", "Moved", "--yes")


def handing_off(ask, site):
    whole = REVIEW | {"schema": "review.v1", "producedBy": "checker"}
    ask("contract list", "contract", "list")
    ask("contract show", "contract", "show", "handoff")
    ask("contract show: unknown", "contract", "show", "sonnet")
    ask("contract check", "contract", "check", input=json.dumps(whole))
    ask("contract check: broken", "contract", "check", input=json.dumps(whole | {"verdict": "maybe"}))
    ask("contract check: not JSON", "contract", "check", input="{")
    put = ["handoff", "put", "proofing", "checker", "--contract", "review"]
    ask("handoff put", *put, input=json.dumps(REVIEW))
    ask("handoff put: broken", *put, input=json.dumps(REVIEW | {"verdict": "maybe"}))
    ask("handoff get", "handoff", "get", "proofing")
    ask("handoff get: full", "handoff", "get", "proofing", "checker", "--full")
    site.write(".learnings-handoffs/proofing/checker.json", json.dumps(whole | {"verdict": "maybe"}))
    ask("handoff get: invalid", "handoff", "get")


def guarding(ask, site):
    ask("guard install: by an agent", "guard", "install", "claude-code", "--yes", env=AGENT_SHELL)
    ask("guard install: no host", "guard", "install", "openclaw", "--yes")
    ask("guard install", "guard", "install", "claude-code", "--yes")
    write = {"tool_name": "Write", "tool_input": {"file_path": str(site.workspace / "SOUL.md"), "content": "Hello"}}
    ask("guard hook", "guard", "hook", input=json.dumps(write | {"hook_event_name": "PreToolUse"}))
    ask("guard hook: not JSON", "guard", "hook", input="{")
    ask("guard mode", "guard", "mode", "warn", "--yes")
    ask("guard mode: unasked", "guard", "mode", "off")
    ask("guard override", "guard", "override", "chmod-777", "--for", "2h", "--reason", "Setting up", "--yes")
    ask("guard override: bad time", "guard", "override", "chmod-777", "--for", "ever", "--yes")
    ask("guard status", "guard", "status")
    ask("guard uninstall", "guard", "uninstall", "--yes")


def running(ask, site):
    site.configure()
    request = site.json("log", "feature", "Send a weekly digest", "--task", "digest")["id"]
    plan, here = site.write("digest.prd.md", prd("gather", "send", resolves=request)), ["--cwd", site.workspace]
    ask("prd status: no run", "prd", "status")
    ask("prd draft", "prd", "draft", request)
    ask("prd draft: exists", "prd", "draft", request)
    ask("prd list: library", "prd", "list", "--library")
    ask("prd validate", "prd", "validate", plan)
    ask("prd validate: invalid", "prd", "validate", site.write("empty.prd.md", "# PRD: Nothing\n"))
    odd = site.write("odd.prd.md", prd("gather").replace("stage: 1", "stage: 1\nvalidator: test -d .\ncolour: red"))
    ask("prd validate: lenient", "prd", "validate", odd, "--lenient")
    ask("prd plan: lenient", "prd", "plan", odd, "--lenient", *here)
    ask("prd plan", "prd", "plan", plan, *here)
    ask("prd plan: a playbook", "prd", "plan", "audit", "--set", "subject=flyers", "--produces", "out.md", *here)
    ask("prd run: by an agent", "prd", "run", plan, *here, "--yes", env=AGENT_SHELL)
    ask("prd run: unasked", "prd", "run", plan, *here)
    ask("prd run: dry run", "prd", "run", plan, *here, "--dry-run")
    site.set_offline(True)
    ask("prd run: halted", "prd", "run", plan, *here, "--max-escalation", 1, "--yes")
    ask("prd status", "prd", "status")
    ask("prd list", "prd", "list")
    site.set_offline(False)
    ask("prd resume: dry run", "prd", "resume", "--dry-run")
    ask("prd resume", "prd", "resume", "--yes")
    ask("prd run", "prd", "run", site.write("short.prd.md", prd("note")), *here, "--yes")
    ask("prd run: out of scope", "prd", "run", site.write("stray.prd.md", prd("stray")), *here, "--yes")
    # In a process of its own, since the agent answers this task with Ctrl-C to its parent.
    words = ["prd", "run", site.write("cut.prd.md", prd("interrupt")), *here, "-w", site.workspace, "--yes", "--json"]
    cut = subprocess.run([sys.executable, "-m", "learnings", *words], capture_output=True, encoding="utf-8")
    ask.note("prd run: interrupted", cut.returncode, cut.stdout)


def forging(ask, site):
    site.configure()
    manual = site.write("manual/hooks.md", "# Hooks\n\nA hook runs on an event.\n").parent
    ask("forge docs", "forge", "docs", "event", "--in", manual)
    ask("forge docs: a page", "forge", "docs", "hooks.md", "--in", manual)
    ask("forge docs: no host", "forge", "docs", "event")
    skill = ["forge", "new", "skill", "tides", "--description", "Tell the tides"]
    ask("forge new", *skill)
    ask("forge new: exists", *skill)
    ask("forge check: fails", "forge", "check", "tides")
    site.json(*skill, "--instructions", "Read the table.", "--replace")
    name = ask("forge check", "forge", "check", "tides")["id"]
    ask("forge check: unknown", "forge", "check", "nothing")
    ask("apply: a forged skill", "apply", name, "--yes")
    ask("forge new: a plugin", "forge", "new", "plugin", "count", "--description", "Count", "--tool", "count_words")
    ask("forge add", "forge", "add", "tool", "count", "--tool", "count_lines", "--description", "Count lines")
    ask("forge list", "forge", "list")
    ask("revert: a forged skill", "revert", name, "--yes")

    implement = ["forge", "implement", site.json("log", "feature", "Count words", "--task", "essay")["id"]]
    ask("forge implement: by an agent", *implement, "--yes", env=AGENT_SHELL)
    ask("forge implement: dry run", *implement, "--dry-run")
    site.set_offline(True)
    ask("forge implement: halted", *implement, "--max-escalation", 1, "--yes")
    site.set_offline(False)
    ask("forge implement", *implement, "--yes")

    evolve = ["forge", "evolve", site.write("prompts/subject.md", "Write a subject.\n")]
    cases = ["--cases", site.write("cases.yaml", json.dumps(CASES))]
    ask("forge evolve: no search yet", *evolve, "--status")
    ask("forge evolve: by an agent", *evolve, *cases, "--yes", env=AGENT_SHELL)
    ask("forge evolve: dry run", *evolve, *cases, "--dry-run")
    wording = ask("forge evolve", *evolve, *cases, "--yes")["proposal"]
    ask("forge evolve: status", *evolve, "--status")
    ask("apply: a prompt", "apply", wording, "--yes")


_CORE = [logging, reading, linting, recovering, approving, reviewing, setting_up]
_OPTIONAL = [observing, knowing, handing_off, guarding, running, forging]
TOURS = {tour.__name__: tour for tour in _CORE + _OPTIONAL}


def answers(name, site):
    TOURS[name](tour := Tour(site), site)
    return tour.answers
