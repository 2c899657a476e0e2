"""Java, with Maven, Ant and Gradle."""

from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, CONFIGURE, INSTALL, NETWORK, RESOURCES, TESTS

ECOSYSTEM = Ecosystem(
    toolchain=words(r"java-[\w.]+-openjdk-(devel|headless)"),
    unfollowed={r"(?:mvn|osgi)\(": "mvn(junit:junit)"},
    versions={r"(?<=openjdk)\d+": "maven-local-openjdk21"},
    commands=table("""
        java-devel java-openjdk-devel: javac java jar
        maven maven-local maven-local-openjdk maven-openjdk: mvn xmvn
    """),
    libraries=table("java-openjdk: jni jvm"),
    needs=table("""
        maven* ant* javapackages-* xmvn*: java-openjdk-headless java-openjdk-devel
        java-openjdk-headless: tzdata-java javapackages-filesystem nss
    """),
    entry_points=words("maven-local* javapackages-local*"),
    tools=(
        Tool("the compiler", r"java-.*-devel|maven", ("compile", "test"), "maven", r"\.java\b|\[ERROR\]", 45),
    ),
    compilers=words("javac"),
    runs_silently=table("gradle mvn xmvn ant java javac: *"),
    echoed=words("javac mvn xmvn"),
    traced=words("ant mvn"),
    signatures={("command", "javac"): [" with javac ", "[javac] "]},
    macros=table("maven-local: %mvn_ %pom_"),
    suggestions=table("""
        java-devel: javac jar
    """),
    suggesters={"maven": "mvn({})".format},
)


FAILURES = [
    RESOURCES.fatal(
        "<<java.lang.OutOfMemoryError>>",
        "java.lang.OutOfMemoryError: Java heap space",
        says="The Java VM ran out of memory",
    ),
    NETWORK.likely(
        "(?P<what><<UnknownHostException>>: {name})", "Caused by: java.net.UnknownHostException: repo.example"
    ),
    NETWORK.likely(
        r"(?P<what><<Could not transfer artifact>> \S+)",
        "[ERROR] Could not transfer artifact org.a:b:pom:1 from/to central",
    ),
    NETWORK.likely(
        r"(?P<what><<Could not >>(?:GET|HEAD) 'https?://[^'\s]+')",
        "   > Could not GET 'https://repo.example/a.pom'.",
    ),
    TESTS.test(r"(?P<test>{word}Test > \S+)<< FAILED>>{eol}", "org.a.BTest > parse() FAILED"),
    TESTS.test(
        r"(?P<test>{word})(?: --)? <<Time elapsed:>> [\d.,]+ s(?:ec)? <{3} (?:FAILURE|ERROR)!(?! -+ in)",
        "[ERROR] org.a.BTest.parse -- Time elapsed: 0.01 s <<< FAILURE!",
    ),
    INSTALL.likely(
        r"<<Error in processing>> (?P<file>\S*pom\.xml){nl}(?P<what>{rest})",
        "Error in processing pom.xml\nPlugin ':a' not found",
        says="{file} could not be edited: {what}",
        kind=None,
    ),
    CONFIGURE.fatal(
        r"the artifact (?P<maven>[\w.-]+:[\w.-]+)\S* <<has not been downloaded from it before>>",
        "[ERROR] Cannot access central in offline mode and the artifact junit:junit:jar:4.13 has not been "
        "downloaded from it before.",
        kind="dependency",
        says="Maven did not find {maven}",
    ),
    CONFIGURE.fatal(
        r"<<Could not find artifact>> (?P<maven>[\w.-]+:[\w.-]+)",
        "[ERROR] Could not find artifact org.a:b:jar:1.0",
        kind="dependency",
        says="Maven did not find {maven}",
        fetches=True,
    ),
    CONFIGURE.likely(
        "<<[ERROR] Failed to execute goal>> (?!{gap}Fatal error compiling){rest}",
        "[ERROR] Failed to execute goal org.a:b:1:run (default) on project c: bad input",
        kind=None,
    ),
    CONFIGURE.likely(
        r"<<BUILD FAILED>>{nl}(?P<what>\S+\.xml:\d+: {rest})",
        "BUILD FAILED\n/b/build.xml:12: Problem: failed to create task or type junit",
        says="Ant: {what}",
        kind=None,
    ),
    COMPILE.in_source(
        r"\[ERROR\] (?P<place>\S+\.(?:java|scala|kt))<<:[>>\d+,\d+\] (?P<what>{rest})",
        "[ERROR] /b/src/A.java:[3,8] cannot find symbol",
    ),
    COMPILE.fatal(
        r"(?P<what><<invalid >>(?:target|source) release: [\d.]+)",
        "[ERROR] Fatal error compiling: error: invalid target release: 21",
        says="The JDK is too old: {what}",
    ),
    COMPILE.fatal(
        r"<<release version >>\d+ not supported",
        "[ERROR] Fatal error compiling: release version 21 not supported",
    ),
    COMPILE.fatal(
        r"(?P<what>{word} <<has been compiled by a more recent version>> of the Java Runtime)",
        "UnsupportedClassVersionError: a/B has been compiled by a more recent version of the Java Runtime",
        says="The JDK is too old: {what}",
        common=True,
    ),
    COMPILE.fatal(
        r"(?:Source|Target) option \S+ <<is no longer supported>>{rest}",
        "[ERROR] Source option 6 is no longer supported. Use 8 or later.",
    ),
]
