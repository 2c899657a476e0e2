"""Small projects for the audit's higher grades: files as text, a log by its sections, and a real repo."""

import io
import tarfile
from contextlib import contextmanager
from unittest.mock import patch

from buildaudit.audit.run import audit_source
from buildaudit.inputs.source import Source
from buildaudit.knowledge.opened import kind_of_file
from buildaudit.log.activity.read import read_activity
from buildaudit.log.transcript import Span, Transcript
from buildaudit.model.recording import Files, RecordedPackage, Recording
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
SITE = "/usr/lib/python3.12/site-packages"


def holding(name, *paths, **fields):
    return Rpm(name, files=dict.fromkeys(paths, ""), **fields)


def python_rpm(name, module=None, *more, **fields):
    info = [f"{SITE}/{name}-1.dist-info/{file}" for file in ("METADATA", *more)]
    return holding(f"python3-{name}", f"{SITE}/{module or name}/__init__.py", *info, **fields)


def perl_rpm(module):
    path = f"/usr/share/perl5/vendor_perl/{module.replace('::', '/')}.pm"
    return holding(f"perl-{module.replace('::', '-')}", path, provides=[f"perl({module})"])


RPMS = {
    rpm.name: rpm
    for rpm in (
        holding("bash", "/usr/bin/bash"),
        holding("acl", "/usr/bin/setfacl"),
        holding("automake", "/usr/bin/automake", "/usr/bin/aclocal", "/usr/bin/autoreconf"),
        holding("libtool", "/usr/bin/libtoolize", "/usr/share/aclocal/libtool.m4", requires=["automake"]),
        holding("doxygen", "/usr/bin/doxygen"),
        holding("bison", "/usr/bin/bison"),
        holding("graphviz", "/usr/bin/dot", provides=["perl(gv)"]),
        holding("docbook-style-xsl", "/usr/share/sgml/docbook/a.xsl"),
        holding("systemd-rpm-macros", "/usr/lib/rpm/macros.d/macros.systemd"),
        holding("widget-rpm-macros", "/usr/lib/rpm/macros.d/macros.widget"),
        holding("widget", "/usr/bin/widget", requires=["widget-rpm-macros"]),
        holding("tiny-devel", "/usr/include/tiny/tiny.hpp"),
        holding(
            "zlib-devel",
            "/usr/include/zlib.h",
            "/usr/lib64/libz.so",
            provides=["pkgconfig(zlib)", "cmake(ZLIB)"],
        ),
        holding("python3", "/usr/bin/python3", version="3.12"),
        holding("python3-rpm-macros", "/usr/lib/rpm/macros.d/macros.python3"),
        holding("python3-devel", "/usr/include/python3.12/Python.h", requires=["python3-rpm-macros"]),
        python_rpm("pytest"),
        python_rpm("pytest-cov", "pytest_cov", "entry_points.txt"),
        python_rpm("pytest-odd", "pytest_odd", "entry_points.txt"),
        python_rpm("hook", None, "entry_points.txt"),
        python_rpm("mock", requires=["python3-hook"]),
        python_rpm("dice", "rolling"),
        *map(perl_rpm, ("Dice::Roll", "DBD::SQLite", "Test::Pod::Coverage")),
    )
}


def repo_in(folder):
    return make_repo(folder, list(RPMS.values()))


@contextmanager
def repo_with(more, folder):
    with patch.dict(RPMS, {rpm.name: rpm for rpm in more}):
        yield repo_in(folder)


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


def recording(opened=None, unseen=None):
    def files(paths, name):
        return tuple(Files(kind_of_file(path), 1, (path,)) for path in (paths or {}).get(name, "").split())

    names = {*(opened or ()), *(unseen or ())}
    return Recording(tuple(RecordedPackage(name, files(opened, name), files(unseen, name)) for name in names))
