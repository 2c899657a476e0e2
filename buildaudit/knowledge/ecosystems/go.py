"""Go."""

from functools import partial

from buildaudit.knowledge.facts import Download, Ecosystem, Language, RunnerLine, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, NETWORK, REASONS, RESOURCES, TESTS

_GO = Language(
    used="the Go package {} was compiled",
    names={r"golang\((.+)\)": "golang(golang.org/x/sys/unix)", r"golang-(.+)-devel": "golang-x-sys-devel"},
    package_word="golang",
    loaders=("go",),
    paths={r"/usr/share/gocode/src/([^/]+/[^/]+(?:/[^/.]+)?)": "/usr/share/gocode/src/golang.org/x/sys"},
    left_out={r"^golang\.org/": "golang.org/x/sys", r"\.(?:com|org|io|in)\b": "gopkg.in/yaml"},
    has_submodules=True,
)

ECOSYSTEM = Ecosystem(
    languages={"go": _GO},
    subpackages=table("golang: go"),
    prefixes=words("golang"),
    macro_prefixes=words("go"),
    commands=table("golang go-toolset go-rpm-macros: go"),
    covers=table("golang go-rpm-macros: golang golang-bin"),
    needs=table("""
        golang-*-devel: go-filesystem
        golang-bin: gcc
        go-rpm-macros: golist
    """),
    tools=(Tool("the compiler", r"golang(-bin)?", ("compile", "link", "test"), "golang", r"\bgo\b", 45),),
    toolchain=words("golang(-bin)?"),
    compilers=words("go"),
    runs_silently=table("go: *"),
    traced=words("go"),
    flags=words("GOFLAGS"),
    downloads=(Download(words("go"), r"(?:get|mod download)\b", "go mod download"),),
    runner_lines=(
        RunnerLine(
            "go",
            ("--- PASS: ", "--- FAIL: ", "--- SKIP: "),
            r"--- (?P<result>\w+): (?P<name>\S+)",
            "--- PASS: TestRead (0.00s)",
        ),
    ),
    macros=table("go-rpm-macros: %gometa %gobuild %goprep %gocheck %gopkg"),
    suggestions=table("""
        golang: go
    """),
    suggesters={"golang": "golang({})".format},
)


_too_old = partial(COMPILE.fatal, says="Go is too old: {what}")

FAILURES = [
    RESOURCES.fatal(
        "/(?P<program>compile|link)<<: signal: killed>>",
        "a/b: /usr/lib/golang/pkg/tool/linux_amd64/compile: signal: killed",
        says="Go's {program} step was killed, most likely for lack of memory",
    ),
    NETWORK.fatal(
        r"(?:proxyconnect tcp: )?(?P<what><<dial tcp>>[\s:]{gap}(?:refused|unreachable|no such host"
        "|resolution|timeout|misbehaving))",
        'go: a.example/b@v1.0.0: Get "https://proxy.example/b": dial tcp: lookup proxy.example: no such host',
    ),
    TESTS.test(r"<<--- FAIL: >>(?P<test>\S+)", "--- FAIL: TestParse (0.00s)"),
    TESTS.test(r"<<FAIL>>\s(?P<heading>[\w.-]+/\S+) [\d.]+s{eol}", "FAIL\texample.org/a/b\t0.012s"),
    REASONS.detail(r"(?P<what><<panic: test timed out after>> \S+)", "panic: test timed out after 10m0s"),
    REASONS.likely(r"{word}<<_test.go:>>\d+: (?P<what>{rest})", "    a_test.go:12: got 1, want 2", last=True),
    COMPILE.fatal(
        r'<<cannot find package ">>(?P<golang>[^\s"]+)"',
        'main.go:5:2: cannot find package "example.org/a/b" in any of:',
        kind="dependency",
        says="The Go package {golang} was not found",
    ),
    COMPILE.fatal(
        "(?:no required module provides|cannot find module providing)<< package >>(?P<golang>{name})",
        "main.go:5:2: no required module provides package example.org/a/b; to add it:",
        kind="dependency",
        says="The Go package {golang} was not found",
        fetches=True,
    ),
    _too_old(
        r"(?P<what>{word}(?: in \S+)? <<requires go >>>= \S+ \(running go [^\s;)]+)(?: \({gap}\))?{gap}\)",
        "go: example.org/a in vendor/modules.txt requires go >= 1.23 (running go 1.22.5; GOTOOLCHAIN=local)",
        says="Go is too old: {what})",
    ),
    COMPILE.fatal(
        r"(?:module )?{word}(?: listed in go\.work file)? <<requires go >>>= {rest}",
        "go: module a listed in go.work file requires go >= 1.23, but go.work lists go 1.21",
    ),
    _too_old(
        r"(?P<what><<invalid go version>> '1\.\d+(?:\.|rc)\d+'): must match format 1\.23(?!\.0)",
        "/b/go.mod:3: invalid go version '1.22.1': must match format 1.23",
    ),
    _too_old(
        r"go\.(?:mod|work):\d+: (?P<what><<unknown >>(?:directive|block type): "
        "(?:toolchain|godebug|tool|ignore))",
        "/b/go.mod:5: unknown directive: toolchain",
    ),
    _too_old(
        r"(?P<what>(?:package|file) <<requires newer Go version>>{rest})",
        "vendor/a/b.go:17:1: package requires newer Go version go1.22",
    ),
    _too_old(r"note: (?P<what><<module requires Go >>[\d.]+)", "note: module requires Go 1.21"),
    COMPILE.fatal(
        r"(?:download \S+ for \S+|go\S+): <<toolchain not available>>",
        "go: download go1.22 for linux/amd64: toolchain not available",
        fetches=True,
    ),
    COMPILE.fatal(r'<<go: cannot find "go1.>>\S+ in PATH', 'go: cannot find "go1.25.0" in PATH'),
    COMPILE.fatal(
        r"package \S+ <<is not in >>(?:GOROOT|std)(?= \()",
        "a.go:4:2: package slices is not in GOROOT (/usr/lib/golang/src/slices)",
    ),
    COMPILE.fatal("<<go: inconsistent vendoring>>", "go: inconsistent vendoring in /builddir/a:"),
    COMPILE.in_source(
        r"(?P<place>{word}<<.go:>>\d+):\d+: (?P<what>{rest})", "./main.go:8:2: undefined: b", last=True
    ),
]
