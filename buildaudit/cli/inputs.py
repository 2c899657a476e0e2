"""The options that say which build to read and with which settings."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from buildaudit.api import Repo, Settings

SOURCE_HELP = (
    "a log, a result folder, a checkout, - for standard input, a snapshot, "
    "a URL, copr:ID[/CHROOT] or koji:TASK"
)


def add_source(parser: argparse.ArgumentParser, also: str = "") -> None:
    described = f"{also}{SOURCE_HELP}; default: the checkout here"
    parser.add_argument("source", metavar="SOURCE", nargs="?", default=".", help=described)


def add_source_options(parser: argparse.ArgumentParser, *, spec: bool = False, repos: bool = False) -> None:
    group = parser.add_argument_group("the build")
    group.add_argument("--chroot", metavar="NAME", help="as in mock; default: the log's")
    group.add_argument(
        "--attempt",
        type=int,
        metavar="N",
        help="where logs hold several runs, read the Nth; default: the last",
    )
    if spec:
        group.add_argument(
            "--spec",
            type=Path,
            metavar="FILE",
            help="a spec or an SRPM; default: the checkout's or the logs'",
        )
        group.add_argument("--srpm", type=Path, metavar="FILE", help="default: the one beside the logs")
        for switch in ("with", "without"):
            group.add_argument(
                f"--{switch}", dest=f"{switch}_options", action="append", metavar="X", help="as in mock"
            )
        group.add_argument("-D", "--define", action="append", type=_macro, metavar="'K V'", help="as in mock")
    if repos:
        add_repo_options(group)


def add_repo_options(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--repo",
        action="append",
        type=_repo,
        metavar="[ID=]URL",
        help="use only these repos; a folder will do",
    )
    group.add_argument("--add-repo", action="append", type=_repo, metavar="[ID=]URL", help="use this one too")
    group.add_argument("--online", action="store_true", help="let a local source use the network")


def settings_from(args: argparse.Namespace) -> Settings:
    given = vars(args)
    only, added = given.get("repo") or [], given.get("add_repo") or []
    repos = _named([*only, *added])
    return Settings(
        chroot=args.chroot,
        attempt=given.get("attempt"),
        spec=given.get("spec"),
        srpm=given.get("srpm"),
        sources=given.get("audit_sources"),
        with_options=tuple(given.get("with_options") or ()),
        without_options=tuple(given.get("without_options") or ()),
        macros=dict(given.get("define") or ()),
        only_repos=repos[: len(only)],
        added_repos=repos[len(only) :],
        online=given.get("online", False),
    )


def _macro(text: str) -> tuple[str, str]:
    words = text.split(maxsplit=1)
    if len(words) != 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a name and a value, such as 'dist .el9'")
    return words[0].removeprefix("%"), words[1]


def _repo(text: str) -> Repo:
    """One that is given without an id has none until `_named`."""
    name, _, place = text.partition("=")
    if re.match(r"\w+://", text) or (text and Path(text).expanduser().is_dir()):
        name, place = "", text
    elif not (name and place):
        raise argparse.ArgumentTypeError(f"{text!r} is no folder, no URL and not ID=URL")
    url = place if "://" in place else Path(place).expanduser().resolve().as_uri()
    return Repo(id=name, baseurl=url)


def _named(repos: list[Repo]) -> tuple[Repo, ...]:
    """After the address's last part. The prefix keeps it from replacing a chroot's repo, such as updates."""
    taken, named = {repo.id for repo in repos}, []
    for repo in repos:
        last = (repo.baseurl or "").partition("?")[0].rstrip("/").rpartition("/")[2].rpartition("@")[2]
        stem = f"given-{re.sub(r'[^A-Za-z0-9_.-]', '_', last)}"
        names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(repos) + 2))
        name = repo.id or next(name for name in names if name not in taken)
        taken.add(name)
        named.append(Repo(id=name, baseurl=repo.baseurl))
    return tuple(named)


def at_least(minimum: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        return int(text)

    return count
