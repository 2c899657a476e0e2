"""The engines, by the name that `--engine` takes."""

from buildaudit.errors import BuildauditError
from buildaudit.rebuild.engine import Engine
from buildaudit.rebuild.engines.copr import Copr
from buildaudit.rebuild.engines.local import Mock, Podman

ENGINES: dict[str, type[Engine]] = {"podman": Podman, "mock": Mock, "copr": Copr}


def engine_named(name: str) -> type[Engine]:
    if name not in ENGINES:
        raise BuildauditError(f"{name} is no engine", f"Choose one of {', '.join(ENGINES)}.")
    return ENGINES[name]
