import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.package import Package
from buildaudit.model.spec import MAX_SPEC_BYTES
from buildaudit.spec.dependencies import names_in
from buildaudit.spec.evaluate import evaluate_spec
from buildaudit.spec.expressions import truth_of
from buildaudit.spec.macros import Expander
from buildaudit.spec.read import read_spec_file
from tests.support.needs import need
from tests.support.specs import HEAD, evaluated, in_force, spec_text

BR = "BuildRequires:"


def when(condition, name="yes"):
    return f"%if {condition}\n{BR} {name}\n%endif\n"


AS_RPM_DOES = {
    "separators": (f"{BR} a,b , c  d\nbuildrequires :\te", ["a", "b", "c", "d", "e"]),
    "constraints": (f"{BR} a >= 1 b => 2:1.0-1, c == 3", ["a >= 1", "b >= 2:1.0-1", "c = 3"]),
    "rich": (f"{BR} ( a(x)  or (b == 1 with c) ) d", ["(a(x) or (b = 1 with c))", "d"]),
    "dash-after-macro": (f"{BR} %name-devel = %version", ["demo-devel = 1.2.3"]),
    "elif": (f"%if 0\n{BR} a\n%elif 1\n{BR} b\n%elif 1\n{BR} c\n%else\n{BR} d\n%endif", ["b"]),
    "elif-sees-macros": (f"%global n 2\n%if %n == 1\n{BR} a\n%elif %n == 2\n{BR} b\n%endif", ["b"]),
    "nested-in-false": (f"%if 0\n%if 1\n{BR} a\n%else\n{BR} b\n%endif\n%else\n{BR} c\n%endif", ["c"]),
    "arch": (f"%ifarch %{{ix86}} s390x\n{BR} a\n%elifarch x86_64\n{BR} b\n%endif", ["b"]),
    "os": (f"%ifos linux\n{BR} a\n%endif\n%ifnos linux\n{BR} b\n%endif", ["a"]),
    "noarch-rereads": (f"%ifarch x86_64\n{BR} a\n%endif\nBuildArch: noarch\n{BR} b", ["b"]),
    "and-is-no-tighter": (when("1 || 0 && 0", "a") + when("0 && 0 || 1", "b"), ["b"]),
    "versions": (when('v"1.10" > v"1.9"'), ["yes"]),
    "versions-with-zeros": (when('v"01" == v"0:1" && v"1-1" > v"1"'), ["yes"]),
    "division-is-towards-zero": (f"{BR} a%[-7 / 2]", ["a-3"]),
    "a-long-number-wraps": (when("4294967297 == 1"), ["yes"]),
    "chained-comparisons": (when("3 > 2 > 1", "a") + when("1 < 2 < 3", "b"), ["b"]),
    "body-in-braces": (f"%define w {{b}}\n{BR} a%w", ["ab"]),
    "strings": (when('"%{name}" == "demo" && "a || b" != ""'), ["yes"]),
    "continued-if": (when("0 || \\\n  1"), ["yes"]),
    "ternary": (f'{BR} %[0 ? "a" : %{{defined name}} ? "b" : "c"]', ["b"]),
    "bconds": (
        "%bcond a 1\n%bcond_with b\n%bcond_without c\n%bcond d %[%{with a} && %{without c}]\n"
        + "".join(when(f"%{{with {name}}}", name) for name in "abcd"),
        ["a", "c"],
    ),
    "bcond-with-comment": ("%bcond a 1 # why\n" + when("%{with a}"), ["yes"]),
    "bcond-with-dash-is-off": ("%bcond a-b 1\n" + when("%{with a-b}") + f"{BR} c", ["c"]),
    "cut-fields": (f"{BR} a >= %(echo %{{version}} | cut -d. -f1,2)", ["a >= 1.2"]),
    "cut-ranges": (f"{BR} a%(echo '1.2.3' | cut -d '.' -f 2-) b%(echo 4|cut -d. -f2)", ["a2.3", "b4"]),
    "cut-characters": (f"{BR} a%(echo abcdef | cut -c-3,5)", ["aabce"]),
    "guarded-line": (f"%bcond x 1\n%{{?with_x:{BR} a}}\n%{{!?with_x:{BR} b}}", ["a"]),
    "define-is-lazy": (f"%global v 1\n%define l %v\n%global e %v\n%global v 2\n{BR} a%l b%e", ["a2", "b1"]),
    "undefine-pops": (f"%global v 1\n%global v 2\n%undefine v\n{BR} a%v", ["a1"]),
    "fallback": (f"%{{!?knob:%global knob 3}}\n{BR} a%{{knob}}", ["a3"]),
    "defined-in-comment": (f"#%global knob 1\n#%%global off 1\n{BR} a%{{?knob}}%{{?off}}", ["a1"]),
    "arguments": (
        f"%define dep(v:) {BR} %1-devel%{{-v: >= %{{-v*}}}}\n%dep -v 2 a\n%dep b",
        ["a-devel >= 2", "b-devel"],
    ),
    "local-define": (f"%define f() %{{define inner 1}}\n%f\n{BR} a%{{?inner}}", ["a"]),
    "if-in-macro": (
        f"%define deps \\\n%if 0\\\n{BR} a\\\n%else\\\n{BR} b\\\n%endif\\\n%{{nil}}\n%deps",
        ["b"],
    ),
    "shrink": (f"{BR} %{{shrink:\n  a\n  b >= 1\n}}", ["a", "b >= 1"]),
    "dnl": (f"%dnl {BR} a\n{BR} b", ["b"]),
    "subpackage": (
        f"%description\n{BR} prose\n%package sub\nSummary: S\n{BR} a\n%description sub\n%end",
        ["a"],
    ),
    "isa": (f"{BR} a%{{?_isa}}", ["a(x86-64)"]),
}


