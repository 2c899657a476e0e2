"""The build's switches, each with the lines that it decides and what those cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from buildaudit.audit.codes import finding
from buildaudit.audit.matching import Match
from buildaudit.audit.result import AuditedRequirement, Cost, Feature, Finding
from buildaudit.audit.usage import Usage
from buildaudit.audit.weight import Prices
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN
from buildaudit.knowledge.switches import Switch, switch_of
from buildaudit.model.activity import Activity
from buildaudit.model.spec import Bcond, Requirement
from buildaudit.model.weight import heft

# A configure step may find a package that nothing uses. These are more than that.
_WORK = ("soname", "command", "library", "header")


def features_of(
    activity: Activity, bconds: Sequence[Bcond], matches: Sequence[Match], usage: Usage, prices: Prices
) -> tuple[Feature, ...]:
    """Heaviest first."""
    declared = [match for match in matches if match.group != "generated"]
    features = [
        *_of_options(activity, declared, usage, prices),
        *(_of_bcond(bcond, declared, prices) for bcond in bconds),
    ]
    return tuple(sorted(features, key=lambda each: (-heft(each.cost or Cost()), each.option)))


def deciding(features: Sequence[Feature]) -> dict[str, Feature]:
    """For each line's name, its narrowest switch. Of two alike, one that is on and is the build's own."""
    ranked = sorted(
        features, key=lambda each: (len(each.requirements), not each.enabled, each.kind == "bcond")
    )
    in_force = [each for each in ranked if each.enabled or each.kind == "option"]
    return {name: feature for feature in reversed(in_force) for name in feature.requirements}


def switched_off(features: Sequence[Feature], audited: Sequence[AuditedRequirement]) -> Iterator[Finding]:
    switches = deciding(features)
    for each in audited:
        feature = switches.get(each.name)
        if feature and not feature.enabled and each.status == "installed":
            message = f"The build has `{feature.setting}`, and still installs {each.requirement}."
            yield finding("switched-off", message, [each.name], line=each.line)


def _of_options(
    activity: Activity, matches: Sequence[Match], usage: Usage, prices: Prices
) -> Iterator[Feature]:
    options = activity.options | activity.reported_options
    subjects = _Subjects(matches if options else ())
    ignored = {*activity.ignored_options}
    for option, value in options.items():
        if option in ignored or not (switch := switch_of(option, value)):
            continue
        decided = subjects.of(switch)
        if not switch.is_on:
            # What did work in the build is there for something else.
            decided = [match for match in decided if not _did_work(match, usage)]
        if decided:
            yield Feature(
                option=option,
                kind="option",
                setting=f"{option}={value}" if value else option,
                enabled=switch.is_on,
                requirements=_names([match.requirement for match in decided]),
                cost=_installed_cost(decided, prices),
            )


def _did_work(match: Match, usage: Usage) -> bool:
    return any(trace.kind in _WORK for holder in match.holders for trace in usage.uses.get(holder, ()))


class _Subjects:
    """The lines, by what a switch would call them."""

    def __init__(self, matches: Sequence[Match]) -> None:
        self._matches = matches
        self._keys: dict[str, list[tuple[names.Key, int]]] = defaultdict(list)
        for number, match in enumerate(matches):
            for word in {word for holder in match.holders for word in _words_for(holder)}:
                key = names.key_of("library", word)
                self._keys[key.base].append((key, number))

    def of(self, switch: Switch) -> list[Match]:
        found = self._called(switch.value) if switch.value and switch.is_on else set()
        found = found or self._called("-".join(switch.words))
        # In `USE_TARGET_ONNX` the last word counts. That is too loose a reason to doubt a line.
        if not found and switch.is_on:
            found = self._called(switch.words[-1])
        return [self._matches[number] for number in sorted(found)]

    def _called(self, word: str) -> set[int]:
        key = names.key_of("library", word)
        found = {number for other, number in self._keys.get(key.base, ()) if key.fits(other)}
        for glob in KNOWN.switched.get(word, ()):
            for number, match in enumerate(self._matches):
                if any(fnmatchcase(names.plain(holder), glob) for holder in match.holders):
                    found.add(number)
        return found


def _words_for(name: str) -> list[str]:
    if module := names.module_of(name):
        return [module[1]]
    family = [name.partition("-")[0]] if names.has_devel_ending(name) else []
    return [*names.libraries_of(name), *names.commands_of(name), *family]


def _of_bcond(bcond: Bcond, matches: Sequence[Match], prices: Prices) -> Feature:
    now, otherwise = (bcond.when_on, bcond.when_off) if bcond.is_on else (bcond.when_off, bcond.when_on)
    places = {(each.line, each.text) for each in now}
    present = [match for match in matches if (match.requirement.line, match.requirement.text) in places]
    costs = [_installed_cost(present, prices), _cost_in_place(otherwise, now, prices)]
    cost, cost_when_off = costs if bcond.is_on else reversed(costs)
    return Feature(
        option=bcond.name,
        kind="bcond",
        setting=f"--{'with' if bcond.is_on else 'without'} {bcond.name}",
        enabled=bcond.is_on,
        requirements=_names(bcond.when_on),
        cost=cost,
        requirements_when_off=_names(bcond.when_off),
        cost_when_off=cost_when_off,
    )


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
