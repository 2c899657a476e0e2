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
from tests.support.distro.packages import SUITE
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
        _make_once(arch, lambda scratch: make_repos(arch, self.folder / arch, scratch))
        return self.folder / arch / name

    def options(self, arch="x86_64", decoys=False, **more_repos):
        """The command-line options that build on this distribution. `more_repos` maps ids to folders."""
        repos = {name: self.repo(name, arch) for name in ("baseos", "updates")[: 1 + decoys]} | more_repos
        return ["--image", self.image, *(f"--repo={name}={path.as_uri()}" for name, path in repos.items())]


def prepare():
    """The distribution, made first if it is missing or its recipe has changed."""
    recipe = hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in _RECIPE))
    stamp = f"{recipe.hexdigest()} {SUITE} {CACHE}"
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

    def make_image(scratch):
        make_bootstrap(scratch / "image.tar")
        check("podman", "import", scratch / "image.tar", distro.image, env=os.environ | distro.environment)

    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(_make_once, "image", make_image), pool.submit(distro.repo)]:
            job.result()


def _make_once(part, make):
    with FileLock(CACHE / f"{part}.lock"):
        if not (CACHE / f"{part}.made").exists():
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch).chmod(0o755)  # apt downloads as a user of its own
                make(Path(scratch))
            (CACHE / f"{part}.made").touch()
