"""Compiler warnings, grouped by flag and place."""

from buildaudit.log.activity.scan import Rule, Scan, compiled
from buildaudit.log.transcript import decoded
from buildaudit.model.activity import WarningGroup

MAX_GROUPS = 50_000
_MARKER = ": warning: "
_MESSAGE_LENGTH = 200
_REACH = 2000
_PLACE = (
    # The build folder holds the version, which is no difference between two builds' warnings.
    r"(?:/\S*?/BUILD/(?:[^/]+-build/)?[^/]+/|(?:\.\.?/)+)?(\S+:\d+)$"
)
# What follows a message in a log without lines: the source excerpt, a note or the next step.
_MESSAGE_END = r"\n| \d+ \| | \S+:\d+: | \[ ?\d+[%/]| In file included| \S+: In | make(?:\[\d+\])?: "


class Warnings:
    def __init__(self) -> None:
        self._counts: dict[tuple[bytes, bytes], int] = {}
        self._messages: dict[tuple[bytes, bytes], bytes] = {}

    def rules(self) -> dict[str, Rule]:
        return {_MARKER: self._warning}

    def _warning(self, scan: Scan, marker: str, at: int) -> None:
        """This runs thousands of times, so it uses a pattern only for a warning without a flag."""
        data = scan.data
        if not 48 <= data[at - 1] <= 57:
            return
        floor = at - 400 if at > 400 else 0
        first = data.rfind(b" ", floor, at) + 1 or floor
        place = data[data.rfind(b"\n", first, at) + 1 or first : at]
        start = at + len(_MARKER)
        end = data.find(b" [-W", start, start + _REACH)
        message = data[start:end] if end > 0 else b"\n"
        if b"\n" in message or b" | " in message or b": warning: " in message:
            flag = b""
            stop = compiled(_MESSAGE_END).search(data, start, start + _MESSAGE_LENGTH)
            message = data[start : stop.start() if stop else start + _MESSAGE_LENGTH]
        else:
            flag = data[end + 2 : end + 80].partition(b"]")[0]
        key = place, flag
        if key in self._counts:
            self._counts[key] += 1
        elif len(self._counts) < MAX_GROUPS:
            self._counts[key] = 1
            self._messages[key] = message[:_MESSAGE_LENGTH]

    def groups(self) -> tuple[WarningGroup, ...]:
        merged: dict[tuple[bytes, bytes], tuple[int, bytes]] = {}
        for key, count in self._counts.items():
            if place := compiled(_PLACE).match(key[0]):
                earlier, message = merged.get((place[1], key[1]), (0, self._messages[key]))
                merged[place[1], key[1]] = earlier - count, message
        return tuple(
            WarningGroup(decoded(flag) or None, decoded(place), decoded(message), -count)
            for count, place, flag, message in sorted(
                (count, place, flag, message) for (place, flag), (count, message) in merged.items()
            )
        )
