"""What the tests of the approval gate share."""

from support import recurring

PROBLEM = "The newsletter went out with dead links to the old blog."
RULE = "Open every link in a draft before you send it."
ENTRY = "LRN-20260301-AAA"
NAME = "PROMO-20260316-4FQ"
LINE = f"- {RULE} <!-- {NAME} -->"
AGENTS = "# Assistant\n\n## Habits\n\n- Ask before spending money.\n- Answer briefly.\n"
KILLED_AT = """
import os, sys
from learnings.cli.main import cli
def replace(source, target, replace=os.replace):
    if os.path.basename(target) == sys.argv[1]:
        os.kill(os.getpid(), 9)
    replace(source, target)
os.replace = replace
cli(sys.argv[2:])
"""


def proposal(rule=RULE, name=NAME, evidence=(ENTRY,), replaces="", **fields):
    fields = {"Logged": "2026-03-16T10:00:00Z", "Status": "pending", "Target": "AGENTS.md"} | fields
    head = "".join(f"**{label}**: {value}\n" for label, value in fields.items())
    replaced = f"### Replaces\n{replaces}\n\n" * bool(replaces)
    cited = "".join(f"- {each}\n" for each in evidence)
    return f"## [{name}] rule\n\n{head}\n### Proposed Change\n{rule}\n\n{replaced}### Evidence\n{cited}\n---\n\n"


def ready(space, *proposals, agents=AGENTS):
    """A ready pattern and these proposals. Returns AGENTS.md."""
    space.write("LEARNINGS.md", recurring(PROBLEM))
    if proposals:
        space.write("PROMOTIONS.md", *proposals)
    if agents is not None:
        (space.root / "AGENTS.md").write_bytes(agents if isinstance(agents, bytes) else agents.encode())
    return space.root / "AGENTS.md"


def refusal(space, *words):
    """The error of a command that must change no byte."""
    before = space.snapshot()
    error = space.json(*words, code=1)["error"]
    assert space.snapshot() == before
    return error


def status(space, name=NAME):
    return space.book().find(name).status


def findings(space):
    return [found["rule"] for found in space.json("lint", code=None)["findings"]]


def decisions(space):
    return space.json("review", "--all")["decisions"]
