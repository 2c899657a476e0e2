"""The buildroot that a set of requirements leads to, within the baseline's packages."""

import functools
from collections.abc import Collection, Iterable, Sequence

from buildaudit.errors import BuildauditError
from buildaudit.model.package import Package
from buildaudit.rebuild.headers import Headers, labels
from buildaudit.rebuild.stock import Stock


class Buildroots:
    """Packages go by their labels."""

    def __init__(
        self, kit: Stock, packages: Sequence[Package], static: Collection[str], generated: Collection[str]
    ) -> None:
        self.labels = labels(packages, kit.plan.arch)
        self.packages = {label: package for package, label in self.labels.items()}
        self.headers = Headers(
            kit.plan.arch, {each: kit.file(each) for each in packages}, [*static, *generated]
        )
        self._generated = list(generated)
        self._dynamic = [each for each in packages if each.stage == "dynamic" and each.direct]
        for text in static:
            if problem := self.headers.solve([text])[1]:
                raise BuildauditError(
                    f"the recorded buildroot does not satisfy `{text}`: {problem[text]}",
                    "To prove another spec than the one that was built, give its SRPM and --chroot.",
                )
        self._base = [each for each in packages if each.stage == "base"]
        if not self._base and (chroot := kit.plan.known_chroot):
            self._base = [each for each in packages if each.name in chroot.base_packages]
        explained = self._solve(static, with_generated=True, weak=True)
        self.unexplained = [each for each in packages if each not in explained]
        """What no requirement brings. It counts as part of the base."""
        self._base += self.unexplained
        self._only_recommended = explained - self._solve(static, with_generated=True, weak=False)
        self.base = self._labelled(self._solve((), with_generated=False, weak=False))
        self.installed = functools.cache(self._installed)
        self.brings = functools.cache(self._brings)

    def providers(self, requirement: str) -> frozenset[str]:
        return self._labelled(self.headers.providers(requirement))

    def pick(self, names: Iterable[str]) -> tuple[Package, ...]:
        return tuple(self.packages[name] for name in sorted(names))

    def _installed(self, static: frozenset[str], with_generated: bool = True) -> frozenset[str]:
        # A package that was required is not kept for being recommended too: most chroots would not keep it.
        recommended = self._only_recommended and self._solve(static, with_generated, weak=True)
        return self._labelled(
            self._solve(static, with_generated, False, recommended & self._only_recommended)
        )

    def _brings(self, name: str) -> frozenset[str]:
        return self._labelled(self.headers.solve(installed=[self.packages[name]])[0]) - self.base

    def _solve(
        self, static: Iterable[str], with_generated: bool, weak: bool, more: Iterable[Package] = ()
    ) -> frozenset[Package]:
        requirements = [*static, *(self._generated if with_generated else ())]
        installed = [*self._base, *more, *(self._dynamic if with_generated else ())]
        return self.headers.solve(requirements, installed=installed, weak=weak)[0]

    def _labelled(self, packages: Iterable[Package]) -> frozenset[str]:
        return frozenset(self.labels[package] for package in packages)
