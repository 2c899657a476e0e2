"""The shell's trace: the commands of the spec, with their options, flags, patches and mishaps."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from buildaudit.knowledge.archives import is_patch
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.ecosystems.general.system import BASIC_COMMANDS
from buildaudit.knowledge.facts import words
from buildaudit.log.activity.scan import Reader, Scan, compiled
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import Activity, Command, Incident
from buildaudit.model.limits import LIMITS

# The trace quotes every word that holds a special character, so a bare one is the command's output.
_WORD = r"(?>'[^']*'|=\([^)]{0,500}\)|\\.|[^\s'\\\"\[\]()*<>|&;$`!?{}])++"
_OUTPUT = (
    r"\++ |-- [A-Z]|~|\S+:\s|[A-Z][a-z]+ (?:[a-z#]|[A-Z][a-z]+\b)|Executing\(|Patch #"
    r"|(?:checking|patching|running|creating|mangling|extracting|gcc|g\+\+|cc|c\+\+|mkdir) "
)
_WITHOUT_LINES = rf"{_WORD}(?!\S)(?> (?!{_OUTPUT}){_WORD}(?!\S))*+"
_WITH_LINES = r"(?>'[^']*'|\\.|[^\n'])++"
# What is left in reach behind a command that goes on: next to nothing, or a word whose quote is still open.
_GOES_ON = r"(?: ?'[^']*+|.?)\Z"
# A name and a date are the header of a diff, and a name and a row of dots are a line of a summary.
_PROGRAM = (
    r"'\[' |[A-Za-z_]\w*="
    r"|(?!\d[\d.]*\s)[\w./:](?>(?!\.\.\.)[\w./+-])*+(?!\S|\s\d{4}-\d\d-\d\d |[ \t]+\.\.\.)"
)
# A sum in a compiler's excerpt of the source.
_IN_EXCERPT = r"\d \| (?:(?! \| )[^^]){0,200}$"

_WRAPPERS = words("env exec time nice xargs timeout xvfb-run dbus-run-session ccache setarch linux32 linux64")
_CONFIGURERS = words("configure cmake cmake3 meson")
# Unlike the project's other scripts, these print what they use.
_OPEN_SCRIPTS = frozenset({"configure", "Configure", "config.status"})
# Their arguments are text, or files that may not exist: no sign of use.
_INERT = words("sed echo printf [ test for case export rm rmdir mkdir grep ls cd pushd popd")
_NO_TEST = _INERT | words("""
    : appstream-util appstreamcli chmod cp desktop-file-validate exit jobs ln mv set touch true umask unset
