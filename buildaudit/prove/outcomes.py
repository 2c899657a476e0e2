"""Says what a finished trial shows, against the baselines."""

import re
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from buildaudit.knowledge.mentions import mention_of
from buildaudit.model.limits import LIMITS
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.logs import Log, changed_lines, changed_tests, names_its_tests
from buildaudit.prove.payload import Baselines, Payload
from buildaudit.prove.result import Difference
from buildaudit.prove.settle import Outcome
from buildaudit.rebuild.trials import Trial
from buildaudit.rpmfile import read_rpm

_MAX_DIFFERENCES = 50
# Opened by whatever lists its folder, which is no sign of use.
_SCANNED = re.compile(r"\.(?:dist|egg)-info(?:/|$)|\.pth$|/share/aclocal/|/etc/profile\.d/|/specifications/")
PROGRAM = re.compile(r"/s?bin/|/libexec/")


class Referee:
    def __init__(self, baselines: list[Trial], roots: Buildroots) -> None:
        """The first baseline is the one that was watched."""
        self._roots = roots
        self.files_read = self._by_package(baselines[0].saved.read)
        self._read_in_check = self._by_package(baselines[0].saved.read_in_check)
        self._passed = [each for each in baselines if each.passed]
        self.is_flaky = any(not each.passed and not each.is_machines_fault for each in baselines)
        self.payloads = Baselines([Payload(each.rpms) for each in self._passed])
        self._logs = [Log(each.log, each.build) for each in self._passed]

    def judge(self, trial: Trial, missing: frozenset[str], requirements: Collection[str]) -> Outcome:
        """`missing` are the baseline's packages that it lacks. Its SRPM should have `requirements`."""
        outcome = self._compared(trial, missing) if trial.passed else self._failed(trial, missing)
        if outcome.kind == "same" and (odd := set(read_rpm(trial.srpms[0]).requires) ^ set(requirements)):
            outcome = Outcome("unproven", f"the edit also changes the requirement `{min(odd)}`")
        return replace(outcome, trial=trial.id, differences=outcome.differences[:_MAX_DIFFERENCES])

    def _by_package(self, paths: Iterable[str]) -> dict[str, list[str]]:
        owned = self._roots.headers.by_owner([path for path in paths if not _SCANNED.search(path)])
        return {self._roots.labels[package]: found for package, found in owned.items()}

    def _failed(self, trial: Trial, missing: frozenset[str]) -> Outcome:
        if trial.saved.status == "uninstallable" or trial.is_machines_fault:
            return Outcome("unproven", f"its trial says nothing: {trial.error}")
        evidence = trial.build.failure.evidence if trial.build.failure else ()
        blamed = self._blamed([each.text for each in evidence[:3]], missing)
        if self.is_flaky and not blamed:
            return Outcome("unproven", f"its trial failed, but so did a baseline: {trial.error}")
        return Outcome("needed", trial.error, blamed, evidence[:1])

    def _compared(self, trial: Trial, missing: frozenset[str]) -> Outcome:
        log = Log(trial.log, trial.build)
        payload = self.payloads.compare(Payload(trial.rpms))
        tests = changed_tests(self._logs, log) or self._unseen_tests(log, missing)
        rough = self.payloads.rough
        is_cut = any("tests" in each.activity.cut for each in (*self._logs, log))
        if not (payload.differences or payload.doubts or tests or rough or is_cut):
            return Outcome("same")
        lost, gained = changed_lines([each.whole for each in self._logs], log.whole)
        blamed = self._blamed(lost + gained, missing)
        if differences := payload.differences + tests:
            reason = _described(differences)
            if len(self._passed) < 2:
                return Outcome(
                    "unproven", f"{reason}, but no second baseline shows whether that varies anyway"
                )
            before = {(probe.name, probe.found) for probe in self._logs[0].activity.probes}
            flipped = [each.evidence for each in log.activity.probes if (each.name, not each.found) in before]
            return Outcome(
                "changes-output" if payload.differences else "changes-tests",
                reason,
                blamed,
                tuple(flipped[:3]),
                tuple(differences),
            )
        if is_cut:
            reason = f"the tests cannot be compared: there are more than the limit of {LIMITS['tests']:,}"
            return Outcome("unproven", reason)
        if payload.doubts:
            return Outcome("unproven", f"{_described(payload.doubts)}, and varies by itself", blamed)
        why = "varies, and is too large" if rough[0] in self.payloads.too_large else "varies too widely"
        unseen = f"{rough[0]} {why} to compare"
        if lost or gained:
            return Outcome("unproven", f"{unseen}, and the log differs: `{(gained + lost)[0]}`", blamed)
        if missing and not self.files_read:
            return Outcome("unproven", f"{unseen}, and which files the build read is not known")
        if opened := frozenset(missing & self.files_read.keys()):
            return Outcome(
                "unproven", f"{unseen}, and the build read {self.files_read[min(opened)][0]}", opened
            )
        return Outcome("same")

    def _unseen_tests(self, log: Log, missing: frozenset[str]) -> list[Difference]:
        """A test can be skipped without a word. Only a runner that lists its tests rules that out."""
        return [
            Difference(None, "%check", f"opened {path} in the baseline, and passes silently without it")
            for name in sorted(missing)
            for path in self._read_in_check.get(name, ())
            # rpm reads its own helpers after %check, to find the result's dependencies.
            if not path.startswith("/usr/lib/rpm/") and (PROGRAM.search(path) or not names_its_tests(log))
        ]

    def _blamed(self, lines: Iterable[str], missing: frozenset[str]) -> frozenset[str]:
        text, packages = "\n".join(lines), self._roots.pick(missing)
        named = self._roots.headers.with_file_named_in(text, packages)
        named = named or {package for package in packages if mention_of(package.name, text)}
        return frozenset(self._roots.labels[package] for package in named)


def _described(differences: list[Difference]) -> str:
    more = f" (and {len(differences) - 1} more)" if len(differences) > 1 else ""
    return f"{differences[0].subject} {differences[0].change}{more}"
