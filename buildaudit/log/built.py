"""The RPMs that rpmbuild wrote, with the dependencies that it printed for each."""

import re
from collections.abc import Iterator

from buildaudit.knowledge.nevra import parse_file_name, split_evr
from buildaudit.log.events import Event
from buildaudit.log.runs import Stream
from buildaudit.log.transcript import Transcript, decoded, pattern
from buildaudit.model.package import BuiltRpm, Package

_OPERATORS = {"=", "<", ">", "<=", ">="}
# Without line breaks, a list ends where the next message begins.
_NEXT_MESSAGE = (
    r"(?<!\S)(?:[A-Za-z]++(?:\(\w++\))?:(?!\S)"
    r"|Checking for|Finding |Executing|Child return|\+ |\S*?[\x80-\xff])"
)

Dependencies = dict[str, list[str]]


def built_by(stream: Stream) -> tuple[BuiltRpm, ...]:
    written: dict[str, Package] = {}
    blocks: list[tuple[str, Dependencies]] = []
    ends = [*(event.start for event in stream.events[1:]), stream.span.end]
    for event, end in zip(stream.events, ends, strict=True):
        if event.kind == "wrote" and "buildreqs" not in event["path"]:
            if package := parse_file_name(event["path"]):
                written["src" if package.is_source else package.nvra] = package
        elif event.kind == "checked":
            # Any before this came from a package's tests, which can run rpmbuild themselves.
            written = {key: package for key, package in written.items() if key == "src"}
        elif event.kind == "section" and event["name"] in ("%install", "%check"):
            blocks = []
        elif event.kind == "files":
            blocks.append((event["nvra"], {}))
        elif event.kind == "dependencies":
            if event["tag"] == "Provides" and (not blocks or blocks[-1][1]):
                blocks.append(("", {}))
            if blocks:
                listed = _dependencies(_text(stream.span.transcript, event, end))
                blocks[-1][1].setdefault(event["tag"], []).extend(listed)
    index = _index(blocks)
    return tuple(
        _built(package, index) for package in sorted(written.values(), key=lambda rpm: (rpm.name, rpm.nvra))
    )


def _text(transcript: Transcript, event: Event, end: int) -> str:
    stop = transcript.search(pattern("\n" if transcript.has_lines else _NEXT_MESSAGE), event.end, end)
    return decoded(transcript[event.end : stop.start() if stop else end])


def _dependencies(text: str) -> Iterator[str]:
    """Words joined again into `name >= version` and `(rich or dependencies)`."""
    words: list[str] = []
    depth = 0
    for word in text.split():
        if words and depth <= 0 and word not in _OPERATORS and words[-1] not in _OPERATORS:
            yield " ".join(words)
            words, depth = [], 0
        words.append(word)
        depth += word.count("(") - word.count(")")
    if words:
        yield " ".join(words)


def _index(blocks: list[tuple[str, Dependencies]]) -> dict[str, Dependencies]:
    """Where `Processing files` is translated, a package is known by providing its own name."""
    index: dict[str, Dependencies] = {}
    for nvra, block in blocks:
        for name in [nvra] if nvra else block.get("Provides", []):
            index.setdefault(re.sub(r" = \d+:", " = ", name), block)
    return index


def _built(package: Package, index: dict[str, Dependencies]) -> BuiltRpm:
    itself = f"{package.name} = "
    block = index.get(package.nvra) or index.get(itself + package.evr, {})
    if package.is_source:
        block = {}
    provides = tuple(dict.fromkeys(block.get("Provides", ())))
    own = (split_evr(provided.removeprefix(itself)) for provided in provides if provided.startswith(itself))
    epoch = next((epoch or 0 for epoch, version, _ in own if version == package.version), None)
    requires = tuple(dict.fromkeys(block.get("Requires", ())))
    return BuiltRpm(package.name, epoch, package.version, package.release, package.arch, provides, requires)
