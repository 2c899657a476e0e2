"""Compares a rebuild with the original, and says where the original gives nothing to compare with."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildaudit import rpmfile
from buildaudit.diff.compare import diff_builds
from buildaudit.disk.spool import Data
from buildaudit.inputs.unread import reason_of
from buildaudit.knowledge.failures import Likeness, likeness, wording
from buildaudit.model.build import Build
from buildaudit.model.failure import Failure
from buildaudit.model.units import counted
from buildaudit.rebuild.pin import Pin
from buildaudit.reproduce.result import Check

_PARALLEL_KINDS = {"compile", "link"}
_DIAGNOSTIC = re.compile(r"\S: (?:fatal )?error: |undefined reference")


def verdict(checks: Sequence[Check]) -> bool | None:
    """Without the outcome, agreement in the rest is no reproduction. Nor is a success by itself."""
    same = {check.subject: check.same for check in checks}
    if False in same.values():
        return False
    if "rpms" in same and not (same["buildroot"] or same["rpms"]):
        return None
    return same.get("outcome", same.get("buildroot"))


def compare_buildroots(original: Build, rebuilt: Build, pins: Sequence[Pin] = ()) -> Check:
    if not original.packages:
        return Check("buildroot", None, "the original's is not recorded")
    changes = diff_builds(original, rebuilt).packages
    differences = (
        *(f"{change.old.nevra} became {change.new.nevra}" for change in changes.changed),
        *(f"{package.nevra} is missing" for package in (*changes.removed, *changes.seen_only_in_old)),
        *(f"{package.nevra} is new" for package in changes.added if original.packages_complete),
        *(f"{pin.wanted.nevra} is from {pin.origin}" for pin in pins if pin.is_namesake),
    )
    recorded = counted(len(original.packages), "recorded package")
    if differences:
        return Check(
            "buildroot", False, f"{counted(len(differences), 'difference')} in {recorded}", differences
        )
    if others := len(rebuilt.packages) - len(original.packages):
        return Check("buildroot", True, f"has the {recorded}, and {others} that the log does not list")
    return Check("buildroot", True, f"exactly the {recorded}")


def compare_outcomes(original: Build, rebuilt: Build, build_log: Data = b"") -> Check:
    """`build_log` is the rebuild's."""
    before, after = original.failure, rebuilt.failure
    if original.outcome == "incomplete":
        return Check("outcome", None, "the original's log does not reach its end")
    if original.outcome != rebuilt.outcome:
        was = f"was a failure: {before.summary}" if before else f"was a {original.outcome}"
        return Check("outcome", False, f"{rebuilt.outcome}, and the original {was}")
    if original.outcome == "success":
        return Check("outcome", True, "success, as in the original")
    if before is None or after is None:
        return Check("outcome", None, "both failed, but a cause is not known")
    if before.missing_log:
        if before.phase and before.phase.startswith("%") and before.phase != after.phase:
            return Check("outcome", False, f"failed elsewhere than the original, which did in {before.phase}")
        return Check("outcome", None, f"both failed; the original's cause is in its {before.missing_log}")
    causes = (f"was: {before.summary}", f"now: {after.summary}")
    if (alike := likeness(before, after)) == Likeness.OTHER_SECTION:
        return Check("outcome", False, f"failed in {after.phase}, and the original in {before.phase}", causes)
    if before.certainty == "unknown":
        return Check("outcome", None, "both failed, but the original's cause is not known")
    if alike == Likeness.SAME:
        return Check("outcome", True, "the same failure")
    if _has_error_of(before, after, build_log):
        return Check("outcome", True, f"failed in {after.phase} with the original's error: {before.summary}")
    summary = "the same error at another place" if alike == Likeness.SAME_ERROR else "another failure"
    return Check("outcome", False, summary, causes)


def _has_error_of(before: Failure, after: Failure, build_log: Data) -> bool:
    """Parallel jobs, and mock's two streams, can put another line first than they did before."""
    line = before.evidence[0].text.strip() if before.evidence else ""
    if not line or build_log.find(line.encode()) < 0 or before.listed:
        return False
    if {before.kind, after.kind} <= _PARALLEL_KINDS and _DIAGNOSTIC.search(line):
        return True
    return wording(before) == wording(after)


