"""What deciding in chat adds to the core."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from learnings.base.errors import LearningsError
from learnings.extras.part import Part
from learnings.hosts.host import Check
from learnings.logs.logbook import Logbook
from learnings.logs.workspace import Workspace

if TYPE_CHECKING:
    from learnings.promote.proposal import Proposal


class ChatPart(Part):
    def validate_setup(self, workspace: Workspace) -> None:
        from learnings.extras.chat.installing import require_installable

        require_installable(workspace)

    def set_up(self, workspace: Workspace, dry_run: bool) -> Iterator[str]:
        from learnings.extras.chat.installing import install_chat

        return install_chat(workspace.root, dry_run)

    def uninstall(self, workspace: Workspace, dry_run: bool) -> Iterator[str]:
        from learnings.extras.chat.installing import uninstall_chat

        return uninstall_chat(workspace, dry_run)

    def check_health(self, book: Logbook) -> Iterator[Check]:
        from learnings.extras.chat.installing import check_chat

        with suppress(LearningsError):  # the core reports a broken configuration
            yield check_chat()

    def make_chat_command(self, book: Logbook, proposal: "Proposal", is_shown_whole: bool) -> str | None:
        from learnings.extras.chat.installing import PLUGIN
        from learnings.extras.chat.wording import offer_command
        from learnings.hosts.openclaw_owners import list_owners

        try:
            is_usable = proposal.kind == "rule" and PLUGIN.is_enabled() and list_owners()
            return offer_command(book, proposal, is_shown_whole) if is_usable else None
        except LearningsError:  # the terminal's command says what is wrong
            return None
