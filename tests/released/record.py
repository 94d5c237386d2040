"""Record a release: its interface, and a workspace that it stored. The tests beside this file hold later ones to it.

Install the release, with its `mcp` extra, in a virtualenv of its own, and run this with that one's Python:

    python3 -m venv /tmp/release && /tmp/release/bin/pip install '.[mcp]'    # in a checkout of the release
    env -u PYTHONPATH faketime '2026-03-20 09:00' /tmp/release/bin/python tests/released/record.py

It writes a folder named for the version, which the tests find by themselves. Never record an older release again to
make a test pass. `faketime` dates what is stored in the past, so that no machine's clock finds it in the future.
"""

import json
import os
import sys
import tempfile
from datetime import date
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import learnings
from released import stored, storing, surface, tours
from released.invented import HERE, Site

RECORDING_DAY = date(2026, 3, 20)  # the invented entries are from the weeks before


def write(path, data):
    """A line for each key, so that a search or a diff shows one thing."""
    lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in data.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def record(folder, scratch):
    def new_site(name):
        site = Site(scratch / name)
        os.environ["LEARNINGS_STATE_DIR"] = str(site.state)
        return site

    write(folder / "commands.json", surface.commands())
    write(folder / "python.json", {"names": learnings.__all__})
    for name in tours.TOURS:
        write(folder / f"answers/{name}.json", tours.answers(name, new_site(name)))

    site = new_site("storing")
    write(folder / "names.json", storing.store_everything(site))
    stored.keep(site, folder / "stored")

    stored.restore(folder / "stored", copy := new_site("restored"))
    write(folder / "entries.json", stored.entries_by_ref(copy))
    write(folder / "mcp.json", surface.mcp_tools(copy))
    write(folder / "mcp-foundry.json", surface.mcp_tools(copy, "--foundry"))


def main():
    folder = HERE / version("self-improving-agent")
    if not Path(learnings.__file__).is_relative_to(sys.prefix):
        sys.exit(f"{learnings.__file__} is no installed release; see the docstring of {__file__}")
    if date.today() != RECORDING_DAY:
        sys.exit(f"run this under faketime '{RECORDING_DAY} 09:00'")
    if folder.exists():
        sys.exit(f"{folder.name} is recorded already")
    for name in list(os.environ):
        if name.startswith(("OPENCLAW_", "LEARNINGS_", "GIT_", "XDG_", "CLAUDECODE")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "OPENCLAW_BIN": f"{scratch}/no-openclaw"}
        os.chdir(scratch)
        record(folder, Path(scratch))


if __name__ == "__main__":
    main()
