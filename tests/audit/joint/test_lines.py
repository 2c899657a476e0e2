import pytest

from buildaudit import api
from buildaudit.model.package import BuiltRpm
from buildaudit.model.task import Task
from tests.support.audits import findings, installed
from tests.support.joint import ARM, EPEL, EPEL_ARM, S390, SPEC, X86, build_in, candidates, line, row, saved


def conditions(joint, name):
    return [(each.condition, each.narrow_condition) for each in line(joint, name).suggestions]


def notes(joint):
    return {each.code: each for each in joint.notes}


def test_a_line_is_a_candidate_only_if_no_chroot_uses_it(together):
    joint = together(build_in(X86), build_in(ARM, "bison"))
    assert row(joint, "bison") == ("used", ["no-evidence", "used"])
    assert candidates(joint) == ["flex"]
    assert [(each.subjects, each.chroots) for each in findings(joint, "no-evidence")] == [
        (("flex",), (X86, ARM))
    ]
    assert conditions(joint, "bison") == [("%ifnarch x86_64", "%ifarch aarch64")]


def test_an_unknown_in_one_chroot_keeps_the_line_there(together):
    silent = build_in(S390, "cargo")
    assert row(together(build_in(X86), silent), "bison") == ("unknown", ["no-evidence", "unknown"])
    joint = together(build_in(X86), silent, build_in(ARM, "bison"))
    assert conditions(joint, "bison") == [("%ifnarch x86_64", "%ifarch aarch64 s390x")]


@pytest.mark.parametrize("outcome", ["failure", "incomplete"])
def test_an_unfinished_build_leaves_no_candidate_even_among_lines_that_it_lacks(together, outcome):
    spec = "BuildRequires: bison\n%ifarch x86_64\nBuildRequires: flex\n%endif"
    joint = together(build_in(X86, spec=spec), build_in(ARM, asked=["bison"], spec=spec, outcome=outcome))
    assert (candidates(joint), findings(joint, "no-evidence")) == ([], [])
    assert row(joint, "flex") == ("unknown", ["no-evidence", None])
    assert joint.unjudged_because.endswith(f" in {ARM}")


def test_an_unreadable_build_leaves_no_candidate_and_no_conditional(together):
    joint = together(build_in(X86), build_in(ARM, "bison"), b"no log")
    assert row(joint, "flex") == ("unknown", ["no-evidence", "no-evidence", "unknown"])
    assert (conditions(joint, "bison"), joint.builds[2].audit) == ([], None)
    assert "2.json" in line(joint, "bison").no_suggestion_because
    assert joint.builds[2].error.rstrip(".") in findings(joint, "log-incomplete")[0].message


def test_a_conditional_line_is_judged_where_it_is_in_force(together):
    spec = f"%if 0%{{?fedora}}\n{SPEC}%endif\n%ifarch s390x\nBuildRequires: gperf\n%endif"
    builds = build_in(X86, spec=spec), build_in(ARM, "bison", spec=spec), build_in(EPEL, asked=[], spec=spec)
    joint = together(*builds)
    assert row(joint, "flex") == ("no-evidence", ["no-evidence", "no-evidence", None])
    assert conditions(joint, "bison") == [("%ifnarch x86_64", "%ifarch aarch64")]
    assert "gperf" in notes(joint)["not-in-force"].message


def test_a_line_that_is_conditional_already_gets_no_second_conditional(together):
    spec = "%ifarch aarch64\nBuildRequires: bison\n%endif"
    joint = together(build_in(X86, asked=[], spec=spec), build_in(ARM, "bison", asked=["bison"], spec=spec))
    assert (conditions(joint, "bison"), line(joint, "bison").no_suggestion_because) == ([], None)


def test_a_build_that_asked_for_a_line_has_it_whatever_the_condition_seems_to_say(together):
    spec = "%if 0%{?fedora} || 0%{?_with_parser:1}\nBuildRequires: bison\n%endif"
    joint = together(*(build_in(*each, asked=["bison"], spec=spec) for each in ([X86], [EPEL, "bison"])))
    assert row(joint, "bison") == ("unknown", ["no-evidence", "unknown"])


@pytest.mark.parametrize(
    ("tools", "name", "verdict"), [("byacc", "%{yacc}", "used"), ("byacc gperf", "bison", "unknown")]
)
def test_a_macro_gives_one_line_another_name_in_each_chroot(together, tools, name, verdict):
    spec = (
        f"%if 0%{{?rhel}}\n%global yacc {tools}\n%else\n%global yacc bison\n%endif\nBuildRequires: %{{yacc}}"
    )
    joint = together(
        build_in(X86, asked=["bison"], spec=spec), build_in(EPEL, tools, asked=tools.split(), spec=spec)
    )
    assert (line(joint, name).verdict, candidates(joint)) == (verdict, [])


