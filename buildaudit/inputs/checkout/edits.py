"""Whether a checkout's spec is still the one that was built."""

import re
from pathlib import Path

from buildaudit.errors import BuildauditError
from buildaudit.inputs.checkout.results import logged_at
from buildaudit.inputs.source import SpecState
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.spec import Spec

_PREAMBLE = re.compile(r"\A## START: Set by rpmautospec\n.*?^## END: Set by rpmautospec\n", re.S | re.M)
_CHANGELOG = re.compile(r"^[ \t]*%(?:changelog\b|\{?\??autochangelog\b)", re.M | re.I)


def spec_state(path: Path, build: Build, results: Path, built: SpecFile | None) -> SpecState:
    """`built` is the spec among the results. Without it, only the version and the files' times can tell."""
    assert build.spec
    if built:
        return "same" if _lines(built.text) == _lines(build.spec.text) else "edited"
    if build.version and (spec := evaluated(build)) and spec.version not in (None, build.version):
        return "edited"
    return "newer" if path.stat().st_mtime > logged_at(results) else "same"


def evaluated(build: Build) -> Spec | None:
    """None for a spec that is broken, which must not keep the results from being shown."""
    from buildaudit.spec.evaluate import evaluate_spec

    try:
        return evaluate_spec(build.spec, build) if build.spec else None
    except BuildauditError:
        return None


def _lines(text: str) -> list[str]:
    """Without what rpmautospec adds on the way into an SRPM."""
    body = _CHANGELOG.split(_PREAMBLE.sub("", text), maxsplit=1)[0]
    return [line.rstrip() for line in body.strip().splitlines()]
