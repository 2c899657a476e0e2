import pytest

from buildaudit.audit.gate.policy import Ignore
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from tests.support.audits import COMPILES, audit_of, findings, installed, spec_with, verdicts
from tests.support.cli import buildaudit
from tests.support.rpms import Rpm, make_repo

RPMS = [
    Rpm("bash"),
    Rpm("buildsys-build", requires=["bash"]),
    Rpm("zlib-devel"),
    Rpm("libpng-devel", requires=["zlib-devel"]),
    Rpm("minizip-devel", requires=["zlib-devel"]),
    Rpm("toolkit"),
    Rpm("viewer-devel", requires=["toolkit"]),
    Rpm("editor-devel", requires=["toolkit"]),
    Rpm("vendor-sdk-devel", provides=["pkgconfig(widget)"]),
    Rpm("odd-devel", files={"/usr/include/strange/api.h": ""}),
]
LINKS_ZLIB = ["libz.so.1()(64bit)"]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("repo"), RPMS)


@pytest.fixture
def audit(repo):
    def run(asked, output=COMPILES, *, pulled_in=(), **options):
        settings = Settings(only_repos=(Repo("main", repo.as_uri()),))
        others = [installed(name, direct=False) for name in pulled_in]
        return audit_of(asked, output, others=others, settings=settings, **options)

    return run


def test_candidates_save_more_together_than_their_sum(audit):
    result = audit(["viewer-devel", "editor-devel"], pulled_in=["toolkit"])
    assert [each.cost.names for each in result.requirements] == [("editor-devel",), ("viewer-devel",)]
    assert result.savings.names == ("editor-devel", "toolkit", "viewer-devel")
    assert (result.savings.lower_bound, result.savings.estimate) == (False, False)


def test_the_only_route_to_a_used_package_is_no_candidate(audit):
    result = audit(["libpng-devel"], pulled_in=["zlib-devel"], links=LINKS_ZLIB)
    (line,) = result.requirements
    assert (line.verdict, line.replace_with, line.is_candidate) == ("no-evidence", ("zlib-devel",), False)
    assert findings(result, "no-evidence") == []
    assert findings(result, "carrier")[0].message.endswith("Replace it by zlib-devel.")
    assert "through libpng-devel. Add: BuildRequires: zlib-devel" in findings(result, "transitive")[0].message


def test_of_two_routes_to_a_used_package_only_one_is_a_candidate(audit):
    result = audit(["libpng-devel", "minizip-devel"], pulled_in=["zlib-devel"], links=LINKS_ZLIB)
    assert [each.replace_with for each in result.requirements] == [(), ("zlib-devel",)]
    assert result.savings.names == ("libpng-devel",)


def test_provides_tell_what_names_do_not(audit):
    output = COMPILES + "pkg-config --libs widget"
    assert verdicts(audit(["vendor-sdk-devel"], output)) == {"vendor-sdk-devel": "used"}
    result = audit(["vendor-sdk-devel"], spec=spec_with("pkgconfig(widget)", "pkgconfig(absent)"))
    assert [(each.packages, each.status, each.verdict) for each in result.requirements] == [
        (("vendor-sdk-devel",), "installed", "no-evidence"),
        ((), "not-installed", "unknown"),
    ]


def test_file_ownership_is_evidence(audit):
    output = COMPILES + "In file included from /usr/include/strange/api.h:3"
    assert verdicts(audit(["odd-devel"], output)) == {"odd-devel": "used"}


def test_metadata_of_other_versions_gives_estimates(audit):
    result = audit([installed("viewer-devel", version="0.9")], "+ make", pulled_in=["toolkit"])
    assert (result.savings.names, result.savings.estimate) == (("toolkit", "viewer-devel"), True)
    assert (result.metadata.exact, result.metadata.by_name) == (2, 1)


def test_an_ignored_requirement_is_left_out_of_the_savings(repo):
    settings = Settings(only_repos=(Repo("main", repo.as_uri()),))
    result = audit_of(
        ["viewer-devel", "editor-devel"],
        others=[installed("toolkit", direct=False)],
        settings=settings,
        ignores=[Ignore(code="no-evidence", subject="editor-*", reason="Loaded by name.")],
    )
    assert [each.name for each in result.requirements if each.ignored] == ["editor-devel"]
    assert result.savings.names == ("viewer-devel",)


def test_online_is_not_advised_where_repos_were_tried(tmp_path):
    result = audit_of(["gcc"], settings=Settings(only_repos=(Repo("gone", (tmp_path / "gone").as_uri()),)))
    assert "no-metadata" in [note.code for note in result.notes]
    assert not any("--online" in note.message for note in result.notes)


def test_a_third_party_package_that_hides_the_distributions(repo, tmp_path):
    vendor = make_repo(tmp_path, [Rpm("toolkit", "2")])
    settings = Settings(only_repos=(Repo("baseos", repo.as_uri()), Repo("vendor", vendor.as_uri())))
    result = audit_of([installed("toolkit", version="2", repo="vendor")], settings=settings)
    assert [each.message for each in findings(result, "shadowed")] == [
        "toolkit 2-1 from vendor hides 1-1 from baseos."
    ]


def test_a_spec_alone_is_priced(repo, tmp_path):
    spec = tmp_path / "app.spec"
    spec.write_text(spec_with("libpng-devel", "absent", "bash").text)
    result = buildaudit("audit", spec, "--repo", f"main={repo}", "--format", "json").json
    rows = [
        (each["status"], each["verdict"], (each["cost"] or {}).get("packages"))
        for each in result["requirements"]
    ]
    assert rows == [
        ("installed", "unknown", 2),
        ("not-installed", "unknown", None),
        ("in-base", "unknown", 0),
    ]
    assert result["outcome"] is None


def test_a_requirement_that_nests_too_deep_is_not_called_missing(audit):
    result = audit(["toolkit"], spec=spec_with("(toolkit and " * 201 + "bash" + ")" * 201))
    (deep,) = result.requirements
    assert (deep.verdict, deep.reason) == ("unknown", "it nests deeper than the limit of 200")
    assert findings(result, "not-installed") == []
