"""What mail programs, loggers, CI systems and terminals do to a log, and the facts that must survive it."""

from unittest import mock

import msgspec

from buildaudit.disk import spool

STEPS = (b"Set up job", b"Run mock -r fedora-43-x86_64 --rebuild *.src.rpm", b"Show the logs")
# Each gives the prefix of a line, from its number.
PREFIXES = {
    "mail": lambda n: b"> ",
    "mail, twice": lambda n: b">> ",
    "Markdown, twice": lambda n: b"> > ",
    "comment": lambda n: b"# ",
    "patch": lambda n: b"+",
    "journalctl": lambda n: (
        b"%s 10:%02d:00 host mock[%d]: " % (b"Jan 31" if n < 40 else b"Feb  1", n % 60, n + 7)
    ),
    "syslog": lambda n: b"2026-01-01T10:00:%02d.000123+01:00 build.example.invalid mock: " % (n % 60),
    "monotonic journal": lambda n: b"[%12.6f] host copr-rpmbuild[7]: " % (n * 77.7),
    "gh": lambda n: b"rpm (x86_64)\t%s\t2026-01-01T10:00:00.%07dZ " % (STEPS[n // 50 % 3], n),
    "docker compose": lambda n: b"rpm_builder-1  | ",
    "kubectl": lambda n: b"[pod/mock-7d9f8c-x2x4z/main] ",
    "a flag that may be blank": lambda n: (
        b"[10:%02d:00]%s:\t [Step 1/2] " % (n % 60, b" " if n % 3 else b"W")
    ),
    "vagrant": lambda n: b"    default: ",
    "cat -n": lambda n: b"%6d\t" % n,
    "nl, with its tab expanded": lambda n: b"%6d  " % n,
    "grep -n": lambda n: b"%d:" % n,
    "grep -Hn -C": lambda n: b"x/build.log:%d:" % n if n % 7 == 0 else b"x/build.log-%d-" % n,
}


def prefixed(log, prefix):
    """Editors and mail programs drop the blanks at the end of an empty line."""
    lines = enumerate(log.removesuffix(b"\n").split(b"\n"), 1)
    return b"".join((prefix(n) + line if line else prefix(n).rstrip(b" ")) + b"\n" for n, line in lines)


def folded(log, width):
    lines = log.decode(errors="surrogateescape").split("\n")
    rows = (line[at : at + width] for line in lines for at in range(0, len(line) or 1, width))
    return "\n".join(rows).encode(errors="surrogateescape")


def without_places(value):
    """A result as plain data, without where in the file its evidence is."""
    value = msgspec.to_builtins(value)
    if isinstance(value, dict):
        return {key: without_places(each) for key, each in value.items() if key not in ("line", "offset")}
    return [without_places(each) for each in value] if isinstance(value, list | tuple) else value


def in_pieces(size):
    """Within it, even a small log goes to a temporary file and is read `size` bytes at a time."""
    return mock.patch.multiple(spool, HELD_BYTES=size, PIECE=size, _OVERLAP=1000, _REGION=4096)
