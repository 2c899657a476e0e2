"""The package changes between two buildroots, and the installable buildroots that lie between them."""

import functools
from collections.abc import Collection, Sequence

from buildaudit.bisect.narrow import Changes
from buildaudit.bisect.result import Update
from buildaudit.model.package import Package
from buildaudit.rebuild.headers import Headers, labels
from buildaudit.rebuild.stock import Stock


class Updates:
    def __init__(
        self, kit: Stock, old: Sequence[Package], new: Sequence[Package], requirements: Collection[str]
    ) -> None:
        """`requirements` are those of the sources that trials build. Each buildroot meets them."""
        one_of = {package.nvra: package for package in (*old, *new)}
        self._old, self._new = (
            {label: one_of[package.nvra] for package, label in labels(end, kit.plan.arch).items()}
            for end in (old, new)
        )
        self.headers = Headers(
            kit.plan.arch, {each: kit.file(each) for each in one_of.values()}, requirements
        )
        self.by_name = {
            name: Update(name, self._old.get(name), self._new.get(name))
            for name in sorted(self._old.keys() | self._new.keys())
            if self._old.get(name) != self._new.get(name)
        }
        self._requirements = self._met(requirements, self._new.values())
        self.complete = functools.cache(self._complete)

    def buildroot(self, changes: Changes) -> tuple[Package, ...]:
        chosen = [self._new[name] for name in sorted(changes) if name in self._new]
        return (*(package for name, package in self._old.items() if name not in changes), *chosen)

    def pick(self, names: Collection[str]) -> tuple[Update, ...]:
        return tuple(self.by_name[name] for name in sorted(names))

    def no_longer_asked_for(self, old_requirements: Collection[str]) -> Changes:
        """The packages that went because the sources stopped requiring them."""
        old = set(self._old.values())
        banned = set(self._new.values()) - old
        before, after = (
            self.headers.solve(self._met(texts, old), banned=banned)[0]
            for texts in (old_requirements, self._requirements)
        )
        return frozenset(
            name for name, each in self.by_name.items() if not each.new and each.old in before - after
        )

    def _met(self, requirements: Collection[str], packages: Collection[Package]) -> list[str]:
        return [text for text in requirements if not self.headers.providers(text).isdisjoint(packages)]

    def _complete(self, changes: Changes) -> Changes:
        chosen = self.pick(changes)
        others = self.pick(self.by_name.keys() - changes)
        unchanged = [package for name, package in self._old.items() if name not in self.by_name]
        installed, _ = self.headers.solve(
            self._requirements,
            installed=[*unchanged, *(each.new for each in chosen if each.new)],
            names=[each.new.name for each in others if each.old and each.new],
            kept=[each.old for each in others if each.old],
            banned=[each.old for each in chosen if each.old],
        )
        return changes | {
            each.name for each in others if (each.old not in installed if each.old else each.new in installed)
        }
