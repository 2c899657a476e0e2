"""Helpers for the tests of `reproduce`."""

import subprocess
import sys
from pathlib import Path

from buildaudit.model.record import to_json
from tests.support.cli import ROOT, buildaudit
from tests.support.needs import need

TVM_LOG = ROOT / "specs/tvm019/builder-live.log"
COMMAND = (sys.executable, "-m", "buildaudit")


def snapshot(folder, build):
    path = Path(folder, "snapshot.json")
    path.write_bytes(to_json(build))
    return path


def reproduce(source, kit, *words):
    return buildaudit("reproduce", source, "--out", kit, "--format", "json", *words)


def checks(ran):
    return {check["subject"]: check["same"] for check in ran.json["checks"]}


def note_codes(ran):
    return [note["code"] for note in ran.json["notes"]]


def by_hand(kit, *words):
    """Runs the kit's script with no Python around it. Its output holds both streams."""
    argv = [kit / "reproduce.sh", *words]
    return subprocess.run(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def installed(kit):
    return sorted(line.split()[0] for line in (kit / "results/installed_pkgs.log").read_text().splitlines())


def shellcheck(kit):
    need("shellcheck")
    done = subprocess.run(["shellcheck", *kit.glob("*.sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def mock_options(kit):
    """What mock.cfg sets, when it is run as mock runs it."""
    options = {"macros": {}, "plugin_conf": {}, "config_file": str(kit / "mock.cfg")}
    exec((kit / "mock.cfg").read_text(), {}, {"config_opts": options})
    return options


def spec_text(name="demo", preamble="", build="", sections=""):
    return f"""\
%global debug_package %{{nil}}
Name: {name}
Version: 1
Release: 1
Summary: A test package
License: MIT
BuildArch: noarch
{preamble}
%description
A test package.
{sections}
%build
touch result
{build}
%install
install -D -m 644 result %{{buildroot}}/usr/share/{name}/result
%files
/usr/share/{name}/result
"""


def sign(folder, *rpms):
    """Signs the RPMs with a new key, and returns the file that holds its public half."""
    need("gpg", "gpgconf", "rpmsign")
    folder.mkdir(mode=0o700)
    gpg = ["gpg", "--homedir", folder, "--batch", "--quiet"]
    try:
        subprocess.run(
            [*gpg, "--passphrase", "", "--quick-gen-key", "test", "rsa2048"], check=True, capture_output=True
        )
        subprocess.run([*gpg, "--armor", "--output", folder / "key.asc", "--export"], check=True)
        macros = [f"--define=_gpg_path {folder}", "--define=_gpg_name test", "--define=__gpg /usr/bin/gpg"]
        if rpms:
            subprocess.run(["rpmsign", *macros, "--addsign", *rpms], check=True, capture_output=True)
    finally:
        subprocess.run(["gpgconf", "--homedir", folder, "--kill", "all"], check=True)
    return folder / "key.asc"
