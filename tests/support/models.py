"""Short ways to write builds in tests."""

from buildaudit.model.build import Build, Phase
from buildaudit.model.evidence import Evidence
from buildaudit.model.failure import Failure
from buildaudit.model.package import Package

SECTIONS = (Phase("%prep", 0), Phase("%build", 0), Phase("%install", 0))


def package(nevr, arch="x86_64", **facts):
    name, version, release = nevr.rsplit("-", 2)
    epoch, _, version = version.rpartition(":")
    return Package(name, int(epoch or 0), version, release, arch, **facts)


def build(*packages, **facts):
    usual = {"name": "demo", "arch": "x86_64", "outcome": "success", "packages_complete": True}
    members = tuple(package(each) if isinstance(each, str) else each for each in packages)
    return Build(packages=members, **(usual | {"phases": SECTIONS} | facts))


def failed(kind, error, *packages, **facts):
    failure = Failure(kind, "%build", error, (Evidence("build.log", 1, 0, error),), signature=error)
    return build(*packages, outcome="failure", failure=failure, **({"phases": SECTIONS[:2]} | facts))
