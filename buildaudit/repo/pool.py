"""The one door to libsolv. Outside this file, a package in the metadata is its number in the pool."""

import contextlib
import posixpath
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from buildaudit.errors import BuildauditError
from buildaudit.model.package import Nevra, Package
from buildaudit.model.record import Record
from buildaudit.model.text import printable
from buildaudit.repo.index import located
from buildaudit.rpmfile import RpmFile

if sys.platform == "linux":
    import solv

DependencyKind = Literal["requires", "provides", "recommends", "supplements"]

_VERSIONED = re.compile(r"(\S+)\s+([<=>]+)\s+(\S+)")
_DEFAULT_PRIORITY = 99
# dnf sets this flag, which orders the providers of a virtual name. The bindings have no name for it.
_URPM_REORDER = 23


class Request(Record, kw_only=True):
    """A transaction in an empty root."""

    requirements: Sequence[str] = ()
    names: Sequence[str] = ()
    """As for `dnf install`: a package of that name, or else one that provides it."""
    installed: Collection[int] = ()
    kept: Collection[int] = ()
    """Installed, unless something else in the request rules them out."""
    favored: Collection[int] = ()
    """Taken wherever there is a choice."""
    banned: Collection[int] = ()
    best: bool = False
    """Whether only the newest version will do for a requirement or a name, as mock has it."""
    weak: bool = False
    """Whether weak dependencies are installed."""


class Solution(Record):
    packages: frozenset[int]
    problems: dict[str, str]
    """The requirements, names and NEVRAs that had to be left out, and why."""


