"""The options that say how to rebuild."""

import argparse
from pathlib import Path

from buildaudit.api import Options
from buildaudit.rebuild.engines import ENGINES


def add_rebuild_options(parser: argparse.ArgumentParser, *, local_only: bool = True) -> None:
    engines = [name for name, engine in ENGINES.items() if engine.can.pin or not local_only]
    group = parser.add_argument_group("the rebuild")
    group.add_argument("--engine", choices=engines, default="podman", help="default: podman")
    group.add_argument("--image", metavar="REF", help="the bootstrap image; default: the chroot's")
    group.add_argument(
        "--sources", type=Path, metavar="DIR", help="tarballs and patches, as in mock; default: the log's"
    )
    group.add_argument(
        "--key",
        action="append",
        type=_key,
        metavar="ID=FILE",
        help="check that repo's packages against this key",
    )
    group.add_argument("--lock", type=Path, metavar="FILE", help="use the packages.lock of another kit")
    group.add_argument(
        "--substitute", action="store_true", help="take the nearest version of a package that is gone"
    )
    group.add_argument(
        "--allow-unsigned", action="store_true", help="accept an archive's unsigned copy of a signed package"
    )


def options_from(args: argparse.Namespace) -> Options:
    return Options(
        engine=args.engine,
        image=args.image,
        sources=args.sources,
        keys=dict(args.key or ()),
        lock=args.lock,
        substitute=args.substitute,
        allow_unsigned=args.allow_unsigned,
    )


def _key(text: str) -> tuple[str, str]:
    name, _, place = text.partition("=")
    if "://" in place and name:
        return name, place
    path = Path(place).expanduser().resolve()
    if not (name and path.is_file()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a repo's id and a key file, such as local=key.asc")
    return name, path.as_uri()