def whole(body):
    return HEAD + body + "\n" if "%description" in body else spec_text(body)


@pytest.mark.parametrize("case", AS_RPM_DOES)
def test_requirements(case):
    body, expected = AS_RPM_DOES[case]
    assert in_force(whole(body)) == expected


@pytest.mark.parametrize("case", AS_RPM_DOES)
def test_rpmspec_agrees(case, tmp_path):
    need("rpmspec")
    body, expected = AS_RPM_DOES[case]
    (tmp_path / "demo.spec").write_text(whole(body))
    query = ["rpmspec", "--target", "x86_64", "-q", "--buildrequires", tmp_path / "demo.spec"]
    printed = subprocess.run(query, capture_output=True, text=True, check=True).stdout
    assert sorted(printed.splitlines()) == sorted(expected)


@pytest.mark.parametrize(
    ("chroot", "written", "expected"),
    [
        ("fedora-43-x86_64", "f%{fedora}-%{?fc43}%{?fc42}%{?rhel}%{?epel}%{dist}", "f43-1.fc43"),
        ("epel-9-aarch64", "e%{rhel}-%{epel}-%{?el9}%{?fedora}%{?centos}%{_isa}", "e9-9-1(aarch-64)"),
        ("centos-stream-9-s390x", "c%{centos}%{?epel}%{_isa}", "c9(s390-64)"),
        ("fedora-eln-ppc64le", "e%{?eln:ln}%{?fedora}%{_isa}", "eln(ppc-64)"),
        ("fedora-43-i386", "%{_libdir}/%{_target_cpu}/%{_arch}", "/usr/lib/i686/i386"),
        ("fedora-41-x86_64", "%{_sbindir}/a", "/usr/sbin/a"),
        ("fedora-42-x86_64", "%{_sbindir}/a", "/usr/bin/a"),
        ("fedora-43-x86_64", "%{__make}", "/usr/bin/make"),
        ("fedora-43-x86_64", "%{py3_dist Zope.Interface} >= 5", "python3dist(zope-interface) >= 5"),
        ("fedora-43-x86_64", "python%{__default_python3_pkgversion}", "python3.14"),
        ("epel-7-x86_64", "python%{python3_pkgversion}-devel", "python36-devel"),
        ("fedora-43-x86_64", "a >= %{gsub %{version} %. _}.%{sub abc 1 2}", "a >= 1_2_3.ab"),
    ],
)
def test_macros_are_the_chroots(chroot, written, expected):
    assert in_force(spec_text(f"{BR} {written}"), chroot) == [expected]


