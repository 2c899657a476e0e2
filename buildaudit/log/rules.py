"""What the tools print at the turning points of a build.

A rule applies where one of its markers occurs. No pattern relies on line breaks, and each is bounded, or
stops at its own marker, so that time stays linear.
"""

from buildaudit.knowledge.nevra import NVRA
from buildaudit.knowledge.sections import CLEANING_STEPS, PACKING_STEPS, SCRIPT_STEPS
from buildaudit.log.rule import Cue

_SECTION_MARKERS = tuple(f"({name})" for name in (*SCRIPT_STEPS, *PACKING_STEPS, *CLEANING_STEPS))
_STATE = (
    r"init plugins|run|clean chroot|chroot init|buildsrpm|rpmbuild -bs|shell|chroot(?= \[)|device setup"
    r"|(?:build phase for|build setup for|rpmbuild(?: -bb)?) \S{1,300}\.rpm|(?:creating|unpacking) root cache"
    r"|installing (?:minimal buildroot with \w{1,9}|\w{1,9} tooling)"
    r"|(?:yum|dnf\d?|microdnf) (?:install|update)"
    r"|cleaning (?:package manager|yum|dnf) metadata|Outputting list of \w{9} packages|lock buildroot"
)
_STATE_TIME = r"(?:(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}) - )?"
BEFORE_FAILED_SECTION = r"rpm-tmp\.\w{1,12}+[^(+:/\n]{0,80} "
"""Some languages put words between the script's name and the section's."""
_COLON = r"(?::|：) ?"

