"""What only rpm itself can tell: headers, the spec inside an SRPM, and a spec as rpm evaluates it."""

import contextlib
import functools
import importlib.machinery
import os
import stat
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from buildaudit import disk, rpmlead
from buildaudit.errors import BuildauditError
from buildaudit.model.build import SpecFile
from buildaudit.model.package import Nevra
from buildaudit.model.record import Record
from buildaudit.model.spec import MAX_SPEC_BYTES
from buildaudit.model.units import size

_SCRIPTLETS = (
    *("pretrans", "prein", "postin", "preun", "postun", "posttrans", "verifyscript"),
    *("preuntrans", "postuntrans"),
)
_DETAILS = {
    **{tag: f"%|{tag}?{{%{{{tag}}}}}|" for tag in ("Summary", "Description", "License", "URL", "Group")},
    "Prefix": "[%{prefixes}\n]",
    "OrderWithRequires": "[%{ordername} %{orderflags:depflags} %{orderversion}\n]",
    "File trigger priority": "[%{filetriggerpriorities}\n][%{transfiletriggerpriorities}\n]",
}
_PLAIN_REQUIREMENT = ("manual", "auto", "rpmlib", "config")
_TRIGGERS = ("trigger", "filetrigger", "transfiletrigger")
_OTHER_DEPENDENCIES = ("conflict", "obsolete", "recommend", "suggest", "supplement", "enhance")
_COMPRESSORS = ("gzip", "bzip2", "xz", "lzma", "zstd")


class UnreadableRpmError(BuildauditError):
    pass


class DamagedRpmError(UnreadableRpmError):
    """No other rpm could read it either."""


class PackedFile(Record):
    path: str
    digest: str | None
    """None for what is no regular file."""
    mode: int
    """With the type bits, as in `stat`."""
    link: str | None
    size: int
    user: str
    group: str
    flags: int
    """rpm's bits for %config, %doc, %ghost and the like."""
    capabilities: str | None
    language: str | None
    verify_flags: int


class RpmFile(Record):
    nevra: Nevra
    """An SRPM has the arch `src`."""
    built_for: str | None
    """The arch in the header, which for an SRPM is the one that its spec was evaluated for."""
    source_rpm: str | None
    provides: tuple[str, ...]
    requires: tuple[str, ...]
    """Without rpmlib() features. For an SRPM, its BuildRequires."""
    generated_requires: tuple[str, ...]
    """Those of `requires` that a generator found, and the spec does not state."""
    other_dependencies: dict[str, tuple[str, ...]]
    """Under `conflicts`, `obsoletes`, `recommends`, `suggests`, `supplements` and `enhances`."""
    files: tuple[PackedFile, ...]
    scriptlets: dict[str, str]
    """Each with its interpreter on the first line."""
    signed: bool
    """Whether it carries a signature, which is not verified here."""


def has_bindings() -> bool:
    try:
        _bindings()
    except BuildauditError:
        return False
    return True


def read_rpm(path: Path, *, need_digests: bool = False) -> RpmFile:
    """Without `need_digests`, digests of a kind that this rpm does not know are None."""
    with _opened(path) as (header, _payload):
        package = _describe(header, signed=rpmlead.is_signed(path))
        if need_digests and any(header["filedigests"]) and not any(file.digest for file in package.files):
            raise _too_old(path, "the kind of its files' digests")
        return package


def read_details(path: Path) -> dict[str, tuple[str, ...]]:
    """The lines of what else a spec's macros can put in a header, by the names that a spec uses."""
    with _opened(path) as (header, _payload):
        details = {tag: _texts(header.format(query).splitlines()) for tag, query in _DETAILS.items()}
        for line in header.format("[%{requireflags:deptype} %{requirenevrs}\n]").splitlines():
            when, _, requirement = _text(line).partition(" ")
            if not when.startswith(_PLAIN_REQUIREMENT):
                details[f"Requires({when})"] = (*details.get(f"Requires({when})", ()), requirement)
        return details


def read_contents(path: Path, wanted: Collection[str]) -> dict[str, bytes]:
    """Those of the `wanted` paths that are regular files in the payload."""
    contents: dict[str, bytes] = {}
    with _opened(path) as (header, stream), _archive(path, header, stream) as archive:
        for file in archive:
            # Of several hard links, one carries the content.
            if stat.S_ISREG(file.mode) and archive.hascontent():
                names = [name for link in file.links if (name := _text(link.name)) in wanted]
                contents |= dict.fromkeys(names, archive.read()) if names else {}
    return contents


