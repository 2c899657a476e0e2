"""The folders that are one and the same in a buildroot."""

import posixpath
import re

_MERGED_INTO_USR = re.compile(r"^(?:/usr)?/(?:s?(bin)|(lib|lib64))/")


def canonical(path: str) -> str:
    """/bin, /sbin and /lib are links into /usr, and logs and packages use either name."""
    return _MERGED_INTO_USR.sub(r"/usr/\1\2/", posixpath.normpath(path))
