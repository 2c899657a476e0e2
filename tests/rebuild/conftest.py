import pytest

from tests.support.distro.fixtures import distro  # noqa: F401
from tests.support.kits import by_hand
from tests.support.services import koji  # noqa: F401


@pytest.fixture
def kit(tmp_path):
    """Buildroots are large, so each goes when its test ends. The name tries the scripts' quoting."""
    folder = tmp_path / "a kit's $HOME"
    yield folder
    if (folder / "work/buildroot").exists():
        assert by_hand(folder, "clean").returncode == 0
        assert not (folder / "work/buildroot").exists()
