"""Sorts a spec's requirements by what the baseline shows: which to keep untried, and which to try first."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from buildaudit.audit.result import AuditedRequirement
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.record import Record
from buildaudit.model.spec import Requirement
from buildaudit.prove.experiment import Experiment
from buildaudit.prove.outcomes import PROGRAM
from buildaudit.prove.result import ProvedRequirement, Result
from buildaudit.prove.settle import Candidate, Edit, Hunch, Settlement
from buildaudit.spec.edit import why_not_editable

# rpm loads every macro file, and a probe opens a description whether or not the library is then used.
_DESCRIPTION = re.compile(r"\.(?:pc|cmake|attr)$|/macros\.[^/]+$")
_CONDITIONAL = re.compile(r"\(.* (?:if|unless) ")
_SHORT_SPEC = 16
_PATIENCE = 3


class Scope(Record, kw_only=True):
    """Which lines `prove` tries."""

    try_all: bool = False
    keep: tuple[str, ...] = ()
    """Patterns for the names of requirements that stay in any case."""


def patience_for(count: int, scope: Scope) -> int:
    """How many requirements whose files were read may prove to be used, before the rest are believed."""
    return count if scope.try_all or count <= _SHORT_SPEC else _PATIENCE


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
    def __init__(self, experiment: Experiment, audited: Sequence[AuditedRequirement], scope: Scope) -> None:
        requirements, roots = experiment.requirements, experiment.roots
        self._traces_cut, self._watched = "traces" in experiment.build.cut, experiment.can.watch
        self._spec, self._read = experiment.spec.text, experiment.judge.files_read
        self._roots, self._scope = roots, scope
        self._audited = {each.requirement: each for each in audited}
        self._conditional = {each.text for each in requirements if each.condition}
        self._untried: dict[str, tuple[Result, str]] = {}
        """By a requirement's text: the result and reason for those that are no candidates."""
        groups: dict[frozenset[str] | str, list[str]] = {}
        for text in dict.fromkeys(each.text for each in requirements):
            providers = roots.providers(text)
            twins = [each for each in requirements if each.text == text]
            if verdict := self._without_trial(twins, providers):
                self._untried[text] = verdict
            else:
                groups.setdefault(text if providers & roots.base else providers, []).append(text)
        for text in list(self._untried):
            for twin in groups.pop(roots.providers(text), ()):
                self._untried[twin] = self._untried[text]
        candidates = [
            self._candidate(texts, frozenset() if isinstance(key, str) else key)
            for key, texts in groups.items()
        ]
        self.candidates = sorted(candidates, key=self._certainty_of_use)

    def row(self, requirement: Requirement, settlement: Settlement) -> ProvedRequirement:
        text, audited, edit = requirement.text, self._audited.get(requirement.text), settlement.edit
        candidate = next((each for each in self.candidates if text in each.requirements), None)
        result, reason = self._verdict(candidate, settlement) if candidate else self._untried[text]
        row = ProvedRequirement(
            requirement=text,
            line=requirement.line,
            packages=tuple(sorted(self._roots.providers(text))),
            result=result,
            reason=reason,
            evidence=audited.evidence[:1] if audited and result in ("needed", "redundant") else (),
        )
        if candidate and candidate in edit.dropped:
            names = edit.stand_ins_for(candidate)
            action = "replace" if names else "remove"
            return replace(row, action=action, replace_with=names, tried=True, trial=settlement.verified_by)
        if candidate and (outcome := settlement.refused.get(candidate)) and outcome.trial:
            evidence, differences = outcome.evidence, outcome.differences
            return replace(row, tried=True, evidence=evidence, differences=differences, trial=outcome.trial)
        return row

    def _verdict(self, candidate: Candidate, settlement: Settlement) -> tuple[Result, str]:
        if candidate in settlement.edit.dropped:
            return self._why_dropped(candidate, settlement.edit)
        if (outcome := settlement.refused.get(candidate)) and outcome.kind != "same":
            gone = sorted(
                outcome.blamed & {name for each in settlement.edit.dropped for name in each.packages}
            )
            return outcome.kind, outcome.reason + (f" (with {', '.join(gone)} gone too)" if gone else "")
        if candidate in settlement.spared and self._watched:
            return by_files_alone(self._files(candidate.packages))
        if candidate in settlement.spared:
            return "unproven", "not tried; the log suggests a use, and this engine sees no opened files"
        if not candidate.packages:
            return "redundant", "the base buildroot has it; kept, since no build verified that"
        return "unproven", "it was not settled by the builds that ran"

    def _why_dropped(self, candidate: Candidate, edit: Edit) -> tuple[Result, str]:
        if stand_ins := edit.stand_ins_for(candidate):
            return "replace", f"the build needs only {', '.join(stand_ins)}, which it brings"
        if not candidate.packages:
            return "redundant", "the base buildroot has it"
        brought = {name for package in candidate.packages for name in self._roots.brings(package)}
        if shared := sorted(brought & {name for _, name in edit.stand_ins}):
            return "removable", f"same result without it, as long as {shared[0]} stays"
        return "removable", "same result and tests without it"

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
        elif any(self._audited[text].verdict == "used" for text in texts if text in self._audited):
            # Only the opened files tell a probe from a use.
            hunch = "probed" if self._watched else "read"
        is_entry_point = any(fnmatch.filter(packages, pattern) for pattern in KNOWN.entry_points)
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
            not all(map(PROGRAM.search, used)),
            not only_probed,
            len(files),
        )

    def _files(self, packages: Iterable[str]) -> list[str]:
        return [path for name in sorted(packages) for path in self._read.get(name, ())]
