"""The checks that need only the workspace's own files."""

from collections.abc import Iterator
from datetime import date

from learnings.base.errors import LearningsError
from learnings.base.text import plural
from learnings.hosts.boot import RETIRED_FILES, estimated_tokens
from learnings.logs.vocabulary import kind_of_file
from learnings.promote.bullets import blocks
from learnings.promote.proposal import proposals_of
from learnings.promote.standing import read_text
from learnings.promote.targets import boot_file, boot_lengths, boot_limits
from learnings.recall.counting import newest_sighting
from learnings.review.rules import age_in_days
from learnings.setup.checks import Check, Setup
from learnings.setup.pointer import POINTER, asked_before, has_pointer, pointer_proposals, stock_line

QUIET_DAYS = 14
READ_BYTES, READ_LINES = 50_000, 2_000  # what the agent's `read` returns


def pointer(setup: Setup) -> Iterator[Check]:
    workspace = setup.book.workspace
    name, stock = boot_file(workspace) or "AGENTS.md", stock_line(workspace)
    waiting = [each.id for each in pointer_proposals(setup.book) if each.status == "pending"]
    if not has_pointer(workspace):
        also = f", and line {stock.line} tells it to write lessons there itself" if stock else ""
        fix = f"learnings apply {waiting[0]}" if waiting else "learnings init"
        if not waiting and asked_before(setup.book):  # `init` does not ask twice
            fix = f"`init` offers it only once; add this line to {name}: {POINTER}"
        yield Check("pointer", "problem", f"{name} does not point the agent to the skill{also}", fix)
    elif stock:
        message = f"{name}:{stock.line} still tells the agent to write lessons there itself"
        yield Check("pointer", "warning", message, "delete that line")
    else:
        yield Check("pointer", "ok", f"{name} points to the skill")


def activity(setup: Setup) -> Iterator[Check]:
    fix = "correct the agent in a chat, and see whether `learnings list` shows it"
    if not (newest := newest_sighting(setup.book.entries)):
        yield Check("last-logged", "warning", "nothing dated has been logged yet", fix)
        return
    days = max((date.today() - newest).days, 0)
    message = f"last logged {newest} ({plural(days, 'day') + ' ago' if days else 'today'})"
    yield Check("last-logged", "warning", message, fix) if days > QUIET_DAYS else Check("last-logged", "ok", message)


def logs(setup: Setup) -> Iterator[Check]:
    book = setup.book
    live = [log for log in book.logs if kind_of_file(log.name) and "archive/" not in log.name]
    long = [log for log in live if len(log.source.data) > READ_BYTES or log.source.text.count("\n") > READ_LINES]
    for log in long:
        message = f"{log.name} is too long for the agent to read whole, so it misses the newest entries"
        yield Check("log-length", "warning", message, "learnings archive --idle")
    for file, _, message in book.skipped:
        problem, _, remedy = message.partition("; ")
        yield Check("log-readable", "problem", f"{file}: {problem}", remedy)
    if live and not long:
        yield Check("log-length", "ok", "the agent can read each log whole")


def proposals(setup: Setup) -> Iterator[Check]:
    if waiting := proposals_of(setup.book, "pending"):
        oldest = max(age_in_days(each) or 0 for each in waiting)
        message = f"{plural(len(waiting), 'proposal')} waiting" + f", the oldest for {plural(oldest, 'day')}" * bool(
            oldest
        )
        yield Check("proposals", "warning", message, "learnings review -i")
    else:
        yield Check("proposals", "ok", "no proposal is waiting")


def budgets(setup: Setup) -> Iterator[Check]:
    workspace = setup.book.workspace
    try:
        limits = boot_limits(workspace)
    except LearningsError:
        return  # the check of the configuration says why
    for name, length in boot_lengths(workspace).items():
        tokens = estimated_tokens((read_text(workspace, name) or "")[: limits[name]])
        message = f"{name}: {length:,} of {limits[name]:,} characters, about {tokens:,} tokens a prompt"
        if length > limits[name]:
            yield Check("budget", "problem", f"{message}; OpenClaw cuts the rest", f"shorten {name}")
        elif length > 0.9 * limits[name]:
            yield Check("budget", "warning", f"{message}; nearly full", f"shorten {name}")
        else:
            yield Check("budget", "ok", message)


def stranded_rules(setup: Setup) -> Iterator[Check]:
    for name in RETIRED_FILES:
        if found := blocks(read_text(setup.book.workspace, name) or ""):
            message = f"{name} has {plural(len(found), 'line')} of advice that OpenClaw no longer loads"
            place = "under `## Tools` in AGENTS.md" if name == "TOOLS.md" else "to the heartbeat's scratch"
            yield Check("retired-file", "warning", message, f"move it {place}, as `openclaw doctor --fix` does")
