"""Says what a finished trial shows, against the baselines."""

import re
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from buildaudit.knowledge.mentions import mention_of
from buildaudit.model.limits import LIMITS
from buildaudit.prove.buildroots import Buildroots
from buildaudit.prove.logs import (
    Log,
    asserts_the_same,
    changed_lines,
    changed_tests,
    names_its_tests,
    new_absence,
)
from buildaudit.prove.payload import Baselines, Payload
from buildaudit.prove.result import Difference
from buildaudit.prove.settle import Outcome
from buildaudit.prove.uses import Uses
from buildaudit.rebuild.trials import Trial
from buildaudit.rpmfile import read_rpm

_MAX_DIFFERENCES = 50
PROGRAM = re.compile(r"/s?bin/|/libexec/")
_PERL_MODULE = re.compile(r"/perl5?/.*\.(?:p[lm]|so|al|ix)$")
_Opened = list[tuple[str, str]]
"""Packages, each with one of its files."""


class Referee:
    def __init__(self, baselines: list[Trial], roots: Buildroots, uses: Uses) -> None:
        self._roots, self._uses = roots, uses
        self._passed = [each for each in baselines if each.passed]
        self.is_flaky = any(not each.passed and not each.is_machines_fault for each in baselines)
        self.payloads = Baselines([Payload(each.rpms) for each in self._passed])
        self._logs = [Log(each.log, each.build) for each in self._passed]

    def judge(
        self,
        trial: Trial,
        missing: frozenset[str],
        requirements: Collection[str],
        erased: frozenset[str] = frozenset(),
    ) -> Outcome:
        """`missing` are the baseline's packages that it lacks. Its SRPM should have `requirements`.

        `erased` are those among them that other packages require, so that the edit alone leaves them in.
        """
        outcome = self._compared(trial, missing) if trial.passed else self._failed(trial, missing)
        outcome = self._allowing_for_force(outcome, missing, erased)
        if outcome.kind == "same" and (odd := set(read_rpm(trial.srpms[0]).requires) ^ set(requirements)):
            outcome = Outcome("unproven", f"the edit also changes the requirement `{min(odd)}`")
        return replace(outcome, trial=trial.id, differences=outcome.differences[:_MAX_DIFFERENCES])

    def _allowing_for_force(
        self, outcome: Outcome, missing: frozenset[str], erased: frozenset[str]
    ) -> Outcome:
        """Erasing a package also breaks those that require it, which removing its line would never do."""
        if outcome.kind == "same" and (opened := frozenset(erased & self._uses.opened.keys())):
            path = self._uses.files(opened)[0]
            reason = f"same result with it erased, but the build opens {path}, and it is installed anyway"
            return Outcome("unproven", reason, opened)
        if outcome.kind not in ("changes-output", "changes-tests"):
            return outcome
        # What the baseline never opened has broken nothing, and cannot have been broken.
        uses = self._uses
        culprits = erased & (uses.opened if uses.watched else uses.suspected).keys()
        others = (uses.opened if uses.watched else self._roots.packages).keys() - missing
        broken = [name for name in others if self._roots.brings(name) & culprits]
        if not broken:
            return outcome
        nearest = min(broken, key=lambda name: (len(self._roots.brings(name)), name))
        reason = (
            f"the build uses it, perhaps only through {nearest}, which keeps it installed without the line;"
            f" with it erased by force, {outcome.reason}"
        )
        return replace(outcome, kind="needed", reason=reason)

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
        has_same_assertions = asserts_the_same(self._logs, log)
        in_check = self._opened_by_tests(missing, has_same_assertions)
        tests = changed_tests(self._logs, log) or self._unseen_tests(log, in_check)
        rough = self.payloads.rough
        is_cut = any("tests" in each.activity.cut for each in (*self._logs, log))
        if not (payload.differences or payload.doubts or tests or rough or is_cut):
            return self._doubt_about_tests(log, missing, in_check, has_same_assertions) or Outcome("same")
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
        if missing and not self._uses.watched:
            return Outcome("unproven", f"{unseen}, and which files the build read is not known")
        if opened := frozenset(missing & self._uses.opened.keys()):
            return Outcome("unproven", f"{unseen}, and the build read {self._uses.files(opened)[0]}", opened)
        return Outcome("same")

    def _opened_by_tests(self, missing: frozenset[str], has_same_assertions: bool) -> _Opened:
        """Apart from the modules that the tests were seen to do without."""
        return [
            (name, path)
            for name in sorted(missing)
            for path in self._uses.opened_in_check.get(name, ())
            # Where the end of %check was not seen, rpm's dependency generators are among these.
            if not path.startswith("/usr/lib/rpm/")
            and not (has_same_assertions and _PERL_MODULE.search(path))
        ]

    def _unseen_tests(self, log: Log, in_check: _Opened) -> list[Difference]:
        """A test can be skipped without a word, and a runner may count it as passed."""
        return [
            Difference(None, "%check", f"opened {path} in the baseline, and passes silently without it")
            for name, path in in_check
            # A runner also loads plug-ins, and reads modules to report their versions.
            if PROGRAM.search(path) or name in self._uses.shown or not names_its_tests(log)
        ]

    def _doubt_about_tests(
        self, log: Log, missing: frozenset[str], in_check: _Opened, has_same_assertions: bool
    ) -> Outcome | None:
        """Why tests that look the same may not be."""
        if opened := [(name, path) for name, path in in_check if name not in self._uses.idle]:
            reason = (
                f"same result and test totals, but %check opened {opened[0][1]}:"
                " a test may be skipped without it, or the runner may only load it"
            )
            return Outcome("unproven", reason, frozenset(name for name, _ in opened))
        if not has_same_assertions and (absence := new_absence(self._logs, log)):
            reason = f"same result and test totals, but %check differs in `{absence}`"
            return Outcome("unproven", reason, self._blamed([absence], missing))
        if self._uses.watched or not self._logs[0].check:
            return None
        # Without a runner's totals every line of %check was compared, which only a known use outweighs.
        suspects = {
            name: line
            for name in sorted(missing)
            if (line := self._uses.suspected.get(name))
            and (line.verdict != "unknown" or names_its_tests(self._logs[0]))
        }
        if not suspects:
            return None
        line = suspects[min(suspects)]
        reason = (
            "same result and test output, but the files that the tests open were not seen,"
            f" and the audit does not clear {line.requirement}: {line.reason}"
        )
        return Outcome("unproven", reason, frozenset(suspects))

    def _blamed(self, lines: Iterable[str], missing: frozenset[str]) -> frozenset[str]:
        text, packages = "\n".join(lines), self._roots.pick(missing)
        named = self._roots.headers.with_file_named_in(text, packages)
        named = named or {package for package in packages if mention_of(package.name, text)}
        return frozenset(self._roots.labels[package] for package in named)


def _described(differences: list[Difference]) -> str:
    more = f" (and {len(differences) - 1} more)" if len(differences) > 1 else ""
    return f"{differences[0].subject} {differences[0].change}{more}"
