"""Small specs, evaluated."""

from buildaudit.model.build import Build, SpecFile
from buildaudit.model.task import Task
from buildaudit.spec.evaluate import evaluate_spec

HEAD = "Name: demo\nVersion: 1.2.3\nRelease: 1%{?dist}\nSummary: Demo\nLicense: MIT\n"
FEDORA = "fedora-43-x86_64"


def spec_text(body):
    return f"{HEAD}{body}\n%description\nDemo.\n"


def evaluated(text, chroot=FEDORA, **task):
    return evaluate_spec(SpecFile("demo.spec", text), Build(chroot=chroot, task=Task(**task)))


def in_force(text, chroot=FEDORA, **task):
    """Each requirement that is not surely off, with a `?` behind it if anything about it is unknown."""
    found = evaluated(text, chroot, **task).requirements
    return [each.text + "?" * bool(each.unknown_because) for each in found if each.active is not False]
