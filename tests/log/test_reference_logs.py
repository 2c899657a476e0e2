import json

from benchmarks.corpus import score
from buildaudit.inputs.load import load_source
from tests.support.cli import buildaudit


def test_the_flagship_log(shared):
    expected = json.loads((shared / "tvm019" / "expected.json").read_bytes())
    build = load_source(str(shared / "tvm019" / "builder-live.log.xz")).build
    found = {}
    for package in build.packages:
        key = f"{package.stage}_{'direct' if package.direct else 'dependencies'}"
        found.setdefault(key, set()).add(package.nevra)
    assert found == {key: set(names) for key, names in expected.items() if not key.startswith("verdict")}
    assert (build.outcome, build.seconds, build.notes, len(build.built)) == ("success", 41 + 2192, (), 6)
    assert build.tools == {"copr-rpmbuild": "1.8", "mock": "6.7", "dnf4": "4.20.0", "rpm": "4.19.1.1"}


def test_every_outcome_and_package_set_of_the_corpus(shared):
    scores = score(shared / "corpus")
    for measure in (
        "read without an error",
        "outcome",
        "package set",
        "collapsed: same outcome and packages",
    ):
        assert scores[measure]
        assert [name for name, right in scores[measure].items() if not right] == [], measure


def test_what_is_no_build_log_is_refused(shared):
    results = [buildaudit("show", path) for path in (shared / "not-build-logs").iterdir()]
    assert [(ran.status, "is not an RPM build log" in ran.err) for ran in results] == [(2, True)] * 3
