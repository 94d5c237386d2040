"""The SDK's client against the real process."""

import json
import os
import subprocess
import sys

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from gate import ENTRY, NAME, PROBLEM, RULE, proposal, ready, status
from support import COMMAND

OWN = ["log", "search", "show", "resolve", "propose", "brief"]
FOUNDRY = ["memory_search", "memory_write", "memory_index", "runbook_list", "runbook_get", "contract_validate"]
FOUNDRY += ["blackboard_write", "blackboard_read", "token_report"]


def talk(space, conversation, *flags):
    async def connected():
        server = StdioServerParameters(**space.json("mcp", *flags), env=dict(os.environ), cwd=space.root.parent)
        async with Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            await conversation(client, call)

    anyio.run(connected)


def test_an_agent_with_no_shell_goes_from_a_mistake_to_a_proposal(space):
    async def conversation(client, call):
        assert [tool.name for tool in (await client.list_tools()).tools] == OWN
        assert await call("brief", task="newsletter") == "Nothing bears on this task."
        for day, task in enumerate(["digest", "launch", "digest"], 1):
            answer = await call("log", kind="error", summary=PROBLEM, task=task, date=f"2026-03-0{day}", area=None)
        assert "Pattern: ready" in answer
        (logged,) = space.book().entries
        assert logged.id in await call("search", query="dead links", limit=1)
        assert f"{logged.id} (3x)" in await call("brief", task="write the newsletter")
        assert PROBLEM in await call("show", id=logged.id)
        assert "Tell the maintainer" in await call("propose", rule=RULE, **{"from": [logged.id]})
        await call("resolve", id=logged.id, note="链接已修复")

    talk(space, conversation)
    assert [each.status for each in space.book().everything] == ["resolved", "pending"]
    assert "链接已修复" in space.read("ERRORS.md")


def test_nothing_decides_a_proposal_and_no_text_becomes_an_option(space, tmp_path):
    ready(space, proposal())
    (tmp_path / "other").mkdir()

    async def conversation(client, call):
        before = space.snapshot()
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("apply", {"id": NAME})
        await call("resolve", True, id=NAME)
        assert "status" in await call("resolve", True, id=ENTRY, status="promoted")
        assert "force" in await call("propose", True, rule=RULE, force=True, **{"from": [ENTRY]})
        assert "from_file" in await call("log", True, kind="error", summary="x", task="a", from_file="AGENTS.md")
        assert "'task' is a required" in await call("log", True, kind="error", summary="x")
        await call("log", True, kind="error", summary="-", task="a")
        await call("show", True, id="--help")
        assert space.snapshot() == before
        await call("log", kind="error", summary=f"--workspace={tmp_path / 'other'}", task="--dry-run", details="-")

    talk(space, conversation)
    assert (status(space), list((tmp_path / "other").iterdir())) == ("pending", [])
    assert "| --dry-run" in space.read("ERRORS.md")


def test_foundry_s_tools_and_resources(space, tmp_path):
    space.run("runbook", "new", "发货", "--trigger", "shipping", "--step", "Weigh the crate")
    handoff = {
        "status": "complete",
        "summary": "Crates weighed.",
        "artifacts": [{"path": "a.json", "schema": "plan.v1"}],
    }
    (tmp_path / "outside.json").write_text('"zeppelin"')

    async def conversation(client, call):
        assert [tool.name for tool in (await client.list_tools()).tools] == OWN + FOUNDRY
        fact = {"title": "Crates weigh 18 kg", "body": "Twelve bottles.", "type": "domain", "tags": ["freight", "kg"]}
        assert "Created fact-0001" in await call("memory_write", **fact)
        assert "Unchanged" in await call("memory_write", **fact)
        assert (
            await call("memory_search", query="freight")
            == "fact-0001 (domain, unreviewed): Crates weigh 18 kg\nTwelve bottles."
        )
        assert await call("memory_search", query="freight", type="risk") == "No hits."
        assert await call("memory_index") == "Nothing is approved yet."
        space.run("apply", space.json("fact", "list")["facts"][0]["proposal"], "--yes")
        assert "fact-0001" in await call("memory_index")
        assert "shipping" in await call("runbook_list")
        assert "1. Weigh the crate" in await call("runbook_get", slug="发货")

        place = {"wave": "one", "agent": "packer", "schema": "handoff.v1"}
        assert "status:" in await call("blackboard_write", True, **place, data=handoff | {"status": "done"})
        await call("blackboard_write", **place, data=handoff)
        (read,) = json.loads(await call("blackboard_read", wave="one"))
        assert (read["summary"], "data" in read) == ("Crates weighed.", False)
        assert json.loads(await call("blackboard_read", wave="one", full=True))[0]["data"]["producedBy"] == "packer"
        await call("contract_validate", schema="handoff.v1", path=read["file"])
        assert "wave: is missing" in await call("contract_validate", True, schema="handoff", data=handoff, agent="a")
        whole = handoff | {"wave": "one"}
        await call("contract_validate", schema="handoff", data=[whole], agent="a")
        wordy = whole | {"summary": "长" * 1000}
        assert "3 times its budget" in await call("contract_validate", True, schema="handoff", data=wordy, agent="a")
        costs = json.loads(await call("token_report"))
        assert [each["files"] for each in costs["read_on_demand"].values()] == [1, 1, 1]

        before = sorted(tmp_path.rglob("*"))
        for path in ("../outside.json", str(tmp_path / "outside.json")):
            assert "outside the workspace" in await call("contract_validate", True, schema="plan", path=path)
        await call("blackboard_write", True, **place | {"wave": "../.."}, data=handoff)
        await call("blackboard_read", True, wave="../..")
        await call("runbook_get", True, slug="../facts/fact-0001")
        assert sorted(tmp_path.rglob("*")) == before

        listed = (await client.list_resources()).resources
        index, contracts, runbook = [(await client.read_resource(each.uri)).contents[0].text for each in listed]
        assert ("fact-0001" in index, len(json.loads(contracts)), runbook[:12]) == (True, 12, "(unreviewed)")
        with pytest.raises(MCPError, match="no such resource"):
            await client.read_resource("foundry://runbooks/missing")

    talk(space, conversation, "--foundry")


def test_without_the_sdk_it_names_the_extra(space):
    script = "import sys; sys.modules['mcp'] = None; from learnings.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout, "[mcp]" in done.stderr) == (1, "", True)


def test_it_ends_quietly_when_the_client_does(space):
    done = subprocess.run([*COMMAND, "mcp"], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
