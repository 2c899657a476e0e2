"""Node.js, with npm and its like."""

from buildaudit.knowledge.facts import Download, Ecosystem, table, words
from buildaudit.knowledge.failure_rules import GENERIC, NETWORK, RESOURCES, RUNTIME, TESTS

ECOSYSTEM = Ecosystem(
    unfollowed={r"npm\(|nodejs-": "npm(tape)"},
    providers=table("npm: nodejs-npm"),
    prefixes=words("nodejs"),
    macro_prefixes=words("nodejs"),
    commands=table("""
        nodejs: node npm
        nodejs-npm: npm
    """),
    runs_silently=table("npm yarn node: *"),
    traced=words("npm"),
    downloads=(Download(words("npm pnpm yarn"), r"(?:ci|install)\b(?!.*offline)(?: -\S+)*$", "npm ci"),),
    suggesters={"npm": lambda name: None if name.startswith((".", "/")) else f"npm({name})"},
)


FAILURES = [
    RESOURCES.fatal(
        "<<JavaScript heap out of memory>>",
        "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
        says="Node.js ran out of memory",
    ),
    NETWORK.likely(
        "(?P<what><<getaddrinfo E>>(?:AI_AGAIN|NOTFOUND)(?: {name})?)",
        "npm ERR! request failed, reason: getaddrinfo EAI_AGAIN registry.example",
    ),
    NETWORK.likely(
        r"(?P<what><<request to >>https?://\S+ failed), reason: connect E{rest}",
        "npm error request to https://registry.example/a failed, reason: connect ECONNREFUSED 192.0.2.1:443",
    ),
    NETWORK.likely(r"(?P<what><<connect ENETUNREACH>> \S+)", "Error: connect ENETUNREACH 192.0.2.1:443"),
    TESTS.test(
        r"\d<< failing>>{nl}1\) (?:[^\n]{1,200}\n\x20+){0,8}?(?P<test>\S{gap}):{eol}",
        "  1 failing\n\n  1) Parser\n       reads a file:",
    ),
    RUNTIME.missing(
        '<<The engine "node" is incompatible>>{rest}',
        'error a@2.0.0: The engine "node" is incompatible with this module. Expected version ">=20".',
    ),
    RUNTIME.missing(r"<<Cannot find module>> '(?P<npm>[^'\s]+)'", "Error: Cannot find module 'tape'"),
    GENERIC.vague("<<npm >>(?:ERR!|error) (?P<what>{rest})", "npm error Missing script: build", last=True),
]
