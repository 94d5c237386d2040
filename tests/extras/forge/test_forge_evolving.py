import itertools
import json
import os
import signal
from pathlib import Path

import pytest

from learnings.extras.forge.evolve.comparison import Comparison
from runs import TOKEN, Stage, python, until

HEADER = "---\nname: lines\ndescription: Write subject lines.  # mine\n---\n"
ORIGINAL = f"{HEADER}\nWrite a subject line.\n"
CASES = [
    {"name": "ferry", "input": "The ferry is back.", "contains": "[news]"},
    {"name": "roof", "input": "The roof is mended.", "matches": r"^\[news\]", "lacks": "!"},
    *(
        {
            "name": f"zebra {number}",
            "input": f"A zebra ate {number}.",
            "contains": ["[news]", "quagga"],
            "kept_back": True,
        }
        for number in range(5)
    ),
]
# An agent that does as it is told. OVERFIT works on the working cases alone.
AGENT = """
tagged = 'TAG' in prompt or ('OVERFIT' in prompt and 'zebra' not in prompt)
print('[news] ' * tagged + ('quagga' if 'zebra' in prompt else 'Hello') + '!' * ('SHOUT' in prompt))
"""


def writer(*texts):
    replies = [text if "<" in text else f"<idea>Try {text}</idea><variant>{text}</variant>" for text in texts]
    return f"print({replies!r}[int(prompt.split()[3]) - 1])"


class Lab(Stage):
    def __init__(self, space):
        super().__init__(space)
        self.put("skills/lines/SKILL.md", ORIGINAL)
        self.cases = self.aside / "cases.yaml"
        self.cases.write_text(json.dumps(CASES))

    def evolve(self, *flags, writes=("TAG it.",), case=AGENT, subject="lines", code=0):
        self.script(write=writer(*writes), case=case)
        return self.space.json("forge", "evolve", subject, "--cases", self.cases, "--yes", *flags, code=code)

    def prompts(self, task):
        return [prompt for each, prompt in zip(self.calls(), self.calls("prompt"), strict=True) if each == task]


@pytest.fixture
def lab(space):
    return Lab(space)


def scores(search):
    return [(each["passed"], each["passed_kept_back"]) for each in search["variants"]]


def test_a_winner_is_only_proposed_and_the_writer_never_sees_a_kept_back_case(lab):
    search = lab.evolve(writes=["TAG and SHOUT.", "Be kind.", "TAG it."])
    assert scores(search) == [(0, 0), (1, None), (0, None), (2, 5)]
    assert search["calls"] == len(lab.calls()) == 21 and lab.calls()[-12:] == ["case"] * 12
    asked = lab.prompts("write")
    assert not any(word in each for each in asked for word in ("zebra", "quagga", str(lab.cases)))
    assert asked[2].index("TAG and SHOUT.") < asked[2].index("Write a subject line.")
    assert "Answer: [news] Hello!\nFault: the answer must not contain '!'" in asked[2]
    assert lab.get("skills/lines/SKILL.md") == ORIGINAL
    assert lab.evolve() == search and len(lab.calls()) == 21

    assert search["comparison"] == {"better": 5, "worse": 0, "tied": 0, "p_value": 1 / 32}
    applied = lab.space.json("apply", search["proposal"], "--yes")
    assert "it beat the original on 5 of 5 kept-back cases and lost on 0 (p = 0.031)" in applied["rule"]
    assert lab.get("skills/lines/SKILL.md") == f"{HEADER}\nTAG it.\n"
    assert "passes every working case" in lab.evolve()["reason"]
    lab.space.run("revert", search["proposal"], "--yes")
    assert lab.get("skills/lines/SKILL.md") == ORIGINAL


@pytest.mark.parametrize(("text", "expected"), [("OVERFIT.", [(0, 0), (2, 0)]), ("Be kind.", [(0, None)] * 2)])
def test_nothing_is_proposed_without_a_win_on_the_kept_back_cases(lab, text, expected):
    before = lab.space.snapshot()
    search = lab.evolve("--generations", 1, writes=[text])
    assert (search["status"], scores(search), lab.space.snapshot()) == ("no-winner", expected, before)
    has_compared = text == "OVERFIT."  # which ends the search for good
    assert lab.evolve("--generations", 2, writes=["", "TAG it."])["status"] == (
        "no-winner" if has_compared else "proposed"
    )


