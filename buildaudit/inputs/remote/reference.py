"""The table of services, and which build of which of them a URL, a short form or a source means."""

import re
from urllib.parse import parse_qsl, urlsplit

from buildaudit.errors import BuildauditError
from buildaudit.http.reply import shown
from buildaudit.inputs.origin import read_origin
from buildaudit.inputs.remote import copr, is_remote, koji
from buildaudit.inputs.remote.service import OneBuild, Project, Reference, Service
from buildaudit.inputs.source import Source
from buildaudit.model.record import Record

SERVICES: dict[str | None, Service] = {"copr": copr, "koji": koji}
"""By their names among the builders, which also begin their short forms."""


class PlainUrl(Record):
    url: str


def parse_reference(text: str) -> Reference | PlainUrl:
    """This does not use the network."""
    text = text.strip()
    scheme, _, rest = text.partition(":")
    if service := SERVICES.get(scheme.lower()):
        return service.read_short_form(rest.strip(" /"))
    try:
        # zsh escapes a pasted URL, and quotes keep the backslashes.
        parts = urlsplit(re.sub(r"\\(?=[?=&#])", "", text))
    except ValueError as error:
        raise BuildauditError(f"{shown(text)} is no valid URL: {error}", "Check the address.") from error
    place = f"{parts.scheme}://{parts.netloc}{re.sub('/+', '/', parts.path)}".rstrip("/")
    query = dict(parse_qsl(parts.query)) | {"#": parts.fragment}
    for service in SERVICES.values():
        if reference := service.read_url(place, query):
            return reference
    return PlainUrl(parts._replace(fragment="").geturl())


def identify(source: Source) -> OneBuild | None:
    """Also for a local log or a snapshot, so this may ask the services. None where it ran on none."""
    build, origin = source.build, read_origin(source.folder)
    for url in (origin and origin.url, build.task.url):
        if url and isinstance(found := parse_reference(url), OneBuild):
            return found
    service = SERVICES.get(build.service)
    return service.identify(build, origin.chroot if origin else build.chroot) if service else None


def is_copr_project(reference: str) -> bool:
    return is_remote(reference) and isinstance(parse_reference(reference), Project)


def copr_project_builds(reference: str, chroot: str | None = None) -> list[str]:
    if not isinstance(project := parse_reference(reference), Project):
        raise BuildauditError(
            f"{reference} is no COPR project", "Give copr:OWNER/PROJECT or the project's URL."
        )
    return project.latest_builds(chroot)
