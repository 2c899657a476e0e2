"""Each file here knows one ecosystem, and those in `general/` know what all of them share.

A file has an `ECOSYSTEM` (see `knowledge.facts`), `FAILURES` (see `knowledge.failure_rules`), or both.
Files are found by their folder, so nothing lists them. Where order matters, the general ones come last.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from msgspec.structs import asdict

from buildaudit.knowledge.facts import Ecosystem
from buildaudit.knowledge.failure_rules import FailureRule, Topic


def _modules_in(package: str, folder: Path) -> list[ModuleType]:
    names = sorted(path.stem for path in folder.iterdir() if path.suffix == ".py" and path.stem[0].isalpha())
    return [import_module(f"{package}.{name}") for name in names]


def _merged(ecosystems: list[Ecosystem]) -> Ecosystem:
    facts = asdict(Ecosystem())
    for ecosystem in ecosystems:
        for name, more in asdict(ecosystem).items():
            if more:
                facts[name] = facts[name] + more if isinstance(more, tuple) else facts[name] | more
    return Ecosystem(**facts)


_HERE = Path(__file__).parent
MODULES = [*_modules_in(__name__, _HERE), *_modules_in(f"{__name__}.general", _HERE / "general")]
KNOWN = _merged([each.ECOSYSTEM for each in MODULES if hasattr(each, "ECOSYSTEM")])
"""The facts of all ecosystems together."""


def failure_rules(topic: Topic) -> list[FailureRule]:
    """Of two that match the same text, the earlier one counts."""
    rules = (rule for module in MODULES for rule in getattr(module, "FAILURES", ()) if rule.topic is topic)
    return sorted(rules, key=lambda rule: rule.last)
