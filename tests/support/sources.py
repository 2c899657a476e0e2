"""Small projects for the audit's higher grades: files as text, a log by its sections, and a real repo."""

import io
import tarfile

from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.log.activity.read import read_activity
from buildaudit.log.transcript import Span, Transcript
from buildaudit.model.settings import Settings
from buildaudit.model.task import Repo
from buildaudit.sources.read import read_sources
from tests.support.audits import build_of, installed
from tests.support.rpms import Rpm, make_repo

TOP = "/builddir/build/BUILD/app-1"
SOURCES = "/builddir/build/SOURCES"
UNPACKS = f"""\
+ cd /builddir/build/BUILD
+ rm -rf app-1
+ /usr/lib/rpm/rpmuncompress -x {SOURCES}/app-1.tar.gz
+ cd app-1
"""
_SITE = "/usr/lib/python3.12/site-packages"


def _with(name, *paths, **fields):
    return Rpm(name, files=dict.fromkeys(paths, ""), **fields)


def _python(name, module=None, *more, **fields):
    info = [f"{_SITE}/{name}-1.dist-info/{file}" for file in ("METADATA", *more)]
    return _with(f"python3-{name}", f"{_SITE}/{module or name}/__init__.py", *info, **fields)


def _perl(module):
    path = f"/usr/share/perl5/vendor_perl/{module.replace('::', '/')}.pm"
    return _with(f"perl-{module.replace('::', '-')}", path, provides=[f"perl({module})"])


RPMS = {
    rpm.name: rpm
    for rpm in (
        _with("bash", "/usr/bin/bash"),
        _with("acl", "/usr/bin/setfacl"),
        _with("automake", "/usr/bin/automake", "/usr/bin/aclocal", "/usr/bin/autoreconf"),
        _with("libtool", "/usr/bin/libtoolize", "/usr/share/aclocal/libtool.m4", requires=["automake"]),
        _with("doxygen", "/usr/bin/doxygen"),
        _with("bison", "/usr/bin/bison"),
        _with("graphviz", "/usr/bin/dot", provides=["perl(gv)"]),
        _with("docbook-style-xsl", "/usr/share/sgml/docbook/a.xsl"),
        _with("systemd-rpm-macros", "/usr/lib/rpm/macros.d/macros.systemd"),
        _with("widget-rpm-macros", "/usr/lib/rpm/macros.d/macros.widget"),
        _with("widget", "/usr/bin/widget", requires=["widget-rpm-macros"]),
        _with("tiny-devel", "/usr/include/tiny/tiny.hpp"),
        _with(
            "zlib-devel",
            "/usr/include/zlib.h",
            "/usr/lib64/libz.so",
            provides=["pkgconfig(zlib)", "cmake(ZLIB)"],
        ),
        _with("python3", "/usr/bin/python3", version="3.12"),
        _with("python3-rpm-macros", "/usr/lib/rpm/macros.d/macros.python3"),
        _with("python3-devel", "/usr/include/python3.12/Python.h", requires=["python3-rpm-macros"]),
        _python("pytest"),
        _python("pytest-cov", "pytest_cov", "entry_points.txt"),
        _python("pytest-odd", "pytest_odd", "entry_points.txt"),
        _python("hook", None, "entry_points.txt"),
        _python("mock", requires=["python3-hook"]),
        _python("dice", "rolling"),
        *map(_perl, ("Dice::Roll", "DBD::SQLite")),
    )
}


def repo_in(folder):
    return make_repo(folder, list(RPMS.values()))


def tarball(files, mode="gz", top="app-1/"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{mode}") as archive:
        for path, text in files.items():
            member, data = tarfile.TarInfo(top + path), text if isinstance(text, bytes) else text.encode()
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def logged(asked=(), *, prep="", build="", check=None, links=(), unpacks=UNPACKS, **fields):
    """A build whose sections printed these."""
    enter = f"+ cd {TOP}\n"
    sections = {
        "%prep": unpacks + prep,
        "%build": enter + build,
        **({"%check": enter + check} if check else {}),
    }
    texts = [f"Executing({name}): sh\n{text}\n".encode() for name, text in sections.items()]
    requires = " ".join(["/bin/sh", *links])
    log = Transcript("build.log", b"".join(texts) + f"Processing files: app\nRequires: {requires}\n".encode())
    ends = [sum(map(len, texts[:count])) for count in range(len(texts) + 1)]
    spans = [Span(log, ends[number], ends[number + 1], name) for number, name in enumerate(sections)]
    activity = read_activity([Span(log, 0, log.size)], spans, asked)
    names = [*asked]
    for name in names:
        names += [each for each in (RPMS[name].requires if name in RPMS else ()) if each not in names]
    packages = [
        installed(name, direct=name in asked, version=RPMS[name].version if name in RPMS else "1")
        for name in names
    ]
    return build_of(packages, activity=activity, **fields)


def write(folder, files, given=None):
    for name, data in ({"app-1.tar.gz": tarball(files)} | (given or {})).items():
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def reading_of(folder, files, given=None, **sections):
    return read_sources(logged(**sections), write(folder, files, given))


def audit_with(folder, repo, asked, files, given=None, **sections):
    repos = (Repo("main", repo.as_uri()),) if repo else ()
    settings = Settings(sources=None if files is None else write(folder, files, given), only_repos=repos)
    return audit_source(Source(logged(asked, **sections), settings))


def line_of(audit, name):
    return next(each for each in audit.requirements if each.name == name)
