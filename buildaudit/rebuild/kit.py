"""The kit: scripts and configs that rebuild one build, with no need of buildaudit."""

import re
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from buildaudit.inputs.source import Source
from buildaudit.knowledge.arches import ARCHES
from buildaudit.model import units
from buildaudit.model.package import Package
from buildaudit.rebuild.configs import digest, dnf_conf, mock_values
from buildaudit.rebuild.folder import save_files
from buildaudit.rebuild.pin import Pin, needs_signature
from buildaudit.rebuild.plan import Options, Plan, make_plan
from buildaudit.rebuild.repos import address_of

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPT_PARTS = ("start", "check", "sources", "podman", "mock", "main")
# dnf4 gives a package's download size only. Unpacked, a buildroot is about this much larger.
_UNPACKING_FACTOR = 3

Setting = str | int | None | Sequence[str]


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
    # A substitute can need packages that the original did not.
    pinned_only = plan.pinned_only and (not plan.options.substitute or all(p.status == "exact" for p in pins))
    script = "\n".join(_template(f"reproduce-{part}.in") for part in _SCRIPT_PARTS)
    files: dict[str, Path | str] = {
        "README.md": _fill(_template("README.in"), _readme_values(plan, pins, len(packages))),
        "reproduce.sh": _fill(script, {"SETTINGS": _script_settings(plan, packages, pinned_only)}),
        "buildroot.sh": _fill(_template("buildroot.in"), {"SETTINGS": _buildroot_settings(plan)}),
        "rpmbuild.sh": _fill(_template("rpmbuild.in"), {"SETTINGS": _shell({"arch": plan.arch})}),
        "mock.cfg": _fill(_template("mock.in"), mock_values(plan, packages, pinned_only=pinned_only)),
        "Containerfile": _fill(
            _template("Containerfile.in"),
            {
                "IMAGE": f"={plan.podman_image}" if plan.image else "",
                "INSTALL": "install" if pinned_only else "resolve",
                "PLATFORM": ARCHES[plan.arch].platform,
            },
        ),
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


def _script_settings(plan: Plan, packages: Sequence[Package], pinned_only: bool) -> str:
    inputs, arch = plan.inputs, ARCHES[plan.arch]
    sized = plan.packages or packages
    installed = sum(p.installed_size or (p.download_size or 0) * _UNPACKING_FACTOR for p in sized)
    download = sum(p.download_size or (p.installed_size or 0) // _UNPACKING_FACTOR for p in sized)
    return _shell(
        {
            "name": plan.name,
            "engine": plan.options.engine,
            "image": plan.podman_image,
            "arch": plan.arch,
            "native_hosts": arch.native_hosts,
            "qemu": arch.qemu,
            "network": "on" if plan.network else "off",
            "pinned_only": "yes" if pinned_only else "no",
            "timeout_seconds": plan.timeout_seconds or 0,
            "original_time": units.duration(plan.original_seconds) if plan.original_seconds else None,
            "installed_mib": max(installed, 0) >> 20,
            "download_mib": max(download, 0) >> 20,
            "local_repos": plan.local_folders,
            "git_repo": inputs.git_repo,
            "git_commit": inputs.git_commit,
            "lookaside": inputs.lookaside,
            "srpm_url": inputs.srpm_url,
            "kit_srpm": inputs.srpm,
            "kit_spec": inputs.spec,
            "kit_has_sources": "yes" if inputs.has_folder else "no",
        }
    )


def _buildroot_settings(plan: Plan) -> str:
    checked = [repo for repo in plan.repos if repo.gpgcheck]
    keys = sorted({key for repo in checked for key in repo.gpgkeys})
    return _shell(
        {
            "arch": plan.arch,
            "releasever": plan.releasever,
            "setup_packages": plan.setup_packages,
            "checked_repos": [repo.id for repo in checked],
            "keys": [f"{digest(key)} {key}" for key in keys],
        }
    )


def _readme_values(plan: Plan, pins: Sequence[Pin], count: int) -> dict[str, str]:
    facts = [
        f"Packages: {count}, listed in `packages.txt`",
        "Sources: " + re.sub(r"https?://[^\s,]+", r"`\g<0>`", plan.inputs.description or "none"),
        f"Bootstrap image: {f'`{plan.podman_image}`' if plan.image else 'none; give one with `--image`'}"
        + (f"; with mock, `{plan.image}`" if plan.image != plan.podman_image else ""),
        f"Network during the build: {'on' if plan.network else 'off'}",
        *(
            f"Repo `{repo.id}`: `{address_of(repo)}`" + (", signatures checked" if repo.gpgcheck else "")
            for repo in plan.repos
        ),
    ]
    notes = [note.message for note in plan.notes]
    notes += [
        f"`{pin.wanted.nevra}` is gone" + (f"; `{pin.found.nevra}` stands in." if pin.found else ".")
        for pin in pins
        if pin.status != "exact"
    ]
    wrapped = (
        textwrap.fill(f"- {note}", 100, subsequent_indent="  ", break_on_hyphens=False) for note in notes
    )
    return {
        "TITLE": f"{plan.name} for {plan.chroot or plan.arch}",
        "FACTS": "\n".join(f"- {fact}" for fact in facts),
        "NOTES": "\n".join(["", "## How it may differ from the original", "", *wrapped, ""]) if notes else "",
        "ARCH": plan.arch,
    }


def _shell(settings: Mapping[str, Setting]) -> str:
    lines = []
    for name, value in settings.items():
        if isinstance(value, str | int | None):
            lines.append(f"{name}={_quoted('' if value is None else str(value))}")
        else:
            lines.append(f"{name}=({' '.join(map(_quoted, value))})")
    return "\n".join(lines)


def _quoted(text: str) -> str:
    """Always in quotes, which tells shellcheck that a word such as `make` is no forgotten command."""
    quoted = shlex.quote(text)
    return quoted if quoted.startswith("'") else f"'{quoted}'"


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _fill(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], template)
