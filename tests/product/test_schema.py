import json

import jsonschema
import pytest

from tests.support.cli import ROOT, buildaudit
from tests.support.schema import SCHEMA_FILE, schema_text

EXAMPLE = ROOT / "specs" / "tvm019"
LAB = ROOT / "tests" / "data" / "lab"
PUBLISHED = json.loads(SCHEMA_FILE.read_text())


def test_the_published_schema_is_current():
    assert SCHEMA_FILE.read_text() == schema_text(), "run ./dev examples"


@pytest.mark.parametrize(
    "words",
    [
        ["show", LAB / "without-m4"],
        ["audit", EXAMPLE],
        ["why", EXAMPLE, "gcc"],
        ["diff", LAB / "dnf4-rebuild", LAB / "without-m4"],
    ],
    ids=lambda words: words[0],
)
def test_a_result_fits_it_and_a_damaged_one_does_not(words):
    document = json.loads(buildaudit(*words, "--format", "json").out)
    jsonschema.validate(document, PUBLISHED)
    assert document.pop("schema") == 1
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, PUBLISHED)
