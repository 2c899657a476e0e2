"""The one door to the network, and the cache for what comes through it. Importing this is cheap."""

from buildaudit.http.cache import cache_folder, cache_key, locked
from buildaudit.http.problems import (
    BotChallenge,
    Forbidden,
    HttpError,
    NotFound,
    TooLarge,
    Unreachable,
    WrongChecksum,
)
from buildaudit.http.transfer import download, get, post

__all__ = [
    "BotChallenge",
    "Forbidden",
    "HttpError",
    "NotFound",
    "TooLarge",
    "Unreachable",
    "WrongChecksum",
    "cache_folder",
    "cache_key",
    "download",
    "get",
    "locked",
    "post",
]
