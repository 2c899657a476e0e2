import pytest

from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
from buildaudit.render.views.audit import audit_report
from buildaudit.spec import bconds
from tests.support.audits import COMPILES, activity_of, audit_of, findings, installed, spec_with
from tests.support.rpms import Rpm, make_repo

LINES = ["libpng-devel", "openblas-devel", "doxygen", "gtk-doc", "shared-mime-info", "python3-sphinx"]


def features(command, asked=LINES, **options):
    audit = audit_of(asked, f"+ {command}\n{COMPILES}", **options)
    return {each.option: (each.enabled, *each.requirements) for each in audit.features}


@pytest.mark.parametrize(
    ("command", "is_on"),
    [
        ("cmake -DUSE_PNG=ON", True),
        ("cmake -DAPP_WITH_SYSTEM_LIBPNG:BOOL=yes", True),
        ("cmake -DPNG_SUPPORT=1", True),
        ("cmake -DUSE_IMAGE_PNG=ON", True),
        ("cmake -DENABLE_PNG=OFF", False),
        ("cmake -DDISABLE_PNG=ON", False),
        ("cmake -DCMAKE_DISABLE_FIND_PACKAGE_PNG=TRUE", False),
        ("cmake -DUSE_BUNDLED_PNG=OFF", True),
        ("cmake -DSKIP_PNG=ON", False),
        ("cmake -DFETCH_PNG=ON", False),
        ("cmake -DWITH_PNG=PNG-NOTFOUND", False),
        ("cmake -DUSE_PNG=ON -DUSE_PNG=OFF", False),
        ("env A=1 cmake -DUSE_PNG=ON\n+ cmake -DUSE_PNG=OFF", True),
        ("cmake .\n-- USE_PNG : ON\n+ cmake .\n-- USE_PNG : OFF", True),
        ("./configure --enable-png --disable-png", False),
        ("./configure --enable-png\n+ ./configure --disable-png", True),
        ("./configure --with-png=builtin", False),
        ("./configure --with-png=libpng-1.6.50", False),
        ("./configure --enable-png", True),
        ("./configure --with-libpng=/usr", True),
        ("./configure --with-png=no", False),
        ("./configure --without-png", False),
        ("./configure --without-included-png", True),
        ("meson setup -Dpng=enabled", True),
        ("meson setup -Dpng=disabled", False),
    ],
)
def test_each_form_of_a_switch(command, is_on):
    assert list(features(command).values()) == [(is_on, "libpng-devel")]


@pytest.mark.parametrize(
    "command",
    [
        "cmake -DBUILD_SHARED_LIBS=ON -DPNG_DIR=/usr -DPNG=/opt/png",
        "cmake -DUSE_IMAGE_PNG=OFF",
        "cmake -DBUILD_PNG=OFF",
        "cmake -DINSTALL_FOR_DOXYGEN=ON -DWITH_NEW_SPHINX=ON",
        "./configure --disable-gtk --disable-static --with-png-prefix=/usr",
        "cmake -DUSE_PNG=ON\nManually-specified variables were not used by the project:\n\n  USE_PNG\n",
    ],
)
def test_what_decides_no_line(command):
    assert features(command) == {}


def test_a_value_or_a_known_subject_can_name_the_lines():
    assert features("cmake -DUSE_MATH=openblas -DBUILD_DOCS=OFF") == {
        "USE_MATH": (True, "openblas-devel"),
        "BUILD_DOCS": (False, "doxygen", "gtk-doc", "python3-sphinx"),
    }


@pytest.mark.parametrize(
    ("option", "decided"),
    [
        ("--with-audit=linux", ["audit-libs-devel"]),
        ("--with-blas=openblas", ["openblas-devel"]),
        ("--with-gobject", ["glib2-devel"]),
        ("--with-qt6", ["qt6-qtbase-devel"]),
        ("--with-sqlite3", ["sqlite-devel"]),
        ("--without-sqlite2", []),
        ("--enable-gpg-is-gpg2", []),
    ],
)
def test_the_closest_name_is_the_one_decided(option, decided):
    lines = "audit-libs blas openblas glib2 gobject-introspection libgpg-error qt6-qtbase sqlite"
    asked = ["kernel-headers", *(f"{name}-devel" for name in lines.split())]
    assert [
        name for _, *names in features(f"./configure {option}", asked).values() for name in names
    ] == decided


@pytest.mark.parametrize("flat", [False, True])
def test_the_options_that_cmake_reports(flat):
    output = "+ cmake .\n--   USE_A : OFF\n-- WITH_B ...... ON\n-- USE_C : ONLY\n-- Tests: ON\nUSE_D : ON\n"
    assert activity_of(output, flat=flat).reported_options == {"USE_A": "OFF", "WITH_B": "ON"}


