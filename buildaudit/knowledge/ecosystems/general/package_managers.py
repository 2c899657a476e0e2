"""dnf and yum."""

from functools import partial

from buildaudit.knowledge.failure_rules import REPOS, SOLVER

_not_provided = partial(SOLVER.fatal, says="Nothing provides {dependency}")
_no_metadata = partial(REPOS.fatal, says="The metadata of the repository {repo} could not be downloaded")
_in_transaction = partial(REPOS.fatal, kind="other")

FAILURES = [
    SOLVER.fatal(
        r"<<nothing provides>> (?:requested )?(?P<dependency>{dep}) needed by (?P<by>[^\s,]+)",
        "  - nothing provides libfoo.so.3()(64bit) needed by bar-1-1.fc41.x86_64 from fedora",
        says="Nothing provides {dependency}, which {by} needs",
    ),
    _not_provided(
        r"<<nothing provides>> '(?P<dependency>[^'\n]+)' needed by",
        "Problem: 1: nothing provides 'libb.so.1()(64bit)' needed by the to be installed a-1-1.x86_64",
    ),
    _not_provided(
        "<<nothing provides>> (?:requested )?(?P<dependency>{dep})",
        "Problem: nothing provides requested (crate(a/default) >= 1.0 with crate(a/default) < 2.0~)",
        common=True,
    ),
    _not_provided(
        r"<<No matching package to install:>> '(?P<dependency>[^'\n]+)'",
        "No matching package to install: 'gcc >= 14'",
    ),
    _not_provided(
        "<<No match for argument:>> (?P<dependency>{dep})", "No match for argument: pkgconfig(foo) >= 2"
    ),
    _not_provided(
        "<<Unable to find a match:>> (?P<dependency>{dep})", "Error: Unable to find a match: foo-devel"
    ),
    _not_provided(
        "<<No Package found for>> (?P<dependency>{dep})", "Error: No Package found for python >= 2.7"
    ),
    SOLVER.fatal(
        r"<<Error: Package:>> (?P<by>\S+) \(\S+\){nl}Requires: (?P<what>(?P<dependency>{dep}))",
        "Error: Package: a-1-1.el7.x86_64 (epel)\n           Requires: libb.so.1()(64bit)",
        says="Nothing installable provides {dependency}, which {by} needs",
    ),
    _not_provided(
        "<<Missing Dependency:>> (?P<dependency>{dep})",
        "Error: Missing Dependency: libb.so.1 is needed by package a",
    ),
    SOLVER.fatal(
        r"package (?P<dependency>\S+)(?: from \S+)? <<is filtered out by>> (?P<filter>\w+) filtering",
        "  - package a-1-1.module_el8.x86_64 is filtered out by modular filtering",
        says="{dependency} is hidden by {filter} filtering",
    ),
    SOLVER.fatal(
        r"<<cannot install both>> (?P<dependency>\S+)(?: from \S+)? and \S+",
        "  - cannot install both a-1-1.x86_64 from fedora and a-2-1.x86_64 from updates",
    ),
    SOLVER.fatal(
        r"package \S+(?: from \S+)? (?:conflicts with|obsoletes) (?P<dependency>{dep}) <<provided by>> \S+",
        "  - package a-1-1.x86_64 from fedora conflicts with b provided by b-1-1.x86_64 from fedora",
    ),
    SOLVER.fatal(
        r"file (?P<file>\S+) (?:from install of \S+ )?<<conflicts >>"
        "(?:with file from package|between attempted installs of) {rest}",
        "  file /usr/bin/a conflicts between attempted installs of a-1-1.x86_64 and b-1-1.x86_64",
    ),
    SOLVER.likely(
        r"(?:package )?{word}(?: from \S+)? requires (?P<dependency>{dep}), "
        "<<but none of the providers can be installed>>",
        " Problem: package a-1-1.noarch requires b, but none of the providers can be installed",
    ),
    SOLVER.likely(
        r"<<Argument '>>(?P<dependency>[^'\n]+)' matches only {rest}",
        "Argument 'a' matches only excluded packages.",
    ),
    SOLVER.likely(
        r"{word}(?: from \S+)? <<does not have a compatible architecture>>",
        "  - package a-1-1.i686 does not have a compatible architecture",
    ),
    SOLVER.likely(
        "<<have choice for>> (?P<dependency>{dep}){rest}",
        "unresolvable: have choice for java needed by a: java-17 java-21",
        common=True,
    ),
    SOLVER.likely(
        "<<The operation would result in removing>>{rest}",
        "Problem: The operation would result in removing the following protected packages: dnf",
    ),
    SOLVER.likely(
        "<<Problems in request:>>{nl}(?P<what>{rest})",
        "Error: Problems in request:\nmissing groups or modules: nodejs:99",
    ),
    SOLVER.vague(
        "<<cannot install the best >>(?:update )?candidate {rest}",
        " Problem: cannot install the best candidate for the job",
    ),
    SOLVER.fatal(
        '(?:Unknown argument "|No such command: )<<builddep>>',
        "No such command: builddep. Please use /usr/bin/dnf --help",
        says="dnf lacks its plugin for builddep",
    ),
    SOLVER.vague("<<Failed to resolve the transaction>>", "Failed to resolve the transaction:"),
    SOLVER.vague("<<Some packages could not be found>>", "Error: Some packages could not be found."),
    SOLVER.likely(
        r"(?:(?<!critical\x20)[Ee]rror in \S+|error: %\S+) <<scriptlet>>(?: in rpm package| failed|:){rest}",
        "Error in PREIN scriptlet in rpm package filesystem",
    ),
    # Mirrors fail often, so each later step is a recovery.
    REPOS.recovery("{bol}<<Complete!>>", "Complete!"),
    REPOS.recovery(
        "<<Going to install missing>>", "Going to install missing buildrequires. See root.log for details."
    ),
    REPOS.recovery("<<Nothing to do>>", "Nothing to do."),
    REPOS.recovery("<<Ignoring repositories:>>", "Ignoring repositories: extra"),
    REPOS.recovery("<<Repositories loaded.>>", "Repositories loaded."),
    REPOS.recovery("<<Dependencies >>[Rr]esolved", "Dependencies resolved."),
    REPOS.recovery("<<Getting requirements for>>", "Getting requirements for a-1-1.src"),
    REPOS.recovery("<<Running transaction>>", "Running transaction"),
    REPOS.recovery(
        "<<command failed, retrying>>", "WARNING: DNF5 command failed, retrying, attempt #2, sleeping 10s"
    ),
    _no_metadata(
        r"""<<Failed to download metadata>> (?:\({gap}\) )?for repo(?:sitory)? {q}(?P<repo>[^\s'"]+){rest}""",
        "Error: Failed to download metadata for repo 'copr_base': Cannot download repomd.xml",
    ),
    _no_metadata(
        r"<<Failed to synchronize cache for repo>> '(?P<repo>[^\s']+)'(?!, (?:ignoring|disabling))",
        "Error: Failed to synchronize cache for repo 'updates'",
    ),
    _no_metadata(
        r"<<Cannot find a valid baseurl for repo:>> (?P<repo>\S+)",
        "Cannot find a valid baseurl for repo: base/7/x86_64",
    ),
    _no_metadata(
        r"<<Cannot retrieve >>(?:metalink|repository metadata \S+) for repository: (?P<repo>{name})",
        "Cannot retrieve metalink for repository: epel/x86_64. Please verify its path",
    ),
    _no_metadata(
        r"<<failure: repodata/>>\S+ from (?P<repo>{name})",
        "failure: repodata/repomd.xml from base: [Errno 256] No more mirrors to try.",
    ),
    REPOS.fatal(
        "<<Error downloading packages>>:?{nl}(?P<what>{rest})",
        "Error: Error downloading packages:\n  Cannot download a-1-1.noarch.rpm: All mirrors were tried",
    ),
    REPOS.fatal(
        "<<Failed to download packages>>(?:{nl}(?P<what>Librepo error: {rest}))?",
        "Failed to download packages\n Librepo error: Cannot download a-1-1.noarch.rpm",
        common=True,
    ),
    REPOS.likely(
        r"error: \S+<<.rpm: >>(?:{gap}(?:digest|Signature{gap}): BAD|not an rpm package){rest}",
        "error: /c/a-1-1.noarch.rpm: Header SHA256 digest: BAD (Expected 0a != 1b)",
    ),
    REPOS.fatal(
        "<<Failed to read package header>>{rest}",
        'Failed to read package header from file "/var/cache/libdnf5/a/packages/a-1-1.noarch.rpm"',
    ),
    REPOS.fatal(
        r'<<Failed to >>(?:(?:load|access) RPM "|load (?:repomd|primary|\w+ extension) for repo "'
        '|import public key "){rest}',
        'Failed to load RPM "/b/a-1-1.noarch.rpm": not a rpm',
    ),
    REPOS.fatal(
        r'(?:Open)?PGP <<check for package ">>{gap} has failed{rest}',
        'OpenPGP check for package "a-1-1.noarch" (/c/a.rpm) from repo "b" has failed: Bad key.',
    ),
    REPOS.fatal(
        r"package \S+ <<does not verify>>: {rest}", "  - package a-1-1.noarch does not verify: no digest"
    ),
    REPOS.fatal(r"<<Problem opening package>> \S+\.rpm", "Problem opening package a-1-1.noarch.rpm"),
    REPOS.fatal(
        r"<<unpacking of archive failed>>(?: on file \S+)?: cpio: "
        "(?:Bad|Digest|read failed|Archive file){rest}",
        "error: unpacking of archive failed on file /usr/bin/a;6543: cpio: Digest mismatch",
        common=True,
    ),
    REPOS.fatal(
        '<<Cannot download the ">>{gap} package, cacheonly{rest}',
        'Cannot download the "a-1-1.noarch" package, cacheonly option is activated.',
    ),
    REPOS.fatal(
        "<<No valid source (baseurl, mirrorlist or metalink)>>{rest}",
        'No valid source (baseurl, mirrorlist or metalink) found for repository "a"',
    ),
    REPOS.fatal("<<No matching repositories for >>{rest}", "No matching repositories for --enablerepo=a"),
    _in_transaction(
        "<<unpacking of archive failed>>{rest}",
        "error: unpacking of archive failed on file /proc: cpio: chown failed - Operation not permitted",
        common=True,
    ),
    _in_transaction(
        "<<Failed to >>(?:obtain rpm transaction lock|order the rpm transaction|set scriptlet output){rest}",
        "Failed to obtain rpm transaction lock. Another transaction is in progress.",
    ),
    _in_transaction(
        r'<<Cannot >>(?:(?:(?:re)?install|remove|upgrade|downgrade) package "|init rpm database){rest}',
        'Cannot install package "a-1-1.noarch"',
        common=True,
    ),
    _in_transaction(r"Error \S+ <<opening rpm database>>", "Error 1 opening rpm database"),
    _in_transaction(
        r"package \S+ <<is intended for a >>{rest}",
        "  - package a-1-1.aarch64 is intended for a different architecture",
        common=True,
    ),
    _in_transaction(
        r"<<rpmlib(>>\w+\) <= \S+ is needed by \S+",
        "  rpmlib(PayloadIsZstd) <= 5.4.18-1 is needed by a-1-1.noarch",
        kind="dependency",
    ),
    REPOS.likely(r"(?:Unpack|Cpio)<< error: >>\S+-\S+", ">>> Unpack error: a-0:1-1.noarch", kind="other"),
    REPOS.vague(
        "<<Transaction failed: >>Rpm {rest}", "Transaction failed: Rpm transaction failed.", kind="other"
    ),
    REPOS.fatal("<<GPG check FAILED>>", "Error: GPG check FAILED"),
    REPOS.fatal(
        "<<Signature verification failed>>", "Transaction failed: Signature verification failed.", common=True
    ),
    REPOS.fatal(
        r"<<Public key for>> \S+ is not installed",
        "Public key for a-1-1.noarch.rpm is not installed",
        common=True,
    ),
    REPOS.fatal(r"[Pp]ackage \S+ <<is not signed>>", "Package a-1-1.noarch.rpm is not signed", common=True),
    REPOS.fatal(
        "<<There are no enabled repo>>{rest}",
        'Error: There are no enabled repositories in "/etc/yum.repos.d".',
    ),
    REPOS.likely(
        r"<<Status code:>> [45]\d\d for \S+",
        "  - Status code: 404 for https://example.org/repodata/repomd.xml (IP: 192.0.2.1)",
        common=True,
    ),
    REPOS.likely(
        r"\[Errno 14\] <<HTTP>>S? Error \d+{rest}",
        "http://example.org/repodata/repomd.xml: [Errno 14] HTTP Error 404 - Not Found",
        common=True,
    ),
    REPOS.likely(
        "<<Librepo error:>> {rest}", "Librepo error: Cannot download repomd.xml: All mirrors were tried"
    ),
    REPOS.likely(
        r"<<Curl error (>>37\){rest}",
        "  - Curl error (37): Couldn't read a file:// file for file:///srv/repodata/repomd.xml",
        common=True,
    ),
    REPOS.likely(
        r"<<Curl error (>>\d+\){rest}",
        "  - Curl error (28): Timeout was reached for https://example.org/repodata/repomd.xml",
        kind="network",
        common=True,
    ),
]
