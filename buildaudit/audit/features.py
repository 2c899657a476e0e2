"""The build's switches, each with the lines that it decides and what those cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from buildaudit.audit.codes import finding
from buildaudit.audit.matching import Match
from buildaudit.audit.result import Cost, Feature, Finding
from buildaudit.audit.usage import Usage
from buildaudit.audit.weight import Prices
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.switches import Switch, switch_of
from buildaudit.log.activity.shell import options_of_each_run
from buildaudit.model.activity import Activity
from buildaudit.model.spec import Bcond, Requirement
from buildaudit.model.weight import heft

# A configure step may find a package that nothing then uses.
_ONLY_FOUND = ("module", "program")

_Index = dict[str, list[tuple[names.Key, int]]]
"""Keys with the number of their line, by their base."""
_Tied = tuple[Feature, Sequence[Match]]
"""With the lines in force that it decides."""


class Features:
    def __init__(
        self,
        activity: Activity,
        bconds: Sequence[Bcond],
        matches: Sequence[Match],
        usage: Usage,
        prices: Prices,
    ) -> None:
        declared = [match for match in matches if match.group != "generated"]
        tied = [
            *_of_options(activity, declared, usage, prices),
            *(_of_bcond(bcond, declared, prices) for bcond in bconds),
        ]
        tied.sort(key=lambda each: (-heft(each[0].cost or Cost()), each[0].option))
        self.heaviest_first = tuple(feature for feature, _ in tied)
        self._wanted = {
            names.key_of("library", "-".join(switch.words)).base: feature.setting
            for feature in self.heaviest_first
            if feature.kind == "option" and feature.enabled and (switch := switch_of(feature.option, "on"))
        }
        tied.sort(key=_narrowest_first)
        self._narrowest = {match.requirement: feature for feature, lines in reversed(tied) for match in lines}

    def deciding(self, match: Match) -> Feature | None:
        return self._narrowest.get(match.requirement)

    def asking_for(self, holders: Sequence[str]) -> str | None:
        """The setting of an option that is on, and is named after one of their libraries."""
        keys = {
            names.key_of("library", each).base
            for name in filter(names.is_devel, holders)
            for each in names.libraries_of(name)
        }
        return next((setting for key, setting in self._wanted.items() if key in keys), None)

    def switched_off(self, matches: Sequence[Match]) -> Iterator[Finding]:
        for match in matches:
            feature, line = self.deciding(match), match.requirement
            if feature and feature.kind == "option" and not feature.enabled and match.status == "installed":
                message = f"The build has `{feature.setting}`, and still installs {line.text}."
                yield finding("switched-off", message, [line.name], line=line.line)


def _narrowest_first(tied: _Tied) -> tuple[int, bool, bool, bool]:
    """Of two alike, one that takes a bundled copy instead, then one that is on, then the build's own."""
    feature, lines = tied
    return len(lines), feature.enabled or not feature.picks_copy, not feature.enabled, feature.kind == "bcond"


def _of_options(
    activity: Activity, matches: Sequence[Match], usage: Usage, prices: Prices
) -> Iterator[_Tied]:
    switches = _switches(activity)
    subjects = _Subjects(matches if switches else ())
    for option, value, switch in switches:
        decided = subjects.of(switch)
        if not switch.is_on:
            # What did work in the build is there for something else.
            decided = [match for match in decided if not _did_work(match, usage)]
        if decided:
            feature = Feature(
                option=option,
                kind="option",
                setting=f"{option}={value}" if value else option,
                enabled=switch.is_on,
                requirements=_names([match.requirement for match in decided]),
                cost=_installed_cost(decided, prices),
                picks_copy=switch.picks_copy,
            )
            yield feature, decided


def _switches(activity: Activity) -> list[tuple[str, str, Switch]]:
    """In one run the last counts, over several any that is on, and the project's own report above all."""

    def of_run(options: dict[str, str]) -> dict[object, tuple[str, str, Switch]]:
        return {
            # `--enable-x` and `--disable-x` are one option.
            switch.words if option.startswith("--") else option: (option, value, switch)
            for option, value in options.items()
            if option not in ignored and (switch := switch_of(option, value))
        }

    ignored = {*activity.ignored_options}
    switches = of_run(activity.options)
    for run in options_of_each_run(activity.commands):
        switches |= {key: given for key, given in of_run(run).items() if given[2].is_on}
    return [*(switches | of_run(activity.reported_options)).values()]