def test_a_carrier_is_replaced_by_what_each_chroot_needs(together):
    def carrying(chroot, *links):
        zlib = installed("zlib-devel", direct=False), installed("zlib-libs", direct=False)
        asked = [installed("libpng-devel"), installed("libpng", direct=False)]
        spec = "BuildRequires: libpng-devel"
        order = (("zlib-libs", "zlib-devel", "libpng", "libpng-devel"),)
        return build_in(
            chroot, asked=asked, spec=spec, others=zlib, links=links, built=(), install_order=order
        )

    joint = together(carrying(X86), carrying(ARM, "libz.so.1()(64bit)"))
    carrier = line(joint, "libpng-devel")
    assert (candidates(joint), carrier.replace_with) == ([], ("zlib-devel",))
    assert [(each.requirement, each.condition) for each in carrier.suggestions] == [
        ("zlib-devel", "%ifnarch x86_64")
    ]
    assert f"by nothing in {X86}; by zlib-devel in {ARM}" in findings(joint, "carrier")[0].message


def test_where_arch_and_release_both_differ_neither_is_blamed(together):
    (only,) = line(together(build_in(X86), build_in(EPEL_ARM, "bison")), "bison").suggestions
    assert only.condition == '%if !(0%{?fedora} == 43 && "%{_target_cpu}" == "x86_64")'
    assert not only.reaches_unseen


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ({}, {"chroot": X86}, "no known macro"),
        ({"chroot": EPEL}, {"chroot": "centos-stream-9-x86_64"}, "no known macro"),
        ({}, {"chroot": "lab-1-x86_64"}, "no known macro"),
        ({"version": "1.2.3"}, {"version": "2"}, "different versions"),
        ({}, {"spec": f"# another\n{SPEC}"}, "one spec"),
        ({"spec": None}, {"spec": None}, "one spec"),
    ],
)
def test_no_conditional_where_the_chroot_may_not_be_the_cause(together, one, other, words):
    joint = together(build_in(**{"chroot": X86} | one), build_in(**{"chroot": ARM, "runs": "bison"} | other))
    assert (conditions(joint, "bison"), candidates(joint)) == ([], ["flex"])
    assert words in line(joint, "bison").no_suggestion_because


def test_the_builder_of_a_noarch_package_has_no_part_in_the_conditional(together):
    fields = {"spec": f"BuildArch: noarch\n{SPEC}", "built": (BuiltRpm("demo", 0, "1", "1", "noarch"),)}
    joint = together(build_in(X86, **fields), build_in(EPEL_ARM, "bison", **fields))
    assert conditions(joint, "bison") == [("%if 0%{?fedora} != 43", "%if 0%{?rhel}")]


def test_no_conditional_where_a_switch_differs(together):
    spec = f"%bcond_with parser\n{SPEC}"
    joint = together(
        build_in(X86, spec=spec), build_in(ARM, "bison", spec=spec, task=Task(with_options=("parser",)))
    )
    assert "--with" in line(joint, "bison").no_suggestion_because


@pytest.mark.parametrize(("head", "chroot"), [("BuildArch: noarch", ARM), ("%undefine fedora", EPEL)])
def test_no_conditional_that_the_spec_would_defeat(together, head, chroot):
    spec = f"{head}\n{SPEC}"
    joint = together(build_in(X86, spec=spec), build_in(chroot, "bison", spec=spec))
    assert "has that effect" in line(joint, "bison").no_suggestion_because


def test_different_specs_are_matched_by_name_and_a_renamed_line_is_no_candidate(together):
    other = build_in(EPEL, "byacc", asked=["byacc", "flex"], spec="BuildRequires: flex byacc")
    joint = together(build_in(X86), other)
    assert (candidates(joint), joint.spec, line(joint, "flex").line) == (["flex"], None, None)
    assert "specs-differ" in notes(joint)


def test_a_bare_log_takes_the_spec_of_the_others(together):
    joint = together(build_in(X86), build_in(ARM, "bison", spec=None))
    assert (candidates(joint), notes(joint)["spec-borrowed"].chroots) == (["flex"], (ARM,))


def test_findings_and_notes_that_repeat_are_given_once(together):
    spec = f"{SPEC}BuildRequires: flex"
    joint = together(build_in(X86, spec=spec), build_in(ARM, spec=spec))
    assert [each.chroots for each in findings(joint, "duplicate")] == [(X86, ARM)]
    assert [each.chroots for each in joint.notes if each.code == "no-metadata"] == [(X86, ARM)]


def test_advice_to_drop_a_line_says_that_it_is_from_one_chroot(together):
    fields = {"asked": ["python3-pytest"], "spec": "BuildRequires: python3-pytest"}
    joint = together(build_in(X86, "pytest", **fields), build_in(ARM, **fields))
    (untested,) = findings(joint, "untested")
    assert untested.chroots == (ARM,)
    assert "other chroots may need" in untested.message


def test_what_is_refused(together, tmp_path):
    good = saved(tmp_path, build_in(X86))[0].rename(tmp_path / "good.json")
    (tmp_path / "a.spec").write_text("Name: demo\n")
    for words, call in {
        "different packages: demo .* and other": lambda: together(build_in(X86), build_in(ARM, name="other")),
        "absent": lambda: api.audit_chroots([good, tmp_path / "absent"]),
        "a.spec holds no build log": lambda: api.audit_chroots([good, tmp_path / "a.spec"]),
        "0.json": lambda: together(b"no log", b"nor this"),
        "--chroot": lambda: together(build_in(X86), build_in(ARM), settings=api.Settings(chroot=X86)),
        "no build": lambda: api.audit_chroots([]),
    }.items():
        with pytest.raises(api.BuildauditError, match=words):
            call()
