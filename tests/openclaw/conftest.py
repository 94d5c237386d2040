import filecmp
import os
import shutil

import pytest

from openclaw.harness import PROGRAM, OpenClaw
from openclaw.model import ScriptedModel


@pytest.fixture(scope="session")
def model():
    if not PROGRAM:
        pytest.fail("Run these with `make test-openclaw`, or `python tests/openclaw/run.py FILE`.", pytrace=False)
    with ScriptedModel() as model:
        yield model
        model.shutdown()


@pytest.fixture
def new_claw(tmp_path_factory, model):
    """An OpenClaw that has never run, for a test that changes its configuration. It has no gateway until `start()`."""
    claw = OpenClaw(tmp_path_factory.mktemp("claw"), model)
    yield claw
    claw.stop()


@pytest.fixture(scope="session")
def shared_claw(tmp_path_factory, model):
    """The one running gateway, with its workspace as a newcomer would set it up. Tests ask for `claw`."""
    claw = OpenClaw(tmp_path_factory.mktemp("claw"), model)
    try:
        claw.run("openclaw", "setup", "--baseline")
        claw.learnings("init", "--yes")
        claw.start()
        yield claw
    finally:
        claw.stop()


@pytest.fixture
def claw(shared_claw, tmp_path_factory):
    """The shared OpenClaw. Its workspace and our state are put back afterwards; its sessions and settings are not."""
    folders = [shared_claw.workspace, shared_claw.home / "learnings-state"]
    copies = [shutil.copytree(folder, tmp_path_factory.mktemp("before") / "copy") for folder in folders]
    yield shared_claw
    shared_claw.model.scripts.clear()
    for folder, copy in zip(folders, copies, strict=True):
        # In place, because the gateway watches these folders.
        for path in sorted(folder.rglob("*"), reverse=True):
            if not (copy / path.relative_to(folder)).exists():
                path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
        shutil.copytree(copy, folder, dirs_exist_ok=True, copy_function=_copy_if_changed)


def _copy_if_changed(source, target):
    if not (os.path.exists(target) and filecmp.cmp(source, target, shallow=False)):
        shutil.copy(source, target)
