"""The Open Build Service, which fills the root itself and then runs rpmbuild."""

from buildaudit.knowledge.builders.builder import Builder, Cue

_CUES = (
    Cue(
        "job",
        (' started "build ',),
        r' started "build (?P<recipe>[^"]{1,200})" at ',
        'h started "build a.spec" at ',
    ),
    Cue(
        "job-end",
        (' finished "build ', ' failed "build '),
        # A build that needs signatures is followed by a second job in the same log, which only repacks.
        r' (?P<result>\w+) "build (?P<recipe>(?P<repacks>pesign-repackage\.spec)|[^"]{1,200})" at ',
        'h failed "build a.spec" at ',
    ),
    Cue("job-end", ("stuck here, killed", "too big, killed job")),
    Cue(
        "project",
        (" for project '",),
        r" for project '(?P<project>\S{1,200})' repository '(?P<repo>\S{1,99})' arch '(?P<arch>\w{1,20})'",
        "Building a for project 'openSUSE:Factory' repository 'standard' arch 'x86_64'",
    ),
    Cue(
        "job-package",
        ("] cumulate ", "] preinstalled ", "] keeping ", "] installing "),
        r"\] \w+ (?P<nvr>[\w.+~^-]{5,250}+)\s",
        "[1/183] cumulate bash-5.2.37-20.1\n",
        before=r"\[\d{1,6}/(?P<total>\d{1,6})",
    ),
)
OBS = Builder(
    "Open Build Service",
    _CUES,
    clock=r"\[ {0,5}(\d{1,7})s\] ?",
    checks=r"\.\.\. (?:running \d\d-[\w.-]{1,80}|checking for files with abuild user/group)|RPMLINT report:",
)
