"""Finding a build's spec, and choosing how to evaluate it."""

from pathlib import Path

from buildaudit import disk, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.settings import Settings
from buildaudit.model.spec import MAX_SPEC_BYTES, Spec
from buildaudit.model.units import size

_HOST_NOTE = (
    "rpm evaluated the spec with this machine's macro files: a macro that they lack counts as not set."
)


def read_spec_file(path: Path) -> SpecFile:
    """The text keeps its line endings, so that a patch made from it applies."""
    return SpecFile(path.name, read_spec_bytes(path).decode(errors="replace"))


def read_spec_bytes(path: Path) -> bytes:
    with disk.open_input(path) as file:
        data = file.read(MAX_SPEC_BYTES + 1)
    if len(data) > MAX_SPEC_BYTES:
        raise BuildauditError(f"{path} is larger than the limit of {size(MAX_SPEC_BYTES)} for a spec")
    return data


def spec_of(
    build: Build,
    srpm: Path | None = None,
    settings: Settings | None = None,
    *,
    use_rpm: bool = False,
    bconds: bool = False,
) -> Spec | None:
    """The build's spec, or else the SRPM's. `use_rpm` lets rpm evaluate it, which runs its shell and Lua."""
    # `show` reads spec files too, and should not pay for the evaluator.
    from buildaudit.spec.bconds import evaluate_with_bconds
    from buildaudit.spec.evaluate import evaluate_spec
    from buildaudit.spec.exact import ask_rpm, settle

    settings = settings or Settings()
    packed = rpmfile.spec_in_srpm(srpm) if srpm and (not build.spec or rpmfile.has_bindings()) else None
    file = build.spec or packed
    if file is None:
        return None
    spec = (evaluate_with_bconds if bconds else evaluate_spec)(file, build)
    if use_rpm:
        return settle(spec, ask_rpm(file, build, settings), "rpm", _HOST_NOTE)
    if srpm and packed and packed.text == file.text:
        header = rpmfile.read_rpm(srpm)
        if _was_made_for(header, build, settings):
            note = f"These are the BuildRequires that the SRPM was made with, for {header.built_for}."
            return settle(spec, header, "srpm", None if build.built else note)
    return spec


def _was_made_for(header: rpmfile.RpmFile, build: Build, settings: Settings) -> bool:
    """An SRPM's list holds only for the chroot, arch and switches that it was made with."""
    if settings.chroot or settings.with_options or settings.without_options or settings.macros:
        return False
    if build.chroot is None and not build.packages:
        return True
    made_here = any(built.nvra == header.nevra.nvra for built in build.built)
    return made_here and header.built_for in (build.arch, "noarch")