def unpack(path: Path, wanted: Collection[str], folder: Path) -> None:
    """Writes the `wanted` files of an SRPM, whose names the caller has checked."""
    left = set(wanted)
    with _opened(path) as (header, stream), _archive(path, header, stream) as archive:
        for file in archive:
            if stat.S_ISREG(file.mode) and archive.hascontent():
                data = archive.read()
                for name in left.intersection(_text(link.name) for link in file.links):
                    (folder / name).write_bytes(data)
                    (folder / name).chmod(0o755 if file.mode & stat.S_IXUSR else 0o644)
                    left.remove(name)
    if left:
        raise DamagedRpmError(f"{min(left)} in {path} is no regular file", "Give the sources with --sources.")


def check_payload(path: Path) -> None:
    """Reads it to its end, so that half a download is told from a whole one."""
    with _opened(path) as (header, stream), _archive(path, header, stream) as archive:
        for _ in archive:
            pass


def spec_in_srpm(path: Path) -> SpecFile:
    rpm = _bindings()
    with _opened(path) as (header, stream):
        if not header.isSource():
            raise DamagedRpmError(f"{path} is a binary RPM", "Give the .src.rpm that it was built from.")
        specs = [file for file in rpm.files(header) if file.fflags & rpm.RPMFILE_SPECFILE]
        if not specs:
            raise DamagedRpmError(f"{path} holds no spec", "Give the spec with --spec.")
        if specs[0].size > MAX_SPEC_BYTES:
            raise UnreadableRpmError(f"the spec in {path} is larger than the limit of {size(MAX_SPEC_BYTES)}")
        with _archive(path, header, stream) as archive:
            for file in archive:
                if file.name == specs[0].name and len(data := archive.read()) == file.size:
                    return SpecFile(_text(Path(file.name).name), data.decode(errors="replace"))
    raise DamagedRpmError(f"{path} is cut short before its spec", "Download it again.")


def evaluate_with_rpm(
    spec: SpecFile, arch: str | None, macros: Mapping[str, str | None], fallbacks: Mapping[str, str]
) -> RpmFile:
    """The header of the SRPM that rpm would make. This runs the spec's shell and Lua.

    `macros` replace the host's, and None removes one. `fallbacks` fill in those that the host lacks.
    """
    rpm = _bindings()
    import tempfile

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".spec") as copy, _messages() as said:
        copy.write(spec.text)
        copy.flush()
        try:
            rpm.reloadConfig(*([f"{arch}-linux"] if arch else []))
            for name, body in fallbacks.items():
                if not _is_defined(name.partition("(")[0]):
                    rpm.expandMacro(f"%define {name} {body}")
            for name, value in macros.items():
                while _is_defined(name):
                    rpm.delMacro(name)
                if value is not None:
                    rpm.addMacro(name, value)
            return _describe(rpm.spec(copy.name).sourceHeader, signed=False)
        except (ValueError, rpm.error) as error:
            reason = said.read_text(errors="replace").replace(copy.name, spec.name).strip() or error
            raise BuildauditError(
                f"rpm cannot evaluate {spec.name}: {reason}",
                "Install the macros that the spec needs, or leave out --eval-with-rpm.",
            ) from error
        finally:
            # Macros belong to the whole process.
            rpm.reloadConfig()


def _bindings() -> Any:
    try:
        import rpm
    except ImportError as error:
        raise BuildauditError(
            "this needs rpm's Python bindings, which are not installed",
            "Run `dnf install python3-rpm` or `apt install python3-rpm`, and use that system's Python.",
        ) from error
    # In a venv, `rpm` loads the system's extension whichever Python it was built for, and that can crash.
    extension = sys.modules["rpm._rpm"].__file__ or ""
    if not extension.endswith(tuple(f"_rpm{suffix}" for suffix in importlib.machinery.EXTENSION_SUFFIXES)):
        raise BuildauditError(
            f"this needs rpm's Python bindings, and {extension} was built for another Python",
            "Install buildaudit with the system's Python: `pipx install --python /usr/bin/python3`.",
        )
    return rpm


def _is_defined(name: str) -> bool:
    return bool(_bindings().expandMacro(f"%{{?{name}:1}}"))


