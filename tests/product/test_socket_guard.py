"""The guard is given made-up events. No connection is attempted."""

import subprocess
import sys

import pytest

from buildaudit.inputs.remote import hosts, koji_hub
from tests.support.sockets import ForeignHostError, check, closed_url

FOREIGN = [
    ("socket.getaddrinfo", ("build.invalid", 443, 0, 0, 0)),
    ("socket.gethostbyname", ("build.invalid",)),
    ("socket.connect", (None, ("192.0.2.1", 80))),
    ("socket.connect", (None, ("2001:db8::1", 80, 0, 0))),
    ("socket.sendto", (None, ("192.0.2.1", 53))),
    ("socket.sendmsg", (None, ("192.0.2.1", 53))),
]


@pytest.mark.parametrize(("event", "args"), FOREIGN)
def test_other_hosts_are_refused(event, args):
    with pytest.raises(ForeignHostError):
        check(event, args)


@pytest.mark.parametrize("address", [("127.0.0.1", 80), ("::1", 80, 0, 0), "a-unix-socket"])
def test_this_host_is_allowed(address):
    assert check("socket.connect", (None, address)) is None


def test_the_product_cannot_swallow_the_refusal():
    assert not issubclass(ForeignHostError, Exception)


def test_the_guard_is_installed_here_and_in_child_processes():
    # A parallel worker is itself a child, whose guard has its own copy of the exception's class.
    with pytest.raises(BaseException, match=r"a test tried to reach build\.invalid"):
        sys.audit("socket.gethostbyname", "build.invalid")
    event = "import sys; sys.audit('socket.gethostbyname', 'build.invalid')"
    child = subprocess.run([sys.executable, "-c", event], capture_output=True, text=True)
    assert "ForeignHostError: a test tried to reach build.invalid" in child.stderr


def test_no_default_host_is_left():
    addresses = [hosts.address(name) for name in hosts.DEFAULTS]
    addresses += [url for koji in koji_hub.known_kojis() for url in (koji.web, koji.hub, koji.files)]
    assert all(url.startswith(f"{closed_url()}/") for url in addresses)
