"""Sorts a spec's requirements by what the baseline shows: which to keep untried, and which to try first."""

import fnmatch
import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from buildaudit.audit.result import AuditedRequirement
from buildaudit.knowledge.names import has_entry_point
from buildaudit.model.record import Record
from buildaudit.model.spec import Requirement
from buildaudit.prove.experiment import Experiment
from buildaudit.prove.outcomes import PROGRAM
from buildaudit.prove.result import ProvedRequirement, Result
from buildaudit.prove.settle import Candidate, Edit, Hunch, Settlement
from buildaudit.prove.uses import beyond_probes
from buildaudit.spec.edit import why_not_editable

_CONDITIONAL = re.compile(r"\(.* (?:if|unless) ")
_OPTIONAL_RUN = re.compile(r"--version|\|\||2> ?/dev/null|\b(?:command -v|which) ")
_WORD = re.compile(r"[\w.+-]+")
_PATIENCE = 3


class Scope(Record, kw_only=True):
    """Which lines `prove` tries."""

    try_all: bool = False
    keep: tuple[str, ...] = ()
    """Patterns for the names of requirements that stay in any case."""
    also_chroots: tuple[str, ...] = ()
    """More chroots, in each of which a trial must pass too."""


def patience_for(count: int, scope: Scope) -> int:
    """How many requirements whose files were read may prove to be used, before the rest are believed."""
    return count if scope.try_all else _PATIENCE


def may_run_idly(files: Sequence[str], evidence: Sequence[str], spec: str) -> bool:
    """Whether only programs were opened, by a line that asks for a version or allows for their absence."""
    if not all(map(PROGRAM.search, files)):
        return False
    names = {posixpath.basename(path) for path in files}
    calls = [line for line in spec.splitlines() if names.intersection(_WORD.findall(line))]
    return any(map(_OPTIONAL_RUN.search, (*evidence, *calls)))


def guess_from_audit(audited: Sequence[AuditedRequirement], scope: Scope) -> list[Candidate]:
    """All that can be said before the baseline."""
    return [
        Candidate(
            (each.requirement,),
            frozenset(each.packages),
            "unused" if each.verdict == "no-evidence" and not each.replace_with else "read",
        )
        for each in audited
        if scope.try_all or each.verdict != "used"
    ]


class Triage:
    def __init__(self, experiment: Experiment, scope: Scope) -> None:
        requirements, roots = experiment.requirements, experiment.roots
        self._traces_cut = "traces" in experiment.build.cut
        self._spec, self._uses, self._audited = experiment.spec.text, experiment.uses, experiment.uses.audited
        self._roots, self._scope = roots, scope
        self._texts = frozenset(each.text for each in requirements)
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
        if candidate in settlement.spared:
            return self._why_spared(candidate)
        if not candidate.packages:
            return "redundant", "the base buildroot has it; kept, since no build verified that"
        return "unproven", "it was not settled by the builds that ran"

    def _why_spared(self, candidate: Candidate) -> tuple[Result, str]:
        if used := [each for each in self._lines(candidate.requirements) if each.verdict == "used"]:
            return "needed", used[0].reason
        return "unproven", f"not tried; the build opened {self._uses.files(candidate.packages)[0]}"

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
            # rpm's own scripts open the base's files in every build.
            if audited and audited.verdict == "used" and providers & self._uses.named:
                obstacle = "the build uses it, and another chroot's base may lack it"
            elif self._traces_cut:
                obstacle = "the traces that would show a use were cut at a limit"
            elif " " in text:
                obstacle = "it asks for more than the name"
            return ("redundant", f"the base buildroot has it; kept, since {obstacle}") if obstacle else None
        if not self._scope.try_all and (reason := self._plain_use(text, providers)):
            return "needed", reason
        return ("unproven", f"it cannot be edited: {obstacle}") if obstacle else None

    def _plain_use(self, text: str, packages: frozenset[str]) -> str | None:
        """Why no trial of it would lead to a change."""
        audited, files = self._audited.get(text), self._uses.files(packages)
        if audited and audited.replace_with and has_entry_point(packages):
            return (
                f"the build uses {', '.join(audited.replace_with)}, and guidelines ask for this name instead"
            )
        if audited and self._is_surely_used(audited, packages):
            return audited.reason
        if files and packages <= self._roots.installed(self._others(packages)):
            return f"the build opened {files[0]}, and another line brings it anyway"
        return None

    def _is_surely_used(self, audited: AuditedRequirement, packages: frozenset[str]) -> bool:
        """The sources may show what never ran, and a probe opens files too. The two together rarely err."""
        files = beyond_probes(self._uses.files(packages))
        if audited.verdict != "used" or not self._shown(packages) or (self._uses.watched and not files):
            return False
        return audited.strong or not may_run_idly(files, [each.text for each in audited.evidence], self._spec)

    def _others(self, packages: frozenset[str]) -> frozenset[str]:
        return frozenset(text for text in self._texts if self._roots.providers(text) != packages)

    def _lines(self, texts: Sequence[str]) -> list[AuditedRequirement]:
        return [self._audited[text] for text in texts if text in self._audited]

    def _shown(self, packages: frozenset[str]) -> bool:
        return not packages.isdisjoint(self._uses.shown)

    def _candidate(self, texts: list[str], packages: frozenset[str]) -> Candidate:
        audited = self._lines(texts)
        verdicts = {each.verdict for each in audited if packages}
        hunch: Hunch = "probed" if verdicts - {"no-evidence"} else "unused"
        files = self._uses.files(packages)
        # A line that is likely to stay would sink a group.
        if ("used" in verdicts and (files or not self._uses.watched)) or (
            beyond_probes(files) and verdicts != {"no-evidence"}
        ):
            hunch = "read"
        return Candidate(
            tuple(texts),
            packages,
            hunch,
            replaceable=bool(packages) and not has_entry_point(packages),
            carries=frozenset(name for each in audited for name in each.replace_with),
        )

    def _certainty_of_use(self, candidate: Candidate) -> tuple[int, ...]:
        """A probe runs one program or opens one description. Real use opens headers, modules and data."""
        if candidate.hunch != "read":
            # The first of several takes the replacement, which should not depend on a condition.
            return (-1, self._conditional.issuperset(candidate.requirements))
        files = self._uses.files(candidate.packages)
        audited = self._lines(candidate.requirements)
        used = beyond_probes(files)
        return (
            # No trial clears what the tests opened.
            not (candidate.packages - self._uses.idle).isdisjoint(self._uses.opened_in_check),
            any(each.verdict == "used" for each in audited),
            self._shown(candidate.packages),
            bool(used),
            not all(map(PROGRAM.search, used)),
            len(files),
        )
