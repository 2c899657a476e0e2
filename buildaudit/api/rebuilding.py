"""The jobs that build again."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from buildaudit import api, disk
from buildaudit.api.job import DEFAULTS, Place, check_count, running, words
from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source, load_to_rebuild
from buildaudit.model.settings import Settings
from buildaudit.progress import OnProgress


def write_kit(source: Place, out: Place, settings: Settings = DEFAULTS) -> list[str]:
    """Write a reproduction kit into the folder `out`, and return the names of its files."""
    from buildaudit.rebuild import kit

    with running(None, settings):
        return kit.write_kit(load_to_rebuild(source, settings), Path(out))


def reproduce(
    source: Place,
    out: Place,
    settings: Settings = DEFAULTS,
    *,
    until: Literal["kit", "download", "buildroot", "build"] = "kit",
    options: "api.Options | None" = None,
    force: bool = False,
    progress: OnProgress | None = None,
) -> "api.Reproduction":
    """Write a kit into `out` and run it `until` a stage. A package that is gone stops it: see `reached`."""
    from buildaudit.reproduce import run

    with running(progress, settings):
        options = _checked(options)
        return run.reproduce(load_to_rebuild(source, settings), Path(out), options, until, force=force)


def prove(
    source: Place,
    settings: Settings = DEFAULTS,
    *,
    try_all: bool = False,
    keep: Sequence[str] = (),
    also_chroots: Sequence[str] = (),
    to_edit: bool = False,
    consent: Callable[[str], bool] | None = None,
    options: "api.Options | None" = None,
    limits: "api.Limits | None" = None,
    progress: OnProgress | None = None,
) -> tuple["api.Proof", "api.Patch"]:
    """Settle which BuildRequires can go. `to_edit` first checks that `Patch.apply` has a file to edit.

    Nothing is uploaded unless `consent` returns True for the text that says what that means.
    """
    from buildaudit.prove import run
    from buildaudit.prove.candidates import Scope

    with running(progress, settings):
        loaded = load_to_rebuild(source, settings)
        if to_edit:
            if loaded.spec_path is None:
                raise BuildauditError("--write has no spec file to edit", "Name it with --spec FILE.")
            disk.check_writable(loaded.spec_path)
        scope = Scope(try_all=try_all, keep=words(keep), also_chroots=words(also_chroots))
        proof, patch = run.prove(loaded, _checked(options, limits), limits, scope, consent)
        return proof, replace(patch, spec=loaded.spec_path)


def cancel_trials(
    source: Place,
    settings: Settings = DEFAULTS,
    *,
    limits: "api.Limits | None" = None,
    progress: OnProgress | None = None,
) -> list[str]:
    """Cancel the builds that `prove` has left on COPR, and delete their projects, whose names it returns."""
    from buildaudit.prove import run

    with running(progress, settings):
        return run.cancel(
            load_to_rebuild(source, settings), api.Options(engine="copr"), limits or api.Limits()
        )


def bisect(
    good: Place,
    bad: Place,
    settings: Settings = DEFAULTS,
    *,
    good_srpm: Place | None = None,
    repeat: int | None = None,
    options: "api.Options | None" = None,
    limits: "api.Limits | None" = None,
    progress: OnProgress | None = None,
) -> "api.Bisection":
    """Find the package update that broke the build."""
    from buildaudit.bisect import run

    check_count("repeat", repeat, 0)
    of_good = replace(settings, srpm=Path(good_srpm), spec=None) if good_srpm else settings
    with running(progress, settings, good, bad):
        ends = load_source(good, of_good, as_built=True), load_source(bad, settings, as_built=True)
        return run.bisect(*ends, _checked(options, limits), limits, repeat)


def _checked(options: "api.Options | None", limits: "api.Limits | None" = None) -> "api.Options":
    from buildaudit.rebuild.safety import local_path

    if limits:
        check_count("budget", limits.budget, 0)
        check_count("jobs", limits.jobs, 1)
    options = options or api.Options()
    # The kit's scripts read these.
    for address in options.keys.values():
        if address.startswith("file:"):
            disk.note_input(Path(local_path(address)))
    return options
