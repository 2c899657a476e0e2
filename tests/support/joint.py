"""Builds of one small package in several chroots, as snapshots, and their joint audit."""

from buildaudit import api
from buildaudit.model.build import SpecFile
from buildaudit.model.package import BuiltRpm
from tests.support.audits import COMPILES, build_of
from tests.support.schema import validate
from tests.support.specs import spec_text

X86, ARM, S390 = "fedora-43-x86_64", "fedora-43-aarch64", "fedora-43-s390x"
EPEL, EPEL_ARM = "epel-9-x86_64", "epel-9-aarch64"
SPEC = "BuildRequires: bison\nBuildRequires: flex\n"


def build_in(chroot, runs="", *, asked=("bison", "flex"), spec=SPEC, **fields):
    """`runs` has the programs that the build calls. `spec` is the preamble's end, which begins on line 6."""
    arch = chroot.rpartition("-")[2]
    output = COMPILES + "".join(f"+ {program} input\n" for program in runs.split())
    known = {
        "name": "demo",
        "chroot": chroot,
        "arch": arch,
        "spec": spec and SpecFile("demo.spec", spec_text(spec)),
        "built": (BuiltRpm("demo", 0, "1", "1", arch, requires=("libc.so.6()(64bit)",)),),
    }
    return build_of(asked, output, **known | fields)


def saved(folder, *builds):
    paths = [folder / f"{number}.json" for number in range(len(builds))]
    for path, build in zip(paths, builds, strict=True):
        path.write_bytes(build if isinstance(build, bytes) else api.to_json(build))
    return paths


def checked(document):
    validate(document, "audit-chroots")
    return document


def line(joint, name):
    (found,) = (each for each in joint.requirements if each.requirement == name)
    return found


def row(joint, name):
    """The joint verdict, and then that of each chroot."""
    return line(joint, name).verdict, [each.verdict for each in line(joint, name).chroots]


def candidates(joint):
    return [each.requirement for each in joint.requirements if each.is_candidate]
