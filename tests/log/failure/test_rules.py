import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buildaudit.knowledge.ecosystems import KNOWN, MODULES
from buildaudit.log.failure.diagnose import diagnose, outside_scanner, timeout_scanner
from buildaudit.log.failure.rule import compiled
from buildaudit.log.failure.script import script_scanner
from buildaudit.log.failure.suggest import SUGGESTERS, is_present, suggestions
from buildaudit.log.transcript import Span, Transcript

FILES = {module.__name__.rpartition(".")[2]: getattr(module, "FAILURES", ()) for module in MODULES}
EXAMPLES = [rule.example for rules in FILES.values() for rule in rules]


def span(text, lines=True, name=None):
    data = (text if lines else " ".join(text.split())).encode()
    return Span(Transcript("build.log", data, has_lines=lines), 0, len(data), name)


@pytest.mark.parametrize("lines", [True, False])
@pytest.mark.parametrize("file", [name for name, rules in FILES.items() if rules])
def test_each_rule_wins_its_own_example(file, lines):
    for rule in FILES[file]:
        scanners = [s for s in (script_scanner(), outside_scanner(), timeout_scanner()) if rule in s.rules]
        assert scanners, rule.example
        example = span(rule.example + "\n", lines)
        assert example.search(compiled(rule.pattern, lines)), rule.example
        for scanner in scanners:
            winners = [hit.rule for hit in scanner.scan(example, set())]
            assert winners == [] if rule.role == "harmless" else rule in winners, rule.example


def test_each_suggester_is_reached_by_an_example():
    hits = [hit for example in EXAMPLES for hit in script_scanner().scan(span(example), set())]
    assert {name for hit in hits for name in hit.groups} >= set(SUGGESTERS)


@pytest.mark.parametrize(
    ("group", "value", "expected"),
    [
        ("header", "openssl/ssl.h", ["openssl-devel"]),
        ("header", "openssl/engine.h", ["openssl-devel-engine"]),
        ("header", "config.h", []),
        ("library", "z", ["zlib-devel"]),
        ("library", "EGL", ["libglvnd-devel"]),
        ("finder", "GTest", ["gtest-devel"]),
        ("tool", "zconf", []),
        ("module", "yaml", ["python3dist(pyyaml)"]),
        ("module", "typing_extensions", ["python3dist(typing-extensions)"]),
        ("module", "requests.compat", []),
        ("module", "imp", []),
        ("module", "_speedups", []),
        ("command", "g++", ["gcc-c++"]),
        ("command", "/usr/bin/xmlto", ["/usr/bin/xmlto"]),
        ("command", "./generate", []),
        ("command", "AC_PROG_CC", []),
        ("pkgconfig", "gtk4 >= 4.18", ["pkgconfig(gtk4) >= 4.18"]),
        ("macro", "%{_unitdir}/a.service", ["systemd-rpm-macros"]),
    ],
)
def test_suggestions(group, value, expected):
    assert list(suggestions({group: value})) == expected


def test_each_word_of_the_suggestions_leads_to_its_requirement():
    groups = {"macro": "", "command": "", "header": "", "library": "-l", "finder": "Find"}
    for requirement, row in KNOWN.suggestions.items():
        for word in row:
            missed = {group: word.removeprefix(mark) for group, mark in groups.items()}
            assert requirement in suggestions(missed), word


def test_what_is_installed_is_known_by_its_other_names():
    assert is_present("zlib-devel", ["zlib-ng-compat-devel"])
    assert is_present("boost-devel", ["libboost_headers1_88_0-devel"])
    assert is_present("python3dist(typing-extensions)", ["python3-typing_extensions"])
    assert is_present("perl(File::Find)", ["perl-File-Find"])
    assert not is_present("python3dist(rake)", ["rubygem-rake"])
    assert not is_present("json-devel", ["json-c-devel"])
    assert not is_present("zlib-devel", ["zlib"])


def test_a_flood_of_one_marker_keeps_its_two_ends():
    cut = set()
    hits = script_scanner().scan(span("".join(f"a.c:{n}:1: error: no\n" for n in range(20_000))), cut)
    assert (len(hits), cut) == (1000, {"errors"})
    assert [hits[0].groups["place"], hits[-1].groups["place"]] == ["a.c:0", "a.c:19999"]


_ENDINGS = ["", "error: Bad exit status from /var/tmp/rpm-tmp.a (%check)", "rpm-tmp.a (%prep)", "+ exit 0"]
_PIECES = st.sampled_from([*EXAMPLES, "+ make", "+ patch -p1", "+ %cmake"]) | st.text(max_size=20)


@settings(max_examples=150)
@given(
    st.lists(_PIECES, max_size=8), st.sampled_from(_ENDINGS), st.integers(0, 40), st.booleans(), st.booleans()
)
def test_any_mix_gets_an_answer_whose_evidence_is_in_the_log(pieces, ending, cut, lines, in_section):
    log = span("\n".join(["", *pieces, ending])[cut:], lines)
    sections = [Span(log.transcript, 0, log.end, "%check")] if in_section else []
    failure = diagnose([log], sections, ["build.log"])
    assert failure.summary
    assert failure.signature.startswith(failure.kind)
    for piece in failure.evidence:
        assert piece.text.strip("\ufffd") in log.transcript[piece.offset :].decode(errors="replace")
