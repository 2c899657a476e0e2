"""What `reproduce` shows."""

import shlex
from collections import Counter

from buildaudit.model.units import counted
from buildaudit.rebuild.repos import address_of
from buildaudit.render.report import (
    Block,
    Cell,
    Code,
    Excerpt,
    Facts,
    Item,
    Items,
    Paragraph,
    Report,
    Section,
    Table,
    Tone,
)
from buildaudit.reproduce.result import Reproduction, script_in

_VERDICTS: dict[bool | None, tuple[str, Tone]] = {
    True: ("same", "good"),
    False: ("differs", "bad"),
    None: ("unknown", "muted"),
}
_SUBJECTS = {"rpms": "RPMs"}


def reproduce_report(result: Reproduction) -> Report:
    answer, tone = _answer(result)
    has_run = bool(result.pins or result.outcome)
    sections = [
        Section("checks", "Against the original", _checks(result)),
        Section("failure", "Failure", _failure(result)),
        Section("pinning", "Pinning", _pinning(result)),
        Section("kit", "What it fetches and runs", _contents(result), detail=has_run),
        Section("notes", "Notes", [Items([Item("-", note.message, "warn") for note in result.notes])]),
        Section("next", "Next", _next(result)),
        Section("repos", "Repos", _repos(result), detail=True),
        Section("packages", "Packages", [_packages(result)], detail=True),
        Section("files", "Files", [Table(["file"], [[name] for name in result.files])], detail=True),
    ]
    return Report(f"{result.name} for {result.chroot or result.arch}", answer, sections, tone)


def _answer(result: Reproduction) -> tuple[str, Tone]:
    gone = sum(pin.status == "gone" for pin in result.pins)
    if result.reached == "kit" and gone:
        return f"Not run: {gone} of {counted(len(result.pins), 'recorded package')} cannot be found.", "bad"
    if result.reached == "kit":
        return (
            f"Wrote a kit with {counted(result.recorded_packages, 'pinned package')} to {result.kit}.",
            "good",
        )
    if result.reached == "download":
        return f"Fetched and verified all that the kit in {result.kit} needs.", "good"
    did = {"success": "The rebuild succeeded", "failure": "The rebuild failed"}.get(
        result.outcome or "", "The buildroot is ready"
    )
    if not result.checks:
        return f"{did}. There is no log to compare with.", "bad" if result.failure else "good"
    if result.matches is None:
        return f"{did}; the original gives too little to compare with.", "warn"
    if not result.matches:
        subjects = [
            _SUBJECTS.get(check.subject, check.subject) for check in result.checks if check.same is False
        ]
        return f"{did}, and differs from the original in: {', '.join(subjects)}.", "bad"
    agreement = {
        "failure": "Reproduced: the rebuild fails as the original did",
        "success": "Reproduced: the rebuild matches the original",
    }.get(result.outcome or "", f"{did}, and matches the original")
    if any(note.code == "partial-buildroot" for note in result.notes):
        return f"{agreement}, with packages from today's repos that the log does not record.", "warn"
    if any(check.same is None and check.subject == "rpms" for check in result.checks):
        return f"{agreement}, as far as its log tells.", "good"
    return f"{agreement}.", "good"


def _checks(result: Reproduction) -> list[Block]:
    checks = [
        Item(
            _VERDICTS[check.same][0],
            f"{_SUBJECTS.get(check.subject, check.subject)}: {check.summary}",
            _VERDICTS[check.same][1],
        )
        for check in result.checks
    ]
    differences = [Item("-", text) for check in result.checks for text in check.differences]
    return [Items(checks), Items(differences, limit=8)]


def _failure(result: Reproduction) -> list[Block]:
    if not (failure := result.failure):
        return []
    place = f" in {failure.phase}" if failure.phase else ""
    return [
        Paragraph(f"{failure.kind}{place}: {failure.summary}", "bad"),
        *map(Excerpt, failure.evidence[:1]),
    ]


def _pinning(result: Reproduction) -> list[Block]:
    if not result.pins:
        return []
    counts = Counter(pin.status for pin in result.pins)
    summary = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    signed = sum(pin.signature_checked for pin in result.pins if pin.found)
    if result.reached != "kit":
        summary += f"; {counted(signed, 'signature')} checked" if signed else "; no signatures checked"
    repos = {repo.id for repo in result.repos}
    items = [
        Item("gone", f"{pin.wanted.nevra}: {pin.reason}", "bad")
        for pin in result.pins
        if pin.status == "gone"
    ]
    for pin in result.pins:
        if pin.found and pin.status == "substituted":
            items.append(
                Item("substituted", f"{pin.wanted.nevra} by {pin.found.evr} from {pin.origin}", "warn")
            )
    elsewhere = Counter(
        pin.origin for pin in result.pins if pin.status == "exact" and pin.origin not in repos
    )
    items += [
        Item("recovered", f"{counted(count, 'package')} from {origin}") for origin, count in elsewhere.items()
    ]
    return [Paragraph(summary + "."), Items(items, limit=8)]


def _contents(result: Reproduction) -> list[Block]:
    def places(checked: bool) -> str | None:
        addresses = (address_of(repo) for repo in result.repos if bool(repo.gpgcheck) == checked)
        return ", ".join(dict.fromkeys(_place(address) for address in addresses)) or None

    rows = [
        ("sources", result.sources or "none"),
        ("image", result.image),
        ("network", f"{'on' if result.network else 'off'} during the build"),
        ("signed repos", places(True)),
        ("other repos", places(False)),
    ]
    return [Facts(rows)]


def _place(address: str) -> str:
    """The host, or a local folder."""
    return address.split("/")[2] or address.removeprefix("file://")


def _repos(result: Reproduction) -> list[Block]:
    return [
        Items(
            [
                Item("signed" if repo.gpgcheck else "unsigned", f"{repo.id}: {address_of(repo)}")
                for repo in result.repos
            ]
        )
    ]


def _next(result: Reproduction) -> list[Block]:
    if result.shell:
        left = f"{counted(len(result.rpms), 'RPM')} and the logs" if result.rpms else "The logs"
        return [
            Paragraph(f"{left} are in {result.results}. For a shell in the buildroot:"),
            Code(result.shell),
        ]
    if result.reached == "kit" and result.pins:
        return []
    return [
        Paragraph("Add --run to build and compare, or run the kit by itself:"),
        Code(shlex.quote(script_in(result.kit))),
    ]


def _packages(result: Reproduction) -> Table:
    return Table(
        ["package", "status", "from", "signature"],
        [
            [
                (pin.found or pin.wanted).nevra,
                Cell(pin.status, "plain" if pin.status == "exact" else "warn"),
                pin.origin,
                "required" if pin.signature_checked else None,
            ]
            for pin in result.pins
        ],
    )
