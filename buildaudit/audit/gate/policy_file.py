"""Policy files. They are read as YAML's nodes, which keep their lines and any repeated key."""

import re
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import get_args

import yaml

from buildaudit import disk
from buildaudit.audit.codes import CODES
from buildaudit.audit.gate.policy import (
    Budget,
    Each,
    Ignore,
    Measure,
    Policy,
    Scope,
    Total,
    choices_hint,
    triggers,
)
from buildaudit.errors import BuildauditError
from buildaudit.model.units import size

VERSION = 1
MAX_BYTES = 128 * 1024

_KEYS = ("version", "fail_on", "baseline", "budgets", "ignore")
_GROUPS: dict[str, tuple[Scope, bool]] = {
    scope + suffix: (scope, bool(suffix)) for suffix in ("", "_growth") for scope in get_args(Total)
} | {scope: (scope, False) for scope in get_args(Each)}
_BYTES = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_AMOUNT = re.compile(r"\+?([0-9]{1,18})(\.[0-9]{1,9})?\s*(%|[a-z]*)")
# What pasting leaves behind. YAML stumbles over it in other words, and often on another line.
_STRAY_MARKS = {
    " *```": "is a Markdown fence. Remove it.",
    " *\t": "is indented with a tab. Use spaces.",
    " *(?:-|\\w+:)?\xa0": "has a no-break space. Use plain spaces.",
}


class _FaultError(Exception):
    def __init__(self, node: yaml.Node, message: str, hint: str | None = None) -> None:
        self.line, self.message, self.hint = node.start_mark.line + 1, message, hint


