import pytest

from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo, Task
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


def test_a_line_has_its_narrowest_switch_and_a_switch_the_cost_of_all_its_lines():
    output = f"+ cmake -DUSE_CUDA=ON -DUSE_CUFFT=ON\n{COMPILES}"
    audit = audit_of(["cuda-nvcc", "libcufft-devel"], output, others=[installed("libcufft", direct=False)])
    assert [each.switch for each in audit.requirements] == ["USE_CUDA", "USE_CUFFT"]
    assert [each.cost.download_size for each in audit.features] == [3000, 2000]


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


def test_bconds_past_the_limit_are_counted_in_a_note(monkeypatch):
    monkeypatch.setattr(bconds, "MOST_TEXT", len(SPEC.text) + 10)
    audit = audit_of(["viewer-devel"], spec=SPEC)
    assert [note for note in audit.notes if "1 %bcond of the spec went unpriced" in note.message]
