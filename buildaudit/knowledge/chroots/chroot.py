"""Chroots by name, from the table in distributions.toml."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from buildaudit.knowledge.arches import ARCHES, basearch, rpm_arch
from buildaudit.knowledge.chroots.rawhide import rawhide_today
from buildaudit.model.build import PackageManager
from buildaudit.model.record import Record
from buildaudit.model.task import Repo

Distribution = Literal["fedora", "eln", "centos-stream", "centos", "alma", "rocky", "rhel"]

# mock and COPR append `-bootstrap`, a user's name or a time to the name of a root.
_NAME = re.compile(r"(?:eol/)?([a-z+-]+)-(rawhide|eln|[1-9][0-9]?)-(\w+)(?:[-.].*)?")
_KEY_FOLDER = "file:///usr/share/distribution-gpg-keys/"
_ELN_IS_RHEL = 11


class Chroot(Record, kw_only=True):
    name: str
    distribution: Distribution
    release: str
    """A number, `rawhide` or `eln`."""
    arch: str
    """As rpm names it: i686, not i386."""
    fedora: int | None
    """The value of `%fedora`."""
    rhel: int | None
    """The value of `%rhel`."""
    epel: bool
    dist: str
    """The value of `%dist`, such as `.fc43`."""
    releasever: str
    repos: tuple[Repo, ...]
    """With their variables expanded. The keys are files of the distribution-gpg-keys package."""
    mock_config: str
    """The stock config for `mock -r`."""
    bootstrap_image: str
    base_packages: tuple[str, ...]
    """What mock installs first. `@name` is a group."""
    package_manager: PackageManager
    stand_in: str | None = None
    """Set where the repos and the mock config are not the ones that the build had, and says why."""
    inferred_from: str | None = None
    """Set where the source does not name this chroot, and says what points to it."""
    doubt: str | None = None
    """Set where it is not known whether this release is Rawhide today, and says what to do."""

    @property
    def platform(self) -> str:
        """The stream of the module `platform`, such as `el9` or `f43`."""
        return f"f{self.fedora}" if self.fedora else self.dist.lstrip(".")


class _Entry(Record, forbid_unknown_fields=True):
    names: list[str]
    releases: list[str] = []
    """Empty for any number from `since` on."""
    since: int = 1
    arches: list[str] = []
    """Empty for any but the rare ones."""
    extends: str | None = None
    alias_of: str | None = None
    distribution: Distribution | None = None
    epel: bool = False
    end_of_life: bool = False
    """Whether mock keeps its config under `eol/`."""
    package_manager: PackageManager = "dnf4"
    bootstrap_image: str = ""
    base_packages: list[str] = []
    keys: list[str] = []
    baseurls: dict[str, str] = {}
    metalinks: dict[str, str] = {}
    mirrorlists: dict[str, str] = {}
    stand_in: str | None = None


class _Table(Record, forbid_unknown_fields=True):
    rawhide: int
    newest_end_of_life_fedora: int
    first_fedora_with_dnf5: int
    rare_arches: list[str]
    common_base_packages: list[str]
    entries: list[_Entry]


@functools.cache
def _table() -> _Table:
    table = msgspec.toml.decode(Path(__file__).with_name("distributions.toml").read_bytes())
    entries = [family | entry for family in table.pop("families") for entry in family.pop("entries")]
    return msgspec.convert(table | {"entries": entries}, _Table)


def find_chroot(name: str, rawhide: int | None = None) -> Chroot | None:
    """`rawhide` is the Fedora release that Rawhide was at the time, where that is known."""
    found = _NAME.fullmatch(name)
    if not found or (arch := rpm_arch(found[3])) not in ARCHES:
        return None
    family, release, _ = found.groups()
    if release.isdigit():
        return _resolve(family, release, arch, 0)
    today = rawhide_today(max(_table().rawhide, rawhide or 0))
    number = rawhide or today.number
    chroot = _resolve(family, release, arch, number)
    if (family, release) != ("fedora", "rawhide"):
        return chroot
    if number < today.number:
        return _branched(number, arch, chroot)
    if chroot is None or today.is_confirmed:
        return chroot
    taken = (
        f"Rawhide was Fedora {number} at the time" if rawhide else f"Rawhide is taken to be Fedora {number}"
    )
    advice = f"If it has branched since, give --chroot fedora-{number}-{basearch(arch)}."
    return replace(
        chroot, doubt=f"{taken}, and no recent mock-core-configs here says that it still is. {advice}"
    )


def as_rawhide_if_it_is(chroot: Chroot) -> Chroot:
    """For an inferred release: Koji's tags and the dist tag have Rawhide's number before it branches."""
    if not (chroot.fedora and chroot.release.isdigit()):
        return chroot
    today = rawhide_today(max(_table().rawhide, chroot.fedora))
    rawhide = _resolve("fedora", "rawhide", chroot.arch, chroot.fedora)
    if chroot.fedora < today.number or rawhide is None:
        return chroot
    doubt = f"No recent mock-core-configs here says whether Fedora {chroot.fedora} is still Rawhide."
    return (
        rawhide
        if today.is_confirmed
        else replace(chroot, doubt=f"{doubt} If so, give --chroot {rawhide.name}.")
    )


def _branched(number: int, arch: str, as_it_was: Chroot | None) -> Chroot | None:
    """Rawhide's packages can have the key of the release before or after, so its keys of the time stay."""
    chroot = _resolve("fedora", str(number), arch, number)
    keys = as_it_was.repos[0].gpgkeys if as_it_was else ()
    return chroot and replace(
        chroot,
        name=f"fedora-rawhide-{basearch(arch)}",
        repos=tuple(replace(repo, gpgkeys=keys or repo.gpgkeys) for repo in chroot.repos),
        stand_in=f"Rawhide was Fedora {number} at the time, so Fedora {number} stands in for it.",
    )


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Replaces `$name` and `${name}`. Unknown names stay, as they do in dnf."""
    return re.sub(r"\$\{(\w+)\}|\$(\w+)", lambda found: variables.get(found[1] or found[2], found[0]), text)


def _resolve(family: str, release: str, arch: str, rawhide: int) -> Chroot | None:
    entry = next((entry for entry in _table().entries if _fits(entry, family, release, arch)), None)
    if entry is None:
        return None
    number = int(release) if release.isdigit() else rawhide
    releasever = "eln" if release == "eln" else str(number)
    steps = {"next": 1, "release": 0, "previous": -1, "before_previous": -2}
    variables = {name: str(number + step) for name, step in steps.items()}
    variables |= {"releasever": releasever, "basearch": basearch(arch)}
    name = f"{family}-{release}-{basearch(arch)}"
    repos = _repos(entry, variables)
    packages = tuple(
        package
        for word in entry.base_packages
        for package in (_table().common_base_packages if word == "*" else [word])
    )
    if parent_name := entry.extends or entry.alias_of:
        parent = _resolve(parent_name, release, arch, rawhide)
        return parent and replace(
            parent,
            name=name,
            distribution=entry.distribution or parent.distribution,
            epel=entry.epel or parent.epel,
            repos=parent.repos + repos,
            base_packages=parent.base_packages + packages,
            mock_config=parent.mock_config if entry.alias_of else _beside(parent.mock_config, name),
            stand_in=entry.stand_in and expand(entry.stand_in, variables),
        )
    assert entry.distribution is not None
    is_fedora = entry.distribution == "fedora"
    end_of_life = entry.end_of_life or (is_fedora and number <= _table().newest_end_of_life_fedora)
    return Chroot(
        name=name,
        distribution=entry.distribution,
        release=release,
        arch=arch,
        fedora=number if is_fedora else None,
        rhel=None if is_fedora else _ELN_IS_RHEL if release == "eln" else number,
        epel=False,
        dist=f".fc{number}" if is_fedora else ".eln" if release == "eln" else f".el{number}",
        releasever=releasever,
        repos=repos,
        mock_config=f"eol/{name}" if end_of_life else name,
        bootstrap_image=expand(entry.bootstrap_image, variables),
        base_packages=packages,
        package_manager=(
            "dnf4" if is_fedora and number < _table().first_fedora_with_dnf5 else entry.package_manager
        ),
    )


def _fits(entry: _Entry, family: str, release: str, arch: str) -> bool:
    has_release = (
        release in entry.releases if entry.releases else release.isdigit() and int(release) >= entry.since
    )
    has_arch = arch in entry.arches if entry.arches else arch not in _table().rare_arches
    return family in entry.names and has_release and has_arch


def _beside(config: str, name: str) -> str:
    return str(Path(config).with_name(name))


def _repos(entry: _Entry, variables: Mapping[str, str]) -> tuple[Repo, ...]:
    keys = tuple(_KEY_FOLDER + expand(key, variables) for key in entry.keys)
    kinds = {"baseurl": entry.baseurls, "metalink": entry.metalinks, "mirrorlist": entry.mirrorlists}
    return tuple(
        replace(Repo(name, gpgcheck=bool(keys), gpgkeys=keys), **{kind: expand(url, variables)})
        for kind, urls in kinds.items()
        for name, url in urls.items()
    )
