"""Finds each recorded package and downloads it into the kit, once."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit import disk, http, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.knowledge.chroots.repos import MIRRORS_TO_TRY, repos_for
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.settings import Settings
from buildaudit.rebuild import keyring, safety
from buildaudit.rebuild.folder import claim, sha256_of
from buildaudit.rebuild.lock import LOCK_FILE, Locked, read_lock, write_lock
from buildaudit.rebuild.pin import STAND_IN, Pin, needs_signature
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.script import run_kit

if TYPE_CHECKING:
    from buildaudit.inputs.recover import Recovered, Recovery
    from buildaudit.repo.catalog import Catalog, Listing


def pin_packages(
    plan: Plan,
    build: Build,
    kit: Path,
    packages: Sequence[Package] | None = None,
    on_located: Callable[[Sequence[Pin]], None] | None = None,
) -> tuple[Pin, ...]:
    """While a package is gone and no substitutes are wanted, the bulk of the download is not begun."""
    claim(kit)
    pool = _Pool(plan, build, kit)
    try:
        pins = [pool.locate(package) for package in (plan.packages if packages is None else packages)]
        if on_located:
            on_located(pins)
        if plan.options.substitute or all(pin.status == "exact" for pin in pins):
            pins = [pool.download(pin) for pin in pins]
    finally:
        write_lock(kit / LOCK_FILE, pool.lock.values())
    return tuple(replace(pin, signature_checked=pool.must_be_signed(pin)) for pin in pins)


class _Pool:
    """The kit's folder of packages, and its lock."""

    def __init__(self, plan: Plan, build: Build, kit: Path) -> None:
        self._plan, self._build, self._folder = plan, build, kit / "packages"
        self._listings: dict[str, Listing] = {}
        own, given = kit / LOCK_FILE, plan.options.lock
        locks = [own] * own.exists() + ([given] if given else [])
        if given and given.resolve() != own.resolve():
            disk.note_input(given)
        self.lock = {entry.package.nvra: entry for path in locks for entry in read_lock(path)}
        self._folder.mkdir(exist_ok=True)

    @functools.cached_property
    def _catalog(self) -> "Catalog":
        from buildaudit.repo.catalog import open_catalog

        return open_catalog(self._build, self._plan.repos)

    @functools.cached_property
    def _recovery(self) -> "Recovery":
        from buildaudit.inputs.recover import Recovery

        return Recovery(self._build)

    @functools.cached_property
    def _logged_repos(self) -> dict[str, str]:
        """The build's id for each of the kit's."""
        return {safety.repo_id(repo.id): repo.id for repo in repos_for(self._build, Settings())}

    @functools.cached_property
    def _key_ids(self) -> set[bytes]:
        kit = self._folder.parent
        if not self._plan.keys:
            return set()
        run_kit(kit, "keys")
        files = (kit / "keys" / safety.digest(key) for key in self._plan.keys)
        return {key for file in files for key in keyring.key_ids(file.read_bytes())}

    def locate(self, wanted: Package) -> Pin:
        safety.check_package(wanted)
        refusals: list[str] = []
        pin = (
            self._from_lock(wanted)
            or self._from_repos(wanted, last_resort=False)
            or self._from_user(wanted)
            or self._from_archives(wanted, refusals)
            or (None if refusals else self._from_repos(wanted, last_resort=True))
        )
        return pin or self._without(wanted, refusals)

    def download(self, pin: Pin) -> Pin:
        if pin.sha256 or not pin.found:
            return pin
        listing, path = self._listings[pin.file], self._folder / pin.file
        if path.is_file() and listing.checksum == f"sha256:{(sha256 := sha256_of(path))}":
            return self._keep(replace(pin, sha256=sha256))
        _clear(path, "the repo's")
        *mirrors, last = self._addresses(listing)[:MIRRORS_TO_TRY]
        for url in mirrors:
            with contextlib.suppress(http.HttpError):
                return self._keep(replace(pin, url=url, sha256=http.download(url, path, listing.checksum)))
        return self._keep(replace(pin, url=last, sha256=http.download(last, path, listing.checksum)))

    def must_be_signed(self, pin: Pin) -> bool:
        path = self._folder / pin.file
        is_from_elsewhere = pin.sha256 and self._plan.checks_signatures_of(pin.place) is None
        if self._plan.options.allow_unsigned and is_from_elsewhere and not self._is_trusted(path):
            return False
        is_other_version = pin.status == "substituted" and not pin.is_namesake
        return needs_signature(self._plan, (is_other_version and pin.found) or pin.wanted, pin.place)

    def _is_trusted(self, path: Path) -> bool:
        return rpmfile.read_rpm(path).signed and keyring.is_signed_by(path, self._key_ids)

    def _from_lock(self, wanted: Package) -> Pin | None:
        names = (
            [wanted.nvra]
            if wanted.arch
            else [f"{wanted.nvra}.{arch}" for arch in (self._plan.arch, "noarch")]
        )
        entry = next((self.lock[name] for name in names if name in self.lock), None)
        if entry is None or wanted.epoch not in (None, entry.package.epoch):
            return None
        path = self._folder / f"{entry.package.nvra}.rpm"
        is_stand_in = entry.origin.startswith(STAND_IN)
        if is_stand_in and not self._plan.options.substitute:
            del self.lock[entry.package.nvra]
            # Another file than the stand-in is the user's own copy.
            if path.is_file() and sha256_of(path) == entry.sha256:
                path.unlink()
            return None
        url = safety.permitted_address(entry.url, self._plan.local_folders)
        if not (path.is_file() and sha256_of(path) == entry.sha256):
            _clear(path, "the lock's")
            if url is None:
                return None
            try:
                http.download(url, path, f"sha256:{entry.sha256}")
            except http.HttpError:
                return None
        return Pin(
            wanted=wanted,
            status="substituted" if is_stand_in else "exact",
            found=replace(wanted, epoch=entry.package.epoch, arch=entry.package.arch),
            url=entry.url,
            sha256=entry.sha256,
            origin=entry.origin,
        )

    def _from_repos(self, wanted: Package, *, last_resort: bool) -> Pin | None:
        """A later repo of Koji's can list another draft of that name, or a file that only builders get."""
        listing = self._catalog.find(wanted)
        is_its_turn = listing and (listing.package.repo in self._plan.last_resorts) == last_resort
        pin = self._from_listing(wanted, listing) if is_its_turn else None
        return None if pin is None or self._is_namesake(pin) else pin

    def _is_namesake(self, pin: Pin) -> bool:
        """A project may rebuild a distribution's package unchanged in name. The user's repos are believed."""
        wanted = pin.wanted
        if not (wanted.repo and pin.found and pin.found.nvra == wanted.nvra):
            return False
        repo = self._logged_repos.get(pin.origin or "")
        return repo is not None and repo != wanted.repo and self._recovery.is_other_build(wanted, repo)

    def _from_listing(self, wanted: Package, listing: "Listing | None") -> Pin | None:
        if listing is None or not (urls := self._addresses(listing)):
            return None
        safety.check_package(listing.package)
        pin = Pin(
            wanted=wanted, status="exact", found=listing.package, url=urls[0], origin=listing.package.repo
        )
        self._listings[pin.file] = listing
        return pin

    def _from_user(self, wanted: Package) -> Pin | None:
        """A copy put into the folder by hand. The kit checks its header and its signature."""
        pin = Pin(wanted=wanted, status="exact", found=wanted, origin="the kit's packages folder")
        path = self._folder / pin.file
        return replace(pin, sha256=sha256_of(path)) if path.is_file() else None

    def _from_archives(self, wanted: Package, refusals: list[str]) -> Pin | None:
        options = self._plan.options

        def is_checked(copy: "Recovered") -> bool:
            return needs_signature(self._plan, wanted, copy.origin)

        with disk.scratch_in(self._folder) as scratch:
            copy = self._recovery.find(
                wanted, scratch, lambda one: not is_checked(one) or self._is_trusted(one.path)
            )
            if copy is None:
                return None
            if not copy.own_build and not options.substitute:
                refusals.append(f"there is a copy at {copy.origin}, which --substitute accepts")
            elif not (copy.signed or options.allow_unsigned) and is_checked(copy):
                is_signed = rpmfile.read_rpm(copy.path).signed
                kind = "a copy signed by no key of the repos" if is_signed else "an unsigned copy"
                refusals.append(f"{copy.origin} has only {kind}, which --allow-unsigned accepts")
            else:
                pin = Pin(
                    wanted=wanted,
                    status="exact" if copy.own_build else "substituted",
                    found=replace(wanted, epoch=rpmfile.read_rpm(copy.path).nevra.epoch),
                    url=safety.web_address(copy.url),
                    sha256=copy.sha256,
                    origin=copy.origin if copy.own_build else STAND_IN + copy.origin,
                )
                copy.path.replace(self._folder / pin.file)
                return self._keep(pin)
        return None

    def _without(self, wanted: Package, refusals: list[str]) -> Pin:
        """For a package that no place has."""
        failed, substitute = self._catalog.failed, self._plan.options.substitute
        own = wanted.repo and safety.repo_id(wanted.repo)
        unread = [name for name in failed if name == own or self._plan.checks_signatures_of(own) is None]
        if unread and not (refusals or substitute):
            raise BuildauditError(
                f"cannot look for {wanted.nevra} in the repo {unread[0]}: {failed[unread[0]]}",
                "Try again, give a mirror with --add-repo ID=URL, or let --substitute use the other repos.",
            )
        nearest = self._from_listing(wanted, self._catalog.nearest(wanted))
        places = ["the repos", *self._recovery.places(wanted)]
        reasons = refusals or [f"looked for in {', '.join(places)}", *self._recovery.problems]
        reasons += [f"the repo {name} could not be read" for name in unread]
        is_namesake = nearest and self._is_namesake(nearest)
        if nearest and substitute:
            origin = f"{STAND_IN}{nearest.origin}" if is_namesake else nearest.origin
            return replace(nearest, status="substituted", origin=origin, reason="; ".join(reasons))
        if nearest and is_namesake:
            reasons.append(f"{nearest.origin} has its own build of that version, which --substitute accepts")
        elif nearest and nearest.found:
            reasons.append(f"{nearest.origin} has {nearest.found.evr}")
        return Pin(wanted=wanted, status="gone", reason="; ".join(reasons))

    def _addresses(self, listing: "Listing") -> list[str]:
        urls = (safety.permitted_address(url, self._plan.local_folders) for url in listing.urls)
        return [url for url in urls if url]

    def _keep(self, pin: Pin) -> Pin:
        """One NEVRA can be built twice, so a locked checksum holds wherever the file is found."""
        assert pin.found and pin.sha256
        earlier = self.lock.get(pin.found.nvra)
        if earlier and earlier.sha256 != pin.sha256:
            (self._folder / pin.file).unlink()
            raise BuildauditError(
                f"{pin.found.nevra} from {pin.origin} does not have the checksum in the lock",
                f"It was rebuilt, signed anew or changed. To accept it, delete its line in {LOCK_FILE}.",
            )
        if pin.url:
            self.lock[pin.found.nvra] = Locked(pin.found, pin.sha256, pin.url, pin.origin or "unknown")
        return pin


def _clear(path: Path, whose: str) -> None:
    if path.exists():
        disk.set_aside(path, aloud=f"does not have {whose} checksum")
