"""The kit's dnf and mock configuration."""

from collections.abc import Sequence

from buildaudit.knowledge.arches import basearch
from buildaudit.model.task import Repo
from buildaudit.rebuild.plan import Plan
from buildaudit.rebuild.safety import digest

_FIRST_READY_FEDORA = 41


def dnf_conf(plan: Plan) -> str:
    """For dnf in the bootstrap container, which finds the keys where the kit put them."""
    cache = ["cachedir=/var/cache/kit", "system_cachedir=/var/cache/kit"]
    stanzas = (
        _stanza(plan, repo, [f"file:///kit/keys/{digest(key)}" for key in repo.gpgkeys])
        for repo in plan.repos
    )
    return "\n".join([*_main(plan), *cache, *(line for stanza in stanzas for line in ("", *stanza))]) + "\n"


def mock_values(plan: Plan, nevras: Sequence[str]) -> dict[str, object]:
    return {
        "root": f"{plan.name[:60]}-{plan.arch}-{digest(' '.join([*nevras, plan.chroot or '']))}",
        "image_ready": _has_dnf_plugins(plan),
        "main": _main(plan),
        "modules": [(command.action, ", ".join(command.modules)) for command in plan.modules],
        "repos": [line for repo in plan.repos for line in _stanza(plan, repo, repo.gpgkeys)],
        "bootstrap_repos": [] if _has_dnf_plugins(plan) else _bootstrap_repos(plan),
    }


def _has_dnf_plugins(plan: Plan) -> bool:
    """Into any other image, mock installs them from the repos."""
    chroot = plan.known_chroot
    if plan.options.image or chroot is None:
        return True
    return chroot.distribution == "centos-stream" or (chroot.fedora or 0) >= _FIRST_READY_FEDORA


def _bootstrap_repos(plan: Plan) -> list[str]:
    """mock's bootstrap has the host's arch, and needs only the distribution's own repos."""
    stock = [repo for repo in plan.repos if plan.known_chroot and repo in plan.known_chroot.repos]
    lines = [line for repo in stock or plan.repos for line in _stanza(plan, repo, repo.gpgkeys)]
    return [line.replace(basearch(plan.arch), "$basearch") for line in lines] if stock else lines


def _main(plan: Plan) -> list[str]:
    chroot = plan.known_chroot
    return [
        "[main]",
        "reposdir=/dev/null",
        "assumeyes=1",
        "keepcache=1",
        "metadata_expire=0",
        "gpgcheck=0",
        *(["best=1"] if plan.best else []),
        "install_weak_deps=0",
        "protected_packages=",
        "skip_if_unavailable=0",
        *([f"module_platform_id=platform:{chroot.platform}"] if chroot else []),
    ]


def _stanza(plan: Plan, repo: Repo, keys: Sequence[str]) -> list[str]:
    values = {
        "name": repo.id,
        # dnf takes the first address that answers.
        "baseurl": repo.baseurl and " ".join([repo.baseurl, *plan.later_repos.get(repo.id, ())]),
        "metalink": repo.metalink,
        "mirrorlist": repo.mirrorlist,
        "enabled": 1,
        "gpgcheck": int(bool(repo.gpgcheck)),
        "gpgkey": " ".join(keys) or None,
        "priority": repo.priority,
        "module_hotfixes": 1 if repo.module_hotfixes else None,
    }
    return [f"[{repo.id}]", *(f"{key}={value}" for key, value in values.items() if value is not None)]
