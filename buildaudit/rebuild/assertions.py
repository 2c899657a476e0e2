"""Makes %check sum up what each Perl test asserted, which the harness does not print."""

import re

from buildaudit.rebuild.access import MARK_END, at_start_of_check

_FOLDER = "/tmp/.tap"
TAP_MARKER = "buildaudit-tap"
# The harness copies each test's TAP to the folder, and prints what it would anyway.
_SCRIPT = (
    f"{{ buildaudit_tap() {{ find {_FOLDER} -type f | while read -r f; do echo {TAP_MARKER}"
    """ $(grep -ac '^ *ok' "$f") $(grep -aci '^ *ok.*# skip' "$f")"""
    """ $(grep -aE '^ *(not )?ok' "$f" | sed 's/# skip.*//I' | cksum)"""
    f""" "${{f#{_FOLDER}/}}"; done; }}; export PERL_TEST_HARNESS_DUMP_TAP={_FOLDER};"""
    f" trap '{{ ended=$?; {MARK_END}; [ $ended != 0 ] || buildaudit_tap || true; }} 2>/dev/null' EXIT;"
    " } 2>/dev/null\n"
)
_MAY_RUN_HARNESS = re.compile(r"(?i)perl|\bprove\b")


def counting_assertions(spec: str) -> str:
    """A spec whose %check ends with one line for each test that Perl's harness ran."""
    return at_start_of_check(spec, _SCRIPT) if _MAY_RUN_HARNESS.search(spec) else spec
