"""`prove` with real podman, rpm and rpmbuild."""

import itertools
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from buildaudit.rebuild.trials import load_trial
from buildaudit.rpmfile import read_rpm
from tests.support.cli import buildaudit
from tests.support.distro.fixtures import lab_result, make_srpm
from tests.support.distro.repackage import check
from tests.support.rpms import Rpm, make_repo
from tests.support.server import serve_folder
from tests.support.trials import changing_world, data, demo_spec, result_folder, tool

pytestmark = pytest.mark.builds


def proved(*words):
    ran = buildaudit("prove", *words, "--format", "json")
    assert ran.status == 0, ran.err
    return ran.json


def results(proof):
    return {row["requirement"]: row["result"] for row in proof["requirements"]}


def row(proof, requirement):
    return next(row for row in proof["requirements"] if row["requirement"] == requirement)


def apply_patch(folder, patch):
    subprocess.run(["git", "apply", "-"], cwd=folder, input=patch.encode(), check=True)


def payload(rpm):
    header = read_rpm(rpm)
    return header.files, header.requires, header.provides


def assert_patched_spec_builds_the_same(proof, folder, distro, tmp_path):
    """By another road than the trials took: dnf resolves the patched spec from the repo."""
    apply_patch(folder, proof["patch"])
    words = ["--spec", folder / proof["spec"], "--chroot", "lab-1-x86_64", *distro.options()]
    ran = buildaudit("reproduce", *folder.glob("*.src.rpm"), *words, "--out", tmp_path / "kit", "--run")
    assert ran.status == 0, ran.err
    name, baseline = "truth-1.0-1.lab1.x86_64.rpm", tmp_path / "work/trials" / proof["trials"][0]["id"]
    assert payload(tmp_path / "kit/results" / name) == payload(baseline / name)
    installed = (tmp_path / "kit/results/installed_pkgs.log").read_text()
    assert not [package for package in proof["savings"]["packages"] if f"\n{package}-" in f"\n{installed}"]


@pytest.fixture
def demo(distro, tmp_path):
    """The words that prove a spec from its SRPM alone, with `rpms` in a repo beside the distribution."""

    def words(spec, *rpms):
        options = distro.options(extra=make_repo(tmp_path / "extra", rpms))
        return [make_srpm(tmp_path, spec), "--chroot", "lab-1-x86_64", *options]

    return words


@pytest.mark.both_hosts
def test_every_line_of_truth_gets_the_right_advice(distro, tmp_path):
    folder = lab_result("dnf4-rebuild", tmp_path)
    before = (folder / "truth.spec").read_text()
    proof = proved(folder, *distro.options(decoys=True), "--work", tmp_path / "work")
    assert results(proof) == {
        "gcc": "needed",
        "make": "needed",
        "pkgconfig(expat)": "needed",
        "libyaml-devel": "removable",
        "bzip2-devel": "removable",
        "libpng-devel": "replace",
        "xz-devel": "needed",
        "lzo-devel": "changes-output",
        "m4": "needed",
        "bc": "removable",
        "sed": "redundant",
    }
    assert row(proof, "libpng-devel")["replace_with"] == ["zlib-devel"]
    assert "m4 not found" in row(proof, "m4")["reason"]
    assert row(proof, "lzo-devel")["differences"][0]["subject"] == "/usr/bin/truth"
    assert [name for name in results(proof) if not row(proof, name)["tried"]] == [
        "gcc",
        "make",
        "pkgconfig(expat)",
        "xz-devel",
    ]
    assert proof["savings"]["packages"] == ["bc", "bzip2-devel", "libpng-devel", "libyaml-devel"]
    assert (proof["chroot"], proof["arch"]) == ("lab-1-x86_64", "x86_64")
    assert (folder / "truth.spec").read_text() == before

    text = buildaudit(
        "prove", folder, *distro.options(decoys=True), "--work", tmp_path / "work", "--exit-code"
    )
    assert "4 of 11 BuildRequires can go and 1 can be replaced, verified together." in text.out
    assert f"0, and {proof['builds']} saved by an earlier run" in text.out
    assert text.status == 1
    assert_patched_spec_builds_the_same(proof, folder, distro, tmp_path)


