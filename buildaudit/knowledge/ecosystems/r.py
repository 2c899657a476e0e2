"""R."""

from buildaudit.knowledge.facts import Ecosystem, words
from buildaudit.knowledge.failure_rules import CONFIGURE, NETWORK, RUNTIME, TESTS

ECOSYSTEM = Ecosystem(unfollowed={"R[(-]": "R(rlang)"}, prefixes=words("R"), suggesters={"r": "R({})".format})


FAILURES = [
    TESTS.test(
        "<<Running the tests in>> {q}(?P<test>{name}){q} failed",
        "Running the tests in ‘tests/testthat.R’ failed.",
    ),
    CONFIGURE.fatal(
        "<<ERROR: dependenc>>(?:y|ies) {q}(?P<r>{name}){q}{gap} not available{rest}",
        "ERROR: dependency ‘rlang’ is not available for package ‘a’",
        kind="dependency",
        fetches=True,
    ),
    RUNTIME.missing(
        "<<there is no package called>> {q}(?P<r>{name}){q}",
        "Error in library(testthat) : there is no package called ‘testthat’",
        fetches=True,
    ),
    NETWORK.likely(
        r"(?P<what><<unable to access index for repository>> \S+)",
        "unable to access index for repository https://cran.example/src/contrib:",
    ),
]
