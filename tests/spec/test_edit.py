import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildaudit.spec.edit import (
    UnsafeEditError,
    as_patch,
    edit_requirements,
    read_exactly,
    to_bytes,
    why_not_editable,
)
from tests.support.needs import need
from tests.support.specs import HEAD, evaluated, in_force


def edited(text, changes):
    by_text = {each.text: each for each in evaluated(text).requirements if each.active}
    return edit_requirements(text, {by_text[name]: new for name, new in changes.items()})


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("# why\nBuildRequires: a\n", {"a": []}, "# why\n"),
        ("%if 1\nBuildRequires: a\n%endif\n", {"a": []}, "%if 1\n%endif\n"),
        ("BuildRequires:\ta, b >= 1, c\n", {"a": []}, "BuildRequires:\tb >= 1, c\n"),
        ("BuildRequires:\ta, b >= 1, c\n", {"b >= 1": []}, "BuildRequires:\ta, c\n"),
        ("BuildRequires:  a  b,c \r\n", {"c": []}, "BuildRequires:  a  b \r\n"),
        ("BuildRequires: a b\n", {"a": [], "b": []}, ""),
        ("BuildRequires: ab b abc\n", {"b": []}, "BuildRequires: ab abc\n"),
        ("BuildRequires: (a or b) a\n", {"a": []}, "BuildRequires: (a or b)\n"),
        ("BuildRequires: a, b\n", {"a": ["x >= 2", "y(z)"]}, "BuildRequires: x >= 2, y(z), b\n"),
        ("BuildRequires: %{name}-devel = %{version} b\n", {"demo-devel = 1.2.3": []}, "BuildRequires: b\n"),
        ("BuildRequires: %{py3_dist a} b\n", {"b": []}, "BuildRequires: %{py3_dist a}\n"),
        ("  BuildRequires: a # why\n", {"a": []}, "  # why\n"),
        ("%{?fedora:BuildRequires: a}\n", {"a": []}, ""),
        ("%{?fedora:BuildRequires: a b}\n", {"b": []}, "%{?fedora:BuildRequires: a}\n"),
        (
            "%{?fedora:\nBuildRequires: a\nBuildRequires: b\n}\n",
            {"b": []},
            "%{?fedora:\nBuildRequires: a\n}\n",
        ),
        ("# \f\u2028\nBuildRequires: a\n", {"a": []}, "# \f\u2028\n"),
    ],
)
def test_edits(before, changes, after):
    assert edited(HEAD + before, changes) == HEAD + after


def test_only_the_line_in_force_is_touched():
    text = HEAD + "%if 0\nBuildRequires: a\n%else\nBuildRequires: a\n%endif\n"
    assert edited(text, {"a": []}) == HEAD + "%if 0\nBuildRequires: a\n%else\n%endif\n"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("%global deps a b\nBuildRequires: %{deps}", "a macro makes it"),
        ("%define deps BuildRequires: a\n%deps", "a macro makes it"),
        ("BuildRequires: %{shrink:\n a\n}", "a macro makes it"),
        ("%{?fedora:\nBuildRequires: a}", "a macro makes it"),
        ("BuildRequires: a %{?rhel:b}", "may be empty"),
        ("BuildRequires: %{?fedora:a}%{?rhel:b}", "depends on"),
        ("%global dep %{?fedora:a}\nBuildRequires: %{dep}", None),
    ],
)
def test_says_what_it_cannot_edit_safely(body, reason):
    text = f"{HEAD}{body}\n"
    answer = why_not_editable(text, evaluated(text).requirements[0])
    assert reason in answer if reason else answer is None


@pytest.mark.parametrize("new", ["a\n%(id)", "%{lua:x}", "a b", "", "# a", "a\\"])
def test_a_replacement_is_one_plain_dependency(new):
    with pytest.raises(UnsafeEditError, match="not one plain dependency"):
        edited(HEAD + "BuildRequires: a\n", {"a": [new]})


def test_a_changed_spec_is_refused():
    [requirement] = evaluated(HEAD + "BuildRequires: a\n").requirements
    for text in (HEAD, HEAD + "BuildRequires: b\n", HEAD + "Requires:      a\n"):
        assert why_not_editable(text, requirement) == "the spec has changed"


ITEMS = ["a", "b >= 1", "perl(C::D)", "(e or f)", "%{name}-g", "/usr/bin/h", "%{py3_dist i} < 2"]


@settings(max_examples=40)
@given(
    st.permutations(ITEMS),
    st.lists(st.sampled_from([" ", ", ", ",", "\t", "\nBuildRequires: "]), min_size=7, max_size=7),
    st.sets(st.integers(0, 6)),
)
def test_exactly_the_chosen_ones_go(items, gaps, chosen):
    text = HEAD + "BuildRequires: first" + "".join(map(str.__add__, gaps, items)) + "\n"
    found = evaluated(text).requirements
    new = edit_requirements(text, {found[index]: [] for index in chosen})
    assert in_force(new) == [each.text for index, each in enumerate(found) if index not in chosen]


@pytest.mark.parametrize("name", ["demo.spec", 'my dir/caf\xe9 "1".spec'])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"BuildRequires: b\nBuildRequires: a\n# end\n", b"BuildRequires: b\n# end\n"),
        (b"# Andr\xe9\r\nBuildRequires: a, b\r\n", b"# Andr\xe9\r\nBuildRequires: b\r\n"),
        (b"\xef\xbb\xbfBuildRequires: a b\n", b"\xef\xbb\xbfBuildRequires: b\n"),
        (b"# \x0c\nBuildRequires: b a", b"# \x0c\nBuildRequires: b"),
        (b"BuildRequires: b\nBuildRequires: a", b"BuildRequires: b\n"),
    ],
    ids=["plain", "crlf-latin1", "bom", "no-final-newline", "last-line-goes"],
)
def test_git_takes_the_patch(tmp_path, name, before, after):
    need("git")
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(before)
    old = read_exactly(path)
    patch = to_bytes(as_patch(name, old, edited(old, {"a": []})))
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True, capture_output=True)
    assert path.read_bytes() == after
