"""Learns from several builds of one file where it varies by itself, and compares everything else."""

import bz2
import functools
import gzip
import io
import itertools
import lzma
import operator
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence

# A time or a date is one word, since two builds may agree on its middle by chance.
_WORD = re.compile(rb"\d{4}-\d\d-\d\dT?|\d\d?(?::\d\d)+|[0-9A-Za-z]+|\s+|.", re.S)
_STRING = re.compile(rb"[ -~]{6,}")
_CHUNK = 4096
# Random bytes agree here and there by chance.
_GAP = 4
_ZEROS = re.compile(rb"\0{%d,}" % _GAP)
_MAX_ISLANDS = 32
_SMALL = 160
_MAX_UNPACKED = 1 << 30
_MAX_BINARY_BY_WORDS = 1 << 20

_PACKINGS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda data: gzip.GzipFile(fileobj=data),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\x00": lzma.LZMAFile,
}

Matcher = Callable[[bytes], bool]
"""Whether other content differs from the samples only as they differ among themselves."""


def learn(samples: Sequence[bytes]) -> Matcher | None:
    """None if the samples differ too widely for a real change to stand out."""
    unpacked = [_unpacked(sample) for sample in samples]
    # A number in a binary can change its length from one build to the next, which only words allow for.
    is_binary = any(b"\0" in sample for sample in unpacked)
    learners = [_by_bytes] if is_binary else [_in_any_order]
    if not is_binary or len(unpacked[0]) <= _MAX_BINARY_BY_WORDS:
        learners.append(_by_words)
    matchers = [matcher for learner in learners if (matcher := learner(unpacked))]

    def matches(content: bytes) -> bool:
        inner = _unpacked(content)
        return any(matcher(inner) for matcher in matchers)

    return matches if matchers else None


def learn_strings(samples: Sequence[bytes]) -> Matcher:
    """The last resort: the readable strings that every sample has must still be there."""
    steady = set.intersection(*(set(_STRING.findall(_unpacked(sample))) for sample in samples))
    return lambda content: steady <= set(_STRING.findall(_unpacked(content)))


def learn_islands(samples: Sequence[bytes]) -> Matcher:
    """For what varies widely: its two ends, and what lies between a few stretches of random bytes."""
    unpacked = [_unpacked(sample) for sample in samples]
    first, start = unpacked[0], _shared_start(unpacked)
    end = _shared_start([sample[len(start) :][::-1] for sample in unpacked])[::-1]
    islands = _islands(unpacked) if len(set(map(len, unpacked))) == 1 else []

    def matches(content: bytes) -> bool:
        inner = _unpacked(content)
        return (
            inner.startswith(start) and inner.endswith(end) and all(inner[at] == first[at] for at in islands)
        )

    return matches


def _shared_start(samples: Sequence[bytes]) -> bytes:
    length = min(map(len, samples))
    first, *others = [sample[:length] for sample in samples]
    return first[: next(_differing(first, others), length)]


def _islands(samples: Sequence[bytes]) -> list[slice]:
    """Where the samples agree. Many such places are the mark of a shuffle, and agree by chance."""
    first, *others = map(int.from_bytes, samples)
    differing = functools.reduce(operator.or_, (first ^ other for other in others)).to_bytes(len(samples[0]))
    islands = [
        slice(*found.span()) for found in itertools.islice(_ZEROS.finditer(differing), _MAX_ISLANDS + 1)
    ]
    return islands if len(islands) <= _MAX_ISLANDS else []


def _unpacked(data: bytes) -> bytes:
    """Compression spreads one changed digit over a whole file, and archives add times of their own."""
    try:
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = sorted(archive.infolist(), key=lambda member: member.filename)
                if sum(member.file_size for member in members) <= _MAX_UNPACKED:
                    return b"".join(
                        f"{member.filename} {member.external_attr:o}\n".encode() + archive.read(member)
                        for member in members
                    )
        for magic, unpack in _PACKINGS.items():
            if (
                data.startswith(magic)
                and len(inner := unpack(io.BytesIO(data)).read(_MAX_UNPACKED)) < _MAX_UNPACKED
            ):
                return inner
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, lzma.LZMAError, zlib.error):
        pass
    return data


def _allowance(sample: bytes) -> int:
    return max(_SMALL, len(sample) // 100)


def _by_words(samples: Sequence[bytes]) -> Matcher | None:
    first, *others = [sample.split(b"\n") for sample in samples]
    if any(len(other) != len(first) for other in others):
        return None
    patterns: dict[int, list[bytes | None]] = {}
    blanked = 0
    for number, versions in enumerate(zip(first, *others, strict=True)):
        if len(set(versions)) > 1:
            split = [_WORD.findall(line) for line in versions]
            if len(set(map(len, split))) > 1:
                return None
            columns = list(zip(*split, strict=True))
            patterns[number] = [words[0] if len(set(words)) == 1 else None for words in columns]
            blanked += sum(len(words[0]) for words in columns if len(set(words)) > 1)
    # Shuffled lines would blank every word that tells them apart.
    if blanked > _allowance(samples[0]) or (blanked and _in_any_order(samples)):
        return None

    def fits(line: bytes, number: int) -> bool:
        if number not in patterns:
            return line == first[number]
        words, pattern = _WORD.findall(line), patterns[number]
        return len(words) == len(pattern) and all(
            wanted in (None, word) for word, wanted in zip(words, pattern, strict=True)
        )

    def matches(content: bytes) -> bool:
        lines = content.split(b"\n")
        return len(lines) == len(first) and all(fits(line, number) for number, line in enumerate(lines))

    return matches


def _in_any_order(samples: Sequence[bytes]) -> Matcher | None:
    lines = sorted(samples[0].split(b"\n"))

    def matches(content: bytes) -> bool:
        return sorted(content.split(b"\n")) == lines

    return matches if all(map(matches, samples[1:])) else None


def _by_bytes(samples: Sequence[bytes]) -> Matcher | None:
    first, *others = samples
    if any(len(other) != len(first) for other in others):
        return None
    stretches: list[tuple[int, int]] = []
    blanked = 0
    for offset in _differing(first, others):
        if stretches and offset < stretches[-1][1]:
            continue
        start, end = _whole_word(first, offset)
        if stretches and start - stretches[-1][1] <= _GAP and not _is_text(first[stretches[-1][0] : end]):
            start, old_end = stretches.pop()
            blanked -= old_end - start
        stretches.append((start, end))
        blanked += end - start
        if blanked > _allowance(first):
            return None

    def blank(content: bytes) -> bytearray:
        copy = bytearray(content)
        for start, end in stretches:
            copy[start:end] = bytes(end - start)
        return copy

    return lambda content: len(content) == len(first) and blank(content) == blank(first)


def _is_text(data: bytes) -> bool:
    return data.isascii() and data.decode().isprintable()


def _differing(first: bytes, others: Sequence[bytes]) -> Iterator[int]:
    for start in range(0, len(first), _CHUNK):
        chunks = {sample[start : start + _CHUNK] for sample in (first, *others)}
        if len(chunks) > 1:
            yield from (
                at for at, column in enumerate(zip(*chunks, strict=True), start) if len(set(column)) > 1
            )


def _whole_word(data: bytes, offset: int) -> tuple[int, int]:
    words = _WORD.finditer(data, max(0, offset - _SMALL), offset + _SMALL)
    return next(word.span() for word in words if word.end() > offset)