def test_a_languages_arches():
    text = spec_text(f"%ifarch %{{java_arches}}\n{BR} a\n%endif\n%ifarch %{{ldc_arches}}\n{BR} b\n%endif")
    assert in_force(text) == ["a", "b"]
    assert in_force(text, "fedora-43-i386") == ["b?"]


def test_a_switch_that_the_distribution_sets():
    text = spec_text(when("%{with ghc_prof}"))
    assert (in_force(text), in_force(text, "epel-9-x86_64")) == (["yes"], ["yes?"])


def test_gometa_brings_its_macros():
    assert in_force("%gometa -L -f\n" + spec_text(f"{BR} a")) == ["go-rpm-macros", "a"]


def test_the_builds_switches_and_macros():
    text = spec_text(
        "%bcond a 0\n%bcond b 1\n" + when("%{with a}", "a") + when("%{with b}", "b") + f"{BR} c%{{n}}"
    )
    assert in_force(text, with_options=("a",), without_options=("b",), macros={"n": "7"}) == ["a", "c7"]


UNKNOWNS = {
    "shell": (when("%(echo 1)"), ["yes?"]),
    "lua": (when("%{lua:print(0)}"), ["yes?"]),
    "macro-not-shipped": (when("0%{?zig_feature}"), ["yes?"]),
    "switch-never-declared": (when("%{with zig_docs}"), ["yes?"]),
    "defined-test": (when("%{undefined zig_arches}"), ["yes?"]),
    "arch-list-not-shipped": (f"%ifarch %{{zig_arches}}\n{BR} a\n%else\n{BR} b\n%endif", ["a?", "b?"]),
    "arch-named-beside-unknown": (f"%ifnarch %{{zig_arches}} x86_64\n{BR} a\n%endif", []),
    "or-true": (when("%(true) || 0%{?fedora}"), ["yes"]),
    "and-false": (when("!(%(true) && 0%{?rhel})"), ["yes"]),
    "or-false": (when("%(true) || 0"), ["yes?"]),
    "or-gives-no-value": (f'{BR} a%["%(id)" || "b"]', ['a%["%(id)" || "b"]?']),
    "true-elif-after-unknown": (f"%if %(true)\n{BR} a\n%elif 1\n{BR} b\n%else\n{BR} c\n%endif", ["a?", "b?"]),
    "defined-under-unknown": ("%global n 0\n%if %(true)\n%global n 1\n%endif\n" + when("%n"), ["yes?"]),
    "undefined-under-unknown": ("%global n 1\n%if %(true)\n%undefine n\n%endif\n" + when("0%{?n}"), ["yes?"]),
    "bcond-default": ("%bcond x %[%(true)]\n" + when("%{with x}"), ["yes?"]),
    "constraint": (f"{BR} a >= %(echo 1, 2) b", ["a >= %(echo 1, 2)?", "b"]),
    "guard": (
        f"%{{?zig_feature:{BR} a b}}\n{BR} c %{{?zig_feature:d >= 1}} e",
        ["a?", "b?", "c", "d >= 1?", "e"],
    ),
    "part-of-a-name": (f"{BR} a%{{?zig_feature:-b}}", ["a%{?}-b?"]),
    "set-by-lua": ('%global n 0\n%{lua:rpm.define("n 1")}\n' + when("%n"), ["yes?"]),
    "after-include": (
        "%include x.inc\n%bcond a 0\n" + when("%{with a}", "a") + when("%{with b}", "b"),
        ["b?"],
    ),
    "stand-in-for-distribution": (
        f"%{{!?_httpd_mmn:%global _httpd_mmn 0}}\n{BR} a = %_httpd_mmn",
        ["a = %{_httpd_mmn}?"],
    ),
    "mixed-types": (when('"1" == 1'), ["yes?"]),
    "bare-word": (when("x86_64 == x86_64"), ["yes?"]),
    "basename-of-a-folder": (f"{BR} a%{{basename:b/}}", ["a%{basename:b/}?"]),
    "dirname-with-two-slashes": (f"{BR} a%{{dirname:b//c}}", ["a%{dirname:b//c}?"]),
    "gsub-with-a-real-pattern": (f"{BR} a%{{gsub aaa (a*)*b c}}", ["a%{gsub aaa (a*)*b c}?"]),
    "other-distribution-is-false": (when("0%{?suse_version} || 0%{?flatpak} || 0%{?perl_bootstrap}"), []),
}


