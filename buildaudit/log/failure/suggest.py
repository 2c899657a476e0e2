"""From something that a build missed to the BuildRequires that gives it. No answer beats a guess."""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping

from buildaudit.log.failure.rule import words


def _table(text: str) -> dict[str, str]:
    """Each line is a requirement, then the names that lead to it."""
    rows = map(str.split, text.strip().splitlines())
    return {name: requirement for requirement, *names in rows for name in names}


# A header (by its name or its first folder), -lNAME, and the name in CMake's FindNAME.
_LIBRARIES = _table("""
SDL2-devel SDL2/ SDL.h -lSDL2 FindSDL2
alsa-lib-devel alsa/ -lasound FindALSA
boost-devel boost/ FindBoost
bzip2-devel bzlib.h -lbz2 FindBZip2
cairo-devel cairo.h cairo/ -lcairo
cups-devel cups/ -lcups FindCups
dbus-devel dbus/ -ldbus-1
eigen3-devel Eigen/ eigen3/ FindEigen3
elfutils-libelf-devel libelf.h gelf.h -lelf
expat-devel expat.h -lexpat FindEXPAT
fftw-devel fftw3.h -lfftw3
file-devel magic.h -lmagic
fmt-devel fmt/ -lfmt
fontconfig-devel fontconfig/ -lfontconfig FindFontconfig
freetype-devel ft2build.h -lfreetype FindFreetype
giflib-devel gif_lib.h -lgif FindGIF
glib2-devel glib.h gio/ glib-object.h -lglib-2.0
gmp-devel gmp.h gmpxx.h -lgmp FindGMP
gnutls-devel gnutls/ -lgnutls FindGnuTLS
gsl-devel gsl/gsl_math.h -lgsl FindGSL
gtest-devel gtest/ -lgtest FindGTest
json-c-devel json-c/ -ljson-c
json-devel nlohmann/
krb5-devel krb5.h gssapi/ -lkrb5
libX11-devel X11/Xlib.h X11/Xutil.h -lX11 FindX11
libacl-devel sys/acl.h -lacl
libarchive-devel archive.h -larchive FindLibArchive
libatomic -latomic
libcap-devel sys/capability.h -lcap
libcurl-devel curl/ -lcurl FindCURL
libevent-devel event.h event2/ -levent
libffi-devel ffi.h -lffi
libgcrypt-devel gcrypt.h -lgcrypt
libglvnd-devel GL/gl.h EGL/egl.h -lGL -lEGL FindOpenGL
libicu-devel unicode/ -licuuc FindICU
libjpeg-turbo-devel jpeglib.h -ljpeg FindJPEG
libpcap-devel pcap.h pcap/ -lpcap
libpng-devel png.h -lpng FindPNG
libpq-devel libpq-fe.h -lpq FindPostgreSQL
libseccomp-devel seccomp.h -lseccomp
libselinux-devel selinux/ -lselinux
libsodium-devel sodium.h -lsodium
libtiff-devel tiffio.h -ltiff FindTIFF
libtirpc-devel rpc/rpc.h -ltirpc
libuuid-devel uuid/uuid.h -luuid
libuv-devel uv.h -luv
libxcrypt-devel crypt.h -lcrypt
libxml2-devel libxml/ -lxml2 FindLibXml2
libxslt-devel libxslt/ -lxslt FindLibXslt
libyaml-devel yaml.h -lyaml
libzstd-devel zstd.h -lzstd
lua-devel lua.h lauxlib.h -llua FindLua
lz4-devel lz4.h lz4frame.h -llz4
lzo-devel lzo/ -llzo2
mpfr-devel mpfr.h -lmpfr
ncurses-devel curses.h ncurses.h term.h -lncurses -lncursesw -ltinfo FindCurses
numactl-devel numa.h -lnuma
openldap-devel ldap.h lber.h -lldap
openssl-devel openssl/ -lssl -lcrypto FindOpenSSL
openssl-devel-engine openssl/engine.h
pam-devel security/pam_appl.h security/pam_modules.h -lpam
pcre2-devel pcre2.h -lpcre2-8
perl-devel EXTERN.h
popt-devel popt.h -lpopt
protobuf-devel google/protobuf/ -lprotobuf FindProtobuf
python3-devel Python.h pyconfig.h FindPython FindPython3 FindPythonLibs FindPythonInterp
readline-devel readline/ -lreadline
ruby-devel ruby.h
sqlite-devel sqlite3.h -lsqlite3 FindSQLite3
systemd-devel systemd/ libudev.h -lsystemd -ludev
vulkan-loader-devel vulkan/ -lvulkan FindVulkan
xz-devel lzma.h -llzma FindLibLZMA
zlib-devel zlib.h -lz FindZLIB
bison FindBISON
doxygen FindDoxygen
flex FindFLEX
gettext FindGettext
git-core FindGit
perl-interpreter FindPerl
pkgconfig FindPkgConfig
swig FindSWIG
""")

