"""Decides whether a compiler's error goes with its diagnostic, or with the name that it holds."""

from collections import defaultdict
from collections.abc import Sequence

from buildaudit.knowledge.mentions import mention_of
from buildaudit.knowledge.names import is_devel
from buildaudit.knowledge.symptoms import Symptom, Symptoms
from buildaudit.survey.blame import kept_its_version
from buildaudit.survey.shelf import Entry
from buildaudit.survey.updates import MAJOR, PATCH, REBUILD, Updates


class Judge:
    def __init__(self, failed: Sequence[tuple[Entry, Symptoms]], updates: Updates) -> None:
        self._updates = updates
        self._alike: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry, symptoms in failed:
            if symptoms.specific.kind == "symbol":
                self._alike[symptoms.specific.key].append(entry)
        self._of_a_library = {key for key, alike in self._alike.items() if self._share_a_library(alike)}
        # Flags or a compiler may come from a package that nothing knows as such.
        unexplained: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry, symptoms in failed:
            if symptoms.diagnostic and symptoms.is_known and not self._is_a_librarys(entry, symptoms):
                unexplained[symptoms.diagnostic.key].append(entry)
        self._of_one_update = {key for key, alike in unexplained.items() if self._share_an_update(alike)}

    def symptom_of(self, entry: Entry, symptoms: Symptoms) -> Symptom:
        specific, diagnostic = symptoms.specific, symptoms.diagnostic
        if diagnostic is None or self._is_a_librarys(entry, symptoms):
            return specific
        steps = self._updates.steps(entry)
        if steps is None:
            return diagnostic if symptoms.is_known else specific
        tools = [step for step in steps if diagnostic.tool_rank(step.name) is not None]
        if symptoms.is_known:
            is_unlisted = all(diagnostic.tool_rank(name) is None for name in self._updates.buildroot(entry))
            is_cut = is_unlisted and not entry.row.packages_complete
            return diagnostic if tools or is_cut or diagnostic.key in self._of_one_update else specific
        header = "".join(entry.row.failure.involved[:1]) if entry.row.failure else ""
        libraries = [step.name for step in steps if step.size > PATCH and is_devel(step.name)]
        if any(specific.names(name) or mention_of(name, header) for name in libraries):
            return specific
        real = {step.update for step in steps if step.size > REBUILD}
        compilers = real & {step.update for step in tools if diagnostic.tool_rank(step.name) == 0}
        is_likely = compilers == real or not symptoms.is_commonplace
        return diagnostic if compilers and is_likely and kept_its_version(entry) else specific

    def _is_a_librarys(self, entry: Entry, symptoms: Symptoms) -> bool:
        specific, known = symptoms.specific, symptoms.diagnostic if symptoms.is_known else None
        if specific.kind != "symbol":
            return False
        if specific.key in self._of_a_library:
            return True
        steps = self._updates.steps(entry)
        if steps is None:
            return bool(specific.tools) or any(
                is_devel(name) and specific.names(name) for name in self._updates.buildroot(entry)
            )
        # Between two releases of a distribution, most libraries get a patch release.
        is_compilers = known and any(step.size == MAJOR and known.tool_rank(step.name) == 0 for step in steps)
        slight = PATCH if is_compilers else REBUILD
        return any(
            step.size > slight and (specific.tool_rank(step.name) is not None or specific.names(step.name))
            for step in steps
        )

    def _share_a_library(self, alike: list[Entry]) -> bool:
        """Several packages stumble over one name, and no evidence says that it is by chance."""
        if len({entry.package for entry in alike}) < 2:
            return False
        is_linkers = any(entry.row.failure and entry.row.failure.kind == "link" for entry in alike)
        is_compared = any(self._updates.steps(entry) is not None for entry in alike)
        return is_linkers or not is_compared or self._share_an_update(alike, exclusive=True)

    def _share_an_update(self, alike: list[Entry], *, exclusive: bool = False) -> bool:
        """One that the builds that succeeded lack. Unless `exclusive`, also the only one that each got."""
        known = [steps for entry in alike if (steps := self._updates.steps(entry)) is not None]
        rare = [{step.update for step in steps if self._updates.is_exclusive([step])} for steps in known]
        if rare and set.intersection(*rare):
            return True
        real = {frozenset(step.update for step in steps if step.size > REBUILD) for steps in known}
        return not exclusive and len(real) == 1 and bool(real.pop())
