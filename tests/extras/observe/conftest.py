import pytest

from extras.observe.transcripts import write


@pytest.fixture
def observe(space, tmp_path):
    """Write these chats as OpenClaw would, and observe them."""
    return lambda *chats, form="sqlite": space.json("observe", write(tmp_path / form, form, *chats))
