"""Whether a rule reaches the agent, and stays where it does."""

from collections.abc import Iterator

from learnings.hosts.host import Obstacle
from learnings.hosts.registry import list_obstacles_in_own_profile
from learnings.logs.workspace import Workspace
from learnings.promote.bullets import Block
from learnings.promote.managed_text import find_generated_notice, find_managed_blocks, is_managed


def list_rule_obstacles(workspace: Workspace, name: str, text: str, block: Block) -> Iterator[Obstacle]:
    """What keeps the block's file from the agent, then what will overwrite the block."""
    yield from list_obstacles_in_own_profile(workspace.host, name)
    if is_managed(find_managed_blocks(text), block.start):
        cause = f"where line {block.line} is inside a block that another tool rewrites"
        yield Obstacle(cause, "move that line out of the block", ("later sessions",))
    elif line := find_generated_notice(text):
        cause = f"which is generated, as line {line} says, so the rule will be overwritten"
        fix = "put the rule into the file's source and revert it here, or stop generating the file and delete that line"
        yield Obstacle(cause, fix, ("later sessions",))
