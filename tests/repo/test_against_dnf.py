"""Each cost is compared with what real dnf installs with and without the line."""

import random

import pytest

from buildaudit.inputs.load import load_source
from buildaudit.model.build import Build
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.repo.graph import load_graph
from tests.support.dnf import Dnf
from tests.support.rpms import Rpm, make_repo
from tests.support.server import serve_folder

BASE = [
    Rpm("buildsys-build", requires=["bash", "rpm-config"]),
    Rpm("bash", files={"/usr/bin/sh": "sh"}),
    Rpm("rpm-config", requires=["/usr/bin/sh", "(annobin if cc)"]),
]
PACKAGES = [
    *BASE,
    Rpm("cc", requires=["as"]),
    Rpm("as"),
    Rpm("annobin"),
    Rpm("png-devel", requires=["z-devel"], provides=["pkgconfig(png) = 1.6"]),
    Rpm("zip-devel", requires=["z-devel"]),
    Rpm("z-devel", requires=["z"]),
    Rpm("z"),
    Rpm("mailer", requires=["mta"]),
    Rpm("exim", provides=["mta"], requires=["exim-libs"]),
    Rpm("exim-libs"),
    Rpm("postfix", "1", provides=["mta"]),
    Rpm("postfix", "2", provides=["mta"]),
    Rpm("styles", files={"/usr/share/styles/man.xsl": "xsl"}, requires=["/usr/share/dtd/book.dtd"]),
    Rpm("dtds", files={"/usr/share/dtd/book.dtd": "dtd"}),
    Rpm("hen", requires=["egg"]),
    Rpm("egg", requires=["hen"]),
    Rpm("lua", "5.1", requires=["readline"]),
    Rpm("lua", "5.4"),
    Rpm("readline"),
    Rpm("ninja"),
    Rpm("cc-docs"),
]
# A line, what leaves without it, and what comes instead.
LINES = {
    "cc": ({"cc", "as", "annobin", "cc-docs"}, set()),
    "pkgconfig(png) >= 1.5": ({"png-devel"}, set()),
    "zip-devel": ({"zip-devel"}, set()),
    "mailer": ({"mailer"}, set()),
    "mta": (set(), set()),
    "postfix": ({"postfix"}, {"exim", "exim-libs"}),
    "/usr/share/styles/man.xsl": ({"styles", "dtds"}, set()),
    "hen": ({"hen", "egg"}, set()),
    "(lua >= 5 with lua < 5.2)": ({"lua", "readline"}, set()),
    "(samurai or ninja)": ({"ninja"}, set()),
    "(cc-docs if cc)": ({"cc-docs"}, set()),
    "bash": (set(), set()),
}


def names(packages):
    return {package.name for package in packages}


def measure(folder, url, lines, dropped_sets, *, weak=False):
    """What dnf says of each set of dropped lines, and the graphs of its log and of the spec alone."""
    dnf = Dnf(folder, {"os": url}, weak=weak)
    whole = dnf.would_install(lines)
    measured = {}
    for dropped in dropped_sets:
        rest = dnf.would_install([line for line in lines if line not in dropped])
        measured[dropped] = (whole - rest, rest - whole)
    settings = Settings(only_repos=(Repo("os", url),))
    build = load_source(str(dnf.build(lines))).build
    assert build.packages_complete and {package.stage for package in build.packages} == {"base", "static"}
    logged = load_graph(build, settings, lines)
    return measured, [logged] if weak else [logged, load_graph(Build(arch="x86_64"), settings, lines)]


def said(graph, dropped_sets):
    savings = {dropped: graph.saved_without(dropped) for dropped in dropped_sets}
    assert all(saving.exact for saving in savings.values())
    return {dropped: (names(saving.packages), names(saving.instead)) for dropped, saving in savings.items()}


def test_each_kind_of_dependency(tmp_path):
    together = ("pkgconfig(png) >= 1.5", "zip-devel")
    expected = {(line,): cost for line, cost in LINES.items()}
    expected[together] = ({"png-devel", "zip-devel", "z-devel", "z"}, set())
    with serve_folder(make_repo(tmp_path / "repo", PACKAGES)) as url:
        measured, graphs = measure(tmp_path / "dnf", url, list(LINES), expected)
        assert measured == expected
        for graph in graphs:
            assert said(graph, expected) == measured


def test_weak_dependencies(tmp_path):
    packages = [
        *BASE,
        Rpm("editor", recommends=["spell"]),
        Rpm("spell", requires=["words"]),
        Rpm("words"),
        Rpm("game", requires=["words"]),
        Rpm("german"),
        Rpm("editor-de", supplements=["(editor and german)"]),
    ]
    lines = ["editor", "game", "german"]
    with serve_folder(make_repo(tmp_path / "repo", packages)) as url:
        measured, (graph,) = measure(tmp_path / "dnf", url, lines, [(line,) for line in lines], weak=True)
    assert measured["editor",][0] == {"editor", "spell", "editor-de"}
    assert said(graph, measured) == measured
    assert [link.kind for link in graph.chains("spell")[0].links[1:]] == ["recommends"]
    assert {chain.requirement for chain in graph.chains("editor-de")} == {"editor", "german"}


def random_graph(seed, size=30, lines=5):
    """Packages with two versions, cycles, rival providers, file and rich dependencies; and a spec's lines."""
    dice = random.Random(seed)

    def package():
        return f"p{dice.randrange(size)}"

    def dependency():
        return dice.choice(
            [
                package(),
                package(),
                f"virtual({dice.randrange(size // 4)})",
                f"/usr/share/{package()}",
                f"({package()} or {package()})",
                f"({package()} if {package()})",
            ]
        )

    packages = [
        Rpm(
            f"p{number}",
            version,
            provides=[f"virtual({number % (size // 4)})"],
            requires=[dependency() for _ in range(dice.choice([0, 1, 1, 2]))],
            files={f"/usr/share/p{number}": "text"},
        )
        for number in range(size)
        for version in dice.choice(["1", "12"])
    ]
    base = [Rpm("buildsys-build", requires=["bash", package()]), Rpm("bash")]
    return [*base, *packages], list(dict.fromkeys(dependency() for _ in range(lines)))


@pytest.mark.parametrize("seed", [1, 2])
def test_random_graphs(tmp_path, seed):
    packages, lines = random_graph(seed)
    dropped_sets = [*((line,) for line in lines), tuple(lines[:3])]
    with serve_folder(make_repo(tmp_path / "repo", packages)) as url:
        measured, graphs = measure(tmp_path / "dnf", url, lines, dropped_sets)
        assert any(gone for gone, _ in measured.values())
        for graph in graphs:
            assert said(graph, measured) == measured
