"""What an audit and a proof each make of a checkout."""

from pathlib import Path

from msgspec.structs import replace

from buildaudit.inputs.checkout.load import load_spec
from buildaudit.inputs.source import Source
from buildaudit.knowledge.archives import archives_in_prep
from buildaudit.model.build import Build, Note
from buildaudit.model.units import listed


def for_audit(source: Source) -> Source:
    """Says which sources it reads. Only those that the build unpacked can be held against its log."""
    assert source.checkout
    build, settings = source.build, source.settings
    unpacked = sorted(archives_in_prep(build.activity, "/SOURCES"))
    if settings.sources or settings.srpm or not unpacked:
        return source
    folder = source.checkout.folder or source.folder or Path()
    if source.srpm:
        message = f"Took the sources in {source.srpm.name}."
    elif lacking := [name for name in unpacked if not (folder / name).is_file()]:
        message = f"The checkout lacks {listed(lacking)}, which that build unpacked. Try `fedpkg sources`."
    else:
        message = f"Took the sources in the checkout: {listed(unpacked)}."
    taken = len(source.checkout.notes)
    notes = (*build.notes[:taken], Note("checkout-sources", message), *build.notes[taken:])
    return replace(source, build=replace(build, notes=notes))


def for_proof(source: Source) -> Source:
    """The recorded buildroot is that of the old spec: it may lack a package, or hide the need for one."""
    checkout, old = source.checkout, source.build
    if checkout is None or checkout.spec_state == "same":
        return source
    if checkout.is_on_other_branch and source.spec_path:
        note = Note("other-chroot", "The newest results are left out, as they are of another branch.")
        return load_spec(source.spec_path, source.settings, checkout.folder, [note])
    from buildaudit.knowledge.chroots import chroot_of

    chroot = known.name if (known := chroot_of(old)) and known.inferred_from else old.chroot
    note = Note("new-buildroot", "The proof takes that build's chroot and options, and not its packages.")
    return replace(
        source,
        build=Build(name=old.name, chroot=chroot, arch=old.arch, task=old.task, spec=old.spec),
        has_log=False,
        rpms=(),
        checkout=replace(checkout, notes=(*checkout.notes, note)),
    )
