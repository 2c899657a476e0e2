"""Python, with pip, pytest and unittest."""

import re
import sys

from buildaudit.knowledge.facts import (
    Announcement,
    Ecosystem,
    Language,
    RunnerLine,
    Tool,
    inverted,
    table,
    words,
)
from buildaudit.knowledge.failure_rules import (
    COMPILE,
    DRIVERS,
    INSTALL,
    NETWORK,
    REASONS,
    RESOURCES,
    RUNTIME,
    TESTS,
)

# The modules that are not named after their distribution.
_MODULES = table("""
    attrs: attr
    beautifulsoup4: bs4
    dbus-python: dbus
    dnspython: dns
    factory-boy: factory
    gitpython: git
    meson-python: mesonpy
    pillow: PIL
    poetry-core: poetry
    protobuf: google.protobuf
    pycairo: cairo
    pycryptodomex: Cryptodome
    pygobject: gi
    pyjwt: jwt
    pyopenssl: OpenSSL
    pyserial: serial
    python-dateutil: dateutil
    python-dotenv: dotenv
    pyyaml: yaml
    pyzmq: zmq
    scikit-learn: sklearn
    setuptools: pkg_resources distutils
""")
_DISTRIBUTIONS = inverted(_MODULES)
DROPPED_FROM_PYTHON = words("""
    aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap nntplib pipes
    smtpd sndhdr telnetlib tkinter uu xdrlib
""")
"""Or, as tkinter, packaged apart from it."""
ADDED_TO_PYTHON = {
    "contextvars": (3, 7),
    "dataclasses": (3, 7),
    "importlib.metadata": (3, 8),
    "graphlib": (3, 9),
    "importlib.resources": (3, 7),
    "zoneinfo": (3, 9),
    "tomllib": (3, 11),
}
STEADY_IN_PYTHON = ("collections.", "configparser.", "http.", "io.", "queue.", "unittest.mock", "urllib.")
"""What projects import from these has long been there. Other modules still gain names."""
# Folders of the project itself, and namespaces that many distributions share.
_NO_DISTRIBUTION = DROPPED_FROM_PYTHON | words(
    "azure backports conftest google jaraco sphinxcontrib src test tests utils zope"
)
_PYTEST_PLUGINS = table("""
    python3dist(pytest-benchmark): --benchmark-disable --benchmark-skip --benchmark-only benchmark
    python3dist(pytest-cov): --cov --cov-report --cov-config --no-cov no_cover mark.no_cover
    python3dist(pytest-forked): --forked mark.forked
    python3dist(pytest-httpserver): httpserver
    python3dist(pytest-mock): mocker class_mocker module_mocker package_mocker session_mocker
    python3dist(pytest-qt): qtbot qapp qtlog
    python3dist(pytest-runner): --addopts
    python3dist(pytest-sugar): --force-sugar
    python3dist(pytest-timeout): --timeout mark.timeout
    python3dist(pytest-xdist): --numprocesses --dist -n worker_id mark.xdist_group
""")
_PLUGIN_WITH = inverted(_PYTEST_PLUGINS)


def _module(name: str) -> str | None:
    if name in _DISTRIBUTIONS:
        return _distribution(_DISTRIBUTIONS[name])
    # Python names the first part that is missing, so a dot means that the package itself is there.
    if "." in name or name.startswith("_") or name in _NO_DISTRIBUTION or name in sys.stdlib_module_names:
        return None
    return _distribution(name)


def _distribution(name: str) -> str:
    return f"python3dist({re.sub(r'[-_.]+', '-', name).lower()})"


def _run_by(program: str, arguments: list[str]) -> str | None:
    if program.startswith(("python", "pypy")) and "-m" in arguments[:-1]:
        return arguments[arguments.index("-m") + 1].partition(".")[0]
    return None