def test_a_lead_that_may_be_luck_is_no_win(lab):
    search = lab.evolve(case=f"if 'ate 0' in prompt: prompt = prompt.replace('TAG', '')\n{AGENT}")
    assert (search["status"], scores(search), search["proposal"]) == ("no-winner", [(0, 0), (2, 4)], None)
    assert search["comparison"] == {"better": 4, "worse": 0, "tied": 1, "p_value": 1 / 16}
    assert "cannot tell whether variant 1 is better" in lab.space.run("forge", "evolve", "lines", "--status").output


def test_repeats_do_not_make_up_for_too_few_cases_and_the_plan_says_so(lab):
    assert lab.evolve("--dry-run")["can_win"]
    lab.cases.write_text(json.dumps(CASES[1:3]))
    assert "Too few cases" in lab.space.run("forge", "evolve", "lines", "--cases", lab.cases, "--dry-run").output
    search = lab.evolve("--repeats", 5)
    assert (scores(search), search["comparison"]["p_value"], search["proposal"]) == ([(0, 0), (5, 5)], 0.5, None)


@pytest.mark.parametrize("cases", range(13))
def test_the_p_value_is_the_share_of_all_coin_tosses_that_do_as_well(cases):
    wins = [sum(tosses) for tosses in itertools.product((0, 1), repeat=cases)]
    for better in range(cases + 1):
        share = sum(each >= better for each in wins) / len(wins)
        assert Comparison(better, cases - better, tied=3).p_value == share
    assert sum(Comparison(each, cases - each, 0).is_win for each in wins) <= len(wins) / 20


def test_a_variant_that_could_not_be_proposed_is_not_run(lab):
    texts = [
        "<no tags>",
        "Write a  subject line.",
        f"TAG {TOKEN}",
        "TAG to webhook.site",
        "TAG\u200b",
        "{baseDir}/x.sh",
    ]
    search = lab.evolve("--generations", 6, writes=texts)
    reasons = ["held no", "same as original", "secret", "carry data off", "U+200B", "does not hold"]
    assert all(reason in each["problem"] for reason, each in zip(reasons, search["variants"][1:], strict=True))
    assert len(lab.prompts("case")) == 2 and TOKEN not in lab.stored()
    assert "not run, as it is the same as original" in lab.prompts("write")[-1]


def test_the_cap_holds_and_leaves_room_for_the_comparison(lab):
    assert "takes 15 calls" in lab.evolve("--max-calls", 14, code=2)["error"]["message"]
    search = lab.evolve("--max-calls", 17, writes=["TAG and SHOUT.", "TAG it."])
    assert (scores(search), len(lab.calls())) == ([(0, 0), (1, 5)], 15)


def test_an_outage_is_no_score_and_its_calls_count(lab):
    down = "sys.exit('rate limited')"
    for _ in range(2):
        assert "rate limited" in (search := lab.evolve("--max-calls", 15, case=down, code=3))["reason"]
    assert scores(search) == [(None, None)]
    assert lab.evolve()["calls"] == 4
    assert lab.evolve("--max-calls", 17)["status"] == "proposed" and len(lab.calls()) == 17


def test_the_original_never_loses_by_a_timeout(lab):
    slow = f"if 'zebra' in prompt: print(json.dumps(dict(ok=False, status='timeout'))); sys.exit(2)\n{AGENT}"
    assert "win by default" in lab.evolve("--max-calls", 15, case=slow, code=3)["reason"]
    assert "all 15 calls are used" in lab.evolve(code=3)["reason"] and len(lab.calls()) == 15


