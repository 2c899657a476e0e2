"""Which Fedora release is Rawhide, as this machine's mock-core-configs and distribution-gpg-keys say."""

import contextlib
import re
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from buildaudit.model.record import Record

HOST = Path("/")
# A release branches twice a year, so what is older than this has probably missed one.
_FRESH_SECONDS = 183 * 86400
_SOURCES: tuple[tuple[str, Callable[[Path], object], str], ...] = (
    (
        "etc/mock/templates/fedora-rawhide.tpl",
        lambda path: path.read_text(errors="replace"),
        r"""(?m)^config_opts\[['"]releasever['"]\] *= *['"]([1-9][0-9])['"]""",
    ),
    # The newest key tells nothing: it is made a release ahead.
    (
        "usr/share/distribution-gpg-keys/fedora/RPM-GPG-KEY-fedora-rawhide-primary",
        Path.readlink,
        r"fedora-([1-9][0-9])-primary$",
    ),
)


class Rawhide(Record):
    number: int
    """Every release before this one has branched."""
    is_confirmed: bool
    """Whether a recent package of this machine says that this one has not, and it is not due to."""


def rawhide_today(at_least: int) -> Rawhide:
    claims = [(at_least, False)]
    for name, read, pattern in _SOURCES:
        with contextlib.suppress(OSError):
            if found := re.search(pattern, str(read(HOST / name))):
                age = time.time() - (HOST / name).lstat().st_mtime
                number = int(found[1])
                claims.append((number, age < _FRESH_SECONDS and date.today() < _due_to_branch(number)))
    return Rawhide(*max(claims))


def _due_to_branch(number: int) -> date:
    """Even releases branch in February and odd ones in August, as 44 and 45 in 2026."""
    return date(2026 + (number - 44) // 2, 8 if number % 2 else 2, 1)