@pytest.mark.parametrize("case", UNKNOWNS)
def test_what_cannot_be_evaluated_is_unknown(case):
    body, expected = UNKNOWNS[case]
    assert in_force(spec_text(body)) == expected


def test_a_switch_settles_an_unknown_default():
    text = spec_text("%bcond x %[%(true)]\n" + when("%{with x}"))
    assert in_force(text, with_options=("x",)) == ["yes"]
    assert in_force(text, without_options=("x",)) == []


@pytest.mark.parametrize("chroot", [None, "opensuse-tumbleweed"])
def test_nothing_is_taken_from_the_host(chroot):
    body = (
        when("0%{?fedora}", "a") + when("0%{?suse_version}", "b") + f"%ifarch x86_64\n{BR} c\n%endif\n{BR} d"
    )
    spec = evaluated(spec_text(body), chroot)
    assert [each.active for each in spec.requirements] == [None, None, None, True]
    assert "the chroot is not known" in spec.requirements[0].unknown_because
    assert "--chroot" in spec.notes[-1]


def test_the_packages_tell_the_chroot():
    build = Build(packages=(Package("glibc", 0, "2.34", "1.el9", "aarch64"),))
    spec = evaluate_spec(SpecFile("demo.spec", spec_text(f"{BR} a%{{rhel}}%{{_isa}}")), build)
    assert spec.requirements[0].text == "a9(aarch-64)"


@pytest.mark.parametrize(
    "line", ["%include deps.inc", "%zig_setup", "%{lua:print('x')}", f"{BR} %(cat deps)"]
)
def test_a_line_that_may_add_requirements_is_named(line):
    spec = evaluated(spec_text(line))
    assert not spec.complete
    assert spec.notes[0].startswith("Line 6 ")


def test_unknown_macros_in_scripts_do_not_matter():
    spec = evaluated(
        spec_text("%{?systemd_requires}") + "%generate_buildrequires\n%zig_deps\n%build\n%zig_build\n"
    )
    assert (spec.complete, spec.generates_requirements, spec.release) == (True, True, "1.fc43")


def test_lines_and_conditions_are_kept():
    body = f"%global long a\\\nb\n%if 0%{{?rhel}}\n{BR} %{{name}}-el\n"
    body += f"%else\n%{{?_with_x:{BR} x >= 1}}\n{BR} y\n%endif"
    found = [
        (r.text, r.constraint, r.line, r.condition, r.active) for r in evaluated(spec_text(body)).requirements
    ]
    assert found == [
        ("demo-el", None, 9, "%if 0%{?rhel}", False),
        ("x >= 1", ">= 1", 11, "%else of %if 0%{?rhel} and %{?_with_x:...}", False),
        ("y", None, 12, "%else of %if 0%{?rhel}", True),
    ]


def test_names_in_a_rich_dependency():
    assert names_in("(perl(A::B) >= 1 or (c(x86-64) if d))") == ["perl(A::B)", "c(x86-64)", "d"]


def test_shell_and_lua_do_not_run(tmp_path):
    mark = tmp_path / "ran"
    evaluated(spec_text(f"%global a %(touch {mark})\n{BR} %a %{{lua:io.open('{mark}', 'w')}}"))
    assert not mark.exists()


