"""Ecosystems of which too little is known for a file each: D, Erlang, Lua, MinGW, .NET and Tcl."""

from buildaudit.knowledge.facts import Ecosystem, table, words
from buildaudit.knowledge.failure_rules import NETWORK, TESTS

ECOSYSTEM = Ecosystem(
    unfollowed={r"erlang-|mingw\d+-|lua-(?!devel$)": "lua-lpeg"},
    families={r"mingw\d+-(.+)": (r"\1", "mingw64-zlib", "zlib")},
    prefixes=words(r"lua mingw\d+"),
    macro_prefixes=words("lua tcl"),
    commands=table("ldc: ldc2 ldmd2"),
    needs=table("ldc: gcc llvm-libs"),
    compilers=words("ldc2 ldmd2"),
    runs_silently=table("mix rebar3: *"),
    echoed=words("ldc2 ldmd2"),
)


FAILURES = [
    NETWORK.likely(
        r"(?P<what><<Unable to load the service index for source>> \S+)",
        "error NU1301: Unable to load the service index for source https://nuget.example/index.json.",
    ),
    NETWORK.likely(
        r"(?P<what><<unable to connect to server>>: \w+)",
        "build.zig.zon:7:20: error: unable to connect to server: TemporaryNameServerFailure",
    ),
    TESTS.test(
        r"error: (?P<test>\S+) : (?P<why><<XCTAssert>>{rest})",
        "A.swift:7: error: ParserTests.testEmpty : XCTAssertTrue failed",
    ),
    TESTS.test(
        r"\d<<) test >>(?P<test>{gap}\([A-Z][\w.]*\)){nl}\S+\.exs:\d",
        "  1) test reads a file (ParserTest)\n     test/parser_test.exs:5",
    ),
    TESTS.test(
        r"{bol}(?P<test>\w[^\n:/]{0,200})<<: Test Failed at >>\S+\.jl:\d+"
        r"(?:{nl}(?P<why>Expression: {rest}))?",
        "parser: Test Failed at /b/test/runtests.jl:5",
    ),
]
