"""Real rpmbuild runs real tools that fail, so the rules are checked against today's wording."""

import os
import subprocess
import sys

import pytest

from tests.support.failures import failure_of
from tests.support.needs import need

SPEC = """\
Name: a
Version: 1
Release: 1
Summary: a
License: MIT
{preamble}
%description
%prep
%setup -c -T
cp -r %{{_sourcedir}}/. .
{body}
"""
MAKEFILE = "a: a.o\n\tgcc -o a a.o\n"
PYTEST = "def test_good(): print('Error: expected')\ndef test_bad(): assert 1 == 2\n"

CASES = {
    "header": (["gcc", "make"], "%build\nmake", {"Makefile": MAKEFILE, "a.c": "#include <curl/absent.h>\n"}),
    "symbol": (
        ["gcc", "make"],
        "%build\nmake",
        {"Makefile": MAKEFILE, "a.c": "int b(void); int main() { return b(); }"},
    ),
    "patch": (
        ["patch"],
        "%patch -P0 -p1",
        {"a": "one\n", "fix.patch": "--- x/a\n+++ y/a\n@@ -1 +1 @@\n-two\n+three\n"},
    ),
    "command": ([], "%build\nls absent || :\nabsent-generator --all", {}),
    "pytest": ([], f"%check\n{sys.executable} -m pytest -p no:cacheprovider", {"test_a.py": PYTEST}),
    "unittest": ([], f"%check\n{sys.executable} -m unittest", {"test_a.py": "import absent_module\n"}),
    "missing": ([], "%install\nmkdir -p %{buildroot}\n%files\n/usr/bin/a", {}),
    "unpackaged": ([], "%install\ninstall -D a %{buildroot}/usr/share/a\n%files", {"a": ""}),
    "spec": ([], "%files absent", {}),
    "chained": (
        [],
        f"%check\n{sys.executable} -m pytest -v -p no:cacheprovider",
        {"test_a.py": "def test_a():\n  try: {}[1]\n  except KeyError: raise OSError('b')\n"},
    ),
    "prove": (["prove"], "%check\nprove a.t", {"a.t": "use Absent::Module;\n"}),
}
EXPECTED = {
    "header": ("compile", "suggested_requirements", ("libcurl-devel",)),
    "symbol": ("link", "signature", "link: Undefined reference to b"),
    "patch": ("patch", "patches", ("fix.patch",)),
    "command": ("dependency", "suggested_requirements", ("/usr/bin/absent-generator",)),
    "pytest": ("test", "tests", ("test_a.py::test_bad",)),
    "unittest": ("test", "suggested_requirements", ("python3dist(absent-module)",)),
    "missing": ("files-missing", "files", ("/usr/bin/a",)),
    "unpackaged": ("files-unpackaged", "files", ("/usr/share/a",)),
    "spec": ("spec", "phase", "srpm"),
    "chained": ("test", "summary", "Failing: test_a.py::test_a: OSError: b"),
    "prove": ("test", "suggested_requirements", ("perl(Absent::Module)",)),
}


@pytest.mark.parametrize("name", CASES)
def test_real_failure(name, tmp_path):
    tools, body, files = CASES[name]
    need("rpmbuild", *tools)
    (tmp_path / "SOURCES").mkdir()
    for file, text in files.items():
        (tmp_path / "SOURCES" / file).write_text(text)
    spec = tmp_path / "a.spec"
    spec.write_text(SPEC.format(preamble="Patch0: fix.patch" * ("fix.patch" in files), body=body))
    command = ["rpmbuild", "-bb", f"--define=_topdir {tmp_path}", "--define=debug_package %{nil}", spec]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LANG": "C.UTF-8"}
    ran = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    )
    log = f"Building target platforms: x86_64\n{ran.stdout}"
    kind, field, value = EXPECTED[name]
    for lines in (True, False):
        failure = failure_of(log, lines=lines)
        assert (failure.kind, getattr(failure, field)) == (kind, value), log
