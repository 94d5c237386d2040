import pytest

from runs import Stage


@pytest.fixture
def stage(space):
    return Stage(space)