""")
_PATCH = r"Patch #\d+ \(([^\s)]+)\)"


class Shell:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.options: dict[str, str] = {}
        self.flags: dict[str, str] = {}
        self.patches: dict[str, None] = {}
        self.testing_phases = {"%check"}
        self._indent: bytes | None = None
        self._last = ("", "", 0, 0)
        """The previous command: its program, text, start and end."""

    def rules(self) -> dict[str, Reader]:
        return {"+ ": self._command, "Patch #": self._patch}

    def _patch(self, scan: Scan, marker: str, at: int) -> None:
        if found := scan.match(_PATCH, at):
            self.patches[decoded(found[1])] = None

    def _command(self, scan: Scan, marker: str, at: int) -> int | None:
        start = at
        while start > at - 9 and start > 0 and scan.log[start - 1 : start] == b"+":
            start -= 1
        if not (self._is_trace(scan, start) and scan.match(_PROGRAM, at + 2)):
            return None
        has_lines = scan.span.transcript.has_lines
        found = scan.match(_WITH_LINES if has_lines else _WITHOUT_LINES, at + 2, LIMITS["arguments"])
        if not found:
            return None
        text = " ".join(decoded(found[0]).split())
        if scan.has_room("commands", len(self.commands)):
            self.commands.append(Command(text, scan.span.name))
        is_cut = _is_cut(scan, found)
        program = self._read(scan, text, start, found.end(), is_cut=is_cut)
        if is_cut and _gives_settings(program, text):
            scan.cut.add("arguments")
        if text in ("true", ":", "/bin/true", "/usr/bin/true"):
            self._masked(scan, start)
        self._last = program, text, start, found.end()
        return found.end() if program in _INERT or program.startswith("brp-") else None

    def _is_trace(self, scan: Scan, start: int) -> bool:
        log = scan.log
        if scan.span.transcript.has_lines:
            floor = max(0, start - 100)
            lead = log[log.line_start(start, floor) : start]
            # A list with plus signs is indented further than the trace, which begins every script.
            if self._indent is None and not lead.strip():
                self._indent = lead
            return lead == self._indent or (not lead.strip() and _is_known_program(scan, start))
        if not scan.starts_word(start) or self._last[2] < start < self._last[3]:
            return False
        return start - self._last[3] == 1 or not log.search(compiled(_IN_EXCERPT), max(0, start - 204), start)

    def _read(self, scan: Scan, text: str, start: int, end: int, *, is_cut: bool) -> str:
        """Records what the command says, and returns its program."""
        parts = _words_of(text)
        # Half a word must not pass for a value.
        if is_cut and parts[1:]:
            parts.pop()
        name, assigns, value = parts[0].partition("=")
        if assigns:
            if is_cut:
                self.flags.pop(name, None)
            elif name in KNOWN.flags and (scan.span.name in ("%build", "%conf") or name not in self.flags):
                self.flags[name] = " ".join(value.split())
            return "export"
        if scan.span.name == "%prep":
            self.patches.update(dict.fromkeys(_patches_in(parts)))
        while True:
            path, *arguments = parts
            program = path.rpartition("/")[2]
            if program.startswith("brp-"):
                return program
            if "/" not in path or path.startswith(("/usr/", "/bin/", "/sbin/", "/opt/")):
                scan.trace("command", program, start, end, path if "/" in path else None)
            elif program not in _OPEN_SCRIPTS and scan.span.name != "%check":
                scan.trace("hidden", path, start, end)
            if not (parts := _wrapped(program, arguments)):
                break
        for name in _tested_for(program, arguments):
            scan.trace("program", name, start, end, probed=True)
        self.options.update(_options(program, arguments))
        if program.startswith("cmake") and "-GNinja" in "".join(arguments):
            scan.trace("program", "ninja", start, end)
        for kind, language in KNOWN.languages.items():
            if module := language.run_by and language.run_by(program, arguments):
                scan.trace(kind, module, start, end)
        if (program == "make" and {"-s", "--silent"} & set(arguments)) or (
            program in ("sh", "bash") and arguments and _is_own_script(arguments[-1])
        ):
            scan.trace("hidden", text[:80], start, end)
        if _runs_tests(program, arguments):
            self.testing_phases.add(scan.span.name or "")
        for form in KNOWN.downloads:
            if program in form.programs and compiled(form.pattern).match(" ".join(arguments).encode()):
                scan.incident(Incident("download", text, scan.span.name, scan.evidence(start, end)))
        return program

    def _masked(self, scan: Scan, true_at: int) -> None:
        """`a || true` traces `true` when `a` failed. So does `a; true`, hence the search for an error."""
        program, text, _, end = self._last
        if not program or end < scan.span.start:
            return
        floor = max(end, true_at - 2000)
        for sign in (
            f"{program}: cannot ",
            f"{program}: can't ",
            f"{program}: *** ",
            f"{program}: command not",
        ):
            if (at := scan.log.find(sign.encode(), floor, true_at)) >= 0:
                scan.incident(Incident("masked-failure", text, scan.span.name, scan.evidence(at, true_at)))
                return


def _is_known_program(scan: Scan, start: int) -> bool:
    found = scan.match(r"\++ (\S+)", start)
    return bool(found and (b"/" in found[1] or decoded(found[1]) in KNOWN.traced | BASIC_COMMANDS))


def _gives_settings(program: str, text: str) -> bool:
    """The end of any other long command is a list of files, which the rules for paths still read."""
    return program in _CONFIGURERS or text.partition("=")[0] in KNOWN.flags or "/SOURCES/" in text


def _is_cut(scan: Scan, command: re.Match[bytes]) -> bool:
    rest = command.endpos - command.end()
    return command.endpos < scan.span.end and bool(scan.match(_GOES_ON, command.end(), rest))


def _tested_for(program: str, arguments: list[str]) -> list[str]:
    is_lookup = program in ("which", "type", "hash") or (program == "command" and "-v" in arguments)
    is_test = program in ("[", "test") and "-x" in arguments
    named = (word for word in arguments if (is_lookup and word[:1].isalnum()) or (is_test and "bin/" in word))
    return [word.rpartition("/")[2] for word in named if "BUILD" not in word]


def _runs_tests(program: str, arguments: list[str]) -> bool:
    return program in KNOWN.test_programs or not KNOWN.test_arguments.isdisjoint(arguments[:4])


def calls_in(command: Command) -> Iterator[tuple[str, list[str]]]:
    """The program with its arguments, and then what a wrapper such as `env` runs."""
    parts = _words_of(command.text)
    # Half a word must not pass for a value.
    if len(command.text.encode()) >= LIMITS["arguments"] - 1:
        parts.pop()
    while parts and "=" not in parts[0]:
        yield parts[0], parts[1:]
        parts = _wrapped(parts[0].rpartition("/")[2], parts[1:])


def options_of_each_run(commands: Iterable[Command]) -> Iterator[dict[str, str]]:
    for command in commands:
        for path, arguments in (
            calls_in(command) if any(name in command.text for name in _CONFIGURERS) else ()
        ):
            if options := _options(path.rpartition("/")[2], arguments):
                yield options


def ran_tests(activity: Activity) -> bool:
    """Whether the project's own code may have run. A %check that only validates files runs none."""
    return bool(activity.tests or activity.test_totals) or any(
        command.phase == "%check" or _runs_tests(program, arguments)
        for command in activity.commands
        if command.phase != "%prep"
        for path, arguments in calls_in(command)
        if (program := path.rpartition("/")[2]) not in _NO_TEST
    )


