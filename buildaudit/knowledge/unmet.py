"""The dependencies that a solver could not meet, and the packages whose names say that they would."""

import re

from buildaudit.knowledge import names
from buildaudit.knowledge.nevra import NVRA, parse_nevra
from buildaudit.model.failure import Failure
from buildaudit.model.package import Nevra
from buildaudit.model.record import Record
from buildaudit.model.versions import compare

_NEEDED = (
    re.compile(rf"nothing provides (?P<what>.+?) needed by (?P<by>{NVRA})"),
    re.compile(rf"Nothing (?:installable )?provides (?P<what>.+?), which (?P<by>{NVRA}) needs"),
)
_HELD_BACK = re.compile(
    rf"(?P<by>{NVRA})(?: from \S+)? requires (?P<what>\S+\.so\S*|\S+ [=<]=? \S+), but none"
)
_CONSTRAINT = re.compile(r" ([<>=]=?) (?:\d+:)?([^\s)-]+)")
_BOUND = re.compile(r" (<=?|=) ([^\s)]+)")
# Each module that was not rebuilt for a new interpreter lacks one of these, and needs a fix of its own.
_INTERPRETER = re.compile(
    r"python\(abi\)|perl\(:MODULE_COMPAT|lib(?:python[\d.]*|perl|ruby)\.so|php\(\w+-abi"
)
_ROLE = re.compile(r"-(?:devel|static|libs?|common|core|data|tools|utils)$")
_SOURCE_PREFIXES = {"crate": "rust", "rubygem": "rubygem", "npm": "nodejs", "R": "R", "ocaml": "ocaml"}


class Unmet(Record):
    text: str
    name: str
    needers: tuple[Nevra, ...] = ()
    """The packages that cannot be installed without it. Empty where the spec itself asks for it."""
    is_conflict: bool = False
    is_of_interpreter: bool = False

    @property
    def fault(self) -> str:
        """Equal for those that one package would meet."""
        if self.is_of_interpreter and self.needers:
            return f"{self.needers[0].name} stale"
        if self.is_conflict:
            return f"{self.name} conflict"
        # Specs ask for one project as python3-foo and as python3dist(foo).
        name = source_keys(self.name)[0] if re.match(r"python3(?:-|dist\()", self.name) else self.name
        if not (bound := _BOUND.search(self.text)):
            return name
        return f"{name} <" if bound[1] != "=" and ">" not in self.text else name + bound[0]

    @property
    def title(self) -> str:
        if self.is_of_interpreter and self.needers:
            return f"{self.needers[0].name} was built for another version of its interpreter"
        return f"{self.name} is in a conflict" if self.is_conflict else f"Nothing provides {self.text}"

    def allows(self, version: str | None) -> bool:
        """Whether a package of that version may meet it."""
        for operator, wanted in _CONSTRAINT.findall(self.text) if version else ():
            order = compare(*(Nevra("", None, each or "", "0", None) for each in (wanted, version)))
            if "<=>"[order + 1] not in operator and not (order == 0 and "-" in self.text.partition(" ")[2]):
                return False
        return True

    @property
    def is_versioned(self) -> bool:
        return bool(re.search(" [<>=]", self.text))


def unmet_of(failure: Failure) -> list[Unmet]:
    if failure.kind != "dependency":
        return []
    lines = [failure.summary]
    lines += [line for piece in failure.evidence for line in (*piece.before, piece.text, *piece.after)]
    said = "\n".join(dict.fromkeys(lines))
    needed = [found for each in _NEEDED for found in each.finditer(said)]
    unmet = []
    for text in failure.dependencies:
        package = parse_nevra(text) if re.fullmatch(NVRA, text) else None
        # Two versions clash because something still needs the older.
        links = [*_HELD_BACK.finditer(said)] if package else [one for one in needed if one["what"] == text]
        links.sort(key=lambda link: not _INTERPRETER.match(link["what"]))
        needers = (parse_nevra(link["by"]) for link in links)
        unmet.append(
            Unmet(
                text,
                package.name if package else bare_name(text),
                tuple(dict.fromkeys(one for one in needers if one and one.arch != "src")),
                is_conflict=bool(package) or "conflicts with" in failure.summary,
                is_of_interpreter=any(_INTERPRETER.match(link["what"]) for link in links),
            )
        )
    return unmet


def bare_name(dependency: str) -> str:
    """Without versions, the arch, and a crate's feature. Of a rich dependency, its first name."""
    name = names.without_isa(dependency.lstrip("( ").partition(" ")[0])
    name = re.sub(r"(?:\(\))?\(64bit\)$", "", name)
    return re.sub(r"^python3\.\d+dist", "python3dist", re.sub(r"^(crate\([^/]+)/.*", r"\1)", name))


def source_keys(name: str) -> list[str]:
    """What a package or a provide may have been built from, going by names alone, and the closest first.

    A source package is known by the first of its own keys.
    """
    if (found := re.fullmatch(r"(\w+)\((.+)\)", name)) and found[1] in _SOURCE_PREFIXES:
        name = f"{_SOURCE_PREFIXES[found[1]]}-{found[2]}"
    if module := names.module_of(name):
        own = re.sub(r"[-_.:]+", "-", module[1].lower())
        # A project in another language may have bindings.
        return [f"{module[0]} {own}", *[own] * (module[0] == "python" and not names.is_virtual(name))]
    if found := re.fullmatch(r"(?:pkgconfig|cmake)\((.+)\)|/usr/s?bin/(.+)|([^/(]+)\.so(?:[.(].*)?", name):
        name = next(filter(None, found.groups()))
    keys = [re.sub(r"(?<=\w)\+\w.*(?=-devel$)", "", name.lower()).removeprefix("lib")]
    while (shorter := _ROLE.sub("", keys[-1])) != keys[-1]:
        keys.append(shorter)
    return keys


def family_of(name: str) -> str:
    """Equal for a package, its usual siblings and what they provide."""
    keys = source_keys(name)
    return keys[0] if names.module_of(name) else keys[-1]