RULES = (
    Cue("copr", ("You can reproduce this build on your computer",), "", ""),
    Cue(
        "copr-url",
        ("--task-url ",),
        r"--task-url (?P<url>\S{1,300}+)",
        "--task-url https://copr.example/backend/get-build-task/7-epel-9-x86_64",
    ),
    Cue(
        "copr-version",
        ("Logging PID: ",),
        "",
        "Version: 1.8\nPID: 10641\nLogging PID: 10643",
        before=r"Version: (?P<version>\S{1,30})\s++PID: \d++\s++",
    ),
    Cue("copr-task", ("Task:",), r"Task:\s++(?=\{(?s:.{0,600}?)'build_id')", "Task:\n{'build_id': 7}"),
    Cue("copr-done", ("Running RPMResults tool", "Running SRPMResults tool"), "", ""),
    Cue("copr-done", ("Output: ['",), r"Output: \['[^\]\s]{1,300}\.src\.rpm'", "Output: ['a-1-1.src.rpm']"),
    Cue(
        "copr-failed", ("Copr build error:", "!! Copr timeout", 'File "/usr/bin/copr-rpmbuild", line'), "", ""
    ),
    Cue(
        "lookaside",
        ("/repo/pkgs/",),
        r"(?!\S{0,20}%\()(?P<path>\S{1,600}+)",
        "curl --show-error https://git.example/repo/pkgs/o/p/a/a.tar/md5/0f/a.tar",
        before=r" (?P<host>https?://[\w.:-]++)",
    ),
    Cue(
        "obs",
        (' started "build ',),
        r' started "build (?P<recipe>[^"]{1,200})" at ',
        'h started "build a.spec" at ',
    ),
    Cue(
        "obs-end",
        (' finished "build ', ' failed "build '),
        r' (?P<result>\w+) "build (?P<recipe>[^"]{1,200})" at ',
        'h failed "build a.spec" at ',
    ),
    Cue("obs-end", ("stuck here, killed", "too big, killed job"), "", ""),
    Cue(
        "obs-target",
        (" for project '",),
        r" for project '(?P<project>\S{1,200})' repository '(?P<repo>\S{1,99})' arch '(?P<arch>\w{1,20})'",
        "Building a for project 'openSUSE:Factory' repository 'standard' arch 'x86_64'",
    ),
    Cue(
        "obs-package",
        ("] cumulate ", "] preinstalled ", "] keeping ", "] installing "),
        r"\] \w+ (?P<nvr>[\w.+~^-]{5,250}+)\s",
        "[1/183] cumulate bash-5.2.37-20.1\n",
        before=r"\[\d{1,6}/(?P<total>\d{1,6})",
    ),
    Cue(
        "mock",
        ("mock.py version ",),
        r"mock.py version (?P<version>\S{1,40}) starting",
        "INFO: mock.py version 6.7 starting (python version = 3.14.5)",
    ),
    Cue("session", ("Mock Version: ",), r"Mock Version: (?P<version>\S{1,40})", "Mock Version: 6.7"),
    Cue("session", ("Rebuilt by a buildaudit kit",), "", ""),
    Cue(
        "round",
        ("INFO: Start(",),
        r"INFO: Start\((?P<item>.{1,400}?)\)\s++Config\((?P<config>[^\s()]{1,200})\)",
        "INFO: Start(/results/a-1-1.src.rpm)  Config(fedora-43-x86_64)",
    ),
    Cue(
        "round-end",
        ("INFO: Done(", "ERROR: Exception("),
        r"\w+: (?P<result>\w+)\((?P<item>.{1,400}?)\)\s++Config\((?P<config>[^\s()]{1,200})\)"
        r"(?: (?P<minutes>\d{1,6}) minutes (?P<seconds>\d\d?) seconds)?",
        "INFO: Done(/results/a-1-1.src.rpm) Config(child) 36 minutes 32 seconds",
    ),
    Cue(
        "state",
        ("Start: ", "Finish: ", "Start(bootstrap): ", "Finish(bootstrap): "),
        rf"(?P<edge>\w+)(?P<bootstrap>\(bootstrap\))?: (?P<name>{_STATE})(?!\S)",
        "2025-01-30 09:48:40,738 - Start(bootstrap): chroot init",
        before=_STATE_TIME,
        reach=26,
    ),
    Cue(
        "state",
        ("State Changed: ",),
        r"(?P<edge>State Changed): (?P<name>init plugins|start|(?:un)?lock buildroot|clean|init|setup|build"
        r"|running yum|cleaning yum metadata|(?:creating|unpacking) (?:root )?cache)(?!\S)",
        "2011-01-30 09:48:40,738 - State Changed: running yum",
        before=_STATE_TIME,
        reach=26,
    ),
    Cue("mock-failed", ("LEAVE do --> EXCEPTION RAISED",), "", ""),
    Cue(
        "mock-failed",
        ("ERROR: Command failed",),
        r"ERROR: Command failed(?::|\. See logs for output\.)\s++# ",
        "ERROR: Command failed: \n # /usr/bin/dnf5 builddep",
    ),
    Cue(
        "mock-failed",
        ("EXCEPTION: [",),
        r"EXCEPTION: \[(?:Error|BuildError|commandTimeoutExpired|KeyboardInterrupt)\(",
        "EXCEPTION: [Error('Command failed",
    ),
    Cue(
        "mock-failed",
        ("Timeout(",),
        r"Timeout\(\d{1,9}\) expired for command",
        "Timeout(60) expired for command:",
    ),
    Cue(
        "root",
        ("rootdir = ",),
        r"rootdir = (?P<path>/\S{1,400}/root)/?\s",
        "rootdir = /var/lib/mock/a/root\n",
    ),
    Cue(
        "enter",
        ("chrootPath='",),
        r"chrootPath='(?P<path>[^'\s]{1,400}+)'"
        r"(?:(?:(?!chrootPath).){0,4000}?unshare_net=(?P<offline>True|False))?",
        "chrootPath='/var/lib/mock/a/root'shell=Falseunshare_net=True",
    ),
    Cue(
        "image",
        ("Using container image: ", "Using bootstrap image: "),
        r"Using \w+ image: (?P<image>\S{1,300})",
        "INFO: Using container image: quay.io/centos/centos:stream10",
    ),
    Cue(
        "tooling",
        ("Buildroot is handled by package management",),
        rf"[\w -]{{1,120}}+:(?P<packages>(?:\s++{NVRA}(?!\S)){{0,12}})",
        "Buildroot is handled by package management downloaded with a bootstrap image:\n  rpm-4.19-1.x86_64",
    ),
    Cue(
        "listing",
        ("Installed packages:",),
        rf"Installed packages:\s++(?:INFO: )?(?=gpg-pubkey-|{NVRA}\s)",
        "INFO: Installed packages:\nINFO: bash-5.2-1.x86_64\n",
    ),
    Cue("copied", ("Copying packages to result dir",), "", ""),
    Cue(
        "command",
        ("Executing command: ",),
        r"Executing command: "
        r"(?P<argv>(?>[^ \]\n]++|(?<!')\]| (?!with env |Child return|Executing command))++)",
        "Executing command: ['/bin/true'] with env {}",
    ),
    Cue(
        "exit",
        ("Child return code was: ", "Child returncode was: "),
        r"[\w ]+?: (?P<code>-?\d{1,3})(?!\d)",
        "Child return code was: 0",
    ),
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
        "",
        'Package "sed-4.9-1.x86_64" is already installed.',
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
        "",
        "$ sudo dnf -y builddep a.spec",
        before=r"(?:yum-|(?:dnf5?|yum) (?:-\S++ ){0,6})",
    ),
    Cue("running", ("Running transaction", "Running Transaction"), "", ""),
    Cue(
        "complete",
        ("Complete!", "Nothing to do.", "No uninstalled build requires", "Dependency Installed:"),
        "",
        "",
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
        "",
        "",
    ),
    Cue(
        "install-failed",
        ("Problem: ", "Problem 1: "),
        "",
        "Error: \n Problem: conflicting",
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
        before=rf"(?<!\S)(?![a-z]++:|[A-Z]++:|Wrote)[^\s:/]{{2,40}}? ?{_COLON}/[^\s:]*+",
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
        "",
        "",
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
"""An empty example stands for the rule's first marker."""
