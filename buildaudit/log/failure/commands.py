"""Which command of an rpm script failed.

rpm runs its scripts with `sh -ex`: each command is traced, and the first that fails ends the script.
So whatever was printed before the last trace came from commands that the script survived.
"""

from collections.abc import Iterator

from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.facts import words
from buildaudit.log.failure.scan import one_line
from buildaudit.log.transcript import Span, pattern
from buildaudit.model.record import Record

# They pass a failure on, or report and tidy up after one.
_BYSTANDERS = words("""
    : [ [[ break cat cd echo exit export false find for grep head jobs kill killall ls popd printf read
    return rm set sleep sort tail test trap true umask unset wait xargs
""")
_DRIVERS = words("""
    cmake ctest gmake make meson ninja ninja-build
""")
# Without line breaks a plus sign is mostly arithmetic, so only these and paths count as commands there.
_COMMANDS = _BYSTANDERS | _DRIVERS | KNOWN.traced
_PLUS = {
    True: pattern(r"\+ (?:(?<=\n\+ )|(?<=\n\+\+ ))"),
    False: pattern(r"\+ (?:(?<=\s\+ )|(?<=\s\+\+ ))"),
}
_TRACE = pattern(r"\+ '?(?:(?P<variable>[A-Za-z_]\w*)=|(?P<word>%?[\w./{}+-]+|\[\[?|:)'?(?!\S))")
_DIFF_LINE = pattern(r"\n(?:[-?] |@@ |--- )")
_CHECKS_A_FILE = pattern(r"\+ (?:test|'\['|\[\[) (?:'!' )?-[defhLrsx] |\+ grep ")


class Command(Record):
    start: int
    end: int
    name: str
    """Empty for an assignment."""
    text: str

    @property
    def checks_quietly(self) -> bool:
        return self.name in _BYSTANDERS

    @property
    def gives_up(self) -> bool:
        return self.name in ("exit", "false", "test", "[", "[[")

    @property
    def drives_others(self) -> bool:
        return self.name in _DRIVERS


def failing_command(script: Span) -> Command | None:
    """The last command that can have failed by itself."""
    log = script.transcript
    last: Command | None = None
    following, masked = script.end, False
    for command in commands_backwards(script):
        last = last or command
        complained = log.find(f"{command.name}: ".encode(), command.start, min(following, command.end + 300))
        if command.name not in ("", "echo", "printf", ":") and (
            complained >= 0 or not command.checks_quietly
        ):
            # After `|| :`, it is the script itself that chose to stop.
            return last if masked and last.gives_up else command
        if command is last and log.match(_CHECKS_A_FILE, command.start):
            return command
        following, masked = command.start, command.name in (":", "true")
    return last if last and last.gives_up else None


def commands_backwards(script: Span) -> Iterator[Command]:
    log, has_lines = script.transcript, script.transcript.has_lines
    at = following = script.end
    while (at := log.rfind(b"+ ", script.start, at)) >= 0:
        found = log.match(_TRACE, at, at + 300) if log.match(_PLUS[has_lines], at) else None
        if found is None:
            continue
        word = (found["word"] or b"").decode()
        name = word.rpartition("/")[2]
        known = name in _COMMANDS or word.startswith(("/", "./", "../", "%"))
        if not known and not found["variable"]:
            in_a_diff = log.search(_DIFF_LINE, max(0, at - 200), at + 200)
            if in_a_diff or not has_lines:
                continue
        end = min(following, at + (400 if has_lines else 80))
        line_end = log.find(b"\n", at, end)
        end = end if line_end < 0 else line_end
        yield Command(at, end, name, one_line(log[at + 2 : end]))
        following = at
