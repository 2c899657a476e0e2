import pytest

from buildaudit.log.mock_config import read_mock_config
from buildaudit.model.task import Repo
from tests.support.logs import collapsed, parse

HEADER = """You can reproduce this build on your computer by running:

  /usr/bin/copr-rpmbuild --task-url https://copr.example/backend/get-build-task/7-epel-9-s390x

Version: 1.8
PID: 1
Logging PID: 2
Task:
"""
TASK = """{'build_id': 7, 'chroot': 'epel-9-s390x', 'enable_net': False, 'git_hash': 'ab12',
 'package_name': 'a',
 'repos': [{'baseurl': 'https://copr.example/results/'
                       '$basearch/', 'id': 'copr_base', 'name': "It's a } repo", 'priority': 5}],
 'with_opts': ['docs'], 'without_opts': []}
"""


@pytest.mark.parametrize("saved", [str.encode, collapsed])
def test_a_copr_task(saved):
    build = parse(saved(HEADER + TASK))
    task = build.task
    assert (build.service, build.name, build.chroot, build.arch) == ("copr", "a", "epel-9-s390x", "s390x")
    assert (task.build_id, task.git_commit, task.network, task.with_options) == (
        "7",
        "ab12",
        False,
        ("docs",),
    )
    assert task.repos == (
        Repo("copr_base", "https://copr.example/results/$basearch/", priority=5, gpgcheck=False),
    )
    assert build.tools == {"copr-rpmbuild": "1.8"}


def test_the_first_round_of_copr_is_no_success():
    first = "INFO: Start(/a.spec)  Config(c)\nINFO: Done(/a.spec) Config(child) 0 minutes 41 seconds\n"
    assert parse(f"{HEADER}{TASK}Start: buildsrpm\n{first}Finish: run\n").outcome == "incomplete"


def test_a_task_is_never_run(tmp_path):
    build = parse(HEADER + f"{{'build_id': open('{tmp_path}/ran', 'w')}}")
    assert build.task.build_id is None
    assert not (tmp_path / "ran").exists()


def test_the_arguments_of_mock():
    arguments = "-r c --with docs --without=tests -D 'dist .el9' --enable-network a.src.rpm"
    task = parse(f"INFO: mock.py version 6.7 starting (python version = 3.14), args: mock {arguments}\n").task
    assert (task.with_options, task.without_options) == (("docs",), ("tests",))
    assert (task.macros, task.network) == ({"dist": ".el9"}, True)


@pytest.mark.parametrize(
    ("root", "chroot", "service"),
    [
        ("fedora-43-x86_64-bootstrap-1784063450.567072", "fedora-43-x86_64", "mock"),
        ("alma+epel-8-aarch64-mine", "alma+epel-8-aarch64", "mock"),
        ("f42-build-side-108102-56378154-6543705", "f42-build-side-108102", "koji"),
    ],
)
def test_the_chroot_is_the_root_without_what_makes_it_unique(root, chroot, service):
    build = parse(f"Mock Version: 6.7\nrootdir = /var/lib/mock/{root}/root\n")
    assert (build.chroot, build.service) == (chroot, service)


def test_a_mock_config_is_read_as_text(tmp_path):
    task = read_mock_config(
        "config_opts['rpmbuild_networking'] = False\n"
        "config_opts['yum.conf'] = '[main]\\ngpgcheck=0\\n[build]\\nbaseurl=https://koji.example/repos/f42\\n"
        "module_hotfixes=1\\n'\n"
        "config_opts['macros']['%vendor'] = 'Koji'\n"
        "config_opts['macros']['%_topdir'] = '/builddir/build'\n"
        f"config_opts['macros']['%ran'] = open('{tmp_path}/ran', 'w')\n"
    )
    assert (task.macros, task.network) == ({"vendor": "Koji"}, False)
    assert task.repos == (Repo("build", "https://koji.example/repos/f42", module_hotfixes=True),)
    assert not (tmp_path / "ran").exists()
