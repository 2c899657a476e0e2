"""Ranks package changes by how much speaks for each as the cause of a failure."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from buildaudit.diff.error_text import ErrorText
from buildaudit.diff.packages import repo_names_compare, stopped_before
from buildaudit.diff.result import PackageChange, PackageDiff, PackageGroup, Step, Suspect
from buildaudit.knowledge.arches import ISA
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.libraries import LINKABLE_ENDINGS
from buildaudit.knowledge.facts import Tool
from buildaudit.knowledge.mentions import mention_of
from buildaudit.knowledge.names import has_devel_ending
from buildaudit.model.build import Build
from buildaudit.model.failure import Failure
from buildaudit.model.package import Package
from buildaudit.model.record import Record

_STEP_POINTS: dict[Step, int] = {"major": 22, "minor": 14, "patch": 8, "release": 2, "dist": 0, "none": 0}
_OWNS_THE_FILE = 80
_NAMED_IN_THE_ERROR = 60
_INVOLVED_IN_THE_ERROR = 45
_NAMED_NEAR_THE_ERROR = 32
_NAMED_IN_A_LOSS = 40
_FAILING_COMMAND = 30
_GONE_AND_MISSED = 25
_MOVED = 19
_DIRECT = 18
_TOOLCHAIN = 15
# A clue of this weight lifts a mere rebuild out of the fold.
_TIED_TO_THE_FAILURE = 20

# `perl(Foo)` is no mention of perl.
_NAMESPACE = re.compile(rf"[\w.-]+(?!{ISA})\((?!64bit|\))")
_RELEASE_AND_UPDATES = {"fedora", "base", "os", "updates"}
_DATE = re.compile(r"(?:19|20)\d\d")
_SYSTEM_PATH = re.compile(r"/(?:usr|bin|lib|lib64|etc|opt)/[\w./+@-]*[\w+]")

Clue = tuple[int, str | None]


class Loss(Record):
    """Harm that need not fail a build, such as a feature that is no longer found."""

    subject: str
    sentence: str


class Metadata(Protocol):
    """What repo metadata adds to a log."""

    def owner(self, path: str) -> Package | None: ...
    def distance(self, package: str) -> int | None: ...
    def starts(self, package: str) -> list[str]: ...
    def source_name(self, package: str) -> str | None: ...


class PackageRanking:
    def __init__(
        self,
        old: Build,
        new: Build,
        failed: Build | None,
        metadata: Metadata | None,
        losses: Sequence[Loss] = (),
    ) -> None:
        self._old, self._new, self._metadata = old, new, metadata
        self._failed, self._losses = failed, losses
        self._failure = failed.failure if failed else None
        self._error = ErrorText(failed or Build())
        self._last_program = _last_program(failed) if failed else None
        self._compiles = any(map(_ran_a_compiler, (old, new)))
        self._repos_compare = repo_names_compare(old, new)
        paths = dict.fromkeys(_SYSTEM_PATH.findall(self._error.whole))
        owners = {path: metadata.owner(path) for path in reversed(paths)} if metadata else {}
        self._tied: set[str] = set()
        self._moved: set[str] = set()
        self._owned = {owner.name: path for path, owner in owners.items() if owner}

    def suspects(self, packages: PackageDiff, groups: tuple[PackageGroup, ...]) -> list[Suspect]:
        clues = self._clues_by_package(packages)
        ranked: list[Suspect] = []
        folded: list[Suspect] = []
        for group in groups:
            scores = {name: sum(n for n, _ in clues[name]) for name in group.packages if name in clues}
            if not scores:
                continue
            name = max(scores, key=lambda name: (scores[name], name == group.name))
            reason = "; ".join(words for _, words in clues[name] if words)
            tied = name in self._tied
            is_slight = group.kind in ("rebuild", "moved") and not tied and name not in self._moved
            toolchain = self._failure is not None and any(map(_is_toolchain, scores))
            suspect = Suspect(name, reason, scores[name], group.packages, tied, toolchain)
            (folded if is_slight else ranked).append(suspect)
        # A rebuild can break a build too, so rebuilds stay in the list where few real updates compete.
        few = self._failure is not None and len(ranked) < 3
        return ranked + [suspect for suspect in folded if few or suspect.toolchain]

    def _clues_by_package(self, packages: PackageDiff) -> dict[str, list[Clue]]:
        clues: dict[str, list[Clue]] = {}
        for lacking, members, points, words in (
            (self._old, packages.added, 6, "new in the buildroot, at {}"),
            (self._new, packages.removed, 19, "no longer in the buildroot; it was {}"),
        ):
            for package in members:
                if not stopped_before(lacking, package):
                    # Where the old build failed, what it lacked is what the new one gained.
                    absent = lacking is self._failed
                    weight = points if self._failed is None else 19 if absent else 6
                    ties = self._ties(package, absent=absent)
                    clues[package.name] = [(weight, words.format(package.evr)), *ties]
                elif clue := self._unresolved(package):
                    self._tied.add(package.name)
                    clues[package.name] = [clue, *self._nearness(package)]
        for change in (*packages.moved, *packages.changed):
            clues[change.name] = [*self._movement(change), *self._ties(change.new)]
        return clues

    def _unresolved(self, package: Package) -> Clue | None:
        if self._failure is None or self._failure.kind != "dependency":
            return None
        had = f"the other build had {package.evr}"
        for text in self._failure.dependencies:
            if mention_of(package.name, _NAMESPACE.sub("(", text)):
                return _NAMED_IN_THE_ERROR, f"{text} could not be installed; {had}"
        if re.search(rf"(?<!\S){re.escape(package.name)}-\d", f"{self._error.first}\n{self._error.involved}"):
            return _INVOLVED_IN_THE_ERROR, f"the solver names it; {had}"
        return None

    def _movement(self, change: PackageChange) -> Iterator[Clue]:
        old, new = change.old, change.new
        points = _STEP_POINTS[change.step]
        if None not in (old.epoch, new.epoch) and old.epoch != new.epoch:
            yield _STEP_POINTS["minor"], f"another epoch, {old.evr} → {new.evr}"
        elif change.direction == "downgrade" and old.version != new.version:
            yield points + 6, f"downgrade {old.version} → {new.version}"
        elif old.version != new.version and _DATE.match(new.version):
            yield _STEP_POINTS["patch"], f"update {old.version} → {new.version}"
        elif old.version != new.version:
            yield points, f"{change.step} update {old.version} → {new.version}"
        elif change.step != "none":
            yield points, f"same version, {old.evr} → {new.evr}"
        elif old.arch != new.arch:
            yield 0, f"{old.arch} → {new.arch}"
        if self._repos_compare and old.repo and new.repo and old.repo != new.repo:
            # Every update of a stable release comes from its updates repo, which tells nothing.
            routine = {old.repo, new.repo} <= _RELEASE_AND_UPDATES
            if not routine:
                self._moved.add(change.name)
            if not routine or change.step == "none":
                yield 0 if routine else _MOVED, f"moved from {old.repo} to {new.repo}"

    def _ties(self, package: Package, *, absent: bool = False) -> list[Clue]:
        ties = list(self._ties_to_harm(package.name, absent))
        if any(points >= _TIED_TO_THE_FAILURE for points, _ in ties):
            self._tied.add(package.name)
        return [*ties, *self._nearness(package)]

    def _ties_to_harm(self, name: str, absent: bool) -> Iterator[Clue]:
        failure = self._failure
        if self._losses and mention_of(name, "\n".join(loss.subject for loss in self._losses)):
            yield (
                _NAMED_IN_A_LOSS,
                next(one.sentence for one in self._losses if mention_of(name, one.subject)),
            )
        if failure:
            if path := self._owned.get(name):
                yield _OWNS_THE_FILE, f"owns {path}, which the error names"
            elif word := mention_of(name, self._error.first):
                yield _NAMED_IN_THE_ERROR, f"the error names {word}"
            elif word := mention_of(name, self._error.involved):
                yield _INVOLVED_IN_THE_ERROR, f"the error involves {word}"
            elif word := mention_of(name, self._error.context):
                yield _NAMED_NEAR_THE_ERROR, f"{word} is named next to the error"
            if absent and self._error.lacks_something and _could_hold_it(name, failure):
                yield _GONE_AND_MISSED, "the error is that something is missing"
            if tool := _tool_of(name, failure, self._error.whole):
                # A compiler or linker only reports a missing file.
                reports = self._error.lacks_something and failure.kind in ("compile", "link")
                yield tool.weight // (3 if reports else 1), f"{tool.role} in a failed {failure.kind} step"
            elif self._last_program and mention_of(name, self._last_program):
                yield _FAILING_COMMAND, f"{self._last_program} was the last command traced"
            elif _is_toolchain(name):
                yield _TOOLCHAIN if self._compiles else 0, "part of the toolchain"
            elif name.endswith(LINKABLE_ENDINGS) and failure.kind in ("configure", "compile", "link"):
                yield 6, None

    def _nearness(self, package: Package) -> Iterator[Clue]:
        requested = package.direct and package.stage != "base"
        if requested or package.name in self._new.already_installed:
            yield _DIRECT, "a direct BuildRequires"
        elif self._metadata and (steps := self._metadata.distance(package.name)):
            yield max(0, 13 - 4 * steps), f"{steps} step{'s' * (steps > 1)} from a BuildRequires"
        elif package.stage in ("static", "dynamic"):
            yield 6, "pulled in by a BuildRequires"
        elif package.stage == "base":
            yield 0, "in the base buildroot"


def _tool_of(package: str, failure: Failure, error_text: str) -> Tool | None:
    tools = (
        each for each in KNOWN.tools if failure.kind in each.kinds and re.fullmatch(each.packages, package)
    )
    return next((tool for tool in tools if re.search(tool.sign, error_text)), None)


def _is_toolchain(package: str) -> bool:
    return any(re.fullmatch(each, package) for each in KNOWN.toolchain)


def _ran_a_compiler(build: Build) -> bool:
    commands = {trace.name for trace in build.activity.traces if trace.kind == "command"}
    return bool(build.activity.compiled or commands & {*KNOWN.compilers, "cargo"})


def _could_hold_it(name: str, failure: Failure) -> bool:
    if failure.kind in ("compile", "link"):
        return has_devel_ending(name)
    return failure.kind in ("configure", "test", "install", "other")


def _last_program(failed: Build) -> str | None:
    """Each section's script stops at the first command that fails."""
    commands = () if "commands" in failed.cut else failed.activity.commands
    if not (commands and failed.failure and commands[-1].phase == failed.failure.phase):
        return None
    return commands[-1].text.partition(" ")[0].rpartition("/")[2]
