"""Many real builds at little cost: dnf and rpmbuild in one root, with no container."""

import os
import shutil
import subprocess

from tests.support.distro.repackage import check
from tests.support.dnf import Dnf


class Builder(Dnf):
    def __init__(self, folder, repos, *base):
        super().__init__(folder, repos)
        self._install("install", *base)
        self._root = self.folder / "root"
        (self._root / "dev").mkdir(exist_ok=True)
        self._unshare = ["unshare", *["--map-root-user"] * (os.geteuid() != 0)]
        self._base, self._base_log = self._installed(), [*self._log]

    def rebuild(self, srpm, repo, result):
        """Builds with one more repo, leaves a result folder like mock's, and erases what it installed."""
        result.mkdir(parents=True)
        shutil.copy(srpm, result)
        self._log = [*self._base_log]
        status, _ = self._logged("builddep", f"--repofrompath={repo.name},{repo.as_uri()}", str(srpm))
        (result / "root.log").write_text("\n".join(self._log) + "\n")
        if status == 0:
            shutil.copy(srpm, self._root)
            command = [*self._unshare, f"--root={self._root}", "rpmbuild", "--rebuild", "--nodeps", srpm.name]
            with (result / "build.log").open("w") as log:
                subprocess.run(command, stdout=log, stderr=log, env={"PATH": "/usr/bin", "HOME": "/root"})
        if added := self._installed() - self._base:
            self._rpm("--erase", *added)

    def _installed(self):
        return {*self._rpm("--query", "--all").split()}

    def _rpm(self, *words):
        """The host's, since it wrote the database, and with the same home as dnf had."""
        home = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        return check(*self._unshare, "rpm", "--root", self._root, *words, env=home)
