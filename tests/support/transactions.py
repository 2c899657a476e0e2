"""Transactions over real metadata: libsolv chooses the packages, and rpm puts them in order."""

import random
import struct
from collections import defaultdict
from typing import NamedTuple

import rpm
import solv

from buildaudit.knowledge.facts import words
from buildaudit.knowledge.nevra import split_evr
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.repo import boolean

STREAM_BASE = words("""
    bash bzip2 centos-stream-release coreutils cpio diffutils findutils gawk glibc-minimal-langpack grep gzip
    info patch redhat-rpm-config rpm-build sed shadow-utils tar unzip util-linux which xz
""")
# The share of specs that ask for each, roughly as in a distribution.
_TOOLS = {
    **{
        "gcc": 0.6,
        "make": 0.6,
        "gcc-c++": 0.3,
        "cmake": 0.15,
        "meson": 0.1,
        "autoconf automake libtool": 0.2,
    },
    **{"gettext": 0.15, "python3-devel python3-setuptools": 0.2, "doxygen": 0.07, "git-core": 0.07},
    **{"perl-interpreter perl-generators perl-ExtUtils-MakeMaker": 0.2, "bison flex": 0.05},
}
_BINARY = 7


class Transaction(NamedTuple):
    build: Build
    owners: dict[str, str]
    """For each package that the solver leaves out without one line, that line."""
    needs: dict[str, set[str]]


class Distribution:
    """The newest packages of some repos, as one release.

    The repos may be of different years. So a requirement that nothing meets loses its version, or else is
    dropped, and the packages of one source share a version.
    """

    def __init__(self, folders, base):
        self._pool = pool = solv.Pool()
        pool.setdisttype(solv.Pool.DISTTYPE_RPM)
        pool.setarch("x86_64")
        for folder in folders:
            (primary,) = folder.glob("repodata/*primary.xml.gz")
            file = solv.xfopen(str(primary))
            pool.add_repo(folder.name).add_rpmmd(file, None, 0)
            file.close()
        self._newest = {}
        for each in pool.solvables:
            usable = each.arch in ("x86_64", "noarch") and ".module" not in each.evr
            if usable and each.evrcmp(self._newest.get(each.name, each)) >= 0:
                self._newest[each.name] = each
        pool.addfileprovides()
        pool.set_considered_list([each.id for each in self._newest.values()])
        pool.createwhatprovides()
        self._by_source = {_source(each): each for each in self._newest.values()}
        self._mend()
        self._base = []
        self._base = self._solve(sorted(base))

    def draw(self, seed):
        """A spec's BuildRequires: the usual tools, some libraries and a few packages of any kind."""
        dice = random.Random(seed)
        names = sorted(self._newest.keys() - {each.name for each in self._base})
        wanted = [name for tools, share in _TOOLS.items() if dice.random() < share for name in tools.split()]
        wanted += dice.sample([name for name in names if name.endswith("-devel")], dice.randint(0, 8))
        return wanted + dice.sample(names, dice.randint(1, 3))

    def install(self, wanted, manager="dnf4"):
        """Leaves out what is missing or in the base. None where nothing is left, or the rest conflicts."""
        picked = (self._pick(text) for text in sorted(wanted))
        asked = list(dict.fromkeys(each.name for each in picked if each and each not in self._base))
        if not (added := self._solve(asked)):
            return None
        owners = {}
        for name in asked:
            staying = self._solve([other for other in asked if other != name])
            owners |= {each.name: name for each in added if each not in staying}
        # dnf4 hands rpm the packages as the repos list them, and dnf5 as the solver chose them.
        handed = sorted(added, key=lambda each: each.id) if manager == "dnf4" else added
        needs = {each.name: self._needs(each, added) for each in handed}
        packages = [self._package(each, "base", False) for each in self._base]
        packages += [self._package(each, "static", each.name in asked) for each in added]
        build = Build(
            outcome="success",
            package_manager=manager,
            packages=tuple(sorted(packages, key=lambda package: package.name)),
            packages_complete=True,
            install_order=(_ordered_by_rpm(needs),),
        )
        return Transaction(build, owners, {name: set(needed) for name, needed in needs.items()})

    def _mend(self):
        pool = self._pool
        for each in self._newest.values():
            lists = {side: each.lookup_deparray(solv.SOLVABLE_REQUIRES, side) for side in (-1, 1)}
            each.unset(solv.SOLVABLE_REQUIRES)
            each.unset(solv.SOLVABLE_CONFLICTS)
            for side, dependencies in lists.items():
                for dependency in dependencies:
                    forms = (dependency, pool.Dep(dependency.str().partition(" ")[0]))
                    met = (form for form in forms if " if " in form.str() or pool.whatprovides(form))
                    if form := next(met, None):
                        each.add_deparray(solv.SOLVABLE_REQUIRES, form, side)
        pool.createwhatprovides()

    def _pick(self, text):
        providers = self._pool.whatprovides(self._pool.Dep(text))
        return self._newest.get(text) or min(providers, key=lambda each: len(each.name), default=None)

    def _solve(self, names):
        chosen = [*self._base, *(self._newest[name] for name in names)]
        solver = self._pool.Solver()
        solver.set_flag(solv.Solver.SOLVER_FLAG_IGNORE_RECOMMENDED, 1)
        how = solv.Job.SOLVER_INSTALL | solv.Job.SOLVER_SOLVABLE
        if solver.solve([self._pool.Job(how, each.id) for each in chosen]):
            return []
        base = {each.id for each in self._base}
        return [each for each in solver.transaction().steps() if each.id not in base]

    def _needs(self, package, added):
        """By name, whether a scriptlet needs it."""
        needs = defaultdict(bool)
        members = {each.id for each in added}
        for side in (-1, 1):
            for dependency in package.lookup_deparray(solv.SOLVABLE_REQUIRES, side):
                parsed = boolean.parse(f"({dependency.str()})" if " if " in dependency.str() else "")
                if isinstance(parsed, boolean.Rich):
                    dependency = self._pool.Dep(boolean.leaves(parsed)[0].partition(" ")[0])
                providers = [each for each in self._pool.whatprovides(dependency) if each.id in members]
                if providers and package not in providers:
                    needs[providers[0].name] |= side == 1
        return needs

    def _package(self, solvable, stage, direct):
        sibling = self._by_source[_source(solvable)]
        epoch, version, release = split_evr((solvable if sibling.repo == solvable.repo else sibling).evr)
        size = solvable.lookup_num(solv.SOLVABLE_DOWNLOADSIZE)
        place = {"repo": solvable.repo.name, "stage": stage, "direct": direct, "download_size": size}
        return Package(solvable.name, epoch or 0, version, release, solvable.arch, **place)


