"""Small failed builds, as mock's build.log has them."""

from buildaudit.log.clean import clean
from buildaudit.log.parse import parse_logs

_RPMBUILD = """\
Mock Version: 6.1
Executing command: ['bash', '--login', '-c', '/usr/bin/rpmbuild -bb --target x86_64 --nodeps /b/SPECS/a.spec']
Building target platforms: x86_64
Building for target x86_64
"""


def script(phase, output):
    return f"Executing({phase}): /bin/sh -e /var/tmp/rpm-tmp.a1B2c3\n+ umask 022\n{output.strip()}\n"


def failed_rpmbuild(output):
    return f"{_RPMBUILD}{output}Child return code was: 1\n"


def failed_script(phase, output):
    report = f"Bad exit status from /var/tmp/rpm-tmp.a1B2c3 ({phase})\n"
    return failed_rpmbuild(f"{script(phase, output)}error: {report}\nRPM build errors:\n    {report}")


def failure_of(text, *, name="build.log", lines=True):
    return parse_logs([clean(name, (text if lines else " ".join(text.split())).encode())]).failure