_COMMANDS = _table("""
autoconf autoconf autoreconf autoheader
automake automake aclocal
bison bison
byacc yacc
cargo cargo
clang clang clang++
cmake cmake ctest
desktop-file-utils desktop-file-install desktop-file-validate
doxygen doxygen
flex flex lex
gcc gcc cc
gcc-c++ g++ c++ cc1plus
gcc-gfortran gfortran f951
gcc-objc cc1obj
gettext msgfmt msgmerge xgettext
gettext-devel autopoint
git-core git
golang go
gperf gperf
help2man help2man
intltool intltool intltoolize
java-devel javac jar
libappstream-glib appstream-util
libtool libtool libtoolize
libxslt xsltproc
m4 m4
make make gmake
meson meson
nasm nasm
ninja-build ninja
perl-interpreter perl
pkgconfig pkg-config
python3-devel python3
python3dist(docutils) rst2man rst2html
python3dist(pytest) pytest
python3dist(sphinx) sphinx-build sphinx-build-3
rust rustc
swig swig
texinfo makeinfo
vala valac
which which
""")

_COMPILERS = {"C": "gcc", "CXX": "gcc-c++", "Fortran": "gcc-gfortran"}

# By an option or a fixture.
_PYTEST_PLUGINS = _table("""
python3dist(pytest-benchmark) --benchmark-disable --benchmark-skip benchmark
python3dist(pytest-cov) --cov --cov-report --cov-config --no-cov
python3dist(pytest-httpserver) httpserver
python3dist(pytest-mock) mocker
python3dist(pytest-qt) qtbot
python3dist(pytest-timeout) --timeout
python3dist(pytest-xdist) --numprocesses --dist
""")

# By the start of the macro's name.
_MACROS = _table("""
cargo-rpm-macros cargo_
cmake cmake ctest
go-rpm-macros gometa gobuild goprep gocheck gopkg
maven-local mvn_ pom_
meson meson
ninja-build ninja_
pyproject-rpm-macros pyproject_ tox
python3-devel py3_ python3_ pytest __python3
qt5-rpm-macros qmake_qt5 _qt5_
qt6-rpm-macros qmake_qt6 _qt6_
rubygems-devel gem_
systemd-rpm-macros _unitdir _userunitdir _tmpfilesdir _sysusersdir _udevrulesdir _presetdir systemd_ sysusers_
""")

_DISTRIBUTIONS = _table("""
attrs attr
beautifulsoup4 bs4
dbus-python dbus
dnspython dns
gitpython git
meson-python mesonpy
pillow PIL
poetry-core poetry
protobuf google.protobuf
pycairo cairo
pycryptodomex Cryptodome
pygobject gi
pyjwt jwt
pyopenssl OpenSSL
pyserial serial
python-dateutil dateutil
python-dotenv dotenv
pyyaml yaml
pyzmq zmq
scikit-learn sklearn
setuptools pkg_resources distutils
""")
# Folders of the project itself, namespaces that many distributions share, and what Python has dropped.
_NO_DISTRIBUTION = words("""
    aifc asynchat asyncore audioop azure backports cgi cgitb chunk conftest crypt google imghdr imp jaraco
    lib2to3 mailcap nntplib pipes smtpd sndhdr sphinxcontrib src telnetlib test tests utils uu xdrlib zope
""")


