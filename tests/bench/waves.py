"""A wave of four equal scripted tasks, against a wave of one."""

import json
import subprocess

from timing import LEARNINGS, Job, report, side_by_side

TASK_SECONDS = 3  # a real agent takes far longer, so this overstates the run's own share
WORK = f'sleep {TASK_SECONDS}; mkdir -p "$(dirname "$LEARNINGS_HANDOFF")"; echo done > "$LEARNINGS_HANDOFF"'
WRITING = 'mkdir -p out; echo done > "out/$LEARNINGS_TASK.md"'


def make_project(root, command, has_git):
    """A folder of 100 notes, whose executor is the shell command."""
    (root / "notes").mkdir(parents=True)
    for number in range(100):
        (root / f"notes/{number}.md").write_text(f"Note {number}.\n" * 50)
    (root / "learnings.yaml").write_text(json.dumps({"runner": {"executors": {"default": command}}}))
    if has_git:
        git = ["git", "-C", root, "-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
        for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
    return root


def waves(scratch):
    rounds = 5

    def wave(count, writes):
        name = f"wave-{count}-{writes}"
        playbook = scratch / f"{name}.yaml"
        playbook.write_text(json.dumps({"id": "bench", "waves": [{"id": "w", "parallel": [{"agent": "a"}] * count}]}))
        work, flags = (f"{WORK}; {WRITING}", ["--produces", "out/"]) if writes else (WORK, [])
        roots = [make_project(scratch / f"{name}-{number}", work, has_git=writes) for number in range(rounds)]
        return Job(lambda n: [LEARNINGS, "prd", "run", playbook, "--cwd", roots[n], "--yes", *flags], cold=True)

    for writes, kind in ((False, "hand-offs only, no git"), (True, "each in a worktree")):
        timings = side_by_side(scratch, [wave(4, writes), wave(1, writes)], rounds)
        report(f"A wave of four {TASK_SECONDS} s tasks, {kind}; a wave of one", *timings, 1.4)
