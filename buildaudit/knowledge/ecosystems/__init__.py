"""Each file here knows one ecosystem, and those in `general/` know what all of them share.

A file has an `ECOSYSTEM` (see `knowledge.facts`), `FAILURES` (see `knowledge.failure_rules`), or both.
Files are found by their folder, so nothing lists them. Where order matters, the general ones come last.
"""

from functools import reduce
from importlib import import_module
from operator import add, or_
from pathlib import Path
from types import ModuleType

from msgspec.structs import asdict

from buildaudit.knowledge.facts import Ecosystem
from buildaudit.knowledge.failure_rules import FailureRule, Topic


def _modules_in(package: str, folder: Path) -> list[ModuleType]:
    names = sorted(path.stem for path in folder.iterdir() if path.suffix == ".py" and path.stem[0].isalpha())
    return [import_module(f"{package}.{name}") for name in names]


def _merged(one: Ecosystem, other: Ecosystem) -> Ecosystem:
    ours, theirs = asdict(one), asdict(other)
    return Ecosystem(
        **{name: (add if isinstance(each, tuple) else or_)(each, theirs[name]) for name, each in ours.items()}
    )


_HERE = Path(__file__).parent
MODULES = [*_modules_in(__name__, _HERE), *_modules_in(f"{__name__}.general", _HERE / "general")]
KNOWN = reduce(_merged, (each.ECOSYSTEM for each in MODULES if hasattr(each, "ECOSYSTEM")), Ecosystem())
"""The facts of all ecosystems together."""


def failure_rules(topic: Topic) -> list[FailureRule]:
    """Of two that match the same text, the earlier one counts."""
    rules = (rule for module in MODULES for rule in getattr(module, "FAILURES", ()) if rule.topic is topic)
    return sorted(rules, key=lambda rule: rule.last)
