"""Qt and the KDE Frameworks."""

from buildaudit.knowledge.facts import Ecosystem, table, words
from buildaudit.knowledge.failure_rules import CONFIGURE, TESTS

ECOSYSTEM = Ecosystem(
    families={
        r"qt(\d)-qt(.+)": (r"qt\1\2", "qt6-qtsvg", "qt6svg"),
        r"kf(\d)-k?(.+)": (r"kf\1\2", "kf6-kconfig", "kf6config"),
    },
    macro_prefixes=words(r"qt\d kf\d"),
    commands=table("""
        qt5-qtbase-devel qt6-qtbase-devel: qmake* moc uic rcc
        qt5-linguist qt6-linguist qt5-qttools-devel qt6-qttools-devel: lrelease*
    """),
    libraries=table("""
        qt5-qtbase: Qt5 Qt5Core Qt5Gui Qt5Widgets Qt5Network Qt5DBus Qt5Sql Qt5Xml Qt5Test Qt5Concurrent
        qt5-qtbase: Qt5OpenGL Qt5PrintSupport
        qt6-qtbase: Qt6 Qt6Core Qt6Gui Qt6Widgets Qt6Network Qt6DBus Qt6Sql Qt6Xml Qt6Test Qt6Concurrent
        qt6-qtbase: Qt6OpenGL* Qt6PrintSupport
        qt5-qtbase qt6-qtbase: 'qtcore' 'qtgui' 'qtwidgets' 'qtnetwork' 'qt5core' 'qt6core'
        qt6-qt5compat: Qt6Core5Compat
        qt5-qttools: Qt5LinguistTools Qt5Designer Qt5Help Qt5UiTools
        qt6-qttools: Qt6LinguistTools Qt6Designer Qt6Help Qt6UiTools
        qt5-qtdeclarative: Qt5Qml* Qt5Quick*
        qt6-qtdeclarative: Qt6Qml* Qt6Quick*
    """),
    needs=table("""
        qt5-qt*-devel kf5-*-devel: qt5-qtbase-devel
        qt6-qt*-devel kf6-*-devel: qt6-qtbase-devel
        qt5-qtbase-devel: qt5-rpm-macros libglvnd-devel
        qt6-qtbase-devel: qt6-rpm-macros libglvnd-devel
        qt5-rpm-macros qt6-rpm-macros: gcc-c++ cmake
        qt5-qtbase qt6-qtbase: libicu glib2
    """),
    found_silently=("qt5-", "qt6-", "kf5-", "kf6-"),
    signatures={("command", "moc"): ["Automatic MOC"]},
    macros=table("""
        qt5-rpm-macros: %qmake_qt5 %_qt5_
        qt6-rpm-macros: %qmake_qt6 %_qt6_
    """),
    suggesters={"qt": "cmake(Qt6{})".format},
)


FAILURES = [
    TESTS.test(
        r"<<FAIL!>> : (?P<test>\S+) (?P<why>{rest})",
        "FAIL!  : TestA::parse() Compared values are not the same",
    ),
    CONFIGURE.fatal(
        "<<CMake Error>>{cmakeplace}(?:Found package configuration file:{far})?"
        r'(?P<what>Failed to find required Qt component "(?P<qt>\w+)")',
        'CMake Error at CMakeLists.txt:9 (find_package):\n  Failed to find required Qt component "Svg".',
        says="CMake: {what}",
    ),
    CONFIGURE.fatal(
        "<<Project ERROR:>> (?P<what>(?P<pkgconfig>{name}) development package not found|{rest})",
        "Project ERROR: Unknown module(s) in QT: svg",
        says="qmake: {what}",
    ),
]
