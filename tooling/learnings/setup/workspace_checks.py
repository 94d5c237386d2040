"""The checks that need only the workspace's own files."""

from collections.abc import Iterator
from datetime import date

from learnings.base.errors import LearningsError
from learnings.base.files import ARCHIVE_OR, find_other_spellings
from learnings.base.text import format_count, format_entry_count
from learnings.hosts.host import Check
from learnings.hosts.tokens import estimate_tokens
from learnings.logs.logbook import Logbook
from learnings.logs.vocabulary import infer_file_kind
from learnings.promote.bullets import Block
from learnings.promote.decide import can_apply
from learnings.promote.drift import group_by_obstacle
from learnings.promote.placeholders import find_placeholders
from learnings.promote.proposal import DEFAULT_SECTION, list_proposals
from learnings.promote.standing_rules import read_rules, read_text
from learnings.promote.targets import (
    compute_boot_limits,
    find_boot_file,
    measure_boot_files,
    require_affordable,
    validate_target,
)
from learnings.recall.counting import find_newest_sighting
from learnings.record.archive import archive_log
from learnings.record.draft import Draft
from learnings.record.recover import find_lost_in_git
from learnings.review.rules import count_days_waiting
from learnings.setup.pointer import (
    POINTER,
    find_old_pointer,
    find_pointer_target,
    find_stock_line,
    has_pointer,
    list_earlier_offers,
)

QUIET_DAYS = 14
_GIT_SECONDS = 2
_POINTER_SECTION = f"\n\n## {DEFAULT_SECTION}\n\n- {POINTER} <!-- PROMO-YYYYMMDD-XXX -->"


def check_delivery(book: Logbook) -> Iterator[Check]:
    """What keeps the file for rules from the agent, and what keeps any applied rule from it."""
    host = book.workspace.host
    name = find_boot_file(book.workspace) or host.rule_file
    path = book.workspace.root / name
    names = [name, *find_other_spellings(path)] if path.exists() else [name]
    found = [(name, obstacle) for name in names for obstacle in host.list_obstacles(name) if obstacle.fix]
    for file, obstacle in dict.fromkeys([*found, *group_by_obstacle(book)]):
        status = "warning" if obstacle.sessions else "problem"
        yield Check("delivery", status, f"rules are kept in {file}, {obstacle.cause}", obstacle.fix)


def check_pointer(book: Logbook) -> Iterator[Check]:
    workspace = book.workspace
    name = find_boot_file(workspace) or workspace.host.rule_file
    stock = find_stock_line(workspace)
    if not has_pointer(workspace):
        also = f", and line {stock.line} tells it to write lessons there itself" if stock else ""
        fix = _advise_on_pointer(book, name)
        yield Check("pointer", "problem", f"{name} does not point the agent to the skill{also}", fix)
    elif old := find_old_pointer(workspace):
        message = f"{name} has the old pointer, with which the agent reads the whole skill for every entry"
        if any(offer.status in ("rejected", "reverted") for offer in list_earlier_offers(book)):
            yield Check("pointer", "info", message)
        else:
            yield Check("pointer", "warning", message, _advise_on_old_pointer(book, name, old))
    elif stock:
        message = f"{name}:{stock.line} still tells the agent to write lessons there itself"
        yield Check("pointer", "warning", message, "delete that line")
    else:
        yield Check("pointer", "ok", f"{name} points to the skill")


def _advise_on_pointer(book: Logbook, name: str) -> str:
    """A command only if it would add the pointer."""
    workspace = book.workspace
    offers = list_earlier_offers(book)
    if waiting := next((proposal for proposal in offers if can_apply(book, proposal)), None):
        return f"learnings apply {waiting.id}"
    by_hand = f"add this line to {name}: {POINTER}"
    if offers and not any(offer.status == "pending" for offer in offers):
        return f"`init` offers it only once; {by_hand}"
    text = read_text(workspace, name) or ""
    if not find_pointer_target(workspace):
        return f"once {name} is there, run `learnings init`"
    return _advise_on_rewrite(book, name, f"{text}{_POINTER_SECTION}", by_hand)


def _advise_on_old_pointer(book: Logbook, name: str, old: Block) -> str:
    by_hand = f"replace line {old.line} of {name} with this one: {POINTER}"
    if any(offer.rule == POINTER and offer.status == "applied" for offer in list_earlier_offers(book)):
        return by_hand  # `init` offers it only once
    text = read_text(book.workspace, name) or ""
    return _advise_on_rewrite(book, name, text.replace(old.words, POINTER), by_hand)


def _advise_on_rewrite(book: Logbook, name: str, new: str, by_hand: str) -> str:
    workspace = book.workspace
    try:
        require_affordable(workspace, validate_target(workspace, name), read_text(workspace, name) or "", new)
    except LearningsError as error:
        make_room = f"make room for {len(_POINTER_SECTION)} characters in {name}, and run `learnings init`"
        return make_room if error.code == "over-budget" else by_hand
    return "learnings init"


