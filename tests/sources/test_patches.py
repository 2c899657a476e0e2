import difflib
import random

import pytest

from buildaudit.sources.patches import applied, changes_in
from tests.support.sources import SOURCES, TOP, reading_of


@pytest.mark.parametrize("seed", range(150))
def test_a_diff_turns_the_old_text_into_the_new(seed):
    seeded = random.Random(seed)
    words = ["", "}", "-- a", "++ b", "@@ c", *map(str, range(12))]
    old = [f"{seeded.choice(words)}\n" for _ in range(seeded.randint(0, 40))]
    new = [*old]
    for _ in range(seeded.randint(1, 5)):
        at = seeded.randint(0, len(new))
        new[at : at + seeded.randint(0, 2)] = [f"new {at}\n"] * seeded.randint(0, 2)
    patch = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=seeded.randint(0, 3)))
    hunks = tuple(hunk for change in changes_in(f"Subject: a\n\n{patch}".encode()) for hunk in change.hunks)
    assert applied("".join(old).encode(), hunks) == ("".join(new).encode(), True)


def patched(tmp_path, patch, prep=f"+ cat {SOURCES}/a.patch"):
    reading, notes = reading_of(
        tmp_path, {"a.c": "0\n1\n2\n3\n", "old.c": "1\n"}, {"a.patch": patch}, prep=prep
    )
    files = {path.removeprefix(f"{TOP}/"): data for path, data in reading.tree.files.items() if TOP in path}
    return files, [note.code for note in notes]


@pytest.mark.parametrize("prep", [f"+ cat {SOURCES}/a.patch", "Patch #0 (a.patch):\n+ patch -p1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_files_are_changed_made_and_deleted(tmp_path, prep, ending):
    patch = (
        "--- a.c.orig\t2020\n+++ a.c\t2020\n@@ -7,3 +7,3 @@\n other\n-2\n+two\n 3\n"
        "--- /dev/null\n+++ b/new.c\n@@ -0,0 +1 @@\n+new\n\\ No newline at end of file\n"
        "--- a/old.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n"
    )
    assert patched(tmp_path, patch.replace("\n", ending), prep) == (
        {"a.c": b"0\n1\ntwo\n3\n", "new.c": b"new\n"},
        [],
    )


def test_a_hunk_that_does_not_fit_loses_neither_side(tmp_path):
    files, notes = patched(tmp_path, "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-absent\n+added\n")
    assert (files["a.c"], notes) == (b"0\n1\n2\n3\nadded\n", ["patch-misfit"])


def test_another_kind_of_diff_leaves_the_sources_incomplete(tmp_path):
    assert patched(tmp_path, "*** a.c\n--- a.c\n***************\n")[1] == ["sources-partial"]
