"""What each builder's logs look like, and what it does to a build. A new one is a file and a row here."""

import re

from buildaudit.knowledge.builders import copr, koji, mock, obs
from buildaudit.knowledge.builders.builder import Builder
from buildaudit.model.build import Service

BUILDERS: dict[Service, Builder] = {"copr": copr.COPR, "koji": koji.KOJI, "obs": obs.OBS, "mock": mock.MOCK}
"""Those that run another come before it."""
LOG_NAMES = tuple(name for builder in BUILDERS.values() for name in builder.logs)
SIDE_LOGS = tuple(side.name for builder in BUILDERS.values() for side in builder.side_logs)


def builder_of(service: str | None) -> Builder:
    """rpmbuild or dnf alone does nothing that a builder would."""
    return next((builder for name, builder in BUILDERS.items() if name == service), Builder(service or ""))


def is_stamp(macro: str) -> bool:
    """Whether it names the build or its builder, and so differs every time."""
    return any(re.fullmatch(stamp, macro) for builder in BUILDERS.values() for stamp in builder.stamps)
