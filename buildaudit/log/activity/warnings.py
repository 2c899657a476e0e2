"""Compiler warnings, grouped by flag and place."""

from buildaudit.log.activity.scan import Reader, Scan, compiled
from buildaudit.log.transcript import Transcript, decoded
from buildaudit.model.activity import WarningGroup
from buildaudit.model.limits import LIMITS

_MARKER = ": warning: "
_MARKER_BYTES = _MARKER.encode()
_MESSAGE_LENGTH = 200
_REACH = 2000
# What follows a message in a log without lines: the source excerpt, a note or the next step.
_MESSAGE_END = r"\n| \d+ \| | \S+:\d+: | \[ ?\d+[%/]| In file included| \S+: In | make(?:\[\d+\])?: "


class _Group:
    """The warnings of one flag at one place."""

    __slots__ = ("count", "flag", "message", "text")

    def __init__(self, log: Transcript, start: int) -> None:
        end = log.find(b"[-W", start, start + _REACH)
        self.count = 0
        self.message = log[start:end] if end > 0 else b" | "
        # A flag behind a source excerpt or another diagnostic is not this warning's.
        if b" | " in self.message or _MARKER_BYTES in self.message or b": error: " in self.message:
            stop = log.search(compiled(_MESSAGE_END), start, start + _MESSAGE_LENGTH)
            self.flag = b""
            self.text = self.message = log[start : stop.start() if stop else start + _MESSAGE_LENGTH]
        else:
            self.flag = log[end + 1 : end + 80].partition(b"]")[0]
            self.text = log[start : end + len(self.flag) + 2]


class Warnings:
    def __init__(self) -> None:
        self._groups: dict[tuple[bytes, bytes], _Group] = {}
        self._latest: dict[bytes, _Group] = {}

    def rules(self) -> dict[str, Reader]:
        return {_MARKER: self._warning}

    def _warning(self, scan: Scan, marker: str, at: int) -> None:
        """This runs thousands of times, mostly for a warning that a header has given before."""
        log = scan.log
        word = log[at - 300 if at > 300 else 0 : at].rpartition(b" ")[2]
        start = at + len(_MARKER)
        group = self._latest.get(word)
        if group is None or log[start : start + len(group.text)] != group.text:
            place = _place_of(word)
            if place is None:
                return
            group = _Group(log, start)
            key = place, group.flag
            if key not in self._groups and not scan.has_room("warnings", len(self._groups)):
                return
            # Many words can lead to one place, and this is only a shortcut to it.
            if len(self._latest) >= LIMITS["warnings"]:
                self._latest.clear()
            group = self._latest[word] = self._groups.setdefault(key, group)
        group.count += 1

    def take_groups(self) -> tuple[WarningGroup, ...]:
        """The commonest first. Each is let go as it is taken, since there can be many."""
        self._latest.clear()
        groups = []
        for place, flag in sorted(self._groups, key=lambda key: (-self._groups[key].count, key)):
            group = self._groups.pop((place, flag))
            message = b" ".join(group.message.split())[:_MESSAGE_LENGTH]
            groups.append(WarningGroup(decoded(flag) or None, decoded(place), decoded(message), group.count))
        return tuple(groups)


def _place_of(word: bytes) -> bytes | None:
    """Without the build folder, whose name holds the version and so differs between two builds."""
    place = word.rpartition(b"\n")[2]
    if not place.rpartition(b":")[2].isdigit():
        return None
    if inside := place.partition(b"/BUILD/")[2]:
        folder, _, place = inside.partition(b"/")
        return place.partition(b"/")[2] if folder.endswith(b"-build") else place or inside
    return place.lstrip(b"./") if place.startswith(b".") else place
