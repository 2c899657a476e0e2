"""Ranks package changes by how much speaks for each as the cause of a failure."""

import re
from collections.abc import Iterator
from typing import Protocol

from buildaudit.diff.names import mention_of
from buildaudit.diff.packages import repo_names_compare, stopped_before
from buildaudit.diff.result import PackageChange, PackageDiff, PackageGroup, Step, Suspect
from buildaudit.diff.toolchain import tool_of
from buildaudit.model.build import Build
from buildaudit.model.package import Package

_STEP_POINTS: dict[Step, int] = {"major": 22, "minor": 14, "patch": 8, "release": 2, "dist": 0, "none": 0}
_OWNS_THE_FILE = 80
_NAMED_IN_THE_ERROR = 60
_INVOLVED_IN_THE_ERROR = 45
_NAMED_NEAR_THE_ERROR = 32
_FAILING_COMMAND = 30
_DIRECT = 18
# Each of these is enough to lift a mere rebuild out of the fold.
_TIED_TO_THE_FAILURE = 20

_BUILD_FOLDER = re.compile(r"/[^\s'\"]{0,200}?/BUILD(?:ROOT)?/(?:[^/\s]+-build/)?[^/\s]+")
_SYSTEM_PATH = re.compile(r"/(?:usr|bin|lib|lib64|etc|opt)/[\w./+@-]*[\w+]")

Clue = tuple[int, str | None]


class Metadata(Protocol):
    """What repo metadata adds to a log."""

    def owner(self, path: str) -> Package | None: ...
    def distance(self, package: str) -> int | None: ...
    def source_name(self, package: str) -> str | None: ...


class ErrorText:
    """The words of a failure, without the project's own name, which says nothing about other packages."""

    def __init__(self, failed: Build) -> None:
        evidence = failed.failure.evidence[:3] if failed.failure else ()
        self._own_name = failed.name
        self.lines = self._foreign("\n".join(piece.text for piece in evidence))
        self.context = self._foreign("\n".join(line for e in evidence for line in (*e.before, *e.after)))
        self.involved = "\n".join(failed.failure.involved if failed.failure else ())
        self.whole = f"{self.lines}\n{self.involved}\n{self.context}"

    def _foreign(self, text: str) -> str:
        text = _BUILD_FOLDER.sub("", text)
        if self._own_name:
            text = re.sub(rf"(?<![\w/-]){re.escape(self._own_name)}(?=[-.:\s/]|$)", "", text)
        return text


class PackageRanking:
    def __init__(self, old: Build, new: Build, failed: Build | None, metadata: Metadata | None) -> None:
        self._old, self._new, self._metadata = old, new, metadata
        self._failure = failed.failure if failed else None
        self._error = ErrorText(failed or Build())
        self._last_program = _last_program(failed) if failed else None
        self._repos_compare = repo_names_compare(old, new)
        paths = dict.fromkeys(_SYSTEM_PATH.findall(self._error.whole))
        owners = {path: metadata.owner(path) for path in reversed(paths)} if metadata else {}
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
            suspect = Suspect(name, reason, scores[name], group.packages)
            tied = any(points >= _TIED_TO_THE_FAILURE for points, _ in clues[name])
            (folded if group.kind in ("rebuild", "moved") and not tied else ranked).append(suspect)
        # A rebuild can break a build too, so rebuilds stay in the list where few real updates compete.
        return ranked + folded if self._failure and len(ranked) < 3 else ranked

    def _clues_by_package(self, packages: PackageDiff) -> dict[str, list[Clue]]:
        clues: dict[str, list[Clue]] = {}
        for lacking, members, points, words in (
            (self._old, packages.added, 6, "new in the buildroot, at {}"),
            (self._new, packages.removed, 19, "no longer in the buildroot; it was {}"),
        ):
            for package in members:
                if not stopped_before(lacking, package):
                    clues[package.name] = [(points, words.format(package.evr)), *self._ties(package)]
                elif dependency := self._unresolved_for(package):
                    reason = f"{dependency} could not be installed; the other build had {package.evr}"
                    clues[package.name] = [(_NAMED_IN_THE_ERROR, reason), *self._nearness(package)]
        for change in (*packages.moved, *packages.changed):
            clues[change.name] = [*self._movement(change), *self._ties(change.new)]
        return clues

    def _unresolved_for(self, package: Package) -> str | None:
        dependencies = self._failure.dependencies if self._failure else ()
        return next((text for text in dependencies if mention_of(package.name, text)), None)

    def _movement(self, change: PackageChange) -> Iterator[Clue]:
        old, new = change.old, change.new
        if old.version != new.version:
            size = "downgrade" if change.direction == "downgrade" else f"{change.step} update"
            yield (
                _STEP_POINTS[change.step] + 6 * (size == "downgrade"),
                f"{size} {old.version} → {new.version}",
            )
        elif change.step != "none":
            yield _STEP_POINTS[change.step], f"same version, {old.evr} → {new.evr}"
        elif old.arch != new.arch:
            yield 0, f"{old.arch} → {new.arch}"
        if self._repos_compare and old.repo and new.repo and old.repo != new.repo:
            # Every update of a stable release comes from its updates repo, which tells nothing.
            routine = old.repo.startswith("updates") or new.repo.startswith("updates")
            if not routine or change.step == "none":
                yield 0 if routine else 15, f"moved from {old.repo} to {new.repo}"

    def _ties(self, package: Package) -> Iterator[Clue]:
        name, failure = package.name, self._failure
        if failure:
            if path := self._owned.get(name):
                yield _OWNS_THE_FILE, f"owns {path}, which the error names"
            elif word := mention_of(name, self._error.lines):
                yield _NAMED_IN_THE_ERROR, f"the error names {word}"
            elif word := mention_of(name, self._error.involved):
                yield _INVOLVED_IN_THE_ERROR, f"the error involves {word}"
            elif word := mention_of(name, self._error.context):
                yield _NAMED_NEAR_THE_ERROR, f"{word} is named next to the error"
            if tool := tool_of(name, failure, self._error.whole):
                yield tool.weight, f"{tool.role} in a failed {failure.kind} step"
            elif self._last_program and mention_of(name, self._last_program):
                yield _FAILING_COMMAND, f"{self._last_program} was the last command traced"
            elif name.endswith(("-devel", "-static")) and failure.kind in ("configure", "compile", "link"):
                yield 6, None
        yield from self._nearness(package)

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


def _last_program(failed: Build) -> str | None:
    """Each section's script stops at the first command that fails."""
    commands = failed.activity.commands
    if not (commands and failed.failure and commands[-1].phase == failed.failure.phase):
        return None
    return commands[-1].text.partition(" ")[0].rpartition("/")[2]
