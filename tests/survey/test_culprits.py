"""Which failures a survey puts together, which it keeps apart, and which update it names."""

import re

import pytest
from markdown_it import MarkdownIt

from buildaudit import api
from buildaudit.knowledge import symptom_rules
from buildaudit.model.settings import Settings
from buildaudit.render.views.culprit import bug_report
from buildaudit.survey import run
from tests.support.cli import buildaudit
from tests.support.copr import CHROOT, GOOD, FakeCopr
from tests.support.copr_logs import import_log
from tests.support.mass_rebuild import BASE, Rebuild, compiler, pytest_says, unresolved


@pytest.fixture
def rebuild(tmp_path, monkeypatch):
    # Starting workers would take most of the time.
    monkeypatch.setattr(run, "run_all", lambda _pool, job, items: ((item, job(item)) for item in items))
    return Rebuild(tmp_path)


def names(sources):
    return "".join(source.rpartition("/")[2] for source in sources)


def groups(survey):
    return [names(one.sources) + f"+{names(one.waiting)}" * bool(one.waiting) for one in survey.culprits]


def blamed(survey):
    return [(names(one.sources), one.update and one.update.name) for one in survey.culprits]


def implicit(name):
    return compiler(f"implicit declaration of function ‘{name}’ [-Wimplicit-function-declaration]")


def undefined(name):
    return "%build", f"+ make\n/usr/bin/ld: a.c:(.text+0x5): undefined reference to `{name}'"


def no_header(name):
    return "%build", f"+ make\na.c:1:10: fatal error: {name}: No such file or directory"


def script(text):
    return "%build", f"+ ./build\n{text}"


def cmake(text):
    return "%build", f"+ cmake .\nCMake Error at CMakeLists.txt:1 (a):\n  {text}\n\n"


def needs(what, by):
    return unresolved(
        f" Problem: conflicting requests\n  - nothing provides {what} needed by {by}-1-1.x86_64"
    )


def lacks(*wanted):
    return unresolved("\n".join(f"No matching package to install: '{each}'" for each in wanted))


@pytest.mark.parametrize(
    "rule", [*symptom_rules.SPECIFIC, *symptom_rules.DIAGNOSTICS], ids=lambda r: r.example
)
def test_each_rule_is_the_first_to_match_its_example(rule):
    among = symptom_rules.DIAGNOSTICS if rule.kind == "diagnostic" else symptom_rules.SPECIFIC
    assert next(each for each in among if re.search(each.pattern, rule.example)) is rule


def test_each_commonplace_error_has_its_example():
    examples = symptom_rules.COMMONPLACE | symptom_rules.SAYING_NOTHING
    assert all(re.search(pattern, example) for pattern, example in examples.items())