def _source(solvable):
    return solvable.lookup_sourcepkg().rsplit("-", 2)[0]


def _ordered_by_rpm(needs):
    transaction = rpm.TransactionSet()
    for name, needed in needs.items():
        header = rpm.hdr()
        tags = {"name": name, "version": "1", "release": "1", "arch": "noarch", "os": "linux"}
        tags |= {
            "sourcerpm": "a-1-1.src.rpm",
            "providename": [name],
            "provideversion": [""],
            "provideflags": [0],
        }
        if needed:
            flags = [rpm.RPMSENSE_SCRIPT_PRE * is_early for is_early in needed.values()]
            tags |= {"requirename": [*needed], "requireversion": [""] * len(needed), "requireflags": flags}
        for tag, value in tags.items():
            header[tag] = value
        transaction.addInstall(_sealed(header), name, "i")
    transaction.order()
    return tuple(element.N() for element in transaction)


def _sealed(header):
    """rpm 6 takes only a header with an immutable region, which the bindings cannot add."""
    blob = header.unload()
    count, length = struct.unpack_from(">2i", blob)
    entries, data = blob[8:-length], blob[-length:]
    opening, closing = (
        struct.pack(">4i", rpm.RPMTAG_HEADERIMMUTABLE, _BINARY, offset, 16)
        for offset in (length, -16 * (count + 1))
    )
    return rpm.hdr(struct.pack(">2i", count + 1, length + 16) + opening + entries + data + closing)
