import xmlrpc.client

import pytest

from buildaudit import http
from buildaudit.inputs import remote
from buildaudit.inputs.load import load_source
from buildaudit.rebuild.plan import Options
from buildaudit.rebuild.stock import plan_with_sources
from tests.support.copr import BAD, GOOD, LAB
from tests.support.koji import CANCELED, COMMIT, FAILED, FREE, GIT, OPEN, FakeKoji
from tests.support.server import Response, serve
from tests.support.services import note_codes, refusal, show, truth_srpm, versions

PARENT, SOURCE, CHILD = 130000040, 130000041, 130000042
ARM = "dnf4-aarch64"


def test_every_form_gives_the_build_that_the_logs_give(koji):
    koji.add(PARENT, {"x86_64": GOOD})
    expected = show(LAB / GOOD)
    for reference in (
        f"koji:{PARENT}",
        f"koji:{CHILD}",
        "koji:truth-1.0-1",
        f"{koji.url}/taskinfo?taskID={PARENT}",
        f"{koji.url}/buildinfo?buildID=1",
        f"{koji.url}/buildrootinfo?buildrootID=5000",
        f"{koji.url}/getfile?taskID={CHILD}&name=build.log&offset=-4000",
        f"{koji.root}/kojifiles//work/tasks/42/{CHILD}/build.log",
        f"{koji.root}/kojifiles/packages/truth/1.0/1/data/logs/x86_64/root.log",
    ):
        build = show(reference)
        assert (build["service"], build["chroot"], build["outcome"]) == ("koji", "lab-build", "success")
        assert build["task"]["url"] == f"{koji.url}/taskinfo?taskID={CHILD}"
        assert build["task"]["git_commit"] == f"{1:040x}"
        assert versions(build) == versions(expected) != []


def test_a_task_id_that_ends_in_0042_is_not_padded(koji):
    koji.add(PARENT, {"x86_64": BAD}, scratch=True)
    assert show(f"koji:{CHILD}")["failure"]["kind"] == "dependency"
    assert f"/kojifiles/work/tasks/42/{CHILD}/root.log" in [seen.path for seen in koji.seen]
    assert "/koji/getfile" not in [seen.path for seen in koji.seen]


def test_a_self_hosted_instance_whose_file_root_is_elsewhere():
    with FakeKoji().running() as own:
        own.add(PARENT, {"x86_64": GOOD})
        own.serves_file_root = False
        assert show(f"{own.url}/taskinfo?taskID={PARENT}")["phases"] != []


def test_a_parent_lists_its_arches(koji):
    koji.add(PARENT, {"aarch64": ARM, "x86_64": BAD})
    message = refusal("show", f"koji:{PARENT}")
    assert "aarch64  succeeded" in message
    assert f"add --chroot x86_64, or give koji:{CHILD + 1}" in message
    assert "has no arch s390x" in refusal("show", f"koji:{PARENT}/s390x")
    assert show(f"koji:{PARENT}/x86_64")["outcome"] == "failure"
    assert show(f"koji:{PARENT}", "--chroot", "fedora-43-x86_64")["chroot"] == "fedora-43-x86_64"
    arm = show(f"koji:{PARENT}", "--chroot", "aarch64")
    assert (arm["chroot"], arm["arch"], arm["outcome"]) == ("lab-build", "aarch64", "success")


def test_a_noarch_child_serves_for_any_chroot(koji):
    koji.add(PARENT, {"noarch": GOOD})
    koji.clean_up_tasks()
    assert show(f"koji:{PARENT}")["arch"] == "x86_64"
    assert show(f"koji:{PARENT}", "--chroot", "fedora-43-aarch64")["phases"] != []