@contextlib.contextmanager
def _messages() -> Iterator[Path]:
    """Keeps what rpm says off standard error."""
    rpm = _bindings()
    import tempfile

    with tempfile.NamedTemporaryFile("w") as log:
        rpm.setLogFile(log)
        try:
            yield Path(log.name)
        finally:
            rpm.setLogFile(sys.__stderr__)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    rpm = _bindings()
    transaction = rpm.TransactionSet()
    transaction.setVSFlags(rpm.RPMVSF_MASK_NOSIGNATURES)
    with disk.open_input(path) as file:
        rpm.setVerbosity(rpm.RPMLOG_EMERG)
        try:
            stream = rpm.fd(file.fileno())
            yield transaction.hdrFromFdno(stream), stream
        except (rpm.error, OSError) as error:
            if rpmlead.has_unknown_format(path):
                raise _too_old(path, "its format") from error
            raise DamagedRpmError(
                f"{path} is no RPM, or is damaged: {error}", "Check it with `rpm -K --nosignature`."
            ) from error
        finally:
            rpm.setVerbosity(rpm.RPMLOG_NOTICE)


@contextlib.contextmanager
def _archive(path: Path, header: Any, stream: Any) -> Iterator[Any]:
    rpm = _bindings()
    compressor = header["payloadcompressor"] or "gzip"
    try:
        # rpm 6's archive does not keep its stream open, so this does.
        with contextlib.closing(rpm.fd(stream, flags=compressor)) as payload:
            yield rpm.files(header).archive(payload)
    except (rpm.error, OSError) as error:
        if compressor in _COMPRESSORS:
            raise
        raise _too_old(path, f"its compression, {_text(compressor)[:40]}") from error


def _too_old(path: Path, feature: str) -> UnreadableRpmError:
    return UnreadableRpmError(
        f"rpm {_bindings().__version__} is too old for {path}: it does not know {feature}",
        "Run buildaudit where rpm is newer, as in a container of today's Fedora.",
    )


def _describe(header: Any, *, signed: bool) -> RpmFile:
    rpm = _bindings()
    requires = [
        (_text(text), flags)
        for text, flags in zip(header["requirenevrs"], header["requireflags"], strict=True)
        if not text.startswith("rpmlib(")
    ]
    others = {f"{kind}s": _texts(header[f"{kind}nevrs"]) for kind in _OTHER_DEPENDENCIES}
    return RpmFile(
        nevra=Nevra(
            name=_text(header["name"]),
            epoch=header["epoch"] or 0,
            version=_text(header["version"]),
            release=_text(header["release"]),
            arch="src" if header.isSource() else header["arch"],
        ),
        built_for=header["arch"],
        source_rpm=header["sourcerpm"],
        provides=_texts(header["providenevrs"]),
        requires=tuple(dict.fromkeys(text for text, _ in requires)),
        generated_requires=tuple(text for text, flags in requires if flags & rpm.RPMSENSE_FIND_REQUIRES),
        other_dependencies={kind: texts for kind, texts in others.items() if texts},
        files=tuple(_packed(file) for file in rpm.files(header)),
        scriptlets=_scriptlets(header),
        signed=signed,
    )


@functools.cache
def _is_tag(name: str) -> bool:
    """Newer releases of rpm have more."""
    return name.upper() in _bindings().tagnames.values()


def _packed(file: Any) -> PackedFile:
    return PackedFile(
        path=_text(file.name),
        digest=file.digest if (file.digest or "").strip("0") else None,
        mode=file.mode,
        link=_text(file.linkto) if file.linkto else None,
        size=file.size,
        user=file.user,
        group=file.group,
        flags=file.fflags,
        capabilities=file.caps or None,
        language=file.langs or None,
        verify_flags=file.vflags,
    )


def _scriptlets(header: Any) -> dict[str, str]:
    found = {
        name: _text(" ".join(header[f"{name}prog"] or ()) + "\n" + (header[name] or ""))
        for name in _SCRIPTLETS
        if _is_tag(name) and (header[name] or header[f"{name}prog"])
    }
    for kind in _TRIGGERS:
        parts = (header[kind + tag] for tag in ("type", "conds", "scriptprog", "scripts"))
        for number, (when, condition, program, script) in enumerate(zip(*parts, strict=False), 1):
            found[f"{kind}{when} {number}"] = _text(f"{program} -- {condition}\n{script}")
    return found


def _text(value: str) -> str:
    """rpm hands on bytes that are no UTF-8 as surrogates, which JSON cannot hold."""
    return os.fsencode(value).decode(errors="backslashreplace")


def _texts(values: list[str]) -> tuple[str, ...]:
    return tuple(map(_text, values))