_PYTHON = Language(
    used="the Python module {} was used",
    names={
        r"python[\d.]*dist\(([^\[)]+).*": "python3dist(requests[socks])",
        r"python[\d.]*-(?!devel$|libs$|.*rpm-|unversioned-)(.+?)(?:-devel)?": "python3.12-requests",
    },
    package_word="python",
    loaders=("python", "pytest", "sphinx", "meson", "tox", "pip", "scons"),
    paths={r".*/python[\d.]+t?/(?:site|dist)-packages/([\w-]+)": "/usr/lib/python3.9/site-packages/a"},
    files={
        r".*/(?:site|dist)-packages/(\w+)(?:\.py|/__init__\.py|(?:\.[\w-]+)?\.so)$": "/site-packages/six.py",
        # Several distributions share a namespace, such as `zope`.
        r".*/(?:site|dist)-packages/(\w+/\w+)(?:\.py$|/.*__init__\.py$)": "/site-packages/zope/event.py",
    },
    separator=".",
    other_names=_MODULES,
    has_commands=True,
    found_by_configure=True,
    is_checked=lambda words: words[0].startswith("python") and words[-2:-1] in (["module"], ["module:"]),
    run_by=_run_by,
)

ECOSYSTEM = Ecosystem(
    languages={"python": _PYTHON},
    versions={r"(?<=^python\d)\.?\d+": "python3.12-devel"},
    subpackages=table("python3: python platform-python python-unversioned-command"),
    providers=table("python(abi): python3 python2 python"),
    prefixes=words(r"python[\d.]*"),
    macro_prefixes=words(r"python\d? py\d?"),
    commands=table("""
        python-devel python-unversioned-command: python
        python2-devel: python2
        python3-devel python3-rpm-macros: python3
        python3-rpm-generators: pythondistdeps.py
        python-docutils: rst2*
        python-sphinx: sphinx-*
    """),
    libraries=table("""
        pillow: 'pil'
        pyyaml: 'yaml'
        setuptools: 'pkg_resources' 'distutils'
    """),
    covers=table("python3-devel: python3"),
    needs=table("""
        python3-* python-unversioned-command: python3
        python3: python3-libs
        python3-libs: python*-wheel expat mpdecimal tzdata
        python3-devel: python*-rpm-macros python3-rpm-generators pyproject-rpm-macros
        python3-rpm-generators: python3-packaging
        python3-numpy: flexiblas-netlib
    """),
    entry_points=words("python3*-devel"),
    introspectors=words("python3-gobject python3-gobject-base pygobject3 pygobject3-base"),
    tools=(
        Tool(
            "the interpreter",
            r"python[\d.]*(-libs|-devel)?",
            ("configure", "compile", "test", "install", "other"),
            "python3",
            r"\.py\b|Python\.h|\bPy[A-Z_]|[a-z]Error\b",
            25,
        ),
        Tool(
            "the build tool",
            r"python[\d.]*-(setuptools|pip|wheel|hatchling|flit-core|poetry-core|Cython|cython)"
            r"|pyproject-rpm-macros",
            ("configure", "compile", "install", "files-missing", "files-unpackaged", "other"),
            "python3-setuptools",
            r"\.pyx?\b|site-packages|pyproject|[a-z]Error\b",
            25,
        ),
        Tool("the test runner", r"python[\d.]*-pytest", ("test",), "python3-pytest", weight=20),
    ),
    interpreters=("python",),
    plugins=_PYTEST_PLUGINS,
    loads_silently=table("""
        pytest: pytest-* anyio hypothesis typeguard
        bs4: html5lib lxml
        nbsphinx: ipykernel
        pandas: jinja2 lxml matplotlib openpyxl pyarrow scipy sqlalchemy tables xlrd xlsxwriter
        requests urllib3: brotli pysocks socks
        pip build: wheel setuptools
        setuptools: setuptools-* cython
        sphinx-build: sphinxcontrib-* alabaster pygments pillow babel
    """),
    works_through=table("python3 pytest: python3-libs"),
    plain_programs=words("pathfix.py tox"),
    loads_nothing=words("sphinx"),
    back_ends=table("pip build: flit-core hatchling maturin mesonpy pdm-backend poetry-core"),
    resolvers=words("build pkg_resources tox"),
    inputs=table("cython: .pyx"),
    for_testing=words("""
        python*-pytest python*-pytest-* python*dist(pytest*) pytest python*-nose python*dist(nose)
        python*-mock python*dist(mock) python*-hypothesis python*dist(hypothesis)
    """),
    for_developing=words("""
        black check-manifest codecov coverage coveralls flake8* isort mock mypy nose nose2 pep8 pip
        pre-commit pycodestyle pydocstyle pyflakes pylint pytest pytest-runner ruff sphinx* tox twine
        unittest2 wheel furo myst-parser numpydoc recommonmark towncrier
        pytest-cov pytest-mock pytest-timeout pytest-xdist
    """),
    loud=words("pytest"),
    generators=dict.fromkeys(("python", "python3dist"), "pythondistdeps.py"),
    runs_silently=table("""
        GitPython setuptools_scm setuptools-scm pbr hatch-vcs: git
        gnupg gpg: gpg
        anytree graphviz networkx objgraph pydot pydotplus pygraphviz: dot
        nbsphinx pypandoc: pandoc
    """),
    helpers=words("python python2 python3 marshalparser"),
    echoed=words("python python2 python3 pytest"),
    traced=words("pytest python python3"),
    signatures={
        ("python", "cython"): ["Cythonizing ", "cythoning "],
        ("python", "setuptools"): ["running egg_info", "running dist_info"],
        ("python", "wheel"): ["running bdist_wheel"],
        ("python", "pip"): ["Building wheels for collected packages", "Installing collected packages"],
        ("python", "pytest"): ["= test session starts ="],
        ("command", "python3"): ["Bytecompiling .py files"],
    },
    announcements={
        "Requirement satisfied: ": Announcement("python", r"([\w.-]+)", "wheel>=0.40"),
        "Requirement already satisfied: ": Announcement("python", r"([\w.-]+)", "six in /usr/lib"),
        "plugins: ": Announcement(
            "python",
            r"((?:[\w.-]+-\d[\w.]*(?:, )?)+)",
            "cov-5.0.0, mock-3.14.0",
            lambda listed: ("pytest-" + plugin.rpartition("-")[0] for plugin in listed.split(", ")),
            probed=True,
        ),
    },
    test_programs=words("pytest"),
    test_arguments=words("pytest"),
    runner_lines=(
        RunnerLine(
            "pytest",
            (" PASSED", " FAILED", " SKIPPED", " XFAIL "),
            r"(?P<name>\S+::\S+) (?P<result>[A-Z]+)\b(?! \S+::\S+(?! [A-Z]{5})\s)",
            "tests/test_io.py::test_read PASSED [ 50%]",
            1,
        ),
        RunnerLine(
            "pytest",
            ("FAILED ",),
            r"(?P<result>FAILED) (?P<name>\S+\.py::\S+)",
            "=\nFAILED tests/test_io.py::test_read - OSError",
        ),
        RunnerLine(
            "pytest",
            (" passed", " failed", " skipped"),
            r"(?:=+ )?(?P<counted>(?:\d+ [a-z]+,? )+)in \d[\d.]* ?s",
            "==== 1 failed, 2 passed in 0.12s ====",
            1,
        ),
        RunnerLine(
            "unittest",
            (") ... ",),
            r"(?P<name>test\w* \([\w.]+\)) \.\.\. (?P<result>ok|FAIL|ERROR|skipped)",
            "test_read (tests.Io) ... ok",
            2,
        ),
        RunnerLine(
            "unittest",
            ("Ran ",),
            r"Ran (?P<total>\d+) tests? in [\d.]+s\s+(?:OK|FAILED)(?: \((?P<labelled>[^)]*)\))?",
            "Ran 3 tests in 0.001s\n\nFAILED (failures=1)",
        ),
    ),
    macros=table("""
        pyproject-rpm-macros: %pyproject_ %_pyproject_ %tox
        python-rpm-macros: %py_ %python_
        python3-rpm-macros: %py3_ %python3 %__python3 %pytest
    """),
    suggestions=table("""
        python3-devel: python3 %py3_ %python3_ %pytest %__python3
        python3-devel: Python.h pyconfig.h FindPython FindPython3 FindPythonLibs FindPythonInterp
        python3dist(docutils): rst2man rst2html
        python3dist(pytest): pytest
        python3dist(sphinx): sphinx-build sphinx-build-3
    """),
    suggesters={
        "distribution": _distribution,
        "fixture": _PLUGIN_WITH.get,
        "module": _module,
        "option": _PLUGIN_WITH.get,
    },
)


