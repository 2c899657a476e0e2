"""What a trial shows when its tests look the same, or a package was erased by force."""

from types import SimpleNamespace

import pytest

from buildaudit.audit.result import AuditedRequirement
from buildaudit.model.activity import Activity
from buildaudit.model.build import Build
from buildaudit.prove.outcomes import Referee
from buildaudit.prove.uses import Uses

MODULE = "/usr/share/perl5/Optional.pm"
REQUIRES = {"optional": {"optional"}, "codec": {"codec", "optional"}, "suite": {"suite", "codec", "optional"}}
ROOTS = SimpleNamespace(
    headers=SimpleNamespace(with_file_named_in=lambda *_: set()),
    pick=lambda names: (),
    packages=dict.fromkeys(REQUIRES),
    brings=REQUIRES.get,
)
GONE = frozenset(["optional"])


@pytest.fixture(autouse=True)
def srpm_without_requirements(monkeypatch):
    monkeypatch.setattr("buildaudit.prove.outcomes.read_rpm", lambda path: SimpleNamespace(requires=()))


def trial(check="+ make test", **activity):
    return SimpleNamespace(
        id="1",
        passed=True,
        rpms=[],
        srpms=[None],
        log=f"Executing(%check): /bin/sh\n{check}\n" if check else "",
        build=Build(activity=Activity(**activity)),
    )


def judged(uses, baseline, other=None, erased=frozenset()):
    return Referee([baseline, baseline], ROOTS, uses).judge(other or baseline, GONE, (), erased)


def line(verdict):
    return {"optional": AuditedRequirement(requirement="optional", name="optional", verdict=verdict)}


@pytest.mark.parametrize(
    ("in_check", "shown", "kind"),
    [
        ([MODULE], GONE, "changes-tests"),
        ([MODULE], frozenset(), "unproven"),
        (["/usr/bin/optional"], frozenset(), "changes-tests"),
        ([], GONE, "same"),
    ],
)
def test_equal_totals_clear_nothing_that_the_tests_opened(in_check, shown, kind):
    uses = Uses(
        watched=True, opened={"optional": [MODULE]}, opened_in_check={"optional": in_check}, shown=shown
    )
    outcome = judged(uses, trial(test_totals={"pass": 9}))
    assert outcome.kind == kind
    assert all(path in outcome.reason for path in in_check)


@pytest.mark.parametrize(
    ("printed", "kind"), [("# Optional missing", "unproven"), ("# skipping Optional", "changes-tests")]
)
def test_a_report_of_versions_is_no_lost_test(printed, kind):
    before, after = (trial(text, test_totals={"pass": 9}) for text in ("# Optional 1.2", printed))
    assert judged(Uses(watched=True), before, after).kind == kind


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("t/pod.t .... skipped: for releases", "t/pod.t .... skipped: Optional not installed", "same"),
        ("t/a.t ..\n1..0 # SKIP no\nskipped: no", "t/a.t ..\n1..0 # SKIP missing\nskipped: missing", "same"),
        ("ok 3 # SKIP for releases", "ok 3 # SKIP Optional is missing", "same"),
        ("t/pod.t .... skipped: for releases", "t/use.t .... skipped: no Optional", "changes-tests"),
        ("ok 3 # SKIP for releases", "ok 4 # SKIP no Optional", "changes-tests"),
        ("ok 3 - loads", "ok 3 # SKIP no Optional", "changes-tests"),
    ],
)
def test_a_test_that_is_skipped_either_way_is_unchanged(before, after, kind):
    before, after = (trial(text, test_totals={"pass": 9}) for text in (before, after))
    assert judged(Uses(watched=True), before, after).kind == kind


HARNESS = "t/a.t .. ok\n# Optional 1.2\nFiles=1, Tests=9, 0 wallclock secs\nbuildaudit-tap 9 1 77 50 t/a.t"


@pytest.mark.parametrize(
    ("opened", "both", "change", "kind"),
    [
        (MODULE, "", ("1.2", "missing"), "same"),
        (MODULE, "", ("tap 9 1", "tap 9 2"), "changes-tests"),
        (MODULE, "", (" 77 ", " 78 "), "unproven"),
        (MODULE, "", ("\nbuildaudit-tap 9 1 77 50 t/a.t", ""), "unproven"),
        (MODULE, "Files=1, Tests=9, 0 wallclock secs\n", ("", ""), "unproven"),
        (MODULE, "style is fine\n", ("style is fine\n", ""), "unproven"),
        ("/usr/share/optional/data", "", ("", ""), "unproven"),
        ("/usr/bin/optional", "", ("", ""), "changes-tests"),
    ],
)
def test_a_perl_module_can_go_if_every_assertion_is_the_same(opened, both, change, kind):
    uses = Uses(watched=True, opened_in_check={"optional": [opened]})
    texts = (both + HARNESS, (both + HARNESS).replace(*change))
    assert judged(uses, *(trial(text, test_totals={"pass": 9}) for text in texts)).kind == kind


@pytest.mark.parametrize(("after", "kind"), [("79 50", "same"), ("79 44", "unproven")])
def test_descriptions_that_vary_by_themselves_are_compared_by_length(after, kind):
    uses = Uses(watched=True, opened_in_check={"optional": [MODULE]})
    *baselines, other = (
        trial(HARNESS.replace("77 50", each), test_totals={"pass": 9}) for each in ("77 50", "78 50", after)
    )
    assert Referee(baselines, ROOTS, uses).judge(other, GONE, ()).kind == kind


def test_a_plug_in_that_the_sources_show_to_be_idle_can_go():
    uses = Uses(watched=True, opened_in_check={"optional": [MODULE]}, idle=GONE)
    assert judged(uses, trial(test_totals={"pass": 9})).kind == "same"


@pytest.mark.parametrize(
    ("suspected", "baseline", "kind"),
    [
        (line("used"), trial(test_totals={"pass": 9}), "unproven"),
        (line("unknown"), trial(test_totals={"pass": 9}), "unproven"),
        ({}, trial(test_totals={"pass": 9}), "same"),
        (line("used"), trial(), "unproven"),
        (line("unknown"), trial(), "same"),
        (line("used"), trial(check=""), "same"),
    ],
)
def test_where_no_files_are_seen_the_audit_speaks_for_them(suspected, baseline, kind):
    assert judged(Uses(suspected=suspected), baseline).kind == kind


@pytest.mark.parametrize(
    ("uses", "kind"),
    [
        (Uses(watched=True, opened={name: [MODULE] for name in REQUIRES}), "needed"),
        (Uses(suspected=line("used")), "needed"),
        (Uses(watched=True, opened={"optional": [MODULE]}), "changes-tests"),
    ],
)
def test_what_an_erased_package_breaks_in_another_is_not_the_effect_of_its_line(uses, kind):
    outcome = judged(uses, trial(test_totals={"pass": 9}), trial(test_totals={"pass": 8}), GONE)
    assert (outcome.kind, "through codec" in outcome.reason) == (kind, kind == "needed")


def test_a_line_that_was_opened_stays_where_its_removal_would_save_nothing():
    uses = Uses(watched=True, opened={"optional": [MODULE]})
    assert (judged(uses, trial()).kind, judged(uses, trial(), erased=GONE).kind) == ("same", "unproven")


def test_cut_lists_of_tests_prove_nothing():
    outcome = judged(Uses(watched=True), trial(cut=("tests",)))
    assert (outcome.kind, "limit" in outcome.reason) == ("unproven", True)
