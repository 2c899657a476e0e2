"""Sorts a spec's requirements by what the baseline shows: which to keep untried, and which to try first."""

import fnmatch
import re
from collections.abc import Iterable, Mapping, Sequence

from buildaudit.audit.result import AuditedRequirement
from buildaudit.model.record import Record
from buildaudit.model.spec import Requirement
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.result import ProvedRequirement, Result
from buildaudit.prove.settle import Candidate, Hunch
from buildaudit.spec.edit import why_not_editable

# Opened by whatever lists its folder, which is no sign of use.
_SCANNED = re.compile(r"\.(?:dist|egg)-info(?:/|$)|\.pth$|/share/aclocal/|/etc/profile\.d/|/specifications/")
_PROGRAM = re.compile(r"/s?bin/|/libexec/")
# rpm loads every macro file, and a probe opens a description whether or not the library is then used.
_DESCRIPTION = re.compile(r"\.(?:pc|cmake|attr)$|/macros\.[^/]+$")
_CONDITIONAL = re.compile(r"\(.* (?:if|unless) ")
_SHORT_SPEC = 16
_PATIENCE = 3

ENTRY_POINTS = (
    "python3*-devel",
    "*-rpm-macros",
    "*-packaging",
    "maven-local*",
    "javapackages-local*",
    "ruby*-devel",
    "*-toolset",
)
"""Packaging guidelines ask for these by name, precisely because what they bring may change."""


class Scope(Record, kw_only=True):
    """Which lines `prove` tries."""

    try_all: bool = False
    keep: tuple[str, ...] = ()
    """Patterns for the names of requirements that stay in any case."""


def patience_for(count: int, scope: Scope) -> int:
    """How many requirements whose files were read may prove to be used, before the rest are believed."""
    return count if scope.try_all or count <= _SHORT_SPEC else _PATIENCE


def is_program(path: str) -> bool:
    return bool(_PROGRAM.search(path))


def files_read(roots: Buildroots, paths: Iterable[str]) -> dict[str, list[str]]:
    owned = roots.headers.by_owner([path for path in paths if not _SCANNED.search(path)])
    return {roots.labels[package]: found for package, found in owned.items()}


def by_files_alone(files: Sequence[str]) -> tuple[Result, str]:
    """What the files that the baseline opened say of a requirement that got no trial."""
    if used := [path for path in files if not _DESCRIPTION.search(path)]:
        return "needed", f"the build opened {used[0]}"
    return "unproven", f"not tried; only {files[0]} was opened, which shows no use"


def guess_from_log(audited: Sequence[AuditedRequirement], scope: Scope) -> list[Candidate]:
    """All that can be said before the baseline."""
    return [
        Candidate(
            (each.requirement,),
            frozenset(each.packages),
            "unused" if each.verdict == "no-evidence" else "read",
        )
        for each in audited
        if scope.try_all or not each.strong
    ]


class Triage:
    def __init__(
        self,
        spec: str,
        requirements: Sequence[Requirement],
        roots: Buildroots,
        audited: Sequence[AuditedRequirement],
        read: Mapping[str, list[str]],
        scope: Scope,
        *,
        traces_cut: bool = False,
    ) -> None:
        self._traces_cut = traces_cut
        self._spec, self._roots, self._read, self._scope = spec, roots, read, scope
        self._audited = {each.requirement: each for each in audited}
        self._conditional = {each.text for each in requirements if each.condition}
        self.untried: dict[str, tuple[Result, str]] = {}
        """By a requirement's text: the result and reason for those that are no candidates."""
        groups: dict[frozenset[str] | str, list[str]] = {}
        for text in dict.fromkeys(each.text for each in requirements):
            providers = roots.providers(text)
            if verdict := self._without_trial(
                [each for each in requirements if each.text == text], providers
            ):
                self.untried[text] = verdict
            else:
                groups.setdefault(text if providers & roots.base else providers, []).append(text)
        for text in list(self.untried):
            for twin in groups.pop(roots.providers(text), ()):
                self.untried[twin] = self.untried[text]
        candidates = [
            self._candidate(texts, frozenset() if isinstance(key, str) else key)
            for key, texts in groups.items()
        ]
        self.candidates = sorted(candidates, key=self._certainty_of_use)

    def row(self, requirement: Requirement, result: Result, reason: str) -> ProvedRequirement:
        audited = self._audited.get(requirement.text)
        return ProvedRequirement(
            requirement=requirement.text,
            line=requirement.line,
            packages=tuple(sorted(self._roots.providers(requirement.text))),
            result=result,
            reason=reason,
            evidence=audited.evidence[:1] if audited and result in ("needed", "redundant") else (),
        )

    def spared(self, candidate: Candidate) -> tuple[Result, str]:
        return by_files_alone(self._files(candidate.packages))

    def _without_trial(
        self, twins: list[Requirement], providers: frozenset[str]
    ) -> tuple[Result, str] | None:
        text, audited = twins[0].text, self._audited.get(twins[0].text)
        obstacle = next(filter(None, (why_not_editable(self._spec, each) for each in twins)), None)
        if any(fnmatch.fnmatchcase(twins[0].name, pattern) for pattern in self._scope.keep):
            return "unproven", "kept on request"
        if _CONDITIONAL.match(text) or not providers:
            return "unproven", "what it asks for depends on the chroot"
        if providers & self._roots.base:
            if audited and audited.verdict == "used":
                obstacle = "the build uses it, and another chroot's base may lack it"
            elif self._traces_cut:
                obstacle = "the traces that would show a use were cut at a limit"
            elif " " in text:
                obstacle = "it asks for more than the name"
            return ("redundant", f"the base buildroot has it; kept, since {obstacle}") if obstacle else None
        # Where access times work, a package that was never opened has not been linked or run.
        if (
            audited
            and audited.strong
            and not self._scope.try_all
            and (self._files(providers) or not self._read)
        ):
            return "needed", audited.reason
        return ("unproven", f"it cannot be edited: {obstacle}") if obstacle else None

    def _candidate(self, texts: list[str], packages: frozenset[str]) -> Candidate:
        hunch: Hunch = "unused"
        if self._files(packages):
            hunch = "read"
        elif self._in_log(texts):
            hunch = "probed"
        is_entry_point = any(fnmatch.filter(packages, pattern) for pattern in ENTRY_POINTS)
        return Candidate(tuple(texts), packages, hunch, replaceable=bool(packages) and not is_entry_point)

    def _certainty_of_use(self, candidate: Candidate) -> tuple[int, ...]:
        """A probe runs one program or opens one description. Real use opens headers, modules and data."""
        if candidate.hunch != "read":
            # The first of several takes the replacement, which should not depend on a condition.
            return (-1, self._conditional.issuperset(candidate.requirements))
        files = self._files(candidate.packages)
        audited = [self._audited[text] for text in candidate.requirements if text in self._audited]
        evidence = [found.text for each in audited for found in each.evidence]
        only_probed = bool(evidence) and all(
            re.search(r"(?i)checking|found|--version", line) for line in evidence
        )
        used = [path for path in files if not _DESCRIPTION.search(path)]
        return (
            any(each.strong for each in audited),
            bool(used),
            bool(evidence) and not only_probed,
            not all(map(is_program, used)),
            not only_probed,
            len(files),
        )

    def _in_log(self, texts: list[str]) -> bool:
        return any(self._audited[text].verdict == "used" for text in texts if text in self._audited)

    def _files(self, packages: Iterable[str]) -> list[str]:
        return [path for name in sorted(packages) for path in self._read.get(name, ())]
