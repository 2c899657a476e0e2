"""The forms that a stranger's value must have before it goes into a kit.

A kit is shell, Python, Jinja, rpm macros and dnf's options. Quoting cannot make a value inert in all of
them, so each is held to characters that mean nothing in any.
"""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from buildaudit.errors import BuildauditError
from buildaudit.model.package import Nevra

_WORD = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._+~^-]{0,199}")
# dnf takes an argument that ends in .rpm for a file.
_ARCH = re.compile(r"(?!rpm$)[a-z0-9_]{1,20}")
_CAPABILITY = re.compile(rf"@?{_WORD.pattern}(?:\([\w.:+-]+\))?(?<!\.rpm)", re.ASCII)
_MODULE = re.compile(rf"\*|{_WORD.pattern}(?::{_WORD.pattern}){{0,3}}(?:/{_WORD.pattern})?")
_MACRO_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# rpm pastes macros into shell scripts, so plain words and references to other macros are all that pass.
_PLAIN_MACRO = re.compile(r"(?:[\w .,:@/+=~^-]|%%?\{\??\w+\})+", re.ASCII)
_JINJA_OR_CONTROL = re.compile(r"\{[{%#]|[\x00-\x1f\x7f]|\\$")
_IMAGE = re.compile(r"[A-Za-z0-9][\w.:/@+-]*", re.ASCII)
_WEB_ADDRESS = re.compile(r"https?://[\w\[][!-~]*", re.ASCII)
_LONGEST_SHOWN = 60


def is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text))


def word(text: str, what: str) -> str:
    if not is_word(text):
        raise _refusal(what, text)
    return text


def check_package(package: Nevra) -> None:
    parts = (package.name, package.version, package.release)
    has_arch = package.arch is None or _ARCH.fullmatch(package.arch)
    if not (all(map(is_word, parts)) and has_arch) or (package.epoch or 0) < 0:
        raise _refusal("package", package.nevra)


def slug(text: str) -> str:
    """For labels, where a changed spelling does no harm."""
    return re.sub(r"[^A-Za-z0-9._+-]+", "_", text).lstrip(".+-")[:150] or "_"


def digest(text: str) -> str:
    """A name for any text."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def repo_id(text: str) -> str:
    name = slug(text).replace("+", "_")
    return f"{name}_" if name in ("main", "DEFAULT", "pinned") else name


def is_capability(text: str) -> bool:
    return bool(_CAPABILITY.fullmatch(text))


def is_module(text: str) -> bool:
    return bool(_MODULE.fullmatch(text))


def is_plain_macro(name: str, value: str) -> bool:
    """Names with two underscores are rpm's programs and script templates."""
    is_name = bool(_MACRO_NAME.fullmatch(name)) and not name.startswith("__")
    is_value = bool(_PLAIN_MACRO.fullmatch(value)) and "../" not in value
    return is_name and is_value and bool(value.strip()) and not value.lstrip().startswith("-")


def check_users_macro(name: str, value: str) -> None:
    if not _MACRO_NAME.fullmatch(name) or _JINJA_OR_CONTROL.search(value):
        raise BuildauditError(
            f"the macro {shown(name)} cannot be written to a mock config",
            "mock reads {{, {% and {# as Jinja. Use a plain name, and a value of one line without them.",
        )


def image(text: str) -> str:
    if not _IMAGE.fullmatch(text):
        raise BuildauditError(
            f"{shown(text)} is no image name", "Give one like quay.io/centos/centos:stream10."
        )
    return text


def web_address(url: str | None) -> str | None:
    """An http(s) URL with all but inert characters percent-encoded, or None for anything else."""
    return _encoded(url) if url and _WEB_ADDRESS.fullmatch(url) else None


def users_address(url: str) -> str:
    """The user may also name a local folder or file."""
    if url.startswith("file:///"):
        return "file://" + quote(local_path(url))
    if address := web_address(url):
        return address
    raise BuildauditError(f"cannot use the address {shown(url)}", "Give an http, https or file:/// URL.")


def local_path(url: str) -> str:
    return unquote(url.removeprefix("file://"))


def permitted_address(url: str, local_folders: Iterable[str]) -> str | None:
    """A server or a lock may point at the web, or into a folder that the user named."""
    if url.startswith("file:///") and ".." not in (path := local_path(url)).split("/"):
        is_inside = any(path.startswith(folder.rstrip("/") + "/") for folder in local_folders)
        return users_address(url) if is_inside else None
    return web_address(url)


def shown(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "...")


def _encoded(url: str) -> str:
    # A comma would start a second address in dnf's options. `$` stays only in dnf's own variables.
    encoded = quote(url, safe=":/?&=@+%[]$")
    return re.sub(r"\$(?!(?:releasever|basearch|arch)(?:_major|_minor)?\b)", "%24", encoded)


def _refusal(what: str, text: str) -> BuildauditError:
    return BuildauditError(
        f"the {what} {shown(text)} has characters that no real one has, so it cannot go into a kit",
        "The source is damaged or forged. Get the log again from the service that built it.",
    )
