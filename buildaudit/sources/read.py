"""From a build and the place of its sources to a `Reading`."""

import re
from pathlib import Path

from buildaudit.knowledge.archives import is_archive, is_patch
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.model.build import Build, Note
from buildaudit.model.units import listed
from buildaudit.sources import (
    autoconf,
    c,
    cmake,
    given,
    make,
    meson,
    perl,
    python,
    python_project,
    rest,
    shell,
    spared,
)
from buildaudit.sources.archives import UnreadableArchiveError
from buildaudit.sources.reading import Reading
from buildaudit.sources.replay import Replay, words_in
from buildaudit.sources.scan import Reader, Scan
from buildaudit.sources.tree import name_of

_BY_ENDING: tuple[tuple[tuple[str, ...], Reader], ...] = (
    ((".py",), python.read),
    ((".pm", ".pl", ".PL", ".t"), perl.read),
    ((".sh", ".bash", ".bats", ".test", ".at", ".exp", ".tcl", ".awk", ".lua", ".rb"), shell.read),
)
_BY_INTERPRETER: dict[str, Reader] = {"python": python.read, "perl": perl.read}


def read_sources(build: Build, place: Path) -> tuple[Reading | None, list[Note]]:
    """`place` is an SRPM or a folder. None where nothing of it could be read."""
    sizes, words = given.sizes_in(place), set(words_in(build.activity))
    named = {name_of(word) for word in words} & sizes.keys()
    lacking = sorted({name_of(word) for word in words if re.search("/SOURCES/[^/]+$", word)} - named)
    if any(name_of(word) == "patch" for word in words):
        named.update(filter(is_patch, sizes))
    try:
        replay = Replay(build.activity, given.contents_in(place, sizes, named))
    except UnreadableArchiveError as error:
        return None, [Note("sources-skipped", f"The sources were not read: {error.message}.")]
    gaps = _gaps(build, place, lacking, [*filter(is_archive, sizes)], replay)
    if gaps and replay.tree.top == "/":
        return None, [Note("sources-skipped", f"The sources were not read: {gaps[0]}.")]
    reading = _scanned(build, replay)
    reading.gaps[:0] = gaps
    notes = [
        Note("sources-partial", f"The sources can show a use, but not its absence: {gap}.")
        for gap in reading.gaps[:1]
    ]
    if replay.misfits:
        message = (
            f"A part of {listed(replay.misfits, 3)} did not apply, so both its old and its new lines count."
        )
        notes.append(Note("patch-misfit", message))
    return reading, notes


def _gaps(build: Build, place: Path, lacking: list[str], archives: list[str], replay: Replay) -> list[str]:
    gaps = [f"{place.name or place} lacks {listed(lacking, 3)}"] if lacking else []
    if gaps and place.is_dir() and any(map(is_archive, lacking)):
        gaps[0] += " (it must hold the archives, not their contents)"
    gaps += replay.gaps
    if archives and replay.tree.top == "/":
        gaps.append(f"the log does not show {archives[0]} being unpacked")
    gaps += [f"{each.phase} downloads more" for each in build.activity.incidents if each.kind == "download"]
    if not build.activity.is_complete("commands") or "arguments" in build.cut:
        gaps.append("the build's commands were cut at a limit")
    return gaps


def _scanned(build: Build, replay: Replay) -> Reading:
    tree = replay.tree

    def reader_of(path: str) -> Reader | None:
        if name_of(path) in shell.BOILERPLATE or autoconf.is_generated(scan, path) or not tree.files[path]:
            return None
        if shell.is_makefile(path):
            return make.read
        if interpreter := shell.interpreter_of(tree.files[path][:200].decode(errors="replace")):
            return next(
                (each for name, each in _BY_INTERPRETER.items() if name in interpreter.lower()), shell.read
            )
        # cram's tests have Perl's ending.
        if path.endswith(".t") and re.search(rb"^  \$ ", tree.files[path], re.M):
            return shell.read
        return next(
            (each for endings, each in _BY_ENDING if path.removesuffix(".in").endswith(endings)), None
        )

    scan = Scan(tree, build, replay.calls, reader_of)
    for start in (shell.start, perl.start, python_project.start, autoconf.start, cmake.start, meson.start):
        start(scan)
    for start in (rest.start, c.start):
        scan.run()
        start(scan)
    scan.run()
    spared.start(scan)
    for program, endings in KNOWN.inputs.items():
        for scan.path in tree.with_ending(*endings)[:1]:
            scan.mention("recipes", [program])
    return scan.reading
