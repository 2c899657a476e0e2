"""mock, and the services that run builds."""

from buildaudit.knowledge.failure_rules import BUILDER, TIMEOUTS

_FOREIGN = "A program could not be run (Exec format error). One for another arch needs qemu-user-static"

FAILURES = [
    TIMEOUTS.fatal(
        r"<<Copr timeout => sending>> \w+",
        " !! Copr timeout => sending INT",
        says="COPR stopped the build at its time limit",
    ),
    TIMEOUTS.fatal(
        r"<<Timeout(>>(?P<seconds>\d+)\) expired for command",
        "commandTimeoutExpired: Timeout(86400) expired for command:",
        says="mock stopped the build at its time limit of {seconds} seconds",
    ),
    TIMEOUTS.fatal(
        "<<Job seems to be stuck here, killed>>{rest}",
        "Job seems to be stuck here, killed. (after 28800 seconds of inactivity)",
        says="The build service stopped a build that had long printed nothing",
    ),
    TIMEOUTS.fatal(
        "<<Build timeout expired>>{rest}",
        "Build timeout expired. Time limit: 18000s",
        says="COPR stopped the build at its time limit",
    ),
    TIMEOUTS.fatal(
        "<<Logfile got too big, killed job>>",
        "Logfile got too big, killed job.",
        says="The build service stopped a build whose log grew too large",
    ),
    BUILDER.fatal(
        "(?:failed to exec {gap}|execv{gap}|exec {gap}|OSError: {gap})[Ee]<<xec format error>>",
        "error: failed to exec scriptlet interpreter /bin/sh: Exec format error",
        kind="other",
        says=_FOREIGN,
    ),
    BUILDER.likely(
        "[Ee]<<xec format error>>",
        "/bin/sh: ./generate: cannot execute binary file: Exec format error",
        kind="other",
        says=_FOREIGN,
    ),
    BUILDER.fatal(
        "The <<--forcearch feature requires>> {rest}",
        "ERROR: The --forcearch feature requires the /usr/bin/qemu-s390x-static file to be installed",
        kind="other",
    ),
    BUILDER.fatal(
        "(?P<file>{word}/<<.copr/Makefile>>): No such file or directory",
        "make: /mnt/workdir-a/b/.copr/Makefile: No such file or directory",
        kind="source",
        says="The repository has no .copr/Makefile to make the SRPM with",
    ),
    BUILDER.likely(
        "<<Cannot find/open srpm>>{rest}",
        "ERROR: Cannot find/open srpm: a.src.rpm. Error: error reading package header",
        kind="source",
    ),
    BUILDER.likely(
        r"(?:No|Can't find|Too many) \.?<<spec file>>{rest}",
        "Copr build error: No .spec file found in the repository",
        kind="source",
    ),
    BUILDER.likely(
        "<<Could not find >>(?:required|included) config file{rest}",
        "ERROR: Could not find required config file: /etc/mock/a.cfg",
        kind="other",
    ),
    BUILDER.likely(
        "<<Build root is locked by another process>>",
        "ERROR: Build root is locked by another process.",
        kind="other",
    ),
    BUILDER.likely(
        r"<<Cannot build target>> \S+ on arch{rest}",
        "ERROR: Cannot build target aarch64 on arch x86_64, because it is not listed in legal_host_arches",
        kind="other",
    ),
    BUILDER.harmless(
        r"<<ERROR: >>(?:Exception\(|Command failed|not a btrfs|can't access '/var/lib/mock){rest}",
        "ERROR: not a btrfs filesystem: /var/lib/mock",
    ),
    BUILDER.harmless(
        r"(?:exception\.)?<<Error: Command failed>>", "mockbuild.exception.Error: Command failed: "
    ),
    BUILDER.harmless(
        "<<Copr build error:>> (?:Build failed|Mock build failed)", "Copr build error: Build failed"
    ),
    BUILDER.vague(
        "<<Copr build error:>> (?P<what>{rest})", "Copr build error: the project has no such chroot"
    ),
]
