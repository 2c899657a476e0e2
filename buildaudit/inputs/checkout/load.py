"""Takes the results and the spec from a checkout, and says which."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildaudit import disk
from buildaudit.errors import BuildauditError
from buildaudit.inputs.checkout.results import (
    checkout_above,
    logged_at,
    newest_first,
    results_in,
    results_under,
)
from buildaudit.inputs.local import (
    ORIGIN,
    is_build_folder,
    load_path,
    local_logs,
    note_inputs,
    specs_in,
    with_settings,
)
from buildaudit.inputs.source import Checkout, Source
from buildaudit.model.build import Build, Note
from buildaudit.model.settings import Settings
from buildaudit.model.units import counted, listed

if TYPE_CHECKING:
    from buildaudit.knowledge.chroots import Chroot

TAKEN = "checkout"
_EDITED = {
    "edited": "{} was edited since that build, whose logs say nothing about the changes.",
    "newer": "{} was saved after that build, so it may not be the spec that was built.",
}


def load_checkout(folder: Path, settings: Settings, *, as_built: bool = False) -> Source | None:
    """None for any other folder. With `as_built`, the results keep the spec that they have."""
    if not (found := _survey(folder, settings)):
        return None
    top, results = found
    _keep_from_outputs(top, results)
    spec = None if as_built else _spec_in(top, results, settings)
    notes: list[Note] = []
    found_here = _fitting(results, settings, notes, has_spec=bool(spec))
    source = next(found_here, None)
    if spec and source and folder != top and not settings.spec and _is_foreign(source, spec, settings):
        spec = None
    while spec and source and folder == top and _is_foreign(source, spec, settings):
        message = f"Results of {source.build.name} were left out, since {spec.name} is another package's."
        notes.append(Note("log-left-out", message))
        source = next(found_here, None)
    if source is None:
        if results and not notes:
            notes.append(Note("other-chroot", f"None of the results here is of {settings.chroot}."))
        return load_spec(spec, settings, top, notes) if spec else None
    if settings.chroot and source.build.chroot not in (None, settings.chroot):
        message = f"Those results are of {source.build.chroot}, and stand in for {settings.chroot}."
        notes.append(Note("other-chroot", message))
    assert source.folder
    built, results_folder = source.build.spec, source.folder
    source = with_settings(replace(source, settings=settings, spec_path=spec or source.spec_path))
    checkout = Checkout()
    if spec and source.spec_path and source.build.spec:
        from buildaudit.inputs.checkout.edits import spec_state

        state = spec_state(spec, source.build, results_folder, built)
        checkout = Checkout(top, spec_state=state)
        notes += [Note("spec-edited", _EDITED[state].format(spec.name))] if state != "same" else []
    which = f", the newest of {len(results)}" if results[1:] and results_folder == results[0] else ""
    taken = Note(TAKEN, f"Took the results in {_shown(results_folder, top)}{which}{_spec_words(source)}.")
    notes += _newer_local_log(top, results_folder) if folder == top else []
    other = [] if as_built else _other_branch(source, top)
    return _with_notes(source, replace(checkout, is_on_other_branch=bool(other)), [taken, *notes, *other])


def load_spec(
    spec: Path, settings: Settings, top: Path | None = None, notes: list[Note] | None = None
) -> Source:
    """A spec with no log, in the folder `top` or else its own."""
    from buildaudit.inputs.checkout.branch import chroot_by_branch
    from buildaudit.spec.evaluate import evaluate_spec

    top = top or spec.parent
    origin = ""
    if not settings.chroot:
        chroot, words = chroot_by_branch(top)
        settings = replace(settings, chroot=chroot)
        origin = f", and the chroot {chroot} from {words}" if chroot else f" and no --chroot: {words}"
    source = with_settings(Source(Build(), settings, spec_path=spec, folder=top, has_log=False))
    if (file := source.build.spec) and not source.build.name:
        name = evaluate_spec(file, source.build).name or Path(file.name).stem
        source = replace(source, build=replace(source.build, name=name))
    taken = Note(TAKEN, f"Took {(source.spec_path or source.srpm or spec).name}, with no results{origin}.")
    return _with_notes(source, Checkout(source.spec_path and top), [taken, *(notes or ())])


def last_two(folder: Path, settings: Settings) -> tuple[Source, Source]:
    """The older first. mock appends to its logs, so one result folder can hold both."""
    top, results = _survey(folder, settings) or (folder, [folder] if is_build_folder(folder) else [])
    _keep_from_outputs(top, results)
    if results == [top] and not is_build_folder(top) and (local := local_logs(top))[1:]:
        results = local
    found: list[Source] = []
    for source in _fitting(results, settings, [], has_spec=False):
        if len({each.build.name for each in (source, *found)} - {None}) < 2:
            found.insert(0, with_settings(replace(source, settings=settings)))
        if len(found) == 2:
            break
    if len(found) == 1 and (new := found[0]).folder:
        earlier = (
            _load(new.folder, replace(new.settings, attempt=number))
            for number in range(new.build.attempt - 1, 0, -1)
        )
        builds = (each for each in earlier if all(note.code != "srpm-only" for note in each.build.notes))
        if old := next(builds, None):
            # The spec and the SRPM in the folder are the last run's.
            found.insert(0, replace(old, build=replace(old.build, spec=None)))
    if len(found) < 2:
        where = "this folder" if folder == Path() else folder
        raise BuildauditError(
            f"diff needs two builds, and {where} has the results of {len(found) or 'none'}",
            "Name the two, or build again with `fedpkg mockbuild`.",
        )
    old, new = found
    names = [f"{_shown(each.folder or top, top)}{_run_words(each.build)}" for each in found]
    note = Note(TAKEN, f"Took the last two results: {names[0]} as the old, and {names[1]} as the new.")
    return old, replace(new, checkout=Checkout(notes=(note,)))


def _survey(folder: Path, settings: Settings) -> tuple[Path, list[Path]] | None:
    """The checkout, and the results that `folder` stands for."""
    is_result = is_build_folder(folder)
    if not is_result and (top := checkout_above(folder)) and (results := list(results_under(folder))):
        return top, newest_first(results)
    specs = specs_in(folder)
    named = settings.spec or _own_spec(folder, specs)
    results = results_in(folder, named.stem if named else None)
    if not specs:
        # Without a spec, only rpkg's own names for results say that this is a checkout.
        results = [each for each in results if each.parent != folder]
        return (folder, results) if results and not is_result else None
    has_log = is_result or (not results and any(folder.glob("*.log")))
    is_dist_git = bool(results) or (folder / "sources").is_file()
    is_result_without_logs = any(folder.glob("*.src.rpm")) and not (folder / ".git").exists()
    if is_dist_git or not (has_log or is_result_without_logs):
        return folder, newest_first([*results, *[folder] * has_log])
    return None


def _keep_from_outputs(top: Path, results: list[Path]) -> None:
    """Also what this command does not open, since git may have no copy of an edit."""
    if disk.has_outputs():
        from buildaudit.inputs.checkout.files import note_package_files

        for folder in (top, *results):
            note_inputs(folder)
        note_package_files(top)


def _own_spec(folder: Path, specs: list[Path]) -> Path | None:
    own = [each for each in specs if each.stem == folder.resolve().name or len(specs) == 1]
    return own[0] if own else None


def _spec_in(top: Path, results: list[Path], settings: Settings) -> Path | None:
    if settings.spec:
        return settings.spec
    specs = specs_in(top)
    if not specs or (own := _own_spec(top, specs)):
        return own if specs else None
    built = [each for each in specs if any(f"results_{each.stem}" in one.parts for one in results[:1])]
    if not (built or settings.srpm):
        names = listed(each.name for each in specs)
        raise BuildauditError(f"{top} has {counted(len(specs), 'spec')}: {names}", "Name one with --spec.")
    return built[0] if built else None


def _fitting(
    results: list[Path], settings: Settings, notes: list[Note], *, has_spec: bool
) -> Iterator[Source]:
    """Read as they are. With --chroot, those of that very name, or else those that could be of it."""
    similar: list[Source] = []
    has_own = False
    for folder in results:
        try:
            source = replace(
                _load(folder, replace(settings, spec=None, srpm=None, chroot=None)), folder=folder
            )
        except BuildauditError as error:
            # Older results must not pass for the newest, but a stray log beside the spec is no result.
            if has_spec and not is_build_folder(folder):
                notes.append(Note("log-left-out", f"A log beside the spec was left out: {error.message}."))
            elif not similar:
                where = "" if str(folder) in error.message else f" (in {folder})"
                raise BuildauditError(error.message + where, error.hint) from error
            continue
        if settings.chroot in (None, source.build.chroot):
            has_own = True
            yield source
        elif not _is_elsewhere(source.build, settings.chroot):
            similar.append(source)
    yield from () if has_own else similar


def _is_foreign(source: Source, spec: Path, settings: Settings) -> bool:
    """By the logs, since rpkg names a result folder after the repository."""
    name, parts = source.build.name, source.folder.parts if source.folder else ()
    if name in (None, spec.stem) or f"results_{spec.stem}" in parts:
        return False
    from buildaudit.inputs.checkout.edits import evaluated

    own = evaluated(with_settings(replace(source, settings=settings, spec_path=spec)).build)
    return own is not None and own.name not in (None, name)


def _load(folder: Path, settings: Settings) -> Source:
    if (folder / ORIGIN).is_file():
        from buildaudit.inputs.saved import load_saved

        return load_saved(folder, settings)
    return load_path(folder, settings)


def _is_elsewhere(build: Build, chroot: str | None) -> bool:
    """mock has several names for a release, such as epel-9 and alma+epel-9."""
    if chroot is None or chroot == build.chroot:
        return False
    from buildaudit.knowledge.chroots import chroot_of, find_chroot

    has, wanted = chroot_of(build), find_chroot(chroot)
    if has and wanted:
        return has.name != wanted.name and _kind(has) != _kind(wanted)
    return has is not None and build.chroot is not None


def _kind(chroot: "Chroot") -> tuple[object, ...]:
    """CentOS Stream runs ahead of RHEL and its rebuilds, which is why epel9-next and epel10.1 exist."""
    return chroot.dist, chroot.epel, chroot.arch, chroot.distribution == "centos-stream"


def _other_branch(source: Source, top: Path) -> list[Note]:
    from buildaudit.inputs.checkout.branch import chroot_by_branch

    chroot, words = (None, "") if source.settings.chroot else chroot_by_branch(top, source.build.arch)
    if not _is_elsewhere(source.build, chroot):
        return []
    message = (
        f"Those results are of {source.build.chroot or source.build.release}, and {words} is for {chroot}. "
        "--chroot chooses among the results."
    )
    return [Note("other-chroot", message)]


def _newer_local_log(top: Path, results: Path) -> list[Note]:
    """It lists no packages, so it does not displace mock's results."""
    newer = [log for log in local_logs(top) if results != top and log.stat().st_mtime > logged_at(results)]
    return [Note("log-left-out", f"{log.name} is newer than those. Name it to read it.") for log in newer[:1]]


def _spec_words(source: Source) -> str:
    if source.spec_path:
        return f", and the spec {source.spec_path.name}"
    return f", and the spec in {source.srpm.name}" if source.srpm and source.build.spec else ""


def _run_words(build: Build) -> str:
    return f" (run {build.attempt} of {build.attempts})" if build.attempts > 1 else ""


def _shown(path: Path, top: Path) -> str:
    """A note travels in snapshots and kits, so it has no path of this machine."""
    return "the checkout itself" if path == top else os.path.relpath(path, top)


def _with_notes(source: Source, checkout: Checkout, notes: list[Note]) -> Source:
    build = replace(source.build, notes=tuple(dict.fromkeys([*notes, *source.build.notes])))
    return replace(source, build=build, checkout=replace(checkout, notes=tuple(notes)))
