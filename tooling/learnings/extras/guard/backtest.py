"""Replay a check over the stored transcripts, to show what it would have done."""

from collections.abc import Iterator, Sequence
from datetime import date

from learnings.base.text import collapse_whitespace, format_count, shorten_text
from learnings.extras.guard.checks import does_fire
from learnings.extras.guard.incidents import choose_turns, find_calls_near
from learnings.extras.observe.calls import SUCCESS, Json, keep_start
from learnings.extras.observe.replay import PastCall, replay_sessions
from learnings.logs.sightings import Sighting
from learnings.logs.workspace import Workspace
from learnings.promote.checks import REPLY, Backtest, RuleCheck

_MOST_SHOWN = 5
_LONGEST_EXAMPLE = 160
# It fires too often if it does on both this many other calls and this share of them.
_OFTEN, _OFTEN_SHARE = 4, 0.02


def backtest_check(workspace: Workspace, check: RuleCheck, incidents: Sequence[Sighting]) -> Backtest:
    problems: list[str] = []
    tried: list[PastCall] = []
    fired: list[PastCall] = []
    for session in replay_sessions(workspace, problems):
        fired += _find_firings(check, session)
        for past in session:
            if _is_of_its_kind(check, past):
                tried.append(PastCall(past.session, past.turn, {}, past.call))  # whole arguments would fill the memory
    warnings = [f"The back-test could not read {problem}" for problem in problems[:3]]
    if not tried:
        what = "replies" if check.tools == (REPLY,) else "tool calls"
        return Backtest(f"there are no transcripts with {what} to try it on.", warnings=tuple(warnings))

    turns = choose_turns(incidents, fired)
    others = [past for past in fired if past.turn not in turns]
    counts = {
        "incidents": len(incidents),
        "fired_on_incidents": len(turns),
        "incidents_without_transcript": sum(not find_calls_near(incident, tried) for incident in incidents),
        "other_calls": len(tried) - (len(fired) - len(others)),
        "fired_on_other_calls": len(others),
    }
    latest = sorted(others, key=lambda past: past.call.time)[-_MOST_SHOWN:]
    warnings += _warn_of_counts(counts)
    return Backtest(_summarise_counts(check, counts), tuple(map(_describe_call, latest)), tuple(warnings), counts)


def _is_of_its_kind(check: RuleCheck, past: PastCall) -> bool:
    """A check on tools is measured against all calls, and one on replies against the messages."""
    if past.call.tool == REPLY:
        return REPLY in check.tools
    return check.tools != (REPLY,) or past.call.tool == "message"


def _find_firings(check: RuleCheck, session: Sequence[PastCall]) -> Iterator[PastCall]:
    succeeded: list[tuple[str, Json]] = []
    for past in session:
        if _is_of_its_kind(check, past) and does_fire(check, past.call.tool, past.arguments, succeeded):
            yield past
        if past.call.outcome == SUCCESS:
            succeeded.append((past.call.tool, past.arguments))


def _summarise_counts(check: RuleCheck, counts: dict[str, int]) -> str:
    noun = "message" if check.tools == (REPLY,) else "call"
    if not counts["incidents"]:
        calls = format_count(counts["other_calls"], noun)
        return f"it would have fired on {counts['fired_on_other_calls']:,} of {calls}."
    incidents = f"{counts['fired_on_incidents']:,} of the {format_count(counts['incidents'], 'logged incident')}"
    others = f"{counts['fired_on_other_calls']:,} of {format_count(counts['other_calls'], f'other {noun}')}"
    summary = f"it would have fired on {incidents}, and on {others}."
    if lost := counts["incidents_without_transcript"]:
        summary += f" No transcript covers {lost:,} of the incidents."
    return summary


def _warn_of_counts(counts: dict[str, int]) -> Iterator[str]:
    others = counts["fired_on_other_calls"]
    if not counts["fired_on_incidents"]:
        if not others:
            yield "The check never fires in the transcripts, so its tool or its phrases may be wrong."
        elif counts["incidents"] > counts["incidents_without_transcript"]:
            yield "The check misses every logged incident."
    if others >= _OFTEN and others > _OFTEN_SHARE * counts["other_calls"]:
        yield "The check fires too often. Narrow its --when, or add --unless or --after."


def _describe_call(past: PastCall) -> str:
    call = past.call
    text = f"{REPLY}: {keep_start(past.arguments['text'], _LONGEST_EXAMPLE)}" if call.tool == REPLY else str(call)
    return f"{date.fromtimestamp(call.time)} {shorten_text(collapse_whitespace(text), _LONGEST_EXAMPLE)}"
