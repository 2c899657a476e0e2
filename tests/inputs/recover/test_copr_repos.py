"""A package from a COPR repo comes from that project or not at all, whatever form the repo's URL has."""

import pytest
from msgspec.structs import replace

from buildaudit.inputs.recover import Recovery
from buildaudit.model.build import Build
from buildaudit.model.package import Package
from buildaudit.model.task import Repo, Task
from tests.support.cli import ROOT
from tests.support.copr import CHROOT
from tests.support.rpms import Rpm, build_rpms
from tests.support.server import serve_folder

LIBZ = Package("libz", 2, "1.3", "4.el9", "x86_64")
FILE = f"{LIBZ.nvra}.rpm"
PULP = "https://packages.example/api/pulp-content/public-copr"


def recovery_with(*repos):
    return Recovery(Build(service="copr", chroot=CHROOT, task=Task(build_id="3", repos=repos)))


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("copr_base", f"https://be.example/results/@team/tools/{CHROOT}/"),
        ("copr_base_devel", f"https://be.example/results/@team/tools/{CHROOT}/devel/"),
        ("copr_base_devel", f"https://be.example/results/@team/tools/{CHROOT}-devel/"),
        ("https_be_example", "https://be.example/results/%40team/tools/lab-1-$basearch/devel"),
        ("copr_base", f"{PULP}/@team/tools/{CHROOT}/"),
        ("copr_base_devel", f"https://pulp.example/@team/tools/{CHROOT}-devel/"),
        ("copr_coprdir", f"https://pulp.example/pulp/content/@team/tools/{CHROOT}/"),
        ("copr_team_tools_priority_5", f"https://pulp.example/@team/tools/{CHROOT}/"),
        ("copr:copr.example:group_team:tools", f"https://pulp.example/@team/tools/{CHROOT}/"),
        ("https_packages_example", f"{PULP}/@team/tools/lab-1-$basearch/"),
        ("https_own_example", f"https://own.example/content/@team/tools/{CHROOT}/"),
    ],
)
def test_the_forms_of_a_projects_repo(name, url):
    own = Repo("copr_me_mine", f"https://own.example/content/me/mine/{CHROOT}/")
    places = recovery_with(own, Repo(name, url)).places(replace(LIBZ, repo=name))
    assert places == ["COPR project @team/tools"]


@pytest.mark.parametrize(
    "url", [f"https://vendor.example/pulp/content/a/b/{CHROOT}/", "https://vendor.example/a/b/c/devel/"]
)
def test_another_repo_is_not_taken_for_a_project(url):
    assert recovery_with(Repo("vendor", url)).places(replace(LIBZ, repo="vendor"))[0] == "the repo vendor"


@pytest.mark.usefixtures("bindings")
@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize(("devel_mode", "of"), [(False, "repo"), (True, "repo"), (True, "devel_repo")])
@pytest.mark.parametrize(("pulp_then", "pulp_now"), [(False, False), (False, True), (True, True)])
def test_kojis_package_is_never_taken_for_a_projects(
    copr, koji, tmp_path, pulp_then, pulp_now, devel_mode, of, kept
):
    content = (ROOT / "tests/data/remote" / f"signed-{FILE}").read_bytes()
    koji.files[f"{koji.add_build('libz', '1.3', '4.el9')}/x86_64/{FILE}"] = content
    koji.add_rpm(LIBZ.nvra, 1)
    job = copr.add(1, package="libz", version="2:1.3-4")
    job.chroots[CHROOT].files |= {FILE: content} if kept else {}
    copr.uses_pulp, copr.devel_mode = pulp_then, devel_mode
    repo = getattr(copr, of)(job, CHROOT)
    copr.uses_pulp = pulp_now
    found = recovery_with(Repo(repo["id"], repo["baseurl"])).find(replace(LIBZ, repo=repo["id"]), tmp_path)
    assert (found and found.origin) == ("COPR project packager/tools" if kept else None)
    assert koji.seen == []


@pytest.mark.usefixtures("bindings")
@pytest.mark.parametrize(("name", "suffix"), [("copr_base", ""), ("copr_base_devel", "-devel")])
def test_of_two_builds_in_pulp_that_of_the_recorded_repo_is_taken(tmp_path, name, suffix):
    for each in ("", "-devel"):
        build_rpms(tmp_path / f"pulp/a/b/{CHROOT}{each}/Packages/o", [Rpm("old", files={"/of": f"x{each}"})])
    with serve_folder(tmp_path / "pulp") as url:
        base = f"{url}/a/b/{CHROOT}"
        recovery = recovery_with(Repo("copr_base", f"{base}/"), Repo("copr_base_devel", f"{base}-devel/"))
        found = recovery.find(Package("old", None, "1", "1", "noarch", repo=name), tmp_path)
    assert found.url == f"{base}{suffix}/Packages/o/old-1-1.noarch.rpm"
