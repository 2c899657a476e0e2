"""What dnf and rpmbuild print at the turning points of a build, together with what the builders do."""

from msgspec.structs import replace

from buildaudit.knowledge.builders import BUILDERS
from buildaudit.knowledge.builders.builder import Cue
from buildaudit.knowledge.nevra import NVRA
from buildaudit.knowledge.sections import CLEANING_STEPS, PACKING_STEPS, SCRIPT_STEPS

_SECTION_MARKERS = tuple(f"({name})" for name in (*SCRIPT_STEPS, *PACKING_STEPS, *CLEANING_STEPS))
BEFORE_FAILED_SECTION = r"rpm-tmp\.\w{1,12}+[^(+:/\n]{0,80} "
"""Some languages put words between the script's name and the section's."""
_COLON = r"(?::|：) ?"

RULES = (
    *(replace(cue, builder=name) for name, builder in BUILDERS.items() for cue in builder.cues),
    Cue(
        "manager",
        (
            "Dependencies Resolved",
            "Dependencies resolved.",
            "Repositories loaded.",
            "Getting requirements for ",
        ),
        r"(?P<phrase>\w+ (?:[Rr]esolved|loaded|requirements))",
        "Dependencies resolved.",
    ),
    Cue(
        "present",
        (" is already installed", " already installed and latest"),
        example='Package "sed-4.9-1.x86_64" is already installed.',
        before=rf'Package "?(?P<nevra>{NVRA})"?',
    ),
    Cue(
        "present",
        ("--> Already installed : ",),
        rf"[^:]+: (?P<nevra>{NVRA})\s",
        " --> Already installed : 1:make-3.82-24.el7.x86_64\n",
    ),
    Cue(
        "builddep",
        ("builddep ",),
        example="$ sudo dnf -y builddep a.spec",
        before=r"(?:yum-|(?:dnf5?|yum) (?:-\S++ ){0,6})",
    ),
    Cue("running", ("Running transaction", "Running Transaction")),
    Cue(
        "complete", ("Complete!", "Nothing to do.", "No uninstalled build requires", "Dependency Installed:")
    ),
    Cue(
        "install-failed",
        (
            "Failed to resolve the transaction",
            "No matching package to install: ",
            "Error: Unable to find a match",
            "Error: No Package found for",
            "Error: Failed to download metadata",
            "Error: Error downloading packages",
            "Error: Transaction test error",
            "Error: Transaction check error",
            "Error: GPG check FAILED",
            "Failed to download packages",
            "Transaction failed: Rpm transaction",
            "Transaction failed: Signature verification",
            " command failed, retrying",
        ),
    ),
    Cue(
        "install-failed",
        ("Problem: ", "Problem 1: "),
        example="Error: \n Problem: conflicting",
        before=r"Error:\s++",
    ),
    Cue(
        "target",
        ("Building for target ",),
        r"Building for target (?P<arch>\w{1,20})",
        "Building for target s390x",
    ),
    Cue(
        "epoch",
        ("setting SOURCE_DATE_EPOCH=",),
        r"[^=]+=(?P<seconds>\d{1,12})\s",
        "setting SOURCE_DATE_EPOCH=1553817600\n",
    ),
    # rpm translates its messages, so the next ones are known by their paths and section names.
    Cue(
        "section",
        _SECTION_MARKERS,
        rf"\((?P<name>[%\w-]+)\)(?: in corso| )?{_COLON}/\S{{1,40}}sh (?:-\w+ ){{1,3}}\S",
        "Provádění(%build): /bin/sh -e /var/tmp/rpm-tmp.nmaU5v",
        before=r"(?:(?<!\S)[^\s(]{1,40}+)?",
        reach=40,
    ),
    Cue(
        "section",
        (" icra ediliyor: /",),
        example="%build icra ediliyor: /bin/sh -e /var/tmp/rpm-tmp.nmaU5v",
        before=r"(?<!\S)(?P<name>[%\w-]++)",
        reach=40,
    ),
    Cue(
        "rpm-failed",
        ("სტატუსი: %",),
        r"[^%]+(?P<section>%\w+)",
        "/var/tmp/rpm-tmp.nmaU5v-დან გამოსვლის ცუდი სტატუსი: %build",
        before=BEFORE_FAILED_SECTION,
    ),
    Cue(
        "rpm-failed",
        _SECTION_MARKERS,
        r"\((?P<section>[%\w-]+)",
        "error: Bad exit status from /var/tmp/rpm-tmp.nmaU5v (%build)",
        before=BEFORE_FAILED_SECTION,
    ),
    Cue("wrote", ("Wrote: ",), r"Wrote: (?P<path>\S{1,600}\.rpm)(?!\S)", "Wrote: /out/a-1-1.noarch.rpm"),
    Cue(
        "wrote",
        ("/RPMS/", "/SRPMS/"),
        r"(?P<path>\S{1,300}\.rpm)(?!\S)",
        "写道:/builddir/build/RPMS/a-1-1.x86_64.rpm",
        before=r"(?<!\S)(?!(?!escrit:|scris:|ghi:)[a-z]++:|[A-Z]++:|Wrote)"
        rf"[^\s:/]{{2,40}}? ?{_COLON}/[^\s:]*+",
    ),
    Cue(
        "files",
        ("Processing files: ",),
        r"Processing files: (?P<nvra>\S{5,300})",
        "Processing files: a-1-1.noarch",
    ),
    Cue(
        "dependencies",
        ("Provides: ", "Requires: ", "Requires("),
        r"(?P<tag>\w+)(?:\((?:pre|post|preun|postun|pretrans|posttrans|verify|meta)\))?: ",
        "Requires(post): /bin/sh",
    ),
    Cue(
        "checked",
        ("/check-files /",),
        rf"/check-files (?:\S{{1,300}}/BUILDROOT/(?P<source>{NVRA}))?",
        "Checking for unpackaged file(s): /usr/lib/rpm/check-files /builddir/build/BUILDROOT/a-1-1.x86_64",
    ),
    Cue(
        "rpm-failed",
        (
            "RPM build errors:",
            "error: Installed (but unpackaged) file",
            "error: File not found: /",
            "error: Bad source: ",
            "error: Bad file: ",
            "error: Architecture is not included",
            "error: Architecture is excluded",
            "error: No compatible architectures found",
        ),
    ),
    Cue(
        "rpm-failed",
        ("error: Failed build dependencies",),
        rf"error: Failed build (?P<dependencies>\w+)(?::\s++.{{1,300}}? is needed by (?P<source>{NVRA}))?",
        "error: Failed build dependencies:\n\tgcc is needed by a-1-1.x86_64",
    ),
    Cue(
        "rpm-failed",
        ("error: failed to stat ",),
        r"error: failed to stat \S{1,300}\.spec",
        "error: failed to stat /a.spec: No such file or directory",
    ),
    Cue(
        "rpm-failed",
        ("error: line ",),
        r"error: line \d{1,6}: (?:Unknown tag|Illegal|Empty tag|Dependency tokens"
        r"|Version required|second %|%|Bad |Tag takes|Unclosed|Unable|Invalid)",
        "error: line 7: Unknown tag: Nmae: a",
    ),
)
