"""Packs a trial's spec and sources as a source RPM, without letting rpm read that spec on this machine."""

import posixpath
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from buildaudit import process, rpmfile
from buildaudit.errors import BuildauditError
from buildaudit.model.record import Record
from buildaudit.rebuild import safety

_SOURCE_NAME = re.compile(r"[^\s%#/\x00-\x1f\x7f]+")
_SOURCE_LINE = re.compile(r"^[ \t]*(?:Source|Patch)\d*[ \t]*:[ \t]*(\S+)", re.M | re.I)
# A checkout or a result folder holds these beside the sources.
_NO_SOURCE = re.compile(r"\..*|.*\.(?:log(?:\.\w+)?|rpm)")
# rpmbuild parses this, and then packs the file that has taken its place.
_STAND_IN = """\
Name: {name}
Version: 0
Release: trial
Summary: A trial build
License: None
{sources}
%description
A trial build.
%(cd "%{{_topdir}}" && mv trial "{name}.spec")
"""


class Contents(Record):
    """The sources that go into the RPM. A loose file takes the place of a packed one."""

    srpm: Path | None
    packed: dict[str, int]
    loose: dict[str, Path]

    @property
    def sizes(self) -> dict[str, int]:
        return {name: path.stat().st_size for name, path in self.loose.items()} | self.packed


def contents_of(sources: Sequence[Path], spec: str) -> Contents:
    """`sources` are an SRPM, loose files, or both."""
    specs = [path for path in sources if path.suffix == ".spec"]
    srpm = sources[0] if sources[0].name.endswith(".src.rpm") and len(sources) == 1 + len(specs) else None
    packed = {file.path: file.size for file in rpmfile.read_rpm(srpm).files} if srpm else {}
    named = {posixpath.basename(address) for address in _SOURCE_LINE.findall(spec)}
    loose = {
        path.name: path
        for path in sources
        if path != srpm and (path.name in named or not _NO_SOURCE.fullmatch(path.name))
    }
    contents = Contents(
        srpm,
        {name: size for name, size in packed.items() if _is_source(name) and name not in loose},
        {name: path for name, path in loose.items() if _is_source(name)},
    )
    for name in contents.sizes:
        if not _SOURCE_NAME.fullmatch(name) or name in (".", ".."):
            raise BuildauditError(
                f"a source RPM cannot be made with the file {safety.shown(name)}",
                "Give --sources a folder whose files have no blank, % or # in their names.",
            )
    return contents


def _is_source(name: str) -> bool:
    """A builder takes the first spec that it finds, and its dist-git writes its own list of sources."""
    return not name.endswith(".spec") and name != "sources"


def pack(name: str, spec: bytes, contents: Contents, folder: Path) -> Path:
    """Works in the empty `folder`, whose path must mean nothing to rpm or the shell."""
    (sources := folder / "sources").mkdir()
    if contents.srpm:
        rpmfile.unpack(contents.srpm, contents.packed, sources)
    for file, path in contents.loose.items():
        shutil.copy(path, sources / file)
    tags = "\n".join(f"Source{number}: {file}" for number, file in enumerate(contents.sizes))
    (folder / "trial").write_bytes(spec)
    (stand_in := folder / f"{name}.spec").write_text(_STAND_IN.format(name=name, sources=tags))
    macros = {
        **dict.fromkeys(("_topdir", "_srcrpmdir"), folder),
        "_sourcedir": sources,
        # Any builder reads this format, and tarballs are compressed already.
        "_rpmformat": 4,
        "_source_payload": "w1.gzdio",
    }
    options = [f"--define={macro} {value}" for macro, value in macros.items()]
    finished = process.run(["rpmbuild", "-bs", "--nodeps", *options, stand_in])
    srpm = folder / f"{name}-0-trial.src.rpm"
    if finished.status or rpmfile.read_contents(srpm, [stand_in.name]).get(stand_in.name) != spec:
        raise BuildauditError(f"rpmbuild cannot pack the trial: {finished.output.strip()[-300:]}")
    return srpm
