import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st

from buildaudit.errors import BuildauditError
from tests.support.logs import Row, call, codes, collapsed, installed, nevras, parse, root_log, table

MANAGERS = ("yum", "dnf4", "dnf5")
BUILDDEP = ["/usr/bin/dnf", "builddep", "/builddir/build/SRPMS/a-1-1.src.rpm"]
rows = st.builds(
    Row,
    name=st.from_regex(r"[a-zA-Z][a-z0-9_.+-]{0,50}[a-z0-9+]", fullmatch=True),
    evr=st.from_regex(r"([1-9]:)?[0-9][a-z0-9.~^+]{0,30}-[0-9][a-z0-9._]{0,15}", fullmatch=True),
    arch=st.sampled_from(["noarch", "x86_64", "i686", "aarch64", "ppc64le", "s390x", "armv7hl", "riscv64"]),
    repo=st.from_regex(r"@?[a-z][a-z0-9_:.-]{0,70}", fullmatch=True),
    kib=st.integers(0, 999),
)


@limits(max_examples=60)
@given(
    st.sampled_from(MANAGERS),
    st.lists(rows, min_size=1, max_size=8, unique_by=lambda row: row.name),
    st.tuples(*[st.integers(1, 40)] * 4),
    st.booleans(),
    st.booleans(),
)
def test_any_table_at_any_width(manager, rows, widths, in_root_log, flat):
    log = installed(manager, rows, widths=widths)
    log = root_log(call(BUILDDEP, log)) if in_root_log else log
    build = parse(collapsed(log) if flat else log)
    size = "installed_size" if manager == "dnf5" else "download_size"
    found = {Row(one.name, one.evr, one.arch, one.repo, getattr(one, size) // 1024) for one in build.packages}
    assert found == set(rows)
    assert build.package_manager == manager
    assert "count-mismatch" not in codes(build)


@pytest.mark.parametrize(("manager", "sizes"), [("dnf4", (10240, None)), ("dnf5", (None, 10240))])
def test_the_two_kinds_of_size_are_kept_apart(manager, sizes):
    (package,) = parse(installed(manager, [Row("a", "0:1-1")])).packages
    assert (package.download_size, package.installed_size, package.nevra) == (*sizes, "a-1-1.x86_64")


def test_every_kind_of_section():
    first = installed("dnf4", [Row(name) for name in ("old", "up", "down", "gone")])
    sections = {
        "Installing": [Row("asked"), "     replacing  old.x86_64 1-1"],
        "Upgrading": [Row("up", "2-1", "noarch")],
        "Installing dependencies": [" tiny noarch 1-1 base 123  "],
        "Installing weak dependencies": [Row("weak")],
        "Downgrading": [Row("down", "0.9-1")],
        "Removing dependent packages": [Row("gone")],
        "Skipping packages with broken dependencies": [Row("skipped")],
        "Enabling module streams": [" perl   5.26"],
        "Installing Groups": [" Buildsystem building group"],
    }
    summary = ["Install 3 Packages", "Upgrade 1 Package", "Remove 1 Package", "Downgrade 1 Package"]
    build = parse(first + table("dnf4", sections, [*summary, "Skip 1 Package"]) + "Complete!\n")
    assert [(one.nevra, one.direct, one.weak) for one in build.packages] == [
        ("asked-1-1.x86_64", True, False),
        ("down-0.9-1.x86_64", True, False),
        ("tiny-1-1.noarch", False, False),
        ("up-2-1.noarch", True, False),
        ("weak-1-1.x86_64", False, True),
    ]
    assert build.packages[2].download_size == 123
    assert "count-mismatch" not in codes(build)


def test_a_dnf5_upgrade_leaves_the_other_half_of_a_multilib_pair():
    first = installed("dnf5", [Row("z"), Row("z", arch="i686")])
    sections = {"Upgrading": [Row("z", "2-1"), "   replacing z x86_64 1-1 <unknown> 1.0 KiB"]}
    second = table("dnf5", sections, [" Upgrading: 1 package", " Replacing: 1 package"])
    assert nevras(parse(f"{first}{second}Complete!\n")) == ["z-1-1.i686", "z-2-1.x86_64"]


@pytest.mark.parametrize(("first_step", "direct"), [("", None), ("  Preparing  :  1/1\n", True)])
def test_dnf_1_does_not_say_what_was_asked_for(first_step, direct):
    log = installed("dnf4", [Row("a")]).replace("Complete!", f"{first_step}  Verifying  : a  1/1\nComplete!")
    assert parse(log).packages[0].direct is direct


def test_standard_error_between_rows():
    sections = {"Installing": [Row("a"), "Total size of inbound packages is 1 MiB.", Row("b")]}
    log = table(
        "dnf5", sections, ["After this operation, 2 MiB extra will be used.", " Installing: 2 packages"]
    )
    build = parse(log + "Complete!\n")
    assert [package.name for package in build.packages] == ["a", "b"]
    assert "count-mismatch" not in codes(build)


def test_a_count_that_differs_from_the_summary_is_reported():
    build = parse(
        table("yum", {"Installing": [Row("bash")]}, ["Install 1 Package (+2 Dependent packages)"])
        + "Complete!"
    )
    (note,) = (note for note in build.notes if note.code == "count-mismatch")
    assert note.message == "The table at some.log:5 has 1 row to install, but its summary says 3."
    assert not build.packages_complete


def test_a_plan_that_failed_is_not_installed_and_its_retry_counts_once():
    plan = table("dnf4", {"Installing": [Row("a")]}, ["Install 1 Package"])
    failed = call(BUILDDEP, plan + "Error: Error downloading packages", code=1)
    build = parse(root_log(failed))
    assert (build.outcome, build.packages) == ("failure", ())
    assert "transaction-unfinished" in codes(build)
    retried = parse(root_log(failed, call(BUILDDEP, installed("dnf4", [Row("a", "2-1")]))))
    assert (retried.outcome, nevras(retried)) == ("incomplete", ["a-2-1.x86_64"])


def test_cut_cells_are_mended_from_progress_lines_or_reported():
    rows = [Row("a", "0:1.2-3.f"), Row("b", "0:10.20-3.f"), *(Row(name, "0:1-1.fc43") for name in "cde")]
    progress = "[1/5] a-0:1.2-3.fc43.x86_64 100% | 1.0 KiB/s\n[2/5] b-0:10.20-3.fc4 100% | 1.0 KiB/s\nRunning"
    build = parse(installed("dnf5", rows).replace("Running", progress))
    assert nevras(build)[0] == "a-1.2-3.fc43.x86_64"
    assert next(note for note in build.notes if note.code == "versions-cut").message.endswith("that of b.")


def test_a_translated_table_is_refused_with_the_cause():
    with pytest.raises(BuildauditError) as refusal:
        parse("Abhängigkeiten sind aufgelöst.\nInstallieren:\n gcc x86_64 14-1 base 34 M\nFertig.\n")
    assert "LC_ALL" in refusal.value.hint


def test_a_table_right_behind_its_command_is_not_taken_for_a_cut_one():
    log = """\
Executing command: ['/usr/bin/dnf5', 'install', '--installroot', '/r/root/', 'bash'] with env {}
Repositories loaded.
Package Arch Version Repository Size
Installing:
 bash noarch 0:1-1 os 2.0 B
Transaction Summary:
 Installing: 1 package
Running transaction
Complete!
Child return code was: 0
"""
    assert [(each.name, each.stage) for each in parse(log).packages] == [("bash", "base")]


FRENCH = {
    "dnf4": "{rule}\n Paquet Arch Version Dépôt Taille\n{rule}\n{rows}\nRésumé\n{rule}\n{counts}",
    "dnf5": "Paquet Arch Version Dépôt Taille\n{rows}\nRésumé :\n{counts}",
}


def in_french(manager="dnf4", counts="Installer  2 Paquets\n", ending="Start: rpmbuild a-1-1.src.rpm\n"):
    size = "9,5 KiB" if manager == "dnf5" else "9.5 k"
    rows = f"Installation:\n gcc x86_64 14-1 base {size}\nDépendances:\n cpp x86_64 14-1 base {size}\n"
    return parse(
        "Start: build setup for a-1-1.src.rpm\n"
        + FRENCH[manager].format(rule="=" * 80, rows=rows, counts=counts)
        + f"\nTaille totale : 19 k\nFinish: build setup for a-1-1.src.rpm\n{ending}"
    )


@pytest.mark.parametrize("manager", FRENCH)
def test_a_translated_table_in_a_build_is_read_by_its_structure(manager):
    build = in_french(manager)
    assert [(each.name, each.stage, each.direct) for each in build.packages] == [
        ("cpp", "static", False),
        ("gcc", "static", True),
    ]
    assert "table-translated" in codes(build)


def test_a_translated_table_of_several_actions_is_left_out_with_the_cure():
    build = in_french(counts="Installer  1 Paquet\nSupprimer  1 Paquet\n")
    assert (build.packages, build.packages_complete) == ((), False)
    assert "LC_ALL=C" in next(note.message for note in build.notes if note.code == "table-translated")


def test_a_translated_transaction_that_failed_installs_nothing():
    assert in_french(ending="ERROR: Exception(a-1-1.src.rpm) Config(c) 0 minutes 1 seconds\n").packages == ()


def test_a_table_that_is_translated_in_part():
    log = (
        installed("dnf4", [Row("gcc")])
        .replace("Transaction Summary", "Bilan")
        .replace("Install  1", "Pose 1")
    )
    ending = "\nFini.\nExecuting(%prep): /bin/sh -e /a\n+ umask 022\n"
    build = parse("$ dnf builddep a.spec\n" + log.partition("Running")[0] + ending)
    assert (nevras(build), "table-translated" in codes(build)) == (["gcc-1-1.x86_64"], True)
