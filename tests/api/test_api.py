import pytest

from buildaudit import api
from tests.support.cli import ROOT, buildaudit

EXAMPLE = ROOT / "specs" / "tvm019"


def test_the_library_gives_what_the_commands_print():
    for result, words in (
        (api.show(EXAMPLE), ["show", EXAMPLE]),
        (api.audit(EXAMPLE), ["audit", EXAMPLE]),
        (api.diff(EXAMPLE, EXAMPLE), ["diff", EXAMPLE, EXAMPLE]),
    ):
        assert api.to_json(result).decode() == buildaudit(*words, "--format", "json").out


def test_settings_apply():
    assert api.show(EXAMPLE, api.Settings(with_options=("docs",))).task.with_options == ("docs",)


def test_a_kit_is_written(tmp_path):
    names = api.write_kit(EXAMPLE, tmp_path)
    assert "reproduce.sh" in names
    assert all((tmp_path / name).is_file() for name in names)


def test_errors_are_raised_and_nothing_exits(tmp_path):
    with pytest.raises(api.BuildauditError, match="absent"):
        api.show(tmp_path / "absent")
