"""The buildroot of a run, from the best of its logs and lists, and how far it can be trusted."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.nevra import parse_nevra
from buildaudit.log.events import of_kind
from buildaudit.log.installs import Installs
from buildaudit.log.inventory import Inventory
from buildaudit.log.runs import Run, Stream
from buildaudit.model.build import Build, Note, Outcome
from buildaudit.model.package import Package


def package_sets(run: Run, request: Build, outcome: Outcome, inventories: Sequence[Inventory]) -> Build:
    """`request` with the packages, and the notes on them."""
    console = run.get("console")
    if console and any(cue.kind == "job-package" for cue in builder_of(request.service).cues):
        return _listed_by_builder(console, request)
    candidates = [
        Installs(run[role]) for role in ("console", "root", "bare", "build", "state") if role in run
    ]
    best = max(candidates, key=lambda one: (one.requirements_shown, one.root.whole, len(one.root.packages)))
    notes = [*request.notes, *best.notes]
    reached_rpmbuild = any(map(_reaches_rpmbuild, run.values()))
    cached = any(one.cached for one in candidates)
    under_mock = any(of_kind(stream.events, "mock", "session", "state", "exit") for stream in run.values())
    gap = _gap(best, outcome, reached_rpmbuild, cached=cached, under_mock=under_mock)
    for inventory in inventories:
        if _belongs(inventory, best, stopped_early=not reached_rpmbuild and outcome == "failure"):
            best.root.settle(
                inventory.packages,
                best.stage_of_the_rest if best.static_seen and best.requirements_shown else None,
            )
            gap = None
        else:
            notes.append(
                Note("stale-list", f"{inventory.file} is cut off or from another run, and was left out.")
            )
    if gap:
        notes.append(gap)
    elif (
        outcome == "failure"
        and not reached_rpmbuild
        and (best.requirements_open or not best.requirements_shown)
    ):
        notes.append(
            Note("requirements-not-installed", "The build stopped before its BuildRequires were installed.")
        )
    packages = best.root.packages
    if best.manager == "dnf5" and (cut := _cut_short(packages)):
        notes.append(
            Note("versions-cut", f"dnf5 cut versions short to fit a terminal, such as that of {cut[0]}.")
        )
    return replace(
        request,
        packages=packages,
        packages_complete=gap is None,
        install_order=best.root.orders or _order_in_others(best, candidates),
        notes=tuple(notes),
        bootstrap_packages=max((one.bootstrap.packages for one in candidates), key=len),
        already_installed=best.already_installed,
        package_manager=best.manager,
    )


def _order_in_others(best: Installs, candidates: Sequence[Installs]) -> tuple[tuple[str, ...], ...]:
    """mock's console can lack the progress lines that its root.log has."""
    names = {package.name for package in best.root.packages}
    others = (one.root.orders for one in candidates)
    return next((orders for orders in others if orders and all(map(names.issuperset, orders))), ())


def _cut_short(packages: Sequence[Package]) -> list[str]:
    """Those whose release is gone, or ends within the dist tag that most others have."""
    tags = Counter(package.release.rpartition(".")[2] for package in packages if "." in package.release)
    usual = tags.most_common(1)[0][0] if tags else ""
    beginnings = tuple(f".{usual[:length]}" for length in range(len(usual))) if usual[:1].isalpha() else ()
    return [
        package.name for package in packages if not package.release or package.release.endswith(beginnings)
    ]


def _reaches_rpmbuild(stream: Stream) -> bool:
    return any(
        event.kind in ("section", "copied")
        or (event.kind == "rpmbuild" and event["mode"] != "s")
        or (event.kind == "state" and event["name"].startswith("rpmbuild") and event["name"].endswith(".rpm"))
        for event in stream.events
    )


def _gap(
    installs: Installs, outcome: Outcome, reached_rpmbuild: bool, *, cached: bool, under_mock: bool
) -> Note | None:
    """Why the packages are not the whole buildroot."""
    if not installs.root.packages and not installs.requirements_shown:
        where = " mock writes them to root.log and installed_pkgs.log." if under_mock else ""
        return Note("packages-absent", f"The log names no installed packages.{where}")
    if installs.silent and not installs.root.whole:
        return Note(
            "packages-partial", "The package set is partial: the package manager was told to be quiet."
        )
    if not installs.root.whole:
        cause = "mock unpacked a cached root" if cached else "the root was made before the log begins"
        only_base = (
            installs.static_seen
            and installs.requirements_shown
            and (reached_rpmbuild or not installs.requirements_open)
            and not installs.miscounted
        )
        code = "cached-root" if only_base else "packages-partial"
        return Note(code, f"The package set is partial: {cause}, so base packages are missing.")
    if installs.miscounted:
        return Note("packages-partial", "The package set may be partial: a table differs from its summary.")
    if reached_rpmbuild and not installs.requirements_shown:
        return Note("packages-partial", "The package set is partial: the BuildRequires are only in root.log.")
    if outcome == "incomplete" and (installs.requirements_open or not installs.requirements_shown):
        return Note(
            "packages-partial", "The package set may be partial: the log ends before rpmbuild's turn."
        )
    return None


def _belongs(inventory: Inventory, installs: Installs, *, stopped_early: bool) -> bool:
    """mock overwrites its lists only in a run that gets as far as rpmbuild."""
    listed = {package.name for package in inventory.packages}
    versions = {package.nvra for package in inventory.packages}
    known = installs.root.packages
    agrees = all(
        package.nvra in versions or (not package.release and package.name in listed) for package in known
    )
    return inventory.whole and agrees and not stopped_early


def _listed_by_builder(console: Stream, request: Build) -> Build:
    events = of_kind(console.events, "job-package")
    found = (parse_nevra(event["nvr"], has_arch=False) for event in events)
    packages = sorted(set(filter(None, found)), key=lambda package: package.nvra)
    complete = bool(events) and len(packages) >= int(events[-1]["total"])
    note = Note("packages-partial", "The package set is partial: the log lacks some of the installation.")
    return replace(
        request, packages=tuple(packages), packages_complete=complete, notes=() if complete else (note,)
    )