def _did_work(match: Match, usage: Usage) -> bool:
    uses = (trace for holder in match.holders for trace in usage.uses.get(holder, ()))
    return any(trace.kind not in _ONLY_FOUND for trace in uses)


class _Subjects:
    """The lines, by what a switch would call them."""

    def __init__(self, matches: Sequence[Match]) -> None:
        self._matches = matches
        self._holders = [match.holders for match in matches]
        self._own, self._families = self._index(_words_for), self._index(_family_of)
        self._known = cache(self._in_table)

    def of(self, switch: Switch) -> list[Match]:
        subject = "-".join(switch.words)
        found = self._known(subject)
        if switch.is_on or switch.picks_copy or not switch.builds:
            found = found | _called(subject, self._own, surely=not switch.is_on)
        # The rest is too loose a reason to doubt a line.
        if switch.is_on:
            if switch.value and (not found or subject in switch.value):
                found = _called(switch.value, self._own) or found
            found = found or _called(subject, self._families) or self._by_last_word(switch.words[-1])
        return [self._matches[number] for number in sorted(found)]

    def _by_last_word(self, word: str) -> set[int]:
        """As in `USE_TARGET_ONNX`. Only a library counts: `INSTALL_FOR_CMAKE` does not decide cmake."""
        called = _called(word, self._own)
        return self._known(word) | {each for each in called if any(map(names.is_devel, self._holders[each]))}

    def _in_table(self, word: str) -> set[int]:
        return {
            number
            for glob in KNOWN.switched.get(word, ())
            for number, holders in enumerate(self._holders)
            if any(fnmatchcase(names.plain(holder), glob) for holder in holders)
        }

    def _index(self, words_for: Callable[[str], list[str]]) -> _Index:
        index: _Index = defaultdict(list)
        for number, holders in enumerate(self._holders):
            for key in {names.key_of("library", word) for holder in holders for word in words_for(holder)}:
                index[key.base].append((key, number))
        return index


def _called(word: str, index: _Index, *, surely: bool = False) -> set[int]:
    """`sqlite` may be what `sqlite2` means, but not surely."""
    key = names.key_of("library", word)
    fitting = ((other, number) for other, number in index.get(key.base, ()) if key.fits(other))
    return {number for other, number in fitting if other.major or not (surely and key.major)}


def _words_for(name: str) -> list[str]:
    if module := names.module_of(name):
        return [module[1]]
    return [*names.libraries_of(name), *names.commands_of(name)]


def _family_of(name: str) -> list[str]:
    return [name.partition("-")[0]] if names.has_devel_ending(name) and not names.module_of(name) else []


def _of_bcond(bcond: Bcond, matches: Sequence[Match], prices: Prices) -> _Tied:
    now, otherwise = (bcond.when_on, bcond.when_off) if bcond.is_on else (bcond.when_off, bcond.when_on)
    places = {(each.line, each.text) for each in now}
    present = [match for match in matches if (match.requirement.line, match.requirement.text) in places]
    costs = [_installed_cost(present, prices), _cost_in_place(otherwise, now, prices)]
    cost, cost_when_off = costs if bcond.is_on else reversed(costs)
    switch = switch_of(bcond.name, "on")
    feature = Feature(
        option=bcond.name,
        kind="bcond",
        setting=f"--{'with' if bcond.is_on else 'without'} {bcond.name}",
        enabled=bcond.is_on,
        requirements=_names(bcond.when_on),
        cost=cost,
        requirements_when_off=_names(bcond.when_off),
        cost_when_off=cost_when_off,
        picks_copy=bool(switch and switch.picks_copy),
    )
    return feature, present


def _installed_cost(matches: Sequence[Match], prices: Prices) -> Cost | None:
    return prices.cost_of(matches) if any(match.packages for match in matches) else None


def _cost_in_place(
    added: Sequence[Requirement], dropped: Sequence[Requirement], prices: Prices
) -> Cost | None:
    """Only metadata knows what was not installed."""
    if not (added and prices.graph):
        return None
    saving = prices.graph.added_by([each.text for each in added], [each.text for each in dropped])
    return prices.cost_by_metadata(saving) if saving else None


def _names(requirements: Sequence[Requirement]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in requirements))
