import pytest

from tests.support.checkouts import make_checkout
from tests.support.distro.fixtures import distro  # noqa: F401


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = make_checkout(tmp_path / "truth")
    monkeypatch.chdir(folder)
    return folder
