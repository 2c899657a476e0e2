"""The `%ifarch` or `%if` that tells one set of chroots from another."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from buildaudit.model.build import Build
from buildaudit.spec.distribution import target_of

_ARCH_MACROS = {"i686": "%{ix86}", "armv7hl": "%{arm}"}
_CPU = '"%{_target_cpu}"'


class Release(NamedTuple):
    macro: str | None
    """None where no macro is known to tell it. Then `value` is its name."""
    value: int | str


class Target(NamedTuple):
    release: Release
    arch: str | None


class Conditions(NamedTuple):
    wide: str
    narrow: str
    reaches_unseen: bool


class _Cover(NamedTuple):
    arches: list[str]
    releases: list[Release]
    pairs: list[Target]


def target_for(build: Build) -> Target:
    chroot, arch = target_of(build)
    if chroot and (chroot.fedora or chroot.rhel):
        return Target(Release("fedora" if chroot.fedora else "rhel", chroot.fedora or chroot.rhel or 0), arch)
    return Target(Release(None, (build.chroot or "").removesuffix(f"-{build.arch}")), arch)


def conditions_for(kept: Collection[Target], spared: Collection[Target]) -> Conditions | None:
    """Both are true in `kept` and false in `spared`. None where no macro tells the two apart."""
    off, on = _cover(spared, kept), _cover(kept, spared)
    if off is None or on is None:
        return None
    return Conditions(_except(off), _only(on, spared), bool(off.arches or off.releases))


def _cover(inside: Collection[Target], outside: Collection[Target]) -> _Cover | None:
    """A whole arch or release is named only where two builds that differ in that alone bear it out."""
    if not {*inside}.isdisjoint(outside) or any(each.arch is None for each in (*inside, *outside)):
        return None
    other_arches, other_releases = {each.arch for each in outside}, {each.release for each in outside}
    # A chroot that is not known may define any macro.
    has_macros = all(each.release.macro for each in (*inside, *outside))
    arches = {
        each.arch or "" for each in inside if each.arch not in other_arches and each.release in other_releases
    }
    releases = {
        each.release
        for each in inside
        if has_macros and each.release not in other_releases and each.arch in other_arches
    }
    pairs = {each for each in inside if each.arch not in arches and each.release not in releases}
    return None if pairs and not has_macros else _Cover(sorted(arches), sorted(releases), sorted(pairs))


def _except(cover: _Cover) -> str:
    if not (cover.releases or cover.pairs):
        return f"%ifnarch {_arch_list(cover.arches)}"
    terms = [_is(release, "!=") for release in cover.releases]
    terms += [f'{_CPU} != "{arch}"' for arch in cover.arches]
    return "%if " + " && ".join([*terms, *(f"!({block})" for block in _blocks(cover.pairs))])


def _only(cover: _Cover, outside: Collection[Target]) -> str:
    if not (cover.releases or cover.pairs):
        return f"%ifarch {_arch_list(cover.arches)}"
    terms = [*dict.fromkeys(_from(release, cover.releases, outside) for release in cover.releases)]
    terms += [f'{_CPU} == "{arch}"' for arch in cover.arches]
    blocks = _blocks(cover.pairs)
    form = "({})" if len(terms) + len(blocks) > 1 else "{}"
    return "%if " + " || ".join([*terms, *map(form.format, blocks)])


def _from(release: Release, inside: Sequence[Release], outside: Collection[Target]) -> str:
    """As a packager would write it: the whole distribution, or all its releases from one on."""
    others = [each.release for each in outside if each.release.macro == release.macro]
    if not others:
        return f"0%{{?{release.macro}}}"
    later = [each for each in inside if each.macro == release.macro and each > max(others)]
    return _is(later[0], ">=") if release in later else _is(release, "==")


def _is(release: Release, operator: str) -> str:
    return f"0%{{?{release.macro}}} {operator} {release.value}"


def _blocks(pairs: Sequence[Target]) -> list[str]:
    """Releases with the same arches share a term, or a COPR project's chroots would fill a screen."""
    releases: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for release, own in groupby(pairs, key=lambda pair: pair.release):
        releases[tuple(f'{_CPU} == "{pair.arch}"' for pair in own)].append(_is(release, "=="))
    return [f"{_any(some)} && {_any(arches)}" for arches, some in releases.items()]


def _any(terms: Sequence[str]) -> str:
    return f"({' || '.join(terms)})" if terms[1:] else terms[0]


def _arch_list(arches: Sequence[str]) -> str:
    return " ".join(_ARCH_MACROS.get(arch, arch) for arch in arches)
