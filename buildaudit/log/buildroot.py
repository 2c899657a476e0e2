"""The packages in a root, as transactions and rpm's own lists change them."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from buildaudit.errors import BuildauditError
from buildaudit.log.tables import Table
from buildaudit.model.package import Package, Stage

# Whatever installs these started from an empty root.
_FOUNDATION = {"filesystem", "bash"}
_MOST_VERSIONS = 16


class InstalledSet:
    def __init__(self) -> None:
        self._by_name: dict[str, dict[str, Package]] = {}
        self._beyond_base: list[Package] = []
        self.whole = False
        """Whether all that was in the root at some point is known."""
        self.orders: tuple[tuple[str, ...], ...] = ()
        """Of the transactions since the base."""

    @property
    def packages(self) -> tuple[Package, ...]:
        found = (package for versions in self._by_name.values() for package in versions.values())
        return tuple(sorted(found, key=lambda package: (package.name, package.nvra)))

    def named(self, name: str) -> Package | None:
        return next(iter(self._by_name.get(name, {}).values()), None)

    def add(self, package: Package) -> None:
        if package.name != "gpg-pubkey":
            self._by_name.setdefault(package.name, {})[package.nvra] = package
            if package.stage != "base":
                self._beyond_base.append(package)

    def return_to_base(self) -> None:
        for package in self._beyond_base:
            dropped = self._by_name[package.name].pop(package.nvra, None)
            # One of unknown stage may have been in the base.
            self.whole = self.whole and not (dropped and dropped.stage is None)
        self._beyond_base, self.orders = [], ()

    def _keep(self, packages: Iterable[Package]) -> None:
        self._by_name, self._beyond_base = {}, []
        for package in packages:
            self.add(package)

    def apply(self, table: Table, stage: Stage | None, *, founding: bool) -> None:
        if founding:
            self._keep(())
            self.whole, self.orders = True, ()
        gone: dict[str, Package] = {}
        for row in table.rows:
            if row.action not in ("install", "skip") and (old := self._take(row.package, row.action)):
                gone[old.name] = old
        for row in table.rows:
            if row.action == "install":
                self.add(replace(row.package, stage=stage))
            elif row.action in ("upgrade", "downgrade", "reinstall"):
                # A new version changes nothing about why the package is there.
                old = gone.get(row.package.name) or replace(row.package, stage=stage and "base")
                self.add(replace(row.package, stage=old.stage, direct=old.direct, weak=old.weak))

    def settle(self, listed: Iterable[Package], stage: Stage | None) -> None:
        """Takes rpm's list as the truth, and keeps what else is known of its members."""
        merged = []
        for package in listed:
            known = self._matching(package)
            if known:
                epoch = known.epoch if package.epoch is None else package.epoch
                url = package.url or known.url
                size = known.installed_size if package.installed_size is None else package.installed_size
                versions = {"version": package.version, "release": package.release}
                merged.append(replace(known, epoch=epoch, url=url, installed_size=size, **versions))
            else:
                merged.append(replace(package, stage=stage))
        self._keep(merged)
        self.whole = True

    def _matching(self, package: Package) -> Package | None:
        versions = self._by_name.get(package.name, {})
        if package.nvra in versions or len(versions) != 1:
            return versions.get(package.nvra)
        (known,) = versions.values()
        return known if is_cut_from(known, package) else None

    def _take(self, package: Package, action: str) -> Package | None:
        versions = self._by_name.get(package.name, {})
        if package.nvra in versions:
            return versions.pop(package.nvra)
        # An upgrade can go from or to noarch, but leaves the other half of a multilib pair alone.
        for nvra, old in islice(versions.items(), _MOST_VERSIONS):
            if old.arch == package.arch or (action != "remove" and "noarch" in (old.arch, package.arch)):
                return versions.pop(nvra)
        if len(versions) > _MOST_VERSIONS:
            raise BuildauditError(
                f"the logs install more than {_MOST_VERSIONS} versions of {package.name} side by side, "
                "which no buildroot has",
                "Cut them down to the build that you want.",
            )
        return None


def is_cut_from(short: Package, whole: Package) -> bool:
    """On a narrow terminal, dnf5 cuts the version short."""
    cut = f"{short.version}-{short.release}".removesuffix("-")
    return short.arch == whole.arch and f"{whole.version}-{whole.release}".startswith(cut)


def founds_root(table: Table) -> bool:
    """A row whose heading is cut off may be an upgrade, and proves nothing."""
    known = (row.package for row in table.rows if row.action == "install" and row.package.direct is not None)
    return any(package.name in _FOUNDATION for package in known)
