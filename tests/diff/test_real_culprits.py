"""Real builds that one small update breaks, among 32 harmless major updates of direct BuildRequires."""

import pytest

from tests.support.cli import buildaudit
from tests.support.distro.fixtures import distro, make_srpm  # noqa: F401
from tests.support.rpms import Rpm, make_repo

pytestmark = pytest.mark.builds

STEMS = ["acl", "attr", "cairo", "curl", "dbus", "ffi", "gmp", "icu", "jpeg", "lz4", "pcre", "tiff", "uuid"]
HARMLESS = [f"lib{stem}{role}" for stem in STEMS for role in ("-devel", "-doc")]
HARMLESS += ["cmake", "meson", "doxygen", "python3-six", "perl-URI", "rust"]

COMPILER = '#!/bin/sh\nexec gcc {} "$@"\n'
TOOL = '#!/bin/sh\n[ "$1" = {} ] || {{ echo "tablegen: unrecognized option \'$1\'" >&2; exit 2; }}\n'
# name: its file, the text that works, and the text that breaks the build
CULPRITS = {
    "ringbuf-devel": ("/usr/include/ringbuf.h", "#define SLOTS 4\nint push(int);\n", "int push(int, int);\n"),
    "gcc-toolset-14-gcc": (
        "/opt/toolset/cc",
        COMPILER.format("-w -Wno-error=implicit-function-declaration"),
        COMPILER.format("-Werror=implicit-function-declaration"),
    ),
    "tablegen": ("/usr/bin/tablegen", TOOL.format("--legacy"), TOOL.format("--compat")),
    # A linker script, as glibc's libc.so is.
    "libcodec-devel": ("/usr/lib/libcodec.so", "decode_frame = main;\n", "decode_frame2 = main;\n"),
    "shunit": ("/usr/share/shunit/assert.sh", "assert_same() { :; }\n", "assert_equal() { :; }\n"),
}
SPEC = f"""\
Name: victim
Version: 1
Release: 1
Summary: A test package
License: MIT
BuildRequires: gcc {" ".join([*CULPRITS, *HARMLESS])}
%global debug_package %{{nil}}
%description
A test package.
%prep
cat > main.c <<'EOF'
#include <ringbuf.h>
int decode_frame(void);
int push(int value) {{ return value; }}
int main(int count, char **words) {{ return count > 9 ? decode_frame() + getpid() : 0; }}
EOF
%build
tablegen --legacy
/opt/toolset/cc -c main.c
gcc -o victim main.o -lcodec
%check
. /usr/share/shunit/assert.sh
assert_same 1 1
%files
"""


def culprit(name, broken):
    path, *texts = CULPRITS[name]
    return Rpm(name, f"1.0.{int(broken)}", files={path: texts[broken]})


@pytest.fixture(scope="module")
def rebuild(distro, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("culprits")
    srpm = make_srpm(folder, SPEC)
    first = [Rpm(name) for name in HARMLESS] + [culprit(name, broken=False) for name in CULPRITS]
    released = make_repo(folder / "released", first)

    def build(label, updates):
        repos = {"released": released} | ({"updates": make_repo(folder / label, updates)} if updates else {})
        kit = folder / f"{label}-kit"
        options = distro.options(**repos)
        ran = buildaudit("reproduce", srpm, "--chroot=lab-1-x86_64", "--out", kit, "--run", *options)
        assert ran.status != 2, ran.err
        return kit / "results"

    return build


@pytest.fixture(scope="module")
def good(rebuild):
    return rebuild("good", [])


def test_the_culprit_is_among_the_first_three_suspects(good, rebuild, subtests):
    for name in CULPRITS:
        with subtests.test(name):
            bad = rebuild(name, [culprit(name, broken=True), *(Rpm(other, "2") for other in HARMLESS)])
            diff = buildaudit("diff", good, bad, "--format", "json").json
            assert (diff["old"]["outcome"], diff["new"]["outcome"]) == ("success", "failure")
            assert len(diff["packages"]["changed"]) == 33
            assert diff["suspects"][0]["name"] == name
