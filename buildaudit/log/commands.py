"""What a command that mock ran was for."""

import itertools
import re

from buildaudit.knowledge.builders.builder import Kind

_INSTALLER = re.compile(r"yum(?:-builddep)?(?:-deprecated)?|dnf(?:[45]|-3)?|microdnf")
_VERBS = {"builddep", "install", "groupinstall", "update", "upgrade", "distro-sync", "localinstall"}
_LONGEST = 20_000


def classify(argv: str) -> tuple[Kind, dict[str, str]]:
    """`argv` is as logged: a Python list, or a line for the shell."""
    words = re.sub(r"""[][,'"]""", " ", argv[:_LONGEST]).split()
    programs = [word.rpartition("/")[2] for word in words]
    if "rpmbuild" in programs and (mode := next((w for w in words if re.fullmatch("-[brt][a-z]", w)), None)):
        spec = next((program for program in programs if program.endswith(".spec")), "")
        return "rpmbuild", {"mode": mode[2], "spec": spec}
    if "rpm" in programs and "-qa" in words:
        return "query", {"root": _option(words, "--root") or _option(words, "-D")}
    if {"tar", "gtar", "bsdtar"} & set(programs[:1]) and "root_cache" in argv and _extracts(words):
        return "unpack", {"root": _option(words, "-C")}
    installer = next((program for program in programs if _INSTALLER.fullmatch(program)), "")
    if installer and "module" in words:
        asked = itertools.takewhile(lambda word: word[0] != "-", words[words.index("module") + 1 :])
        root = _option(words, "--installroot")
        return "installer", {"root": root, "stage": "base", "module": " ".join(asked)}
    if "builddep" in installer or (installer and _VERBS.intersection(words)):
        builddep = "builddep" in installer or "builddep" in words
        srpm = next((program for program in programs if program.endswith("src.rpm")), "")
        stage = "dynamic" if srpm.endswith(".buildreqs.nosrc.rpm") else "static" if builddep else "base"
        return "installer", {"root": _option(words, "--installroot"), "stage": stage, "srpm": srpm}
    return "command", {}


def is_bootstrap(root: str) -> bool:
    return re.search(r"-bootstrap(?:-[^/]*)?/root/*$", root) is not None


def _extracts(words: list[str]) -> bool:
    return any(re.fullmatch(r"-?x\w{0,3}", word) for word in words)


def _option(words: list[str], name: str) -> str:
    return next(iter(values_of(words, name)), "")


def values_of(words: list[str], *options: str) -> tuple[str, ...]:
    """Each that is given as `--option VALUE` or `--option=VALUE`."""
    given = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        if option in options:
            given.append(value if equals else following)
    return tuple(filter(None, given))
