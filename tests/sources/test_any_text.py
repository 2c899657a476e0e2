"""No text makes a reader fail, and each place that one reports is in its file."""

import random

import pytest

from tests.support.sources import reading_of

NAMES = """
    a.c a.h setup.py setup.cfg pyproject.toml tests/test_a.py Makefile.PL t/a.t t/a.sh Makefile configure.ac
    CMakeLists.txt meson.build
"""
WORDS = r"""
    /* */ #if #ifndef #else #elif #endif #include <a.h> "a.h" import from try: except else: if def 3 a A
    sys.version_info< setup_requires= use require A::B =pod =cut __END__ BEGIN{ base eval [build-system]
    requires AC_CHECK_LIB( PKG_CHECK_MODULES( AC_MSG_ERROR( dnl dependency( required: <<E if( elseif( else()
    endif() find_package( add_subdirectory( include( return() NOT '''
"""
PIECES = [*"\n\n\n\n\n\n\t\"\"''()()[]{},,:;=$#\\`.!@é", '"""', *(f"{word} " for word in WORDS.split())]
BUILD = """\
+ python3 -m pip wheel .
+ python3 setup.py build
+ perl Makefile.PL
+ ./configure
+ meson a
+ cmake .
+ make
gcc -c a.c
"""


@pytest.mark.parametrize("seed", range(60))
def test_any_text(tmp_path, seed):
    seeded = random.Random(seed)
    files = {name: "x" + "".join(seeded.choices(PIECES, k=300)) for name in NAMES.split()}
    reading, _ = reading_of(tmp_path, files, build=BUILD, check="+ pytest\n+ make test\nt/a.t .. ok")
    assert len(reading.reached) >= 10
    for place in [use.place for use in reading.uses.values() if use.place[0]]:
        (evidence,) = reading.evidence(place)
        assert evidence.text in files[evidence.file].split("\n")[evidence.line - 1]
