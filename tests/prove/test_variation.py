"""What varies by itself must neither hide a change nor pass for one."""

import gzip
import io
import random
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.model.activity import Activity
from buildaudit.model.activity import TestResult as Result
from buildaudit.model.build import Build
from buildaudit.prove.logs import Log, changed_tests
from buildaudit.prove.payload import Baselines, Comparison, Payload
from buildaudit.prove.variation import learn, learn_islands, learn_strings
from tests.support.distro.repackage import check
from tests.support.needs import need
from tests.support.rpms import Rpm, build_rpms
from tests.support.trials import demo_spec

TIMES = ("Thu Dec 31 23:58:07 2026", "Fri Jan  1 00:58:01 2027", "Thu Dec 31 23:59:30 2026")


def text(time, feature):
    return f"# made on {time}\nfeature = {feature}\n".encode()


def same_line(time, feature):
    return f"{time} feature={feature}".encode()


def binary(time, feature):
    code, build_id = random.Random(0).randbytes(9000), random.Random(time).randbytes(20)
    return b"\x7fELF\0" + build_id + code + f"\0{time}\0{feature}\0".encode() + code


def gzipped(time, feature):
    return gzip.compress(text(time, feature), mtime=TIMES.index(time))


def zipped(time, feature):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        member = zipfile.ZipInfo("a", (2020, 1, 1 + TIMES.index(time), 0, 0, 0))
        archive.writestr(member, text(time, feature), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def shuffled(time, feature):
    lines = [f"name{number} = 1" for number in range(6)] + [f"feature = {feature}"]
    return "\n".join(random.Random(time).sample(lines, len(lines))).encode()


@pytest.mark.parametrize("make", [text, same_line, binary, gzipped, zipped, shuffled])
def test_a_third_time_matches_and_a_lost_feature_does_not(make):
    matches = learn([make(TIMES[0], 1), make(TIMES[1], 1)])
    assert matches(make(TIMES[2], 1))
    assert not matches(make(TIMES[2], 0))


def test_a_file_that_varies_throughout_is_not_claimed_to_be_compared():
    assert learn([b"\0" + random.Random(seed).randbytes(5000) for seed in range(2)]) is None


def test_such_a_file_must_still_keep_its_strings():
    def built(seed, feature):
        return random.Random(seed).randbytes(5000 + seed) + b"\0" + feature + b"\0"

    matches = learn_strings([built(seed, b"lzo support") for seed in range(2)])
    assert matches(built(2, b"lzo support"))
    assert not matches(built(2, b"no support"))


@pytest.mark.parametrize(("form", "growth"), [(b"F R", 1), (b"RF", 1), (b"R x=F R", 0)])
def test_such_a_file_must_still_keep_what_stands_beside_the_random_bytes(form, growth):
    def built(seed, flag):
        return form.replace(b"F", flag).replace(b"R", random.Random(seed).randbytes(5000 + seed * growth))

    matches = learn_islands([built(seed, b"1") for seed in range(3)])
    assert matches(built(3, b"1"))
    assert not matches(built(3, b"0"))


def test_a_number_in_a_binary_may_change_its_length():
    matches = learn([b"\0seed %d plugin 1\0" % seed for seed in (31337, 20480)])
    assert matches(b"\0seed 512 plugin 1\0")
    assert not matches(b"\0seed 512 plugin 0\0")


@pytest.mark.parametrize("form", ["{0}-{1}", "{0}_{1}", "\0{0}:{1}", "\0{0} {1} {0}"])
def test_a_change_right_beside_a_timestamp_is_seen(form):
    matches = learn([form.format(time, 1).encode() for time in (1798228018, 1798228027)])
    assert matches(form.format(1798228020, 1).encode())
    assert not matches(form.format(1798228020, 0).encode())


@given(
    st.lists(st.binary(max_size=60), min_size=1, max_size=3),
    st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04"]),
)
def test_whatever_is_learned_matches_its_own_samples(samples, magic):
    samples = [magic + sample for sample in samples]
    matches = learn(samples)
    assert matches is None or all(map(matches, samples))


def payload(folder, files, **fields):
    return Payload(build_rpms(folder, [Rpm("demo", files=files, **fields)]))


@pytest.mark.usefixtures("bindings")
def test_files_modes_and_dependencies_are_compared(tmp_path):
    old = payload(tmp_path / "old", {"/a/gone": "1", "/a/tool": "#!x", "/a/text": "1"}, requires=["libx"])
    new = payload(tmp_path / "new", {"/a/new": "1", "/a/tool": "#?x", "/a/text": "2"}, recommends=["liby"])
    assert [f"{each.subject} {each.change}" for each in Baselines([old, old]).compare(new).differences] == [
        "/a/gone is missing",
        "/a/text has other content",
        "/a/tool has the mode -rw-r--r--, not the mode -rwxr-xr-x",
        "/a/new is new",
        "Recommends gains liby",
        "Requires loses libx",
    ]


@pytest.mark.usefixtures("bindings")
def test_scriptlets_are_compared(tmp_path):
    def built(command):
        (spec := tmp_path / "demo.spec").write_text(demo_spec(more=f"%post\n{command}\n"))
        check("rpmbuild", "-bb", f"-D_topdir {tmp_path / command}", spec)
        return Payload(list((tmp_path / command).glob("RPMS/*/*.rpm")))

    need("rpmbuild")
    [difference] = Baselines([built("register")]).compare(built("nothing")).differences
    assert (difference.subject, difference.change) == ("%post", "loses register and gains nothing")


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ("Summary: A package", "Summary: %{the} package", "Summary"),
        ("%description\n", "%description\n%{blurb}\n", "Description"),
        ("License: MIT", "License: MIT AND BSD", "License"),
        ("License: MIT", "License: MIT\nOrderWithRequires: systemd", "OrderWithRequires"),
        ("Requires: systemd", "Requires: systemd\nRequires(post): systemd", "Requires(post)"),
        ("%files\n", "%files\n%lang(de) ", "/usr/share/demo"),
        ("%files\n", "%files\n%verify(not size) ", "/usr/share/demo"),
    ],
)
@pytest.mark.usefixtures("bindings")
def test_what_a_macro_can_put_in_the_header_is_compared(tmp_path, old, new, subject):
    def built(name, text):
        (spec := tmp_path / "demo.spec").write_text(text)
        check("rpmbuild", "-bb", f"-D_topdir {tmp_path / name}", "-D__os_install_post %{nil}", spec)
        return Payload(list((tmp_path / name).glob("RPMS/*/*.rpm")))

    need("rpmbuild")
    text = demo_spec().replace("License:", "Requires: systemd\nLicense:")
    differences = Baselines([built("old", text)]).compare(built("new", text.replace(old, new))).differences
    assert differences[0].subject == subject


