"""rpmbuild, with the tools that it runs for sources, patches and installed files."""

from functools import partial

from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import FILES, INSTALL, PATCHES, SOURCES, SPEC
from buildaudit.model.failure import FailureKind

_STEPS: tuple[FailureKind, ...] = ("spec", "prep", "install", "files-missing", "files-unpackaged")

# The macros of rpm itself and of a base buildroot, as patterns.
STANDARD_MACROS = words(r"""
    (?i:name|version|release|epoch|summary|license|url|source\d*|patch\d*) \d.* .{1,2} nil dist buildroot
    (?:el)?if.* else endif global define undefine bcond.* _?with(?:out)?(?:_.*)? (?:un)?defined expand lua
    shrink (?:auto)?(?:setup|patch) autorelease autochangelog attr defattr config dir doc docdir exclude
    ghost lang caps verify configure make_build make_install makeinstall set_build_flags find_lang
    (?:opt|build_(?:c|cxx|ld))flags gpgverify ldconfig.* forge.* dnl fedora rhel centos epel el\d+ fc\d+
    suse_version ix86 arm\d* power64 debug_package sources patches __(?!python|cmake|meson)[a-z]{1,7}
    __(?:requires|provides)_exclude.* _fixperms _isa _arch _lib _smp_.* _(?:exec_)?prefix _vpath_.*
    _(?:build|host|target)(?:_.*)? _docdir_fmt _pkgdocdir _lto_cflags _hardened_build _var _usr _tmppath
    _(?:s?bin|lib|libexec|data|dataroot|include|man|info|sysconf|localstate|sharedstate|run|doc)dir
    _(?:build|source|license|metainfo)dir (?:bash|fish|zsh)_completions_dir python3_pkgversion
""")

ECOSYSTEM = Ecosystem(
    entry_points=words("*-rpm-macros *-packaging *-toolset"),
    tools=(
        Tool("the tool that applies patches", r"patch|git(-core)?", ("patch",), "patch", weight=20),
        Tool("part of rpmbuild", r"rpm(-build)?|redhat-rpm-config|debugedit", _STEPS, "rpm-build", weight=20),
        Tool("a set of macros", r".*-rpm-macros", _STEPS, "systemd-rpm-macros", weight=12),
    ),
    runs_silently=table("rpmuncompress: 7za lrzip lz4 lzip lzma unzip xz zstd"),
)

_rejected = partial(FILES.fatal, kind="other")

