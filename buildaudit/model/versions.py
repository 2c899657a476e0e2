"""rpm's version order."""

from rpm_version import Evr

from buildaudit.model.package import Nevra


def compare(old: Nevra, new: Nevra) -> int:
    """Positive where `new` is newer, negative where it is older. An epoch counts only if both are known."""
    with_epochs = old.epoch is not None and new.epoch is not None
    before, after = (
        (str(side.epoch if with_epochs else 0), side.version, side.release) for side in (old, new)
    )
    return compare_parts(before, after)


def compare_parts(old: tuple[str, str, str], new: tuple[str, str, str]) -> int:
    """The same for an epoch, a version and a release."""
    before, after = Evr(*old), Evr(*new)
    # Its == tells `01` from `1`, and rpm does not.
    return int(after > before) - int(after < before)
