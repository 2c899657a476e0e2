"""A podman of the tests' own: its settings, its store, and no way to pull."""

import hashlib
import os
import tempfile
from pathlib import Path

IMAGE = "localhost/lab-bootstrap:1"

# crun refuses hybrid cgroups, and root may not be allowed to raise its limits.
_CONTAINERS = """\
[containers]
default_ulimits = ["nofile=20000:20000", "nproc=4096:4096"]
netns = "host"
[engine]
runtime = "runc"
pull_policy = "never"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "{run}/libpod"
"""
_STORAGE = """\
[storage]
driver = "overlay"
graphroot = "{store}"
runroot = "{run}/storage"
{rootless}"""
_REGISTRIES = "unqualified-search-registries = []\n" + "".join(
    f'[[registry]]\nprefix = "*.{domain}"\nblocked = true\n' for domain in ("com", "io", "net", "org")
)


def environment(folder):
    return {
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        "CONTAINERS_REGISTRIES_CONF": str(folder / "registries.conf"),
    }


def configure(folder):
    # podman refuses a runtime folder whose path is over 50 characters long.
    run = Path(tempfile.gettempdir(), f"lab-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}")
    (folder / "containers.conf").write_text(_CONTAINERS.format(run=run))
    store = folder / "store"
    rootless = f'rootless_storage_path = "{store}"\n' if os.geteuid() else ""
    (folder / "storage.conf").write_text(_STORAGE.format(run=run, store=store, rootless=rootless))
    (folder / "registries.conf").write_text(_REGISTRIES)
