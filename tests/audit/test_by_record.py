import pytest

from buildaudit.model.recording import Recording
from tests.support.audits import spec_with
from tests.support.sources import SITE, audit_with, line_of, recording

TESTS = {"build": "+ python3 setup.py build", "check": "+ pytest"}


@pytest.mark.parametrize(
    ("package", "record", "verdict", "basis"),
    [
        ("python3-dice", recording({"python3-dice": f"{SITE}/rolling/__init__.py"}), "used", "record"),
        (
            "python3-dice",
            recording({"python3-dice": f"{SITE}/dice-1.dist-info/METADATA"}),
            "no-evidence",
            "record",
        ),
        ("python3-dice", recording(), "no-evidence", "record"),
        ("python3-dice", recording(unseen={"python3-dice": f"{SITE}/rolling/__init__.py"}), "unknown", "log"),
        ("python3-dice", Recording(problem="the file system keeps no access times"), "unknown", "log"),
        ("docbook-style-xsl", recording(), "no-evidence", "record"),
        ("zlib-devel", recording(unseen={"zlib-devel": "/usr/lib64/libz.so"}), "no-evidence", "record"),
        ("zlib-devel", recording({"zlib-devel": "/usr/lib64/pkgconfig/zlib.pc"}), "unknown", "record"),
        ("widget-rpm-macros", recording(), "unknown", "log"),
    ],
)
def test_by_the_record_alone(audit_sources, package, record, verdict, basis):
    (line,) = audit_sources([package], None, **TESTS, record=record).requirements
    assert (line.verdict, line.basis) == (verdict, basis)


def test_the_record_tells_which_packages_hold_macros(tmp_path):
    record = recording(unseen={"widget": "/usr/lib/rpm/macros.d/macros.widget"})
    spec = spec_with("widget", "%global a %{_widgetdir}")
    (line,) = audit_with(
        tmp_path, None, ["widget"], None, build="+ make", record=record, spec=spec
    ).requirements
    assert (line.verdict, line.reason) == ("unknown", "it may be what defines %_widgetdir")


def test_what_a_probe_opened_is_not_used(audit_sources):
    record = recording({"zlib-devel": "/usr/include/zlib.h"})
    audit = audit_sources(["zlib-devel"], None, build="checking for zlib.h... yes", record=record)
    assert audit.requirements[0].verdict == "unknown"


@pytest.mark.parametrize(
    ("files", "output", "verdict"),
    [
        (None, "checking for setfacl... /usr/bin/setfacl", "unknown"),
        ({"Makefile": "all:\n\t@command -v setfacl && touch a"}, "", "unknown"),
        ({"Makefile": "all:\n\t@for p in setfacl a; do which $$p; done"}, "", "unknown"),
        ({"Makefile": "other:\n\t@setfacl a"}, "", "no-evidence"),
    ],
)
def test_a_file_that_is_only_tested_for_is_never_opened(audit_sources, files, output, verdict):
    audit = audit_sources(["acl"], files, build=f"+ make\n{output}", record=recording())
    assert audit.requirements[0].verdict == verdict


def test_the_record_overrules_an_import_that_was_never_reached(audit_sources):
    files = {"tests/test_a.py": "def helper():\n    import rolling"}
    assert audit_sources(["python3-dice"], files, **TESTS).requirements[0].verdict == "used"
    assert audit_sources(["python3-dice"], files, **TESTS, record=recording()).requirements[0].is_candidate


def test_a_plugin_that_loads_itself_does_not_make_its_bringer_a_carrier(audit_sources):
    record = recording({"python3-hook": f"{SITE}/hook/__init__.py"})
    for code, replacement in (("", ()), ("import hook", ("python3-hook",))):
        audit = audit_sources(["python3-mock"], {"tests/test_a.py": code}, **TESTS, record=record)
        line = line_of(audit, "python3-mock")
        assert (line.verdict, line.replace_with) == ("no-evidence", replacement)


def test_an_unused_line_of_the_base_is_no_candidate(audit_sources):
    audit = audit_sources([], None, build="+ make", record=recording(), spec=spec_with("bash"))
    assert [(each.verdict, each.is_candidate) for each in audit.requirements] == [("no-evidence", False)]
    assert [finding.code for finding in audit.findings] == ["in-base"]


@pytest.mark.parametrize(
    ("test", "result", "verdict"),
    [
        ('eval "use Dice::Roll";', "skipped: for authors", "no-evidence"),
        ('eval "use Dice::Roll";', "ok", "used"),
        ("use Dice::Roll;", "skipped: for authors", "used"),
    ],
)
def test_what_a_skipped_test_can_do_without_is_opened_to_no_effect(audit_sources, test, result, verdict):
    audit = audit_sources(
        ["perl-Dice-Roll"],
        {
            "Makefile.PL": "",
            "t/a.t": f"{test}\nplan skip_all => 'for authors' unless $ENV{{AUTHOR_TESTING}};",
        },
        build="+ perl Makefile.PL\nWriting Makefile for A\n+ make",
        check=f"+ make test\nt/a.t .. {result}",
        record=recording({"perl-Dice-Roll": "/usr/share/perl5/vendor_perl/Dice/Roll.pm"}),
    )
    assert audit.requirements[0].verdict == verdict