def test_two_routes_to_one_package_do_not_both_go(distro, tmp_path):
    folder = lab_result("dnf5-unbreq-joint", tmp_path)
    proof = proved(folder, *distro.options(), "--work", tmp_path / "work", "--try-all")
    assert (results(proof)["xz-devel"], row(proof, "gcc")["tried"]) == ("changes-output", True)
    assert row(proof, "libpng-devel")["replace_with"] == ["zlib-devel"]
    assert results(proof)["minizip-devel"] == "removable"
    assert_patched_spec_builds_the_same(proof, folder, distro, tmp_path)


def test_a_skipped_test_keeps_its_line_even_if_nothing_says_so(demo):
    script = """\
if command -v linter >/dev/null; then linter; fi
sh -c 'mute 2>/dev/null; true'
"""
    spec = demo_spec("linter", "mute", "idle", build="sh -c 'mute 2>/dev/null; true'", check=script)
    proof = proved(*demo(spec, tool("linter", "echo style is fine"), tool("mute"), tool("idle")))
    assert results(proof) == {"linter": "changes-tests", "mute": "changes-tests", "idle": "removable"}
    assert "/usr/bin/mute" in row(proof, "mute")["reason"]


@pytest.mark.both_hosts
def test_equal_totals_clear_only_what_the_tests_did_not_load(demo):
    metadata = "/usr/lib/python3/site-packages/listed-1.dist-info/METADATA"
    run = f"cat /usr/share/plugin/data {metadata} >/dev/null 2>&1; echo t/all.t .... ok"
    # It runs after %check, and finds nothing.
    generator = {
        "/usr/lib/rpm/fileattrs/late.attr": "%__late_requires /bin/sh /usr/share/late/find\n%__late_path .\n",
        "/usr/share/late/find": "cat >/dev/null\n",
    }
    rpms = [tool("runner", run), data("plugin"), Rpm("listed", files={metadata: "Name: listed\n"})]
    spec = demo_spec("runner", "plugin", "listed", "late", check="runner")
    proof = proved(*demo(spec, *rpms, Rpm("late", files=generator)))
    assert results(proof) == {
        "runner": "needed",
        "plugin": "unproven",
        "listed": "removable",
        "late": "removable",
    }
    assert "%check opened /usr/share/plugin/data" in row(proof, "plugin")["reason"]


def test_a_skip_that_the_summary_of_perls_harness_hides_is_seen(demo):
    run = """\
mkdir -p $PERL_TEST_HARNESS_DUMP_TAP/t
{
cat /usr/share/perl5/Fast.pm >/dev/null && why=authors || why=Fast
echo "ok 1 # SKIP $why"
cat /usr/share/perl5/Peek.pm >/dev/null && echo ok 2 || echo 'ok 2 # skip no Peek'
} >$PERL_TEST_HARNESS_DUMP_TAP/t/a.t 2>/dev/null
printf 't/a.t .. ok\\nFiles=1, Tests=2, 0 wallclock secs\\n'"""
    modules = [Rpm(f"perl-{name}", files={f"/usr/share/perl5/{name}.pm": "1;"}) for name in ("Fast", "Peek")]
    spec = demo_spec("harness", "perl-Fast", "perl-Peek", check="harness")
    proof = proved(*demo(spec, tool("harness", run), *modules))
    assert results(proof) == {"harness": "needed", "perl-Fast": "removable", "perl-Peek": "changes-tests"}
    assert row(proof, "perl-Peek")["reason"] == "t/a.t runs 0 of its tests, not 1"
    assert "buildaudit" not in proof["patch"]


