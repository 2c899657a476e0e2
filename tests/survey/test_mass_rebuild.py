"""A real mass rebuild, before and after updates of which three do harm."""

import pytest

from tests.support.cli import buildaudit
from tests.support.distro.builder import Builder
from tests.support.distro.fixtures import distro, make_srpm  # noqa: F401
from tests.support.rpms import Rpm, make_repo

pytestmark = pytest.mark.builds

COMPILER = "gcc-toolset-14-gcc"
CC = '#!/bin/sh\nexec gcc -W{}error=implicit-function-declaration "$@"\n'
# A linker script, as glibc's libc.so is.
CODEC = "/usr/lib/libcodec.so"
RELEASED = [
    Rpm(COMPILER, "13.3", files={"/opt/cc": CC.format("no-")}),
    Rpm(
        "ringbuf-devel", "1.4", files={"/usr/include/ringbuf/old.h": "\n", "/usr/include/ringbuf/v2.h": "\n"}
    ),
    Rpm("libcodec-devel", "2.0", files={CODEC: "decode_frame = main;\n"}),
    Rpm("decoy-macros", "1"),
]
UPDATES = [
    Rpm(COMPILER, "14.1", files={"/opt/cc": CC.format("")}),
    Rpm("ringbuf-devel", "1.5", files={"/usr/include/ringbuf/v2.h": "\n"}),
    Rpm("libcodec-devel", "2.0.1", files={CODEC: "decode_frame2 = main;\n"}),
    Rpm("decoy-macros", "9"),
]
OLD_HEADER = "#include <ringbuf/old.h>\nint main(void) { return 0; }"
DECODES = "int decode_frame(void);\nint main(void) { return decode_frame(); }"
# name: its other BuildRequires, its program, and how it is linked
PACKAGES = {
    "abacus": ("", "int main(void) { return getpid(); }", ""),
    "beacon": ("", "int main(void) { return isatty(0); }", ""),
    "cobble": ("ringbuf-devel", OLD_HEADER, ""),
    "dowel": ("ringbuf-devel", OLD_HEADER, ""),
    "easel": ("libcodec-devel", DECODES, "-lcodec"),
    "ferrule": ("libcodec-devel", DECODES, "-lcodec"),
    "gimlet": ("ringbuf-devel", "#include <ringbuf/v2.h>\nint main(void) { return 0; }", ""),
    "hasp": ("abacus", "int main(void) { return 0; }", ""),
}
SPEC = """\
Name: {name}
Version: 1
Release: 1
Summary: A test package
License: MIT
BuildRequires: gcc {compiler} decoy-macros {requires}
%global debug_package %{{nil}}
%description
A test package.
%prep
cat > {name}.c <<'EOF'
{program}
EOF
%build
/opt/cc -o {name} {name}.c {libraries}
%files
"""


def test_the_planted_culprits_come_first_each_with_its_update(distro, tmp_path):  # noqa: F811
    # The new release has only what was rebuilt for it, so it lacks abacus.
    repos = {
        "before": make_repo(tmp_path / "released", [*RELEASED, Rpm("abacus")]),
        "after": make_repo(tmp_path / "updated", UPDATES),
    }
    builder = Builder(tmp_path / "builder", {"baseos": distro.repo().as_uri()}, "gcc")
    for name, (requires, program, libraries) in PACKAGES.items():
        spec = SPEC.format(
            name=name, compiler=COMPILER, requires=requires, program=program, libraries=libraries
        )
        srpm = make_srpm(tmp_path, spec)
        for side, repo in repos.items():
            builder.rebuild(srpm, repo, tmp_path / side / name)

    def survey(*options):
        found = buildaudit("survey", tmp_path / "after", *options, "--format", "json").json
        groups = [
            (
                one["kind"],
                *([source.rpartition("/")[2] for source in one[key]] for key in ("sources", "waiting")),
            )
            for one in found["culprits"]
        ]
        assert groups == [
            ("diagnostic", ["abacus", "beacon"], ["hasp"]),
            ("header", ["cobble", "dowel"], []),
            ("symbol", ["easel", "ferrule"], []),
        ]
        return found

    assert not any(one["update"] for one in survey()["culprits"])
    found = survey("--before", tmp_path / "before")
    assert len(found["before"]["newly_broken"]) == 7
    assert [
        [one["update"][key] for key in ("name", "new", "basis", "passing")] for one in found["culprits"]
    ] == [
        [COMPILER, "14.1-1", "tool", 1],
        ["ringbuf-devel", "1.5-1", "named", 1],
        ["libcodec-devel", "2.0.1-1", "exclusive", 0],
    ]
