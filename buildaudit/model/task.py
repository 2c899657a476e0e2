"""What a build was asked to do, and with which settings."""

from buildaudit.model.limits import Cut
from buildaudit.model.record import Record


class Repo(Record):
    id: str
    baseurl: str | None = None
    """May hold `$releasever` and `$basearch`."""
    metalink: str | None = None
    mirrorlist: str | None = None
    priority: int | None = None
    module_hotfixes: bool = False
    gpgcheck: bool | None = None
    gpgkeys: tuple[str, ...] = ()


class ModuleCommand(Record):
    """`dnf module ACTION MODULE...`"""

    action: str
    modules: tuple[str, ...]


class Task(Record):
    build_id: str | None = None
    owner: str | None = None
    project: str | None = None
    url: str | None = None
    """The build's page or task address, which also tells the instance of the service."""
    mock_config: str | None = None
    """The name of the config that mock ran, which can differ from the chroot's."""
    koji_root: str | None = None
    """Koji's name for the root: the build tag, the buildroot's id and the repo's id."""
    bootstrap_image: str | None = None
    repos: tuple[Repo, ...] = ()
    """Those that the source gives an address for. The chroot's own are in `buildaudit.knowledge.chroots`."""
    additional_packages: tuple[str, ...] = ()
    git_repo: str | None = None
    git_commit: str | None = None
    lookaside_urls: tuple[str, ...] = ()
    srpm_url: str | None = None
    network: bool | None = None
    with_options: tuple[str, ...] = ()
    without_options: tuple[str, ...] = ()
    macros: dict[str, str] = {}
    """Names have no leading `%`."""
    timeout_seconds: int | None = None
    source_date_epoch: int | None = None
    cut: tuple[Cut, ...] = ()
    """The limits at which facts were dropped."""
    modules: tuple[ModuleCommand, ...] = ()
    """Run in this order, before anything is installed."""
