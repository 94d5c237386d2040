"""`observe` on 100,000 events: against only parsing their JSON, and with nothing new."""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generate import Prose
from timing import BASELINE, LEARNINGS, PYTHON, Job, report, side_by_side

sys.path.append(str(Path(__file__).parent.parent))

PARSING = {
    "jsonl": """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open(encoding="utf-8"):
        json.loads(line)
""",
    "sqlite": """
import json, sqlite3, sys
if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd
database = sqlite3.connect(f"file:{sys.argv[1]}/openclaw-agent.sqlite?immutable=1", uri=True)
for text, packed in database.execute("SELECT event_json, event_zstd FROM transcript_events"):
    json.loads(text or zstd.decompress(packed))
""",
}


def write_transcripts(folder, form, events):
    """Sessions of 20 turns over 20 days. Half the turns follow one of 30 routines, and one call in 25 fails."""
    from extras.observe.transcripts import Chat, sh, tool, write

    prose, chance = Prose(3), random.Random(3)
    outputs = [prose.english(int(chance.paretovariate(1.2) * 25) % 2000 + 1) for _ in range(500)]

    def call(kind, word):
        if kind % 4 == 0:
            return tool("read", {"path": f"notes/{word}.md"}, text := chance.choice(outputs), {"content": text})
        command = f"cd work/{word} && tool{kind} build --name {word} 'out/{word} {chance.randrange(999)}.txt'"
        if chance.random() < 0.053:
            return sh(command, 1, f"{chance.choice(outputs)}\ntool{kind}: error: cannot open work/{word}/lock")
        return sh(command, 0, chance.choice(outputs))

    while events > 0:
        chat = Chat(f"chat{events}", is_verbose=True)
        for day in range(20, 0, -1):
            steps, word = (
                random.Random(chance.randrange(30) if day % 2 else chance.random()),
                f"w{chance.getrandbits(20)}",
            )
            calls = [call(steps.randrange(60), word) for _ in range(steps.randrange(9))]
            chat.turn(prose.english(15), *calls, ago=day)
        write(folder, form, chat)
        events -= len(chat.events)


def observe(scratch):
    def cold(folder):
        def command(number):  # in a new workspace each time, so that the entries and drafts are written too
            root = scratch / f"{folder.name}-workspace-{number}"
            (root / "memory/learnings").mkdir(parents=True)
            return [LEARNINGS, "observe", folder, "-w", root]

        return Job(command, cold=True)

    for form, parsing in PARSING.items():
        small, large = (scratch / f"{form}-{events}" for events in (10_000, 100_000))
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            list(pool.map(write_transcripts, (small, large), [form] * 2, (10_000, 100_000)))
        ours, theirs, tenth = side_by_side(scratch, [cold(large), Job([PYTHON, "-c", parsing, large]), cold(small)], 3)
        memory = f"; {ours.megabytes:.0f} MB, and {tenth.megabytes:.0f} MB for a tenth"
        memory += ", MISSED" * (ours.megabytes > 2 * tenth.megabytes)
        report(f"`observe`, 100,000 events, {form}; parsing their JSON", ours, theirs, 5, note=memory)
        (root := scratch / f"{form}-watched").mkdir()
        (root / "learnings.yaml").write_text("observe:\n  enabled: true\n")
        jobs = [Job([LEARNINGS, "observe", large, "-w", root]), Job(BASELINE)]
        report(f"`observe`, nothing new, {form}; `import click`", *side_by_side(scratch, jobs, 15), 4)