def compare_results(original: Build, rebuilt: Build) -> Iterator[Check]:
    """For two builds that succeeded."""
    before, after = ({rpm.nvra for rpm in build.built if rpm.arch != "src"} for build in (original, rebuilt))
    if not before:
        was, now = (f"{build.name}-{build.version}" for build in (original, rebuilt))
        if original.version and rebuilt.version and was != now:
            yield Check("rpms", False, f"built {now}, and the original built {was}")
        else:
            yield Check("rpms", None, "the log does not list the original's")
        return
    names = (
        *(f"{name} is missing" for name in sorted(before - after)),
        *(f"{name} is new" for name in sorted(after - before)),
    )
    yield Check(
        "rpms",
        not names,
        "not the same RPMs" if names else f"{counted(len(before), 'RPM')}, named as before",
        names,
    )
    described = [{rpm.name for rpm in build.built if rpm.provides} for build in (original, rebuilt)]
    if not described[0] & described[1]:
        yield Check("dependencies", None, "the log does not list the original's")
        return
    results = diff_builds(original, rebuilt).results
    changes = tuple(
        f"{change.package} {change.kind}: {change.old or 'nothing'} became {change.new or 'nothing'}"
        for change in (*results.sonames, *results.dependencies)
    )
    summary = counted(len(changes), "difference") if changes else "the same Provides and Requires"
    yield Check("dependencies", not changes, summary, changes)


def compare_files(originals: Sequence[Path], rebuilt: Sequence[Path]) -> Check:
    if not originals:
        return Check("files", None, "the original RPMs are not at hand")
    if not rpmfile.has_bindings():
        return Check("files", None, "reading RPMs needs python3-rpm for this Python")
    unread: list[str] = []
    then, now = _headers(originals, unread), _headers(rebuilt, unread)
    pairs = [(rpm, now[key]) for key, rpm in then.items() if key in now]
    if not pairs:
        return Check("files", None, "; ".join(unread) or "none of the original RPMs at hand was built again")
    differences = tuple(text for before, after in pairs for text in _differences(before, after))
    compared = (
        f"{counted(sum(len(before.files) for before, _ in pairs), 'file')} of {counted(len(pairs), 'RPM')}"
    )
    summary = f"{counted(len(differences), 'difference')} in" if differences else "the same digests for"
    same = False if differences else None if unread else True
    return Check("files", same, "; ".join([f"{summary} {compared}", *unread]), differences)


def _headers(paths: Sequence[Path], unread: list[str]) -> dict[tuple[str, str | None], rpmfile.RpmFile]:
    headers = {}
    for path in paths:
        try:
            rpm = rpmfile.read_rpm(path, need_digests=True)
            headers[rpm.nevra.name, rpm.nevra.arch] = rpm
        except (rpmfile.UnreadableRpmError, OSError) as error:
            unread.append(reason_of(error, path))
    return headers


def _differences(before: rpmfile.RpmFile, after: rpmfile.RpmFile) -> Iterator[str]:
    name = before.nevra.name
    old, new = ({file.path: file for file in rpm.files} for rpm in (before, after))
    for path in sorted(old.keys() | new.keys()):
        if path not in old or path not in new:
            yield f"{name}: {path} is {'missing' if path in old else 'new'}"
        elif changed := [
            field
            for field in ("digest", "mode", "link", "user", "group", "flags", "capabilities")
            if getattr(old[path], field) != getattr(new[path], field)
        ]:
            yield f"{name}: {path} has another {' and '.join(changed)}"
    # The headers tell this also where the log does not.
    for kind in ("provides", "requires"):
        was, now = (
            {text for text in getattr(rpm, kind) if "(build-id)" not in text} for rpm in (before, after)
        )
        yield from (f"{name} no longer {kind} {text}" for text in sorted(was - now))
        yield from (f"{name} now {kind} {text}" for text in sorted(now - was))
