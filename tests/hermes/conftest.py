from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from hermes.harness import Hermes
from hermes.run import INSTALL
from openclaw.model import ScriptedModel


@pytest.fixture
def hermes():
    """A Hermes that has never run."""
    if not (INSTALL / "installed").exists():
        pytest.fail("Run these with `make test-hermes`, or `python tests/hermes/run.py FILE`.", pytrace=False)
    # Not tmp_path: `execute_code` puts a socket in there, and the path of a socket must be short.
    with ScriptedModel() as model, TemporaryDirectory() as home:
        yield Hermes(Path(home), model)
        model.shutdown()
