"""OCaml, with dune, findlib, Alcotest and OUnit."""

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
from buildaudit.knowledge.failure_rules import COMPILE, CONFIGURE, LINK, RUNTIME, TESTS

# The libraries that Fedora's packages are not named after.
_PACKAGES = {"ounit2": "ounit", "cairo2": "cairo", "lablgtk2": "lablgtk", "camlzip": "zip"}
# What findlib misses of these is the compiler's own.
_STANDARD = words("bigarray bytes dynlink runtime_events stdlib str threads unix")


def _library(name: str) -> str | None:
    """A package holds all of a library's parts, and has dashes for its underscores."""
    whole = name.partition(".")[0].lower()
    if whole == "compiler-libs":
        return "ocaml-compiler-libs"
    return None if whole in _STANDARD else f"ocaml-{_PACKAGES.get(whole, whole).replace('_', '-')}-devel"


_OCAML = Language(
    used="the OCaml library {} was used",
    names={
        r"ocamlx?\(([A-Z]\w*)\)": "ocaml(Yojson)",
        r"ocamlfind\(([^.)]+).*": "ocamlfind(re.pcre)",
        r"ocaml-(?!.*macros$)(.+?)(?:-devel)?": "ocaml-ppx-deriving-devel",
    },
    package_word="ocaml",
    # Any program: make rules often hide the compiler, and findlib loads what a library needs in silence.
    loaders=("",),
    paths={r"/usr/lib(?:64)?/ocaml/(?!caml\b|stublibs\b)([\w-]+)(?:/|$)": "/usr/lib64/ocaml/re/re.cmxa"},
    has_versions=True,
)

ECOSYSTEM = Ecosystem(
    languages={"ocaml": _OCAML},
    unfollowed={r"ocaml\(": "ocaml(runtime)"},
    prefixes=words("ocaml"),
    providers=table("dune: ocaml-dune"),
    macro_prefixes=words("ocaml dune"),
    needs=table("""
        ocaml-*: ocaml-runtime
        ocaml-*-devel ocaml-dune ocaml-findlib: ocaml
        ocaml: gcc
    """),
    commands=table("""
        ocaml: ocamlc ocamlc.opt ocamlopt ocamlopt.opt ocamldep ocamldep.opt ocamllex ocamlyacc ocamlobjinfo
        ocaml: ocamlmklib
        ocaml-cppo: cppo
        ocaml-dune: dune
        ocaml-findlib: ocamlfind
        ocaml-menhir: menhir
        ocaml-ocamlbuild: ocamlbuild
        ocaml-ocamldoc: ocamldoc ocamldoc.opt
        ocaml-odoc: odoc
    """),
    tools=(
        Tool("the compiler", "ocaml", ("compile", "link"), "ocaml", r"\.(?:mli?|cm[a-z]+)\b", 45),
        Tool("the build tool", "ocaml-dune", ("configure", "install"), "ocaml-dune", r"\bdune\b"),
    ),
    toolchain=words("ocaml"),
    compilers=words("ocamlc ocamlopt"),
    # The compilers run preprocessors, the assembler and the C compiler.
    runs_silently=table("dune ocamlbuild ocamlfind ocamlc ocamlc.opt ocamlopt ocamlopt.opt: * gcc"),
    generators={"ocaml": "ocamlobjinfo"},
    echoed=words("menhir ocamlbuild ocamlc ocamlc.opt ocamldoc ocamlmklib ocamlopt ocamlopt.opt"),
    traced=words("dune ocaml ocamlbuild ocamlfind"),
    signatures={
        # DUNE is also a C++ framework, so the word alone shows nothing.
        ("command", "dune"): ["dune build ", "dune install ", "dune runtest"],
        ("command", "ocamlc"): [" OCAMLC "],
        ("command", "ocamlopt"): [" OCAMLOPT "],
        ("command", "ocamllex"): ["ocamllex "],
        ("command", "ocamlyacc"): ["ocamlyacc "],
    },
    announcements={
        "ocaml ": Announcement("command", r"(\S+\.ml)\b", "./generate.ml", lambda _script: ("ocaml",)),
        "ocamlfind ": Announcement(
            "command", r"(ocaml\w+) -", "ocamlc -c a.ml", lambda tool: ("ocamlfind", tool)
        ),
        # GHC has this option too, hence the look at the files.
        "-package ": Announcement(
            "ocaml",
            r"(\w[\w.,-]*+)(?=[^\n]*?\.(?:mli?|cm[oxa]|cmxa)\b)",
            "re.pcre,zarith -c a.ml",
            lambda listed: (name.partition(".")[0] for name in listed.split(",") if name),
        ),
    },
    flags=words("OCAMLPARAM"),
    downloads=(Download(words("opam"), r"(?:init|update|install)\b", "opam install --deps-only ."),),
    test_arguments=words("runtest"),
    runner_lines=(
        RunnerLine(
            "alcotest",
            ("Test Successful in ", " failure! ", " failures! "),
            r"(?:\S*\s*Test Successful|(?P<counted>\d+ failures?)!) in [\d.]+s\. (?P<total>\d+) tests? run",
            "1 failure! in 0.000s. 3 tests run.",
            1,
        ),
        RunnerLine(
            "ounit",
            ("Ran: ",),
            r"Ran: (?P<total>\d+) tests in: [\d.]+ seconds\.\s+(?:OK|FAILED):?(?P<labelled>(?: \w+: +\d+)*)",
            "Ran: 3 tests in: 0.11 seconds.\nFAILED: Cases: 3 Tried: 3 Errors: 0 Failures: 1 Skip:  0",
        ),
    ),
    macros=table("""
        ocaml-dune: %dune_
        ocaml-rpm-macros: %ocaml_files
    """),
    suggestions=table("""
        ocaml: ocaml ocamlc ocamlopt ocamldep ocamllex ocamlyacc
        ocaml-dune: dune
        ocaml-findlib: ocamlfind
        ocaml-menhir: menhir
        ocaml-ocamlbuild: ocamlbuild
        ocaml-ocamldoc: ocamldoc
    """),
    suggesters={"ocaml": _library},
)