class Pool:
    def __init__(self, arch: str) -> None:
        if sys.platform != "linux":
            raise BuildauditError(
                "reading repos needs libsolv, which is installed on Linux only",
                "Leave out --online, --repo and --add-repo, and give a local source.",
            )
        self._pool = solv.Pool()
        self._pool.setdisttype(solv.Pool.DISTTYPE_RPM)
        self._pool.setarch(arch)
        # As in dnf: two arches of a package can be installed together, and excluding one costs no new index.
        self._pool.set_flag(solv.Pool.POOL_FLAG_IMPLICITOBSOLETEUSESCOLORS, 1)
        self._pool.set_flag(solv.Pool.POOL_FLAG_WHATPROVIDESWITHDISABLED, 1)
        self._repos: dict[str, Any] = {}
        self._required_files: list[int] = []
        self._own = self._pool.add_repo("")
        self._headers = self._pool.add_repo("headers")
        self._header_files = self._headers.add_repodata()

    def add_repo(self, name: str, priority: int | None, converted: Path) -> bool:
        repo = self._pool.add_repo(name)
        repo.priority = -(_DEFAULT_PRIORITY if priority is None else max(0, min(priority, 1 << 30)))
        with _opened(converted) as file:
            if not repo.add_solv(file):
                repo.free(True)
                return False
        self._repos[name] = repo
        return True

    def add_file_lists(self, name: str, converted: Path) -> bool:
        with _opened(converted) as file:
            return bool(self._repos[name].add_solv(file, _as_file_lists()))

    def convert_file_lists(self, name: str, xml: Path, target: Path) -> None:
        # The lists are read into a copy, so that a damaged file leaves nothing in this pool.
        _write(self._repos[name], target)
        scratch = solv.Pool()
        repo = scratch.add_repo(name)
        with _opened(target) as file:
            repo.add_solv(file)
        lists = repo.add_repodata(solv.Repo.REPO_LOCALPOOL)
        _read_xml(repo, xml, _as_file_lists() | solv.Repo.REPO_REUSE_REPODATA)
        lists.extend_to_repo()
        _write(lists, target)
        scratch.free()

    def add_placeholder(
        self, package: Nevra, provides: Collection[str] = (), requires: Collection[str] = ()
    ) -> int:
        """A package that no repo has. It provides its own name."""
        added = self._own.add_solvable()
        added.name, added.evr, added.arch = package.name, package.evr, "noarch"
        for text in (f"{package.name} = {package.evr}", *provides):
            added.add_provides(self._dependency(text))
        for text in requires:
            added.add_requires(self._dependency(text))
        return int(added.id)

    def add_header(self, rpm: RpmFile) -> int:
        """A package as its own file describes it."""
        added = self._headers.add_solvable()
        added.name, added.evr, added.arch = rpm.nevra.name, rpm.nevra.evr, rpm.nevra.arch or "noarch"
        dependencies = {"provides": rpm.provides, "requires": rpm.requires, **rpm.other_dependencies}
        for kind, texts in dependencies.items():
            for text in texts:
                getattr(added, f"add_{kind}")(self._dependency(text))
        for file in rpm.files:
            folder, name = posixpath.split(printable(file.path))
            self._header_files.add_dirstr(
                added.id, solv.SOLVABLE_FILELIST, self._header_files.str2dir(folder), name
            )
        return int(added.id)

    def prepare(self, paths: Collection[str] = ()) -> None:
        """Indexes who provides what, also for these paths. Due after each addition."""
        # libsolv looks up the owners of only those files that some package requires.
        asker = self._own.add_solvable()
        asker.name, asker.arch = "", "src"
        for path in paths:
            asker.add_requires(self._pool.Dep(path))
        self._pool.set_disabled_list([])
        self._own.internalize()
        self._headers.internalize()
        self._required_files = self._pool.addfileprovides_queue()
        self._pool.createwhatprovides()

    def ownerless_paths(self) -> list[str]:
        """The files that dependencies name and no package is known to have."""
        paths = [self._pool.id2str(path) for path in self._required_files]
        return [path for path in paths if not self.providers(path)]

    def named(self, name: str) -> list[int]:
        found = self._pool.whatprovides(self._pool.Dep(name))
        return [solvable.id for solvable in found if solvable.name == name and solvable.repo.name]

    def modular_twins(self) -> frozenset[int]:
        """Modular packages that have a plain namesake, which is what dnf takes unless a stream is enabled."""
        glob = solv.Dataiterator.SEARCH_GLOB
        modular = {
            match.solvid for match in self._pool.Dataiterator(solv.SOLVABLE_EVR, "*-*.module[_+]*", glob)
        }
        names = {self._pool.id2solvable(number).name for number in modular}
        namesakes = [set(self.named(name)) for name in names]
        return frozenset(number for group in namesakes if group - modular for number in group & modular)

    def providers(self, dependency: str) -> list[int]:
        return [solvable.id for solvable in self._pool.whatprovides(self._dependency(dependency))]

    def dependencies(self, package: int, kind: DependencyKind) -> list[str]:
        key = self._pool.str2id(f"solvable:{kind}")
        # The marker 0 takes in scriptlets' requirements, and -1 leaves out the files among provides.
        found = self._pool.id2solvable(package).lookup_deparray(key, -1 if kind == "provides" else 0)
        texts = dict.fromkeys(dependency.str() for dependency in found)
        return [text for text in texts if not text.startswith(("solvable:", "rpmlib("))]

    def files(self, package: int) -> list[str]:
        flags = solv.Dataiterator.SEARCH_FILES | solv.Dataiterator.SEARCH_COMPLETE_FILELIST
        solvable = self._pool.id2solvable(package)
        return [match.str for match in solvable.Dataiterator(solv.SOLVABLE_FILELIST, None, flags)]

    def package(self, package: int) -> Package:
        solvable = self._pool.id2solvable(package)
        epoch, _, rest = solvable.evr.rpartition(":")
        version, _, release = rest.partition("-")
        return Package(
            solvable.name,
            int(epoch) if epoch.isdecimal() else 0,
            version,
            release,
            solvable.arch,
            repo=solvable.repo.name,
            download_size=solvable.lookup_num(solv.SOLVABLE_DOWNLOADSIZE) or None,
            installed_size=solvable.lookup_num(solv.SOLVABLE_INSTALLSIZE),
        )

    def source_name(self, package: int) -> str | None:
        file_name: str | None = self._pool.id2solvable(package).lookup_sourcepkg()
        return file_name.rsplit("-", 2)[0] if file_name else None

    def location(self, package: int) -> str:
        solvable = self._pool.id2solvable(package)
        return located(solvable.lookup_str(solv.SOLVABLE_MEDIABASE), solvable.lookup_location()[0] or "")

    def checksum(self, package: int) -> str | None:
        digest = self._pool.id2solvable(package).lookup_checksum(solv.SOLVABLE_CHECKSUM)
        return f"{digest.typestr()}:{digest.hex()}" if digest else None

    def solve(self, request: Request) -> Solution:
        """As dnf would, except that what cannot be installed is left out instead of failing the whole."""
        install = solv.Job.SOLVER_INSTALL
        best = solv.Job.SOLVER_FORCEBEST if request.best else 0
        fixed = self._each(install | solv.Job.SOLVER_WEAK, request.kept)
        fixed += self._each(solv.Job.SOLVER_FAVOR, request.favored)
        wanted = {self.package(job.what).nevra: job for job in self._each(install, request.installed)}
        # rpm sorts a package's requirements, and their order can decide between providers.
        for text in (*sorted(request.requirements), *request.names):
            by_name = text in request.names and self.named(text)
            how = solv.Job.SOLVER_SOLVABLE_NAME if by_name else solv.Job.SOLVER_SOLVABLE_PROVIDES
            wanted[text] = self._pool.Job(how | install | best, self._dependency(text).id)
        solver = self._pool.Solver()
        solver.set_flag(solv.Solver.SOLVER_FLAG_IGNORE_RECOMMENDED, int(not request.weak))
        solver.set_flag(_URPM_REORDER, 1)
        left_out: dict[str, str] = {}
        self._pool.set_disabled_list(list(request.banned))
        while problems := solver.solve([*wanted.values(), *fixed]):
            for problem in problems:
                left_out[_last_culprit(problem, list(wanted))] = problem.findproblemrule().info().problemstr()
            wanted = {text: job for text, job in wanted.items() if text not in left_out}
        return Solution(frozenset(new.id for new in solver.transaction().newsolvables()), left_out)

    def _each(self, how: int, packages: Collection[int]) -> list[Any]:
        return [self._pool.Job(solv.Job.SOLVER_SOLVABLE | how, package) for package in sorted(packages)]

    def _dependency(self, text: str) -> Any:
        # The bindings take only valid UTF-8, which arguments and file names need not be.
        text = printable(text)
        if text.startswith("("):
            return self._pool.parserpmrichdep(text) or self._pool.Dep(text)
        if found := _VERSIONED.fullmatch(text):
            signs = {"<": solv.REL_LT, "=": solv.REL_EQ, ">": solv.REL_GT}
            relation = sum(signs[sign] for sign in set(found[2]))
            return self._pool.Dep(found[1]).Rel(relation, self._pool.Dep(found[3]))
        return self._pool.Dep(text)