def test_a_timestamp_neither_blocks_a_verdict_nor_hides_a_change(demo):
    build = """\
[ -e /usr/share/plugin/data ] && plugin=1 || plugin=0
printf '\\0built %s plugin %s\\0' $(date +%s%N) $plugin > out.bin
date +'%F %T.%N' | gzip > out.gz
"""
    proof = proved(*demo(demo_spec("idle", "plugin", build=build), data("idle"), data("plugin")))
    assert results(proof) == {"idle": "removable", "plugin": "changes-output"}
    assert [each["subject"] for each in row(proof, "plugin")["differences"]] == ["/usr/share/demo/out.bin"]
    assert [(each["path"], each["compared"]) for each in proof["varying"]] == [
        ("/usr/share/demo/out.bin", "around"),
        ("/usr/share/demo/out.gz", "around"),
    ]


def test_random_bytes_hide_no_change_and_clear_no_line_that_was_opened(demo):
    build = """\
sh -c '[ -e /usr/share/plugin/data ]; plugin=$?; head -c 3000 /dev/urandom; echo $plugin' > out.bin
sh -c 'salt 2>/dev/null; true'
"""
    proof = proved(
        *demo(demo_spec("plugin", "salt", "idle", build=build), data("plugin"), tool("salt"), data("idle"))
    )
    assert results(proof) == {"plugin": "unproven", "salt": "unproven", "idle": "removable"}


def test_of_two_alternatives_one_stays(demo):
    proof = proved(
        *demo(demo_spec("first", "second", build="first || second"), tool("first"), tool("second")),
        "--with",
        "docs",
    )
    assert results(proof) == {"first": "needed", "second": "removable"}
    assert row(proof, "first")["reason"].endswith("(with second gone too)")
    assert "Every build had --with docs." in [note["message"] for note in proof["notes"]]


def test_a_date_that_changes_after_two_baselines_is_no_change(distro, tmp_path):
    rpms = [data("plugin"), tool("probe")]
    with changing_world("Monday", "Monday", "Monday", "Tuesday") as day:
        build = f"{day} > out.day\nprobe || :\nif [ -e /usr/share/plugin/data ]; then touch out.plugin; fi"
        folder = result_folder(
            tmp_path / "result", demo_spec("plugin", "probe", build=build), rpms, network=True
        )
        proof = proved(folder, *distro.options(extra=make_repo(tmp_path / "extra", rpms)))
    assert results(proof) == {"plugin": "changes-output", "probe": "removable"}
    assert [trial["title"] for trial in proof["trials"]].count("baseline again") == 2


def test_one_line_of_several_requirements_keeps_the_rest_and_its_bytes(demo, tmp_path):
    lines = ["# by Jos\xe9", "%if 1", "idle >= 1, used,  spare", "%else", "absent", "%endif"]
    spec = tmp_path / "demo.spec"
    spec.write_bytes(demo_spec(*lines, build="used").encode("latin-1"))
    before = spec.read_bytes()
    words = demo(demo_spec("used"), tool("idle"), tool("used"), tool("spare"))
    proof = proved(*words, "--spec", spec, "--patch", tmp_path / "trim.patch", "--write")
    assert results(proof) == {"idle >= 1": "removable", "used": "needed", "spare": "removable"}
    assert spec.read_bytes() == before.replace(b"idle >= 1, used,  spare", b"used")
    subprocess.run(["git", "apply", "--reverse", "trim.patch"], cwd=tmp_path, check=True)
    assert spec.read_bytes() == before


def test_a_line_that_another_pulls_in_goes_only_if_the_build_does_not_use_it(demo):
    spec = demo_spec("suite", "used", "idle", build="suite\ntest -e /usr/share/used/data")
    proof = proved(*demo(spec, tool("suite", requires=["used", "idle"]), data("used"), data("idle")))
    assert results(proof) == {"suite": "needed", "used": "needed", "idle": "removable"}
    verified = next(trial for trial in proof["trials"] if trial["id"] == proof["verified_by"])
    assert verified["title"] == "without idle"
    assert proof["savings"]["packages"] == []


@pytest.mark.both_hosts
def test_what_the_generator_needs_stays_though_its_output_brings_it_again(demo):
    more = "\n%generate_buildrequires\ntest -e /usr/share/helper/data\necho late\n"
    rpms = [
        Rpm("bundle", requires=["helper"]),
        data("helper"),
        tool("late", requires=["helper"]),
        data("idle"),
    ]
    proof = proved(*demo(demo_spec("bundle", "idle", build="late", more=more), *rpms))
    assert results(proof) == {"bundle": "needed", "idle": "removable"}


