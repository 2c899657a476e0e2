"""All jobs agree on whether two failures are the same."""

import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from buildaudit import api
from buildaudit.knowledge.failures import Likeness, cause_of, hedged, likeness
from buildaudit.model.failure import Failure
from buildaudit.reproduce.compare import compare_outcomes
from tests.support.failures import failed_script, failure_of
from tests.support.logs import LAB


def unittest_output(folder, failing):
    methods = "".join(
        f"    def test_{name}(self): self.assertTrue({name not in failing})\n" for name in "abc"
    )
    (folder / "suite.py").write_text(f"import unittest\nclass T(unittest.TestCase):\n{methods}")
    command = [sys.executable, "-B", "-m", "unittest", "suite"]
    return (
        "+ python3 -m unittest suite\n"
        + subprocess.run(command, cwd=folder, capture_output=True).stderr.decode()
    )


def rspec_output(_folder, failing):
    details = "".join(
        f"  {number}) Widget {name}\n     Failure/Error: expect(1).to eq(2)\n\n"
        for number, name in enumerate(failing, 1)
    )
    reruns = "".join(f"rspec ./spec/widget_spec.rb:{ord(name)} # Widget {name}\n" for name in failing)
    totals = f"3 examples, {len(failing)} failure{'s' * (len(failing) > 1)}\n\nFailed examples:"
    return f"+ rspec spec\nFailures:\n\n{details}Finished in 0.1 seconds\n{totals}\n\n{reruns}"


@pytest.mark.parametrize("run", [unittest_output, rspec_output])
@pytest.mark.parametrize(
    ("before", "after", "is_same"), [("a", "a", True), ("a", "ac", False), ("ab", "ac", False)]
)
def test_another_failed_test_is_another_failure(tmp_path, run, before, after, is_same):
    logs = [tmp_path / "old.log", tmp_path / "new.log"]
    for log, failing in zip(logs, (before, after), strict=True):
        log.write_text(failed_script("%check", run(tmp_path, failing)))
    old, new = map(api.show, logs)
    assert (len(old.failure.tests), len(new.failure.tests)) == (len(before), len(after))
    diff = api.diff(*logs)
    assert (diff.differs, diff.failure_changed) == (not is_same, not is_same)
    assert compare_outcomes(old, new, b"").same is is_same
    # What bisect asks.
    assert (likeness(old.failure, new.failure) >= Likeness.SAME_ERROR) is is_same


def test_a_survey_groups_failed_tests_by_their_reason_or_else_by_their_names(tmp_path):
    def causes(run):
        return {
            cause_of(failure_of(failed_script("%check", run(tmp_path, names)))) for names in ("a", "a", "ac")
        }

    assert (len(causes(rspec_output)), len(causes(unittest_output))) == (1, 2)


def test_the_order_of_failed_tests_does_not_count():
    names = [f"test_{number}" for number in range(20)]
    first = Failure("test", "%check", "20 tests failed", signature="test: test_0", tests=tuple(names))
    for seed in range(20):
        order = tuple(random.Random(seed).sample(names, len(names)))
        other = replace(first, signature=f"test: {order[0]}", tests=order)
        assert likeness(first, other) == Likeness.SAME
        assert cause_of(first) == cause_of(other)


def test_a_probable_diagnosis_is_the_same_failure_as_a_sure_one():
    sure = failure_of(failed_script("%build", "+ make\napp.c:3:1: error: expected ';' before 'int'"))
    assert hedged(sure).certainty == "probable"
    assert likeness(sure, hedged(sure)) == likeness(hedged(sure), sure) == Likeness.SAME


def test_the_same_error_in_another_section_is_another_failure():
    output = "+ make\napp.c:3:1: error: expected ';' before 'int'"
    pair = (failure_of(failed_script(section, output)) for section in ("%build", "%check"))
    assert likeness(*pair) == Likeness.OTHER_SECTION


def reported(*lines):
    return failure_of(failed_script("%check", "\n".join(["+ make check", *lines])))


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        (["a - KeyError: 1", "b - OSError: 2"], ["b - OSError: 2", "a - KeyError: 1"], True),
        (["a - KeyError: 1", "b - KeyError: 1"], ["b - OSError: 2", "a - OSError: 2"], False),
        (["a - KeyError: 1"], ["a - OSError: 2"], False),
        (["a[/tmp/tmpab12/x] - assert 1 == 2"], ["a[/tmp/tmpcd34/x] - assert 1 == 2"], True),
        (["a[<A at 0x7f01>] - assert 1 == 2"], ["a[<A at 0x7f99>] - assert 1 == 2"], True),
    ],
)
def test_reasons_count_in_any_order_and_temporary_names_do_not(before, after, is_same):
    old, new = (reported(*(f"FAILED tests/test_a.py::{line}" for line in side)) for side in (before, after))
    assert (likeness(old, new) == Likeness.SAME) is (likeness(new, old) == Likeness.SAME) is is_same


def test_an_example_that_moved_is_the_same_test_and_its_neighbour_is_not():
    first, moved, neighbour = (
        reported(f"rspec ./spec/a_spec.rb:{rest}") for rest in ("3 # a", "5 # a", "5 # b")
    )
    assert (likeness(first, moved), likeness(first, neighbour)) == (Likeness.SAME, Likeness.SAME_KIND)


def test_a_cause_that_is_in_another_log_is_no_difference():
    diff = api.diff(LAB / "without-m4" / "mock_output.log", LAB / "without-m4")
    assert not diff.failure_changed
    assert "cause-unseen" in [note.code for note in diff.coded_notes]
