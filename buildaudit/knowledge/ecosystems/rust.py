"""Rust, with cargo and its crates."""

from functools import partial

from buildaudit.knowledge.facts import (
    Announcement,
    Download,
    Ecosystem,
    Language,
    RunnerLine,
    Tool,
    table,
    words,
)
from buildaudit.knowledge.failure_rules import COMPILE, CONFIGURE, DRIVERS, NETWORK, RESOURCES, RUNTIME, TESTS

_RUST = Language(
    used="the crate {} was compiled",
    names={
        r"crate\(([^/)]+).*": "crate(libc/default)",
        r"rust-([^+]+?)(?:\+.*)?-devel": "rust-libc+default-devel",
    },
    package_word="rust",
    loaders=("cargo", "rustc"),
    paths={r"/usr/share/cargo/registry/([\w-]+?)-\d": "/usr/share/cargo/registry/cc-1.2"},
    has_versions=True,
)

ECOSYSTEM = Ecosystem(
    languages={"crate": _RUST},
    subpackages=table("rust: cargo rustfmt clippy"),
    prefixes=words("rust"),
    commands=table("cargo rust rust-toolset rust-packaging cargo-rpm-macros: cargo rustc"),
    covers=table("cargo rust-packaging cargo-rpm-macros rust-toolset: rust cargo"),
    needs=table("""
        rust-*-devel: cargo
        rust: rust-std-static gcc llvm-libs
    """),
    tools=(Tool("the compiler", "rust", ("compile", "link"), "rust", r"\.rs\b|error\[E\d|cargo|rustc", 45),),
    toolchain=words("rust"),
    compilers=words("rustc"),
    runs_silently=table("cargo: *"),
    echoed=words("rustc"),
    traced=words("cargo"),
    announcements={"Compiling ": Announcement("crate", r"([\w-]+) v\d", "libc v0.2.155")},
    flags=words("RUSTFLAGS"),
    downloads=(Download(words("cargo"), r"fetch\b(?!.*--offline)", "cargo fetch --locked"),),
    runner_lines=(
        RunnerLine(
            "cargo",
            (" ... ",),
            r"test (?P<name>\S+) \.\.\. (?P<result>ok|FAILED|ignored)",
            "test io::read ... ok",
            2,
        ),
        RunnerLine(
            "cargo",
            ("test result: ",),
            r"test result: \w+\. (?P<counted>(?:\d+ \w+; ){3})",
            "test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured",
        ),
    ),
    macros=table("cargo-rpm-macros: %cargo_"),
    suggestions=table("""
        cargo: cargo
        rust: rustc
    """),
    suggesters={"crate": "crate({})".format},
)


_too_old = partial(COMPILE.fatal, says="Rust is too old: {what}")

FAILURES = [
    RESOURCES.fatal(
        r"\(<<signal: 9, SIGKILL>>: kill\)",
        "process didn't exit successfully: `rustc --crate-name a` (signal: 9, SIGKILL: kill)",
        says="A process of cargo's was killed, most likely for lack of memory",
    ),
    RESOURCES.fatal(
        r"<<memory allocation of>> \d+ bytes failed", "memory allocation of 1048576 bytes failed"
    ),
    NETWORK.likely(
        "(?P<what><<failed to lookup address information>>{rest})",
        "dns error: failed to lookup address information: Try again",
    ),
    TESTS.test(
        r"test (?P<test>\S+(?: - \S+ \(line \d+\))?)(?: - should panic)? <<... FAILED>>",
        "test parser::empty ... FAILED",
    ),
    CONFIGURE.fatal(
        "<<The system library `>>(?P<pkgconfig>{name})` required by crate",
        "The system library `alsa` required by crate `alsa-sys` was not found.",
        says="pkg-config did not find {pkgconfig}",
    ),
    COMPILE.stop(
        r"<<error: linking with>> \S+ failed", "error: linking with `cc` failed: exit status: 1", kind="link"
    ),
    COMPILE.fatal(r"<<error[E>>\d+\]: (?P<what>{rest})", "error[E0432]: unresolved import `a::b`"),
    COMPILE.in_source(
        r"{bol}<<error: >>(?P<what>{gap}){nl}--> (?P<place>\S+\.rs:\d+)",
        "error: unused variable: `a`\n  --> src/main.rs:2:9",
    ),
    _too_old(
        r"(?P<what>(?:\S+@\S+ |package {gap} it )?<<requires rustc>> \d{rest})",
        "error: package `a v1.0.0` cannot be built because it requires rustc 1.80 or newer",
    ),
    _too_old(
        r"(?P<what><<feature `edition>>\d+` is required)", "Caused by:\n  feature `edition2024` is required"
    ),
    _too_old(
        r"(?P<what><<lock file version >>\S+ (?:requires|was found, but){rest})",
        "Caused by:\n  lock file version 4 requires `-Znext-lockfile-bump`",
    ),
    _too_old(
        r"(?P<what><<this version of Cargo is older than>> the \S+ edition)",
        "this version of Cargo is older than the `2021` edition, and only supports `2015` editions.",
    ),
    COMPILE.stop(
        r"<<error: could not compile>> \S+", "error: could not compile `a` (lib) due to 2 previous errors"
    ),
    COMPILE.start(
        "<<error: failed to run custom build command for>> {rest}",
        "error: failed to run custom build command for `a-sys v0.1.0`",
    ),
    COMPILE.fatal(
        "<<no matching package >>(?:named|found{nl}searched package name:) `(?P<crate>{name})`",
        "error: no matching package named `serde` found",
        kind="dependency",
        says="cargo did not find the crate {crate}",
        fetches=True,
    ),
    COMPILE.fatal(
        r"<<failed to select a version for>> (?:the requirement )?`(?P<dependency>[^`\n]+)`",
        'error: failed to select a version for the requirement `a = "^2"`',
        kind="dependency",
        says="cargo found no version of {dependency}",
        fetches=True,
    ),
    DRIVERS.harmless("<<error: >>test failed, to rerun", "error: test failed, to rerun pass `--lib`"),
    RUNTIME.likely(
        r"<<panicked at>> \S+:{nl}(?P<what>{rest})",
        "thread 'main' panicked at build.rs:4:5:\nprotoc is missing",
        says="Panic: {what}",
        last=True,
    ),
    RUNTIME.likely(
        r"<<panicked at>> '(?P<what>{gap})', \S+\.rs:\d+",
        "thread 'main' panicked at 'Unable to find libclang', build.rs:1:11",
        says="Panic: {what}",
        last=True,
    ),
]
