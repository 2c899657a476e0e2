"""What installing the built RPMs pulls in."""

import pytest

from buildaudit.audit import runtime
from buildaudit.model.build import SpecFile
from buildaudit.model.package import BuiltRpm
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from tests.support.audits import COMPILES, audit_of, findings, installed
from tests.support.rpms import Rpm, make_repo

PULLED_IN = ["libnet9-sdk", "vm", "vm-libs", "python3", "python2-libs", "python3-six", "gcc", "db"]


def rpm(name, *requires, provides=()):
    return BuiltRpm(name, 0, "1", "1", "x86_64", (f"{name} = 1-1", *provides), requires)


def spec_of(*lines):
    return SpecFile("app.spec", "\n".join(["Name: app", "Version: 1", "Release: 1", *lines, ""]))


def audit(*built, asked=("libnet9-devel-sdk", "vm-devel", "db-devel"), output=COMPILES, **options):
    others = [installed(name, direct=False, download_size=100 << 20) for name in PULLED_IN]
    return audit_of(asked, output, others=[*others, installed("db-libs", "base")], built=built, **options)


@pytest.mark.parametrize(
    ("requirement", "names"),
    [
        ("libnet.so.9()(64bit)", ("libnet9-sdk",)),
        ("libVM.so.22.1()(64bit)", ("vm-libs",)),
        ("vm(x86-64) >= 1", ("vm", "vm-libs")),
        ("python3.12dist(six)", ("python3", "python3-six")),
        ("(python3dist(six) >= 1 with python3dist(six) < 2)", ("python3", "python3-six")),
        ("/usr/bin/python3", ("python3",)),
        ("libdb.so.0()(64bit)", ()),
        ("libgcc_s.so.1()(64bit)", ()),
        ("/bin/sh", ()),
    ],
)
def test_each_kind_of_requirement(requirement, names):
    (found,) = audit(rpm("app", requirement, "rtld(GNU_HASH)")).runtime
    assert (found.cost.names, found.cost.estimate, found.unpriced) == (names, True, ())


@pytest.mark.parametrize("requirement", ["python3dist(numpy)", "libpython3.6m.so.1.0()(64bit)", "(vm or db)"])
def test_what_the_buildroot_does_not_tell_is_named(requirement):
    (found,) = audit(rpm("app", requirement), asked=["a", "b"]).runtime
    assert found.cost.names in ((), ("python3",))
    assert found.unpriced == (() if found.cost.names else (requirement,))


def test_the_builds_own_rpms_pass_their_needs_on_and_reasons_do_not_overlap():
    library = rpm(
        "app-libs", "libVM.so.1()(64bit)", "libVM.so.1(V1)(64bit)", provides=["libapp.so.1()(64bit)"]
    )
    found, _ = audit(rpm("app", "libapp.so.1()(64bit)", "vm"), library).runtime
    assert [(each.package, each.packages) for each in found.reasons] == [("vm", 1), ("vm-libs", 1)]
    assert found.cost.packages == 2


def test_the_spec_adds_the_requires_that_rpmbuild_does_not_print():
    spec = spec_of(
        *("Requires: %{name}-tools%{?_isa} = %{version}-%{release}", "%if 0", "Requires: db", "%endif"),
        *("%package tools", "Requires(post): vm >= %(cat v)", "%description tools", "Requires: db"),
        *("%package -n extra", "%if %(true)", "Requires: db", "%endif"),
    )
    built = rpm("app"), rpm("app-tools"), rpm("extra"), rpm("made-by-a-macro")
    found = {
        each.name: (each.cost.names, each.unpriced, each.generated_only)
        for each in audit(*built, spec=spec).runtime
    }
    assert found == {
        "app": (("vm", "vm-libs"), (), False),
        "app-tools": (("vm", "vm-libs"), (), False),
        "extra": ((), ("db",), False),
        "made-by-a-macro": ((), (), True),
    }


def test_a_log_without_the_lists_gives_no_cost():
    (found,) = audit(BuiltRpm("app", 0, "1", "1", "x86_64"), BuiltRpm("app", 0, "1", "1", "src")).runtime
    assert found.cost is None


def test_only_a_package_for_users_should_not_need_a_devel():
    result = audit(
        rpm("app", "pkgconfig(vm)"),
        rpm("app-devel", "vm-devel", "app"),
        rpm("app-sdk", "vm-devel"),
        rpm("app-doc", "glibc-static"),
    )
    assert [(each.subjects, "pkgconfig(vm)" in each.message) for each in findings(result, "split")] == [
        (("app",), True)
    ]


def test_a_heavy_option_is_worth_a_split():
    app = rpm("app", "libnet.so.9()(64bit)")
    assert not findings(audit(app), "split")
    (found,) = findings(audit(app, output=f"+ cmake -DUSE_NET=ON\n{COMPILES}"), "split")
    assert "USE_NET" in found.message
    assert not findings(audit(app, output=f"+ cmake -DUSE_SYSTEM_NET=ON\n{COMPILES}"), "split")
    already = rpm("app"), rpm("app-net", *app.requires)
    assert not findings(audit(*already, output=f"+ cmake -DUSE_NET=ON\n{COMPILES}"), "split")


def test_metadata_knows_what_the_build_never_installed(tmp_path):
    rpms = [
        Rpm("bash"),
        Rpm("tool"),
        Rpm("blas"),
        Rpm("numpy", requires=["blas", "bash"], provides=["py(numpy)"]),
    ]
    settings = Settings(only_repos=(Repo("main", make_repo(tmp_path, rpms).as_uri()),))
    built = rpm("app", "py(numpy)", "bash"), rpm("odd", "gone")
    assert all(each.cost.lower_bound for each in audit_of(["tool"], built=built, settings=settings).runtime)
    (whole, partial) = audit_of(
        ["tool"], built=built, settings=settings, spec=spec_of("%package -n odd")
    ).runtime
    assert (whole.cost.names, whole.cost.estimate, whole.cost.lower_bound) == (
        ("blas", "numpy"),
        False,
        False,
    )
    assert [each.package for each in whole.reasons] == ["numpy"]
    assert (partial.unpriced, partial.cost.lower_bound) == (("gone",), True)


def test_rpms_past_the_limit_are_counted_in_a_note(monkeypatch):
    monkeypatch.setattr(runtime, "MOST_RPMS", 1)
    result = audit(rpm("a"), rpm("b"))
    assert (len(result.runtime), "runtime-cut" in [note.code for note in result.notes]) == (1, True)
