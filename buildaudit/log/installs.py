"""Replays a log's transactions: which were carried out, in which root, and for which stage."""

from msgspec.structs import replace

from buildaudit.knowledge.nevra import NVRA, parse_nevra
from buildaudit.log.buildroot import InstalledSet, founds_root, is_cut_from
from buildaudit.log.commands import is_bootstrap
from buildaudit.log.events import Event
from buildaudit.log.order import install_order
from buildaudit.log.runs import Stream
from buildaudit.log.tables import Table
from buildaudit.log.transcript import decoded, pattern
from buildaudit.log.translated import translation_note, with_translated_tables
from buildaudit.model.build import Note, PackageManager
from buildaudit.model.package import Stage
from buildaudit.model.units import counted

_MANAGERS: dict[str, PackageManager] = {
    "Dependencies Resolved": "yum",
    "Getting requirements": "yum",
    "Dependencies resolved": "dnf4",
    "Repositories loaded": "dnf5",
}
_STAGES: dict[str, Stage] = {"base": "base", "static": "static", "dynamic": "dynamic"}


class Installs:
    """The state of the roots after the events of one stream."""

    def __init__(self, stream: Stream) -> None:
        self.root = InstalledSet()
        self.bootstrap = InstalledSet()
        self.manager: PackageManager | None = None
        self.notes: list[Note] = []
        self.cached = False
        self.miscounted = False
        self.silent = False
        """Whether BuildRequires were installed without a word."""
        self.static_seen = False
        """Whether the log shows where the installation of the static BuildRequires begins."""
        self.requirements_shown = False
        """Whether the log shows an installation of BuildRequires to its end."""
        self.requirements_open = False
        """Whether the log ends while BuildRequires are still being installed."""
        self._transcript = stream.span.transcript
        self._asked_again: set[str] = set()
        self._stage = _stage_at_start(stream.events)
        self._in_bootstrap = False
        self._root_name: str | None = None
        self._planned: Event | None = None
        self._running = False
        self._query: Event | None = None
        self._bare = stream.role == "bare"
        self._spoke = False
        for event in with_translated_tables(stream.span, stream.events):
            if event.kind == "section" and event["name"] in ("%build", "%install"):
                # What is installed later, such as the results, is no part of the buildroot.
                self.requirements_open = False
                break
            if event.kind == "copied" or (event.kind == "wrote" and not event["path"].endswith("src.rpm")):
                break
            self._follow_place(event)
            self._follow_transaction(event)
            self._follow_lists(event)
        else:
            # The log is cut off in mock's look at the root, which dynamic BuildRequires can follow.
            self.requirements_open = self.requirements_open or stream.events[-1].kind == "query"
        self._note_unfinished()

    @property
    def already_installed(self) -> tuple[str, ...]:
        packages = filter(None, map(self.root.named, sorted(self._asked_again)))
        return tuple(package.name for package in packages if package.stage == "base")

    @property
    def stage_of_the_rest(self) -> Stage | None:
        """A package that no table shows was in the base, provided that no table is missing."""
        in_step = self.static_seen or self._stage == "base" or self.cached or not self.requirements_shown
        return "base" if in_step and not self.miscounted and not self.silent else None

    def _follow_place(self, event: Event) -> None:
        if event.kind == "root":
            self._in_bootstrap = is_bootstrap(event["path"])
            if not self._in_bootstrap:
                self._move_to(event["path"])
        elif event.kind == "installer":
            if event["root"]:
                self._in_bootstrap = is_bootstrap(event["root"])
            self._enter(_STAGES[event["stage"]])
        elif event.kind == "unpack" and not is_bootstrap(event["root"]):
            self._unpack_cache()
        elif event.kind == "state":
            self._in_bootstrap = bool(event["bootstrap"]) and (event["edge"], event["name"]) != _INIT_ENDS
            if event["edge"] == "Start" and (stage := _stage_of(event["name"])):
                self._enter(stage, certain=stage == "static")
            if (event["edge"], event["name"]) == ("Start", "unpacking root cache") and not event["bootstrap"]:
                self._unpack_cache()
        elif event.kind == "wrote" and "buildreqs" in event["path"]:
            self._enter("dynamic")
        elif event.kind == "builddep" and self._bare:
            self._enter("static")
        elif event.kind in ("mock", "job") and self._stage is None:
            # A CI job installs mock on its host first.
            self.root = InstalledSet()

    def _move_to(self, path: str) -> None:
        """The SRPM can be made in another chroot. Roots that differ by a number alone share a cache."""
        name = path.removesuffix("/root").rstrip("0123456789.-")
        if self._root_name not in (None, name):
            self.root = InstalledSet()
        self._root_name = name

    def _enter(self, stage: Stage, *, certain: bool = True) -> None:
        self._stage = stage
        self.static_seen = self.static_seen or stage == "static"
        if stage != "base" and certain:
            self.requirements_open = True

    def _unpack_cache(self) -> None:
        """The cache is this run's base where the run made it, and else an unknown one."""
        self.root.return_to_base()
        self.cached = self.cached or not self.root.whole

    def _follow_transaction(self, event: Event) -> None:
        installer_exit = event["code"] if event["of"] == "installer" else None
        if event.kind in ("installer", "table", "complete", "present"):
            self._spoke = event.kind != "installer"
        if installer_exit == "0" and not self._spoke and self._stage in ("static", "dynamic"):
            # With a low debuglevel, what was installed shows only in a later list.
            self.silent, self.root.whole = True, False
        if event.kind == "manager" and not self._in_bootstrap:
            self.manager = _MANAGERS[event["phrase"]]
        elif event.table:
            self._planned, self._running = event, False
            if event.table.is_translated and not self._in_bootstrap:
                self._note_translated(event, event.table)
        elif event.kind == "running":
            self._running = True
        elif event.kind == "install-failed" or installer_exit not in (None, "0"):
            self._running = False
        elif event.kind == "complete" or installer_exit == "0":
            self._complete(event.start)
        elif event.kind == "installer":
            self._planned = None
        elif self._running and _goes_on(event):
            # Early dnf5 has no closing word.
            self._complete(event.start)
        elif event.kind == "present" and self._stage != "base" and not self._in_bootstrap:
            self._present(event["nevra"])

    def _note_translated(self, event: Event, table: Table) -> None:
        note = translation_note(self._transcript.evidence(event.start).place, table)
        if note not in self.notes:
            self.notes.append(note)
        self.miscounted = self.miscounted or not table.rows

    def _complete(self, end: int) -> None:
        planned, self._planned, self._running = self._planned, None, False
        if self._stage in ("static", "dynamic"):
            self.requirements_shown = True
            # What a dynamic round installs can ask for more.
            self.requirements_open = self._stage == "dynamic" and planned is not None
        if planned is None or planned.table is None:
            return
        table = self._with_whole_versions(planned.table, end)
        if self._in_bootstrap:
            self.bootstrap.apply(table, None, founding=founds_root(table))
            return
        founding = founds_root(table)
        if self.manager == "dnf4" and self._hides_reasons(table, end):
            unsure = (replace(row, package=replace(row.package, direct=None)) for row in table.rows)
            table = replace(table, rows=tuple(unsure))
        self.root.apply(table, "base" if founding else self._stage, founding=founding)
        if self._stage in ("static", "dynamic") and not founding:
            order = install_order(self._transcript, table, end)
            self.root.orders += (order,) if order else ()
        if self._bare:
            self._stage = None
        self.manager = self.manager or table.manager
        for action, rows, announced in table.mismatches():
            self.miscounted = True
            place = self._transcript.evidence(planned.start).place
            message = f"The table at {place} has {counted(rows, 'row')} to {action}, but its summary says"
            self.notes.append(Note("count-mismatch", f"{message} {announced}."))

    def _hides_reasons(self, table: Table, end: int) -> bool:
        """dnf 1 lists dependencies under `Installing:` too. Unlike later ones, it has no `Preparing` step."""
        verifies, prepares = (
            self._transcript.find(step, table.end, end) >= 0 for step in (b"Verifying", b"Preparing")
        )
        undivided = all(row.package.direct is not False for row in table.rows)
        return undivided and verifies and not prepares

    def _with_whole_versions(self, table: Table, end: int) -> Table:
        """On a terminal dnf5 cuts cells short, but its progress lines often have the whole name."""
        if table.manager != "dnf5":
            return table
        named = InstalledSet()
        for found in self._transcript.finditer(pattern(rf"(?<= ){NVRA}(?= )"), table.end, end):
            if package := parse_nevra(decoded(found[0])):
                named.add(package)
        rows = []
        for row in table.rows:
            short, whole = row.package, named.named(row.package.name)
            if whole and row.action == "install" and is_cut_from(short, whole):
                row = replace(row, package=replace(short, version=whole.version, release=whole.release))
            rows.append(row)
        return replace(table, rows=tuple(rows))

    def _present(self, nevra: str) -> None:
        if package := parse_nevra(nevra, epoch=0):
            self._asked_again.add(package.name)
            if not self.root.whole and not self.root.named(package.name):
                first = self.static_seen and not self.requirements_shown
                self.root.add(replace(package, stage="base" if first else None))

    def _follow_lists(self, event: Event) -> None:
        log = self._transcript
        if event.kind == "query":
            self._query = event
        elif event["of"] == "query" and self._query and event["code"] == "0":
            if not is_bootstrap(event["root"]):
                listed = log.finditer(pattern(rf"(?<!\S){NVRA}(?!\S)"), self._query.end, event.start)
                self._settle([name[0] for name in listed])
        elif event.kind == "listing" and not self._in_bootstrap:
            found = log.match(pattern(rf"(?>(?:{NVRA}|gpg-pubkey-\S++)\s++)++"), event.end)
            # A list that the log ends in may be only the list's beginning.
            if found and log.match(pattern(r"\S++\s"), found.end()):
                self._settle(found[0].split())

    def _settle(self, names: list[bytes]) -> None:
        listed = [package for name in names if (package := parse_nevra(decoded(name)))]
        if listed:
            before_requirements = self._stage == "base" and not self.static_seen
            self.root.settle(listed, "base" if before_requirements else self.stage_of_the_rest)
            self.miscounted = False

    def _note_unfinished(self) -> None:
        if self._planned and self._planned.table:
            count = sum(row.action in ("install", "upgrade", "downgrade") for row in self._planned.table.rows)
            place = self._transcript.evidence(self._planned.start).place
            message = (
                f"The transaction at {place} did not finish, so its {counted(count, 'package')} are left out."
            )
            if count:
                self.notes.append(Note("transaction-unfinished", message))


_INIT_ENDS = ("Finish", "chroot init")


def _goes_on(event: Event) -> bool:
    if event.kind == "state":
        return event["edge"] == "Finish" and not event["name"].startswith(
            ("build phase", "rpmbuild", "clean")
        )
    return event.kind in ("target", "epoch", "section", "wrote")


def _stage_of(state: str) -> Stage | None:
    if state.startswith("build setup"):
        return "static"
    if state.startswith("rpmbuild") and state.endswith(".rpm"):
        return "dynamic"
    return (
        "base"
        if state == "chroot init" or state.endswith(("install", "update")) or "minimal" in state
        else None
    )


def _stage_at_start(events: list[Event]) -> Stage | None:
    """In a log whose head is cut off, the first state to finish is the one that it begins in."""
    first = next((event for event in events if event.kind == "state"), None)
    return _stage_of(first["name"]) if first and first["edge"] == "Finish" else None
