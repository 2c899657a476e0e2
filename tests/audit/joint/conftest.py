import pytest

from buildaudit import api
from tests.support.distro.fixtures import distro  # noqa: F401
from tests.support.joint import saved
from tests.support.services import copr, koji  # noqa: F401


@pytest.fixture
def together(tmp_path):
    return lambda *builds, **options: api.audit_chroots(saved(tmp_path, *builds), **options)
