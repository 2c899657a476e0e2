"""The installed rpmbuild, in each language that it has a catalogue for."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.logs import parse_named
from tests.support.needs import need, unavailable

LANGUAGES = sorted(path.parts[-3] for path in Path("/usr/share/locale").glob("*/LC_MESSAGES/rpm.mo"))
PREAMBLE = "Name: a\nVersion: 1\nRelease: 1\nSummary: a\nLicense: MIT\nBuildArch: noarch\n"
INSTALL = "%install\nmkdir -p %{buildroot}/usr/bin\ntouch %{buildroot}/usr/bin/a\n"
# What is added to the preamble, the sections, and the failure's kind, phase and list.
SPECS = {
    "good": ("", f"{INSTALL}%files\n/usr/bin/a", None),
    "script": ("", "%build\nsh -c 'echo a.c:1:1: error: b; exit 1'", ("compile", "%build", ())),
    "missing": ("", f"{INSTALL}%files\n/usr/bin/a\n/usr/bin/b", ("files-missing", "%files", ("/usr/bin/b",))),
    "unpackaged": ("", f"{INSTALL}%files", ("files-unpackaged", "%files", ("/usr/bin/a",))),
    "requirements": ("BuildRequires: b >= 2, c\n", "", ("dependency", None, ("b >= 2", "c"))),
    "tag": ("Nmae: a\n", "", ("spec", None, ())),
    "source": ("Source: a.tar\n", "%prep\n%setup", ("source", None, ())),
}


def rpmbuild(folder, name, language, stderr=subprocess.STDOUT):
    tags, sections, _ = SPECS[name]
    spec = folder / "a.spec"
    spec.write_text(f"{PREAMBLE}{tags}%description\na\n{sections}\n")
    command = ["rpmbuild", "-ba", "-D", f"_topdir {folder}/rpmbuild", "-D", f"_dbpath {folder}/db", spec]
    command += ["-D", "__os_install_post %{nil}"]
    environment = os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": language}
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, env=environment).stdout


def check(folder, name, language):
    log = rpmbuild(folder, name, language)
    build, expected = parse_named(log), SPECS[name][2]
    if expected is None:
        assert (build.outcome, len(build.built)) == ("success", 2), log.decode()
        return
    assert build.failure, log.decode()
    assert (build.failure.kind, build.failure.listed) == expected[::2], log.decode()
    assert expected[1] in (None, build.failure.phase), log.decode()


# Not on both hosts, since Debian packages no translations of rpm 6.
@pytest.mark.builds
@pytest.mark.parametrize("language", LANGUAGES or [None])
def test_every_language(tmp_path, language):
    need("rpmbuild")
    if language is None:
        unavailable("rpm's translations are not installed")
    for name in SPECS:
        check(tmp_path, name, language)


@pytest.mark.parametrize(("name", "phase"), [("missing", "%files"), ("unpackaged", "%files")])
def test_standard_output_alone(tmp_path, name, phase):
    need("rpmbuild")
    build = parse_named(rpmbuild(tmp_path, name, "en", stderr=subprocess.DEVNULL))
    assert (build.failure.phase, build.failure.certainty, build.failure.evidence) == (phase, "unknown", ())
    assert build.notes[0].code == "stdout-only"
