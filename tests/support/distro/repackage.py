"""Makes the repos and the bootstrap image from the apt sources of this machine."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support.distro.packages import (
    BOOTSTRAP_DEBS,
    DEBIAN_ARCHES,
    DECOY_RELEASE,
    HAS_DNF5,
    PACKAGES,
    RELEASE,
    RPM_SETTINGS,
    SUITE,
)

_LEFT_OUT = ("usr/share/doc", "usr/share/man", "usr/share/info", "usr/share/locale", "usr/share/lintian")
# Libraries, and the pieces of the toolchain.
_PART = re.compile(r"lib(?!.*-dev$).*|libgcc-\d+-dev|(gcc|cpp|binutils)(-.*)?")
# No build here uses these, and each trial would have to unpack them.
_UNUSED_DEB = re.compile(r"lib(\w*san\d|perl|python|icu|gprofng|debuginfod)")
_UNUSED_FILES = ("lto1", "*lto-dump*", "lib*san.a", "*.gold", "*dwp")
_HEADER = """\
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _binary_payload w3.zstdio
%global _binaries_in_noarch_packages_terminate_build 0
Name: lab
Version: 1
Release: {release}
Summary: The test distribution
License: Various
AutoReqProv: no
%description
"""


def check(*argv, **options):
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, argv))} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def apt_sources():
    """One-line entries for the Debian suites that this machine's apt reads."""
    entries = check(
        "apt-get", "indextargets", "--no-release-info", "--format", "deb $(REPO_URI) $(RELEASE) main"
    ).splitlines()
    return sorted({entry for entry in entries if entry.split()[2].startswith(SUITE)})


def make_bootstrap(tarball):
    check(
        "mmdebstrap",
        "--variant=apt",
        f"--include={BOOTSTRAP_DEBS}",
        '--aptopt=Acquire::Check-Valid-Until "false"',
        "--dpkgopt=force-unsafe-io",
        *(f"--dpkgopt=path-exclude=/{folder}/*" for folder in _LEFT_OUT if "man" not in folder),
        '--customize-hook=mkdir -p "$1/etc/rpm"',
        f'--customize-hook=printf %s {shlex.quote(RPM_SETTINGS)} >"$1/etc/rpm/macros.lab"',
        # Fedora's images with dnf5 have no Python.
        *['--customize-hook=rm -r "$1"/usr/bin/python3* "$1"/usr/lib/python3*'] * HAS_DNF5,
        SUITE,
        tarball,
        *apt_sources(),
    )


def make_repos(arch, folder, scratch):
    """Write `baseos`, and `updates` with an empty newer release of each package, under `folder`."""
    debs = _download(arch, scratch / "apt")
    owned = {package.name: _unpack(package, debs[package.name], scratch / "root") for package in PACKAGES}
    _build(arch, RELEASE, owned, folder / "baseos", scratch)
    _build(arch, DECOY_RELEASE, {}, folder / "updates", scratch)


def _deb_names(index):
    """For each package, its debs and the parts that they depend on, whose names change with the versions."""
    depends = {}
    for stanza in index.split("\n\n"):
        fields = re.findall(r"^(?:Package|Depends|Pre-Depends): (.*)", stanza, re.MULTILINE)
        if fields:
            depends[fields[0]] = re.findall(r", ([^\s,:]+)", ", ".join(fields))
    taken = {name for package in PACKAGES for name in package.debs.split()}
    names = {}
    for package in PACKAGES:
        names[package.name] = found = package.debs.split()
        for name in found:
            parts = {part for part in depends[name] if _PART.fullmatch(part) and part in depends} - taken
            found += sorted(part for part in parts if not _UNUSED_DEB.match(part))
            taken |= parts
    return names


def _download(arch, folder):
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text("\n".join(apt_sources()) + "\n")
    settings = {
        "APT::Architecture": DEBIAN_ARCHES[arch],
        "APT::Architectures": DEBIAN_ARCHES[arch],
        "Acquire::Check-Valid-Until": "false",
        "Dir::Cache": folder,
        "Dir::State": folder,
        "Dir::State::status": os.devnull,
        "Dir::Etc::sourcelist": folder / "sources.list",
        "Dir::Etc::sourceparts": "-",
    }
    options = [f"-o{key}={value}" for key, value in settings.items()]
    check("apt-get", *options, "update")
    names = _deb_names(check("apt-cache", *options, "dumpavail"))
    check("apt-get", *options, "download", *(name for group in names.values() for name in group), cwd=folder)
    files = {path.name.split("_")[0]: path for path in folder.glob("*.deb")}
    return {package: [files[name] for name in group] for package, group in names.items()}


def _unpack(package, debs, root):
    """Add the package's files to `root`, and return the lines of its %files."""
    tree = root.with_name(package.name)
    tree.mkdir()
    for deb in debs:
        check("dpkg-deb", "--extract", deb, tree)
    for folder in _LEFT_OUT:
        shutil.rmtree(tree / folder, ignore_errors=True)
    for path in [path for pattern in _UNUSED_FILES for path in tree.rglob(pattern)]:
        path.unlink()
    lines = []
    for path in sorted(path for path in tree.rglob("*") if path.is_symlink() or not path.is_dir()):
        name = _under_usr(Path("/") / path.relative_to(tree))
        target = _made_room_for(root, name)
        if path.is_symlink():
            points_at = _under_usr(
                Path(os.path.normpath("/" / path.parent.relative_to(tree) / path.readlink()))
            )
            if points_at == name:
                continue
            target.symlink_to(os.path.relpath(points_at, name.parent))
        else:
            path.rename(target)
        lines.append(f'"{name}"')
    for name, text in package.texts.items():
        _made_room_for(root, name).write_text(text)
    for name, points_at in package.links.items():
        _made_room_for(root, name).symlink_to(points_at)
    for name in package.folders.split():
        _made_room_for(root, name).mkdir(exist_ok=True)
        lines.append(f"%dir %attr({'1777' if name.endswith('tmp') else '755'},-,-) /{name}")
    return lines + [f"/{name}" for name in (*package.texts, *package.links)]


def _under_usr(path):
    return Path("/usr", *path.parts[1:]) if path.parts[1] in ("bin", "sbin", "lib", "lib64") else path


def _made_room_for(root, name):
    path = root / str(name).lstrip("/")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _build(arch, release, owned, repo, scratch):
    lines = [_HEADER.replace("{release}", release)]
    if owned:
        lines += ["%install", f"cp -al {scratch / 'root'}/. %{{buildroot}}"]
    for package in PACKAGES:
        lines += [f"%package -n {package.name}", f"Version: {package.version}", f"Summary: {package.name}"]
        lines += ["AutoReqProv: no", *(f"Requires: {name}" for name in package.requires.split())]
        lines += [f"Provides: {name}" for name in package.provides]
        lines += [
            f"%description -n {package.name}",
            f"%files -n {package.name}",
            *owned.get(package.name, ()),
        ]
    spec = scratch / "lab.spec"
    spec.write_text("\n".join(lines) + "\n")
    check("rpmbuild", "-bb", "--target", arch, f"-D_topdir {scratch / 'top'}", f"-D_rpmdir {repo}", spec)
    check("createrepo_c", "--no-database", repo)
