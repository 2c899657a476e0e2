"""From a build to all that a kit holds. Every value in a Plan has been checked."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.knowledge.arches import ARCHES
from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.chroots import Chroot, chroot_of, repos_for
from buildaudit.knowledge.chroots.infer import arch_of
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Package
from buildaudit.model.record import Record
from buildaudit.model.task import ModuleCommand, Repo
from buildaudit.model.units import counted
from buildaudit.rebuild import safety
from buildaudit.rebuild.modules import choose_modules
from buildaudit.rebuild.repos import choose_later_repos, choose_repos, lacks_groups
from buildaudit.rebuild.sources import Sources, choose_sources

# The kit looks for the results where mock leaves them.
_KITS_MACROS = {"_topdir": "/builddir/build", "_rpmfilename": "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm"}
# These describe the machine that built, and would send the rebuild to other folders or programs.
_BUILDERS_MACROS = {
    *("_sourcedir", "_specdir", "_builddir", "_buildrootdir", "_rpmdir", "_srcrpmdir", "_tmppath", "_dbpath"),
    *("buildroot", "_build_name_fmt", "_buildshell", "_platform_multiplier", "__urlhelper_localopts"),
}
_DIST_TAG = re.compile(r"\.[a-z]+\d+$")
# The images of yum's time have no dnf. This one's rpm still writes a database that theirs can read.
_IMAGE_FOR_YUM_CHROOTS = "quay.io/almalinuxorg/almalinux:8"


class Options(Record, kw_only=True):
    """How the user wants it rebuilt."""

    engine: str = "podman"
    image: str | None = None
    sources: Path | None = None
    """A folder of tarballs and patches, as for `mock --sources`."""
    keys: dict[str, str] = {}
    """A repo's id, and the URL of the key that its packages must be signed with."""
    lock: Path | None = None
    substitute: bool = False
    allow_unsigned: bool = False


class Additions(Record):
    """What the build adds to its chroot, for a service that has the chroot itself."""

    repos: tuple[Repo, ...]
    packages: tuple[str, ...]
    macros: tuple[str, ...]
    """The names of those that the user defines."""


class Plan(Record, kw_only=True):
    name: str
    chroot: str | None
    known_chroot: Chroot | None
    arch: str
    releasever: str
    image: str | None
    packages: tuple[Package, ...]
    pinned_only: bool
    """Whether `packages` is all that the build needs, so that no repo is consulted."""
    setup_packages: tuple[str, ...]
    """What completes a base buildroot that was recorded only in part."""
    repos: tuple[Repo, ...]
    additions: Additions
    later_repos: dict[str, tuple[str, ...]]
    """By a repo's id, the addresses to try once it has been deleted."""
    last_resorts: tuple[str, ...] = ()
    """The ids of the repos that stand in for deleted ones. A recorded package is looked for there last."""
    modules: tuple[ModuleCommand, ...]
    best: bool
    """Whether dnf is told to fail where it cannot install the newest version."""
    may_take_older: bool
    """Whether it may then try again, as a pin can be in the way and the original had no such failure."""
    signed_by_default: bool
    """Whether a package whose repo is not known came from one that checked signatures."""
    macros: dict[str, str]
    network: bool
    timeout_seconds: int | None
    original_seconds: float | None
    inputs: Sources
    options: Options
    notes: tuple[Note, ...]

    @property
    def podman_image(self) -> str | None:
        has_yum = self.known_chroot and self.known_chroot.package_manager == "yum"
        return _IMAGE_FOR_YUM_CHROOTS if has_yum and not self.options.image else self.image

    @property
    def engine_image(self) -> str | None:
        return self.podman_image if self.options.engine == "podman" else self.image

    @property
    def srpm_path(self) -> str | None:
        """Where in the kit the SRPM lies, once it is fetched."""
        if url := self.inputs.srpm_url:
            return "downloads/" + safety.digest(f"{url}\n") + f"/{self.name}.src.rpm"
        return self.inputs.srpm and f"sources/{self.inputs.srpm}"

    @property
    def local_folders(self) -> list[str]:
        addresses = (repo.baseurl or "" for repo in self.repos)
        return [safety.local_path(address) for address in addresses if address.startswith("file:")]

    @property
    def keys(self) -> list[str]:
        """The addresses of the keys that the kit trusts."""
        return sorted({key for repo in self.repos if repo.gpgcheck for key in repo.gpgkeys})

    def switches(self, kind: str) -> tuple[str, ...]:
        """The options that are given to `with`, or to `without`."""
        return tuple(name.removeprefix(f"_{kind}_") for name in self.macros if name.startswith(f"_{kind}_"))

    def checks_signatures_of(self, repo_id: str | None) -> bool | None:
        """None for a repo that the kit does not have."""
        name = repo_id and safety.repo_id(repo_id)
        return next((bool(repo.gpgcheck) for repo in self.repos if repo.id == name), None)