TOGETHER = {
    "a diagnostic": (implicit("exit"), implicit("read_table")),
    "a function of the C library": (implicit("inet_ntoa"), implicit("inet_ntoa"), implicit("strlen")),
    "C23": (
        compiler("‘bool’ cannot be defined via ‘typedef’"),
        compiler("cannot use keyword ‘false’ as enumeration constant"),
    ),
    "cstdint": (
        compiler("‘uint8_t’ does not name a type"),
        compiler("‘uint8_t’ has not been declared"),
        compiler("‘uint64_t’ was not declared in this scope"),
    ),
    "std": tuple(compiler(f"‘{name}’ is not a member of ‘std’") for name in ("sort", "sort", "find_if")),
    "an exception": (
        script("AttributeError: 'Fern' object has no attribute 'grow'. Did you mean: 'glow'?"),
        pytest_says("AttributeError: 'Fern' object has no attribute 'grow'"),
    ),
    "a Python project": (lacks("python3-Fern_Leaf"), lacks("python3dist(fern-leaf) >= 1")),
    "a symbol": (undefined("ENGINE_by_id"), implicit("ENGINE_by_id"), compiler("‘ENGINE_by_id’ undeclared")),
    "a module": (
        script("ModuleNotFoundError: No module named 'imp'"),
        pytest_says("ImportError: No module named 'imp'"),
    ),
    "an API": (
        pytest_says("AttributeError: module 'ast' has no attribute 'Str'"),
        script("ImportError: cannot import name 'Num' from 'ast' (/usr/lib64/python3.14/ast.py)"),
    ),
    "unittest": (
        pytest_says("AttributeError: 'A' object has no attribute 'assertEquals'"),
        pytest_says("AttributeError: 'B' object has no attribute 'failUnless'"),
    ),
    "a policy": (
        cmake("Policy CMP0026 may not be set to OLD behavior because this version"),
        cmake('Policy "CMP0026" is not set: Disallow use of the LOCATION target property.'),
    ),
    "a soname": (needs("libfern.so.1()(64bit)", "moss"), needs("libfern.so.1()(64bit)", "peat")),
    "too old": (lacks("fern-devel >= 2"), lacks("fern-devel >= 3")),
    "a tool": (script("tablegen: unrecognized option '--legacy'"),) * 2,
}
APART = {
    "diagnostics": (implicit("exit"), compiler("makes integer from pointer [-Wint-conversion]")),
    "APIs": (implicit("PyEval_CallObject"), implicit("exit")),
    "symbols": (undefined("fern_open"), undefined("moss_open"), undefined("main"), undefined("main")),
    "headers": (no_header("fern.h"), no_header("moss.h"), no_header("config.h"), no_header("config.h")),
    "modules": tuple(
        pytest_says(f"ImportError: No module named '{n}'") for n in ("imp", "cgi", "tests", "tests")
    ),
    "policies": (
        cmake("Policy CMP0026 may not be set to OLD"),
        cmake("Policy CMP0037 may not be set to OLD"),
    ),
    "syntax": (compiler("expected ‘;’ before ‘int’"),) * 2,
    "variables": (compiler("‘i’ undeclared (first use in this function)"),) * 2,
    "tests": (pytest_says("assert 1 == 2"),) * 2,
    "exceptions": (script("SyntaxError: invalid syntax"), pytest_says("RecursionError: too deep")) * 2,
    "std's members": (undefined("std::vector<A>::at(int)"), undefined("std::vector<B>::clear()")),
    "Pythons": (lacks("python2-fern"), lacks("python3-fern")),
    "crashes": (script("/bin/sh: line 1: 812 Segmentation fault (core dumped) ./gen"),) * 2,
    "no cause": (script(""),) * 2,
    "network": (script("curl: (6) Could not resolve host: example.org"),) * 2,
    "bounds": (lacks("fern-devel >= 3"), lacks("fern-devel < 2"), lacks("fern-devel >= 3", "moss")),
    "stale modules": (
        needs("python(abi) = 3.13", "python3-fern"),
        needs("python(abi) = 3.13", "python3-moss"),
    ),
}


@pytest.mark.parametrize("case", [*TOGETHER, *APART])
def test_only_what_one_fix_would_mend_is_together(rebuild, case):
    failures = (TOGETHER | APART)[case]
    for name, failure in zip("abcd", failures, strict=False):
        rebuild.add(name, failure)
    survey = rebuild.survey(before=False)
    assert survey.outcomes["failure"] == len(failures)
    assert len(survey.culprits) == (1 if case in TOGETHER else len(failures))


def test_waiting_builds_count_for_the_end_of_their_chain(rebuild):
    rebuild.add("a", no_header("fern.h")).add("b", no_header("fern.h"))
    rebuild.add("c", implicit("exit"), package="python-moss")
    rebuild.add("d", needs("python(abi) = 3.13", "python3-moss"), package="peat")
    rebuild.add("e", lacks("pkgconfig(peat)")).add("f", lacks("peat-devel", "a"))
    survey = rebuild.survey(before=False)
    assert (groups(survey), [one.mends for one in survey.culprits]) == (["c+def", "ab+f"], [3, 2])
    assert [names(row.waits_for) for row in survey.builds] == ["", "", "", "c", "d", "da"]


def test_a_conflict_waits_for_what_holds_the_old_version(rebuild):
    rebuild.add("a", implicit("exit"), package="python-moss")
    said = """\
 Problem: package python3-moss-1-1.noarch from f requires python(abi) = 3.13, but none of the providers can be installed
  - cannot install both python3-3.13.1-1.x86_64 from f and python3-3.14.0-1.x86_64 from copr"""  # noqa: E501
    assert groups(rebuild.add("b", unresolved(said)).survey(before=False)) == ["a+b"]


@pytest.mark.parametrize(
    ("package", "failure"),
    [
        ("fern", lacks("fern >= 2")),
        ("fern", lacks("fern", "moss")),
        ("fern-tools", lacks("fern-devel")),
        ("fern", needs("libfern.so.0()(64bit)", "moss")),
    ],
)
def test_no_build_waits_for_one_that_would_not_mend_it(rebuild, package, failure):
    survey = rebuild.add("a", implicit("exit"), package=package).add("b", failure).survey(before=False)
    assert sorted(groups(survey)) == ["a", "b"]


def test_builds_that_wait_for_each_other_are_culprits(rebuild):
    survey = rebuild.add("a", lacks("b")).add("b", lacks("a")).add("c", lacks("a-devel")).survey()
    assert groups(survey) == ["a+c", "b"]