def test_a_switch_that_is_off_is_a_finding_unless_its_line_did_work():
    off = f"+ cmake -DUSE_PNG=OFF\n{COMPILES}"
    (found,) = findings(audit_of(["libpng-devel"], off), "switched-off")
    assert (found.subjects, "USE_PNG=OFF" in found.message) == (("libpng-devel",), True)
    assert not findings(audit_of(["libpng-devel"], off, links=["libpng16.so.16()(64bit)"]), "switched-off")
    assert not findings(audit_of(["libpng-devel"], off.replace("OFF", "ON")), "switched-off")
    assert not findings(audit_of(["libpng-devel"], off, outcome="failure"), "switched-off")
    imports = "+ cmake -DUSE_SIX=OFF\n+ python3 -m six"
    assert not findings(audit_of(["python3-six"], imports), "switched-off")


def test_a_line_has_its_narrowest_switch_and_a_switch_the_cost_of_all_its_lines():
    output = f"+ cmake -DUSE_CUDA=ON -DUSE_CUFFT=ON\n{COMPILES}"
    audit = audit_of(["cuda-nvcc", "libcufft-devel"], output, others=[installed("libcufft", direct=False)])
    assert [each.switch for each in audit.requirements] == ["USE_CUDA", "USE_CUFFT"]
    assert [each.cost.download_size for each in audit.features] == [3000, 2000]


def test_a_bundled_copy_outranks_the_switch_that_uses_it():
    output = f"+ ./configure --enable-png --with-libpng16=./png\n{COMPILES}"
    assert [each.switch for each in audit_of(["libpng16-devel"], output).requirements] == ["--with-libpng16"]


SPEC = spec_with(
    *("%bcond gui 1", "%bcond idle 1", "%global toolkit %{with gui}"),
    *("%if %{toolkit}", "viewer-devel", "%else", "text-devel", "%endif"),
)


def priced(audit):
    (feature,) = audit.features
    costs = [cost and cost.names for cost in (feature.cost, feature.cost_when_off)]
    return feature.option, feature.enabled, feature.requirements, feature.requirements_when_off, *costs


def test_a_bcond_is_priced_as_far_as_the_log_goes():
    audit = audit_of(["viewer-devel"], spec=SPEC)
    assert priced(audit) == ("gui", True, ("viewer-devel",), ("text-devel",), ("viewer-devel",), None)


@pytest.mark.parametrize("is_on", [True, False])
def test_with_metadata_a_bcond_is_priced_both_ways(tmp_path, is_on):
    rpms = [
        Rpm("bash"),
        Rpm("font"),
        *(Rpm(name, requires=["font"]) for name in ("viewer-devel", "text-devel")),
    ]
    audit = audit_of(
        ["viewer-devel" if is_on else "text-devel"],
        others=[installed("font", direct=False)],
        spec=SPEC,
        task=Task(without_options=() if is_on else ("gui",)),
        settings=Settings(only_repos=(Repo("main", make_repo(tmp_path, rpms).as_uri()),)),
    )
    costs = ("font", "viewer-devel"), ("font", "text-devel")
    assert priced(audit) == ("gui", is_on, ("viewer-devel",), ("text-devel",), *costs)


def test_a_switch_decides_a_line_and_not_every_line_of_that_name():
    spec = spec_with("%bcond gui 1", "%if %{with gui}", "a-devel >= 1", "%endif", "a-devel")
    assert [each.switch for each in audit_of(["a-devel"], spec=spec).requirements] == ["gui", None]


def advice(*arguments, **options):
    return audit_report(audit_of(*arguments, **options)).answer.partition("\n")[2]


def test_the_advice_names_a_heavy_switch_as_it_is_set():
    links = {"links": ["libpng16.so.16()(64bit)"]}
    assert "need USE_PNG=ON (" in advice(["libpng-devel"], f"+ cmake -DUSE_PNG=ON\n{COMPILES}", **links)
    assert not advice(["libpng-devel"], f"+ cmake -DUSE_SYSTEM_PNG=ON\n{COMPILES}", **links)
    spec = spec_with("%bcond lean 0", "%if %{without lean}", "libpng-devel", "%endif")
    assert "need --without lean (" in advice(["libpng-devel"], spec=spec, **links)


def test_bconds_past_the_limit_are_counted_in_a_note(monkeypatch):
    monkeypatch.setattr(bconds, "MOST_WORK", 1)
    audit = audit_of(["viewer-devel"], spec=SPEC)
    assert [note for note in audit.notes if "1 %bcond of the spec went unpriced" in note.message]