def test_thirty_lines_take_at_most_six_builds(demo):
    tools = [tool(f"tool{number}", f"echo {number}") for number in range(10)]
    used, idle = ([data(f"{kind}{number}") for number in range(10)] for kind in ("used", "idle"))
    build = "\n".join(f"{each.name} >> out.txt" for each in tools)
    build += "\nsh -c 'for n in $(seq 0 9); do cat /usr/share/used$n/data; done' >> out.txt"
    rpms = [each for trio in zip(tools, used, idle, strict=True) for each in trio]
    ran = buildaudit(
        "prove", *demo(demo_spec(*(each.name for each in rpms), build=build), *rpms), "--format=json"
    )
    for each in rpms:
        assert results(ran.json)[each.name] in (
            ["removable"] if each in idle else ["needed", "changes-output"]
        )
    assert ran.json["builds"] <= 6
    assert "untried" in [note["code"] for note in ran.json["notes"]]
    saved = [load_trial(Path(ran.json["folder"], "trials", each["id"])).saved for each in ran.json["trials"]]
    assert any(later.started < earlier.finished for earlier, later in itertools.pairwise(saved)), (
        "none overlap"
    )
    assert ran.err.index("Expecting about") < ran.err.index("build 1,")


def test_a_budget_and_an_interruption_lose_nothing(distro, tmp_path):
    rpms = [tool("used"), data("idle")]
    # The trial that fails lingers, so that the signal finds it running.
    spec = demo_spec("used", "idle", build="trap 'test $? = 0 || sleep 5' EXIT; used")
    folder = result_folder(tmp_path / "result", spec, rpms)
    words = [folder, *distro.options(extra=make_repo(tmp_path / "extra", rpms)), "--work", tmp_path / "work"]
    words.append("--try-all")
    assert proved(*words, "--budget", 0)["builds"] == 0
    first = proved(*words, "--budget", 1)
    assert (first["builds"], first["complete"], first["patch"]) == (1, False, None)
    assert set(results(first).values()) == {"unproven"}

    command = [sys.executable, "-m", "buildaudit", "prove", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("build 1,"))
        while running.poll() is None and not list(tmp_path.glob("work/running-*/work/buildroot")):
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        assert "interrupted" in running.stderr.read()
    assert not list(tmp_path.glob("work/running-*"))

    last = proved(*words)
    assert (last["builds"], last["reused"], last["complete"]) == (1, 2, True)
    assert results(last) == {"used": "needed", "idle": "removable"}


def test_sources_from_dist_git_and_a_line_kept_on_request(distro, tmp_path):
    rpms, spec = [data("idle"), data("for-arm")], demo_spec("idle", "for-arm")
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    (checkout / "demo.spec").write_text(spec)
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Import"], ["update-server-info"]):
        check(*git, *words)
    folder = result_folder(tmp_path / "result", spec, rpms)
    next(folder.glob("*.src.rpm")).unlink()
    snapshot = buildaudit("show", folder, "--format", "json").json
    with serve_folder(checkout) as url:
        snapshot["task"] |= {
            "git_repo": f"{url}/.git",
            "git_commit": check(*git, "rev-parse", "HEAD").strip(),
        }
        (tmp_path / "snapshot.json").write_text(json.dumps(snapshot))
        options = distro.options(extra=make_repo(tmp_path / "extra", rpms))
        ran = buildaudit(
            "prove", tmp_path / "snapshot.json", *options, "--keep", "for-*", "--format", "patch"
        )
    apply_patch(checkout, ran.out)
    assert (checkout / "demo.spec").read_text() == demo_spec("for-arm")


def test_a_spec_that_does_not_build_is_refused(demo):
    ran = buildaudit("prove", *demo(demo_spec("idle", build="absent-tool"), data("idle")))
    assert ran.status == 2
    assert "demo does not build as it is" in ran.err
    assert "absent-tool" in ran.err
