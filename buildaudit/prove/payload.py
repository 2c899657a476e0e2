"""Compares what a trial built with what the baselines built."""

import functools
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from buildaudit.model.record import Record
from buildaudit.model.units import size
from buildaudit.prove.result import Difference, VaryingFile
from buildaudit.prove.variation import Matcher, learn, learn_islands, learn_strings
from buildaudit.rpmfile import PackedFile, RpmFile, read_contents, read_details, read_rpm

# These are digests of files that are compared themselves.
_BUILD_ID = re.compile(r"/\.build-id(?:/|$)|^debuginfo\(build-id\)")
_SECTIONS = {"prein": "pre", "postin": "post"}
_SIZE_TOLERANCE = 0.01
MAX_COMPARED_BYTES = 256 << 20

Key = tuple[str, str]
"""A built package's name, and a path or a header tag."""


class Payload:
    def __init__(self, rpms: Sequence[Path]) -> None:
        self.files: dict[Key, PackedFile] = {}
        self.tags: dict[Key, tuple[str, ...]] = {}
        self._paths: dict[str, Path] = {}
        for path in rpms:
            rpm = read_rpm(path, need_digests=True)
            name = rpm.nevra.name
            self._paths[name] = path
            self.files |= {(name, file.path): file for file in rpm.files if not _BUILD_ID.search(file.path)}
            tags = _tags(rpm) | read_details(path)
            self.tags |= {(name, tag): lines for tag, lines in tags.items() if lines}

    @property
    def names(self) -> set[str]:
        return set(self._paths)

    def is_too_large(self, key: Key) -> bool:
        return key in self.files and self.files[key].size > MAX_COMPARED_BYTES

    def contents(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        """Without the files that are absent, or too large to hold."""
        keys = [key for key in keys if key in self.files and not self.is_too_large(key)]
        found: dict[Key, bytes] = {}
        for name, rpm in self._paths.items():
            if paths := [path for owner, path in keys if owner == name]:
                found |= {(name, path): data for path, data in read_contents(rpm, paths).items()}
        return found


class Comparison(Record):
    differences: list[Difference]
    doubts: list[Difference]
    """Changes in files that vary too widely, or are too large, to tell what they mean."""


class Baselines:
    """What builds of the unchanged spec agree on, and how the rest varies."""

    def __init__(self, payloads: Sequence[Payload]) -> None:
        self._payloads = payloads
        self._first = payloads[0]
        self._steady = {key for key in self._first.files if all(key in each.files for each in payloads)}
        varying = [key for key in self._steady if len({each.files[key].digest for each in payloads}) > 1]
        contents = [each.contents(varying) for each in payloads]
        self._matchers: dict[Key, Matcher] = {}
        self._rough: dict[Key, Matcher] = {}
        self._unread = {key for key in varying if any(each.is_too_large(key) for each in payloads)}
        self.too_large = sorted(path for _, path in self._unread)
        """The paths among `rough` whose content is not compared at all."""
        for key in varying:
            samples = [each.get(key, b"") for each in contents]
            matcher = learn(samples) if all(key in each for each in contents) else None
            self._matchers[key] = matcher or learn_strings(samples)
            if matcher is None:
                self._rough[key] = learn_islands(samples)

    @functools.cached_property
    def varying(self) -> tuple[VaryingFile, ...]:
        files = {key: key not in self._rough for key in self._matchers}
        files |= {
            (name, f"{folder}/*"): False for each in self._payloads for name, folder in self._passing(each)
        }
        return tuple(VaryingFile(*key, "around" if files[key] else "roughly") for key in sorted(files))

    @property
    def rough(self) -> list[str]:
        """The paths that vary too widely to be compared in full."""
        return [each.path for each in self.varying if each.compared == "roughly"]

    def compare(self, trial: Payload) -> Comparison:
        differences = [
            *(Difference(name, name, "is not built") for name in sorted(self._first.names - trial.names)),
            *(Difference(name, name, "is built too") for name in sorted(trial.names - self._first.names)),
        ]
        shared = self._first.names & trial.names
        contents = trial.contents(list(self._matchers))
        differences += [
            each for each in (*self._files(trial, contents), *self._header(trial)) if each.package in shared
        ]
        return Comparison(differences, list(self._doubts(trial, contents)))

    def _files(self, trial: Payload, contents: dict[Key, bytes]) -> Iterator[Difference]:
        for key in sorted(self._steady):
            old, new = self._first.files[key], trial.files.get(key)
            if new is None:
                yield Difference(*key, "is missing")
            elif change := _changed_attribute([each.files[key] for each in self._payloads], new):
                yield Difference(*key, change)
            elif key not in self._matchers and new.digest != old.digest:
                yield Difference(*key, "has other content")
            elif key in self._unread or trial.is_too_large(key):
                continue
            elif (matches := self._matchers.get(key)) and not matches(contents.get(key, b"")):
                yield Difference(*key, "has other content, beyond what varies by itself")
        counts, usual = self._passing(trial), [self._passing(each) for each in self._payloads]
        for name, path in sorted(trial.files.keys() - self._steady):
            folder = name, posixpath.dirname(path)
            if counts[folder] > max(each[folder] for each in usual):
                yield Difference(name, path, "is new")
        for folder in sorted(usual[0]):
            if counts[folder] < min(each[folder] for each in usual):
                yield Difference(*folder, "holds fewer files")

    def _passing(self, payload: Payload) -> Counter[Key]:
        """By folder, how many files have a name that not every baseline has."""
        return Counter((name, posixpath.dirname(path)) for name, path in payload.files.keys() - self._steady)

    def _header(self, trial: Payload) -> Iterator[Difference]:
        for key in sorted(self._first.tags.keys() | trial.tags.keys()):
            samples, new = [each.tags.get(key, ()) for each in self._payloads], trial.tags.get(key, ())
            if new in samples:
                continue
            matches = learn(["\n".join(lines).encode() for lines in samples])
            if not (matches and matches("\n".join(new).encode())):
                lost = [line for line in samples[0] if line and line not in new]
                gained = [line for line in new if line and line not in samples[0]]
                parts = [
                    f"{verb} {lines[0]}" for verb, lines in (("loses", lost), ("gains", gained)) if lines
                ]
                yield Difference(*key, " and ".join(parts) or "has its lines arranged otherwise")

    def _doubts(self, trial: Payload, contents: dict[Key, bytes]) -> Iterator[Difference]:
        for key in sorted(self._matchers):
            if trial.is_too_large(key) and key not in self._unread:
                yield Difference(*key, f"has grown past the limit of {size(MAX_COMPARED_BYTES)}")
            elif key in self._rough and key in trial.files:
                sizes = [each.files[key].size for each in self._payloads]
                slack = max(max(sizes) - min(sizes), max(sizes) * _SIZE_TOLERANCE) * (len(set(sizes)) > 1)
                if not min(sizes) - slack <= trial.files[key].size <= max(sizes) + slack:
                    yield Difference(*key, f"has {trial.files[key].size:,} bytes, not {sizes[0]:,}")
                elif key not in self._unread and not self._rough[key](contents.get(key, b"")):
                    yield Difference(*key, "differs where the baselines agree")


def _tags(rpm: RpmFile) -> dict[str, tuple[str, ...]]:
    dependencies = {"provides": rpm.provides, "requires": rpm.requires, **rpm.other_dependencies}
    return {
        "Version": (f"{rpm.nevra.evr}.{rpm.nevra.arch}",),
        **{
            kind.title(): tuple(sorted(text for text in texts if not _BUILD_ID.search(text)))
            for kind, texts in dependencies.items()
        },
        **{
            f"%{_SECTIONS.get(name, name)}": tuple(script.splitlines())
            for name, script in rpm.scriptlets.items()
        },
    }


def _changed_attribute(olds: Sequence[PackedFile], new: PackedFile) -> str | None:
    for before, after in zip(zip(*map(_attributes, olds), strict=True), _attributes(new), strict=True):
        if after not in before:
            return f"has {after}, not {before[0]}"
    return None


def _attributes(file: PackedFile) -> tuple[str, ...]:
    return (
        f"the mode {stat.filemode(file.mode)}",
        f"the target {file.link}",
        f"the owner {file.user}:{file.group}",
        f"the flags {file.flags:#x}",
        f"the capabilities {file.capabilities}",
        f"the language {file.language}",
        f"the verify flags {file.verify_flags:#x}",
    )
