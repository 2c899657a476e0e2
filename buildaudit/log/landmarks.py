"""How the tools of a build begin their lines. That shows where a line begins once a log has been mangled."""

import re
from functools import cache

from buildaudit.knowledge.builders import BUILDERS
from buildaudit.log.tables import HEADINGS, SUMMARY
from buildaudit.log.transcript import pattern

MOCK_PREFIX = r"(?:DEBUG|INFO|WARNING|ERROR) \w{1,40}\.py(?::|, Line: )\d{1,5}:(?:  ?|(?=\n))"
STATE_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} - (?=Start|Finish|Mock V|State C)"

OPENINGS = (
    *("Start: ", "Finish: ", "Start(bootstrap)", "Finish(bootstrap)", "INFO: ", "Mock Version: "),
    *("Executing command: ", "Child return code", "BUILDSTDERR:", "State Changed: "),
    *("Task:", "Copr build error", "-- Installing: "),
    *("Repositories loaded", "Dependencies resolved", "Dependencies Resolved", SUMMARY, "Complete!"),
    *("Running transaction", "Failed to resolve the", "No match for argument", "No matching package"),
    *(heading for heading in HEADINGS if heading.endswith(":")),
    *("Building target platforms", "Building for target", "Executing(%", "Processing files: ", "Wrote: "),
    *("Requires(rpmlib)", "Checking for unpackaged", "RPM build errors", "+ umask ", "+ cd ", "+ exit "),
    *("make: ", "make[", "gmake: ", "gmake[", "ninja: ", "collect2: ", "compilation terminated"),
    *("In file included from", "CMake Error", "-- Configuring ", "Traceback (most", "configure: "),
)
"""What only ever begins a line."""
COMPLAINTS = (
    *("error: ", "Error: ", "ERROR: ", "error[", "[ERROR]", "warning: ", "Problem: "),
    *("FAILED ", "FAILED: ", "FAIL: "),
)
"""These can also follow the name of the program that complains."""
_DIAGNOSTIC = r"[\w./][\w./+-]*+:\d++(?>:\d++)?+: (?:fatal error|error|warning|note): "


@cache
def line_opening() -> re.Pattern[bytes]:
    """Any of these, or one of the prefixes that belong to a builder's own log."""
    own = [MOCK_PREFIX, STATE_TIME, *(builder.clock for builder in BUILDERS.values() if builder.clock)]
    openings = "|".join([*own, *map(re.escape, OPENINGS)])
    complaints = "|".join(map(re.escape, COMPLAINTS))
    return pattern(f"{openings}|(?P<diagnostic>{_DIAGNOSTIC})|(?P<complaint>{complaints})")
