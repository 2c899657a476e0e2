"""Finds a repo's repomd.xml, through its metalink or mirror list, and reads what it lists."""

import hashlib
from collections.abc import Mapping
from urllib.parse import urljoin
from xml.etree import ElementTree

from buildaudit import http
from buildaudit.errors import BuildauditError
from buildaudit.knowledge.chroots.chroot import expand
from buildaudit.knowledge.chroots.repos import MIRRORS_TO_TRY, is_web_address
from buildaudit.model.record import Record
from buildaudit.model.task import Repo

_REPOMD = "repodata/repomd.xml"
_LONGEST_LIST = 4 << 20
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


class Part(Record):
    """One file of metadata."""

    location: str
    checksum: str
    """As `sha256:HEX`."""


class Index(Record):
    mirrors: tuple[str, ...]
    """The repo's addresses, each with a final slash. The one that answered comes first."""
    parts: dict[str, Part]
    """By type: `primary`, `filelists`, `group`..."""


class _Mirrors(Record):
    urls: list[str]
    digests: frozenset[str] = frozenset()
    """The SHA-256 of each repomd.xml that a metalink vouches for."""


def fetch_index(repo: Repo, variables: Mapping[str, str]) -> Index:
    mirrors = _mirrors(repo, variables)
    urls = [url.rstrip("/") + "/" for url in mirrors.urls[:MIRRORS_TO_TRY]]
    problem = BuildauditError("its mirror list names no http or https mirror")
    for place, url in enumerate(urls):
        try:
            repomd = http.get(url + _REPOMD, _LONGEST_LIST)
            if mirrors.digests and hashlib.sha256(repomd).hexdigest() not in mirrors.digests:
                raise BuildauditError(f"{url}{_REPOMD} does not have the checksum that the metalink gives")
            return Index(tuple(urls[place:] + urls[:place]), _parts(repomd))
        except BuildauditError as error:
            problem = error
    raise problem


def address_in(mirror: str, location: str) -> str:
    """The URL of a file that metadata names. A repo on the web cannot point at a local file."""
    try:
        url = urljoin(mirror, location)
    except ValueError:
        url = ""
    if is_web_address(url) or (url.startswith("file:") and mirror.startswith("file:")):
        return url
    raise BuildauditError(f"its metadata names {location}, which is no http or https address")


def located(base: str | None, href: str) -> str:
    return f"{base.rstrip('/')}/{href}" if base else href


def parse_xml(data: bytes, what: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BuildauditError(f"{what} is not valid XML: {error}") from error


def _mirrors(repo: Repo, variables: Mapping[str, str]) -> _Mirrors:
    listing = repo.metalink or repo.mirrorlist
    if repo.baseurl or not listing:
        return _Mirrors([repo.baseurl] if repo.baseurl else [])
    data = http.get(listing, _LONGEST_LIST)
    # yum's `mirrorlist` may name a metalink too.
    if repo.metalink or data.lstrip().startswith(b"<"):
        return _from_metalink(parse_xml(data, "its metalink"))
    lines = (expand(line.strip(), variables) for line in data.decode("utf-8-sig", "replace").splitlines())
    return _Mirrors([line for line in lines if is_web_address(line)])


def _from_metalink(metalink: ElementTree.Element) -> _Mirrors:
    def preference(url: ElementTree.Element) -> float:
        text = url.get("preference", "")
        return float(text) if text.isdecimal() else 0

    best_first = sorted(metalink.findall(".//{*}url"), key=preference, reverse=True)
    urls = [(url.text or "").strip().removesuffix(_REPOMD) for url in best_first]
    digests = [(digest.text or "").strip() for digest in metalink.findall(".//{*}hash[@type='sha256']")]
    return _Mirrors([url for url in urls if is_web_address(url)], frozenset(digests))


def _parts(repomd: bytes) -> dict[str, Part]:
    parts = {}
    for data in parse_xml(repomd, "its repomd.xml").findall("{*}data"):
        location, checksum = data.find("{*}location"), data.find("{*}checksum")
        if location is not None and checksum is not None:
            algorithm = checksum.get("type", "")
            parts[data.get("type", "")] = Part(
                located(location.get(_XML_BASE), location.get("href", "")),
                # The first createrepo wrote `sha` for SHA-1.
                f"{'sha1' if algorithm == 'sha' else algorithm}:{(checksum.text or '').strip()}",
            )
    if "primary" not in parts:
        raise BuildauditError("its repomd.xml lists no packages file with a checksum")
    return parts
