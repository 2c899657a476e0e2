import pytest

from tests.support.cli import buildaudit
from tests.support.copr import GOOD, LAB
from tests.support.services import truth_srpm


@pytest.mark.usefixtures("bindings")
def test_an_srpm_that_this_rpm_is_too_old_for_goes_into_the_kit_with_a_note(tmp_path):
    data, srpm = truth_srpm(), tmp_path / "truth-1.0-1.src.rpm"
    # The fifth byte of the lead has the number of the format.
    srpm.write_bytes(data[:4] + b"\5" + data[5:96] + b"another layout")
    files = ("--srpm", srpm, "--spec", LAB / GOOD / "truth.spec", "--out", tmp_path / "kit")
    ran = buildaudit("reproduce", LAB / GOOD, *files, "--format", "json")
    assert ran.status == 0, ran.err
    (message,) = [note["message"] for note in ran.json["notes"] if note["code"] == "srpm-unchecked"]
    assert f"is too old for {srpm.name}" in message
    assert [path.read_bytes() for path in (tmp_path / "kit").rglob("*.src.rpm")] == [srpm.read_bytes()]
