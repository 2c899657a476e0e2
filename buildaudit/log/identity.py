"""Which package a run built, for which architecture, and with which tools."""

from collections import Counter
from collections.abc import Sequence

from buildaudit.knowledge.arches import is_arch
from buildaudit.knowledge.builders import builder_of
from buildaudit.knowledge.nevra import parse_file_name, parse_nevra, split_evr
from buildaudit.log.events import Event, of_kind
from buildaudit.model.build import Build, PackageManager
from buildaudit.model.package import Nevra, Package

_MANAGER_PACKAGES = {"yum": "yum", "dnf4": "python3-dnf", "dnf5": "dnf5"}


def name_version_release(
    events: Sequence[Event], request: Build, built: Sequence[Nevra]
) -> tuple[str | None, str | None, str | None]:
    """The SRPM that mock rebuilt in the root has the right dist tag; the one that it was given may not."""
    srpm: Nevra | None = next((rpm for rpm in built if rpm.is_source), None)
    for field in ("srpm", "name", "item"):
        paths = (
            event[field].rpartition(" ")[2] for event in reversed(events) if event[field].endswith(".src.rpm")
        )
        srpm = srpm or parse_file_name(next(paths, ""))
    srpm = srpm or next((parse_nevra(event["source"]) for event in events if event["source"]), None)
    if srpm:
        return srpm.name, srpm.version, srpm.release
    specs = (event["spec"] or event["recipe"] or event["item"] for event in reversed(events))
    spec = next(
        (path.rpartition("/")[2].removesuffix(".spec") for path in specs if path.endswith(".spec")), None
    )
    _, version, release = split_evr(request.version or "")
    return request.name or spec, version or None, release or None


def chroot_arch(chroot: str | None) -> str | None:
    last = (chroot or "").rpartition("-")[2]
    return last if is_arch(last) else None


def arch_of(events: Sequence[Event], chroot: str | None, packages: Sequence[Nevra]) -> str | None:
    """The buildroot's, also where the package itself is noarch."""
    targets = (event["arch"] for event in of_kind(events, "project", "target"))
    by_count = Counter(package.arch for package in packages).most_common()
    candidates = (chroot_arch(chroot), *targets, *(arch for arch, _ in by_count))
    return next((arch for arch in candidates if arch and arch != "noarch" and is_arch(arch)), None)


def tools_of(
    events: Sequence[Event], manager: PackageManager | None, packages: Sequence[Package]
) -> dict[str, str]:
    tools = {builder_of(event["builder"]).tool: event["version"] for event in events if event["version"]}
    listed = (word for event in of_kind(events, "tooling") for word in event["packages"].split())
    versions = {package.name: package.version for package in map(parse_nevra, listed) if package}
    if manager and _MANAGER_PACKAGES[manager] in versions:
        tools[manager] = versions[_MANAGER_PACKAGES[manager]]
    # The rpm that matters is the buildroot's, which runs the build.
    if rpm := next((package.version for package in packages if package.name == "rpm-build"), None):
        tools["rpm"] = rpm
    return tools
