"""The kit: scripts and configs that rebuild one build, with no need of buildaudit."""

import re
from collections.abc import Sequence
from pathlib import Path

from buildaudit.inputs.source import Source
from buildaudit.knowledge.arches import ARCHES
from buildaudit.model import units
from buildaudit.model.package import Package
from buildaudit.rebuild.configs import dnf_conf, mock_values
from buildaudit.rebuild.folder import save_files
from buildaudit.rebuild.pin import Pin, needs_signature
from buildaudit.rebuild.plan import Options, Plan, make_plan
from buildaudit.rebuild.repos import address_of
from buildaudit.rebuild.safety import digest
from buildaudit.rebuild.templating import template

_FROM_TEMPLATES = ("README.md", "reproduce.sh", "buildroot.sh", "rpmbuild.sh", "mock.cfg", "Containerfile")
# dnf4 gives a package's download size only. Unpacked, a buildroot is about this much larger.
_UNPACKING_FACTOR = 3


def write_kit(source: Source, out: Path, options: Options | None = None, *, force: bool = False) -> list[str]:
    """Uses no network. Returns the names of the kit's files."""
    return save_kit(make_plan(source, options), (), out, force=force)


def save_kit(plan: Plan, pins: Sequence[Pin], out: Path, *, force: bool = False) -> list[str]:
    """Without pins, the kit asks for the recorded packages and finds them by itself."""
    files = kit_files(plan, pins)
    save_files(out, files, force=force)
    return sorted(files)


def kit_files(plan: Plan, pins: Sequence[Pin] = ()) -> dict[str, Path | str]:
    signed = _packages(plan, pins)
    packages = sorted(signed, key=lambda package: package.nevra)
    values = _template_values(plan, pins, packages)
    files: dict[str, Path | str] = {
        **{name: template(name)(values) for name in _FROM_TEMPLATES},
        ".containerignore": "/work\n/results*\n/sources\n/downloads\n",
        "dnf.conf": dnf_conf(plan),
        "macros": "".join(f"%{name} {value}\n" for name, value in plan.macros.items()),
        "packages.txt": "".join(f"{package.nevra}\n" for package in packages),
        "signed.txt": "".join(f"{package.nevra}\n" for package in packages if signed[package]),
    }
    return files | {f"sources/{name}": content for name, content in plan.inputs.files.items()}


def _packages(plan: Plan, pins: Sequence[Pin]) -> dict[Package, bool]:
    """Each package to install, and whether it must be signed."""
    if not pins:
        return {package: needs_signature(plan, package, None) for package in plan.packages}
    kept = [pin for pin in pins if pin.found or not plan.options.substitute]
    by_nevra = {(pin.found or pin.wanted).nevra: pin for pin in kept}
    return {pin.found or pin.wanted: pin.signature_checked for pin in by_nevra.values()}


def _template_values(plan: Plan, pins: Sequence[Pin], packages: Sequence[Package]) -> dict[str, object]:
    nevras = [package.nevra for package in packages]
    inexact = [pin for pin in pins if pin.status != "exact"]
    losses = [
        f"`{pin.wanted.nevra}` is gone" + (f"; `{pin.found.nevra}` stands in." if pin.found else ".")
        for pin in inexact
    ]
    sized = plan.packages or packages
    installed = sum(p.installed_size or (p.download_size or 0) * _UNPACKING_FACTOR for p in sized)
    download = sum(p.download_size or (p.installed_size or 0) // _UNPACKING_FACTOR for p in sized)
    return {
        "plan": plan,
        "arch": ARCHES[plan.arch],
        "nevras": nevras,
        # A substitute can need packages that the original did not.
        "pinned_only": plan.pinned_only and not (plan.options.substitute and inexact),
        "installed_mib": max(installed, 0) >> 20,
        "download_mib": max(download, 0) >> 20,
        "keys": [f"{digest(key)} {key}" for key in plan.keys],
        "modules": [" ".join([command.action, *command.modules]) for command in plan.modules],
        "sources": re.sub(r"https?://[^\s,]+", r"`\g<0>`", plan.inputs.description or "none"),
        "notes": [*(note.message for note in plan.notes), *losses],
        "mock": mock_values(plan, nevras),
        "address_of": address_of,
        "duration": units.duration,
    }
