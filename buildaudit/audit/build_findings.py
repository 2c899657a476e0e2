"""Findings about the buildroot, and about what the build did."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildaudit.audit.codes import finding
from buildaudit.audit.result import Finding
from buildaudit.knowledge.arches import SPELLING, family
from buildaudit.knowledge.names import runtime_names
from buildaudit.model.activity import Incident
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.units import counted, listed

if TYPE_CHECKING:
    from buildaudit.repo.graph import Graph

_ARCH_IN_REPO = re.compile(rf"{SPELLING}(?![a-z\d])")

# What %cmake and %configure pass to every project, whether or not it knows them.
_PASSED_BY_MACROS = re.compile(
    r"CMAKE_(?:\w+_FLAGS\w*?_(?:RELEASE|RELWITHDEBINFO)|INSTALL_\w+|(?:C|CXX|Fortran)_FLAGS|\w+_LINKER_FLAGS"
    r"|SKIP_\w*RPATH|\w+_MAKEFILE|EXPORT_NO_PACKAGE_REGISTRY|MODULES_INSTALL_DIR|POLICY_VERSION_MINIMUM)"
    r"|\w+_INSTALL_DIR|SHARE_INSTALL_PREFIX|LIB_SUFFIX|BUILD_(?:SHARED|STATIC)_LIBS|KDE_\w+"
    r"|--disable-(?:dependency-tracking|silent-rules|static)|--runstatedir"
)


def about_outcome(build: Build) -> Iterator[Finding]:
    """An audit of half a build finds little, which must not pass for a clean result."""
    if failure := build.failure:
        message = f"{failure.summary.rstrip('.')}. See `buildaudit show`."
        yield finding("build-failed", message, [failure.kind], evidence=failure.evidence[:1])
    elif build.outcome != "success":
        yield finding("log-incomplete", "The logs do not show the end of the build.")


def about_build(build: Build, graph: "Graph | None") -> Iterator[Finding]:
    yield from _foreign_repos(build)
    yield from _release_mismatches(build)
    yield from _incidents(build)
    for entry in graph.shadowed() if graph else ():
        ours, theirs = entry.package, entry.hidden
        message = f"{ours.name} {ours.evr} from {ours.repo} hides {theirs.evr} from {theirs.repo}."
        yield finding("shadowed", message, [ours.name])
    if weak := sorted({package.name for package in build.packages if package.weak}):
        message = f"{listed(weak)} came only through Recommends or Supplements, which Koji ignores."
        yield finding("weak-dependency", message, weak)
    if build.outcome == "success" and (count := build.activity.test_totals.get("fail")):
        failed = [test.name for test in build.activity.tests if test.result == "fail"]
        examples = f": {listed(failed, 3)}" if failed else ""
        yield finding(
            "tests-failed", f"The build went on after {counted(count, 'test')} failed{examples}.", failed
        )


def _foreign_repos(build: Build) -> Iterator[Finding]:
    if build.arch in (None, "noarch"):
        return
    urls = {repo.id: repo.baseurl or "" for repo in build.task.repos}
    by_repo = defaultdict(list)
    for package in build.packages:
        by_repo[package.repo or ""].append(package)
    for repo, packages in by_repo.items():
        named = _ARCH_IN_REPO.findall(urls.get(repo) or repo)
        # A repo that gave packages of the build's own arch is only oddly named.
        is_native = any(package.arch == build.arch for package in packages)
        if named and not is_native and family(build.arch or "") not in map(family, named):
            names = sorted(package.name for package in packages)
            message = f"{listed(names)} came from a repo for {named[-1]} into this {build.arch} build."
            yield finding("foreign-arch-repo", message, names)


def _release_mismatches(build: Build) -> Iterator[Finding]:
    installed = {(package.name, package.arch): package for package in build.packages}
    for devel in build.packages:
        siblings = (installed.get((name, devel.arch)) for name in runtime_names(devel.name))
        library = next(filter(None, siblings), None)
        if library and _are_of_different_builds(devel, library):
            message = f"{devel.name} {_origin(devel)} sits on {library.name} {_origin(library)}."
            yield finding("release-mismatch", message, [devel.name])


def _are_of_different_builds(devel: Package, library: Package) -> bool:
    """Names alone can pair two projects, so another version counts only if its major is the same."""
    same_major = devel.version.split(".")[0] == library.version.split(".")[0]
    return same_major and (devel.version, devel.release) != (library.version, library.release)


def _origin(package: Package) -> str:
    short = package.repo and len(package.repo) <= 30
    return f"{package.version}-{package.release}" + (f" ({package.repo})" if short else "")


def _incidents(build: Build) -> Iterator[Finding]:
    downloads: dict[str | None, list[Incident]] = defaultdict(list)
    masked = defaultdict(list)
    ignored = []
    for incident in build.activity.incidents:
        program = incident.subject.partition(" ")[0].rpartition("/")[2]
        if incident.kind == "download":
            downloads[incident.phase].append(incident)
        elif incident.kind == "ignored-options":
            ignored.append(incident)
        else:
            masked[program, incident.phase].append(incident.evidence)
    for (program, phase), evidence in masked.items():
        times = f" {len(evidence)} times" if len(evidence) > 1 else ""
        message = f"`{program}` failed{times} in {phase}, and the failure was masked."
        yield finding("masked-failure", message, [program], evidence=evidence)
    for phase, incidents in downloads.items():
        path, action, *_ = incidents[0].subject.split()
        program = path.rpartition("/")[2] + (f" {action}" if action.isalpha() else "")
        message = f"{phase} downloads with `{program}`, so the SRPM alone cannot reproduce the build."
        yield finding(
            "network-in-build", message, [phase or ""], evidence=(each.evidence for each in incidents)
        )
    for incident in ignored:
        is_cmake = incident.subject == "cmake"
        options = [name for name in build.activity.ignored_options if name.startswith("--") != is_cmake]
        if own := [name for name in options if not _PASSED_BY_MACROS.fullmatch(name)]:
            what = counted(len(options), "variable" if is_cmake else "option")
            among = ", among them" if len(own) < len(options) else ":"
            message = f"{'CMake' if is_cmake else 'configure'} ignored {what}{among} {listed(own)}."
            yield finding("ignored-option", message, own, evidence=[incident.evidence])
