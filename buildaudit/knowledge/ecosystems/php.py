"""PHP, with PEAR and PHPUnit."""

from buildaudit.knowledge.facts import Ecosystem, table, words
from buildaudit.knowledge.failure_rules import RUNTIME, TESTS

ECOSYSTEM = Ecosystem(
    unfollowed={"php-": "php-composer(psr/log)"},
    prefixes=words("php"),
    macro_prefixes=words("php pecl pear"),
    commands=table("php-devel: phpize"),
)


FAILURES = [
    TESTS.test(r"FAIL (?P<test>{gap}) \[\S+<<.phpt]>>", "FAIL parses an empty file [tests/001.phpt]"),
    TESTS.test(r"\d+\) (?P<test>[\w\\]+<<Test::>>\w+)", "1) A\\ParserTest::testEmpty"),
    RUNTIME.likely(
        "<<PHP Fatal error:>> (?P<what>{rest})",
        'PHP Fatal error:  Uncaught Error: Class "A" not found',
        last=True,
    ),
]
