import pytest

from buildaudit.log.clean import STAMPS, clean
from buildaudit.log.events import match_rule
from buildaudit.log.rules import RULES
from buildaudit.log.transcript import Transcript


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.markers[0])
def test_each_rule_matches_its_example(rule):
    example = (rule.example or rule.markers[0]).encode()
    marker = next(marker.encode() for marker in rule.markers if marker.encode() in example)
    start = example.index(marker)
    assert match_rule(rule, Transcript("a.log", example), start, start + len(marker)).kind == rule.kind


@pytest.mark.parametrize("stamp", [example for _, example in STAMPS])
def test_each_stamp_is_removed(stamp):
    assert clean("a.log", f"{stamp} one\n{stamp}  two\n".encode())[:] == b"one\n two\n"
