"""Files of the buildroot that the output names, and libraries that it links."""

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.log.activity.scan import Reader, Scan, compiled
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import TraceKind
from buildaudit.model.limits import LIMITS

# The first that fits says what a path is, and its group is the name.
PATH_KINDS: tuple[tuple[TraceKind | None, str, str], ...] = (
    (None, r"/usr/lib/(rpm|debug|\.build-id)(?:/|$)", "/usr/lib/rpm/brp-compress"),
    *((kind, *form) for kind, language in KNOWN.languages.items() for form in language.paths.items()),
    ("pkgconfig", r".*/pkgconfig/([^/]+)\.pc$", "/usr/lib64/pkgconfig/expat.pc"),
    ("module", r".*/cmake/([^/]+)", "/usr/lib64/cmake/GTest/GTestConfig.cmake"),
    ("library", r".*/lib([^/]+?)\.(?:so(?:\.[\d.]+)?|a)$", "/usr/lib64/libexpat.so"),
    ("header", r".*/include/(?!usr/)([^/]+)", "/usr/include/llvm/IR/Function.h"),
    ("program", r".*/s?bin/([^/]+)$", "/usr/bin/llvm-config"),
    ("file", r"/usr/(?:share|libexec|lib|lib64)/([^/]+(?:/[^/]+)?)", "/usr/share/pki/sb-certs/ca.cer"),
)

_PATH = r"/[\w/.+@-]+"
_LEADS = (" ", "\n", "\t", "=", "'", '"', "(", ";", "-I", "-L")
_LINKED = r"-l([A-Za-z][\w+.-]*)(?![^\s'\";)])"
_ARCHIVING = (" qc ", " rc ", " cr ", " rcs ", " crs ", " cru ", " rcu ", " rv ", " crv ")
_MADE = r"\s*(?:\S*/)?lib([\w+-]+)\.(?:a|so)\b"
# Options of common tools that only look like libraries.
_NOT_LIBRARIES = frozenset({"a", "h", "n", "s", "t", "ah", "R", "ink", "ist", "evel", "ib", "oad", "ocal"})


def kind_of_path(path: str) -> tuple[TraceKind, str] | None:
    for kind, source, _ in PATH_KINDS:
        if found := compiled(source).match(path.encode()):
            separator = KNOWN.languages[kind].separator if kind in KNOWN.languages else "/"
            return (kind, decoded(found[1]).replace("/", separator)) if kind else None
    return None


class Paths:
    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._made: set[str] = set()
        """The libraries that the build made itself, as from a bundled copy."""

    def rules(self) -> dict[str, Reader]:
        """Only a path that starts a word counts: the same inside another is the project's own file."""
        markers = [lead + root for lead in _LEADS for root in ("/usr/", "/opt/", "/lib64/")]
        making = dict.fromkeys((*_ARCHIVING, "-soname,"), self._making)
        return {**dict.fromkeys(markers, self._path), **making, " -l": self._linked}

    def _path(self, scan: Scan, marker: str, at: int) -> int | None:
        start = at + marker.index("/")
        found = scan.match(_PATH, start)
        if found is None:
            return None
        if found[0] in self._seen:
            return found.end()
        # rpm's own scripts and `install` name the project's files by where they will be.
        before = scan.log[max(0, start - 16) : start]
        if before.endswith((b"shebang in ", b"WARNING: ", b"dir=", b"DIR=", b"DIR:PATH=", b"prefix=")):
            return found.end()
        if not (probed := scan.is_in_probe(start)):
            # This is only a shortcut, and a large build names millions of paths.
            if len(self._seen) >= LIMITS["traces"]:
                self._seen.clear()
            self._seen.add(found[0])
        whole = decoded(found[0]).rstrip("./")
        # CMake prints a list of folders with nothing between them.
        first, *others = whole.split("/usr/include")
        for path in (first, *("/usr/include" + other for other in others)):
            if named := kind_of_path(path):
                scan.trace(*named, _clause_start(scan, start), found.end(), path, probed=probed)
        return found.end()

    def _making(self, scan: Scan, marker: str, at: int) -> None:
        is_making = marker == "-soname," or scan.log[max(0, at - 2) : at] == b"ar"
        if is_making and (found := scan.match(_MADE, at + len(marker))):
            self._made.add(decoded(found[1]))

    def _linked(self, scan: Scan, marker: str, at: int) -> None:
        found = scan.match(_LINKED, at + 1)
        if found and (name := decoded(found[1])) not in _NOT_LIBRARIES and name not in self._made:
            scan.trace("library", name, at + 1, found.end())


def _clause_start(scan: Scan, at: int) -> int:
    """Where evidence starts in a log without lines: at the CMake message or the word that holds the path."""
    floor = max(scan.span.start, at - 60)
    message = scan.log.rfind(b"-- ", floor, at)
    if scan.span.transcript.has_lines:
        return at
    return message if message >= 0 else scan.log.rfind(b" ", floor, at) + 1 or at