FAILURES = [
    # Others print [FAIL] too. Alcotest pads it, and points at the first.
    TESTS.test(
        r"(?:> <<[FAIL] >>\s*|<<[FAIL] >>\x20{7})(?P<test>\S+ \d+ {gap})\.(?!\S)",
        "> [FAIL]        io          1   writes a file.",
    ),
    TESTS.test(
        r"Error: (?P<test>(?:(?!Error: )[^\n]){1,200}) <<(in the log).>>", "Error: io:1:writes (in the log)."
    ),
    CONFIGURE.fatal(
        '<<Error: Library ">>(?P<ocaml>{name})" not found',
        'Error: Library "yojson" not found.',
        kind="dependency",
    ),
    CONFIGURE.missing(
        "<<ocamlfind: Package `>>(?P<ocaml>{name})' not found", "ocamlfind: Package `yojson' not found"
    ),
    CONFIGURE.fatal(
        "Error: Program (?P<command>{name}) <<not found in the tree or in PATH>>",
        "Error: Program menhir not found in the tree or in PATH",
        kind="dependency",
        says="The command {command} was not found",
    ),
    CONFIGURE.fatal(
        r"Error: (?P<what>Version [\d.]+ of <<the dune language is not supported>>)",
        "Error: Version 3.17 of the dune language is not supported.",
    ),
    LINK.fatal(
        r"<<Error: No implementation>>s? provided for the following modules:{nl}(?P<what>\S+)",
        "Error: No implementations provided for the following modules:\n         Re referenced from a.cmx",
        says="Nothing that is linked holds the module {what}",
    ),
    LINK.stop("<<Error: Error during linking>>", "Error: Error during linking (exit code 1)"),
    COMPILE.in_source(
        r'<<File ">>(?P<place>[^\s"]+\.mli?)", lines? [\d-]+(?:, characters [\d-]+)?:{far}'
        r"(?P<what>Error(?: \({gap}\))?: {rest})",
        'File "a.ml", line 3, characters 8-11:\nError: Unbound module B',
        last=True,
    ),
    RUNTIME.likely("<<Fatal error: exception>> {rest}", 'Fatal error: exception Failure("no")'),
]