DOUBLING = "".join(f"%KIND m{n + 1} %{{m{n}}}%{{m{n}}}\n" for n in range(50)) + f"{BR} %m50"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"%define a %a\n{BR} %a", "demo.spec:7: a macro calls itself"),
        ("%define a() %a %1\n%a x", "calls itself"),
        ("%define a %[((((((((%a))))))))]\n%a", "calls itself"),
        ("%define m0 x\n" + DOUBLING.replace("KIND", "define"), "limit of work"),
        ("%define m0 %{nil}\n" + DOUBLING.replace("KIND", "define"), "limit of work"),
        ("%define m0 x\n" + DOUBLING.replace("KIND", "global"), "limit of work"),
        ("%if 1", "demo.spec:6: `%if 1` has no %endif"),
        ("%endif", "demo.spec:6: %endif has no %if"),
        ("%if 1\n%else\n%elif 1\n%endif", "demo.spec:8: %elif comes after %else"),
        ("%if 1\n" * 65, "nest more than 64"),
        (f"{BR} %{{name", "demo.spec:6: a macro's bracket is never closed"),
        ("\n" * 100_000, "limit of 100,000 lines"),
        ("\0", "binary or UTF-16"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(body, message):
    with pytest.raises(BuildauditError, match=message):
        evaluated(spec_text(body))


def test_a_runaway_in_a_false_branch_is_harmless():
    assert in_force(spec_text("%define a %a\n" + when("0", "%a") + f"{BR} b")) == ["b"]


def test_other_text_is_no_spec():
    with pytest.raises(BuildauditError, match="is no spec"):
        evaluated("Dear reader,\nhello.\n")


@pytest.mark.parametrize("line", ["some words\n", "%unknown words\n"])
def test_much_other_text_is_no_spec_even_with_a_tag(line):
    with pytest.raises(BuildauditError, match="1,000 lines of its preamble are no tags"):
        evaluated("Name: a\n" + line * 90_000)


def test_a_long_preamble_of_tags_and_comments_is_a_spec():
    assert in_force(spec_text("# a\nSource12: a\nRequires(post): b\n" * 1100 + f"{BR} c")) == ["c"]


def test_size_limit(tmp_path):
    (tmp_path / "big.spec").write_bytes(b"#" * (MAX_SPEC_BYTES + 1))
    with pytest.raises(BuildauditError, match=r"limit of 4\.0 MiB"):
        read_spec_file(tmp_path / "big.spec")


def test_as_windows_saves_it(tmp_path):
    text = spec_text("%global long a\\\n b\n" + when("0%{?fedora} || \\\n 0", "a >= 1") + "# Andr\xe9")
    (tmp_path / "demo.spec").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1"))
    assert evaluated(read_spec_file(tmp_path / "demo.spec").text) == evaluated(text)


PIECES = [
    "%if ",
    "%elif ",
    "%else",
    "%endif",
    "%ifarch ",
    "%global a ",
    "%define b() ",
    "%undefine ",
    "%bcond ",
]
PIECES += [
    "%{",
    "%{?a:",
    "%{!?z:",
    "%(",
    "%[",
    "%{expand:",
    "%{quote:",
    "%{sub ",
    "%a",
    "%b ",
    "%1",
    "%{-f}",
    "%%",
]
PIECES += [
    *'})]("!?:\\-,#01 \n\n',
    "||",
    "&&",
    ">=",
    f"\n{BR} ",
    "x",
    "\U000f0000",
    "@0@",
    "\nBuildArch: noarch\n",
]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_a_result_or_a_message(body):
    text = spec_text(body)
    try:
        spec = evaluated(text)
    except BuildauditError as error:
        assert error.message.startswith("demo.spec:")
        return
    for each in spec.requirements:
        assert each.active is not None or each.unknown_because
        assert each.written is None or text.split("\n")[each.line - 1].startswith(
            each.written, each.column - 1
        )


LOGIC = st.recursive(
    st.sampled_from(["0", "1", "U", "!U", "2 > 1"]),
    lambda parts: st.tuples(
        st.sampled_from(["{} && {}", "{} || {}", "({} || {})", "!({} && {})"]), parts, parts
    ).map(lambda chosen: chosen[0].format(*chosen[1:])),
    max_leaves=6,
)


@given(LOGIC)
def test_a_known_answer_holds_whatever_the_unknown_is(expression):
    expander = Expander()
    unknown = expander.expand("%(true)")
    answer, *possible = (
        truth_of(expander.calculate(expression.replace("U", u))) for u in (unknown, "0", "1")
    )
    assert all(isinstance(each, bool) for each in possible)
    assert not isinstance(answer, bool) or possible == [answer, answer]
