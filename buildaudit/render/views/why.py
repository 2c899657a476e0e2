"""The chains that lead to one package."""

from buildaudit.audit.why import SpecChain, Why
from buildaudit.model import units
from buildaudit.render.report import Code, Facts, Item, Items, Paragraph, Report, Section, Table
from buildaudit.repo.results import Clue, Link

_CHAINS_IN_FULL = 3
_NAMES_IN_ANSWER = 3
_CLUES: dict[Clue, str] = {
    "name": "by its name and version",
    "usual": "as is usual",
    "source": "by its version and release",
    "alone": "nothing else was asked for",
}
_TRANSACTIONS = {
    "base": "the base buildroot",
    "static": "the BuildRequires",
    "dynamic": "the generated BuildRequires",
    None: "the buildroot",
}


def why_report(why: Why) -> Report:
    # The answer says all there is to a package that was asked for, unless a line of the spec did.
    telling = [chain for chain in why.chains if chain.requirement or len(chain.links) > 1]
    drawn = "\n".join(line for chain in telling[:_CHAINS_IN_FULL] for line in _drawn(chain, why))
    others = [
        Item(_start(chain, why), " → ".join(link.package for link in chain.links))
        for chain in telling[_CHAINS_IN_FULL:]
    ]
    needed_by = Table(
        ["Package", "Kind", "Dependency"],
        [[link.declared_by, link.kind, link.dependency] for link in why.needed_by or ()],
    )
    asked_for = Paragraph(" ".join(why.asked_for_with))
    return Report(
        title=" in ".join(filter(None, [why.name or "A build", why.chroot])),
        answer=_answer(why),
        sections=[
            Section("package", None, [_facts(why)]),
            Section("chains", "Chains", [Code(drawn), Items(others, limit=5)]),
            Section(
                "asked-for", "Asked for in the same step", [asked_for], detail=len(why.asked_for_with) > 50
            ),
            Section("needed-by", "Needed directly by", [needed_by], detail=bool(why.chains)),
            Section("notes", "Notes", [Items([Item("note", note.message, "warn") for note in why.notes])]),
        ],
    )


def _answer(why: Why) -> str:
    package = why.package
    name, transaction = package.name, _TRANSACTIONS[package.stage]
    lines = [chain for chain in why.chains if chain.origin == "requirement"]
    asking = [chain for chain in lines if len(chain.links) == 1]
    if package.stage == "base":
        also = f" The spec asks for it too: {_listed(asking)}." if asking else ""
        role = {True: "part of", False: "a dependency of", None: "in"}[package.direct]
        return f"{name} is {role} the base buildroot.{also}"
    others = len(why.chains) - (len(asking) or 1)
    also = ""
    if others > 0:
        also = f" {units.counted(others, 'other chain leads', 'other chains lead')} to it too"
        also += ", by an estimate from the log." if why.estimate else "."
    elif why.others_may_need:
        also = " Another package may need it too."
    if asking:
        return f"The spec asks for {name}: {_listed(asking)}.{also}"
    if package.direct:
        return f"{name} was asked for by {transaction}.{also}"
    if why.chains:
        count = f"{len(why.chains)} BuildRequires: " if len(why.chains) > 1 else ""
        answer = (
            f"{name} {'comes' if why.exact else 'probably comes'} with {count}{_listed(list(why.chains))}"
        )
        answer += ", and perhaps with others." if why.others_may_need else "."
        return answer + " This is an estimate from the log." * why.estimate
    if package.direct is None:
        return f"{name} is installed, and the log does not say why."
    kind = "a weak dependency" if package.weak else "a dependency"
    unknown = "the metadata shows no chain to it" if why.metadata else "the log has no clue of which"
    return f"{name} came as {kind} of {transaction}; {unknown}."


def _listed(chains: list[SpecChain]) -> str:
    names = [
        (chain.requirement or chain.links[0].package) + (f" (line {chain.line})" if chain.line else "")
        for chain in chains[:_NAMES_IN_ANSWER]
    ]
    rest = len(chains) - len(names)
    return ", ".join(names) + (f" and {rest} more" if rest else "")


def _facts(why: Why) -> Facts:
    package = why.package
    sizes = {"to download": package.download_size, "installed": package.installed_size}
    known = ", ".join(f"{units.size(count)} {what}" for what, count in sizes.items() if count is not None)
    return Facts([("Package", package.nevra), ("Repo", package.repo), ("Size", known or None)])


def _start(chain: SpecChain, why: Why) -> str:
    if chain.origin == "requirement":
        return f"{why.spec}:{chain.line}" if chain.line else why.spec or "the spec"
    return "base buildroot" if chain.origin == "base" else "asked for in the log"


def _drawn(chain: SpecChain, why: Why) -> list[str]:
    lines = [_start(chain, why) + (f"  BuildRequires: {chain.requirement}" if chain.requirement else "")]
    for depth, link in enumerate(chain.links):
        reason = _reason(link, chain.links[depth - 1].package) if depth else ""
        lines.append(f"{'  ' * depth}└ {link.package}{reason}")
    return lines


def _reason(link: Link, before: str) -> str:
    if link.clue:
        return f"  ({_CLUES[link.clue]})"
    if link.declared_by != before:
        who = "it" if link.declared_by == link.package else link.declared_by
        return f"  ({who} {link.kind} {link.dependency})"
    if link.kind == "recommends":
        return f"  (weak: recommends {link.dependency})"
    return "" if (link.dependency or "").partition(" ")[0] == link.package else f"  (for {link.dependency})"
