"""The suggested conditionals, as rpm itself takes them."""

import random
import subprocess

import pytest

from buildaudit.audit.joint.conditions import conditions_for, target_for
from buildaudit.model.build import Build
from tests.support.needs import need
from tests.support.specs import spec_text

RELEASES = {
    "fedora-42": "fedora 42",
    "fedora-43": "fedora 43",
    "fedora-44": "fedora 44",
    "epel-9": "rhel 9",
    "epel-10": "rhel 10",
}
ARCHES = {"x86_64": "x86_64", "aarch64": "aarch64", "s390x": "s390x", "i386": "i686"}
CHROOTS = [
    (release, arch) for release in RELEASES for arch in ARCHES if "fedora" in release or arch != "i386"
]


def between(kept, spared):
    return conditions_for(*([target_for(Build(chroot=name)) for name in side] for side in (kept, spared)))


@pytest.mark.parametrize(
    ("kept", "spared", "wide", "narrow"),
    [
        ("fedora-43-x86_64", "fedora-43-i386", "%ifnarch %{ix86}", "%ifarch x86_64"),
        ("epel-9-x86_64", "fedora-43-x86_64", "%if 0%{?fedora} != 43", "%if 0%{?rhel}"),
        (
            "fedora-43-x86_64 fedora-44-x86_64",
            "fedora-42-x86_64",
            "%if 0%{?fedora} != 42",
            "%if 0%{?fedora} >= 43",
        ),
        (
            "epel-9-aarch64",
            "epel-9-x86_64 fedora-43-x86_64 fedora-43-aarch64",
            '%if 0%{?fedora} != 43 && "%{_target_cpu}" != "x86_64"',
            '%if 0%{?rhel} == 9 && "%{_target_cpu}" == "aarch64"',
        ),
        (
            "fedora-42-x86_64 fedora-43-x86_64 epel-9-x86_64 epel-9-s390x",
            "fedora-42-s390x fedora-43-s390x",
            '%if !((0%{?fedora} == 42 || 0%{?fedora} == 43) && "%{_target_cpu}" == "s390x")',
            '%if 0%{?rhel} || "%{_target_cpu}" == "x86_64"',
        ),
    ],
)
def test_how_they_read(kept, spared, wide, narrow):
    assert between(kept.split(), spared.split())[:2] == (wide, narrow)


def test_rpm_keeps_the_line_wherever_it_may_be_needed(tmp_path):
    need("rpmspec")
    chance, cases, body = random.Random(0), [], ""
    for number in range(300):
        seen = chance.sample(CHROOTS, chance.randint(2, len(CHROOTS)))
        seen.sort(key=chance.choice([lambda each: each, lambda each: each[1], lambda _: 0]))
        cut = chance.randint(1, len(seen) - 1)
        found = between(*(map("-".join, side) for side in (seen[:cut], seen[cut:])))
        cases.append((seen[:cut], seen[cut:], found))
        body += f"{found.wide}\nBuildRequires: wide{number}\n%endif\n"
        body += f"{found.narrow}\nBuildRequires: narrow{number}\n%endif\n"
    (tmp_path / "demo.spec").write_text(spec_text(body))
    for chroot in CHROOTS:
        release, arch = chroot
        unset = ["--undefine=fedora", "--undefine=rhel"]
        argv = ["rpmspec", "-q", "--buildrequires", "--target", ARCHES[arch], *unset, "-D", RELEASES[release]]
        asked = {*subprocess.check_output([*argv, tmp_path / "demo.spec"], text=True).split()}
        for number, (kept, spared, found) in enumerate(cases):
            has = f"wide{number}" in asked, f"narrow{number}" in asked
            if chroot in kept + spared:
                assert has == (chroot in kept,) * 2, (chroot, found)
            elif not (found.reaches_unseen and any({*chroot} & {*each} for each in spared)):
                assert has[0], (chroot, found)
