"""What a build service has to offer, and the parts that the services share. `reference` has their table."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import Literal, Protocol, runtime_checkable

from buildaudit import http
from buildaudit.errors import BuildauditError, SeveralChroots
from buildaudit.inputs.origin import Origin
from buildaudit.model.build import Build, Note
from buildaudit.model.package import Package
from buildaudit.model.record import Record

ID = r"(?P<id>[0-9]{1,12})"
ROOT = r"(?a)(?P<root>https?://.+?)"
"""Begins a pattern, and keeps all of it to ASCII."""
ANY_FILE = r"(?:/[^/]*)?"
BY_HAND = "Name the older build yourself: buildaudit diff OLD NEW."

Lookup = tuple[str, Callable[[], Origin]]
"""The lasting name under which a build is cached, and the call that asks its service about it."""


class Reference(Protocol):
    """What a URL or a short form points to."""

    def lookup(self, chroot: str | None) -> Lookup: ...


@runtime_checkable
class OneBuild(Reference, Protocol):
    """A reference by the service's own number. Its `str` is a SOURCE."""

    def earlier_successes(self, name: str | None) -> Iterator[tuple["OneBuild", Note | None]]:
        """Of the package `name` in the same chroot, the best first."""


@runtime_checkable
class Project(Protocol):
    def latest_builds(self, chroot: str | None) -> list[str]:
        """The latest finished build of each package in each chroot, each as a SOURCE."""


class Place(Record):
    """Somewhere that may still have a package."""

    name: str
    urls: Callable[[Package], Iterator[str]]
    own_build: bool = True
    """False where the place has the same version, as another distribution built it."""
    turn: Literal["alone", "early", "late"] = "early"
    """Whether it is tried before or after the distributions' archives, or no other place will do."""


Keeper = Callable[[Package], list[Place]]


class Service(Protocol):
    """A module with these names. Its two readers of references do not use the network."""

    PRUNING: str
    """Says for how long it keeps logs."""
    PARTS: tuple[str, ...]
    """What `--chroot` can choose of a build, besides a chroot or an arch."""

    def read_short_form(self, text: str) -> Reference:
        """`text` is what follows the service's name and a colon."""

    def read_url(self, place: str, query: dict[str, str]) -> Reference | None:
        """`place` is a URL up to its query, and `query` has the fragment under `#`."""

    def identify(self, build: Build, chroot: str | None) -> OneBuild | None:
        """For a log of this service that has no address in it."""

    def keeper(self, build: Build, ran_as: object, repos: Mapping[str, str]) -> Keeper:
        """Where it keeps the packages that any build used. `repos` has the addresses of the added repos."""


class Gone(BuildauditError):
    """The service knows the build, and has nothing of it to read."""


class Choice(Record):
    name: str
    state: str
    reference: str


def check_limit(found: Sized, limit: int, what: str) -> None:
    """The search reports a place's error, so that the package does not simply pass for gone."""
    if len(found) > limit:
        raise http.HttpError(f"the search stopped at the limit of {limit:,} {what}")


def choose(subject: str, kind: str, choices: Sequence[Choice], wanted: str | None) -> int:
    """The index of the one that is wanted, or of the only one."""
    names = [choice.name for choice in choices]
    if wanted in names:
        return names.index(wanted)
    if not choices:
        raise Gone(f"{subject} has no {kind} with a log", "See its page for what became of it.")
    if wanted is None and len(choices) == 1:
        return 0
    width = max(map(len, names))
    rows = "".join(f"\n  {choice.name:{width}}  {choice.state}" for choice in sorted(choices, key=str))
    problem = f"has no {kind} {wanted}. It has" if wanted else f"has more than one {kind}"
    example = next((choice for choice in choices if choice.state == "failed"), choices[0])
    hint = f"Choose one: add --chroot {example.name}, or give {example.reference}"
    if wanted:
        raise BuildauditError(f"{subject} {problem}:{rows}", hint)
    several = SeveralChroots(f"{subject} {problem}:{rows}", hint)
    several.parts = tuple((choice.name, choice.state, choice.reference) for choice in choices)
    raise several
