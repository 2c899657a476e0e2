"""The published JSON schema: how it is made, and checking a document against it."""

import functools
import json
from pathlib import Path

import jsonschema
import msgspec

from buildaudit.audit.joint.result import JointAudit
from buildaudit.audit.result import Audit
from buildaudit.audit.why import Why
from buildaudit.bisect.result import Bisection
from buildaudit.diff.result import Diff
from buildaudit.inputs.remote.keep import Fetched
from buildaudit.model.build import Build
from buildaudit.prove.result import Proof
from buildaudit.reproduce.result import Reproduction
from buildaudit.survey.result import Survey

SCHEMA_FILE = Path(__file__).parents[2] / "docs/schema.json"
RESULTS = {
    "show": Build,
    "audit": Audit,
    "audit-chroots": JointAudit,
    "why": Why,
    "diff": Diff,
    "reproduce": Reproduction,
    "prove": Proof,
    "bisect": Bisection,
    "fetch": Fetched,
    "survey": Survey,
}


@functools.cache
def schema():
    references, records = msgspec.json.schema_components(RESULTS.values())
    for record in records.values():
        # A default matters only in reading. Every key is always written.
        record["required"] = list(record["properties"])
        record.pop("title")
        for field in record["properties"].values():
            field.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "What buildaudit writes with --format json",
        "anyOf": [{"$ref": f"#/$defs/{command}"} for command in RESULTS],
        "$defs": dict(zip(RESULTS, references, strict=True)) | records,
    }


def schema_text():
    return json.dumps(schema(), indent=1) + "\n"


def validate(document, command):
    jsonschema.Draft202012Validator(schema() | {"anyOf": [{"$ref": f"#/$defs/{command}"}]}).validate(document)
