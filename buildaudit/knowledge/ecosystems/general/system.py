"""The shell, the base buildroot, common utilities, and the forms of message that many tools share."""

from functools import partial

from buildaudit.knowledge.facts import (
    DATA,
    HEADERS,
    MACROS,
    Download,
    Ecosystem,
    RunnerLine,
    Traceless,
    table,
    words,
)
from buildaudit.knowledge.failure_rules import (
    COMPILE,
    DRIVERS,
    GENERIC,
    NETWORK,
    REASONS,
    RESOURCES,
    RUNTIME,
    SHELL,
    TESTS,
)

# What a base buildroot commonly has, and scripts call without a thought.
BASE_PACKAGES = words("""
    bash binutils bzip2 coreutils cpio diffutils file findutils gawk grep gzip patch rpm rpm-build sed
    shadow-utils tar unzip util-linux xz zstd
""")

# Of the shell, or of packages that a base buildroot may have.
BASIC_COMMANDS = words("""
    . : [ add-det add-determinism alias ar as awk basename bash break bzip2 c++ case cat cc cd chmod chown cmp
    command continue cp cpio cut date dd declare diff dirname du echo egrep env eval exec exit export expr
    false fgrep file find find-debuginfo for g++ gawk gcc getconf grep gunzip gzip head iconv id install jobs
    ld ldconfig ldd linkdupes ln local ls make md5sum mkdir mktemp mt mv nice nm nproc objdump patch
    pkg-config popd printf pushd pwd ranlib read readlink realpath return rm rmdir rpm sed seq set setarch sh
    sha256sum sha512sum shift shopt sleep sort source stat strip tail tar tee test time timeout touch tr trap
    true type ulimit umask uname uniq unset unzip wait wc which xargs xz zcat zip zstd linux32 linux64
""")