def _header(path: str) -> str | None:
    folders = (path[: slash.end()] for slash in re.finditer("/", path))
    return next((_LIBRARIES[key] for key in (path, *folders) if key in _LIBRARIES), None)


def _command(path: str) -> str | None:
    name = re.sub(r"^/usr/bin/|(?:(?<=aclocal)|(?<=automake))-[\d.]+$", "", path)
    return _COMMANDS.get(name) or (
        f"/usr/bin/{name}" if re.fullmatch(r"[A-Za-z][a-z0-9+_-]+", name) else None
    )


def _module(name: str) -> str | None:
    if name in _DISTRIBUTIONS:
        return _distribution(_DISTRIBUTIONS[name])
    # Python names the first part that is missing, so a dot means that the package itself is there.
    if "." in name or name.startswith("_") or name in _NO_DISTRIBUTION or name in sys.stdlib_module_names:
        return None
    return _distribution(name)


def _distribution(name: str) -> str:
    return f"python3dist({re.sub(r'[-_.]+', '-', name).lower()})"


def _macro(text: str) -> str | None:
    name = text.lstrip("%{?")
    return next((package for start, package in _MACROS.items() if name.startswith(start)), None)


def _pkgconfig(text: str) -> str:
    name, *version = text.split()
    return " ".join([f"pkgconfig({name})", *version])


SUGGESTERS: dict[str, Callable[[str], str | None]] = {
    "cmake": "cmake({})".format,
    "command": _command,
    "compiler": _COMPILERS.get,
    "crate": "crate({})".format,
    "distribution": _distribution,
    "finder": lambda name: _LIBRARIES.get(f"Find{name}"),
    "fixture": _PYTEST_PLUGINS.get,
    "gem": lambda path: None if path.startswith(".") else f"rubygem({path.partition('/')[0]})",
    "golang": "golang({})".format,
    "haskell": "ghc-{}-devel".format,
    "header": _header,
    "library": lambda name: _LIBRARIES.get(f"-l{name}"),
    "macro": _macro,
    "maven": "mvn({})".format,
    "module": _module,
    "npm": lambda name: None if name.startswith((".", "/")) else f"npm({name})",
    "ocaml": lambda name: f"ocaml-{name.partition('.')[0]}-devel",
    "option": _PYTEST_PLUGINS.get,
    "perl": lambda path: f"perl({path.replace('/', '::')})",
    "pkgconfig": _pkgconfig,
    "qt": "cmake(Qt6{})".format,
    "r": "R({})".format,
    "stylesheet": lambda _name: "docbook-style-xsl",
    "tex": "tex({})".format,
    "tool": _COMMANDS.get,
}


def suggestions(groups: Mapping[str, str]) -> Iterator[str]:
    for group, value in groups.items():
        if group in SUGGESTERS and (requirement := SUGGESTERS[group](value)):
            yield requirement


def is_present(requirement: str, packages: Collection[str]) -> bool:
    """By names alone, allowing for zlib-ng-compat-devel, libpng16-devel and their like."""
    stem = re.escape(requirement.removesuffix("-devel"))
    if requirement.endswith("-devel"):
        spelling = rf"(?:lib)?{stem}(?:[\d_].*|-ng.*|-compat)?-devel"
    elif found := re.fullmatch(r"python3dist\((.+)\)", requirement):
        spelling = r"python[\d.]*-" + re.escape(found[1]).replace(r"\-", "[-_.]")
    else:
        spelling = re.escape(requirement)
    return any(re.fullmatch(spelling, name, re.IGNORECASE) for name in packages)
