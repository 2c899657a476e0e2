from tests.support.distro.fixtures import distro  # noqa: F401
