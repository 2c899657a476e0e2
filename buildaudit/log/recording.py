"""What the recorder printed in one run. Only a record that is whole gives any packages."""

import re
from collections.abc import Sequence
from typing import cast, get_args

from buildaudit.knowledge.opened import RECORD_VERSION
from buildaudit.log.transcript import RecorderLine, Span
from buildaudit.model.build import Build
from buildaudit.model.evidence import Evidence
from buildaudit.model.recording import FileKind, Files, RecordedPackage, Recording

_NUMBER = r"(\d{1,9})"
_FILES = rf" (opened|unseen) ({'|'.join(get_args(FileKind))}) {_NUMBER}((?: /\S*){{1,3}})"
_PACKAGE = rf"package (\S+)((?:{_FILES})+) ;"
_END = rf"end {_NUMBER} {_NUMBER} {_NUMBER} ;"
_PROBLEM = r"problem ([a-z-]+)(?: (\w{1,20}))? ;"

_CUT = "the log holds only a part of the record"
_PROBLEMS = {
    "no-stamp": "the recorder could not write to rpm's top folder",
    "no-tool": "the buildroot has no {}",
    "no-database": "the buildroot's rpm cannot read its database, or finds it empty",
    "no-times": "the buildroot keeps no access times, as on a noatime mount or in a container image",
    "some-times": "a part of the buildroot keeps no access times, as in a container image's layer",
    "unfinished": "the recorder could not list the buildroot's files",
}


def read_recording(logs: Sequence[Span], build: Build) -> Recording | None:
    """Several logs of a run can hold the record, and one of them may be cut."""
    found = [_of_log(lines, build) for log in logs if (lines := _lines_in(log))]
    return min(found, key=lambda recording: recording.problem is not None, default=None)


def _lines_in(log: Span) -> list[RecorderLine]:
    # One that the log ends with lies at the very end.
    end = log.end + (log.end == log.transcript.size)
    return [line for line in log.transcript.recorder_lines if log.start <= line.offset < end]


def _of_log(found: list[RecorderLine], build: Build) -> Recording:
    lines = [(line.words, line.evidence) for line in found]
    last, evidence = lines[-1]
    if found[-1].version != RECORD_VERSION:
        return _nothing("the record is in the format of another version of buildaudit", evidence)
    if last == "begin ;":
        if build.outcome == "success" and any(rpm.arch != "src" for rpm in build.built):
            return _nothing("the recorder began, and the log does not hold its report", evidence)
        return _nothing("the build ended before rpm had processed its files", evidence)
    if problem := re.fullmatch(_PROBLEM, last):
        return _nothing(_PROBLEMS.get(problem[1], "the recorder gave up").format(problem[2]), evidence)
    heads = [index for index, (words, _) in enumerate(lines) if words == "head ;"]
    end = re.fullmatch(_END, last)
    if not heads or not end:
        return _nothing(_CUT, evidence)
    installed, *totals = map(int, end.groups())
    packages = {package.name: package for line in lines[heads[-1] :] if (package := _package(*line))}
    files = sum(each.count for package in packages.values() for each in (*package.opened, *package.unseen))
    if [len(packages), files] != totals:
        return _nothing(_CUT, evidence)
    if build.packages_complete and installed < len(build.packages):
        lacking = f"{len(build.packages) - installed} of the {len(build.packages)} packages"
        return _nothing(f"the buildroot's rpm database lacks {lacking} that were installed", evidence)
    return Recording(tuple(packages[name] for name in sorted(packages)), "%files", None, lines[heads[-1]][1])


def _nothing(problem: str, evidence: Evidence) -> Recording:
    return Recording(problem=problem, evidence=evidence)


def _package(words: str, evidence: Evidence) -> RecordedPackage | None:
    found = re.fullmatch(_PACKAGE, words)
    if not found:
        return None
    files: dict[str, list[Files]] = {"opened": [], "unseen": []}
    for state, kind, count, paths in re.findall(_FILES, found[2]):
        files[state].append(Files(cast(FileKind, kind), int(count), tuple(paths.split())))
    return RecordedPackage(found[1], tuple(files["opened"]), tuple(files["unseen"]), evidence)
