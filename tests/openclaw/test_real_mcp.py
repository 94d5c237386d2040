"""OpenClaw as the client of `learnings mcp`."""

from openclaw.model import hidden

MISTAKE = "The digest went out with dead links"


def test_openclaw_lists_the_tools_and_an_agent_logs_and_is_briefed_through_them(new_claw):
    claw = new_claw
    claw.workspace.mkdir()
    server = ["--command", "learnings", *(f"--arg={word}" for word in ("mcp", "--foundry", "-w", claw.workspace))]
    claw.run("openclaw", "mcp", "add", "learnings", *server)
    tools = claw.cli("mcp", "probe", "learnings")["tools"]
    names = ("log", "search", "show", "resolve", "propose", "brief", "memory_write", "blackboard_read")
    assert {f"learnings__{name}" for name in names} <= set(tools)

    turn = claw.turn(
        "Those links are dead.",
        hidden("learnings__log", kind="learning", summary=MISTAKE, task="weekly-digest"),
        hidden("learnings__brief", task="send the digest"),
    )
    (entry,) = claw.learnings("list")["entries"]
    assert entry["summary"] == MISTAKE
    assert f"Created {entry['id']}" in turn.results[0]
    assert f"{entry['id']}: {MISTAKE}" in turn.results[1]
