"""The planner of `prove`, against simulated builds."""

from dataclasses import dataclass, field

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from buildaudit.prove.settle import Candidate, Outcome, expected_builds, settle
from buildaudit.rebuild.engine import Abilities


@dataclass
class Simulation:
    """A build that works if it has one package of each set in `wants`."""

    lines: list
    wants: list
    requires: dict = field(default_factory=dict)
    read: frozenset = frozenset()
    budget: int = 10_000
    blames: bool = False
    unlucky: tuple = ()
    """The numbers of the builds that fail by chance."""
    built: dict = field(default_factory=dict)
    can: Abilities = field(default_factory=lambda: Abilities(pin=True, erase=True, watch=True))

    @property
    def consumed(self):
        return self.read

    def brings(self, package):
        found, waiting = set(), [package]
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.requires.get(name, ())
        return frozenset(found)

    def installed(self, edit):
        dropped = {name for candidate in edit.dropped for name in candidate.packages}
        asked = set(self.lines) - dropped | {name for _, name in edit.stand_ins}
        return frozenset().union(*map(self.brings, asked))

    def lacks(self, packages):
        return next((frozenset(want) for want in self.wants if packages.isdisjoint(want)), None)

    def attempt(self, edits, *, reserve, again=False):
        keys = [(edit, "again") if again else edit for edit in edits]
        for key, edit in zip(keys, edits, strict=True):
            if key not in self.built and len(self.built) < self.budget - reserve:
                lacking = self.lacks(self.installed(edit) - edit.hidden)
                blamed = lacking if lacking and self.blames else frozenset()
                fails = lacking or len(self.built) in self.unlucky
                self.built[key] = Outcome(
                    "needed" if fails else "same", "", blamed, trial=str(len(self.built))
                )
        return [self.built.get(key) for key in keys]

    def candidates(self):
        return [
            Candidate((name,), frozenset([name]), "read" if name in self.read else "unused")
            for name in self.lines
        ]

    def settled(self, patience=100):
        return settle(self.candidates(), self, patience)


def dropped(settlement):
    return sorted(candidate.requirements[0] for candidate in settlement.edit.dropped)


def stand_ins(settlement):
    return sorted((owner.requirements[0], name) for owner, name in settlement.edit.stand_ins)


@st.composite
def simulations(draw):
    names = st.sampled_from([f"p{number}" for number in range(12)])
    world = Simulation(
        lines=draw(st.lists(names, unique=True, min_size=1)),
        wants=[],
        requires=draw(st.dictionaries(names, st.lists(names, max_size=3))),
        blames=draw(st.booleans()),
    )
    present = st.sampled_from(sorted(frozenset().union(*map(world.brings, world.lines))))
    world.wants = draw(st.lists(st.sets(present, min_size=1, max_size=2), max_size=5))
    world.read = draw(st.frozensets(present))
    return world


@given(simulations(), st.integers(0, 30), st.integers(0, 5))
def test_the_advice_was_built_as_it_stands_whatever_the_budget(world, budget, patience):
    world.budget = budget
    settlement = world.settled(patience)
    assert len(world.built) <= budget
    assert not world.lacks(world.installed(settlement.edit))
    if settlement.edit.dropped:
        outcome = world.built[replace(settlement.edit, hidden=frozenset())]
        assert (outcome.kind, outcome.trial) == ("same", settlement.verified_by)


@given(simulations())
def test_a_line_that_the_build_uses_stays_though_another_pulls_it_in(world):
    used = {name for want in world.wants if len(want) == 1 for name in want}
    assert not used & set(dropped(world.settled()))


@given(simulations())
def test_no_line_that_stays_could_have_gone_too(world):
    edit = world.settled().edit
    for candidate in set(world.candidates()) - edit.dropped:
        further = replace(edit, dropped=edit.dropped | {candidate})
        gone = {name for each in further.dropped for name in each.packages}
        assert world.lacks(world.installed(further) - gone)


@given(simulations())
def test_a_second_run_builds_nothing(world):
    first, count = world.settled(), len(world.built)
    assert (world.settled(), len(world.built)) == (first, count)