def test_what_broke_and_what_was_mended(rebuild):
    bad = implicit("exit")
    rebuild.add("a", bad).add("b", None, was=bad).add("c", bad, was=bad).add("d", None)
    rebuild.write("after", "e", "e", bad, BASE)
    rebuild.write("before", "f", "f", None, BASE)
    found = rebuild.survey().before
    lists = (found.newly_broken, found.mended, found.still_broken, found.not_compared, found.not_rebuilt)
    assert [*map(names, lists)] == ["a", "b", "c", "e", "f"]


def test_an_update_that_all_have_is_named_only_where_the_error_points_at_it(rebuild):
    everywhere = {"gcc": ("14.2", "15.1"), "python3": ("3.12.1", "3.13.0"), "bash": ("5", "6")}
    rebuild.everywhere = everywhere | {"cmake": ("3.31", "4.0"), "openssl-devel": ("3.2", "3.5")}
    rebuild.add("a", implicit("exit")).add("b", implicit("read_table")).add("c", implicit("strlen"))
    rebuild.add("d", pytest_says("ModuleNotFoundError: No module named 'cgi'"))
    rebuild.add("e", cmake("Compatibility with CMake < 3.5 has been removed from CMake."))
    rebuild.add("f", implicit("PyEval_CallObject")).add("g", no_header("openssl/engine.h"))
    rebuild.add("h", pytest_says("assert 1 == 2")).add("i", no_header("fern.h")).add("j", no_header("fern.h"))
    assert dict(blamed(rebuild.add("z", None).survey())) == {
        **{"abc": "gcc", "d": "python3", "e": "cmake", "f": "python3", "g": "openssl-devel"},
        **{"h": None, "ij": None},
    }


def test_one_release_of_a_library_is_one_culprit_beside_a_new_compiler(rebuild):
    rebuild.everywhere = {"gcc": ("14.2", "15.1")}
    fern = {"libfern": ("1", "2"), "libfern-devel": ("1", "2")}
    rebuild.add("a", implicit("fernOpen"), fern).add("b", undefined("fern_close"), fern)
    rebuild.add("c", no_header("fern/old.h"), fern).add("d", implicit("exit"), fern).add("z", None, fern)
    assert blamed(rebuild.survey()) == [("abc", "libfern"), ("d", "gcc")]


@pytest.mark.parametrize(("new", "update"), [("3.24.2", "gcc"), ("3.26.0", "fern-devel")])
def test_a_patch_release_of_a_library_does_not_outweigh_a_new_compiler(rebuild, new, update):
    rebuild.everywhere = {"gcc": ("13.2", "14.1"), "fern-devel": ("3.24.1", new)}
    said = "passing argument 1 of ‘fern_show’ from incompatible pointer type [-Wincompatible-pointer-types]"
    rebuild.add("a", compiler(said)).add("b", compiler(said)).add("z", None)
    assert blamed(rebuild.survey()) == [("ab", update)]


@pytest.mark.parametrize(
    "said",
    [
        "a.cc:3:1: error: use of deleted function ‘{library}::Leaf::Leaf({name}&)’",
        "/usr/include/{library}/base.h:3:1: error: passing ‘const {name}’ as ‘this’ discards qualifiers",
        "/usr/include/{library}/base.h:3:1: error: static assertion failed: cannot format it",
    ],
)
def test_an_unknown_diagnostic_goes_with_the_updated_library_that_it_names(rebuild, said):
    rebuild.everywhere = {"gcc": ("14.2", "15.1")}
    for name, library in zip("abc", ("fern", "fern", "moss"), strict=True):
        failure = "%build", "+ make\n" + said.format(library=library, name=name)
        rebuild.add(name, failure, {f"{library}-devel": ("10.2", "11.0")})
    assert blamed(rebuild.add("z", None).survey()) == [("ab", "fern-devel"), ("c", "moss-devel")]


def test_the_program_that_stopped_is_not_blamed_for_being_named(rebuild):
    rebuild.everywhere = {"gcc": ("14.2", "15.1"), "python3": ("3.13.1", "3.14.0")}
    for name in "ab":
        rebuild.add(name, script("error: command '/usr/bin/gcc' failed with exit code 1"))
    assert blamed(rebuild.add("z", None).survey()) == [("a", None), ("b", None)]