def check_activity(book: Logbook) -> Iterator[Check]:
    fix = "correct the agent in a chat, and see whether `learnings list` shows it"
    newest = find_newest_sighting(book.entries)
    if not newest:
        yield Check("last-logged", "warning", "nothing dated has been logged yet", fix)
        return
    days = max((date.today() - newest).days, 0)
    age = f"{format_count(days, 'day')} ago" if days else "today"
    message = f"last logged {newest} ({age})"
    if days > QUIET_DAYS:
        yield Check("last-logged", "warning", message, fix)
    else:
        yield Check("last-logged", "ok", message)


def check_logs(book: Logbook) -> Iterator[Check]:
    live = [log for log in book.logs if infer_file_kind(log.name) and "archive/" not in log.name]
    long = [log for log in live if _is_too_long(book, log.source.data)]
    for log in long:
        message = f"{log.name} is too long for the agent to read whole, so it misses the newest entries"
        yield Check("log-length", "warning", message, _advise_on_long_log(book, log.name))
    for file, _, message in book.skipped:
        problem, _, remedy = message.partition("; ")
        # A plain `archive` leaves open entries. Once the log is read, `log-length` names the one that is enough.
        yield Check("log-readable", "problem", f"{file}: {problem}", remedy.removeprefix(ARCHIVE_OR))
    if live and not long:
        yield Check("log-length", "ok", "the agent can read each log whole")


def _is_too_long(book: Logbook, data: bytes) -> bool:
    most_bytes, most_lines = book.workspace.host.longest_read
    return len(data) > most_bytes or data.count(b"\n") > most_lines


def _advise_on_long_log(book: Logbook, name: str) -> str:
    """The mildest `archive` that is enough, found by trying each on a draft."""
    for idle_days in (None, 90, 30, 14, 7, 1):
        draft = Draft(book)
        archive_log(draft, draft.log(name), book.workspace.settings.limits, idle_days)
        if not _is_too_long(book, draft.book.data[name]):
            return f"learnings archive --idle {idle_days}" if idle_days else "learnings archive"
    return f"move its older part by hand to a file in {book.workspace.folder_of(name)}/archive/, where it is still read"


def check_overwritten(book: Logbook) -> Iterator[Check]:
    findings = find_lost_in_git(book, _GIT_SECONDS)
    fix = "learnings recover --from-git"
    if findings.found:
        bound = "at least " if findings.is_cut_short else ""
        message = f"git's history holds {bound}{format_entry_count(len(findings.found))} that the logs have lost"
        yield Check("overwritten", "warning", message, fix)
    elif findings.is_cut_short:
        yield Check("overwritten", "info", "git's history is too long to search here for overwritten entries", fix)


def check_proposals(book: Logbook) -> Iterator[Check]:
    if waiting := list_proposals(book, "pending"):
        oldest = max(count_days_waiting(proposal) or 0 for proposal in waiting)
        message = f"{format_count(len(waiting), 'proposal')} waiting"
        if oldest:
            message += f", the oldest for {format_count(oldest, 'day')}"
        yield Check("proposals", "warning", message, "learnings review -i")
    else:
        yield Check("proposals", "ok", "no proposal is waiting")


def check_budgets(book: Logbook) -> Iterator[Check]:
    workspace = book.workspace
    limits, budget = compute_boot_limits(workspace), workspace.host.read_budget()
    for name, length in measure_boot_files(workspace).items() if limits else ():
        if not all(obstacle.sessions for obstacle in workspace.host.list_obstacles(name)):
            continue  # it is in no prompt
        added = workspace.host.measure_text("")  # what the host puts around the file
        fix = f"shorten {name} to {int(0.9 * limits[name]) - added:,} characters"
        if budget and limits[name] < workspace.host.limit_file(name, budget):
            fix = f"shorten the boot files to {int(0.9 * budget.total):,} characters in all"
        tokens = estimate_tokens((read_text(workspace, name) or "")[: limits[name]])
        message = f"{name}: {length:,} of {limits[name]:,} characters, about {tokens:,} tokens a prompt"
        if length > limits[name]:
            yield Check("budget", "problem", f"{message}; {workspace.host.name} cuts the rest", fix)
        elif length > 0.9 * limits[name]:
            yield Check("budget", "warning", f"{message}; nearly full", fix)
        else:
            yield Check("budget", "ok", message)


def check_retired_files(book: Logbook) -> Iterator[Check]:
    host = book.workspace.host
    for name, remedy in host.retired_files.items():
        blocks = list(read_rules(book.workspace, name))
        if found := set(blocks).difference(find_placeholders(blocks)):
            message = f"{name} has {format_count(len(found), 'line')} of advice that {host.name} no longer loads"
            yield Check("retired-file", "warning", f"{message}; `learnings rules` lists its rules", remedy)
