"""What the name of a spec's Source says about it."""

import re

from buildaudit.model.activity import Activity

_ENDINGS = (
    *(".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz", ".tbz2", ".tar.zst", ".zip"),
    *(".crate", ".gem", ".whl", ".jar", ".tar.lz", ".tar.lzma", ".tar.Z", ".7z", ".rar", ".rpm", ".deb"),
)


def is_archive(name: str) -> bool:
    return name.endswith(_ENDINGS)


def is_patch(name: str) -> bool:
    return name.endswith((".patch", ".diff"))


def archives_in_prep(activity: Activity, folder: str = "") -> set[str]:
    """Those whose path a command of %prep has. With `folder`, only the ones that lie right in it."""
    commands = "\n".join(each.text for each in activity.commands if each.phase == "%prep")
    return {*filter(is_archive, re.findall(rf"{re.escape(folder)}/([^/\s']+)(?![^\s'])", commands))}