def _words_of(command: str) -> list[str]:
    quoted = re.findall(r"(?:[^\s'\\]++|'[^']*'|\\.|\\)+", command)
    return [word.replace("'\\''", "\0").replace("'", "").replace("\0", "'") for word in quoted]


def _wrapped(program: str, arguments: list[str]) -> list[str]:
    """The command that a program such as `env` runs."""
    if program not in _WRAPPERS:
        return []
    return list(dropwhile(lambda word: word[:1] in "-0123456789" or "=" in word, arguments))


def _is_own_script(word: str) -> bool:
    return not word.startswith(("/usr/", "-")) and word.rpartition("/")[2] not in _OPEN_SCRIPTS


def _patches_in(arguments: list[str]) -> list[str]:
    return [
        word.rpartition("/")[2]
        for word in arguments
        if "/SOURCES/" in word and is_patch(word.removesuffix(".gz").removesuffix(".xz"))
    ]


def _options(program: str, arguments: list[str]) -> dict[str, str]:
    if program == "configure":
        given = (word.partition("=") for word in arguments if word.startswith("--"))
        return {name: value for name, _, value in given}
    if program not in _CONFIGURERS:
        return {}
    options = {}
    for previous, word in zip(["", *arguments], arguments, strict=False):
        name, assigns, value = word.partition("=")
        if assigns and (word.startswith("-D") or previous == "-D"):
            options[
                name.removeprefix("-D").partition(":")[0] if program != "meson" else name.removeprefix("-D")
            ] = value
        elif assigns and program == "meson" and word.startswith("--"):
            options[name] = value
    return options
