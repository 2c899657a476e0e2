"""What the trials of one build share: its sources, a pool of pinned packages, and their engine."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.inputs import remote
from buildaudit.inputs.source import Source
from buildaudit.model.build import Build, Note, SpecFile
from buildaudit.model.package import Package
from buildaudit.rebuild.engines import engine_named
from buildaudit.rebuild.folder import sha256_of
from buildaudit.rebuild.kit import save_kit
from buildaudit.rebuild.koji_repos import without_deleted_repos
from buildaudit.rebuild.pin import Pin
from buildaudit.rebuild.pinning import pin_packages
from buildaudit.rebuild.plan import Options, Plan, make_plan
from buildaudit.rebuild.script import run_kit
from buildaudit.spec.edit import read_exactly, to_bytes


def plan_with_sources(source: Source, options: Options) -> Plan:
    plan = make_plan(source, options)
    # A Koji scratch build's commit is often a pull request's, which a later push has replaced.
    if plan.inputs.description is None or (plan.inputs.git_repo and source.build.service == "koji"):
        plan = make_plan(remote.with_srpm(source), options)
    return plan


def require_sources(plan: Plan) -> None:
    if plan.inputs.description is None:
        lacks = "".join(f"{note.message} " for note in plan.notes if note.code == "checkout-lacks")
        raise BuildauditError(
            f"the sources of {plan.name} are not at hand, so it cannot be rebuilt",
            f"{lacks}Give its source RPM with --srpm FILE, or its tarballs and patches with --sources DIR.",
        )


def readable(text: str) -> str:
    """For text that holds a spec's bytes intact, which JSON and the terminal cannot take."""
    return to_bytes(text).decode(errors="replace")


def _in_place_of(package: Package, other: Package) -> Package:
    return replace(package, stage=other.stage, direct=other.direct)


class Stock:
    def __init__(self, plan: Plan, build: Build, folder: Path, label: str = "") -> None:
        """Fetches the sources, and no packages yet. `label` ends the titles of its trials."""
        self.label = label
        self.plan = plan = without_deleted_repos(plan)
        self.folder = folder
        self.notes = list(plan.notes)
        self.engine = engine_named(plan.options.engine)(plan, folder)
        self._build = build
        self._pins: dict[str, Pin] = {}
        save_kit(plan, (), folder)
        self.engine.check()
        run_kit(folder, "sources")
        self.source_files, self.sources, self.spec = self._read_sources()
        """The SRPM or loose files, each source's checksum, and the spec with its bytes intact."""
        self.identity = (sorted(self.sources.items()), plan.macros, plan.arch, plan.image, plan.network)
        self.resolves_from = (plan.packages, plan.setup_packages, plan.repos, *plan.modules)

    def pin_recorded(self) -> tuple[Package, ...] | None:
        """The recorded buildroot. None where dnf must complete it, or the engine cannot pin."""
        if not self.engine.can.pin:
            return None
        packages = self._pin(self.plan.packages)
        exact = all(pin.status == "exact" for pin in self._pins.values())
        return packages if self.plan.pinned_only and exact else None

    def pin_resolved(self, installed: Sequence[Package]) -> tuple[Package, ...]:
        """The buildroot that dnf completed. The log knows best which stage its own packages came in."""
        recorded = {(each.name, each.arch): each for each in self.plan.packages}
        return self._pin(
            [_in_place_of(each, recorded.get((each.name, each.arch), each)) for each in installed]
        )

    def _pin(self, packages: Sequence[Package]) -> tuple[Package, ...]:
        # An engine that cannot pin installs none of them, so their signatures do not matter.
        unsigned = replace(self.plan, options=replace(self.plan.options, allow_unsigned=True))
        pins = pin_packages(
            self.plan if self.engine.can.pin else unsigned, self._build, self.folder, packages
        )
        for pin in pins:
            if pin.status == "gone" and not self.plan.options.substitute:
                raise BuildauditError(
                    f"{pin.wanted.nevra} is gone: {pin.reason}",
                    "Give a repo that has it with --add-repo ID=URL, or take the nearest with --substitute.",
                )
            if pin.status != "exact":
                stand_in = f"; {pin.found.nevra} from {pin.origin} stands in" if pin.found else ""
                self.notes.append(Note("substituted", f"{pin.wanted.nevra} is gone{stand_in}."))
        self._keep([pin for pin in pins if pin.found])
        return tuple(_in_place_of(pin.found, pin.wanted) for pin in pins if pin.found)

    def borrow_files(self, other: "Stock") -> None:
        """Saves downloading them again."""
        (self.folder / "packages").mkdir(exist_ok=True)
        for pin in other._pins.values():
            if not (target := self.folder / "packages" / pin.file).exists():
                os.link(other.folder / "packages" / pin.file, target)

    def adopt(self, other: "Stock") -> None:
        """Makes the other kit's packages installable from this one."""
        self.borrow_files(other)
        own = {repo.id for repo in self.plan.repos}
        more = tuple(repo for repo in other.plan.repos if repo.id not in own)
        self.plan = replace(self.plan, repos=self.plan.repos + more)
        self._keep([pin for name, pin in other._pins.items() if name not in self._pins])

    def file(self, package: Package) -> Path:
        return self.folder / "packages" / f"{package.nvra}.rpm"

    def checksum(self, package: Package) -> str:
        return self._pins[self.file(package).name].sha256 or ""

    def _keep(self, pins: Sequence[Pin]) -> None:
        self._pins |= {pin.file: pin for pin in pins}
        save_kit(self.plan, list(self._pins.values()), self.folder)
        self.engine.take_packages()

    def _read_sources(self) -> tuple[list[Path], dict[str, str], SpecFile]:
        inputs = self.plan.inputs
        given = [self.folder / "sources" / name for name in (*inputs.files, *inputs.to_fetch)]
        srpm = self.folder / self.plan.srpm_path if self.plan.srpm_path else None
        if inputs.git_commit:
            given = sorted((self.folder / "downloads" / inputs.git_commit).iterdir()) + given
        files = {path.name: path for path in given if path.is_file() and path != srpm}
        packed = rpmfile.read_rpm(srpm, need_digests=True).files if srpm else ()
        digests = {file.path: file.digest or "" for file in packed}
        digests |= {name: sha256_of(path) for name, path in files.items()}
        if srpm and not inputs.spec:
            name = rpmfile.spec_in_srpm(srpm).name
            text = rpmfile.read_contents(srpm, [name])[name].decode(errors="surrogateescape")
            return [srpm], digests, SpecFile(name, text)
        specs = [name for name in files if name.endswith(".spec")]
        name = inputs.spec or (specs[0] if len(specs) == 1 else f"{self.plan.name}.spec")
        if name not in files:
            raise BuildauditError(f"the sources hold {len(specs)} specs", "Name one with --spec FILE.")
        return [*filter(None, [srpm]), *files.values()], digests, SpecFile(name, read_exactly(files[name]))