ECOSYSTEM = Ecosystem(
    versions={r"-\d[\d.]*(?=-|$)": "java-21-openjdk-devel"},
    providers=table("""
        git: git-core
        gnupg: gnupg2
        wget: wget2-wget wget1-wget
    """),
    commands=table("""
        appstream: appstreamcli
        bc: dc
        coreutils: cp install ln mkdir chmod
        dbus dbus-daemon: dbus-run-session dbus-daemon
        desktop-file-utils: desktop-file-install desktop-file-validate desktop-file-edit
        diffutils: diff cmp
        dos2unix: unix2dos
        emacs-nw emacs-nox: emacs
        fdupes: fdupes*
        findutils: find xargs
        gawk: awk
        gettext gettext-tools gettext-runtime: msgfmt msgmerge xgettext
        gettext-devel: autopoint msgfmt xgettext
        git-core: git
        gnupg gnupg2 gpgverify: gpg gpg2 gpgv gpgv2 gpgverify
        httpd-devel: apxs
        libappstream-glib: appstream-util
        p7zip p7zip-plugins 7zip: 7za 7z
        protobuf-compiler: protoc
        systemtap-sdt-devel: dtrace
        vim-common: xxd
        wayland-devel: wayland-scanner
        wget2-wget wget1-wget: wget
        xorg-x11-server-Xvfb: xvfb-run Xvfb
    """),
    covers=table("git: git-core"),
    needs=table("""
        git: perl-Git
        git-core: openssh-clients less
    """),
    followers=words(".*-(?:rpm-macros|rpm-generators|selinux)"),
    traceless=(
        Traceless(
            MACROS,
            r".*-(?:macros|rpm-config|generators|packaging|filesystem)(?:-.*)?|.*rpm-macros.*"
            r"|systemd(?:-units)?|buildsys-build|(?:redhat|system|fedora|epel)-release",
            "systemd-rpm-macros",
        ),
        Traceless(
            DATA,
            r".*-(?:fonts?|data|docs?|dtds?|xsl|xml|certs|certificates|schemas|theme|protocols|langpack|info)"
            r"(?:-.*)?|(?:font|tex|langpacks)[(-].*|texlive-.*|docbook.*|tzdata|iso-codes|hwdata"
            r"|autoconf-archive|extra-cmake-modules|gnome-common|bash-completion.*"
            r"|glibc-(?:all-langpacks|gconv-extra|locale-source)|pkgconfig\((?:bash-completion|udev|systemd)\)",
            "docbook-style-xsl",
        ),
        Traceless(
            HEADERS,
            r".*-(?:static|headers?|private|source|src)(?:-.*)?|(?:boost|eigen3|json|nlohmann.json|rapidjson"
            r"|catch\d?|doctest|glm|cereal|asio|cli11|cxxopts|range-v3|utf8cpp|stb.*|uthash|pybind11|valgrind"
            r"|systemtap-sdt|kernel|glibc|libstdc\+\+|gcc|xorg-x11-proto|xorg-x11-xtrans|gettext|flex|bison)"
            r"-dev(?:el)?(?:32)?",
            "eigen3-devel",
        ),
        Traceless(
            "libraries and plug-ins are loaded without a trace",
            r"lib(?!tool$)(?!.*-(?:dev|devel|tools|utils|bin)).*|.*-(?:libs?|plugins?)(?!.*-dev)(?:-.*)?"
            r"|.*-lib\S*32|.*-libc32|annobin.*",
            "ncurses-compat-libs",
        ),
    ),
    plain_programs=words("dbus-run-session gpg gpg2 gpgv2 gpgverify hardlink rename xvfb-run"),
    started_by_libraries=words("dbus-daemon dbus-launch Xvfb"),
    helpers=words("git msgfmt which hostname"),
    echoed=words("protoc xxd msgfmt openssl git dos2unix gpgv"),
    traced=words("""
        bash chmod cp desktop-file-install desktop-file-validate diff env git install ln mkdir mv patch pushd
        sed sh tar touch xvfb-run
    """),
    downloads=(
        Download(
            words("git"),
            r"(?:-\S+ )*(?:clone|fetch|pull) .*(?:https?|git|ssh)://",
            "git clone https://example.org/a.git",
        ),
        Download(
            words("curl wget wget2 svn hg"),
            r".*(?:https?|ftp|svn)://(?!localhost|127\.)",
            "curl -LO https://example.org/a",
        ),
    ),
    runner_lines=(
        RunnerLine(
            "tap",
            ("ok ", "not ok "),
            r"(?P<result>ok|not ok) \d+ (?:- )?(?P<name>[^\s#]+)(?P<skip> # (?i:skip))?",
            "ok 1 - read",
        ),
    ),
    macros=table("""
        systemd-rpm-macros: %_unitdir %_userunitdir %_tmpfilesdir %_user_tmpfilesdir %_sysusersdir %_udev
        systemd-rpm-macros: %_presetdir %_userpresetdir %_sysctldir %_modulesloaddir %_modprobedir %_binfmtdir
        systemd-rpm-macros: %_environmentdir %_journalcatalogdir %_kernel_install_dir %_systemd %systemd_
        systemd-rpm-macros: %sysusers_ %tmpfiles_ %udev_ %sysctl_ %binfmt_ %journal_catalog_
    """),
    all_macros_known=words("systemd-rpm-macros"),
    m4_macros=table("gettext-devel: AM_GNU_GETTEXT AM_ICONV AM_PO_SUBDIRS"),
    single_tools=words("""
        appstream bc chrpath desktop-file-utils dos2unix execstack fdupes git git-core hostname
        libappstream-glib protobuf-compiler rsync which
    """),
    inputs=table("msgfmt: .po"),
    read_by=table("bash-completion*: *bash-completion* *completionsdir _comp_* _filedir _*_comp*"),
    suggestions=table("""
        desktop-file-utils: desktop-file-install desktop-file-validate
        gettext: msgfmt msgmerge xgettext FindGettext
        gettext-devel: autopoint
        git-core: git FindGit
        libappstream-glib: appstream-util
        which: which
    """),
)