def make_plan(source: Source, options: Options | None = None) -> Plan:
    options = options or Options()
    build = source.build
    chroot = chroot_of(build)
    arch = chroot.arch if chroot else arch_of(build)
    if arch not in ARCHES:
        raise BuildauditError(
            f"cannot build for the arch {safety.shown(arch)}", f"Known: {', '.join(ARCHES)}."
        )
    for package in build.packages:
        safety.check_package(package)
    notes = [*(source.checkout.notes if source.checkout else ()), *_notes_on_packages(source)]
    notes += [note for note in build.loss_notes if note.is_of_unread_file or build.task.cut]
    notes += [note for note in build.notes if note.code == "module-left-out"]
    if chroot and chroot.stand_in and not source.settings.only_repos:
        notes.append(Note("stand-in", chroot.stand_in))
    if chroot and chroot.inferred_from and not source.settings.only_repos:
        notes.append(Note("chroot-inferred", f"The log names no stock chroot; it looks like {chroot.name}."))
    if chroot and chroot.doubt and not source.settings.only_repos:
        notes.append(Note("rawhide-unknown", chroot.doubt))
    repos = choose_repos(source, options.keys, notes)
    if not chroot and not source.settings.only_repos:
        notes.append(Note("unknown-chroot", "The chroot's own repos are not known. Give --chroot or --repo."))
    timeout = build.task.timeout_seconds
    return Plan(
        name=safety.slug(build.name or "package"),
        chroot=safety.slug(build.chroot) if build.chroot else chroot.name if chroot else None,
        known_chroot=chroot,
        arch=arch,
        releasever=chroot.releasever if chroot else "0",
        image=_image(build, chroot, options, notes),
        packages=tuple(sorted(build.packages, key=lambda package: package.nevra)),
        pinned_only=build.packages_complete and bool(build.packages) and not _stopped_before_rpmbuild(build),
        setup_packages=_setup_packages(source, chroot, repos, notes),
        repos=repos,
        additions=_additions(source, chroot),
        later_repos=choose_later_repos(repos, source, notes),
        modules=choose_modules(build, notes),
        best=builder_of(build.service).asks_for_best,
        may_take_older=bool(build.packages) and not _stopped_before_rpmbuild(build),
        signed_by_default=not builder_of(build.service).makes_own_repos
        and any(repo.gpgcheck for repo in repos),
        macros=_macros(source, chroot, notes),
        network=bool(build.task.network),
        timeout_seconds=timeout if timeout and timeout > 0 else None,
        original_seconds=build.seconds,
        inputs=choose_sources(source, options.sources, notes),
        options=options,
        notes=tuple(notes),
    )


def _additions(source: Source, chroot: Chroot | None) -> Additions:
    build, settings = source.build, source.settings
    logged = () if builder_of(build.service).makes_own_repos else build.task.repos
    added = {repo.id for repo in logged} - {repo.id for repo in (chroot.repos if chroot else ())}
    added |= {repo.id for repo in settings.added_repos}
    return Additions(
        repos=tuple(repo for repo in repos_for(build, replace(settings, only_repos=())) if repo.id in added),
        packages=tuple(filter(safety.is_capability, build.task.additional_packages)),
        macros=tuple(settings.macros),
    )