FAILURES = [
    SPEC.fatal(
        r"(?P<dependency>(?<!\S){dep}) <<is needed by>> (?:\(installed\) )?\S+-\S+",
        "\tpython3dist(a) >= 2 is needed by b-1-1.fc41.noarch",
        kind="dependency",
        says="{dependency} is needed and not installed",
    ),
    SPEC.vague(
        "error: <<Failed build dependencies>>", "error: Failed build dependencies:", kind="dependency"
    ),
    SPEC.fatal(
        r"<<error: File >>(?P<file>/\S+) is smaller than \d+ bytes",
        "error: File /builddir/build/SOURCES/a.tar.gz is smaller than 13 bytes",
        kind="source",
        common=True,
    ),
    SPEC.fatal(
        r"<<Unknown tag:>> (?P<macro>%\S+){rest}",
        "error: line 12: Unknown tag: %gometa -f",
        says="The spec uses the macro {macro}, which is not defined",
    ),
    SPEC.fatal(
        "<<%patchN is obsolete>>{rest}",
        "error: %patchN is obsolete, use %patch N (or %patch -P N): %patch0 -p1",
    ),
    SPEC.fatal(
        r"<<error: >>(?:\S+: )?line \d+: (?P<what>{rest})",
        "error: line 7: Illegal char '-' (0x2d) in: Version: 1.0-rc1",
        common=True,
    ),
    SPEC.fatal(
        r"<<error: >>\S+\.spec:\d+: (?P<what>{rest})",
        "error: /builddir/build/SPECS/a.spec:20: bad %if condition:  > 8",
    ),
    SPEC.fatal(
        "<<error: >>(?P<what>(?:Architecture is (?:not included|excluded)"
        "|No compatible architectures){rest})",
        "error: Architecture is not included: s390x",
    ),
    SPEC.fatal(
        r"<<error: >>(?P<what>(?:\w+ field must be present|[Bb]ad date in %changelog"
        '|%changelog (?:not in desc|entries must)|No (?:patch|source) number|No "?(?:Source|Patch)'
        r"|Patch number not|Duplicate \w+ entries|Macro %|Unterminated|Too many levels of recursion"
        "|lua script failed|invalid syntax in lua|parse error in expression|bare words are"
        r"|Package has no %description|Bad arch/os|Unable to open \S+\.spec|failed to stat \S+\.spec|"
        r"(?:source|patch) \d+ defined multiple|(?:missing name in|no description in|incomplete) %changelog"
        r"|Error parsing %|A % is followed by|missing [{}] after %|line \d+ doesn't belong to any s){rest})",
        "error: License field must be present in package: (main package)",
    ),
    SPEC.vague(r"<<query of specfile>> \S+ failed", "error: query of specfile a.spec failed, can't parse"),
    SOURCES.fatal(
        r"<<Bad >>(?:source|file): (?P<file>\S+): {rest}",
        "error: Bad source: /builddir/build/SOURCES/a-1.tar.gz: No such file or directory",
        says="The source {file} is missing",
    ),
    SOURCES.fatal(
        r"<<error: File >>(?P<file>/\S+): No such file or directory",
        "error: File /builddir/build/SOURCES/a.patch: No such file or directory",
        says="The source {file} is missing",
        common=True,
    ),
    SOURCES.fatal(
        r"<<Couldn't download>> (?P<file>\S+)",
        "error: Couldn't download https://example.org/a-1.tar.gz",
        says="{file} could not be downloaded",
    ),
    SOURCES.likely(
        r"<<The requested URL returned error:>> \d+", "curl: (22) The requested URL returned error: 404"
    ),
    SOURCES.likely(
        r"\d+ <<Client Error:>> {gap} for url: (?P<file>\S+)",
        "404 Client Error: Not Found for url: https://example.org/a-1.tar.gz",
    ),
    SOURCES.likely("<<ERROR 404: Not Found>>", "2025-01-01 10:00:00 ERROR 404: Not Found."),
    SOURCES.likely(
        r"(?P<file>{word}): <<FAILED>>{nl}\w+sum: WARNING",
        "a-1.tar.gz: FAILED\nsha256sum: WARNING: 1 computed checksum did NOT match",
        says="{file} does not match its checksum",
    ),
    SOURCES.likely(
        r"<<Check-sum>> \S+ is wrong{rest}", "RuntimeError: Check-sum 0a1b is wrong, expected: 2c3d"
    ),
    SOURCES.likely(
        "<<gpgv: >>(?:BAD signature|Can't check signature){rest}",
        "gpgv: Can't check signature: No public key",
    ),
    SOURCES.likely(
        r"<<fatal: >>(?:repository \S+ not found|Remote branch|could not read Username"
        "|reference is not a tree|couldn't find remote ref){rest}",
        "fatal: Remote branch v2 not found in upstream origin",
    ),
    SOURCES.likely("<<not in gzip format>>", "gzip: stdin: not in gzip format"),
    SOURCES.likely("<<This does not look like a tar archive>>", "tar: This does not look like a tar archive"),
    SOURCES.likely(r"xz: \S+ <<File format not recognized>>", "xz: (stdin): File format not recognized"),
    SOURCES.likely("<<Unexpected EOF in archive>>", "tar: Unexpected EOF in archive"),
    SOURCES.likely(
        "<<End-of-central-directory signature not found>>", "  End-of-central-directory signature not found."
    ),
    SOURCES.harmless(
        "<<tar: >>(?:Error is not recoverable|Exiting with failure|Child returned){rest}",
        "tar: Error is not recoverable: exiting now",
    ),
    SOURCES.likely(
        r"(?P<file>(?<![\w/.-])/\S*/<<SOURCES/>>[^\s:]+?){q}?: (?:Cannot open: )?No such file or directory",
        "cp: cannot stat '/builddir/build/SOURCES/a.conf': No such file or directory",
        says="The source {file} is missing",
    ),
    PATCHES.fatal(r"<<Hunk #>>\d+ FAILED at \d+", "Hunk #1 FAILED at 52."),
    PATCHES.fatal(
        r"\d+ out of \d+ hunks? (?:FAILED|ignored) -- <<saving rejects to file>> (?P<file>\S+?)\.rej",
        "1 out of 2 hunks FAILED -- saving rejects to file src/a.c.rej",
    ),
    PATCHES.fatal(r"\d+ <<out of>> \d+ hunks? (?:FAILED|ignored)", "1 out of 1 hunk ignored"),
    PATCHES.fatal(
        "<<Reversed (or previously applied) patch detected>>",
        "Reversed (or previously applied) patch detected!  Skipping patch.",
        says="it is already applied, or reversed",
    ),
    PATCHES.fatal(
        "<<can't find file to patch>>{rest}",
        "can't find file to patch at input line 5",
        says="a file that it changes is missing, or -p is wrong",
    ),
    PATCHES.fatal(
        "<<No file to patch>>",
        "No file to patch.  Skipping patch.",
        says="a file that it changes is missing, or -p is wrong",
    ),
    PATCHES.fatal("<<The next patch would>> {rest}", "The next patch would create the file a.c,"),
    PATCHES.fatal(
        "<<patch: ****>> (?P<what>{rest})",
        "/usr/bin/patch: **** malformed patch at line 12: }",
        says="{what}",
    ),
    PATCHES.fatal(
        "<<git binary diffs are not supported>>", "File a.png: git binary diffs are not supported."
    ),
    PATCHES.fatal(r"<<error: patch failed:>> (?P<file>[^\s:]+):\d+", "error: patch failed: src/a.c:10"),
    PATCHES.fatal(
        r"<<error: >>(?P<file>[^\s:]+): "
        "(?:patch does not apply|does not exist in index|already exists in (?:index|working))",
        "error: src/a.c: patch does not apply",
    ),
    PATCHES.fatal(r"<<error: corrupt patch at>> line \d+", "error: corrupt patch at line 20"),
    PATCHES.fatal(r"<<Patch failed at>> \d+ (?P<patch>{rest})", "Patch failed at 0001 Fix the build"),
    INSTALL.fatal(
        r"<<ERROR >>\s*00\d\d: (?P<what>file '(?P<file>[^'\s]+)' contains{rest})",
        "ERROR   0002: file '/usr/bin/a' contains an invalid runpath '/builddir/lib' in [/builddir/lib]",
        says="check-rpaths: {what}",
    ),
    INSTALL.fatal(
        r"<<*** ERROR:>> No build ID note found in (?P<file>\S+)",
        "*** ERROR: No build ID note found in /builddir/build/BUILDROOT/a-1-1.x86_64/usr/bin/a",
        says="{file} was linked without a build ID",
    ),
    INSTALL.fatal(
        r"<<*** ERROR:>> (?P<what>(?:\S+ has shebang which|same build ID in|GDB index requested){rest})",
        "*** ERROR: ./usr/bin/a has shebang which doesn't start with '/' (bash)",
    ),
    INSTALL.fatal(
        r"<<Found '>>\S+' in installed files; aborting",
        "Found '/builddir/build/BUILDROOT/a-1-1.x86_64' in installed files; aborting",
        says="Installed files hold the buildroot's path",
        common=True,
    ),
    INSTALL.fatal(
        "<<No translations found for>> {rest}",
        "No translations found for a in /builddir/build/BUILDROOT/a-1-1.x86_64",
    ),
    INSTALL.fatal(
        r"(?P<file>{word}<<.desktop: error:>>) (?!\(will be fatal)(?P<what>{rest})",
        'a.desktop: error: value "Foo" for key "Categories" is not registered',
    ),
    INSTALL.likely(
        "<<strip: >>(?P<what>{gap}(?:Permission denied|Unable to recognise the format|[Ff]ailed to){rest})",
        "/usr/bin/strip: Unable to recognise the format of the input file `a.so'",
    ),
    INSTALL.stop("<<Validation of files failed>>", "Validation of files failed", kind=None, common=True),
    INSTALL.likely(
        r"(?P<file>{word}\.xml)<<: FAILED:>>{nl}\S+ (?P<what>{rest})",
        "/b/a.metainfo.xml: FAILED:\n• tag-missing           : <name> is not present",
        says="{file} is not valid: {what}",
        kind=None,
    ),
    INSTALL.likely("<<debugedit: >>(?P<what>{rest})", "debugedit: /b/usr/bin/a: Unknown DWARF DW_FORM_0x25"),
    # rpmbuild repeats its warnings under "RPM build errors", so a message that can be either is
    # fatal only behind {error}.
    FILES.fatal(
        r"{error}(?:File|Directory)<< not found>>(?: by glob)?: (?P<file>\S+)",
        "error: File not found: /builddir/build/BUILDROOT/a-1-1.x86_64/usr/bin/a",
        says="%files lists {file}, which the build did not install",
        common=True,
    ),
    FILES.likely(
        r"(?:File|Directory)<< not found>>(?: by glob)?: (?P<file>/\S+)",
        "    Directory not found: /builddir/build/BUILD/a-1-build/BUILDROOT/usr/share/a",
        says="%files lists {file}, which the build did not install",
        common=True,
    ),
    FILES.fatal(
        r'<<File must begin with "/":>> (?P<file>(?P<macro>%\S+)|\S+)',
        'error: File must begin with "/": %{_unitdir}/a.service',
        says="%files lists {file}, which is not an absolute path",
    ),
    FILES.fatal(
        r"<<Empty %files file>> (?P<file>\S+debugsourcefiles\.list)",
        "error: Empty %files file /builddir/build/BUILD/a-1/debugsourcefiles.list",
        says="The debugsource package is empty: nothing was compiled with -g, or there is nothing to compile",
    ),
    FILES.fatal(
        r"{error}(?:Empty|Could not open) <<%files file>> (?P<file>[^\s:]+){rest}",
        "error: Could not open %files file /builddir/build/BUILD/a-1/a.lang: No such file or directory",
    ),
    FILES.fatal(
        r"{error}<<Not a directory:>> (?P<file>\S+)",
        "error: Not a directory: /builddir/build/BUILDROOT/a-1-1.x86_64/usr/share/a",
        common=True,
    ),
    FILES.fatal(
        "{error}<<Installed (but unpackaged) file(s) found:>>",
        "error: Installed (but unpackaged) file(s) found:\n   /usr/bin/a",
        kind="files-unpackaged",
        says="The build installed files that no %files section lists",
    ),
    FILES.harmless(
        "warning: <<Installed (but unpackaged) file(s) found:>>",
        "warning: Installed (but unpackaged) file(s) found:",
    ),
    FILES.vague(
        "<<Installed (but unpackaged) file(s) found:>>",
        "    Installed (but unpackaged) file(s) found:\n   /usr/bin/a",
        kind="files-unpackaged",
        says="The build installed files that no %files section lists",
    ),
    FILES.fatal(
        "<<directories not owned by a package:>>",
        "a-1-1.x86_64.rpm: directories not owned by a package:\n - /usr/share/a",
        kind="files-unpackaged",
        says="The package has files in directories that no package owns",
    ),
    FILES.fatal(
        "{error}<<Arch dependent binaries in noarch package>>",
        "error: Arch dependent binaries in noarch package",
        kind="spec",
    ),
    FILES.fatal(
        r"{error}<<Symlink points to BuildRoot:>> (?P<file>\S+){rest}",
        "error: Symlink points to BuildRoot: /usr/bin/a -> /builddir/build/BUILDROOT/a/usr/bin/b",
        kind="install",
    ),
    FILES.fatal(
        r"{error}<<Missing build-id in>> (?P<file>\S+)",
        "error: Missing build-id in /builddir/build/BUILDROOT/a-1-1.x86_64/usr/bin/a",
        kind="install",
        says="{file} was linked without a build ID",
    ),
    FILES.fatal(
        "<<error: >>(?P<what>(?:Illegal (?:char|sequence)|Invalid version|Dependency tokens must"
        "|Version required|Two files on one line|Explicit %attr|Bad (?:syntax|mode spec|owner/group)"
        r"|Package \S+ invalid utf-8){rest})",
        "error: Two files on one line: /usr/bin/a",
        kind="spec",
        common=True,
    ),
    FILES.fatal(
        r"{word}: <<E: >>(?P<what>\S+ \(Badness: \d{4,}\){rest})",
        "a.x86_64: E: shlib-policy-name-error (Badness: 10000) liba1",
        kind="other",
        says="rpmlint rejected the package: {what}",
    ),
    FILES.likely(
        r"<<Badness >>\d+ exceeds threshold \d+",
        "----- Badness 1209 exceeds threshold 999, aborting. -----",
        kind="other",
        says="rpmlint's errors together pass the limit",
        common=True,
    ),
    FILES.fatal(
        r"{bol}<<E: >>\S+ (?P<what>(?:no-return-in-nonvoid-function|64bit-portability-issue"
        r"|bufferoverflow\w*|implicit-fortify-decl|sequence-point|voidreturn|destbufferoverflow) \S+)",
        "E: a no-return-in-nonvoid-function a.c:3",
        kind="compile",
        says="The build service rejects a compiler warning: {what}",
    ),
    _rejected(
        r"<<found conflict of>> \S+ with \S+:{nl}- (?P<file>\S+)",
        "found conflict of a-1-1.1.x86_64 with a-devel-1-1.1.x86_64:\n  - /usr/include/a.h",
    ),
    _rejected(
        r"(?:pre|post)(?:un)?<<install script of >>\S+ failed",
        "postinstall script of a-1-1.1.x86_64.rpm failed",
    ),
    _rejected(
        r"\S+ script of \S+ <<modifies filelist!>>",
        "pre/postinstall/uninstall script of a-1-1.1.x86_64.rpm modifies filelist!",
    ),
    _rejected(
        r"<<ERROR: >>\S+{nl}has an unversioned self-provide",
        "ERROR: /b/a-1-1.1.x86_64.rpm\n       has an unversioned self-provide. ",
    ),
    _rejected('"{gap}" <<is not allowed as Requires>>', '"/usr/local/bin/perl" is not allowed as Requires.'),
    _rejected(
        r"{word}: Name of \w+ script \S+ <<is not LSB conform>>",
        'a: Name of cron script "a_b" is not LSB conform',
    ),
    _rejected(
        "<<please fix your filelist>>{rest}",
        "please fix your filelist (e.g. add defattr)",
        says="The package has files that belong to the build's own user",
    ),
    FILES.vague(
        "<<failed to install rpms, aborting build>>", "failed to install rpms, aborting build", kind="install"
    ),
    FILES.likely(
        "<<(none): E: badness>> {rest}",
        "(none): E: badness 1020 exceeds threshold 1000, aborting.",
        kind="other",
    ),
    # Some languages translate the message, and not the word before it.
    FILES.harmless(
        r"{bol}error:(?: [^\s:/]+){2,8} /[^\s:]*<</rpm-tmp.>>\w+ \(%\w+\)",
        "error: Estado erróneo de /var/tmp/rpm-tmp.a1 (%build)",
    ),
    FILES.harmless(
        r"<<Bad exit status from>> \S+ \(%\w+\)", "error: Bad exit status from /var/tmp/rpm-tmp.a1 (%build)"
    ),
]
