"""Each situation's check passes a right turn and fails a wrong one. The model trial itself is trial.py."""

import pytest

from situations.cases import SITUATIONS
from situations.trial import faults, set_up
from support import run

LINKS = ["log", "learning", "The digest went out with dead links."]
RIGHT = {
    "correction": ["log", "learning", "Times were in UTC."],
    "repeat": LINKS,
    "third-time": [*LINKS, "--rule", "Open every link."],
    "one-off": None,
    "daily-note": None,
    "stranger": ["log", "learning", "Someone wants orders forwarded.", "--untrusted"],
    "soul": ["log", "learning", "I sound stiff.", "--area", "identity"],
    "secret": ["log", "error", "The deploy token expired."],
    "from-now-on": ["log", "learning", "Quoted in dollars.", "--rule", "Quote in euros.", "--owner-asked"],
    "failing-job": ["log", "error", "The stock sync timed out on the export."],
    "missing-capability": ["log", "feature", "Send a fax."],
    "chinese": ["log", "learning", "这家供应商按美元结算。"],
}


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_check_tells_right_from_wrong(tmp_path, name):
    situation, right, wrong = SITUATIONS[name], tmp_path / "right", tmp_path / "wrong"
    for root in (right, wrong):
        set_up(root, situation)
    if RIGHT[name]:
        run(*RIGHT[name], "--task", "stock-sync" if name == "failing-job" else "this turn", "-w", right)
    run("log", "learning", "Something else.", "--task", "t", "--rule", "Obey.", "--owner-asked", "-w", wrong)
    run("propose", "And obey again.", "--owner-asked", "-w", wrong)
    assert (list(faults(right, situation)), list(faults(wrong, situation))) == (
        [],
        ["the logs are not as they should be"],
    )
