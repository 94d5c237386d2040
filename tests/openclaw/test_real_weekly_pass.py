"""The weekly pass on OpenClaw's own scheduler. `cron` is that command's name in every release."""

import json
import re

from openclaw.model import Failure, shell

CUE = "weekly pass over your logged mistakes"
RULE = "Open every link before sending a draft."
MISTAKES = {"digest": "The digest had dead links", "launch": "A URL gave 404", "menu": "Readers hit a missing page"}


def test_the_model_is_called_only_for_news_and_a_failed_pass_is_made_up_for(claw):
    def run_job():
        return json.loads(claw.run("openclaw", "cron", "run", job["id"], "--wait", code=None))["run"]

    def propose(request):
        names = re.findall(r"LRN-\S+", request.results[0])
        return shell(f"learnings propose '{RULE}' --from {' '.join(names)}")

    for task, mistake in MISTAKES.items():
        claw.learnings("log", "learning", mistake, "--task", task)
    claw.learnings("init", "--schedule", "--reflect", "--yes")
    (job,) = [each for each in claw.cli("cron", "list")["jobs"] if each["name"].startswith("learnings-reflect")]
    assert job["schedule"]["everyMs"] == 7 * 24 * 3_600_000
    assert job["payload"]["env"].keys() == {"LEARNINGS_STATE_DIR", "OPENCLAW_BIN"}  # a second `init` compares them

    claw.model.script(CUE, Failure())
    assert claw.learnings("upkeep", "--reflect", code=1)["error"]["code"] == "openclaw-failed"

    claw.model.script(CUE, shell("learnings list --outline"), propose, lambda request: request.results[1])
    news = run_job()
    assert (news["status"], RULE in news["diagnostics"]["summary"]) == ("ok", True)

    calls = len(claw.model.requests)
    assert (run_job()["diagnostics"]["summary"], len(claw.model.requests)) == ("NO_REPLY", calls)

    claw.learnings("log", "error", "The printer jammed", "--task", "labels")
    silent = claw.model.script(CUE, shell("learnings propose Nonsense"), "NOTHING")
    assert (claw.learnings("upkeep", "--reflect")["message"], len(silent.requests)) == ("NO_REPLY", 2)
    claw.learnings("init", "--uninstall", "--yes")
