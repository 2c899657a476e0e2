from tests.reproduce.conftest import kit  # noqa: F401
from tests.support.distro.fixtures import distro  # noqa: F401
