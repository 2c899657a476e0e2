"""The distribution's libraries, which builds in any language link."""

from buildaudit.knowledge.facts import Ecosystem, table

# How the names of packages end that are there to compile against: all, the usual ones, those with libraries.
FOR_COMPILING = "devel|dev|static|headers"
DEVEL_ENDINGS = ("-devel", "-dev")
LINKABLE_ENDINGS = ("-devel", "-static")

ECOSYSTEM = Ecosystem(
    families={
        r"(?:mesa|elfutils|rocm|xorg-x11|compat)-(.+)": (r"\1", "mesa-libgbm", "libgbm"),
        r".+?-(lib[^-]{2,})": (r"\1", "iohk-libsodium", "libsodium"),
        r"(.+?)-(?:ng|compat|turbo|libs?|core|free|client|c|cpp)": (r"\1", "libjpeg-turbo", "libjpeg"),
        r"xcb-util-(.+)": (r"xcb-\1", "xcb-util-keysyms", "xcb-keysyms"),
    },
    providers=table("""
        libjpeg-devel: libjpeg-turbo-devel
        zlib: zlib-ng-compat
        zlib-devel: zlib-ng-compat-devel
        zlib-static: zlib-ng-compat-static
    """),
    needs=table("""
        libglvnd-devel: libX11-devel libglvnd-glx libglvnd-egl
        libglvnd-glx libglvnd-egl: mesa-libGL mesa-libEGL
        mesa-libGL mesa-libEGL: mesa-dri-drivers libX11
        mesa-*-drivers: llvm-libs libdrm
        libdrm: libpciaccess
        libpciaccess: hwdata
        libX*-devel: libX11-devel xorg-x11-proto-devel
        libX11-devel: libxcb-devel
        libpng-devel: zlib-devel zlib-ng-compat-devel
        ocl-icd-devel: opencl-headers
        vulkan-loader-devel: vulkan-headers
    """),
    subpackages=table("""
        e2fsprogs: libcom_err libss
        elfutils: libelf libdw
        gettext: libtextstyle
        krb5: libkadm5
        systemd: libudev
        util-linux: libblkid libmount libuuid libsmartcols libfdisk liblastlog2
    """),
    libraries=table("""
        abseil-cpp: absl* 'absl'
        alsa-lib: alsa -lasound alsa/ FindALSA
        audit-libs: auparse
        bluez-libs: bluetooth
        boost: boost/ FindBoost
        bzip2 libbz2: bzlib bzip2 -lbz2 bzlib.h FindBZip2 'bz2' 'bzlib'
        cairo: -lcairo cairo.h cairo/
        cups: -lcups cups/ FindCups
        cyrus-sasl: sasl2
        dbus: -ldbus-1 dbus/
        e2fsprogs: ext2fs e2p
        eigen3: Eigen/ eigen3/ FindEigen3
        elfutils: dw asm
        elfutils-libelf: gelf -lelf libelf.h gelf.h
        expat: -lexpat expat.h FindEXPAT 'xml_parse' 'xml_parsercreate'
        ffmpeg ffmpeg-free: avcodec avformat avutil avfilter avdevice swscale swresample
        fftw: -lfftw3 fftw3.h
        file: -lmagic magic.h
        firebird: fbclient
        flexiblas openblas: blas lapack
        fmt: -lfmt fmt/
        fontconfig: -lfontconfig fontconfig/ FindFontconfig
        freeglut: glut
        freetds: sybdb ct
        freetype: -lfreetype ft2build.h FindFreetype
        fuse3: fuse
        gettext: asprintf gettextpo gettext-po
        giflib: -lgif gif_lib.h FindGIF
        gmp: -lgmp gmp.h gmpxx.h FindGMP
        gnu-efi: efi
        gnutls: -lgnutls gnutls/ FindGnuTLS
        gsl: -lgsl gsl/gsl_math.h FindGSL
        httpd: apr
        ImageMagick: Magick*
        json: nlohmann/
        json-c: -ljson-c json-c/
        krb5: gssapi* k5crypto kadm5* -lkrb5 krb5.h gssapi/
        libacl: -lacl sys/acl.h
        libarchive: -larchive archive.h FindLibArchive
        libcap: capability -lcap sys/capability.h
        libcom_err: com_err
        libcurl: -lcurl curl/ FindCURL
        libedit: histedit editline
        libevent: -levent event.h event2/
        libffi: -lffi ffi.h
        libgcrypt: -lgcrypt gcrypt.h
        libglvnd mesa-libGL: GLX OpenGL -lGL GL/gl.h FindOpenGL
        libglvnd libglvnd-egl mesa-libEGL: -lEGL EGL/egl.h
        libicu: icu* -licuuc unicode/ FindICU 'include/unicode'
        libjpeg-turbo: jpeglib turbojpeg -ljpeg jpeglib.h FindJPEG 'jpeglib'
        libpcap: -lpcap pcap.h pcap/
        libpng: -lpng png.h FindPNG
        libpq postgresql postgresql-server: postgresql -lpq libpq-fe.h FindPostgreSQL
        libseccomp: -lseccomp seccomp.h
        libselinux: -lselinux selinux/
        libsodium: -lsodium sodium.h
        libtiff: -ltiff tiffio.h FindTIFF
        libtirpc: -ltirpc rpc/rpc.h
        libtool-ltdl: ltdl
        libusb1 libusbx: usb
        libuuid: -luuid uuid/uuid.h
        libuv: -luv uv.h
        libX11: -lX11 X11/Xlib.h X11/Xutil.h FindX11
        libxcrypt: -lcrypt crypt.h 'crypt'
        libxml2: -lxml2 libxml/ FindLibXml2
        libxslt: -lxslt libxslt/ FindLibXslt
        libyaml: -lyaml yaml.h
        libzstd: -lzstd zstd.h
        lm_sensors: sensors
        lua: -llua lua.h lauxlib.h FindLua
        lz4: -llz4 lz4.h lz4frame.h
        lzo: -llzo2 lzo/
        mariadb mariadb-connector-c mysql community-mysql: mariadb mysql mysqlclient
        mpfr: -lmpfr mpfr.h
        ncurses: curses terminfo panel panelw form formw menu menuw -lncurses -lncursesw -ltinfo
        ncurses: curses.h ncurses.h term.h FindCurses
        net-snmp: netsnmp*
        nettle: hogweed
        nspr: plc4 plds4
        nss: nssutil3 smime3 ssl3
        numactl: -lnuma numa.h
        ocl-icd opencl-headers: OpenCL CL
        openal-soft: openal
        openldap: lber ldap_r -lldap ldap.h lber.h
        openmpi mpich: mpi
        openssl libopenssl libressl: openssl -lssl -lcrypto openssl/ FindOpenSSL
        openssl: 'ssl' 'libcrypto' 'lcrypto' 'evp'
        pam: pam_appl pam_misc pam_modules -lpam security/pam_appl.h security/pam_modules.h
        pcre2: -lpcre2-8 pcre2.h
        pcsc-lite: pcsclite
        popt: -lpopt popt.h
        protobuf: -lprotobuf google/protobuf/ FindProtobuf
        pulseaudio-libs: pulse pulse-*
        readline: history -lreadline readline/
        rpm: rpmio rpmbuild rpmsign
        SDL2: -lSDL2 SDL2/ SDL.h FindSDL2
        spirv-headers: spirv
        sqlite: -lsqlite3 sqlite3.h FindSQLite3
        systemd: -lsystemd -ludev systemd/ libudev.h
        systemtap-sdt: sdt
        unixODBC: odbc odbcinst
        vulkan-loader vulkan-headers: -lvulkan vulkan/ FindVulkan
        wayland: wayland-*
        xz: -llzma lzma.h FindLibLZMA 'lzma'
        zeromq: zmq
        zlib zlib-ng-compat: zlib zconf -lz zlib.h FindZLIB 'lz' 'libz' 'zlib' 'zconf'
    """),
    suggestions=table("openssl-devel-engine: openssl/engine.h"),
)