def _stopped_before_rpmbuild(build: Build) -> bool:
    """Then its BuildRequires were never all installed, and must be resolved again."""
    if build.failure and build.failure.kind in ("dependency", "repository"):
        return True
    has_requirements = any(package.stage != "base" for package in build.packages)
    has_sections = any(phase.name.startswith("%") for phase in build.phases)
    return build.outcome != "success" and not has_requirements and not has_sections


def _notes_on_packages(source: Source) -> list[Note]:
    build = source.build
    if not build.packages:
        message = "No package of the buildroot is recorded, so all come from today's repos."
    elif not build.packages_complete:
        recorded = counted(len(build.packages), "package")
        message = f"Only part of the buildroot is recorded ({recorded}); the rest comes from today's repos."
    elif _stopped_before_rpmbuild(build):
        message = "The build stopped before its BuildRequires were installed; they come from today's repos."
    else:
        return []
    return [Note("partial-buildroot", message)]


def _setup_packages(
    source: Source, chroot: Chroot | None, repos: Sequence[Repo], notes: list[Note]
) -> tuple[str, ...]:
    build = source.build
    if build.packages and build.packages_complete:
        return ()
    extras = tuple(filter(safety.is_capability, build.task.additional_packages))
    if dropped := len(build.task.additional_packages) - len(extras):
        message = f"Left out, for not being names: {counted(dropped, 'additional package')} of the log."
        notes.append(Note("package-left-out", message))
    base = chroot.base_packages if chroot else ("buildsys-build",)
    if "@buildsys-build" in base and repos and all(map(lacks_groups, repos)):
        notes.append(
            Note("no-groups", "The repos have no groups, so the package buildsys-build is the base.")
        )
        base = tuple(name.replace("@buildsys-build", "buildsys-build") for name in base)
    return (*base, *extras)


def _image(build: Build, chroot: Chroot | None, options: Options, notes: list[Note]) -> str | None:
    """An image is a program, so the log may not choose it."""
    if options.image:
        return safety.image(options.image)
    image = chroot.bootstrap_image if chroot else None
    if image is None and options.engine == "podman":
        notes.append(Note("no-image", "No bootstrap image is known for this chroot. Give one with --image."))
    elif image and build.task.bootstrap_image not in (None, image):
        notes.append(Note("other-image", f"The log names another bootstrap image than {image}; see --image."))
    return image


def _dist_macro(build: Build) -> dict[str, str]:
    """A chroot of one's own may set %dist in its mock config, which only the releases then show."""
    tag = _DIST_TAG.search(build.release or "")
    if tag and 2 * sum(package.release.endswith(tag[0]) for package in build.packages) > len(build.packages):
        return {"dist": tag[0]}
    return {}


def _macros(source: Source, chroot: Chroot | None, notes: list[Note]) -> dict[str, str]:
    task, users = source.build.task, source.settings.macros
    for name, value in users.items():
        safety.check_users_macro(name, value)
    implied = builder_of(source.build.service).implied_macros(task) | (
        {} if chroot else _dist_macro(source.build)
    )
    recorded = {
        name: value
        for name, value in (implied | task.macros).items()
        if name not in users and name not in _KITS_MACROS and name not in _BUILDERS_MACROS
    }
    macros = {name: value for name, value in recorded.items() if safety.is_plain_macro(name, value)}
    if dropped := sorted(map(safety.slug, recorded.keys() - macros.keys())):
        message = f"Macros that could run code are left out: {', '.join(dropped)}. Restore any with --define."
        notes.append(Note("macro-left-out", message))
    for switch, names in (("with", task.with_options), ("without", task.without_options)):
        for name in names:
            option = safety.word(name, f"--{switch} option").replace("-", "_")
            macros[f"_{switch}_{option}"] = f"--{switch}-{option}"
    return dict(sorted((macros | users | _KITS_MACROS).items()))