def convert_packages(xml: Path, target: Path) -> None:
    scratch = solv.Pool()
    repo = scratch.add_repo("")
    _read_xml(repo, xml, 0)
    _write(repo, target)
    scratch.free()


def _as_file_lists() -> int:
    return int(solv.Repo.REPO_EXTEND_SOLVABLES | solv.Repo.REPO_LOCALPOOL)


def _last_culprit(problem: Any, wanted: list[str]) -> str:
    """The last of the first jobs, which `wanted` names, whose removal ends the problem."""
    elements = (element for solution in problem.solutions() for element in solution.elements())
    places = [element.jobidx for element in elements if element.type == solv.Solver.SOLVER_SOLUTION_JOB]
    return wanted[max((int(place) for place in places if place < len(wanted)), default=-1)]


def _read_xml(repo: Any, xml: Path, flags: int) -> None:
    with _opened(xml) as file:
        if not repo.add_rpmmd(file, None, flags):
            raise BuildauditError(f"its metadata is damaged: {repo.pool.errstr.strip()}")


def _write(data: Any, target: Path) -> None:
    with _opened(target, "w") as file:
        if not (data.write(file) and file.flush()):
            raise BuildauditError(f"cannot write {target}")


@contextlib.contextmanager
def _opened(path: Path, mode: str = "r") -> Iterator[Any]:
    with path.open(f"{mode}b") as file:
        stream = solv.xfopen_fd("", file.fileno(), mode)
    try:
        yield stream
    finally:
        stream.close()
