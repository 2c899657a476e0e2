"""rpm's version order."""

from rpm_version import Evr

from buildaudit.model.package import Nevra


def compare(old: Nevra, new: Nevra) -> int:
    """Positive where `new` is newer, negative where it is older. An epoch counts only if both are known."""
    with_epochs = old.epoch is not None and new.epoch is not None
    before, after = (
        Evr(str(side.epoch if with_epochs else 0), side.version, side.release) for side in (old, new)
    )
    return int(after > before) - int(after < before)
