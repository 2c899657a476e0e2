"""The options that say which build to read and with which settings."""

import argparse
from collections.abc import Callable
from pathlib import Path

from buildaudit.api import Repo, Settings

SOURCE_HELP = "a log, a result folder, - for standard input, a snapshot, a URL, copr:ID[/CHROOT] or koji:TASK"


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
        group.add_argument("--spec", type=Path, metavar="FILE", help="default: the one beside the logs")
        group.add_argument("--srpm", type=Path, metavar="FILE", help="default: the one beside the logs")
        for switch in ("with", "without"):
            group.add_argument(
                f"--{switch}", dest=f"{switch}_options", action="append", metavar="X", help="as in mock"
            )
        group.add_argument("-D", "--define", action="append", type=_macro, metavar="'K V'", help="as in mock")
    if repos:
        add_repo_options(group)


def add_repo_options(group: "argparse._ArgumentGroup") -> None:
    group.add_argument("--repo", action="append", type=_repo, metavar="ID=URL", help="use only these repos")
    group.add_argument("--add-repo", action="append", type=_repo, metavar="ID=URL", help="use this one too")
    group.add_argument("--online", action="store_true", help="let a local source use the network")


def settings_from(args: argparse.Namespace) -> Settings:
    given = vars(args)
    return Settings(
        chroot=args.chroot,
        attempt=given.get("attempt"),
        spec=given.get("spec"),
        srpm=given.get("srpm"),
        sources=given.get("audit_sources"),
        with_options=tuple(given.get("with_options") or ()),
        without_options=tuple(given.get("without_options") or ()),
        macros=dict(given.get("define") or ()),
        only_repos=tuple(given.get("repo") or ()),
        added_repos=tuple(given.get("add_repo") or ()),
        online=given.get("online", False),
    )


def _macro(text: str) -> tuple[str, str]:
    words = text.split(maxsplit=1)
    if len(words) != 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a name and a value, such as 'dist .el9'")
    return words[0].removeprefix("%"), words[1]


def _repo(text: str) -> Repo:
    name, _, place = text.partition("=")
    if not name or not place or "://" in name:
        raise argparse.ArgumentTypeError(f"{text!r} is not ID=URL, such as local=file:///srv/repo")
    url = place if "://" in place else Path(place).expanduser().resolve().as_uri()
    return Repo(id=name, baseurl=url)


def at_least(minimum: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        return int(text)

    return count
