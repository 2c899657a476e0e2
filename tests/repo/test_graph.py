"""What the graph answers, above all where the metadata is not that of the log."""

import pytest
from msgspec.structs import replace

from buildaudit.model.build import Build, Phase
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
from buildaudit.repo.graph import load_graph
from buildaudit.repo.pool import Pool, Request
from buildaudit.rpmfile import read_rpm
from tests.support.models import build, package
from tests.support.rpms import Rpm, make_repo
from tests.support.server import serve_folder

COMPS = """<comps><group><id>buildsys-build</id><name>Base</name><packagelist>
<packagereq type="mandatory">bash</packagereq><packagereq type="optional">cc</packagereq>
</packagelist></group></comps>"""
LINES = ["pkgconfig(png) >= 1", "cc", "/usr/bin/bash"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repo")
    (folder / "comps.xml").write_text(COMPS)
    rpms = [
        Rpm("bash", requires=["libc", "(annobin if cc)"], files={"/usr/bin/bash": "sh"}),
        Rpm("libc"),
        Rpm("cc", requires=["libc"]),
        Rpm("annobin"),
        Rpm("png-devel", provides=["pkgconfig(png) = 1"], requires=["z-devel = 1-1"], source="png"),
        Rpm("z-devel", files={"/usr/include/z.h": "z", "/usr/lib64/libz.so": "z"}),
        Rpm("node", "16"),
        Rpm("node", "20", "1.module_el9+1+abc"),
        Rpm("broken", requires=["absent"]),
    ]
    return make_repo(folder, rpms, "--groupfile", "comps.xml")


def only(folder, *more):
    return Settings(only_repos=(Repo("os", folder.as_uri()), *more))


def logged(*more, png="png-devel-1-1", z="z-devel-1-1", base=True, **facts):
    def row(nevr, stage, direct):
        return package(nevr, "noarch", stage=stage, direct=direct, repo="os")

    rows = [row("bash-1-1", "base", True), row("libc-1-1", "base", False)] if base else []
    rows += [row(png, "static", True), row(z, "static", False)]
    rows += [row("cc-1-1", "static", True), row("annobin-1-1", "static", False)]
    return build(*rows, *more, packages_complete=base, **facts)


def names(packages):
    return [each.name for each in packages]


def cost(graph, *lines):
    saving = graph.saved_without(lines)
    return names(saving.packages), saving.exact


def codes(graph):
    return [note.code for note in graph.notes]


def test_no_repo_is_read_unasked():
    assert load_graph(logged(chroot="fedora-43-x86_64"), Settings(), LINES) is None


def test_an_added_repo_alone_is_read_without_online(folder):
    settings = Settings(added_repos=(Repo("mine", folder.as_uri()),))
    graph = load_graph(logged(chroot="fedora-43-x86_64"), settings, LINES)
    assert graph.notes[0].message == "Without --online, fedora, updates went unread."
    assert cost(graph, "cc") == (["annobin", "cc"], False)


def test_online_reads_the_repos_that_the_log_names(folder):
    with serve_folder(folder) as url:
        graph = load_graph(logged(task=Task(repos=(Repo("os", url),))), Settings(online=True), LINES)
    assert graph.exactness.exact == 6
    assert codes(graph) == ["chroot-unknown"]


def test_answers_for_an_exact_match(folder):
    graph = load_graph(logged(), only(folder), LINES)
    assert graph.is_exact and not graph.notes
    assert [names(graph.providers(line)) for line in LINES] == [["png-devel"], ["cc"], ["bash"]]
    assert (
        graph.providers("pkgconfig(png) >= 2") == graph.providers("node") == graph.providers("\udcff") == ()
    )
    assert [graph.distance(name) for name in ("cc", "z-devel", "libc", "node")] == [0, 1, None, None]
    assert graph.provides("png-devel") == ("pkgconfig(png)", "png-devel")
    assert graph.source_name("png-devel") == "png"
    assert [link.declared_by for link in graph.dependents("libc")] == ["bash", "cc"]
    assert graph.providers("cc")[0].download_size == (folder / "cc-1-1.noarch.rpm").stat().st_size


def test_a_conditional_dependency_belongs_to_what_meets_its_condition(folder):
    (chain,) = load_graph(logged(), only(folder), LINES).chains("annobin")
    assert chain.requirement == "cc"
    assert (chain.links[1].declared_by, chain.links[1].dependency) == ("bash", "(annobin if cc)")


def test_file_lists_are_fetched_only_when_needed(folder):
    seen = []
    with serve_folder(folder, seen) as url:
        settings = Settings(only_repos=(Repo("os", url),))
        for made in (Build(), logged()):
            graph = load_graph(made, settings, LINES)
            assert cost(graph, "cc") == (["annobin", "cc"], True)
        assert not any("filelists" in request.path for request in seen)
        assert graph.owner("/usr/lib/gcc/../../include/z.h").name == "z-devel"
    assert graph.owner("/lib64/libz.so").name == "z-devel"
    assert graph.owner("/usr/include/other.h") is None
    assert graph.files("z-devel") == ("/usr/include/z.h", "/usr/lib64/libz.so")


def test_lost_file_lists_leave_a_path_unknown(folder, tmp_path):
    repo = make_repo(tmp_path, [Rpm("z-devel", files={"/usr/include/z.h": "z"})])
    next(repo.glob("repodata/*filelists*")).unlink()
    graph = load_graph(build(package("z-devel-1-1", "noarch")), only(repo), ["/usr/include/z.h"])
    assert graph.providers("/usr/include/z.h") == ()
    assert not graph.is_exact
    assert "file-lists-failed" in codes(graph)


def test_other_versions_stand_in_by_name(folder):
    graph = load_graph(logged(png="png-devel-0.9-1", z="z-devel-0.9-1"), only(folder), [*LINES, "libc >= 2"])
    assert (graph.exactness.exact, graph.exactness.by_name) == (4, ("png-devel", "z-devel"))
    assert cost(graph, LINES[0]) == (["png-devel", "z-devel"], False)
    assert cost(graph, "cc") == (["annobin", "cc"], False)
    assert graph.providers(LINES[0])[0].version == "0.9"
    assert graph.providers("libc >= 2") == ()
    assert "4 exactly, 2 in another version and 0 not at all" in graph.notes[0].message


def test_what_an_unknown_package_may_need_stays(folder):
    graph = load_graph(logged(png="secret-1-1"), only(folder), ["secret(x86-64) >= 1", "cc"])
    assert graph.exactness.missing == ("secret",)
    assert cost(graph, "secret(x86-64) >= 1", "cc") == (["annobin", "cc", "secret"], False)
    assert graph.chains("z-devel") == ()


def test_a_failed_repo_makes_costs_estimates(folder, tmp_path):
    graph = load_graph(logged(), only(folder, Repo("gone", tmp_path.as_uri())), LINES)
    assert codes(graph) == ["repo-failed"]
    assert cost(graph, "cc") == (["annobin", "cc"], False)


def test_a_buildroot_that_the_solver_cannot_repeat_gives_estimates(folder):
    stray = package("node-16-1", "noarch", stage="static", direct=False)
    graph = load_graph(logged(stray), only(folder), LINES)
    assert codes(graph) == []
    assert cost(graph, *LINES) == (["annobin", "cc", "png-devel", "z-devel"], False)
    assert codes(graph) == ["replay-differs"]


def test_generated_requirements_make_costs_estimates(folder):
    graph = load_graph(logged(phases=(Phase("%generate_buildrequires", 0),)), only(folder), LINES)
    assert cost(graph, "cc") == (["annobin", "cc"], False)
    assert codes(graph) == ["generated-unknown"]


def test_duplicates_and_what_the_log_asked_for_stay(folder):
    graph = load_graph(logged(), only(folder), ["cc", "cc", "z-devel"])
    assert cost(graph, "cc") == cost(graph, "z-devel") == ([], True)
    assert cost(graph, "cc", "cc") == (["annobin", "cc"], True)
    assert [chain.origin for chain in graph.chains("z-devel")] == ["requirement", "log"]


def test_a_cached_base_is_taken_from_the_repos(folder):
    graph = load_graph(logged(base=False), only(folder), LINES)
    assert codes(graph) == ["base-assumed"]
    assert [(each.name, each.stage) for each in graph.providers("/usr/bin/bash")] == [("bash", "base")]
    assert cost(graph, "cc") == (["annobin", "cc"], True)


def test_a_bare_list_of_packages_gets_its_base_from_the_repos(folder):
    listed = [replace(each, stage=None, direct=None) for each in logged().packages]
    graph = load_graph(build(*listed), only(folder), LINES)
    assert [each.name for each in graph.packages if each.stage == "base"] == ["bash", "libc"]
    assert cost(graph, *LINES) == (["annobin", "cc", "png-devel", "z-devel"], True)


def test_a_spec_alone_is_resolved_on_the_base_group(folder):
    graph = load_graph(Build(chroot="fedora-43-x86_64"), only(folder), ["node"])
    assert [(each.nvra, each.stage) for each in graph.packages] == [
        ("bash-1-1.noarch", "base"),
        ("libc-1-1.noarch", "base"),
        ("node-16-1.noarch", "static"),
    ]
    assert graph.resolved and graph.is_exact


def test_a_spec_alone_names_what_cannot_be_installed(folder):
    graph = load_graph(Build(), only(folder), ["broken", "cc", "cc >= 9", "(half"])
    assert set(graph.unresolved) == {"broken", "cc >= 9", "(half"}
    assert "nothing provides absent needed by broken" in graph.unresolved["broken"]
    assert cost(graph, "cc") == (["annobin", "cc"], False)


def test_shadowing_and_priorities(folder, tmp_path):
    extra = make_repo(tmp_path, [Rpm("z-devel", "0.5"), Rpm("cc"), Rpm("own")])
    graph = load_graph(
        Build(), only(folder, Repo("copr", extra.as_uri(), priority=1)), ["z-devel", "cc", "own"]
    )
    (shadowed,) = graph.shadowed()
    assert (shadowed.package.nvra, shadowed.package.repo) == ("z-devel-0.5-1.noarch", "copr")
    assert (shadowed.hidden.nvra, shadowed.hidden.repo) == ("z-devel-1-1.noarch", "os")
    updated = load_graph(Build(), only(folder, Repo("updates", extra.as_uri(), priority=1)), ["z-devel"])
    assert updated.shadowed() == ()


def test_both_halves_of_a_multilib_pair_are_priced(tmp_path):
    rpms = [Rpm("bash"), Rpm("libc", arch="x86_64"), Rpm("libc", arch="i686")]
    rows = [package("bash-1-1", "noarch", stage="base")]
    rows += [package("libc-1-1", arch, stage="static", direct=True) for arch in ("x86_64", "i686")]
    graph = load_graph(build(*rows), only(make_repo(tmp_path, rpms)), ["libc(x86-32)", "libc(x86-64)"])
    saving = graph.saved_without(["libc(x86-32)"])
    assert ([each.nvra for each in saving.packages], saving.exact) == (["libc-1-1.i686"], True)


@pytest.mark.usefixtures("bindings")
def test_packages_can_come_from_their_own_headers(folder):
    pool = Pool("x86_64")
    numbers = {path.name.rsplit("-", 2)[0]: pool.add_header(read_rpm(path)) for path in folder.glob("*.rpm")}
    pool.prepare(["/usr/include/z.h"])
    solution = pool.solve(
        Request(requirements=["/usr/include/z.h"], installed=[numbers["broken"], numbers["cc"]])
    )
    assert solution.packages == {numbers[name] for name in ("z-devel", "cc", "libc")}
    assert list(solution.problems) == ["broken-1-1.noarch"]