@pytest.mark.parametrize("volume", ["DEFAULT", "archive02"])
@pytest.mark.usefixtures("bindings")
def test_a_completed_build_outlives_its_task_output(koji, volume):
    koji.add(PARENT, {"x86_64": GOOD}, volume=volume, srpm=truth_srpm())
    koji.add_rpm("truth-doc-9-2.noarch", 1, buildroot_id=5000)
    folder = ("" if volume == "DEFAULT" else f"vol/{volume}/") + "packages/truth/1.0/1"
    koji.files[f"{folder}/noarch/truth-doc-9-2.noarch.rpm"] = b"its own version"
    koji.clean_up_tasks()
    source = load_source(f"koji:{PARENT}")
    assert source.build.phases
    assert not any(seen.path.endswith(".rpm") for seen in koji.seen)
    assert "BuildRequires: gcc" in remote.with_spec(source).build.spec.text
    assert [path.read_bytes() for path in remote.rpms_of(source, [])] == [b"its own version"]


def test_task_output_on_another_volume(koji):
    koji.add(PARENT, {"x86_64": GOOD}, scratch=True)
    koji.files = {f"vol/fast/{path}": data for path, data in koji.files.items()}
    assert show(f"koji:{PARENT}")["phases"] != []


def test_a_failed_build_has_only_its_tasks_files(koji):
    koji.add(PARENT, {"x86_64": BAD}, srpm=truth_srpm())
    source = load_source(f"{koji.url}/buildinfo?buildID=1")
    assert source.build.failure.kind == "dependency"
    assert remote.srpm_of(source).read_bytes() == truth_srpm()
    assert not any("/packages/" in seen.path for seen in koji.seen)


def test_a_failed_builds_id_passes_to_the_next_try(koji):
    koji.add(PARENT, {"x86_64": BAD})
    assert show("koji:truth-1.0-1")["outcome"] == "failure"
    koji.builds.clear()
    koji.add(PARENT + 10, {"x86_64": GOOD})
    assert show("koji:truth-1.0-1")["outcome"] == "success"


def test_cleaned_output_with_no_buildroot_is_pruned(koji):
    koji.add(PARENT, {"x86_64": BAD})
    koji.clean_up_tasks()
    message = refusal("show", f"koji:{PARENT}")
    assert "have been pruned" in message
    assert "mock exited with status 30" in message


def test_the_last_of_two_buildroots_stands_in_for_cleaned_logs(koji):
    koji.add(PARENT, {"x86_64": BAD})
    koji.add_buildroot(CHILD, "epel9-build", ["perl-4:5.32-1.el9.x86_64", "bash-5-1.el9.x86_64"])
    koji.clean_up_tasks()
    build = show(f"koji:{PARENT}")
    assert [(one["name"], one["epoch"]) for one in build["packages"]] == [("bash", 0), ("perl", 4)]
    assert (build["name"], build["chroot"], build["outcome"]) == ("truth", "epel9-build", "failure")
    assert "status 30" in build["failure"]["summary"]
    assert {"no-logs", "buildroot-from-koji"} <= set(note_codes(build))


def test_external_rpms_complete_a_log_that_lacks_the_buildroot(koji):
    koji.add(PARENT, {"x86_64": GOOD}, scratch=True)
    koji.files = {path: data for path, data in koji.files.items() if path.endswith("/build.log")}
    build = show(f"koji:{PARENT}")
    assert build["packages_complete"]
    assert versions(build) == versions(show(LAB / GOOD))


def test_a_failed_source_task_is_shown(koji):
    koji.add(PARENT, {}, scratch=True)
    koji.tasks[PARENT]["state"] = koji.tasks[SOURCE]["state"] = FAILED
    koji.files[f"{koji.task_folder(SOURCE)}/root.log"] = (LAB / BAD / "root.log").read_bytes()
    build = show(f"koji:{PARENT}")
    assert (build["outcome"], note_codes(build)[0]) == ("failure", "source-build")


def test_a_checkout_that_failed_before_mock_ran(koji):
    koji.add(PARENT, {}, scratch=True)
    koji.tasks[PARENT]["state"] = koji.tasks[SOURCE]["state"] = FAILED
    koji.files[f"{koji.task_folder(SOURCE)}/checkout.log"] = b"$ git reset --hard abc\nfatal: bad object\n"
    assert show(f"koji:{PARENT}")["failure"]["summary"].startswith("Koji reports a failure: error building")


