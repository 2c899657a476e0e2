"""Ecosystems of which too little is known for a file each: D, Erlang, Lua, MinGW, .NET, OCaml and Tcl."""

from buildaudit.knowledge.facts import Ecosystem, Tool, table, words
from buildaudit.knowledge.failure_rules import COMPILE, CONFIGURE, NETWORK

ECOSYSTEM = Ecosystem(
    unfollowed={r"ocaml[(-]|erlang-|mingw\d+-|lua-(?!devel$)": "lua-lpeg"},
    families={r"mingw\d+-(.+)": (r"\1", "mingw64-zlib", "zlib")},
    prefixes=words(r"lua ocaml mingw\d+"),
    macro_prefixes=words("lua tcl"),
    commands=table("""
        ldc: ldc2 ldmd2
        ocaml: ocamlc ocamlopt
        ocaml-dune: dune
        ocaml-findlib: ocamlfind
    """),
    tools=(Tool("the compiler", "ocaml", ("compile",), "ocaml", r"\.ml\b", 45),),
    compilers=words("ldc2"),
    runs_silently=table("dune mix rebar3: *"),
    echoed=words("ldc2 ocamlopt ocamlfind"),
    suggesters={"ocaml": lambda name: f"ocaml-{name.partition('.')[0]}-devel"},
)


FAILURES = [
    NETWORK.likely(
        r"(?P<what><<Unable to load the service index for source>> \S+)",
        "error NU1301: Unable to load the service index for source https://nuget.example/index.json.",
    ),
    CONFIGURE.fatal(
        '<<Error: Library ">>(?P<ocaml>{name})" not found',
        'Error: Library "yojson" not found.',
        kind="dependency",
    ),
    COMPILE.in_source(
        r'<<File ">>(?P<place>[^\s"]+\.mli?)", lines? [\d-]+(?:, characters [\d-]+)?:{far}'
        r"(?P<what>Error(?: \({gap}\))?: {rest})",
        'File "a.ml", line 3, characters 8-11:\nError: Unbound module B',
        last=True,
    ),
]
