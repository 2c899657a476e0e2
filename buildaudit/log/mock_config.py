"""The settings in a mock config, such as Koji's mock_config.log. It is Python, and is read only as text."""

import re
from collections.abc import Mapping

from buildaudit.knowledge.builders.literals import literal, number_of, text_of, texts_of
from buildaudit.log.modules import modules_in_config
from buildaudit.model.limits import LIMITS
from buildaudit.model.task import Repo, Task

# These describe the builder, and mock sets them again wherever it runs.
_BUILDER_MACROS = {"_topdir", "_rpmfilename", "_buildhost", "_dbpath", "_platform_multiplier"}
_ASSIGNMENT = r"""(?m)^config_opts\[['"]([\w.]+)['"]\](?:\[['"]([^'"\n]+)['"]\])? *= *(.+)$"""


def build_macros(macros: Mapping[str, object]) -> dict[str, str]:
    named = {
        name.removeprefix("%"): text_of(value) for key, value in macros.items() if (name := text_of(key))
    }
    return {name: value for name, value in named.items() if value and name not in _BUILDER_MACROS}


def read_mock_config(text: str) -> Task:
    options: dict[str, object] = {}
    macros: dict[str, object] = {}
    for key, macro, source in re.findall(_ASSIGNMENT, text[: LIMITS["mock-config"]]):
        value = literal(source)
        if key == "macros":
            macros |= {macro: value} if macro else value if isinstance(value, dict) else {}
        elif not macro:
            options[key] = value
    network = options.get("rpmbuild_networking")
    build_id = re.search(r"(?m)^# Koji task: (\d+)", text)
    return Task(
        build_id=build_id[1] if build_id else None,
        bootstrap_image=text_of(options.get("bootstrap_image"))
        if options.get("use_bootstrap_image")
        else None,
        repos=_repos(text_of(options.get("dnf.conf") or options.get("yum.conf")) or ""),
        additional_packages=texts_of(options.get("chroot_additional_packages")),
        network=network if isinstance(network, bool) else None,
        macros=build_macros(macros),
        timeout_seconds=number_of(options.get("rpmbuild_timeout")) or None,
        cut=("mock-config",) if len(text) > LIMITS["mock-config"] else (),
        modules=modules_in_config(options),
    )


def _repos(conf: str) -> tuple[Repo, ...]:
    _, *sections = re.split(r"(?m)^\[([^\]\n]+)\]", conf)
    return tuple(
        Repo(id=name, baseurl=url[1], module_hotfixes=bool(re.search(r"(?m)^module_hotfixes *= *1", body)))
        for name, body in zip(sections[::2], sections[1::2], strict=True)
        if (url := re.search(r"(?m)^baseurl *= *(\S+)", body))
    )