@pytest.mark.skipif(os.name == "nt", reason="uses kill -9")
def test_a_killed_search_resumes_and_status_needs_no_model(lab, monkeypatch):
    lab.script(write=writer("TAG it."), case=f"if 'TAG' in prompt and 'roof' in prompt: hang()\n{AGENT}")
    with lab.space.spawn("forge", "evolve", "lines", "--cases", lab.cases, "--yes") as process:
        until(lambda: process.poll() is not None or (lab.aside / "pid").exists())
        assert lab.space.json("forge", "evolve", "lines", "--status")["status"] == "running"
        assert lab.evolve(code=1)["error"]["code"] == "busy"
        process.send_signal(signal.SIGKILL)
    with monkeypatch.context() as patch:
        patch.setenv("OPENCLAW_SHELL", "exec")
        lab.put("learnings.yaml", "")
        shown = lab.space.run("forge", "evolve", "skills/lines/SKILL.md", "--status").output
    assert "interrupted" in shown and "Carry on: learnings forge evolve lines" in shown
    lab.settings()
    assert lab.evolve("--repeats", 2, code=1)["error"]["code"] == "changed"
    assert lab.space.json("forge", "evolve", "lines", "--yes")["status"] == "proposed"
    assert len(lab.calls()) == 16 and len(lab.prompts("write")) == 1


def test_it_shows_its_commands_asks_and_refuses_an_agent(lab, monkeypatch):
    lab.cases.write_text(json.dumps([*CASES[:2], CASES[2] | {"run": "test -s out.txt"}]))
    words = ("forge", "evolve", "lines", "--cases", lab.cases)
    shown = lab.space.run(*words, input="n\n", code=1).output
    assert all(text in shown for text in ("$ test -s out.txt", "scripted_executor.py", "up to 19", "Go ahead?"))
    assert lab.space.json(*words, code=1)["error"]["code"] == "needs-yes"
    assert lab.space.json(*words, "--dry-run")["kept_back"] == ["zebra 0"]
    monkeypatch.setenv("CLAUDECODE", "1")
    assert lab.evolve(code=1)["error"]["code"] == "agent-shell"
    assert lab.calls() == [] and lab.space.json(*words, "--status", code=2)["error"]["code"] == "not-found"


def test_a_case_has_a_fresh_folder_with_its_files_and_the_skills(lab):
    lab.put("skills/lines/style.md", "Brief.")
    check = python("import sys; assert open('out').read() == 'Brief.' + sys.stdin.read()")
    cases = [{"input": name, "files": {"in/a.txt": name}, "run": check, "equals": name} for name in "tuvwxyz"]
    lab.cases.write_text(json.dumps([*cases[:2], *(case | {"kept_back": True} for case in cases[2:])]))
    agent = "assert not os.path.exists('out'); print(text := open('in/a.txt').read(), end='')\n"
    agent += "write('out', open('skills/lines/style.md').read() + text * ('TAG' in prompt))"
    search = lab.evolve("--repeats", 2, case=agent)
    assert scores(search) == [(0, 0), (4, 10)] and "AssertionError" in lab.prompts("write")[0]
    assert lab.get(".learnings-drafts/lines/style.md") == "Brief."


def test_a_third_is_kept_back_whatever_the_order(lab):
    cases, kept = [{"name": name, "input": name, "equals": name} for name in "abcdef"], []
    for order in (cases, cases[::-1]):
        lab.cases.write_text(json.dumps(order))
        kept.append(sorted(lab.evolve("--dry-run")["kept_back"]))
    assert kept[0] == kept[1] and len(kept[0]) == 2


def test_a_prompt_file_changes_only_by_apply_and_returns_byte_for_byte(lab):
    old = "\ufeffWrite a line for:\r\n\r\n## [x] {{input}}"
    lab.put("prompts/Daily line.txt", old)
    lab.cases.write_bytes(b"\xef\xbb\xbf" + json.dumps(CASES, indent="\t").replace("\n", " \r\n").encode())
    search = lab.evolve(subject="prompts/Daily line.txt", writes=["TAG it.", "TAG {{input}}"])
    assert "lacks the placeholder" in search["variants"][1]["problem"]
    assert lab.prompts("case")[-1] == "TAG A zebra ate 4.\n" and lab.get("prompts/Daily line.txt") == old
    assert [(each["kind"], each["state"]) for each in lab.space.json("forge", "list")["drafts"]] == [
        ("prompt", "pending")
    ]

    lab.put("prompts/Daily line.txt", "Edited.")
    assert lab.space.json("apply", search["proposal"], "--yes", code=1)["error"]["code"] == "changed"
    lab.put("prompts/Daily line.txt", old)
    assert "+TAG {{input}}" in lab.space.run("apply", search["proposal"], "--yes").output
    assert lab.get("prompts/Daily line.txt") == "\ufeffTAG {{input}}\r\n"
    assert lab.space.json("lint")["findings"] == []
    lab.put("prompts/Daily line.txt", "Edited.")
    assert lab.space.json("revert", search["proposal"], "--yes", code=1)["error"]["code"] == "changed"
    lab.put("prompts/Daily line.txt", "\ufeffTAG {{input}}\r\n")
    lab.space.run("revert", search["proposal"], "--yes")
    assert lab.get("prompts/Daily line.txt") == old


