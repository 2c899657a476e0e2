"""Runs the examples of the names in every ecosystem's file. The readers' tests run the other examples."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import asdict

import buildaudit
from buildaudit.knowledge import names
from buildaudit.knowledge.ecosystems import KNOWN, MODULES
from buildaudit.knowledge.facts import table
from buildaudit.knowledge.libraries import ERROR_WORDS
from buildaudit.knowledge.mentions import mention_of


@pytest.mark.parametrize("file", MODULES, ids=lambda file: file.__name__.rpartition(".")[2])
def test_each_file_says_something(file):
    assert hasattr(file, "ECOSYSTEM") or hasattr(file, "FAILURES")


def test_no_file_overwrites_what_another_says():
    ecosystems = [file.ECOSYSTEM for file in MODULES if hasattr(file, "ECOSYSTEM")]
    keys = Counter(
        (field, key)
        for ecosystem in ecosystems
        for field, facts in asdict(ecosystem).items()
        if isinstance(facts, dict)
        for key in facts
    )
    keys.update(("marker", marker) for form in KNOWN.runner_lines for marker in form.markers)
    keys.update(("suggested", word) for row in KNOWN.suggestions.values() for word in row)
    assert [key for key, count in keys.items() if count > 1] == []


@pytest.mark.parametrize(("kind", "language"), KNOWN.languages.items(), ids=list(KNOWN.languages))
def test_each_form_of_a_modules_name(kind, language):
    for source, example in language.names.items():
        assert names.module_of(example) == (kind, re.fullmatch(source, example)[1])
        assert names.is_virtual(example) or language.package_word in example
    for source, example in language.files.items():
        assert re.match(source, example)[1] in example
    for source, example in language.left_out.items():
        rest = re.sub(source, "", example)
        assert rest != example
        assert names.key_of(kind, rest) == names.key_of(kind, example)


@pytest.mark.parametrize(("source", "example"), KNOWN.unfollowed.items())
def test_each_name_of_a_module_that_is_not_followed(source, example):
    assert re.match(source, example)
    assert names.is_other_module(example)


@pytest.mark.parametrize(("source", "example"), KNOWN.versions.items())
def test_each_place_of_a_version(source, example):
    assert example != re.sub(source, "", example) == names.plain(example)


@pytest.mark.parametrize(("source", "family"), KNOWN.families.items())
def test_each_family_of_libraries(source, family):
    replacement, example, library = family
    assert re.fullmatch(source, example).expand(replacement) == library
    assert library in names.libraries_of(f"{example}-devel")


@pytest.mark.parametrize("prefix", sorted(KNOWN.prefixes))
def test_each_prefix_is_no_part_of_the_projects_name(prefix):
    example = re.sub(r"\\d\+|\[\\d\.\]\*", "32", prefix)
    assert names.project_of(f"{example}-widget-devel") == "widget"


def test_subpackages_go_with_their_source():
    for source, subpackages in KNOWN.subpackages.items():
        assert {names.source_word(name) for name in subpackages} == {names.source_word(source)}


def test_each_word_of_errors_is_a_mention_of_its_package():
    for package, row in ERROR_WORDS.items():
        for word in row:
            assert mention_of(f"{package}-devel", f"error in {word} today") == word


def test_a_new_file_is_all_that_a_new_ecosystem_takes(tmp_path):
    copy = shutil.copytree(Path(buildaudit.__file__).parent, tmp_path / "buildaudit")
    (copy / "knowledge/ecosystems/widget.py").write_text(
        "from buildaudit.knowledge.facts import Ecosystem, table\n"
        "from buildaudit.knowledge.failure_rules import RUNTIME\n"
        "ECOSYSTEM = Ecosystem(suggestions=table('widget-tools: mkwidget'))\n"
        "FAILURES = [RUNTIME.missing('<<Widget wants>> (?P<command>{name})', 'Widget wants a')]\n"
    )
    (tmp_path / "build.log").write_text(
        "Executing(%build): /bin/sh -e /var/tmp/rpm-tmp.a\n+ ./run\nWidget wants mkwidget\n"
        "error: Bad exit status from /var/tmp/rpm-tmp.a (%build)\n"
    )
    command = [sys.executable, "-m", "buildaudit", "show", "build.log"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "BuildRequires: widget-tools" in shown.stdout


def test_a_tables_names_may_hold_colons():
    assert table("A::B C: D::*\nE:") == {"A::B": ("D::*",), "C": ("D::*",), "E": ()}
