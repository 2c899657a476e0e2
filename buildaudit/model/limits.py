"""The limits at which reading drops facts and goes on.

A record that lost facts at one names it in its `cut`. What such a record holds is true, and what it lacks
proves nothing.
"""

from typing import Literal

Cut = Literal[
    "traces",
    "probes",
    "commands",
    "arguments",
    "tests",
    "warnings",
    "copr-task",
    "mock-arguments",
    "mock-config",
    "errors",
    "lists",
    "compiled",
]

LIMITS: dict[Cut, int] = {
    "traces": 20_000,
    "probes": 20_000,
    "commands": 20_000,
    "arguments": 20_000,
    "tests": 200_000,
    "warnings": 50_000,
    "copr-task": 1 << 18,
    "mock-arguments": 8000,
    "mock-config": 1 << 20,
    "errors": 500,
    "lists": 1000,
    "compiled": 200_000,
}

WORDS: dict[Cut, str] = {
    "traces": "Traces of use were cut at the limit of {:,}, so a package may have been used unseen.",
    "probes": "The list of configure's probes was cut at the limit of {:,}.",
    "commands": "The list of commands was cut at the limit of {:,}.",
    "arguments": "A command was cut at the limit of {:,} bytes, so options, flags or patches may be missing.",
    "tests": "The list of tests was cut at the limit of {:,}.",
    "warnings": "The warnings were cut at the limit of {:,} places.",
    "copr-task": "COPR's task is over the limit of {:,} bytes, so its settings were not read.",
    "mock-arguments": "mock's arguments are over the limit of {:,} bytes, so their settings were not read.",
    "mock-config": "mock's config was cut at the limit of {:,} characters, so settings may be missing.",
    "errors": "Of an error's phrase that repeats, only the first and last {:,} places were examined.",
    "lists": "A list of what failed was cut at the limit of {:,} entries.",
    "compiled": "The list of compiled files was cut at the limit of {:,}.",
}