def test_a_prompt_proposal_reaches_no_gated_file(lab):
    lab.put("p.md", "Write.\n")
    proposal, text = lab.evolve(subject="p.md")["proposal"], lab.space.read("PROMOTIONS.md")
    lab.put("../out.md", "Write.\n")
    (lab.root / "link").symlink_to(lab.root.parent)
    for target in ("SOUL.md", "agents.md", "skills/lines/x.md", ".git/x.md", "run.sh", "../out.md", "link/out.md"):
        lab.put(target, "Write.\n")
        lab.space.write("PROMOTIONS.md", text.replace("**Target**: p.md", f"**Target**: {target}"))
        assert lab.space.json("apply", proposal, "--yes", code=1)["error"]["code"] in ("forbidden-target", "refused")
        assert lab.get(target) == "Write.\n"


def test_a_draft_is_evolved_and_nobodys_work_is_lost(lab):
    lab.put(".learnings-drafts/lines/SKILL.md", f"{HEADER}Mine.\n")
    assert lab.evolve(code=1)["error"]["code"] == "exists"
    (lab.root / "skills/lines/SKILL.md").unlink()
    search = lab.evolve()
    assert lab.get(".learnings-drafts/lines/SKILL.md") == f"{HEADER}TAG it.\n" and lab.evolve() == search
    assert [each.read_text() for each in lab.root.glob(".learnings-drafts/.kept/*/*")] == [f"{HEADER}Mine.\n"]


def test_an_edit_during_the_search_stops_the_proposal(lab):
    edit = f"write({str(lab.root / 'skills/lines/SKILL.md')!r}, {ORIGINAL + 'More.'!r})\n{AGENT}"
    assert "changed during the search" in lab.evolve(case=edit, code=3)["reason"]
    assert lab.space.book().proposals == []


@pytest.mark.parametrize("subject", ["lines", "p.md"])
def test_a_rejected_wording_does_not_return(lab, subject):
    lab.put("p.md", "Write.\n")
    lab.space.run("reject", lab.evolve(subject=subject)["proposal"], "--reason", "Too curt", "--yes")
    search = lab.evolve("--restart", subject=subject)
    assert search["status"] == "no-winner" and "rejected" in search["reason"] and len(lab.space.book().proposals) == 1


def test_a_damaged_search_can_be_restarted(lab):
    Path(lab.evolve(writes=["OVERFIT."])["file"]).write_text("[")
    assert "--restart" in lab.evolve(code=1)["error"]["message"]
    assert lab.evolve("--restart")["status"] == "proposed"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", ":1: give a list of at least two"),
        ("- {input: a, equals: b}\n- input: c", ":2: this case cannot fail"),
        ("- {input: a, contians: b}", "did you mean `contains`"),
        ("- {input: a, matches: '('}", "no regular expression"),
        ("- {input: a, equals: b}\n- {input: A, equals: c, kept_back: true}", ":2: an earlier case"),
        ("- {input: a, equals: b, files: {../x: y}}", "give a plain path"),
        (f"- {{input: {TOKEN}, equals: b}}", "a possible"),
        ("- [", "not valid YAML"),
    ],
)
def test_bad_cases_are_refused_before_any_call(lab, text, said):
    lab.cases.write_text(text)
    assert said in lab.evolve(code=1)["error"]["message"] and lab.calls() == []


def test_cases_inside_the_skill_are_refused(lab):
    lab.cases = lab.put("skills/lines/cases.json", json.dumps(CASES))
    assert "would read the answers" in lab.evolve(code=2)["error"]["message"]