FAILURES = [
    RESOURCES.likely("{bol}<<MemoryError>>{eol}", "MemoryError"),
    NETWORK.likely(
        r"(?P<what><<Failed to establish a new connection>>: \[Errno (?:110|111|113)\] [\w\x20]+)"
        r"(?=['\")]+: /\S*simple/)",
        "'NewConnectionError('<a>: Failed to establish a new connection: [Errno 111] Connection refused')':"
        " /simple/a/",
    ),
    NETWORK.likely(
        "(?P<what><<Cannot connect to proxy>>)",
        "connection broken by 'ProxyError('Cannot connect to proxy.')'",
    ),
    NETWORK.likely(
        r"(?P<what><<Connection to >>\S+ timed out)\. \(connect timeout",
        "ConnectTimeoutError(<a>, 'Connection to pypi.example timed out. (connect timeout=15)')",
    ),
    NETWORK.likely(
        r"\(total=0, {gap}after <<connection broken by >>'(?P<what>\w+){gap}: /\S*simple/",
        "Retrying (Retry(total=0, read=None)) after connection broken by 'ReadTimeoutError()': /simple/a/",
        last=True,
    ),
    NETWORK.likely(
        r"(?P<what><<All attempts to connect to >>\S+ failed)",
        "All attempts to connect to pypi.example failed.",
    ),
    NETWORK.recovery("{bol}<<Successfully installed >>", "Successfully installed a-1.0"),
    TESTS.test(
        "<<FAILED >>{pytestid}(?: - (?P<why>{rest}))?",
        "FAILED tests/test_a.py::test_b[1 2] - AssertionError: no",
    ),
    TESTS.test(
        r"<<ERROR >>(?:collecting )?(?P<test>[^\s:]+\.py(?:::\S+)?)(?![\w:])(?: - (?P<why>{rest}))?",
        "ERROR tests/test_a.py - ImportError: no",
    ),
    TESTS.test(r"(?<!\S){pytestid} <<FAILED>>", "tests/test_a.py::test_b FAILED [ 50%]"),
    TESTS.test(r"<<FAIL: >>(?P<test>\w+ \([\w.]+\))", "FAIL: test_b (tests.test_a.A.test_b)"),
    TESTS.test(r"<<ERROR: >>(?P<test>\w+ \([\w.]+\))", "ERROR: test_b (tests.test_a.A.test_b)"),
    TESTS.test(
        r'<<", line >>(?:\d+|\?), in (?P<test>\S+){nl}Failed example:',
        'File "a.py", line 5, in a.b\nFailed example:',
        common=True,
    ),
    TESTS.test(r"<<___ >>(?P<heading>(?:\w+\.)?test\S*) ___", "________ TestA.test_b ________"),
    REASONS.detail(
        r"{bol}<<E >> ?(?P<what>(?:ModuleNotFoundError|ImportError): No module named '(?P<module>[\w.]+)')",
        "E   ModuleNotFoundError: No module named 'yaml'",
    ),
    REASONS.detail(
        r"{bol}<<E >> ?(?P<what>fixture '(?P<fixture>\w+)' not found)", "E       fixture 'mocker' not found"
    ),
    REASONS.detail(
        r"{bol}<<E >> ?(?P<what>(?:[\w.]+(?:Error|Exception|Warning|error)\b|assert |Failed: ){rest})",
        "E       assert 1 == 2",
    ),
    REASONS.likely(
        r"<<error: unrecognized arguments:>> (?P<option>--?[\w-]+){rest}",
        "pytest: error: unrecognized arguments: --cov=a",
    ),
    REASONS.likely(
        r"<<no tests ran in>> [\d.]+", "===== no tests ran in 0.01s =====", says="pytest found no test to run"
    ),
    REASONS.likely("<<NO TESTS RAN>>", "NO TESTS RAN", says="unittest found no test to run"),
    INSTALL.fatal(
        r"<<ambiguous python shebang in>> (?P<file>[^\s:]+): (?=#!\S+(?: python)?\. Change){rest}",
        "*** ERROR: ambiguous python shebang in /usr/bin/a: #!/usr/bin/python. Change it to python3 (or "
        "python2) explicitly.",
        says="{file} has a shebang that names python without a version",
    ),
    INSTALL.fatal(
        r"<<*** Error compiling>> '(?P<file>[^'\s]+)'",
        "*** Error compiling '/b/usr/lib/python3.13/site-packages/a.py'...",
        says="{file} could not be byte-compiled",
    ),
    INSTALL.fatal(
        "<<Globs did not match any module:>> {rest}", "ValueError: Globs did not match any module: a"
    ),
    INSTALL.fatal(
        "<<No License-File (PEP 639) in upstream metadata>>",
        "ValueError: No License-File (PEP 639) in upstream metadata found.",
    ),
    COMPILE.in_source(
        r"<<Error compiling Cython file:>>{far}(?P<place>(?<!\S)\S+\.(?:pyx|pxd|pxi|py):\d+):\d+: "
        "(?P<what>{rest})",
        "Error compiling Cython file:\n---\n  long(a)\n---\n\na.pyx:3:4: undeclared name not builtin: long",
        last=True,
    ),
    DRIVERS.stop(
        r"<<error: command>> \S+ failed with exit{rest}",
        "error: command '/usr/bin/gcc' failed with exit code 1",
        kind="compile",
    ),
    DRIVERS.harmless(
        "<<error: >>(?:subprocess-exited-with-error|metadata-generation-failed)",
        "  error: subprocess-exited-with-error",
    ),
    DRIVERS.harmless(
        "<<ERROR: Failed >>(?:building wheel|to build){rest}", "  ERROR: Failed building wheel for a"
    ),
    RUNTIME.harmless(
        "ImportError: <<Failed to import test module>>", "ImportError: Failed to import test module: test_a"
    ),
    RUNTIME.missing(
        r"(?:ModuleNotFoundError|ImportError|python[\d.]*|\(exception): <<No module named>> '?"
        r"(?P<module>\w+(?:\.\w+)*)'?",
        "ModuleNotFoundError: No module named 'yaml'",
        says="The Python module {module} was not found",
    ),
    RUNTIME.missing(
        r"<<BackendUnavailable: Cannot import>> '(?P<module>\w+)[\w.]*'",
        "pip._vendor.pyproject_hooks._impl.BackendUnavailable: Cannot import 'hatchling.build'",
        says="The build backend {module} could not be imported",
    ),
    RUNTIME.missing(
        "<<No matching distribution found for>> (?P<distribution>{name})",
        "ERROR: No matching distribution found for setuptools_scm>=8",
        says="The Python distribution {distribution} was not found",
        fetches=True,
    ),
    RUNTIME.missing(
        r"<<Could not find suitable distribution for>> Requirement\.parse\('(?P<distribution>{name}){rest}",
        "DistutilsError: Could not find suitable distribution for Requirement.parse('pbr>=2')",
        says="The Python distribution {distribution} was not found",
        fetches=True,
    ),
    RUNTIME.missing(
        r"Package \S+ <<requires a different Python>>: {rest}",
        "ERROR: Package 'a' requires a different Python: 3.9.21 not in '>=3.10'",
    ),
    RUNTIME.missing(
        "<<DistributionNotFound:>> The '(?P<distribution>{name}){rest}",
        "pkg_resources.DistributionNotFound: The 'six' distribution was not found",
    ),
    RUNTIME.missing(
        "<<No package metadata was found for>> (?P<distribution>{name})",
        "importlib.metadata.PackageNotFoundError: No package metadata was found for six",
    ),
    RUNTIME.missing(r"<<Namespace >>\w+ not available", "ValueError: Namespace Gtk not available"),
    RUNTIME.stop("<<Failed to import:>> {rest}", "Failed to import: a.b, a.c"),
    RUNTIME.harmless(
        r"(?:subprocess\.)?<<CalledProcessError: >>{rest}",
        "subprocess.CalledProcessError: Command '['make']' returned non-zero exit status 2.",
    ),
]
