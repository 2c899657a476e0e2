"""The builds of a joint audit: finding them, reading them, and auditing each by itself."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from buildaudit.audit.gate.policy import Ignore
from buildaudit.audit.joint.result import JointNote
from buildaudit.audit.result import Audit
from buildaudit.audit.run import audit_source
from buildaudit.audit.spec import spec_with_notes
from buildaudit.errors import BuildauditError, SeveralChroots, from_system
from buildaudit.inputs import remote
from buildaudit.inputs.load import load_with_spec
from buildaudit.inputs.source import Source
from buildaudit.log.identity import chroot_arch
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.settings import Settings
from buildaudit.model.spec import Spec
from buildaudit.model.units import listed
from buildaudit.progress import counting


@dataclass(eq=False)
class Member:
    """It has either an audit or an error."""

    reference: str
    label: str = ""
    source: Source | None = None
    spec: Spec | None = None
    audit: Audit | None = None
    error: BuildauditError | None = None

    @property
    def build(self) -> Build:
        return self.source.build if self.source else Build()

    @property
    def obstacle(self) -> str | None:
        return self.audit.unjudged_because if self.audit else "the build could not be read"

    @property
    def spec_text(self) -> str | None:
        return _without_changelog(self.build.spec) if self.spec and self.build.spec else None


def gather(
    references: Sequence[str], settings: Settings, ignores: Sequence[Ignore], *, use_rpm: bool
) -> tuple[list[Member], list[JointNote]]:
    notes: list[JointNote] = []
    members = [each for word in references for each in _members_of(word, settings, notes)]
    if not members:
        raise BuildauditError(f"every chroot of {listed(references)} was skipped", "See the build's page.")
    for member in members:
        if len(members) > 1 and member.source and not member.source.has_log:
            raise BuildauditError(
                f"{member.reference} holds no build log", "Give a spec with --spec, and an SRPM with --srpm."
            )
    _name(members)
    notes += _lend_spec(members)
    with counting("Auditing", len(members)) as advance:
        for member in members:
            _audit(member, ignores, use_rpm)
            advance(1)
    if not any(member.audit for member in members):
        raise next(member.error for member in members if member.error)
    _check_one_package(members)
    return members, notes


def _members_of(reference: str, settings: Settings, notes: list[JointNote]) -> Iterator[Member]:
    member = _loaded(Member(reference), settings)
    if isinstance(member.error, SeveralChroots):
        parts = sorted(member.error.parts)
        if skipped := [name for name, state, _ in parts if state == "skipped"]:
            message = f"{reference} skipped {listed(skipped)}, as for ExcludeArch, so that does not count."
            notes.append(JointNote("chroot-skipped", message))
        for name, state, part in parts:
            if state != "skipped":
                yield _loaded(Member(part, name), settings)
    elif member.error and not (reference == "-" or remote.is_remote(reference) or os.path.lexists(reference)):
        # A mistyped path is no chroot.
        raise member.error
    else:
        yield member


def _loaded(member: Member, settings: Settings) -> Member:
    try:
        with from_system():
            member.source = load_with_spec(member.reference, settings)
    except BuildauditError as error:
        member.error = error
    return member


def _audit(member: Member, ignores: Sequence[Ignore], use_rpm: bool) -> None:
    if member.source is None:
        return
    try:
        with from_system():
            audit = audit_source(member.source, use_rpm=use_rpm, ignores=ignores)
            member.spec, _ = spec_with_notes(member.source)
    except BuildauditError as error:
        member.error = error
    else:
        member.audit = audit


def _name(members: Sequence[Member]) -> None:
    for member in members:
        chroot, arch = member.build.chroot, member.build.arch
        # Koji has one tag for all its arches.
        own = chroot if chroot_arch(chroot) else "-".join(filter(None, (chroot, arch)))
        # COPR's name holds even where only the source build has a log.
        member.label = member.label if "-" in member.label else own or member.label or member.reference
    totals = Counter(member.label for member in members)
    seen: Counter[str] = Counter()
    for member in members:
        if totals[member.label] > 1:
            seen[member.label] += 1
            member.label += f" ({seen[member.label]})"


def _without_changelog(spec: SpecFile) -> str:
    """rpmautospec may write another for each branch, and no line moves by that."""
    return spec.text.replace("\r\n", "\n").partition("\n%changelog")[0].rstrip()


def _lend_spec(members: Sequence[Member]) -> list[JointNote]:
    """A bare log takes the spec of the other builds, so that its packages line up with their lines."""
    specs = {_without_changelog(each.build.spec): each.build for each in members if each.build.spec}
    if len(specs) != 1:
        return []
    (lender,) = specs.values()
    borrowers = []
    for member in members:
        source, build = member.source, member.build
        is_same = build.name in (None, lender.name) and build.version in (None, lender.version)
        if source and is_same and not (build.spec or source.srpm):
            member.source = replace(source, build=replace(build, spec=lender.spec))
            borrowers.append(member.label)
    message = "No spec came with the logs, so that of the other builds is used."
    return [JointNote("spec-borrowed", message, tuple(borrowers))] if borrowers else []


def _check_one_package(members: Sequence[Member]) -> None:
    named = [(each.audit.name, each) for each in members if each.audit and each.audit.name]
    first = {name: each.reference for name, each in reversed(named)}
    # One spec can give its package another name in each distribution.
    is_one_spec = len({each.spec_text for _, each in named}) == 1
    if len(first) > 1 and not (is_one_spec and all(each.spec and each.spec.name == n for n, each in named)):
        packages = listed(f"{name} ({reference})" for name, reference in sorted(first.items()))
        raise BuildauditError(
            f"these are builds of different packages: {packages}",
            "Audit each package by itself, or use `buildaudit survey`.",
        )


def have_one_spec(members: Sequence[Member]) -> bool:
    texts = {each.spec_text for each in members if each.audit}
    return len(texts) == 1 and None not in texts
