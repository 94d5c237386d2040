"""Run the maintainer's checks in one session of Claude Code. plugin/enforcing.js is its twin."""

from pathlib import Path
from typing import Any, NamedTuple

from learnings.extras.guard import rules
from learnings.extras.guard.matching import find_breach, is_call_of, read_passages
from learnings.extras.guard.policy import Policy
from learnings.extras.guard.stores import ApprovedCheck, edit_session, load_checks, read_session, record_firings


class Ruling(NamedTuple):
    action: str  # remind, ask or stop
    message: str


class Enforcer(NamedTuple):
    root: Path
    policy: Policy
    session: str

    def judge_call(self, tool: str, arguments: dict[str, Any], can_ask: bool) -> Ruling | None:
        """What the gravest of the checks that fire asks for, with the rules of them all."""
        fired = self._find_fired(tool, arguments)
        if not fired:
            return None
        actions = {each.id: self._choose_action(each, can_ask) for each in fired}
        record_firings(self.root, list(actions.items()))
        gravest = max(actions.values(), key=["remind", "ask", "stop"].index)
        return Ruling(gravest, _join_rules(fired))

    def judge_reply(self, text: str, can_send_back: bool) -> str:
        """The message to send the reply back with. If it cannot go back, the next prompt carries the rules."""
        fired = self._find_fired("reply", {"text": text})
        if not fired:
            return ""
        goes_back = can_send_back and self.policy.mode == "gate"
        record_firings(self.root, [(each.id, "stop" if goes_back else "remind") for each in fired])
        if goes_back:
            return f"{rules.SEND_AGAIN} {_join_rules(fired)}"
        with edit_session(self.root, self.session) as session:
            session.owed.extend(f"{rules.REPLY_BROKE} {each.rule}" for each in fired)
        return ""

    def note_success(self, tool: str, arguments: dict[str, Any]) -> None:
        phrases = {phrase for each in load_checks(self.root) for phrase in each.check.after}
        passages = read_passages(tool, arguments) if phrases else []
        if done := [phrase for phrase in phrases if any(is_call_of(phrase, passage) for passage in passages)]:
            with edit_session(self.root, self.session) as session:
                session.done.extend(done)

    def take_reminders(self) -> str:
        if not read_session(self.root, self.session).owed:
            return ""
        with edit_session(self.root, self.session) as session:
            reminders = "\n".join(session.owed)
            session.owed.clear()
        return reminders

    def _find_fired(self, tool: str, arguments: dict[str, Any]) -> list[ApprovedCheck]:
        lifted = self.policy.list_active_overrides()
        checks = [each for each in load_checks(self.root) if each.id not in lifted]
        if not checks:
            return []
        passages = read_passages(tool, arguments)
        done = read_session(self.root, self.session).done
        return [each for each in checks if find_breach(each.check, passages, lambda phrase: phrase in done)]

    def _choose_action(self, approved: ApprovedCheck, can_ask: bool) -> str:
        action = approved.check.then
        if action == "stop" and self.policy.mode == "warn":
            action = "ask"
        return "stop" if action == "ask" and not can_ask else action


def _join_rules(fired: list[ApprovedCheck]) -> str:
    return "\n".join(dict.fromkeys(each.rule for each in fired))