def test_without_a_new_compiler_one_diagnostic_is_not_one_culprit(rebuild):
    rebuild.everywhere = {"bash": ("5", "6")}
    rebuild.add("a", implicit("open_it"), {"fern-devel": ("1", "2")})
    rebuild.add("b", implicit("shut_it"), {"moss-devel": ("1", "2")}).add("z", None)
    survey = rebuild.survey()
    assert blamed(survey) == [("a", None), ("b", None)]
    assert [one.suspects[0].name for one in survey.culprits] == ["fern-devel", "moss-devel"]


def test_a_new_compiler_explains_a_diagnostic_that_no_rule_knows(rebuild):
    rebuild.everywhere = {"gcc": ("15.2", "16.1"), "bash": ("5", "6")}
    for name in "ab":
        rebuild.add(name, compiler(f"jump into the scope of ‘{name}’ is no longer allowed"))
    assert blamed(rebuild.survey()) == [("ab", "gcc")]
    assert len(rebuild.survey(before=False).culprits) == 2


@pytest.mark.parametrize(("rare", "update"), [(["fern"], "fern"), (["fern", "moss"], None), ([], None)])
def test_an_update_that_the_passing_builds_lack_must_be_the_only_one(rebuild, rare, update):
    rebuild.everywhere = {"bash": ("5", "6")}
    for name in "ab":
        rebuild.add(name, undefined("decode_frame"), dict.fromkeys(rare, ("1", "2")))
    (culprit,) = rebuild.add("z", None).survey().culprits
    assert (culprit.update and culprit.update.name) == update
    assert [one.name for one in culprit.suspects] == ([] if update else rare)


def test_a_slight_update_of_the_compiler_does_not_outweigh_new_headers(rebuild):
    rebuild.everywhere = {"gcc": ("15.1", "15.2")}
    for name in "ab":
        failure = compiler(f"initialization of ‘{name}’ from a pointer [-Wincompatible-pointer-types]")
        rebuild.add(name, failure, {"kernel-devel": ("6.14", "6.15")})
    (culprit,) = rebuild.add("z", None).survey().culprits
    assert (culprit.update, [one.name for one in culprit.suspects]) == (None, ["gcc", "kernel-devel"])


def test_a_package_that_was_itself_updated_is_no_witness(rebuild):
    rebuild.everywhere = {"gcc": ("14.2", "15.1")}
    assert blamed(rebuild.add("a", implicit("exit"), version="2").survey()) == [("a", None)]


def test_a_broken_dependency_goes_back_to_its_provider_or_to_what_needs_it(rebuild):
    fern = {"libfern": ("1", "2")}
    rebuild.add("a", needs("libfern.so.1()(64bit)", "moss"), fern).add("z", None, fern)
    rebuild.add("b", lacks("peat-devel"), {"peat-devel": ("1", None)})
    rebuild.add("c", lacks("libfern >= 3"), fern).add("d", needs("gone", "reed"), {"reed": ("0.9", "1")})
    assert dict(blamed(rebuild.survey())) == {"a": "libfern", "b": "peat-devel", "c": None, "d": "reed"}


def test_log_text_stays_text_in_a_bug_report(rebuild):
    words = "<b>@all</b> [a](http://example.org) ``` #12 | **x**"
    survey = rebuild.add("a", compiler(words)).survey()
    report = bug_report(survey.culprits[0], {row.source: row for row in survey.builds})
    page = MarkdownIt("gfm-like").render(report)
    assert page.count("&lt;b&gt;@all") == 3
    assert not re.search("<b>|<a |<strong>x", page)


def test_the_command_and_the_api_give_a_report_for_each_culprit(rebuild):
    rebuild.everywhere = {"gcc": ("14.2", "15.1")}
    after, before = rebuild.add("a", implicit("exit")).folder / "after", rebuild.folder / "before"
    (culprit,) = buildaudit("survey", after, "--before", before, "--format", "json").json["culprits"]
    assert "gcc 14.2-1 → 15.1-1" in culprit["report"]
    assert api.survey(after, Settings(), before=before).culprits[0].report == culprit["report"]
    assert "## Error -Wimplicit" in buildaudit("survey", after, "--before", before, "-s", "reports").out


def test_a_failed_import_counts_once_and_not_for_each_chroot(rebuild, monkeypatch):
    with FakeCopr().running() as copr:
        monkeypatch.setenv("BUILDAUDIT_COPR_URL", copr.url)
        for number, package in enumerate(("one", "two"), 1):
            job = copr.add(number, {CHROOT: GOOD, "lab-2-x86_64": GOOD}, package=package)
            copr.fail_import(job, import_log(number, "OSError: the disk is gone"))
        survey = api.survey("copr:packager/tools")
    assert (survey.outcomes["failure"], len(survey.builds)) == (2, 2)
