import pytest

from released.invented import RELEASES, Site
from released.stored import restore


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder in which record.py recorded a release."""
    return request.param


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path)
    monkeypatch.setenv("LEARNINGS_STATE_DIR", str(site.state))
    return site


@pytest.fixture
def stored(release, site):
    """The workspace and state folder as that release left them."""
    restore(release / "stored", site)
    return site
