"""The folders of a buildroot."""

import posixpath
import re

from buildaudit.knowledge.facts import words

# Of /usr/share. Many packages put a file in these.
COMMON_FOLDERS = words(
    "aclocal applications bash-completion cmake doc icons info licenses locale man pkgconfig zsh"
)
_MERGED_INTO_USR = re.compile(r"^(?:/usr)?/(?:s?(bin)|(lib|lib64))/")


def canonical(path: str) -> str:
    """/bin, /sbin and /lib are links into /usr, and logs and packages use either name."""
    return _MERGED_INTO_USR.sub(r"/usr/\1\2/", posixpath.normpath(path))
