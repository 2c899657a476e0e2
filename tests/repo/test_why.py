"""`why` and `audit` from the command line, on the log of a real dnf."""

import pytest

from tests.support.cli import buildaudit
from tests.support.dnf import Dnf
from tests.support.rpms import Rpm, make_repo

PACKAGES = [
    Rpm("buildsys-build", requires=["bash"]),
    Rpm("bash"),
    Rpm(
        "png-devel",
        requires=["pkgconfig(z)"],
        provides=["pkgconfig(png)"],
        files={"/usr/include/png.h": "p" * 900},
    ),
    Rpm("zip-devel", requires=["z-devel"]),
    Rpm("z-devel", provides=["pkgconfig(z)"], requires=["z"], files={"/usr/include/z.h": "z"}),
    Rpm("z"),
    Rpm("m4", requires=["sigsegv"], files={"/usr/bin/m4": "m" * 50}),
    Rpm("sigsegv", files={"/usr/lib/libsigsegv.so": "s" * 25}),
]
LINES = ["pkgconfig(png)", "zip-devel", "m4", "bash"]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("repo"), PACKAGES)


@pytest.fixture(scope="module")
def result(repo, tmp_path_factory):
    return Dnf(tmp_path_factory.mktemp("dnf"), {"os": repo.as_uri()}).build(LINES)


def words(ran):
    assert ran.status == 0, ran.err
    return " ".join(ran.out.split())


@pytest.mark.parametrize("file", ["", "demo.spec"], ids=["log", "spec alone"])
def test_chains_from_each_line(result, repo, file):
    why = buildaudit("why", result / file, "z", f"--repo=os={repo}", "--format=json").json
    assert [(chain["line"], [link["package"] for link in chain["links"]]) for chain in why["chains"]] == [
        (6, ["png-devel", "z-devel", "z"]),
        (7, ["zip-devel", "z-devel", "z"]),
    ]
    assert (why["schema"], why["exact"], why["metadata"]["exact"]) == (1, True, 8)


def test_the_text_leads_with_the_answer(result, repo):
    ran = buildaudit("why", result, "/usr/include/z.h", f"--repo=os={repo}")
    assert "z-devel comes with 2 BuildRequires: pkgconfig(png) (line 6), zip-devel (line 7)." in words(ran)
    assert (
        "demo.spec:6  BuildRequires: pkgconfig(png)\n└ png-devel\n  └ z-devel  (for pkgconfig(z))\n"
        in ran.out
    )


def test_a_package_of_the_base(result, repo):
    text = words(buildaudit("why", result, "bash-1-1.noarch", f"--repo=os={repo}"))
    assert "bash is a dependency of the base buildroot. The spec asks for it too: bash (line 9)." in text
    assert "base buildroot └ buildsys-build └ bash" in text


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("m4", "The spec asks for m4: m4 (line 8)."),
        ("png-devel", "The spec asks for png-devel: pkgconfig(png) (line 6)."),
        ("z", "z came as a dependency of the BuildRequires; the log has no clue of which."),
        ("buildsys-build", "buildsys-build is part of the base buildroot."),
    ],
)
def test_without_metadata_the_log_alone_answers(result, name, answer):
    text = words(buildaudit("why", result, name))
    assert answer in text
    assert "add --online" in text


def test_a_repo_that_fails_leaves_the_log_to_answer(result, tmp_path):
    why = buildaudit("why", result, "z", f"--repo=os={tmp_path}", "--format=json").json
    assert (why["chains"], why["needed_by"], why["exact"]) == ([], None, False)
    assert why["asked_for_with"] == ["m4", "png-devel", "zip-devel"]
    assert why["notes"][0]["code"] == "repo-failed"


@pytest.mark.parametrize(
    ("file", "name", "message"),
    [
        ("", "zip-devl", "Did you mean zip-devel"),
        ("", "pkgconfig(z)", "add --online or --repo"),
        ("demo.spec", "z", "lists no installed packages"),
    ],
)
def test_a_package_that_is_not_there(result, file, name, message):
    ran = buildaudit("why", result / file, name)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("file", ["", "demo.spec"], ids=["log", "spec alone"])
def test_audit_gives_packages_and_bytes(result, repo, file):
    audit = buildaudit("audit", result / file, f"--repo=os={repo}", "--format=json").json
    costs = {each["requirement"]: each["cost"] for each in audit["requirements"]}
    assert {line: (cost["names"], cost["installed_size"]) for line, cost in costs.items()} == {
        "pkgconfig(png)": (["png-devel"], 900),
        "zip-devel": (["zip-devel"], 0),
        "m4": (["m4", "sigsegv"], 75),
        "bash": ([], 0),
    }
    files = [repo / f"{name}-1-1.noarch.rpm" for name in ("m4", "sigsegv")]
    assert costs["m4"]["download_size"] == sum(file.stat().st_size for file in files)
    assert not any(cost["lower_bound"] or cost["estimate"] for cost in costs.values())