@pytest.mark.usefixtures("bindings")
def test_names_that_vary_are_counted_and_build_ids_ignored(tmp_path):
    def built(stamp, *more):
        names = [f"/a/cache-{stamp}", f"/usr/lib/.build-id/{stamp}/x", *more]
        return payload(tmp_path / stamp, dict.fromkeys(names, "1"))

    baselines = Baselines([built("aa"), built("bb")])
    assert [(each.path, each.compared) for each in baselines.varying] == [("/a/*", "roughly")]
    assert baselines.compare(built("cc")).differences == []
    assert baselines.compare(built("dd", "/a/more")).differences != []


def log(check, **activity):
    whole = f"Executing(%check): /bin/sh -e /var/tmp/rpm-tmp.{len(check)}\n{check}\nProcessing files: demo\n"
    return Log(whole, Build(activity=Activity(**activity)))


def changes(baselines, trial):
    return [f"{each.subject} {each.change}" for each in changed_tests(baselines, trial)]


def test_durations_order_and_seeds_are_no_change():
    def run(*lines, seed):
        return log("\n".join([*lines, f"ran 2 cases with seed {seed}"]))

    baselines = [run("1/2 a 0.1 s", "2/2 b 12ms", seed=seed) for seed in (123, 77)]
    assert changes(baselines, run("1/2 b 9ms", "2/2 a 0.35 s", seed=5)) == []
    fewer = log("1/2 a 0.1 s\n2/2 b 12ms\nran 1 cases with seed 5")
    assert changes(baselines, fewer)[-1] == "%check now prints `ran 1 cases with seed 5`"


def test_a_tally_is_no_running_number():
    assert changes([log("passed 3/3")], log("passed 2/3"))[-1] == "%check now prints `2/3`"


def test_a_runner_that_skips_a_test():
    before, after = (
        log("", tests=(Result("io", "pass"), Result("xz", result))) for result in ("pass", "skip")
    )
    assert changes([before], after) == ["xz is skipped"]
    assert changes([before, after], after) == []


def test_a_test_that_a_cut_list_lacks_may_have_run():
    def cut(**results):
        return log("", tests=tuple(Result(*each) for each in results.items()), cut=("tests",))

    assert changes([cut(a="pass", b="pass")], cut(a="pass", c="pass")) == []
    assert changes([cut(a="pass", b="pass")], cut(a="skip", c="pass")) == ["a is skipped"]


@pytest.mark.usefixtures("bindings")
def test_a_file_that_is_too_large_to_read_is_named_and_not_accused(tmp_path, monkeypatch):
    def built(seconds):
        return payload(tmp_path / f"{seconds}", {"/a/big": f"made at {seconds}"})

    monkeypatch.setattr("buildaudit.prove.payload.MAX_COMPARED_BYTES", 10)
    small = Baselines([built(11), built(22)])
    grown = small.compare(built(333))
    assert (small.too_large, grown.differences) == ([], [])
    assert [each.change for each in grown.doubts] == ["has grown past the limit of 10 B"]
    large = Baselines([built(44), built(555)])
    assert large.too_large == large.rough == ["/a/big"]
    assert large.compare(built(666)) == Comparison([], [])


def test_tests_that_are_switched_off_before_check():
    before, after = (
        Log(f"Executing(%build): x\n{line}\n", Build()) for line in ("", "no cmocka, skipping tests")
    )
    assert changes([before], after) == ["%check now prints `no cmocka, skipping tests`"]


def test_totals_count_where_no_test_is_named():
    before, after = log("", test_totals={"pass": 9}), log("", test_totals={"pass": 8, "skip": 1})
    assert changes([before], after) == ["the tests count 8 pass, 1 skip, not 9 pass"]


def test_a_runner_vouches_for_its_own_output_only():
    before = log("+ pytest\nplugins: cov\n+ flake8", test_totals={"pass": 9})
    assert changes([before], log("+ pytest\n+ flake8", test_totals={"pass": 9})) == []
    assert changes([before], log("+ pytest", test_totals={"pass": 9})) == ["%check no longer runs `flake8`"]
