"""mock, alone or under a service."""

from buildaudit.knowledge.builders.builder import Builder, Cue
from buildaudit.knowledge.nevra import NVRA

_STATE = (
    r"init plugins|run|clean chroot|chroot init|buildsrpm|rpmbuild -bs|shell|chroot(?= \[)|device setup"
    r"|(?:build phase for|build setup for|rpmbuild(?: -bb)?) \S{1,300}\.rpm|(?:creating|unpacking) root cache"
    r"|installing (?:minimal buildroot with \w{1,9}|\w{1,9} tooling)"
    r"|(?:yum|dnf\d?|microdnf) (?:install|update)"
    r"|cleaning (?:package manager|yum|dnf) metadata|Outputting list of \w{9} packages|lock buildroot"
)
_STATE_TIME = r"(?:(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}) - )?"

_CUES = (
    Cue(
        "mock",
        ("mock.py version ",),
        r"mock.py version (?P<version>\S{1,40}) starting",
        "INFO: mock.py version 6.7 starting (python version = 3.14.5)",
    ),
    Cue("session", ("Mock Version: ",), r"Mock Version: (?P<version>\S{1,40})", "Mock Version: 6.7"),
    Cue("session", ("Rebuilt by a buildaudit kit",)),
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
    Cue("mock-failed", ("LEAVE do --> EXCEPTION RAISED",)),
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
    Cue("copied", ("Copying packages to result dir",)),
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
)
MOCK = Builder(
    "mock",
    _CUES,
    tool="mock",
    logs=("root.log", "build.log", "state.log", "installed_pkgs.log", "buildroot_lock.json"),
    stamps=("_buildhost",),
)