_no_command = partial(SHELL.missing, says="The command {command} was not found")

FAILURES = [
    RESOURCES.fatal(
        "<<No space left on device>>",
        "foo.c:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device",
        kind="disk-full",
        says="The disk is full",
    ),
    RESOURCES.fatal(
        "<<Disk quota exceeded>>",
        "cp: error writing 'a': Disk quota exceeded",
        kind="disk-full",
        says="The disk quota is used up",
    ),
    RESOURCES.fatal(
        r"needs \S+(?: more space)? <<on the />>\S* filesystem",
        "installing package gcc-14-1.x86_64 needs 96MB more space on the / filesystem",
        kind="disk-full",
        says="The disk is too small for the buildroot",
    ),
    RESOURCES.fatal(
        r"<<more space needed on the>> \S+ filesystem",
        "At least 312MB more space needed on the / filesystem.",
        kind="disk-full",
        says="The disk is too small for the buildroot",
    ),
    RESOURCES.fatal("<<memory exhausted>>", "virtual memory exhausted: Cannot allocate memory"),
    RESOURCES.fatal(
        r"<<out of memory allocating>> \d+ bytes",
        "cc1plus: out of memory allocating 65536 bytes after a total of 3 bytes",
    ),
    RESOURCES.fatal("(?:LLVM ERROR|fatal error|runtime)<<: out of memory>>", "LLVM ERROR: out of memory"),
    RESOURCES.fatal(
        r"<<ut of memory: Kill>>(?:ed)? process \d+ \((?P<program>[^\s)]+)\)",
        "[ 812.1] Out of memory: Killed process 4242 (cc1plus)",
        says="The kernel killed {program} for lack of memory",
    ),
    RESOURCES.likely("<<Cannot allocate memory>>", "xz: (stdin): Cannot allocate memory"),
    RESOURCES.likely(
        r"line \d+: \d+ <<Killed>> (?P<program>\S+)",
        "/var/tmp/rpm-tmp.a1: line 40:  812 Killed     ./generate",
        says="{program} was killed, most likely for lack of memory",
    ),
    NETWORK.likely(
        "(?P<what><<Could not resolve host>>(?:name)?(?:: {name})?)",
        "curl: (6) Could not resolve host: example.org",
    ),
    NETWORK.likely("(?P<what><<Couldn't resolve host>>(?: name)?)", "[6] Couldn't resolve host name"),
    NETWORK.likely(
        r"(?P<what><<unable to resolve host address>> \S+)",
        "wget: unable to resolve host address 'example.org'",
    ),
    NETWORK.likely(
        "(?P<what><<Temporary failure in name resolution>>)",
        "urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>",
    ),
    NETWORK.likely(
        "(?P<what><<Name or service not known>>)", "socket.gaierror: [Errno -2] Name or service not known"
    ),
    NETWORK.likely(
        "(?P<what><<No address associated with hostname>>)",
        "socket.gaierror: [Errno -5] No address associated with hostname",
    ),
    NETWORK.likely(
        "(?P<what><<Name does not resolve>>)", "socket.gaierror: [Errno -2] Name does not resolve"
    ),
    NETWORK.likely("(?P<what><<Network is unreachable>>)", "OSError: [Errno 101] Network is unreachable"),
    NETWORK.likely(
        r"(?P<what><<Failed to connect to>> \S+ port \d+)",
        "curl: (7) Failed to connect to example.org port 443: Connection refused",
    ),
    TESTS.test(
        r"{bol}<<not ok >>\d+ (?:- )?(?!{gap}# (?:TODO|SKIP))(?P<test>\S{rest})",
        "not ok 3 - parses an empty file",
    ),
    REASONS.likely(
        r"(?<!static\s)(?P<what>[Aa]<<ssertion >>{gap}failed{rest})",
        "a: a.c:9: main: Assertion `b == 1' failed.",
    ),
    COMPILE.in_source(
        "{place}: (?:fatal )?<<error: >>(?P<what>{rest})",
        "src/a.c:4:3: error: implicit declaration of function ‘b’ [-Wimplicit-function-declaration]",
    ),
    COMPILE.fatal(
        r"{word}\(\d+(?:,\d+)?<<): error>>(?: [A-Z]+\d+)?: (?P<what>{rest})",
        'a.cu(12): error: identifier "b" is undefined',
    ),
    COMPILE.in_source(
        "{place}: (?:Fatal )?<<Error: >>(?P<what>{rest})",
        "a.s:12: Error: no such instruction: `vfoo'",
        common=True,
    ),
    DRIVERS.harmless(
        "<<fatal: >>(?:[Nn]ot a git repo|No names found){rest}",
        "fatal: not a git repository (or any of the parent directories): .git",
    ),
    RUNTIME.likely(
        r"<<error while loading shared libraries:>> (?P<what>[^\s:]+){rest}",
        "./a: error while loading shared libraries: libb.so.1: cannot open shared object file",
        says="The shared library {what} could not be loaded",
    ),
    RUNTIME.likely(
        r"{bol}(?:[a-z_][\w.]*\.)?[A-Z]\w*<<Error: >>{rest}",
        "AttributeError: module 'ast' has no attribute 'Str'",
    ),
    RUNTIME.likely(
        r"{bol}(?:Caused by: )?[\w.]*<<Exception: >>{rest}", "java.lang.IllegalStateException: no compiler"
    ),
    SHELL.harmless(
        r"cpio: \S+ <<Cannot stat>>: No such file or directory",
        "cpio: a-1/parse.y: Cannot stat: No such file or directory",
    ),
    SHELL.missing(
        "(?P<command>{word}): <<bad interpreter>>{rest}",
        "/bin/sh: ./gen.py: /usr/bin/python: bad interpreter: No such file or directory",
    ),
    SHELL.likely(
        "<<fg: no job control>>",
        "/var/tmp/rpm-tmp.a1: line 31: fg: no job control",
        kind="spec",
        says="The shell was given a macro that is not defined",
    ),
    SHELL.likely(
        r"(?P<macro>%\S+): <<command not found>>",
        "/var/tmp/rpm-tmp.a1: line 31: %cmake_build: command not found",
        kind="spec",
        says="The spec uses the macro {macro}, which is not defined",
    ),
    SHELL.likely(
        r"<<rpm-tmp.>>\w+: line \d+: (?P<what>(?:syntax error|unexpected EOF){rest})",
        "/var/tmp/rpm-tmp.a1: line 50: syntax error near unexpected token `fi'",
        kind="spec",
        says="The script has a shell error: {what}",
    ),
    _no_command(
        r"(?P<command>(?<!\S)[^\s:]+): [Cc]<<ommand not found>>", "/bin/sh: line 1: cmake: command not found"
    ),
    _no_command(
        r"(?:sh|\.sh|rpm-tmp\.\w+): \d+: (?P<command>[^\s:]+)<<: not found>>", "/bin/sh: 1: bison: not found"
    ),
    _no_command(
        r"(?:make(?:\[\d+\])?|env): {q}?(?P<command>(?:/usr/bin/)?[\w+-]+(?:\.\d+)?){q}?: "
        "<<No such file or directory>>",
        "make[1]: g++: No such file or directory",
    ),
    _no_command(
        r"line \d+: (?P<command>/usr/s?bin/{name}): <<No such file or directory>>",
        "/var/tmp/rpm-tmp.a1: line 40: /usr/bin/make: No such file or directory",
    ),
    _no_command(
        "<<Can't exec >>{q}(?P<command>{name}){q}",
        'Can\'t exec "autopoint": No such file or directory at FileUtils.pm line 293.',
    ),
    SHELL.likely(
        r"<<cd: can't cd to>> (?P<file>\S+)",
        "/var/tmp/rpm-tmp.a: 29: cd: can't cd to a-1",
        says="The directory {file} does not exist",
    ),
    SHELL.likely(
        r"<<cd: >>(?P<file>[^\s:]+): No such file or directory",
        "/var/tmp/rpm-tmp.a1: line 37: cd: a-1.0: No such file or directory",
        says="The directory {file} does not exist",
    ),
    SHELL.likely(
        r"(?:{word}: )(?:cannot|can't|failed to) \w+(?: [a-z]+){0,2} {q}?(?P<file>[^\s:]+?){q}?"
        "(?: for reading)?: <<No such file or directory>>",
        "install: cannot stat 'build/a': No such file or directory",
    ),
    SHELL.likely("{word}: {gap}<<No such file or directory>>", "sed: a.txt: No such file or directory"),
    SHELL.likely(
        "{word}: {gap}(?:<<Permission denied>>)",
        "mkdir: cannot create directory '/usr/lib/a': Permission denied",
    ),
    SHELL.likely(
        "{word}: {gap}<<Operation not permitted>>",
        "install: cannot change ownership of 'a': Operation not permitted",
    ),
    SHELL.likely(
        "(?:cp|mv|rm|rmdir|ln|mkdir|install|chmod|touch)<<: cannot >>{rest}",
        "rm: cannot remove 'a': Is a directory",
    ),
    SHELL.likely(
        "{word}: (?:error: )?"
        "(?:[Uu]nrecogni[sz]ed|[Uu]nknown|[Ii]nvalid|[Ii]llegal|no such)<< option>>{rest}",
        "gen: unrecognized option '--legacy'",
    ),
    SHELL.likely(
        "<<symbol lookup error:>> (?P<what>{rest})",
        "./gen: symbol lookup error: /usr/lib64/liba.so.1: undefined symbol: b",
    ),
    SHELL.likely(
        r"<<Segmentation fault>>(?: \(core dumped\))?",
        "/bin/sh: line 1: 812 Segmentation fault (core dumped) ./gen",
    ),
    SHELL.likely(
        r"<<Illegal instruction>>(?: \(core dumped\))?",
        "/bin/sh: line 1: 812 Illegal instruction (core dumped) ./gen",
    ),
    SHELL.likely(r"<<Aborted>> \(core dumped\)", "/bin/sh: line 1: 812 Aborted (core dumped) ./gen"),
    GENERIC.harmless(
        r"<<error: >>\(will be fatal in the future\){rest}",
        'a.desktop: error: (will be fatal in the future): value "a.png" for key "Icon" has an extension',
    ),
    GENERIC.vague(
        r"(?:{word}: )?(?<!\S)(?:fatal )?<<error: >>(?P<what>(?!RPM\sbuild)\S{rest})",
        "error: invalid command 'test'",
    ),
    GENERIC.vague(
        r"(?:{word}: )?(?<!\S)<<Error: >>(?P<what>(?!RPM\sbuild)\S{rest})", "Error: the key is wrong"
    ),
    GENERIC.vague(
        r"(?:{word}: )?(?<!\S)<<ERROR: >>(?P<what>(?!RPM\sbuild)\S{rest})", "ERROR: the schema is invalid"
    ),
    GENERIC.vague(r"<<[ERROR] >>(?P<what>\w{rest})", "[ERROR] The build could not read 1 project"),
    GENERIC.vague(r"(?<!\S)<<fatal: >>(?P<what>{rest})", "fatal: bad revision 'HEAD'"),
    GENERIC.vague(
        r"<<[ ERROR >>\s*\]: (?:[\d:]+ \| )?(?P<what>{rest})",
        "[ ERROR   ]: 10:00:00 | the script failed",
        says="{what}",
    ),
]
