import json
import shutil
import tomllib

import pytest

from buildaudit.errors import BuildauditError
from buildaudit.inputs.load import load_source
from tests.support.cli import ROOT, buildaudit
from tests.support.logs import codes, parse_named

PASTES = tomllib.loads((ROOT / "tests/data/failure/pastes.toml").read_text())
ERROR = PASTES["linker"]["text"]


@pytest.mark.parametrize("name", [name for name, paste in PASTES.items() if "kind" in paste])
def test_a_paste_is_explained(name):
    build = parse_named(PASTES[name]["text"])
    assert (build.outcome, build.failure.kind) == ("failure", PASTES[name]["kind"])
    assert PASTES[name]["cause"] in build.failure.evidence[0].text
    assert "excerpt" in build.notes[0].message


@pytest.mark.parametrize("name", [name for name, paste in PASTES.items() if "kind" not in paste])
def test_other_text_is_refused(name):
    with pytest.raises(BuildauditError, match="is not an RPM build log"):
        parse_named(PASTES[name]["text"])


def test_a_manual_that_quotes_an_error_is_refused():
    sentence = "When the linker cannot find a function, it says so in these words.\n"
    assert parse_named(sentence * 10 + ERROR).failure
    with pytest.raises(BuildauditError):
        parse_named(sentence * 40 + ERROR)


def test_the_report_says_that_it_is_an_excerpt(tmp_path):
    (tmp_path / "paste.txt").write_text(ERROR)
    assert "only an excerpt" in buildaudit("show", tmp_path / "paste.txt").out
    assert codes(load_source(tmp_path / "paste.txt").build) == ["excerpt"]


def test_a_log_that_is_cut_off_after_an_error_stays_incomplete():
    log = "Building for target s390x\n" + PASTES["step-without-an-ending"]["text"]
    assert parse_named(log).outcome == "incomplete"


def test_a_stray_file_fails_no_build(tmp_path):
    (tmp_path / "notes.log").write_text(ERROR)
    with pytest.raises(BuildauditError):
        load_source(tmp_path)
    rows = json.loads(buildaudit("survey", tmp_path, "--format", "json").out)["builds"]
    assert [(row["failure"], bool(row["error"])) for row in rows] == [(None, True)]
    shutil.copytree(ROOT / "tests/data/lab/dnf4-rebuild", tmp_path, dirs_exist_ok=True)
    assert load_source(tmp_path).build.outcome == "success"


def test_a_translated_error_that_no_rule_knows_is_refused_with_the_cure():
    with pytest.raises(BuildauditError) as refusal:
        parse_named("Fehler:\n Problem: widersprüchliche Anforderungen\n  - nichts stellt b bereit\n")
    assert "LC_ALL=C" in refusal.value.hint
