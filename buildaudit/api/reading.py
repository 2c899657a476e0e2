"""The jobs that only read builds."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from buildaudit import api
from buildaudit.api.job import DEFAULTS, Place, policy_of, running
from buildaudit.inputs import remote
from buildaudit.inputs.load import load_logged, load_with_spec
from buildaudit.inputs.source import Source
from buildaudit.model.build import Build
from buildaudit.model.settings import Settings
from buildaudit.progress import OnProgress


def show(source: Place, settings: Settings = DEFAULTS, *, progress: OnProgress | None = None) -> Build:
    """Read a log, a result folder, a checkout, a snapshot or a remote build."""
    with running(progress, settings):
        return load_logged(source, settings).build


def audit(
    source: Place,
    settings: Settings = DEFAULTS,
    *,
    policy: Place | None = None,
    fail_on: Sequence[str] = (),
    baseline: Place | None = None,
    eval_with_rpm: bool = False,
    progress: OnProgress | None = None,
) -> "api.Audit":
    """With `policy` or `fail_on`, the result has a `gate`. `eval_with_rpm` runs the spec's shell and Lua."""
    from buildaudit.audit.run import audit_with_gate

    with running(progress, settings):
        # Before the slow work, so that a typo shows at once.
        chosen = policy_of(policy, fail_on, baseline)
        return audit_with_gate(load_with_spec(source, settings), chosen, use_rpm=eval_with_rpm)


def instrument(spec: Place, *, progress: OnProgress | None = None) -> bytes:
    """The spec with the recorder in it. Its build prints which packages' files it opened."""
    from buildaudit.spec.read import read_spec_bytes
    from buildaudit.spec.recorder.insert import with_recorder

    with running(progress):
        return with_recorder(read_spec_bytes(Path(spec)), os.fspath(spec))


def why(
    source: Place, package: str, settings: Settings = DEFAULTS, *, progress: OnProgress | None = None
) -> "api.Why":
    """Find the chains that brought `package` into the buildroot."""
    from buildaudit.audit.why import explain

    with running(progress, settings):
        loaded = load_with_spec(source, settings)
        result = explain(loaded, package)
        return replace(result, notes=(*loaded.checkout.notes, *result.notes)) if loaded.checkout else result


def diff(
    old: Place, new: Place, settings: Settings = DEFAULTS, *, progress: OnProgress | None = None
) -> "api.Diff":
    """Compare two builds."""
    with running(progress, settings, old, new):
        before, after = (load_logged(each, settings, as_built=True) for each in (old, new))
        return _compared(before, after, settings)


def diff_last_two(
    checkout: Place = ".", settings: Settings = DEFAULTS, *, progress: OnProgress | None = None
) -> "api.Diff":
    """Compare the last two results in a checkout."""
    from buildaudit.inputs.checkout.load import last_two

    with running(progress, settings):
        return _compared(*last_two(Path(checkout), settings), settings)


def _compared(old: Source, new: Source, settings: Settings) -> "api.Diff":
    from buildaudit.diff.run import diff_sources

    result = diff_sources(old, new, settings)
    notes = (
        *(note for each in (old, new) if each.checkout for note in each.checkout.notes),
        *result.coded_notes,
    )
    return replace(result, coded_notes=notes, notes=tuple(note.message for note in notes))


def diff_last_good(
    source: Place, settings: Settings = DEFAULTS, *, progress: OnProgress | None = None
) -> "api.Diff":
    """Compare a remote build with the latest earlier success in its chroot."""
    from buildaudit.diff.run import diff_sources

    with running(progress, settings):
        new = load_logged(source, settings)
        return diff_sources(remote.last_good(os.fspath(source), new), new, settings)


def fetch(
    source: str,
    out: Place,
    *,
    chroot: str | None = None,
    srpm: bool = True,
    rpms: bool = False,
    force: bool = False,
    progress: OnProgress | None = None,
) -> "api.Fetched":
    """Save a remote build in the folder `out`."""
    with running(progress):
        return remote.fetch(source, Path(out), chroot=chroot, srpm=srpm, rpms=rpms, force=force)
