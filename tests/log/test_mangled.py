"""Prefixes, folds and the pieces in which a large log is read change no fact."""

import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st

from buildaudit import api
from buildaudit.inputs.files import read_file
from buildaudit.log.clean import clean
from tests.support.logs import CONSOLE, codes, lab, nevras, parse
from tests.support.mangling import PREFIXES, folded, in_pieces, prefixed, without_places

BUILDS = {
    "dnf4-rebuild": ("root", "build"),
    "dnf5-missing-br": ("root", "build"),
    "without-libpng-devel": ("build",),
    "dnf5-rebuild-verbose": ("mock_output",),
}
LOG = CONSOLE.read_bytes()
PASTE = b"""\
frond.c:8:10: fatal error: openssl/engine.h: No such file or directory
    8 | #include <openssl/engine.h>
      |          ^~~~~~~~~~~~~~~~~~
"""


def cleaned(log):
    return clean("a.log", log)[:]


def facts(logs, change=bytes):
    logs = lab(logs, *BUILDS[logs]) if isinstance(logs, str) else logs
    build = without_places(parse(**{name: change(log) for name, log in logs.items()}))
    return build | {"notes": [note["code"] for note in build["notes"]]}


# A line can fill the width by chance, so not every fold can be told. The seeds keep these examples fixed.
@pytest.mark.parametrize("seed", range(60))
def test_any_prefix_fold_and_piece(seed):
    chance = random.Random(seed)
    logs, prefix = chance.choice(sorted(BUILDS)), chance.choice([*PREFIXES.values(), lambda _: b""])
    width = chance.choice([80, 120, chance.randrange(60, 200), 100_000])
    expected = facts(logs)
    with in_pieces(chance.randrange(50, 9000)):
        assert facts(logs, lambda log: prefixed(folded(log, width), prefix)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_terminal_folds_lines_that_have_a_prefix(seed):
    chance = random.Random(seed)
    logs, width = chance.choice(sorted(BUILDS)), chance.randrange(80, 200)
    prefix = PREFIXES[chance.choice(["journalctl", "docker compose", "gh"])]
    assert facts(logs, lambda log: folded(prefixed(log, prefix), width)) == facts(logs)


@limits(max_examples=60)
@given(st.lists(st.sampled_from([*"|#*=/()[]<>@ ", "tag", "a-b", "%d"]), min_size=1, max_size=6).map("".join))
def test_a_prefix_that_no_known_tool_writes(form):
    prefix = f"{form}| ".encode()
    log = prefixed(LOG, lambda number: prefix.replace(b"%d", b"%d" % number))
    assert cleaned(log) == cleaned(LOG)


def test_the_logs_of_the_corpus(shared):
    paths = [path for path in sorted(shared.glob("corpus/*/*.log*")) if re.match("root|build", path.name)]
    chance = random.Random(1)
    for path in chance.sample([path for path in paths if path.stat().st_size < 100_000], 30):
        # A terminal has obeyed colours and carriage returns by the time that it folds.
        log = cleaned(read_file(path)) if "obs" not in str(path) else b""
        if b"Mock Version" in log:
            mangled = prefixed(folded(log, chance.choice([80, 120])), chance.choice([*PREFIXES.values()]))
            whole, read = parse(log), parse(mangled)
            assert (read.outcome, read.packages, read.task) == (whole.outcome, whole.packages, whole.task), (
                path
            )


@pytest.mark.parametrize("form", ["quoted", "journal", "fold80"])
def test_the_task_of_a_copr_build_survives(shared, form):
    whole, read = (api.show(shared / "cases/widget" / name) for name in ("ok.log", f"ok-{form}.log"))
    assert (read.task, read.packages, read.notes) == (whole.task, whole.packages, ())
    assert read.task.with_options == ("docs",)


# Before a compiler's path, `build.log-3-` could be the start of that path.
@pytest.mark.parametrize("prefix", sorted({*PREFIXES} - {"grep -Hn -C"}))
def test_a_paste_of_three_lines(prefix):
    assert cleaned(prefixed(PASTE, PREFIXES[prefix])) == PASTE


def test_a_quote_in_a_message():
    message = b"Hello: this fails for me.\n" * 2000
    assert cleaned(message + prefixed(LOG, PREFIXES["mail"]) + message) == message + cleaned(LOG) + message


def test_prose_around_a_folded_log_can_be_wider():
    prose = b"It fails like this, " * 9 + b"\n\n"
    assert facts({"a": prose + folded(LOG, 80) + prose}) == facts({"a": LOG})


def test_mocks_prefix_far_below_the_head():
    root = lab("dnf4-rebuild", "root")["root"]
    assert b"util.py" not in cleaned(b"Other text\n" * 5000 + root)


@pytest.mark.parametrize(
    "log",
    [
        b"ld.lld: error: undefined symbol: a\nld.lld: error: undefined symbol: b\n" * 3,
        b"a.c:1:2: error: one\na.c:3:4: error: two\na.c:5:6: error: six\n",
        b"Copr build error: Build failed\n",
        b"-- Installing: /a\n-- Installing: /b\n-- Installing: /c\n-- Installing: /d\n",
        b"".join(b"%d/3 pkg:unit / case_%d%s OK   0.01s\n" % (n, n, b" " * 40) for n in (1, 2, 3))
        + b"Ok: 3\n",
        b"=" * 80 + b"\n" + b"_" * 36 + b" test_a " + b"_" * 36 + b"\nself = 1\n" + b"-" * 80 + b"\nout\n",
        LOG + b"".join(b"12: " + line for line in LOG.splitlines(keepends=True)[-20:]),
        b"+ cp a " + b"b" * 73 + b"\ncp: cannot stat 'a': No such file or directory\n",
    ],
    ids=["program", "places", "one line", "cmake", "table", "rules", "a test's own build", "80 by chance"],
)
def test_what_only_looks_like_a_prefix_or_a_fold_stays(log):
    assert cleaned(log) == log


@pytest.mark.parametrize("width", range(70, 88))
def test_dnf5_rows_that_wrap(width):
    rows = [
        f" {name:38} x86_64 1.4-1.fc43            updates {size}.6 KiB"
        for name, size in (("a", 991), ("b", 575))
    ]
    log = "\n".join(
        ["Installing:", *rows, "", "Transaction Summary:", " Installing: 2 packages", "Complete!\n"]
    )
    build = parse(folded(log.encode(), width))
    assert nevras(build) == ["a-1.4-1.fc43.x86_64", "b-1.4-1.fc43.x86_64"]
    assert [package.installed_size // 1024 for package in build.packages] == [991, 575]
    assert "count-mismatch" not in codes(build)


@pytest.mark.parametrize("piece", [64, 1 << 20])
def test_evidence_has_the_place_in_the_file(piece):
    saved = prefixed(folded(lab("dnf5-missing-br", "root")["root"], 80), PREFIXES["journalctl"])
    with in_pieces(piece):
        log = clean("root.log", saved)
        evidence = log.evidence(log.find(b"No match for argument"))
    assert saved[evidence.offset :].startswith(b"No match for argument")
    assert evidence.line == saved.count(b"\n", 0, evidence.offset) + 1


TASK = b"Task:\n{'build_id': 7,\n 'chroot': 'fedora-43-x86_64',\n 'with_opts': ['docs']}\n\n"


@pytest.mark.parametrize(
    "log",
    [
        prefixed(TASK + LOG, PREFIXES["journalctl"]).replace(b"7,\n", b"7,\n-- Boot it's {1 --\n", 1),
        prefixed(TASK + LOG, lambda number: b"[WARN] " if number == 3 else b"[INFO] "),
        prefixed(TASK, PREFIXES["Markdown, twice"]) + prefixed(LOG, PREFIXES["mail"]),
        prefixed(TASK, PREFIXES["mail"]) + LOG,
    ],
    ids=["a foreign line", "levels", "two depths", "only the head quoted"],
)
def test_the_task_survives_a_prefix_that_varies(log):
    assert parse(log).task.with_options == ("docs",)


def test_a_task_that_cannot_be_read_is_missed_aloud():
    assert "settings-unread" in codes(parse(TASK.replace(b"'docs']", b"'do") + LOG))


def test_a_terminal_takes_tabs_to_their_stops():
    saved = prefixed(LOG, PREFIXES["gh"])
    shown = subprocess.run(["fold", "-w120"], input=saved, capture_output=True, check=True).stdout
    assert facts({"a": shown}) == facts({"a": LOG})


@pytest.mark.parametrize("width", [60, 72, 80, 120])
@pytest.mark.parametrize("logs", BUILDS)
def test_lines_folded_between_words(logs, width):
    def fold(log):
        return subprocess.run(["fold", f"-sw{width}"], input=log, capture_output=True, check=True).stdout

    assert facts(logs, fold) == facts(logs)


def test_padded_rows_are_not_folded_between_words():
    rows = (f"({n}/9): {'ab'[n % 2] * n}.rpm".ljust(60) + "1 MB/s  00:00    \n" for n in range(9))
    log = ("-" * 80 + "\n" + "".join(rows)).encode()
    assert cleaned(log) == log
