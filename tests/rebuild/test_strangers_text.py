"""No value of a log becomes code, an option or a path."""

import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.errors import BuildauditError
from buildaudit.inputs.source import Source
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.task import ModuleCommand, Repo, Task
from buildaudit.rebuild import safety
from buildaudit.rebuild.kit import kit_files
from buildaudit.rebuild.plan import make_plan
from tests.support.kits import mock_options, note_codes, reproduce, shellcheck, snapshot
from tests.support.models import build, package

PAYLOADS = (
    "'PWNED'",
    '"PWNED"',
    "\nPWNED=1",
    "\rPWNED",
    "$(PWNED)",
    "${PWNED}",
    "`PWNED`",
    ";PWNED",
    "{{PWNED}}",
    "{%PWNED%}",
    "{#PWNED",
    "\ninclude(PWNED)",
    "%(PWNED)",
    "%{lua:PWNED}",
    ",file:///PWNED",
    " file:///PWNED",
    "\\PWNED",
    "\x00PWNED",
)
URL = "https://git.example/git/a/b"
REPO = Repo("extra", URL, URL, URL, gpgcheck=True, gpgkeys=(URL,))
TASK = Task(
    *("1", "owner", "project", "https://copr.fedorainfracloud.org/a", "fedora-43-x86_64", "f43-build-1-2"),
    bootstrap_image="a.example/image",
    repos=(REPO,),
    additional_packages=("extra",),
    git_repo=URL,
    git_commit="0123abc",
    lookaside_urls=(f"{URL}/a/md5/0f/a",),
    srpm_url=URL,
    with_options=("a",),
    without_options=("b",),
    macros={"vendor": "someone"},
    modules=(ModuleCommand("enable", ("a:1",)),),
)
BUILD = build(
    package("a-1-1", repo="extra", url=URL), chroot="fedora-43-x86_64", task=TASK, packages_complete=False
)
BUILD = msgspec.structs.replace(
    BUILD, service="copr", version="1", release="1", spec=SpecFile("a.spec", "Name: a")
)


def variants(value, change):
    """Copies of a JSON value, each with one string or one macro's name changed."""
    if isinstance(value, str):
        yield change(value)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from ([*value[:index], other, *value[index + 1 :]] for other in variants(item, change))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: other} for other in variants(item, change))
        if "vendor" in value:
            yield {change("vendor"): "someone"}


def kits_with(change, start=BUILD):
    """The text of each kit that is written at all."""
    for variant in variants(msgspec.to_builtins(start), change):
        try:
            files = kit_files(make_plan(Source(msgspec.convert(variant, Build))))
        except (BuildauditError, msgspec.ValidationError):
            continue
        assert all(safety.is_word(name.removeprefix(".")) for name in files)
        yield "\n".join(files.values())


@pytest.mark.parametrize("payload", PAYLOADS)
def test_no_field_carries_a_payload_into_the_kit(payload):
    without_git = msgspec.structs.replace(BUILD, task=msgspec.structs.replace(TASK, git_repo=None))
    changes = (lambda text: text + payload, lambda text: payload + text, lambda _: payload)
    texts = [
        text for start in (BUILD, without_git) for change in changes for text in kits_with(change, start)
    ]
    assert len(texts) > 50
    # rpm takes a comma and a space in a macro as they are, and nothing else reads that value.
    live = [
        line
        for text in texts
        for line in text.splitlines()
        if payload in f"\n{line}" and "%vendor" not in line
    ]
    assert live == []
    if "file:" not in payload:
        assert not any(payload in text for text in texts)


@pytest.mark.parametrize(
    "payload", ["-PWNED", "--PWNED=1", "../PWNED", "/PWNED", "file:///PWNED", "ext::PWNED"]
)
def test_no_field_becomes_an_option_a_path_or_a_transport(payload):
    lines = [line for text in kits_with(lambda _: payload) for line in text.splitlines()]
    assert not any(
        re.search(rf"(?<![\w.]){re.escape(payload)}", line) and "%vendor" not in line for line in lines
    )


def test_what_is_left_out_is_said_and_the_rest_is_valid(tmp_path, kit):
    nasty = "'\"$(x)`x`{{x}};"
    task = Task(
        repos=(
            Repo("main", URL + nasty),
            Repo("local", "file:///etc"),
            Repo("-" + nasty, URL, gpgkeys=("file:///etc/a",)),
        ),
        additional_packages=("/etc/a.rpm", "--installroot=/", "pkgconfig(a)"),
        git_repo="/etc",
        git_commit="--upload-pack=x",
        macros={"__make": "true", "dist": "%(x)"},
    )
    ran = reproduce(snapshot(tmp_path, build("a-1-1", name=nasty, task=task, packages_complete=False)), kit)
    assert {"repo-left-out", "package-left-out", "macro-left-out", "no-sources"} <= set(note_codes(ran))
    options = mock_options(kit)
    assert options["chroot_setup_cmd"] == "install a-1-1.x86_64 buildsys-build pkgconfig(a)"
    assert options["dnf.conf"].count("[main]") == 1
    assert "/etc" not in options["dnf.conf"] + options["bootstrap_dnf.conf"]
    assert "local_repos=()" in (kit / "reproduce.sh").read_text()
    shellcheck(kit)


def test_a_forged_package_is_refused_before_anything_is_written(tmp_path, kit):
    ran = reproduce(snapshot(tmp_path, build("a$(x)-1-1")), kit)
    assert (ran.status, kit.exists()) == (2, False)
    assert "a$(x)" in ran.err


@pytest.mark.parametrize(
    "words", [["--define", "a {{ 7*7 }}"], ["--define", "a b\nc"], ["--image=-v/:/host"]]
)
def test_the_users_own_values_must_fit_the_kit_too(tmp_path, kit, words):
    assert reproduce(snapshot(tmp_path, build("a-1-1")), kit, *words).status == 2


@given(st.text(st.characters(max_codepoint=127)))
def test_an_address_has_only_inert_characters_and_is_encoded_once(rest):
    address = safety.web_address(f"https://a.example/{rest}")
    if address:
        assert re.fullmatch(r"[\w:/?&=@+%\[\]~.-]+", address, re.ASCII)
        assert safety.web_address(address) == address


@pytest.mark.parametrize(
    ("url", "permitted"),
    [
        ("file:///srv/repo/a.rpm", True),
        ("file:///srv/repo2/a.rpm", False),
        ("file:///srv/repo/../a.rpm", False),
        ("file:///srv/repo/%2e%2e/a.rpm", False),
        ("ftp://a.example/a.rpm", False),
    ],
)
def test_a_local_address_must_lie_in_a_repo_of_the_users(url, permitted):
    assert (safety.permitted_address(url, ["/srv/repo"]) == url) is permitted
