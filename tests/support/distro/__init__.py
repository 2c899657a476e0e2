"""A small RPM distribution and a bootstrap image, for real builds with no registry and no mirror.

They are made once from Debian's packages and kept under `.cache/distro`.
"""

import hashlib
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tests.support.distro import podman
from tests.support.distro.packages import DEBIAN_ARCHES
from tests.support.distro.repackage import check, make_bootstrap, make_repos

CACHE = Path(__file__).parents[3] / ".cache/distro"
DATA = Path(__file__).parents[2] / "data"
PROGRAMS = ("apt-get", "createrepo_c", "dpkg-deb", "mmdebstrap", "podman", "rpmbuild", "runc")

_RECIPE = ("packages.py", "podman.py", "repackage.py")


@dataclass(frozen=True)
class Distro:
    folder: Path
    image: str = podman.IMAGE

    @property
    def environment(self):
        return podman.environment(self.folder)

    def repo(self, name="baseos", arch="x86_64"):
        """`baseos` is what the lab logs record. `updates` has a newer, empty release of each package."""
        return self.folder / arch / name

    def options(self, arch="x86_64", decoys=False, **more_repos):
        """The command-line options that build on this distribution. `more_repos` maps ids to folders."""
        repos = {name: self.repo(name, arch) for name in ("baseos", "updates")[: 1 + decoys]} | more_repos
        return ["--image", self.image, *(f"--repo={name}={path.as_uri()}" for name, path in repos.items())]


def prepare():
    """The distribution, made first if it is missing or its recipe has changed."""
    recipe = hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in _RECIPE))
    stamp = f"{recipe.hexdigest()} {CACHE}"
    distro = Distro(CACHE)
    CACHE.parent.mkdir(exist_ok=True)
    with FileLock(CACHE.with_suffix(".lock")):
        if not (CACHE / "stamp").exists() or (CACHE / "stamp").read_text() != stamp:
            _make(distro)
            (CACHE / "stamp").write_text(stamp)
    return distro


def _make(distro):
    shutil.rmtree(CACHE, ignore_errors=True)
    CACHE.mkdir(exist_ok=True)
    podman.configure(CACHE)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        scratch = Path(name)
        scratch.chmod(0o755)  # apt downloads as a user of its own
        jobs = [pool.submit(make_repos, arch, CACHE / arch, scratch / arch) for arch in DEBIAN_ARCHES]
        make_bootstrap(scratch / "bootstrap.tar")
        check(
            "podman", "import", scratch / "bootstrap.tar", distro.image, env=os.environ | distro.environment
        )
        for job in jobs:
            job.result()
