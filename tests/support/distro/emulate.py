"""Runs a command where aarch64 programs work: `python emulate.py COMMAND...`.

The handler is registered in a private binfmt_misc (Linux 6.7 and later), so the host stays as it is.
The command has no network, so it needs `file://` repos.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

HANDLER = Path("/usr/lib/binfmt.d/qemu-aarch64.conf")

# A container can mount /sys only in a network namespace that the user namespace owns.
_PRIVATE = ("--mount", "--net")
_REGISTER = (
    "mount -t binfmt_misc none /proc/sys/fs/binfmt_misc"
    f' && cat {HANDLER} > /proc/sys/fs/binfmt_misc/register && exec "$@"'
)
# Capabilities come with the first exec after the ids are mapped, hence the second shell.
_AWAIT_IDS = 'until grep -q . /proc/self/gid_map; do sleep 0.01; done; exec "$@"'


def emulated(*argv):
    """The command line that runs `argv` with aarch64 emulation."""
    return [sys.executable, __file__, *map(str, argv)]


def main(argv):
    inside = ["sh", "-c", _REGISTER, "sh", *argv]
    if os.geteuid():
        return subprocess.call(["unshare", "--map-root-user", "--map-auto", *_PRIVATE, *inside])
    child = subprocess.Popen(["unshare", "--user", *_PRIVATE, "sh", "-c", _AWAIT_IDS, "sh", *inside])
    process = Path("/proc", str(child.pid))
    while child.poll() is None and (process / "ns/user").readlink() == Path("/proc/self/ns/user").readlink():
        time.sleep(0.01)
    for name in ("uid_map", "gid_map"):
        (process / name).write_text("0 0 65536\n")
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
