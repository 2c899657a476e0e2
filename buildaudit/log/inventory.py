"""Lists of a whole buildroot: mock's installed_pkgs.log and buildroot_lock.json."""

import msgspec
from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.knowledge.nevra import NVRA, parse_nevra, split_evr
from buildaudit.log.mock_config import build_macros
from buildaudit.log.transcript import Transcript, decoded, pattern
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.task import Task

# A package of format 6 has no size under the tag that mock asks for.
_INSTALLED = rf"(?<!\S)({NVRA}) \d{{1,12}} (?:(\d{{1,15}})|\(none\))(?: \S{{1,64}})?? installed"


class Inventory(Record):
    file: str
    packages: tuple[Package, ...]
    arch: str | None = None
    task: Task = Task()
    whole: bool = True


class ListedRpm(Record):
    """As mock's lock and the services' APIs list one."""

    name: str
    version: str
    release: str
    arch: str
    epoch: str | int | None = None
    url: str | None = None

    @property
    def package(self) -> Package:
        epoch = split_evr(f"{self.epoch}:")[0] or 0
        return Package(self.name, epoch, self.version, self.release, self.arch, url=self.url)


class _LockedRoot(Record):
    rpms: list[ListedRpm]


class _LockedConfig(Record):
    target_arch: str | None = None
    bootstrap_image: str | None = None
    macros: dict[str, str | int | None] = {}


class _Lock(Record):
    version: str
    buildroot: _LockedRoot
    config: _LockedConfig = _LockedConfig()


def read_inventory(transcript: Transcript) -> Inventory | None:
    head = transcript[:4096]
    if head.lstrip().startswith(b"{") and transcript.find(b'"buildroot"') >= 0:
        return _read_lock(transcript)
    if b" installed" not in head or not pattern(_INSTALLED).search(head):
        return None
    packages = (
        replace(package, installed_size=int(size) if size else None)
        for nevra, size in (row.groups() for row in transcript.finditer(pattern(_INSTALLED)))
        if (package := parse_nevra(decoded(nevra), epoch=0))
    )
    return Inventory(
        transcript.name, tuple(packages), whole=transcript[-4096:].rstrip().endswith(b" installed")
    )


def _read_lock(transcript: Transcript) -> Inventory:
    hint = "`mock --calculate-build-dependencies` writes one."
    try:
        lock = msgspec.json.decode(decoded(transcript[:]), type=_Lock)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BuildauditError(f"{transcript.name} is not a valid buildroot lock: {error}", hint) from None
    if not lock.version.startswith("1."):
        raise BuildauditError(
            f"{transcript.name} is a buildroot lock of version {lock.version}, and only 1.x is known",
            "Upgrade buildaudit.",
        )
    packages = tuple(rpm.package for rpm in lock.buildroot.rpms)
    task = Task(bootstrap_image=lock.config.bootstrap_image, macros=build_macros(lock.config.macros))
    return Inventory(transcript.name, packages, lock.config.target_arch, task)
