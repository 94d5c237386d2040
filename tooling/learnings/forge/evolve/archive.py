"""What is kept of a search: every wording, and how it did. It is saved around every call."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learnings.base.errors import LearningsError
from learnings.base.files import digest
from learnings.base.state import state_folder
from learnings.logs.workspace import Workspace
from learnings.runner.dispatch import TASK_SECONDS
from learnings.runner.routing import DEFAULT
from learnings.runner.store import put

VERSION = 1
ENDED = ("proposed", "no-winner")


@dataclass
class Options:
    cases: str = ""
    generations: int = 5
    most_calls: int = 100
    repeats: int = 1
    writer: str = DEFAULT
    executor: str = DEFAULT
    task_seconds: int = TASK_SECONDS


@dataclass
class Result:
    case: str
    answer: str
    failures: list[str]


@dataclass
class Variant:
    text: str
    idea: str = ""
    problem: str = ""  # why it was not run
    results: list[Result] = field(default_factory=list)
    final: list[Result] = field(default_factory=list)  # on the kept-back cases


@dataclass
class Search:
    kind: str
    name: str
    options: Options
    basis: str  # a hash of all that the scores depend on, besides the wording
    working_runs: int  # of each wording: cases times repeats
    final_runs: int
    variants: list[Variant]  # the original first
    status: str = "running"  # then one of ENDED, halted or interrupted
    reason: str = ""
    proposal: str = ""
    calls: int = 0
    tokens: int | None = None
    cost: float | None = None
    version: int = VERSION

    def ranked(self) -> list[Variant]:
        """Those that ran every working case, the best first. In a tie the original leads, and then the shorter."""
        scored = [each for each in self.variants if len(each.results) == self.working_runs]
        return sorted(scored, key=lambda each: (-passes(each.results), each is not self.variants[0], len(each.text)))

    def label(self, variant: Variant) -> str:
        number = next(index for index, each in enumerate(self.variants) if each is variant)
        return f"variant {number}" if number else "original"

    def calls_for(self, generations: int) -> int:
        """From the start to the end, if no call fails."""
        return self.working_runs + generations * (1 + self.working_runs) + 2 * self.final_runs


def passes(results: list[Result]) -> int:
    return sum(not each.failures for each in results)


def forge_state(workspace: Workspace, command: str, name: str) -> Path:
    if not (state := state_folder(workspace.root)):
        raise LearningsError("write-failed", "the state folder cannot be written; set LEARNINGS_STATE_DIR to another")
    return state / command / digest(name)


def file_of(workspace: Workspace, name: str) -> Path:
    return forge_state(workspace, "evolve", name) / "search.json"


def save(workspace: Workspace, search: Search) -> None:
    put(file_of(workspace, search.name), json.dumps(asdict(search), indent=1).encode())


def load(workspace: Workspace, name: str) -> Search | None:
    if not (path := file_of(workspace, name)).exists():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise LearningsError("newer-run", f"{path} is from another version of learnings; use that, or --restart")
        variants = [
            Variant(**each | {key: [Result(**one) for one in each[key]] for key in ("results", "final")})
            for each in data["variants"]
        ]
        return Search(**data | {"options": Options(**data["options"]), "variants": variants})
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise LearningsError("damaged", f"{path} is damaged ({error}); add --restart") from error
