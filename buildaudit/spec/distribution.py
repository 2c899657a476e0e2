"""The macros that a spec starts with: the chroot's, and then the build's own."""

import re
from pathlib import Path

from buildaudit.knowledge.arches import rpm_arch
from buildaudit.knowledge.chroots import Chroot, chroot_of
from buildaudit.model.build import Build
from buildaudit.spec.doubts import MARK, Doubt
from buildaudit.spec.macros import Expander
from buildaudit.spec.table import Macro
from buildaudit.spec.walk import Walk

_TABLE = Path(__file__).with_name("distribution.macros")
_RELEASE_FLAGS = (*(f"fc{number}" for number in range(1, 100)), *(f"el{number}" for number in range(4, 20)))
# Those that hold the value of %rhel, and where. The rebuilds of RHEL call themselves CentOS too.
_BRANDS = {"almalinux": {"alma"}, "rocky": {"rocky"}, "centos": {"centos", "centos-stream", "alma", "rocky"}}


def target_of(build: Build) -> tuple[Chroot | None, str | None]:
    """The chroot and rpm's arch. Neither is guessed from the host."""
    chroot = chroot_of(build)
    if chroot and not chroot.inferred_from:
        return chroot, chroot.arch
    arches = [build.arch, *(package.arch for package in build.packages)]
    arch = next((arch for arch in arches if arch not in (None, "noarch")), None)
    return chroot, arch and (chroot.arch if chroot else rpm_arch(arch))


def own_macros(build: Build) -> dict[str, str]:
    """What `--with`, `--without` and `--define` set."""
    task = build.task
    switches = {f"_with_{name}": f"--with-{name}" for name in task.with_options}
    switches |= {f"_without_{name}": f"--without-{name}" for name in task.without_options}
    return {name: MARK.sub("\ufffd", value) for name, value in (switches | task.macros).items()}


def identity_macros(chroot: Chroot) -> dict[str, str | None]:
    """None is for a macro that this chroot does not define."""
    flag = f"fc{chroot.fedora}" if chroot.fedora else f"el{chroot.rhel}"
    numbers = {"fedora": chroot.fedora, "rhel": chroot.rhel, "epel": chroot.rhel if chroot.epel else None}
    return {
        **{name: "1" if name == flag else None for name in _RELEASE_FLAGS},
        **{name: str(number) if number else None for name, number in numbers.items()},
        **{name: "%{rhel}" if chroot.distribution in where else None for name, where in _BRANDS.items()},
        # The real value is a counter, which specs only test for truth.
        "eln": "1" if chroot.distribution == "eln" else None,
        "dist": chroot.dist,
    }


def expander_for(build: Build) -> Expander:
    expander = Expander()
    table = expander.table
    chroot, arch = target_of(build)
    own = own_macros(build)
    table.define("_target_cpu", arch or expander.doubts.mark("the arch is not known", "%{_target_cpu}"))
    for name, value in identity_macros(chroot).items() if chroot else ():
        if value is None:
            table.undefine(name)
        else:
            table.define(name, value)
    if chroot is None:
        with table.provided(Doubt("the chroot is not known")):
            for name in (*_RELEASE_FLAGS, *_BRANDS, "fedora", "rhel", "epel", "eln", "dist"):
                table.define(name, "")
    # `--define 'rhel 9'` chooses among the table's macros, and every --define outranks them.
    _define_all(expander, own)
    other = expander.doubts.mark("the list of arches is known only in part", "%{..._arches}")
    table.define("__other_arches", other)
    Walk(_TABLE.name, expander).read(re.sub(r"(?m)^#.*", "", _TABLE.read_text(encoding="utf-8")))
    _define_all(expander, own)
    return expander


def _define_all(expander: Expander, macros: dict[str, str]) -> None:
    for name, value in macros.items():
        if expander.table.get(name) != Macro(value):
            expander.table.define(name, value)
