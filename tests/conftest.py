import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.needs import need_bindings, unavailable
from tests.support.sockets import allow_only_loopback

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
allow_only_loopback()
# A shell starts its background jobs with SIGINT ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("COLUMNS", "80")
    # A proxy on loopback would carry a request to any host.
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("BUILDAUDIT_SHARED"):
        unavailable("BUILDAUDIT_SHARED does not name the folder of reference logs")
    return Path(os.environ["BUILDAUDIT_SHARED"])


@pytest.fixture
def bindings():
    need_bindings()


@pytest.fixture(autouse=True)
def host_root(tmp_path_factory, monkeypatch):
    """Stands for `/` where Rawhide's number is looked up, so that this machine's mock does not count."""
    folder = tmp_path_factory.getbasetemp() / "host"
    monkeypatch.setattr("buildaudit.knowledge.chroots.rawhide.HOST", folder)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