def read_policy(path: Path) -> Policy:
    with disk.open_input(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BuildauditError(f"{path} is larger than the limit of {size(MAX_BYTES)} for a policy")
    try:
        root = yaml.compose(data, Loader=yaml.SafeLoader)
        if root is None:
            raise BuildauditError(f"{path} is empty", f"A policy starts with `version: {VERSION}`.")
        return _policy(root, path.parent)
    except _FaultError as fault:
        raise BuildauditError(
            f"{path}:{fault.line}: {fault.message}", _stray_mark(data) or fault.hint
        ) from None
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BuildauditError(
            f"{path}{line}: not valid YAML: {error.problem}",
            _stray_mark(data) or "Quote a value that starts with * or % or holds `: `.",
        ) from error
    except yaml.YAMLError as error:
        raise BuildauditError(f"{path} is not plain UTF-8 text", "Save it as UTF-8.") from error
    except RecursionError:
        raise BuildauditError(f"{path} nests too deeply to be a policy") from None


def _stray_mark(data: bytes) -> str | None:
    for number, line in enumerate(data.decode("utf-8-sig", errors="replace").splitlines(), 1):
        for pattern, advice in _STRAY_MARKS.items():
            if re.match(pattern, line):
                return f"Line {number} {advice}"
    return None


def _policy(root: yaml.Node, folder: Path) -> Policy:
    _check_version(root)
    keys = _mapping(root, "the policy", _KEYS)
    words = keys.get("fail_on")
    listed = [words] if isinstance(words, yaml.ScalarNode) and words.value else _list(words, "fail_on")
    groups = _mapping(keys.get("budgets"), "budgets", _GROUPS)
    return Policy(
        fail_on=tuple(_choice(word, "severity or finding code", triggers()) for word in listed),
        budgets=tuple(budget for name, node in groups.items() for budget in _budgets(name, node)),
        baseline=folder / _text(keys["baseline"], "baseline") if "baseline" in keys else None,
        ignores=tuple(_ignore(node) for node in _list(keys.get("ignore"), "ignore")),
    )


def _check_version(root: yaml.Node) -> None:
    """Before the keys, since a later version may have others."""
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    node = next((value for key, value in pairs if key.value == "version"), None)
    if node is None:
        _mapping(root, "the policy", _KEYS)
        raise _FaultError(root, "the policy has no `version`", f"Add `version: {VERSION}`.")
    version = _text(node, "version")
    if version != str(VERSION):
        newer = re.fullmatch(r"[1-9][0-9]*", version)
        hint = "Upgrade buildaudit." if newer else f"Write `version: {VERSION}`."
        raise _FaultError(node, f"the policy has version {version}, and this release reads {VERSION}", hint)


def _budgets(group: str, node: yaml.Node) -> list[Budget]:
    scope, growth = _GROUPS[group]
    limits = _mapping(node, f"budgets.{group}", get_args(Measure))
    if not limits:
        raise _FaultError(node, f"budgets.{group} sets no limit", "Add one, such as `packages: 100`.")
    budgets = []
    for measure in get_args(Measure):
        if measure in limits:
            limit, in_percent = _limit(limits[measure], f"{group}.{measure}", measure, growth)
            budgets.append(
                Budget(scope=scope, measure=measure, growth=growth, limit=limit, in_percent=in_percent)
            )
    return budgets


def _limit(node: yaml.Node, name: str, measure: Measure, growth: bool) -> tuple[float, bool]:
    text = _text(node, name)
    units = {"": 1} if measure == "packages" else _BYTES
    if found := _AMOUNT.fullmatch(text.lower()):
        whole, fraction, unit = found.groups(default="")
        if unit == "%" and growth:
            return float(whole + fraction), True
        if unit in units and not (fraction and units[unit] == 1):
            return int(Decimal(whole + fraction) * units[unit]), False
    form = "a whole number" if measure == "packages" else "bytes, or a size in kB, MB, GB, KiB, MiB or GiB"
    raise _FaultError(
        node, f"{name} is `{text}`, which is no limit", f"Write {form}{', or a share such as 5%' * growth}."
    )


def _ignore(node: yaml.Node) -> Ignore:
    keys = _mapping(node, "an ignore", ("code", "subject", "reason"))
    for needed in ("code", "reason"):
        if needed not in keys:
            raise _FaultError(node, f"an ignore has no `{needed}`", "Each needs a `code` and a `reason`.")
    return Ignore(
        code=_choice(keys["code"], "finding code", CODES),
        subject=_text(keys["subject"], "subject") if "subject" in keys else None,
        reason=_text(keys["reason"], "reason"),
    )


def _mapping(node: yaml.Node | None, name: str, allowed: Collection[str]) -> dict[str, yaml.Node]:
    if node is None or _is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _FaultError(node, f"{name} must be `key: value` lines", f"Its keys: {', '.join(allowed)}.")
    found: dict[str, yaml.Node] = {}
    for key, value in node.value:
        word = _text(key, "a key")
        if word not in allowed:
            raise _FaultError(key, f"unknown key `{word}` in {name}", choices_hint(word, allowed))
        if word in found:
            raise _FaultError(key, f"duplicate key `{word}` in {name}", "Keep one of them.")
        found[word] = value
    return found


def _list(node: yaml.Node | None, name: str) -> list[yaml.Node]:
    if node is None or _is_null(node):
        return []
    if not isinstance(node, yaml.SequenceNode):
        raise _FaultError(node, f"{name} must be a list", "Start each item with `- `.")
    return list(node.value)


def _choice(node: yaml.Node, kind: str, choices: Collection[str]) -> str:
    word = _text(node, f"a {kind}")
    if word not in choices:
        raise _FaultError(node, f"`{word}` is no {kind}", choices_hint(word, choices))
    return word


def _text(node: yaml.Node, name: str) -> str:
    if not isinstance(node, yaml.ScalarNode) or _is_null(node) or not node.value.strip():
        raise _FaultError(node, f"{name} needs one value")
    if re.search("[\0\ud800-\udfff]", node.value):
        raise _FaultError(node, f"{name} holds an escape that is no character")
    return str(node.value).strip()


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"
