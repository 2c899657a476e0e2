"""GLib, GTK and Vala."""

from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, TESTS

ECOSYSTEM = Ecosystem(
    commands=table("""
        glib2-devel glib-dev: glib-compile-* glib-mkenums glib-genmarshal gdbus-codegen
        gobject-introspection gobject-introspection-devel gobject-introspection-dev: g-ir-*
        gtk-doc: gtkdoc*
        vala: valac vapigen
    """),
    libraries=table("""
        at-spi2-core: atspi atk atk-bridge
        at-spi2-atk: atk-bridge
        glib2 glib: gobject gio gmodule gthread -lglib-2.0 glib.h gio/ glib-object.h
        glibmm24 glibmm2.68: giomm
        gobject-introspection: girepository
        gstreamer1 gstreamer1-plugins-base: gst*
        gtk2: gtk-x11 gdk-x11
        gtk3: gdk-3
    """),
    needs=table("""
        gtk2 gtk3 gtk4: pango gdk-pixbuf2
        gtk3 gtk4: adwaita-icon-theme
        gtk2-devel gtk3-devel gtk4-devel: pango-devel gdk-pixbuf2-devel
        gtk3-devel gtk4-devel: libepoxy-devel
        libepoxy-devel: libglvnd-devel
        pango-devel: cairo-devel harfbuzz-devel
        pango: cairo harfbuzz
        harfbuzz gdk-pixbuf2 desktop-file-utils shared-mime-info: glib2
        harfbuzz-devel gdk-pixbuf2-devel: glib2-devel
        harfbuzz-devel: libicu-devel
        glib2: gnutls
        glib2-devel gobject-introspection-devel: python3
    """),
    switched=table("""
        introspection: gobject-introspection*
        vapi: vala
    """),
    m4_macros=table("""
        gobject-introspection-devel: GOBJECT_INTROSPECTION_
        gtk-doc: GTK_DOC_CHECK
    """),
    inputs=table("valac: .vala"),
    introspectors=words("gjs"),
    tools=(Tool("the compiler", "vala", ("compile",), "vala", r"\.vala\b", 45),),
    echoed=words("valac gtkdoc-scan g-ir-scanner glib-compile-resources gdbus-codegen"),
    signatures={
        ("command", "valac"): [" VALAC "],
        ("command", "vapigen"): [" VAPIGEN "],
        ("command", "g-ir-scanner"): [" GISCAN "],
    },
    flags=words("VALAFLAGS"),
    suggestions=table("vala: valac"),
)


FAILURES = [
    TESTS.test(
        r"<<ERROR:>>[^\s:]+:\d+:(?P<test>\w+): (?P<why>(?:assertion failed|code should not|'){rest})",
        "GLib:ERROR:../a.c:12:test_parse: assertion failed (b == 4): (3 == 4)",
        last=True,
        common=True,
    ),
    COMPILE.in_source(
        r"(?P<place>{word}\.(?:vala|gs):\d+)[\d.-]+: <<error: >>(?P<what>{rest})",
        "a.vala:3.5-3.9: error: The name `b' does not exist",
    ),
]