def test_a_running_task_is_never_cached(koji):
    koji.add(PARENT, {"x86_64": GOOD}, scratch=True)
    koji.tasks[CHILD]["state"] = OPEN
    assert show(f"koji:{CHILD}")["outcome"] == "incomplete"
    assert list(http.cache_folder().rglob("*.log")) == []
    koji.tasks[CHILD]["state"] = CANCELED
    assert "canceled" in note_codes(show(f"koji:{CHILD}"))


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("koji:99", "has no task 99"),
        ("koji:999999999999", "that large"),
        ("koji:a-1-2", "has no build a-1-2"),
        ("koji:imported-1-1", "was imported"),
        ("koji:1", "newRepo task"),
        ("koji:2", "no log yet"),
        ("koji:3", "no log yet"),
        ("koji:4", "ended before it built anything: error building"),
    ],
)
def test_each_trouble_has_its_own_message(koji, reference, words):
    koji.add_build("imported", "1", "1")
    koji.add_task(1, "newRepo", OPEN)
    koji.add_task(2, "build", OPEN)
    koji.add_task(3, "buildArch", FREE, "x86_64")
    koji.add_task(4, "build", FAILED)
    assert words in refusal("show", reference)


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (xmlrpc.client.Fault(1000, "No such task: 7"), "refused getTaskInfo: No such task: 7"),
        (xmlrpc.client.Fault(1000, {"odd": 1}), "refused getTaskInfo"),
        (("a string",), "did not answer as a Koji hub does"),
        (Response(b"<html><p>Log in"), "did not answer as a Koji hub does"),
        (Response(b"<html/>"), "did not answer as a Koji hub does"),
        (Response(status=404), "there is no Koji hub"),
    ],
)
def test_faults_and_strange_replies(response, words):
    if not isinstance(response, Response):
        response = Response(xmlrpc.client.dumps(response, methodresponse=True).encode())
    with serve(lambda _request: response) as url:
        assert words in refusal("show", f"{url}/koji/taskinfo?taskID=7")


def test_the_tags_macros_come_from_the_tasks_mock_config(koji):
    koji.add(PARENT, {"x86_64": GOOD}, scratch=True)
    config = b"config_opts['macros']['%_with_bootstrap'] = '1'\n"
    koji.files |= {path: config for path in koji.files if path.endswith("/mock_config.log")}
    assert show(f"koji:{PARENT}")["task"]["macros"]["_with_bootstrap"] == "1"


def test_a_draft_builds_suffix_is_only_in_its_folders_name(koji):
    koji.add(PARENT, {"x86_64": GOOD}, release="1,draft_1")
    koji.files["packages/truth/1.0/1,draft_1/src/truth-1.0-1.src.rpm"] = b"source"
    assert remote.srpm_of(load_source(f"koji:{PARENT}")).read_bytes() == b"source"


def test_a_hub_that_refuses_the_rarer_calls_still_gives_a_cleaned_up_build(koji):
    koji.refused = {"listBuilds.taskID", "listTaskOutput.all_volumes", "getTaskChildren.request"}
    koji.add(PARENT, {"x86_64": GOOD})
    koji.add(PARENT + 10, {"x86_64": BAD}, scratch=True)
    del koji.builds[1]["build_id"]
    assert show(f"koji:{PARENT + 10}")["failure"]["kind"] == "dependency"
    koji.clean_up_tasks()
    assert show(f"koji:{PARENT}")["phases"] != []


def test_a_scratch_build_does_not_get_the_logs_of_the_real_build_of_its_version(koji):
    koji.add(PARENT, {"x86_64": GOOD})
    koji.add(PARENT + 10, {"x86_64": BAD}, scratch=True)
    koji.clean_up_tasks()
    assert "pruned" in refusal("show", f"koji:{PARENT + 10}")


