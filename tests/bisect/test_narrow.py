"""The planner of `bisect`, against simulated builds."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from buildaudit.bisect.hunt import Hunt
from buildaudit.model.failure import Failure

COMPILE, TEST = Failure("compile", "%build", "error"), Failure("test", "%check", "failed")


def even(count):
    return {f"p{number:03}": 1.0 for number in range(count)}


def hunt(weights, verdict, forces=None, failure=COMPILE, repeats=None):
    built = []

    def complete(changes):
        while more := {name for each in changes for name in (forces or {}).get(each, ())} - changes:
            changes |= more
        return changes

    def test(changes, _repeat):
        assert complete(changes) == changes
        built.append(changes)
        return verdict(changes)

    return Hunt(weights, complete, test, spent=2).find(failure, repeats), built


def broken_by(*culprits):
    return lambda changes: "bad" if changes >= set(culprits) else "good"


@given(st.lists(st.floats(0.1, 500), min_size=1, max_size=32), st.sampled_from([COMPILE, TEST]))
def test_any_one_of_32_takes_at_most_8_builds_however_it_is_ranked(ranks, failure):
    weights = dict(zip(even(32), ranks, strict=False))
    for culprit in weights:
        conclusion, built = hunt(weights, broken_by(culprit), failure=failure)
        assert conclusion.culprits == {culprit}
        assert 2 + len(built) <= 8


def test_each_of_exactly_32():
    for culprit in even(32):
        conclusion, built = hunt(even(32), broken_by(culprit))
        assert (conclusion.culprits, 2 + len(built) <= 8) == ({culprit}, True)


def test_a_strong_suspect_is_tried_first():
    _, built = hunt(even(200) | {"p150": 1000.0}, broken_by("p150"))
    assert built[0] == {"p150"}
    assert len(built) == 2


NAMES = st.sampled_from(list(even(14)))


@given(st.sets(NAMES, min_size=1, max_size=3))
def test_changes_that_fail_only_together(culprits):
    assert hunt(even(14), broken_by(*culprits))[0].culprits == culprits


@given(st.sets(NAMES, min_size=1, max_size=2), st.dictionaries(NAMES, st.sets(NAMES, max_size=2)))
def test_with_dependencies_the_answer_fails_and_names_a_true_culprit(culprits, forces):
    conclusion, _ = hunt(even(14), broken_by(*culprits), forces)
    reach = set(conclusion.culprits)
    for _ in range(14):
        reach |= {name for each in reach for name in forces.get(each, ())}
    assert reach >= culprits
    if len(culprits) == 1:
        assert conclusion.culprits >= culprits


def test_changes_that_rpm_will_not_install_apart_are_named_together():
    def verdict(changes):
        return "uninstallable" if ("p002" in changes) != ("p003" in changes) else broken_by("p003")(changes)

    assert hunt(even(8), verdict)[0].culprits == {"p002", "p003"}


def test_a_second_cause_is_pointed_out():
    conclusion, _ = hunt(even(4), lambda changes: "bad" if changes & {"p001", "p003"} else "good")
    assert (conclusion.culprits, [note.code for note in conclusion.notes]) == ({"p001"}, ["second-cause"])


def test_an_empty_budget_leaves_the_suspects():
    answers = itertools.chain(["good", "bad"], itertools.repeat("over-budget"))
    conclusion, _ = hunt(even(16), lambda _changes: next(answers))
    assert (conclusion.cause, sorted(conclusion.remaining)) == (
        "unfinished",
        ["p008", "p009", "p010", "p011"],
    )


def test_a_coin_is_seldom_given_a_culprit():
    def causes(repeats):
        for tosses in itertools.product(["good", "bad"], repeat=10):
            answers = itertools.cycle(tosses)
            yield hunt(even(4), lambda _changes: next(answers), failure=TEST, repeats=repeats)[0].cause  # noqa: B023

    assert list(causes(None)).count("flaky") > 0.85 * 1024
    assert list(causes(4)).count("flaky") > 0.99 * 1024


def test_no_spare_build_for_a_failed_test_is_said():
    conclusion, _ = hunt(even(32), broken_by("p021"), failure=TEST)
    assert [note.code for note in conclusion.notes] == ["not-repeated"]


def test_a_mixture_that_fails_in_another_way_adds_no_culprit():
    def verdict(changes):
        return "other-failure" if "p000" in changes and "p002" not in changes else broken_by("p001")(changes)

    conclusion, _ = hunt(even(3), verdict)
    assert (conclusion.culprits, conclusion.together) == ({"p001"}, False)


def test_a_compile_error_that_does_not_come_back_is_flaky():
    answers = itertools.chain(["bad"], itertools.repeat("good"))
    assert hunt(even(2), lambda _changes: next(answers))[0].cause == "flaky"


def test_repeats_that_the_budget_cut_short_leave_a_doubt():
    answers = itertools.chain(["bad", "good"], itertools.repeat("over-budget"))
    conclusion, _ = hunt(even(2), lambda _changes: next(answers), failure=TEST)
    assert (conclusion.culprits, conclusion.may_be_chance) == ({"p000"}, True)
