"""Haskell, with GHC and Cabal."""

from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, CONFIGURE, TESTS

ECOSYSTEM = Ecosystem(
    unfollowed={"ghc-": "ghc-aeson-devel"},
    prefixes=words("ghc"),
    macro_prefixes=words("ghc"),
    needs=table("""
        ghc-*-devel: ghc-base-devel ghc-compiler
        ghc-compiler: gcc
    """),
    tools=(Tool("the compiler", r"ghc(-compiler)?", ("compile",), "ghc-compiler", r"\.hs\b", 45),),
    toolchain=words("ghc(-compiler)?"),
    compilers=words("ghc"),
    runs_silently=table("cabal stack ghc: *"),
    echoed=words("ghc"),
    suggesters={"haskell": "ghc-{}-devel".format},
)


FAILURES = [
    CONFIGURE.fatal(
        r"<<Encountered missing >>(?:or private )?dependencies:{nl}(?P<what>(?P<haskell>[\w-]+){rest})",
        "Setup: Encountered missing or private dependencies:\naeson >=2.2",
        kind="dependency",
        says="Cabal did not find {what}",
    ),
    TESTS.test(
        r"<<.hs:>>\d+:\d+:{nl}\d+\) (?P<test>{rest})", "  test/Spec.hs:9:5: \n  1) Parser reads a file"
    ),
    COMPILE.in_source(
        r"(?P<place>{word}<<.hs:>>\d+):[\d-]+: error:(?: \[\S+\])?{nl}(?P<what>{rest})",
        "src/A.hs:3:1: error:\n    Could not find module ‘B’",
    ),
]
