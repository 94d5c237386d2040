"""What is kept of a search: every wording, and how it did. It is saved around every call."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from learnings.base.errors import LearningsError
from learnings.base.files import hash_content
from learnings.base.state import make_state_folder
from learnings.extras.prd.dispatch import TASK_SECONDS
from learnings.extras.prd.routing import DEFAULT
from learnings.extras.prd.store import write_file
from learnings.logs.workspace import Workspace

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
        return sorted(
            scored, key=lambda each: (-count_passes(each.results), each is not self.variants[0], len(each.text))
        )

    def label(self, variant: Variant) -> str:
        number = next(index for index, each in enumerate(self.variants) if each is variant)
        return f"variant {number}" if number else "original"

    def calls_for(self, generations: int) -> int:
        """From the start to the end, if no call fails."""
        return self.working_runs + generations * (1 + self.working_runs) + 2 * self.final_runs


def count_passes(results: list[Result]) -> int:
    return len([result for result in results if not result.failures])


def locate_forge_state(workspace: Workspace, command: str, name: str) -> Path:
    """The folder, under the state folder, in which this command keeps its work on `name`."""
    if not (state := make_state_folder(workspace.root)):
        raise LearningsError("write-failed", "the state folder cannot be written; set LEARNINGS_STATE_DIR to another")
    return state / command / hash_content(name)


def locate_search_file(workspace: Workspace, name: str) -> Path:
    return locate_forge_state(workspace, "evolve", name) / "search.json"


def save_search(workspace: Workspace, search: Search) -> None:
    write_file(locate_search_file(workspace, search.name), json.dumps(asdict(search), indent=1).encode())


def load_search(workspace: Workspace, name: str) -> Search | None:
    path = locate_search_file(workspace, name)
    if not path.exists():
        return None
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise LearningsError("newer-run", f"{path} is from another version of learnings; use that, or --restart")
        variants = [_parse_variant(stored) for stored in data["variants"]]
        return Search(**data | {"options": Options(**data["options"]), "variants": variants})
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise LearningsError("damaged", f"{path} is damaged ({error}); add --restart") from error


def _parse_variant(stored: dict[str, Any]) -> Variant:
    results = [Result(**result) for result in stored["results"]]
    final = [Result(**result) for result in stored["final"]]
    fields: dict[str, Any] = stored | {"results": results, "final": final}
    return Variant(**fields)