@given(simulations())
def test_an_engine_that_can_do_nothing_gets_plain_trials_and_drops_no_line_that_is_used(world):
    world.can, world.read = Abilities(), frozenset()
    settlement = world.settled()
    assert not any(key.hidden for key in world.built if not isinstance(key, tuple))
    assert world.installed(settlement.edit).isdisjoint(dropped(settlement))
    assert not world.lacks(world.installed(settlement.edit))


def test_without_erasing_a_line_that_another_pulls_in_is_unproven():
    world = Simulation(["suite", "part", "idle"], [{"suite"}], {"suite": ["part"]}, can=Abilities())
    settlement = world.settled()
    refused = {each.requirements[0]: outcome for each, outcome in settlement.refused.items()}
    assert (dropped(settlement), refused["suite"].kind) == (["idle"], "needed")
    assert (refused["part"].kind, "cannot erase" in refused["part"].reason) == ("unproven", True)


@given(st.sets(st.integers(0, 63), max_size=3))
def test_builds_grow_with_surprises(surprises):
    world = Simulation([f"p{number}" for number in range(64)], [{f"p{number}"} for number in surprises])
    assert len(dropped(world.settled())) == 64 - len(surprises)
    assert len(world.built) <= 1 + 13 * len(surprises)


def test_an_error_that_names_the_package_saves_the_halving():
    world = Simulation([f"p{number}" for number in range(64)], [{"p40"}], blames=True)
    assert len(dropped(world.settled())) == 63
    assert len(world.built) == 2


def test_lines_that_were_read_are_believed_once_a_few_prove_used():
    used = [f"used{number}" for number in range(20)]
    world = Simulation(["probe", *used, "idle"], [{name} for name in used], read=frozenset(["probe", *used]))
    settlement = world.settled(patience=3)
    assert dropped(settlement) == ["idle", "probe"]
    assert (len(settlement.refused), len(settlement.spared)) == (3, 17)
    assert (len(world.built), expected_builds(world.candidates(), 3)) == (5, 6)


def test_of_two_routes_to_an_unread_package_one_is_replaced():
    settlement = Simulation(["a", "b"], [{"z"}], {"a": ["z"], "b": ["z"]}).settled()
    assert (dropped(settlement), stand_ins(settlement)) == (["a", "b"], [("b", "z")])


def test_a_replacement_is_the_package_that_is_needed_and_not_one_on_the_way():
    world = Simulation(["a"], [{"deep"}], {"a": ["middle", "spare"], "middle": ["deep", "other"]})
    assert stand_ins(world.settled()) == [("a", "deep")]


def test_what_the_audit_would_put_in_its_place_is_tried_first():
    parts = [f"part{number}" for number in range(9)]
    world = Simulation(["all"], [{"part7"}], {"all": parts})
    carrier = Candidate(("all",), frozenset(["all"]), carries=frozenset(["part7"]))
    assert stand_ins(settle([carrier], world, 3)) == [("all", "part7")]
    assert len(world.built) == 3


def test_a_package_that_was_only_probed_is_no_replacement():
    settlement = Simulation(["a"], [], {"a": ["probed"]}, read=frozenset(["probed"])).settled()
    assert (dropped(settlement), stand_ins(settlement)) == (["a"], [])


def test_a_bundle_of_many_needed_packages_stays():
    parts = [f"part{number}" for number in range(9)]
    assert dropped(Simulation(["all"], [{name} for name in parts], {"all": parts}).settled()) == []


def test_one_failure_by_chance_is_pinned_on_no_line():
    settlement = Simulation(list("abcde"), [], unlucky=(0,)).settled()
    assert (dropped(settlement), settlement.refused, settlement.by_chance) == (list("abcde"), {}, True)


def test_a_line_that_the_log_shows_in_use_gets_no_second_chance_where_no_files_are_seen():
    world = Simulation(["a"], [], unlucky=(0,), can=Abilities(pin=True, erase=True))
    settlement = settle([Candidate(("a",), frozenset("a"), "read")], world, 3)
    assert (dropped(settlement), settlement.by_chance) == ([], False)
