"""`instrument`: where the lines go, and that nothing else changes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildaudit import api
from buildaudit.spec.recorder.macros import recorder_lines, without_recorder
from tests.support.cli import ROOT, buildaudit
from tests.support.recorder import HEAD, instrumented

BLOCK = "".join(f"{line}\n" for line in recorder_lines())
EXAMPLE = ROOT / "specs/tvm019"
PIECES = [
    "BuildRequires: a\n",
    "%build\r\nmake \\\n  all\r\n",
    "# Andr\udce9 \f\n",
    "%if 0\n%changelog\n%endif\n",
    "%ifarch x\n%if 1\n%endif\n%else\n%changelog\n%endif\n",
    "%{?x:\n%changelog\n}\n",
    "%define a b\\\n%changelog\n",
    "%if 1\nmake \\\n%endif\n  all\n",
    "%changelog_of x\n",
    "\n",
]


@settings(max_examples=60)
@given(
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["", "%changelog\n%autochangelog\n", "%changelog\r\n- no end"]),
)
def test_the_lines_go_before_the_changelog_and_every_other_byte_stays(mark, pieces, changelog):
    before = mark + HEAD + "".join(pieces)
    new = instrumented(before + changelog)
    assert new == before + BLOCK + changelog
    assert (instrumented(new), without_recorder(new)) == (new, before + changelog)


def test_a_copy_whose_line_endings_were_converted_gets_one_recorder():
    assert instrumented(instrumented(HEAD).replace("\n", "\r\n")) == HEAD.replace("\n", "\r\n") + BLOCK


def test_every_line_fits_the_buffer_of_old_rpm():
    assert max(map(len, recorder_lines())) < 8000


def test_an_audit_and_a_diff_see_the_same_spec(tmp_path):
    spec = tmp_path / "tvm019.spec"
    assert buildaudit("instrument", EXAMPLE / "tvm019.spec", "-o", spec).status == 0
    given = api.Settings(spec=spec)
    assert api.audit(EXAMPLE, given) == api.audit(EXAMPLE)
    (tmp_path / "new.json").write_bytes(api.to_json(api.show(EXAMPLE, given)))
    assert not api.diff(EXAMPLE, tmp_path / "new.json").differs


@pytest.mark.parametrize(
    ("text", "output", "words"),
    [
        ("", "new.spec", "is not a spec"),
        (HEAD + "\0", "new.spec", "line 6 has a NUL byte"),
        (HEAD + "%{open\n", "new.spec", "line 6 that is never closed"),
        (HEAD, "demo.spec", "is an input"),
    ],
)
def test_what_is_refused(tmp_path, text, output, words):
    spec = tmp_path / "demo.spec"
    spec.write_text(text)
    ran = buildaudit("instrument", spec, "-o", tmp_path / output)
    assert (ran.status, words in ran.err) == (2, True), ran.err
    assert (list(tmp_path.iterdir()), spec.read_text()) == ([spec], text)
