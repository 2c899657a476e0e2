"""What packages hold that their names do not tell. Metadata adds to this where it is at hand."""


def _table(text: str) -> dict[str, tuple[str, ...]]:
    """Rows of `packages: words`. An indented line goes on with the row before it."""
    rows = (row.partition(":") for row in text.strip().replace("\n    ", " ").splitlines())
    return {name: tuple(words.split()) for names, _, words in rows for name in names.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Beside the one of the package's own name. A final `*` stands for any ending.
COMMANDS = _table("""
appstream: appstreamcli
asciidoc: a2x
autoconf: autoreconf autoheader autom4te
automake: aclocal
binutils: ar as ld ld.bfd nm objcopy objdump ranlib readelf strings strip
bison byacc: yacc
cargo rust rust-toolset rust-packaging cargo-rpm-macros: cargo rustc
clang: clang++
coreutils: cp install ln mkdir chmod
cuda-gcc cuda-gcc-c++: cuda-gcc cuda-g++
cuda-nvcc: nvcc
dbus dbus-daemon: dbus-run-session dbus-daemon
dejagnu: runtest
desktop-file-utils: desktop-file-install desktop-file-validate desktop-file-edit
diffutils: diff cmp
dos2unix: unix2dos
emacs-nw emacs-nox: emacs
fdupes: fdupes*
findutils: find xargs
flex: lex
gawk: awk
gcc: cc gcc-ar gcov
gcc-c++: g++ c++
gcc-gfortran gcc-fortran: gfortran f95
gettext gettext-tools gettext-runtime: msgfmt msgmerge xgettext
gettext-devel: autopoint msgfmt xgettext
ghostscript: gs ps2pdf
git-core: git
glib2-devel glib-dev: glib-compile-* glib-mkenums glib-genmarshal gdbus-codegen
gnupg gnupg2 gpgverify: gpg gpg2 gpgv gpgv2 gpgverify
gobject-introspection gobject-introspection-devel gobject-introspection-dev: g-ir-*
golang go-toolset go-rpm-macros: go
graphviz: dot
groff groff-base: groff nroff
gtk-doc: gtkdoc*
httpd-devel: apxs
ImageMagick: convert magick
intltool: intltool*
java-devel java-openjdk-devel: javac java jar
ldc: ldc2 ldmd2
libappstream-glib: appstream-util
librsvg2-tools: rsvg-convert
libtool: libtoolize
libxml2: xmllint
libxslt libxslt-bin libxslt-tools: xsltproc
lld: ld.lld
make: gmake
maven maven-local maven-local-openjdk maven-openjdk: mvn xmvn
ninja-build: ninja
nodejs: node npm
nodejs-npm: npm
ocaml: ocamlc ocamlopt
ocaml-dune: dune
ocaml-findlib: ocamlfind
perl-generators: perl.req
perl-interpreter perl-devel: perl
perl-podlators: pod2man pod2text
p7zip p7zip-plugins 7zip: 7za 7z
php-devel: phpize
pkgconfig pkgconf pkgconf-pkg-config: pkg-config pkgconf
protobuf-compiler: protoc
python-devel python-unversioned-command: python
python2-devel: python2
python3-devel python3-rpm-macros: python3
python-docutils: rst2*
python-sphinx: sphinx-*
qt5-qtbase-devel qt6-qtbase-devel: qmake* moc uic rcc
qt5-linguist qt6-linguist qt5-qttools-devel qt6-qttools-devel: lrelease*
ruby-devel: ruby gem
rubygems rubygems-devel ruby: gem
rubygem-bundler: bundle
rubygem-ronn-ng: ronn
systemtap-sdt-devel: dtrace
texinfo: makeinfo texi2*
texlive texlive-latex: pdflatex latex
vala: valac vapigen
vim-common: xxd
wayland-devel: wayland-scanner
wget2-wget wget1-wget: wget
xorg-x11-server-Xvfb: xvfb-run Xvfb
""")

# Libraries, headers, pkg-config and CMake names, by the package's name without `-devel`.
LIBRARIES = _table("""
abseil-cpp: absl*
alsa-lib: asound alsa
at-spi2-core: atspi atk atk-bridge
at-spi2-atk: atk-bridge
audit-libs: auparse
binutils: bfd opcodes iberty plugin-api
bluez-libs: bluetooth
bzip2 libbz2: bz2 bzlib bzip2
cuda-driver nvidia-driver-cuda-libs: cuda
cuda-nvml: nvidia-ml
cuda-nvtx: nvToolsExt
cyrus-sasl: sasl2
e2fsprogs: ext2fs e2p
elfutils: dw asm
elfutils-libelf: gelf
ffmpeg ffmpeg-free: avcodec avformat avutil avfilter avdevice swscale swresample
file: magic
firebird: fbclient
flexiblas: blas lapack
freetds: sybdb ct
freeglut: glut
fuse3: fuse
gcc-c++ libstdc++: stdc++ c++
gcc-gfortran: gfortran
gettext: intl
glib2 glib: gobject gio gmodule gthread
glibmm24 glibmm2.68: giomm
gmock gtest: gtest gmock
gnu-efi: efi
gobject-introspection: girepository
gstreamer1 gstreamer1-plugins-base: gst*
gtk2: gtk-x11 gdk-x11
gtk3: gdk-3
httpd: apr
ImageMagick: Magick*
java-openjdk: jni jvm
kernel: linux
krb5: gssapi* k5crypto kadm5*
libcap: capability.h
libcom_err: com_err
libedit: histedit editline
libglvnd mesa-libGL: GL GLX OpenGL
libglvnd-egl mesa-libEGL: EGL
libicu: icu*
libjpeg-turbo: jpeglib turbojpeg
libpq postgresql postgresql-server: pq postgresql
libtool-ltdl: ltdl
libusb1 libusbx: usb
libxcrypt: crypt
lm_sensors: sensors
mariadb mariadb-connector-c mysql community-mysql: mariadb mysql mysqlclient
ncurses: ncursesw curses tinfo terminfo panel panelw form formw menu menuw
net-snmp: netsnmp*
nettle: hogweed
nspr: plc4 plds4
nss: nssutil3 smime3 ssl3
ocl-icd opencl-headers: OpenCL CL
openal-soft: openal
openblas: blas lapack
openldap: ldap lber ldap_r
openmpi mpich: mpi
openssl libopenssl libressl: ssl crypto openssl
pam: pam_appl pam_misc pam_modules
pcsc-lite: pcsclite
pulseaudio-libs: pulse pulse-*
qt5-qtbase: Qt5 Qt5Core Qt5Gui Qt5Widgets Qt5Network Qt5DBus Qt5Sql Qt5Xml Qt5Test Qt5Concurrent Qt5OpenGL
    Qt5PrintSupport
qt6-qtbase: Qt6 Qt6Core Qt6Gui Qt6Widgets Qt6Network Qt6DBus Qt6Sql Qt6Xml Qt6Test Qt6Concurrent Qt6OpenGL*
    Qt6PrintSupport
qt6-qt5compat: Qt6Core5Compat
qt5-qttools: Qt5LinguistTools Qt5Designer Qt5Help Qt5UiTools
qt6-qttools: Qt6LinguistTools Qt6Designer Qt6Help Qt6UiTools
qt5-qtdeclarative: Qt5Qml* Qt5Quick*
qt6-qtdeclarative: Qt6Qml* Qt6Quick*
readline: history
rpm: rpmio rpmbuild rpmsign
spirv-headers: spirv
systemd: udev
systemtap-sdt: sdt
unixODBC: odbc odbcinst
vulkan-loader vulkan-headers: vulkan
wayland: wayland-*
xz: lzma
zeromq: zmq
zlib zlib-ng-compat: z zlib zconf
""")

# Package names from which the name of a library follows: pattern, replacement, example, its library.
FAMILIES = (
    (r"(?:mesa|cuda|elfutils|rocm|xorg-x11|compat|mingw\d+)-(.+)", r"\1", "cuda-cudart", "cudart"),
    (r".+?-(lib[^-]{2,})", r"\1", "iohk-libsodium", "libsodium"),
    (r"(.+?)-(?:ng|compat|turbo|libs?|core|free|client|c|cpp)", r"\1", "libjpeg-turbo", "libjpeg"),
    (r"qt(\d)-qt(.+)", r"qt\1\2", "qt6-qtsvg", "qt6svg"),
    (r"kf(\d)-k?(.+)", r"kf\1\2", "kf6-kconfig", "kf6config"),
    (r"xcb-util-(.+)", r"xcb-\1", "xcb-util-keysyms", "xcb-keysyms"),
)

# Names in BuildRequires that another package provides.
PROVIDERS = _table("""
c++_compiler g++: gcc-c++
c_compiler: gcc
git: git-core
gnupg: gnupg2
libjpeg-devel: libjpeg-turbo-devel
ninja: ninja-build
npm: nodejs-npm
perl: perl-interpreter
pkgconfig pkg-config: pkgconf-pkg-config
wget: wget2-wget wget1-wget
zlib: zlib-ng-compat
zlib-devel: zlib-ng-compat-devel
zlib-static: zlib-ng-compat-static
""")

# What a package brings by its nature, so that listing it is as good as listing those.
COVERS = _table("""
clang: libstdc++-devel binutils glibc-devel glibc-headers kernel-headers libxcrypt-devel
gcc: binutils glibc-devel glibc-headers glibc-headers-x86 kernel-headers libxcrypt-devel cpp
gcc-c++ gcc-gfortran: gcc libstdc++-devel binutils glibc-devel glibc-headers kernel-headers cpp
automake: autoconf
libtool: autoconf automake
git: git-core
meson: ninja-build
perl perl-devel: perl-interpreter
python3-devel: python3
ruby-devel rubygems-devel: ruby rubygems
cargo rust-packaging cargo-rpm-macros rust-toolset: rust cargo
golang go-rpm-macros: golang golang-bin
""")

# Programs that run others and print nothing of it. `*` is any program.
RUNS_SILENTLY = _table("""
autoreconf autoconf: autoconf automake libtoolize autopoint intltoolize gtkdocize m4 perl
cmake: make ninja
meson: ninja python3
g++ c++ gfortran clang clang++: gcc
rpmuncompress: 7za lrzip lz4 lzip lzma unzip xz zstd
doxygen sphinx-build: dot pdflatex
xmlto a2x: xsltproc
cargo go cabal stack ghc dune bazel gradle mvn xmvn ant java javac npm yarn node gem rake mix rebar3 scons
    kbuild: *
""")

# These announce themselves whenever they do any work.
LOUD = _words("cmake meson doxygen sphinx-build pytest pdflatex")
# These load C libraries by name, through the type data that a library's package holds.
INTROSPECTORS = _words("python3-gobject python3-gobject-base pygobject3 pygobject3-base gjs")
COMPILERS = _words("gcc cc g++ c++ clang clang++ gfortran rustc ldc2 ghc javac go nvcc")

# Build systems and scripts call these for small jobs, unseen.
HELPERS = _words("""
git perl python python2 python3 pkg-config msgfmt m4 ar which hostname ccache ld.lld mold marshalparser
""")

# What a base buildroot commonly has, and scripts call without a thought.
BASE_PACKAGES = _words("""
bash binutils bzip2 coreutils cpio diffutils file findutils gawk grep gzip patch rpm rpm-build sed
shadow-utils tar unzip util-linux xz zstd
""")

# CMake says nothing when it finds these by their own config files, and a build may need them without a link.
FOUND_SILENTLY = ("cmake(", "qt5-", "qt6-", "kf5-", "kf6-")

# Packages of such names hold programs of other names.
COLLECTIONS = ("tools", "utils", "-bin", "-common", "-core", "-extra", "-extras", "-scripts", "-clients")

# Of the shell, or of packages that a base buildroot may have.
BASIC_COMMANDS = _words("""
. : [ add-det add-determinism alias ar as awk basename bash break bzip2 c++ case cat cc cd chmod chown cmp
command continue cp cpio cut date dd declare diff dirname du echo egrep env eval exec exit export expr false
fgrep file find find-debuginfo for g++ gawk gcc getconf grep gunzip gzip head iconv id install jobs ld
ldconfig ldd linkdupes ln local ls make md5sum mkdir mktemp mt mv nice nm nproc objdump patch pkg-config
popd printf pushd pwd ranlib read readlink realpath return rm rmdir rpm sed seq set setarch sh sha256sum
sha512sum shift shopt sleep sort source stat strip tail tar tee test time timeout touch tr trap true type
ulimit umask uname uniq unset unzip wait wc which xargs xz zcat zip zstd perl.req linux32 linux64
""")

# The C library and the compilers' own.
TOOLCHAIN_LIBRARIES = _words("""
c m dl rt pthread util resolv nsl anl mvec crypt gcc_s stdc++ gomp atomic gfortran quadmath asan ubsan tsan
""")

# Packages that work without a trace: pattern, why, example.
TRACELESS = (
    (
        r".*-(?:macros|rpm-config|generators|packaging|filesystem)(?:-.*)?|.*rpm-macros.*|systemd(?:-units)?"
        r"|rubygems-devel|buildsys-build|(?:redhat|system|fedora|epel)-release",
        "macros and rpm's helpers leave no trace",
        "systemd-rpm-macros",
    ),
    (
        r".*-(?:fonts?|data|docs?|dtds?|xsl|xml|certs|certificates|schemas|theme|protocols|langpack|info)(?:-.*)?"
        r"|(?:font|tex|langpacks)[(-].*|texlive-.*|docbook.*|tzdata|iso-codes|hwdata|autoconf-archive"
        r"|extra-cmake-modules|gnome-common|glibc-(?:all-langpacks|gconv-extra|locale-source)"
        r"|bash-completion.*|pkgconfig\((?:bash-completion|udev|systemd)\)",
        "data files are read without a trace",
        "docbook-style-xsl",
    ),
    (
        r".*-(?:static|headers?|private|source|src)(?:-.*)?|(?:boost|eigen3|json|nlohmann.json|rapidjson|catch\d?|doctest"
        r"|glm|cereal|asio|cli11|cxxopts|range-v3|utf8cpp|stb.*|uthash|pybind11|valgrind|systemtap-sdt|kernel"
        r"|glibc|libstdc\+\+|gcc|xorg-x11-proto|xorg-x11-xtrans|gettext|flex|bison)-dev(?:el)?(?:32)?",
        "headers and static libraries leave no trace in the result's Requires",
        "eigen3-devel",
    ),
    (
        r"lib(?!tool$)(?!.*-(?:dev|devel|tools|utils|bin)).*|.*-(?:libs?|plugins?)(?!.*-dev)(?:-.*)?|.*-lib\S*32"
        r"|.*-libc32|annobin.*",
        "libraries and plug-ins are loaded without a trace",
        "ncurses-compat-libs",
    ),
)
