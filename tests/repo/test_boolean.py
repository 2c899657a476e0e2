import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.repo.boolean import Rich, leaves, parse

simple = st.sampled_from(
    ["a", "perl(A::B) >= 1:2", "libc.so.6()(64bit)", "/usr/bin/sh", "(crate(x) >= 1 with crate(x) < 2~)"]
)
dependencies = st.recursive(
    simple,
    lambda inner: st.builds(
        Rich,
        st.sampled_from(["and", "or", "if", "unless"]),
        st.lists(inner, min_size=2, max_size=3).map(tuple),
    ),
    max_leaves=12,
)


def written(dependency):
    if isinstance(dependency, str):
        return dependency
    first, second, *third = map(written, dependency.operands)
    word = dependency.operator if dependency.operator in ("and", "or") else "else"
    return f"({' '.join([first, dependency.operator, second, *(f'{word} {each}' for each in third)])})"


@given(dependencies)
def test_what_is_written_is_read_back(dependency):
    assert parse(written(dependency)) == dependency


@given(
    st.lists(st.sampled_from(["(", ")", " ", "a", " if ", " else ", " or ", " with ", " >= "])).map("".join)
)
def test_any_text_has_leaves(text):
    assert leaves(parse(text))


@pytest.mark.parametrize(
    "text", ["(a or", "(a or b))", "(a b)", "()", "(" * 5000 + "a" + ")" * 5000], ids=len
)
def test_a_malformed_text_stays_whole(text):
    assert parse(text) == text


def test_only_depth_is_limited():
    assert len(leaves(parse("(" + " or ".join(f"(a{n} and b)" for n in range(300)) + ")"))) == 600