def git_source(reference):
    task = show(reference)["task"]
    return task["git_repo"], task["git_commit"]


@pytest.mark.parametrize("ending", [f"#{COMMIT}", f"?#{COMMIT}", "#origin/rawhide", "#c0ffee0"])
def test_a_scratch_build_has_the_commit_that_was_checked_out(koji, ending):
    koji.add(PARENT, {"x86_64": BAD}, scratch=True, source=f"git+{GIT}{ending}")
    assert git_source(f"koji:{CHILD}") == (GIT, COMMIT)


@pytest.mark.parametrize(("revision", "found"), [(COMMIT, (GIT, COMMIT)), ("c0ffee0", (None, None))])
def test_a_failed_source_task_has_only_what_was_asked_for(koji, revision, found):
    koji.add(PARENT, {}, scratch=True, source=f"git+{GIT}#{revision}")
    koji.tasks[PARENT]["state"] = koji.tasks[SOURCE]["state"] = FAILED
    koji.files[f"{koji.task_folder(SOURCE)}/root.log"] = (LAB / BAD / "root.log").read_bytes()
    assert git_source(f"koji:{PARENT}") == found


@pytest.mark.parametrize(
    "source", ["cli-build/1.a/truth.src.rpm", f"git+{GIT}?folder#{COMMIT}", f"git+ssh://a.invalid/t#{COMMIT}"]
)
def test_a_source_that_a_kit_cannot_clone_is_no_git_source(koji, source):
    koji.add(PARENT, {"x86_64": BAD}, scratch=True, source=source)
    assert git_source(f"koji:{CHILD}") == (None, None)


@pytest.mark.parametrize("owner", ["packager", "bot/ci.example.org"])
def test_a_scratch_build_outlives_its_task_output(koji, owner):
    koji.owner = owner
    koji.add(PARENT, {"aarch64": ARM, "x86_64": GOOD}, scratch=True, srpm=truth_srpm())
    koji.add_rpm("truth-1.0-1.x86_64", None, buildroot_id=5001)
    folder = f"scratch/{owner}/task_{PARENT}"
    koji.files[f"{folder}/truth-1.0-1.x86_64.rpm"] = b"built"
    koji.clean_up_tasks()
    source = load_source(f"koji:{PARENT}/x86_64")
    assert source.build.phases
    assert remote.srpm_of(source).read_bytes() == truth_srpm()
    assert [path.read_bytes() for path in remote.rpms_of(source, [])] == [b"built"]
    assert show(f"{koji.root}/kojifiles/{folder}/logs/aarch64/build.log")["arch"] == "aarch64"
    assert "more than one arch" in refusal("show", f"{koji.root}/kojifiles/{folder}/")
    koji.add(PARENT + 10, {"x86_64": GOOD}, scratch=True)
    koji.clean_up_tasks()
    koji.clean_up_scratch()
    assert "no-logs" in note_codes(show(f"koji:{PARENT + 10}"))


@pytest.mark.parametrize("request_", [[], [7], [None, None, "scratch"], [{"src": 1}, 2, {"scratch": True}]])
def test_an_odd_request_or_a_refused_call_loses_no_log(koji, request_):
    koji.add(PARENT, {"x86_64": GOOD}, scratch=True)
    koji.tasks[PARENT]["request"] = request_
    koji.refused = {"getUser", "getTaskResult"}
    assert show(f"koji:{CHILD}")["phases"] != []


def test_trials_of_a_scratch_build_take_its_srpm_while_koji_has_it(koji):
    koji.add(PARENT, {"x86_64": BAD}, scratch=True, srpm=truth_srpm())
    koji.add(PARENT + 10, {"x86_64": BAD}, scratch=True)
    kept, gone = (plan_with_sources(load_source(f"koji:{one}"), Options()) for one in (PARENT, PARENT + 10))
    assert (kept.inputs.srpm, gone.inputs.git_commit) == ("truth-1.0-1.src.rpm", COMMIT)
